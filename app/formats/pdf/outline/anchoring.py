"""Find where a title that is known from elsewhere is printed on its page."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from app.document.reading import OutlineSource
from app.document.spans import Span, sliced
from app.formats.pdf.elements import Element, Text, Title
from app.formats.pdf.geometry import enclose
from app.formats.pdf.lines import Line, make_line, running_text
from app.formats.pdf.markers import label_of
from app.formats.pdf.mending import Mender, ends_sentence

_MAX_LINES = 4
_SIMILAR = 88  # of 100: a contents page and its heading often differ by a word
_MAX_PITCH = 1.5  # times the type size: from one line of a title to the next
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


def unnumbered(text: str) -> str:
    label = label_of(text)
    return fold(label.rest if label else text)


class TitleFinder:
    def __init__(self, elements: Sequence[Element]) -> None:
        self.elements = elements
        self.on_page: dict[int, list[int]] = defaultdict(list)
        self._keys: dict[int, tuple[str, str]] = {}
        self._openings: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._indexed: set[int] = set()
        for n, element in enumerate(elements):
            self.on_page[element.page.number].append(n)

    def matches(self, title: str, page: int) -> list[Match]:
        """Find the places on a page that print ``title``, with or without a number in front."""
        self._index(page)
        whole, bare = fold(title), unnumbered(title)
        starts = {n for key in (whole, bare) for n in self._openings.get((page, key[:2]), ())}
        found = (self._match(n, whole, bare) for n in sorted(starts))
        return [match for match in found if match] if whole else []

    def _index(self, page: int) -> None:
        if page in self._indexed:
            return
        self._indexed.add(page)
        for n in self.on_page.get(page, ()):
            element = self.elements[n]
            if isinstance(element, Text) and not element.in_contents:
                text = element.line.text
                self._keys[n] = fold(text), unnumbered(text) if label_of(text[:30]) else fold(text)
                for opening in {key[:2] for key in self._keys[n]} | {self._keys[n][0][:1]}:
                    self._openings[page, opening].append(n)

    def _match(self, start: int, whole: str, bare: str) -> Match | None:
        best = Match(start, start, 0)
        printed = self._keys[start]
        for end in range(start + 1, start + _MAX_LINES + 1):
            likeness = _likeness((whole, bare), printed)
            best = Match(start, end, likeness) if likeness > best.likeness else best
            if len(printed[1]) >= len(bare) or not self._may_wrap(end):
                break
            printed = printed[0] + self._keys[end][0], printed[1] + self._keys[end][0]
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
        element, printed = self.elements[start], self._keys[start][1]
        assert isinstance(element, Text)
        goes_on = len(bare) >= max(12, len(printed) / 2) and printed.startswith(bare)
        is_short = element.rect.right < element.column.right - 3 * element.line.size
        set_apart = element.line.style.bold or (is_short and not ends_sentence(element.line.text))
        return Match(start, start + 1, _SIMILAR) if goes_on and set_apart else None

    def _may_wrap(self, n: int) -> bool:
        return n in self._keys and self.elements[n].page is self.elements[n - 1].page

    def _run_in(self, start: int, whole: str, bare: str) -> Match | None:
        element = self.elements[start]
        assert isinstance(element, Text)
        count = lead_length(element)
        lead = make_line(element.line.runs[:count]).text if count else ""
        if lead and _likeness((whole, bare), (fold(lead), unnumbered(lead))) >= 99:
            return Match(start, start + 1, _SIMILAR, count)
        return None


def _likeness(wanted: tuple[str, str], printed: tuple[str, str]) -> float:
    if wanted[0] == printed[0]:
        return 100
    if printed[1] and printed[1] in wanted:
        # The same words under another number are another section.
        return 99 if wanted[0] == wanted[1] or printed[0] == printed[1] else _SIMILAR
    return min(fuzz.ratio(wanted[0], printed[0]), 98) if len(wanted[0]) >= 8 else 0


def lead_length(text: Text) -> int:
    """Count the runs that open the line in bold or italics, before plain type takes over."""
    runs = text.line.runs
    if not (runs[0].style.bold or runs[0].style.italic):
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
