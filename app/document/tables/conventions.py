"""Read the values that one cell leaves open, by how the rest of its column is written.

01/02/2024 is the first of February beside 15/03/2024, and 1,234 is 1.234 beside 1200,5.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial

from app.document.blocks import Row, Value
from app.document.spans import characters
from app.document.tables.values import read_value

Reader = Callable[[str], Value]

_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\2((?:19|20)\d\d)")
_CONTINENTAL = re.compile(r"-?(?:[1-9]\d{0,2}(?:[.\s]\d{3})+|[1-9]\d{0,14}|0)(?:,\d+)?")
_DECIMAL_COMMA = re.compile(r"-?[\d.\s]+,(?:\d\d?|\d{4,})")  # it cannot group thousands
_LIST = re.compile(r"\d+(?:, ?\d+){2,}|[\d,]+\.\d+")  # beside which "1,2" is no decimal


def column_readers(rows: Sequence[Row]) -> dict[int, Reader]:
    """Return, for each column that has a convention of its own, what reads a text by it."""
    orders: dict[int, set[bool]] = {}
    commas, lists = set(), set()
    for cell in (cell for row in rows for cell in row.cells if cell.value is None):
        text = characters(cell.text).strip()
        if "," in text and _DECIMAL_COMMA.fullmatch(text):
            commas.add(cell.column)
        elif "," in text and _LIST.fullmatch(text):
            lists.add(cell.column)
        elif (found := _DAY_AND_MONTH.fullmatch(text)) and max(int(found[1]), int(found[3])) > 12:
            orders.setdefault(cell.column, set()).add(int(found[1]) > 12)
    readers: dict[int, Reader] = dict.fromkeys(commas - lists, _with_decimal_comma)
    for column, order in orders.items():
        if len(order) == 1:
            readers[column] = partial(_as_date, day_first=True in order)
    return readers


def _with_decimal_comma(text: str) -> Value:
    is_number = _CONTINENTAL.fullmatch(text)
    return read_value(re.sub(r"[.\s]", "", text).replace(",", ".") if is_number else text)


def _as_date(text: str, *, day_first: bool) -> Value:
    if found := _DAY_AND_MONTH.fullmatch(text):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        with suppress(ValueError):
            return date(int(found[4]), int(month), int(day))
    return read_value(text)
