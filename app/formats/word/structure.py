"""Find paragraphs, rows and cells through the wrappers that may lie around them."""

from collections.abc import Iterator

from app.formats.ooxml.markup import Element, M, W, children

BLOCKS = (W + "p", W + "tbl", W + "altChunk", M + "oMathPara")

_WRAPPERS = {W + name for name in ("sdt", "sdtContent", "customXml", "smartTag", "ins", "moveTo")}
_DELETION_MARKS = {
    W + "p": (W + "pPr", W + "rPr"),
    W + "tr": (W + "trPr",),
    W + "tc": (W + "tcPr",),
}


def members(parent: Element, *tags: str) -> Iterator[Element]:
    """The children with these tags, including those inside content controls and insertions."""
    for child in children(parent):
        if child.tag in tags:
            yield child
        elif child.tag in _WRAPPERS:
            yield from members(child, *tags)


def is_deleted(element: Element) -> bool:
    """Whether a tracked change removes a row, a cell, or the mark that ends a paragraph."""
    holder: Element | None = element
    for tag in _DELETION_MARKS[element.tag]:
        holder = None if holder is None else next(holder.iterchildren(tag), None)
    marks = () if holder is None else holder.iterchildren(W + "del", W + "moveFrom", W + "cellDel")
    return any(True for _ in marks)
