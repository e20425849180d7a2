"""Fetch the bytes of each figure.

An image's id is the hash of its bytes, and what a model wrote of it is kept by that id. So a change
to how figures are drawn or encoded would lose their descriptions at the next import or reindex.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from ctypes import cast
from io import BytesIO
from itertools import groupby

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image as Pillow

from app.document.reading import Image
from app.formats.pdf.elements import Figure, Unit
from app.formats.pdf.extract import native
from app.formats.pdf.extract.drawing import Drawing, read_drawing, switched_off, transformed
from app.formats.pdf.extract.hidden.surroundings import is_in
from app.formats.pdf.render import draw, to_png

MAX_TOTAL_BYTES = 256 << 20  # of one document's images, which are held in memory together
_SCALE = 2.0  # pixels a point: enough to read a diagram's labels
_MAX_SIDE = 1600  # pixels: about the width of a screen
_FIT = 1  # points by which a stored picture's edges may be off its figure's


def fetch_images(
    document: pdfium.PdfDocument, units: Sequence[Unit]
) -> Iterator[tuple[int, Image]]:
    """Yield each figure's index and image, for as long as they fit in MAX_TOTAL_BYTES."""
    figures = [(n, unit) for n, unit in enumerate(units) if isinstance(unit, Figure)]
    room = MAX_TOTAL_BYTES
    for number, group in groupby(figures, key=lambda pair: pair[1].page.number):
        with closing(document[number - 1]) as page:
            drawing = read_drawing(native.address(page.raw))
            for n, figure in group:
                image = _image(page, drawing, figure)
                room -= len(image.data)
                if room < 0:
                    return
                yield n, image


def _image(page: pdfium.PdfPage, drawing: Drawing, figure: Figure) -> Image:
    source = None if figure.drawn else _filling(page, drawing, figure)
    if source and (data := _plain_jpeg(source)):
        return Image(data, "image/jpeg")
    # Text that is printed over a picture is in the document already, and OCR would repeat it.
    texts = drawing.of_kind(raw.FPDF_PAGEOBJ_TEXT)
    with switched_off(drawing, texts[:0] if figure.drawn else texts):
        picture = draw(page, _SCALE, figure.page.frame.shown(figure.rect), _MAX_SIDE)
    return Image(to_png(picture), "image/png")


def _filling(page: pdfium.PdfPage, drawing: Drawing, figure: Figure) -> pdfium.PdfImage | None:
    """Find the upright image that fills the figure's place, with nothing painted over it."""
    frame, numbers = figure.page.frame, drawing.of_kind(raw.FPDF_PAGEOBJ_IMAGE)
    numbers = numbers[drawing.forms[numbers] < 0]
    offsets = np.abs(transformed(drawing.bounds[numbers], frame.matrix) - figure.rect)
    for number in numbers[(offsets < _FIT).all(axis=1)].tolist():
        image = _image_object(page, drawing, number)
        matrix = image.get_matrix()
        if matrix.a > 0 and matrix.d > 0 and not (frame.turns or _is_painted_over(drawing, number)):
            return image
    return None


def _is_painted_over(drawing: Drawing, image: int) -> bool:
    """Tell whether a filled shape, such as a redaction's bar, is drawn in an image."""
    later = drawing.bounds[image:][drawing.filled[image:]]
    return bool(is_in((later[:, :2] + later[:, 2:]) / 2, drawing.bounds[image]).any())


def _image_object(page: pdfium.PdfPage, drawing: Drawing, number: int) -> pdfium.PdfImage:
    handle = cast(int(drawing.addresses[number]), raw.FPDF_PAGEOBJECT)
    return pdfium.PdfObject(handle, page=page, pdf=page.pdf)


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
