"""Rebuild automatic numbers, which a Word file stores only as rules."""

import re
from dataclasses import dataclass, replace
from functools import cache

from app.formats.ooxml.counters import write_number
from app.formats.ooxml.markup import Element, W, attribute, integer
from app.formats.word.fonts import Font
from app.formats.word.structure import is_on
from app.formats.word.styles import Format, Styles

BULLET = "-"
# The lists that a LISTNUM field can name without the file defining them: each level's format.
BUILT_IN = {
    "numberdefault": [
        (format, pattern)
        for pattern in ("{})", "({})", "{}.")
        for format in ("decimal", "lowerLetter", "lowerRoman")
    ],
    "outlinedefault": [
        *(
            ("upperRoman", "{}."),
            ("upperLetter", "{}."),
            ("decimal", "{}."),
            ("lowerLetter", "{})"),
        ),
        *((format, "({})") for format in ("decimal", *("lowerLetter", "lowerRoman") * 2)),
    ],
    "legaldefault": [
        ("decimal", "".join(f"%{n}." for n in range(1, depth)) + "{}.") for depth in range(1, 10)
    ],
}

_NESTING_INDENT = 280  # twentieths of a point; the built-in list styles step by 283 or 360
_PLAIN = Font()
_SLOT = re.compile("%([1-9])")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
_SIGNS = re.compile(r"[^ -@\[\]]+")  # all but digits and punctuation
# Ticks and empty boxes are mostly ornaments. They say something where there are crosses too.
_VERDICTS, _BOXES = frozenset("☑☒🗹🗷🗵⮽✗✘✕✖🗴🗶×"), frozenset("✓✔🗸√☐□❑❒◻🞎")


@dataclass(frozen=True, slots=True)
class Marker:
    text: str  # "第三条", "3.1" or BULLET
    depth: int  # from 0
    indent: int = 0  # twentieths of a point, as its list defines it
    sign: str = ""  # a bullet that says something, such as "☒ ", with its space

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
    font: Font = _PLAIN


@dataclass(frozen=True, slots=True)
class _List:
    family: str  # lists made from one definition count on from each other
    levels: dict[int, _Level]
    restarts: set[int]  # the depths that start anew when this list first reaches them
    name: str = ""  # by which a LISTNUM field calls it


class Lists:
    """Counts the items of a file's lists. Ask for each paragraph's marker once, in order."""

    def __init__(self, numbering: Element | None, styles: Styles) -> None:
        self._lists = {} if numbering is None else _read_lists(numbering, styles)
        self._counts: dict[str, dict[int, int]] = {}
        self._named = {found.name: found for found in self._lists.values() if found.name}
        levels = (level for found in self._lists.values() for level in found.levels.values())
        bullets = {level.pattern for level in levels if level.format == "bullet"}
        self._telling = _VERDICTS if _VERDICTS.isdisjoint(bullets) else _VERDICTS | _BOXES
        self._last: _List | None = None  # the last list that gave a number
        self._field_depth: int | None = None  # of the next LISTNUM field in this paragraph

    def next_marker(self, format: Format) -> Marker | None:
        self._field_depth = None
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
            return self._bullet(level, depth)
        self._last, self._field_depth = found, depth + 1
        text = _written(found, depth, counts)
        return Marker(text, depth, level.indent) if text and not level.font.hidden else None

    def _bullet(self, level: _Level, depth: int) -> Marker | None:
        sign = level.pattern.strip()
        has_words = sum(map(str.isalnum, sign)) > 1 or sign.isnumeric() or sign.endswith("：")
        shown = f"{sign} " if has_words or sign in self._telling else ""
        return Marker(BULLET, depth, level.indent, shown) if sign else None

    def next_field(self, name: str, depth: int | None, start: int | None, opens: bool) -> str:
        """Count a LISTNUM field, which goes on with the last list unless it names another.

        With no ``depth`` it is one below its paragraph's number, which it is itself if it ``opens``
        the paragraph.
        """
        name = name.lower()
        found = self._named.get(name) if name in self._named or name in BUILT_IN else self._last
        if found is None:
            name = name if name in BUILT_IN else "numberdefault"
            found = self._named.setdefault(name, _built_in(name))
        if depth is None:
            depth = self._field_depth or 0 if found is self._last else 0
        depth = min(depth, max(found.levels, default=0))
        if depth not in found.levels:
            return ""
        counts = self._count(found, depth)
        if start is not None:
            counts[depth] = start
        self._last, self._field_depth = found, depth + opens
        return _written(found, depth, counts)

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


