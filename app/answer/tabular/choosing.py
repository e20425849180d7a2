"""Choose the plan that a question means, or find that none is beyond doubt. Pure.

The constants were set on tables of TAT-QA; docs/benchmarks.md gives the figures.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from app.answer.tabular.asking import Asked, runs
from app.answer.tabular.cells import Cells
from app.answer.tabular.excusing import unexplained
from app.answer.tabular.grammar import ASKS_NO_VALUE
from app.answer.tabular.matching import Matched
from app.answer.tabular.plans import Plan, Selection
from app.answer.tabular.rows import row_plans
from app.answer.tabular.working import Outcome, work_out

MARGIN = 0.25  # by which a plan must beat one that gives another result
CONTEXT = 0.8  # what a word counts for if only the row group, the caption or the section has it


@dataclass(frozen=True, slots=True)
class Choice:
    """An outcome; or, without one, the plan that came nearest and what stood in the way."""

    plan: Plan
    outcome: Outcome | None
    unexplained: Sequence[str] = ()  # words of the question
    is_tied: bool = False


def choose(asked: Asked, tables: Sequence[Matched]) -> Choice | None:
    """Return None if no table has a label that the question names."""
    if re.search(ASKS_NO_VALUE, asked.lower):
        return None
    plans = [*Cells(asked, tables).plans(), *(p for table in tables for p in row_plans(table))]
    scores = {id(plan): _score(plan) for plan in plans}
    if not (plans := sorted(plans, key=lambda plan: -scores[id(plan)])):
        return _without_a_plan(asked, tables)
    best = plans[0]
    near = [p for p in plans if scores[id(p)] > scores[id(best)] - MARGIN or _is_same(p, best)]
    if not (near := [plan for plan in near if not unexplained(plan)]):
        return Choice(best, None, [*dict.fromkeys(map(asked.said, runs(unexplained(best))))])
    choice = _among(near)
    # Where "the North" fits many cells, a sum or a count is of all their rows.
    of_rows = [plan for plan in near if isinstance(plan.inputs, Selection) and plan.is_of_figures]
    return _among(of_rows) if choice.is_tied and of_rows else choice


def _without_a_plan(asked: Asked, tables: Sequence[Matched]) -> Choice | None:
    """Return a doubt about the table of the best hit, if the question asks for an operation."""
    hit = min((t for t in tables if t.rank is not None), key=lambda t: t.rank or 0, default=None)
    if hit is None or not asked.cues:
        return None
    return Choice(
        Plan(asked.cues[0].operation, Selection(hit, (), ()), 0, 0, 0), None, is_tied=True
    )


def _among(plans: Sequence[Plan]) -> Choice:
    """Choose among plans that all fit, the best first."""
    best = plans[0]
    if best.is_guess:
        return Choice(best, None, is_tied=True)
    near = [p for p in plans if p.operation is best.operation or not _is_same(p, best)]
    near = [plan for plan in near if not plan.is_guess]
    return _agreed([p for p in near if not any(other.unsaid.beats(p.unsaid) for other in near)])


def _agreed(rivals: Sequence[Plan]) -> Choice:
    """Return what the plans agree on. Of figures in several tables, the one most often repeated.

    A report gives the whole company's revenue in three tables, and each segment's in one. A table
    that fits in several ways, as one by quarters does, counts only against the others.
    """
    outcomes = [(plan, work_out(plan)) for plan in rivals]
    votes = {(plan.matched, outcome and outcome.key): None for plan, outcome in outcomes}
    (winner, _), *others = Counter(key for _, key in votes).most_common()
    readings = Counter(matched for matched, _ in votes)
    backers = sum(key == winner and readings[matched] == 1 for matched, key in votes)
    if others and backers <= others[0][1]:
        return Choice(rivals[0], None, is_tied=True)
    return next(
        Choice(p, outcome) for p, outcome in outcomes if (outcome and outcome.key) == winner
    )


def _score(plan: Plan) -> float:
    asked = plan.matched.asked
    within = asked.weight(plan.implied & ~plan.said & ~asked.within_ranges & asked.needed)
    missed = asked.weight(asked.pinned & ~(plan.said | plan.implied))
    return asked.weight(plan.said) + CONTEXT * within + plan.merit - (missed + plan.is_guess) / 2


def _is_same(plan: Plan, other: Plan) -> bool:
    """Tell whether two plans account for the same words, in the same way."""
    differing = (plan.said ^ other.said) | (plan.said | plan.implied) ^ (other.said | other.implied)
    return not differing & plan.matched.asked.needed
