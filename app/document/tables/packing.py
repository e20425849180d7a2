"""A table's cells and rows as JSON arrays, for storing them and for passing them to a process."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import islice
from typing import Any

from app.document.places import pack_box, pack_place, unpack_box, unpack_place
from app.document.tables.laid import LaidCell, LaidRow

BATCH = 2000  # rows in one text

_AS_TEXT = ""  # stored for a value that is the cell's text, as most are


def pack_rows(rows: Iterable[LaidRow]) -> list[str]:
    """Write rows in batches, each a JSON array."""
    packed = map(pack_row, rows)
    batches = iter(lambda: list(islice(packed, BATCH)), [])
    return [json.dumps(batch, ensure_ascii=False, separators=(",", ":")) for batch in batches]


def unpack_rows(batches: Iterable[str]) -> Iterator[LaidRow]:
    return (unpack_row(row) for batch in batches for row in json.loads(batch))


def pack_row(row: LaidRow) -> Sequence[object]:
    """Return a row's fields in the order of the columns of `doc_table_rows`."""
    return (
        *(row.start, row.end, row.number, pack_place(row.place)),
        *(row.group, row.tied, row.shared, row.is_total, list(map(_pack_cell, row.cells))),
    )


def unpack_row(packed: Iterable[Any]) -> LaidRow:
    start, end, number, place, group, tied, shared, is_total, cells = packed
    unpacked = [_unpack_cell(*cell) for cell in cells]
    return LaidRow(number, start, end, unpacked, unpack_place(place), group, tied, shared, is_total)


def _pack_cell(cell: LaidCell) -> list[object]:
    value = {"date": cell.value.isoformat()} if isinstance(cell.value, date) else cell.value
    packed = [
        cell.column,
        cell.start,
        cell.end,
        cell.text,
        _AS_TEXT if value == cell.text else value,
    ]
    is_plain = cell.row_span == cell.column_span == 1 and not cell.box
    return packed if is_plain else [*packed, cell.row_span, cell.column_span, pack_box(cell.box)]


def _unpack_cell(
    column: int,
    start: int,
    end: int,
    text: str,
    value: Any,
    row_span: int = 1,
    column_span: int = 1,
    box: list[float] | None = None,
) -> LaidCell:
    if isinstance(value, dict):
        value = (datetime if "T" in value["date"] else date).fromisoformat(value["date"])
    value = text if value == _AS_TEXT else value
    return LaidCell(column, start, end, text, value, row_span, column_span, unpack_box(box))
