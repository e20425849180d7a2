"""Give each item of a list its marker and its level."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from app.document.blocks import Item
from app.document.spans import Span, characters, sliced
from app.formats.lists import typed_item
from app.formats.pdf.elements import Column, Passage, Unit
from app.formats.pdf.markers import BULLET, is_item

_NUMERALS = {
    "1": r"\d+",
    "a": "[a-z]+",
    "A": "[A-Z]",
    "一": "[一二三四五六七八九十]+",
    "①": "[①-⑳]",
}
_FIRST = re.compile(r"[(（]?[1aA一①][)）.．、]?")


class _Level(NamedTuple):
    indent: float  # of its markers, in points from the left of their column
    series: str  # "(1)" for "(7)", or the bullet


def is_list_item(unit: Unit) -> bool:
    if not isinstance(unit, Passage) or unit.is_code or unit.texts[0].in_contents:
        return False
    return is_item(unit.text)


def list_item(spans: Sequence[Span], level: int) -> Item:
    """Part an item from its marker. A number is kept as printed, and a bullet becomes a dash."""
    text = characters(spans)
    bullet = BULLET.match(text)
    # A star may be a footnote's mark, and is a Markdown bullet as it stands.
    if bullet and text[0] != "*":
        return Item(sliced(spans, bullet.end()), level=level)
    return typed_item(spans, level)


def list_levels(items: Sequence[Passage]) -> Iterator[int]:
    """Yield each item's level: by its indent, and by its marker where indents say nothing."""
    levels: list[_Level] = []
    column: Column | None = None
    for item in items:
        first = item.texts[0]
        marker = (BULLET.match(item.text) or [typed_item(item.text).marker])[0].strip()
        own = _Level(first.rect.left - first.column.left, _series(marker))
        if first.column is not column:
            levels, column = _realigned(levels, own), first.column
        outer = [level for level in levels if level.indent < own.indent - first.line.size]
        beside = [lv for lv in levels if abs(lv.indent - own.indent) <= first.line.size]
        levels = [*outer, *_parents(beside, own, opens=bool(_FIRST.fullmatch(marker))), own]
        yield len(levels)


@lru_cache(maxsize=256)
def _series(marker: str) -> str:
    for first, numerals in _NUMERALS.items():
        marker = re.sub(numerals, first, marker)
    return marker.translate(str.maketrans("（）．", "()."))


def _realigned(levels: list[_Level], own: _Level) -> list[_Level]:
    """Move the open levels to a new column, whose left edge may be that of a nested item."""
    shifts = (own.indent - level.indent for level in levels if level.series == own.series)
    shift = min(shifts, key=abs, default=0)
    return [level._replace(indent=level.indent + shift) for level in levels]


def _parents(beside: list[_Level], own: _Level, *, opens: bool) -> list[_Level]:
    """Return the open levels at an item's own indent that it is nested in.

    Contracts and Chinese documents indent all levels alike, so "(1)" after "2." goes one deeper.
    """
    series = [level.series for level in beside]
    if own.series in series:
        return beside[: series.index(own.series)]
    return [level for level in beside if not BULLET.match(f"{level.series} ")] if opens else []
