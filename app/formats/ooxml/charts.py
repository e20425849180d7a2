"""Read a chart as its titles and a table of the values that it stores for drawing."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice

from app.document.blocks import Block, Cell, Row, has_text, paragraph
from app.document.spans import Place, Span, Text, joined, on_one_line
from app.document.tables.building import table
from app.document.writer import as_shown
from app.formats.ooxml.markup import CX, C, Element, attribute, integer
from app.formats.ooxml.text import shape_text

_LITERALS = re.compile(r'"[^"]*"|\[[^]]*]|\\.|General', re.IGNORECASE)
_EPOCH = datetime(1899, 12, 30)


@dataclass(frozen=True, slots=True)
class _Series:
    name: str
    categories: dict[int, str]
    values: dict[int, str]
    category_title: Text = ""  # those of its axes
    value_title: Text = ""


def chart_blocks(root: Element, place: Place) -> list[Block]:
    """Return a chart's title, the titles of its axes, its tables, and the labels typed on it.

    ``root`` is a chart part, of the classic kind or the 2016 one (waterfall, treemap...).
    """
    title = _label(root.find("{*}chart/{*}title"), place)
    titled = [one for one in root.iterfind(".//{*}plotArea/*") if one.find("{*}title") is not None]
    titles = {axis: _label(axis.find("{*}title"), place) for axis in titled}
    by_id = {attribute(axis, C + "axId", "val"): text for axis, text in titles.items()}
    series = [*(_classic_series(s, by_id) for s in root.iter(C + "ser")), *_extended_series(root)]
    # A title above the table gives its unit to every column, so two axes go in the header instead.
    if len({as_shown(one.value_title) for one in series}) == 1:
        series = [replace(one, value_title="") for one in series]
    in_header = {as_shown(text) for s in series for text in (s.category_title, s.value_title)}
    above = [title, *(text for text in titles.values() if as_shown(text) not in in_header)]
    # Series that share their categories share a table; those of a scatter chart may not.
    groups: dict[tuple[tuple[int, str], ...], list[_Series]] = {}
    for one in series:
        groups.setdefault(tuple(one.categories.items()), []).append(one)
    labels = _distinct(_label(label, place) for label in root.iter(C + "dLbl"))
    blocks = [
        *map(paragraph, _distinct(above)),
        *(_table(group, title, place) for group in groups.values()),
        paragraph(joined(labels, "\n")),
    ]
    return list(filter(has_text, blocks))


def _label(element: Element | None, place: Place) -> Text:
    """Return the text of a title or a data label, whether typed or taken from a cell."""
    if element is None:
        return ""
    return on_one_line(shape_text(element, place) or [Span(_stored_text(element), place)])


def _distinct(texts: Iterable[Text]) -> list[Text]:
    return list({as_shown(text): text for text in texts if text}.values())


def _stored_text(element: Element) -> str:
    return " ".join(value.text or "" for value in element.iterfind("{*}tx//{*}v"))


def _classic_series(series: Element, axis_titles: Mapping[str | None, Text]) -> _Series:
    def points(*names: str) -> dict[int, str]:
        found: dict[int, str] = {}
        for data in series.iterchildren(*(C + name for name in names)):
            code = data.findtext(f".//{C}formatCode") or ""
            # Categories in several levels are stored innermost first.
            for point in data.iter(C + "pt"):
                index, text = integer(point.get("idx")), point.findtext(C + "v") or ""
                shown = _display(text, point.get("formatCode", code))
                found[index] = f"{shown} {found.get(index, '')}".strip()
        return found

    # A plot names its axes after its series: that of the categories, then that of the values.
    axes = islice(series.itersiblings(C + "axId"), 2)
    titles = (axis_titles.get(axis.get("val"), "") for axis in axes)
    return _Series(_stored_text(series), points("cat", "xVal"), points("val", "yVal"), *titles)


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


def _table(group: list[_Series], title: Text, place: Place) -> Block:
    categories = group[0].categories
    body: dict[int, dict[int, Text]] = {index: {0: text} for index, text in categories.items()}
    for column, series in enumerate(group, start=1):
        for index, value in series.values.items():
            body.setdefault(index, {})[column] = value
    names = (_distinct(series.category_title for series in group), *map(_column_name, group))
    header = {column: joined(name, " ") for column, name in enumerate(names) if name}
    rows = [header, *(cells for _, cells in sorted(body.items()))]
    lines = [Row([Cell(text, column) for column, text in row.items()], place) for row in rows]
    return table(lines, header_rows=1 if header else 0, caption=title)


def _column_name(series: _Series) -> list[Text]:
    axis = joined(["(", series.value_title, ")"]) if series.value_title else ""
    return _distinct([series.name, axis])


def _display(text: str, code: str) -> str:
    """Write a stored number as it is shown: 0.25 as 25%, 45292 as a date."""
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
