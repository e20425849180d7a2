"""Read the fonts and fills of an .xls, and where the font changes in its shared strings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from struct import iter_unpack, unpack_from
from typing import TypeAlias

from openpyxl.styles.colors import COLOR_INDEX

from app.document.visibility import WHITE
from app.formats.sheets.styles import Font, font_marks

FontChanges: TypeAlias = Sequence[tuple[int, Font]]
"""Where each run of a string starts, in UTF-16 units, and its font."""

_STRUCK = 0x08
_POSITIONS = {1: "super", 2: "sub"}
_WIDE, _PHONETIC, _RICH = 0x01, 0x04, 0x08
_UNUSED_FONT = 4
_FIRST_OWN_COLOUR = 8
_SOLID = 1
_POINT = 20


def read_palette(data: bytes) -> dict[int, int]:
    """Return the colours by their numbers. ``data`` is the workbook's own palette, if any."""
    own = (int.from_bytes(data[at : at + 3], "big") for at in range(2, len(data), 4))
    usual = (int(colour[-6:], 16) for colour in COLOR_INDEX[:64])
    return dict(enumerate(usual)) | dict(enumerate(own, start=_FIRST_OWN_COLOUR))


def read_fonts(records: Sequence[bytes], palette: Mapping[int, int]) -> dict[int, Font]:
    """Return the fonts by the number that refers to each."""
    fonts = {}
    for index, data in enumerate(records):
        height, flags, colour, position = unpack_from("<HHH2xH", data)
        marks = font_marks(struck=bool(flags & _STRUCK), position=_POSITIONS.get(position))
        name = data[16:].decode("utf-16-le" if data[15:16] == b"\x01" else "latin-1", "replace")
        fonts[index + (index >= _UNUSED_FONT)] = Font(
            marks, name, palette.get(colour), height == _POINT
        )
    return fonts


def read_fill(style: bytes, palette: Mapping[int, int]) -> int | None:
    """Return the colour behind the cells of an XF record, if it is one plain colour."""
    pattern = int.from_bytes(style[17:18]) >> 2
    if pattern == _SOLID:
        return palette.get(int.from_bytes(style[18:19]) & 0x7F)
    return None if pattern else WHITE


def font_changes(data: bytes, fonts: Mapping[int, Font]) -> FontChanges:
    return [(start, fonts.get(font, Font())) for start, font in iter_unpack("<HH", data)]


def shared_font_changes(
    pieces: Sequence[bytes], fonts: Mapping[int, Font]
) -> Iterator[FontChanges]:
    """Yield the runs of each shared string. ``pieces`` are the record and its continuations."""
    data = b"".join(pieces)
    ends = iter(map(len, pieces))
    offset, end = 8, next(ends)
    while offset + 3 <= len(data):
        length, flags = unpack_from("<HB", data, offset)
        offset += 3
        runs = unpack_from("<H", data, offset)[0] if flags & _RICH else 0
        offset += 2 * bool(flags & _RICH)
        phonetic = unpack_from("<I", data, offset)[0] if flags & _PHONETIC else 0
        offset += 4 * bool(flags & _PHONETIC)
        while end < offset:
            end += next(ends, len(data))
        # Characters that run on into the next piece say again there how wide they are.
        while length > (room := (end - offset) >> (flags & _WIDE)) and end < len(data):
            length, flags, offset = length - room, data[end], end + 1
            end += next(ends, len(data))
        offset += length << (flags & _WIDE)
        yield font_changes(data[offset : offset + 4 * runs], fonts)
        offset += 4 * runs + phonetic


def runs_of(text: str, changes: FontChanges) -> list[tuple[str, Font | None]]:
    """Cut a string where its font changes. Before the first change it has its cell's font."""
    units = text.encode("utf-16-le")
    starts: list[tuple[int, Font | None]] = [(0, None), *changes, (len(units), None)]
    return [
        (units[2 * start : 2 * end].decode("utf-16-le", "replace"), font)
        for (start, font), (end, _) in pairwise(starts)
    ]
