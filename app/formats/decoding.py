"""Turn the bytes of a text file into text."""

import re

import chardet

from app.errors import UnreadableFile
from app.formats.source import Source

# A log's colour codes and DOS's end mark would make a short file look binary.
_TERMINAL_CODES = re.compile(rb"\x1b(?=\[)|\x1a\Z")


def encoding_of(data: bytes, limit: int | None = None) -> str | None:
    """Judged by the first ``limit`` bytes. None for data that is not text."""
    return chardet.detect(
        _TERMINAL_CODES.sub(b" ", data[: limit and limit + 1]),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=limit or len(data) or 1,
        prefer_superset=True,
        # UTF-16 needs its byte order mark: otherwise one stray NUL makes UTF-8 pass for it.
        exclude_encodings=("utf-16-le", "utf-16-be"),
    )["encoding"]


def not_text(source: Source) -> UnreadableFile:
    return UnreadableFile(
        f"{source.name} holds binary data, or UTF-16 with no byte order mark. Check that it is "
        "the right file, or save it again as UTF-8.",
        code="binary_file",
    )


def decode(source: Source) -> str:
    encoding = encoding_of(source.data)
    if encoding is None:
        raise not_text(source)
    try:
        return source.data.decode(encoding)
    except UnicodeDecodeError as error:
        raise UnreadableFile(
            f"{source.name} is not valid {encoding} at byte {error.start}. Save it again as UTF-8.",
            code="bad_encoding",
        ) from error
