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
from app.formats.pdf.extract.glyphs import SKEW, Glyphs
from app.formats.pdf.extract.right_to_left import in_reading_order
from app.formats.pdf.extract.strikes import Letters, find_struck
from app.formats.pdf.extract.vertical import DOWNWARDS, WIDE, stand_columns
from app.formats.pdf.geometry import Frame, Rect
from app.formats.pdf.page import ASCENT, DESCENT, Run

_RUN_GAP = 0.45  # of the type size: wider than a space, narrower than a gutter
_STEP_BACK = 0.6  # of the type size: further left than kerning or an accent moves a letter
_STEP_ASIDE = 0.4  # of the type size: further up or down is another line
_CELL_PADDING = 1.0  # of the type size: the furthest from its wall that a cell's text starts
_KERNING = 0.05  # of the type size: letters that are set in one go mostly meet within this
_TRACKING_SLACK = 0.22  # of a Chinese character's width: less than a typed space adds
_FLATTEST = 0.25  # of the type size: a lower box means that the font has a scale of its own
_SQUARE_DESCENT = 0.12  # of the type size: from the baseline to a Chinese character's foot
_SMALLEST = 2  # points; a smaller type size means the same

# Ligatures, and the radicals that some fonts give in place of the characters they look like.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2e80-\u2fd5\uf900-\ufad9]")
_VERTICAL_FORMS = re.compile("[\ufe10-\ufe19\ufe30-\ufe44\ufe47\ufe48]")
_FULL_WIDTH = 0xFEE0  # from an ASCII sign to its Chinese form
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
    angles = np.array([_angle(pen.angle, frame) for pen in glyphs.pens])[glyphs.pen_numbers]
    vertical = np.zeros(len(angles), bool)
    if columns := stand_columns(glyphs):
        glyphs, vertical = columns
        angles[vertical] = _angle(DOWNWARDS, frame)
    glyphs, edges = _without_letter_spacing(_without_script_gaps(glyphs), _edges(glyphs, frame))
    glyphs, edges, inked = in_reading_order(glyphs, edges, angles == 0, frame, rules)
    starts = _run_starts(glyphs, edges, angles, rules)
    runs = _runs(glyphs, frame, edges, angles, vertical, starts)
    if not (rules or struck_areas):
        return [run for run in runs if run.text], set()
    struck, strikes = find_struck(_letters(runs, inked, starts), rules, struck_areas)
    if struck.any():
        starts = np.union1d(starts, np.flatnonzero(np.diff(struck)) + 1)
        runs = _runs(glyphs, frame, edges, angles, vertical, starts)
        cut = zip(runs, struck[starts].tolist(), strict=True)
        runs = [run._replace(struck=is_struck) for run, is_struck in cut]
    return [run for run in runs if run.text], strikes


def _edges(glyphs: Glyphs, frame: Frame) -> NDArray[np.float32]:
    """Return the left, top, right and bottom of the characters in the frame, a row for each."""
    a, b, c, d, e, f = frame.matrix
    x0, y0, x1, y1 = glyphs.boxes.T
    xs = a * x0 + c * y0 + e, a * x1 + c * y1 + e
    ys = b * x0 + d * y0 + f, b * x1 + d * y1 + f
    return np.array([np.minimum(*xs), np.minimum(*ys), np.maximum(*xs), np.maximum(*ys)])


def _runs(
    glyphs: Glyphs,
    frame: Frame,
    edges: NDArray[np.float32],
    angles: NDArray[np.intp],
    vertical: NDArray[np.bool_],
    starts: NDArray[np.intp],
) -> list[Run]:
    """Make a run from each start, even one with no text."""
    _, b, _, d, _, f = frame.matrix
    lows = np.minimum.reduceat(edges[:2], starts, axis=1).tolist()
    highs = np.maximum.reduceat(edges[2:], starts, axis=1).tolist()
    origin = (c_double * 2)()
    slot = addressof(origin)
    details = (glyphs.indexes, glyphs.pen_numbers, glyphs.spaced, angles, vertical)
    columns = (_texts(glyphs, starts), *lows, *highs, *(a[starts].tolist() for a in details))
    styles = [pen.style for pen in glyphs.pens]
    runs = []
    for text, left, top, right, bottom, index, number, spaced, angle, stands in zip(
        *columns, strict=True
    ):
        style = styles[number]
        if not angle:
            size = style.size
            if not _FLATTEST * size < bottom - top or size < _SMALLEST:
                # Type 3 fonts keep their scale to themselves.
                size = float(max(round(bottom - top), _SMALLEST))
                style = style._replace(size=size)
            if stands:
                baseline = bottom - _SQUARE_DESCENT * size
            else:
                native.char_origin(glyphs.text_page, index, slot, slot + 8)
                baseline = b * origin[0] + d * origin[1] + f
            top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
        runs.append(Run(text, Rect(left, top, right, bottom), style, index, spaced, angle))
    return runs


