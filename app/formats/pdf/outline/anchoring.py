"""Find where a title that is known from elsewhere is printed on its page."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rapidfuzz import fuzz

from app.document.reading import OutlineSource
from app.document.spans import Span, sliced
from app.formats.pdf.elements import Element, Text, Title
from app.formats.pdf.geometry import enclose
from app.formats.pdf.lines import Line, make_line, running_text
from app.formats.pdf.markers import label_of
from app.formats.pdf.mending import Mender, ends_sentence

# How like a printed line is to a title, on rapidfuzz's scale.
IDENTICAL = 100
SAME_WORDS = 99  # one of the two lacks the number
_NEARLY = 98  # the most for words that differ
_SIMILAR = 88  # the least for a match: a contents page and its heading often differ by a word
# By convention, and checked on the corpus of 12 PDFs and on 9 other manuals and reports.
_MAX_LINES = 4
_MAX_PITCH = 1.5  # times the type size: from one line of a title to the next
_MIN_FUZZY = 8  # letters: shorter titles that differ at all are different
_MIN_PREFIX = 12  # letters, for a title to be known by how a longer line opens
_SHORT_OF_MARGIN = 3  # times the type size: a line that ends so early was not wrapped
_HEAD = 24  # characters: enough for a line's number and its first letters

_NOT_WORD_OR_END = re.compile(r"[^\w\0]+|_")
_NOT_WORD = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Match:
    """Elements ``start`` to ``end`` print a title, or the first ``runs`` of one element do."""

    start: int
    end: int
    likeness: float
    runs: int = 0


def fold(text: str) -> str:
    return _NOT_WORD.sub("", unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=1024)
def _keys(text: str) -> tuple[str, str]:
    """Return a line's letters and digits, with its number and without."""
    whole, label = fold(text), label_of(text)
    return whole, fold(label.rest) if label else whole


class TitleFinder:
    def __init__(self, elements: Sequence[Element]) -> None:
        self.elements = elements
        self.on_page: dict[int, list[int]] = defaultdict(list)
        self._heads: dict[int, list[tuple[int, str]]] = {}
        for n, element in enumerate(elements):
            self.on_page[element.page.number].append(n)

    def matches(self, title: str, page: int) -> list[Match]:
        """Find the places on a page that print ``title``, with or without a number in front."""
        whole, bare = _keys(title)
        found = (self._match(n, whole, bare) for n in self._starts(page, whole, bare))
        return [match for match in found if match] if whole else []

    def _starts(self, page: int, whole: str, bare: str) -> list[int]:
        """Return the lines of a page that open as a title does, before or after their number."""
        if page not in self._heads:
            self._heads[page] = self._folded_heads(page)
        pairs, words = (whole[:2], bare[:2]), bare[:4]
        return [
            n
            for n, head in self._heads[page]
            if head.startswith(pairs) or (words in head and self._printed(n)[1].startswith(pairs))
        ]

    def _folded_heads(self, page: int) -> list[tuple[int, str]]:
        """Return how each line of a page opens. Folding them in one go is much the faster."""
        elements = ((n, self.elements[n]) for n in self.on_page.get(page, ()))
        heads = {
            n: e.line.text[:_HEAD] for n, e in elements if isinstance(e, Text) and not e.in_contents
        }
        folded = unicodedata.normalize("NFKC", "\0".join(heads.values())).casefold()
        return list(zip(heads, _NOT_WORD_OR_END.sub("", folded).split("\0"), strict=False))

    def _printed(self, n: int) -> tuple[str, str]:
        element = self.elements[n]
        assert isinstance(element, Text)
        return _keys(element.line.text)

    def _match(self, start: int, whole: str, bare: str) -> Match | None:
        best = Match(start, start, 0)
        printed = self._printed(start)
        for end in range(start + 1, start + _MAX_LINES + 1):
            likeness = _likeness((whole, bare), printed)
            best = Match(start, end, likeness) if likeness > best.likeness else best
            if len(printed[1]) >= len(bare) or not self._may_wrap(end):
                break
            printed = printed[0] + self._printed(end)[0], printed[1] + self._printed(end)[0]
        if best.likeness >= _SIMILAR:
            return replace(best, end=best.end + self._spills(best.end))
        return self._run_in(start, whole, bare) or self._longer_match(start, bare)

    def _spills(self, n: int) -> bool:
        """Tell whether element ``n`` is the last words of a title that is longer in print."""
        last, text, after = (*self.elements[n - 1 : n + 2], None, None)[:3]
        if not (isinstance(last, Text) and isinstance(text, Text) and isinstance(after, Text)):
            return False
        alike = last.line.style == text.line.style != after.line.style
        close = 0 < text.rect.top - last.rect.top < _MAX_PITCH * text.line.size
        return alike and close and text.line.text[0].islower()

    def _longer_match(self, start: int, bare: str) -> Match | None:
        """Match a title that goes on in print, as with "(on some models)"."""
        element, printed = self.elements[start], self._printed(start)[1]
        assert isinstance(element, Text)
        goes_on = len(bare) >= max(_MIN_PREFIX, len(printed) / 2) and printed.startswith(bare)
        is_short = element.rect.right < element.column.right - _SHORT_OF_MARGIN * element.line.size
        set_apart = element.line.style.bold or (is_short and not ends_sentence(element.line.text))
        return Match(start, start + 1, _SIMILAR) if goes_on and set_apart else None

    def _may_wrap(self, n: int) -> bool:
        text = self.elements[n] if n < len(self.elements) else None
        is_line = isinstance(text, Text) and not text.in_contents
        return is_line and self.elements[n].page is self.elements[n - 1].page

    def _run_in(self, start: int, whole: str, bare: str) -> Match | None:
        element = self.elements[start]
        assert isinstance(element, Text)
        count = lead_length(element)
        lead = make_line(element.line.runs[:count]).text if count else ""
        if lead and _likeness((whole, bare), _keys(lead)) >= SAME_WORDS:
            return Match(start, start + 1, _SIMILAR, count)
        return None


