"""Fetch the bytes of each figure."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from io import BytesIO
from itertools import groupby

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image as Pillow

from app.document.reading import Image
from app.formats.pdf.elements import Figure, Unit
from app.formats.pdf.geometry import transform
from app.formats.pdf.render import draw, to_png

MAX_TOTAL_BYTES = 256 << 20  # of one document's images, which are held in memory together
_SCALE = 2.0  # pixels a point: enough to read a diagram's labels
_MAX_SIDE = 1600


def fetch_images(
    document: pdfium.PdfDocument, units: Sequence[Unit]
) -> Iterator[tuple[int, Image]]:
    """Yield each figure's index and image, for as long as they fit in MAX_TOTAL_BYTES."""
    figures = [(n, unit) for n, unit in enumerate(units) if isinstance(unit, Figure)]
    room = MAX_TOTAL_BYTES
    for number, group in groupby(figures, key=lambda pair: pair[1].page.number):
        with closing(document[number - 1]) as page:
            for n, figure in group:
                image = _image(page, figure)
                room -= len(image.data)
                if room < 0:
                    return
                yield n, image


def _image(page: pdfium.PdfPage, figure: Figure) -> Image:
    source = None if figure.drawn else _image_object(page, figure)
    if source and (data := _plain_jpeg(source)):
        return Image(data, "image/jpeg")
    # Text that is printed over a picture is in the document already, and OCR would repeat it.
    hidden = [] if figure.drawn else list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
    for text in hidden:
        raw.FPDFPageObj_SetIsActive(text, False)
    picture = draw(page, _SCALE, figure.page.frame.shown(figure.rect), _MAX_SIDE)
    for text in hidden:
        raw.FPDFPageObj_SetIsActive(text, True)
    return Image(to_png(picture), "image/png")


def _image_object(page: pdfium.PdfPage, figure: Figure) -> pdfium.PdfImage | None:
    """Find the upright image that fills the figure's place."""
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        rect = transform(figure.page.frame.matrix, *image.get_bounds())
        matrix = image.get_matrix()
        upright = matrix.a > 0 and matrix.d > 0 and not figure.page.frame.turns
        if upright and all(abs(a - b) < 1 for a, b in zip(rect, figure.rect, strict=True)):
            return image
    return None


def _plain_jpeg(image: pdfium.PdfImage) -> bytes | None:
    """Return the stored bytes, if they are a JPEG that a browser would show as the page does."""
    if image.get_filters(skip_simple=True) != ["DCTDecode"]:
        return None
    data = bytes(image.get_data(decode_simple=True))
    try:
        with Pillow.open(BytesIO(data), formats=["JPEG"]) as opened:
            return data if opened.mode in ("RGB", "L") else None
    except (OSError, Pillow.DecompressionBombError):
        return None
