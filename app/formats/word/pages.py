"""Tell where pages begin: from the marks that Word leaves, or else by estimating the layout."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from app.formats.ooxml.markup import Element, W, integer
from app.formats.word.file import WordFile
from app.formats.word.flow import RENDERED, Event, Step, flow
from app.formats.word.styles import Styles

_MAX_CORRECTION = 1.6  # an estimate is not this far out, so a page count that differs more is stale
_BISECTIONS = 10
_FULLEST_PAGE = 10_000  # characters; small print on A4 comes to about 7,000


@dataclass(frozen=True, slots=True)
class Pages:
    turns: dict[Element, int]  # the page that begins at a paragraph, a row or a break
    section_starts: list[int]
    total: int
    estimated: bool


def paginate(file: WordFile, styles: Styles) -> Pages:
    stated = _stated_pages(file)
    if next(file.body.iter(RENDERED), None) is not None:
        pages = _turn_pages(list(flow(file, styles, measured=False)), 0)
        if _has_enough_marks(pages, file.body):
            # Word leaves no mark on a page without text, so the marks can fall short.
            return replace(pages, estimated=stated > 1 and stated != pages.total)
    steps = list(flow(file, styles, measured=True))
    pages = _turn_pages(steps, 1)
    if stated > 1 and stated != pages.total:
        return next((fit for fit in _scaled_layouts(steps, stated) if fit.total == stated), pages)
    return pages


def _has_enough_marks(marked: Pages, body: Element) -> bool:
    """Tell whether Word's page marks are enough for the amount of text.

    A program that fills a template keeps its few marks, and adds none.
    """
    return sum(len(text.text or "") for text in body.iter(W + "t")) <= _FULLEST_PAGE * marked.total


def _stated_pages(file: WordFile) -> int:
    """Return the page count at the last save, or 0. Generators leave their template's 1."""
    for kind in ("extended-properties", "extendedProperties"):
        for part in file.package.related("", kind):
            return integer(file.package.xml(part).findtext("{*}Pages"))
    return 0


def _scaled_layouts(steps: list[Step], stated: int) -> Iterator[Pages]:
    """Yield layouts with all heights scaled, closing in on the page count that the file states."""
    low, high = 1 / _MAX_CORRECTION, _MAX_CORRECTION
    for _ in range(_BISECTIONS):
        scale = (low * high) ** 0.5
        pages = _turn_pages(steps, scale)
        yield pages
        low, high = (scale, high) if pages.total < stated else (low, scale)


def _turn_pages(steps: list[Step], scale: float) -> Pages:
    turns: dict[Element, int] = {}
    section_starts = [1]
    page, filled, overflowed = 1, 0.0, False
    fresh = True  # nothing is on the page yet, so a further mark tells of the same turn
    for element, event, height in steps:
        if event is Event.CONTENT:
            if filled >= 1:
                page, filled, overflowed = page + int(filled), filled % 1, True
                turns[element] = page
            filled += height * scale
            fresh = False
        elif event is Event.SECTION:
            section_starts.append(page)
        else:
            if event is Event.BREAK or not fresh:
                overflowed = overflowed or filled > 1
                page, filled, fresh = page + max(int(filled - 1e-9), 0) + 1, 0, True
            turns[element] = page
    return Pages(turns, section_starts, page + int(filled), overflowed or filled >= 1)
