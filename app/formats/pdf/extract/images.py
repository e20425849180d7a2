"""Fetch the bytes of each figure."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from ctypes import cast
from io import BytesIO
from itertools import groupby
from math import hypot

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image as Pillow

from app.document.reading import Image
from app.formats.pdf.elements import Figure, Unit
from app.formats.pdf.extract import native
from app.formats.pdf.extract.drawing import Drawing, read_drawing, switched_off, transformed
from app.formats.pdf.extract.hidden.surroundings import is_in
from app.formats.pdf.geometry import Rect, compose
from app.formats.pdf.render import draw, to_png

MAX_TOTAL_BYTES = 256 << 20  # of one document's images, which are held in memory together
_SCALE = 2.0  # pixels a point: enough to read a diagram's labels
_MAX_SIDE = 1600  # pixels: about the width of a screen
_FIT = 1  # points by which a stored picture's edges may be off its figure's
# A photograph is drawn as a JPEG again, which takes a tenth of the time and a third of the bytes.
_LOSSY = {"DCTDecode", "JPXDecode"}
_MIN_PHOTOGRAPHED = 0.25  # of a figure's area
_QUALITY = 90  # at which small print keeps its edges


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
    frame, numbers = figure.page.frame, drawing.of_kind(raw.FPDF_PAGEOBJ_IMAGE)
    rects = map(Rect._make, transformed(drawing.bounds[numbers], frame.matrix).tolist())
    sources = [
        (rect, _image_object(page, drawing, number), number)
        for rect, number in zip(rects, numbers.tolist(), strict=True)
        if figure.rect.holds(rect)
    ]
    scale = _SCALE
    if not figure.drawn and len(sources) == 1:
        [(rect, source, number)] = sources
        [outer] = drawing.outer(np.array([number])).tolist()
        fills = all(abs(a - b) < _FIT for a, b in zip(rect, figure.rect, strict=True))
        a, b, c, d, _, _ = compose(source.get_matrix().get(), outer)
        as_stored = fills and a > 0 and d > 0 and not frame.turns
        if as_stored and not _is_painted_over(drawing, number) and (data := _plain_jpeg(source)):
            return Image(data, "image/jpeg")
        # More pixels than the picture has would add nothing.
        width, height = source.get_px_size()
        detail = max(width / (hypot(a, b) or 1), height / (hypot(c, d) or 1))
        scale = min(max(detail, 1), _SCALE)
    # Text that is printed over a picture is in the document already, and OCR would repeat it.
    texts = numbers[:0] if figure.drawn else drawing.of_kind(raw.FPDF_PAGEOBJ_TEXT)
    with switched_off(drawing, texts):
        picture = draw(page, scale, frame.shown(figure.rect), _MAX_SIDE)
    lossy = (rect.area for rect, source, _ in sources if _LOSSY & set(source.get_filters()))
    if sum(lossy) > _MIN_PHOTOGRAPHED * figure.rect.area:
        picture.save(buffer := BytesIO(), "JPEG", quality=_QUALITY, subsampling="4:4:4")
        return Image(buffer.getvalue(), "image/jpeg")
    return Image(to_png(picture), "image/png")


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
