"""Find the characters that are struck out, by a drawn line or by an annotation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.formats.pdf.geometry import Rect, enclose

# These are fractions of the type size.
_LOWEST, _HIGHEST = 0.15, 0.5  # above the baseline; an underline is below it
_MIDDLE = 0.3  # of the letters, above the baseline
_MAX_THICKNESS = 0.3  # PDFium's bounds of a stroke are twice its width
_MAX_OVERHANG = 0.8  # past the first or last letter: a struck space, and not a cell's margin
_MAX_SHORTFALL = 0.35  # of a line that starts or stops inside a letter

_MIN_COVER = 0.6  # of a line's length has letters under it; the rest is spaces and tabs
_DASH_GAP = 4.0  # points between the pieces of one line
_TOUCH = 1.0  # points between rules that meet


@dataclass(frozen=True, slots=True)
class Letters:
    """Where each character of a page is, as parallel arrays. Slanted ones have a NaN baseline."""

    left: NDArray[np.float32]
    right: NDArray[np.float32]
    baseline: NDArray[np.float64]
    size: NDArray[np.float64]


def find_struck(
    letters: Letters, rules: Sequence[Rect], annotated: Iterable[Rect]
) -> tuple[NDArray[np.bool_], set[Rect]]:
    """Return which characters are struck, and the rules that strike them."""
    struck = np.zeros(len(letters.left), bool)
    x, y = (letters.left + letters.right) / 2, letters.baseline - _MIDDLE * letters.size
    for area in annotated:
        struck |= (area.left < x) & (x < area.right) & (area.top < y) & (y < area.bottom)
    strikes: set[Rect] = set()
    upright = [rule for rule in rules if rule.height > rule.width]
    for pieces in _level_lines(rules):
        line = enclose(pieces)
        rise = (letters.baseline - line.y) / letters.size
        crossed = (rise > _LOWEST) & (rise < _HIGHEST) & (line.left < x) & (x < line.right)
        if crossed.any() and _fits(line, letters, crossed) and not _is_ruling(line, upright):
            struck |= crossed
            strikes.update(pieces)
    return struck, strikes


def _level_lines(rules: Iterable[Rect]) -> Iterator[list[Rect]]:
    """Group the level rules that make one line, so that a dash is not judged by itself."""
    level = (rule for rule in rules if rule.width > rule.height)
    pieces: list[Rect] = []
    height, end = 0, 0.0
    for y, rule in sorted((round(rule.y), rule) for rule in level):
        if pieces and (y != height or rule.left > end + _DASH_GAP):
            yield pieces
            pieces = []
        height, end = y, max(end, rule.right) if pieces else rule.right
        pieces.append(rule)
    if pieces:
        yield pieces


def _fits(line: Rect, letters: Letters, crossed: NDArray[np.bool_]) -> bool:
    """Tell whether a thin line starts and stops with the letters, as one that passes does not."""
    left, right, size = letters.left[crossed], letters.right[crossed], letters.size[crossed].max()
    overhangs = (left.min() - line.left) / size, (line.right - right.max()) / size
    return bool(
        line.height < _MAX_THICKNESS * size
        and all(-_MAX_SHORTFALL < overhang < _MAX_OVERHANG for overhang in overhangs)
        and (right - left).sum() > _MIN_COVER * line.width
    )


def _is_ruling(line: Rect, upright: Sequence[Rect]) -> bool:
    """Tell whether a line runs from one upright rule to another, as a cell's border does."""
    ends = line._replace(right=line.left), line._replace(left=line.right)
    return all(any(end.near(rule, _TOUCH) for rule in upright) for end in ends)
