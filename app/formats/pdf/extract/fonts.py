"""Work out the style and direction in which a piece of text is drawn."""

import re
from ctypes import addressof, c_float, c_uint, create_string_buffer
from math import atan2, degrees, hypot
from typing import NamedTuple

import pypdfium2.raw as raw

from app.formats.pdf.extract import native
from app.formats.pdf.page import Style

_SUBSET = re.compile(r"^[A-Z]{6}\+")
_BOLD = re.compile(r"(?i:bold|black|heavy|demi|-medi(?!um))|^(?:CM|SF)(?:SS)?BX|[-,.](?:Bd?|BI)\b")
_REGULAR = re.compile(r"(?i)regu|roman|light|book|normal|song|sun|kai|hei|arial|cm[a-z]+\d")
_ITALIC = re.compile(r"(?i:ital|obli)|-\w*It$|^(?:CM|SF)(?:BX)?TI")
_MONO = re.compile(
    r"(?i)courier|mono(?!type)|consol|menlo|monaco|typewriter|code(?:pro|-|$)|nimbusmon"
    r"|^(?:cm|sf|tx)tt|lettergothic"
)
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18

_MIN_SHEAR = 0.15  # the sine of the slant from which a plain face counts as italic


class Pen(NamedTuple):
    style: Style
    angle: int  # degrees anticlockwise in the page's own space
    visible: bool


def face(name: str, flags: int, weight: int) -> Style:
    """Return the style that a font's name and descriptor state. The name is trusted more."""
    name = _SUBSET.sub("", name)
    # PDFium derives the weight from a stem width that many producers make up.
    heavy = (weight >= 600 or flags & _BOLD_FLAG) and not _REGULAR.search(name)
    italic = _ITALIC.search(name) or flags & _ITALIC_FLAG
    return Style(name, 0, bool(_BOLD.search(name) or heavy), bool(italic), bool(_MONO.search(name)))


def is_dingbat(style: Style) -> bool:
    """Tell whether the font holds only bullets and ornaments."""
    return "ding" in style.font.lower()


class Pens:
    """The pens of one page, numbered in order of first use."""

    def __init__(self, text_page: int) -> None:
        self._text_page = text_page
        self._matrix = (c_float * 6)()
        self._colour = (c_uint * 4)()
        self._channels = [addressof(self._colour) + 4 * n for n in range(4)]
        self._seen: dict[tuple[int, int, float, bytes, bytes], int] = {}
        self.numbers: dict[Pen, int] = {}

    def number(self, index: int, text_object: int) -> int:
        """Return the pen number of the character at ``index``, which is in ``text_object``."""
        native.char_matrix(self._text_page, index, self._matrix)
        native.object_fill(text_object, *self._channels)
        font, mode = native.text_font(text_object), native.text_render_mode(text_object)
        size = native.char_size(self._text_page, index)
        key = (font, mode, size, bytes(self._matrix)[:16], bytes(self._colour))
        if key not in self._seen:
            pen = self._pen(font, mode, size)
            self._seen[key] = self.numbers.setdefault(pen, len(self.numbers))
        return self._seen[key]

    def _pen(self, font: int, mode: int, size: float) -> Pen:
        buffer = create_string_buffer(256)
        native.font_name(font, buffer, len(buffer))
        name = buffer.value.decode("latin-1")
        style = face(name, max(native.font_flags(font), 0), native.font_weight(font))
        a, b, c, d = (value if size >= 0 else -value for value in self._matrix[:4])
        length = hypot(a, b) or 1.0
        red, green, blue, _ = self._colour
        style = style._replace(
            # The nominal size is often 1, with the real one in the matrix.
            size=round(abs(size * (a * d - b * c)) / length, 1),
            # Chinese fonts have no bold or italic, so writers stroke or shear the plain face.
            bold=style.bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
            italic=style.italic or abs(a * c + b * d) > _MIN_SHEAR * length * hypot(c, d),
            colour=red << 16 | green << 8 | blue,
        )
        return Pen(
            style, round(degrees(atan2(b, a))) % 360, mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE
        )
