"""Find a page's rules, shapes and images."""

from ctypes import c_ulong, create_string_buffer
from itertools import repeat
from typing import Any
from zlib import crc32

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from app.formats.pdf.extract import native
from app.formats.pdf.extract.drawing import THIN, Boxes, Drawing, transformed
from app.formats.pdf.geometry import Frame, Matrix, Rect
from app.formats.pdf.page import Graphics

# These follow from how tables are drawn, and were not fitted.
BOX_SEGMENTS = 5  # a rectangle's four corners, and the return to the first
_TWO_STROKES = 4  # segments
_MAX_SEGMENTS = 2000  # a longer path is artwork, not a table's grid
_MAX_RULE_LENGTH = 1.5  # times the page's longer side; seen in a 10-K printed from a browser
_MAX_STROKE_DRIFT = 0.5  # points that a level or upright stroke may stray from its axis
_MAX_IMAGE_RULE = 1.0  # points: the thickness of an image that is one row of pixels


def find_graphics(drawing: Drawing, frame: Frame) -> Graphics:
    paths, pictures = (
        drawing.of_kind(raw.FPDF_PAGEOBJ_PATH),
        drawing.of_kind(raw.FPDF_PAGEOBJ_IMAGE),
    )
    if not len(paths) and not len(pictures):
        return Graphics()
    bounds = transformed(drawing.bounds, frame.matrix)
    images = {
        _clip(rect, frame): _checksum(handle)
        for rect, handle in zip(_rects(bounds[pictures]), drawing.column(pictures), strict=True)
    }
    thin = ~drawing.broad[paths]
    shapes = paths[~thin]
    thin_lines, rules = _thin_lines(drawing, paths[thin], bounds, frame.matrix)
    counts = drawing.segments[shapes]
    lines, owners = _straight_lines(drawing, shapes, counts, frame.matrix)
    curved = counts > BOX_SEGMENTS
    curved[owners] = False
    order = np.argsort(np.concatenate([rules, shapes[owners]]), kind="stable")
    visible = tuple(rect for rect in images if min(rect.width, rect.height) > 0)
    # Some print drivers draw rules as images.
    printed = [rect for rect in visible if min(rect.width, rect.height) < _MAX_IMAGE_RULE]
    found = np.vstack([np.vstack([thin_lines, lines])[order], *printed])
    # A rule that is longer than the page is a browser's leftover, hidden by a clipping path.
    lengths, longest = _sides(found).max(axis=1), _MAX_RULE_LENGTH * max(frame.width, frame.height)
    return Graphics(
        _rects(found[(lengths > THIN) & (lengths < longest)]),
        _rects(bounds[shapes]),
        visible,
        images,
        tuple(zip(_rects(bounds[shapes[curved]]), counts[curved].tolist(), strict=True)),
    )


def _rects(boxes: Boxes) -> tuple[Rect, ...]:
    return tuple(map(tuple.__new__, repeat(Rect), boxes.tolist()))


def _sides(boxes: Boxes) -> NDArray[np.float64]:
    return boxes[:, 2:] - boxes[:, :2]


def _checksum(image: Any) -> int:
    [size] = native.each(raw.FPDFImageObj_GetImageDataRaw, [image], [None], [c_ulong(0)])
    buffer = create_string_buffer(size)
    native.each(raw.FPDFImageObj_GetImageDataRaw, [image], [buffer], [c_ulong(size)])
    return crc32(buffer)


def _thin_lines(
    drawing: Drawing, paths: NDArray[np.intp], bounds: Boxes, frame: Matrix
) -> tuple[Boxes, NDArray[np.intp]]:
    """Return the rules that some thin paths are, and the path of each.

    One path may strike two words and spare those between them, so its parts are taken singly,
    unless they are dots.
    """
    counts = native.array(raw.FPDFPath_CountSegments, drawing.column(paths))
    chosen = (counts >= _TWO_STROKES) & (counts != BOX_SEGMENTS) & (counts <= _MAX_SEGMENTS)
    if not chosen.any() or not len((found := corners(drawing, paths[chosen], counts[chosen]))[0]):
        return bounds[paths], paths
    points, owners, opens = found
    parts = transformed(enclosing(points, np.flatnonzero(opens)), frame)
    owners = paths[chosen][owners[opens]]
    several = np.bincount(owners)[owners] > 1
    kept = several & ~np.isin(owners, owners[_sides(parts).max(axis=1) <= THIN])
    whole = np.setdiff1d(paths, owners[kept])
    return np.vstack([bounds[whole], parts[kept]]), np.append(whole, owners[kept])


