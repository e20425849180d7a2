"""Tell what a table's style does to one of its cells: its shading, and the font of its text."""

from collections.abc import Iterator

from app.formats.ooxml.markup import Element, W, attribute, integer
from app.formats.word.fonts import Changes, font_changes
from app.formats.word.paint import Paint, shading
from app.formats.word.structure import members, settings, table_look
from app.formats.word.styles import Styles

_SHADING, _WHOLE = W + "shd", "wholeTable"
_OF_ROW = W + "tblPrEx"  # the table's settings, as one row overrides them
_OF_MEANING = ("hidden", "struck", "struck_twice", "colour")
_CORNERS = {
    **{"nwCell": ("firstRow", "firstCol"), "neCell": ("firstRow", "lastCol")},
    **{"swCell": ("lastRow", "firstCol"), "seCell": ("lastRow", "lastCol")},
}


class TableStyles:
    def __init__(self, styles: Styles) -> None:
        self._styles, self._theme = styles, styles.theme
        self._fills: dict[Element, dict[str, Paint]] = {}
        self._fonts: dict[str, dict[str, Changes]] = {}
        self._looks: dict[Element, tuple[frozenset[str] | None, int, int]] = {}  # with band sizes
        self._positions: dict[Element, dict[Element, int]] = {}

    def fonts(self, table: Element) -> dict[str, Changes]:
        """Return the strikes, hiding and colours that a table's style gives each of its parts."""
        if (id := _style_id(table)) not in self._fonts:
            fonts = self._fonts[id] = {}
            for style in self._styles.chain(id):
                for part in (style, *style.iterchildren(W + "tblStylePr")):
                    name = _WHOLE if part is style else part.get(W + "type", "")
                    stated = font_changes(part.iterfind(W + "rPr/*"), self._theme)
                    if changes := {key: stated[key] for key in _OF_MEANING if key in stated}:
                        fonts[name] = fonts.get(name, {}) | changes
        return self._fonts[id]

    def font(self, table: Element, row: Element, cell: Element) -> Changes:
        """Return what a table's style sets for the text of one cell."""
        fonts = self.fonts(table)
        parts = [*self._parts(table, row, cell)] if fonts.keys() - {_WHOLE} else []
        layers = (fonts.get(part, {}) for part in (_WHOLE, *reversed(parts)))
        return {name: value for layer in layers for name, value in layer.items()}

    def fill(self, cell: Element) -> Paint:
        """Return what a cell is shaded with, by its own settings, its row's or its table's."""
        own = shading(settings(cell).get(_SHADING), self._theme)
        if own is not None:
            return own
        row, table = (next(cell.iterancestors(W + name), None) for name in ("tr", "tbl"))
        if row is None or table is None:
            return None
        fills = self._table_fills(table)
        parts = self._parts(table, row, cell) if fills.keys() - {_WHOLE} else ()
        paints = (
            *(fills.get(part) for part in parts),
            *(shading(one.find(_SHADING), self._theme) for one in row.iterchildren(_OF_ROW)),
            fills.get(_WHOLE),
        )
        return next((paint for paint in paints if paint is not None), None)

    def _table_fills(self, table: Element) -> dict[str, Paint]:
        """Return the shading that a table and its style give each part, such as "firstRow"."""
        if table not in self._fills:
            fills = self._fills[table] = {}
            styles = self._styles.chain(_style_id(table))
            for source in (*styles, table):
                # A table's own properties come before its rows, of which there may be thousands.
                parts = () if source is table else source.iterfind(W + "tblStylePr")
                for part in (source, *parts):
                    name = _WHOLE if part is source else part.get(W + "type", "")
                    for found in part.iterchildren(W + "tblPr", W + "tcPr"):
                        if (paint := shading(found.find(_SHADING), self._theme)) is not None:
                            fills[name] = paint
        return self._fills[table]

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
        if table not in self._looks:
            self._looks[table] = (
                table_look(table),
                _band_size(table, "Row"),
                _band_size(table, "Col"),
            )
        look, down, across = self._looks[table]
        look = frozenset(edges) if look is None else look
        applied = [edge for edge, is_at in edges.items() if is_at and edge in look]
        if len(applied) > 1:
            yield from (name for name, both in _CORNERS.items() if set(both) <= set(applied))
        yield from applied
        for axis, index, size, name, off in (
            ("Row", y, down, "Horz", "noHBand"),
            ("Col", x, across, "Vert", "noVBand"),
        ):
            if off not in look:
                yield f"band{(index - (f'first{axis}' in look)) // size % 2 + 1}{name}"

    def _position(self, parent: Element, member: Element) -> tuple[int, int]:
        """Return the index of a row or a cell, and how many there are."""
        if parent not in self._positions:
            found = members(parent, str(member.tag))
            self._positions[parent] = {one: index for index, one in enumerate(found)}
        return self._positions[parent].get(member, 0), len(self._positions[parent])


def _band_size(table: Element, axis: str) -> int:
    return max(integer(attribute(table, f"{W}tblPr/{W}tblStyle{axis}BandSize", W + "val"), 1), 1)


def _style_id(table: Element) -> str:
    own = next(table.iterchildren(W + "tblPr"), None)
    return attribute(own, W + "tblStyle", W + "val") or ""
