"""Write running text, and flatten whatever a heading, a caption or a table cell holds."""

import re

from app.formats.html.tree import BLOCKS, Element, all_text, contents

_STRUCK = ("del", "s", "strike")
_EXPONENT = re.compile(r"[-−+]?\d+")
_ITEM_END = "\x00"  # stands for "; " until it is known whether the item has its own punctuation
_PUNCTUATION = tuple(".,;:!?。，；：！？、")


def special_text(element: Element, before: str) -> str | None:
    """The text of an element whose meaning its plain text would lose."""
    if element.tag == "math":
        return _formula(element)
    if element.tag == "svg":
        return f" {' '.join(all_text(label) for label in element.iter('text'))} "
    if element.tag == "rt":
        return f"({all_text(element).strip()})"
    if element.tag == "sup" and before[-1:].isdigit() and _EXPONENT.fullmatch(all_text(element)):
        return f"^{all_text(element)}"  # 10<sup>3</sup> is not 103
    if element.tag in _STRUCK and not any(e.tag in BLOCKS for e in element.iter()):
        struck = " ".join(all_text(element).split())
        return f"~~{struck}~~" if struck else None  # an old price is not the price
    return None


def _formula(element: Element) -> str:
    notes = (all_text(e) for e in element.iter("annotation") if "tex" in e.get("encoding", ""))
    tex = element.get("alttext") or next(notes, "")
    return f"${' '.join(tex.split())}$" if tex else " ".join(all_text(element).split())


def flat_text(element: Element) -> str:
    """One line. List items and the rows of a nested table are parted by semicolons."""
    pieces: list[str] = []
    _flatten(element, pieces)
    items = [item for part in "".join(pieces).split(_ITEM_END) if (item := " ".join(part.split()))]
    ended = (item if item.endswith(_PUNCTUATION) else f"{item};" for item in items[:-1])
    return " ".join((*ended, *items[-1:]))


def _flatten(element: Element, pieces: list[str]) -> None:
    for part in contents(element):
        if isinstance(part, str):
            pieces.append(part)
        elif (text := special_text(part, pieces[-1] if pieces else "")) is not None:
            pieces.append(text)
        else:
            gap = " " if part.tag in BLOCKS or part.tag == "br" else ""
            pieces.extend(gap)
            _flatten(part, pieces)
            pieces.extend(_ITEM_END if part.tag in ("li", "tr") else gap)


def listing_text(element: Element) -> str:
    """The text of a <pre>, whose lines a highlighter may have put in elements of their own."""
    text = element.text or ""
    for child in element:
        text += listing_text(child)
        ends_line = child.tag in BLOCKS and not (child.tail or "").startswith("\n")
        if child.tag == "br" or (ends_line and not text.endswith("\n")):
            text += "\n"
        text += child.tail or ""
    return text
