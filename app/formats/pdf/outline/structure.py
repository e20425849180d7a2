"""Choose where a document's outline comes from, and build it."""

from collections.abc import Sequence
from dataclasses import replace

from app.document.numbering import CLAUSE
from app.document.reading import OutlineSource
from app.document.spans import Span
from app.document.writer import as_shown
from app.formats.pdf.elements import Element, Passage, Title, Unit
from app.formats.pdf.geometry import enclose
from app.formats.pdf.layout.continuation import join_continued
from app.formats.pdf.layout.passages import gather_passages
from app.formats.pdf.markers import label_of
from app.formats.pdf.mending import Mender
from app.formats.pdf.outline import front_matter
from app.formats.pdf.outline.anchoring import title_spans, without_ending
from app.formats.pdf.outline.bookmarks import Bookmark, place_bookmarks
from app.formats.pdf.outline.candidates import cut_run_in_titles, find_candidates
from app.formats.pdf.outline.captions import captions
from app.formats.pdf.outline.levels import assign_levels, is_named
from app.formats.pdf.outline.listed import place_listed
from app.formats.pdf.outline.looks import BodyStyle, find_body_style, looks_of
from app.formats.pdf.outline.numbered import numbered
from app.formats.pdf.outline.slides import slide_titles
from app.formats.pdf.outline.unnumbered import unnumbered
from app.formats.pdf.page import Page, is_deck

_TITLE_SIZE = 0.7  # the smallest type of a title, as a fraction of that of the number above it


def structure(
    elements: Sequence[Element],
    bookmarks: Sequence[Bookmark],
    pages: Sequence[Page],
    mender: Mender,
) -> tuple[list[Unit], str | None]:
    """Return a document's passages, tables, figures and levelled titles, and its printed title."""
    marked = place_bookmarks(bookmarks, elements, pages, mender) if bookmarks else None
    placed = marked or list(cut_run_in_titles(place_listed(elements, mender)))
    units = list(gather_passages(placed, mender))
    body = find_body_style(units)
    deck = is_deck(pages)
    if not (deck and slide_titles(units)):
        units = join_continued(units, mender, body.size)
    units = _join_stacked_titles(units, body, mender)
    title = front_matter.find_title(units, body)
    named = units[title] if title is not None else None
    if not marked and deck and (titles := slide_titles(units)):
        units = _mark_slides(units, titles, mender)
    elif not marked:
        units = assign_levels(_mark_headings(units, body, title, mender), body)
    return units, as_shown(_spans(named, mender)) if isinstance(named, Passage | Title) else None


def _mark_slides(units: Sequence[Unit], titles: set[int], mender: Mender) -> list[Unit]:
    """Make each slide's title a top-level heading, as it is when the deck itself is read."""
    marked = (
        _as_title(unit, OutlineSource.FORMATTING, mender)
        if n in titles and isinstance(unit, Passage)
        else unit
        for n, unit in enumerate(units)
    )
    return [replace(unit, level=1) if isinstance(unit, Title) else unit for unit in marked]


def _mark_headings(
    units: Sequence[Unit], body: BodyStyle, title: int | None, mender: Mender
) -> list[Unit]:
    looks = looks_of(units, body)
    candidates = list(find_candidates(units, looks))
    excluded = front_matter.not_headings(candidates, units, body, title)
    candidates = [c for c in candidates if c not in excluded]
    firm = {*numbered(candidates, units), *(c for c in candidates if c.listed)}
    loose = list(unnumbered(candidates, firm, units, looks))
    formatted = set(loose) - front_matter.before_first_section(loose, firm)
    sources = {c.index: OutlineSource.FORMATTING for c in formatted}
    sources |= {c.index: OutlineSource.NUMBERING for c in firm}
    headings = [c for c in candidates if c.index in sources]
    for caption in captions(headings, excluded, units):
        del sources[caption.index]
    if not sources and title is not None:
        sources[title] = OutlineSource.FORMATTING  # the only heading there is
    return [
        _as_title(unit, sources[n], mender) if n in sources and isinstance(unit, Passage) else unit
        for n, unit in enumerate(units)
    ]


def _as_title(passage: Passage, source: OutlineSource, mender: Mender) -> Title:
    style = max(passage.style, *(text.line.style for text in passage.texts), key=lambda s: s.size)
    title = Title(_spans(passage, mender), passage.page, passage.rect, style, source)
    return without_ending(title, ":.") if passage.texts[0].run_in else title


def _spans(unit: Passage | Title, mender: Mender) -> tuple[Span, ...]:
    if isinstance(unit, Title):
        return unit.spans
    return title_spans([text.line for text in unit.texts], mender)


def _join_stacked_titles(units: Sequence[Unit], body: BodyStyle, mender: Mender) -> list[Unit]:
    """Join a number on a line of its own, such as "Chapter 3", to the title under it."""
    joined: list[Unit] = []
    for unit in units:
        last = joined[-1] if joined else None
        if (
            isinstance(last, Passage)
            and isinstance(unit, Passage | Title)
            and _stacked(last, unit, body)
        ):
            joined[-1] = _with_number(last, unit)
        elif isinstance(last, Passage) and isinstance(unit, Passage) and _broken(last, unit, body):
            joined[-1] = Passage(last.texts + unit.texts, mender.join([last.text, unit.text]))
        else:
            joined.append(unit)
    return joined


def _broken(first: Passage, second: Passage, body: BodyStyle) -> bool:
    """Tell whether two large lines, centred one under the other, are one title broken by hand."""
    upper, lower = first.texts[-1], second.texts[0]
    if upper.line.size <= body.size or upper.line.style != lower.line.style:
        return False
    size = upper.line.size
    centred = abs(upper.rect.x - lower.rect.x) < 2 < abs(upper.rect.left - lower.rect.left)
    return (
        centred
        and upper.column is lower.column
        and lower.rect.top - upper.rect.bottom < size
        and body.look(first.text, first.style).larger
        and len(first.texts) + len(second.texts) <= 3
        and not label_of(second.text)
    )


def _with_number(number: Passage, title: Passage | Title) -> Unit:
    if isinstance(title, Passage):
        return Passage(number.texts + title.texts, f"{number.text} {title.text}")
    spans = (Span(f"{number.text} "), *title.spans)
    return replace(title, spans=spans, rect=enclose((number.rect, title.rect)))


def _stacked(first: Passage, second: Passage | Title, body: BodyStyle) -> bool:
    if len(first.text) > 20 or len(second.text) > 120 or first.page is not second.page:
        return False
    if isinstance(second, Passage) and first.text.isalpha() and len(second.text) < 10:
        whole = label_of(f"{first.text} {second.text}")
        if whole and is_named(whole) and not whole.rest and not label_of(first.text):
            return True  # "CHAPTER" over "ONE"
    label = label_of(f"{first.text} Title")
    if not label or label.rest != "Title" or label_of(second.text):
        return False
    look = body.look(second.text, second.style)
    if not is_named(label):
        return look.larger and first.style.size >= second.style.size
    # A part or a clause is often bare, with a heading of its own next.
    emphatic = look.larger or (look.bold and label.style not in ("part", CLAUSE))
    return emphatic and second.style.size >= _TITLE_SIZE * first.style.size
