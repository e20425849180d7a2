"""Find paragraphs, rows and cells through the wrappers that may lie around them."""

from collections.abc import Iterator, Mapping
from itertools import islice

from app.formats.ooxml.markup import Element, M, W, children, integer

BLOCKS = (W + "p", W + "tbl", W + "altChunk", M + "oMathPara")

_WRAPPERS = {W + name for name in ("sdt", "sdtContent", "customXml", "smartTag", "ins", "moveTo")}
_PROPERTIES = {W + "p": W + "pPr", W + "r": W + "rPr", W + "tr": W + "trPr", W + "tc": W + "tcPr"}
_DELETION_MARKS = frozenset((W + "del", W + "moveFrom", W + "cellDel"))
_RUN_PROPERTIES = W + "rPr"


def members(parent: Element, *tags: str) -> Iterator[Element]:
    """Yield the children with these tags, even those inside content controls and insertions."""
    for child in children(parent):
        if child.tag in tags:
            yield child
        elif child.tag in _WRAPPERS:
            yield from members(child, *tags)


def properties(element: Element) -> Element | None:
    """Return the properties element of a paragraph, run, row or cell.

    It comes first, so looking there is quicker than ``find``.
    """
    wanted = _PROPERTIES.get(element.tag)
    for child in islice(element, 2):
        if child.tag == wanted:
            return child
    return None


def settings(element: Element) -> dict[str, Element]:
    """Return the properties of a paragraph, run, row or cell, by tag."""
    found = properties(element)
    return {} if found is None else {setting.tag: setting for setting in found}


def is_deleted(own: Mapping[str, Element]) -> bool:
    """Tell whether a tracked change removes the row, cell or paragraph mark with these settings."""
    if _RUN_PROPERTIES in own:
        # The marks of revisions come before those of formatting.
        return any(mark.tag in _DELETION_MARKS for mark in islice(own[_RUN_PROPERTIES], 3))
    return not _DELETION_MARKS.isdisjoint(own)


def number(own: Mapping[str, Element], name: str, attribute: str = "val") -> int:
    """Return the value of one of these ``settings``, or 0."""
    found = own.get(W + name)
    return 0 if found is None else integer(found.get(W + attribute))
