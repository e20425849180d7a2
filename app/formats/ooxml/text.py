"""The text of DrawingML shapes, as found in slides, charts, SmartArt and a sheet's text boxes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from app.document.blocks import Block, Item, List, paragraph
from app.document.spans import (
    NOWHERE,
    Mark,
    Place,
    Span,
    Text,
    characters,
    joined,
    spans_of,
    stripped,
)
from app.document.symbols import as_drawn
from app.formats.ooxml.counters import write_number
from app.formats.ooxml.equations import equation
from app.formats.ooxml.markup import A, Element, R, children, integer, local_name

_BULLETS = {A + name for name in ("buNone", "buChar", "buBlip", "buAutoNum")}
_PRIVATE = re.compile("[\uf020-\uf0ff]+")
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


def shape_text(
    body: Element | None, place: Place = NOWHERE, styles: Sequence[Element] = ()
) -> tuple[Span, ...]:
    """Return the paragraphs below an element, one a line, without their bullets and numbers."""
    paragraphs = () if body is None else body.iter(A + "p")
    lines = (_spans(one, paragraph_properties(one, styles), place) for one in paragraphs)
    return _lines(list(filter(None, lines)))


def text_blocks(
    body: Element,
    place: Place,
    *,
    styles: Sequence[Element] = (),
    address: Callable[[str | None], str | None] = lambda _: None,
) -> list[Block]:
    """Read a ``txBody`` as paragraphs and lists.

    ``styles`` are the list styles that the shape inherits, the nearest first. ``address`` gives the
    target of a link's ``r:id``.
    """
    blocks: list[Block] = []
    lines = _items(body, place, styles, address)
    for is_list, group in groupby(lines, key=lambda line: bool(line.marker)):
        items = list(group)
        blocks.append(_list(items) if is_list else paragraph(_lines([i.text for i in items])))
    return blocks


def _list(items: Sequence[Item]) -> List:
    """Count levels from the list's own top, since authors skip levels and start at any."""
    nested: list[int] = []
    counted = []
    for item in items:
        nested = [*(outer for outer in nested if outer < item.level), item.level]
        counted.append(replace(item, level=len(nested)))
    return List(tuple(counted))


def _lines(lines: Sequence[Text]) -> tuple[Span, ...]:
    return spans_of(joined(lines, "\n")) if lines else ()


def _level(element: Element) -> int:
    for properties in element.iterchildren(A + "pPr"):
        return min(max(integer(properties.get("lvl")), 0), 8) + 1
    return 1


def paragraph_properties(element: Element, styles: Sequence[Element]) -> list[Element]:
    """Return a paragraph's own properties, then those of its level in each list style."""
    name = f"{A}lvl{_level(element)}pPr"
    body = element.getparent()
    # A shape's own list style comes before its paragraphs, of which there may be thousands.
    own = () if body is None else (one for one in islice(body, 2) if one.tag == A + "lstStyle")
    inherited = (found for style in (*own, *styles) for found in style.iterchildren(name))
    return [*element.iterchildren(A + "pPr"), *inherited]


def _spans(element: Element, properties: Sequence[Element], place: Place) -> tuple[Span, ...]:
    defaults = [run for one in properties for run in one.iterchildren(A + "defRPr")]
    spans = []
    for child in children(element):
        name = local_name(child)
        if name in ("r", "fld"):
            settings = [*child.iterchildren(A + "rPr"), *defaults]
            spans.append(
                Span(_drawn(child.findtext(A + "t") or "", settings), place, _marks(settings))
            )
        elif name == "br":
            spans.append(Span("\n", place))
        elif name == "m":
            spans.extend(Span(equation(one), place) for one in child)
    return stripped(spans)


def _drawn(text: str, properties: Sequence[Element]) -> str:
    """Return what a run's fonts draw. Its ``sym`` font is only for the characters at U+F0xx.

    PowerPoint leaves that font on the ordinary words that are typed after a symbol.
    """

    if not text.isascii():
        text = _PRIVATE.sub(lambda signs: as_drawn(signs[0], _font("sym", properties)), text)
    return as_drawn(text, _font("latin", properties))


def _font(kind: str, properties: Sequence[Element]) -> str:
    for one in properties:
        for font in one.iterchildren(A + kind):
            return font.get("typeface", "")
    return ""


def _marks(properties: Sequence[Element]) -> frozenset[Mark]:
    """Return a run's marks. Of its ``properties``, the first that states a setting decides it."""

    baseline = strike = None
    for one in properties:
        baseline, strike = baseline or one.get("baseline"), strike or one.get("strike")
    marks = {Mark.STRUCK} if strike in ("sngStrike", "dblStrike") else set()
    if baseline and (shift := integer(baseline.removesuffix("%"))):  # Strict files write "30%"
        marks.add(Mark.RAISED if shift > 0 else Mark.LOWERED)
    return frozenset(marks)


def _items(
    body: Element,
    place: Place,
    styles: Sequence[Element],
    address: Callable[[str | None], str | None],
) -> Iterator[Item]:
    """Yield each paragraph as an item, which has no marker if it is not in a list."""
    counts: dict[int, tuple[tuple[str, int], int]] = {}  # by level: the series, and its number
    for element in body.iter(A + "p"):
        properties, level = paragraph_properties(element, styles), _level(element)
        if not (spans := _spans(element, properties, place)):
            continue
        # Addresses follow the paragraph, so that its sentences stay whole for quoting.
        links = (address(link.get(R + "id")) for link in element.iter(A + "hlinkClick"))
        unsaid = (link for link in dict.fromkeys(links) if link and link not in characters(spans))
        spans += tuple(Span(f" <{link}>", place) for link in unsaid)
        counts = {outer: count for outer, count in counts.items() if outer <= level}
        previous = counts.pop(level, None)
        bullet = next((s for one in properties for s in one if s.tag in _BULLETS), None)
        if bullet is None or bullet.tag == A + "buNone":
            yield Item(spans, "", level)
        elif bullet.tag == A + "buAutoNum":
            series = (bullet.get("type", ""), integer(bullet.get("startAt"), 1))
            number = previous[1] + 1 if previous and previous[0] == series else series[1]
            counts[level] = (series, number)
            yield Item(spans, f"{_label(series[0], number)} ", level)
        else:
            yield Item(spans, level=level)


def _label(scheme: str, number: int) -> str:
    match = _SCHEME.fullmatch(scheme)
    digits, punctuation = match.groups() if match else ("arabic", "Period")
    written = write_number(number, _FORMATS.get(digits, "decimal"))
    return _PUNCTUATION.get(punctuation, "{}").format(written)
