"""Walk a story (the body, a header, a note or a text box) in document order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile

from app.document.blocks import paragraph
from app.document.spans import Place, Span, joined, sliced, spans_of
from app.formats.ooxml.equations import equation
from app.formats.ooxml.graphics import Graphics
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import Element, R, W
from app.formats.word.content import Content
from app.formats.word.drawings import DrawingReader
from app.formats.word.file import WordFile
from app.formats.word.inline import InlineReader, note_mark
from app.formats.word.inserts import inserted_blocks
from app.formats.word.items import Item, Look, Paragraph, Table, unstruck_text
from app.formats.word.lists import BULLET, Lists, Marker
from app.formats.word.structure import BLOCKS, is_deleted, members, settings
from app.formats.word.styles import Font, Format, Styles
from app.formats.word.tables import TableBuilder, cell_text, is_merged_away

_MOSTLY = 0.9  # a typed number or a full stop is often left out of a heading's formatting


@dataclass(frozen=True, slots=True)
class Context:
    """What all the stories of one file share."""

    file: WordFile
    styles: Styles
    lists: Lists
    graphics: Graphics
    ledger: Ledger
    turns: dict[Element, int]  # the elements at which a page begins
    notes: dict[tuple[str, str | None], tuple[str, Element]]  # those not yet cited, with their part


def uncited_notes(file: WordFile) -> dict[tuple[str, str | None], tuple[str, Element]]:
    notes = {}
    for kind in ("footnote", "endnote"):
        if found := file.related(f"{kind}s"):
            for note in found[1].iter(W + kind):
                if note.get(W + "type", "normal") == "normal":  # the others are separator lines
                    notes[f"{W}{kind}Reference", note.get(W + "id")] = (found[0], note)
    return notes


class Story:
    def __init__(self, context: Context, part: str, page: int = 1) -> None:
        self._context = context
        self._part = part
        self._inline = InlineReader(
            context.file.package, part, context.styles, context.ledger, context.turns, page
        )
        self._drawings = DrawingReader(part, context.graphics, context.ledger, self._text_box)

    def read(self, parent: Element) -> list[Item]:
        items: list[Item] = []
        content, format = Content(), Format()
        for element in members(parent, *BLOCKS):
            self._inline.reach(element)
            self._inline.note_bookmarks_before(element)
            if element.tag == W + "p":
                format = self._context.styles.paragraph(element)
                self._inline.read(element, format.font, content)
                if not format.mark_deleted:
                    items.extend(self._paragraph(content, format))
                    content = Content()
                continue
            items.extend(self._unfinished(content, format))
            content = Content()
            items.extend(self._other(element))
        return [*items, *self._unfinished(content, format)]

    def _unfinished(self, content: Content, format: Format) -> Iterator[Item]:
        if content.has_text() or content.anchored:
            yield from self._paragraph(content, format)

    def _other(self, element: Element) -> list[Item]:
        package, ledger = self._context.file.package, self._context.ledger
        place = Place(self._inline.page)
        if element.tag == W + "tbl":
            return self._table(element)
        if element.tag == W + "altChunk":
            part = package.target(self._part, element.get(R + "id")) or ""
            return [*inserted_blocks(package, part, place, ledger)]
        ledger.counts["equations"] += 1
        return [paragraph(equation(element), place)]

    def _paragraph(self, content: Content, format: Format) -> Iterator[Item]:
        marker = self._context.lists.next_marker(format)
        # A number alone is kept, as in a table's column of serial numbers.
        shows_number = marker is not None and marker.text != BULLET and not content.anchored
        if shows_number or content.has_text():
            yield _paragraph(content, format, marker, Place(self._inline.page))
        for element, page in content.anchored:
            if element.tag in (W + "footnoteReference", W + "endnoteReference"):
                yield from self._note(element, page)
            else:
                yield from self._drawings.items(element, Place(page))

    def _note(self, reference: Element, page: int) -> Iterator[Item]:
        """Yield a note after the paragraph that cites it, so that both are in one section."""
        found = self._context.notes.pop((reference.tag, reference.get(W + "id")), None)
        if found:
            items = Story(self._context, found[0], page).read(found[1])
            self._context.ledger.counts["notes"] += 1
            spans = spans_of(joined([f"{note_mark(reference)}: ", cell_text(items)]))
            yield paragraph([replace(span, place=Place(page)) for span in spans])
            yield from (item for item in items if not isinstance(item, Paragraph | Table))

    def _text_box(self, box: Element, place: Place) -> list[Item]:
        return _boxed(Story(self._context, self._part, place.page or 1).read(box))

    def _table(self, table: Element) -> list[Item]:
        rows = list(members(table, W + "tr"))
        builder = TableBuilder(table)
        for row in rows:
            self._inline.reach(row)
            own, place = settings(row), Place(self._inline.page)
            if is_deleted(own):
                self._inline.skip_deletion()
                continue
            cells = [self._cell(cell) for cell in members(row, W + "tc")]
            if len(rows) == len(cells) == 1:
                return _boxed(cells[0][1])  # a frame around ordinary content
            builder.add_row(own, place, cells)
        items = builder.items()
        self._context.ledger.counts["tables"] += bool(items)
        return items

    def _cell(self, cell: Element) -> tuple[dict[str, Element], list[Item]]:
        own = settings(cell)
        if is_deleted(own):
            self._inline.skip_deletion()
            return own, []
        if is_merged_away(cell):  # its paragraph is not shown, and takes no number
            for element in cell:
                self._inline.reach(element)
            return own, []
        return own, self.read(cell)


def _boxed(items: list[Item]) -> list[Item]:
    return [replace(item, boxed=True) if isinstance(item, Paragraph) else item for item in items]


def _paragraph(content: Content, format: Format, marker: Marker | None, end: Place) -> Paragraph:
    words = content.words()
    spans = content.spans(words)
    number = marker.spaced if marker and marker.text != BULLET else ""
    numbered = _after_number(number, words, end)
    font = _overall(content.fonts) if content.fonts else format.font
    return Paragraph(
        numbered if spans is words else _after_number(number, spans, end),
        numbered,
        unstruck_text(numbered),
        format,
        Look(font.size, font.bold or font.heavy_face, format.centred),
        marker,
        monospaced=font.monospaced,
        coloured=font.coloured,
        in_contents="TOC" in content.fields,
        has_page_number="PAGE" in content.fields,
    )


def _after_number(number: str, spans: list[Span], end: Place) -> tuple[Span, ...]:
    """Put the number before the first words, on their page. Without words it is at ``end``."""
    shown = tuple(dropwhile(lambda span: not span.text.strip(), spans))
    if not number:
        return shown
    if not shown:
        return (Span(number, end),)
    indent = len(shown[0].text) - len(shown[0].text.lstrip())
    return (Span(number, shown[0].place), *sliced(shown, indent))


def _overall(fonts: dict[Font, int]) -> Font:
    """Return the usual size, with the traits that nearly all of the text has."""
    if len(fonts) == 1:
        return next(iter(fonts))
    most = _MOSTLY * sum(fonts.values())
    return Font(
        max(fonts, key=fonts.__getitem__).size,
        bold=sum(n for font, n in fonts.items() if font.bold or font.heavy_face) >= most,
        monospaced=sum(n for font, n in fonts.items() if font.monospaced) >= most,
        coloured=sum(n for font, n in fonts.items() if font.coloured) >= most,
    )
