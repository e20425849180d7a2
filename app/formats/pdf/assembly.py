"""Write what was found as the shared blocks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from app.document import blocks
from app.document.blocks import Block, Cell, Item, Row
from app.document.spans import NOWHERE, Place, Span, Text, characters
from app.document.tables.building import titled_table
from app.document.writer import as_shown
from app.formats.pdf.elements import Figure, Passage, Table, TableCell, TableRow, Title, Unit
from app.formats.pdf.geometry import enclose
from app.formats.pdf.layout.contents import read_entries
from app.formats.pdf.layout.doubts import doubt_about
from app.formats.pdf.layout.lists import is_list_item, list_item, list_levels
from app.formats.pdf.lines import Line, mended, running_text
from app.formats.pdf.mending import Mender, is_cjk

# Both follow from how type is set, and were not fitted.
_SHORT_BY = 3  # times the type size: a cell's line that leaves this much room did not wrap
_MAX_INDENT = 80  # spaces before a line of code: a terminal's width


def assemble(units: Sequence[Unit], images: Mapping[int, str], mender: Mender) -> Iterator[Block]:
    """Yield the blocks that the units make, with neighbouring list items as one list.

    ``images`` holds the id of each figure's image, by the figure's index among the units.
    """
    for listed, group in groupby(enumerate(units), key=lambda pair: is_list_item(pair[1])):
        if listed:
            yield _list([unit for _, unit in group if isinstance(unit, Passage)], mender)
        else:
            for n, unit in group:
                yield from (
                    _table(unit, mender)
                    if isinstance(unit, Table)
                    else [_block(unit, images.get(n), mender)]
                )


def _table(table: Table, mender: Mender) -> list[Block]:
    made = titled_table([_row(row, mender) for row in table.rows], table.header_rows)
    doubt = doubt_about(table)
    return [replace(b, doubt=doubt) if doubt and isinstance(b, blocks.Table) else b for b in made]


def _row(row: TableRow, mender: Mender) -> Row:
    """Make a row without its empty cells, so that a double border makes no columns."""
    shown = row.page.frame.shown
    cells = [
        Cell(
            _cell_text(cell, mender),
            cell.column,
            cell.row_span,
            cell.column_span,
            box=shown(cell.rect),
        )
        for cell in row.cells
        if cell.lines or cell.rest
    ]
    return Row(cells, row.page.place(row.rect))


def _cell_text(cell: TableCell, mender: Mender) -> Text:
    """Join a cell's lines, with a space after a Chinese one that its author ended early.

    The lines on a later page than their row keep their own place.
    """
    lines = cell.every_line
    if len(lines) == 1 and not cell.rest:
        return lines[0].marked or lines[0].text
    places = [NOWHERE] * len(cell.lines) + [at for at, part in cell.rest for _ in part.lines]
    widest = max(line.rect.width for line in lines)
    spans: list[Span] = []
    for line, own, place in zip(lines, mended(lines, mender), places, strict=True):
        spans += own if place is NOWHERE else _placed(own, place)
        if line.rect.width < widest - _SHORT_BY * line.size and is_cjk(line.text[-1]):
            spans.append(Span(" "))
    is_plain = not cell.rest and not any(line.marked for line in lines)
    return characters(spans) if is_plain else tuple(spans)


def _block(unit: Passage | Figure | Title, image: str | None, mender: Mender) -> Block:
    if isinstance(unit, Title):
        return blocks.heading(_placed(unit.spans, unit.page.place(unit.rect)), unit.level)
    if isinstance(unit, Figure):
        return _figure(unit, image, mender)
    if unit.texts[0].in_contents:
        return _contents(unit)
    return _listing(unit) if unit.is_code else blocks.paragraph(_spans(unit, mender))


def _figure(figure: Figure, image: str | None, mender: Mender) -> Block:
    """Make a figure's block: its image and caption, then each line of text inside a drawing."""
    place = figure.page.place(enclose([figure.rect, *(line.rect for line in figure.caption)]))
    block = blocks.figure(image, place, caption=running_text(figure.caption, mender))
    labels = (_placed(line.spans, figure.page.place(line.rect)) for line in figure.labels)
    return replace(block, lines=(*block.lines, *labels))


def _placed(spans: Iterable[Span], place: Place) -> list[Span]:
    return [Span(span.text, place, span.marks) for span in spans]


def _spans(passage: Passage, mender: Mender) -> list[Span]:
    lines = [text.line for text in passage.texts]
    places = [text.column.page.place(text.line.rect) for text in passage.texts]
    if not any(line.marked for line in lines):
        return list(map(Span, mender.pieces([line.text for line in lines]), places))
    placed = zip(mended(lines, mender), places, strict=True)
    return [span for spans, place in placed for span in _placed(spans, place)]


def _list(items: Sequence[Passage], mender: Mender) -> Block:
    levelled = zip(items, list_levels(items), strict=True)
    return blocks.List(tuple(list_item(_spans(item, mender), level) for item, level in levelled))


def _contents(passage: Passage) -> Block:
    """Make a list of a contents page's entries, each with its row of dots cut short."""
    items = []
    for entry in read_entries(passage.texts):
        first = entry.lines[0]
        place = first.page.place(enclose(t.rect for t in entry.lines if t.column is first.column))
        reference = f" … {entry.reference}" if entry.reference else ""
        items.append(Item(_placed([*entry.spans, Span(reference)], place)))
    return blocks.List(tuple(items))


def _listing(passage: Passage) -> Block:
    margins = {
        text.column: text.rect.left for text in sorted(passage.texts, key=lambda t: -t.rect.left)
    }
    spans = [
        Span(_code_line(text.line, margins[text.column]) + "\n", text.place)
        for text in passage.texts
    ]
    return blocks.code(spans)


def _code_line(line: Line, margin: float) -> str:
    """Return the line with its indent in spaces, and its marks spelt, since code takes none."""
    first = line.runs[0]
    width = first.rect.width / len(first.text) if first.style.mono else line.size / 2
    return " " * min(round((line.rect.left - margin) / max(width, 1)), _MAX_INDENT) + as_shown(
        line.spans
    )
