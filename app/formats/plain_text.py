"""Dump the text that a file holds, with none of a reader's judgement, to check the reader by."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from app.document.reading import Held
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
    "xlsx": _Zipped(r"xl/(?:sharedStrings|drawings/drawing\d*|comments\d*)\.xml", "si|p|text"),
    **dict.fromkeys(("ods", "odt", "odp"), _OPEN_DOCUMENT),
}
# A second copy of something, a slide's number, a reading aid, and equations, which become TeX.
_UNCOUNTED = re.compile(
    r"<((?:\w+:)?(?:Fallback|moveFrom|tracked-changes|fld|rPh|oMath))[ >].*?</\1>", re.DOTALL
)
_SPACES = r"(?:\w+:)?(?:tab|br|cr|s|line-break|noBreakHyphen|sym|\w+noteReference)\b"
_T = re.compile(rf"<(?:(?:\w+:)?t(?: [^<>]*)?>([^<]*)|{_SPACES})")
_ANY = re.compile(rf">([^<]+)|<{_SPACES}")
_NOT_SHOWN = ("script", "style", "template", "head", "noscript", "rp", "datalist", "svg", "math")


def plain_text(format: str, source: Source) -> Iterator[Held]:
    """Yield a file's text in pieces, such as paragraphs. Some formats have no such plain form."""
    if format in _ZIPPED:
        yield from map(Held, _zipped(_ZIPPED[format], source))
    elif format == "html":
        yield from map(Held, markup_text(decode(source)))
    elif format in ("text", "csv", "tsv"):
        yield from map(Held, decode(source).splitlines())


def _zipped(kind: _Zipped, source: Source) -> Iterator[str]:
    package, found = Package(source), _T if kind.is_in_t else _ANY
    names = zipfile.ZipFile(io.BytesIO(source.data)).namelist()
    for part in (name for name in names if re.fullmatch(kind.parts, name)):
        xml = _UNCOUNTED.sub("", package.read(part).decode(errors="replace"))
        for piece in re.split(rf"</(?:\w+:)?(?:{kind.piece_end})>", xml):
            if texts := found.findall(piece):
                yield html.unescape("".join([text or " " for text in texts]))


def markup_text(markup: str) -> Iterator[str]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    if (root := etree.fromstring(markup.encode() or b" ", parser)) is not None:
        etree.strip_elements(root, *_NOT_SHOWN, with_tail=False)
        yield from map(str, root.itertext())
