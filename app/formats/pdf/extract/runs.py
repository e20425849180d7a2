"""Gather a page's characters into runs."""

import re
import unicodedata
from collections.abc import Sequence
from ctypes import addressof, c_double
from dataclasses import replace
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from app.formats.pdf.extract import native
from app.formats.pdf.extract.fonts import Pen
from app.formats.pdf.extract.glyphs import SKEW, Glyphs
from app.formats.pdf.extract.strikes import Letters, find_struck
from app.formats.pdf.geometry import Frame, Rect
from app.formats.pdf.page import ASCENT, DESCENT, Run

_RUN_GAP = 0.45  # of the type size: wider than a space, narrower than a gutter
_STEP_BACK = 0.6  # of the type size: further left than kerning or an accent moves a letter
_STEP_ASIDE = 0.4  # of the type size: further up or down is another line
_TRACKING_SLACK = 0.22  # of a Chinese character's width: less than a typed space adds
_FLATTEST = 0.25  # of the type size: a lower box means that the font has a scale of its own
_SMALLEST = 2  # points; a smaller type size means the same

_WIDE = 0x2E80  # the first code point of the East Asian scripts
# Ligatures, and the radicals that some fonts give in place of the characters they look like.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2e80-\u2fd5\uf900-\ufad9]")
_ACCENTS = dict(zip("´`¨ˆ˜ˇ¸˚", "\u0301\u0300\u0308\u0302\u0303\u030c\u0327\u030a", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS).replace('`', '')}])([A-Za-z])")


def gather_runs(
    glyphs: Glyphs, frame: Frame, rules: Sequence[Rect], struck_areas: Sequence[Rect]
) -> tuple[list[Run], set[Rect]]:
    """Cut the characters at every change of style, line or cell, and where a strike ends.

    Return the runs, and those of the ``rules`` that strike text out.
    """
    if not len(glyphs.codes):
        return [], set()
    a, b, c, d, e, f = frame.matrix
    xs = a * glyphs.boxes[:, ::2] + c * glyphs.boxes[:, 1::2] + e
    ys = b * glyphs.boxes[:, ::2] + d * glyphs.boxes[:, 1::2] + f
    edges = np.stack([xs.min(axis=1), ys.min(axis=1), xs.max(axis=1), ys.max(axis=1)])
    angles = [_angle(pen, frame) for pen in glyphs.pens]
    glyphs, edges = _without_letter_spacing(_without_script_gaps(glyphs), edges)
    walls = sorted({round(rule.x) for rule in rules if rule.height > rule.width})
    starts = _run_starts(glyphs, edges, angles, walls)
    runs = _runs(glyphs, frame, edges, angles, starts)
    struck, strikes = find_struck(_letters(runs, edges, starts), rules, struck_areas)
    if struck.any():
        starts = np.union1d(starts, np.flatnonzero(np.diff(struck)) + 1)
        cut = zip(_runs(glyphs, frame, edges, angles, starts), struck[starts].tolist(), strict=True)
        runs = [run._replace(struck=is_struck) for run, is_struck in cut]
    return [run for run in runs if run.text], strikes


def _runs(
    glyphs: Glyphs,
    frame: Frame,
    edges: NDArray[np.float32],
    angles: list[int],
    starts: NDArray[np.intp],
) -> list[Run]:
    """Make a run from each start, even one with no text."""
    _, b, _, d, _, f = frame.matrix
    lows = np.minimum.reduceat(edges[:2], starts, axis=1).tolist()
    highs = np.maximum.reduceat(edges[2:], starts, axis=1).tolist()
    origin = (c_double * 2)()
    slot = addressof(origin)
    details = (glyphs.indexes[starts], glyphs.pen_numbers[starts], glyphs.spaced[starts])
    columns = (_texts(glyphs, starts), *lows, *highs, *(array.tolist() for array in details))
    runs = []
    for text, left, top, right, bottom, index, number, spaced in zip(*columns, strict=True):
        style, angle = glyphs.pens[number].style, angles[number]
        if not angle:
            if not _FLATTEST * style.size < bottom - top or style.size < _SMALLEST:
                # Type 3 fonts keep their scale to themselves.
                style = style._replace(size=float(max(round(bottom - top), _SMALLEST)))
            native.char_origin(glyphs.text_page, index, slot, slot + 8)
            baseline = b * origin[0] + d * origin[1] + f
            top, bottom = baseline - ASCENT * style.size, baseline + DESCENT * style.size
        runs.append(Run(text, Rect(left, top, right, bottom), style, index, spaced, angle))
    return runs


