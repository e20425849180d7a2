"""Cut the lines of a table that has no walls into cells, at the gaps in them."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from app.document.headings import display_width
from app.formats.pdf.geometry import Rect
from app.formats.pdf.layout.cells import is_amount
from app.formats.pdf.lines import GUTTER, Line, make_line
from app.formats.pdf.markers import BULLET
from app.formats.pdf.page import Run

CURRENCY = ("$", "€", "£", "¥", "￥")
_SUFFIX = re.compile(r"[)%]+|pts?")
_LEADER = re.compile(r"(?:\s?[.…·]){4,}\s*$")
_SIGN_OR_LEADER = re.compile(r"[$€£¥￥]|[.…·]\s?[.…·]")
# Fractions of the type size, fitted on the financial statements in the corpus.
_CHARACTER_WIDTH = 0.5  # the estimate for a digit, a sign or a letter
_NARROW_GAP = 0.45  # the least gap between two cells: wider than a space
_TWO_SPACES = 0.56  # as they are typed between the words of one header
_MAX_BULLET_GAP = 4  # between a bullet and its text: a tab of half an inch
_MAX_SIGN_GAP = 12  # between a currency sign at its column's left and the amount at its right
_ESTIMATE = 0.6  # how far out the estimate of a word's place may be

_THIN, _THIN_LETTER = " fijlrt.,:;()I", 0.55  # these are about this wide, where others are 1
_UNSEEN = 8  # spaces and line ends that may be drawn between two runs; more is other text
_NEXT = 3  # lines below, among which is the rest of a cell that wraps
_NEIGHBOURS = 12  # lines above and below, which show whether a gap is between columns


class _Phrase(NamedTuple):
    """Text with no gap wider than a space."""

    order: int  # of drawing
    left: float
    right: float
    is_amount: bool


def cells_of(line: Line) -> list[Line]:
    """Cut a line at its wide gaps. Signs stay with their amounts, and bullets with their text."""
    if len(line.runs) == 1 or line.style.mono or not _may_have_cells(line):
        return [line]
    runs = [bare for run in line.runs for bare in _without_leader(run)] or list(line.runs)
    if not line.text.endswith(CURRENCY):  # as it would if signs followed their amounts
        runs = [part for run in runs for part in _apart_from_next_sign(run)]
    groups = [[runs[0]]]
    for before, run in pairwise(runs):
        if _is_cell_break(before, run, line.size):
            groups.append([run])
        else:
            groups[-1].append(run)
    return [line] if len(groups) == 1 else [make_line(group) for group in groups]


def _may_have_cells(line: Line) -> bool:
    least = _NARROW_GAP * line.size
    return _SIGN_OR_LEADER.search(line.text) is not None or any(
        b.rect.left - a.rect.right > least for a, b in pairwise(line.runs)
    )


def _without_leader(run: Run) -> Iterator[Run]:
    text = _LEADER.sub("", run.text) if run.text.endswith((".", "…", "·")) else run.text
    if text == run.text:
        yield run
    elif text:
        right = min(run.rect.right, run.rect.left + _CHARACTER_WIDTH * len(text) * run.style.size)
        yield run._replace(text=text, rect=run.rect._replace(right=right))


def _apart_from_next_sign(run: Run) -> tuple[Run, ...]:
    """Split a trailing currency sign from the amount before it.

    In narrow columns, the sign of one amount touches the amount before it.
    """
    amount, sign = run.text[:-1].rstrip(), run.text[-1]
    if sign not in CURRENCY or not _ends_amount(amount):
        return (run,)
    edge = run.rect.right - _CHARACTER_WIDTH * run.style.size
    return (
        run._replace(text=amount, rect=run.rect._replace(right=edge)),
        run._replace(text=sign, rect=run.rect._replace(left=edge)),
    )


def _ends_amount(text: str) -> bool:
    return is_amount(text) or _SUFFIX.fullmatch(text) is not None


def _is_cell_break(before: Run, run: Run, size: float) -> bool:
    gap = (run.rect.left - before.rect.right) / size
    if _is_signed(before, run):
        return gap > _MAX_SIGN_GAP
    if gap > GUTTER:
        return not _is_bulleted(before, run, gap)
    if run.text in CURRENCY:
        return _ends_amount(before.text)
    return gap > _NARROW_GAP and is_amount(before.text) and is_amount(run.text)


def _is_bulleted(before: Run, run: Run, gap: float) -> bool:
    """Tell a bullet before its text from a tick in a column of its own."""
    is_text = len(run.text) > 1 and not is_amount(run.text)
    return is_text and gap < _MAX_BULLET_GAP and _is_bullet(before.text)


def _is_bullet(text: str) -> bool:
    is_sign = len(text) == 1 and not is_amount(text)
    return is_sign and (bool(BULLET.match(text)) or "\ue000" <= text <= "\uf8ff")


def _is_signed(before: Run, run: Run) -> bool:
    return before.text in CURRENCY or _SUFFIX.fullmatch(run.text) is not None


def recut(lines: Sequence[list[Line]], *, is_ruled: bool) -> list[list[Line]]:
    """Cut a table's lines again, by what the lines around have at each gap.

    A narrow gap parts two cells if other lines are parted there too: widely, unless rules show
    that this is a table. A wide one does not if it is only inside text that is justified or spaced
    out, which other lines run across.
    """
    phrases = [list(_phrases(line)) for line in lines]
    drawn = sorted((phrase, n) for n, line in enumerate(phrases) for phrase in line)
    wrapped, after = _wrapped_starts(drawn, phrases), {a: b for (a, _), (b, _) in pairwise(drawn)}
    shown = (
        phrases
        if is_ruled
        else [[_Phrase(0, c.rect.left, c.rect.right, False) for c in line] for line in lines]
    )
    result = []
    for n, line in enumerate(lines):
        if len(phrases[n]) == len(line) and all(is_amount(cell.text) for cell in line[1:]):
            result.append(line)
            continue
        above, below = shown[max(n - _NEIGHBOURS, 0) : n], shown[n + 1 : n + 1 + _NEIGHBOURS]
        starts = {cell.runs[0].rect.left for cell in line[1:]}
        cuts = set()
        for a, b in pairwise(phrases[n]):
            parted = sum(_is_parted_alike(other, a, b) for other in above + below)
            if not is_ruled and not b.is_amount and b.left - a.right < _TWO_SPACES * line[0].size:
                is_cut = b.left in starts
            elif 2 * parted > len(above + below) or (is_ruled and after.get(a) != b):
                is_cut = True
            elif b in wrapped:
                is_cut = False
            else:
                over, under = (sum(_runs_across(x, a, b) for x in side) for side in (above, below))
                # What crosses a wide gap only from above is a header over both sides.
                is_next = any(_runs_across(other, a, b) for other in below[:_NEXT])
                is_spaced_out = is_next and over + under > max(1, parted)
                is_cut = not is_spaced_out if b.left in starts else parted > over + under
            if is_cut:
                cuts.add(b.left)
        result.append(line if cuts == starts else _cut_at(line, cuts))
    return result


def _phrases(cells: list[Line]) -> Iterator[_Phrase]:
    """Yield a line's cells, cut at their narrow gaps."""
    for cell in cells:
        first, is_figure = cell.runs[0], is_amount(cell.text)
        for before, run in pairwise(cell.runs):
            is_wide = run.rect.left - before.rect.right > _NARROW_GAP * cell.size
            is_later = run.order - before.order > len(before.text) + _UNSEEN
            if (
                (is_wide or is_later)
                and not _is_signed(before, run)
                and not _is_bullet(before.text)
            ):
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


