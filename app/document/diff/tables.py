"""Compare tables cell by cell, with rows and columns paired by what they hold."""

from collections.abc import Iterator
from dataclasses import replace

from app.document.diff.aligning import align
from app.document.diff.edits import edits_of
from app.document.diff.grids import Grid, Line, cell_key
from app.document.diff.model import Edit
from app.document.diff.pairing import similar_pairs
from app.document.diff.prose import read_cell
from app.document.diff.renumbering import Renumbering
from app.document.diff.rows import is_serial, pair_columns, pair_rows
from app.document.sentences import Range
from app.document.spans import shortened

_SHORT_CELL = 60  # characters; a longer cell is given by the words that differ, and not whole
_LABEL_LENGTH = 100
_SAMPLE_ROWS = 50  # by which a table is known


def diff_tables(
    old: list[Grid], new: list[Grid], renumbering: Renumbering, *, is_typeset: bool
) -> Iterator[Edit]:
    """Yield the edits of a section's tables. One that was added or removed is a single edit."""
    pairs = similar_pairs(
        *({n: _sample(grid) for n, grid in enumerate(side)} for side in (old, new))
    )
    removed = [grid for n, grid in enumerate(old) if n not in pairs.values()]
    for number, grid in enumerate(new):
        was = old[pairs[number]] if number in pairs else None
        if not was and (was := next((g for g in removed if _are_kin(g, grid)), None)):
            removed.remove(was)
        if was:
            yield from _diff_table(was, grid, renumbering, is_typeset)
        else:
            yield _added(grid.text[slice(*grid.span)], grid.span, grid.span)
    for grid in removed:
        yield _reversed(_added(grid.text[slice(*grid.span)], grid.span, grid.span))


def _sample(grid: Grid) -> str:
    lines = filter(None, (grid.header, *grid.rows[:_SAMPLE_ROWS]))
    return "".join("".join(text.split()) for line in lines for text in line.texts)


def _are_kin(old: Grid, new: Grid) -> bool:
    """Tell whether two tables share half of the names of their columns, or of their rows."""

    def names(grid: Grid) -> tuple[set[str], set[str]]:
        columns = grid.header.texts if grid.header else ()
        return {*columns} - {""}, {text for row in grid.rows for text in row.texts[:1]} - {""}

    shares = zip(names(old), names(new), strict=True)
    return any(was & now and 2 * len(was & now) >= min(len(was), len(now)) for was, now in shares)


def _diff_table(old: Grid, new: Grid, renumbering: Renumbering, is_typeset: bool) -> Iterator[Edit]:
    if bool(old.header) != bool(new.header):  # readers guess whether a first row is a header
        old, new = _with_header(old), _with_header(new)
    columns = pair_columns(old, new, is_typeset)
    kept = sorted(columns.items())
    if old.header and new.header:
        for n, o in kept:
            edits = _diff_cell(old, old.header, o, new, new.header, n, renumbering, is_typeset)
            yield from (replace(edit, column=_column_label(new, n)) for edit in edits)
    yield from (_reversed(_column(old, o)) for o in range(old.width) if o not in columns.values())
    yield from (_column(new, n) for n in range(new.width) if n not in columns)
    if len(kept) > 1 and kept[0] == (0, 0) and is_serial(old) and is_serial(new):
        del kept[0]
    rows = pair_rows(old, new, kept, is_typeset)
    old_first, new_first = int(is_serial(old)), int(is_serial(new))
    labels = _labels(old), _labels(new)
    for number, row in enumerate(new.rows):
        if number not in rows:
            yield replace(_row(new, row, new_first), new_columns=labels[1])
            continue
        was = old.rows[rows[number]]
        for n, o in kept:
            if was.texts[o] != row.texts[n]:
                for edit in _diff_cell(old, was, o, new, row, n, renumbering, is_typeset):
                    yield replace(
                        edit,
                        row=_row_label(row, new_first),
                        column=_column_label(new, n),
                        old_columns=labels[0],
                        new_columns=labels[1],
                    )
    taken = set(rows.values())
    for number, row in enumerate(old.rows):
        if number not in taken:
            yield replace(_reversed(_row(old, row, old_first)), old_columns=labels[0])


def _with_header(grid: Grid) -> Grid:
    return grid if grid.header else replace(grid, header=grid.rows[0], rows=grid.rows[1:])


def _diff_cell(
    old: Grid,
    was: Line,
    old_column: int,
    new: Grid,
    row: Line,
    new_column: int,
    renumbering: Renumbering,
    is_typeset: bool,
) -> list[Edit]:
    before, after = was.texts[old_column], row.texts[new_column]
    old_span, new_span = was.cell_span(old_column), row.cell_span(new_column)
    if cell_key(before, is_typeset) == cell_key(after, is_typeset):
        return []
    is_long = max(len(before), len(after)) > _SHORT_CELL
    if old_span and new_span and (is_long or renumbering):
        old_prose = read_cell(old.text, old_span, is_typeset=is_typeset)
        new_prose = read_cell(new.text, new_span, is_typeset=is_typeset)
        edits = edits_of(align(old_prose, new_prose), renumbering)
        if is_long or not edits:
            return [replace(edit, old_context=was.span, new_context=row.span) for edit in edits]
    before = old.text[slice(*old_span)] if old_span else before
    after = new.text[slice(*new_span)] if new_span else after
    return [Edit(before, after, old_span, new_span, was.span, row.span)]


def _row(grid: Grid, row: Line, first: int) -> Edit:
    words = grid.text[slice(*row.span)] if row.span else f"| {' | '.join(row.texts)} |"
    return replace(_added(words, row.span, row.span), row=_row_label(row, first))


def _column(grid: Grid, column: int) -> Edit:
    """Give a column as its cells, a line each. They are not together in the text, so no range."""
    lines = filter(None, (grid.header, *grid.rows))
    words = "\n".join(filter(None, (line.texts[column] for line in lines)))
    context = (grid.header or grid.rows[0]).span
    return replace(_added(words, None, context), column=_column_label(grid, column))


def _row_label(row: Line, first: int) -> str:
    return shortened(next(filter(None, (*row.texts[first:], *row.texts)), ""), _LABEL_LENGTH)


def _column_label(grid: Grid, column: int) -> str:
    return (grid.header.texts[column] if grid.header else "") or str(column + 1)


def _labels(grid: Grid) -> tuple[str, ...]:
    return tuple(_column_label(grid, column) for column in range(grid.width))


def _added(words: str, span: Range | None, context: Range | None) -> Edit:
    return Edit("", words, None, span, None, context)


def _reversed(added: Edit) -> Edit:
    return Edit(
        added.new, "", added.new_range, None, added.new_context, None, None, added.row, added.column
    )
