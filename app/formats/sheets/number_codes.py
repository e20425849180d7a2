"""Split a number format code, such as ``#,##0.00;[Red](#,##0.00)``, into sections of tokens."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS

from app.formats.sheets.numerals import Numerals, numerals

DIGITS = ("0", "#", "?")
ISO_DATE, ISO_TIME = "yyyy-mm-dd", "hh:mm:ss"

# The short date follows the reader's locale, so it is written in the one unambiguous order.
# Numbers 27-36 and 50-58 exist only in East Asian editions; these are the Chinese ones.
BUILTIN_CODES: dict[int, str] = {
    **BUILTIN_FORMATS,
    14: ISO_DATE,
    22: f"{ISO_DATE} hh:mm",
    44: r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)',
    47: "mm:ss.0",
    **dict.fromkeys((27, 36, 50, 52, 57), 'yyyy"年"m"月"'),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), 'm"月"d"日"'),
    30: ISO_DATE,
    31: 'yyyy"年"m"月"d"日"',
    32: 'h"时"mm"分"',
    33: 'h"时"mm"分"ss"秒"',
    **dict.fromkeys((34, 55), '上午/下午h"时"mm"分"'),
    **dict.fromkeys((35, 56), '上午/下午h"时"mm"分"ss"秒"'),
    # Thai editions number their copies of the usual formats from 59.
    **{59 + n: BUILTIN_FORMATS[1 + n] for n in range(4)},
    **{67 + n: BUILTIN_FORMATS[usual] for n, usual in enumerate((9, 10, 12, 13))},
    **dict.fromkeys((71, 72, 81), ISO_DATE),
}

_TOKEN = re.compile(
    r'"[^"]*"?|[\\!_*].|\[[^\]]*\]|general|G/通用格式|am/pm|a/p|上午/下午|e[+-]'
    r"|y+|m+|d+|h+|s+|a{3,4}|g+|e+|b{2,4}|.",
    re.IGNORECASE | re.DOTALL,
)
_DATE_PART = re.compile(r"g+|e+|b{2,4}|y+|m+|d+|h+|s+|a{3,4}|am/pm|a/p|上午/下午|\[(?:h+|m+|s+)\]")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:E[-+]?\d+)?)\s*\]")
_LOCALE = re.compile(r"\[\$[^\]-]*-(?:([0-9a-f]{1,8})|([a-z]{2}-[a-z]{2})[^\]]*)\]", re.IGNORECASE)
_LOCALE_NAMES = {"zh-cn": 0x804, "zh-tw": 0x404, "zh-hk": 0xC04, "ja-jp": 0x411}
_NUMERALS = re.compile(r"\[DBNum([123])\]", re.IGNORECASE)
_COLOUR = re.compile(
    r"\[(?:(white|白色|color ?2)|black|blue|cyan|green|magenta|red|yellow|.色|color ?\d+)\]", re.I
)
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_MAX_LENGTH = 255  # Excel's own limit


@dataclass(frozen=True)
class Section:
    """A token is a code in lower case, or a literal that begins with a quotation mark."""

    tokens: tuple[str, ...]
    condition: tuple[str, float] | None
    locale: int = 0  # Windows's number for it. The byte above that names a calendar
    numerals: Numerals | None = None
    is_white: bool | None = None  # None if it leaves the colour to the font

    @cached_property
    def is_date(self) -> bool:
        return any(map(_DATE_PART.fullmatch, self.tokens))

    @cached_property
    def places(self) -> tuple[int, ...]:
        """The indexes of the tokens that stand for digits."""
        return tuple(i for i, token in enumerate(self.tokens) if token in DIGITS)

    @cached_property
    def fraction(self) -> re.Match[str] | None:
        """Its numerator and denominator, as groups whose offsets are the indexes of tokens."""
        shape = "".join(token[-1] if len(token) <= 2 else "x" for token in self.tokens)
        found = re.search("([0#?]+) ?(/) ?([0#?]+|[1-9][0-9]*)", shape)
        return found if found and self.tokens[found.start(2)] == "/" else None

    @cached_property
    def exponent(self) -> int | None:
        """The index of the E of scientific notation, if it writes that."""
        return next((i for i, token in enumerate(self.tokens) if token in ("e+", "e-")), None)

    @cached_property
    def power(self) -> int:
        """The power of ten by which it multiplies a number: 2 for 0%, and -3 for #,##0,"""
        if not self.places or self.exponent is not None:
            return 0
        # A comma between digits groups thousands; one after the last digit divides by a thousand.
        shape = "".join(token[0] for token in self.tokens)
        scaling = re.findall(r",(?=,*\.|[^0#?]*$)", shape[self.places[0] :])
        return 2 * shape.count("%") - 3 * len(scaling)

    @cached_property
    def shown_power(self) -> int:
        """As ``power``, with a typed point taken for a real one: 0"."0000 shows ten thousands."""
        if "." in self.tokens or self.tokens.count('".') != 1:
            return self.power
        point = self.tokens.index('".')
        is_between = self.places and self.places[0] < point
        return self.power - sum(place > point for place in self.places if is_between)

    @cached_property
    def is_identifier(self) -> bool:
        """Whether it pads a whole number with zeros, or parts its digits: 000-0000."""
        if not self.places or self.fraction or {".", '".', ",", "%", "e+", "e-"} & {*self.tokens}:
            return False
        is_parted = len(self.places) <= self.places[-1] - self.places[0]
        return is_parted or self.tokens.count("0") > 1

    @cached_property
    def shows_day(self) -> bool:
        """Whether it shows any part of a date, and not only a time or a duration."""
        units = {token[0] for token in self.tokens}
        return "[" not in units and bool(units & {"y", "d", "e", "b"} or not self.shows_time)

    @cached_property
    def shows_time(self) -> bool:
        return any(token[0] in "hs" for token in self.tokens)

    def admits(self, value: float) -> bool:
        return self.condition is None or COMPARISONS[self.condition[0]](value, self.condition[1])


