"""Choose where a document's outline comes from, and build it."""

from collections.abc import Sequence
from dataclasses import replace

from app.formats.pdf.bookmarks import Bookmark, place_bookmarks
from app.formats.pdf.continuation import join_continued
from app.formats.pdf.elements import Element, Passage, Title, Unit
from app.formats.pdf.geometry import enclose
from app.formats.pdf.headings import cut_run_in_titles, mark_headings
from app.formats.pdf.levels import assign_levels, is_customary, is_named
from app.formats.pdf.listed import place_listed
from app.formats.pdf.looks import Body, find_body
from app.formats.pdf.markers import label_of
from app.formats.pdf.mending import Mender
from app.formats.pdf.page import Page
from app.formats.pdf.passages import gather_passages


def structure(
    elements: Sequence[Element],
    bookmarks: Sequence[Bookmark],
    pages: Sequence[Page],
    mender: Mender,
) -> tuple[list[Unit], str | None]:
    """The document's passages, tables, figures and levelled titles; and its printed title."""
    marked = place_bookmarks(bookmarks, elements, pages, mender) if bookmarks else None
    placed = marked or list(cut_run_in_titles(place_listed(elements, mender)))
    units = join_continued(gather_passages(placed, mender), mender)
    body = find_body(units)
    units = _join_stacked_titles(units, body)
    title = _document_title(units, body)
    named = units[title] if title is not None else None
    if not marked:
        excluded = _front_matter(units, body, title, len(pages))
        units = assign_levels(mark_headings(units, body, excluded), body)
    return units, named.text if isinstance(named, Passage) else None


def _join_stacked_titles(units: Sequence[Unit], body: Body) -> list[Unit]:
    """ "Chapter 3" on a line of its own belongs with the large line under it."""
    joined: list[Unit] = []
    for unit in units:
        last = joined[-1] if joined else None
        if (
            isinstance(last, Passage)
            and isinstance(unit, Passage | Title)
            and _stacked(last, unit, body)
        ):
            text = f"{last.text} {unit.text}"
            if isinstance(unit, Passage):
                joined[-1] = Passage(last.texts + unit.texts, text)
            else:
                joined[-1] = replace(unit, text=text, rect=enclose((last.rect, unit.rect)))
        else:
            joined.append(unit)
    return joined


def _stacked(first: Passage, second: Passage | Title, body: Body) -> bool:
    if len(first.text) > 20 or len(second.text) > 120 or first.page is not second.page:
        return False
    label = label_of(first.text + " ")
    if (
        not label
        or label.rest
        or label_of(second.text)
        or label.style in ("part", "第条")
        and not second.style.size > 1.1 * body.size
    ):
        return False
    look = body.look(second.text, second.style)
    if not is_named(label):
        return look.larger and first.style.size >= second.style.size
    return (look.larger or look.bold) and second.style.size >= 0.7 * first.style.size


def _document_title(units: Sequence[Unit], body: Body) -> int | None:
    """The largest words on the first page of text, unless headings are set like them."""
    texts = [(n, unit) for n, unit in enumerate(units) if isinstance(unit, Passage | Title)]
    opening = [
        (n, unit)
        for n, unit in texts[:40]
        if unit.page is texts[0][1].page
        and sum(map(str.isalpha, unit.text)) > 1
        and not (isinstance(unit, Passage) and unit.texts[0].line.runs[0].angle)
    ]
    if not opening:
        return None
    n, largest = max(opening, key=lambda pair: pair[1].style.size)
    size = largest.style.size
    label = label_of(largest.text)
    if size < 1.15 * body.size or len(largest.text) > 200 or label or is_customary(largest.text):
        return None
    if _has_cover(units, body):
        return n
    return None if any(m > n + 1 and abs(u.style.size - size) < 0.3 for m, u in texts) else n


def _has_cover(units: Sequence[Unit], body: Body) -> bool:
    """Whether the first page has no running text, and others follow."""
    first = [u for u in units[:60] if u.page is units[0].page]
    prose = (
        u
        for u in first
        if isinstance(u, Passage)
        and u.style.size < 1.1 * body.size
        and (len(u.texts) > 2 or (len(u.text) > 5 and u.text[-1] in ".。"))
    )
    return units[-1].page.number > 3 and not any(prose)


def _front_matter(units: Sequence[Unit], body: Body, title: int | None, pages: int) -> set[int]:
    """What is set large without being a heading: covers, and the title with its authors."""
    excluded: set[int] = set()
    if units and _has_cover(units, body):
        excluded |= {
            n for n, u in enumerate(units[:60]) if u.page is units[0].page and not _opens_text(u)
        }
    if title is not None:
        excluded.update(range(title + 1))
        for n, unit in enumerate(units[title + 1 : title + 20], title + 1):
            if not isinstance(unit, Passage) or _opens_text(unit) or not _is_centred(unit):
                break
            excluded.add(n)
    return excluded


def _opens_text(unit: Unit) -> bool:
    if not isinstance(unit, Passage):
        return False
    label = label_of(unit.text)
    return is_customary(unit.text) or bool(label and label.number[0] == 1)


def _is_centred(passage: Passage) -> bool:
    return abs(passage.rect.x - passage.page.frame.width / 2) < 20 and len(passage.texts) < 6
