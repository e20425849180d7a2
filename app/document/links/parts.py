"""The paragraphs (款) and items (项) of a clause, or its (1), (a) and (i)."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.document.blocks import Kind
from app.document.links.keys import Step, part_suffixes, step
from app.document.links.lines import Line
from app.document.links.model import LinkKind, Target
from app.document.links.outline import Division

_HAN = "[一二三四五六七八九十]{1,3}"
_MARKER = re.compile(
    rf"[(（](?P<inner>{_HAN}|\d{{1,2}}|[a-zA-Z]|[ivx]{{2,5}})[)）]"
    rf"|(?P<outer>{_HAN}|\d{{1,2}}|[a-z])(?:[、)）]|[.．](?!\d))"
)
_SENTENCE = re.compile("[。：；:;，]")
_MAX_DEPTH = 2


@dataclass(slots=True)
class _Part:
    numbers: tuple[str, ...]  # from the clause inwards
    style: str
    label: str
    start: int
    end: int


class PartIndex:
    """The parts of one clause, by their numbers and by their depth."""

    def __init__(self, parts: Sequence[Target]) -> None:
        self._by_suffix: dict[str, list[Target]] = defaultdict(list)
        self._by_depth: dict[int, list[Target]] = defaultdict(list)
        for part in parts:
            self._by_depth[part.depth].append(part)
            for suffix in set(map(_suffix, part.keys)):
                self._by_suffix[suffix].append(part)

    def find(self, path: Sequence[Step], at: int) -> Target | None:
        """Return the most exact part of a path. Of like items, the last before ``at``."""
        suffixes = self._beside(path, at) if path[0].is_relative else part_suffixes(path)
        same = next(filter(None, map(self._by_suffix.get, suffixes)), None)
        return same[max(_count_to(same, at) - 1, 0)] if same else None

    def _beside(self, path: Sequence[Step], at: int) -> list[str]:
        """Return the ends of the keys that 前款, 前款第二项 or 前项 stand for at an offset."""
        depth = 1 if path[0].family == "paragraph" else max(self._by_depth, default=0)
        peers = self._by_depth.get(depth, ())
        index = _count_to(peers, at) - 1 + int(path[0].number)
        if not 0 <= index < len(peers) or not peers[index].keys:
            return []
        own = _suffix(peers[index].keys[0])
        return [own + "".join(f"/{one.number}" for one in path[1:]), own]


def _suffix(key: str) -> str:
    return "/" + key.partition("/")[2]


def _count_to(parts: Sequence[Target], offset: int) -> int:
    return bisect_right(parts, offset, key=lambda part: part.start)


def clause_parts(division: Division) -> list[Target]:
    """Return the targets inside a numbered clause, in reading order."""
    first, *others = division.body or [division.line]
    if not others or not first.step or first.step.family not in ("clause", "section", "number"):
        return []
    is_titled = first.is_heading or not _SENTENCE.search(first.text)
    is_titled = is_titled and first.end - first.start <= len(first.text) + len("###### ")
    is_counted = first.label.endswith(("条", "條")) or "条之" in first.label
    if is_counted and not (is_titled and _MARKER.match(others[0].text)):
        parts = list(_counted(others if is_titled else division.body))
    else:
        parts = list(_marked(division.body))
    own = [key for key in division.target.keys if not key.startswith("title:") and ">" not in key]
    has_several = sum(len(part.numbers) == 1 for part in parts) > 1
    return [
        Target(
            LinkKind.CLAUSE,
            tuple(key + suffix for key in own for suffix in _suffixes(part)),
            division.target.label + part.label,
            part.start,
            part.end,
            min(len(part.numbers), _MAX_DEPTH),
        )
        for part in parts
        if has_several or part.style
    ]


def _suffixes(part: _Part) -> list[str]:
    """Return the ends of a part's keys. 第四十条第一项 names an item without its paragraph."""
    whole = "/" + "/".join(part.numbers)
    is_item = part.style and part.numbers[-1].isdecimal() and len(part.numbers) <= _MAX_DEPTH
    return [whole, f"//{part.numbers[-1]}"] if is_item else [whole]


def _counted(lines: Sequence[Line]) -> Iterator[_Part]:
    """Yield the paragraphs of a Chinese clause, which bear no numbers, and the items in each."""
    runs: list[list[Line]] = []
    for line in lines:
        is_prose = line.block.kind in (Kind.PARAGRAPH, Kind.LIST)
        if not runs or (is_prose and not _MARKER.match(line.text)):
            runs.append([])
        runs[-1].append(line)
    for number, run in enumerate(runs, start=1):
        label = f"第{_in_chinese(number)}款"
        yield _Part((str(number),), "", label, run[0].start, run[-1].end)
        for item in _marked(run):
            yield _Part(
                (str(number), *item.numbers), item.style, label + item.label, item.start, item.end
            )


def _marked(lines: Sequence[Line]) -> Iterator[_Part]:
    """Yield the parts that bear markers. Each new style of marker opens a level."""
    parts: list[_Part] = []
    opened: list[_Part] = []
    for line in lines:
        # The first of them may be on the clause's own line: "4.2 (a) The tenant".
        is_first = line is lines[0] and line.step is not None
        if marker := _MARKER.match(line.title if is_first else line.text):
            written = marker["inner"] or marker["outer"]
            style = _style(written, bool(marker["inner"]), opened)
            depth = next((n for n, part in enumerate(opened) if part.style == style), len(opened))
            del opened[depth:]
            numbers, label = (opened[-1].numbers, opened[-1].label) if opened else ((), "")
            label += marker[0] if marker["inner"] else f"({written})"
            opened.append(_Part((*numbers, _number(written)), style, label, line.start, line.end))
            parts.append(opened[-1])
        elif line.block.kind is not Kind.LIST:
            del opened[1:]
            if opened and opened[0].style != "1.":
                opened.clear()  # the clause goes on after its list
        for part in opened:
            part.end = line.end
    yield from parts


def _style(written: str, is_bracketed: bool, opened: Sequence[_Part]) -> str:
    """Return a marker's style. (i) is a letter after (h), and otherwise a numeral."""
    if written.isdecimal() or not written.isascii():
        style = "1" if written.isdecimal() else "一"
    elif written.isupper():
        style = "A"
    else:
        follows = len(written) == 1 and any(
            part.style.startswith("a") and part.numbers[-1] == chr(ord(written) - 1)
            for part in opened
        )
        style = "i" if set(written) <= set("ivx") and not follows else "a"
    return style + (")" if is_bracketed else ".")


def _number(written: str) -> str:
    try:
        return written.lower() if written.isascii() else step("", written).number
    except ValueError:  # 十十
        return written


def _in_chinese(number: int) -> str:
    return (
        "一二三四五六七八九十"[number - 1] if number <= len("一二三四五六七八九十") else str(number)
    )
