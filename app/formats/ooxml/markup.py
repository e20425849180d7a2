"""The namespaces of Office XML, and ways to walk it. Strict files are read under these names."""

from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

# Prefixes of tags and attributes, as in ``W + "p"``.
A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
CX = "{http://schemas.microsoft.com/office/drawing/2014/chartex}"
DGM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
V = "{urn:schemas-microsoft-com:vml}"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
XDR = "{http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing}"

_ALTERNATIVES = MC + "AlternateContent"


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def children(element: Element) -> Iterator[Element]:
    """Yield the child elements, with one copy of what is stored for both new and old programs."""
    for child in element:
        if child.tag == _ALTERNATIVES:
            for branch in islice(child, 1):
                yield from children(branch)
        else:
            yield child


def attribute(element: Element | None, path: str, name: str) -> str | None:
    """Return an attribute of the first element at ``path``, if there is one."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get(name)


def integer(text: str | None, default: int = 0) -> int:
    """Parse a whole number, or return ``default``.

    Some programs write "2.0", "12pt" or nothing where the standard asks for a whole number.
    """
    try:
        return int(float(text)) if text else default
    except (ValueError, OverflowError):
        return default


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")
