"""Find the text that is stamped across or beside the pages, and is no part of them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from app.formats.pdf.layout.grids import lattices
from app.formats.pdf.lines import Line, fragments
from app.formats.pdf.page import Page, Style

# These follow the stamps that word processors and Acrobat offer.
_LARGE = 2  # times the body's type size
_PALE = 0x99  # the darkest that any of a pale colour's red, green and blue is
_MIN_SLANT = 10  # degrees off both axes
_RECURRING = 0.5  # of the pages

_MIN_SIDEWAYS_CELLS = 6  # pieces at one right angle on a page: a table, and no stamp


def find_watermarks(pages: Sequence[Page], body: float) -> Iterator[tuple[int, Line]]:
    """Yield each watermark with its page's number.

    It is turned, or large and pale, and keeps coming back; or it slants, and is large or pale.
    """
    odd = [(page.number, piece) for page in pages for piece in _odd_pieces(page, body)]
    counts = Counter(text for _, text in {(number, piece.text) for number, piece in odd})
    for number, piece in odd:
        slanting = _MIN_SLANT < piece.runs[0].angle % 90 < 90 - _MIN_SLANT
        recurs = counts[piece.text] >= max(2, _RECURRING * len(pages))
        if recurs or (slanting and (piece.size >= _LARGE * body or _is_pale(piece.style))):
            yield number, piece


def _odd_pieces(page: Page, body: float) -> Iterator[Line]:
    """Yield what is turned, or large and pale, except a table's cells and a turned page's head."""
    large = _LARGE * body
    odd = (r for r in page.runs if r.angle or (r.style.size >= large and _is_pale(r.style)))
    pieces = fragments(odd)
    angles = Counter(piece.runs[0].angle for piece in pieces)
    tables = [rect for rect, _ in lattices(page.graphics.rules)] if pieces else []
    for piece in pieces:
        angle = piece.runs[0].angle
        is_text = angle in (90, 270) and (
            angle == page.frame.shown_angle
            or angles[angle] >= _MIN_SIDEWAYS_CELLS
            or any(table.holds(piece.rect) for table in tables)
        )
        if not is_text:
            yield piece


def _is_pale(style: Style) -> bool:
    return style.colour != 0xFFFFFF and min(style.colour.to_bytes(3, "big")) >= _PALE
