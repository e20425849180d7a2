"""Fetch a page's characters from PDFium."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from app.formats.pdf.extract import native
from app.formats.pdf.extract.fonts import Pen, Pens, is_dingbat

SKEW = 5  # degrees that still count as level, as in the text layer of a scan
_BLANKS = (0x09, 0x0A, 0x0D, 0x20, 0xA0, 0x2002, 0x2003, 0x2009, 0x200B, 0x3000, 0xFEFF)
_LINE_END_HYPHENS = (0x02, 0xAD, 0xFFFE)  # PDFium's marks for one, and the soft hyphen


@dataclass(frozen=True, slots=True)
class Glyphs:
    """The inked characters of a page, as parallel arrays."""

    text_page: int
    indexes: NDArray[np.intp]  # in PDFium's text page
    codes: NDArray[np.uint32]
    spaced: NDArray[np.bool_]
    boxes: NDArray[np.float32]  # two corners, in the page's own space
    pen_numbers: NDArray[np.intp]
    pens: list[Pen]
    unmapped: int

    def turns(self, default: int) -> int:
        """Return the clockwise quarter turns that make most of the text upright."""
        votes = [0] * 4
        for pen, count in zip(self.pens, np.bincount(self.pen_numbers).tolist(), strict=False):
            if (pen.angle + SKEW) % 90 <= 2 * SKEW:
                votes[(pen.angle + SKEW) // 90 % 4] += count
        return votes.index(max(votes)) if max(votes) > votes[default] else default

    def mostly_invisible(self) -> bool:
        visible = np.array([pen.visible for pen in self.pens], dtype=bool)[self.pen_numbers]
        return 2 * int(visible.sum()) < len(visible)


def fetch_glyphs(text_page: int, count: int) -> Glyphs:
    codes = np.fromiter(map(native.char_code, repeat(text_page), range(count)), np.uint32, count)
    blank = np.isin(codes, _BLANKS)
    inked = np.flatnonzero(~blank)
    indexes = inked.tolist()
    boxes = np.zeros((len(indexes), 4), np.float32)
    slots = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, 16)
    list(map(native.char_box, repeat(text_page), indexes, slots))
    objects = np.fromiter(map(native.char_object, repeat(text_page), indexes), np.intp)
    unique, firsts, inverse = np.unique(objects, return_index=True, return_inverse=True)
    pens = Pens(text_page)
    numbers = np.array(list(map(pens.number, inked[firsts].tolist(), unique.tolist())), np.intp)
    # A line end that PDFium guessed is no space: it also guesses one around a superscript.
    spaced = (blank & (codes != 0x0A))[inked - 1] & (inked > 0)
    codes = codes[inked]
    codes[np.isin(codes, _LINE_END_HYPHENS)] = ord("-")
    lost = (codes < 0x20) | (codes == 0xFFFD) | (codes > 0x10FFFF)
    # Where a font has no map, PDFium passes the glyph's number off as a character.
    foreign = np.flatnonzero(codes > 0x7E)
    flags = map(native.char_is_unmapped, repeat(text_page), inked[foreign].tolist())
    lost[foreign] |= np.fromiter(flags, np.intp) == 1
    codes[lost] = 0
    pen_numbers = numbers[inverse]
    dingbats = np.array([is_dingbat(pen.style) for pen in pens.numbers], bool)[pen_numbers] & lost
    codes[dingbats] = ord("•")
    found = (inked, codes, spaced, boxes, pen_numbers)
    return Glyphs(text_page, *found, list(pens.numbers), int((lost & ~dingbats).sum()))
