"""Write a cell's value as its number format displays it: 25%, ¥1,200.00, 2024年3月5日."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from openpyxl.utils.datetime import WINDOWS_EPOCH, to_excel

from app.formats.sheets.dates import write_date
from app.formats.sheets.number_codes import DIGITS, ISO_DATE, ISO_TIME, Section, sections

_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)  # room for any float and any format


def display(value: object, code: str = "General", epoch: datetime = WINDOWS_EPOCH) -> str:
    """Return what a cell shows, which is nothing if its format hides its value, as ;;; does."""
    if isinstance(value, str):
        return value if code == "General" or not value.strip() else _text(value, code)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return _general(value) if code == "General" else _number(value, code, epoch)
    if isinstance(value, date | time | timedelta):
        dated = code if sections(code)[0].is_date else _default_code(value)
        return _number(_serial(value, epoch), dated, epoch)
    return ""


def section_for(code: str, value: float) -> Section:
    """Return the part of a format that displays a number."""
    return _choose(sections(code), value)[0]


def _serial(value: date | time | timedelta, epoch: datetime) -> float:
    return float(to_excel(value, epoch))  # type: ignore[no-untyped-call]


def _default_code(value: date | time | timedelta) -> str:
    if isinstance(value, timedelta):
        return "[h]:mm:ss"
    if isinstance(value, datetime) and value.time() != time():
        return f"{ISO_DATE} {ISO_TIME}"
    return ISO_TIME if isinstance(value, time) else ISO_DATE


def _general(value: float) -> str:
    """Write fifteen digits, as Excel keeps: 0.1 + 0.2 is 0.3, and a long id has no exponent."""
    if abs(value) < 1e21 and value == int(value):
        return str(int(value))
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1e15 else text.upper()


def _text(value: str, code: str) -> str:
    choices = sections(code)
    tokens = choices[-1].tokens
    if "general" in tokens or ("@" not in tokens and len(choices) < 4):
        return value
    return "".join(value if t == "@" else _literal(t) for t in tokens)


def _number(value: float, code: str, epoch: datetime) -> str:
    if not math.isfinite(value):
        return _general(value)
    section, signed = _choose(sections(code), value)
    tokens, script = section.tokens, section.numerals
    if section.is_date:
        return write_date(value, section, epoch) or _general(value)
    if is_general := "general" in tokens or "@" in tokens:
        figure = script.counted(_general(abs(value))) if script else _general(abs(value))
        shown = "".join(figure if t in ("general", "@") else _literal(t) for t in tokens).strip()
    else:
        shown = _digits(Decimal(f"{abs(value):.15g}"), section).strip()
    if signed and value < 0 and (is_general or re.search("[1-9]", shown)):
        shown = f"-{shown}"
    return script.by_digit(shown) if script and not is_general else shown


def _choose(choices: Sequence[Section], value: float) -> tuple[Section, bool]:
    """Return the format's section for a value, and whether a minus sign must be added.

    A section that is meant for negative numbers writes its own sign, or none.
    """
    first = choices[0]
    if len(choices) == 1 and not first.condition:
        return first, True
    numeric = [one for one in choices[:3] if "@" not in one.tokens] or list(choices)
    if not any(one.condition for one in numeric):
        if value < 0 and len(numeric) > 1:
            return numeric[1], False
        return numeric[2] if value == 0 and len(numeric) > 2 else numeric[0], True
    for index, one in enumerate(numeric):
        if one.condition:
            if one.admits(value):
                return one, one.admits(0) or one.admits(-value)
        elif index == len(numeric) - 1:
            return one, index == 2 or first.condition not in ((">=", 0), (">", 0))
        elif value < 0 if index else value > 0:
            return one, False
    return sections("General")[0], True


def _literal(token: str) -> str:
    return token[1:] if token[0] == '"' else token if token in "%/.," else ""


def _digits(value: Decimal, section: Section) -> str:
    tokens = section.tokens
    if not section.places:
        return "".join(map(_literal, tokens))
    if section.fraction:
        return _fraction(value.scaleb(section.power), section, section.fraction)
    if (at := section.exponent) is not None:
        return _scientific(value, tokens[:at], tokens[at + 1 :], tokens[at][1])
    return _fixed(value.scaleb(section.power), tokens)


def _fixed(value: Decimal, tokens: Sequence[str]) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = tokens[:point], tokens[point + 1 :]
    decimals = sum(token in DIGITS for token in after)
    rounded = value.quantize(Decimal(1).scaleb(-decimals), context=_EXACT)
    whole, _, part = f"{rounded:f}".partition(".")
    digits = list(part.rstrip("0"))
    written = [
        (digits.pop(0) if digits else t.strip("#?")) if t in DIGITS else _literal(t)
        for t in after
        if t != ","
    ]
    has_point = "0" in after or bool(part.strip("0"))
    return _whole(whole.lstrip("0"), before) + "." * has_point + "".join(written)


def _whole(digits: str, tokens: Sequence[str]) -> str:
    """Fill the places from the right, around any literals: 000-0000. The first takes the rest."""
    places = [i for i, token in enumerate(tokens) if token in DIGITS]
    written = ["" if token in (*DIGITS, ",") else _literal(token) for token in tokens]
    if not places:
        return "".join(written) + digits
    digits = digits.zfill(tokens.count("0"))
    if "," in tokens[places[0] : places[-1]]:
        written[places[-1]] = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
        return "".join(written)
    for i in reversed(places[1:]):
        written[i], digits = digits[-1:], digits[:-1]
    written[places[0]] = digits
    return "".join(written)


def _scientific(value: Decimal, mantissa: Sequence[str], power: Sequence[str], sign: str) -> str:
    point = mantissa.index(".") if "." in mantissa else len(mantissa)
    step = max(sum(token in DIGITS for token in mantissa[:point]), 1)
    significant = Context(prec=step + sum(t in DIGITS for t in mantissa[point:]))
    significant.rounding = ROUND_HALF_UP
    exponent = significant.plus(value).adjusted() // step * step if value else 0
    shown_sign = "-" if exponent < 0 else sign.strip("-")
    scaled = _fixed(value.scaleb(-exponent), mantissa) or "0"
    return f"{scaled}E{shown_sign}{_whole(str(abs(exponent)), power)}"


def _fraction(value: Decimal, section: Section, parts: re.Match[str]) -> str:
    """Write a fraction, after its whole part if the format has places for one: # ?/8 "in"."""
    tokens, first, above, below = section.tokens, section.places[0], parts.start(), parts[3]
    if below[0] in DIGITS:
        near = Fraction(value).limit_denominator(10 ** len(below) - 1)
        numerator, denominator = near.numerator, near.denominator
    else:
        denominator = int(below)
        numerator = int((value * denominator).to_integral_value(ROUND_HALF_UP))
    opening, ending = ("".join(map(_literal, t)) for t in (tokens[:first], tokens[parts.end() :]))
    if above <= first:
        return f"{opening}{numerator}/{denominator}{ending}"
    whole, numerator = divmod(numerator, denominator)
    last = max(place for place in section.places if place < above) + 1
    units = _whole(str(whole or ""), tokens[first:last])
    if not numerator:
        return f"{opening}{units or 0}{ending}"
    between = ("".join(map(_literal, tokens[last:above])) or " ") if units else ""
    return f"{opening}{units}{between}{numerator}/{denominator}{ending}"
