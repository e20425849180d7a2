"""A file as it is handed in, checked before anything is stored."""

import codecs
import contextlib
import hashlib
import re
import unicodedata
from dataclasses import dataclass

from app.document.chunker import ChunkSettings
from app.document.spans import one_line
from app.errors import InvalidInput
from app.formats.registry import Format, choose_format
from app.formats.source import MAX_NAME, ReadOptions, Source
from app.store.revisions import IndexSettings

MAX_COLLECTION = 100
# Python lists these among its text codecs, but they escape text, and are no file's encoding.
_ESCAPES = {"idna", "punycode", "raw-unicode-escape", "unicode-escape"}


@dataclass(frozen=True, slots=True)
class Upload:
    filename: str
    data: bytes
    sha256: str
    format: Format

    @classmethod
    def check(cls, name: str, data: bytes, encoding: str | None = None) -> "Upload":
        """Check the name and choose the format. It hashes the file: call it off the event loop."""
        # Some clients send the whole path, and macOS decomposes accents.
        filename = unicodedata.normalize("NFC", one_line(re.split(r"[/\\]", name)[-1]))
        if not 0 < len(filename) <= MAX_NAME:
            raise InvalidInput(f"The file needs a name of 1 to {MAX_NAME} characters.")
        options = ReadOptions(encoding=check_encoding(encoding))
        format = choose_format(Source(filename, data, options))
        return cls(filename, data, hashlib.sha256(data).hexdigest(), format)


@dataclass(frozen=True, slots=True)
class SettingsChange:
    """Settings that came with an upload. What is None stays as it was."""

    chunks: ChunkSettings | None = None
    max_rows: int | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        check_encoding(self.encoding)

    def over(self, base: IndexSettings) -> IndexSettings:
        max_rows = base.max_rows if self.max_rows is None else self.max_rows
        encoding = check_encoding(self.encoding) or base.encoding
        return IndexSettings(self.chunks or base.chunks, max_rows, encoding)


def check_encoding(name: str | None) -> str | None:
    """Return the usual spelling of a text encoding's name, or raise InvalidInput."""
    if name is None:
        return None
    with contextlib.suppress(LookupError, ValueError):
        "text".encode(name)  # a codec such as base64 refuses
        if (usual := codecs.lookup(name).name) not in _ESCAPES:
            return usual
    raise InvalidInput(
        f"{name[:80]!r} is not a text encoding. Name one such as utf-8, gb18030, big5 or cp1252, "
        "or leave it out to have it detected."
    )


def check_collection(name: str) -> str:
    if not 0 < len(name) <= MAX_COLLECTION or name != one_line(name):
        raise InvalidInput(
            f"A collection's name has 1 to {MAX_COLLECTION} characters, on one line, with no space "
            "at either end."
        )
    return name
