"""Choose the plan that a question means, or find that none is beyond doubt. Pure.

The constants were set on half of the tables of TAT-QA; docs/benchmarks.md gives both halves.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from app.answer.tabular.asking import Asked, bits, union
from app.answer.tabular.atoms import Kind, plain
from app.answer.tabular.cells import Cells
from app.answer.tabular.grammar import ASKS_NO_VALUE, BY_NAME, LOOKUP, Takes
from app.answer.tabular.labels import GROUP
from app.answer.tabular.matching import Matched
from app.answer.tabular.plans import Plan, Selection
from app.answer.tabular.rows import row_plans
from app.answer.tabular.working import Outcome, work_out

MARGIN = 0.25  # by which a plan must beat one that gives another result
CONTEXT = 0.8  # what a word counts for if only the row group, the caption or the section has it
MAX_UNKNOWN = 2  # words of the question, all of them verbs, that are not in or around the table
NEAR_RANK = 2  # of a search hit, for its table to be trusted with words left over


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
        return None
    best = plans[0]
    near = [p for p in plans if scores[id(p)] > scores[id(best)] - MARGIN or _is_same(p, best)]
    if not (near := [plan for plan in near if not _unexplained(plan)]):
        return Choice(best, None, [*dict.fromkeys(map(asked.said, _runs(_unexplained(best))))])
    choice = _among(near)
    # Where "the North" fits many cells, a sum or a count is of all their rows.
    of_rows = [plan for plan in near if isinstance(plan.inputs, Selection) and plan.is_of_figures]
    return _among(of_rows) if choice.is_tied and of_rows else choice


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

    A report gives the whole company's revenue in three tables, and each segment's in one.
    """
    outcomes = [(plan, work_out(plan)) for plan in rivals]
    votes = {(plan.matched, outcome and outcome.key): None for plan, outcome in outcomes}
    (winner, most), *others = Counter(key for _, key in votes).most_common()
    is_one_each = len(votes) == len({matched for matched, _ in votes})
    if others and not (is_one_each and most > others[0][1]):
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


def _unexplained(plan: Plan) -> int:
    """Return the atoms that a plan leaves over, unless they may all be the asker's own wording.

    A count or a sum of rows excuses none, since any of them may be a condition that was missed.
    """
    matched, asked = plan.matched, plan.matched.asked
    left = asked.needed & ~(plan.said | plan.implied | plan.excused)
    left &= ~_shortened(plan, left)
    if isinstance(plan.inputs, Selection):
        return left
    if plan.operation is not LOOKUP or len(plan.inputs) == 1 or asked.asks_for_each:
        left &= ~asked.cue_mask(BY_NAME["Sum"])  # "total revenue" may be the row Revenue
    if plan.operation.takes is not Takes.MANY:
        left &= ~matched.named_in_prose
    if plan.unsaid.row >= 1 and _qualifies(
        plan, words := plan.implied & ~plan.said, plan.row_words
    ):
        left |= words & asked.needed  # the caption has a word, but the question says it of the row
    is_row_named = plan.row_words & asked.needed & ~asked.operative
    is_total_of_it = asked.cue_mask(BY_NAME["Sum"]) & plan.said and not left & asked.names
    if not left or left & asked.pinned or not (is_row_named or is_total_of_it):
        return left
    unknown = left & ~(matched.nearby | matched.anywhere)
    is_doubtful = (
        matched.rank is None
        or matched.rank > NEAR_RANK
        or asked.weight(unknown) > MAX_UNKNOWN
        or asked.weight(left) > asked.weight(plan.said)
        or unknown & (asked.names | asked.measures | ~asked.verbs)
        or (left & asked.measures and matched.has_measure)
        or _replaces(plan)
        or _names_another(plan, left)
        or _qualifies(plan, left & ~asked.verbs, plan.row_words)
    )
    return left if is_doubtful else 0


def _shortened(plan: Plan, left: int) -> int:
    """Return the Chinese words that are short for one in the labels: 机型, for 机器型号."""
    asked, table = plan.matched.asked, plan.matched.table
    cells = () if isinstance(plan.inputs, Selection) else plan.inputs
    labels = (table.caption.text, table.place.text, *(x for cell in cells for x in cell.labels))
    runs = _runs(left & asked.where(lambda atom: atom.kind is Kind.HAN) & ~asked.names)
    text = plain(" ".join(labels))
    return union(r for r in runs if re.search(r"\w{0,2}".join(map(re.escape, asked.said(r))), text))


def _replaces(plan: Plan) -> bool:
    """Tell whether a word left over may stand where a label has another: margin, for income."""
    return plan.unsaid.row >= 1 or plan.unsaid.column >= 1


def _names_another(plan: Plan, left: int) -> bool:
    """Tell whether a word left over is in the whole name of some other row or column."""
    matched = plan.matched
    worded = (ms for n, ms in matched.values.items() if n not in (GROUP, *matched.table.numeric))
    return any(m.is_whole and m.mask & left for ms in (matched.headers, *worded) for m in ms)


def _qualifies(plan: Plan, left: int, named: int) -> bool:
    """Tell whether a word left over makes a label another thing: *deferred* revenue."""
    asked = plan.matched.asked
    words = named & asked.needed & ~asked.operative
    for number in bits(left):
        for other in (n for n in (number - 1, number + 1) if n >= 0 and words >> n & 1):
            first, second = asked.atoms[min(number, other)], asked.atoms[max(number, other)]
            is_word = {first.kind, second.kind} <= {Kind.WORD, Kind.HAN}
            if is_word and re.fullmatch(r"[ -]?", asked.text[first.end : second.start]):
                return True
    return False


def _runs(mask: int) -> list[int]:
    """Split a mask into its runs of neighbouring atoms."""
    runs: list[int] = []
    for number in bits(mask):
        if runs and runs[-1] >> (number - 1) & 1:
            runs[-1] |= 1 << number
        else:
            runs.append(1 << number)
    return runs
