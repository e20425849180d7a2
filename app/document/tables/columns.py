"""Describe a table's columns: a name for SQL, a type and a unit."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from app.document.blocks import Cell, Table, Value
from app.document.tables.headers import filled, is_figure, label_of
from app.document.tables.units import as_unit, scaled_money, unit_in
from app.document.tables.values import YEAR, is_number, unit_of
from app.document.writer import as_shown

_AGREEMENT = 0.8  # of a column's values; "TBD" among prices does not make them text
_UNIT_SAMPLE = 200  # cells
_MAX_NAME = 60
_MAX_LABEL = 300
_SIGNS = "$¥€£"
_IN_SCALE = re.compile(r"\((?:[\w$€£ ]+ )?in (?:thousand|million|billion)s[^)]*\)?", re.IGNORECASE)

_RESERVED = """
all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case
cast check collate collation column concurrently constraint create cross default deferrable desc
describe distinct do else end except false fetch for foreign freeze from full glob group having
ilike in initially inner intersect into is isnull join lambda lateral leading left like limit
natural not notnull null offset on only or order outer overlaps pivot pivot_longer pivot_wider
placing positional primary qualify references returning right select semi show similar some
summarize symmetric table tablesample then to trailing true union unique unpack unpivot using
variadic verbose when where window with
"""
RESERVED = frozenset(_RESERVED.split())
"""The words that DuckDB takes as a name only within quotes."""


class ColumnType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "boolean"


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # an identifier, unique in its table whatever the case
    label: str  # as the header has it: "2024 / Q1"
    type: ColumnType
    unit: str | None
    source: int  # the reader's number for it, such as a sheet's


def item_number_columns(table: Table) -> set[int]:
    """Find the columns that number their rows, in which 2.10 is not 2.1, and (1) is not -1."""
    last: dict[int, str] = {}
    found = set()
    for cell in (cell for row in table.body[:_UNIT_SAMPLE] for cell in row.cells):
        before, text = last.get(cell.column, ""), as_shown(cell.text)
        in_brackets = cell.column == 0 and (before, text) in (("(1)", "(2)"), ("（1）", "（2）"))
        if in_brackets or (before.endswith(".9") and text == before[:-1] + "10"):
            found.add(cell.column)
        last[cell.column] = text or before
    return found


def describe_columns(
    table: Table,
    headers: Mapping[int, Sequence[Cell]],
    item_numbers: Container[int],
    totals: Container[int],
) -> tuple[Column, ...]:
    below: list[list[Cell]] = [[] for _ in table.source_columns]
    for number, row in enumerate(table.body, start=table.header_rows):
        for cell in row.cells:
            names_a_total = number in totals and isinstance(cell.value, str)
            is_across = cell.column_span >= max(table.width, 2)
            if cell.value is not None and not (names_a_total or is_across):
                below[cell.column].append(cell)
    merged = (cell for row in table.rows[: table.header_rows] for cell in row.cells)
    over = {
        c: [cell] for cell in merged for c in range(cell.column + 1, cell.column + cell.column_span)
    }
    headers = {**over, **headers}
    labels = [label_of(headers.get(column, ()))[:_MAX_LABEL] for column in range(table.width)]
    columns = []
    for number, name in enumerate(_names(labels)):
        kind = ColumnType.TEXT if number in item_numbers else _column_type(below[number])
        is_measured = kind is ColumnType.NUMBER
        unit = _unit(table, headers.get(number, ()), below[number]) if is_measured else None
        columns.append(Column(name, labels[number], kind, unit, table.source_columns[number]))
    return tuple(_with_shared_scale(columns, table))


def _with_shared_scale(columns: Sequence[Column], table: Table) -> Iterator[Column]:
    """Give "(in thousands)" to all that it is centred over, and not to one column alone.

    That is every column of numbers, if it has a header row to itself, and else those of years.
    """
    stating = [column for column in columns if column.unit and _IN_SCALE.search(column.label)]
    lines = ([as_shown(c.text) for c in filled(row)] for row in table.rows[: table.header_rows])
    is_alone = any(len(line) == 1 and _IN_SCALE.match(line[0]) for line in lines)
    is_one = len({column.unit for column in stating}) == 1
    is_of_years = any(re.search(YEAR, column.label) for column in stating)
    for column in columns:
        is_bare = column.type is ColumnType.NUMBER and (column.unit or "$")[-1] in _SIGNS
        is_under = is_alone or (is_of_years and re.search(YEAR, column.label))
        yield replace(column, unit=stating[0].unit) if is_one and is_bare and is_under else column


def _names(labels: Sequence[str]) -> list[str]:
    """Make identifiers that need no quotes: ``column_2024`` for 2024, and ``Order_`` for Order."""
    names: list[str] = []
    taken: set[str] = set()
    for number, label in enumerate(labels, start=1):
        plain = _IN_SCALE.sub(" ", label).replace("%", " pct ")
        words = "_".join(re.findall(r"[^\W_]+", plain))[:_MAX_NAME]
        name = f"column_{words or number}" if not words or words[0].isdigit() else words
        name += "_" * (name.casefold() in RESERVED)
        while name.casefold() in taken:
            name = f"{name}_{number}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _type_of(value: Value) -> ColumnType:
    if isinstance(value, bool):
        return ColumnType.BOOLEAN
    if isinstance(value, date):
        return ColumnType.DATE
    return ColumnType.NUMBER if is_number(value) else ColumnType.TEXT


def _column_type(cells: Sequence[Cell]) -> ColumnType:
    counts = Counter(_type_of(cell.value) for cell in cells)
    agreed = (kind for kind, count in counts.items() if count >= _AGREEMENT * len(cells))
    return next(agreed, ColumnType.TEXT)


def _unit(table: Table, header: Sequence[Cell], cells: Sequence[Cell]) -> str | None:
    """Take the unit from the nearest place that states it: the header, the cells, the caption.

    A currency sign in the cells is less than the caption says, if that is "in millions".
    """
    texts = (as_shown(cell.text)[-_MAX_LABEL:] for cell in reversed(header))
    for text in (text for text in texts if text.lower() != "second"):  # over "Quarter"
        if len(header) > 1 and text == as_unit(text):
            return scaled_money(text, table.unit)
        if stated := unit_in(text) or (as_unit(text) if len(header) > 1 else None):
            return stated
        if "%" in text:
            return "%"
    figures = [cell for cell in cells[:_UNIT_SAMPLE] if is_figure(cell)]
    written = {unit_of(as_shown(cell.text)) for cell in figures}
    if not figures or len(written - {None}) > 1:
        return None
    own = next(filter(None, written), None)
    is_sign = own is not None and own[-1] in _SIGNS
    return (table.unit or own) if own is None or is_sign else (None if None in written else own)
