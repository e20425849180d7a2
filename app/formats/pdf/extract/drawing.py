"""List what a page draws, in the order of painting."""

from collections.abc import Iterator, Sequence
from ctypes import c_ulong
from dataclasses import dataclass
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from app.formats.pdf.extract import native
from app.formats.pdf.geometry import Matrix, compose

Boxes = NDArray[np.float64]  # a row for each: the least x and y, then the greatest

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

    def of_kind(self, kind: int) -> NDArray[np.intp]:
        return np.flatnonzero(self.kinds == kind)

    def column(self, numbers: NDArray[np.intp]) -> list[Any]:
        return list(map(self.handles.__getitem__, numbers.tolist()))

    def numbers_of(self, addresses: NDArray[np.intp]) -> NDArray[np.intp]:
        order = np.argsort(self.addresses)
        return order.take(np.searchsorted(self.addresses[order], addresses), mode="clip")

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
    arrays = (np.array(values, np.intp) for values in (kinds, forms))
    drawing = Drawing(
        np.array(addresses, np.intp), handles, *arrays, matrices, np.zeros((len(kinds), 4))
    )
    is_text = (drawing.kinds == raw.FPDF_PAGEOBJ_TEXT) | (drawing.kinds == raw.FPDF_PAGEOBJ_FORM)
    if len(painted := np.flatnonzero(~is_text)):
        drawing.bounds[painted] = measure(drawing, painted)
    return drawing


def measure(drawing: Drawing, numbers: NDArray[np.intp]) -> Boxes:
    """Return the bounds of some objects, in the page's own space."""
    column = drawing.column(numbers)
    own = native.outputs(raw.FPDFPageObj_GetBounds, len(column), 4, np.float32, column)
    own[~np.isfinite(own)] = 0
    return transformed(own.astype(float), drawing.outer(numbers))


def transformed(boxes: Boxes, matrices: NDArray[np.float64] | Matrix) -> Boxes:
    """Return the bounds of transformed boxes, given one matrix for all or one for each."""
    a, b, c, d, e, f = np.transpose(matrices)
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
    table = np.array(list(matrices.values()), float)
    table[~np.isfinite(table)] = 0
    return table[np.searchsorted(list(matrices), forms)]
