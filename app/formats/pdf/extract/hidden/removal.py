"""Fetch a page's characters without those that are hidden."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from ctypes import c_float, cast
from dataclasses import dataclass, replace

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.formats.pdf.extract import native
from app.formats.pdf.extract.annotations import Cover
from app.formats.pdf.extract.drawing import Drawing
from app.formats.pdf.extract.glyphs import Glyphs, fetch_glyphs, with_strays_placed
from app.formats.pdf.extract.hidden.charges import Cause
from app.formats.pdf.extract.hidden.sight import Sight
from app.formats.pdf.extract.hidden.surroundings import Numbers
from app.formats.pdf.extract.hidden.verdicts import judge
from app.formats.pdf.extract.signs import revive_signs, with_signs_named
from app.formats.pdf.page import Hidden

_MAX_READINGS = 4  # of one page; each uncovers one more text that was typed over the last
_NUDGE = 0.08  # of the type size: PDFium takes a letter within 0.07 of its like for a repeat
_FAR = 1e6  # points, off any page
_CLAUSES = {
    Cause.COVERED: "It is covered",
    Cause.BLENDED: "It has the colour of its background",
    Cause.UNPAINTED: "It is transparent",
    Cause.CLIPPED: "It lies outside the area that it is clipped to",
    Cause.TINY: "It is too small to see",
    Cause.SWITCHED_OFF: "It is on a layer that is not shown",
}


@dataclass(frozen=True, slots=True)
class Shown:
    glyphs: Glyphs
    hidden: tuple[Hidden, ...] = ()
    recognised: bool = False  # most of the characters are a scanner's OCR


@contextmanager
def shown_text(page: pdfium.PdfPage, drawing: Drawing, covers: Sequence[Cover]) -> Iterator[Shown]:
    """Give the characters that a viewer shows, for as long as their text page is open.

    PDFium drops letters that repeat earlier ones in the same place, so of "1,280" typed over a
    covered "1,250" it would leave only the 8. The page is therefore read again without what is
    hidden, and with what is partly hidden moved a hair aside.
    """
    hidden: list[Hidden] = []
    cut = np.empty(0, np.intp)
    with ExitStack() as stack:
        for reading in range(1, _MAX_READINGS + 1):
            with _nudged(cut):
                text_page = stack.enter_context(closing(page.get_textpage()))
            glyphs = fetch_glyphs(native.address(text_page.raw), text_page.count_chars())
            if reading == 1 and revive_signs(glyphs, drawing):
                continue
            if not len(glyphs.codes):
                yield Shown(glyphs, tuple(hidden))
                return
            glyphs = _moved_back(with_strays_placed(glyphs, drawing), cut)
            glyphs = with_signs_named(glyphs, page.pdf)
            causes, transcript = judge(Sight(page, drawing), glyphs, covers)
            kept = causes == Cause.SHOWN
            if kept.all():
                break
            touched = np.unique(glyphs.objects[~kept])
            if reading == _MAX_READINGS or np.isin(touched, cut).all():
                hidden += _words(glyphs, causes)
                glyphs, transcript = glyphs.only(kept), transcript[kept]
                break
            gone = np.setdiff1d(touched, glyphs.objects[kept])
            hidden += _words(glyphs, causes * np.isin(glyphs.objects, gone))
            _discard(gone)
            cut = np.setdiff1d(touched, gone)
        yield Shown(glyphs, tuple(hidden), bool(2 * transcript.sum() > len(transcript)))


def _discard(text_objects: Numbers) -> None:
    """Switch some text objects off, and move them to where no other is taken for their repeat."""
    for address in text_objects.tolist():
        handle = cast(address, raw.FPDF_PAGEOBJECT)
        raw.FPDFPageObj_SetIsActive(handle, False)
        raw.FPDFPageObj_Transform(handle, 1, 0, 0, 1, _FAR, _FAR)


@contextmanager
def _nudged(text_objects: Numbers) -> Iterator[None]:
    """Move some text objects a little way along their lines, and then back."""
    places = []
    for address in text_objects.tolist():
        handle, matrix, size = cast(address, raw.FPDF_PAGEOBJECT), raw.FS_MATRIX(), c_float()
        raw.FPDFPageObj_GetMatrix(handle, matrix)
        raw.FPDFTextObj_GetFontSize(handle, size)
        places.append((handle, matrix))
        step = _NUDGE * size.value
        raw.FPDFPageObj_Transform(handle, 1, 0, 0, 1, step * matrix.a, step * matrix.b)
    yield
    for handle, matrix in places:
        raw.FPDFPageObj_SetMatrix(handle, matrix)


def _moved_back(glyphs: Glyphs, nudged: Numbers) -> Glyphs:
    """Return the characters with the boxes that they would have had without the nudge."""
    if not len(nudged):
        return glyphs
    chars = np.flatnonzero(np.isin(glyphs.objects, nudged))
    arguments = native.always(glyphs.text_page), glyphs.indexes[chars].tolist()
    along = native.structs(raw.FPDFText_GetMatrix, len(chars), 6, *arguments)[:, [0, 1, 0, 1]]
    sizes = np.array(native.each(raw.FPDFText_GetFontSize, *arguments))
    shifts = np.zeros_like(glyphs.boxes)
    shifts[chars] = _NUDGE * sizes[:, None] * along
    return replace(glyphs, boxes=glyphs.boxes - shifts)


def _words(glyphs: Glyphs, causes: Numbers) -> Iterator[Hidden]:
    for cause, clause in _CLAUSES.items():
        chars = np.flatnonzero(causes == cause)
        apart = np.diff(glyphs.indexes[chars], prepend=-1) > 1
        pairs = zip(apart.tolist(), glyphs.codes[chars].tolist(), strict=True)
        text = "".join(" " * gap + chr(code) for gap, code in pairs if code)
        # Characters beyond the basic plane arrive as two surrogates.
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
        if any(map(str.isalnum, text)):
            yield Hidden(clause, text.strip())
