"""Read the days that a question speaks of: "in 2023", 去年3月, "two years ago". Pure."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import chain, islice

from app.answer.periods import Mention, mentions
from app.document.numbering import chinese_number

MOST = 20  # periods, that are read of one question

_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)[日号]?")
_YEAR_LAST = re.compile(r"(?<![\d./])(\d\d?)[/.](\d\d?)[/.]((?:19|20)\d\d)(?!\d)")
_SHORT_YEAR = re.compile(r"(?<!\d)([12]\d)年(?=\d\d?月)")
_DAY_OF_MONTH = re.compile(r"\b([0-3]?\d)(?:st|nd|rd|th)?\b")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_AGO = re.compile(
    rf"""\b(?P<count>\d\d?|an?|{"|".join(_COUNTS)})\ (?P<unit>year|month|week|day)s?\ ago\b
       | (?<![\d.一二三四五六七八九十])(?P<han>\d|[半一两三四五六七八九十])(?P<years>年)[之以]?前
       | (?<![\d一二三四五六七八九十])(?P<months>\d\d?|[一两三四五六七八九十])个月[之以]?前""",
    re.VERBOSE | re.IGNORECASE,
)
_DAYS_IN = {"year": 365.25, "month": 30.44, "week": 7, "day": 1}
# What is carried over "to next year" is carried by today's rule.
_NEXT = r"(?<!\bto\ )(?<!\binto\ )(?<!\buntil\ )(?<![到至入说证发])"
_NEAR_YEARS = {
    -2: r"(?<![以之目提当从订改])前年",
    -1: r"\blast\ year(?:'s)?\b | (?<!过)去年",
    0: r"\bthis\ year(?:'s)?\b | 今年",
    1: rf"{_NEXT}(?:\bnext\ year(?:'s)?\b | 明年)",
}
_NEAR_MONTHS = {-1: r"\blast\ month\b | 上个月", 1: rf"{_NEXT}(?:\bnext\ month\b | 下个月)"}
_TURN_OF_A_YEAR = re.compile("年?(?:(初)|[底末])")
_LAST_OR_NEXT = re.compile(r"\b(?:last|(next)) $", re.IGNORECASE)
_IS_PAST = re.compile(r"\b(?:did|was|were)\b", re.IGNORECASE)
_JOINS = re.compile(r"[ ,\-的]*(?:of |[0-3]?\d(?:st|nd|rd|th)?,? )?")
_LEADS = re.compile(
    r"(?:\b(?:in|under|per|as of|back in|during|on|(?P<before>before|prior to)) )?"
    r"(?:the )?(?:[0-3]?\d(?:st|nd|rd|th)? )?$|(?:截至|在)$",
    re.IGNORECASE,
)
_BEFORE = re.compile("[之以]?前")
_MONTHS_IN = {"half": 6, "quarter": 3, "month": 1}


@dataclass(frozen=True, slots=True)
class Period:
    start: int
    end: int
    first: date
    last: date
    term: str  # by which a passage that speaks of the same time is known


def periods_in(question: str, today: date) -> Iterator[Period]:
    """Yield the periods, the more exact first, each with the words that lead to it.

    "Before 2025" is the last day of 2024.
    """
    for period in islice(chain(_days(question, today), _longer(question, today)), MOST):
        leads = _LEADS.search(question[: period.start])
        follows = _BEFORE.match(question, period.end)
        period = replace(period, start=leads.start() if leads else period.start)
        if follows or (leads and leads["before"]):
            eve, end = period.first - timedelta(1), follows.end() if follows else period.end
            period = replace(period, end=end, first=eve, last=eve)
        yield period


def _days(question: str, today: date) -> Iterator[Period]:
    for found in _DAY.finditer(question):
        with suppress(ValueError):
            day = date(*map(int, found.groups()))
            yield Period(*found.span(), day, day, f"year {day.year}")
    for found in _YEAR_LAST.finditer(question):
        month, number = sorted(map(int, found.groups()[:2]))
        with suppress(ValueError):
            day = date(int(found[3]), month, number)
            if number > 12 or number == month:  # otherwise either may be the month
                yield Period(*found.span(), day, day, f"year {day.year}")
    for found in _AGO.finditer(question):
        unit = found["unit"] or ("year" if found["years"] else "month")
        count = _count(found["count"] or found["han"] or found["months"])
        day = today - timedelta(round(count * _DAYS_IN[unit.lower()]))
        yield Period(*found.span(), day, day, f"year {day.year}")


def _count(written: str) -> float:
    named = {"a": 1, "an": 1, "半": 0.5, "两": 2} | {w: n for n, w in enumerate(_COUNTS, start=1)}
    if written.isdecimal():
        return int(written)
    return named.get(written.lower()) or chinese_number(written)


def _longer(question: str, today: date) -> Iterator[Period]:
    said = list(mentions(question))
    parts = [mention for mention in said if mention.kind in _MONTHS_IN]
    years = [mention for mention in said if mention.kind == "year"]
    years += (Mention("year", today.year + n, *span) for n, span in _near(question, _NEAR_YEARS))
    years += (Mention("year", 2000 + int(m[1]), *m.span()) for m in _SHORT_YEAR.finditer(question))
    for year in years:
        yield _within(question, year, _part_beside(question, year, parts) or year)
    for step, span in _near(question, _NEAR_MONTHS):
        number, month = divmod(today.year * 12 + today.month - 1 + step, 12)
        yield _within(question, Mention("year", number, *span), Mention("month", month + 1, *span))
    for part in parts:  # with no year: "last March", or "What was it in Q1?"
        named = _LAST_OR_NEXT.search(question[: part.start])
        if named or _IS_PAST.search(question):
            has_begun = (part.number - 1) * _MONTHS_IN[part.kind] < today.month
            number = today.year + has_begun - (not (named and named[1]))
            year = Mention("year", number, named.start() if named else part.start, part.end)
            yield replace(_within(question, year, part), term=part.term)


def _near(question: str, patterns: dict[int, str]) -> Iterator[tuple[int, tuple[int, int]]]:
    for step, pattern in patterns.items():
        yield from ((step, m.span()) for m in re.finditer(pattern, question, re.X | re.I))


def _part_beside(question: str, year: Mention, parts: Sequence[Mention]) -> Mention | None:
    if turn := _TURN_OF_A_YEAR.match(question, year.end):
        return Mention("month", 1 if turn[1] else 12, *turn.span())
    joined = (
        part
        for part in parts
        if _JOINS.fullmatch(question, min(part.end, year.end), max(part.start, year.start))
    )
    return next(joined, None)


def _within(question: str, year: Mention, part: Mention) -> Period:
    """Return a part of a year, which may be all of it, or one day of a month."""
    months = _MONTHS_IN.get(part.kind, 12)
    end = 12 if part is year else part.number * months
    first = date(year.number, end - months + 1, 1)
    last = date(year.number, end, monthrange(year.number, end)[1])
    start = min(year.start, part.start)
    if months == 1 and (named := _DAY_OF_MONTH.search(question, max(start - 5, 0), year.start)):
        with suppress(ValueError):
            first = last = first.replace(day=int(named[1]))
    return Period(start, max(year.end, part.end), first, last, year.term)
