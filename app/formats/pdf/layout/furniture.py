"""Set aside what is printed on page after page: running heads, page numbers and watermarks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from app.formats.pdf.geometry import Rect
from app.formats.pdf.layout.grids import lattices
from app.formats.pdf.lines import Line, body_size, fragments, merge, rows
from app.formats.pdf.mending import ends_sentence
from app.formats.pdf.page import Graphics, Page, is_deck

HEADER, FOOTER, FOLIO, WATERMARK = "running header", "running footer", "page number", "watermark"

_MARGIN = 0.16  # of the page's height
_DEPTH = 4  # rows from an edge
_TITLE_SIZE = 1.1  # times the body's type size: anything larger is set as a title
_MAX_RUNNING_SIZE = 1.05  # times the body's type size, for a head that is not repeated
_SMALL_PRINT = 0.95  # of the body's type size: anything smaller is set apart from the text
_MOST_PAGES = 0.6  # the share of the pages that counts as most of them
_LOGO_PAGES = 0.4  # the least share of the pages that a logo is on
_CLEAR_GAP = 0.6  # of the type size: the least gap that parts a row from the text
_CLEAR_LEADING = 1.2  # the same, as a multiple of the page's usual gap between lines
_SLOT_DRIFT = 0.6  # of the type size: how far a running head may move up or down
_MIN_ALIKE = 0.9  # the share of the rows at one height that are set alike, for all to be furniture
_MIN_REPEATED = 0.6  # the share of the rows at one height that repeat, for those to be furniture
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
    body = body_size(run for page in pages for run in page.runs)
    pieces = {page.number: fragments(page.runs) for page in pages}
    found = list(_watermarks(pieces, body))
    marks = {id(item.line) for item in found}
    edges: list[list[_EdgeRow]] = []
    for page in pages:
        level = [p for p in pieces[page.number] if id(p) not in marks and not p.runs[0].angle]
        edges.extend(_edges(page, rows(level)))
    # A page printed twice would otherwise be all furniture.
    originals = {tuple(run.text for run in page.runs): page.number for page in pages}
    running = list(_running(edges, set(originals.values()), body))
    found.extend(_without_slide_titles(running, len(pages), body) if is_deck(pages) else running)
    gone = {id(run) for item in found for run in item.line.runs}
    kept = [replace(p, runs=tuple(run for run in p.runs if id(run) not in gone)) for p in pages]
    emptied = sum(not page.runs and not page.graphics.images for page in kept)
    # What is alone on page after page is the text itself.
    return (list(pages), []) if 2 * emptied > len(pages) else (kept, found)


def _without_slide_titles(running: list[Furniture], pages: int, body: float) -> Iterator[Furniture]:
    """Yield the furniture, leaving out titles that only some of the slides share.

    Several slides in a row may share a title. Only what heads most of them is furniture.
    """
    counts = Counter(pattern(item.line.text) for item in running)
    for item in running:
        is_title = item.kind == HEADER and item.line.size > _TITLE_SIZE * body
        if not is_title or counts[pattern(item.line.text)] > max(3, _MOST_PAGES * pages):
            yield item


def _watermarks(pieces: dict[int, list[Line]], body: float) -> Iterator[Furniture]:
    """Yield the text that is taken for a watermark.

    It is turned, or large and pale, and keeps coming back; or it slants, and is large or pale.
    """
    odd = [
        (number, piece)
        for number, on_page in pieces.items()
        for piece in on_page
        if piece.runs[0].angle or (piece.size >= 2 * body and _is_pale(piece.style.colour))
    ]
    pages = Counter(text for _, text in {(number, piece.text) for number, piece in odd})
    for number, piece in odd:
        slanting = 10 < piece.runs[0].angle % 90 < 80
        recurs = pages[piece.text] >= max(2, len(pieces) / 2)
        if recurs or (slanting and (piece.size >= 2 * body or _is_pale(piece.style.colour))):
            yield Furniture(WATERMARK, number, piece)


def _is_pale(colour: int) -> bool:
    return colour != 0xFFFFFF and min(colour.to_bytes(3, "big")) >= 0x99


def _edges(page: Page, page_rows: list[list[Line]]) -> Iterator[list[_EdgeRow]]:
    """Yield the outermost rows at the top and at the bottom, from the outside in."""
    height = page.frame.height
    tables = [rect for rect, _ in lattices(page.graphics.rules) if rect.height > _MARGIN * height]
    gaps = sorted(-a[0].rect.down(b[0].rect) for a, b in pairwise(page_rows))
    leading = gaps[len(gaps) // 4] if len(gaps) > 7 else 0
    for kind, ordered in ((HEADER, page_rows), (FOOTER, page_rows[::-1])):
        lines = [merge(row) for row in ordered[: _DEPTH + 1]]
        edge = []
        for n, line in enumerate(lines[:_DEPTH]):
            if any(table.holds(line.rect) for table in tables):
                break
            inset = line.rect.y if kind == HEADER else height - line.rect.y
            gap = -line.rect.down(lines[n + 1].rect) if n + 1 < len(lines) else height
            clear = gap > max(_CLEAR_GAP * line.size, _CLEAR_LEADING * leading)
            in_margin = inset < _MARGIN * height
            edge.append(_EdgeRow(page.number, kind, line, ordered[n], inset, in_margin, clear))
        yield edge


def _running(edges: list[list[_EdgeRow]], originals: set[int], body: float) -> Iterator[Furniture]:
    folios = _folios([row for edge in edges for row in edge[:2]])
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
        while peeled and not (peeled[-1] in folios or _set_apart(peeled[-1], body)):
            peeled.pop()
        for row in peeled:
            yield Furniture(
                FOLIO if _FOLIO.fullmatch(row.line.text) else row.kind, row.page, row.line
            )


def _set_apart(row: _EdgeRow, body: float) -> bool:
    return row.clear or _is_near_edge(row) or row.line.size < _SMALL_PRINT * body


def _is_near_edge(row: _EdgeRow) -> bool:
    return row.inset < (50 if row.kind == HEADER else 66)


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
        found |= {row for row in group if pages & {row.page + step for step in (-2, -1, 1, 2)}}
    alone = (row for row in candidates if row.kind == FOOTER and row.in_margin and row.clear)
    return found | {row for row in alone if _page_number(row.line.text) == row.page}


def _page_number(text: str) -> int | None:
    match = _FOLIO.fullmatch(text) if len(text) < 30 else None
    if match is None:
        return None
    number = match[1].lower()
    return (
        int(number) if number.isdecimal() else _ROMANS.index(number) if number in _ROMANS else None
    )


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
            for step in (-2, -1, 1, 2)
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
        slots[row.kind, round(row.inset / 3)].append(row)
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
        if len(repeats) >= max(4, len(near) / 4) and len(alike) >= _MIN_ALIKE * len(near):
            yield from (row for row in own if row in alike or row in repeated)
        elif len(repeats) >= _MIN_REPEATED * len(near):
            yield from (row for row in own if row in repeated)


def _could_be_running_head(row: _EdgeRow, body: float) -> bool:
    text = row.line.text
    return (
        row.clear
        and row.line.size <= _MAX_RUNNING_SIZE * body
        and not ends_sentence(text)
        and len(text) < 120
    )


def _on_many_pages(
    marginal: list[_EdgeRow], repeated: set[_EdgeRow], pages: int
) -> Iterator[_EdgeRow]:
    """Yield the rows that are repeated on most pages.

    A long stretch of pages is enough for a row that has no columns, as a table's header has.
    """
    counts = Counter(pattern(row.line.text) for row in repeated)
    twins = Counter((row.kind, row.line.text, row.line.style) for row in repeated)
    most = max(3, _MOST_PAGES * pages)
    for row in marginal:
        count = counts[pattern(row.line.text)] if row in repeated else 0
        if count >= most or (count >= 8 and len(row.pieces) == 1):
            yield row
        elif twins[row.kind, row.line.text, row.line.style] >= most:
            yield row  # the same head, which has slipped up or down on this page


def strip_logos(pages: Sequence[Page]) -> tuple[list[Page], list[int]]:
    """Remove the artwork that is in one place on many pages, and say which pages had some."""
    drawn = [{*page.graphics.checksums.items(), *page.graphics.curves} for page in pages]
    counts = Counter(key for marks in drawn for key in {_artwork_key(*mark) for mark in marks})
    least = max(3, _LOGO_PAGES * len(pages))
    kept, numbers = [], []
    for page, marks in zip(pages, drawn, strict=True):
        logos = {rect for rect, content in marks if counts[_artwork_key(rect, content)] >= least}
        if logos and not page.recognised:
            numbers.append(page.number)
            page = replace(page, graphics=_without(page.graphics, logos))
        kept.append(page)
    return kept, numbers


def _without(graphics: Graphics, rects: set[Rect]) -> Graphics:
    return replace(
        graphics,
        images=tuple(rect for rect in graphics.images if rect not in rects),
        shapes=tuple(rect for rect in graphics.shapes if rect not in rects),
        curves=tuple(curve for curve in graphics.curves if curve[0] not in rects),
    )


def _artwork_key(rect: Rect, content: int) -> tuple[int, ...]:
    return content, *(round(edge / 2) for edge in rect)
