"""Find what lies under and over a page's characters, what clips them, and their layers."""

from collections.abc import Iterator
from ctypes import c_ulong, create_string_buffer
from dataclasses import dataclass

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from app.document.visibility import WHITE, blends_in
from app.formats.pdf.extract import native
from app.formats.pdf.extract.drawing import THIN, Boxes, Drawing, transformed
from app.formats.pdf.extract.glyphs import Glyphs
from app.formats.pdf.extract.graphics import BOX_SEGMENTS, corners, enclosing

Numbers = NDArray[np.intp]
Flags = NDArray[np.bool_]

NOTHING = -1
_OPAQUE = 224  # of 255: black text shows through anything fainter by twice what `blends_in` asks
_MAX_SCRIBBLE = 8  # widths of a broad pen across what it draws; any more is a frame or a graph
_CHUNK = 256  # boxes that are compared with the characters at once, which bounds the memory
_EVERYWHERE = (-np.inf, -np.inf, np.inf, np.inf)
_LAYER_TAG = "OC\0".encode("utf-16-le")


@dataclass(frozen=True, slots=True)
class Patches:
    """Areas of paint, as parallel arrays in the order of painting."""

    boxes: Boxes
    numbers: Numbers  # of their objects in the drawing
    colours: Numbers  # 0xRRGGBB, or NOTHING for a picture or a shading
    solid: Flags  # whether the paint is known to fill the box


_NO_PATCHES = Patches(np.empty((0, 4)), np.empty(0, int), np.empty(0, int), np.empty(0, bool))


def path_patches(drawing: Drawing) -> Patches:
    """Return the opaque fills, part by part, and the strokes that are as broad as letters."""
    kept = drawing.filled.copy()
    if len(stroked := np.flatnonzero(drawing.stroked & ~kept)):
        widths, boxes = _stroke_widths(drawing, stroked), drawing.bounds[stroked]
        across = (boxes[:, 2:] - boxes[:, :2]).min(axis=1)
        kept[stroked] = (widths > THIN) & (across < _MAX_SCRIBBLE * widths)
    if not len(paths := np.flatnonzero(kept)):
        return _NO_PATCHES
    column = drawing.column(paths)
    paint = native.outputs(raw.FPDFPageObj_GetFillColor, len(paths), 4, np.intc, column)
    opaque = (paint[:, 3] >= _OPAQUE) | ~drawing.filled[paths]
    paths, paint = paths[opaque], paint[opaque]
    filled, counts = drawing.filled[paths], drawing.segments[paths]
    solid = filled & (counts <= BOX_SEGMENTS)
    solid &= native.array(raw.FPDFPageObj_HasTransparency, drawing.column(paths)) == 0
    boxes, owners = _parts(drawing, paths, counts * filled)
    colours = paint[:, :3] @ np.array([1 << 16, 1 << 8, 1])
    return Patches(boxes, paths[owners], colours[owners], solid[owners])


def picture_patches(drawing: Drawing) -> Patches:
    kinds = drawing.kinds
    pictures = (kinds == raw.FPDF_PAGEOBJ_IMAGE) | (kinds == raw.FPDF_PAGEOBJ_SHADING)
    if not (count := len(numbers := np.flatnonzero(pictures))):
        return _NO_PATCHES
    return Patches(drawing.bounds[numbers], numbers, np.full(count, NOTHING), np.zeros(count, bool))


def _stroke_widths(drawing: Drawing, paths: Numbers) -> NDArray[np.float64]:
    column = drawing.column(paths)
    widths = native.structs(raw.FPDFPageObj_GetStrokeWidth, len(paths), 1, column)[:, 0]
    own = native.structs(raw.FPDFPageObj_GetMatrix, len(paths), 6, column)
    outer = drawing.outer(paths)
    scales = np.hypot(own[:, 0], own[:, 1], dtype=float) * np.hypot(outer[:, 0], outer[:, 1])
    return np.asarray(widths * scales)


