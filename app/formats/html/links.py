"""A page's links to places in itself."""

from collections.abc import Sequence
from urllib.parse import unquote

from app.formats.html.tree import Element

_NO_PLACES = ("top", "")


def own_link(element: Element) -> str:
    """Return the name of the place that an element links to. "#/orders" is a script's route."""
    address = element.get("href", "") if element.tag == "a" else ""
    name = unquote(address[1:]) if address.startswith("#") else ""
    return "" if name in _NO_PLACES or name[0] in "/!" else name


def anchors_of(element: Element) -> tuple[str, ...]:
    names = (element.get("id"), element.get("name") if element.tag == "a" else None)
    return tuple(filter(None, names))


def named_places(root: Element) -> set[str]:
    return {name for element in root.iter("*") for name in anchors_of(element)}


def keep_joined(content: Sequence[Element], named: set[str]) -> None:
    """Remove the names that no link uses, and the links to places outside the main content.

    ``named`` holds the whole page's names. A link to none of them stays, as one that is broken.
    """
    elements = [element for part in content for element in part.iter("*")]
    wanted = set(map(own_link, elements))
    outside = named.difference(*map(anchors_of, elements))
    for element in elements:
        if own_link(element) in outside:
            del element.attrib["href"]
        for attribute in ("id", "name"):
            if element.get(attribute, "") not in wanted:
                element.attrib.pop(attribute, "")
