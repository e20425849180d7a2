"""Read the shapes of one slide: text, groups, tables, pictures, charts and SmartArt."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from app.document.blocks import Block, Cell, Row, texts_in
from app.document.spans import Place, joined, spans_of
from app.document.writer import as_shown
from app.formats.ooxml.graphics import FRAMED, Graphics, alt_text
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import A, Element, P, attribute, children, integer, is_true
from app.formats.ooxml.package import Package
from app.formats.ooxml.tables import table_blocks
from app.formats.ooxml.text import shape_text, text_blocks
from app.formats.slides.layouts import TITLES, Layout, placeholder_type
from app.formats.slides.order import Shape, reading_order

_MARGINS = ("ftr", "hdr", "dt")
_UNREAD = {
    P + "oleObj": ("embedded object", "only its preview picture is kept; add the object as a file"),
    P + "contentPart": ("ink", "handwriting is stored as strokes, not as text"),
    P + "control": ("ActiveX control", "its value is stored as a program's binary data"),
    A + "videoFile": ("video", "sound and video are not transcribed"),
    A + "audioFile": ("sound", "sound and video are not transcribed"),
    A + "wavAudioFile": ("sound", "sound and video are not transcribed"),
}


@dataclass(frozen=True, slots=True)
class ShapeReader:
    package: Package
    part: str
    place: Place
    layout: Layout
    graphics: Graphics
    ledger: Ledger
    given: set[str]  # the footers that earlier slides have shown

    def slide(self, root: Element) -> list[Shape]:
        for element in root.iter(*_UNREAD):
            what, reason = _UNREAD[element.tag]
            self.ledger.skip(what, self.place, reason)
        return [shape for tree in root.iter(P + "spTree") for shape in self._group(tree)]

    def _group(self, group: Element) -> list[Shape]:
        shapes = (self._shape(element) for element in children(group))
        return reading_order([shape for shape in shapes if shape.blocks])

    def _shape(self, element: Element) -> Shape:
        frame, kind = self.layout.frame(element), placeholder_type(element)
        if element.tag == P + "grpSp":
            members = self._group(element)
            blocks = tuple(block for member in members for block in member.blocks)
            return Shape(frame, blocks, spans=members[0].spans if len(members) == 1 else ())
        body = element.find(P + "txBody")
        styles = self.layout.list_styles(element)
        address = partial(self.package.address, self.part)
        written = (
            [] if body is None else text_blocks(body, self.place, styles=styles, address=address)
        )
        if body is not None and next(body.iter(A + "hlinkClick"), None) is not None:
            text = shape_text(body, self.place, styles)  # without the links' addresses
        else:
            text = spans_of(joined(chain(*map(texts_in, written)), "\n")) if written else ()
        if kind in ("sldNum", "sldImg") or (kind in _MARGINS and self._repeats(as_shown(text))):
            return Shape(frame, ())
        drawn = tuple(self._graphics(element))
        if not text:
            return Shape(frame, drawn, is_table=next(element.iter(A + "tbl"), None) is not None)
        self.ledger.counts["text_boxes"] += kind is None
        return Shape(frame, (*written, *drawn), kind in TITLES, () if kind in _MARGINS else text)

    def _repeats(self, text: str) -> bool:
        is_known = text in self.given
        self.given.add(text)
        return is_known

    def _graphics(self, shape: Element) -> Iterator[Block]:
        for grid in shape.iter(A + "tbl"):
            self.ledger.counts["tables"] += 1
            yield from _table(grid, self.place)
        for reference in shape.iter(*FRAMED):
            yield from self.graphics.framed(self.part, reference, self.place)
        for blip in (one for fill in shape.iter("{*}blipFill") for one in fill.iter(A + "blip")):
            alt = alt_text(shape.find(f"*/{P}cNvPr"))
            yield from self.graphics.picture(self.part, blip, self.place, alt)


def _table(grid: Element, place: Place) -> list[Block]:
    """Read a table. The file stores every cell of the grid, and flags those that a merge covers."""
    rows = []
    for row in grid.iterfind(A + "tr"):
        cells = []
        for column, cell in enumerate(row.iterfind(A + "tc")):
            text = shape_text(cell, place)
            if text or not (is_true(cell.get("vMerge")) or is_true(cell.get("hMerge"))):
                spans = (max(integer(cell.get(name)), 1) for name in ("rowSpan", "gridSpan"))
                cells.append(Cell(text, column, next(spans), next(spans)))
        rows.append(Row(cells, place))
    return table_blocks(rows, int(is_true(attribute(grid, A + "tblPr", "firstRow"))))
