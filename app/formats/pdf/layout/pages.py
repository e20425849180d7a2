"""Lay one page out as lines, tables and figures in reading order."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from app.document.headings import is_contents_title
from app.formats.pdf.elements import Column, Element, Text
from app.formats.pdf.geometry import enclose
from app.formats.pdf.layout import contents
from app.formats.pdf.layout.aligned import find_aligned
from app.formats.pdf.layout.aligned_rows import build_table
from app.formats.pdf.layout.columns import Part, reading_order
from app.formats.pdf.layout.figures import find_figures
from app.formats.pdf.layout.grids import find_grids
from app.formats.pdf.lines import Line, fragments, merge, rows
from app.formats.pdf.mending import Mender
from app.formats.pdf.page import Page

_SPARSE_WIDTH = 0.55  # of the page's width: text that is narrower does not show the margins
_MAX_MARGIN = 0.15  # of the page's width: the widest margin that is assumed on such a page


def lay_out_pages(pages: Sequence[Page], mender: Mender) -> list[Element]:
    elements: list[Element] = []
    after_contents = False
    for page in pages:
        found = _lay_out_page(page, mender, after_contents)
        after_contents = any(isinstance(e, Text) and e.in_contents for e in found[-3:])
        elements.extend(found)
    return elements


def _lay_out_page(page: Page, mender: Mender, after_contents: bool) -> list[Element]:
    tables, runs = find_grids(page, mender)
    figures, pieces = find_figures(page, fragments(runs), tables)
    level = [piece for piece in pieces if not piece.runs[0].angle]
    expected = after_contents or _titled_contents(level)
    areas = reading_order([*level, *tables, *figures])
    elements: list[Element] = []
    for parts in areas:
        column = _column(page, parts, alone=len(areas) == 1)
        for is_text, group in groupby(_top_down(parts), key=lambda part: isinstance(part, Line)):
            members = list(group)
            lines = [part for part in members if isinstance(part, Line)]
            elements.extend(part for part in members if not isinstance(part, Line))
            elements.extend(_read_lines(lines, column, mender, expected) if is_text else ())
    sideways = (piece for piece in pieces if piece.runs[0].angle)
    return elements + [Text(piece, Column(page, 0, page.frame.width)) for piece in sideways]


def _titled_contents(pieces: list[Line]) -> bool:
    short = (merge(row).text for row in rows(p for p in pieces if len(p.text) < 20))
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
    lines: list[Line], column: Column, mender: Mender, expect_contents: bool
) -> Iterator[Element]:
    listed = contents.contents_range(lines, expect_contents)
    yield from _with_tables(lines[: listed.start], column, mender)
    yield from (Text(lines[n], column, in_contents=True) for n in listed)
    yield from _with_tables(lines[listed.stop :], column, mender)


def _with_tables(lines: list[Line], column: Column, mender: Mender) -> Iterator[Element]:
    done = 0
    for found in find_aligned(lines, column.page.graphics.rules):
        yield from (Text(line, column) for line in lines[done : found.start])
        yield build_table(found, column.page, mender)
        done = found.end
    yield from (Text(line, column) for line in lines[done:])
