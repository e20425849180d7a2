"""Open a book's zip, and read its package document: the title, the parts and their order."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree

from app.document.reading import Json
from app.document.spans import one_line, shortened
from app.errors import UnreadableFile
from app.formats.charsets import decode_labelled
from app.formats.html.tree import Element, all_text
from app.formats.ooxml.package import Package, damaged
from app.formats.signatures import picture_type
from app.formats.source import Source

_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
# The licences of Adobe, Apple, Readium and Kobo.
_LICENCES = ("META-INF/rights.xml", "META-INF/sinf.xml", "META-INF/license.lcpl", "rights.xml")
_PAGES = ("application/xhtml+xml", "text/html")
_DECLARED = re.compile(rb"""(?:<\?xml[^>]*encoding|<meta[^>]*charset)\s*=\s*["']?([\w-]+)""", re.I)
_MARKUP = re.compile(r"\s*<[!?a-zA-Z][^\x00-\x08\ufffd]{0,200}>")
_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_FIELDS = ("language", "publisher", "identifier", "description")
_LISTS = {"creator": "authors", "subject": "subjects"}
_MAX_FIELD, _MAX_NAME, _MAX_NAMES = 1000, 100, 40  # within the limit on a document's metadata


@dataclass(frozen=True, slots=True)
class Book:
    """Parts are named by their paths in the zip, in lower case."""

    package: Package
    title: str | None
    metadata: Mapping[str, Json]
    spine: tuple[str, ...]
    other_pages: tuple[str, ...]
    nav: str | None  # the contents of EPUB 3
    ncx: str | None  # and of EPUB 2

    def __contains__(self, part: str) -> bool:
        return part in self.package

    def text(self, part: str) -> str:
        return _text(self.package, part)


def open_book(source: Source) -> Book:
    package = Package(source)
    roots = _xml(package, _CONTAINER).iter("{*}rootfile")
    path = next((p for e in roots if (p := part_at("", e.get("full-path", ""))) in package), None)
    if not path:
        raise damaged(source, "its list of chapters is missing")
    root = _xml(package, path)
    items = [(item, part_at(path, item.get("href", ""))) for item in root.iter("{*}item")]
    parts = {item.get("id"): part for item, part in items if part}
    order = (ref.get("idref", "") for ref in root.iter("{*}itemref"))
    spine = dict.fromkeys(parts.get(id, one_line(id)) for id in order)
    source.check_page_count(len(spine), "chapters")
    _refuse_drm(package, [part for part in spine if part in package])
    if not any(part in package for part in spine):
        raise damaged(source, "it holds none of its chapters")
    held = [(item, part) for item, part in items if part in package]
    nav = next((part for item, part in held if "nav" in item.get("properties", "").split()), None)
    ncx = next(
        (p for i, p in held if "dtbncx" in i.get("media-type", "") or p[-4:] == ".ncx"), None
    )
    pages = dict.fromkeys(part for item, part in held if item.get("media-type") in _PAGES)
    others = tuple(part for part in pages if part not in spine and part != nav)
    metadata = _metadata(root)
    return Book(package, _title(root), metadata, tuple(spine), others, nav, ncx)


def part_at(base: str, address: str) -> str:
    """Return the part that an address in the part ``base`` leads to, or "" if it leads outside."""
    path = unquote(re.split("[#?]", address.strip())[0]).replace("\\", "/")
    if _SCHEME.match(address.strip()):
        return ""
    whole = posixpath.join("/", posixpath.dirname(base), path) if path else base
    return one_line(posixpath.normpath(whole).lstrip("/").lower())


def place_at(base: str, address: str) -> str:
    """Return a name for the place that an address leads to, which is unique in the book."""
    return f"{part_at(base, address)}#{one_line(unquote(address.partition('#')[2]))}"


def parse_xml(text: str) -> Element:
    """Parse XML as leniently as reading systems do. No entity is resolved."""
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, no_network=True
    )
    escaped = re.sub(r"&(?!#?\w+;)", "&amp;", text.lstrip()).replace("&nbsp;", " ")
    root = etree.fromstring(escaped.encode(errors="replace") or b" ", parser)
    return etree.Element("empty") if root is None else root


def _text(package: Package, part: str) -> str:
    data = package.read(part)
    declared = _DECLARED.search(data, 0, 1024)
    return decode_labelled(data, declared[1].decode() if declared else None)


def _xml(package: Package, part: str) -> Element:
    return parse_xml(_text(package, part))


def _refuse_drm(package: Package, chapters: list[str]) -> None:
    """Raise an error if a chapter is encrypted. Fonts often are, in books that are free to read."""
    suspects = set(chapters) if any(name in package for name in _LICENCES) else set()
    if _ENCRYPTION in package:
        references = _xml(package, _ENCRYPTION).iter("{*}CipherReference")
        suspects.update(part_at("", reference.get("URI", "")) for reference in references)
    for part in filter(suspects.__contains__, chapters):
        if not (picture_type(package.read(part)) or _MARKUP.match(_text(package, part))):
            raise UnreadableFile(
                f"{package.source.name} is protected by DRM, so only its shop's reader opens it. "
                "Add a copy without DRM.",
                code="encrypted_file",
            )


def _elements(root: Element, name: str) -> list[Element]:
    found = root.iter(f"{{*}}{name}", f"{{*}}{name.title()}")
    return [element for element in found if all_text(element).strip()]


def _title(root: Element) -> str | None:
    """Return the main title, which need not be the first."""
    kinds = (meta for meta in root.iter("{*}meta") if meta.get("property") == "title-type")
    main = {meta.get("refines", "")[1:] for meta in kinds if all_text(meta).strip() == "main"}
    titles = sorted(_elements(root, "title"), key=lambda title: title.get("id") not in main)
    return one_line(all_text(titles[0])) if titles else None


def _metadata(root: Element) -> dict[str, Json]:
    def values(name: str, length: int) -> list[str]:
        texts = (re.sub(r"</?\w[^<>]*>", " ", all_text(e)) for e in _elements(root, name))
        return [shortened(one_line(text), length) for text in texts]

    fields: dict[str, Json] = {n: found[0] for n in _FIELDS if (found := values(n, _MAX_FIELD))}
    for name, key in _LISTS.items():
        if found := values(name, _MAX_NAME):
            fields[key] = [*found[:_MAX_NAMES]]
    if title := _title(root):
        fields["title"] = shortened(title, _MAX_FIELD)
    if dates := [day for day in values("date", _MAX_NAME) if day[:4] != "0101"]:  # Calibre's none
        fields["date"] = dates[0].partition("T")[0]
    return fields
