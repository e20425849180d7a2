"""Tell which pages have no usable text of their own, and recognise it from their picture."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from statistics import median

import pypdfium2 as pdfium

from app.document.spans import UNKNOWN
from app.formats import ocr
from app.formats.pdf.extract.signs import is_picture_font
from app.formats.pdf.geometry import Frame, Rect, transform
from app.formats.pdf.page import Graphics, Page, Run, Style
from app.formats.pdf.render import draw

# These are reasoned from how scanners and OCR work, and were not fitted.
_SCALE = 2.2  # pixels a point, about 160 dpi
_OUTLINED_SHAPES = 150  # shapes on a page with no text: letters that were turned into curves
MIN_PICTURED = 0.5  # of a scanned page's area, covered by images
_MARGIN = 0.1  # of the page's height, at its top and bottom, where scanners put their stamps
_MIN_GARBLED = 20  # unknown glyphs on a page: fewer are a formula or some icons
_GARBLED_SHARE = 1 / 3  # of a page's characters
_MAX_UPRIGHT = 2  # a recognised box that is this many times taller than wide is a sideways line
_MIN_SIDEWAYS = 3  # characters in it; one or two narrow ones make such a box too
_TALLER = 1.45  # times the usual height of a recognised line: the least that means larger type
_HALF_LINE = 0.42  # of a recognised box's height: from the middle of its line to the top or bottom
_TYPE_SIZE = 0.78  # of a recognised box's height


def is_garbled(page: Page) -> bool:
    """Tell whether the page's fonts leave the meaning of many of its glyphs unknown."""
    if page.unmapped <= _MIN_GARBLED:
        return False
    # OCR cannot read icons either.
    text = "".join(run.text for run in page.runs if not is_picture_font(run.style.font))
    return text.count(UNKNOWN) > max(_GARBLED_SHARE * len(text), _MIN_GARBLED)


def needs_ocr(page: Page) -> bool:
    """Tell whether the page is garbled, or is a picture with no text but a stamp in its margin."""
    if is_garbled(page):
        return True
    height = page.frame.height
    if any(_MARGIN < run.rect.y / height < 1 - _MARGIN for run in page.runs):
        return False
    pictured = sum(rect.area for rect in page.graphics.images) / (page.frame.width * height)
    return pictured > MIN_PICTURED or len(page.graphics.shapes) > _OUTLINED_SHAPES


def left_unread(page: Page) -> Page:
    """Return a page that needs OCR without its graphics, and without its text if garbled."""
    return replace(
        page, runs=() if is_garbled(page) else page.runs, graphics=Graphics(), unmapped=0
    )


def recognise(document: pdfium.PdfDocument, pages: Sequence[Page]) -> list[Page]:
    """Return the pages with the text that OCR finds; unchanged if none, as in a photograph."""
    found = [_read(document, page) for page in pages]
    heights = [min(rect.height, rect.width) for lines in found for _, rect in lines]
    usual = median(heights) if heights else 0
    return [
        _with_text(page, [_run(*line, n, usual) for n, line in enumerate(lines)]) if lines else page
        for page, lines in zip(pages, found, strict=True)
    ]


def _as_shown(page: Page) -> Frame:
    return replace(page.frame, turns=page.frame.shown_turns, mirrored=False)


def _read(document: pdfium.PdfDocument, page: Page) -> list[tuple[str, Rect]]:
    with closing(document[page.number - 1]) as source:
        lines = ocr.read_lines(draw(source, _SCALE, max_side=ocr.MAX_SIDE))
    frame = _as_shown(page)
    to_points = (frame.width, 0, 0, frame.height, 0, 0)
    return [(line.text, transform(to_points, *line.box)) for line in lines]


def _with_text(page: Page, runs: list[Run]) -> Page:
    frame = _as_shown(page)
    graphics = Graphics(page.graphics.rules if frame == page.frame else ())
    return replace(
        page,
        frame=frame,
        runs=tuple(runs),
        graphics=graphics,
        unmapped=0,
        recognised=True,
        jumps=(),
    )


def _run(text: str, rect: Rect, order: int, usual: float) -> Run:
    upright = rect.height < _MAX_UPRIGHT * rect.width or len(text) < _MIN_SIDEWAYS
    # Boxes vary with their letters and the scan's skew, so only a marked difference is of size.
    height = rect.height if upright and rect.height > _TALLER * usual else usual
    if upright:
        rect = rect._replace(top=rect.y - _HALF_LINE * height, bottom=rect.y + _HALF_LINE * height)
    style = Style("", max(round(_TYPE_SIZE * height), 1))
    return Run(text, rect, style, order, spaced=True, angle=0 if upright else 90)
