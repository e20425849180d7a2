"""List what a page draws, in the order of painting."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_ulong
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from app.formats.pdf.extract import native
from app.formats.pdf.geometry import Matrix, compose

Boxes = NDArray[np.float64]  # a row for each: the least x and y, then the greatest

THIN = 3.0  # points; a filled box no thicker than this, Word's heaviest usual border, is a rule
_IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)


@dataclass(frozen=True, slots=True)
class Drawing:
    """A page's objects as parallel arrays. A form's contents follow it."""

    addresses: NDArray[np.intp]
    handles: list[Any]  # the same, as arguments for `native`
    kinds: NDArray[np.intp]
    forms: NDArray[np.intp]  # the number of the form that each is in, or -1
    matrices: dict[int, Matrix]  # from the space of each form's contents into the page's own
    bounds: Boxes  # in the page's own space; not measured for text or forms
    broad: NDArray[np.bool_]  # whether it is a path that is more than a rule
    # These are known only for the broad paths.
    filled: NDArray[np.bool_]
    stroked: NDArray[np.bool_]
    segments: NDArray[np.intp]

    def of_kind(self, kind: int) -> NDArray[np.intp]:
        return np.flatnonzero(self.kinds == kind)

    def column(self, numbers: NDArray[np.intp]) -> list[Any]:
        return list(map(self.handles.__getitem__, numbers.tolist()))

    def numbers_of(self, addresses: NDArray[np.intp]) -> NDArray[np.intp]:
        order = self.addresses.argsort()
        return order.take(self.addresses[order].searchsorted(addresses), mode="clip")

    def outer(self, numbers: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return the matrix that takes each object's bounds and clip into the page's own space."""
        return _matrices(self.matrices, self.forms[numbers])


def read_drawing(page: int) -> Drawing:
    addresses: list[int] = []
    handles: list[Any] = []
    kinds: list[int] = []
    forms: list[int] = []
    matrices = {-1: _IDENTITY}

    def add(found: list[int], form: int) -> None:
        column = native.pointers(found)
        types = native.each(raw.FPDFPageObj_GetType, column)
        for start, end in _stretches(types):
            addresses.extend(found[start:end])
            handles.extend(column[start:end])
            kinds.extend(types[start:end])
            forms.extend([form] * (end - start))
            if kinds[-1] == raw.FPDF_PAGEOBJ_FORM:
                [matrix] = native.structs(raw.FPDFPageObj_GetMatrix, 1, 6, handles[-1:]).tolist()
                matrices[len(kinds) - 1] = compose(matrix, matrices[form])
                [count] = native.each(raw.FPDFFormObj_CountObjects, handles[-1:])
                inner = native.always(addresses[-1]), map(c_ulong, range(count))
                add(native.each(raw.FPDFFormObj_GetObject, *inner), len(kinds) - 1)

    [total] = native.each(raw.FPDFPage_CountObjects, native.pointers([page]))
    add(native.each(raw.FPDFPage_GetObject, native.always(page), range(total)), -1)
    count = len(kinds)
    drawing = Drawing(
        np.array(addresses, np.intp),
        handles,
        np.array(kinds, np.intp),
        np.array(forms, np.intp),
        matrices,
        np.zeros((count, 4)),
        broad=np.zeros(count, bool),
        filled=np.zeros(count, bool),
        stroked=np.zeros(count, bool),
        segments=np.zeros(count, np.intp),
    )
    _describe_paint(drawing)
    return drawing


def _describe_paint(drawing: Drawing) -> None:
    kinds = drawing.kinds
    painted = np.flatnonzero((kinds != raw.FPDF_PAGEOBJ_TEXT) & (kinds != raw.FPDF_PAGEOBJ_FORM))
    if not len(painted):
        return
    left, low, right, high = (bounds := measure(drawing, painted)).T
    drawing.bounds[painted] = bounds
    broad = np.minimum(right - left, high - low) > THIN
    if len(paths := painted[broad & (kinds[painted] == raw.FPDF_PAGEOBJ_PATH)]):
        column = drawing.column(paths)
        modes = native.outputs(raw.FPDFPath_GetDrawMode, len(paths), 2, np.intc, column)
        drawing.broad[paths] = True
        drawing.filled[paths], drawing.stroked[paths] = modes.T != 0
        drawing.segments[paths] = native.array(raw.FPDFPath_CountSegments, column)


def measure(drawing: Drawing, numbers: NDArray[np.intp]) -> Boxes:
    """Return the bounds of some objects, in the page's own space."""
    column = drawing.column(numbers)
    own = native.outputs(raw.FPDFPageObj_GetBounds, len(column), 4, np.float32, column)
    own[~np.isfinite(own)] = 0
    if len(drawing.matrices) == 1:
        return own.astype(float)
    return transformed(own.astype(float), drawing.outer(numbers))


@contextmanager
def switched_off(drawing: Drawing, numbers: NDArray[np.intp]) -> Iterator[None]:
    """Keep some objects out of what PDFium draws and reads, for a while."""
    column = drawing.column(numbers)
    active = native.outputs(raw.FPDFPageObj_GetIsActive, len(column), 1, np.intc, column)
    native.each(raw.FPDFPageObj_SetIsActive, column, repeat(False))
    try:
        yield
    finally:
        native.each(raw.FPDFPageObj_SetIsActive, column, active[:, 0].tolist())


def transformed(boxes: Boxes, matrices: NDArray[np.float64] | Matrix) -> Boxes:
    """Return the bounds of transformed boxes, given one matrix for all or one for each."""
    a, b, c, d, e, f = matrices if isinstance(matrices, tuple) else matrices.T
    x0, y0, x1, y1 = boxes.T
    x, y, width, height = (x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2
    x, y = a * x + c * y + e, b * x + d * y + f
    across, down = abs(a * width) + abs(c * height), abs(b * width) + abs(d * height)
    return np.array([x - across, y - down, x + across, y + down]).T


def _stretches(kinds: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Cut a list of objects after each form."""
    start = 0
    for _ in range(kinds.count(raw.FPDF_PAGEOBJ_FORM)):
        end = kinds.index(raw.FPDF_PAGEOBJ_FORM, start) + 1
        yield start, end
        start = end
    if start < len(kinds):
        yield start, len(kinds)


def _matrices(matrices: dict[int, Matrix], forms: NDArray[np.intp]) -> NDArray[np.float64]:
    if len(matrices) == 1:
        return np.array([_IDENTITY], float).repeat(len(forms), axis=0)
    table = np.array(list(matrices.values()), float)
    table[~np.isfinite(table)] = 0
    return table[np.searchsorted(list(matrices), forms)]