def _letters(runs: Sequence[Run], edges: NDArray[np.float32], starts: NDArray[np.intp]) -> Letters:
    lengths = np.diff(starts, append=edges.shape[1])
    sizes = np.array([run.style.size for run in runs])
    bottoms = np.array([np.nan if run.angle else run.rect.bottom for run in runs])
    baselines = np.repeat(bottoms - DESCENT * sizes, lengths)
    return Letters(edges[0], edges[2], baselines, np.repeat(np.maximum(sizes, _SMALLEST), lengths))


def _angle(on_page: int, frame: Frame) -> int:
    angle = (on_page - 90 * frame.turns) % 360
    return 0 if min(angle, 360 - angle) <= SKEW else angle


def _without_script_gaps(glyphs: Glyphs) -> Glyphs:
    """Drop the spaces that PDFium guessed between Chinese and other characters.

    Typesetters part Chinese from Latin letters and digits by a gap that nobody typed.
    """
    borders = np.flatnonzero(glyphs.spaced & np.diff(glyphs.codes >= WIDE, prepend=False))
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
    wide = glyphs.codes >= WIDE
    pairs = wide[1:] & wide[:-1] & (np.abs(np.diff(top)) < 1)
    gaps = left[1:] - right[:-1]
    tracking = max(float(np.median(gaps[pairs])), 0.0) if pairs.sum() > 40 else 0.0
    close = pairs & (
        np.abs(gaps - tracking / 2) < tracking / 2 + _TRACKING_SLACK * (right - left)[1:]
    )
    spaced = glyphs.spaced & ~np.concatenate([[False], close])
    return replace(glyphs, spaced=spaced), np.stack([left, top, right + tracking * wide, bottom])


def _run_starts(
    glyphs: Glyphs, edges: NDArray[np.float32], angles: NDArray[np.intp], rules: Sequence[Rect]
) -> NDArray[np.intp]:
    size = np.array([pen.style.size for pen in glyphs.pens])[glyphs.pen_numbers]
    size = np.where(size < _SMALLEST, edges[3] - edges[1], size)[1:]
    angle = angles[1:]
    left, top, right, bottom = edges
    cuts = np.hypot(np.diff(left + right), np.diff(top + bottom)) / 2 > 2 * size
    upright = {round(rule.x) for rule in rules if rule.height > rule.width}
    level = {round(rule.y) for rule in rules if rule.height < rule.width}
    # For each direction: where letters start and end, their middles across it, and the walls.
    for turn, start, end, aside, walls in (
        (0, left, right, top + bottom, upright),
        (90, -bottom, -top, left + right, {-y for y in level}),
        (270, top, bottom, left + right, level),
    ):
        if turn in angle:
            apart = _apart(start, end, aside / 2, size, sorted(walls))
            cuts = np.where(angle == turn, apart, cuts)
    cuts |= (np.diff(glyphs.pen_numbers) != 0) | (angle != angles[:-1])
    return np.flatnonzero(np.concatenate([[True], cuts]))


def _apart(
    start: NDArray[np.float32],
    end: NDArray[np.float32],
    aside: NDArray[np.float32],
    size: NDArray[np.float64],
    walls: Sequence[float],
) -> NDArray[np.bool_]:
    """Tell of each character after the first whether it is in another line or cell."""
    gap = start[1:] - end[:-1]
    apart = (gap > _RUN_GAP * size) | (np.diff(start) < -_STEP_BACK * size)
    apart |= np.abs(np.diff(aside)) > _STEP_ASIDE * size
    if walls:
        cell = np.searchsorted(walls, (start + end) / 2)
        apart |= np.diff(cell) != 0
        # Just past a wall, text that overflows its cell runs into that of the next.
        past_wall = start[1:] - np.array([-np.inf, *walls])[cell[1:]] < _CELL_PADDING * size
        apart |= past_wall & (np.abs(gap) > _KERNING * size)
    return apart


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
    return _VERTICAL_FORMS.sub(_level_form, text).replace("\u2011", "-")


def _level_form(match: re.Match[str]) -> str:
    code = int(unicodedata.decomposition(match[0]).split()[1], 16)
    return chr(code + _FULL_WIDTH if chr(code).isascii() else code)
