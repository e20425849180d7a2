"""Give each glyph the character that it shows, or UNKNOWN where its font does not say."""

import re
import unicodedata
from ctypes import cast
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from app.document.spans import UNKNOWN
from app.document.symbols import as_drawn, is_symbol_font, without_font
from app.formats.pdf.extract import native
from app.formats.pdf.extract.drawing import Drawing
from app.formats.pdf.extract.fonts import face_of
from app.formats.pdf.extract.glyphs import Glyphs
from app.formats.pdf.extract.tex_fonts import tex_signs
from app.formats.pdf.extract.unmapped import find_numbered, find_unmapped

_LINE_END_HYPHENS = "\x02\xad\ufffe"  # PDFium's marks for one, and the soft hyphen
_NEGATION = 0x0338  # TeX draws this stroke first, and then the sign that it negates
_PRIVATE = range(0xE000, 0xF900)
_WINDOWS_OFFSET = 0xF000  # from a position in a symbol font to its private character
_PRIVATE_PLANES = 0xF0000
_ADOBE_PIECES = range(0xF8E5, 0xF8FF)  # of tall brackets, which any maths font may have
# A tall bracket is built from pieces. Its top one stands for it.
_PIECES = dict(zip("⎛⎞⎡⎤⎧⎫⌠", "()[]{}∫", strict=True)) | dict.fromkeys("⎜⎝⎟⎠⎢⎣⎥⎦⎨⎩⎪⎬⎭⎮⌡", "\0")
# Signs that only ever decorate. Ticks, boxes, figures and the signs of mathematics say something.
_ORNAMENT = re.compile("[♠-♦☛☞❍⬧⧫⬩⬪◉◎◊◈⊙⦿★✙-❖❥-❧➔➘-➾⮘-⮟⇨🙐-🙯🞀-🟿]")
# LibreOffice draws a missing Symbol or Wingdings in OpenSymbol, and keeps the position as the
# character. OpenSymbol has no letters, and ordinary fonts have all these other signs.
_STAND_IN = re.compile("(?i)(?:open|star)symbol")
_STOOD_IN_FOR = re.compile("[A-Za-z¡-¨ª«²-´¶-¿À-ÖØ-öø-þ]")
# Symbol's own widths, at the positions where Wingdings too has a sign in use.
_GREEK_WIDTHS = {
    **dict.fromkeys("lopr", 0.549),
    **{"m": 0.576, "n": 0.521, "q": 0.521, "u": 0.576, "v": 0.713, "w": 0.686, "x": 0.493},
    **{"F": 0.763, "J": 0.631, "K": 0.722, "L": 0.686, "O": 0.722, "P": 0.768, "R": 0.556},
}
_SAME_WIDTH = 0.015  # of the type size: less than lies between Π and OpenSymbol's tick
_MATHS_FONTS = ("Symbol", "MT Extra")
_MAX_SPACE = 0.4  # of the type size: a typed space is about 0.28
_BULLET_REACH = 4  # times the type size, from a bullet to its words: Word's tab is half an inch


def revive_signs(glyphs: Glyphs, drawing: Drawing) -> bool:
    """Give a width to the lone signs of a missing symbol font, and tell whether there were any.

    PDFium leaves out a text object that has none. A stroke gives it one.
    """
    unread = drawing.kinds == raw.FPDF_PAGEOBJ_TEXT
    unread[drawing.numbers_of(glyphs.objects)] = False
    numbers = np.flatnonzero(unread)
    fonts = native.each(raw.FPDFTextObj_GetFont, drawing.column(numbers))
    missing = {font for font in set(fonts) if _is_missing_symbol_font(font)}
    revived = False
    for address, font in zip(drawing.addresses[numbers].tolist(), fonts, strict=True):
        if font in missing:
            handle = cast(address, raw.FPDF_PAGEOBJECT)
            if raw.FPDFTextObj_GetTextRenderMode(handle) == raw.FPDF_TEXTRENDERMODE_FILL:
                raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_STROKE)
                raw.FPDFPageObj_SetStrokeWidth(handle, 1)
                raw.FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, 0)  # which measures it
                revived = True
    return revived


