"""The text of DrawingML shapes, as found in slides, charts, SmartArt and a sheet's text boxes."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from app.document.blocks import Block, Item, List, paragraph
from app.document.spans import Place, Span
from app.formats.ooxml.counters import write_number
from app.formats.ooxml.equations import equation
from app.formats.ooxml.markup import A, Element, R, attribute, children, integer, local_name

_SCHEME = re.compile(r"(\w+?)(ParenBoth|ParenR|Period|Plain|Minus)")
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}
_FORMATS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNumDb": "decimalEnclosedCircle",
    "ea1Chs": "chineseCounting",
    "ea1Cht": "chineseCounting",
    "ea1JpnChsDb": "chineseCounting",
    "ea1JpnKor": "chineseCounting",
}


def plain_text(body: Element | None) -> str:
    """The paragraphs below an element, one a line, without their markers."""
    paragraphs = () if body is None else body.iter(A + "p")
    return "\n".join(filter(None, map(_paragraph_text, paragraphs)))


def text_blocks(
    body: Element,
    place: Place,
    *,
    bulleted: bool = False,
    address: Callable[[str | None], str | None] = lambda _: None,
) -> list[Block]:
    """A ``txBody`` as paragraphs and lists.

    ``bulleted`` is what the shape inherits. ``address`` gives the target of a link's ``r:id``.
    """
    blocks: list[Block] = []
    lines = _marked_lines(body, bulleted, address)
    for is_item, group in groupby(lines, key=lambda line: bool(line[0])):
        if is_item:
            items = (Item([Span(text, place)], marker, level) for marker, level, text in group)
            blocks.append(List(tuple(items)))
        else:
            blocks.append(paragraph("\n".join(text for *_, text in group), place))
    return blocks


def _paragraph_text(element: Element) -> str:
    pieces = []
    for child in children(element):
        name = local_name(child)
        if name in ("r", "fld"):
            pieces.append(child.findtext(A + "t") or "")
        elif name == "br":
            pieces.append("\n")
        elif name == "m":
            pieces.extend(map(equation, child))
    return "".join(pieces).strip()


def _marked_lines(
    body: Element, bulleted: bool, address: Callable[[str | None], str | None]
) -> Iterator[tuple[str, int, str]]:
    counts: dict[int, tuple[tuple[str, int], int]] = {}  # by level: the series, and its number
    for element in body.iter(A + "p"):
        if not (text := _paragraph_text(element)):
            continue
        # Addresses follow the paragraph, so that its sentences stay whole for quoting.
        links = (address(link.get(R + "id")) for link in element.iter(A + "hlinkClick"))
        text += "".join(f" <{link}>" for link in dict.fromkeys(links) if link and link not in text)
        level = min(integer(attribute(element, A + "pPr", "lvl")), 8)
        counts = {outer: count for outer, count in counts.items() if outer <= level}
        previous = counts.pop(level, None)
        if (numbered := element.find(f"{A}pPr/{A}buAutoNum")) is not None:
            series = (numbered.get("type", ""), integer(numbered.get("startAt"), 1))
            number = previous[1] + 1 if previous and previous[0] == series else series[1]
            counts[level] = (series, number)
            yield f"{_label(series[0], number)} ", level + 1, text
        else:
            yield "- " if _has_bullet(element, bulleted) else "", level + 1, text


def _has_bullet(element: Element, inherited: bool) -> bool:
    stated = {local_name(setting) for setting in element.iterfind(f"{A}pPr/*")}
    return "buNone" not in stated and (inherited or bool(stated & {"buChar", "buBlip"}))


def _label(scheme: str, number: int) -> str:
    match = _SCHEME.fullmatch(scheme)
    digits, punctuation = match.groups() if match else ("arabic", "Period")
    written = write_number(number, _FORMATS.get(digits, "decimal"))
    return _PUNCTUATION.get(punctuation, "{}").format(written)
