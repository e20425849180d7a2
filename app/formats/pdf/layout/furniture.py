"""Set aside what is printed on page after page: running heads, numbers and watermarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from app.formats.pdf.geometry import Rect
from app.formats.pdf.layout.grids import lattices
from app.formats.pdf.layout.line_numbers import find_line_numbers
from app.formats.pdf.layout.watermarks import find_watermarks
from app.formats.pdf.lines import Line, body_size, make_line, merge, neighbours, rows
from app.formats.pdf.mending import ends_sentence
from app.formats.pdf.page import Graphics, Page, Run, is_deck

HEADER, FOOTER, FOLIO, WATERMARK = "running header", "running footer", "page number", "watermark"
LINE_NUMBER = "line number"

# Fitted on the corpus of 12 PDFs.
_MARGIN = 0.16  # of the page's height
_EDGE = {HEADER: 50, FOOTER: 66}  # points from the page's edge, within which no body text is set
_DEPTH = 4  # rows from an edge
_FOLIO_DEPTH = 2  # the same, for a page number
_TITLE_SIZE = 1.1  # times the body's type size: anything larger is set as a title
_MAX_RUNNING_SIZE = 1.05  # times the body's type size, for a head that is not repeated
_MAX_RUNNING, _MAX_FOLIO = 120, 30  # characters
_SMALL_PRINT = 0.95  # of the body's type size: anything smaller is set apart from the text
_MOST_PAGES, _MIN_PAGES = 0.6, 3  # the share of the pages that is most of them, and the fewest
_LOGO_PAGES = 0.4  # the least share of the pages that a logo is on
_LOGO_DRIFT = 2  # points
_LONG_STRETCH = 8  # pages
_CLEAR_GAP = 0.6  # of the type size: the least gap that parts a row from the text
_CLEAR_LEADING = 1.2  # the same, as a multiple of the page's usual gap between lines
_MIN_GAPS = 8  # between a page's rows, to show which is usual
_SLOT = 3  # points: rows are sorted into bands of this height
_SLOT_DRIFT = 0.6  # of the type size: how far a running head may move up or down
_MIN_ALIKE = 0.9  # the share of the rows at one height that are set alike, for all to be furniture
_MIN_REPEATED = 0.6  # the share of the rows at one height that repeat, for those to be furniture

NEARBY = (-2, -1, 1, 2)  # pages; left-hand and right-hand ones have different heads
_FOLIO = re.compile(
    r"(?i)[-–—－·\[(\s]*(?:page|p\.|第|[A-Z]-)?\s*(\d{1,4}|[ivxl]{1,7})\s*页?"
    r"(?:\s*[/,，]?\s*(?:/|of|共)\s*\d{1,4}\s*页?)?[-–—－·\])\s]*"
)
_NUMBER = re.compile(r"\d+|\b[ivxl]+\b")
_ROMANS = [
    tens + units
    for tens in ("", "x", "xx", "xxx", "xl", "l")
    for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]


@dataclass(frozen=True, slots=True)
class Furniture:
    kind: str
    page: int
    line: Line


@dataclass(frozen=True, slots=True, eq=False)
class _EdgeRow:
    page: int
    kind: str  # HEADER or FOOTER
    line: Line
    pieces: list[Line]
    inset: float  # points from its edge of the page
    in_margin: bool
    clear: bool  # white space parts it from the next row inwards


def strip_furniture(pages: Sequence[Page]) -> tuple[list[Page], list[Furniture]]:
    """Return the pages without their furniture, and the furniture."""
    numbers = [Furniture(LINE_NUMBER, n, make_line([run])) for n, run in find_line_numbers(pages)]
    pages = _without(pages, numbers)
    body = body_size(run for page in pages for run in page.runs)
    found = [Furniture(WATERMARK, *mark) for mark in find_watermarks(pages, body)]
    edges = [edge for page in _without(pages, found) for edge in _edges(page)]
    # A page printed twice would otherwise be all furniture.
    originals = {tuple([run.text for run in page.runs]): page.number for page in pages}
    running = list(_running(edges, set(originals.values()), body))
    found.extend(_without_slide_titles(running, len(pages), body) if is_deck(pages) else running)
    kept = _without(pages, found)
    emptied = sum(not page.runs and not page.graphics.images for page in kept)
    # What is alone on page after page is the text itself.
    return (pages, numbers) if 2 * emptied > len(pages) else (kept, found + numbers)


def _without(pages: Sequence[Page], furniture: Sequence[Furniture]) -> list[Page]:
    gone: dict[int, set[tuple[int, str]]] = defaultdict(set)
    for item in furniture:
        gone[item.page].update((run.order, run.text) for run in item.line.runs)
    return [
        replace(page, runs=tuple([r for r in page.runs if (r.order, r.text) not in own]))
        if (own := gone.get(page.number))
        else page
        for page in pages
    ]


def _without_slide_titles(running: list[Furniture], pages: int, body: float) -> Iterator[Furniture]:
    """Yield the furniture, leaving out titles that only some of the slides share.

    Several slides in a row may share a title. Only what heads most of them is furniture.
    """
    counts = Counter(pattern(item.line.text) for item in running)
    for item in running:
        is_title = item.kind == HEADER and item.line.size > _TITLE_SIZE * body
        if not is_title or counts[pattern(item.line.text)] > max(_MIN_PAGES, _MOST_PAGES * pages):
            yield item


def _edges(page: Page) -> Iterator[list[_EdgeRow]]:
    """Yield the outermost rows at the top and at the bottom, from the outside in.

    Vertical text and sideways tables have heads and page numbers that are level as shown.
    """
    frame = page.frame
    tables = [r for r, _ in lattices(page.graphics.rules) if r.height > _MARGIN * frame.height]
    yield from _outer_rows(page, [run for run in page.runs if not run.angle], frame.height, tables)
    if frame.shown_angle:
        upright = (run for run in page.runs if run.angle == frame.shown_angle)
        turned = [run._replace(rect=frame.turned_back(run.rect), angle=0) for run in upright]
        height = frame.turned_back(Rect(0, 0, frame.width, frame.height)).height
        yield from _outer_rows(page, turned, height, [])


def _outer_rows(
    page: Page, runs: Sequence[Run], height: float, tables: Sequence[Rect]
) -> Iterator[list[_EdgeRow]]:
    # Each piece's widest run stands for it, so that only the outermost are made into lines.
    pieces = {
        id(run := piece[0] if len(piece) == 1 else max(piece, key=_width)): (run, piece)
        for piece in neighbours(runs)
    }
    page_rows = rows(run for run, _ in pieces.values())
    gaps = sorted([b[0].rect.top - a[0].rect.bottom for a, b in pairwise(page_rows)])
    leading = gaps[len(gaps) // 4] if len(gaps) >= _MIN_GAPS else 0
    for kind, ordered in ((HEADER, page_rows), (FOOTER, page_rows[::-1])):
        edge = []
        for n, row in enumerate(ordered[:_DEPTH]):
            rect = max(row, key=_width).rect
            inset = rect.y if kind == HEADER else height - rect.y
            in_margin = inset < _MARGIN * height
            if (n >= _FOLIO_DEPTH and not in_margin) or any(t.holds(rect) for t in tables):
                break
            own = [make_line(pieces[id(run)][1]) for run in row]
            line = merge(own)
            inner = max(ordered[n + 1], key=_width).rect if n + 1 < len(ordered) else None
            gap = -line.rect.down(inner) if inner else height
            clear = gap > max(_CLEAR_GAP * line.size, _CLEAR_LEADING * leading)
            edge.append(_EdgeRow(page.number, kind, line, own, inset, in_margin, clear))
        yield edge


def _width(run: Run) -> float:
    return run.rect.right - run.rect.left


def _running(edges: list[list[_EdgeRow]], originals: set[int], body: float) -> Iterator[Furniture]:
    folios = _folios([row for edge in edges for row in edge[:_FOLIO_DEPTH]])
    marginal = [row for edge in edges for row in edge if row.in_margin]
    repeated = _repeated([row for row in marginal if row.page in originals], body)
    everywhere = _on_many_pages(marginal, repeated, len(originals))
    running = {
        *_in_running_slots(marginal, repeated | folios.intersection(marginal), body),
        *everywhere,
    }
    for edge in edges:
        peeled = []
        for row in edge:
            if row not in running and not (row in folios and len(row.pieces) == 1):
                break
            peeled.append(row)
        # What runs straight on into the text is text.
        while peeled and not _set_apart(peeled[-1], body):
            peeled.pop()
        for row in peeled:
            yield Furniture(
                FOLIO if _FOLIO.fullmatch(row.line.text) else row.kind, row.page, row.line
            )


def _set_apart(row: _EdgeRow, body: float) -> bool:
    return row.clear or _is_near_edge(row) or row.line.size < _SMALL_PRINT * body


def _is_near_edge(row: _EdgeRow) -> bool:
    return row.inset < _EDGE[row.kind]


def _folios(candidates: list[_EdgeRow]) -> set[_EdgeRow]:
    """Find the rows that begin or end with a number which keeps step with the pages around."""
    offsets: dict[tuple[str, int], list[_EdgeRow]] = defaultdict(list)
    for row in candidates:
        for text in {row.pieces[0].text, row.pieces[-1].text, row.line.text}:
            if (value := _page_number(text)) is not None:
                offsets[row.kind, value - row.page].append(row)
    found = set()
    for group in offsets.values():
        pages = {row.page for row in group}
        found |= {row for row in group if pages & {row.page + step for step in NEARBY}}
    alone = (row for row in candidates if row.kind == FOOTER and row.in_margin and row.clear)
    return found | {row for row in alone if _page_number(row.line.text) == row.page}


def _page_number(text: str) -> int | None:
    match = _FOLIO.fullmatch(text) if len(text) < _MAX_FOLIO else None
    if match is None:
        return None
    number = match[1].lower()
    return (
        int(number) if number.isdecimal() else _ROMANS.index(number) if number in _ROMANS else None
    )


@lru_cache(maxsize=4096)
def pattern(text: str) -> str:
    """Return a running head without its numbers and spaces, so that it is the same on each page."""
    return _NUMBER.sub("#", text).replace(" ", "")


def _repeated(marginal: list[_EdgeRow], body: float) -> set[_EdgeRow]:
    """Find the rows most of whose text comes again at the same height on a page nearby."""
    seen: dict[tuple[str, int], list[tuple[_EdgeRow, Line]]] = defaultdict(list)
    for row in marginal:
        for piece in row.pieces:
            seen[pattern(piece.text), row.page].append((row, piece))

    def recurs(piece: Line, row: _EdgeRow) -> bool:
        key = pattern(piece.text)
        return any(
            _same_slot(row, other)
            and (twin.text == piece.text or _counts_pages(piece, twin, step, row, body))
            for step in NEARBY
            for other, twin in seen.get((key, row.page + step), ())
        )

    return {
        row
        for row in marginal
        if 2 * sum(len(piece.text) for piece in row.pieces if recurs(piece, row))
        >= len(row.line.text) - len(row.pieces)
    }


def _counts_pages(piece: Line, twin: Line, step: int, row: _EdgeRow, body: float) -> bool:
    """Tell whether two lines differ only by a page number. "Chapter 2" in large type does not."""
    stands_out = piece.size > _TITLE_SIZE * body or (piece.style.bold and not _is_near_edge(row))
    if stands_out or ends_sentence(piece.text):
        return False
    pairs = zip(_NUMBER.findall(piece.text), _NUMBER.findall(twin.text), strict=False)
    changes = [(_page_number(b) or 0) - (_page_number(a) or 0) for a, b in pairs if a != b]
    return all(change in (step, 2 * step) for change in changes)  # a spread holds two pages


def _same_slot(row: _EdgeRow, other: _EdgeRow) -> bool:
    return row.kind == other.kind and abs(row.inset - other.inset) < _SLOT_DRIFT * row.line.size


def _in_running_slots(
    marginal: list[_EdgeRow], repeated: set[_EdgeRow], body: float
) -> Iterator[_EdgeRow]:
    """Yield the rows at heights that are kept for running text.

    This takes in the head of a one-page chapter, and leaves a table's repeated header, which
    stands where other pages have their text.
    """
    slots: dict[tuple[str, int], list[_EdgeRow]] = defaultdict(list)
    for row in marginal:
        slots[row.kind, round(row.inset / _SLOT)].append(row)
    for (kind, height), own in slots.items():
        near = [row for step in (-1, 0, 1) for row in slots.get((kind, height + step), ())]
        repeats = [row for row in near if row in repeated]
        styles = {row.line.style[1:3] for row in repeats if not _FOLIO.fullmatch(row.line.text)}
        alike = {
            row
            for row in near
            if row.line.style[1:3] in styles and _could_be_running_head(row, body)
        }
        outside = (row for n in range(height + 4) for row in slots.get((kind, n), ()))
        with_text_here = {row.page for row in outside if row not in repeated and not row.clear}
        if len(repeats) < max(2, 2 * len(with_text_here)):
            continue
        if len(alike) >= _MIN_ALIKE * len(near):
            yield from (row for row in own if row in alike or row in repeated)
        elif len(repeats) >= _MIN_REPEATED * len(near):
            yield from (row for row in own if row in repeated)


def _could_be_running_head(row: _EdgeRow, body: float) -> bool:
    text = row.line.text
    return (
        row.clear
        and row.line.size <= _MAX_RUNNING_SIZE * body
        and not ends_sentence(text)
        and len(text) < _MAX_RUNNING
    )


def _on_many_pages(
    marginal: list[_EdgeRow], repeated: set[_EdgeRow], pages: int
) -> Iterator[_EdgeRow]:
    """Yield the rows that are repeated on most pages.

    A long stretch of pages is enough for a row that has no columns, as a table's header has.
    """
    counts = Counter(pattern(row.line.text) for row in repeated)
    twins = Counter((row.kind, row.line.text, row.line.style) for row in repeated)
    most = max(_MIN_PAGES, _MOST_PAGES * pages)
    for row in marginal:
        count = counts[pattern(row.line.text)] if row in repeated else 0
        if count >= most or (count >= _LONG_STRETCH and len(row.pieces) == 1):
            yield row
        elif twins[row.kind, row.line.text, row.line.style] >= most:
            yield row  # the same head, which has slipped up or down on this page


def strip_logos(pages: Sequence[Page]) -> tuple[list[Page], list[int]]:
    """Remove the artwork that is in one place on many pages, and say which pages had some."""
    drawn = [{*page.graphics.checksums.items(), *page.graphics.curves} for page in pages]
    counts = Counter(key for marks in drawn for key in {_artwork_key(*mark) for mark in marks})
    least = max(_MIN_PAGES, _LOGO_PAGES * len(pages))
    kept, numbers = [], []
    for page, marks in zip(pages, drawn, strict=True):
        logos = {rect for rect, content in marks if counts[_artwork_key(rect, content)] >= least}
        if logos:
            numbers.append(page.number)
            page = replace(page, graphics=_without_artwork(page.graphics, logos))
        kept.append(page)
    return kept, numbers


def _without_artwork(graphics: Graphics, rects: set[Rect]) -> Graphics:
    return replace(
        graphics,
        images=tuple(rect for rect in graphics.images if rect not in rects),
        shapes=tuple(rect for rect in graphics.shapes if rect not in rects),
        curves=tuple(curve for curve in graphics.curves if curve[0] not in rects),
    )


def _artwork_key(rect: Rect, content: int) -> tuple[int, ...]:
    return content, *(round(edge / _LOGO_DRIFT) for edge in rect)