def _straight_lines(
    drawing: Drawing, paths: NDArray[np.intp], counts: NDArray[np.intp], frame: Matrix
) -> tuple[Boxes, NDArray[np.intp]]:
    """Return the rules in some paths, and which of the paths each is in.

    They are the level and upright strokes, or the thin filled parts, of a path with no curves.
    """
    stroked = drawing.stroked[paths]
    chosen = np.flatnonzero((counts <= _MAX_SEGMENTS) & (stroked | (counts > BOX_SEGMENTS)))
    if not len(chosen):
        return np.empty((0, 4)), chosen
    points, owners, opens = corners(drawing, paths[chosen], counts[chosen])
    if not len(points):
        return np.empty((0, 4)), owners
    points, owners = transformed(points, frame), chosen[owners]
    strokes = np.flatnonzero(stroked[owners] & ~opens)
    ends = points[strokes - 1, :2], points[strokes, :2]
    drawn = np.hstack([np.minimum(*ends), np.maximum(*ends)])
    level = _sides(drawn).min(axis=1) <= _MAX_STROKE_DRIFT
    starts = np.flatnonzero(opens)
    parts = enclosing(points, starts)
    thin = ~stroked[owners[starts]] & (_sides(parts).min(axis=1) <= THIN)
    return np.vstack([drawn[level], parts[thin]]), owners[np.append(strokes[level], starts[thin])]


def enclosing(boxes: Boxes, starts: NDArray[np.intp]) -> Boxes:
    """Return the bounds of each stretch of boxes."""
    return np.hstack(
        [np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)]
    )


def corners(
    drawing: Drawing, paths: NDArray[np.intp], counts: NDArray[np.intp]
) -> tuple[Boxes, NDArray[np.intp], NDArray[np.bool_]]:
    """Return the corners of those paths that have no curves, in the page's own space.

    With them come the path that each is in, and whether it opens a part of that path.
    """
    column = drawing.column(paths)
    # Most curved paths show it at once, which saves reading the rest of them.
    straight = np.ones(len(paths), bool)
    if (long := counts > 2 * BOX_SEGMENTS).any():
        _, owners, kinds = _segments(column, BOX_SEGMENTS * long)
        straight[owners[kinds == raw.FPDF_SEGMENT_BEZIERTO]] = False
    segments, owners, kinds = _segments(column, counts * straight)
    straight[owners[kinds == raw.FPDF_SEGMENT_BEZIERTO]] = False
    points = native.outputs(raw.FPDFPathSegment_GetPoint, len(segments), 2, np.float32, segments)
    own = native.structs(raw.FPDFPageObj_GetMatrix, len(paths), 6, column).astype(float)
    points[~np.isfinite(points)] = own[~np.isfinite(own)] = 0
    placed = transformed(np.hstack([points, points]).astype(float), own[owners])
    placed = transformed(placed, drawing.outer(paths)[owners])
    opens = (kinds == raw.FPDF_SEGMENT_MOVETO) | (np.diff(owners, prepend=-1) != 0)
    kept = straight[owners]
    return placed[kept], owners[kept], opens[kept]


def _segments(
    paths: list[Any], counts: NDArray[np.intp]
) -> tuple[list[Any], NDArray[np.intp], NDArray[np.intp]]:
    """Return the first ``counts`` segments of each path, with the path and the kind of each."""
    owners = np.repeat(np.arange(len(paths)), counts)
    places = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    column = map(paths.__getitem__, owners.tolist())
    segments = native.pointers(native.each(raw.FPDFPath_GetPathSegment, column, places.tolist()))
    return segments, owners, native.array(raw.FPDFPathSegment_GetType, segments)


def _clip(rect: Rect, frame: Frame) -> Rect:
    right, bottom = min(rect.right, frame.width), min(rect.bottom, frame.height)
    return Rect(max(rect.left, 0), max(rect.top, 0), right, bottom)
