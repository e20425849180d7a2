"""Give each glyph the character that it shows, or UNKNOWN where its font does not say."""

import re
import unicodedata
from ctypes import c_float, c_uint32, cast
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from app.document.spans import UNKNOWN
from app.document.symbols import as_drawn, is_symbol_font, without_font
from app.formats.pdf.extract import native
from app.formats.pdf.extract.glyphs import Glyphs
from app.formats.pdf.extract.tex_fonts import tex_signs

_LINE_END_HYPHENS = "\x02\xad\ufffe"  # PDFium's marks for one, and the soft hyphen
_NEGATION = 0x0338  # TeX draws this stroke first, and then the sign that it negates
_PRIVATE = range(0xE000, 0xF900)
_PRIVATE_PLANES = 0xF0000
_ADOBE_PIECES = range(0xF8E5, 0xF8FF)  # of tall brackets, which any maths font may have
# A tall bracket is built from pieces. Its top one stands for it.
_PIECES = dict(zip("⎛⎞⎡⎤⎧⎫⌠", "()[]{}∫", strict=True)) | dict.fromkeys("⎜⎝⎟⎠⎢⎣⎥⎦⎨⎩⎪⎬⎭⎮⌡", "\0")
# Signs that only ever decorate. Ticks, boxes, figures and the signs of mathematics say something.
_ORNAMENT = re.compile("[♠-♦☛☞❍⬧⧫⬩⬪◉◎◊◈⊙⦿★✙-❖❥-❧➔➘-➾⮘-⮟⇨🙐-🙯🞀-🟿]")
_BULLET_REACH = 4  # times the type size, from a bullet to its words: Word's tab is half an inch


def with_signs_named(glyphs: Glyphs, document: pdfium.PdfDocument) -> Glyphs:
    codes = glyphs.codes.copy()
    fonts = [pen.style.font for pen in glyphs.pens]
    special = np.array(list(map(_has_own_signs, fonts)))[glyphs.pen_numbers]
    unmapped = _unmapped(glyphs, special)
    odd = (codes < 0x20) | (codes == 0xAD) | (codes >= _PRIVATE.start) & (codes < _PRIVATE.stop)
    odd |= special | unmapped | (codes >= 0xFFFD)
    if len(chars := np.flatnonzero(odd)):
        numbered = _numbered(glyphs, unmapped, document)
        facts = (a[chars].tolist() for a in (codes, glyphs.pen_numbers, unmapped, numbered))
        codes[chars] = [
            ord(UNKNOWN if is_numbered else _sign(code, fonts[pen], is_unmapped))
            for code, pen, is_unmapped, is_numbered in zip(*facts, strict=True)
        ]
        _name_private(codes, chars)
        codes[_empty(glyphs, codes)] = 0
        _name_bullets(glyphs, codes, chars)
    for n in np.flatnonzero(codes[:-1] == _NEGATION).tolist():
        if len(negated := unicodedata.normalize("NFC", chr(codes[n + 1]) + chr(_NEGATION))) == 1:
            codes[n : n + 2] = ord(negated), 0
    return replace(glyphs, codes=codes)


@lru_cache(maxsize=1024)
def _has_own_signs(font: str) -> bool:
    return is_symbol_font(font) or bool(tex_signs(font))


@lru_cache(maxsize=4096)
def _sign(code: int, font: str, unmapped: bool) -> str:
    """Return what a glyph shows. If ``unmapped``, its code is its position in the font."""
    if (unmapped or not code) and code < len(signs := tex_signs(font)):
        return signs[code].replace(" ", "\0")
    if code >= _PRIVATE_PLANES:
        return UNKNOWN
    sign = chr(code)
    if unmapped and is_symbol_font(font) and 0x20 < code <= 0xFF:
        sign = chr(0xF000 + code)
    elif unmapped and not 0x20 < code < 0x7F:
        return UNKNOWN
    elif sign in _LINE_END_HYPHENS and not (sign == "\xad" and is_symbol_font(font)):
        return "-"
    sign = as_drawn(sign, "Symbol" if code in _ADOBE_PIECES else font, decoded=True)
    return UNKNOWN if sign < " " else _PIECES.get(sign, sign)


def _name_private(codes: NDArray[np.uint32], chars: NDArray[np.intp]) -> None:
    """Name the private characters of fonts whose names say nothing, by what follows each."""
    left = chars[(codes[chars] >= _PRIVATE.start) & (codes[chars] < _PRIVATE.stop)].tolist()
    texts = ["".join(map(chr, codes[n : n + 2].tolist())) for n in left]
    signs = (ord(without_font(text)[0]) for text in texts)
    codes[left] = [ord(UNKNOWN) if sign in _PRIVATE else sign for sign in signs]


