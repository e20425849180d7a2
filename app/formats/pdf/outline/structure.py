"""Choose where a document's outline comes from, and build it."""

from collections.abc import Sequence
from dataclasses import replace

from app.document.reading import OutlineSource
from app.document.spans import Span
from app.document.writer import as_shown
from app.formats.pdf.elements import Element, Passage, Title, Unit
from app.formats.pdf.layout.continuation import join_continued
from app.formats.pdf.layout.passages import gather_passages
from app.formats.pdf.mending import Mender
from app.formats.pdf.outline import front_matter
from app.formats.pdf.outline.anchoring import title_spans, without_ending
from app.formats.pdf.outline.bookmarks import Bookmark, place_bookmarks
from app.formats.pdf.outline.candidates import cut_run_in_titles, find_candidates
from app.formats.pdf.outline.captions import captions
from app.formats.pdf.outline.levels import assign_levels
from app.formats.pdf.outline.listed import place_listed
from app.formats.pdf.outline.looks import BodyStyle, find_body_style, looks_of
from app.formats.pdf.outline.numbered import numbered
from app.formats.pdf.outline.slides import slide_titles
from app.formats.pdf.outline.stacked import join_stacked_titles
from app.formats.pdf.outline.unnumbered import unnumbered
from app.formats.pdf.page import Page, is_deck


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
    units = join_stacked_titles(units, body, mender)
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
