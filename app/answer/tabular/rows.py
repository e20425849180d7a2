"""Plans that work on the rows which meet a question's conditions. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from app.answer.tabular.asking import Asked, Cue, union
from app.answer.tabular.atoms import Kind
from app.answer.tabular.conditions import Condition, conditions_of
from app.answer.tabular.grammar import BY_NAME, Gives, Takes
from app.answer.tabular.labels import GROUP
from app.answer.tabular.matching import UNSAID, Matched
from app.answer.tabular.plans import Plan, Selection, Unsaid
from app.answer.tabular.vocabulary import KINDS, PEOPLE, ROW_WORDS
from app.document.tables.values import unit_of

_SUM = BY_NAME["Sum"]
_ROWS = "|".join(rf"\b{w}s?\b" if w.isascii() else w for w in ROW_WORDS.split())
_PEOPLE = "|".join(rf"\b{w}s?\b" if w.isascii() else w for w in PEOPLE.split())
_OWNED = re.compile(r" (?:\w+ ){1,3}?(?:does|do|did|can|will|should)\b")  # "how many days does"
_WORTH = r"(?<=[a-z] )value\b(?! of)|价值"  # "stock value" is a product of two columns
_PART_OF_ANOTHER = re.compile(r"\W*(?:of which|thereof|其中)", re.IGNORECASE)


def row_plans(matched: Matched) -> Iterator[Plan]:
    asked = matched.asked
    cues = {
        cue.operation: cue for cue in asked.cues if cue.operation.takes in (Takes.MANY, Takes.ROWS)
    }
    if not cues or (found := conditions_of(matched)) is None:
        return
    rows = _meeting(matched, found)
    for operation, cue in cues.items():
        said = union(condition.mask for condition in found) | asked.cue_mask(operation)
        plan = Plan(
            operation,
            Selection(
                matched, rows, None, [c.wording for c in found], frozenset(c.column for c in found)
            ),
            said,
            matched.context() | asked.stated_counts(len(rows)) | asked.matching(_ROWS),
            sum(condition.merit for condition in found),
        )
        if operation.takes is Takes.MANY:
            yield from _over_a_column(plan, rows)
        elif operation.gives is Gives.NUMBER:
            yield from _counted(plan, cue, found)
        else:
            yield from _listed(plan, cue, found)


def _meeting(matched: Matched, conditions: Sequence[Condition]) -> list[int]:
    rows = matched.table.body
    for condition in conditions:
        rows = [row for row in rows if row in condition.rows]
    return rows


def _with_column(plan: Plan, column: int, merit: float = 0) -> Plan:
    assert isinstance(plan.inputs, Selection)
    said, inputs = (
        plan.said | plan.matched.headers[column].mask,
        replace(plan.inputs, column=column),
    )
    return replace(plan, inputs=inputs, said=said, merit=plan.merit + merit)


def _over_a_column(plan: Plan, rows: Sequence[int]) -> Iterator[Plan]:
    """Yield a plan for each column of figures that the question may mean."""
    matched = plan.matched
    table, asked = matched.table, matched.asked
    is_choice = plan.operation.gives is Gives.ONE_INPUT
    if len(rows) < 2:
        return
    worded = [n for n in range(len(table.headers)) if n not in table.numeric]
    about = (n for n in worded if is_choice or _is_key(matched, n))  # "which shop", "of the orders"
    plan = replace(plan, implied=plan.implied | union(matched.headers[n].mask for n in about))
    if is_choice:
        plan = replace(plan, excused=_noun_after(asked, r"\bwhich|哪一?[个家种款位]"))
    for column in table.numeric:
        header = matched.headers[column]
        is_sole = table.numeric == [column] and (
            len(worded) < 2 or matched.context() & asked.measures
        )
        if not (matched.names(column) or is_sole) or asked.matching(_WORTH) & ~header.mask:
            continue
        if _are_alike(matched, rows, column, is_choice):
            implied = plan.implied & ~matched.context() | matched.context(header.label.periods())
            unsaid, merit = (header.unsaid, header.merit) if header.mask else (0, 0)
            own = replace(plan, implied=implied, unsaid=Unsaid(column=unsaid))
            yield _with_column(own, column, merit - UNSAID)


def _are_alike(matched: Matched, rows: Sequence[int], column: int, is_choice: bool) -> bool:
    """Tell whether some cells can be added: one unit, and no cell that is a part of another."""
    grid, chosen = matched.table.grid, set(rows)
    sample = rows[:200]
    if len({unit_of(grid.texts[column][row]) for row in sample} - {None}) > 1:
        return False
    if is_choice:
        return True
    shared = ((row, top) for (row, at), top in grid.merged_from.items() if at == column)
    is_split = any((row in chosen) != (top in chosen) for row, top in shared)
    return not (is_split or any(_PART_OF_ANOTHER.match(matched.table.name_of(r)) for r in sample))


def _counted(plan: Plan, cue: Cue, conditions: Sequence[Condition]) -> Iterator[Plan]:
    """Count rows, or the different values of the column that the question asks about."""
    matched = plan.matched
    table, asked = matched.table, matched.asked
    tested = {condition.column for condition in conditions}
    left = asked.needed & ~plan.said
    if any(
        matched.headers[n].mask & left and n not in tested
        for n in table.numeric
        if not _is_key(matched, n)
    ):
        return  # "how many units": the answer is in that column
    if any(condition.names_one_row for condition in conditions) or _OWNED.match(
        asked.lower, cue.end
    ):
        return
    plan = replace(plan, implied=plan.implied | asked.cue_mask(_SUM))
    named = [
        n for n, header in enumerate(matched.headers) if header.mask & left and n not in tested
    ]
    nouns = asked.matching(_ROWS) | (asked.matching(_PEOPLE) if _has_key(matched) else 0)
    if named:
        column = max(named, key=lambda n: asked.weight(matched.headers[n].mask & left))
        yield _with_column(plan, column)
    elif nouns or left & matched.context():
        yield replace(plan, said=plan.said | nouns)
    elif (
        conditions and _has_key(matched) and matched.rank == 0
    ):  # a word for its rows that it lacks
        yield replace(
            plan,
            excused=_noun_of(asked, cue),
        )


def _listed(plan: Plan, cue: Cue, conditions: Sequence[Condition]) -> Iterator[Plan]:
    matched = plan.matched
    table, asked = matched.table, matched.asked
    tested = {condition.column for condition in conditions if not condition.is_partial}
    left = asked.needed & ~plan.said
    named = [
        n for n, header in enumerate(matched.headers) if header.mask & left and n not in tested
    ]
    column = max(named, key=lambda n: asked.weight(matched.headers[n].mask & left), default=None)
    is_plural = re.search(r"\blist\b|\ball\b|哪些|哪几|列出|列一下", asked.lower)
    if column is None and conditions and table.name_column not in tested:
        plan = replace(
            plan,
            excused=_noun_of(asked, cue),
        )
        column = table.name_column
    if column is not None and (conditions or is_plural) and column not in table.numeric:
        yield _with_column(plan, column, UNSAID)


def _is_key(matched: Matched, column: int) -> bool:
    """Tell whether a column tells its rows apart, as one of names or of order numbers does."""
    table = matched.table
    is_numbering = re.search(r"(?i)(?:\b|_)(?:id|no|number)\W*$|号$", table.headers[column].text)
    is_distinct = len(table.values[column].rows) >= 0.9 * len(table.body)
    return is_distinct and (column not in table.numeric or bool(is_numbering))


def _has_key(matched: Matched) -> bool:
    return any(_is_key(matched, column) for column in matched.table.values if column != GROUP)


def _noun_of(asked: Asked, cue: Cue) -> int:
    return _noun_after(asked, re.escape(asked.lower[cue.start : cue.end]))


def _noun_after(asked: Asked, pattern: str) -> int:
    """Return the word that says what the rows are: "which shops", "which shop type", 多少个订单."""
    found = re.search(rf"(?:{pattern}) ?([a-z]+(?: (?:{KINDS})\b)?|\w\w)", asked.lower)
    words = asked.where(lambda atom: atom.kind in (Kind.WORD, Kind.HAN))
    return asked.between(*found.span(1)) & words & ~asked.pinned & ~asked.names if found else 0
