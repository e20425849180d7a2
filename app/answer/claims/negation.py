"""Notice a claim that denies what its source affirms, or affirms what it denies. Pure."""

from collections.abc import Iterator, Sequence

from app.answer.claims.clauses import FALL, RISE, Clause, Negation, Wording, only_words, read
from app.answer.claims.facts import Line
from app.answer.claims.grounds import Counterparts
from app.answer.quantities import Figure

SCOPE = 2  # words after a negation, one of which the other side must have
MIN_RESTATED = 0.4  # of a clause's words, for a line to be the one that it restates

_CITING = read("第1条 第1款 第1项 第1章 第1节 article section clause chapter").keys


def is_flipped(claim: Wording, clause: Clause, counterparts: Counterparts) -> bool:
    """Tell whether a claim's clause says the opposite of the clause that it restates."""
    if (words := only_words(clause.keys)) and words <= _CITING and not clause.negations:
        return False  # it only names an article, whatever that says
    return bool(counterparts) and all(
        len(clause.keys & line.wording.holds) >= MIN_RESTATED * len(clause.keys)
        and (_denies(claim, clause, line, other) or _reverses(claim, clause, line, other))
        for line, other in counterparts
    )


def is_flipped_in_translation(claim: Wording, line: Line) -> bool:
    """Tell whether one side is denied throughout, and the other has no trace of a negation."""
    sides = (claim, line.wording)
    denied = [all(any(n.is_plain for n in c.negations) for c in side.clauses) for side in sides]
    affirmed = [not any(clause.negations for clause in side.clauses) for side in sides]
    return (denied[0] and affirmed[1]) or (denied[1] and affirmed[0])


def is_denied(figure: Figure, wording: Wording) -> bool:
    """Tell whether a text says "not" right before a figure."""
    return any(
        negation.is_plain
        and negation.end <= figure.start
        and not wording.text[negation.end : figure.start].strip(" (-$")
        and wording.text[negation.start : negation.end]
        .lower()
        .endswith(("not", "n't", "不是", "并非"))
        for clause in wording.clauses
        for negation in clause.negations
    )


def _denies(claim: Wording, clause: Clause, line: Line, other: Clause) -> bool:
    """Tell whether only one side negates a word that both have."""
    lead_in = line.before.wording if line.before else None
    leads = lead_in.clauses[-1:] if lead_in and lead_in.text.endswith((":", "：")) else ()
    mine = list(_unmatched(claim.clauses, [*line.wording.clauses, *leads]))
    theirs = list(_unmatched([*line.wording.clauses, *leads], claim.clauses))
    # A negation in another clause counts if that clause has words of its own in this one.
    own = [(n, part) for n, part in mine if part is clause or part.keys & other.holds - clause.keys]
    opposed = [
        (n, part)
        for n, part in theirs
        if part is other or part in leads or part.keys & clause.holds - other.keys
    ]
    for side in (own, opposed):  # beside a "not", an "at most" stands in for nothing
        negated = [part for n, part in side if n.is_plain]
        side[:] = [(n, part) for n, part in side if n.is_plain or part not in negated]
    if len(own) + len(opposed) != 1:  # two answer each other, or cancel out
        return False
    ((negation, part),) = own or opposed
    if not negation.is_plain or part in leads or (own and part is not clause):
        return False
    scope = _scope(part, negation)
    if own:
        return not other.holds.isdisjoint(scope) or not line.wording.holds.isdisjoint(scope[:1])
    return not clause.holds.isdisjoint(scope if part is other else set(scope[:1]) - other.keys)


def _unmatched(
    clauses: Sequence[Clause], others: Sequence[Clause]
) -> Iterator[tuple[Negation, Clause]]:
    """Yield the negations whose word is not negated on the other side too, as often."""
    negated = [(n.is_plain, _scope(c, n)[:1]) for c in others for n in c.negations]
    for clause in clauses:
        for negation in clause.negations:
            if (twin := (negation.is_plain, _scope(clause, negation)[:1])) in negated:
                negated.remove(twin)
            else:
                yield negation, clause


def _scope(clause: Clause, negation: Negation) -> list[str]:
    """Return the words that are negated: those after it or, in "X is not allowed", before."""
    after = [word.key for word in clause.words if word.start >= negation.end]
    return (after or [word.key for word in reversed(clause.words)])[:SCOPE]


def _reverses(claim: Wording, clause: Clause, line: Line, other: Clause) -> bool:
    """Tell whether one says "rose" where the other says "fell"."""
    mine, theirs = clause.keys & {RISE, FALL}, other.keys & {RISE, FALL}
    is_opposite = len(mine) == len(theirs) == 1 and mine != theirs
    is_plain = not (clause.negations or other.negations or line.cells)
    return is_opposite and is_plain and not theirs & claim.keys
