"""Open a PDF, or say why it cannot be opened."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import RLock

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.errors import UnreadableFile

_PDFIUM = RLock()  # PDFium is not thread-safe, even between documents


@contextmanager
def open_pdf(data: bytes, name: str) -> Iterator[pdfium.PdfDocument]:
    if b"%PDF-" in data[:1024] and _is_cut_off(data):
        raise UnreadableFile(
            f"{name} is cut off: the end of the PDF is missing. Download or export it again.",
            code="damaged_file",
        )
    with _PDFIUM, closing(_load(data, name)) as document:
        yield document


def _is_cut_off(data: bytes) -> bool:
    """Tell whether the end of a PDF is missing.

    A PDF ends by pointing to its index. PDFium would open what is left, with pages missing.
    """
    pointer = data.rfind(b"startxref")
    return pointer < 0 or data.find(b" 0 obj", pointer) >= 0


def _load(data: bytes, name: str) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableFile(
                f"{name} is encrypted. Open it with its password, and save or print a copy "
                "without one.",
                code="encrypted_file",
            ) from error
        raise UnreadableFile(
            f"{name} is damaged, has no pages or is not a PDF. Check that it opens in a PDF "
            "viewer, and export it again.",
            code="damaged_file",
        ) from error
