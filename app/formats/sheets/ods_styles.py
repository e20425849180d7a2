"""What the styles of an OpenDocument spreadsheet say of a cell's font, fill and number."""

from collections.abc import Iterable
from dataclasses import dataclass

from app.document.visibility import WHITE
from app.formats.ooxml.colours import rgb
from app.formats.ooxml.markup import Element, integer
from app.formats.sheets.styles import NO_MARKS, Font, Marks, font_marks

_STYLE, _NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("style", "datastyle")
)
_FO = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}"
_SVG = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_NUMERALS = _NUMBER + "transliteration-format"
_MAX_PARENTS = 16  # styles may name each other in a circle


@dataclass(frozen=True, slots=True)
class OdsStyle:
    """What is None is left to the text around it."""

    struck: bool | None = None
    position: str | None = None  # "super", "sub", or "" for on the line
    power: int = 0  # of ten, by which its number format multiplies
    is_identifier: bool = False
    has_numerals: bool = False  # its number format writes figures in Chinese or the like
    is_blank: bool = False  # its number format writes nothing
    name: str | None = None  # of its font
    colour: str | None = None
    size: str | None = None
    fill: int | None = WHITE  # None if it cannot be told, or a rule may change it

    def font(self, around: Font) -> Font:
        colour = around.colour if self.colour is None else rgb(self.colour)
        is_speck = around.is_speck if self.size is None else self.size == "1pt"
        return Font(self._marks(around.marks), self.name or around.name, colour, is_speck)

    def _marks(self, around: Marks) -> Marks:
        if self.struck is None and self.position is None:
            return around
        struck = font_marks(struck=True, position=None)
        kept = (around & struck if self.struck is None else NO_MARKS) | (
            around - struck if self.position is None else NO_MARKS
        )
        return kept | font_marks(struck=bool(self.struck), position=self.position)


UNSTYLED = OdsStyle()


def read_styles(roots: Iterable[Element]) -> dict[str | None, OdsStyle]:
    """Return the styles of cells and of text by name, each with what it inherits."""
    roots = list(roots)
    faces = {
        face.get(_STYLE + "name"): face.get(_SVG + "font-family")
        for root in roots
        for face in root.iterfind(f"*/{_STYLE}font-face")
    }
    named = {
        style.get(_STYLE + "name", ""): style
        for root in roots
        for group in root.iterchildren("{*}styles", "{*}automatic-styles")
        for style in group.iterchildren(_STYLE + "style", _NUMBER + "*")
    }
    styles: dict[str | None, OdsStyle] = {n: _style(one, named, faces) for n, one in named.items()}
    for name, one in named.items():  # a conditional format names its style as people see it
        styles.setdefault(one.get(_STYLE + "display-name", name), styles[name])
    return styles


def _style(
    style: Element, named: dict[str, Element], faces: dict[str | None, str | None]
) -> OdsStyle:
    said: dict[str, str] = {}
    has_rules = style.find(_STYLE + "map") is not None
    for _ in range(_MAX_PARENTS):
        for element in (
            style,
            *style.iterchildren(_STYLE + "text-properties", _STYLE + "table-cell-properties"),
        ):
            said = {str(name): str(value) for name, value in element.items()} | said
        if (parent := named.get(style.get(_STYLE + "parent-style-name", ""))) is None:
            break
        style = parent
    lines = [said.get(f"{_STYLE}text-line-through-{part}") for part in ("style", "type")]
    number_style = named.get(said.get(_STYLE + "data-style-name", ""))
    numbers = _numbers(number_style, named)
    factor = max((integer(n.get(_NUMBER + "display-factor"), 1) for n in numbers), default=1)
    fill = said.get(_FO + "background-color", "transparent").replace("transparent", "white")
    has_rules |= number_style is not None and number_style.find(_STYLE + "map") is not None
    face = said.get(_STYLE + "font-name")
    is_automatic = said.get(_STYLE + "use-window-font-color") == "true"
    return OdsStyle(
        name=faces.get(face, face) or said.get(_FO + "font-family"),
        has_numerals=number_style is not None and _NUMERALS in number_style.attrib,
        is_blank=number_style is not None and _writes_nothing(number_style),
        colour="auto" if is_automatic else said.get(_FO + "color"),
        size=said.get(_FO + "font-size"),
        fill=None if has_rules else rgb(fill),
        struck="none" not in lines if any(lines) else None,
        position=_position(said.get(_STYLE + "text-position")),
        power=1 - len(str(factor)),
        is_identifier=any(map(_is_identifier, numbers)),
    )


def _writes_nothing(number_style: Element) -> bool:
    return all(
        part.tag == _NUMBER + "text" and not part.text
        for part in number_style.iterchildren(_NUMBER + "*")
    )


def _position(written: str | None) -> str | None:
    """Read "super 58%", or a shift in percent such as "-33% 58%"."""
    if written is None or written.startswith(("super", "sub")):
        return written
    shift = integer(written.partition("%")[0])
    return "super" if shift > 0 else "sub" if shift else ""


def _numbers(number_style: Element | None, named: dict[str, Element]) -> list[Element]:
    """Return the digits of a number format, and of those that it turns to under a condition."""
    if number_style is None:
        return []
    others = (m.get(_STYLE + "apply-style-name", "") for m in number_style.iter(_STYLE + "map"))
    styles = (number_style, *(named[name] for name in others if name in named))
    return [number for style in styles for number in style.iterchildren(_NUMBER + "number")]


def _is_identifier(number: Element) -> bool:
    """Tell whether a format pads a whole number with zeros, or puts text between its digits."""
    if (
        integer(number.get(_NUMBER + "decimal-places"))
        or number.get(_NUMBER + "grouping") == "true"
    ):
        return False
    between = [text.text for text in number.iterchildren(_NUMBER + "embedded-text")]
    is_padded = integer(number.get(_NUMBER + "min-integer-digits")) > 1
    return "." not in between and (is_padded or bool(between))
