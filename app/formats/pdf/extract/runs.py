"""Gather a page's characters into runs."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from app.formats.pdf.extract import native
from app.formats.pdf.extract.baselines import SMALLEST, baselines, script_figures
from app.formats.pdf.extract.glyphs import SKEW, Glyphs
from app.formats.pdf.extract.right_to_left import has_right_to_left, in_reading_order
from app.formats.pdf.extract.strikes import Letters, find_struck
from app.formats.pdf.extract.vertical import WIDE, stand_columns
from app.formats.pdf.geometry import Frame, Rect
from app.formats.pdf.lines import DOWNWARDS
from app.formats.pdf.marks import MIN_SHIFT
from app.formats.pdf.page import ASCENT, DESCENT, PLACED_GAP, Run

# Fractions of the type size, which follow from the usual proportions of type.
_RUN_GAP = 0.45  # wider than a space, narrower than a gutter
_STEP_BACK = 0.6  # further left than kerning or an accent moves a letter
_STEP_ASIDE = 0.4  # further up or down is another line
_STRAYED = 2  # between the middles of slanting letters that are not neighbours
_CELL_PADDING = 1.0  # the furthest from its wall that a cell's text starts
_KERNING = 0.05  # letters that are set in one go mostly meet within this
_FLATTEST = 0.25  # a lower box means that the font has a scale of its own
_SQUARE_DESCENT = 0.12  # from the baseline to a Chinese character's foot
_SCRIPT, _SCRIPT_SHIFT = 0.6, 0.2  # the size and rise that a font's own raised figures are given

_TRACKING_SLACK = 0.22  # of a Chinese character's width: less than a typed space adds
_MIN_TRACKED = 40  # pairs of Chinese characters, about a line, to show how far a page spreads them

# Ligatures, and the radicals that some fonts give in place of the characters they look like.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2e80-\u2fd5\uf900-\ufad9]")
_VERTICAL_FORMS = re.compile("[\ufe10-\ufe19\ufe30-\ufe44\ufe47\ufe48]")
_FULL_WIDTH = 0xFEE0  # from an ASCII sign to its Chinese form
_ACCENTS = dict(zip("´`¨ˆ˜ˇ¸˚", "\u0301\u0300\u0308\u0302\u0303\u030c\u0327\u030a", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS).replace('`', '')}])([A-Za-z])")
_TYPESET = re.compile("[\u2011\u2e80-\u2fd5\uf900-\ufb06\ufe10-\ufe48´¨ˆ˜ˇ¸˚]")  # all of those


@dataclass(frozen=True, slots=True)
class _Setting:
    """How each character is set in the frame, as parallel arrays."""

    edges: NDArray[np.float32]  # a row each of left, top, right and bottom
    sizes: NDArray[np.float64]
    angles: NDArray[np.intp]
    vertical: NDArray[np.bool_]
    shifts: NDArray[np.int8]  # 1 where its font draws it raised, and -1 where lowered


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
    edges = inked = _edges(glyphs, frame)
    if (wide := glyphs.codes >= WIDE).any():
        glyphs, inked = _without_letter_spacing(_without_script_gaps(glyphs, wide), wide, edges)
        edges = inked
    if has_right_to_left(glyphs):
        glyphs, edges, inked = in_reading_order(glyphs, edges, angles == 0, frame, rules)
    sizes = np.array([pen.style.size for pen in glyphs.pens], float)[glyphs.pen_numbers]
    setting = _Setting(edges, sizes, angles, vertical, script_figures(glyphs) * ~vertical)
    starts = _run_starts(glyphs, frame, setting, rules)
    boxes, sizes = _boxes(glyphs, frame, setting, starts)
    struck, strikes = np.zeros(len(angles), bool), set[Rect]()
    if rules or struck_areas:
        lengths = np.diff(starts, append=len(angles))
        feet = np.where(angles[starts], np.nan, boxes[3] - DESCENT * sizes).repeat(lengths)
        letters = Letters(inked, feet, np.maximum(sizes, SMALLEST).repeat(lengths), angles)
        struck, strikes = find_struck(letters, rules, struck_areas)
    if struck.any():
        starts = np.union1d(starts, np.flatnonzero(np.diff(struck)) + 1)
        boxes, sizes = _boxes(glyphs, frame, setting, starts)
    return _runs(glyphs, starts, boxes, sizes, angles, struck), strikes


def _angle(on_page: int, frame: Frame) -> int:
    angle = (on_page - 90 * frame.turns) % 360
    return 0 if min(angle, 360 - angle) <= SKEW else angle


def _edges(glyphs: Glyphs, frame: Frame) -> NDArray[np.float32]:
    """Return the left, top, right and bottom of the characters in the frame, a row for each."""
    a, b, c, d, e, f = frame.matrix
    corners = np.ascontiguousarray(glyphs.boxes.T)
    xs = (a * corners[::2] if a else c * corners[1::2]) + e
    ys = (b * corners[::2] if b else d * corners[1::2]) + f
    return np.array([np.minimum(*xs), np.minimum(*ys), np.maximum(*xs), np.maximum(*ys)])


def _without_script_gaps(glyphs: Glyphs, wide: NDArray[np.bool_]) -> Glyphs:
    """Drop the spaces that PDFium guessed between Chinese and other characters.

    Typesetters part Chinese from Latin letters and digits by a gap that nobody typed.
    """
    borders = np.flatnonzero(glyphs.spaced & np.diff(wide, prepend=False))
    spaces = (glyphs.indexes[borders] - 1).tolist()
    guessed = native.array(raw.FPDFText_IsGenerated, native.always(glyphs.text_page), spaces)
    spaced = glyphs.spaced.copy()
    spaced[borders] = guessed != 1
    return replace(glyphs, spaced=spaced)


def _without_letter_spacing(
    glyphs: Glyphs, wide: NDArray[np.bool_], edges: NDArray[np.float32]
) -> tuple[Glyphs, NDArray[np.float32]]:
    """Drop the spaces between evenly spread Chinese characters, and widen their boxes to match.

    Justification and character grids move Chinese characters apart; that is not a space.
    """
    left, top, right, bottom = edges
    pairs = wide[1:] & wide[:-1] & (np.abs(top[1:] - top[:-1]) < 1)
    gaps = left[1:] - right[:-1]
    between = np.sort(gaps[pairs])
    tracking = max(float(between[len(between) // 2]), 0.0) if len(between) > _MIN_TRACKED else 0.0
    slack = _TRACKING_SLACK * (right - left)[1:]
    spaced = glyphs.spaced.copy()
    spaced[1:] &= ~(pairs & (gaps > -slack) & (gaps < tracking + slack))
    return replace(glyphs, spaced=spaced), np.array([left, top, right + tracking * wide, bottom])


def _run_starts(
    glyphs: Glyphs, frame: Frame, setting: _Setting, rules: Sequence[Rect]
) -> NDArray[np.intp]:
    left, top, right, bottom = setting.edges
    size = np.where(setting.sizes < SMALLEST, bottom - top, setting.sizes)[1:]
    angles = setting.angles[1:]
    upright = [(x0 + x1, y0, y1) for x0, y0, x1, y1 in rules if y1 - y0 > x1 - x0]
    cuts = _apart(left, right, top + bottom, size, glyphs.objects, upright)
    if len(upright) < len(rules):
        cuts[_placed_apart(glyphs, (left[1:] - right[:-1] > PLACED_GAP * size) & ~cuts)] = True
    if angles.any():
        strayed = np.hypot(np.diff(left + right), np.diff(top + bottom)) / 2 > _STRAYED * size
        level = [(y0 + y1, x0, x1) for x0, y0, x1, y1 in rules if y1 - y0 < x1 - x0]
        from_below = [(-y, x0, x1) for y, x0, x1 in level]
        up = _apart(-bottom, -top, left + right, size, glyphs.objects, from_below)
        down = _apart(top, bottom, left + right, size, glyphs.objects, level)
        cuts = np.select([angles == 0, angles == 90, angles == 270], [cuts, up, down], strayed)
    for traits in (glyphs.pen_numbers, setting.angles, setting.shifts):
        cuts |= traits[1:] != traits[:-1]
    # A box may follow its letter's shape, so only the baselines can tell that text has risen.
    moved = np.flatnonzero((np.abs(bottom[1:] - bottom[:-1]) > MIN_SHIFT * size) & ~cuts)
    moved = moved[(glyphs.objects[moved] != glyphs.objects[moved + 1]) & (angles[moved] == 0)]
    if len(moved := moved[~setting.vertical[moved]]):
        rise = baselines(glyphs, moved, frame) - baselines(glyphs, moved + 1, frame)
        cuts[moved] = np.abs(rise) > MIN_SHIFT * size[moved]
    return np.flatnonzero(np.concatenate([[True], cuts]))


def _placed_apart(glyphs: Glyphs, gaps: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return those of the gaps after characters that lie between text objects, and hold no space.

    The headings of narrow columns are hardly further apart than words, but are placed one by one.
    """
    at = np.flatnonzero(gaps & (glyphs.objects[1:] != glyphs.objects[:-1]))
    at = at[(glyphs.codes[at] < WIDE) & (glyphs.codes[at + 1] < WIDE)]
    spaces = (glyphs.indexes[at + 1] - 1).tolist()
    guessed = native.array(raw.FPDFText_IsGenerated, native.always(glyphs.text_page), spaces)
    return at.compress((guessed == 1) | ~glyphs.spaced[at + 1])


