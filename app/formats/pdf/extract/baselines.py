"""Find where characters stand, and which of them stand off the line in type of the same size."""

import numpy as np
from numpy.typing import NDArray

from app.formats.pdf.extract.glyphs import Glyphs
from app.formats.pdf.geometry import Frame

SMALLEST = 2  # points; a smaller type size means that the font has a scale of its own

# Fractions of the type size above the baseline, from the figures of Libertinus.
_SUPERIOR_FOOT = 0.2  # an ordinary figure stands on the baseline, or hangs from it
_INFERIOR_HEAD = 0.35  # an old-style figure reaches 0.42
_INFERIOR_FOOT = 0.05  # below it: more than a round figure overshoots
_SUPERIOR_SIGN = 0.42  # the middle of a sign; that of an ordinary one is about 0.27
_MAX_WIDTH = 0.44  # of the type size; an ordinary figure takes about a half
_SIGNS = tuple(map(ord, "-−+(),"))


def baselines(glyphs: Glyphs, numbers: NDArray[np.intp], frame: Frame) -> NDArray[np.float64]:
    """Return how far down the frame some of the characters stand."""
    _, b, _, d, _, f = frame.matrix
    x, y = glyphs.origins(numbers).T
    return np.asarray(b * x + d * y + f)


def script_figures(glyphs: Glyphs) -> NDArray[np.int8]:
    """Return 1 for each character that its font draws raised, -1 if lowered, and otherwise 0.

    A font's superior figures have the size and baseline of the rest, and often their names too.
    They are narrower, so one of each width is looked at.
    """
    shifts = np.zeros(len(glyphs.codes), np.int8)
    figures = np.flatnonzero((glyphs.codes >= ord("0")) & (glyphs.codes <= ord("9")))
    widths = glyphs.boxes[figures, 2] - glyphs.boxes[figures, 0]
    sizes = np.array([pen.style.size for pen in glyphs.pens])[glyphs.pen_numbers[figures]]
    narrow = widths < _MAX_WIDTH * sizes
    if not narrow.any():
        return shifts
    figures = figures[narrow]
    kinds = glyphs.pen_numbers[figures] + 1j * widths[narrow].round(1)
    _, firsts, inverse = np.unique(kinds, return_index=True, return_inverse=True)
    odd = figures[_figure_shifts(glyphs, figures[firsts])[inverse] != 0]
    if len(odd):
        shifts[odd] = _figure_shifts(glyphs, odd)
        raised = np.flatnonzero(shifts > 0)
        beside = np.clip(np.concatenate([raised - 1, raised + 1]), 0, len(shifts) - 1)
        signs = beside[np.isin(glyphs.codes[beside], _SIGNS)]
        shifts[signs] = sum(_ink(glyphs, signs)) / 2 > _SUPERIOR_SIGN
    return shifts


def _figure_shifts(glyphs: Glyphs, numbers: NDArray[np.intp]) -> NDArray[np.int8]:
    foot, head = _ink(glyphs, numbers)
    lowered = (head > 0) & (head < _INFERIOR_HEAD) & (foot < -_INFERIOR_FOOT)
    return (foot > _SUPERIOR_FOOT).astype(np.int8) - lowered


def _ink(
    glyphs: Glyphs, numbers: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return where level characters' ink starts and ends, in type sizes above their baselines."""
    known = [np.nan if p.angle or p.style.size < SMALLEST else p.style.size for p in glyphs.pens]
    sizes = np.array(known)[glyphs.pen_numbers[numbers]]
    _, foot, _, head = glyphs.ink_boxes(numbers).T
    _, y = glyphs.origins(numbers).T
    return (foot - y) / sizes, (head - y) / sizes
