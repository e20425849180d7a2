"""Render small parts of a page, to see what stands at the places of some characters."""

from collections.abc import Iterator
from ctypes import cast
from dataclasses import dataclass
from math import ceil, floor

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from app.formats.pdf.extract import native
from app.formats.pdf.extract.drawing import Boxes, Drawing, measure, switched_off, transformed
from app.formats.pdf.extract.glyphs import Glyphs
from app.formats.pdf.extract.hidden.surroundings import Flags, Numbers, common

Pixels = NDArray[np.uint8]

# These follow from the size of letters on a screen, and were not fitted.
_SCALE = 2.0  # pixels a point: a full stop in 6-point type still fills most of one
_MAX_SIDE = 4000  # pixels, for a whole page
_BAND_GAP = 24  # pixels between areas that are cheaper to render apart
_MIN_CHANGE = 16  # of 255, in any channel, as in `visibility.blends_in`
_MIN_EDGE = 48  # of 255, across two pixels: the side of a printed stroke, and not paper's grain
_TRIM = 0.15  # of a letter's width, at each side, where its neighbours' ink may reach
_NARROW = 5  # pixels; a narrower letter is not trimmed
_MIN_SHARE = 0.5  # of a letter's box: if its ink is seen across this much, it can be read
_MAX_STACK = 8  # texts, one over another, that are told apart
_STACK_GRID = 4  # pixels a side of the squares in which texts are taken to overlap


