"""The colours that Word's text, shading and shapes are painted in."""

from contextlib import suppress
from typing import TypeAlias

from app.document.visibility import WHITE
from app.formats.ooxml.colours import BLACK, Theme, lightened, rgb
from app.formats.ooxml.markup import A, Element, V, W, integer
from app.formats.word.file import WordFile

Paint: TypeAlias = int | None
"""A colour as 0xRRGGBB, ``UNTOLD``, or None where nothing is painted."""

UNTOLD = -1  # a picture, a gradient, a pattern, or a colour that cannot be worked out

_THEME_NAMES = {
    **{"background1": "bg1", "text1": "tx1", "background2": "bg2", "text2": "tx2"},
    **{"light1": "lt1", "dark1": "dk1", "light2": "lt2", "dark2": "dk2"},
    **{"t1": "tx1", "t2": "tx2", "hyperlink": "hlink", "followedHyperlink": "folHlink"},
}
_THEMED = {"fill": ("themeFill", "themeFillTint", "themeFillShade")}
_FILLS = tuple(f"{A}{kind}Fill" for kind in ("no", "solid", "grad", "blip", "patt", "grp"))


def read_theme(file: WordFile) -> Theme:
    mapping = file.document.settings.element.find(W + "clrSchemeMapping")
    pairs = () if mapping is None else mapping.items()
    roles = {_theme_name(str(role).removeprefix(W)): _theme_name(str(name)) for role, name in pairs}
    return Theme.of(file.if_sound("theme"), roles)


def _theme_name(name: str) -> str:
    return _THEME_NAMES.get(name, name)


def stated_colour(element: Element, attribute: str, theme: Theme) -> Paint:
    """Return the colour in an attribute, or the theme's colour that is named beside it."""
    names = _THEMED.get(attribute, ("themeColor", "themeTint", "themeShade"))
    named, tint, shade = (element.get(W + name) for name in names)
    colour = theme.colours.get(_theme_name(named or ""))
    if colour is None:
        return rgb(element.get(W + attribute))
    with suppress(ValueError):
        kept = int(tint or shade or "FF", 16) % 256 / 255
        return lightened(colour, kept, 1 - kept if tint else 0)
    return UNTOLD


def shading(element: Element | None, theme: Theme) -> Paint:
    """Return what a ``shd`` paints: its fill, under a pattern in a second colour."""
    if element is None or (pattern := element.get(W + "val", "clear")) == "nil":
        return None
    if pattern == "clear":
        return stated_colour(element, "fill", theme)
    if pattern == "solid":
        return stated_colour(element, "color", theme) or BLACK
    return UNTOLD


def shape_fill(shape: Element, theme: Theme) -> Paint:
    """Return what a DrawingML or VML shape is filled with."""
    if str(shape.tag).startswith(V):
        return _vml_fill(shape)
    fill = next((one for one in shape.iterfind("{*}spPr/*") if one.tag in _FILLS), None)
    if fill is None:  # then the first of the theme's fills is a plain one, and the others are not
        fill = shape.find(f"{{*}}style/{A}fillRef")
        if fill is None or not integer(fill.get("idx")):
            return None
    elif fill.tag == A + "noFill":
        return None
    colour = theme.colour(fill) if fill.tag == A + "solidFill" or fill.get("idx") == "1" else None
    return UNTOLD if colour is None else colour


def _vml_fill(shape: Element) -> Paint:
    fill = shape.find(V + "fill")
    details = {} if fill is None else dict(fill.items())
    if {shape.get("filled"), details.get("on")} & {"f", "false"}:
        return None
    if details.get("type", "solid") != "solid" or "opacity" in details:
        return UNTOLD
    stated = str(details.get("color") or shape.get("fillcolor", "")).partition(" ")[0]
    colour = rgb(stated)  # of "white [3212]"
    return UNTOLD if stated and colour is None else colour


def is_paper(paint: Paint) -> bool:
    return paint in (None, WHITE)
