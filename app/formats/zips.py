"""A zip of documents. Its own text is the list of them, and each is read as a document."""

import lzma
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial
from io import BytesIO

import chardet

from app.document.blocks import Item, List
from app.document.reading import Reading
from app.errors import MuluError, UnreadableFile, UnsupportedFormat
from app.formats.members import LeftOut, Packed, steps_of, survey, with_survey
from app.formats.source import Source

_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800  # an entry's flags
_UNICODE_PATH = 0x7075  # the extra field in which WinRAR and Info-ZIP repeat a name in UTF-8
# A name with no flag is in UTF-8 from macOS and Linux, and in the console's code page from Windows.
_NAME_ENCODINGS = ("utf-8", "gb18030", "big5hkscs", "cp932", "cp949", "cp437", "cp866")
_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini")  # as in a folder
_EXPORTED = re.compile(r"documents/[\da-f-]{36}/document\.json")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_NAMED_CAUSES = 5


def read(source: Source) -> Reading:
    found = survey(source, packed(source))
    if not found.paths:
        raise _nothing_to_read(source, found.left_out)
    return with_survey(Reading((List(tuple(map(Item, found.paths))),)), found, "zip")


def packed(source: Source) -> list[Packed]:
    """List the files in the order of their paths, without hidden ones and the system's own."""
    archive = zipfile.ZipFile(BytesIO(source.data))
    entries = archive.infolist()
    if any(_EXPORTED.fullmatch(entry.filename) for entry in entries):
        raise UnsupportedFormat(f"{source.name} is an export of a library. Use `mulu import`.")
    files = [
        Packed(path, entry.file_size, partial(_unpack, archive, entry))
        for path, entry in zip(_paths(entries, source), entries, strict=True)
        if not path.endswith(("/", "\\")) and not any(map(_CLUTTER.fullmatch, steps_of(path)))
    ]
    return sorted(files, key=lambda file: file.path)


def _paths(entries: Sequence[zipfile.ZipInfo], source: Source) -> list[str]:
    """Return the entries' names. Those of no stated encoding are taken to share one."""
    names = [_stated_name(entry) for entry in entries]
    unstated = b"\n".join(n for n in names if isinstance(n, bytes) and not n.isascii())
    encoding = source.options.encoding
    if unstated and encoding in (None, "utf-8"):
        encoding = chardet.detect(unstated, include_encodings=_NAME_ENCODINGS)["encoding"]
    return [n if isinstance(n, str) else n.decode(encoding or "cp437", "replace") for n in names]


def _stated_name(entry: zipfile.ZipInfo) -> str | bytes:
    """Return an entry's name, or its bytes if the zip does not say how they are encoded."""
    if entry.flag_bits & _NAMED_IN_UTF8 or entry.orig_filename.isascii():
        return entry.orig_filename
    written, extra = entry.orig_filename.encode("cp437"), entry.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and field[1:5] == struct.pack("<I", zlib.crc32(written)):
            return field[5:].decode(errors="replace")
    return written


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        message = "It is protected by a password. Unpack it, and add the file."
        raise UnreadableFile(message, code="encrypted_file")
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise UnsupportedFormat("It is a link to another file.")
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)  # with no size, all is inflated at once
    except NotImplementedError:
        method = zipfile.compressor_names.get(entry.compress_type, entry.compress_type)  # type: ignore[attr-defined]
        message = f"Mulu cannot undo its compression ({method}). Unpack it, and add the file."
        raise UnsupportedFormat(message) from None
    except _DAMAGE:
        message = "It is cut off or damaged. Copy the zip again."
        raise UnreadableFile(message, code="damaged_file") from None


def _nothing_to_read(source: Source, left_out: Sequence[LeftOut]) -> MuluError:
    """Return the refusal of a zip. A file of a known format says most about what went wrong."""
    if not left_out:
        return UnreadableFile(f"{source.name} holds no files.", code="empty_file")
    ranked = sorted(left_out, key=lambda each: isinstance(each.error, UnsupportedFormat))
    causes = [f"{each.path}: {each.error}" for each in ranked[:_NAMED_CAUSES]]
    if more := len(ranked) - len(causes):
        causes.append(f"And {more:,} more.")
    first = ranked[0].error
    message = f"{source.name} holds no file that Mulu can read. {' '.join(causes)}"
    return type(first)(message, code=first.code)
