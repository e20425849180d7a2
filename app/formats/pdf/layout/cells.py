"""Tell what the cells of a table hold: amounts, words or nothing."""

import re
from collections.abc import Iterable

from app.document.blocks import Row
from app.document.spans import Mark, Text

_AMOUNT = re.compile(r"[-–—+−(（\s$€£¥￥]*(?:\d[\d,. ]*|[-–—])[\s)）%$€£元]*(?:\(\w\)|pts?)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:\s?\(\w\))?")


def columns_with_text(rows: Iterable[Row]) -> tuple[int, ...]:
    return tuple(sorted({cell.column for row in rows for cell in row.cells if cell.text}))


def is_amount(text: str) -> bool:
    return _AMOUNT.fullmatch(text) is not None


def is_data(text: Text) -> bool:
    """Tell an amount from a year, which heads a column. A raised note mark is no part of either."""
    if not isinstance(text, str):
        text = "".join(span.text for span in text if Mark.RAISED not in span.marks).strip()
    return is_amount(text) and not _YEAR.fullmatch(text)
