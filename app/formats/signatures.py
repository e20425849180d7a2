"""Tell what a file is from its content. This runs at upload, so it reads little and parses less."""

import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from io import BytesIO

import olefile

from app.formats.decoding import encoding_of
from app.formats.source import Source

PICTURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/tiff": rb"II\*\x00|MM\x00\*",
    "image/gif": rb"GIF8[79]a.{0,8}[\x00-\x08]",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\x00{4}",
}

_HEAD_BYTES = 32_768
_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->)*+"
_WHOLE_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE | re.DOTALL)
_PART_OF_PAGE = re.compile(
    _PROLOGUE + r"<(?:head|body|meta|style|table|div|h1|p)[\s>]", re.IGNORECASE | re.DOTALL
)
_HEADER_NAME = re.compile(rb"(?m)^([a-z][\w-]*):")
_ENVELOPE = {b"from", b"to", b"subject", b"date"}
_SENT_BY_PROGRAM = {b"message-id", b"received", b"mime-version"}


class Probe:
    """Views of one file, each worked out when a signature first asks for it."""

    def __init__(self, source: Source) -> None:
        self._data = source.data
        self._encoding = source.options.encoding
        self.suffix = source.suffix
        self.head = source.data[:_HEAD_BYTES]

    @cached_property
    def text(self) -> str | None:
        """The opening of the file, or None if it is not text."""
        if self.head.startswith((b"PK\x03\x04", olefile.MAGIC)):
            return None
        encoding = encoding_of(self.head, self._encoding)
        return encoding and self.head.decode(encoding, "replace").lstrip("\ufeff")

    @cached_property
    def headers(self) -> bytes:
        """The lines before the first blank one, in lower case."""
        opening = self.head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
        return re.split(rb"\r?\n\r?\n", opening, maxsplit=1)[0]

    @cached_property
    def parts(self) -> list[str]:
        """The names in a zip, and the type that an OpenDocument file declares."""
        names: list[str] = []
        if self.head.startswith(b"PK"):
            # zipfile raises a dozen kinds of error for damage, which here only means "no match".
            with suppress(Exception), zipfile.ZipFile(BytesIO(self._data)) as archive:
                names = [name.replace("\\", "/").lstrip("/").lower() for name in archive.namelist()]
                with archive.open("mimetype") as declared:
                    names.append(declared.read(100).decode().strip())
        return names

    @cached_property
    def streams(self) -> set[str]:
        """The top-level streams of a compound file. Those of embedded objects lie deeper."""
        if not self.head.startswith(olefile.MAGIC) or not self._sector_counts_fit():
            return set()
        with suppress(Exception), olefile.OleFileIO(BytesIO(self._data)) as container:
            return {path[0].lower() for path in container.listdir() if len(path) == 1}
        return set()

    def _sector_counts_fit(self) -> bool:
        """Tell whether the header's counts fit the file, since olefile allocates by them."""
        counts = (int.from_bytes(self.head[at : at + 4], "little") for at in (44, 72))
        is_usual_size = self.head[30:32] in (b"\x09\x00", b"\x0c\x00")
        return is_usual_size and max(counts) <= len(self._data) // 32_768 + 109


Signature = Callable[[Probe], bool]


def opens_with(pattern: bytes) -> Signature:
    return lambda probe: re.match(pattern, probe.head, re.DOTALL) is not None


def zip_with(pattern: str) -> Signature:
    return lambda probe: any(map(re.compile(pattern).fullmatch, probe.parts))


def open_document(kind: str) -> Signature:
    return zip_with(rf"application/vnd\.oasis\.opendocument\.{kind}(?:-template)?")


def compound_with(*streams: str) -> Signature:
    return lambda probe: not probe.streams.isdisjoint(streams)


def picture(media_type: str) -> Signature:
    return opens_with(PICTURES[media_type])


def picture_type(data: bytes) -> str | None:
    return next((name for name, mark in PICTURES.items() if re.match(mark, data, re.DOTALL)), None)


def is_pdf(probe: Probe) -> bool:
    """Tell a PDF by its header.

    Viewers allow junk before it, but a text file may just be talking about one.
    """
    if probe.suffix == ".pdf":
        return b"%PDF-" in probe.head[:1024]
    return re.match(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d", probe.head) is not None


def is_web_page(probe: Probe) -> bool:
    """Tell HTML by its first tag.

    Business systems export a bare <table> as .xls or .doc. Markdown may open with any tag.
    """
    if probe.suffix in (".md", ".markdown", ".mdx") or b"<" not in probe.head:
        return False
    may_be_part = probe.suffix in ("", ".xls", ".xlsx", ".doc")
    text = probe.text or ""
    return bool(_WHOLE_PAGE.match(text) or (may_be_part and _PART_OF_PAGE.match(text)))


def is_book(probe: Probe) -> bool:
    declared = "application/epub+zip" in probe.parts
    return "meta-inf/container.xml" in probe.parts and (declared or probe.suffix == ".epub")


def is_folder(probe: Probe) -> bool:
    """Tell a zip of documents. One with another suffix is some program's own format."""
    is_empty = probe.head.startswith(b"PK\x05\x06")
    return probe.suffix in (".zip", "") and (bool(probe.parts) or is_empty)


def is_web_archive(probe: Probe) -> bool:
    """Tell a saved page. It has a mail's headers, but no recipient."""
    names = set(_HEADER_NAME.findall(probe.headers))
    if b"mime-version" not in names or probe.suffix == ".eml":
        return False
    is_page = b"multipart/related" in probe.headers and not names & {b"to", b"received"}
    return is_page or probe.suffix in (".mht", ".mhtml")


def is_mail(probe: Probe) -> bool:
    """Tell a mail by its headers. A typed memo opens with From, To and Subject too."""
    if not (_HEADER_NAME.match(probe.headers) or probe.headers.startswith(b"from ")):
        return False
    names = set(_HEADER_NAME.findall(probe.headers))
    if probe.suffix in (".eml", ".msg"):
        return bool(names & (_ENVELOPE | _SENT_BY_PROGRAM | {b"content-type"}))
    signs = {b"mime-version"} if probe.suffix == ".txt" else _SENT_BY_PROGRAM
    is_sent = b"from" in names and bool(names & signs)
    return is_sent and probe.suffix not in (".md", ".markdown", ".mdx", ".log", ".mbox")


def is_xml_workbook(probe: Probe) -> bool:
    if b"<" not in probe.head:
        return False
    root = _PROLOGUE + r"<(?:\w+:)?Workbook[^>]*urn:schemas-microsoft-com:office:spreadsheet"
    return re.match(root, probe.text or "", re.DOTALL) is not None


def is_text_export(probe: Probe) -> bool:
    """Tell rows of tabs or commas that are named so that a double click opens them in Excel."""
    if probe.suffix not in (".xls", ".xlsx", ".et"):
        return False
    lines = (probe.text or "").splitlines()
    return any(sum(separator in line for line in lines) > 1 for separator in "\t,;")