@dataclass(frozen=True, slots=True)
class Sight:
    page: pdfium.PdfPage
    drawing: Drawing

    def shows(self, glyphs: Glyphs, chars: Numbers, limits: Boxes) -> Flags:
        """Tell whether the page looks different without each character.

        A character with no ink within its ``limits`` is shown only if most of it is outside them.
        """
        boxes = self._in_pixels(glyphs.ink_boxes(chars))
        level = np.array([pen.angle % 180 == 0 for pen in glyphs.pens])[glyphs.pen_numbers[chars]]
        windows = common(_trimmed(boxes, level), self._in_pixels(limits) + np.array([1, 1, -1, -1]))
        numbers = self.drawing.numbers_of(glyphs.objects[chars])
        shown = np.zeros(len(chars), bool)
        for batch in self._apart(numbers):
            for members, area in self._bands(boxes, np.flatnonzero(np.isin(numbers, batch))):
                whole = self._render(area)
                with switched_off(self.drawing, batch):
                    changed = _changed(whole, self._render(area))
                if changed.any():
                    pairs = (_cut(changed, area, b[members]) for b in (windows, boxes))
                    shown[members] = [
                        window.any() or _share(box) >= _MIN_SHARE
                        for window, box in zip(*pairs, strict=True)
                    ]
        return shown

    def draws(self, paths: Numbers) -> Flags:
        """Tell whether the page looks different without each of some paths."""
        boxes = self._in_pixels(self.drawing.bounds[paths])
        drawn = np.zeros(len(paths), bool)
        for members, area in self._bands(boxes, np.arange(len(paths))):
            whole = self._render(area)
            with switched_off(self.drawing, paths):
                changed = _changed(whole, self._render(area))
            drawn[members] = [box.any() for box in _cut(changed, area, boxes[members])]
        return drawn

    def has_print(self, boxes: Boxes) -> Flags:
        """Tell whether anything but text, such as a scan, shows upright strokes in each box."""
        boxes = self._in_pixels(boxes)
        printed = np.zeros(len(boxes), bool)
        with switched_off(self.drawing, self.drawing.of_kind(raw.FPDF_PAGEOBJ_TEXT)):
            for members, area in self._bands(boxes, np.arange(len(boxes))):
                green = self._render(area)[:, :, 1].astype(np.int16)
                edges = np.abs(green[:, 2:] - green[:, :-2]) >= _MIN_EDGE
                printed[members] = [box.any() for box in _cut(edges, area, boxes[members])]
        return printed

    def _size(self) -> tuple[int, int]:
        left, bottom, right, top = self.page.get_bbox()
        scale = min(_SCALE, _MAX_SIDE / max(right - left, top - bottom))
        return ceil(scale * (right - left)), ceil(scale * (top - bottom))

    def _in_pixels(self, boxes: Boxes) -> Boxes:
        left, bottom, right, top = crop = self.page.get_bbox()
        width, height = self._size()
        across, down = width / (right - left), height / (top - bottom)
        on_page = np.clip(boxes, crop[:2] * 2, crop[2:] * 2)
        return transformed(on_page, (across, 0, 0, -down, -left * across, top * down))

    def _apart(self, numbers: Numbers) -> list[Numbers]:
        """Sort objects into batches in which none overlaps another, so that ink has one owner."""
        distinct = np.unique(numbers)
        squares = np.rint(self._in_pixels(measure(self.drawing, distinct)) / _STACK_GRID)
        width, height = self._size()
        taken = np.zeros((height // _STACK_GRID + 2, width // _STACK_GRID + 2), np.uint8)
        batches: dict[int, list[int]] = {}
        for number, (left, top, right, bottom) in zip(
            distinct.tolist(), squares.astype(int).tolist(), strict=True
        ):
            place = taken[top : max(bottom, top + 1), left : max(right, left + 1)]
            used = int(np.bitwise_or.reduce(place, axis=None))
            free = min(~used & (used + 1), 1 << _MAX_STACK - 1)
            place |= free
            batches.setdefault(free, []).append(number)
        return [np.array(batch) for batch in batches.values()]

    def _bands(self, boxes: Boxes, chosen: Numbers) -> Iterator[tuple[Numbers, tuple[int, ...]]]:
        """Group boxes that are at about one height; each group comes with its bounds."""
        chosen = chosen[np.argsort(boxes[chosen, 1])]
        gaps = boxes[chosen[1:], 1] - np.maximum.accumulate(boxes[chosen[:-1], 3])
        for members in np.split(chosen, np.flatnonzero(gaps > _BAND_GAP) + 1):
            left, top = boxes[members, :2].min(axis=0)
            right, bottom = boxes[members, 2:].max(axis=0)
            yield members, (floor(left) - 1, floor(top) - 1, ceil(right) + 2, ceil(bottom) + 2)

    def _render(self, area: tuple[int, ...]) -> Pixels:
        left, top, right, bottom = area
        pixels = np.full((bottom - top, right - left, 4), 255, np.uint8)
        bitmap = raw.FPDFBitmap_CreateEx(
            right - left, bottom - top, raw.FPDFBitmap_BGRx, pixels.ctypes.data, pixels.strides[0]
        )
        unturned = -self.page.get_rotation() // 90 % 4
        view = bitmap, self.page, -left, -top, *self._size(), unturned, raw.FPDF_ANNOT
        raw.FPDF_RenderPageBitmap(*view)
        if self.page.formenv:
            raw.FPDF_FFLDraw(self.page.formenv, *view)
        raw.FPDFBitmap_Destroy(bitmap)
        return pixels


def lacks_glyph(glyphs: Glyphs, chars: Numbers) -> Flags:
    """Tell whether each character's font is in neither the file nor this machine.

    Rendering then shows nothing, wherever the character is.
    """
    fonts = native.each(raw.FPDFTextObj_GetFont, native.pointers(glyphs.objects[chars].tolist()))
    codes = native.each(
        raw.FPDFText_GetUnicode, native.always(glyphs.text_page), glyphs.indexes[chars].tolist()
    )
    lacking = {}
    for address, code in set(zip(fonts, codes, strict=True)):
        font = cast(address, raw.FPDF_FONT)
        embedded = raw.FPDFFont_GetIsEmbedded(font)
        lacking[address, code] = not (embedded or raw.FPDFFont_GetGlyphPath(font, code, 1))
    return np.array([lacking[key] for key in zip(fonts, codes, strict=True)], bool)


def _trimmed(boxes: Boxes, level: Flags) -> Boxes:
    sides = boxes[:, 2:] - boxes[:, :2]
    trim = np.maximum(_TRIM * sides, 1) * (sides > _NARROW) * np.array([level, ~level]).T
    return np.asarray(boxes + np.hstack([trim, -trim]))


def _changed(before: Pixels, after: Pixels) -> Flags:
    channels = np.maximum(before, after) - np.minimum(before, after) >= _MIN_CHANGE
    return np.asarray(channels.view(np.uint32)[:, :, 0] != 0)


def _cut(pixels: Flags, area: tuple[int, ...], boxes: Boxes) -> Iterator[Flags]:
    moved = boxes - area[:2] * 2
    edges = np.hstack([np.floor(moved[:, :2]), np.ceil(moved[:, 2:])]).clip(0).astype(int)
    return (pixels[top:bottom, left:right] for left, top, right, bottom in edges.tolist())


def _share(inked: Flags) -> float:
    """Return the share of a box's rows that have ink, times that of its columns."""
    return float(inked.any(axis=1).sum() * inked.any(axis=0).sum() / max(inked.size, 1))
