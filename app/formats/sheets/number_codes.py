"""Split a number format code, such as ``#,##0.00;[Red](#,##0.00)``, into sections of tokens."""

import operator
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from openpyxl.styles.numbers import BUILTIN_FORMATS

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
}

_TOKEN = re.compile(
    r'"[^"]*"?|[\\!_*].|\[[^\]]*\]|general|G/通用格式|am/pm|a/p|上午/下午|e[+-]'
    r"|y+|m+|d+|h+|s+|a{3,4}|.",
    re.IGNORECASE | re.DOTALL,
)
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|a{3,4}|am/pm|a/p|上午/下午|\[(?:h+|m+|s+)\]")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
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
    is_date: bool
    power: int  # of ten, by which it multiplies a number: 2 for 0%, and -3 for #,##0,
    is_identifier: bool  # it pads a whole number with zeros, or parts its digits: 000-0000

    @cached_property
    def shows_day(self) -> bool:
        """Whether it shows any part of a date, and not only a time or a duration."""
        units = {token[0] for token in self.tokens}
        return "[" not in units and bool(units & {"y", "d"} or not self.shows_time)

    @cached_property
    def shows_time(self) -> bool:
        return any(token[0] in "hs" for token in self.tokens)

    def admits(self, value: float) -> bool:
        return self.condition is None or _COMPARISONS[self.condition[0]](value, self.condition[1])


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
    return tuple(map(_section, groups))


def _section(written: list[str]) -> Section:
    test = next(filter(None, map(_CONDITION.fullmatch, written)), None)
    tokens = tuple(filter(None, map(_normalise, written)))
    is_date = any(map(_DATE_PART.fullmatch, tokens))
    condition = (test[1], float(test[2])) if test else None
    places = [i for i, token in enumerate(tokens) if token in DIGITS]
    if not places or {"e+", "e-"} & set(tokens) or {"/", "?"} <= set(tokens):
        return Section(tokens, condition, is_date, 0, is_identifier=False)
    # A comma between digits groups thousands; one after the last digit divides by a thousand.
    power = 2 * tokens.count("%") - 3 * tokens[places[-1] :].count(",")
    is_whole = not {".", '".', ",", "%"} & set(tokens)
    is_parted = len(places) <= places[-1] - places[0]
    return Section(
        tokens, condition, is_date, power, is_whole and (is_parted or tokens.count("0") > 1)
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
