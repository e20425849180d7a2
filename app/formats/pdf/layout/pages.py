"""Lay one page out as lines, tables and figures in reading order."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from app.document.headings import is_contents_title
from app.formats.pdf.elements import Column, Element, Table, Text
from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout import contents
from app.formats.pdf.layout.aligned import find_aligned
from app.formats.pdf.layout.aligned_rows import build_table
from app.formats.pdf.layout.banded import find_banded
from app.formats.pdf.layout.cells import is_amount
from app.formats.pdf.layout.columns import Part, reading_order
from app.formats.pdf.layout.continued_tables import reaches_foot
from app.formats.pdf.layout.figures import find_figures
from app.formats.pdf.layout.grids import find_grids
from app.formats.pdf.layout.sideways import SIDEWAYS, inserted, is_upright, turned
from app.formats.pdf.lines import DOWNWARDS, Line, fragments, merge, rows
from app.formats.pdf.page import Page

# These follow from usual margins and from how contents pages are set; they were not fitted.
_SPARSE_WIDTH = 0.55  # of the page's width: text that is narrower does not show the margins
_MAX_MARGIN = 0.15  # of the page's width: the widest margin that is assumed on such a page
_LAST = 3  # elements: what goes on overleaf is among these, before a note or a stray line
_MAX_TITLE = 20  # characters in a piece of the title of a contents page


def lay_out_pages(pages: Sequence[Page]) -> list[Element]:
    elements: list[Element] = []
    last: list[Element] = []
    for page in pages:
        after_contents = any(isinstance(e, Text) and e.in_contents for e in last)
        cut = (e for e in reversed(last) if isinstance(e, Table) and reaches_foot(e))
        found = _lay_out_page(page, next(cut, None), after_contents)
        elements.extend(found)
        last = found[-_LAST:]
    return elements


def _lay_out_page(page: Page, before: Table | None, after_contents: bool) -> list[Element]:
    """Lay out the level text, and then any that runs up or down: a table, or vertical prose."""
    elements, strays = _lay_out_level(page, before, after_contents)
    for angle in () if page.frame.mirrored else SIDEWAYS:
        runs = [run for piece in strays if piece.runs[0].angle == angle for run in piece.runs]
        if not runs:
            continue
        side = turned(page, runs, angle)
        found, _ = _lay_out_level(side, before, after_contents=False)
        if is_upright(side) and (_has_table(elements) or _is_chinese_prose(elements)):
            elements = inserted(elements, found)
        elif _has_table(found) or (angle == DOWNWARDS and _is_chinese_prose(found)):
            elements = inserted(found, elements)
        else:
            continue
        strays = [piece for piece in strays if piece.runs[0].angle != angle]
    return elements + [Text(piece, Column(page, 0, page.frame.width)) for piece in strays]


def _has_table(elements: list[Element]) -> bool:
    return any(isinstance(element, Table) for element in elements)


def _is_chinese_prose(elements: list[Element]) -> bool:
    lines = [element.line.text for element in elements if isinstance(element, Text)]
    return len(lines) > 1 and any("。" in line for line in lines)


def _lay_out_level(
    page: Page, before: Table | None, after_contents: bool
) -> tuple[list[Element], list[Line]]:
    """Return the elements that a page's level text makes, and the pieces that are not level."""
    tables, runs, free = find_grids(page, before)
    figures, pieces = find_figures(page, fragments(runs), tables)
    level = [piece for piece in pieces if not piece.runs[0].angle]
    expected = after_contents or _titled_contents(level)
    rules = [rule for rule in free if rule.right - rule.left > rule.bottom - rule.top]
    banded, level = find_banded(page, level, rules, before)
    areas = reading_order([*level, *tables, *banded, *figures])
    elements: list[Element] = []
    for parts in areas:
        column = _column(page, parts, alone=len(areas) == 1)
        for is_text, group in groupby(_top_down(parts), key=lambda part: isinstance(part, Line)):
            members = list(group)
            lines = [part for part in members if isinstance(part, Line)]
            elements.extend(part for part in members if not isinstance(part, Line))
            elements.extend(_read_lines(lines, column, rules, expected) if is_text else ())
    return elements, [piece for piece in pieces if piece.runs[0].angle]


def _titled_contents(pieces: list[Line]) -> bool:
    lines = rows([piece for piece in pieces if len(piece.text) < _MAX_TITLE])
    short = (merge(row).text for row in lines if not is_amount(row[-1].text))
    return any(is_contents_title(text) or text in ("Page", "INDEX") for text in short)


def _column(page: Page, parts: list[Part], *, alone: bool) -> Column:
    bounds = enclose([p.rect for p in parts if isinstance(p, Line)] or [p.rect for p in parts])
    width = page.frame.width
    if alone and bounds.width < _SPARSE_WIDTH * width:
        # No line reaches the margins of a sparse page, so they are taken to be alike.
        margin = min(bounds.left, width - bounds.right, _MAX_MARGIN * width)
        return Column(page, margin, width - margin)
    return Column(page, bounds.left, bounds.right)


def _top_down(parts: list[Part]) -> list[Part]:
    lines = [merge(row) for row in rows(part for part in parts if isinstance(part, Line))]
    others = [part for part in parts if not isinstance(part, Line)]
    return sorted([*lines, *others], key=lambda part: part.rect.top)


def _read_lines(
    lines: list[Line], column: Column, rules: list[Rect], expect_contents: bool
) -> Iterator[Element]:
    listed = contents.contents_range(lines, expect_contents)
    yield from _with_tables(lines[: listed.start], column, rules)
    yield from (Text(lines[n], column, in_contents=True) for n in listed)
    yield from _with_tables(lines[listed.stop :], column, rules)


def _with_tables(lines: list[Line], column: Column, rules: list[Rect]) -> Iterator[Element]:
    done = 0
    for found in find_aligned(lines, rules):
        yield from (Text(line, column) for line in lines[done : found.start])
        yield build_table(found.cells, found.columns, column.page, rules)
        done = found.end
    yield from (Text(line, column) for line in lines[done:])
