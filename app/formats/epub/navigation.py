"""Read a book's table of contents, from its navigation document or else its NCX."""

from collections.abc import Iterator
from dataclasses import dataclass

from app.document.spans import one_line
from app.formats.epub.book import Book, parse_xml, place_at
from app.formats.epub.chapters import kinds_of, parse_page
from app.formats.html.tree import Element, all_text


@dataclass(frozen=True, slots=True)
class Entry:
    title: str
    depth: int
    place: str  # as `place_at` names it

    @property
    def part(self) -> str:
        return self.place.partition("#")[0]


def read_contents(book: Book) -> list[Entry]:
    entries = [*_from_nav(book, book.nav)] if book.nav else []
    if not entries and book.ncx:
        entries = [*_from_ncx(book, book.ncx)]
    return [entry for entry in entries if entry.title]


def _from_nav(book: Book, part: str) -> Iterator[Entry]:
    """Yield the entries. One that is only a label stands where its first subentry does."""
    navs = [*parse_page(book, part).iter("nav")]
    nav = next((n for n in navs if "toc" in kinds_of(n) or not kinds_of(n)), None)
    for item in () if nav is None else nav.iter("li"):
        label = next((child for child in item if child.tag not in ("ol", "ul")), None)
        address = next(filter(None, (link.get("href") for link in item.iter("a"))), None)
        if address:
            title = one_line((item.text or "") + ("" if label is None else all_text(label)))
            yield Entry(title, _depth(item), place_at(part, address))


def _from_ncx(book: Book, part: str) -> Iterator[Entry]:
    for point in parse_xml(book.text(part)).iter("{*}navPoint"):
        label, content = point.find("{*}navLabel"), point.find(".//{*}content")
        if label is not None and content is not None:
            place = place_at(part, content.get("src", ""))
            yield Entry(one_line(all_text(label)), _depth(point), place)


def _depth(element: Element) -> int:
    return 1 + sum(parent.tag == element.tag for parent in element.iterancestors())
