"""Say how an answer was worked out: which calculation it gives, and where each figure is from."""

import re
from collections.abc import Sequence
from decimal import Decimal

from app.answer.markers import MARKER, blank_code
from app.answer.quantities import figures
from app.answer.reply import Computation, ComputationInput
from app.answer.toolbox import Calculation
from app.search.results import Hit

FACTORS = (1, 2, 3, 4, 7, 12, 24, 60, 365, *(10**n for n in range(1, 10)))  # averages and units


def computation_of(
    answer: str, calculations: Sequence[Calculation], question: str, sources: Sequence[Hit]
) -> Computation | None:
    """Return the last calculation whose result the answer gives."""
    if not (candidates := [c for c in calculations if _states(answer, float(c.result))]):
        return None
    chosen = _spelt_out(candidates[-1], calculations[: calculations.index(candidates[-1])])
    marked = [int(number) for number in MARKER.findall(blank_code(answer))]
    inputs = [_traced(operand, question, sources, marked) for operand in chosen.operands]
    return Computation(chosen.expression, _as_json(chosen.result), tuple(filter(None, inputs)))


def _states(answer: str, result: float) -> bool:
    """Tell whether the answer has the result, perhaps rounded, or as a percentage."""
    stated = figures(MARKER.sub("", answer))
    return any(f.rounds(result * scale) for f in stated for scale in (1, 100, f.scale))


def _spelt_out(calculation: Calculation, earlier: Sequence[Calculation]) -> Calculation:
    """Put the expressions of earlier calculations in the place of their results."""
    expression, operands = calculation.expression, list(calculation.operands)
    for step in reversed(earlier):
        if step.operands and step.result in operands and step.result not in step.operands:
            whole = rf"(?<![\d.]){re.escape(step.result)}(?![\d.])"
            expression = f"({step.expression})".join(re.split(whole, expression))
            operands = [*step.operands, *(each for each in operands if each != step.result)]
    return Calculation(expression, calculation.result, [*dict.fromkeys(operands)])


def _traced(
    operand: str, question: str, sources: Sequence[Hit], marked: Sequence[int]
) -> ComputationInput | None:
    """Look in the sources that the answer marks, in the question, and then in the other sources.

    A common factor, such as the 100 of a percentage, is no input unless the first two have it.
    """
    value = float(operand)
    texts = {
        n: f"{hit.chunk.header or ''}\n{hit.chunk.content}" for n, hit in enumerate(sources, 1)
    }
    places = [*((n, texts[n]) for n in marked if n in texts), (None, question)]
    if value not in FACTORS or not marked:
        places += texts.items()
    for number, text in places:
        if written := _written(value, text):
            return ComputationInput(written, value, number)
    return None if value in FACTORS else ComputationInput(operand, value, None)


def _written(value: float, text: str) -> str | None:
    """Return a figure as the text has it, if it does."""
    return next(
        (figure.text for figure in figures(text) if value in (figure.number, figure.value)), None
    )


def _as_json(result: str) -> int | float | str:
    """Return a number, unless that would lose digits."""
    if Decimal(repr(float(result))) != Decimal(result):
        return result
    return float(result) if "." in result else int(result)