def _letters(runs: Sequence[Run], edges: NDArray[np.float32], starts: NDArray[np.intp]) -> Letters:
    lengths = np.diff(starts, append=edges.shape[1])
    baselines = np.repeat([np.nan if run.angle else run.baseline for run in runs], lengths)
    sizes = np.repeat([max(run.style.size, _SMALLEST) for run in runs], lengths)
    return Letters(edges[0], edges[2], baselines, sizes)


def _angle(pen: Pen, frame: Frame) -> int:
    angle = (pen.angle - 90 * frame.turns) % 360
    return 0 if min(angle, 360 - angle) <= SKEW else angle


def _without_script_gaps(glyphs: Glyphs) -> Glyphs:
    """Drop the spaces that PDFium guessed between Chinese and other characters.

    Typesetters part Chinese from Latin letters and digits by a gap that nobody typed.
    """
    borders = np.flatnonzero(glyphs.spaced & np.diff(glyphs.codes >= _WIDE, prepend=False))
    spaces = (glyphs.indexes[borders] - 1).tolist()
    guessed = map(native.char_is_generated, repeat(glyphs.text_page), spaces)
    spaced = glyphs.spaced.copy()
    spaced[borders] = np.fromiter(guessed, np.intp) != 1
    return replace(glyphs, spaced=spaced)


def _without_letter_spacing(
    glyphs: Glyphs, edges: NDArray[np.float32]
) -> tuple[Glyphs, NDArray[np.float32]]:
    """Drop the spaces between evenly spread Chinese characters, and widen their boxes to match.

    Justification and character grids move Chinese characters apart; that is not a space.
    """
    left, top, right, bottom = edges
    wide = glyphs.codes >= _WIDE
    pairs = wide[1:] & wide[:-1] & (np.abs(np.diff(top)) < 1)
    gaps = left[1:] - right[:-1]
    tracking = max(float(np.median(gaps[pairs])), 0.0) if pairs.sum() > 40 else 0.0
    close = pairs & (
        np.abs(gaps - tracking / 2) < tracking / 2 + _TRACKING_SLACK * (right - left)[1:]
    )
    spaced = glyphs.spaced & ~np.concatenate([[False], close])
    return replace(glyphs, spaced=spaced), np.stack([left, top, right + tracking * wide, bottom])


def _run_starts(
    glyphs: Glyphs, edges: NDArray[np.float32], angles: list[int], walls: Sequence[float]
) -> NDArray[np.intp]:
    left, top, right, bottom = edges
    size = np.array([pen.style.size for pen in glyphs.pens])[glyphs.pen_numbers]
    size = np.where(size < _SMALLEST, bottom - top, size)[1:]
    level = (np.array(angles) == 0)[glyphs.pen_numbers][1:]
    x, y = (left + right) / 2, (top + bottom) / 2
    apart = (left[1:] - right[:-1] > _RUN_GAP * size) | (left[1:] < left[:-1] - _STEP_BACK * size)
    apart |= np.abs(np.diff(y)) > _STEP_ASIDE * size
    apart |= np.diff(np.searchsorted(walls, x)) != 0
    strayed = np.hypot(np.diff(x), np.diff(y)) > 2 * size
    cuts = np.where(level, apart, strayed) | (np.diff(glyphs.pen_numbers) != 0)
    return np.flatnonzero(np.concatenate([[True], cuts]))


def _texts(glyphs: Glyphs, starts: NDArray[np.intp]) -> list[str]:
    """Return the text of each run, decoded in one go with a newline between runs."""
    before = np.where(glyphs.spaced, 0x20, 0)
    before[starts] = 0x0A
    codes = np.stack([before, glyphs.codes], axis=1).astype("<u4").ravel()
    text = codes[codes != 0].tobytes().decode("utf-32-le", "surrogatepass")
    # Characters beyond the basic plane arrive as two surrogates.
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    return [piece.strip() for piece in plain_characters(text).split("\n")[1:]]


def plain_characters(text: str) -> str:
    """Replace a typesetter's characters by those that a person would type in a search."""
    text = _LOOKALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _LOOSE_ACCENT.sub(lambda m: unicodedata.normalize("NFC", m[2] + _ACCENTS[m[1]]), text)
    return text.replace("\u2011", "-")
