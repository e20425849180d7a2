"""What an element's text inherits that decides whether it can be seen: colours, size and font."""

from functools import lru_cache
from typing import NamedTuple

from tinycss2.color4 import parse_color

from app.document.symbols import is_symbol_font
from app.document.visibility import WHITE, blends_in
from app.formats.html.hiding import HIDDEN, TRANSPARENT, pixels
from app.formats.html.style_sheets import DECORATED, Style

_CLEAR = -1  # stands for a colour that is wholly transparent
_MIN_OPAQUE = 0.95
_MIN_SIZE = 1.5  # pixels: type of 1px or 1pt is a speck
_RELATIVE_UNITS = ("%", "em", "ex")
_OUTLINES = ("text-shadow", "-webkit-text-stroke", "-webkit-text-stroke-width")
_CLIPS = ("background-clip", "-webkit-background-clip")


class Ink(NamedTuple):
    """A colour is 0xRRGGBB, or None if it cannot be known."""

    colour: int | None = 0
    background: int | None = WHITE
    is_hidden: bool = False
    is_tiny: bool = False
    is_outlined: bool = False
    font: str = ""  # if it is a symbol font

    @property
    def why_unseen(self) -> str | None:
        if self.is_hidden:
            return HIDDEN
        if self.is_tiny:
            return "Its type has no size"
        if self.colour is None or self.is_outlined:
            return None
        if self.colour == _CLEAR:
            return TRANSPARENT
        is_lost = self.background is not None and blends_in(self.colour, self.background)
        return "It has the colour of its background" if is_lost else None

    @property
    def in_doubt(self) -> "Ink":
        """The ink inside an element to which unknown rules may give colours and a size."""
        return Ink(None, None, self.is_hidden, False, self.is_outlined, self.font)

    def under(self, style: Style) -> "Ink":
        """Return the ink inside an element that has this style."""
        own = {name: value for name, value in style.items() if value not in ("inherit", "unset")}
        colour, _, is_hidden, is_tiny, is_outlined, font = self
        if "dark" in own.get("color-scheme", ""):  # the browser chooses the colours
            return self.in_doubt.under({**own, "color-scheme": ""})
        if written := own.get("-webkit-text-fill-color") or own.get("color"):
            colour = colour if written == "currentcolor" else _colour(written)
        if "visibility" in own:
            is_hidden = own["visibility"] in ("hidden", "collapse")
        if size := own.get("font-size"):
            is_relative = size.endswith(_RELATIVE_UNITS) and not size.endswith("rem")
            length = pixels(size)
            is_tiny = (is_relative and is_tiny) or (length is not None and length < _MIN_SIZE)
        if "font-family" in own:
            first = own["font-family"].partition(",")[0].strip("\"' ")
            font = first if is_symbol_font(first) else ""
        is_outlined |= any(own.get(name, "none") != "none" for name in _OUTLINES)
        is_outlined |= any(own.get(name) == "text" for name in _CLIPS)
        return Ink(colour, self._background(own), is_hidden, is_tiny, is_outlined, font)

    def _background(self, style: Style) -> int | None:
        if style.get("background-image", "none") != "none" or DECORATED in style:
            return None
        if (own := _colour(style.get("background-color", "transparent"))) != _CLEAR:
            return own
        return None if is_lifted(style) else self.background


def is_lifted(style: Style) -> bool:
    """Tell whether an element is moved from its place, so that anything may lie under it."""
    is_pulled = (pixels(style.get("margin-top")) or 0) < 0
    return is_pulled or style.get("position") in ("absolute", "fixed")


@lru_cache(maxsize=1024)
def _colour(written: str) -> int | None:
    try:
        found = parse_color(written)
        if found is None or isinstance(found, str):
            return None
        if found.alpha < _MIN_OPAQUE:
            return _CLEAR if found.alpha < 1 - _MIN_OPAQUE else None
        channels = (min(max(round(255 * (c or 0)), 0), 255) for c in found.to("srgb").coordinates)
        return int.from_bytes(bytes(channels), "big")
    except (NotImplementedError, OverflowError, ValueError):  # a colour space beyond sRGB
        return None
