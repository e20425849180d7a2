"""Find the characters that are struck out, by a drawn line or by an annotation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from app.formats.pdf.geometry import Matrix, Rect, enclose, transform
from app.formats.pdf.page import DESCENT

# These are fractions of the type size, from the strikes that LibreOffice and Chrome draw. No rule
# or underline in the corpus of 12 PDFs passes them.
_LOWEST, _HIGHEST = 0.15, 0.5  # above the baseline; an underline is below it
_MIDDLE = 0.3  # of the letters, above the baseline
_MAX_THICKNESS = 0.3  # PDFium's bounds of a stroke are twice its width
_MAX_OVERHANG = 0.8  # past the first or last letter: a struck space, and not a cell's margin
_MAX_SHORTFALL = 0.35  # of a line that starts or stops inside a letter

_DASH_GAP = 4.0  # points between the pieces of one line
_MAX_BAR = 8.0  # points: the thickness of a strike through type of about an inch

# What turns the frame so that text at each angle is level.
_TURNS: dict[int, Matrix] = {
    90: (0, 1, -1, 0, 0, 0),
    180: (-1, 0, 0, -1, 0, 0),
    270: (0, -1, 1, 0, 0, 0),
}


@dataclass(frozen=True, slots=True)
class Letters:
    """Where each character of a page is in the frame, as parallel arrays."""

    edges: NDArray[np.float32]  # a row each of left, top, right and bottom
    baseline: NDArray[np.float64]  # NaN unless it is level
    size: NDArray[np.float64]
    angle: NDArray[np.intp]


def bars(shapes: Iterable[Rect]) -> list[Rect]:
    """Return the boxes that are too thick for rules, but may be strikes through large type."""
    return [shape for shape in shapes if shape.height < _MAX_BAR and shape.width > 2 * _MAX_BAR]


def find_struck(
    letters: Letters, rules: Sequence[Rect], annotated: Iterable[Rect]
) -> tuple[NDArray[np.bool_], set[Rect]]:
    """Return which characters are struck, and the rules that strike them."""
    left, top, right, bottom = letters.edges
    struck = np.zeros(len(left), bool)
    for area in annotated:
        x = (left + right) / 2
        y = np.where(letters.angle, (top + bottom) / 2, letters.baseline - _MIDDLE * letters.size)
        struck |= (area.left < x) & (x < area.right) & (area.top < y) & (y < area.bottom)
    strikes = set(_strikes(struck, left, right, letters.baseline, letters.size, rules))
    for angle in _TURNS.keys() & set(letters.angle[letters.angle != 0].tolist()):
        turned = {transform(_TURNS[angle], *rule): rule for rule in rules}
        start, end, foot = {
            90: (-bottom, -top, right),
            180: (-right, -left, -top),
            270: (top, bottom, -left),
        }[angle]
        baseline = np.where(letters.angle == angle, foot - DESCENT * letters.size, np.nan)
        strikes.update(
            map(turned.__getitem__, _strikes(struck, start, end, baseline, letters.size, turned))
        )
    return struck, strikes


def _strikes(
    struck: NDArray[np.bool_],
    left: NDArray[np.float32],
    right: NDArray[np.float32],
    baseline: NDArray[np.float64],
    size: NDArray[np.float64],
    rules: Iterable[Rect],
) -> Iterator[Rect]:
    """Yield the rules that strike level letters, and mark those letters in ``struck``."""
    lows, highs = baseline - _LOWEST * size, baseline - _HIGHEST * size
    level = [rule for rule in rules if rule.right - rule.left > rule.bottom - rule.top]
    # Most rules pass between the lines of text: as many letters end above them as begin there.
    ys = [(rule.top + rule.bottom) / 2 for rule in level]
    crossing = np.sort(highs).searchsorted(ys) > np.sort(lows).searchsorted(ys)
    x = (left + right) / 2
    for pieces in _level_lines(compress(level, crossing)):
        line = enclose(pieces)
        crossed = (highs < line.y) & (line.y < lows) & (line.left < x) & (x < line.right)
        if crossed.any() and _fits(
            line, left[crossed].min(), right[crossed].max(), size[crossed].max()
        ):
            struck |= crossed
            yield from pieces


def _level_lines(rules: Iterable[Rect]) -> Iterator[list[Rect]]:
    """Group the level rules that make one line, so that a dash is not judged by itself."""
    pieces: list[Rect] = []
    height, end = 0, 0.0
    for y, rule in sorted((round(rule.y), rule) for rule in rules):
        if pieces and (y != height or rule.left > end + _DASH_GAP):
            yield pieces
            pieces = []
        height, end = y, max(end, rule.right) if pieces else rule.right
        pieces.append(rule)
    if pieces:
        yield pieces


def _fits(line: Rect, left: float, right: float, size: float) -> bool:
    """Tell whether a thin line starts and stops with the letters, as one that passes does not."""
    overhangs = (left - line.left) / size, (line.right - right) / size
    return bool(
        line.height < _MAX_THICKNESS * size
        and all(-_MAX_SHORTFALL < overhang < _MAX_OVERHANG for overhang in overhangs)
    )
