"""Find the cells of a table that a question may mean, each with how well its labels fit. Pure."""

import heapq
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from app.answer.quantities import figures
from app.answer.tabular.asking import Asked, union
from app.answer.tabular.atoms import PERIOD_KINDS, SYNONYM, Period
from app.answer.tabular.grammar import BY_NAME
from app.answer.tabular.labels import GROUP
from app.answer.tabular.matching import Match, Matched, match
from app.answer.tabular.plans import Spot, Unsaid

MAX_ROWS = 16  # of one table, that fit the question best
MAX_COLUMNS = 40
MAX_TOTALS = 4


@dataclass(frozen=True, slots=True)
class Found:
    spot: Spot
    row_words: int
    other_words: int  # of its column, and those that make it a total
    context: int  # the atoms that its row group, its caption or its section has
    merit: float
    unsaid: Unsaid
    periods: frozenset[Period]
    naming: frozenset[int]  # the columns by which its row is named
    is_row_guessed: bool
    is_column_guessed: bool

    @property
    def said(self) -> int:
        return self.row_words | self.other_words

    @property
    def covered(self) -> int:
        return self.said | self.context

    @property
    def time(self) -> tuple[int, ...]:
        """Its periods, from the year down, in a form that sorts."""
        known = dict(sorted(self.periods))
        return tuple(known.get(kind, 0) for kind in PERIOD_KINDS)


def cells_of(matched: Matched) -> Iterator[Found]:
    """Yield the cells where the best rows and the totals cross the columns that may be meant."""
    table, asked = matched.table, matched.asked
    if not matched.anywhere & asked.needed and not matched.values[0]:
        return
    by_row = _row_matches(matched)
    fits = {
        row: asked.weight(union(m.mask for n, m in own.items() if n != GROUP))
        + sum(asked.weight(m.mask) / 4 if n == GROUP else m.merit for n, m in own.items())
        for row, own in by_row.items()
    }
    rows = heapq.nlargest(MAX_ROWS, fits, key=fits.__getitem__)
    before = (table.rows_with(f"year {year - 1}") for year in asked.years)
    unnamed = [*sorted(table.grid.totals)[-MAX_TOTALS:], *table.body[:3]]
    unnamed += (row for own in before for row in own[:MAX_ROWS])
    named = filter(matched.names, range(len(table.headers)))
    columns = [*dict.fromkeys([*named, *table.numeric])][:MAX_COLUMNS]
    for row in dict.fromkeys([*rows, *unnamed]):
        for column in columns:
            text = Spot(matched, row, column).text
            if text and (column in table.numeric or not asked.asks_figure or figures(text)):
                yield _found(matched, row, column, by_row.get(row, {}))


def _row_matches(matched: Matched) -> dict[int, dict[int, Match]]:
    """Return each row's cells that the question names. A figure counts only in a named column."""
    by_row: dict[int, dict[int, Match]] = {}
    for column, matches in matched.values.items():
        is_figures = column in matched.table.numeric
        if is_figures and not matched.headers[column].mask:
            continue
        for found in matches:
            if found.is_whole or not is_figures:
                for row in matched.table.values[column].rows[found.label.text]:
                    by_row.setdefault(row, {})[column] = found
    return by_row


def _found(matched: Matched, row: int, column: int, matches: Mapping[int, Match]) -> Found:
    table, asked = matched.table, matched.asked
    grid, header = table.grid, matched.headers[column]
    group = matches.get(GROUP) or match(asked, table.label(grid.groups[row]))
    own = _naming(matched, row, column, matches)
    is_total = row in grid.totals and column in table.numeric
    words = union(found.mask for found in own.values())
    is_whole = all(found.is_whole for found in own.values())
    total = asked.cue_mask(BY_NAME["Sum"]) | group.mask * is_whole  # its group's name is its own
    labels = [group.label, *(own[n].label for n in sorted(own)), header.label]
    periods = {period for label in labels for period in label.periods()}
    kinds = {kind for kind, _ in periods}
    keys = union(matched.headers[n].mask for n in own)  # "order" in "order 1042"
    is_any_figure = asked.asks_figure and not asked.asks_for_rows
    is_sole = table.numeric == [column] and (is_any_figure or len(table.headers) == 2)
    is_default = header.is_whole and header.label.atoms  # "Total", or "Amount"
    is_asked_for = header.mask & asked.needed or not is_sole
    is_named = any(_names_it(asked, found, group) for found in own.values())
    is_implied = is_sole or (is_default and not any(map(matched.names, table.numeric)))
    # The staff are not the only row of a table, if that is "Employee stock options".
    is_lone = len(table.body) == 1 and all(found.unsaid < 2 for found in own.values())
    row_merit = sum(found.merit for found in own.values()) + group.merit / 3
    return Found(
        Spot(matched, row, column, tuple(label.text for label in labels if label.text)),
        row_words=words,
        other_words=header.mask | total * is_total,
        context=matched.context(periods) | group.mask | keys,
        merit=row_merit + header.merit * bool(is_asked_for),
        unsaid=Unsaid(
            sum(found.unsaid for found in own.values()),
            header.unsaid + _is_unasked_share(matched, column),
            group.unsaid,
        ),
        periods=frozenset(periods | {p for p in matched.periods if p[0] not in kinds}),
        naming=frozenset(own),
        is_row_guessed=not (is_named or (is_total and is_whole) or is_lone),
        is_column_guessed=not (header.mask or is_implied),
    )


def _is_unasked_share(matched: Matched, column: int) -> bool:
    """Tell a column of percentages beside the amounts, if the question asks for no percentage."""
    units = [each.unit for each in matched.table.grid.table.columns]
    has_amounts = any(units[n] != "%" for n in matched.table.numeric)
    is_headed_so = "%" in matched.headers[column].label.text.replace("(%)", "")
    is_asked = SYNONYM + "percent" in matched.asked.by_key
    return units[column] == "%" and is_headed_so and has_amounts and not is_asked


def _names_it(asked: Asked, found: Match, group: Match) -> bool:
    """Tell whether most of a label is asked for: "revenue" is not the cost of revenue.

    A part of a name will do, as Bob does for Bob Smith.
    """
    words = found.mask & asked.needed
    if found.is_whole or words & (asked.names | asked.pinned) & ~asked.operative:
        return bool(found.mask)
    return found.said + group.said > found.unsaid and bool(words)


def _naming(
    matched: Matched, row: int, column: int, matches: Mapping[int, Match]
) -> dict[int, Match]:
    """Return the other cells of a row by which the question names it, or else the row's name.

    A cell that only repeats a word of another's, or of the column's, says nothing more.
    """
    asked, name = matched.asked, matched.table.name_column
    own = {n: found for n, found in matches.items() if n not in (column, GROUP)}
    kept: dict[int, Match] = {}
    for n in sorted(own, key=lambda n: -asked.weight(own[n].mask) - own[n].merit):
        known = union(found.mask for found in kept.values()) | matched.headers[column].mask
        if own[n].mask & ~known & asked.needed or (n == name and not kept):
            kept[n] = own[n]
    if not kept and name is not None and name != column:
        kept[name] = match(asked, matched.table.label(matched.table.name_of(row)))
    return kept
