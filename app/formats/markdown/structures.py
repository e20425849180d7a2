"""Read the items of a Markdown list and the cells of a table, with their author's spelling."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from app.document.blocks import Cell, Item, List, Row, Table
from app.document.tables.building import table
from app.formats.markdown.inline import cell_spans, marked

_PIPE = re.compile(r"(?<!\\)\|")
_MARGIN = re.compile(r"[\s>]*\|?")
_MARKER = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]*")
_TOO_MANY_CELLS = "A row has more cells than the header, so some may be in the wrong column."


@dataclass(frozen=True, slots=True)
class ItemStart:
    """The line on which an item starts or, with no marker, goes on after what is nested in it."""

    line: int
    level: int
    has_marker: bool


def verbatim_list(lines: Sequence[str], starts: Sequence[ItemStart]) -> List:
    """Make a list of its author's lines.

    ``starts`` counts lines from the first of ``lines``, on which one of them must be.
    """
    source = "\n".join(lines)
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    found: list[tuple[int, int, int]] = []  # where the marker starts, where the text does, level
    for start in starts:
        at = max(offsets[start.line], found[-1][1] if found else 0)  # "- - a" opens two items
        if start.has_marker and (marker := _MARKER.search(source, at, offsets[start.line + 1])):
            found.append((*marker.span(), start.level))
        elif not start.has_marker:
            at += len(lines[start.line]) - len(lines[start.line].lstrip())
            found.append((at, at, start.level))
    items, done = [], 0
    stops = [*(at for at, _, _ in found[1:]), len(source)]
    for (at, text_at, level), stop in zip(found, stops, strict=True):
        text = source[text_at:stop].rstrip()
        items.append(Item(marked(text), source[at:text_at], level, source[done:text_at]))
        done = text_at + len(text)
    return List(tuple(items))


def verbatim_table(lines: Sequence[str]) -> Table:
    header, rule, *body = lines
    rows = [_row(line.rstrip()) for line in (header, *body)]
    made = table(rows, rule=rule.rstrip())
    if any(cell.text for row in rows for cell in row.cells[len(rows[0].cells) :]):
        return replace(made, doubt=_TOO_MANY_CELLS)
    return made


def _row(line: str) -> Row:
    margin = _MARGIN.match(line)
    assert margin is not None
    stops = [pipe.start() for pipe in _PIPE.finditer(line, margin.end())]
    if not stops or stops[-1] < len(line) - 1:
        stops.append(len(line))  # the last pipe may be left out
    cells, pipes, start, done = [], [], margin.end(), 0
    for column, stop in enumerate(stops):
        text = line[start:stop].strip()
        at = line.index(text, start)
        cells.append(Cell(cell_spans(text) if set(text) & set("*_`~<\\") else text, column))
        pipes.append(line[done:at])
        start, done = stop + 1, at + len(text)
    return Row(cells, pipes=(*pipes, line[done:]))
