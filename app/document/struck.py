"""Struck text stays in the canonical text, between ``~~``, but is not in force."""

import re
from collections.abc import Iterator, Sequence

from app.document.canonical import LaidBlock, blocks_between
from app.document.numbering import parse_label
from app.document.sentences import Range
from app.document.spans import Mark
from app.document.tables.laid import LaidRow, LaidTable
from app.document.tables.values import STRUCK, cell_in_force

_GAP = re.compile(r"( ?)\0+( ?)")
_FIELD = re.compile(r"[^.!?。！？]*[:：]")
_CLOSING = tuple(".,;:!?)。，；：、！？）\n")


def struck_ranges(blocks: Sequence[LaidBlock], start: int, end: int) -> list[Range]:
    """Return what is struck of a range, with its delimiters, in order.

    A row or a column whose name is struck is withdrawn whole, though its figures are often left
    as they were.
    """
    found = []
    for block in blocks_between(blocks, start, end):
        if marks := _strikes([block], block.start, block.end):
            whole = [*_withdrawn(block.table)] if block.table else []
            found += [*whole, *(m for m in marks if not any(a <= m[0] < b for a, b in whole))]
    return sorted((max(a, start), min(b, end)) for a, b in found if a < end and start < b)


def _withdrawn(table: LaidTable) -> Iterator[Range]:
    columns = withdrawn_columns(table)
    for row in (row for row in table.rows if row.number >= table.header_rows):
        if is_withdrawn(row):
            yield row.start, row.end
        else:
            yield from ((cell.start, cell.end) for cell in row.cells if cell.column in columns)


def withdrawn_columns(table: LaidTable) -> set[int]:
    """Return the columns whose header is wholly struck, at any of its levels."""
    labels = ((n, column.label) for n, column in enumerate(table.columns) if "~~" in column.label)
    return {n for n, label in labels if not all(STRUCK.sub("", label).split(" / "))}


def with_bare_labels(text: str, struck: Sequence[Range], offset: int) -> list[Range]:
    """Widen what is struck to each line of which only a number or a field's name is left.

    "Owner: ~~Ann~~" says nothing, and neither does a clause that has only kept its number.
    """
    if not struck:
        return []
    lines = []
    for line in re.finditer(r"(?m)^([^\n\0]*)\0(.*)", blanked(text, struck, offset, "\0")):
        opening, rest = line[1].strip("*+- "), line[2]
        label = parse_label(f"{opening} \0")
        is_bare = _FIELD.fullmatch(opening) or (label and label.rest == "\0")
        if is_bare and not any(map(str.isalnum, rest)):
            lines.append((offset + line.start(), offset + line.end()))
    return sorted([*struck, *lines])


def marked(text: str, blocks: Sequence[LaidBlock], start: int) -> str:
    """Give a text that starts or ends within a strike the delimiter that it lacks."""
    end = start + len(text)
    marks = _strikes(blocks, start, end)
    opening, closing = ("~~" * any(a < at < b for a, b in marks) for at in (start, end))
    return opening + text + closing


def is_withdrawn(row: LaidRow) -> bool:
    """Tell whether the first cell of a row that has any words is wholly struck."""
    if not any("~~" in cell.text for cell in row.cells):
        return False
    name = next((c.text for c in row.cells if any(map(str.isalpha, c.text))), row.cells[0].text)
    return not cell_in_force(name)


def blanked(text: str, struck: Sequence[Range], offset: int, filler: str = " ") -> str:
    """Overwrite what is struck in a text that starts at ``offset``, so that offsets still hold."""
    pieces, done = [], 0
    for start, end in struck:
        low, high = max(start - offset, done), min(end - offset, len(text))
        if low < high:
            pieces += [text[done:low], filler * (high - low)]
            done = high
    return "".join([*pieces, text[done:]])


def in_force(text: str, struck: Sequence[Range], offset: int) -> str:
    """Return a text that starts at ``offset`` without what is struck, with the gaps closed."""
    if "\0" not in (gapped := blanked(text, struck, offset, "\0")):
        return text

    def closed(gap: re.Match[str]) -> str:
        opens_line = gapped[gap.start() - 1 : gap.start()] in ("", "\n")
        is_closing = gapped.startswith(_CLOSING, gap.end())
        return "" if opens_line or is_closing else gap[1] or gap[2]

    lines = re.sub(r"(?m)^(?:[ \0]*(?:[-*+] |\d+[.)] )?)\0[ \0]*(?:\n|\Z)", "", gapped)
    gapped = re.sub(r"\0[ \0]*\0", "\0", lines)
    return _GAP.sub(closed, gapped).rstrip()


def cut_strikes(blocks: Sequence[LaidBlock], start: int, end: int) -> list[str]:
    """Say what is struck of a range that holds only one of a strike's delimiters, or neither."""
    notes = {
        (True, True): "[STRUCK OUT: all of this passage]",
        (True, False): "[STRUCK OUT: this passage, up to its first ~~]",
        (False, True): "[STRUCK OUT: this passage, from its last ~~]",
    }
    cuts = ((a < start < b, a < end < b) for a, b in _strikes(blocks, start, end))
    return [notes[cut] for cut in cuts if any(cut)]


def _strikes(blocks: Sequence[LaidBlock], start: int, end: int) -> list[Range]:
    """Return the strikes of the blocks that a range touches."""
    marks = (mark for block in blocks_between(blocks, start, end) for mark in block.marks)
    return [(mark.start, mark.end) for mark in marks if mark.mark is Mark.STRUCK]
