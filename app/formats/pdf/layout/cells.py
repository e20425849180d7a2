"""Tell amounts from words in the cells of a table."""

import re

_AMOUNT = re.compile(r"[-–—+−(（\s$€£¥￥]*(?:\d[\d,. ]*|[-–—])[\s)）%$€£元]*(?:\(\w\)|pts?)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:\s?\(\w\))?")


def is_amount(text: str) -> bool:
    return _AMOUNT.fullmatch(text) is not None


def is_data(text: str) -> bool:
    """An amount that would not head a column, as a year does."""
    return is_amount(text) and not _YEAR.fullmatch(text)
