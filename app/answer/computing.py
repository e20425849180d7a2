"""Say how an answer was worked out: which calculation it gives, and where each figure is from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from pydantic import JsonValue

from app.answer.markers import MARKER, blank_code
from app.answer.quantities import figures
from app.answer.reply import Computation, ComputationInput
from app.answer.toolbox import Calculation, RowsUsed, Selected
from app.document.folding import squash
from app.search.results import Hit

FACTORS = (1, 2, 3, 4, 7, 12, 24, 60, 365, *(10**n for n in range(1, 10)))  # averages and units


def computation_of(
    answer: str, calculations: Sequence[Calculation], question: str, sources: Sequence[Hit]
) -> Computation | None:
    """Return the last calculation whose result the answer gives."""
    if not (candidates := [c for c in calculations if _is_given(answer, c)]):
        return None
    last, marked = candidates[-1], [int(number) for number in MARKER.findall(blank_code(answer))]

    def as_input(used: RowsUsed, text: str, value: float) -> ComputationInput:
        holders = used.sources_among(sources)
        number = min(holders, key=lambda number: number not in marked, default=None)
        return ComputationInput(
            text,
            value,
            number,
            used.table_id,
            tuple(used.rows),
            kind="rows",
            label=used.name,
            ranges=tuple(used.ranges),
        )

    if selected := last.selected:
        rows: JsonValue = [[*row] for row in selected.rows]
        is_one_value = len(selected.rows) == len(selected.columns) == 1
        drawn = tuple(as_input(used, used.description, used.count) for used in selected.used)
        return Computation(last.expression, selected.rows[0][0] if is_one_value else rows, drawn)
    earlier = calculations[: calculations.index(last)]
    chosen, inputs = _spelt_out(last, earlier), list[ComputationInput | None]()
    for operand in chosen.operands:
        if (query := _query_behind(float(operand), earlier)) and query.selected:
            text = f"{operand} = {query.expression}"
            used = query.selected.used[0]
            inputs.append(_as_result(as_input(used, text, float(operand)), used))
        else:
            inputs.append(_traced(operand, question, sources, marked))
    return Computation(chosen.expression, as_json(chosen.result), tuple(filter(None, inputs)))


def _as_result(rows: ComputationInput, used: RowsUsed) -> ComputationInput:
    """Make an input of a query's result. If that is one cell as it stands, name the cell."""
    cells = [cell for cell in used.cells if abs(cell.value) == rows.value]
    if len(cells) != 1:
        return replace(rows, kind="result")
    return replace(rows, kind="result", label=cells[0].label, ranges=(cells[0].span,))


def _query_behind(value: float, earlier: Sequence[Calculation]) -> Calculation | None:
    """Return the last query that gave a figure, unless that is a common factor."""
    giving = (c for c in reversed(earlier) if c.selected and value in _numbers(c.selected))
    return None if value in FACTORS else next(giving, None)


def _numbers(selected: Selected) -> list[float]:
    values = (value for row in selected.rows for value in row)
    return [abs(v) for v in values if isinstance(v, int | float) and not isinstance(v, bool)]


def _is_given(answer: str, calculation: Calculation) -> bool:
    if not (selected := calculation.selected):
        return _states(answer, float(calculation.result))
    said = squash(answer)
    texts = (squash(value) for row in selected.rows for value in row if isinstance(value, str))
    numbers = _numbers(selected)
    return any(_states(answer, n) for n in numbers) or any(t and t in said for t in texts)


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


def as_json(result: str) -> int | float | str:
    """Return a number, unless that would lose digits."""
    if Decimal(repr(float(result))) != Decimal(result):
        return result
    return float(result) if "." in result else int(result)
