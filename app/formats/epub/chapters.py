"""Read a book's pages as web pages, with names for their places that hold across the book."""

import html
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote

from app.document.blocks import Block
from app.document.reading import Held, Skipped
from app.document.spans import one_line
from app.formats.epub.book import Book, part_at, place_at
from app.formats.html.appearance import show
from app.formats.html.flow import Flow
from app.formats.html.links import anchors_of
from app.formats.html.tree import Element, parse, remove, spaced_text
from app.formats.image_sources import Pictures
from app.formats.plain_text import markup_text
from app.formats.signatures import picture_type

_VOID = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_SELF_CLOSED = re.compile(rf"""<(?!(?:{_VOID})\b)([\w:-]++)((?:"[^"<]*"|'[^'<]*'|[^<>"'])*?)/>""")
_PREFIX = re.compile(r"(</?)(?:m|mml|math|svg|html|xhtml):")
_CDATA = re.compile(r"(<(style|script)\b.*?(?:</\2>|\Z))|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_DOCTYPE_SUBSET = re.compile(r"<!DOCTYPE[^<>\[]*\[(.*?)\]\s*>", re.DOTALL)
_ENTITY = re.compile(r"""<!ENTITY\s+(\w+)\s+["']([^"'<]{0,100})["']""")
_NOTES = {"footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes", "note"}
_MAX_PAGE_NUMBER = 12  # characters; a page break that holds more is a tag that was never closed


@dataclass(frozen=True, slots=True)
class Chapter:
    part: str
    root: Element
    skipped: Sequence[Skipped]
    held: Sequence[Held]


def open_chapter(book: Book, part: str) -> Chapter:
    """Parse a page and apply its styles. A note that is hidden until it pops up is kept."""
    markup = _markup(book, part)
    root = parse(markup, book.package.source.name)
    skipped = show(root, part, partial(_style_sheet, book, part), _is_note)
    skipped += _remove_aids(root, part)
    for element in [*root.iter("a", "svg")]:
        if element.tag == "svg":
            _show_picture(element)
        elif "noteref" in kinds_of(element):
            _raise(element)
    return Chapter(part, root, skipped, [*map(Held, markup_text(markup))])


def parse_page(book: Book, part: str) -> Element:
    return parse(_markup(book, part), book.package.source.name)


def kinds_of(element: Element) -> set[str]:
    """Return what the book says that an element is, such as "footnote"."""
    kinds = f"{element.get('epub:type', '')} {element.get('role', '')}"
    return {kind.removeprefix("doc-") for kind in kinds.split()}


def linked_places(chapter: Chapter) -> set[str]:
    addresses = filter(None, (link.get("href") for link in chapter.root.iter("a")))
    return {place_at(chapter.part, address) for address in addresses}


def linked_pictures(chapter: Chapter, book: Book) -> set[str]:
    parts = {part_at(chapter.part, image.get("src", "")) for image in chapter.root.iter("img")}
    return {part for part in parts if part in book}


def write_chapter(
    chapter: Chapter, book: Book, wanted: Set[str], pictures: Pictures
) -> list[Block]:
    """Write a page as blocks. Of its places, those that are ``wanted`` keep a name."""
    part, root = chapter.part, chapter.root
    for element in root.iter("*"):
        places = (f"{part}#{one_line(name)}" for name in anchors_of(element))
        kept = [place for place in places if place in wanted]
        for attribute in ("id", "name"):
            element.attrib.pop(attribute, "")
        element.attrib.update(dict(zip(("id", "name"), kept, strict=False)))
        if element.tag == "a" and (address := element.get("href")):
            is_inside = part_at(part, address) in book
            element.set("href", f"#{quote(place_at(part, address))}" if is_inside else "")
        elif element.tag == "img" and (picture := part_at(part, element.get("src", ""))) in book:
            element.set("src", picture)
    if f"{part}#" in wanted:
        root.set("id", f"{part}#")
    return Flow(pictures, part).write([root])


def _markup(book: Book, part: str) -> str:
    """Return a page as HTML. To an HTML parser, XHTML's <title/> would hold the rest of it."""
    if picture_type(book.package.read(part)):
        return f'<img src="/{quote(part)}">'
    text = book.text(part)
    if subset := _DOCTYPE_SUBSET.search(text, 0, 1 << 16):
        entities = {f"&{name};": value for name, value in _ENTITY.findall(subset[1])}
        text = re.sub(r"&\w+;", lambda name: entities.get(name[0], name[0]), text[subset.end() :])
    text = _SELF_CLOSED.sub(r"<\1\2></\1>", _PREFIX.sub(r"\1", text))
    if "<![CDATA[" not in text:
        return text
    return _CDATA.sub(
        lambda found: re.sub(r"<!\[CDATA\[|\]\]>", "", found[1] or html.escape(found[3])), text
    )


def _style_sheet(book: Book, base: str, address: str) -> str | None:
    return book.text(part) if (part := part_at(base, address)) in book else None


def _is_note(element: Element) -> bool:
    return bool(kinds_of(element) & _NOTES) or "footnote" in element.get("class", "")


def _remove_aids(root: Element, part: str) -> list[Skipped]:
    """Remove the contents, and the printed page numbers, which would join the words around them."""
    navs = [nav for nav in root.iter("nav") if spaced_text(nav)]
    breaks = [e for e in root.iter("span", "a", "div", "p") if "pagebreak" in kinds_of(e)]
    numbers = [e for e in breaks if 0 < len(spaced_text(e)) <= _MAX_PAGE_NUMBER]
    skipped = [
        Skipped(what, part, reason, " ".join(map(spaced_text, elements)))
        for what, elements, reason in (
            ("table of contents", navs, "The outline has it."),
            ("page numbers", numbers, "They are those of a printed edition."),
        )
        if elements
    ]
    remove(navs)
    for element in numbers:  # links may lead to it
        element.text, element[:] = None, []
    return skipped


def _show_picture(drawing: Element) -> None:
    """Turn a drawing that only scales a picture, as a cover's does, into that picture."""
    image = next(drawing.iter("image"), None)
    if image is not None and next(drawing.iter("text"), None) is None:
        address = image.get("xlink:href") or image.get("href", "")
        remove([drawing])
        drawing.tag = "img"
        drawing.set("src", address)


def _raise(mark: Element) -> None:
    """Set a note's number off from the text, as reading systems do, unless brackets do that."""
    if spaced_text(mark).isalnum() and next(mark.iter("sup"), None) is None:
        mark.set("style", f"{mark.get('style', '')};vertical-align:super")
