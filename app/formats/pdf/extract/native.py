"""The PDFium calls that are made for every character or path, bound to plain addresses.

pypdfium2's own bindings wrap each handle in a typed pointer, which costs more than the call and
cannot be hashed or compared in bulk.
"""

from collections.abc import Callable
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_double,
    c_int,
    c_size_t,
    c_uint,
    c_ulong,
    c_ushort,
    c_void_p,
    cast,
    create_string_buffer,
)
from typing import Any

import pypdfium2.raw as raw

from app.document.spans import one_line


def address(handle: Any) -> int:
    return cast(handle, c_void_p).value or 0


def read_string(function: Any, *arguments: Any) -> str:
    """Call a function that fills a buffer with UTF-16, which producers often cut mid-character."""
    buffer = create_string_buffer(function(*arguments, None, 0))
    function(*arguments, cast(buffer, POINTER(c_ushort)), len(buffer))
    return one_line(buffer.raw.decode("utf-16-le", "ignore"))


def _bind(function: Any, result: Any, *arguments: Any) -> Callable[..., Any]:
    return CFUNCTYPE(result, *arguments)(address(function))


_P = c_void_p

char_code = _bind(raw.FPDFText_GetUnicode, c_uint, _P, c_int)
char_box = _bind(raw.FPDFText_GetLooseCharBox, c_int, _P, c_int, _P)
char_origin = _bind(raw.FPDFText_GetCharOrigin, c_int, _P, c_int, _P, _P)
char_matrix = _bind(raw.FPDFText_GetMatrix, c_int, _P, c_int, _P)
char_size = _bind(raw.FPDFText_GetFontSize, c_double, _P, c_int)
char_object = _bind(raw.FPDFText_GetTextObject, c_size_t, _P, c_int)
char_is_generated = _bind(raw.FPDFText_IsGenerated, c_int, _P, c_int)
char_is_unmapped = _bind(raw.FPDFText_HasUnicodeMapError, c_int, _P, c_int)

text_font = _bind(raw.FPDFTextObj_GetFont, _P, _P)
text_render_mode = _bind(raw.FPDFTextObj_GetTextRenderMode, c_int, _P)
font_name = _bind(raw.FPDFFont_GetBaseFontName, c_size_t, _P, _P, c_size_t)
font_flags = _bind(raw.FPDFFont_GetFlags, c_int, _P)
font_weight = _bind(raw.FPDFFont_GetWeight, c_int, _P)

page_count = _bind(raw.FPDFPage_CountObjects, c_int, _P)
page_object = _bind(raw.FPDFPage_GetObject, _P, _P, c_int)
form_count = _bind(raw.FPDFFormObj_CountObjects, c_int, _P)
form_object = _bind(raw.FPDFFormObj_GetObject, _P, _P, c_ulong)
object_type = _bind(raw.FPDFPageObj_GetType, c_int, _P)
object_bounds = _bind(raw.FPDFPageObj_GetBounds, c_int, _P, _P, _P, _P, _P)
object_matrix = _bind(raw.FPDFPageObj_GetMatrix, c_int, _P, _P)
object_fill = _bind(raw.FPDFPageObj_GetFillColor, c_int, _P, _P, _P, _P, _P)

image_data = _bind(raw.FPDFImageObj_GetImageDataRaw, c_ulong, _P, _P, c_ulong)

path_mode = _bind(raw.FPDFPath_GetDrawMode, c_int, _P, _P, _P)
path_count = _bind(raw.FPDFPath_CountSegments, c_int, _P)
path_segment = _bind(raw.FPDFPath_GetPathSegment, _P, _P, c_int)
segment_point = _bind(raw.FPDFPathSegment_GetPoint, c_int, _P, _P, _P)
segment_type = _bind(raw.FPDFPathSegment_GetType, c_int, _P)
