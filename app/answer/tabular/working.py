"""Carry a plan out: its result, its unit, and the cells behind it. Pure."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from app.answer.tabular.atoms import SYNONYM
from app.answer.tabular.grammar import BY_NAME, Gives, Operation, Takes
from app.answer.tabular.plans import Plan, Selection, Spot
from app.document.tables.units import CURRENCY, MONEY, power_of, unit_in
from app.document.tables.values import unit_of

MAX_CITED = 12  # cells; more are given as rows
SIGNIFICANT = 3  # digits of a small quotient; a larger one has two decimals

_CHANGE = BY_NAME["Change"]
_SCALED = re.compile(
    rf"(?:(?P<before>{MONEY}) in )?(?P<scale>thousand|million|billion)s?(?: of (?P<after>[^,]+))?",
    re.I,
)
_PER_UNIT = re.compile(
    r"\bper\b|\bEPS\b|每股|(?<![\d ])%|^\W*%| % of|percent|\brat(?:e|io)\b|margin|率"
    r"|number of|headcount|employees|人数|数量",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Outcome:
    operation: Operation
    cells: Sequence[Spot]  # that went into it; of a count, none
    selection: Selection | None = None
    number: Decimal | None = None
    shown: str = ""  # the result, with its unit
    chosen: Sequence[Spot] = ()  # the greatest or the least; several, in a tie
    skipped: int = 0  # cells of a selection that hold words

    @property
    def first_row(self) -> int | None:
        """The row that is cited for a selection: the one chosen, or else its first."""
        rows = self.selection.rows if self.selection else ()
        return self.chosen[0].holder if self.chosen else next(iter(rows), None)

    @property
    def is_cell_by_cell(self) -> bool:
        """Whether its working gives each figure, and not only which rows they are in."""
        is_few = 0 < len(self.cells) <= MAX_CITED and self.operation.gives is not Gives.INPUTS
        return self.selection is None or is_few

    @property
    def key(self) -> Hashable:
        """The same for two outcomes that give one answer."""
        if self.number is not None:
            return abs(self.number)
        return tuple(abs(cell.number) if cell.number else cell.text for cell in self.cells)


def work_out(plan: Plan) -> Outcome | None:
    """Return None if it cannot be done: a division by zero, or figures in different units."""
    operation = plan.operation
    if isinstance(plan.inputs, Selection):
        return _of_rows(operation, plan.inputs)
    cells = plan.inputs
    if operation.gives is Gives.INPUTS:
        return Outcome(operation, cells, shown="; ".join(with_unit(c.text, unit(c)) for c in cells))
    if "{n}" in operation.formula and any(map(_spans_years, cells)):
        return None
    units = {unit(cell) for cell in cells} - {""}
    if operation.takes is Takes.EARLIER_AND_LATER and units == {"%"}:
        operation = _CHANGE  # a rate changes by points
    is_quotient = operation.gives in (Gives.PERCENT, Gives.NUMBER)
    if len({"%" in each for each in units}) > 1 or (len(units) > 1 and not is_quotient):
        return None
    return _computed(operation, cells, None, min(units, default=""))


def _spans_years(cell: Spot) -> bool:
    """Tell a column such as 2021–2022, which an average of years cannot count as one."""
    header = cell.matched.table.headers[cell.column]
    return sum(kind == "year" for kind, _ in header.periods()) > 1 and "/" not in header.text


def _of_rows(operation: Operation, selection: Selection) -> Outcome | None:
    matched, rows, column = selection.matched, selection.rows, selection.column
    grid = matched.table.grid
    if not grid.table.is_whole:
        return None
    if operation.gives is Gives.NUMBER:
        count = len(rows if column is None else {grid.texts[column][row] for row in rows} - {""})
        return Outcome(operation, (), selection, Decimal(count), f"{count:,}")
    assert column is not None
    if operation.gives is Gives.INPUTS:
        texts, is_named = grid.texts[column], selection.named_by is not None
        different = {row if is_named else texts[row]: row for row in rows if texts[row]}
        if not different and any((row, column) in grid.struck for row in rows):
            return None
        return Outcome(operation, [Spot(matched, r, column) for r in different.values()], selection)
    is_choice = operation.gives is Gives.ONE_INPUT
    holders = sorted({grid.merged_from.get((r, column), r) for r in rows}) if is_choice else rows
    spots = [Spot(matched, r, column) for r in holders if grid.number_at(r, column) is not None]
    in_unit = next(filter(None, map(unit, spots[:20])), "")
    if not (outcome := _computed(operation, spots, selection, in_unit) if spots else None):
        return None
    if is_choice and matched.asked.asks_which and not _wins_either_way(outcome, selection):
        return None
    return replace(outcome, skipped=sum(isinstance(grid.values[column][r], str) for r in rows))


def _wins_either_way(outcome: Outcome, selection: Selection) -> bool:
    """Tell whether "which region is highest?" is the same for one row as for its rows together."""
    assert selection.named_by is not None
    names, sums = selection.matched.table.grid.texts[selection.named_by], dict[str, Decimal]()
    for cell, number in zip(outcome.cells, operands(outcome), strict=True):
        sums[names[cell.row]] = sums.get(names[cell.row], Decimal()) + number
    return sums[names[outcome.chosen[0].row]] == outcome.operation.compute([*sums.values()])


def operands(outcome: Outcome) -> list[Decimal]:
    """Return its cells' numbers. Costs that are all in brackets grow, and rank, by their size."""
    cells, operation = outcome.cells, outcome.operation
    numbers = [cell.number or Decimal() for cell in cells]
    is_compared = operation.takes is Takes.EARLIER_AND_LATER or operation.gives is Gives.ONE_INPUT
    is_cost = cells and SYNONYM + "cost" in cells[0].matched.asked.by_key
    return [*map(abs, numbers)] if is_compared and is_cost and max(numbers) <= 0 else numbers


