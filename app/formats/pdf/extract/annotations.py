"""Read what was added to a page after it was made: fields, text boxes, comments, strikes."""

from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.formats.pdf.extract.native import read_string
from app.formats.pdf.geometry import Frame, Rect, transform
from app.formats.pdf.page import Run, Style

_TYPED_STYLE = Style("", 10.0)
_LAST_ORDER = 1 << 30  # annotations are drawn after the page's own text
_NO_COMMENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)


def read_annotations(page: pdfium.PdfPage, frame: Frame) -> tuple[list[Run], int]:
    """Return the text that annotations show on the page, and the number of hidden comments."""
    runs, comments = [], 0
    for annotation in _annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            attached = kind == raw.FPDF_ANNOT_FILEATTACHMENT
            comments += attached or (
                kind not in _NO_COMMENT and bool(_string(annotation, "Contents"))
            )
        elif text := _shown_text(page, annotation, kind):
            rect = _bounds(annotation, frame)
            top = min(rect.y - 5, rect.top + 6)
            runs.append(
                Run(
                    text,
                    Rect(rect.left, top, rect.right, top + 10),
                    _TYPED_STYLE,
                    _LAST_ORDER,
                    True,
                )
            )
    return runs, comments


def struck_areas(page: pdfium.PdfPage, frame: Frame) -> list[Rect]:
    """Return the areas that StrikeOut annotations cover, one for each line of text."""
    areas = []
    for annotation in _annotations(page):
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            areas += list(_quadrilaterals(annotation, frame)) or [_bounds(annotation, frame)]
    return areas


def _quadrilaterals(annotation: Any, frame: Frame) -> Iterator[Rect]:
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield transform(frame.matrix, min(xs), min(ys), max(xs), max(ys))


def _bounds(annotation: Any, frame: Frame) -> Rect:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    return transform(frame.matrix, box.left, box.bottom, box.right, box.top)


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
