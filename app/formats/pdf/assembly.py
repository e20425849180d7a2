"""Write what was found as the shared blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from app.document import blocks
from app.document.blocks import Block, Item, Row
from app.document.spans import Span
from app.document.tables.building import table
from app.formats.lists import typed_item
from app.formats.pdf.elements import Figure, Passage, Table, Title, Unit
from app.formats.pdf.geometry import enclose
from app.formats.pdf.layout.contents import read_entries
from app.formats.pdf.lines import Line
from app.formats.pdf.markers import BULLET, is_item
from app.formats.pdf.mending import Mender


def assemble(units: Sequence[Unit], images: Mapping[int, str], mender: Mender) -> Iterator[Block]:
    """``images`` holds the id of each figure's image, by the figure's index among the units."""
    for listed, group in groupby(enumerate(units), key=lambda pair: _is_list_item(pair[1])):
        if listed:
            yield _list([unit for _, unit in group if isinstance(unit, Passage)], mender)
        else:
            yield from (_block(unit, images.get(n), mender) for n, unit in group)


def _is_list_item(unit: Unit) -> bool:
    if not isinstance(unit, Passage) or unit.is_code or unit.texts[0].in_contents:
        return False
    return is_item(unit.text)


def _block(unit: Unit, image: str | None, mender: Mender) -> Block:
    if isinstance(unit, Title):
        return blocks.heading(unit.text, unit.level, unit.page.place(unit.rect))
    if isinstance(unit, Table):
        return table([Row.of(row.cells, row.place) for row in unit.rows])
    if isinstance(unit, Figure):
        return _figure(unit, image, mender)
    if unit.texts[0].in_contents:
        return _contents(unit)
    return _listing(unit) if unit.is_code else blocks.paragraph(_spans(unit, mender))


def _figure(figure: Figure, image: str | None, mender: Mender) -> Block:
    """The image with its caption, and then a span for each line of text inside a drawing."""
    place = figure.page.place(enclose([figure.rect, *(line.rect for line in figure.caption)]))
    block = blocks.figure(image, place, caption=mender.join([line.text for line in figure.caption]))
    labels = ([Span(line.text, figure.page.place(line.rect))] for line in figure.labels)
    return replace(block, lines=(*block.lines, *labels))


def _spans(passage: Passage, mender: Mender) -> list[Span]:
    pieces = mender.pieces([text.line.text for text in passage.texts])
    return [Span(piece, text.place) for piece, text in zip(pieces, passage.texts, strict=True)]


def _list(items: Sequence[Passage], mender: Mender) -> Block:
    written = []
    indents: list[float] = []
    for item in items:
        first = item.texts[0]
        indent = first.rect.left - first.column.left
        indents = [outer for outer in indents if outer < indent - first.line.size] + [indent]
        opening, *rest = _spans(item, mender)
        bullet = BULLET.match(opening.text)
        # A star may be a footnote's mark, and is a Markdown bullet as it stands.
        plain = bullet and opening.text[0] != "*"
        text = f"- {opening.text[bullet.end() :]}" if bullet and plain else opening.text
        written.append(typed_item([Span(text, opening.place), *rest], len(indents)))
    return blocks.List(tuple(written))


def _contents(passage: Passage) -> Block:
    """An entry a line, with its row of dots cut short."""
    items = []
    for entry in read_entries(passage.texts):
        first = entry.lines[0]
        place = first.page.place(enclose(t.rect for t in entry.lines if t.column is first.column))
        reference = f" … {entry.reference}" if entry.reference else ""
        items.append(Item([Span(f"{entry.title}{reference}", place)]))
    return blocks.List(tuple(items))


def _listing(passage: Passage) -> Block:
    margins = {
        text.column: text.rect.left for text in sorted(passage.texts, key=lambda t: -t.rect.left)
    }
    spans = [
        Span(_typed(text.line, margins[text.column]) + "\n", text.place) for text in passage.texts
    ]
    return blocks.code(spans)


def _typed(line: Line, margin: float) -> str:
    """The line with its indent, in characters of its own width."""
    first = line.runs[0]
    width = first.rect.width / len(first.text) if first.style.mono else line.size / 2
    return " " * min(round((line.rect.left - margin) / max(width, 1)), 80) + line.text
