"""Write a date or time, stored as a count of days, by the tokens of its format."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from openpyxl.utils.datetime import WINDOWS_EPOCH

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_HALVES = {"am/pm": ("AM", "PM"), "a/p": ("A", "P"), "上午/下午": ("上午", "下午")}
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


def write_date(days: float, tokens: Sequence[str], epoch: datetime) -> str | None:
    """Write a date, or return None for a value that no date has, which Excel shows as ####."""
    if not 0 <= days < 1e7:
        return None
    decimals = min(tokens.count("0"), 3)
    seconds = round(days * 86400, decimals)
    # Excel counts a 29 February 1900, which never was.
    leap = epoch == WINDOWS_EPOCH and days < 60
    try:
        moment = epoch + timedelta(days=leap, seconds=seconds)
    except OverflowError:
        return None
    twelve_hour = any(token in _HALVES for token in tokens)
    fraction = iter(f"{moment.microsecond:06}")
    written = []
    for i, token in enumerate(tokens):
        if token[0] == "[":
            written.append(str(int(seconds // _SECONDS_IN[token[1]])).zfill(len(token) - 2))
        elif token in ("m", "mm") and _means_minutes(tokens, i):
            written.append(str(moment.minute).zfill(len(token)))
        elif token == "0":
            written.append(next(fraction, "0"))
        else:
            written.append(_part(token, moment, twelve_hour))
    return "".join(written).strip()


def _means_minutes(tokens: Sequence[str], index: int) -> bool:
    """Tell whether an m means minutes and not the month: after hours, or before seconds."""
    units = [
        (i, unit) for i, token in enumerate(tokens) if (unit := token.strip("[")[0]) in "ymdhs"
    ]
    before = [unit for i, unit in units if i < index]
    after = [unit for i, unit in units if i > index]
    return before[-1:] == ["h"] or after[:1] == ["s"]


def _part(token: str, moment: datetime, twelve_hour: bool) -> str:
    unit, length = token[0], len(token)
    if token in _HALVES:
        return _HALVES[token][moment.hour >= 12]
    if unit == "y":
        return str(moment.year)[2 if length < 3 else 0 :]
    if unit == "a":
        return "星期" * (length > 3) + "一二三四五六日"[moment.weekday()]
    if unit in "md" and length > 2:
        name = _MONTHS[moment.month - 1] if unit == "m" else _DAYS[moment.weekday()]
        return name[:3] if length == 3 else name
    hour = (moment.hour % 12 or 12) if twelve_hour else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    return str(numbers[unit]).zfill(min(length, 2)) if unit in numbers else token.removeprefix('"')
