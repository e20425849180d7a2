"""Write a table as Markdown, one line a row, and note where each row and cell is."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace

from app.document.blocks import Cell, Row, Table
from app.document.hashing import text_hash
from app.document.sentences import Range
from app.document.spans import NOWHERE, Place, Text
from app.document.tables.captions import Captioned
from app.document.tables.columns import describe_columns, item_number_columns
from app.document.tables.groups import Grouping, group_rows
from app.document.tables.headers import MAX_LABEL, filled, header_cells, label_of
from app.document.tables.laid import LaidCell, LaidRow, LaidTable
from app.document.tables.packing import pack_rows
from app.document.tables.totals import total_rows
from app.document.tables.values import is_number
from app.document.writer import Writer, as_shown

_SPARSE = 16  # a table is sparse if under one cell in this many is filled
_SMALL_TABLE = 4096  # cells; up to this, even a sparse table is written in full

_Slot = Sequence[Cell | str]  # what stands between two pipes


def write_table(writer: Writer, captioned: Captioned, lead_start: int) -> LaidTable:
    whole = captioned.table
    table = replace(whole, rows=whole.rows[: len(whole.rows) - whole.unwritten])
    count, names = len(table.rows), header_cells(whole)
    groupings = [*[Grouping()] * whole.header_rows, *group_rows(whole, names)]
    lines = _Lines(writer, table)
    if table.rule is None:
        ranges = lines.write(names, groupings[:count])
    else:
        ranges = [lines.write_verbatim(row) for row in table.rows]
    head_end = max(lines.rule_end, ranges[max(table.header_rows - 1, 0)][1])
    numbering, totals = item_number_columns(whole), total_rows(whole)
    end = writer.offset

    def laid(number: int) -> LaidRow:
        row, grouping = whole.rows[number], groupings[number]
        return LaidRow(
            number,
            *(ranges[number] if number < count else (end, end)),
            lines.laid_cells(row, numbering),
            row.place,
            grouping.group,
            grouping.tied,
            grouping.shared,
            number in totals,
        )

    text, tail = writer.text, pack_rows(map(laid, range(count, len(whole.rows))))
    unwritten = (as_shown(cell.text) for row in whole.rows[count:] for cell in row.cells)
    return LaidTable(
        head=text[: head_end - ranges[0][0]],
        header_rows=table.header_rows,
        row_count=len(whole.body),
        lead_start=lead_start,
        caption=table.caption,
        caption_follows=captioned.follows,
        digest=text_hash(table.caption, text, *unwritten),
        unit=table.unit,
        columns=describe_columns(whole, names, numbering, totals),
        total_count=len(totals),
        unwritten=whole.unwritten,
        is_whole=whole.is_whole,
        rows=tuple(map(laid, range(count))),
        tail=tail,
    )


class _Lines:
    """Writes a table's lines, and remembers where each cell first appears."""

    def __init__(self, writer: Writer, table: Table) -> None:
        self._writer = writer
        self._table = table
        self._ranges: dict[int, Range] = {}  # by id(): two cells may be equal
        self.rule_end = 0

    def write(
        self, names: Mapping[int, Sequence[Cell]], groupings: Sequence[Grouping]
    ) -> list[Range]:
        """Write the header rows as one line ("2024 / Q1"), and then the body.

        In a large, sparse table the gaps would far outweigh the text. Its rarely used columns are
        then gathered into a last one, where each value follows its column's name.
        """
        table, count = self._table, self._table.header_rows
        body = [
            {cell.column: cell for cell in (*grouping.repeated, *row.cells)}
            for row, grouping in zip(table.body, groupings[count:], strict=True)
        ]
        header = {
            column: _parted([[cell] for cell in cells], " / ") for column, cells in names.items()
        }
        kept = _kept_columns(table.width, body, len(header))
        gathers = len(kept) < table.width
        labels = {column: label_of(cells) for column, cells in names.items()} if gathers else {}
        ranges = []
        if count:
            slots = [header.get(column, ()) for column in kept]
            if gathers:
                used = {column for cells in body for column in cells}
                unsaid = (c for c in sorted(labels) if c not in used or len(labels[c]) > MAX_LABEL)
                slots.append(_parted([header[c] for c in unsaid if c not in kept], "; "))
            ranges = [self._line(slots, table.rows[0].place)] * count
        short = {
            c: header[c] if len(s) <= MAX_LABEL else [s[:MAX_LABEL]] for c, s in labels.items()
        }
        for row, cells in zip(table.body, body, strict=True):
            slots = [(cells[column],) if column in cells else () for column in kept]
            if gathers:
                rare = (cell for column, cell in sorted(cells.items()) if column not in kept)
                named = [[*short[c.column], ": ", c] if c.column in short else [c] for c in rare]
                slots.append(_parted(named, "; "))
            ranges.append(self._line(slots, row.place))
        return ranges

    def write_verbatim(self, row: Row) -> Range:
        start = self._begin_line(row.place)
        for pipe, cell in zip(row.pipes, row.cells, strict=False):
            self._writer.raw(pipe)
            self._cell(cell, cell.text)
        self._writer.raw(row.pipes[-1])
        return self._end_line(start, self._table.rule or "")

    def laid_cells(self, row: Row, item_numbers: Container[int]) -> list[LaidCell]:
        """Return a row's cells. One that was not written has an empty range, at the very end."""
        end = (self._writer.offset,) * 2
        return [
            LaidCell(
                c.column,
                *self._ranges.get(id(c), end),
                as_shown(c.text),
                as_shown(c.text) if c.column in item_numbers and is_number(c.value) else c.value,
                c.row_span,
                c.column_span,
                c.box,
            )
            for c in filled(row)
        ]

    def _line(self, slots: Sequence[_Slot], place: Place) -> Range:
        start = self._begin_line(place)
        self._writer.raw("|")
        for slot in slots:
            self._writer.raw(" ")
            for piece in slot:
                if isinstance(piece, str):
                    self._writer.inline(_escaped(piece, place))
                else:
                    self._cell(piece, _escaped(piece.text, place))
                    self._writer.move_to(place)
            self._writer.raw(" |")
        return self._end_line(start, "" if self.rule_end else "|" + " --- |" * len(slots))

    def _begin_line(self, place: Place) -> int:
        self._writer.raw("\n" if self.rule_end else "")
        self._writer.move_to(place)
        return self._writer.offset

    def _end_line(self, start: int, rule: str) -> Range:
        end = self._writer.offset
        if not self.rule_end:
            self._writer.raw(f"\n{rule}")
            self.rule_end = self._writer.offset
        return start, end

    def _cell(self, cell: Cell, text: Text) -> None:
        start = self._writer.offset
        self._writer.inline(text, verbatim=self._table.rule is not None)
        self._ranges.setdefault(id(cell), (start, self._writer.offset))


def _kept_columns(width: int, body: Sequence[Mapping[int, Cell]], named: int) -> dict[int, None]:
    """Choose the columns that get a slot of their own, in order."""
    lines = len(body) + 1
    if lines * width <= max(_SMALL_TABLE, _SPARSE * (named + sum(map(len, body)))):
        return dict.fromkeys(range(width))
    uses = Counter(column for cells in body for column in cells)
    return dict.fromkeys(c for c in range(width) if c == 0 or _SPARSE * uses[c] >= lines)


def _parted(slots: Iterable[_Slot], separator: str) -> _Slot:
    return [piece for slot in slots for piece in (separator, *slot)][1:]


def _escaped(text: Text, row: Place) -> Text:
    """Escape pipes. A cell's spans are placed by its row, bar those printed on a later page."""
    if isinstance(text, str):
        return text.replace("|", "\\|")

    def place(own: Place) -> Place:
        return own if own.box and (own.page or 0) > (row.page or 0) else NOWHERE

    return [replace(s, text=s.text.replace("|", "\\|"), place=place(s.place)) for s in text]
