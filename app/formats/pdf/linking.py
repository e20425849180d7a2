"""Put a PDF's own links on their words, and its printed page numbers on their pages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.document.blocks import Block, Heading, List, Paragraph
from app.document.links.anchors import printed_page, spot
from app.document.spans import Box, Span, Text, sliced, spans_of
from app.formats.pdf.extract.native import read_string
from app.formats.pdf.geometry import transform
from app.formats.pdf.layout.furniture import FOLIO, FOOTER, HEADER, NEARBY, Furniture
from app.formats.pdf.page import Jump, Page

_NUMBER_AT_AN_END = re.compile(r"(?i)^\W*(?:page |第 ?)?(\d{1,4})(?!\d)|(?<!\d)(\d{1,4})\W*$")
_MAX_WORDS = 200  # characters; a link over more is over a picture or a whole page

_Placed = tuple[Box, str, str]  # a link's box, its words and its anchor


def printed_numbers(document: pdfium.PdfDocument, furniture: Sequence[Furniture]) -> dict[int, int]:
    """Return the number that each page bears, or failing any, that the file labels it with.

    A number in a header or footer is the page's if it keeps step with one on a page nearby.
    """
    seen = {
        (item.page, int(first or last))
        for item in furniture
        if item.kind in (FOLIO, HEADER, FOOTER)
        for first, last in _NUMBER_AT_AN_END.findall(item.line.text)
    }
    printed = {
        page: number
        for page, number in sorted(seen)
        if any((page + step, number + step) in seen for step in NEARBY)
    }
    pages = () if printed else range(len(document))
    labels = ((n + 1, read_string(raw.FPDF_GetPageLabel, document, n)) for n in pages)
    return printed or {page: int(text) for page, text in labels if re.fullmatch(r"\d{1,4}", text)}


def with_links(
    blocks: Iterable[Block], pages: Sequence[Page], printed: Mapping[int, int]
) -> Iterator[Block]:
    """Yield the blocks with the links in their running text, and an anchor on each page."""
    links: dict[int | None, list[_Placed]] = defaultdict(list)
    for page in pages:
        for jump in page.jumps:
            if len(jump.words) <= _MAX_WORDS:
                box = page.frame.shown(jump.rect)
                links[page.number].append((box, jump.words, _anchor(jump, pages)))
    waiting = dict(printed)

    def linked(text: Text) -> tuple[Span, ...]:
        spans: list[Span] = []
        for span in spans_of(text):
            if span.place.page in waiting and span.text.strip():
                span = replace(span, anchors=(printed_page(waiting.pop(span.place.page)),))
            spans += _parted(span, links[span.place.page]) if span.place.page in links else [span]
        return tuple(spans)

    for block in blocks:
        if not (waiting or links):
            yield block
        elif isinstance(block, List):
            yield List(tuple(replace(item, text=linked(item.text)) for item in block.items))
        elif isinstance(block, Paragraph | Heading):
            yield replace(block, spans=linked(block.spans))
        else:
            yield block


def _anchor(jump: Jump, pages: Sequence[Page]) -> str:
    if jump.y is None:
        return spot(jump.page, 0, 0)
    frame, x = pages[jump.page - 1].frame, jump.x or 0
    left, top, *_ = frame.shown(transform(frame.matrix, x, jump.y, x, jump.y))
    return spot(jump.page, left, top)


def _parted(span: Span, links: Sequence[_Placed]) -> Sequence[Span]:
    """Cut a line's span at the links over it. Of like words, the nearest to the link is taken."""
    if not span.place.box:
        return [span]
    left, top, right, bottom = span.place.box
    found = []
    for box, words, anchor in links:
        if top < (box[1] + box[3]) / 2 < bottom and left < (box[0] + box[2]) / 2 < right:
            expected = len(span.text) * (box[0] - left) / (right - left)
            places = _places_of(words, span.text)
            if nearest := min(places, key=lambda place: abs(place[0] - expected), default=None):
                found.append((*nearest, anchor))
    pieces: list[Span] = []
    done = 0
    for start, end, anchor in sorted(found):
        if start >= done:
            pieces += sliced([span], done, start)
            pieces.append(replace(span, text=span.text[start:end], link=anchor))
            done = end
    return [*pieces, *sliced([span], done)] if pieces else [span]


def _places_of(words: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield where ``words``, which have lost their spaces, start and end in ``text``."""
    inked = [n for n, character in enumerate(text) if character != " "]
    solid = text.replace(" ", "")
    start = solid.find(words)
    while start >= 0:
        yield inked[start], inked[start + len(words) - 1] + 1
        start = solid.find(words, start + len(words))
