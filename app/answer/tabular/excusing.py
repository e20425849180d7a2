"""Decide whether the words that a plan leaves over may be the asker's own way of putting it. Pure.

A word is excused if it is a verb, or is in the prose around the table. The exceptions each stop
some wrong answers, most of them where the row or the column that is asked for is not in the table.
"""

import re

from app.answer.quantities import figures
from app.answer.tabular.asking import bits, runs, union
from app.answer.tabular.atoms import Kind, plain
from app.answer.tabular.grammar import BY_NAME, LOOKUP, Takes
from app.answer.tabular.labels import GROUP
from app.answer.tabular.matching import match
from app.answer.tabular.plans import Plan, Selection
from app.document.sentences import sentences

NEAR_RANK = 2  # of a search hit, for its table to be trusted with words left over

_SUM = BY_NAME["Sum"]


def unexplained(plan: Plan) -> int:
    """Return the atoms that a plan leaves over, unless they can all be excused.

    A count or a sum of rows excuses none, since any of them may be a condition that was missed.
    """
    asked = plan.matched.asked
    left = asked.needed & ~(plan.said | plan.implied | plan.excused)
    left &= ~_shortened(plan, left)
    if isinstance(plan.inputs, Selection):
        return left
    if plan.operation is not LOOKUP or len(plan.inputs) == 1 or asked.asks_for_each:
        left &= ~_total_in_passing(plan)
    if plan.operation.takes is not Takes.MANY:
        left &= ~plan.matched.named_in_prose
    implied = plan.implied & ~plan.said & asked.needed
    if plan.unsaid.row >= 1 and _qualifies(plan, implied):
        left |= implied  # the caption has a word, but the question says it of the row
    return left if left and _is_doubtful(plan, left) else 0


def _is_doubtful(plan: Plan, left: int) -> bool:
    matched, asked = plan.matched, plan.matched.asked
    is_row_named = plan.row_words & asked.needed & ~asked.operative
    is_total_of_it = asked.cue_mask(_SUM) & plan.said and not left & asked.names
    unknown = left & ~(matched.nearby | matched.anywhere)
    return bool(
        left & asked.pinned
        or not (is_row_named or is_total_of_it)
        or matched.rank is None
        or matched.rank > NEAR_RANK
        or unknown & (asked.names | asked.measures | ~asked.verbs)
        or (left & asked.measures and matched.has_measure)
        or max(plan.unsaid.row, plan.unsaid.column) >= 1  # operating *margin*, for its income
        or _names_another(plan, left)
        or _qualifies(plan, left & ~asked.verbs)
        or _has_its_own_figure(plan, left & ~unknown)
    )


def _total_in_passing(plan: Plan) -> int:
    """Return the "total" of "total revenue", which may be the row Revenue; not the 总 of 总经理."""
    asked = plan.matched.asked
    of_a_name = (
        n for n in bits(asked.matching("总(?![计共和额])")) if not asked.measures >> n + 1 & 1
    )
    return asked.cue_mask(_SUM) & ~union(1 << n for n in of_a_name if plan.row_words >> n + 1 & 1)


def _shortened(plan: Plan, left: int) -> int:
    """Return the Chinese words that are short for one in the labels: 机型, for 机器型号."""
    asked, table = plan.matched.asked, plan.matched.table
    cells = () if isinstance(plan.inputs, Selection) else plan.inputs
    labels = (table.caption.text, table.place.text, *(x for cell in cells for x in cell.labels))
    text = plain(" ".join(labels))
    words = runs(left & asked.where(lambda a: a.kind is Kind.HAN) & ~asked.names & ~asked.pinned)
    return union(
        w for w in words if re.search(r"\w{0,2}".join(map(re.escape, asked.said(w))), text)
    )


def _names_another(plan: Plan, left: int) -> bool:
    """Tell whether a word left over is in the whole name of another row or column, or is a name."""
    matched = plan.matched
    worded = (ms for n, ms in matched.values.items() if n not in (GROUP, *matched.table.numeric))
    labels = (found for matches in (matched.headers, *worded) for found in matches)
    return any(m.mask & left & (-1 if m.is_whole else matched.asked.names) for m in labels)


def _qualifies(plan: Plan, words: int) -> bool:
    """Tell whether a word makes a row another thing: *deferred* revenue, or the Aero 13 *Pro*."""
    asked = plan.matched.asked
    named = plan.row_words & asked.needed & ~asked.operative
    for number in bits(words):
        for other in (n for n in (number - 1, number + 1) if n >= 0 and named >> n & 1):
            first, second = asked.atoms[min(number, other)], asked.atoms[max(number, other)]
            is_word = Kind.PERIOD not in (first.kind, second.kind)
            if is_word and asked.text[first.end : second.start] in ("", " ", "-"):
                return True
    return False


def _has_its_own_figure(plan: Plan, words: int) -> bool:
    """Tell whether the prose has one of some words only beside figures: "at fairs, $260"."""
    matched = plan.matched
    text = matched.prose.text
    said = [text[start:end] for start, end in sentences(text)] if words else []
    masks = [match(matched.asked, matched.table.label(each, None)).mask for each in said]
    has_amount = [any(figure.measure for figure in figures(each)) for each in said]
    beside = (
        [has for mask, has in zip(masks, has_amount, strict=True) if mask >> n & 1]
        for n in bits(words)
    )
    return any(own and all(own) for own in beside)
