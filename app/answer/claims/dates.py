"""Find the dates of a sentence, and the period that each of its figures is for. Pure."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from app.answer.periods import Mention, mentions
from app.answer.quantities import Figure

Periods = frozenset[tuple[str, int]]  # such as ("year", 2023) and ("quarter", 1)
Stated = TypeVar("Stated", Figure, Mention)

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
_SHORT_MONTH = re.compile(rf"\b({'|'.join(_MONTHS)})t?\b\.?(?=[ -]\d)")
_NUMERIC_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)")
_DAY_AFTER = re.compile(r"\d\d? ?[日号]| \d\d?(?:st|nd|rd|th)?\b(?![.,]\d{1,3}\b|%)| \d\d? ?[日号]")
_DAY_BEFORE = re.compile(r"(?<![\d.,])\b\d\d?(?:st|nd|rd|th)?(?: of)?[ -]$")
_RANGE_START = re.compile(r"(?<!\d)(\d\d?)[-–—至]$")
_PARTS = {3: "quarter", 6: "half"}  # of a year, by their months
_LISTED = re.compile(r"\W*(?:and|to|or|through|[和与及至到])?\W*")
_ONE_DATE = re.compile(r"[ ,/\-的]*| of ")
_FOLLOWS = re.compile(
    r"(?:[^,;，；\d]{0,40}?\b(?:in|for|during|at|on|of|by|ended)\b[a-z ]{0,24}| ?[(（])",
    re.IGNORECASE,
)
_NEW_CLAUSE = re.compile(r"\b(?:and|but|while|whereas|from|to|compared|than|versus)\b")
_COMPARED = re.compile(r"(?:\b(?:from|than|over|versus|vs\.?|compared \w+)|[比较])\D{0,20}$")
_EARLIER = re.compile(
    r"\b(?:from|compared \w+|against|versus|vs\.?) $|(?:[上去前]一?年|同期)[的为是]?$"
)


def dates(text: str) -> list[Mention]:
    """Return the years, halves, quarters, months and days of the month, in order."""
    found = {mention.start: mention for mention in mentions(text)}
    for short in _SHORT_MONTH.finditer(text):
        found[short.start()] = Mention("month", _MONTHS.index(short[1]) + 1, *short.span())
    for month in [mention for mention in found.values() if mention.kind == "month"]:
        day = _DAY_BEFORE.search(text, max(month.start - 10, 0), month.start)
        if day := day or _DAY_AFTER.match(text, month.end):
            found[day.start()] = Mention("day", int(re.sub(r"\D", "", day[0])), *day.span())
    for date in _NUMERIC_DATE.finditer(text):
        for kind in ("month", "day"):
            found[date.start(kind)] = Mention(kind, int(date[kind]), *date.span(kind))
    return _with_ranges(text, sorted(found.values(), key=lambda mention: mention.start))


def _with_ranges(text: str, found: Sequence[Mention]) -> list[Mention]:
    """Read "January–June" as the first half, and "1-3月" as the first quarter."""
    joined: list[Mention] = []
    for month in found:
        before = joined[-1] if joined and joined[-1].kind == "month" else None
        first, start = 0, month.start
        if before and re.fullmatch(" ?[-–—至] ?", text[before.end : month.start]):
            first, start = before.number, before.start
        elif short := _RANGE_START.search(text, max(month.start - 3, 0), month.start):
            first, start = int(short[1]), short.start()
        length = month.number - first + 1
        if month.kind == "month" and first and length in _PARTS and month.number % length == 0:
            joined = [mention for mention in joined if mention.start < start]
            month = Mention(_PARTS[length], month.number // length, start, month.end)
        joined.append(month)
    return joined


def periods_of(stated: Sequence[Mention]) -> Periods:
    return frozenset((mention.kind, mention.number) for mention in stated)


def disagree(first: Periods, second: Periods) -> bool:
    """Tell whether both name a year, or a month and so on, and no such period is in both."""
    kinds = {kind for kind, _ in first} & {kind for kind, _ in second}
    return bool(kinds - {kind for kind, _ in first & second})


def periods_by_figure(
    text: str, figures: Sequence[Figure], stated: Sequence[Mention]
) -> dict[Figure, Periods]:
    """Give each figure the date that is listed with it, that follows it, or that last came before.

    A figure that is only compared with, as in "up from 40 t", is not of that last date.
    """
    whole_dates = list(_whole_dates(text, stated))
    own = _respectively(text, figures, whole_dates)
    for figure in figures:
        after = next((date for date in whole_dates if date[0].start >= figure.end), None)
        between = text[figure.end : after[0].start] if after else ""
        if after and _FOLLOWS.fullmatch(between) and not _NEW_CLAUSE.search(between):
            own.setdefault(figure, after)
    free = [date for date in whole_dates if date not in own.values()]
    found: dict[Figure, Periods] = {}
    current: Periods = frozenset()
    since = 0
    for figure in figures:
        fresh = [m for date in free if since <= date[0].start < figure.start for m in date]
        is_base = fresh and _COMPARED.search(text, since, fresh[0].start)
        is_adjacent = fresh and figure.start - fresh[-1].end <= 1
        if figure in own:
            current = periods_of(own[figure])
        elif fresh:
            kept = current if is_base and not is_adjacent else _wider(current, periods_of(fresh))
            current = kept | periods_of(fresh)
        later = [mention for mention in stated if mention.start >= figure.end]
        is_earlier = _EARLIER.search(text, max(figure.start - 16, 0), figure.start)
        is_undated = is_earlier and figure not in own and not is_adjacent
        found[figure] = frozenset() if is_undated else current or periods_of(later)
        since = figure.end
    return found


def _wider(current: Periods, fresh: Periods) -> Periods:
    """Return the year that still holds when only another month or quarter is named."""
    has_year = any(kind == "year" for kind, _ in fresh)
    return frozenset(period for period in current if period[0] == "year" and not has_year)


def _whole_dates(text: str, stated: Sequence[Mention]) -> Iterator[list[Mention]]:
    date: list[Mention] = []
    for mention in stated:
        is_new_kind = all(mention.kind != part.kind for part in date)
        if date and not (is_new_kind and _ONE_DATE.fullmatch(text, date[-1].end, mention.start)):
            yield date
            date = []
        date.append(mention)
    if date:
        yield date


def _respectively(
    text: str, figures: Sequence[Figure], whole_dates: Sequence[list[Mention]]
) -> dict[Figure, list[Mention]]:
    """Pair lists of the same length: "40 t and 55 t in 2021 and 2022"."""
    pairs: dict[Figure, list[Mention]] = {}
    date_lists = _lists(text, whole_dates)
    for listed in _lists(text, [[figure] for figure in figures]):
        alike = [found for found in date_lists if len(found) == len(listed)]
        if alike:
            nearest = min(alike, key=lambda found: abs(found[0][0].start - listed[0][0].start))
            pairs.update((figure, date) for (figure,), date in zip(listed, nearest, strict=True))
    return pairs


def _lists(text: str, items: Sequence[list[Stated]]) -> list[list[list[Stated]]]:
    runs: list[list[list[Stated]]] = []
    for item in items:
        if runs and _LISTED.fullmatch(text, runs[-1][-1][-1].end, item[0].start):
            runs[-1].append(item)
        else:
            runs.append([item])
    return [run for run in runs if len(run) > 1]
