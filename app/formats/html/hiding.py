"""Tell why a browser does not show an element, if it does not and no click would change that."""

import re
from collections.abc import Mapping, Set

from app.formats.html.style_sheets import Style
from app.formats.html.tree import Element

HIDDEN, TRANSPARENT = "It is hidden", "It is transparent"
OFF_SCREEN, CLIPPED = "It is off the screen", "It has no size"

_FAR = 999  # pixels; authors write -999px or -9999px to mean "away"
_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))([a-z%]*)")
_PIXELS = {
    "": 1,
    "px": 1,
    "pt": 4 / 3,
    "em": 16,
    "rem": 16,
    "%": 0.16,
    "in": 96,
    "cm": 38,
    "vw": 13,
}
_NO_AREA = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)")
_SHRUNK = re.compile(r"scale[xy]?\(0\)")
_FOLDED_NAME = re.compile(
    r"(?<![a-z])(?:tabs?(?:pane|panel|content|item|box|con)?|accordion|collapse|collapsible|faq"
    r"|spoiler|carousel|slides?|read-?more)(?![a-z])",
    re.IGNORECASE,
)
_ICON_OR_COPY = re.compile("icon|symbol|katex|mathjax|mjx|clone|duplicate|modal", re.IGNORECASE)
_OPENERS = ("aria-controls", "data-target", "data-bs-target", "data-tab")


def opened_by_controls(root: Element) -> set[str]:
    """Return the ids of the elements that one of the page's tabs or buttons opens."""
    values = root.xpath(" | ".join(f"//@{name}" for name in _OPENERS))
    assert isinstance(values, list)
    return {name.lstrip("#") for value in values for name in str(value).split()}


def why_hidden(element: Element, style: Style) -> str | None:
    """Return why neither an element nor anything in it is seen, as a clause."""
    display = style.get("display")
    is_shut = element.tag == "dialog" and element.get("open") is None
    if display == "none" or (not display and (is_shut or element.get("hidden") is not None)):
        return HIDDEN
    if not style:
        return None
    if pixels(style.get("opacity")) == 0 and not _fades_in(element, style):
        return TRANSPARENT
    if _is_off_screen(style):
        return None if _speaks_for_neighbour(element) else OFF_SCREEN
    if _is_clipped(style) and not _fades_in(element, style):
        return None if _speaks_for_neighbour(element) else CLIPPED
    return None


def is_set_aside(element: Element, declared: Mapping[Element, Style], has_all_rules: bool) -> bool:
    """Tell whether an element that screen readers are told to skip is no part of the text.

    A browser still shows it. It is an icon, a second copy, or shut by a rule that is not at hand.
    """
    if element.get("aria-hidden") != "true" or _stands_for_formula(element):
        return False
    if not has_all_rules or element.get("role") or element.tag in ("i", "svg"):
        return True
    if _ICON_OR_COPY.search(element.get("class", "")):
        return True
    beside = (one for one in (element.getprevious(), element.getnext()) if one is not None)
    return not any(map(str.isalnum, "".join(map(str, element.itertext())))) or any(
        _is_off_screen(style := declared.get(one, {})) or _is_clipped(style) for one in beside
    )


def is_folded(element: Element, opened: Set[str]) -> bool:
    """Tell whether an element is a closed tab, a folded answer or a slide, which a click opens."""
    if element.get("role") == "tabpanel" or element.get("hidden") == "until-found":
        return True
    if element.tag in ("dialog", "span", "a", "i") or element.get("role") in ("dialog", "menu"):
        return False
    names = f"{element.get('id', '')} {element.get('class', '')}"
    if "modal" in names:
        return False
    if element.get("id") in opened or _FOLDED_NAME.search(names):
        return True
    parent = element.getparent()
    return parent is not None and bool(_FOLDED_NAME.search(parent.get("class", "")))


def pixels(length: str | None) -> float | None:
    """Return roughly how long a CSS length is, or None if it is no plain length."""
    found = _LENGTH.fullmatch(length) if length else None
    return float(found[1]) * _PIXELS.get(found[2], 1) if found else None


def _stands_for_formula(element: Element) -> bool:
    """Tell whether an element is a picture of a formula, whose alt text is its TeX."""
    return element.tag == "img" and bool(element.get("alt"))


def _fades_in(element: Element, style: Style) -> bool:
    """Tell whether an element waits for an animation to bring it into view."""
    moves = any(name.startswith(("transition", "animation")) for name in style)
    is_scripted = any(str(name).startswith(("data-aos", "data-w-id")) for name in element.attrib)
    return moves or is_scripted or "translate" in style.get("transform", "")


def _is_off_screen(style: Style) -> bool:
    shifts = ["text-indent", "margin-left", "margin-top"]
    if style.get("position") in ("absolute", "fixed", "relative"):
        shifts += ["left", "top", "right"]
    return any((pixels(style[name]) or 0) <= -_FAR for name in shifts if name in style)


def _is_clipped(style: Style) -> bool:
    clip = style.get("clip", "") if style.get("position") in ("absolute", "fixed") else ""
    if _NO_AREA.fullmatch(style.get("clip-path", clip)) or _SHRUNK.match(
        style.get("transform", "")
    ):
        return True
    if style.get("overflow", style.get("overflow-y")) not in ("hidden", "clip"):
        return False
    # Padding in percent gives a box of no height the shape of a picture or a video.
    if any(name.startswith("padding") and "%" in value for name, value in style.items()):
        return False
    sizes = (style.get(name) for name in ("height", "max-height", "width", "max-width"))
    return any(size in ("1px", "1pt") or pixels(size) == 0 for size in sizes)


def _speaks_for_neighbour(element: Element) -> bool:
    """Tell whether an element gives screen readers the words that the one beside it shows.

    A price or a formula is often set twice like this, and the shown copy is the one left out.
    """
    beside = (element.getprevious(), element.getnext())
    return any(
        other is not None
        and other.get("aria-hidden") == "true"
        and any(map(str.isalnum, "".join(map(str, other.itertext()))))
        for other in beside
    )
