"""Read a PDF's bookmarks, judge them, and put each at its place in the text."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.document.reading import OutlineSource
from app.document.spans import Span
from app.formats.pdf.elements import Element, Title
from app.formats.pdf.extract.jumps import point_of
from app.formats.pdf.extract.native import read_string
from app.formats.pdf.geometry import Rect, transform
from app.formats.pdf.mending import Mender
from app.formats.pdf.outline.anchoring import (
    SAME_WORDS,
    Match,
    TitleFinder,
    splice,
    titled,
    without_ending,
)
from app.formats.pdf.page import Page, Style

# What scanners, mergers and word processors leave behind.
_MECHANICAL = re.compile(
    r"(?i)(?:page|slide|image|scan|img|p|第|页|幻灯片)?[\s_-]*\d+\s*页?"
    r"|.*\.(?:pdf|docx?|tiff?|jpe?g|png|indd)|_\w+|OLE_LINK\d*|bookmark\s*\d+|blank page|untitled"
)

# From how programs write bookmarks, and not fitted.
_MIN_BOOKMARKS = 3  # or one for every two pages; fewer are a token
_MIN_SPREAD = 0.25  # distinct targets for each bookmark, where their titles are not printed
_FOOT = 0.75  # of the page's height: a target below this may mean the top of the next page
_SAME_DISTANCE = 40  # points: a target is set up to a heading's own spacing above it
_LINE_HEIGHT = 12  # points, of the box given to a title that is not printed


@dataclass(frozen=True, slots=True)
class Bookmark:
    title: str
    level: int
    page: int | None
    x: float | None = None  # in the page's own space
    y: float | None = None


def read_bookmarks(document: pdfium.PdfDocument) -> list[Bookmark]:
    found = []
    for item in document.get_toc():
        destination = item.get_dest()
        index = destination.get_index() if destination else None
        page = index + 1 if index is not None and index < len(document) else None
        point = point_of(destination) if page else (None, None)
        title = read_string(raw.FPDFBookmark_GetTitle, item)
        found.append(Bookmark(title, item.level + 1, page, *point))
    return found


def place_bookmarks(
    bookmarks: Sequence[Bookmark],
    elements: Sequence[Element],
    pages: Sequence[Page],
    mender: Mender,
) -> list[Element] | None:
    """Return the elements with the bookmarks among them as titles, or None if those are unsound."""
    usable = list(_usable(bookmarks))
    finder = TitleFinder(elements)
    numbers = [element.page.number for element in elements]
    before: dict[int, list[Element]] = defaultdict(list)
    taken: set[int] = set()
    printed = cursor = 0
    for mark, number in usable:
        page = pages[number - 1]
        if match := _printed_at(mark, page, finder, taken, cursor):
            title, rest = titled(elements, match, OutlineSource.BOOKMARKS, mender)
            title = without_ending(title, ":：.") if match.runs else title
            before[match.start] += [replace(title, level=mark.level), *rest]
            taken.update(range(match.start, match.end))
            printed, cursor = printed + 1, match.end
        else:
            first = bisect_left(numbers, number)
            cursor = _position(
                mark,
                page,
                finder,
                max(first, cursor) if cursor in finder.on_page[number] else first,
            )
            before[cursor].append(_unprinted(mark, page))
    if not _are_sound(len(bookmarks), usable, printed, len(pages)):
        return None
    return list(splice(elements, before, taken))


def _usable(bookmarks: Sequence[Bookmark]) -> Iterator[tuple[Bookmark, int]]:
    """Yield each bookmark that has a real title, with its page.

    A folder that points nowhere opens with its first child.
    """
    for n, mark in enumerate(bookmarks):
        child = bookmarks[n + 1] if n + 1 < len(bookmarks) else mark
        page = mark.page or (child.page if child.level > mark.level else None)
        if page and mark.title and not _MECHANICAL.fullmatch(mark.title):
            yield mark, page


def _are_sound(
    total: int, usable: list[tuple[Bookmark, int]], printed: int, page_count: int
) -> bool:
    """Tell whether the bookmarks name sections, point at them, and are more than a token few."""
    if not usable or len(usable) < max(total / 2, min(_MIN_BOOKMARKS, page_count / 2)):
        return False
    pages = [page for _, page in usable]
    spread = len({(page, mark.y) for mark, page in usable}) > max(1, _MIN_SPREAD * len(usable))
    return 2 * printed >= len(usable) or (spread and pages == sorted(pages))


def _target(mark: Bookmark, page: Page) -> Rect | None:
    x, y = mark.x, mark.y
    if (x if page.frame.turns % 2 else y) is None:
        return None
    return transform(page.frame.matrix, x or 0, y or 0, x or 0, y or 0)


def _printed_at(
    mark: Bookmark, page: Page, finder: TitleFinder, taken: set[int], cursor: int
) -> Match | None:
    """Find the best match for a bookmark's title near its target.

    The target may be the foot of the page before the title's.
    """
    target = _target(mark, page)

    def cost(match: Match) -> tuple[bool, float, bool, int]:
        distance = abs(finder.elements[match.start].rect.top - target.top) if target else 0
        return (
            match.likeness < SAME_WORDS and not match.runs,
            distance // _SAME_DISTANCE,
            match.start < cursor,
            match.start,
        )

    found = finder.matches(mark.title, page.number)
    if not found and target and target.top > _FOOT * page.frame.height:
        found = finder.matches(mark.title, page.number + 1)[:1]
    free = (match for match in found if taken.isdisjoint(range(match.start, match.end)))
    return min(free, key=cost, default=None)


def _position(mark: Bookmark, page: Page, finder: TitleFinder, earliest: int) -> int:
    """Return the index of the first element at or below the target, in the column it points to."""
    target = _target(mark, page)
    later = [n for n in finder.on_page[page.number] if n >= earliest]
    if target is None or not later:
        return earliest
    rects = ((n, finder.elements[n].rect) for n in later)
    below = (n for n, rect in rects if rect.bottom > target.top and rect.right > target.left)
    return next(below, later[-1] + 1)


def _unprinted(mark: Bookmark, page: Page) -> Title:
    target = _target(mark, page)
    top = min(max(target.top, 0), page.frame.height - _LINE_HEIGHT) if target else 0
    rect = Rect(0, top, page.frame.width, top + _LINE_HEIGHT)
    return Title((Span(mark.title),), page, rect, Style("", 0), OutlineSource.BOOKMARKS, mark.level)
