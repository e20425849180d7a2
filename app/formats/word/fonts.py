"""What the settings of a run do to its text: its look, its marks, and the signs that it draws."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

from app.document.spans import Mark
from app.document.symbols import as_drawn
from app.document.visibility import WHITE
from app.formats.ooxml.colours import BLACK, Theme
from app.formats.ooxml.markup import Element, W, integer
from app.formats.word.paint import UNTOLD, Paint, shading, stated_colour
from app.formats.word.structure import W14, is_on

Changes: TypeAlias = dict[str, Any]  # new values for the fields of a `Font`

_VALUE = W + "val"
_SWITCHES = {
    **{W + "b": "bold", W + "vanish": "hidden", W + "strike": "struck"},
    **{W + "dstrike": "struck_twice", W + "cs": "is_complex", W + "rtl": "is_complex"},
    **{W + name: "outlined" for name in ("outline", "shadow", "emboss", "imprint")},
}
_TOGGLES = ("hidden", "struck")  # set by both a paragraph's style and a run's, they cancel out
_EFFECTS = (W14 + "textOutline", W14 + "shadow", W14 + "glow")
_SCRIPTS = {"superscript": Mark.RAISED, "subscript": Mark.LOWERED}
_SLOTS = {
    "ascii_face": (W + "ascii", W + "asciiTheme"),
    "high_face": (W + "hAnsi", W + "hAnsiTheme"),
    "eastern_face": (W + "eastAsia", W + "eastAsiaTheme"),
    "complex_face": (W + "cs", W + "cstheme"),
}
_HIGHLIGHTS = {
    **{"yellow": 0xFFFF00, "green": 0x00FF00, "cyan": 0x00FFFF, "magenta": 0xFF00FF},
    **{"blue": 0x0000FF, "red": 0xFF0000, "lightGray": 0xC0C0C0, "darkGray": 0x808080},
    **{"darkYellow": 0x808000, "darkGreen": 0x008000, "darkCyan": 0x008080},
    **{"darkMagenta": 0x800080, "darkBlue": 0x000080, "darkRed": 0x800000},
    **{"black": BLACK, "white": WHITE, "none": None},
}
_MONOSPACED = re.compile(r"courier|consolas|menlo|monaco|\bmono\b|\bcode\b|console", re.IGNORECASE)
# Chinese typesetting marks a heading by these faces, as Western typesetting does by bold.
_HEAVY_FACE = re.compile("^(?:黑体|黑體|SimHei)$|方正黑体|标宋")
_PRIVATE_A = "\uf061"
_HINTED = frozenset("¡¤§¨ª\xad¯°±²³´¶·¸¹º¼½¾¿×÷")  # [MS-OI29500] 2.1.88 gives each slot's share
_SPECK = 2  # points: type this small prints as a grey line, and fine print starts at twice that


# Runs with the same settings share one of these, so what follows from them is worked out once.
@dataclass(frozen=True, eq=False)
class Font:
    size: float = 10  # points
    stretch: float = 1  # of its letters' usual width
    bold: bool = False
    heavy_face: bool = False
    monospaced: bool = False
    hidden: bool = False
    struck: bool = False
    struck_twice: bool = False
    script: Mark | None = None  # raised or lowered
    shift: float = 0  # points above the line
    coloured: bool = False
    colour: Paint = None  # None is automatic: Word picks one that shows
    fill: Paint = None  # a text effect, which takes the colour's place
    unfilled: bool = False
    outlined: bool = False  # or has a shadow, and so shows whatever its colour
    shading: Paint = None
    highlight: Paint = None
    # The faces for each class of character, where they draw signs in place of letters.
    ascii_face: str = ""
    high_face: str = ""
    eastern_face: str = ""
    complex_face: str = ""
    prefers_eastern: bool = False
    is_complex: bool = False

    @cached_property
    def marks(self) -> frozenset[Mark]:
        struck = Mark.STRUCK if self.struck or self.struck_twice else None
        return frozenset(filter(None, (struck, self.script)))

    @cached_property
    def ink(self) -> Paint:
        """The colour that must differ from the background for the text to show, if there is one."""
        ink = self.colour if self.fill is None else self.fill
        if ink is None and self.highlight is not None:
            ink = BLACK  # the automatic colour gives way to dark shading, but not to a highlight
        return None if self.outlined or ink == UNTOLD else ink

    @cached_property
    def is_tiny(self) -> bool:
        """Whether it is too small to see. Complex scripts have a size of their own."""
        is_speck = self.size <= _SPECK and not self.is_complex
        return is_speck or self.size * self.stretch < _SPECK / 2

    @cached_property
    def may_be_unseen(self) -> bool:
        return self.hidden or self.is_tiny or self.unfilled or self.ink is not None

    @cached_property
    def traits(self) -> tuple[float, bool, bool, bool]:
        """All that headings and listings are told by."""
        return self.size, self.bold or self.heavy_face, self.monospaced, self.coloured

    @cached_property
    def draws_signs(self) -> bool:
        return bool(self.ascii_face or self.high_face or self.eastern_face or self.complex_face)

    def drawn(self, text: str) -> str:
        """Return the characters that the text shows as, each in the face that Word gives it."""
        return "".join([as_drawn(character, self._face(character)) for character in text])

    def _face(self, character: str) -> str:
        if "\ue000" <= character <= "\uf8ff":
            # Programs differ on the slot for these, but only a symbol font can draw them.
            eastern = self.eastern_face if self.prefers_eastern else ""
            faces = (self.high_face, self.ascii_face, self.eastern_face, self.complex_face)
            return eastern or next(filter(None, faces), "")
        if self.is_complex:
            return self.complex_face
        if character.isascii():
            return self.ascii_face
        is_eastern = self.prefers_eastern and character in _HINTED
        return self.eastern_face if is_eastern else self.high_face


def with_character_style(font: Font, changes: Changes) -> Font:
    undone: Changes = {n: False for n in _TOGGLES if changes.get(n) and getattr(font, n)}
    return replace(font, **changes | undone)


def font_changes(settings: Iterable[Element], theme: Theme) -> Changes:
    """Return what the children of an ``rPr`` set."""
    changes: Changes = {}
    for setting in settings:
        tag, value = setting.tag, setting.get(_VALUE, "")
        if tag in _SWITCHES:
            name = _SWITCHES[tag]
            changes[name] = is_on(setting) or changes.get(name, False)
        elif tag == W + "rFonts":
            changes |= _faces(setting)
        elif tag == W + "sz" and (size := _points(value)) > 0:
            changes["size"] = size
        elif tag == W + "w" and (percent := integer(value.removesuffix("%"))) > 0:
            changes["stretch"] = percent / 100
        elif tag == W + "vertAlign":
            changes["script"] = _SCRIPTS.get(value)
        elif tag == W + "position":
            changes["shift"] = _points(value)
        else:
            changes |= _colours(setting, value, theme)
    return changes


def _points(value: str) -> float:
    """Parse a length in half points, or in points as Strict files write it."""
    return integer(value[:-2]) if value.endswith("pt") else integer(value) / 2


def _faces(fonts: Element) -> Changes:
    changes: Changes = {}
    for slot, (named, themed) in _SLOTS.items():
        if fonts.get(themed):
            changes[slot] = ""
        elif face := fonts.get(named):
            changes[slot] = face if as_drawn(_PRIVATE_A, face) != _PRIVATE_A else ""
    if hint := fonts.get(W + "hint"):
        changes["prefers_eastern"] = hint == "eastAsia"
    if chinese := fonts.get(W + "eastAsia"):
        changes["heavy_face"] = bool(_HEAVY_FACE.search(chinese))
    if latin := fonts.get(W + "ascii"):
        changes["monospaced"] = bool(_MONOSPACED.search(latin))
    return changes


def _colours(setting: Element, value: str, theme: Theme) -> Changes:
    tag = setting.tag
    if tag == W + "color":
        colour = stated_colour(setting, "val", theme)
        return {"colour": colour, "coloured": value not in ("auto", "000000")}
    if tag == W + "shd":
        return {"shading": shading(setting, theme)}
    if tag == W + "highlight":
        return {"highlight": _HIGHLIGHTS.get(value, UNTOLD)}
    if tag == W14 + "textFill" and len(setting):
        fill = theme.colour(setting[0]) if setting[0].tag == W14 + "solidFill" else None
        unfilled = setting[0].tag == W14 + "noFill"
        return {"fill": UNTOLD if fill is None else fill, "unfilled": unfilled}
    # Word writes an effect that is switched off as one with no colour.
    if tag in _EFFECTS and any(one.tag != W14 + "noFill" and _paints(one) for one in setting):
        return {"outlined": True} if integer(setting.get(W14 + "rad"), 1) else {}
    return {}


def _paints(element: Element) -> bool:
    return str(element.tag).endswith(("Fill", "Clr"))
