"""Answer a question from tables, or say that it could not be worked out."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pydantic import JsonValue

from app.answer.computing import as_json
from app.answer.context import Context
from app.answer.declining import STRUCK_OUT, Refusal, cut_note, not_worked_out
from app.answer.drafting import Draft
from app.answer.evidence import Evidence
from app.answer.markers import disarm
from app.answer.reply import Computation, Text
from app.answer.tabular import wording
from app.answer.tabular.choosing import Choice, choose
from app.answer.tabular.citing import Row, RowSources
from app.answer.tabular.follow_ups import as_last_asked
from app.answer.tabular.gathering import Tables, as_seen
from app.answer.tabular.grammar import LOOKUP, Gives
from app.answer.tabular.inputs import LaidRows, inputs_of, load_rows
from app.answer.tabular.labels import Labelled
from app.answer.tabular.plans import Selection
from app.answer.tabular.working import Outcome
from app.document.spans import shortened
from app.errors import Notice

MAX_QUESTION = 300  # characters; a longer one is not about a cell
SHOWN_ROWS = 8  # of a table that could not be worked from
SHOWN_COLUMNS = 10
SHOWN_CELL = 60  # characters

_OF_THE_TEXT = ("code_not_found", "phrase_not_found")  # which may be cut, where its table is not
_NOT_IN_TEXT = Notice(
    "row_not_in_text",
    "The row is past those that max_rows let into the text, so its table's header is cited.",
)


@dataclass(frozen=True, slots=True)
class TableReading:
    """What the tables make of a question, and sources that hold the rows in question."""

    choice: Choice
    rows: RowSources
    context: Context
    laid: LaidRows

    def write(self, draft: Draft) -> Text:
        """Write the whole of an empty draft from the outcome."""
        outcome, asked = self.choice.outcome, self.choice.plan.matched.asked
        assert outcome is not None
        text = wording.answer_text(outcome, self.rows.number_of, chinese=asked.is_chinese)
        draft.short_answer = wording.short_answer(outcome, asks_which=asked.asks_which)
        if outcome.operation is not LOOKUP:
            inputs = tuple(inputs_of(outcome, self.rows, self.laid))
            draft.computation = Computation(wording.expression(outcome), _result(outcome), inputs)
        if outcome.skipped:
            message = f"Cells that hold words, and no figure, were left out: {outcome.skipped}."
            draft.notices.append(Notice("cells_untyped", message))
        draft.notices[:] = (n for n in draft.notices if n.code not in _OF_THE_TEXT)
        if wording.is_cut(outcome):
            note = cut_note(wording.MAX_LISTED, len(outcome.cells))
            draft.notices.append(Notice("table_cut", note))
        grid = self.choice.plan.matched.table.grid
        if any(cell.holder >= len(grid.spans) for cell in outcome.chosen or outcome.cells[:1]):
            draft.notices.append(_NOT_IN_TEXT)
        draft.citations = self.rows.citations()
        return draft.add(text)

    def refusal(self) -> Refusal:
        """Show the rows that came nearest, and cite nothing."""
        choice, matched = self.choice, self.choice.plan.matched
        table, shown = matched.table, _shown_rows(choice)
        self.rows.number_of(table, shown[0])
        self.rows.widen(table, shown)
        reason = (
            "Its figures do not allow it: one is missing, or their units or their groups differ."
        )
        if not table.grid.table.is_whole:
            reason = "The table has more rows than were read."
        elif choice.unexplained:
            words = ", ".join(f"“{word}”" for word in choice.unexplained)
            reason = f"No row, column or operation accounts for {words}."
        elif choice.is_tied:
            reason = "No one reading fits best. Name the row, the column and the period."
        markdown = _as_markdown(table, shown, chinese=matched.asked.is_chinese)
        refusal = not_worked_out(matched.asked.text, reason, markdown, self.rows.citations()[0])
        return replace(refusal, reason=STRUCK_OUT) if _is_struck(choice) else refusal


async def read_tables(tables: Tables, evidence: Evidence) -> TableReading | None:
    """Return None if no table has a label that the question names."""
    if len(evidence.question) > MAX_QUESTION or not (near := await tables.near(evidence)):
        return None

    def chosen() -> Choice | None:
        seen = partial(as_seen, evidence=evidence)
        asked = as_last_asked(evidence.turns or [evidence.question], near, seen, tables.dictionary)
        return choose(asked, [seen(asked, table) for table in near])

    if (choice := await asyncio.to_thread(chosen)) is None:
        return None
    rows = RowSources(list(evidence.context.sources))
    assert evidence.scope is not None
    if not await rows.add(tables.database, evidence.scope, list(_rows_to_cite(choice))):
        return None
    outcome, context = choice.outcome, replace(evidence.context, sources=tuple(rows.sources))
    laid: LaidRows = {}
    if outcome and outcome.operation is not LOOKUP:  # a look-up has no inputs to place
        laid = await tables.database.run(partial(load_rows, outcome=outcome))
    return TableReading(choice, rows, context, laid)


def _rows_to_cite(choice: Choice) -> Iterator[Row]:
    table = choice.plan.matched.table
    if (outcome := choice.outcome) is None:
        yield table, _shown_rows(choice)[0]
        return
    if outcome.selection:
        yield table, outcome.first_row
    if outcome.operation.gives is Gives.INPUTS or outcome.is_cell_by_cell:
        for cell in outcome.cells[: wording.MAX_LISTED]:
            yield from ((cell.matched.table, row) for row in (cell.holder, cell.row))


def asks_for_struck_cells(choice: Choice) -> bool:
    """Tell whether every cell that a question has been matched to is wholly struck."""
    inputs, grid = choice.plan.inputs, choice.plan.matched.table.grid
    if isinstance(inputs, Selection):
        cells = [(row, inputs.column or 0) for row in inputs.rows]
    else:
        cells = [(cell.row, cell.column) for cell in inputs]
    return bool(cells) and all((r, c) in grid.struck and not grid.texts[c][r] for r, c in cells)


def _is_struck(choice: Choice) -> bool:
    """Tell whether the one row that is asked about has a cell that is wholly struck."""
    inputs, grid = choice.plan.inputs, choice.plan.matched.table.grid
    rows = {*inputs.rows} if isinstance(inputs, Selection) else {cell.row for cell in inputs}
    is_in_row = any(rows == {row} and not grid.texts[column][row] for row, column in grid.struck)
    return is_in_row or asks_for_struck_cells(choice)


def _result(outcome: Outcome) -> JsonValue:
    if outcome.number is None:
        return [cell.text for cell in outcome.cells[: wording.MAX_LISTED]]
    return as_json(f"{outcome.number:f}")


def _shown_rows(choice: Choice) -> Sequence[int]:
    """Return a few rows, around the one that fits the question best."""
    inputs, height = choice.plan.inputs, choice.plan.matched.table.grid.height
    if isinstance(inputs, Selection):
        return inputs.rows[:SHOWN_ROWS] or range(min(SHOWN_ROWS, height))
    first = max(min(inputs[0].row - SHOWN_ROWS // 4, height - SHOWN_ROWS), 0)
    return range(first, min(first + SHOWN_ROWS, height))


def _as_markdown(table: Labelled, rows: Sequence[int], *, chinese: bool) -> str:
    grid = table.grid
    columns = range(min(len(table.headers), SHOWN_COLUMNS))
    lines = [
        [table.headers[column].text for column in columns],
        ["---"] * len(columns),
        *([grid.struck.get((row, n), grid.texts[n][row]) for n in columns] for row in rows),
    ]
    cells = ((shortened(text, SHOWN_CELL).replace("|", "\\|") for text in line) for line in lines)
    parts = [grid.table.title, "\n".join(f"| {' | '.join(line)} |" for line in cells)]
    if len(rows) < grid.height:
        parts.append(cut_note(len(rows), grid.height, in_chinese=chinese))
    return disarm("\n\n".join(filter(None, parts)))
