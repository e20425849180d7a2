"""A file as it is handed in, checked before anything is stored."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass

from app.document.blocks import one_line
from app.document.chunker import ChunkSettings
from app.errors import InvalidInput
from app.formats.registry import Format, choose_format
from app.formats.source import Source
from app.store.revisions import IndexSettings

MAX_NAME = 255
MAX_COLLECTION = 100


@dataclass(frozen=True, slots=True)
class Upload:
    filename: str
    data: bytes
    sha256: str
    format: Format

    @classmethod
    def check(cls, name: str, data: bytes) -> "Upload":
        """Hashes the whole file, so call it off the event loop."""
        # Some clients send the whole path, and macOS decomposes accents.
        filename = unicodedata.normalize("NFC", one_line(re.split(r"[/\\]", name)[-1]))
        if not 0 < len(filename) <= MAX_NAME:
            raise InvalidInput(f"The file needs a name of 1 to {MAX_NAME} characters.")
        format = choose_format(Source(filename, data))
        return cls(filename, data, hashlib.sha256(data).hexdigest(), format)


@dataclass(frozen=True, slots=True)
class SettingsChange:
    """Settings that came with an upload. What is None stays as it was."""

    chunks: ChunkSettings | None = None
    max_rows: int | None = None

    def over(self, base: IndexSettings) -> IndexSettings:
        max_rows = base.max_rows if self.max_rows is None else self.max_rows
        return IndexSettings(self.chunks or base.chunks, max_rows)


def check_collection(name: str) -> str:
    if not 0 < len(name) <= MAX_COLLECTION or name != one_line(name):
        raise InvalidInput(
            f"A collection's name has 1 to {MAX_COLLECTION} characters, on one line, with no space "
            "at either end."
        )
    return name