def _likeness(wanted: tuple[str, str], printed: tuple[str, str]) -> float:
    if wanted[0] == printed[0]:
        return IDENTICAL
    if printed[1] and printed[1] in wanted:
        # The same words under another number are another section.
        return SAME_WORDS if wanted[0] == wanted[1] or printed[0] == printed[1] else _SIMILAR
    return min(fuzz.ratio(wanted[0], printed[0]), _NEARLY) if len(wanted[0]) >= _MIN_FUZZY else 0


def lead_length(text: Text) -> int:
    """Count the runs that open the line in bold or italics, before plain type takes over."""
    runs = text.line.runs
    if len(runs) == 1 or not (runs[0].style.bold or runs[0].style.italic):
        return 0
    plain = (n for n, run in enumerate(runs) if not (run.style.bold or run.style.italic))
    return next(plain, 0)


def cut_run_in(text: Text, runs: int) -> tuple[Text, Text]:
    lead, rest = make_line(text.line.runs[:runs]), make_line(text.line.runs[runs:])
    return replace(text, line=lead, run_in=True), replace(text, line=rest)


def titled(
    elements: Sequence[Element], match: Match, source: OutlineSource, mender: Mender
) -> tuple[Title, list[Text]]:
    """Return the title that a match prints, and what is left of its line."""
    texts = [e for e in elements[match.start : match.end] if isinstance(e, Text)]
    rest: list[Text] = []
    if match.runs:
        texts[0], *rest = cut_run_in(texts[0], match.runs)
    style = max(texts, key=lambda text: text.line.size).line.style
    spans = title_spans([text.line for text in texts], mender)
    return Title(spans, texts[0].page, enclose(t.rect for t in texts), style, source), rest


def title_spans(lines: Sequence[Line], mender: Mender) -> tuple[Span, ...]:
    """Join a title's lines, with a space after a number that has a line to itself."""
    label = label_of(f"{lines[0].text} Title")
    if len(lines) > 1 and label and label.rest == "Title":
        return (*lines[0].spans, Span(" "), *running_text(lines[1:], mender))
    return running_text(lines, mender)


def without_ending(title: Title, punctuation: str) -> Title:
    """Drop the colon or the stop that parts a run-in title from its paragraph."""
    return replace(title, spans=sliced(title.spans, 0, len(title.text.rstrip(punctuation))))


def splice(
    elements: Sequence[Element], before: dict[int, list[Element]], dropped: set[int]
) -> Iterator[Element]:
    for n, element in enumerate(elements):
        yield from before.get(n, ())
        if n not in dropped:
            yield element
    yield from before.get(len(elements), ())
