"""Tell which runs of a line are raised, lowered or struck."""

from collections.abc import Sequence
from itertools import pairwise

from app.document.spans import Mark
from app.formats.pdf.mending import is_cjk
from app.formats.pdf.page import Run

# Fractions of the type size of the text that a script is attached to, from the habits of Word,
# LibreOffice, Chrome and TeX.
SCRIPT_SIZE = 0.85  # the largest of the usual scripts, which are 0.58 to 0.83
_SMALLEST_SCRIPT = 0.4  # anything smaller is ordinary text beside a large initial or figure
_MIN_RISE = 0.15
_MIN_DROP = 0.06  # word processors lower a subscript by as little as 0.08
_MAX_GAP = 0.6  # between a script and its neighbour; further off is another cell or label
# Type of about the full size is a script only if it is plainly moved, and touches its word.
MIN_SHIFT = 0.12
_LARGEST_SHIFTED = 1.02
_MAX_SHIFTED_GAP = 0.15

_MAX_SCRIPT = 24  # characters; a longer run is a phrase in smaller type
_MAX_SHIFTED = 4  # the same, at the full size
_MAX_NOTE_MARK = 3  # characters

_NONE: frozenset[Mark] = frozenset()


def marks_of(runs: Sequence[Run]) -> list[frozenset[Mark]]:
    """Return the marks of each run of a line."""
    scripts = _scripts(runs)
    # An isotope's number stands before its text, and a footnote's may be a tab away from it.
    leading = _scripts(runs[::-1], full_size=False)[::-1]
    if len(runs) > 1 and len(runs[0].text) <= _MAX_NOTE_MARK:
        leading[0] = _script(runs[0], runs[1])
    marks = []
    for run, script, lead in zip(runs, scripts, leading, strict=True):
        script = script or (lead if lead is Mark.RAISED else None)
        own = frozenset([script]) if script else _NONE
        marks.append(own | {Mark.STRUCK} if run.struck else own)
    return marks


def _scripts(runs: Sequence[Run], *, full_size: bool = True) -> list[Mark | None]:
    """Compare each run with the last one before it that is on the baseline."""
    scripts: list[Mark | None] = [None]
    base = runs[0]
    for before, run in pairwise(runs):
        script = _script(run, base)
        if script and not run.rect.near(before.rect, _MAX_GAP * base.style.size):
            script = None
        elif full_size and not script and len(run.text) <= _MAX_SHIFTED:
            script = _shifted(run, before, base)
        scripts.append(script)
        if not script:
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


def _shifted(run: Run, before: Run, base: Run) -> Mark | None:
    """Tell whether figures or letters are moved off the line without being made much smaller."""
    size = base.style.size
    if run.angle or run.spaced or not SCRIPT_SIZE <= run.style.size / size < _LARGEST_SHIFTED:
        return None
    rise = (base.baseline - run.baseline) / size
    if abs(rise) < MIN_SHIFT or abs(run.rect.left - before.rect.right) > _MAX_SHIFTED_GAP * size:
        return None
    is_script = run.text.strip("-−+()[]").isascii() and any(map(str.isalnum, run.text))
    if not is_script or not (base.text[-1].isalnum() or base.text[-1] in ").,"):
        return None
    # Latin letters are often set a little off the baseline of the Chinese around them.
    if rise > _MIN_RISE and not (is_cjk(base.text[-1]) and run.text.isalpha()):
        return Mark.RAISED
    return Mark.LOWERED if rise < 0 and not is_cjk(base.text[-1]) else None
