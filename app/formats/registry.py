"""The formats that Mulu reads, and the choice among them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module

from app.document.losses import with_losses
from app.document.reading import Reading
from app.document.spans import one_line
from app.document.tree import MAX_TITLE
from app.errors import MuluError, Notice, OverLimit, UnreadableFile, UnsupportedFormat
from app.formats import signatures as sign
from app.formats.decoding import encoding_warnings, not_text
from app.formats.source import Source

READER_VERSION = 6  # raise it when a reader's output changes, so that `mulu reindex` notices

_SLIPS = (AttributeError, LookupError, TypeError)  # whose messages are of a parser's own code

_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPEN = "application/vnd.oasis.opendocument."


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    module: str  # in this package; has `read(Source) -> Reading`; imported only when needed
    media_type: str
    suffixes: str  # parted by spaces
    signature: sign.Signature | None = None  # tells the format by content, whatever the name
    is_text: bool = False  # any text with one of its suffixes is this format
    holds_files: bool = False  # its module also has `packed(Source)`, which lists them

    def claims(self, suffix: str) -> bool:
        return suffix in self.suffixes.split()


# fmt: off
FORMATS = (
    Format("pdf", "pdf", "application/pdf", ".pdf", sign.is_pdf),
    Format("docx", "word", _OFFICE + "wordprocessingml.document", ".docx .docm .dotx",
           sign.zip_with(r"word/[^/]*\.xml")),
    Format("pptx", "slides", _OFFICE + "presentationml.presentation", ".pptx .pptm .ppsx",
           sign.zip_with(r"ppt/[^/]*\.xml")),
    Format("xlsx", "sheets.xlsx", _OFFICE + "spreadsheetml.sheet", ".xlsx .xlsm .xltx",
           sign.zip_with(r"xl/workbook[^/]*\.xml")),
    Format("doc", "legacy", "application/msword", ".doc .wps", sign.compound_with("worddocument")),
    Format("ppt", "legacy", "application/vnd.ms-powerpoint", ".ppt .pps .dps",
           sign.compound_with("powerpoint document")),
    Format("xls", "sheets.xls", "application/vnd.ms-excel", ".xls .et",
           sign.compound_with("workbook", "book")),
    Format("odt", "legacy", _OPEN + "text", ".odt", sign.open_document("text")),
    Format("odp", "legacy", _OPEN + "presentation", ".odp", sign.open_document("presentation")),
    Format("ods", "sheets.ods", _OPEN + "spreadsheet", ".ods", sign.open_document("spreadsheet")),
    Format("epub", "epub", "application/epub+zip", ".epub", sign.is_book),
    Format("zip", "zips", "application/zip", ".zip", sign.is_folder, holds_files=True),
    Format("msg", "mail.msg", "application/vnd.ms-outlook", ".msg",
           sign.compound_with("__properties_version1.0"), holds_files=True),
    Format("rtf", "legacy", "application/rtf", ".rtf", sign.opens_with(rb"\s*\{\\rtf")),
    Format("png", "picture", "image/png", ".png", sign.picture("image/png")),
    Format("jpeg", "picture", "image/jpeg", ".jpg .jpeg", sign.picture("image/jpeg")),
    Format("tiff", "picture", "image/tiff", ".tif .tiff", sign.picture("image/tiff")),
    Format("webp", "picture", "image/webp", ".webp", sign.picture("image/webp")),
    Format("bmp", "picture", "image/bmp", ".bmp", sign.picture("image/bmp")),
    Format("mhtml", "web_archive", "multipart/related", ".mht .mhtml", sign.is_web_archive),
    Format("eml", "mail.eml", "message/rfc822", ".eml", sign.is_mail, holds_files=True),
    Format("xml2003", "sheets.xml2003", "application/vnd.ms-excel", "", sign.is_xml_workbook),
    Format("html", "html", "text/html", ".html .htm .xhtml", sign.is_web_page, is_text=True),
    Format("csv", "sheets.delimited", "text/csv", ".csv", sign.is_text_export, is_text=True),
    Format("tsv", "sheets.delimited", "text/tab-separated-values", ".tsv .tab", is_text=True),
    Format("markdown", "markdown", "text/markdown", ".md .markdown .mdx", is_text=True),
    Format("text", "text", "text/plain", ".txt .text .rst .log", is_text=True),
)
# fmt: on
SUFFIXES = frozenset(suffix for format in FORMATS for suffix in format.suffixes.split())


def choose_format(source: Source) -> Format:
    """Return a file's format, or raise the reason why it cannot be read.

    It imports no reader, so it is quick, and safe to call outside the reader's process.
    """
    if not source.data:
        raise UnreadableFile(f"{source.name} is empty.", code="empty_file")
    probe = sign.Probe(source)
    for format in FORMATS:
        if format.signature and format.signature(probe):
            return format
    named = next((format for format in FORMATS if format.claims(source.suffix or ".txt")), None)
    if named and named.is_text and probe.text is not None:
        return named
    raise _refusal(source, probe, named if source.suffix else None)


def _refusal(source: Source, probe: sign.Probe, named: Format | None) -> MuluError:
    if "encryptedpackage" in probe.streams:
        return UnreadableFile(
            f"{source.name} is protected by a password or by rights management. Save a copy that "
            "is not encrypted, and add the copy.",
            code="encrypted_file",
        )
    if named is None:
        kind = f"{source.suffix} files" if source.suffix else "this kind of file"
        return UnsupportedFormat(
            f"Mulu cannot read {kind}. Save {source.name} as one of: {', '.join(sorted(SUFFIXES))}."
        )
    if named.is_text:
        return not_text(source)
    return UnreadableFile(
        f"{source.name} is not a valid {source.suffix} file: it is cut off, damaged or wrongly "
        "named. Copy it again, or open it in the program that made it and save it again.",
        code="damaged_file",
    )


def read(source: Source) -> Reading:
    """Read a file of any format, with the text in its pictures."""
    from app.formats.figures import read_figures  # brings Pillow and numpy

    format = choose_format(source)
    reading = read_figures(_run_reader(format, source), source)
    reading = replace(reading, title=one_line(reading.title or "")[:MAX_TITLE] or None)
    if format.is_text:
        reading = replace(reading, warnings=(*reading.warnings, *encoding_warnings(source)))
    if source.suffix in SUFFIXES and format.suffixes and not format.claims(source.suffix):
        message = f"{source.name} was read as {format.name}, which is what it holds."
        reading = replace(reading, warnings=(*reading.warnings, Notice("misnamed_file", message)))
    return reading


def _run_reader(format: Format, source: Source) -> Reading:
    from app.formats.plain_text import plain_text  # brings lxml

    module = import_module(f"app.formats.{format.module}")
    with explained(source, format.name), _rare_collections():
        reading: Reading = module.read(source)
        return with_losses(reading, reading.held or plain_text(format.name, source))


@contextmanager
def explained(source: Source, format: str) -> Iterator[None]:
    """Turn what a parser raises into an error that names the file."""
    try:
        yield
    except (MuluError, MemoryError):
        raise
    except RecursionError as error:
        raise OverLimit(
            f"{source.name} nests its content too deeply. Flatten it, or save it as PDF.",
            code="too_deep",
        ) from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise  # a full disk is not the file's fault
        words = "" if isinstance(error, _SLIPS) else one_line(str(error))[:200]
        cause = f" ({words})" if words else ""
        raise UnreadableFile(
            f"{source.name} could not be read as {format}{cause}. It may be cut off or "
            "damaged: open it in the program that made it and save it again.",
            code="damaged_file",
        ) from error


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Run the garbage collector less often.

    A reader keeps nearly all that it makes, so at its usual pace the collector spends a fifth of
    a long Markdown file's time on finding nothing.
    """
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
