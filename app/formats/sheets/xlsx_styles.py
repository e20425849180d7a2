"""Read the number formats, fonts and fills of an Excel workbook."""

from collections.abc import Iterator

from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.xml.constants import SHEET_MAIN_NS

from app.document.visibility import WHITE
from app.formats.ooxml.colours import Theme, lightened, rgb
from app.formats.ooxml.markup import Element, attribute, integer, is_true
from app.formats.ooxml.package import Package
from app.formats.sheets.number_codes import BUILTIN_CODES
from app.formats.sheets.styles import Font, Style, font_marks

S = f"{{{SHEET_MAIN_NS}}}"

_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)))


class Stylesheet:
    def __init__(self, package: Package, theme: Theme) -> None:
        root = next(map(package.xml, package.related(package.main_part(), "styles")), None)
        own = () if root is None else root.iterfind(f"{S}colors/{S}indexedColors/*")
        indexed = [one.get("rgb", "") for one in own] or COLOR_INDEX
        self._indexed = dict(enumerate(rgb(colour[-6:]) for colour in indexed[:64]))
        self._themed = dict(enumerate(map(theme.colours.get, _THEME_ORDER)))
        self.cell_styles = {} if root is None else dict(enumerate(self._cell_styles(root)))
        # What each conditional format changes, by its number.
        self.changes = {} if root is None else dict(enumerate(root.iterfind(f"{S}dxfs/{S}dxf")))

    def font(self, element: Element) -> Font:
        """Read a ``font``, or the ``rPr`` of a run."""
        position = attribute(element, S + "vertAlign", "val")
        name = attribute(element, S + "name", "val") or attribute(element, S + "rFont", "val")
        marks = font_marks(struck=is_set(element, "strike"), position=position)
        return Font(
            marks,
            name or "",
            self._colour(element.find(S + "color")),
            attribute(element, S + "sz", "val") == "1",
        )

    def _cell_styles(self, root: Element) -> Iterator[Style]:
        own = root.iterfind(f"{S}numFmts/{S}numFmt")
        codes = BUILTIN_CODES | {integer(e.get("numFmtId")): e.get("formatCode", "") for e in own}
        fonts = {
            number: (is_set(font, "b"), self.font(font))
            for number, font in enumerate(root.iterfind(f"{S}fonts/*"))
        }
        fills = dict(enumerate(map(self._fill, root.iterfind(f"{S}fills/*"))))
        for style in root.iterfind(f"{S}cellXfs/{S}xf"):
            bold, font = fonts.get(integer(style.get("fontId")), (False, Font()))
            code = codes.get(integer(style.get("numFmtId")), "General")
            yield Style(code, bold, font, fills.get(integer(style.get("fillId"))))

    def _fill(self, fill: Element) -> int | None:
        if (pattern := fill.find(S + "patternFill")) is None:
            return None
        kind = pattern.get("patternType", "none")
        if kind == "solid":
            return self._colour(pattern.find(S + "fgColor"))
        return WHITE if kind == "none" else None

    def _colour(self, element: Element | None) -> int | None:
        if element is None:
            return None
        if element.get("theme"):
            colour = self._themed.get(integer(element.get("theme")))
        elif element.get("rgb"):
            colour = rgb(element.get("rgb", "")[-6:])
        else:
            colour = self._indexed.get(integer(element.get("indexed"), -1))
        try:
            tint = float(element.get("tint", 0))
            return (
                colour
                if colour is None or not tint
                else lightened(colour, 1 - abs(tint), max(tint, 0))
            )
        except ValueError:
            return None


def is_set(font: Element, name: str) -> bool:
    flag = font.find(S + name)
    return flag is not None and is_true(flag.get("val", "1"))
