"""Cut the lines of a table that has no walls into cells, at the gaps in them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from app.formats.pdf.layout.cells import is_amount
from app.formats.pdf.lines import GUTTER, Line, make_line
from app.formats.pdf.markers import BULLET
from app.formats.pdf.page import PLACED_GAP, Run

CURRENCY = ("$", "€", "£", "¥", "￥")
_SUFFIX = re.compile(r"[)%]+|pts?")
_LEADER = re.compile(r"(?:\s?[.…·]){4,}\s*$")
_DOTS = re.compile(r"[.…·]\s?[.…·]")
_SIGN = re.compile(r"[$€£¥￥]")
# Fractions of the type size, fitted on the financial statements in the corpus.
_CHARACTER_WIDTH = 0.5  # the estimate for a digit, a sign or a letter
_NARROW_GAP = 0.45  # the least gap between two cells: wider than a space
_MAX_BULLET_GAP = 4  # between a bullet and its text: a tab of half an inch

_UNSEEN = 8  # spaces and line ends that may be drawn between two runs; more is other text


def cells_of(line: Line) -> list[Line]:
    """Cut a line at its wide gaps. Signs stay with their amounts, and bullets with their text."""
    runs: Sequence[Run] = line.runs
    if len(runs) == 1 or line.style.mono:
        return [line]
    if _DOTS.search(line.text):
        runs = [bare for run in runs for bare in _without_leader(run)] or runs
    # A line ends in a sign if signs follow their amounts.
    if _SIGN.search(line.text) and not line.text.endswith(CURRENCY):
        runs = [part for run in runs for part in _apart_from_next_sign(run)]
    size = line.size
    least = _NARROW_GAP * size
    cuts = [
        n
        for n, (before, run) in enumerate(pairwise(runs), 1)
        if (run.rect.left - before.rect.right > least or run.text in CURRENCY)
        and _is_cell_break(before, run, size)
    ]
    return [make_line(runs[a:b]) for a, b in pairwise([0, *cuts, len(runs)])] if cuts else [line]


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
    sign = run.text[-1]
    if sign not in CURRENCY or not _ends_amount(amount := run.text[:-1].rstrip()):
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
        return False
    if gap > GUTTER:
        return not _is_bulleted(before, run, gap)
    if run.text in CURRENCY:
        return _ends_amount(before.text)
    return is_amount(before.text) and is_amount(run.text)


def _is_bulleted(before: Run, run: Run, gap: float) -> bool:
    """Tell a bullet before its text from a tick in a column of its own."""
    is_text = len(run.text) > 1 and not is_amount(run.text)
    return is_text and gap < _MAX_BULLET_GAP and _is_bullet(before.text)


def _is_bullet(text: str) -> bool:
    is_sign = len(text) == 1 and not is_amount(text)
    return is_sign and (bool(BULLET.match(text)) or "\ue000" <= text <= "\uf8ff")


def may_part(before: Run, run: Run, size: float) -> bool:
    """Tell whether two runs are further apart than a space, on the page or in drawing order."""
    # Runs of one style that are closer than a narrow gap were cut because they were placed apart.
    least = PLACED_GAP if run.style == before.style else _NARROW_GAP
    is_wide = run.rect.left - before.rect.right > least * size
    is_later = run.order - before.order > len(before.text) + _UNSEEN
    return (is_wide or is_later) and not _is_signed(before, run) and not _is_bullet(before.text)


def _is_signed(before: Run, run: Run) -> bool:
    return before.text in CURRENCY or _SUFFIX.fullmatch(run.text) is not None
