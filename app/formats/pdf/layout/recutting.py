"""Cut the lines of a table that has no walls again, once the lines around each are known."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from app.formats.pdf.layout.cells import is_amount
from app.formats.pdf.layout.gaps import may_part
from app.formats.pdf.lines import Line, make_line
from app.formats.pdf.page import Run

# These were set on the corpus, on 14 other reports, and on tables printed by four programs.
_TWO_SPACES = 0.56  # of the type size, as they are typed between the words of one header
_NEIGHBOURS = 12  # lines above and below, which show whether a gap is between columns
_NEXT = 3  # lines below, among which is the rest of a cell that wraps


class _Phrase(NamedTuple):
    """Text with no gap wider than a space."""

    order: int  # of drawing
    left: float
    right: float
    is_amount: bool


_Around = list[list[_Phrase]]  # the lines above a gap, or below it


def recut(lines: Sequence[list[Line]], *, is_ruled: bool) -> list[list[Line]]:
    """Cut a table's lines again, by what the lines around have at each gap.

    A narrow gap parts two cells if other lines are parted there too: widely, unless rules show
    that this is a table. A wide one does not if it is only inside text that is justified or spaced
    out, which other lines run across.
    """
    phrases = [list(_phrases(line)) for line in lines]
    unsure = [
        n
        for n, line in enumerate(lines)
        if len(phrases[n]) > len(line) or not all(phrase.is_amount for phrase in phrases[n][1:])
    ]
    result = list(lines)
    if not unsure:
        return result
    drawn = sorted([(phrase, n) for n, line in enumerate(phrases) for phrase in line])
    wrapped, after = _wrapped_starts(drawn, phrases), {a: b for (a, _), (b, _) in pairwise(drawn)}
    shown = phrases if is_ruled else list(map(_as_phrases, phrases, lines))
    for n in unsure:
        around = shown[max(n - _NEIGHBOURS, 0) : n], shown[n + 1 : n + 1 + _NEIGHBOURS]
        starts = {cell.runs[0].rect.left for cell in lines[n][1:]}
        cuts = set()
        for a, b in pairwise(phrases[n]):
            if is_ruled and after.get(a) != b:
                is_cut = True  # other text was drawn between them
            elif b.left in starts:
                is_cut = not _is_inside_a_cell(a, b, *around, wraps=b in wrapped)
            else:
                is_wide = b.left - a.right >= _TWO_SPACES * lines[n][0].size
                is_possible = is_ruled or is_wide or b.is_amount
                is_cut = is_possible and _is_between_cells(a, b, *around, wraps=b in wrapped)
            if is_cut:
                cuts.add(b.left)
        if cuts != starts:
            result[n] = _cut_at(lines[n], cuts)
    return result


def _as_phrases(phrases: list[_Phrase], cells: list[Line]) -> list[_Phrase]:
    """Return a phrase for each whole cell."""
    if len(phrases) == len(cells):
        return phrases
    return [_Phrase(0, cell.rect.left, cell.rect.right, is_amount=False) for cell in cells]


def _is_between_cells(
    a: _Phrase, b: _Phrase, above: _Around, below: _Around, *, wraps: bool
) -> bool:
    """Tell whether more of the lines around are parted at a narrow gap than run across it."""
    around = above + below
    parted = sum(_is_parted_alike(line, a, b) for line in around)
    return 2 * parted > len(around) or (
        not wraps and parted > sum(_runs_across(line, a, b) for line in around)
    )


def _is_inside_a_cell(
    a: _Phrase, b: _Phrase, above: _Around, below: _Around, *, wraps: bool
) -> bool:
    """Tell whether a wide gap is only a space. What crosses it from above alone is a header."""
    if not (wraps or any(_runs_across(line, a, b) for line in below[:_NEXT])):
        return False
    around = above + below
    parted = sum(_is_parted_alike(line, a, b) for line in around)
    return 2 * parted <= len(around) and (
        wraps or sum(_runs_across(line, a, b) for line in around) > max(1, parted)
    )


def _phrases(cells: list[Line]) -> Iterator[_Phrase]:
    """Yield a line's cells, cut at their narrow gaps."""
    for cell in cells:
        first, is_figure = cell.runs[0], is_amount(cell.text)
        for before, run in pairwise(cell.runs) if len(cell.runs) > 1 else ():
            if may_part(before, run, cell.size):
                yield _Phrase(first.order, first.rect.left, before.rect.right, is_figure)
                first = run
        yield _Phrase(
            first.order,
            first.rect.left,
            cell.rect.right,
            is_figure or is_amount(cell.runs[-1].text),
        )


def _wrapped_starts(
    drawn: list[tuple[_Phrase, int]], lines: Sequence[list[_Phrase]]
) -> set[_Phrase]:
    """Return the phrases that the order of drawing shows to be in the cell of the one before.

    The pen went from them back to the next line, and then up again to the cell beside them.
    """
    inside = set()
    for index, ((last, n), (rest, m)) in enumerate(pairwise(drawn)):
        if m > n and len(lines[n]) > 1 and not last.is_amount:
            later = drawn[index + 2 : index + 2 + _NEIGHBOURS]
            back = next(((other, k) for other, k in later if k < m), None)
            if back and back[0].left > last.right:
                inside |= {
                    b for a, b in pairwise(lines[n]) if rest.left < a.right and b.left <= last.left
                }
    return inside


def _is_parted_alike(line: list[_Phrase], a: _Phrase, b: _Phrase) -> bool:
    """Tell whether a line has a gap over that between ``a`` and ``b``, and text over each."""
    for c, d in pairwise(line):
        if a.right < d.left:
            return c.left < a.right and a.left < c.right < b.left < d.right and d.left < b.right
    return False


def _runs_across(line: list[_Phrase], a: _Phrase, b: _Phrase) -> bool:
    return any(phrase.left < a.right and b.left < phrase.right for phrase in line)


def _cut_at(cells: list[Line], cuts: set[float]) -> list[Line]:
    groups: list[list[Run]] = []
    for run in (run for cell in cells for run in cell.runs):
        if not groups or run.rect.left in cuts:
            groups.append([])
        groups[-1].append(run)
    return list(map(make_line, groups))
