"""Walk a story (the body, a header, a note or a text box) in document order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile

from app.document.blocks import paragraph
from app.document.spans import Place, Span, joined, sliced, spans_of
from app.formats.ooxml.equations import equation
from app.formats.ooxml.markup import Element, R, W
from app.formats.word import omissions
from app.formats.word.content import Content
from app.formats.word.context import Context
from app.formats.word.drawings import DrawingReader
from app.formats.word.flow import follows_break
from app.formats.word.fonts import Changes, Font
from app.formats.word.inline import NOTE_MARKS, InlineReader, note_mark
from app.formats.word.inserts import inserted_blocks
from app.formats.word.items import Item, Look, Paragraph, Table, boxed, unstruck_text
from app.formats.word.layout_tables import table_items
from app.formats.word.lists import BULLET, Marker
from app.formats.word.structure import BLOCKS, is_deleted, members, settings, words_in
from app.formats.word.styles import Format
from app.formats.word.tables import ReadCell, ReadRow, cell_text, is_merged_away

_MOSTLY = 0.9  # a typed number or a full stop is often left out of a heading's formatting
_PARAGRAPH = W + "p"


class Story:
    def __init__(self, context: Context, part: str, page: int = 1) -> None:
        self._context = context
        self._part = part
        self._inline = InlineReader(context, part, page)
        self._drawings = DrawingReader(part, context.graphics, context.ledger, self._text_box)

    def read(self, root: Element) -> list[Item]:
        self._context.controls.settle(root)
        return self._blocks(root)

    def _blocks(self, parent: Element, of_table: Changes | None = None) -> list[Item]:
        items: list[Item] = []
        inline, styles = self._inline, self._context.styles
        content, unfinished = Content(), None
        for element in members(parent, *BLOCKS):
            inline.reach(element)
            inline.note_bookmarks_before(element)
            if element.tag != _PARAGRAPH:
                items.extend(self._unfinished(content, unfinished))
                items.extend(self._other(element))
            else:
                format = styles.paragraph(element)
                font = styles.in_table(format, of_table) if of_table else format.font
                if format.runs_on:
                    inline.read(element, font, content)
                    unfinished = format
                    continue
                marker = self._context.numbers.next_paragraph(format)
                inline.read(element, font, content)
                if marker or content.pieces or content.anchored:
                    items.extend(self._paragraph(content, format, marker))
            content, unfinished = Content(), None
        return [*items, *self._unfinished(content, unfinished)] if unfinished else items

    def _unfinished(self, content: Content, format: Format | None) -> Iterator[Item]:
        if format and (content.has_text() or content.anchored):
            yield from self._paragraph(
                content, format, self._context.numbers.next_paragraph(format)
            )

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

    def _paragraph(self, content: Content, format: Format, marker: Marker | None) -> Iterator[Item]:
        # A number alone is kept, as in a table's column of serial numbers.
        is_bare = marker is None or marker.text == BULLET or content.anchored
        if not (is_bare or content.is_reduced or format.mark_hidden) or content.has_text():
            yield _paragraph(content, format, marker, self._inline.page)
        for element, page in content.anchored:
            if element.tag in NOTE_MARKS:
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
        return boxed(Story(self._context, self._part, place.page or 1)._blocks(box))

    def _table(self, table: Element) -> list[Item]:
        rows, styles = [], self._context.table_styles
        sets_fonts = bool(styles.fonts(table))
        for row in members(table, W + "tr"):
            self._inline.reach(row)
            own, place = settings(row), Place(self._inline.page)
            if is_deleted(own):
                self._inline.left_out.skip(omissions.DELETED, words_in(row))
            else:
                cells = [
                    self._cell(cell, styles.font(table, row, cell) if sets_fonts else None)
                    for cell in members(row, W + "tc")
                ]
                rows.append(ReadRow(own, place, cells))
        items, count = table_items(table, rows)
        self._context.ledger.counts["tables"] += count
        if items and isinstance(items[0], Table) and follows_break(table, self._context.styles):
            items[0] = replace(items[0], follows_break=True)
        return items

    def _cell(self, cell: Element, of_table: Changes | None) -> ReadCell:
        own = settings(cell)
        if is_deleted(own):
            self._inline.left_out.skip(omissions.DELETED, words_in(cell))
            return ReadCell(own, [])
        if is_merged_away(cell, own):  # its paragraph is not shown, and takes no number
            for element in cell:
                self._inline.reach(element)
            return ReadCell(own, [])
        return ReadCell(own, self._blocks(cell, of_table))


def _paragraph(content: Content, format: Format, marker: Marker | None, page: int) -> Paragraph:
    words = content.words()
    spans = content.spans(words)
    number = "" if marker is None else marker.sign if marker.text == BULLET else marker.spaced
    numbered = _after_number(number, words, page)
    font = _overall(content.fonts) if content.fonts else format.font
    return Paragraph(
        numbered if spans is words else _after_number(number, spans, page),
        numbered,
        unstruck_text(numbered),
        format,
        Look(font.size, font.bold or font.heavy_face, format.centred),
        marker,
        font.monospaced,
        font.coloured,
        in_contents="TOC" in content.fields,
        has_page_number="PAGE" in content.fields,
    )


def _after_number(number: str, spans: list[Span], page: int) -> tuple[Span, ...]:
    """Put the number before the first words, on their page. Without words it is on ``page``."""
    shown = tuple(spans)
    if shown and shown[0].text.isspace():
        shown = tuple(dropwhile(lambda span: span.text.isspace(), spans))
    if not number:
        return shown
    if not shown:
        return (Span(number, Place(page)),)
    indent = len(shown[0].text) - len(shown[0].text.lstrip())
    return (Span(number, shown[0].place), *sliced(shown, indent))


def _overall(fonts: dict[Font, int]) -> Font:
    """Return the usual size, with the traits that nearly all of the text has."""
    if len(fonts) == 1 or len({font.traits for font in fonts}) == 1:
        return next(iter(fonts))
    most = _MOSTLY * sum(fonts.values())
    sizes: Counter[float] = Counter()
    for font, count in fonts.items():
        sizes[font.size] += count
    return Font(
        max(sizes, key=sizes.__getitem__),
        bold=sum(n for font, n in fonts.items() if font.bold or font.heavy_face) >= most,
        monospaced=sum(n for font, n in fonts.items() if font.monospaced) >= most,
        coloured=sum(n for font, n in fonts.items() if font.coloured) >= most,
    )
