"""Read a PDF, from its bytes to blocks and a coverage report."""

import re
from collections.abc import Iterator, Sequence

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.document.reading import Coverage, Held, OutlineSource, Reading, Skipped
from app.errors import Notice, UnreadableFile
from app.formats import ocr
from app.formats.pdf import coverage
from app.formats.pdf.assembly import assemble
from app.formats.pdf.elements import Figure, Title, Unit
from app.formats.pdf.extract import scans
from app.formats.pdf.extract.images import MAX_TOTAL_BYTES, fetch_images
from app.formats.pdf.extract.native import read_string
from app.formats.pdf.geometry import Frame
from app.formats.pdf.layout.furniture import Furniture, strip_furniture, strip_logos
from app.formats.pdf.layout.pages import lay_out_pages
from app.formats.pdf.linking import printed_numbers, with_links
from app.formats.pdf.mending import Mender
from app.formats.pdf.opening import open_pdf
from app.formats.pdf.outline.bookmarks import read_bookmarks
from app.formats.pdf.outline.structure import structure
from app.formats.pdf.page import Page
from app.formats.pdf.sharing import extract_pages
from app.formats.source import Source

# File names, serial numbers and the like, which programs put where the title should be.
_NO_TITLE = re.compile(r"(?i)^microsoft \w+ - |\.[a-z]{3,4}$|^untitled|^[\d\W_]*[a-z]{0,3}$")
_LETTER = Frame((0, 0, 612, 792), 0, 0)


def read(source: Source) -> Reading:
    with open_pdf(source.data, source.name) as document:
        source.check_page_count(len(document))
        document.init_forms()
        pages, damaged = _extract(document, source)
        pages, furniture = strip_furniture(pages)
        pages, scanned_furniture, unread = _read_scans(document, pages, source)
        held = [Held(run.text, page.number) for page in pages for run in page.runs]
        pages, logos = strip_logos(pages)
        mender = Mender(run.text for page in pages for run in page.runs)
        bookmarks = read_bookmarks(document)
        units, printed_title = structure(lay_out_pages(pages), bookmarks, pages, mender)
        images = dict(fetch_images(document, units))
        outline = tuple(dict.fromkeys(unit.source for unit in units if isinstance(unit, Title)))
        lost = list(_pages_not_read(unread, damaged, source))
        skipped = [
            *lost,
            *coverage.set_aside(furniture + scanned_furniture),
            *coverage.on_pages("repeated images", logos, "They are taken for logos or watermarks."),
            *coverage.left_on_pages(pages),
            *_images_not_held(units, set(images)),
            *_left_in_file(
                document,
                ignored_bookmarks=bool(bookmarks) and OutlineSource.BOOKMARKS not in outline,
            ),
        ]
        title = read_string(raw.FPDF_GetMetaText, document, b"Title")
        printed = printed_numbers(document, furniture + scanned_furniture)
    blocks = assemble(units, {n: image.id for n, image in images.items()}, mender)
    return Reading(
        tuple(with_links(blocks, pages, printed)),
        Coverage(outline, coverage.counts(pages, units), tuple(skipped)),
        warnings=tuple(map(_warning, lost)),
        images=tuple(dict.fromkeys(images.values())),
        total_pages=len(pages),
        title=printed_title if _NO_TITLE.search(title) else title,
        held=held,
    )


def _extract(document: pdfium.PdfDocument, source: Source) -> tuple[list[Page], list[int]]:
    """Return every page, and the numbers of those left blank because they cannot be opened."""
    found = list(enumerate(extract_pages(document, source), start=1))
    pages = [page or Page(number, _LETTER) for number, page in found]
    return pages, [number for number, page in found if page is None]


def _read_scans(
    document: pdfium.PdfDocument, pages: list[Page], source: Source
) -> tuple[list[Page], list[Furniture], list[int]]:
    """Return the pages with their scans read, the scans' furniture, and the pages left unread."""
    wordless = not any(page.runs for page in pages)
    scanned = [p for p in pages if scans.needs_ocr(p) or (wordless and p.graphics.images)]
    if not (obstacle := ocr.obstacle(source.options.ocr)):
        done, running = strip_furniture(scans.recognise(document, scanned))
        unread = []
    else:
        done = [scans.left_unread(page) for page in scanned]
        running, unread = [], [page.number for page in scanned]
    pages = list({page.number: page for page in (*pages, *done)}.values())
    if unread and not any(page.runs for page in pages):
        raise UnreadableFile(
            f"{source.name} is a scan, with no text that can be read directly. {obstacle}",
            code="needs_ocr",
        )
    return pages, running, unread


def _pages_not_read(scanned: list[int], damaged: list[int], source: Source) -> Iterator[Skipped]:
    needs_ocr = f"There is no text that can be read without OCR. {ocr.obstacle(source.options.ocr)}"
    yield from coverage.on_pages("scanned page", scanned, needs_ocr)
    yield from coverage.on_pages("damaged page", damaged, "It does not open. Export the PDF again.")


def _warning(lost: Skipped) -> Notice:
    code = lost.what.replace(" ", "_") + "s"
    return Notice(code, f"Not read: {lost.place} ({lost.what}). {lost.reason}")


def _images_not_held(units: Sequence[Unit], held: set[int]) -> Iterator[Skipped]:
    numbers = (
        u.page.number for n, u in enumerate(units) if isinstance(u, Figure) and n not in held
    )
    reason = f"A document's images are kept up to {MAX_TOTAL_BYTES >> 20} MB in all."
    return coverage.on_pages("images", numbers, reason)


def _left_in_file(document: pdfium.PdfDocument, *, ignored_bookmarks: bool) -> Iterator[Skipped]:
    if ignored_bookmarks:
        yield Skipped("bookmarks", "whole file", "They do not name or point to the sections.")
    for index in range(document.count_attachments()):
        name = read_string(raw.FPDFAttachment_GetName, document.get_attachment(index))
        yield Skipped("attachment", name, "Save it from a PDF viewer and upload it on its own.")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield Skipped("XFA form", "whole file", "Print the filled-in form to a new PDF.")