def _unmapped(glyphs: Glyphs, special: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Tell which glyphs have no character, so that PDFium passes their position off as one.

    Plain ASCII is asked about only in a pen that gives cause: asking costs as much as reading.
    """
    unmapped = np.zeros(len(special), bool)

    def ask(chosen: NDArray[np.bool_]) -> None:
        arguments = native.always(glyphs.text_page), glyphs.indexes[chosen].tolist()
        unmapped[chosen] = native.array(raw.FPDFText_HasUnicodeMapError, *arguments) == 1

    first = special | (glyphs.codes < 0x20) | (glyphs.codes > 0x7E)
    examples = np.zeros(len(glyphs.pens), np.intp)
    examples[glyphs.pen_numbers] = np.arange(len(special))
    first[examples] = True
    ask(first)
    if unmapped.any():
        ask(np.isin(glyphs.pen_numbers, glyphs.pen_numbers[unmapped]) & ~first)
    return unmapped


def _numbered(
    glyphs: Glyphs, unmapped: NDArray[np.bool_], document: pdfium.PdfDocument
) -> NDArray[np.bool_]:
    """Tell which glyphs have only a serial number in a composite font, which says nothing."""
    numbered = np.zeros(len(unmapped), bool)
    for pen in np.unique(glyphs.pen_numbers[unmapped]).tolist():
        chars = unmapped & (glyphs.pen_numbers == pen)
        font = raw.FPDFTextObj_GetFont(cast(int(glyphs.objects[chars][0]), raw.FPDF_PAGEOBJECT))
        codes = np.unique(glyphs.codes[chars]).tolist()
        # A simple font reads one byte of a code, so a higher byte changes nothing.
        plain, raised = (_extent(document, font, [c | top for c in codes]) for top in (0, 0xFF00))
        numbered[chars] = plain != raised
    return numbered


def _extent(document: pdfium.PdfDocument, font: object, codes: list[int]) -> list[float]:
    """Return the bounds of a line of these codes, set in the font."""
    line = raw.FPDFPageObj_CreateTextObj(document, font, 1)
    edges = [c_float() for _ in range(4)]
    raw.FPDFText_SetCharcodes(line, (c_uint32 * len(codes))(*codes), len(codes))
    raw.FPDFPageObj_Transform(line, 1, 0, 0, 1, 0, 0)  # which measures it
    raw.FPDFPageObj_GetBounds(line, *edges)
    raw.FPDFPageObj_Destroy(line)
    return [edge.value for edge in edges]


def _empty(glyphs: Glyphs, codes: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Return the NULs that draw nothing. In an embedded font, one may be any glyph."""
    nuls = np.flatnonzero((glyphs.codes == 0) & (codes == ord(UNKNOWN)))
    fonts = native.each(raw.FPDFTextObj_GetFont, native.pointers(glyphs.objects[nuls].tolist()))
    return nuls[native.array(raw.FPDFFont_GetIsEmbedded, native.pointers(fonts)) != 1]


def _name_bullets(glyphs: Glyphs, codes: NDArray[np.uint32], chars: NDArray[np.intp]) -> None:
    """Make a bullet of each ornament that opens a line of words.

    So too of a picture font's unknown sign, unless others open lines in the same list: those may
    be ticked and empty boxes.
    """
    unknown: dict[tuple[int, int], list[int]] = {}
    for n in chars[(codes[chars] > 0x2000) & (chars < len(codes) - 1)].tolist():
        sign, pen = chr(codes[n]), int(glyphs.pen_numbers[n])
        if _ORNAMENT.match(sign) and _opens_line(glyphs, n):
            codes[n] = ord("•")
        elif sign == UNKNOWN and _may_be_bullet(glyphs, n) and _opens_line(glyphs, n):
            unknown.setdefault((pen, round(glyphs.boxes[n, 0])), []).append(n)
    for opening in unknown.values():
        if len(set(glyphs.codes[opening].tolist())) == 1:
            codes[opening] = ord("•")


def _may_be_bullet(glyphs: Glyphs, n: int) -> bool:
    """Tell whether a glyph is private, or from a font of pictures and not of mathematics."""
    font = glyphs.pens[glyphs.pen_numbers[n]].style.font
    if is_symbol_font(font):
        return as_drawn("a", font) != "α" and "extra" not in font.lower()
    return int(glyphs.codes[n]) in _PRIVATE or as_drawn("\uf061", font) == UNKNOWN


def _opens_line(glyphs: Glyphs, n: int) -> bool:
    """Tell whether words in another font follow a glyph closely, and none lead up to it."""
    (_, low, right, high), (start, *_) = glyphs.boxes[n : n + 2].tolist()
    reach = _BULLET_REACH * (high - low)

    def is_level(other: int) -> bool:
        return bool(low < glyphs.boxes[other, 1::2].mean() < high)

    led_up_to = n > 0 and is_level(n - 1) and 0 < right - glyphs.boxes[n - 1, 2] < reach
    followed = is_level(n + 1) and -reach < start - right < reach
    return followed and not led_up_to and glyphs.pen_numbers[n + 1] != glyphs.pen_numbers[n]
