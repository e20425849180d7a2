"""Read a section's blocks as one run of words, and find its clauses and sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from app.document.blocks import Kind
from app.document.canonical import LaidBlock
from app.document.diff.clauses import find_labels
from app.document.diff.contents import page_numbers
from app.document.diff.labels import written_label
from app.document.diff.words import Word, plain_words, read_words
from app.document.sentences import Range, sentences

_LINE = re.compile(r"\S.*")
_FENCED = re.compile(r"\s*(`{3,}|~{3,}).*\n((?s:.*?))\1\s*")
_BOLD = "**"
_STOPS = frozenset(".!?;。")


@dataclass(frozen=True, slots=True)
class Prose:
    """Running text. Its sentences, items and clauses are given by the index of their first word."""

    text: str  # the whole canonical text
    is_typeset: bool  # whether it, or what it is compared with, is from a PDF
    words: Sequence[Word]
    quotable: Sequence[Range]  # its sentences, as an answer quotes them
    sentence_starts: Sequence[int]
    item_starts: Sequence[int] = ()  # of all that has a label
    clause_starts: Sequence[int] = ()
    clauses: dict[int, str] = field(default_factory=dict)  # their labels, by their starts
    edit_starts: Sequence[int] = ()  # of clauses and of what follows a table, which no edit crosses

    def written(self, index: int) -> str:
        return self.text[self.words[index].start : self.words[index].end]

    def shapes(self, run: range) -> tuple[str, ...]:
        return tuple([word.shape for word in self.words[run.start : run.stop]])

    def span(self, run: range) -> Range | None:
        """Return the range of some words, with the other half of any bold marks among them."""
        if not run:
            return None
        start, end = self.words[run[0]].start, self.words[run[-1]].end
        if self.text.count(_BOLD, start, end) % 2:
            if self.text.endswith(_BOLD, 0, start):
                return start - len(_BOLD), end
            if self.text.startswith(_BOLD, end):
                return start, end + len(_BOLD)
        return start, end

    def context(self, start: int, end: int) -> Range:
        """Return the range of the sentences that hold a stretch of the text."""
        first = bisect_right(self.quotable, start, key=lambda sentence: sentence[1])
        around = self.quotable[first : bisect_left(self.quotable, end, key=lambda s: s[0])]
        return (min(start, around[0][0]), max(end, around[-1][1])) if around else (start, end)

    def is_between_sentences(self, index: int) -> bool:
        at = bisect_left(self.sentence_starts, index)
        return index == len(self.words) or index in self.sentence_starts[at : at + 1]

    def clause_at(self, index: int) -> str | None:
        count = bisect_right(self.clause_starts, index)
        return self.clauses[self.clause_starts[count - 1]] if count else None


def read_prose(
    text: str, blocks: Sequence[LaidBlock], title: str, titles: Container[str], *, is_typeset: bool
) -> Prose:
    """Read a section's blocks, other than its tables. ``titles`` has the keys of all headings."""
    parts = [
        (span, block) for block in blocks if not block.table for span in _paragraphs(text, block)
    ]
    running = [span for span, block in parts if block.kind is not Kind.CODE]
    labels, pages = find_labels(text, running, title), {*page_numbers(text, running, title, titles)}
    words: list[Word] = []
    starts, items, clauses = {0}, [], {}
    for (start, end), block in parts:
        found = (plain_words if block.kind is Kind.CODE else read_words)(text, start, end)
        if label := labels.get(start):
            items.append(len(words))
            if label.is_clause:
                clauses[len(words)] = text[label.word.start : label.word.end]
            found = [label.word, *(word for word in found if word.start >= label.word.end)]
        # In a PDF, a paragraph's end may be no more than a line's or a page's.
        if label or not is_typeset:
            starts.add(len(words))
        words += [word for word in found if word.start not in pages]
    after_labels = {index + 1 for index in items}
    starts.update(n + 1 for n, w in enumerate(words) if w.key in _STOPS and n not in after_labels)
    quotable = [sentence for span, _ in parts for sentence in sentences(text, *span)]
    after_tables = {bisect_left(words, b.end, key=lambda w: w.start) for b in blocks if b.table}
    cuts = sorted(after_tables.union(clauses))
    return Prose(
        text, is_typeset, words, quotable, sorted(starts), items, [*clauses], clauses, cuts
    )


def read_cell(text: str, span: Range, *, is_typeset: bool) -> Prose:
    """Read a table's cell, in which a leading number is a value and not a label."""
    return Prose(text, is_typeset, read_words(text, *span), [span], [0])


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
