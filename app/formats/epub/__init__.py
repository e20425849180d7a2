"""EPUB 2 and 3: the chapters in the spine's order, as one text."""

from collections.abc import Iterator

from app.document.blocks import Kind
from app.document.reading import Coverage, Reading, Skipped
from app.errors import Notice
from app.formats.epub.book import Book, open_book
from app.formats.epub.chapters import (
    Chapter,
    linked_pictures,
    linked_places,
    open_chapter,
    write_chapter,
)
from app.formats.epub.navigation import read_contents
from app.formats.epub.outline import with_contents
from app.formats.image_sources import Pictures
from app.formats.source import Source

_MISSING = "The book lists it, but the file does not hold it."
_UNREACHED = "It is not in the book's reading order, and no link leads to it."


def read(source: Source) -> Reading:
    book = open_book(source)
    entries = read_contents(book)
    chapters = _chapters(book, {entry.part for entry in entries})
    wanted = {entry.place for entry in entries}.union(*map(linked_places, chapters))
    shown = {part for chapter in chapters for part in linked_pictures(chapter, book)}
    pictures = Pictures({part: book.package.read(part) for part in shown})
    written = {c.part: write_chapter(c, book, wanted, pictures) for c in chapters}
    blocks, outline = with_contents(written, entries)
    missing = [Skipped("chapter", part, _MISSING) for part in book.spine if part not in book]
    skipped = (*missing, *_unreached(book, chapters), *(e for c in chapters for e in c.skipped))
    tables = sum(block.kind is Kind.TABLE for block in blocks)
    counts = {"chapters": len(chapters), "tables": tables, "images": pictures.count}
    lack = f"{source.name} lacks {len(missing)} of its {len(book.spine)} parts. Get it again."
    return Reading(
        tuple(blocks),
        Coverage(outline, counts, (*skipped, *pictures.skipped)),
        warnings=(Notice("partly_read", lack),) if missing else (),
        images=pictures.images,
        title=book.title,
        metadata=book.metadata,
        held=[piece for chapter in chapters for piece in chapter.held],
    )


def _chapters(book: Book, listed: set[str]) -> list[Chapter]:
    """Open the spine's parts, and after them those that only a link leads to, such as notes."""
    chapters = [open_chapter(book, part) for part in book.spine if part in book]
    linked = listed | {place.partition("#")[0] for c in chapters for place in linked_places(c)}
    return chapters + [open_chapter(book, part) for part in book.other_pages if part in linked]


def _unreached(book: Book, chapters: list[Chapter]) -> Iterator[Skipped]:
    read = {chapter.part for chapter in chapters}
    return (Skipped("page", part, _UNREACHED) for part in book.other_pages if part not in read)