def _apart(
    start: NDArray[np.float32],
    end: NDArray[np.float32],
    aside: NDArray[np.float32],
    size: NDArray[np.float64],
    objects: NDArray[np.intp],
    walls: Sequence[tuple[float, float, float]],
) -> NDArray[np.bool_]:
    """Tell of each character after the first whether it is in another line or cell.

    ``aside`` is the sum of its edges across the line. A wall is the sum of its edges along the
    line, and where it starts and ends across it.
    """
    gap = start[1:] - end[:-1]
    apart = (gap > _RUN_GAP * size) | (start[:-1] - start[1:] > _STEP_BACK * size)
    apart |= np.abs(aside[1:] - aside[:-1]) > 2 * _STEP_ASIDE * size
    if not walls:
        return apart
    reaches: dict[int, tuple[float, float]] = {}
    for twice, first, last in walls:
        low, high = reaches.get(place := round(twice / 2), (first, last))
        reaches[place] = min(low, first), max(high, last)
    places, firsts, lasts = np.array(sorted((x, *reach) for x, reach in reaches.items())).T
    cell = places.searchsorted((start + end) / 2)
    # Just past a wall, text that overflows its cell runs into that of the next.
    past_wall = (start[1:] - places[cell[1:] - 1] < _CELL_PADDING * size) & (cell[1:] > 0)
    crosses = cell[1:] != cell[:-1]
    at = np.flatnonzero((crosses | (past_wall & (np.abs(gap) > _KERNING * size))) & ~apart)
    middle = aside[at] / 2
    # One letter may pass both lines of a double wall.
    for wall in (cell[at + 1] - 1, np.minimum(cell[at], cell[at + 1] - 1)):
        apart[at] |= (firsts[wall] < middle) & (middle < lasts[wall])
    # Such text is drawn in one go, so it ends where its text object does.
    changes = objects[1:] != objects[:-1]
    if len(at := at[apart[at] & crosses[at] & ~changes[at]]):
        overflowing = np.isin(objects, objects[at])
        apart |= changes & (overflowing[1:] | overflowing[:-1])
    return apart


