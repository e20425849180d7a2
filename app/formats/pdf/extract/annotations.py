"""Read what was typed onto a page after it was made: form fields, text boxes and comments."""

from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.formats.pdf.extract.native import read_string
from app.formats.pdf.geometry import Frame, Rect, transform
from app.formats.pdf.page import Run, Style

_TYPED = Style("", 10.0)
_LAST = 1 << 30  # annotations are drawn after the page's own text
_NO_COMMENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)


def read_annotations(page: pdfium.PdfPage, frame: Frame) -> tuple[list[Run], int]:
    """The text that annotations show on the page, and the number of comments that they hide."""
    runs, comments = [], 0
    for annotation in _annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            attached = kind == raw.FPDF_ANNOT_FILEATTACHMENT
            comments += attached or (
                kind not in _NO_COMMENT and bool(_string(annotation, "Contents"))
            )
        elif text := _shown_text(page, annotation, kind):
            box = raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(annotation, box)
            rect = transform(frame.matrix, box.left, box.bottom, box.right, box.top)
            top = min(rect.y - 5, rect.top + 6)
            runs.append(Run(text, Rect(rect.left, top, rect.right, top + 10), _TYPED, _LAST, True))
    return runs, comments


def _annotations(page: pdfium.PdfPage) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _shown_text(page: pdfium.PdfPage, annotation: Any, kind: int) -> str:
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(annotation, "Contents")
    if state := _string(annotation, "AS"):  # only tick boxes and radio buttons have states
        return "☐" if state == "Off" else "☑"
    # Asked through the form, since a field's value may be held by the widget's parent.
    return read_string(raw.FPDFAnnot_GetFormFieldValue, page.formenv, annotation)


def _string(annotation: Any, key: str) -> str:
    return read_string(raw.FPDFAnnot_GetStringValue, annotation, key.encode())
