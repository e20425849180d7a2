"""Trace each figure and date of a claim: to a fact, to arithmetic, or to the question. Pure."""

from collections.abc import Sequence

from app.answer.claims.arithmetic import worked_out
from app.answer.claims.clauses import Wording, is_loose, key_of
from app.answer.claims.computations import Worked
from app.answer.claims.dates import periods_of
from app.answer.claims.editions import is_of_another_version
from app.answer.claims.facts import Fact
from app.answer.claims.figures import Assertion, assertions, fact_behind, is_miscounted
from app.answer.claims.grounds import Grounds
from app.answer.claims.negation import is_denied
from app.answer.claims.verdicts import Fault, Given, Verdict
from app.answer.periods import Mention
from app.answer.quantities import Figure
from app.answer.quoting.values import wanted_by


def trace(claim: Wording, grounds: Grounds, given: Given) -> Verdict:
    """Return the facts behind a claim's figures and dates, or the fault of one that has none."""
    made = assertions(claim, given.question if given.is_first else None)
    found = {assertion: fact_behind(assertion, grounds) for assertion in made}
    facts = [fact for a, fact in found.items() if fact and isinstance(a.stated, Figure)]
    labels = frozenset().union(*(label for fact in facts for label in fact.labels))
    worked = None
    for assertion, fact in found.items():
        if not isinstance(figure := assertion.stated, Figure):
            continue
        if is_denied(figure, claim):
            if fact and not any(clause.negations for clause in fact.line.wording.clauses):
                return Verdict(Fault.NEGATION)
        elif not fact and key_of(figure) not in labels:
            behind = _otherwise(figure, assertion, claim, grounds, given, facts)
            if behind is False:
                return Verdict(Fault.FIGURE)
            if isinstance(behind, Worked):
                facts, worked = [*facts, *behind.inputs], behind
    if is_of_another_version(claim, found, grounds):
        return Verdict(Fault.PERIOD)
    dated = frozenset().union(*(fact.periods for fact in facts))
    for assertion, fact in found.items():
        if isinstance(date := assertion.stated, Mention) and not periods_of([date]) <= dated:
            if not (fact or _is_asked_date(date, given.question, grounds)):
                return Verdict(Fault.PERIOD)
            facts += [fact] if fact else []
    lines = [*dict.fromkeys(fact.line for fact in facts if fact.line.span)]
    return Verdict(None, lines, facts, worked)


def _otherwise(
    figure: Figure,
    assertion: Assertion,
    claim: Wording,
    grounds: Grounds,
    given: Given,
    facts: Sequence[Fact],
) -> Worked | bool:
    """Return how a figure that no source states is worked out, or else whether it is excused."""
    if given.worked and given.worked.gives(figure):
        return given.worked
    is_an_article = assertion.numbers_a_part and "条" in claim.text[figure.start : figure.end + 1]
    if is_loose(figure) and not (is_an_article or is_miscounted(assertion, grounds)):
        return not _counts_rows_in_part(claim, given.question, grounds)
    stated = [*given.stated, *facts]
    worked = worked_out(assertion, claim, given.question, grounds, stated)
    negations = claim.clauses[claim.clause_at(figure.start)].negations
    if worked and not any(n.is_plain and n.end <= figure.start for n in negations):
        return worked
    return _is_premise(figure, claim, given.question, facts)


def _counts_rows_in_part(claim: Wording, question: Wording, grounds: Grounds) -> bool:
    """Tell whether "two" answers "how many?" from some of the rows of a longer table."""
    is_asked = wanted_by(question.text) is not None and len(claim.figures) == 1
    return is_asked and any(map(grounds.lacks_rows, grounds.drawn_on(claim)[:1]))


def _is_premise(figure: Figure, claim: Wording, question: Wording, facts: Sequence[Fact]) -> bool:
    """Tell whether a figure only repeats the question's, and is not what the claim asserts."""
    if not any(figure.restates(asked) for asked in question.figures):
        return False
    last = claim.clauses[-1]
    is_negated = any(negation.is_plain for negation in last.negations)
    is_last = figure is claim.figures[-1]
    return bool(facts) or not is_last or key_of(figure) not in last.keys or is_negated


def _is_asked_date(date: Mention, question: Wording, grounds: Grounds) -> bool:
    """Tell whether a date is the question's, and the sources have none to set against it."""
    stated = (fact.stated for fact in grounds.facts)
    is_dated = any(isinstance(other, Mention) and other.kind == date.kind for other in stated)
    return key_of(date) in question.keys and not is_dated
