"""Tell what colour lies behind a paragraph: its shading, its cell's, its shape's or the page's."""

from collections.abc import Mapping
from functools import cached_property

from app.document.visibility import WHITE
from app.formats.ooxml.markup import MC, A, Element, V, W, local_name
from app.formats.word.file import WordFile
from app.formats.word.paint import UNTOLD, Paint, is_paper, shape_fill, stated_colour
from app.formats.word.structure import DRAWINGS, is_on
from app.formats.word.styles import Styles
from app.formats.word.table_styles import TableStyles

_CELL, _BOX = W + "tc", W + "txbxContent"
_SHAPES = ("{*}wsp", *(V + n for n in ("shape", "rect", "roundrect", "oval", "polyline", "arc")))
_PICTURES = (A + "blip", V + "imagedata", V + "image", "{*}chart", "{*}relIds", A + "spPr")


class Backgrounds:
    """Word stores no layout, so a drawing that floats near some text may be behind it."""

    def __init__(
        self, file: WordFile, styles: Styles, tables: TableStyles, turns: Mapping[Element, int]
    ) -> None:
        self._file, self._styles, self._tables, self._turns = file, styles, tables, turns
        self._theme = styles.theme
        self._cells: dict[Element, Paint] = {}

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
                self._cells[around] = self._tables.fill(around)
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


def _floats(drawing: Element) -> bool:
    return any(local_name(one) == "anchor" or "absolute" in one.get("style", "") for one in drawing)
