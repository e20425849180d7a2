"""Make a workbook's cells: the text as displayed, with its marks, and the value behind it."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TypeAlias

from openpyxl.utils.datetime import WINDOWS_EPOCH, from_excel

from app.document.blocks import Cell, Value
from app.document.spans import Mark, Span, Text
from app.document.tables.units import SCALE
from app.document.tables.values import read_value
from app.formats.sheets.display import display, section_for
from app.formats.sheets.number_codes import sections

Marks: TypeAlias = frozenset[Mark]
Runs: TypeAlias = Sequence[tuple[str, Marks | None]]
"""The runs of a rich string. One whose marks are None has those of its cell's font."""

NO_MARKS: Marks = frozenset()

_MAX_EXACT = 10**15  # a longer whole number has lost digits, or is an identifier
_SCALE_WORD = re.compile(SCALE, re.IGNORECASE)
_SCALE_LETTER = re.compile(r"\d\s*(?:k|mm?|mio|b)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Style:
    code: str = "General"  # the number format
    bold: bool = False
    marks: Marks = NO_MARKS


PLAIN = Style()


def font_marks(*, struck: bool, position: str | None) -> Marks:
    """Return a font's marks. ``position`` opens with "super" or "sub" if it is off the line."""
    place = (position or "").lower()
    found = {
        Mark.STRUCK: struck,
        Mark.RAISED: place.startswith("super"),
        Mark.LOWERED: place.startswith("sub"),
    }
    return frozenset(mark for mark, is_set in found.items() if is_set)


def marked_text(runs: Iterable[tuple[str, Marks | None]], marks: Marks = NO_MARKS) -> Text:
    """Join runs, as a plain string if none of them is marked."""
    own = [(text, marks if found is None else found) for text, found in runs if text]
    if any(found for _, found in own):
        return tuple(Span(text, marks=found) for text, found in own)
    return "".join(text for text, _ in own)


def excel_cell(
    column: int, stored: object, style: Style = PLAIN, epoch: datetime = WINDOWS_EPOCH
) -> Cell:
    """Make the cell of a stored value, or of a list of runs.

    A string states no value, since exports keep figures as strings. Nor does a marked cell: a
    struck price is not the price.
    """
    if isinstance(stored, list):
        text = marked_text(stored, style.marks)
        return Cell(display(text, style.code) if isinstance(text, str) else text, column)
    shown = display(stored, style.code, epoch)
    if style.marks:
        return Cell(marked_text([(shown, style.marks)]), column)
    if isinstance(stored, str):
        return Cell(shown, column)
    return Cell(shown, column, 1, 1, _value(stored, shown, style.code, epoch))


def number_value(number: float, shown: str, power: int = 0) -> Value:
    """Return a stored number in the scale of its text. Its format multiplies it by 10^power.

    5% is 5, and 1234567 shown in thousands as 1,235 is 1234.567. Text that names its scale, as
    48.2K and 12.3万 do, stands for the whole amount.
    """
    if not math.isfinite(number):
        return None
    if not shown[-1:].isdigit():
        if any(map(str.isalpha, shown)) and not any(map(str.isdigit, shown)):
            return None  # the format shows a word for it, such as "Yes"
        power = _power_of_named_scale(number, shown, power)
    if power:
        number = float(Decimal(repr(number)).scaleb(power))
    if number != int(number):
        return number
    if abs(number) < _MAX_EXACT:
        return int(number)
    return shown if shown.isdigit() else number


def _power_of_named_scale(number: float, shown: str, power: int) -> int:
    """Return the power of ten that makes the number what a text with a scale in it says."""
    if _SCALE_WORD.search(shown):
        said = read_value(shown)
        if isinstance(said, int | float) and said and number:
            return round(math.log10(abs(said)) - math.log10(abs(number)))
        return 0
    return 0 if power < 0 and _SCALE_LETTER.search(shown) else power


def _value(stored: object, shown: str, code: str, epoch: datetime) -> Value:
    """Return what a stored value is. A time of day, a duration or an identifier is its text."""
    if isinstance(stored, bool):
        return stored
    if isinstance(stored, int | float):
        if code == "General":
            return number_value(stored, shown)
        section = section_for(code, stored)
        if not section.is_date:
            return shown if section.is_identifier else number_value(stored, shown, section.power)
        with suppress(OverflowError, ValueError):  # no date has this number
            stored = from_excel(stored, epoch) if stored >= 0 else None
    if isinstance(stored, date):
        section = sections(code)[0]
        if section.is_date and not section.shows_day:
            return shown
        return date_value(stored, shows_time=section.shows_time)
    return shown if isinstance(stored, time | timedelta) else None


def date_value(moment: date, *, shows_time: bool = False) -> date:
    """Return a moment at midnight as a date, unless its time is shown."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time()) if shows_time else moment
    return moment if shows_time or moment.time() != time() else moment.date()
