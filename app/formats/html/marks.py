"""Tell which text is raised, lowered or struck, by its tags and its styles."""

from app.document.spans import Mark
from app.formats.html.hiding import pixels
from app.formats.html.style_sheets import Style
from app.formats.html.tree import BLOCKS, Element, inline_style

_STRUCK_TAGS = ("del", "s", "strike")
_STRIKING = frozenset(("line-through", "text-decoration-line-through"))
_SCRIPT_TAGS: dict[object, Mark] = {"sup": Mark.RAISED, "sub": Mark.LOWERED}
_ALIGNMENTS = {"super": Mark.RAISED, "sub": Mark.LOWERED}
_BREAKS = ("page-break-before", "page-break-after", "break-before", "break-after")
_NEW_PAGE = ("always", "page")
_EM = 16  # pixels
_MAX_SCRIPT_SIZE, _MIN_RISE = 0.84, 0.18  # in ems: a browser's <sub> is 0.83 high and 0.2 lower


def as_inline_style(element: Element, style: Style) -> str:
    """Return, as they would be written inline, an element's declarations that bear on its text."""
    written = ["text-decoration-line:line-through"] * (
        "line-through" in style.get("text-decoration-line", "")
    )
    if element.tag not in _SCRIPT_TAGS and (position := _position(style)):
        written.append(f"vertical-align:{position}")
    numerals = style.get("list-style-type", "none")
    if numerals != "none" and numerals.isprintable():
        written.append(f"list-style-type:{numerals}")
    written += (f"{name}:{style[name]}" for name in _BREAKS if style.get(name) in _NEW_PAGE)
    return ";".join(written)


def struck_by_class(root: Element) -> list[Element]:
    """Return the elements that Tailwind or Bootstrap strike, whose sheets a page seldom holds."""
    found = root.xpath("//*[contains(@class, 'line-through')]")
    assert isinstance(found, list)
    named = (one for one in found if isinstance(one, Element))
    return [one for one in named if not _STRIKING.isdisjoint(one.get("class", "").split())]


def _position(style: Style) -> str | None:
    """Return "super" or "sub" for text that is set so, or that is made small and moved."""
    alignment = style.get("vertical-align", "")
    for stated in (alignment, style.get("font-variant-position")):
        if stated in _ALIGNMENTS:
            return stated
    size = style.get("font-size", "")
    is_small = size.endswith(("%", "em")) and (pixels(size) or _EM) <= _MAX_SCRIPT_SIZE * _EM
    if not (is_small or size in ("smaller", "x-small", "xx-small")):
        return None
    rise = _EM if alignment in ("top", "text-top") else pixels(alignment) or 0
    if style.get("position") == "relative":
        rise += (pixels(style.get("bottom")) or 0) - (pixels(style.get("top")) or 0)
    return None if abs(rise) < _MIN_RISE * _EM else "super" if rise > 0 else "sub"


def marks_inside(element: Element, around: frozenset[Mark]) -> frozenset[Mark]:
    """Return the marks of an element's text, given those of the text around it."""
    is_struck, script = element.tag in _STRUCK_TAGS, _SCRIPT_TAGS.get(element.tag)
    if style := inline_style(element):
        if lines := style.get("text-decoration-line") or style.get("text-decoration"):
            is_struck = "line-through" in lines
        if element.tag not in BLOCKS:  # browsers raise only inline elements
            script = _ALIGNMENTS.get(style.get("vertical-align", ""), script)
    if is_struck:
        around |= {Mark.STRUCK}
    return around | {script} if script else around


def marks_around(element: Element) -> frozenset[Mark]:
    """Return the marks that an element has from its ancestors, such as a struck row."""
    marks: frozenset[Mark] = frozenset()
    for ancestor in element.iterancestors():
        marks = marks_inside(ancestor, marks)
    return marks
