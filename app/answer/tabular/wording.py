"""Write an outcome as an answer that shows its working. Pure."""

from collections.abc import Callable, Sequence

from app.answer.declining import cut_note
from app.answer.markers import disarm
from app.answer.tabular.grammar import LOOKUP, Gives
from app.answer.tabular.labels import Labelled
from app.answer.tabular.plans import Selection, Spot
from app.answer.tabular.working import MAX_CITED, Outcome, operands, unit, with_unit
from app.document.spans import one_line, shortened
from app.document.tree import PATH_SEPARATOR

MAX_LISTED = 30
MAX_LABEL = 90  # characters
MAX_ITEM = 200

Marker = Callable[[Labelled, int | None], int]
"""Gives the number of the source that holds a row of a table."""


def short_answer(outcome: Outcome, *, asks_which: bool) -> str | None:
    if outcome.chosen and asks_which:
        return "; ".join(dict.fromkeys(_name(cell, outcome) for cell in outcome.chosen[:MAX_CITED]))
    lone = outcome.cells[0].text if len(outcome.cells) == 1 else ""
    return shortened(outcome.shown or lone, MAX_ITEM) or None


def expression(outcome: Outcome) -> str:
    """Return the formula with its figures in it; or, of many rows, which those are."""
    selection, formula = outcome.selection, outcome.operation.formula
    if selection and not outcome.is_cell_by_cell:
        rows = _rows_in_words(selection, chinese=selection.matched.asked.is_chinese)
        return formula.format(all=rows, sum=f"sum({rows})", n=len(outcome.cells))
    numbers = operands(outcome)
    texts = [f"(−{-number:,f})" if number < 0 else f"{number:,f}" for number in numbers]
    if numbers and numbers[0] < 0:
        formula = formula.replace("/ {0}", "/ |{0}|")
    return formula.format(*texts, all=", ".join(texts), sum=" + ".join(texts), n=len(texts))


def answer_text(outcome: Outcome, marker: Marker, *, chinese: bool) -> str:
    colon = "：" if chinese else ": "
    cells, selection, operation = outcome.cells, outcome.selection, outcome.operation
    if operation is LOOKUP and len(cells) == 1:
        (cell,) = cells
        value = f"**{_said(outcome.shown, MAX_ITEM * 3)}**{_shared(cell, chinese=chinese)}"
        labels = _joined([*cell.labels, title_of(cell.matched.table)])
        numbers = dict.fromkeys(marker(cell.matched.table, row) for row in (cell.holder, cell.row))
        return f"{value} {''.join(f'[{number}]' for number in numbers)}\n\n{labels}"
    name = operation.chinese if chinese else operation.name
    if selection:
        return "\n\n".join(_of_rows(outcome, selection, f"{name}{colon}", marker, chinese=chinese))
    described = [[*cell.labels, title_of(cell.matched.table)] for cell in cells]
    shared = [label for label in described[0] if all(label in own for own in described)]
    lines = [
        f"- {_joined([label for label in own if label not in shared])}{colon}"
        f"{_said(with_unit(cell.text, unit(cell)))} [{marker(cell.matched.table, cell.holder)}]"
        for cell, own in zip(cells, described, strict=True)
    ]
    head = "" if operation is LOOKUP else f"{name}{colon}**{_result(outcome)}**"
    return "\n\n".join(filter(None, (head, _joined(shared), "\n".join(lines))))


def _of_rows(
    outcome: Outcome, selection: Selection, opening: str, marker: Marker, *, chinese: bool
) -> list[str]:
    table, count, first = selection.matched.table, len(selection.rows), outcome.first_row
    rows = _said(_rows_in_words(selection, chinese=chinese), MAX_ITEM * 2)
    title, height = _said(title_of(table, or_file=True)), len(table.body)
    working = f"{title}: {rows}, {count:,} of {height:,} rows"
    if chinese:
        working = f"{title}：{rows}；{height:,} 行中的 {count:,} 行"
    if outcome.operation.gives is not Gives.INPUTS:
        noun = (
            " 条"
            if chinese and outcome.operation.gives is Gives.NUMBER and selection.column is None
            else ""
        )
        return [f"{opening}**{_result(outcome)}**{noun} [{marker(table, first)}]", working]
    listed = outcome.cells[:MAX_LISTED]
    items = [f"- {_item(cell, selection)} [{marker(table, cell.row)}]" for cell in listed]
    cut = [cut_note(len(listed), len(outcome.cells), in_chinese=chinese)] * is_cut(outcome)
    none = f"{'没有符合条件的行。' if chinese else 'No row matches.'} [{marker(table, first)}]"
    return ["\n".join(items) or none, *cut, working]


def is_cut(outcome: Outcome) -> bool:
    return outcome.operation.gives is Gives.INPUTS and len(outcome.cells) > MAX_LISTED


def _item(cell: Spot, selection: Selection) -> str:
    names = [] if selection.named_by is None else [cell.matched.table.name_of(cell.row)]
    return ": ".join(_said(text, MAX_ITEM) for text in (*names, cell.text))


def _result(outcome: Outcome) -> str:
    if not outcome.chosen:
        return _said(outcome.shown)
    return _said(f"{outcome.shown} ({short_answer(outcome, asks_which=True)})", MAX_ITEM)


def _name(cell: Spot, outcome: Outcome) -> str:
    """Return what tells a cell from the others that it was chosen among."""
    if outcome.selection and outcome.selection.named_by is not None:
        return cell.matched.table.grid.texts[outcome.selection.named_by][cell.row]
    own = [x for x in cell.labels if not all(x in other.labels for other in outcome.cells)]
    return " · ".join(own) or title_of(cell.matched.table)


def _rows_in_words(selection: Selection, *, chinese: bool) -> str:
    column = selection.column
    subject = "" if column is None else selection.matched.table.headers[column].text
    conditions = [condition.wording for condition in selection.conditions]
    if chinese:
        return "，".join(filter(None, (subject, " 且 ".join(conditions) or "所有行")))
    where = f"rows where {' and '.join(conditions)}" if conditions else "all rows"
    return f"{subject} of {where}" if subject else where


def _shared(cell: Spot, *, chinese: bool) -> str:
    """Say so if an amount is merged over several rows."""
    merged = cell.matched.table.grid.merged_from
    is_merged = cell.holder != cell.row or merged.get((cell.row + 1, cell.column)) == cell.row
    if not is_merged or cell.number is None:
        return ""
    return "（多行共用）" if chinese else " (shared with other rows)"


def title_of(table: Labelled, *, or_file: bool = False) -> str:
    """Return the line of the caption that is nearest to the table, or else its section."""
    caption = table.grid.table.nearest_caption
    section = table.stored.node_path.rpartition(PATH_SEPARATOR)[2]
    return caption or (table.stored.filename if or_file and table.stored.sheet else section)


def _joined(labels: Sequence[str]) -> str:
    return " · ".join(_said(label) for label in labels if label)


def _said(text: str, length: int = MAX_LABEL) -> str:
    return disarm(shortened(one_line(text), length)).replace("*", "\\*")
