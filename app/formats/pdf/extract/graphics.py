"""Find a page's rules, shapes and images."""

from collections.abc import Iterator
from ctypes import addressof, c_float, c_int, create_string_buffer
from itertools import pairwise
from zlib import crc32

import pypdfium2.raw as raw

from app.formats.pdf.extract import native
from app.formats.pdf.geometry import Frame, Matrix, Rect, compose, transform
from app.formats.pdf.page import Graphics

_THIN = 3.0  # points; a filled box no thicker than this is a rule
_BOX_SEGMENTS = 5  # segments
_MAX_SEGMENTS = 2000  # a longer path is artwork, not a table's grid
_MAX_RULE_LENGTH = 1.5  # times the page's longer side
_MAX_STROKE_DRIFT = 0.5  # points that a level or upright stroke may stray from its axis


def find_graphics(page: int, frame: Frame) -> Graphics:
    rules: list[Rect] = []
    shapes: list[Rect] = []
    images: dict[Rect, int] = {}
    curves: list[tuple[Rect, int]] = []
    bounds = (c_float * 4)()
    slots = [addressof(bounds) + 4 * n for n in range(4)]
    handles = [native.page_object(page, n) for n in range(native.page_count(page))]
    for handle, kind, matrix in _drawn(handles, frame.matrix):
        native.object_bounds(handle, *slots)
        rect = transform(matrix, *bounds)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            images[_clip(rect, frame)] = _checksum(handle)
        elif min(rect.width, rect.height) <= _THIN:
            rules.append(rect)
        else:
            shapes.append(rect)
            segments = native.path_count(handle)
            straight = list(_straight_lines(handle, segments, matrix))
            rules.extend(straight)
            if segments > _BOX_SEGMENTS and not straight:
                curves.append((rect, segments))
    # Some print drivers draw rules as images one pixel high.
    visible = tuple(rect for rect in images if min(rect.width, rect.height) > 0)
    rules.extend(rect for rect in visible if min(rect.width, rect.height) < 1)
    # A rule that is longer than the page is a browser's leftover, hidden by a clipping path.
    longest = _MAX_RULE_LENGTH * max(frame.width, frame.height)
    return Graphics(
        tuple(rule for rule in rules if _THIN < max(rule.width, rule.height) < longest),
        tuple(shapes),
        visible,
        images,
        tuple(curves),
    )


def _drawn(handles: list[int], matrix: Matrix) -> Iterator[tuple[int, int, Matrix]]:
    """Yield paths and images, with the matrix that takes each one's bounds into the frame."""
    for handle in handles:
        kind = native.object_type(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = [native.form_object(handle, n) for n in range(native.form_count(handle))]
            yield from _drawn(inner, compose(_matrix(handle), matrix))
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield handle, kind, matrix


def _checksum(image: int) -> int:
    buffer = create_string_buffer(native.image_data(image, None, 0))
    native.image_data(image, buffer, len(buffer))
    return crc32(buffer)


def _matrix(handle: int) -> Matrix:
    values = (c_float * 6)()
    native.object_matrix(handle, values)
    a, b, c, d, e, f = values
    return a, b, c, d, e, f


def _straight_lines(path: int, count: int, outer: Matrix) -> Iterator[Rect]:
    """Yield the rules in a path: its level and upright strokes, or its thin filled parts."""
    fill, stroked = c_int(), c_int()
    native.path_mode(path, addressof(fill), addressof(stroked))
    if count > _MAX_SEGMENTS or (count <= _BOX_SEGMENTS and not stroked.value):
        return
    for points in _outlines(path, count, compose(_matrix(path), outer)):
        pieces = pairwise(points) if stroked.value else [points]
        for piece in pieces:
            xs, ys = zip(*piece, strict=True)
            rect = Rect(min(xs), min(ys), max(xs), max(ys))
            if min(rect.width, rect.height) <= (_MAX_STROKE_DRIFT if stroked.value else _THIN):
                yield rect


def _outlines(path: int, count: int, matrix: Matrix) -> list[list[tuple[float, float]]]:
    """Return the corners of each part of a path, or nothing if any of it is curved."""
    a, b, c, d, e, f = matrix
    point = (c_float * 2)()
    slot = addressof(point)
    outlines: list[list[tuple[float, float]]] = []
    for n in range(count):
        segment = native.path_segment(path, n)
        kind = native.segment_type(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        native.segment_point(segment, slot, slot + 4)
        x, y = point
        outlines[-1].append((a * x + c * y + e, b * x + d * y + f))
    return outlines


def _clip(rect: Rect, frame: Frame) -> Rect:
    right, bottom = min(rect.right, frame.width), min(rect.bottom, frame.height)
    return Rect(max(rect.left, 0), max(rect.top, 0), right, bottom)
