"""Rebuild automatic numbers, which a Word file stores only as rules."""

import re
from dataclasses import dataclass, replace

from app.formats.ooxml.counters import write_number
from app.formats.ooxml.markup import Element, W, attribute, integer
from app.formats.word.styles import Format, Styles, is_on

BULLET = "-"

_NESTING_INDENT = 280  # twentieths of a point; the built-in list styles step by 283 or 360
_SLOT = re.compile("%([1-9])")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")


@dataclass(frozen=True, slots=True)
class Marker:
    text: str  # "第三条", "3.1" or BULLET
    depth: int  # from 0
    indent: int = 0  # twentieths of a point, as its list defines it

    @property
    def spaced(self) -> str:
        """Its text with the space that follows it. Full-width punctuation brings its own."""
        return self.text + ("" if self.text[-1] in "、）．" else " ")

    def holds(self, other: "Marker") -> bool:
        """Tell whether an item that follows this one is nested in it.

        "List Bullet 2" and its like are lists of their own, which only their indent shows as inner.
        """
        if self.depth == other.depth:
            return other.indent - self.indent >= _NESTING_INDENT
        return self.depth < other.depth


@dataclass(frozen=True, slots=True)
class _Level:
    start: int = 1
    format: str = "decimal"
    pattern: str = ""
    style: str | None = None  # the paragraph style that is tied to it
    all_digits: bool = False  # "legal" numbering: 3.1 below 第三章
    restarts_below: int = 9  # a new item at a depth less than this restarts it
    indent: int = 0


@dataclass(frozen=True, slots=True)
class _List:
    family: str  # lists made from one definition count on from each other
    levels: dict[int, _Level]
    restarts: set[int]  # the depths that start anew when this list first reaches them


class Lists:
    """Counts the items of a file's lists. Ask for each paragraph's marker once, in order."""

    def __init__(self, numbering: Element | None, styles: Styles) -> None:
        self._lists = {} if numbering is None else _read_lists(numbering, styles)
        self._counts: dict[str, dict[int, int]] = {}

    def next_marker(self, format: Format) -> Marker | None:
        found = self._lists.get(format.list_id)
        if found is None:
            return None
        depth = format.list_level
        if depth is None:
            depth = next((d for d, one in found.levels.items() if one.style == format.style), 0)
        if depth not in found.levels:
            return None
        counts = self._count(found, depth)
        level = found.levels[depth]
        if level.format == "bullet":
            return Marker(BULLET, depth, level.indent) if level.pattern.strip() else None

        def written(slot: re.Match[str]) -> str:
            index = int(slot[1]) - 1
            named = found.levels.get(index, _Level())
            plain = level.all_digits and named.format != "decimalZero"
            return write_number(counts.get(index, named.start), "" if plain else named.format)

        text = _PRIVATE_USE.sub("", _SLOT.sub(written, level.pattern)).strip()
        return Marker(text, depth, level.indent) if text else None

    def _count(self, found: _List, depth: int) -> dict[int, int]:
        counts = self._counts.setdefault(found.family, {})
        if depth in found.restarts:
            found.restarts.remove(depth)
            counts.pop(depth, None)
        for index, level in found.levels.items():
            if index < depth:
                counts.setdefault(index, level.start)  # a level that was skipped counts as begun
            elif index == depth:
                counts[index] = counts.get(index, level.start - 1) + 1
            elif depth < level.restarts_below:
                counts.pop(index, None)
        return counts


def _read_lists(numbering: Element, styles: Styles) -> dict[str, _List]:
    definitions = {
        one.get(W + "abstractNumId", ""): one for one in numbering.iter(W + "abstractNum")
    }
    instances = {one.get(W + "numId", ""): one for one in numbering.iter(W + "num")}
    levels = {
        family: {integer(one.get(W + "ilvl")): _level(one) for one in found.iterfind(W + "lvl")}
        for family, found in definitions.items()
    }
    lists = {}
    for id, instance in instances.items():
        family = _value(instance, "abstractNumId") or ""
        if style := _value(definitions.get(family), "numStyleLink"):
            family = _value(instances.get(styles.named(style).list_id), "abstractNumId") or ""
        lists[id] = _overridden(_List(family, dict(levels.get(family, {})), set()), instance)
    lists.pop("0", None)  # the id that switches numbering off
    return lists


def _overridden(found: _List, instance: Element) -> _List:
    for override in instance.iterfind(W + "lvlOverride"):
        depth = integer(override.get(W + "ilvl"))
        if (level := override.find(W + "lvl")) is not None:
            found.levels[depth] = _level(level)
        if (start := _value(override, "startOverride")) and depth in found.levels:
            found.levels[depth] = replace(found.levels[depth], start=integer(start))
            found.restarts.add(depth)
    return found


def _level(element: Element) -> _Level:
    indents = (attribute(element, f"{W}pPr/{W}ind", W + side) for side in ("left", "start"))
    return _Level(
        start=integer(_value(element, "start")),
        format=attribute(element, f".//{W}numFmt", W + "val") or "decimal",
        pattern=_value(element, "lvlText") or "",
        style=_value(element, "pStyle"),
        all_digits=any(map(is_on, element.iterfind(W + "isLgl"))),
        restarts_below=integer(_value(element, "lvlRestart"), 9),
        indent=integer(next(filter(None, indents), None)),
    )


def _value(element: Element | None, name: str) -> str | None:
    return attribute(element, W + name, W + "val")
