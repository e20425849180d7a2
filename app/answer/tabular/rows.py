"""Plans that work on the rows which meet a question's conditions. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from app.answer.tabular.asking import Asked, Cue, union
from app.answer.tabular.atoms import SYNONYM, Kind
from app.answer.tabular.conditions import conditions_of
from app.answer.tabular.grammar import (
    ASKS_ALL,
    ASKS_WHEN,
    BY_NAME,
    EACH,
    Gives,
    Operation,
    Takes,
)
from app.answer.tabular.labels import GROUP
from app.answer.tabular.matching import UNSAID, Matched
from app.answer.tabular.plans import Condition, Plan, Selection, Unsaid
from app.answer.tabular.vocabulary import KINDS, ROW_WORDS

_OWNED = re.compile(r" (?:\w+ ){1,3}?(?:does|do|did|can|will|should)\b")  # "how many days does"
_WORTH = r"(?<=[a-z] )value\b(?! of)|价值"  # "stock value" is a product of two columns
_WHICH = r"\bwhich|哪一?[个家种款位]"
_PART_OF_ANOTHER = re.compile(r"\W*(?:of which|thereof|其中)", re.IGNORECASE)
_OF_UNITS = re.compile(r"currency|ccy|units?|uom|币种|货币|(?:计量)?单位", re.IGNORECASE)
_RUNNING = re.compile(r"balance|cumulative|running|余额|结余|累计", re.IGNORECASE)
_NUMBERING = re.compile(r"(?:\b|_)(?:id|no|number)\W*$|号$", re.IGNORECASE)


def row_plans(matched: Matched) -> Iterator[Plan]:
    asked = matched.asked
    cues = {c.operation: c for c in asked.cues if c.operation.takes in (Takes.MANY, Takes.ROWS)}
    if not cues or (conditions := conditions_of(matched)) is None:
        return
    rows = matched.table.body
    for condition in conditions:
        rows = [row for row in rows if row in condition.rows]
    selection = Selection(matched, rows, conditions)
    for operation, cue in cues.items():
        plan = Plan(
            operation,
            selection,
            union(condition.mask for condition in conditions) | asked.cue_mask(operation),
            matched.context() | asked.stated_counts(len(rows)) | asked.matching(ROW_WORDS),
            sum(condition.merit for condition in conditions),
        )
        if operation.gives is Gives.INPUTS:
            yield from _listed(plan, selection, cue)
        elif re.search(EACH, asked.lower):  # one figure would not be what is asked for
            continue
        elif operation.takes is Takes.MANY:
            yield from _over_a_column(plan, selection)
        else:
            yield from _counted(plan, selection, cue)


def _with_column(plan: Plan, selection: Selection, column: int, merit: float = 0) -> Plan:
    said = plan.said | plan.matched.headers[column].mask
    return replace(
        plan, inputs=replace(selection, column=column), said=said, merit=plan.merit + merit
    )


def _over_a_column(plan: Plan, selection: Selection) -> Iterator[Plan]:
    """Yield a plan for each column of figures that the question may mean."""
    matched = plan.matched
    table, asked = matched.table, matched.asked
    worded = [n for n in range(len(table.headers)) if n not in table.numeric]
    keys = union(matched.headers[n].mask for n in worded if _is_key(matched, n))  # "of the orders"
    plan = replace(plan, implied=plan.implied | keys)
    if plan.operation.gives is Gives.ONE_INPUT:
        if (naming := _naming_column(selection, worded)) is None:
            return
        selection = replace(selection, named_by=naming)
        is_plain = not any(table.grid.groups) and not matched.names(naming)
        noun = _noun_after(asked, _WHICH) & (-1 if is_plain else asked.matching(KINDS))
        plan = replace(plan, implied=plan.implied | matched.headers[naming].mask, excused=noun)
    is_of_one_thing = len(worded) < 2 or matched.context() & asked.measures
    for column in table.numeric if len(selection.rows) > 1 else ():
        header = matched.headers[column]
        is_meant = matched.names(column) or (table.numeric == [column] and is_of_one_thing)
        if (
            is_meant
            and not asked.matching(_WORTH) & ~header.mask
            and _can_take(plan.operation, selection, column)
        ):
            implied = plan.implied & ~matched.context() | matched.context(header.label.periods())
            unsaid, merit = (header.unsaid, header.merit) if header.mask else (0, 0)
            own = replace(plan, implied=implied, unsaid=Unsaid(column=unsaid))
            yield _with_column(own, selection, column, merit - UNSAID)


def _naming_column(selection: Selection, worded: Sequence[int]) -> int | None:
    """Return the column that answers "which?": the first that is named, or else that of names."""
    matched = selection.matched
    named = [n for n in worded if matched.names(n) and n not in selection.tested]
    if named:
        return min(named, key=lambda n: matched.asked.among(matched.names(n))[0].start)
    column = matched.table.name_column
    if column is not None and re.search(ASKS_WHEN, matched.asked.lower):
        name = matched.table.label(matched.table.name_of(min(selection.rows, default=0)))
        return column if 0 < len(name.periods()) <= 2 else None
    return column


def _can_take(operation: Operation, selection: Selection, column: int) -> bool:
    """Tell whether some cells are in one unit and, for a sum, whether each counts just once."""
    table, rows = selection.matched.table, selection.rows
    grid, chosen = table.grid, set(rows)
    of_units = (n for n, header in enumerate(table.headers) if _OF_UNITS.fullmatch(header.text))
    stated = (
        {grid.texts[n][row] for row in rows} - {""} for n in of_units if n not in table.numeric
    )
    is_money = bool(table.grid.table.columns[column].unit) and "/" not in table.headers[column].text
    if len(grid.units_in(column, rows)) > 1 or (
        not is_money and any(len(own) > 1 for own in stated)
    ):
        return False
    if operation is not BY_NAME["Sum"]:
        return True
    shared = ((row, top) for (row, at), top in grid.merged_from.items() if at == column)
    return not (
        any((row in chosen) != (top in chosen) for row, top in shared)
        or any(_PART_OF_ANOTHER.match(table.name_of(row)) for row in rows)
        or (_RUNNING.search(table.headers[column].text) and len(table.numeric) > 1)
        or grid.table.columns[column].unit == "%"
        or (GROUP in selection.tested and any(rows[0] < row < rows[-1] for row in grid.totals))
    )


def _counted(plan: Plan, selection: Selection, cue: Cue) -> Iterator[Plan]:
    """Count rows, or the different values of the column that the question asks about."""
    matched, conditions = plan.matched, selection.conditions
    table, asked = matched.table, matched.asked
    left = asked.needed & ~plan.said
    named = _named_columns(selection, left)
    if (
        any(n in table.numeric and not _is_key(matched, n) for n in named)  # "how many units"
        or any(condition.names_one_row for condition in conditions)
        or _OWNED.match(asked.lower, cue.end)
    ):
        return
    plan = replace(plan, implied=plan.implied | asked.cue_mask(BY_NAME["Sum"]))
    people = asked.by_key.get(SYNONYM + "people", 0) | asked.matching("[人名位]")
    nouns = asked.matching(ROW_WORDS) | (people if table.is_of_people else 0)
    noun = _noun_of(asked, cue)
    if counted := [n for n in named if matched.headers[n].mask & noun] or named[: asked.is_chinese]:
        yield _with_column(plan, selection, counted[0])
    elif nouns or left & matched.context():
        yield replace(plan, said=plan.said | nouns)
    elif (
        conditions
        and matched.rank == 0
        and any(_is_key(matched, n) for n in table.values if n != GROUP)
    ):
        yield replace(plan, excused=noun)


def _listed(plan: Plan, selection: Selection, cue: Cue) -> Iterator[Plan]:
    matched, conditions = plan.matched, selection.conditions
    table, asked = matched.table, matched.asked
    column = next(iter(_named_columns(selection, asked.needed & ~plan.said)), None)
    if column is None and conditions and table.name_column not in _fixed(conditions):
        people = asked.matching("人") * table.is_of_people
        plan, column = replace(plan, excused=people or _noun_of(asked, cue)), table.name_column
    is_asked = conditions or re.search(ASKS_ALL, asked.lower)
    if (
        table.name_column is not None
        and column != table.name_column
        and re.search(EACH, asked.lower)
    ):
        implied = plan.implied | matched.names(table.name_column)  # "the stock of each depot"
        plan, selection = (
            replace(plan, implied=implied),
            replace(selection, named_by=table.name_column),
        )
    if (
        column is not None
        and is_asked
        and (column not in table.numeric or selection.named_by is not None)
    ):
        yield _with_column(plan, selection, column, UNSAID)


def _named_columns(selection: Selection, left: int) -> list[int]:
    """Return the columns that the rest of the question names, the most fully named first."""
    headers, weight = selection.matched.headers, selection.matched.asked.weight
    fixed = _fixed(selection.conditions)
    named = (n for n, header in enumerate(headers) if header.mask & left and n not in fixed)
    return sorted(named, key=lambda n: -weight(headers[n].mask & left))


def _fixed(conditions: Sequence[Condition]) -> set[int]:
    return {condition.column for condition in conditions if not condition.is_partial}


def _is_key(matched: Matched, column: int) -> bool:
    """Tell whether a column tells its rows apart, as one of names or of order numbers does."""
    table = matched.table
    is_distinct = len(table.values[column].rows) >= 0.9 * len(table.body)
    is_named = column not in table.numeric or _NUMBERING.search(table.headers[column].text)
    return is_distinct and bool(is_named)


def _noun_of(asked: Asked, cue: Cue) -> int:
    """Return the word that says what is counted or listed. Chinese has it before or after."""
    before = re.search(r"(?<=的)\w\w(?=一?[共都]?有$)", asked.lower[: cue.start])
    own = _words(asked, *before.span()) if before else 0
    return own or _noun_after(asked, re.escape(asked.lower[cue.start : cue.end]))


def _noun_after(asked: Asked, pattern: str) -> int:
    """Return the word that says what the rows are: "which shops", "which shop type", 多少个订单."""
    noun = rf"(?:different |distinct )?[a-z]+(?: (?:{KINDS}))?|\w\w"
    found = re.search(rf"(?:{pattern}) ?({noun})", asked.lower)
    return _words(asked, *found.span(1)) if found else 0


def _words(asked: Asked, start: int, end: int) -> int:
    words = asked.where(lambda atom: atom.kind in (Kind.WORD, Kind.HAN))
    return asked.between(start, end) & words & ~asked.pinned & ~asked.names
