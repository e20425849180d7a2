"""Parse each set of a document's run and paragraph settings once, however often it is repeated.

Over half the elements of a Word file are copies of a few hundred such sets. Each set is numbered,
and its copies are emptied before parsing, so that the number alone tells what they say.
"""

import re

from app.formats.ooxml.markup import Element, W

NUMBER = "mulu-settings"  # the attribute that holds it

# Only sets of empty elements, as nearly all are. A paragraph's set holds that of its mark.
_SETS = tuple(
    re.compile(rb"(<w:%s>(?:<[^<>]++(?<=/)>|</?w:(?:numPr|tabs|pBdr)>)++</w:%s>)" % (name, name))
    for name in (b"rPr", b"pPr")
)
_NAME_END = len(b"<w:rPr")


def without_repeats(xml: bytes) -> bytes:
    if b"<![CDATA[" in xml or b"<!--" in xml:  # in which a tag is no tag
        return xml
    copies: dict[bytes, bytes] = {}
    for pattern in _SETS:
        pieces = pattern.split(xml)
        for index in range(1, len(pieces), 2):
            piece = pieces[index]
            if copy := copies.get(piece):
                pieces[index] = copy
            else:
                opening = b'%s %s="%d"' % (piece[:_NAME_END], NUMBER.encode(), len(copies))
                copies[piece], pieces[index] = opening + b"/>", opening + piece[_NAME_END:]
        xml = b"".join(pieces)
    return xml


def first_copies(root: Element) -> dict[str, Element]:
    """Return the sets that were left whole, by their number."""
    whole = (one for one in root.iter(W + "rPr", W + "pPr") if len(one))
    return {number: one for one in whole if (number := one.get(NUMBER))}