def _parts(drawing: Drawing, paths: Numbers, counts: Numbers) -> tuple[Boxes, Numbers]:
    """Return the boxes that paths may fill, and the path of each. One path can be a whole grid."""
    compound = np.flatnonzero(counts >= 2 * BOX_SEGMENTS)
    found = corners(drawing, paths[compound], counts[compound]) if len(compound) else None
    if not (found and len(found[0])):
        return drawing.bounds[paths], np.arange(len(paths))
    points, owners, opens = found
    boxes, owners = enclosing(points, np.flatnonzero(opens)), compound[owners[opens]]
    whole = np.ones(len(paths), bool)
    whole[owners] = False
    boxes = np.vstack([boxes, drawing.bounds[paths[whole]]])
    owners = np.append(owners, np.flatnonzero(whole))
    order = np.argsort(owners, kind="stable")
    order = order[(boxes[order, 2:] - boxes[order, :2]).min(axis=1) > THIN]
    return boxes[order], owners[order]


def around(patches: Patches, points: Boxes, numbers: Numbers) -> tuple[Numbers, Numbers]:
    """Return the top patch under each point, and the smallest one over it, or NOTHING.

    ``numbers`` are those of the objects that draw the points. The smallest is the likeliest to
    hide it: a white-out, and not the page's frame.
    """
    under, over = np.full(len(points), NOTHING), np.full(len(points), NOTHING)
    if not len(patches.boxes):
        return under, over
    by_size = (patches.boxes[:, :2] - patches.boxes[:, 2:]).prod(axis=1).argsort()[::-1]
    for rank, point in _inside(patches.boxes[by_size], points):
        later = patches.numbers[by_size[rank]] > numbers[point]
        np.maximum.at(over, point[later], rank[later])
        np.maximum.at(under, point[~later], by_size[rank[~later]])
    return under, np.append(by_size, NOTHING)[over]


def _inside(boxes: Boxes, points: Boxes) -> Iterator[tuple[Numbers, Numbers]]:
    """Yield, a batch at a time, the numbers of each box and of each point in it."""
    order = points[:, 1].argsort(kind="stable")
    xs, ys = points[:, 0][order], points[:, 1][order]
    for first in range(0, len(boxes), _CHUNK):
        left, low, right, high = boxes[first : first + _CHUNK].T
        starts = np.searchsorted(ys, low)
        counts = np.maximum(np.searchsorted(ys, high) - starts, 0)
        box = np.repeat(np.arange(len(counts)), counts)
        point = np.arange(len(box)) + (starts + counts - np.cumsum(counts))[box]
        held = (left[box] <= xs[point]) & (xs[point] <= right[box])
        yield box[held] + first, order[point[held]]


def is_in(points: Boxes, boxes: Boxes) -> Flags:
    """Tell whether each point is in its own box, or in the only one."""
    x, y = points.T
    left, low, right, high = boxes.T
    return np.asarray((left <= x) & (x <= right) & (low <= y) & (y <= high))


def blending(glyphs: Glyphs, backgrounds: Numbers) -> Flags:
    """Tell whether each character has the colour of its background."""
    lost = np.zeros(len(backgrounds), bool)
    inks = {pen.style.colour for pen in glyphs.pens}
    for background in set(backgrounds.tolist()):
        if similar := {ink for ink in inks if blends_in(ink, background)}:
            pens = np.array([pen.style.colour in similar for pen in glyphs.pens])
            lost |= pens[glyphs.pen_numbers] & (backgrounds == background)
    return lost


def in_white(glyphs: Glyphs) -> Flags:
    return np.array([blends_in(pen.style.colour, WHITE) for pen in glyphs.pens])[glyphs.pen_numbers]


