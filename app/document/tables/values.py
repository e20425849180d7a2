"""Read a cell's value from its text, as people write it: 1,234.50, (320), ¥12万, 2024年3月5日."""

import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from app.document.blocks import Value
from app.document.tables.units import CURRENCY, MEASURE, MONEY, PER, SCALE, SCALES

_MAX_LENGTH = 48  # characters; a longer cell is text
_MAX_DIGITS = 15  # a float holds no more exactly, and a longer number is an identifier

_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "￥−–", "¥--"
)
_RAISED_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
STRUCK = re.compile("~~.*?~~")
_NOTHING = re.compile(rf"(?:{CURRENCY})?\s*(?:[-—―]{{1,3}}\s*%?|/|n/a)", re.IGNORECASE)
_NOTE = r"\*{1,3}|[†‡①-⑳]|\([a-z]\)|\(\d\)|\[\^?\w{1,3}\]|\^\w{1,2}|\^\{[^{}]*\}"
_NUMBER = re.compile(
    rf"""(?P<before>[-+(\s]*(?P<currency>{CURRENCY})?[-+(\s]*)
         (?: (?:(?P<factor>\d+(?:\.\d+)?)\s*[×x*]\s*)?10\^\{{?(?P<power>[-+]?\d\d?)\}}?
           | (?P<continental>[1-9]\d{{0,2}}(?:\.\d{{3}})+,\d+)
           | (?P<digits>(?:[1-9]\d{{0,2}}(?:[,'’\s]\d{{3}})+|[1-9]\d*|0)(?:\.\d+)?(?:e[-+]\d\d?)?
                        | \.\d+) )
         \s*(?P<closed>\))?\s*
         (?:(?P<scale>{SCALE})(?![米克])|(?P<short>(?(currency)[kmb]|(?!)))\b)?\s*
         (?P<unit>(?:{MONEY}|{MEASURE})?(?:\s*{PER.replace(" ", "[ ]")})?)\s*
         (?P<closed_late>\))?\s*(?:{_NOTE})?""",
    re.VERBOSE | re.IGNORECASE,
)
_OVER_FIGURE = re.compile(r"/\s*\d+(?P<measure>\w*)")
# As ledgers print it. "18-" may be a range.
_TRAILING_MINUS = re.compile(r"^([\d,]*\d\.\d+|\d{1,3}(?:,\d{3})+)-$")
_POWER = re.compile(r"^\W*\d\^\d|\d\^\d\d")  # 2^8 and 16^12, unlike the note on 450^1
_BARE_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
_DATE = re.compile(
    r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)\s*日?(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?"
)
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WORDED_DATE = re.compile(
    rf"(?:(\d\d?)[ -])?({'|'.join(MONTHS)})[a-z]{{0,6}}\.?[ -](?(1)|(\d\d?),? )(\d{{4}})", re.I
)
YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)"
_YEAR = re.compile(rf"{YEAR}\s*年?(?:\s*(?:\(\w\)|\*+|\^\w))?")


def cell_in_force(text: str) -> str:
    return " ".join(STRUCK.sub(" ", text).split()) if "~~" in text else text


def read_value(text: str) -> Value:
    """Return the number, date or truth that the text is, and else the text. Struck text is none.

    A date such as 01/02/2024 can be read in two ways, and so stays text.
    """
    if _BARE_NUMBER.fullmatch(text):  # most cells of a large sheet, and much quicker
        bare = float(text)
        return int(bare) if bare.is_integer() else bare
    current = cell_in_force(text)
    if len(current) > _MAX_LENGTH:
        return current
    plain = _plain(current)
    if not any(map(str.isdigit, plain)):
        nothing = not plain or _NOTHING.fullmatch(plain)
        return None if nothing else {"true": True, "false": False}.get(plain.lower(), current)
    number = _number(_TRAILING_MINUS.sub(r"-\1", plain))
    return (_date(plain) or current) if number is None else number


def unit_of(text: str) -> str | None:
    """Return the currency or the measure that a number is written with."""
    found = _NUMBER.fullmatch(_plain(STRUCK.sub("", text).strip()))
    return ((found["currency"] or "") + found["unit"] or None) if found else None


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text))


def _plain(text: str) -> str:
    """Fold full-width forms. NFKC would do, but that it turns 10⁶ into 106 and 12① into 121."""
    if text.isascii():
        return text
    return _RAISED.sub(lambda r: "^" + r[0].translate(_RAISED_DIGITS), text.translate(_PLAIN_FORMS))


def _number(text: str) -> int | float | None:
    if not (found := _NUMBER.fullmatch(text)):
        return None
    in_brackets = "(" in found["before"]
    if in_brackets != bool(found["closed"] or found["closed_late"]):
        return None  # "1)" numbers an item
    over = _OVER_FIGURE.match(found["unit"])
    if over and not (found["currency"] and over["measure"]):  # as a price has: $5/100g
        return None  # "3/4" may be a date, and "1/2kg" is not 1
    if _POWER.search(text) and not found["power"]:
        return None
    if found["unit"] == "M":
        return None  # millions, megabytes or metres
    if found["power"]:
        number = Decimal(found["factor"] or 1).scaleb(int(found["power"]))
    elif found["continental"]:
        number = Decimal(found["continental"].replace(".", "").replace(",", "."))
    else:
        number = Decimal(re.sub(r"[,'’\s]", "", found["digits"]))
    if len(number.as_tuple().digits) > _MAX_DIGITS and "." not in text:
        return None
    short = {"k": 3, "m": 6, "b": 9}.get((found["short"] or "").lower(), 0)
    number = number.scaleb(SCALES.get((found["scale"] or "").lower(), short))
    number = -number if in_brackets or "-" in found["before"] else number
    is_whole = number == number.to_integral_value() and abs(number) < 10**_MAX_DIGITS
    return int(number) if is_whole else float(number)


def _date(text: str) -> date | None:
    with suppress(ValueError):  # no such day
        if found := _DATE.fullmatch(text):
            year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
            moment = datetime(year, month, day, hour, minute, second)
            return moment if found[4] else moment.date()
        if found := _WORDED_DATE.fullmatch(text):
            month = MONTHS.index(found[2].lower()) + 1
            return date(int(found[4]), month, int(found[1] or found[3]))
    return None
