"""Read the headers and footers, giving each line once however many pages show it."""

import re
from collections.abc import Hashable, Iterator
from itertools import chain, repeat

from app.document.blocks import texts_in
from app.document.spans import NOWHERE
from app.document.writer import as_shown
from app.formats.ooxml.markup import R, W
from app.formats.word.context import Context
from app.formats.word.items import Chart, Item, Paragraph, Picture, Table
from app.formats.word.story import Story
from app.formats.word.structure import words_in


def margin_items(context: Context, first_pages: list[int]) -> list[Item]:
    """Return what the headers and footers show. ``first_pages`` has each section's first page."""
    package = context.file.package
    shown: dict[str, int] = {}
    for part, page in _references(context, first_pages):
        shown.setdefault(part, page)
    parts = {p for kind in ("header", "footer") for p in package.related(context.file.part, kind)}
    for part in sorted(parts - shown.keys()):
        if words := words_in(package.xml(part)):
            reason = "it is switched off, so no page has it"
            context.ledger.skip("header or footer", NOWHERE, reason, words)
    items: dict[Hashable, Item] = {}
    for part, page in shown.items():
        for item in Story(context, part, page).read(package.xml(part)):
            if key := _identity(item):
                items.setdefault(key, item)
    return list(items.values())


def _references(context: Context, first_pages: list[int]) -> Iterator[tuple[str, int]]:
    """Yield each header and footer part, with the first page of each section that shows it."""
    file = context.file
    has_even = file.document.settings.odd_and_even_pages_header_footer
    current: dict[tuple[str, str], str | None] = {}  # a section keeps those of the one before
    pages = chain(first_pages, repeat(first_pages[-1]))  # the last section may be empty
    for (end, section), page in zip(file.sections.items(), pages, strict=False):
        for reference in end.iterchildren(W + "headerReference", W + "footerReference"):
            key = (reference.tag, reference.get(W + "type", "default"))
            current[key] = file.package.target(file.part, reference.get(R + "id"))
        shows = {"first": section.different_first_page_header_footer, "even": has_even}
        for (_, kind), part in sorted(current.items(), key=lambda pair: "footer" in pair[0][0]):
            if part and shows.get(kind, True):
                yield part, page


def _identity(item: Item) -> Hashable:
    """Return what makes two items the same. A bare page number has none, and is left out."""
    match item:
        case Paragraph(has_page_number=True):
            return "".join(filter(str.isalpha, re.sub(r"\b[ivx]+\b", "", item.text.lower())))
        case Paragraph():
            return " ".join(as_shown(item.spans).split())
        case Table():
            return tuple(as_shown(cell.text) for row in item.rows for cell in row.cells)
        case Chart():
            return tuple(map(_identity, item.blocks))
        case Picture():
            return (item.image, item.alt)
        case _:
            return "".join(map(as_shown, texts_in(item)))
