"""Dump the text that a file holds, with none of a reader's judgement, to check the reader by."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile

from lxml import etree

from app.document.reading import Held
from app.errors import UnreadableFile
from app.formats.decoding import decode
from app.formats.ooxml.package import Package
from app.formats.source import Source


@dataclass(frozen=True, slots=True)
class _Zipped:
    """Where a zip of XML has its text. Patterns cost a tenth of parsing it again."""

    parts: str
    piece_end: str  # a tag that ends a paragraph or a cell
    is_in_t: bool = True  # text stands only in elements named t


_OPEN_DOCUMENT = _Zipped(r"content\.xml", "p|h", is_in_t=False)
_ZIPPED = {
    "docx": _Zipped(r"word/(?:document\d*|footnotes|endnotes|diagrams/data\d*)\.xml", "p"),
    "pptx": _Zipped(r"ppt/(?:slides/[^/]+|notesSlides/[^/]+|diagrams/data\d*)\.xml", "p"),
    "xlsx": _Zipped(r"xl/(?:drawings/drawing|comments)\d*\.xml", "p|text"),
    **dict.fromkeys(("ods", "odt", "odp"), _OPEN_DOCUMENT),
}
# A second copy of something, a slide's number, a reading aid, and equations, which become TeX.
_UNCOUNTED_TAGS = "Fallback moveFrom tracked-changes index-title-template fld page-number rPh oMath"
# White space, and the start of text that is set apart from its line.
_SPACES = (
    r"(?:tab|br|cr|s|line-break|noBreakHyphen|sym|(?:foot|end)noteReference"
    r"|fldChar|fldSimple|rt|rubyBase|txbxContent|note-citation|note-body)\b"
)
_T = re.compile(rf"<(?:\w++:)?+(?:t(?: [^<>]*)?>([^<]*)|{_SPACES})")
_ANY = re.compile(rf">([^<]+)|<(?:\w++:)?+{_SPACES}")
_SHARED = re.compile(r""" t="s"[^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")
_PREAMBLE = re.compile(r'(?:"?sep=."?|```\w*)?\s*', re.IGNORECASE)  # says how rows are written
_NOT_SHOWN = ("script", "style", "template", "head", "noscript", "rp", "datalist", "svg", "math")


def plain_text(format: str, source: Source) -> Iterator[Held]:
    """Yield a file's text in pieces, such as paragraphs. Some formats have no such plain form."""
    if format == "xlsx":
        yield from map(Held, _cell_texts(source))
    if format in _ZIPPED:
        yield from map(Held, _zipped(_ZIPPED[format], source))
    elif format == "html":
        yield from map(Held, markup_text(decode(source)))
    elif format in ("text", "csv", "tsv"):
        lines = decode(source).splitlines()
        yield from map(Held, lines if format == "text" else dropwhile(_PREAMBLE.fullmatch, lines))


def _zipped(kind: _Zipped, source: Source) -> Iterator[str]:
    for xml in _parts(source, kind.parts):
        yield from filter(None, _pieces(xml, kind.piece_end, _T if kind.is_in_t else _ANY))


def _cell_texts(source: Source) -> Iterator[str]:
    """Yield the strings that cells hold. Some shared strings may be in no cell."""
    used: set[int] = set()
    for sheet in _parts(source, r"xl/worksheets/[^/]+\.xml"):
        used.update(map(int, _SHARED.findall(sheet)))
        yield from filter(None, _pieces(sheet, "is", _T)) if "inlineStr" in sheet else ()
    for xml in _parts(source, r"xl/sharedStrings\.xml"):
        strings = _pieces(re.sub(r"<(?:\w+:)?si ?/>", "</si>", xml), "si", _T)
        yield from (text for n, text in enumerate(strings) if n in used)


def _parts(source: Source, names: str) -> Iterator[str]:
    """Yield some parts. One that is damaged is the reader's to refuse, or to do without."""
    package = Package(source)
    for name in zipfile.ZipFile(io.BytesIO(source.data)).namelist():
        if re.fullmatch(names, name):
            with suppress(UnreadableFile):
                yield package.read(name).decode(errors="replace")


def _pieces(xml: str, ends: str, texts: re.Pattern[str]) -> Iterator[str]:
    if tags := "|".join(tag for tag in _UNCOUNTED_TAGS.split() if f"{tag}>" in xml):
        xml = re.sub(rf"(?s)<((?:\w++:)?(?:{tags}))(?: [^<>]*[^/<>])?>.*?</\1>", "", xml)
    for piece in re.split(rf"</(?:\w++:)?(?:{ends})>", xml):
        yield html.unescape("".join([text or " " for text in texts.findall(piece)]))


def markup_text(markup: str) -> Iterator[str]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    if (root := etree.fromstring(markup.encode() or b" ", parser)) is not None:
        etree.strip_elements(root, *_NOT_SHOWN, with_tail=False)
        yield from map(str, root.itertext())