def _computed(
    operation: Operation, cells: Sequence[Spot], selection: Selection | None, in_unit: str
) -> Outcome | None:
    outcome = Outcome(operation, cells, selection)
    numbers = operands(outcome)
    try:
        number = operation.compute(numbers)
        if operation.gives is Gives.ONE_INPUT:
            chosen = [cell for cell, own in zip(cells, numbers, strict=True) if own == number]
            shown = with_unit(chosen[0].text, unit(chosen[0]))
            return replace(outcome, number=number, shown=shown, chosen=chosen)
        is_amount = operation.gives is Gives.AMOUNT
        number = _rounded(number, max(map(_decimals, cells)) if is_amount else 0)
    except ArithmeticError:
        return None
    in_unit = {Gives.PERCENT: "%", Gives.NUMBER: ""}.get(operation.gives, in_unit)
    if in_unit == "%" and is_amount and operation.takes is not Takes.MANY:
        in_unit = "个百分点" if cells[0].matched.asked.is_chinese else "percentage points"
    return replace(outcome, number=number, shown=with_unit(f"{number:,f}", in_unit))


def _decimals(cell: Spot) -> int:
    """Return how many a cell has, as it is written or as a workbook holds it."""
    written = re.search(r"\.(\d+)\W*$", cell.text)
    held = -int((cell.number or Decimal()).as_tuple().exponent)
    return max(held, len(written[1]) if written else 0)


def _rounded(number: Decimal, own: int) -> Decimal:
    """Round a quotient. A sum or a difference keeps its inputs' ``own`` decimals, and is exact."""
    places = max(2, own, SIGNIFICANT - 1 - number.adjusted() if number else 0)
    short = number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP).normalize()
    return short + Decimal(0).scaleb(-own)


def unit(cell: Spot) -> str:
    """Return a cell's own unit, or else its column's. A rate is not in its table's thousands."""
    if cell.number is None:
        return ""
    grid = cell.matched.table.grid
    own = unit_of(cell.text) or ""
    shared = grid.table.columns[cell.column].unit or grid.table.unit or ""
    name = f"{grid.groups[cell.row]} {cell.matched.table.name_of(cell.row)}"
    is_sign = bool(re.fullmatch(CURRENCY, own))
    if power_of(cell.text) and power_of(shared):  # its number is in the column's unit
        return shared
    if (own and not is_sign) or re.search(r"[a-z万亿]", cell.text, re.IGNORECASE):
        return own
    if of_its_row := unit_in(cell.matched.table.name_of(cell.row)):
        return of_its_row
    if _PER_UNIT.search(name) and not re.fullmatch(rf"{CURRENCY}|%", shared):
        return own
    return "%" if shared.lower() == "percent" else shared or own


def with_unit(figure: str, in_unit: str) -> str:
    """Write 9,283 in "millions of CHF" as "9,283 million CHF", and 5 in "$" as "$5"."""
    if not (in_unit and any(map(str.isdigit, figure))) or in_unit in figure or power_of(figure):
        return figure
    money = in_unit
    if scaled := _SCALED.match(in_unit):
        figure, money = (
            f"{figure} {scaled['scale'].lower()}",
            scaled["before"] or scaled["after"] or "",
        )
    if not money or (re.search(CURRENCY, figure) and re.fullmatch(MONEY, money, re.IGNORECASE)):
        return figure
    if money in "$¥€£":
        return f"-{money}{figure[1:]}" if figure.startswith("-") else money + figure
    return figure + money if money == "%" else f"{figure} {money}"
