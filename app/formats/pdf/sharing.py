"""Extract a PDF's pages, a large one's on all cores: in processes, as PDFium has no threads."""

from contextlib import ExitStack, suppress
from functools import partial

import pypdfium2 as pdfium

from app.cores import core_count, meanwhile
from app.formats.pdf.extract.pages import extract_page
from app.formats.pdf.opening import open_pdf
from app.formats.pdf.page import Page
from app.formats.source import Source

# About half a second of work. Passing pages back adds to the CPU time, so less is not shared.
MIN_SHARE = 100  # pages

Extracted = dict[int, Page | None]  # by number; None for one that does not open


def extract_pages(document: pdfium.PdfDocument, source: Source) -> list[Page | None]:
    """Return every page in order. The processes take turns, so dense chapters are shared too."""
    numbers = range(1, len(document) + 1)
    count = max(min(core_count(), len(numbers) // MIN_SHARE), 1)
    own, *others = (numbers[n::count] for n in range(count))
    with ExitStack() as stack:
        calls = (partial(_extract_anew, source, share) for share in others)
        results = [stack.enter_context(meanwhile(call)) for call in calls]
        pages = _extract(document, own)
        for result in results:
            pages |= result()
    return [pages[number] for number in numbers]


def _extract_anew(source: Source, numbers: range) -> Extracted:
    with open_pdf(source.data, source.name) as document:
        document.init_forms()
        return _extract(document, numbers)


def _extract(document: pdfium.PdfDocument, numbers: range) -> Extracted:
    pages: Extracted = dict.fromkeys(numbers)
    for number in numbers:
        with suppress(pdfium.PdfiumError):
            pages[number] = extract_page(document, number)
    return pages
