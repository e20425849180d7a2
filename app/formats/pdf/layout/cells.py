"""Tell what the cells of a table hold: amounts, words, or a line that has run out of room."""

import re
from functools import lru_cache

from app.document.spans import Mark, Text
from app.formats.pdf.lines import Line
from app.formats.pdf.mending import CJK

NOTE = re.compile(r"(?i)[(（].*(?:\bin (?:thousands|millions|billions)|unaudited|单位).*[)）]")
"""What is said of all the values of a table, on a line under their headers."""

_AMOUNT = re.compile(r"[-–—+−(（\s$€£¥￥]*(?:\d[\d,. ]*|[-–—])[\s)）%$€£元]*(?:\(\w\)|pts?)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:\s?\(\w\))?")
# What moves to the next line as one: a word, or a character and the punctuation that clings to it.
_UNBROKEN = re.compile(f"[{CJK}][，。、；：）]?|[^\\s{CJK}]*")
_SPACE = 0.5  # of the type size: a space, and what the estimate of a word's width may be out by


@lru_cache(maxsize=4096)
def is_amount(text: str) -> bool:
    return _AMOUNT.fullmatch(text) is not None


def is_data(text: Text) -> bool:
    """Tell an amount from a year, which heads a column. A raised note mark is no part of either."""
    if not isinstance(text, str):
        text = "".join(span.text for span in text if Mark.RAISED not in span.marks).strip()
    return is_amount(text) and not _YEAR.fullmatch(text)


def holds_data(line: Line) -> bool:
    return is_data(line.marked or line.text)


def ran_out_of_room(line: Line, following: Line, room: float) -> bool:
    """Tell whether the first word of ``following`` would not have fitted after ``line``."""
    word = _UNBROKEN.match(following.text)
    share = len(word[0]) / len(following.text) if word else 0
    return line.rect.width + share * following.rect.width + _SPACE * line.size > room