def _written(found: _List, depth: int, counts: dict[int, int]) -> str:
    level = found.levels[depth]

    def number(slot: re.Match[str]) -> str:
        index = int(slot[1]) - 1
        named = found.levels.get(index, _Level())
        plain = level.all_digits and named.format != "decimalZero"
        text = write_number(counts.get(index, named.start), "" if plain else named.format)
        return level.font.drawn(text) if level.font.draws_signs and text.isalpha() else text

    return _PRIVATE_USE.sub("", _SLOT.sub(number, level.pattern)).strip()


def _built_in(name: str) -> _List:
    levels = {
        depth: _Level(format=format, pattern=pattern.format(f"%{depth + 1}"))
        for depth, (format, pattern) in enumerate(BUILT_IN[name])
    }
    return _List(name, levels, set(), name)


def _read_lists(numbering: Element, styles: Styles) -> dict[str, _List]:
    definitions = {
        one.get(W + "abstractNumId", ""): one for one in numbering.iter(W + "abstractNum")
    }
    instances = {one.get(W + "numId", ""): one for one in numbering.iter(W + "num")}

    @cache
    def levels(family: str) -> dict[int, _Level]:
        found = definitions[family].iterchildren(W + "lvl") if family in definitions else ()
        return {integer(one.get(W + "ilvl")): _level(one, styles) for one in found}

    lists = {}
    for id, instance in instances.items():
        family = _value(instance, "abstractNumId") or ""
        if style := _value(definitions.get(family), "numStyleLink"):
            family = _value(instances.get(styles.named(style).list_id), "abstractNumId") or ""
        name = (_value(definitions.get(family), "name") or "").lower()
        found = _List(family, dict(levels(family)), set(), name)
        lists[id] = _overridden(found, instance, styles)
    lists.pop("0", None)  # the id that switches numbering off
    return lists


def _overridden(found: _List, instance: Element, styles: Styles) -> _List:
    for override in instance.iterfind(W + "lvlOverride"):
        depth = integer(override.get(W + "ilvl"))
        if (level := override.find(W + "lvl")) is not None:
            found.levels[depth] = _level(level, styles)
        if (start := _value(override, "startOverride")) and depth in found.levels:
            found.levels[depth] = replace(found.levels[depth], start=integer(start))
            found.restarts.add(depth)
    return found


def _level(element: Element, styles: Styles) -> _Level:
    own = {setting.tag: setting for setting in element}

    def value(name: str) -> str | None:
        return own[W + name].get(W + "val") if W + name in own else None

    font = styles.run(_PLAIN, own[W + "rPr"]) if W + "rPr" in own else _PLAIN
    pattern = value("lvlText") or ""
    if font.draws_signs:
        pattern = _SIGNS.sub(lambda signs: font.drawn(signs[0]), pattern)
    numerals = next(
        (one.get(W + "format") or one.get(W + "val") for one in element.iter(W + "numFmt")), None
    )
    indents = (one.get(W + side) for one in element.iter(W + "ind") for side in ("left", "start"))
    return _Level(
        start=integer(value("start")),
        format=numerals or "decimal",
        pattern=pattern,
        style=value("pStyle"),
        all_digits=W + "isLgl" in own and is_on(own[W + "isLgl"]),
        restarts_below=integer(value("lvlRestart"), 9),
        indent=integer(next(filter(None, indents), None)),
        font=font,
    )


def _value(element: Element | None, name: str) -> str | None:
    return attribute(element, W + name, W + "val")
