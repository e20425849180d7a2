"""Draw a page, or a part of one, as a picture."""

from contextlib import closing
from io import BytesIO
from math import isfinite

import pypdfium2 as pdfium
from PIL import Image

from app.document.spans import Box
from app.errors import InvalidInput, NotFound, UnreadableFile
from app.formats.pdf.opening import open_pdf

MAX_SIDE = 4000  # pixels; a page may claim to be 200 inches wide
_WHOLE: Box = (0, 0, 1, 1)


def render_page(data: bytes, number: int, scale: float = 2.0) -> bytes:
    """Draw page ``number``, from 1, as a PNG of ``scale`` pixels a point, up to MAX_SIDE a side."""
    if not (isfinite(scale) and scale > 0):
        raise InvalidInput(f"The scale must be a number above 0, not {scale}.")
    with open_pdf(data, "The file") as document:
        if not 1 <= number <= len(document):
            raise NotFound(f"There is no page {number}: the pages are 1 to {len(document)}.")
        document.init_forms()  # or filled-in fields are drawn empty
        try:
            with closing(document[number - 1]) as page:
                picture = draw(page, scale)
        except pdfium.PdfiumError as error:
            raise UnreadableFile(f"Page {number} is damaged.", code="damaged_file") from error
    return to_png(picture)


def draw(
    page: pdfium.PdfPage, scale: float, box: Box = _WHOLE, max_side: int = MAX_SIDE
) -> Image.Image:
    width, height = page.get_size()
    left, top, right, bottom = box
    longest = max(width * (right - left), height * (bottom - top))
    # Sizes are rounded up, hence the pixel in hand.
    scale = min(scale, (max_side - 1) / longest)
    margins = (left * width, (1 - bottom) * height, (1 - right) * width, top * height)
    with closing(page.render(scale=scale, crop=margins)) as bitmap:
        picture: Image.Image = bitmap.to_pil()
    return picture


def to_png(picture: Image.Image) -> bytes:
    buffer = BytesIO()
    picture.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
