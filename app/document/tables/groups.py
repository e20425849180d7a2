"""Find what a table's rows share: the group that each sits in, and the cells merged over it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from app.document.blocks import Cell, Row, Table, Value
from app.document.language import is_chinese
from app.document.spans import Text
from app.document.tables.headers import MAX_LABEL, filled, label_of
from app.document.tables.totals import names_a_total
from app.document.tables.units import MONEY, SCALE
from app.document.tables.values import is_number, is_year
from app.document.writer import as_shown

MAX_GROUP = 200  # characters of a group's name, which each of its rows is stored with
_MAX_SHARED = 4  # amounts that are named for one row
_MAX_REPEATED = 16  # labels in one row; more are not categories

_SUM_OF_MONEY = re.compile(
    rf"(?:{MONEY})\s*\d|[\d一二两三四五六七八九十百壹贰叁肆伍陆柒捌玖拾佰仟]\s*(?:{SCALE})?\s*(?:{MONEY}|%)",
    re.IGNORECASE,
)
_OPENS_WITH_FIGURE = re.compile(
    r"\W*(?:about|approx\w*\.?|up to|约|不[超少低高][过于])?\s*\d(?!\d*[a-z]+\d)", re.I
)
_OF_YEARS = re.compile(r"\b(?:year|fy|period)\b|年[份度]|^年$", re.IGNORECASE)


class Merged(Protocol):
    """A merged cell, as it is read or as it is served."""

    @property
    def text(self) -> Text: ...
    @property
    def value(self) -> Value: ...
    @property
    def column(self) -> int: ...
    @property
    def column_span(self) -> int: ...


@dataclass(frozen=True, slots=True)
class Grouping:
    """How one row of a table's body depends on those above it."""

    group: str = ""  # "Current assets", if a row above says so
    repeated: tuple[Cell, ...] = ()  # labels that are merged down over it, and are written again
    tied: bool = False  # it may not be parted from the row above
    shared: str = ""  # the amounts that are merged down over it, in words


def group_rows(table: Table, names: Mapping[int, Sequence[Cell]]) -> Iterator[Grouping]:
    """Yield a grouping for each row of the body. ``names`` holds each column's header cells."""
    heads = _group_heads(table.body, table.width)
    merges = islice(_merged_over(table.rows, names), table.header_rows, None)
    group = first_label = ""
    for number, (row, (repeated, amounts)) in enumerate(zip(table.body, merges, strict=True)):
        first = next(iter(filled(row)), None)
        words = first.value if first and isinstance(first.value, str) else ""
        if first and number in heads:
            name = as_shown(first.text).rstrip(":：")
            group = (f"{group} / {name}" if number - 1 in heads else name)[-MAX_GROUP:]
            first_label = ""
        elif first and first.column == 0:
            first_label = words[:MAX_GROUP]
        # Many tables name a group once in the first column, and leave it blank below.
        goes_on = first and first.column and words and not repeated
        own = " / ".join(filter(None, (group, first_label if goes_on else "")))
        shared = "; ".join(_as_shared(cell, names.get(cell.column, ())) for cell in amounts)
        yield Grouping(own, repeated, bool(amounts) or number - 1 in heads, shared)
        if group and number not in heads and names_a_total(words):
            group = ""


def _merged_over(
    rows: Sequence[Row], names: Mapping[int, Sequence[Cell]]
) -> Iterator[tuple[tuple[Cell, ...], tuple[Cell, ...]]]:
    """Yield for each row the labels that are merged down over it, and the other such cells."""
    labels: list[tuple[Cell, int]] = []  # each with the last row that it covers
    amounts: list[tuple[Cell, int]] = []
    for number, row in enumerate(rows):
        labels = [(cell, last) for cell, last in labels if last >= number]
        amounts = [(cell, last) for cell, last in amounts if last >= number]
        yield tuple(cell for cell, _ in labels), tuple(cell for cell, _ in amounts)
        for cell in (cell for cell in row.cells if cell.row_span > 1):
            label = label_of(names.get(cell.column, ()))
            repeats = len(labels) < _MAX_REPEATED and is_label(cell, label)
            (labels if repeats else amounts).append((cell, number + cell.row_span - 1))
        amounts = sorted(amounts, key=lambda pair: -pair[1])[:_MAX_SHARED]


def _as_shared(cell: Cell, header: Sequence[Cell]) -> str:
    """Name a merged amount so that it cannot be taken for one row's own."""
    label, text = label_of(header)[:MAX_LABEL], as_shown(cell.text)
    text = text if len(text) <= MAX_LABEL else text[:MAX_LABEL] + "…"
    named = f"{label}: {text}" if label else text
    if is_chinese(named):
        return f"{named}（{cell.row_span} 行共用）"
    return f"{named} (shared by {cell.row_span} rows)"


def _group_heads(body: Sequence[Row], width: int) -> set[int]:
    """Find the rows that only name the group below them.

    One name with nothing beside it may be a record with its values missing, unless it is merged
    across, ends in a colon, or the table is plainly set out in groups.
    """
    lone = {
        number: cells[0]
        for number, row in enumerate(body[:-1])
        if len(cells := filled(row)) == 1
        and cells[0].column == 0
        and cells[0].row_span == 1
        and (isinstance(cells[0].value, str) or is_year(as_shown(cells[0].text)))
    }
    in_groups = 0 in lone and (width > 2 or len(lone) > 1)
    return {
        number
        for number, cell in lone.items()
        if width > 1
        and (in_groups or cell.column_span > 1 or as_shown(cell.text).endswith((":", "：")))
    }


def is_label(cell: Merged, column_label: str) -> bool:
    """Tell whether a merged cell may be written in each of its rows.

    An amount may not: 50000 over three rows would read as three amounts.
    """
    text = as_shown(cell.text)
    if len(text) > MAX_LABEL or cell.column_span > 1 or _SUM_OF_MONEY.search(text):
        return False
    if is_year(text):
        return cell.column == 0 or text.endswith("年") or bool(_OF_YEARS.search(column_label))
    if isinstance(cell.value, str):
        return cell.column == 0 or not _OPENS_WITH_FIGURE.match(text)
    return not is_number(cell.value)
