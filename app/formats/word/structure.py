"""Find paragraphs, rows and cells through the wrappers that may lie around them."""

from collections.abc import Iterator, Mapping

from app.formats.ooxml.markup import MC, A, Element, M, W, integer, is_true

W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
BLOCKS = (W + "p", W + "tbl", W + "altChunk", M + "oMathPara")
DRAWINGS = (W + "drawing", W + "pict", W + "object", W + "contentPart")
REMOVED = (W + "del", W + "moveFrom")

_ALTERNATIVES = MC + "AlternateContent"
_WRAPPERS = {W + name for name in ("sdt", "sdtContent", "customXml", "smartTag", "ins", "moveTo")}
_PROPERTIES = {W + "pPr", W + "rPr", W + "trPr", W + "tcPr"}
_DELETION_MARKS = frozenset((*REMOVED, W + "cellDel"))
_TEXTS = (W + "t", W + "delText", A + "t", M + "t")
_GAPS = (W + "p", A + "p", W + "tab", W + "br", W + "cr", W + "noBreakHyphen", MC + "Fallback")
# Word 2007 gives a table's look only as bits of a hex number.
_LOOK = {
    **{"firstRow": ("firstRow", 0x20), "lastRow": ("lastRow", 0x40)},
    **{"firstCol": ("firstColumn", 0x80), "lastCol": ("lastColumn", 0x100)},
    **{"noHBand": ("noHBand", 0x200), "noVBand": ("noVBand", 0x400)},
}


def members(parent: Element, *tags: str) -> Iterator[Element]:
    """Yield the children with these tags, even those inside content controls and insertions."""
    for child in parent:
        tag = child.tag
        if tag in tags:
            yield child
        elif tag in _WRAPPERS:
            yield from members(child, *tags)
        elif tag == _ALTERNATIVES and len(child):
            yield from members(child[0], *tags)


def properties(element: Element) -> Element | None:
    """Return the properties element of a paragraph, run, row or cell.

    It comes first or second, so looking there is quicker than ``find``.
    """
    try:
        first = element[0]
    except IndexError:
        return None
    if first.tag in _PROPERTIES:
        return first
    second = first.getnext()
    return second if second is not None and second.tag in _PROPERTIES else None


def settings(element: Element) -> dict[str, Element]:
    """Return the properties of a paragraph, run, row or cell, by tag."""
    found = properties(element)
    return {} if found is None else {setting.tag: setting for setting in found}


def is_on(switch: Element) -> bool:
    return switch.get(W + "val", "1").lower() not in ("0", "false", "off")


def is_deleted(own: Mapping[str, Element]) -> bool:
    """Tell whether a tracked change removes the row or cell with these settings."""
    return not _DELETION_MARKS.isdisjoint(own)


def words_in(element: Element) -> str:
    """Return all the text below an element, whether it is shown or not."""
    pieces, copies = [], set[Element]()
    for one in element.iter(*_TEXTS, *_GAPS):
        if one.tag == MC + "Fallback":
            copies.update(one.iter(*_TEXTS))
        elif one not in copies:
            pieces.append(one.text or "" if one.tag in _TEXTS else " ")
    return "".join(pieces).strip()


def table_look(table: Element) -> frozenset[str] | None:
    """Return the options of a table's style that are ticked, such as "firstRow", if it says."""
    look = next(
        (one for own in table.iterchildren(W + "tblPr") for one in own.iter(W + "tblLook")), None
    )
    if look is None:
        return None
    try:
        bits = int(look.get(W + "val", "0"), 16)
    except ValueError:
        bits = 0
    stated = ((part, look.get(W + name), bits & bit) for part, (name, bit) in _LOOK.items())
    return frozenset(part for part, value, bit in stated if (is_true(value) if value else bit))


def number(own: Mapping[str, Element], name: str, attribute: str = "val") -> int:
    """Return the value of one of these ``settings``, or 0."""
    found = own.get(W + name)
    return 0 if found is None else integer(found.get(W + attribute))
