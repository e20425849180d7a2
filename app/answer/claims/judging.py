"""Judge one sentence against some sources: its figures, its negations, its subject, its words."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from app.answer.claims.arithmetic import OPERATION_WORDS, operands_behind
from app.answer.claims.clauses import Wording, is_loose, key_of, only_words
from app.answer.claims.computations import Worked
from app.answer.claims.dates import periods_of
from app.answer.claims.facts import Fact, Line
from app.answer.claims.figures import Assertion, assertions, fact_behind, is_miscounted
from app.answer.claims.grounds import Grounds
from app.answer.claims.negation import is_denied, is_flipped, is_flipped_in_translation
from app.answer.claims.subjects import is_misattributed
from app.answer.periods import Mention
from app.answer.quantities import Figure
from app.document.language import is_chinese

# Set on the tuning half of benchmarks/claim_check.py.
MIN_SHARED = 0.5  # of a sentence's words, in the lines that it draws on
MIN_SHARED_WITH_A_FIGURE = 0.25  # where a figure of it is borne out
MIN_TRANSLATED = 0.72  # closeness in meaning, of a sentence in the other language
MIN_REWORDED = 1.1  # the same, of one in the same language with too few words in common
MAX_FARTHER = 0.15  # than the closest line, for the one that has a translation's figure
MAX_EMBEDDED = 64  # lines that one sentence is compared with by meaning

Closeness = Callable[[str, Sequence[str]], Awaitable[list[float]]]


class Fault(StrEnum):
    FIGURE = "figure"
    PERIOD = "period"
    SUBJECT = "subject"
    NEGATION = "negation"
    WORDS = "words"  # the sources speak of something else


@dataclass(frozen=True, slots=True)
class Verdict:
    fault: Fault | None
    lines: Sequence[Line] = ()  # that the sentence rests on, or comes nearest to
    facts: Sequence[Fact] = ()  # that bear its figures out


@dataclass(frozen=True, slots=True)
class Given:
    """What a sentence may lean on besides its sources."""

    question: Wording
    is_first: bool = True  # so it is taken to answer the question
    stated: Sequence[Fact] = ()  # by the sentences before it
    worked: Worked | None = None


async def judge(
    claim: Wording, grounds: Grounds, given: Given, closeness: Closeness, *, is_cited: bool
) -> Verdict:
    """Judge by words and, where too few are shared, by meaning."""
    verdict = await asyncio.to_thread(judge_by_words, claim, grounds, given)
    if verdict.fault is not Fault.WORDS:
        return verdict
    chinese = is_chinese(claim.text)
    foreign = [line for line in grounds.lines if line.span and _is_chinese(line) != chinese]
    own = verdict.lines or [line for line in grounds.lines if line.span and is_cited]
    lines = [*dict.fromkeys([*own, *foreign])][:MAX_EMBEDDED]
    close = await closeness(claim.text, [line.wording.text for line in lines]) if lines else []
    if not close:  # with no embedder, a translation cannot be told from an invention
        is_trusted = is_cited and any(line in foreign for line in lines)
        return replace(verdict, fault=None) if is_trusted else verdict
    nearness, line = max(zip(close, lines, strict=True), key=lambda pair: pair[0])
    is_cell = any(fact.column and fact.line in foreign for fact in verdict.facts)
    if nearness < (MIN_TRANSLATED if line in foreign else MIN_REWORDED) and not (
        is_cell and is_cited
    ):
        return verdict
    behind = [
        c
        for c, other in zip(close, lines, strict=True)
        if any(f.line is other for f in verdict.facts)
    ]
    if line in foreign and not is_cell and max(behind, default=nearness) < nearness - MAX_FARTHER:
        return Verdict(Fault.FIGURE, [line])  # the figure is that of another sentence
    fault = Fault.NEGATION if line in foreign and is_flipped_in_translation(claim, line) else None
    return Verdict(fault, [fact.line for fact in verdict.facts] or [line], verdict.facts)


def judge_by_words(claim: Wording, grounds: Grounds, given: Given) -> Verdict:
    """Return the first fault that is found. Pure."""
    lines = grounds.drawn_on(claim if claim.keys else given.question)
    fault, facts = _check_figures(claim, grounds, given)
    if fault:
        return Verdict(fault, lines)
    if is_flipped(claim, grounds):
        return Verdict(Fault.NEGATION, lines)
    if is_misattributed(claim, grounds):
        return Verdict(Fault.SUBJECT, lines)
    behind = [*dict.fromkeys(fact.line for fact in facts if fact.line.span)]
    words = only_words(claim.keys)
    left = words.difference(*(line.wording.holds | line.setting for line in behind))
    lines = [*behind, *(line for line in lines if not behind or len(left & line.wording.holds) > 1)]
    missing = words.difference(*(line.wording.holds | line.setting for line in lines))
    has_figure = any(isinstance(f.stated, Figure) and not is_loose(f.stated) for f in facts)
    has_figure |= bool(given.worked and any(map(given.worked.gives, claim.figures)))
    needed = MIN_SHARED_WITH_A_FIGURE if has_figure else MIN_SHARED
    if has_figure:  # the question's words may be the asker's own for what the figure is of
        excused = missing & (given.question.holds | OPERATION_WORDS)
        words, missing = words - excused, missing - excused
    is_shared = len(words - missing) >= needed * len(words)
    return Verdict(None if is_shared else Fault.WORDS, lines, facts)


def _is_chinese(line: Line) -> bool:
    return is_chinese(line.source.chunk.content if line.cells else line.wording.text)


def _check_figures(
    claim: Wording, grounds: Grounds, given: Given
) -> tuple[Fault | None, list[Fact]]:
    """Return the facts behind a claim's figures and dates, or the fault of one that has none."""
    made = list(assertions(claim, given.question if given.is_first else None))
    found = {assertion: fact_behind(assertion, grounds) for assertion in made}
    facts = [fact for a, fact in found.items() if fact and isinstance(a.stated, Figure)]
    labelled = frozenset().union(*(label for fact in facts for label in fact.labels))
    open_figures = []
    for assertion, fact in found.items():
        if not isinstance(figure := assertion.stated, Figure) or (
            key_of(figure) in labelled and not fact
        ):
            continue
        if is_denied(figure, claim):
            if fact and not any(clause.negations for clause in fact.line.wording.clauses):
                return Fault.NEGATION, []
        elif not fact and given.worked and given.worked.gives(figure):
            facts += given.worked.inputs
        elif not fact:
            stated = [*given.stated, *facts]
            operands = operands_behind(assertion, claim, given.question, grounds, stated)
            facts += operands
            if not operands and (not is_loose(figure) or is_miscounted(assertion, grounds)):
                open_figures.append(figure)
    if any(not _is_premise(figure, claim, given.question, facts) for figure in open_figures):
        return Fault.FIGURE, []
    dated = frozenset().union(*(fact.periods for fact in facts))
    for assertion, fact in found.items():
        if isinstance(date := assertion.stated, Mention) and not periods_of([date]) <= dated:
            if not (fact or _is_asked_date(assertion, given.question, grounds)):
                return Fault.PERIOD, []
            facts += [fact] if fact else []
    return None, facts


def _is_premise(figure: Figure, claim: Wording, question: Wording, facts: Sequence[Fact]) -> bool:
    """Tell whether a figure only repeats the question's, and is not what the claim asserts."""
    if not any(figure.restates(asked) for asked in question.figures):
        return False
    last = claim.clauses[-1]
    is_negated = any(negation.is_plain for negation in last.negations)
    return bool(facts) or key_of(figure) not in last.keys or is_negated


def _is_asked_date(assertion: Assertion, question: Wording, grounds: Grounds) -> bool:
    """Tell whether a date is the question's, and the sources have none to set against it."""
    kind = assertion.stated.kind
    is_dated = any(isinstance(f.stated, Mention) and f.stated.kind == kind for f in grounds.facts)
    return key_of(assertion.stated) in question.keys and not is_dated
