"""Find the places of a text that may not say what its file does."""

from collections.abc import Iterator, Sequence
from itertools import islice

from app.document.canonical import Canonical, LaidBlock, page_range
from app.document.losses import letters
from app.document.places import name_pages
from app.document.reading import Doubt, DoubtKind, Loss
from app.document.spans import UNKNOWN, shortened

MAX_DOUBTS = 500  # of a kind, for signs and for lost words

UNKNOWN_SIGNS = f"{UNKNOWN} stands for a sign that the file prints but does not name."

_QUOTED = 60  # characters
_FEWEST, _ENOUGH = 6, 24  # letters, to know a block by


def find_doubts(canonical: Canonical, losses: Sequence[Loss]) -> tuple[Doubt, ...]:
    """Return the tables whose grid is in doubt, the unknown signs, and where words are lost."""
    tables = (
        _doubt(DoubtKind.TABLE_GRID, block.table.doubt, block)
        for block in canonical.blocks
        if block.table and block.table.doubt
    )
    signs = (
        _doubt(DoubtKind.UNKNOWN_SIGNS, UNKNOWN_SIGNS, block)
        for block in canonical.blocks
        if canonical.text.find(UNKNOWN, block.start, block.end) >= 0
    )
    found = [*tables, *islice(signs, MAX_DOUBTS), *_gaps(canonical, losses)]
    return tuple(sorted(found, key=lambda doubt: doubt.char_start))


def _gaps(canonical: Canonical, losses: Sequence[Loss]) -> Iterator[Doubt]:
    """Yield a doubt for each block that lost words belong in, or come after."""
    if not losses:
        return
    blocks = [(b, letters(canonical.text[b.start : b.end]), _pages(b)) for b in canonical.blocks]
    seen = set()
    for loss in sorted(losses, key=lambda loss: -loss.count)[:MAX_DOUBTS]:
        near = [(b, text) for b, text, pages in blocks if loss.page is None or loss.page in pages]
        own = letters(loss.text)
        size = min(_ENOUGH, max(len(own) // 2, _FEWEST))  # one half may have lost nothing
        clues = filter(None, (own[:size], own[-size:], letters(loss.after)[-_ENOUGH:]))
        block = next((b for clue in clues for b, text in near if clue in text), None)
        if block and block.start not in seen:
            seen.add(block.start)
            quoted = shortened(loss.text, _QUOTED)
            reason = f'The file has words here that are missing from the text: "{quoted}".'
            yield _doubt(DoubtKind.WORDS_LOST, reason, block)


def _pages(block: LaidBlock) -> range:
    first, last = page_range(origin.place for origin in block.origins)
    return range(first, last + 1) if first and last else range(0)


def _doubt(kind: DoubtKind, reason: str, block: LaidBlock) -> Doubt:
    sheet = next((origin.place.sheet for origin in block.origins if origin.place.sheet), None)
    pages = _pages(block)
    place = f"sheet {sheet}" if sheet else name_pages(pages) if pages else f"offset {block.start}"
    return Doubt(kind, place, reason, block.start, block.end)
