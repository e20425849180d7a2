"""Read a page's links to places in the same file."""

from collections.abc import Iterator
from ctypes import byref, c_float, c_int

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.formats.pdf.extract.glyphs import Glyphs
from app.formats.pdf.extract.runs import plain_characters
from app.formats.pdf.geometry import Frame, transform
from app.formats.pdf.page import Jump

_MAX_LINKS = 1000  # on a page; each is looked for among all of its characters


def read_jumps(page: pdfium.PdfPage, glyphs: Glyphs, frame: Frame) -> Iterator[Jump]:
    position, link, box = c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    document, handle, count = page.pdf.raw, page.raw, len(page.pdf)
    xs, ys = ((glyphs.boxes[:, n] + glyphs.boxes[:, n + 2]) / 2 for n in (0, 1))
    while position.value < _MAX_LINKS and raw.FPDFLink_Enumerate(handle, position, byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) != raw.PDFACTION_GOTO:
            continue
        found = raw.FPDFLink_GetDest(document, link)
        index = raw.FPDFDest_GetDestPageIndex(document, found) if found else -1
        if not (0 <= index < count and raw.FPDFLink_GetAnnotRect(link, box)):
            continue
        (left, right), (low, high) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
        codes = glyphs.codes[(left < xs) & (xs < right) & (low < ys) & (ys < high)]
        if words := plain_characters("".join(map(chr, filter(None, codes.tolist())))):
            rect = transform(frame.matrix, left, low, right, high)
            yield Jump(words, rect, index + 1, *point_of(pdfium.PdfDest(found, page.pdf)))


def point_of(destination: pdfium.PdfDest) -> tuple[float | None, float | None]:
    has_x, has_y, has_zoom, x, y, zoom = c_int(), c_int(), c_int(), c_float(), c_float(), c_float()
    if raw.FPDFDest_GetLocationInPage(destination, has_x, has_y, has_zoom, x, y, zoom):
        return x.value if has_x.value else None, y.value if has_y.value else None
    mode, numbers = destination.get_view()
    if mode in (raw.PDFDEST_VIEW_FITH, raw.PDFDEST_VIEW_FITBH) and numbers:
        return None, numbers[0] or None
    return (numbers[0], numbers[3]) if len(numbers) == 4 else (None, None)
