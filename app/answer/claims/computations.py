"""Check the inputs of a calculation that the chat model had a tool make. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from app.answer.claims.clauses import Wording
from app.answer.claims.facts import Fact
from app.answer.measures import COUNT, PERCENT
from app.answer.quantities import Figure
from app.answer.reply import Computation, ComputationInput
from app.document.sentences import Range


@dataclass(frozen=True, slots=True)
class Worked:
    """A computation whose inputs are borne out, with the facts that bear them out."""

    computation: Computation
    inputs: Sequence[Fact]

    def gives(self, figure: Figure) -> bool:
        """Tell whether a figure is the result: as it is, in its inputs' scale, or in percent."""
        if not self.inputs and figure.kind not in (None, COUNT):  # 4 occurrences are not 4 years
            return False
        try:
            result = float(str(self.computation.result))
        except ValueError:
            return False
        scales = {1, figure.scale, *(scale for fact in self.inputs for scale in fact.scales)}
        scales |= {fact.stated.scale for fact in self.inputs if isinstance(fact.stated, Figure)}
        scales |= {100} if figure.kind == PERCENT else set()
        return any(figure.rounds(result * scale) for scale in scales)


def borne_out(
    computation: Computation, facts: Sequence[Fact], question: Wording, answer: Wording
) -> Worked | None:
    """Return the computation if each input is in its source or the question, and one in a source.

    An input that names no source is looked for in all, since it may be there in words. A count of
    occurrences has no inputs, and is the tool's own finding, as is a query's result.
    """
    if computation.inputs and all(given.table_id for given in computation.inputs):
        cited = {given.citation for given in computation.inputs}
        results = [f for f in facts if f.line.is_result and f.line.source.number in cited]
        return None if None in cited else Worked(computation, results[-1:])
    inputs, found = [], []
    for given in computation.inputs:
        is_asked = any(_is_value(f, given.value) for f in (*question.figures, *question.implied))
        if given.citation is None and is_asked:
            inputs.append(given)
            continue
        own = (fact for fact in facts if given.citation in (None, fact.line.source.number))
        holders = [fact for fact in own if _is_value(fact.stated, given.value, fact.scales)]
        if not holders:
            return None
        number = holders[0].line.source.number
        meant = _best_named(
            [f for f in holders if f.line.source.number == number], question, answer
        )
        inputs.append(replace(given if given.table_id else placed(given, meant), citation=number))
        found.append(meant[0])
    is_count = computation.expression.startswith("count(")
    return Worked(replace(computation, inputs=tuple(inputs)), found) if found or is_count else None


def placed(given: ComputationInput, facts: Sequence[Fact]) -> ComputationInput:
    """Return an input with the places of the facts that it may be. Only a lone cell is named."""
    ranges = tuple(dict.fromkeys(filter(None, map(_range_of, facts))))
    return replace(given, ranges=ranges, label=facts[0].cell_label if len(ranges) == 1 else "")


def _best_named(facts: Sequence[Fact], question: Wording, answer: Wording) -> list[Fact]:
    """Of several equal figures, return those whose row, column or clause is the one spoken of."""

    def fit(fact: Fact) -> tuple[bool, int, int]:
        names = fact.near | fact.inherited
        is_in_text = fact.line.span is not None and not fact.line.is_result
        return is_in_text, len(names & question.keys), len(names & answer.keys)

    best = max(map(fit, facts))
    return [fact for fact in facts if fit(fact) == best]


def _range_of(fact: Fact) -> Range | None:
    """Return a figure's cell or its own characters; its sentence, if struck words have moved it."""
    line, stated = fact.line, fact.stated
    if line.span is None or line.is_result:
        return None
    if fact.cell:
        return fact.cell
    start, end = line.span[0] + stated.start, line.span[0] + stated.end
    is_there = line.source.text(start, end) == line.wording.text[stated.start : stated.end]
    return (start, end) if is_there else line.span


def _is_value(stated: object, value: float, scales: Iterable[float] = ()) -> bool:
    if not isinstance(stated, Figure):
        return False
    share = stated.number / 100 if stated.kind == PERCENT else stated.number
    readings = (stated.number, share, *(stated.value * scale for scale in (1, *scales)))
    return any(abs(abs(value) - reading) <= 1e-9 * reading for reading in readings)
