"""Tell which runs of a line are raised, lowered or struck."""

from collections.abc import Sequence
from itertools import pairwise

from app.document.spans import Mark
from app.formats.pdf.page import Run

# All of these are fractions of the type size of the text that a script is attached to.
SCRIPT_SIZE = 0.85  # the largest script; word processors and TeX use 0.58 to 0.75
_SMALLEST_SCRIPT = 0.4  # anything smaller is ordinary text beside a large initial or figure
_MIN_RISE = 0.15
_MIN_DROP = 0.06  # word processors lower a subscript by as little as 0.08
_MAX_GAP = 0.6  # between a script and its neighbour; further off is another cell or label

_MAX_SCRIPT = 24  # characters; a longer run is a phrase in smaller type
_MAX_NOTE_MARK = 3  # characters


def marks_of(runs: Sequence[Run]) -> list[frozenset[Mark]]:
    """Return the marks of each run of a line."""
    scripts = _scripts(runs)
    # An isotope's number stands before its text, and a footnote's may be a tab away from it.
    leading = _scripts(runs[::-1])[::-1]
    if len(runs) > 1 and len(runs[0].text) <= _MAX_NOTE_MARK:
        leading[0] = _script(runs[0], runs[1])
    marks = []
    for run, script, lead in zip(runs, scripts, leading, strict=True):
        found = (
            script or (lead if lead is Mark.RAISED else None),
            Mark.STRUCK if run.struck else None,
        )
        marks.append(frozenset(filter(None, found)))
    return marks


def _scripts(runs: Sequence[Run]) -> list[Mark | None]:
    """Compare each run with the last one before it that is on the baseline."""
    scripts: list[Mark | None] = [None]
    base = runs[0]
    for before, run in pairwise(runs):
        attached = run.rect.near(before.rect, _MAX_GAP * base.style.size)
        scripts.append(_script(run, base) if attached else None)
        if not scripts[-1]:
            base = run
    return scripts


def _script(run: Run, base: Run) -> Mark | None:
    size = base.style.size
    if not _SMALLEST_SCRIPT * size < run.style.size < SCRIPT_SIZE * size:
        return None
    if run.angle % 90 or len(run.text) > _MAX_SCRIPT:
        return None
    rise = (base.baseline - run.baseline) / size
    return Mark.RAISED if rise > _MIN_RISE else Mark.LOWERED if rise < -_MIN_DROP else None
