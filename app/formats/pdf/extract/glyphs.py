"""Fetch a page's characters from PDFium."""

from collections.abc import Mapping
from ctypes import POINTER, c_ushort, cast
from dataclasses import dataclass, field, replace

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from app.formats.pdf.extract import native
from app.formats.pdf.extract.drawing import Boxes, Drawing, transformed
from app.formats.pdf.extract.fonts import Pen, read_pens
from app.formats.pdf.geometry import Matrix

SKEW = 5  # degrees that still count as level: a sheet goes through a scanner less askew than this
_STRIDE = 8  # characters between those that are asked for their object; the fastest on the corpus
_NOT_TEXT = 0xFFFE  # in a page's text: a hyphen at a line's end, or a glyph of code 0
_BLANK = np.zeros(0x10000, bool)
_BLANK[[0x09, 0x0A, 0x0D, 0x20, 0xA0, 0x2002, 0x2003, 0x2009, 0x200B, 0x3000, 0xF020, 0xFEFF]] = 1


@dataclass(frozen=True, slots=True)
class Glyphs:
    """The inked characters of a page, as parallel arrays."""

    text_page: int
    indexes: NDArray[np.intp]  # in PDFium's text page
    codes: NDArray[np.uint32]  # 0 for a glyph that adds nothing to the text
    spaced: NDArray[np.bool_]
    boxes: NDArray[np.float32]  # left, bottom, right, top, in the page's own space
    objects: NDArray[np.intp]  # the address of the text object that draws each
    pen_numbers: NDArray[np.intp]
    pens: list[Pen]
    strays: Mapping[int, Matrix] = field(default_factory=dict)  # by index; see `with_strays_placed`

    def origins(self, chars: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return the x and y on which some of the characters stand, in the page's own space."""
        points = self._measured(raw.FPDFText_GetCharOrigin, chars, [0, 1, 0, 1])
        return points[:, :2]

    def ink_boxes(self, chars: NDArray[np.intp]) -> Boxes:
        """Return the bounds of the ink of some of the characters."""
        return self._measured(raw.FPDFText_GetCharBox, chars, [0, 2, 1, 3])

    def _measured(self, function: object, chars: NDArray[np.intp], order: list[int]) -> Boxes:
        indexes = self.indexes[chars].tolist()
        arguments = native.always(self.text_page), indexes
        boxes = native.outputs(function, len(indexes), max(order) + 1, float, *arguments)[:, order]
        boxes[~np.isfinite(boxes)] = 0
        if self.strays and (rows := [n for n, index in enumerate(indexes) if index in self.strays]):
            boxes[rows] = transformed(
                boxes[rows], np.array([self.strays[indexes[n]] for n in rows])
            )
        return boxes

    def turns(self, default: int) -> int:
        """Return the clockwise quarter turns that make most of the text upright."""
        votes = [0] * 4
        for pen, count in zip(self.pens, np.bincount(self.pen_numbers).tolist(), strict=False):
            if (pen.angle + SKEW) % 90 <= 2 * SKEW:
                votes[(pen.angle + SKEW) // 90 % 4] += count
        return votes.index(max(votes)) if max(votes) > votes[default] else default

    def only(self, kept: NDArray[np.bool_]) -> "Glyphs":
        """Return some of the characters. Words stay apart where others are taken from between."""
        chosen = np.flatnonzero(kept)
        spaced = np.diff(np.cumsum(self.spaced)[chosen], prepend=0) > 0
        return Glyphs(
            self.text_page,
            self.indexes[chosen],
            self.codes[chosen],
            spaced,
            self.boxes[chosen],
            self.objects[chosen],
            self.pen_numbers[chosen],
            self.pens,
            self.strays,
        )


def fetch_glyphs(text_page: int, count: int) -> Glyphs:
    """Return the characters with the codes that PDFium gives them, which `signs` then corrects."""
    codes = _codes(text_page, count)
    blank = _BLANK.take(codes, mode="clip")
    inked = np.flatnonzero(~blank)
    page = native.always(text_page)
    boxes = native.structs(raw.FPDFText_GetLooseCharBox, len(inked), 4, page, inked.tolist())
    boxes[~np.isfinite(boxes)] = 0
    objects = _objects(text_page, inked)
    opens = np.ones(len(inked), bool)
    opens[1:] = objects[1:] != objects[:-1]
    pens, numbers = read_pens(text_page, inked[opens].tolist(), objects[opens].tolist())
    # A line end that PDFium guessed is no space: it also guesses one around a superscript.
    spaced = (blank & (codes != 0x0A))[inked - 1] & (inked > 0)
    pen_numbers = numbers[np.cumsum(opens) - 1]
    boxes[:, 1::2] = boxes[:, :0:-2]  # PDFium gives the top before the bottom
    return Glyphs(text_page, inked, codes[inked], spaced, boxes, objects, pen_numbers, pens)


def with_strays_placed(glyphs: Glyphs, drawing: Drawing) -> Glyphs:
    """Move onto the page the characters that PDFium leaves in the space of their form.

    It does so to those that a file spells out beside their glyph, as Chrome does ligatures and
    many Chinese characters. Their boxes are cut from the bounds of their object.
    """
    if len(drawing.matrices) == 1:
        return glyphs
    numbers = drawing.numbers_of(glyphs.objects)
    inner, places = np.unique(numbers, return_inverse=True)
    chosen = drawing.forms[inner] >= 0
    chosen[chosen] = native.array(raw.FPDFPageObj_CountMarks, drawing.column(inner[chosen])) > 0
    bounds, column = np.full((len(inner), 4), np.nan, np.float32), drawing.column(inner[chosen])
    bounds[chosen] = native.outputs(raw.FPDFPageObj_GetBounds, len(column), 4, np.float32, column)
    own, boxes = bounds[places], glyphs.boxes.copy()
    stray = (boxes[:, 1::2] == own[:, 1::2]).all(axis=1) & (boxes[:, 0] < own[:, 2])
    chars = np.flatnonzero(stray & (boxes[:, 0] >= own[:, 0]))
    matrices = drawing.outer(numbers[chars])
    boxes[chars] = transformed(boxes[chars].astype(float), matrices)
    strays = dict(zip(glyphs.indexes[chars].tolist(), map(tuple, matrices.tolist()), strict=True))
    return replace(glyphs, boxes=boxes, strays=strays)


def _codes(text_page: int, count: int) -> NDArray[np.uint32]:
    """Return the code of every character: in one call, if the page's text has one for each."""
    text = np.zeros(2 * count + 1, np.uint16)
    buffer = cast(text.ctypes.data, POINTER(c_ushort))
    written = raw.FPDFText_GetText(cast(text_page, raw.FPDF_TEXTPAGE), 0, count, buffer)
    codes = text[:count].astype(np.uint32)
    asked = np.flatnonzero(codes == _NOT_TEXT) if written == count + 1 else np.arange(count)
    codes[asked] = native.array(raw.FPDFText_GetUnicode, native.always(text_page), asked.tolist())
    return codes


def _objects(text_page: int, indexes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the text object of each character.

    An object's characters come together, so those between two of the same object are not asked.
    """
    page = native.always(text_page)
    sampled = native.array(raw.FPDFText_GetTextObject, page, indexes[::_STRIDE].tolist())
    objects = np.repeat(sampled, _STRIDE)[: len(indexes)]
    changes = np.ones(len(sampled), bool)
    changes[:-1] = sampled[1:] != sampled[:-1]
    asked = np.repeat(changes, _STRIDE)[: len(indexes)]
    asked[::_STRIDE] = False
    objects[asked] = native.array(raw.FPDFText_GetTextObject, page, indexes[asked].tolist())
    return objects
