"""Keep LibreOffice from interpreting the fields of a .doc or .rtf file that it gets wrong.

It drops an EQ field's fraction or root, cuts a button's text, turns automatic numbers into one
plain count, and gives dates and file names those of the conversion. A field of a kind that it does
not know goes into the .docx with its code and its result unchanged.
"""

import io
import re
import struct
from contextlib import suppress

import olefile

from app.formats.word.fields import DISGUISE

_RTF_FIELD = re.compile(
    rb"(\\fldinst(?:\s|[{}]|\\[a-z]+-?\d*\b){0,60}?)"
    rb"(?<![\\\w])(?=(?:EQ|AUTONUM(?:LGL|OUT)?|FILENAME|DATE|TIME)\b)",
    re.IGNORECASE,
)
# By their numbers in [MS-DOC]: FILENAME, DATE, TIME, EQ, MACROBUTTON and the three AUTONUMs. They
# are given that of LISTNUM.
_MISREAD, _PASSED_ON = (29, 31, 32, 49, 51, 52, 53, 54), 90
_FIELD_BEGINS = 0x13
# Where the file's header says the fields are listed: for the body, headers, footnotes, endnotes
# and text boxes.
_FIELD_LISTS = (0x11A, 0x122, 0x12A, 0x21A, 0x262, 0x272)
_WORD_97 = 0xC0  # the least version number of a file with that header


def with_fields_kept(kind: str, data: bytes) -> bytes:
    if kind == "rtf":
        return _RTF_FIELD.sub(rb"\1" + DISGUISE.encode(), data)
    if kind == "doc":
        with suppress(OSError, ValueError, struct.error):  # LibreOffice says if it is damaged
            return _doc_with_fields_kept(data)
    return data


def _doc_with_fields_kept(data: bytes) -> bytes:
    file = io.BytesIO(data)
    container = olefile.OleFileIO(file, write_mode=True)
    header = container.openstream("WordDocument").read(max(_FIELD_LISTS) + 8)
    version, flags = struct.unpack_from("<2xH6xH", header)
    if version < _WORD_97:
        return data
    name = "1Table" if flags & 0x200 else "0Table"
    tables = bytearray(container.openstream(name).read())
    for offset in _FIELD_LISTS:
        start, size = struct.unpack_from("<II", header, offset)
        marks = max(size - 4, 0) // 6  # a position each and one more, then two bytes each
        for at in range(start + size - 2 * marks, min(start + size, len(tables) - 1), 2):
            if tables[at] & 0x1F == _FIELD_BEGINS and tables[at + 1] in _MISREAD:
                tables[at + 1] = _PASSED_ON
    container.write_stream(name, bytes(tables))
    return file.getvalue()
