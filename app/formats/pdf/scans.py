"""Tell which pages have no usable text of their own, and recognise it from their picture."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from statistics import median

import pypdfium2 as pdfium

from app.formats import ocr
from app.formats.pdf.geometry import Frame, Rect
from app.formats.pdf.page import Graphics, Page, Run, Style
from app.formats.pdf.render import draw

_SCALE = 2.2  # pixels a point, about 160 dpi
_OUTLINED = 150  # shapes on a page with no text: letters that were turned into curves


def needs_ocr(page: Page) -> bool:
    """Whether the page is a picture of text, or its fonts do not say what their glyphs mean."""
    characters = sum(len(run.text) for run in page.runs)
    if page.unmapped > max(characters / 2, 20):
        return True
    height = page.frame.height
    if any(0.1 * height < run.rect.y < 0.9 * height for run in page.runs):
        return False
    pictured = sum(rect.area for rect in page.graphics.images) / (page.frame.width * height)
    return pictured > 0.5 or len(page.graphics.shapes) > _OUTLINED


def recognise(document: pdfium.PdfDocument, page: Page) -> Page:
    """The page with the text that OCR finds; unchanged if it finds none, as in a photograph."""
    with closing(document[page.number - 1]) as source:
        lines = ocr.read_lines(draw(source, _SCALE, max_side=ocr.MAX_SIDE))
    if not lines:
        return page
    frame = Frame(page.frame.crop, page.frame.shown_turns, page.frame.shown_turns)
    whole = Rect(0, 0, frame.width, frame.height)
    rules = page.graphics.rules if frame == page.frame else ()
    graphics = Graphics(rules, images=(whole,))
    return replace(
        page,
        frame=frame,
        runs=as_runs(lines, frame),
        graphics=graphics,
        unmapped=0,
        recognised=True,
    )


def as_runs(lines: Sequence[ocr.OcrLine], frame: Frame) -> tuple[Run, ...]:
    scale = (frame.width, frame.height) * 2
    rects = [
        Rect(*(edge * size for edge, size in zip(line.box, scale, strict=True))) for line in lines
    ]
    usual = median(min(rect.height, rect.width) for rect in rects)
    runs = []
    for order, (line, rect) in enumerate(zip(lines, rects, strict=True)):
        upright = rect.height < 2 * rect.width or len(line.text) < 3
        # Boxes vary with the letters in them, so only a marked difference is one of size.
        height = rect.height if upright and rect.height > 1.45 * usual else usual
        if upright:
            rect = rect._replace(top=rect.y - 0.42 * height, bottom=rect.y + 0.42 * height)
        style = Style("", float(round(0.78 * height)) or 1.0)
        runs.append(Run(line.text, rect, style, order, spaced=True, angle=0 if upright else 90))
    return tuple(runs)
