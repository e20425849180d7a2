"""The inputs of an answer from a table, each with the cells that it stands for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from uuid import UUID

from app.answer.cells import label_from, ranges_of
from app.answer.reply import ComputationInput
from app.answer.tabular.citing import RowSources
from app.answer.tabular.labels import Labelled
from app.answer.tabular.plans import Selection, Spot
from app.answer.tabular.wording import title_of
from app.answer.tabular.working import Outcome
from app.document.tables.laid import LaidRow
from app.store.database import Connection
from app.store.tables import get_numbered_rows
from app.tables.calls import MAX_TRACED

LaidRows = Mapping[tuple[UUID, int], LaidRow]
"""By table, and by their numbers there. A grid does not keep where its cells are."""


async def load_rows(connection: Connection, outcome: Outcome) -> LaidRows:
    """Read the rows that an outcome's inputs are in."""
    tables = {cell.matched.table.stored.id: cell.matched.table for cell in outcome.cells}
    wanted = [
        (table, [cell.holder for cell in outcome.cells if cell.matched.table.stored.id == id])
        for id, table in tables.items()
    ]
    if outcome.selection and not outcome.is_cell_by_cell:
        wanted = [(outcome.selection.matched.table, [*outcome.selection.rows[:MAX_TRACED]])]
    return {
        (table.stored.id, row.number): row
        for table, rows in wanted
        for row in await get_numbered_rows(connection, table.stored, _numbers(table, rows))
    }


def inputs_of(outcome: Outcome, sources: RowSources, laid: LaidRows) -> Iterator[ComputationInput]:
    """Yield the inputs, and note that their rows are cited."""
    if outcome.selection and not outcome.is_cell_by_cell:
        inputs = [_of_rows(outcome, outcome.selection, sources)]
    else:
        titles = {title_of(cell.matched.table) for cell in outcome.cells}
        inputs = [_of_cell(cell, sources, with_title=len(titles) > 1) for cell in outcome.cells]
    for given in inputs:
        assert given.table_id is not None
        rows = filter(None, [laid.get((given.table_id, number)) for number in given.rows])
        yield replace(given, ranges=ranges_of(rows, () if given.column is None else [given.column]))


def _of_rows(outcome: Outcome, selection: Selection, sources: RowSources) -> ComputationInput:
    table, count, column = selection.matched.table, len(selection.rows), selection.column
    number = sources.number_of(table, outcome.first_row)
    sources.widen(table, selection.rows[:MAX_TRACED])
    text = f"{count:,} 行" if selection.matched.asked.is_chinese else f"{count:,} rows"
    header = "" if column is None else table.headers[column].text
    label = label_from([table.stored.filename, table.grid.table.nearest_caption, header])
    rows = _numbers(table, selection.rows[:MAX_TRACED])
    return ComputationInput(text, count, number, table.stored.id, rows, column, "rows", label)


def _of_cell(cell: Spot, sources: RowSources, *, with_title: bool) -> ComputationInput:
    table = cell.matched.table
    place = (table.stored.id, _numbers(table, [cell.holder]), cell.column)
    names = cell.labels or (table.name_of(cell.row), table.headers[cell.column].text)
    label = label_from([*names, title_of(table) * with_title])
    number = sources.number_of(table, cell.holder)
    return ComputationInput(cell.text, float(cell.number or 0), number, *place, label=label)


def _numbers(table: Labelled, rows: Sequence[int]) -> tuple[int, ...]:
    """Return the numbers of a grid's rows as the table has them, its header rows included."""
    return tuple(row + table.grid.table.header_rows for row in rows)