def clips(drawing: Drawing) -> Boxes | None:
    """Return the box that each text object is clipped to, or None if none is clipped.

    PDFium has already dropped every plain clip that holds all of its object.
    """
    kinds = drawing.kinds
    numbers = np.flatnonzero((kinds == raw.FPDF_PAGEOBJ_TEXT) | (kinds == raw.FPDF_PAGEOBJ_FORM))
    found = native.pointers(native.each(raw.FPDFPageObj_GetClipPath, drawing.column(numbers)))
    counts = native.array(raw.FPDFClipPath_CountPaths, found)
    if not (counts > 0).any():
        return None
    boxes = np.tile(_EVERYWHERE, (len(kinds) + 1, 1))  # the last is for the page itself
    for depth in range(counts.max()):
        chosen = np.flatnonzero(counts > depth)
        own = _path_bounds([found[n] for n in chosen.tolist()], depth)
        clipped = numbers[chosen]
        boxes[clipped] = common(boxes[clipped], transformed(own, drawing.outer(clipped)))
    for form in drawing.of_kind(raw.FPDF_PAGEOBJ_FORM).tolist():
        boxes[form] = common(boxes[form], boxes[drawing.forms[form]])
    return common(boxes[:-1], boxes[drawing.forms])


def common(a: Boxes, b: Boxes) -> Boxes:
    """Return what boxes share; where that is nothing, a box that is inside out."""
    low, high = np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:])
    return np.concatenate([low, high], axis=-1)


def _path_bounds(found: list[object], depth: int) -> Boxes:
    """Return the bounds of one path of each clip. Objects share paths, so each is read once."""
    place = [depth] * len(found)
    firsts = native.each(raw.FPDFClipPath_GetPathSegment, found, place, [0] * len(found))
    bounds = {}
    for first, clip in dict(zip(firsts, found, strict=True)).items():
        [count] = native.each(raw.FPDFClipPath_CountPathSegments, [clip], [depth])
        arguments = [clip] * count, [depth] * count, range(count)
        segments = native.pointers(native.each(raw.FPDFClipPath_GetPathSegment, *arguments))
        points = native.outputs(raw.FPDFPathSegment_GetPoint, len(segments), 2, "f", segments)
        xs, ys = points.T.tolist() if segments else ([0], [0])
        bounds[first] = min(xs), min(ys), max(xs), max(ys)
    boxes = np.array(list(map(bounds.__getitem__, firsts)), float)
    boxes[~np.isfinite(boxes)] = 0
    return boxes


def layers(drawing: Drawing) -> Numbers:
    """Return for each object a number that it shares with those that are shown or hidden with it.

    It is 0 for an object on no layer. PDFium does not say which layers are on, nor which layer a
    form is on, so every form counts as one.
    """
    found = drawing.forms + 1
    texts = drawing.of_kind(raw.FPDF_PAGEOBJ_TEXT)
    counts = native.array(raw.FPDFPageObj_CountMarks, drawing.column(texts))
    for depth in range(counts.max(initial=0)):
        marked = texts[counts > depth]
        place = [c_ulong(depth)] * len(marked)
        marks = native.each(raw.FPDFPageObj_GetMark, drawing.column(marked), place)
        if tagged := _layer_marks(list(set(marks))):
            own = np.isin(marks, tagged)
            found[marked[own]] = np.array(marks)[own]
    return found


def _layer_marks(marks: list[int]) -> list[int]:
    """Return the marks that put content on a layer. Most others tag a paragraph."""
    name, size = create_string_buffer(len(_LAYER_TAG)), c_ulong(len(_LAYER_TAG))
    unread = native.pointers(marks), [None] * len(marks), [c_ulong(0)] * len(marks)
    sizes = native.outputs(raw.FPDFPageObjMark_GetName, len(marks), 1, c_ulong, *unread)[:, 0]
    tagged = []
    for n in np.flatnonzero(sizes == size.value).tolist():
        native.outputs(raw.FPDFPageObjMark_GetName, 1, 1, c_ulong, [unread[0][n]], [name], [size])
        if name.raw == _LAYER_TAG:
            tagged.append(marks[n])
    return tagged
