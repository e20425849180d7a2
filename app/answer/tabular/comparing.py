"""Find the conditions that hold a column against a number or a date: "over 500". Pure."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from app.answer.measures import COUNT, measure_of
from app.answer.quantities import Figure, figures
from app.answer.tabular.asking import Asked, is_range, union
from app.answer.tabular.grammar import AT_LEAST, AT_MOST, COMPARISONS, Comparable, Comparison
from app.answer.tabular.matching import Matched
from app.answer.tabular.plans import Condition, Spot
from app.document.tables.columns import ColumnType
from app.document.tables.units import power_of
from app.document.tables.values import is_year

_DATE_PARTS = ("year", "month", "day")
_MONEY = ("dollars", "yuan", "euros", "sterling", "francs")


class Bound(NamedTuple):
    start: int
    end: int
    value: Comparable
    figure: Figure | None = None  # of a number: its scale and its unit


def compared(matched: Matched) -> Iterator[Condition | None]:
    """Yield each comparison; None for one that no one column can be held against."""
    asked, text = matched.asked, matched.asked.lower
    labels = (m for matches in (matched.headers, *matched.values.values()) for m in matches)
    whole = (found for found in labels if found.is_whole and found.is_as_written)
    named = union(found.mask for found in whole)  # "profit before tax" compares nothing
    bounds = sorted([*_dates(asked), *_numbers(asked)], key=lambda bound: bound.start)
    for low, high in pairwise(bounds):
        is_alike = bool(low.figure) == bool(high.figure) and (low.figure or _dated(matched))
        if is_alike and is_range(text, low.start, low.end, high.start):
            mask = asked.between(low.start, high.end) | asked.matching("之间") | asked.within_ranges
            yield _condition(matched, AT_LEAST, low, mask)
            yield _condition(matched, AT_MOST, high, mask)
    for bound in bounds:
        for comparison in COMPARISONS:
            cue = re.search(rf"(?<![a-z])(?:{comparison.before}) ?$", text[: bound.start])
            cue = cue or re.compile(rf" ?(?:{comparison.after})").match(text, bound.end)
            if cue and not ((words := asked.between(*cue.span())) and words & named == words):
                mask = words | asked.between(bound.start, bound.end)
                yield _condition(matched, comparison, bound, mask)
                break


def _dates(asked: Asked) -> Iterator[Bound]:
    """Yield each year, month or day. In "March to May 2024", March is of 2024 too."""
    spans: list[list[int]] = []
    parts: list[dict[str, int]] = []
    for atom in asked.among(~asked.within_ranges & asked.needed):
        if atom.period:
            kind, number = atom.period
            if not spans or kind in parts[-1] or atom.start > spans[-1][1] + 2:
                spans.append([atom.start, atom.end])
                parts.append({})
            spans[-1][1], parts[-1][kind] = atom.end, number
    years = {known["year"] for known in parts if "year" in known}
    for (start, end), known in zip(spans, parts, strict=True):
        known = {"year": min(years)} | known if len(years) == 1 else known
        if set(known) == set(_DATE_PARTS[: len(known)]):
            yield Bound(start, end, tuple(known[kind] for kind in _DATE_PARTS[: len(known)]))


def _numbers(asked: Asked) -> Iterator[Bound]:
    text = asked.lower
    for figure in figures(re.sub(r"(?<=\d)k\b", " ", text)):
        if not asked.between(figure.start, figure.end) & asked.dates:
            in_thousands = bool(re.match(r"k\b", text[figure.end :]))
            is_negative = bool(re.search(r"(?<!\d)[-负]$", text[: figure.start]))
            value = Decimal(f"{figure.value:.15g}").scaleb(3 * in_thousands)
            start, end = figure.start - is_negative, figure.end + in_thousands
            yield Bound(start, end, -value if is_negative else value, figure)


def _dated(matched: Matched) -> list[int]:
    """Return the columns of dates or, failing those, of years."""
    table = matched.table
    dated = [n for n, c in enumerate(table.grid.table.columns) if c.type is ColumnType.DATE]
    first_texts = (
        (n, texts[: 1 + len(table.body[:20])]) for n, texts in enumerate(table.grid.texts)
    )
    return dated or [
        n for n, texts in first_texts if sum(map(is_year, texts)) >= max(len(texts) - 1, 2)
    ]


def _condition(
    matched: Matched, comparison: Comparison, bound: Bound, mask: int
) -> Condition | None:
    able = matched.table.numeric if bound.figure else _dated(matched)
    named = [column for column in able if matched.names(column)]
    if not named and len(able) != 1:
        return None
    column = matched.nearest(named, bound.start) if named else able[0]
    grid = matched.table.grid
    cells: list[Comparable | None]
    if isinstance(limit := bound.value, Decimal):
        if (converted := _in_unit_of(matched, column, bound)) is None:
            return None
        limit, shown = converted, f"{converted.normalize():,f}"
        cells = [
            grid.number_at(Spot(matched, r, column).holder, column) for r in range(grid.height)
        ]
    else:
        shown = "-".join(f"{part:02}" for part in limit)
        cells = [
            _as_date(text, value, len(limit))
            for text, value in zip(grid.texts[column], grid.values[column], strict=True)
        ]
    rows = {r for r, cell in enumerate(cells) if cell is not None and comparison.holds(cell, limit)}
    wording = f"{matched.title(column)} {comparison.sign} {shown}"
    return Condition(column, rows, mask | matched.headers[column].mask, wording, bound.start)


def _as_date(text: str, value: object, parts: int) -> Comparable | None:
    if isinstance(value, date):
        return tuple(value.timetuple()[:parts])
    return (int(text[:4]),) if parts == 1 and is_year(text) else None


def _in_unit_of(matched: Matched, column: int, bound: Bound) -> Decimal | None:
    """Return a number in a column's unit. A bare one is in that already; None if it cannot be."""
    grid, figure, value = matched.table.grid, bound.figure, bound.value
    assert figure is not None and isinstance(value, Decimal)
    written = grid.units_in(column, range(grid.height))
    if len(written) > 1:
        return None
    unit = grid.table.columns[column].unit or min(written, default="")
    if figure.kind in _MONEY or abs(value) != Decimal(f"{figure.number:.15g}"):
        return value.scaleb(-power_of(unit))
    own = measure_of(unit)
    if not figure.measure or figure.kind == COUNT or not unit or unit.lower() in figure.text:
        return value
    if own is None or own.kind != figure.kind:
        return None
    return value * Decimal(f"{figure.measure.size / own.size:.15g}")
