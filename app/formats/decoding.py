"""Turn the bytes of a text file into text."""

import re

import chardet

from app.errors import UnreadableFile
from app.formats.source import Source

# Bytes that say nothing of the encoding, and mislead chardet. It is shown a space instead.
_DISTRACTIONS = re.compile(
    rb"\A[A-Z]{2}"  # "BM25" opens like a bitmap
    rb"|\x1b(?=\[)|\x1a\Z"  # colour codes and DOS's end mark make a short file look binary
)
_LONG_ASCII = re.compile(rb"(?<![\t-\r -~])[\t-\r -~]{64,}")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")


def encoding_of(data: bytes) -> str | None:
    """None for data that is not text."""
    evidence = _DISTRACTIONS.sub(b" ", data)
    evidence = evidence if data.isascii() else _LONG_ASCII.sub(_ends, evidence)
    return chardet.detect(
        evidence,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(evidence) or 1,
        prefer_superset=True,
        # UTF-16 needs its byte order mark: otherwise one stray NUL makes UTF-8 pass for it.
        exclude_encodings=("utf-16-le", "utf-16-be"),
    )["encoding"]


def _ends(run: re.Match[bytes]) -> bytes:
    """English outweighs a little Chinese in chardet's score, so it sees only a long run's ends,
    and a web page's declaration. The length stays odd or even, as UTF-16 needs."""
    declares = b"charset" in run[0][:4096]
    return run[0] if declares else run[0][: 8 + len(run[0]) % 2] + run[0][-8:]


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
        return _COLOUR_CODE.sub("", source.data.decode(encoding))
    except UnicodeDecodeError as error:
        raise UnreadableFile(
            f"{source.name} is not valid {encoding} at byte {error.start}. Save it again as UTF-8.",
            code="bad_encoding",
        ) from error