def shared_out(heading: Line, columns: Sequence[Rect]) -> list[Line]:
    """Cut the headings of narrow columns apart, where no more than a space parts them.

    Where each word lies is estimated, so each part must then line up with its column.
    """
    under = [column for column in columns if column.across(heading.rect) > 0]
    if len(under) < 2:
        return [heading]
    words = [word for run in heading.runs for word in _words(run)]
    walls = [(a.right + b.left) / 2 for a, b in pairwise(under)]
    starts = [word.rect.left for word in words]
    slack = _ESTIMATE * heading.size
    for edges in (walls, [c.left for c in under[1:]], [c.right for c in under[:-1]]):
        cuts = [min(range(len(words)), key=lambda n: abs(starts[n] - x)) for x in edges]
        groups = [words[a:b] for a, b in pairwise([0, *cuts, len(words)])]
        parts = [make_line(group) for group in groups if group]
        if len(parts) == len(under) and all(
            min(abs(a.left - b.left), abs(a.x - b.x), abs(a.right - b.right)) < slack
            for a, b in zip((part.rect for part in parts), under, strict=True)
        ):
            return parts
    return [heading]


def _words(run: Run) -> Iterator[Run]:
    widths = (_THIN_LETTER if c in _THIN else display_width(c) for c in run.text)
    offsets = [0, *accumulate(widths)]
    scale = run.rect.width / offsets[-1]
    for word in re.finditer(r"\S+", run.text):
        left, right = (run.rect.left + scale * offsets[n] for n in word.span())
        rect = run.rect._replace(left=left, right=right)
        yield Run(word[0], rect, run.style, run.order + word.start(), True, struck=run.struck)
