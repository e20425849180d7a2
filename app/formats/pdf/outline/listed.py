"""Find the headings that the printed contents page lists."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from app.document.reading import OutlineSource
from app.formats.pdf.elements import Element, Text
from app.formats.pdf.layout.contents import Entry, section_entries
from app.formats.pdf.mending import Mender
from app.formats.pdf.outline.anchoring import (
    IDENTICAL,
    SAME_WORDS,
    Match,
    TitleFinder,
    splice,
    titled,
)

# Generous bounds from how books are paged, checked on the corpus of 12 PDFs.
_MIN_OFFSET = -3  # an extract may have lost its first pages
_MAX_OFFSET = 60  # pages of front matter
_SAMPLE = 25  # entries that vote on the offset
_DECISIVE_VOTE = 0.6  # the share of those entries that settles it at once
_MIN_VOTES = 2  # one may be chance
_DRIFTS = (0, 1, -1, 2)  # pages by which a stale entry may be out, the likeliest first


def place_listed(elements: Sequence[Element], mender: Mender) -> list[Element]:
    entries = section_entries(elements)
    if not entries:
        return list(elements)
    finder = TitleFinder(elements)
    offset = _page_offset(entries, finder)
    if offset is None:
        return list(elements)
    before: dict[int, list[Element]] = defaultdict(list)
    taken: set[int] = set()
    cursor, main = 0, _main_length(entries)
    for n, entry in enumerate(entries):
        pages = _likely_pages(entries[n : n + 2], offset)
        found = (_best_match(finder, entry, page, taken, cursor) for page in pages)
        if match := next(filter(None, found), None):
            title, rest = titled(elements, match, OutlineSource.CONTENTS_PAGE, mender)
            before[match.start] += [
                replace(title, indent=entry.indent if n < main else None),
                *rest,
            ]
            taken.update(range(match.start, match.end))
            cursor = match.end
            # Unnumbered plates and a stale contents page both make the offset drift.
            offset = (
                title.page.number - entry.page
                if entry.page and match.likeness == IDENTICAL
                else offset
            )
    return list(splice(elements, before, taken))


def _likely_pages(entry_and_next: Sequence[Entry], offset: int) -> list[int]:
    """Return the physical pages on which to look for an entry, the likeliest first.

    An entry with no page number is on the next one's page; a roman one is before page 1.
    """
    if entry_and_next[0].reference.isalpha():
        return list(range(2, min(offset, _MAX_OFFSET) + 1))
    printed = next((entry.page for entry in entry_and_next if entry.page), None)
    return [printed + offset + step for step in _DRIFTS] if printed else []


def _main_length(entries: Sequence[Entry]) -> int:
    """Count the entries of the first list. A later one, of a chapter, has indents of its own."""
    pages = [entry.lines[0].page.number for entry in entries]
    return next((n for n, (a, b) in enumerate(pairwise(pages), 1) if b > a + 1), len(pages))


def _page_offset(entries: Sequence[Entry], finder: TitleFinder) -> int | None:
    """Return what to add to a printed page number to get the physical one, by the entries' vote."""
    numbered = [(entry.title, entry.page) for entry in entries if entry.page][:_SAMPLE]
    votes: Counter[int] = Counter()
    # Page 1 most often comes straight after the contents, so the search spreads out from there.
    likely = entries[_main_length(entries) - 1].lines[0].page.number
    for offset in sorted(
        range(_MIN_OFFSET, _MAX_OFFSET), key=lambda n: min(abs(n - likely), abs(n))
    ):
        votes[offset] = sum(bool(finder.matches(title, page + offset)) for title, page in numbered)
        if votes[offset] > _DECISIVE_VOTE * len(numbered):
            break
    offset, count = votes.most_common(1)[0]
    return offset if count >= _MIN_VOTES else None


def _best_match(
    finder: TitleFinder, entry: Entry, page: int, taken: set[int], cursor: int
) -> Match | None:
    """Choose an entry's match on a page: the closest, in the strongest type, next in order."""

    def merit(match: Match) -> tuple[bool, float, bool, bool, int]:
        text = finder.elements[match.start]
        assert isinstance(text, Text)
        style = text.line.style
        return (
            match.likeness >= SAME_WORDS,
            style.size,
            style.bold,
            match.start >= cursor,
            -match.start,
        )

    found = finder.matches(entry.title, page)
    free = (match for match in found if taken.isdisjoint(range(match.start, match.end)))
    return max(free, key=merit, default=None)
