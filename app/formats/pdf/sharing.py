"""Extract a PDF's pages, a large one's on all cores: in processes, as PDFium has no threads."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection

import pypdfium2 as pdfium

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
    count = max(min(_cores(), len(numbers) // MIN_SHARE), 1)
    own, *others = (numbers[n::count] for n in range(count))
    with ExitStack() as stack:
        pipes = [stack.enter_context(_helper(source, share)) for share in others]
        pages = _extract(document, own)
        for pipe, share in zip(pipes, others, strict=True):
            try:
                pages |= pipe.recv()
            except (EOFError, OSError):  # whatever stopped it will be met here, and explained
                pages |= _extract(document, share)
    return [pages[number] for number in numbers]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def _helper(source: Source, share: range) -> Iterator[Connection]:
    """Start a process on some pages. Forking saves it the imports, but is only safe on Linux."""
    context = get_context("fork") if sys.platform == "linux" else get_context("spawn")
    results, sender = context.Pipe(duplex=False)
    process = context.Process(target=_help, args=(source, share, sender, results))
    with sender, suppress(OSError):  # no process to be had: the pipe is found empty
        process.start()
    try:
        with results:
            yield results
    finally:
        if process.pid:
            process.kill()
            process.join()


def _help(source: Source, share: range, sender: Connection, results: Connection) -> None:
    results.close()  # so that sending fails, and does not hang, if the reader has died
    with suppress(Exception), open_pdf(source.data, source.name) as document:
        document.init_forms()
        sender.send(_extract(document, share))


def _extract(document: pdfium.PdfDocument, numbers: range) -> Extracted:
    pages: Extracted = dict.fromkeys(numbers)
    for number in numbers:
        with suppress(pdfium.PdfiumError):
            pages[number] = extract_page(document, number)
    return pages