def _is_missing_symbol_font(font: int) -> bool:
    embedded = raw.FPDFFont_GetIsEmbedded(cast(font, raw.FPDF_FONT))
    return not embedded and _has_own_signs(face_of(font).font)


def with_signs_named(glyphs: Glyphs, document: pdfium.PdfDocument) -> Glyphs:
    """Return the glyphs with the characters that they show."""
    codes = glyphs.codes.copy()
    fonts = [pen.style.font for pen in glyphs.pens]
    special = np.array(list(map(_has_own_signs, fonts)))[glyphs.pen_numbers]
    unmapped = find_unmapped(glyphs, special)
    odd = (codes < 0x20) | (codes == 0xAD) | (codes >= _PRIVATE.start) & (codes < _PRIVATE.stop)
    odd |= special | unmapped | (codes >= 0xFFFD)
    if len(chars := np.flatnonzero(odd)):
        numbered = find_numbered(glyphs, unmapped, document)
        facts = (a[chars].tolist() for a in (codes, glyphs.pen_numbers, unmapped, numbered))
        codes[chars] = [
            ord(UNKNOWN if is_numbered else _sign(code, fonts[pen], is_unmapped))
            for code, pen, is_unmapped, is_numbered in zip(*facts, strict=True)
        ]
        _name_private(glyphs, codes, chars)
        codes[_empty(glyphs, codes)] = 0
        _name_bullets(glyphs, codes, chars)
        _name_minus_signs(glyphs, codes, chars)
    for n in np.flatnonzero(codes[:-1] == _NEGATION).tolist():
        if len(negated := unicodedata.normalize("NFC", chr(codes[n + 1]) + chr(_NEGATION))) == 1:
            codes[n : n + 2] = 0, ord(negated)
    return replace(glyphs, codes=codes)


@lru_cache(maxsize=1024)
def _has_own_signs(font: str) -> bool:
    return is_symbol_font(font) or bool(tex_signs(font) or _STAND_IN.match(font))


@lru_cache(maxsize=4096)
def _sign(code: int, font: str, unmapped: bool) -> str:
    """Return what a glyph shows. If ``unmapped``, its code is its position in the font."""
    if (unmapped or not code) and code < len(signs := tex_signs(font)):
        return signs[code].replace(" ", "\0")
    if code >= _PRIVATE_PLANES:
        return UNKNOWN
    sign = chr(code)
    if _STAND_IN.match(font) and not unmapped and _STOOD_IN_FOR.match(sign):
        return chr(_WINDOWS_OFFSET + code)
    if unmapped and is_symbol_font(font) and 0x20 < code <= 0xFF:
        sign = chr(_WINDOWS_OFFSET + code)
    elif unmapped and not 0x20 < code < 0x7F:
        return UNKNOWN
    elif sign in _LINE_END_HYPHENS and not (sign == "\xad" and is_symbol_font(font)):
        return "-"
    sign = as_drawn(sign, "Symbol" if code in _ADOBE_PIECES else font, decoded=True)
    return UNKNOWN if sign < " " else _PIECES.get(sign, sign)


def _name_private(glyphs: Glyphs, codes: NDArray[np.uint32], chars: NDArray[np.intp]) -> None:
    """Name the private characters of fonts whose names say nothing, by position and width."""
    for n in chars[(codes[chars] >= _PRIVATE.start) & (codes[chars] < _PRIVATE.stop)].tolist():
        private = chr(codes[n])
        sign = without_font(private)
        if sign == UNKNOWN and (width := _GREEK_WIDTHS.get(chr(codes[n] & 0xFF))):
            size = glyphs.pens[glyphs.pen_numbers[n]].style.size
            if abs(glyphs.boxes[n, 2] - glyphs.boxes[n, 0] - width * size) < _SAME_WIDTH * size:
                sign = as_drawn(private, "Symbol")
        if sign == UNKNOWN and not _opens_line(glyphs, n):
            sign = without_font(private + "".join(map(chr, codes[n + 1 : n + 2].tolist())))[0]
        codes[n] = ord(UNKNOWN if ord(sign) in _PRIVATE else sign)