def _boxes(
    glyphs: Glyphs, frame: Frame, setting: _Setting, starts: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the runs' edges and type sizes. A level one's height follows from its size."""
    boxes = np.empty((4, len(starts)))
    boxes[:2] = np.minimum.reduceat(setting.edges[:2], starts, axis=1)
    boxes[2:] = np.maximum.reduceat(setting.edges[2:], starts, axis=1)
    sizes, level = setting.sizes[starts], setting.angles[starts] == 0
    heights = boxes[3] - boxes[1]
    unscaled = level & ((heights <= _FLATTEST * sizes) | (sizes < SMALLEST))  # Type 3 fonts
    sizes[unscaled] = np.maximum(np.rint(heights[unscaled]), SMALLEST)
    feet = baselines(glyphs, starts, frame)
    feet = np.where(setting.vertical[starts], boxes[3] - _SQUARE_DESCENT * sizes, feet)
    if (shifts := setting.shifts[starts]).any():
        feet -= _SCRIPT_SHIFT * sizes * shifts
        sizes = np.where(shifts, np.round(_SCRIPT * sizes, 1), sizes)
    boxes[1::2] = np.where(level, [feet - ASCENT * sizes, feet + DESCENT * sizes], boxes[1::2])
    return boxes, sizes


def _runs(
    glyphs: Glyphs,
    starts: NDArray[np.intp],
    boxes: NDArray[np.float64],
    sizes: NDArray[np.float64],
    angles: NDArray[np.intp],
    struck: NDArray[np.bool_],
) -> list[Run]:
    """Make a run from each start that has any text."""
    kinds = list(zip(glyphs.pen_numbers[starts].tolist(), sizes.tolist(), strict=True))
    styles = {(n, size): glyphs.pens[n].style._replace(size=size) for n, size in set(kinds)}
    texts = _texts(glyphs, starts)
    details = (array[starts].tolist() for array in (glyphs.indexes, glyphs.spaced, angles, struck))
    # A named tuple's own constructor is Python, and would take longer than all the rest.
    new: Any = tuple.__new__
    rects = map(new, repeat(Rect), boxes.T.tolist())
    fields = zip(texts, rects, map(styles.__getitem__, kinds), *details, strict=True)
    return list(map(new, repeat(Run), compress(fields, texts)))


def _texts(glyphs: Glyphs, starts: NDArray[np.intp]) -> list[str]:
    """Return the text of each run, decoded in one go with a newline between runs."""
    codes = np.empty(2 * len(glyphs.codes), "<u4")
    codes[::2], codes[1::2] = glyphs.spaced * ord(" "), glyphs.codes
    codes[2 * starts] = ord("\n")
    text = codes[codes != 0].tobytes().decode("utf-32-le", "surrogatepass")
    # Characters beyond the basic plane arrive as two surrogates.
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    return list(map(str.strip, plain_characters(text).split("\n")[1:]))


def plain_characters(text: str) -> str:
    """Replace a typesetter's characters by those that a person would type in a search."""
    if not _TYPESET.search(text):
        return text
    text = _LOOKALIKES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _LOOSE_ACCENT.sub(lambda m: unicodedata.normalize("NFC", m[2] + _ACCENTS[m[1]]), text)
    return _VERTICAL_FORMS.sub(_level_form, text).replace("\u2011", "-")


def _level_form(match: re.Match[str]) -> str:
    code = int(unicodedata.decomposition(match[0]).split()[1], 16)
    return chr(code + _FULL_WIDTH if chr(code).isascii() else code)
