"""Write running text, and flatten whatever a heading, a caption or a table cell holds."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from app.document.spans import (
    Mark,
    Span,
    Text,
    characters,
    joined,
    on_one_line,
    split_lines,
    stripped,
)
from app.formats.html.marks import marks_around, marks_inside
from app.formats.html.tree import BLOCKS, Element, all_text, contents

_SPACES = re.compile(" {2,}")
_PUNCTUATION = tuple(".,;:!?。，；：！？、")

Piece = tuple[str, frozenset[Mark]]
"""Some running text, and its marks."""


def special_text(element: Element) -> str | None:
    """Return the text of an element whose meaning its plain text would lose."""
    if element.tag == "math":
        return _formula(element)
    if element.tag == "svg":
        return f" {' '.join(all_text(label) for label in element.iter('text'))} "
    if element.tag == "rt":
        return f"({all_text(element).strip()})"
    return None


def _formula(element: Element) -> str:
    notes = (all_text(e) for e in element.iter("annotation") if "tex" in e.get("encoding", ""))
    tex = element.get("alttext") or next(notes, "")
    return f"${' '.join(tex.split())}$" if tex else " ".join(all_text(element).split())


def paragraphs(pieces: Iterable[Piece]) -> list[Text]:
    """Part running text at its blank lines, with no space doubled or left at a line's end."""
    lines = map(stripped, split_lines(_spans(pieces)))
    return [joined(group, "\n") for has_text, group in groupby(lines, bool) if has_text]


def _spans(pieces: Iterable[Piece]) -> list[Span]:
    """Join the neighbours that have the same marks."""
    spans: list[Span] = []
    for marks, run in groupby(pieces, lambda piece: piece[1]):
        text = _SPACES.sub(" ", "".join(text for text, _ in run))
        if text := text.lstrip(" ") if spans and spans[-1].text.endswith(" ") else text:
            spans.append(Span(text, marks=marks))
    return spans


def flat_text(element: Element, around: frozenset[Mark] | None = None) -> Text:
    """Return an element's text on one line. ``around`` is ``marks_around`` it, if that is known.

    List items and the rows of a nested table are parted by semicolons.
    """
    parts: list[list[Piece]] = [[]]
    _flatten(element, marks_around(element) if around is None else around, parts)
    items = [item for part in parts if (item := _one_line(part))]
    if len(items) == 1:
        return items[0]
    ended = (i if characters(i).endswith(_PUNCTUATION) else joined((i, ";")) for i in items[:-1])
    return joined((*ended, *items[-1:]), " ")


def _one_line(pieces: Sequence[Piece]) -> Text:
    if any(marks for _, marks in pieces):
        return on_one_line(_spans(pieces))
    return " ".join("".join(text for text, _ in pieces).split())


def _flatten(element: Element, around: frozenset[Mark], parts: list[list[Piece]]) -> None:
    marks = marks_inside(element, around)
    for part in contents(element):
        if isinstance(part, str):
            parts[-1].append((part, marks))
        elif (text := special_text(part)) is not None:
            parts[-1].append((text, marks))
        else:
            gap = [(" ", marks)] if part.tag in BLOCKS or part.tag == "br" else []
            parts[-1] += gap
            _flatten(part, marks, parts)
            parts[-1] += gap
            if part.tag in ("li", "tr"):
                parts.append([])


def listing_text(element: Element) -> str:
    """Return the text of a <pre>, whose lines a highlighter may have put in elements."""
    text = element.text or ""
    for child in element:
        text += listing_text(child)
        ends_line = child.tag in BLOCKS and not (child.tail or "").startswith("\n")
        if child.tag == "br" or (ends_line and not text.endswith("\n")):
            text += "\n"
        text += child.tail or ""
    return text