def _empty(glyphs: Glyphs, codes: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Return the NULs that draw nothing. In an embedded font, one may be any glyph."""
    nuls = np.flatnonzero((glyphs.codes == 0) & (codes == ord(UNKNOWN)))
    fonts = native.each(raw.FPDFTextObj_GetFont, native.pointers(glyphs.objects[nuls].tolist()))
    return nuls.compress(native.array(raw.FPDFFont_GetIsEmbedded, native.pointers(fonts)) != 1)


def _name_bullets(glyphs: Glyphs, codes: NDArray[np.uint32], chars: NDArray[np.intp]) -> None:
    """Make a bullet of each ornament that opens a line of words.

    So too of a picture font's unknown sign, unless others open lines in the same list: those may
    be ticked and empty boxes.
    """
    unknown: dict[tuple[int, int], list[int]] = {}
    for n in chars[codes[chars] > 0x7F].tolist():
        sign, pen = chr(codes[n]), int(glyphs.pen_numbers[n])
        if _ORNAMENT.match(sign) and _opens_line(glyphs, n):
            codes[n] = ord("•")
        elif sign == UNKNOWN and _may_be_bullet(glyphs, n) and _opens_line(glyphs, n):
            unknown.setdefault((pen, round(glyphs.boxes[n, 0])), []).append(n)
    for opening in unknown.values():
        if len(set(glyphs.codes[opening].tolist())) == 1:
            codes[opening] = ord("•")


def _name_minus_signs(glyphs: Glyphs, codes: NDArray[np.uint32], chars: NDArray[np.intp]) -> None:
    """Keep a symbol font's minus from being a bullet, where a figure follows it and not a tab."""
    for n in chars[codes[chars] == ord("-")].tolist():
        style = glyphs.pens[glyphs.pen_numbers[n]].style
        if is_symbol_font(style.font) and _opens_line(glyphs, n) and chr(codes[n + 1]).isdecimal():
            gap = glyphs.boxes[n + 1, 0] - glyphs.boxes[n, 2]
            codes[n] = ord("−" if gap < _MAX_SPACE * style.size else "-")


def _may_be_bullet(glyphs: Glyphs, n: int) -> bool:
    font = glyphs.pens[glyphs.pen_numbers[n]].style.font
    if is_picture_font(font) or _STAND_IN.match(font):
        return True
    return int(glyphs.codes[n]) in _PRIVATE and not is_symbol_font(font)


def is_picture_font(font: str) -> bool:
    """Tell whether a font holds icons and ornaments, and not letters or mathematics."""
    return as_drawn("\uf061", font) not in ("\uf061", *(as_drawn("a", f) for f in _MATHS_FONTS))


def _opens_line(glyphs: Glyphs, n: int) -> bool:
    """Tell whether words in another font follow a glyph closely, and none lead up to it."""
    if n == len(glyphs.codes) - 1:
        return False
    (_, low, right, high), (start, *_) = glyphs.boxes[n : n + 2].tolist()
    reach = _BULLET_REACH * (high - low)

    def is_level(other: int) -> bool:
        return bool(low < glyphs.boxes[other, 1::2].mean() < high)

    led_up_to = n > 0 and is_level(n - 1) and 0 < right - glyphs.boxes[n - 1, 2] < reach
    followed = is_level(n + 1) and -reach < start - right < reach
    return followed and not led_up_to and glyphs.pen_numbers[n + 1] != glyphs.pen_numbers[n]
