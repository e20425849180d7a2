"""Read a chart as its titles and a table of the values that it stores for drawing."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from app.document.blocks import Block, Cell, Row, has_text, paragraph
from app.document.spans import Place
from app.document.tables.building import table
from app.formats.grid import Cells
from app.formats.ooxml.markup import CX, C, Element, attribute, integer
from app.formats.ooxml.text import plain_text

_LITERALS = re.compile(r'"[^"]*"|\[[^]]*]|\\.|General', re.IGNORECASE)
_EPOCH = datetime(1899, 12, 30)


@dataclass(frozen=True, slots=True)
class _Series:
    name: str
    categories: dict[int, str]
    values: dict[int, str]


def chart_blocks(root: Element, place: Place) -> list[Block]:
    """``root`` is a chart part, of the classic kind or the 2016 one (waterfall, treemap...)."""
    labels = root.iter(C + "title", CX + "title", C + "dLbl")
    titles = dict.fromkeys(plain_text(label) or _stored_text(label) for label in labels)
    blocks: list[Block] = [paragraph("\n".join(filter(None, titles)), place)]
    series = [*map(_classic_series, root.iter(C + "ser")), *_extended_series(root)]
    # Series that share their categories share a table; those of a scatter chart may not.
    groups: dict[tuple[tuple[int, str], ...], list[_Series]] = {}
    for one in series:
        groups.setdefault(tuple(one.categories.items()), []).append(one)
    blocks.extend(_table(group, place) for group in groups.values())
    return list(filter(has_text, blocks))


def _stored_text(element: Element) -> str:
    return " ".join(value.text or "" for value in element.iterfind("{*}tx//{*}v"))


def _classic_series(series: Element) -> _Series:
    def points(*names: str) -> dict[int, str]:
        found: dict[int, str] = {}
        for data in series.iterchildren(*(C + name for name in names)):
            code = data.findtext(f".//{C}formatCode") or ""
            # Categories in several levels are stored innermost first.
            for point in data.iter(C + "pt"):
                index, text = integer(point.get("idx")), point.findtext(C + "v") or ""
                found[index] = f"{_display(text, code)} {found.get(index, '')}".strip()
        return found

    return _Series(_stored_text(series), points("cat", "xVal"), points("val", "yVal"))


def _extended_series(root: Element) -> list[_Series]:
    data = {one.get("id"): one for one in root.iter(CX + "data")}

    def points(series: Element, dimension: str) -> dict[int, str]:
        source = data.get(attribute(series, CX + "dataId", "val"))
        found: dict[int, str] = {}
        for level in () if source is None else source.iterfind(f"{CX}{dimension}/{CX}lvl"):
            for point in level.iter(CX + "pt"):
                index = integer(point.get("idx"))
                shown = _display(point.text or "", level.get("formatCode", ""))
                found[index] = f"{shown} {found.get(index, '')}".strip()
        return found

    return [
        _Series(_stored_text(series), points(series, "strDim"), points(series, "numDim"))
        for series in root.iter(CX + "series")
    ]


def _table(group: list[_Series], place: Place) -> Block:
    categories = group[0].categories
    body: dict[int, Cells] = {index: {0: text} for index, text in categories.items()}
    for column, series in enumerate(group, start=1):
        for index, value in series.values.items():
            body.setdefault(index, {})[column] = value
    header = {column: series.name for column, series in enumerate(group, start=1) if series.name}
    rows = [header, *(cells for _, cells in sorted(body.items()))]
    lines = [Row([Cell(text, column) for column, text in row.items()], place) for row in rows]
    return table(lines, header_rows=1 if header else 0)


def _display(text: str, code: str) -> str:
    """Stored numbers are raw: 0.25 for 25%, 45292 for a date, 4.4000000000000004 for 4.4."""
    if not code:
        return text
    pattern = _LITERALS.sub("", code).lower()
    try:
        number = float(text)
        if "y" in pattern or "d" in pattern:
            return f"{_EPOCH + timedelta(days=number):%Y-%m-%d}"
    except (ValueError, OverflowError):
        return text
    return f"{number * 100:.6g}%" if "%" in pattern else f"{number:.15g}"
