"""Tell which text is raised, lowered or struck, by its tags and its inline styles."""

from app.document.spans import Mark
from app.formats.html.tree import BLOCKS, Element, inline_style

_STRUCK_TAGS = ("del", "s", "strike")
_SCRIPT_TAGS: dict[object, Mark] = {"sup": Mark.RAISED, "sub": Mark.LOWERED}
_ALIGNMENTS = {"super": Mark.RAISED, "sub": Mark.LOWERED}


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
