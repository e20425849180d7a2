"""Find the raised, lowered and struck text of an .xls, in its fonts and its shared strings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from struct import iter_unpack, unpack_from
from typing import TypeAlias

from app.formats.sheets.cells import NO_MARKS, Marks, font_marks

FontChanges: TypeAlias = Sequence[tuple[int, Marks]]
"""Where each run of a string starts, in UTF-16 units, and its marks."""

_STRUCK = 0x08
_POSITIONS = {1: "super", 2: "sub"}
_WIDE, _PHONETIC, _RICH = 0x01, 0x04, 0x08
_UNUSED_FONT = 4


def marks_by_font(fonts: Sequence[bytes]) -> dict[int, Marks]:
    """Return the marks of the font records that have any, by the number that refers to each."""
    found = {}
    for index, data in enumerate(fonts):
        flags, position = unpack_from("<2xH4xH", data)
        if marks := font_marks(struck=bool(flags & _STRUCK), position=_POSITIONS.get(position)):
            found[index + (index >= _UNUSED_FONT)] = marks
    return found


def font_changes(data: bytes, fonts: Mapping[int, Marks]) -> FontChanges:
    return [(start, fonts.get(font, NO_MARKS)) for start, font in iter_unpack("<HH", data)]


def shared_font_changes(
    pieces: Sequence[bytes], fonts: Mapping[int, Marks]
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


def runs_of(text: str, changes: FontChanges) -> list[tuple[str, Marks | None]]:
    """Cut a string where its font changes. Before the first change it has its cell's font."""
    units = text.encode("utf-16-le")
    starts: list[tuple[int, Marks | None]] = [(0, None), *changes, (len(units), None)]
    return [
        (units[2 * start : 2 * end].decode("utf-16-le", "replace"), marks)
        for (start, marks), (end, _) in pairwise(starts)
    ]
