"""Check the inputs of a calculation that the chat model had a tool make. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from app.answer.claims.clauses import Wording
from app.answer.claims.facts import Fact
from app.answer.measures import COUNT, PERCENT
from app.answer.quantities import Figure
from app.answer.reply import Computation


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


def borne_out(computation: Computation, facts: Sequence[Fact], question: Wording) -> Worked | None:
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
        fact = next((f for f in own if _is_value(f.stated, given.value, f.scales)), None)
        if fact is None:
            return None
        inputs.append(replace(given, citation=fact.line.source.number))
        found.append(fact)
    is_count = computation.expression.startswith("count(")
    return Worked(replace(computation, inputs=tuple(inputs)), found) if found or is_count else None


def _is_value(stated: object, value: float, scales: Iterable[float] = ()) -> bool:
    if not isinstance(stated, Figure):
        return False
    share = stated.number / 100 if stated.kind == PERCENT else stated.number
    readings = (stated.number, share, *(stated.value * scale for scale in (1, *scales)))
    return any(abs(abs(value) - reading) <= 1e-9 * reading for reading in readings)
