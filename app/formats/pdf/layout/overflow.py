"""Put a grid's text in its cells, even where it runs over a wall into the next."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from app.formats.pdf.geometry import Rect, enclose
from app.formats.pdf.layout.cells import is_amount
from app.formats.pdf.page import Run

# Fractions of the type size, from the metrics of common fonts.
_TOUCHING = 0.08  # the most that two letters of a word are apart, or overlap
_WORD_SPACE = 0.4  # the widest space in text that is not justified, bar monospaced text
_MONO_SPACE = 0.65
_SAME_LINE = 0.1

_ALIGNED = 0.3  # points between the edges of texts that one program aligns alike: its rounding

_Spot = Rect | None  # a cell's walls, or nothing outside the grid
_Settled = Mapping[Rect, list[Run]]  # the text that keeps within its cell
_Piece = tuple[_Spot, list[Run]]  # the part of a phrase that is in one cell


def fill_cells(
    runs: Sequence[Run], cell_at: Callable[[Rect], _Spot]
) -> tuple[dict[Rect, list[Run]], bool]:
    """Return the runs of each cell, and whether any across a wall were placed by guess."""
    cells: dict[_Spot, list[Run]] = defaultdict(list)
    crossing = []
    for phrase in _phrases(runs):
        if len(phrase) == 1:
            cells[cell_at(phrase[0].rect)] += phrase
            continue
        pieces = [(at, list(own)) for at, own in groupby(phrase, lambda run: cell_at(run.rect))]
        if len(pieces) == 1:
            cells[pieces[0][0]] += phrase
        else:
            crossing.append(pieces)
    guessed = False
    if crossing:
        settled = {cell: list(held) for cell, held in cells.items() if cell}
        for pieces in (part for whole in crossing for part in _parted(whole, settled)):
            phrase = [run for _, own in pieces for run in own]
            home = pieces[0][0] if len(pieces) == 1 else _home(pieces, settled)
            if len(pieces) > 1 and home is None:
                guessed = True
                home = max(pieces, key=lambda p: (p[0] not in settled, _bounds(p[1]).width))[0]
            cells[home] += phrase
    return {cell: held for cell, held in cells.items() if cell}, guessed


def _phrases(runs: Sequence[Run]) -> Iterator[list[Run]]:
    """Group the runs that were drawn in one go: each starts where the last ends, or a space on."""
    phrase: list[Run] = []
    for run in runs:
        if phrase and not _follows(phrase[-1], run):
            yield phrase
            phrase = []
        phrase.append(run)
    if phrase:
        yield phrase


def _follows(before: Run, run: Run) -> bool:
    size = run.style.size
    widest = _TOUCHING if not run.spaced else _MONO_SPACE if run.style.mono else _WORD_SPACE
    return (
        -_TOUCHING * size < run.rect.left - before.rect.right < widest * size
        and abs(run.rect.bottom - before.rect.bottom) < _SAME_LINE * size
        and not run.angle
    )


def _parted(pieces: list[_Piece], settled: _Settled) -> Iterator[list[_Piece]]:
    """Cut a phrase where what follows is the next cell's own text, which only stands close."""
    part: list[_Piece] = []
    for cell, runs in pieces:
        start = _own_start(part[-1][1][-1], runs, cell, settled) if part and cell else None
        if start is None:
            part.append((cell, runs))
        else:
            yield [*part, (cell, runs[:start])] if start else part
            part = [(cell, runs[start:])]
    yield part


def _own_start(before: Run, runs: list[Run], cell: Rect, settled: _Settled) -> int | None:
    """Return which of the runs that follow ``before`` over a wall opens the cell's own text."""
    text = _bounds(runs)
    if any(
        own.rect.across(text) > 0 and own.rect.top < text.y < own.rect.bottom
        for own in settled.get(cell, ())
    ):
        return None  # its own text is under them
    if cell in settled and runs[0].spaced and before.rect.right <= cell.left <= text.left:
        return 0  # each is a line of its own cell
    if runs[0].spaced and is_amount(before.text) and is_amount(runs[0].text):
        return 0
    if runs[0].spaced and not any(other.left == cell.left for other in settled):
        return 0  # every row is as tight, or the column would have some text of its own
    starts = (n for n, run in enumerate(runs) if run.rect.left > cell.left and (n or run.spaced))
    return next((n for n in starts if _is_aligned(_bounds(runs[n:]), cell, settled)), None)


def _home(pieces: list[_Piece], settled: _Settled) -> _Spot:
    """Return the cell in which a phrase is aligned as the text of that column is."""
    whole = _bounds([run for _, runs in pieces for run in runs])
    return next((cell for cell, _ in pieces if cell and _is_aligned(whole, cell, settled)), None)


def _is_aligned(text: Rect, cell: Rect, settled: _Settled) -> bool:
    return abs(text.x - cell.x) < _ALIGNED or any(
        (other.left == cell.left and abs(held[0].rect.left - text.left) < _ALIGNED)
        or (other.right == cell.right and abs(held[-1].rect.right - text.right) < _ALIGNED)
        for other, held in settled.items()
    )


def _bounds(runs: Sequence[Run]) -> Rect:
    return enclose(run.rect for run in runs)
