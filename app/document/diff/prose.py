"""Read a section's blocks as one run of words, and find its clauses and sentences."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.document.blocks import Kind
from app.document.canonical import LaidBlock
from app.document.diff.labels import written_label
from app.document.diff.words import Role, Word, key_of, plain_words, read_words, without_markup
from app.document.headings import is_contents_title
from app.document.numbering import CLAUSE, Label, parse_label
from app.document.sentences import Range, sentences

_OPENING = 60  # characters that hold a label and the start of what follows it
_LINE = re.compile(r"\S.*")
_FENCED = re.compile(r"\s*(`{3,}|~{3,}).*\n((?s:.*?))\1\s*")
_LETTERED = re.compile(r"[(（]?(?:[a-z]|[ivx]{2,4})[)）]|[a-z]\.(?= )")
_PAGE_NUMBER = re.compile(r"(?<=\s)(?:\d{1,4}|[ivxIVX]{1,5})[ ]*$")
_STOPS = frozenset(".!?;。")
_ITEM_STYLES = ("一、", "(一)", "(1)", "1)", "1.", "I.", "A.", "①")


@dataclass(frozen=True, slots=True)
class Prose:
    """Running text. Its sentences and clauses are given by the index of their first word."""

    text: str  # the whole canonical text
    words: Sequence[Word]
    paragraphs: Sequence[Range]
    sentence_starts: Sequence[int]
    clauses: dict[int, str]  # with their labels

    def span(self, words: range) -> Range | None:
        return (self.words[words[0]].start, self.words[words[-1]].end) if words else None

    def context(self, start: int, end: int) -> Range:
        """Return the range of the sentences that hold a stretch of the text."""
        for offset in (start, end - 1):
            number = bisect_right(self.paragraphs, offset, key=lambda paragraph: paragraph[0])
            for low, high in sentences(self.text, *self.paragraphs[number - 1]):
                if low <= offset < high:
                    start, end = min(start, low), max(end, high)
                    break
        return start, end

    def clause_at(self, index: int) -> str | None:
        return next((label for at, label in reversed(self.clauses.items()) if at <= index), None)


def read_prose(text: str, blocks: Sequence[LaidBlock], title: str) -> Prose:
    """Read the blocks of the section with this title, which are not tables."""
    parts = [(span, block) for block in blocks for span in _paragraphs(text, block)]
    labels = _labels(text, [span for span, block in parts if block.kind is not Kind.CODE], title)
    is_contents = is_contents_title(title)
    words: list[Word] = []
    starts: set[int] = set()
    clauses = {}
    for (start, end), block in parts:
        starts.add(len(words))
        if start in labels:
            label, is_clause = labels[start]
            if is_clause:
                clauses[len(words)] = text[label.start : label.end]
            words.append(label)
        if is_contents and (page := _PAGE_NUMBER.search(text, start, end)):
            end = page.start()
        if block.kind is Kind.CODE:
            words += plain_words(text, start, end)
        else:
            found = read_words(text, start, end)
            words += _after(found, labels[start][0]) if start in labels else found
    starts.update(n + 1 for n, word in enumerate(words) if word.key in _STOPS)
    return Prose(text, words, [span for span, _ in parts], sorted(starts - {len(words)}), clauses)


def read_cell(text: str, start: int, end: int) -> Prose:
    """Read a table's cell, in which a leading number is a value and not a label."""
    words = read_words(text, start, end)
    return Prose(text, words, [(start, end)], [0] if words else [], {})


def _paragraphs(text: str, block: LaidBlock) -> Iterator[Range]:
    """Yield a block's items, or else its lines, leaving out bullets and fences."""
    start, end = block.start, block.end
    if block.items:
        for item in block.items:
            yield item.start if any(map(str.isalnum, item.marker)) else item.text_start, item.end
        return
    if block.kind is Kind.CODE and (fenced := _FENCED.fullmatch(text, start, end)):
        start, end = fenced.span(2)
    opened = None
    for line in _LINE.finditer(text, start, end):
        # Other lines go on from the one before, as emphasis may.
        if opened is None or block.kind is not Kind.PARAGRAPH or written_label(line[0]):
            if opened is not None:
                yield opened, start
            opened = line.start()
        start = line.end()
    if opened is not None:
        yield opened, start


def _after(words: Sequence[Word], label: Word) -> Sequence[Word]:
    return [word for word in words if word.start >= label.end]


def _labels(text: str, paragraphs: Sequence[Range], title: str) -> dict[int, tuple[Word, bool]]:
    """Find the numbers of paragraphs, by their starts, and say which are those of clauses.

    "30 days" and "1.5 米" open like numbered paragraphs, so a bare figure has to be in a series.
    """
    found: dict[int, tuple[Word, bool]] = {}
    series: defaultdict[tuple[int, ...], list[tuple[int, Word, Label]]] = defaultdict(list)
    for start, end in paragraphs:
        clean = without_markup(text[start : min(end, start + _OPENING)])
        line = clean.lstrip()
        lettered = _LETTERED.match(line)
        if not (written := lettered[0] if lettered else written_label(line)):
            continue
        at = start + len(clean) - len(line)
        word = Word(at, at + len(written), key_of(written), Role.LABEL)
        label = parse_label(line)
        is_bare = written[0].isdecimal() and line[len(written) : len(written) + 1] not in (
            *".．、",
        )
        if not label or (label.style in _ITEM_STYLES and not (is_bare and label.style == "1.")):
            found[start] = word, False
        elif label.rest[:1].islower():
            continue  # "Article 5 applies", and "2 days"
        elif label.style[0] == "1":
            series[label.number[:-1]].append((start, word, label))
        elif label.spaced or not label.rest or label.style == CLAUSE:
            found[start] = word, True
    _drop_mentions(text, found)
    heading = parse_label(title)
    for prefix, members in series.items():
        numbers = [label.number[-1] for _, _, label in members]
        is_under_heading = heading is not None and heading.number == prefix
        if is_under_heading or (len(numbers) > 1 and numbers == [*range(1, len(numbers) + 1)]):
            found.update({start: (word, bool(prefix)) for start, word, _ in members})
    return found


def _drop_mentions(text: str, found: dict[int, tuple[Word, bool]]) -> None:
    """Drop a 第N条 that runs on into its sentence, unless a neighbour has the next number."""
    clauses = {
        start: label
        for start, (word, is_clause) in found.items()
        if is_clause and (label := parse_label(text[word.start : word.end + 2]))
    }
    starts, labels = list(clauses), list(clauses.values())
    for n, label in enumerate(labels):
        is_next = n > 0 and label.follows(labels[n - 1])
        is_followed = n + 1 < len(labels) and labels[n + 1].follows(label)
        if label.rest and not (label.spaced or is_next or is_followed or label.rest[0] in "*【("):
            del found[starts[n]]
