"""The colours of Office files as 0xRRGGBB, whether written out or named in the theme."""

import colorsys
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from app.document.visibility import WHITE
from app.formats.ooxml.markup import A, Element, integer, local_name

BLACK = 0x000000

_HEX = re.compile("#?([0-9A-Fa-f]{6})")
_NAMED = {"white": WHITE, "window": WHITE, "black": BLACK, "windowtext": BLACK}
_USUAL_ROLES = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_WHOLE = 100_000  # DrawingML's 100%


def rgb(text: str | None) -> int | None:
    """Parse "FFFFFF", "#ffffff" or "white". Anything else, such as "auto", is None."""
    match = _HEX.fullmatch(text or "")
    return int(match[1], 16) if match else _NAMED.get((text or "").lower())


def lightened(colour: int, factor: float, offset: float = 0) -> int:
    """Scale a colour's lightness, and add to it, as Office's tints and shades do."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(n / 255 for n in colour.to_bytes(3)))
    channels = colorsys.hls_to_rgb(hue, min(max(lightness * factor + offset, 0), 1), saturation)
    return int.from_bytes(bytes(round(255 * channel) for channel in channels))


@dataclass(frozen=True, slots=True)
class Theme:
    colours: Mapping[str, int | None] = field(default_factory=dict)  # by name: "lt1", "bg1"...

    @classmethod
    def of(cls, root: Element | None, roles: Mapping[str, str]) -> "Theme":
        """Read a theme part. ``roles`` says which of its colours is "bg1", "tx1" and so on."""
        slots = () if root is None else root.iterfind(f"{A}themeElements/{A}clrScheme/*")
        own = {local_name(slot): cls().colour(slot) for slot in slots}
        return cls(own | {role: own.get(name) for role, name in {**_USUAL_ROLES, **roles}.items()})

    def colour(self, fill: Element) -> int | None:
        """Return the colour inside a ``solidFill`` or its like, or None if it cannot be told."""
        if not len(fill):
            return None
        named = fill[0]
        if local_name(named) == "schemeClr":
            colour = self.colours.get(_value(named))
        else:
            colour = rgb(named.get("lastClr") or _value(named))
        changes = {local_name(one): integer(_value(one), _WHOLE) / _WHOLE for one in named}
        factor, offset = changes.pop("lumMod", 1), changes.pop("lumOff", 0)
        if colour is None or any(change != 1 for change in changes.values()):
            return None
        return lightened(colour, factor, offset)


def _value(element: Element) -> str:
    """Return ``val``, which Word's text effects put in a namespace and DrawingML does not."""
    return next((str(value) for name, value in element.items() if name[-3:] == "val"), "")
