"""Give the items of a list the bullets and numbers that a browser shows."""

from app.formats.html.tree import Element, inline_style, whole_number
from app.formats.ooxml.counters import write_number

BULLET = "- "

# By the `type` attribute or by CSS's name: Word's name for the same numerals, and their ending.
_NUMERALS = {
    **dict.fromkeys(("1", "decimal"), ("decimal", ". ")),
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), ("lowerLetter", ". ")),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), ("upperLetter", ". ")),
    **dict.fromkeys(("i", "lower-roman"), ("lowerRoman", ". ")),
    **dict.fromkeys(("I", "upper-roman"), ("upperRoman", ". ")),
    **dict.fromkeys(
        ("cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal"),
        ("chineseCounting", "、"),
    ),
    "decimal-leading-zero": ("decimalZero", ". "),
}
_STYLES = {*_NUMERALS, "disc", "circle", "square", "none"}


def list_markers(element: Element) -> dict[Element, str | None]:
    """Return the marker of each item of a list. It is None where the page turns markers off."""
    items = element.findall("li")
    step = -1 if element.get("reversed") is not None else 1
    number = whole_number(element, "start", len(items) if step < 0 else 1)
    shared = _style(element) or ("decimal" if element.tag == "ol" else "disc")
    markers = {}
    for item in items:
        number = whole_number(item, "value", number)
        markers[item] = _marker(_style(item) or shared, number)
        number += step
    return markers


def _style(element: Element) -> str | None:
    style = inline_style(element)
    words = f"{style.get('list-style-type', '')} {style.get('list-style', '')}".split()
    return next((word for word in (*words, element.get("type")) if word in _STYLES), None)


def _marker(style: str, number: int) -> str | None:
    if style not in _NUMERALS:
        return None if style == "none" else BULLET
    numerals, ending = _NUMERALS[style]
    if numerals.endswith("Letter") and number > 26:
        numerals = "decimal"  # Word goes on with aa, bb, and browsers with aa, ab
    return write_number(number, numerals) + ending