@lru_cache(maxsize=1024)
def sections(code: str) -> tuple[Section, ...]:
    if re.search(r"\[\$-(?:F800|x-sysdate)\]", code, re.IGNORECASE):
        code = ISO_DATE
    elif re.search(r"\[\$-(?:F400|x-systime)\]", code, re.IGNORECASE):
        code = ISO_TIME
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_MAX_LENGTH] or "General"):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return tuple(_section(group, _locale(code)) for group in groups)


def _locale(code: str) -> int:
    if not (found := _LOCALE.search(code)):
        return 0
    return int(found[1], 16) & 0xFFFFFF if found[1] else _LOCALE_NAMES.get(found[2].lower(), 0)


def _section(written: list[str], locale: int) -> Section:
    test, script, colour = (
        next(filter(None, map(pattern.fullmatch, written)), None)
        for pattern in (_CONDITION, _NUMERALS, _COLOUR)
    )
    tokens = tuple(filter(None, map(_normalise, written)))
    codes = "".join(token for token in tokens if token[0] != '"')
    if re.search("[0#?]|general", re.sub(r"s\]?\.0+", "", codes)):
        # Beside a number, the letters of a unit that lacks its quotation marks are not a date's.
        spelt = (f'"{t}' if t.isalpha() and _DATE_PART.fullmatch(t.lower()) else t for t in written)
        tokens = tuple(filter(None, map(_normalise, spelt)))
    return Section(
        tokens,
        (test[1], float(test[2])) if test else None,
        locale,
        numerals(int(script[1]), locale & 0xFFFF) if script else None,
        bool(colour[1]) if colour else None,
    )


def _normalise(token: str) -> str:
    """Return a token in its usual spelling. Colours, conditions, padding and fill give ""."""
    lower = token.lower()
    if lower in ("general", "g/通用格式"):
        return "general"
    if _DATE_PART.fullmatch(lower) or lower in ("e+", "e-", *"0#?.,%/@"):
        return lower
    if token.startswith("[$"):
        return '"' + token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    if token[0] == '"':
        return '"' + token.strip('"')
    return '"' + token[-1]
