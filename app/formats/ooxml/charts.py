"""Read a chart as its titles and a table of the values that it stores for drawing."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from app.document.blocks import Block, Cell, Row, has_text, paragraph
from app.document.spans import Place, Span, Text, characters, joined, on_one_line
from app.document.tables.building import table
from app.document.writer import as_shown
from app.formats.ooxml.markup import CX, C, Element, attribute, integer, is_true
from app.formats.ooxml.text import shape_text


@dataclass(frozen=True, slots=True)
class _Series:
    name: str
    categories: dict[int, str]
    values: dict[int, Cell]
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
    def points(*names: str, code: str | None = None) -> Iterator[tuple[int, Cell]]:
        for data in series.iterchildren(*(C + name for name in names)):
            shared = data.findtext(f".//{C}formatCode") or ""
            for point in data.iter(C + "pt"):
                own = code or point.get("formatCode", shared)
                yield integer(point.get("idx")), _cell(point.findtext(C + "v") or "", own)

    # A plot names its axes after its series: that of the categories, then that of the values.
    axes = islice(series.itersiblings(C + "axId"), 2)
    titles = (axis_titles.get(axis.get("val"), "") for axis in axes)
    values = dict(points("val", "yVal", code=_label_code(series)))
    return _Series(_stored_text(series), _categories(points("cat", "xVal")), values, *titles)


def _label_code(series: Element) -> str | None:
    """Return the number format in which a series prints its values, if it has one of its own."""
    for labels in series.iterchildren(C + "dLbls"):
        is_own = attribute(labels, C + "numFmt", "sourceLinked") in ("0", "false")
        if is_own and is_true(attribute(labels, C + "showVal", "val")):
            code = attribute(labels, C + "numFmt", "formatCode")
            return None if is_true(attribute(labels, C + "showPercent", "val")) else code
    return None


def _categories(points: Iterable[tuple[int, Cell]]) -> dict[int, str]:
    """Join the levels of each category, which are stored innermost first."""
    found: dict[int, str] = {}
    for index, cell in points:
        found[index] = f"{characters(cell.text)} {found.get(index, '')}".strip()
    return found


def _extended_series(root: Element) -> list[_Series]:
    data = {one.get("id"): one for one in root.iter(CX + "data")}

    def points(series: Element, dimension: str) -> Iterator[tuple[int, Cell]]:
        source = data.get(attribute(series, CX + "dataId", "val"))
        for level in () if source is None else source.iterfind(f"{CX}{dimension}/{CX}lvl"):
            for point in level.iter(CX + "pt"):
                yield (
                    integer(point.get("idx")),
                    _cell(point.text or "", level.get("formatCode", "")),
                )

    return [
        _Series(
            _stored_text(series),
            _categories(points(series, "strDim")),
            dict(points(series, "numDim")),
        )
        for series in root.iter(CX + "series")
    ]


def _table(group: list[_Series], title: Text, place: Place) -> Block:
    categories = group[0].categories
    body: dict[int, list[Cell]] = {index: [Cell(text, 0)] for index, text in categories.items()}
    for column, series in enumerate(group, start=1):
        for index, value in series.values.items():
            body.setdefault(index, []).append(value._replace(column=column))
    names = (_distinct(series.category_title for series in group), *map(_column_name, group))
    header = [Cell(joined(name, " "), column) for column, name in enumerate(names) if name]
    rows = [header, *(cells for _, cells in sorted(body.items()))]
    lines = [Row(cells, place) for cells in rows]
    return table(lines, header_rows=1 if header else 0, caption=title)


def _column_name(series: _Series) -> list[Text]:
    axis = joined(["(", series.value_title, ")"]) if series.value_title else ""
    return _distinct([series.name, axis])


def _cell(text: str, code: str) -> Cell:
    """Make the cell of a stored number as its format shows it: 0.25 as 25%, 45292 as a date.

    A format that hides a label does not hide what is plotted.
    """
    try:
        number = float(text)
    except ValueError:
        return Cell(text, 0)
    if code in ("", "General"):
        return Cell(f"{number:.15g}" if code else text, 0)
    # These bring in openpyxl, which is slow to import, and few Word files and decks need them.
    from app.formats.sheets.cells import excel_cell
    from app.formats.sheets.display import section_for
    from app.formats.sheets.number_codes import ISO_DATE
    from app.formats.sheets.styles import Style

    if any(token in ("d", "dd") for token in section_for(code, number).tokens):
        code = ISO_DATE  # a chart spells out the order that its author's locale has
    cell = excel_cell(0, number, Style(code, fill=None))
    return cell if cell.text else excel_cell(0, number)
