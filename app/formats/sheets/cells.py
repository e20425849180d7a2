"""Make a workbook's cells: the text as displayed, with its marks, and the value behind it."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from openpyxl.utils.datetime import WINDOWS_EPOCH, from_excel

from app.document.blocks import Cell, Value
from app.document.spans import characters
from app.document.tables.units import SCALE
from app.document.tables.values import read_value
from app.document.visibility import WHITE
from app.formats.sheets.display import display, section_for
from app.formats.sheets.number_codes import sections
from app.formats.sheets.styles import PLAIN, Font, Style, drawn

BY_COLOUR, BY_FORMAT = "It is too faint or too small to be seen", "Its number format hides it"

_MAX_EXACT = 10**15  # a longer whole number has lost digits, or is an identifier
_SCALE_WORD = re.compile(SCALE, re.IGNORECASE)
_SCALE_LETTER = re.compile(r"\d\s*(?:k|mm?|mio|b)\b", re.IGNORECASE)


def excel_cell(
    column: int,
    stored: object,
    style: Style = PLAIN,
    epoch: datetime = WINDOWS_EPOCH,
    hide: Callable[[str, str], None] = lambda cause, words: None,
) -> Cell:
    """Make the cell of a stored value, or of a list of runs, and ``hide`` what it does not show.

    A string states no value, since exports keep figures as strings. Nor does a marked cell: a
    struck price is not the price.
    """
    if isinstance(stored, list):
        text, unseen = drawn(stored, style)
        if unseen:
            hide(BY_COLOUR, unseen)
        if isinstance(text, str) or not display(characters(text), style.code):
            return excel_cell(column, characters(text), Style(style.code), epoch, hide)
        return Cell(text, column)
    if not (shown := display(stored, style.code, epoch)):
        if stored:  # a format that leaves zeros blank conceals nothing
            hide(BY_FORMAT, display(stored))
        return Cell("", column)
    if not style.is_plain:
        text, unseen = drawn([(shown, _font(stored, style))], style)
        if unseen:
            hide(BY_COLOUR, unseen)
        if text != shown:
            return Cell(text, column)
    if isinstance(stored, str):
        return Cell(shown, column)
    return Cell(shown, column, 1, 1, _value(stored, shown, style.code, epoch))


def _font(stored: object, style: Style) -> Font:
    """Return a cell's font, in the colour that its number format names if it names one."""
    if not isinstance(stored, int | float):
        return style.font
    is_white = section_for(style.code, stored).is_white
    if is_white is None:
        return style.font
    return style.font._replace(colour=WHITE if is_white else None)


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
            if section.numerals:
                return number_value(stored, "0", section.power)  # its 万 is a place, not a scale
            if section.is_identifier:
                return shown
            return number_value(stored, shown, section.shown_power)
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
