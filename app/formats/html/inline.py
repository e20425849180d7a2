"""Write running text, and flatten whatever a heading, a caption or a table cell holds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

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
from app.formats.html.formulas import formula
from app.formats.html.links import anchors_of, own_link
from app.formats.html.marks import marks_around, marks_inside
from app.formats.html.tree import BLOCKS, Element, all_text, contents

_SPACES = re.compile(" {2,}")
_PUNCTUATION = tuple(".,;:!?。，；：！？、")


class Piece(NamedTuple):
    """Some running text. One with anchors has no text, and names the place of the next."""

    text: str
    marks: frozenset[Mark]
    link: str = ""
    anchors: tuple[str, ...] = ()


def special_text(element: Element) -> str | None:
    """Return the text of an element whose meaning its plain text would lose."""
    if element.tag == "math":
        return formula(element)
    if element.tag == "svg":
        labels = element.iter("text", "foreignobject")
        return f" {' '.join(map(all_text, labels))} "
    if element.tag == "rt":
        return f"({all_text(element).strip()})"
    return None


def paragraphs(pieces: Iterable[Piece]) -> list[Text]:
    """Part running text at its blank lines, with no space doubled or left at a line's end."""
    lines = map(stripped, split_lines(_spans(pieces)))
    return [joined(group, "\n") for has_text, group in groupby(lines, bool) if has_text]


def _spans(pieces: Iterable[Piece]) -> list[Span]:
    """Join the neighbours that have the same marks and link."""
    spans: list[Span] = []
    waiting: tuple[str, ...] = ()
    for (marks, link), group in groupby(pieces, lambda piece: (piece.marks, piece.link)):
        run = list(group)
        waiting += tuple(name for piece in run for name in piece.anchors)
        text = _SPACES.sub(" ", "".join(piece.text for piece in run))
        if text := text.lstrip(" ") if spans and spans[-1].text.endswith(" ") else text:
            anchors, waiting = (waiting, ()) if text.strip() else ((), waiting)
            spans.append(Span(text, marks=marks, link=link, anchors=anchors))
    if waiting and spans:
        spans[-1] = replace(spans[-1], anchors=spans[-1].anchors + waiting)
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
    if any(piece.marks or piece.link or piece.anchors for piece in pieces):
        return on_one_line(_spans(pieces))
    return " ".join("".join(piece.text for piece in pieces).split())


def _flatten(
    element: Element, around: frozenset[Mark], parts: list[list[Piece]], link: str = ""
) -> None:
    marks, link = marks_inside(element, around), own_link(element) or link
    if anchors := anchors_of(element):
        parts[-1].append(Piece("", marks, link, anchors))
    for part in contents(element):
        if isinstance(part, str):
            parts[-1].append(Piece(part, marks, link))
        elif (text := special_text(part)) is not None:
            parts[-1].append(Piece(text, marks, link))
        else:
            gap = [Piece(" ", marks)] if part.tag in BLOCKS or part.tag == "br" else []
            parts[-1] += gap
            _flatten(part, marks, parts, link)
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
