"""Cut text into the least that can be quoted: a sentence, or a whole row of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.document.canonical import LaidBlock, LaidItem
from app.document.sentences import Range, sentences, trimmed
from app.document.struck import blanked, in_force, struck_ranges, with_bare_labels
from app.document.tables.laid import LaidRow


@dataclass(frozen=True, slots=True)
class Statement:
    text: str  # without what is struck, so it may be shorter than its range
    start: int  # in the canonical text
    end: int
    block: LaidBlock
    row: LaidRow | None = None

    @property
    def span(self) -> Range:
        return self.start, self.end

    @property
    def in_context(self) -> str:
        """Its text and, for a row, the caption and the group that say what the row is about."""
        if not (self.row and self.block.table):
            return self.text
        return "\n".join(filter(None, (self.block.table.caption, self.row.group, self.text)))

    @property
    def is_header(self) -> bool:
        table = self.block.table
        return table is not None and self.row is not None and self.row.number < table.header_rows


def statements(
    text: str, blocks: Sequence[LaidBlock], offset: int = 0, *, with_struck: bool = False
) -> Iterator[Statement]:
    """Yield those of a stretch of the canonical text that starts at ``offset``, in order.

    A table's rule, and anything else without a letter or a digit, is left out. So is struck text,
    unless ``with_struck``.
    """
    struck = [] if with_struck else struck_ranges(blocks, offset, offset + len(text))
    struck = with_bare_labels(text, struck, offset)
    written, text = text, blanked(text, struck, offset)

    def within(part: LaidBlock | LaidItem | LaidRow) -> Range:
        return max(part.start - offset, 0), max(min(part.end - offset, len(text)), 0)

    for block in blocks:
        found: list[tuple[Range, LaidRow | None]]
        if block.table:
            lines = {row.start: row for row in block.table.rows}  # header rows may share one
            found = [(span, row) for row in lines.values() for span in trimmed(text, *within(row))]
        else:
            parts: Sequence[LaidBlock | LaidItem] = block.items or (block,)
            ranges = (span for span in map(within, parts) if span[0] < span[1])
            found = [(span, None) for whole in ranges for span in sentences(text, *whole)]
        for (start, end), row in found:
            if any(map(str.isalnum, text[start:end])):
                words = in_force(written[start:end], struck, offset + start)
                yield Statement(words, offset + start, offset + end, block, row)
