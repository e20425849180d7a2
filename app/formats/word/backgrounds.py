"""Tell what colour lies behind a paragraph: its shading, its cell's, its shape's or the page's."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from app.document.visibility import WHITE
from app.formats.ooxml.markup import MC, A, Element, V, W, attribute, integer, local_name
from app.formats.word.file import WordFile
from app.formats.word.paint import UNTOLD, Paint, is_paper, shading, shape_fill, stated_colour
from app.formats.word.structure import DRAWINGS, is_on, members, settings, table_look
from app.formats.word.styles import Styles

_CELL, _BOX, _SHADING = W + "tc", W + "txbxContent", W + "shd"
_OF_ROW = W + "tblPrEx"  # the table's settings, as one row overrides them
_SHAPES = ("{*}wsp", *(V + n for n in ("shape", "rect", "roundrect", "oval", "polyline", "arc")))
_PICTURES = (A + "blip", V + "imagedata", V + "image", "{*}chart", "{*}relIds", A + "spPr")
_CORNERS = {
    **{"nwCell": ("firstRow", "firstCol"), "neCell": ("firstRow", "lastCol")},
    **{"swCell": ("lastRow", "firstCol"), "seCell": ("lastRow", "lastCol")},
}


class Backgrounds:
    """Word stores no layout, so a drawing that floats near some text may be behind it."""

    def __init__(self, file: WordFile, styles: Styles, turns: Mapping[Element, int]) -> None:
        self._file, self._styles, self._turns = file, styles, turns
        self._theme = styles.theme
        self._cells: dict[Element, Paint] = {}
        self._table_styles: dict[Element, dict[str, Paint]] = {}
        self._positions: dict[Element, dict[Element, int]] = {}

    def behind(self, paragraph: Element) -> tuple[Paint, bool]:
        """Return the nearest paint behind a paragraph, and whether it floats over the page."""
        format = self._styles.paragraph(paragraph)
        if format.shading is not None:
            return format.shading, False
        for around in paragraph.iterancestors(_CELL, _BOX):
            if around.tag == _BOX:
                shape = next(around.iterancestors(*_SHAPES), None)
                return None if shape is None else shape_fill(shape, self._theme), True
            if around not in self._cells:
                self._cells[around] = self._cell(around)
            if self._cells[around] is not None:
                return self._cells[around], False
        return None, format.is_framed

    @cached_property
    def paper(self) -> int:
        """The page's colour. One that the file has but does not switch on may or may not show."""
        stated = self._file.document.element.find(W + "background")
        if stated is None:
            return WHITE
        colour = stated_colour(stated, "color", self._theme)
        if any(fill.get("type", "solid") != "solid" for fill in stated.iter(V + "fill")):
            return UNTOLD
        switches = self._file.document.settings.element.iterfind(W + "displayBackgroundShape")
        return WHITE if is_paper(colour) else (colour or 0) if any(map(is_on, switches)) else UNTOLD

    def may_be_painted(self, page: int, floats: bool) -> bool:
        """Tell whether anything but the paper may lie behind text on or beside a page."""
        under_any, under_floating = self._painted_pages
        pages = under_floating if floats else under_any
        return self._has_painted_margins or not pages.isdisjoint((page - 1, page, page + 1))

    @cached_property
    def _painted_pages(self) -> tuple[set[int], set[int]]:
        """The pages with paint that floats, and those with any."""
        floating, painted, page = set(), set(), 1
        for element in self._file.body.iter():
            tag, page = element.tag, self._turns.get(element, page)
            if tag in DRAWINGS and self._paints(element):
                painted.add(page)
                floating.update([page] * _floats(element))
            elif (tag == W + "p" and self._is_shaded(element)) or tag == W + "tr":
                painted.add(page)
        return floating, painted

    def _is_shaded(self, paragraph: Element) -> bool:
        return not is_paper(self._styles.paragraph(paragraph).shading)

    @cached_property
    def _has_painted_margins(self) -> bool:
        package, main = self._file.package, self._file.part
        parts = (part for kind in ("header", "footer") for part in package.related(main, kind))
        drawings = (one for part in parts for one in package.xml(part).iter(*DRAWINGS))
        return any(_floats(one) and self._paints(one) for one in drawings)

    def _paints(self, drawing: Element) -> bool:
        """Tell whether a drawing has a picture or a coloured shape. WordArt is neither."""
        if next(drawing.iterancestors(MC + "Fallback"), None) is not None:
            return False
        if any(len(one) or one.attrib for one in drawing.iter(*_PICTURES)):
            return True
        shapes = (one for one in drawing.iter(*_SHAPES) if one.find(V + "textpath") is None)
        return not all(is_paper(shape_fill(shape, self._theme)) for shape in shapes)

    def _cell(self, cell: Element) -> Paint:
        own = shading(settings(cell).get(_SHADING), self._theme)
        if own is not None:
            return own
        row, table = (next(cell.iterancestors(W + name), None) for name in ("tr", "tbl"))
        if row is None or table is None:
            return None
        fills = self._table_fills(table)
        parts = self._parts(table, row, cell) if fills.keys() - {"wholeTable"} else ()
        paints = (
            *(fills.get(part) for part in parts),
            *(shading(one.find(_SHADING), self._theme) for one in row.iterchildren(_OF_ROW)),
            fills.get("wholeTable"),
        )
        return next((paint for paint in paints if paint is not None), None)

    def _table_fills(self, table: Element) -> dict[str, Paint]:
        """Return the shading that a table and its style give each part, such as "firstRow"."""
        if table not in self._table_styles:
            fills = self._table_styles[table] = {}
            styles = self._styles.chain(attribute(table, f"{W}tblPr/{W}tblStyle", W + "val") or "")
            for source in (*styles, table):
                # A table's own properties come before its rows, of which there may be thousands.
                parts = () if source is table else source.iterfind(W + "tblStylePr")
                for part in (source, *parts):
                    name = "wholeTable" if part is source else part.get(W + "type", "")
                    for found in part.iterchildren(W + "tblPr", W + "tcPr"):
                        if (paint := shading(found.find(_SHADING), self._theme)) is not None:
                            fills[name] = paint
        return self._table_styles[table]

    def _parts(self, table: Element, row: Element, cell: Element) -> Iterator[str]:
        """Yield the parts of a table's style that a cell is in, the one that prevails first."""
        y, height = self._position(table, row)
        x, width = self._position(row, cell)
        edges = {
            "firstRow": y == 0 or W + "tblHeader" in settings(row),
            "lastRow": y == height - 1,
            "firstCol": x == 0,
            "lastCol": x == width - 1,
        }
        look = table_look(table)
        look = frozenset(edges) if look is None else look
        applied = [edge for edge, is_at in edges.items() if is_at and edge in look]
        yield from (name for name, both in _CORNERS.items() if set(both) <= set(applied))
        yield from applied
        for axis, index, name, off in (
            ("Row", y, "Horz", "noHBand"),
            ("Col", x, "Vert", "noVBand"),
        ):
            size = integer(attribute(table, f"{W}tblPr/{W}tblStyle{axis}BandSize", W + "val"), 1)
            if off not in look:
                yield f"band{(index - (f'first{axis}' in look)) // max(size, 1) % 2 + 1}{name}"

    def _position(self, parent: Element, member: Element) -> tuple[int, int]:
        """Return the index of a row or a cell, and how many there are."""
        if parent not in self._positions:
            found = members(parent, str(member.tag))
            self._positions[parent] = {one: index for index, one in enumerate(found)}
        return self._positions[parent].get(member, 0), len(self._positions[parent])


def _floats(drawing: Element) -> bool:
    return any(local_name(one) == "anchor" or "absolute" in one.get("style", "") for one in drawing)
