"""Turn the bytes of a text file into text, in the encoding that was given or that chardet finds."""

import codecs
import re

import chardet

from app.errors import Notice, UnreadableFile
from app.formats.source import Source

_REMEDY = (
    "Name its encoding in the `encoding` field (`mulu add --encoding`), such as utf-8, utf-16-le, "
    "gb18030, big5 or cp1252"
)
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")  # in a log of a terminal
_UNICODE_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def encoding_of(data: bytes, given: str | None) -> str | None:
    """Return the given encoding, or else the detected one. None means that the data is not text."""
    return (
        given
        or chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            max_bytes=len(data) or 1,
            prefer_superset=True,
            # UTF-16 needs its byte order mark: otherwise one stray NUL makes UTF-8 pass for it.
            exclude_encodings=("utf-16-le", "utf-16-be"),
        )["encoding"]
    )


def decode(source: Source) -> str:
    """Return a file's text without its byte order mark or colour codes, or raise UnreadableFile."""
    encoding = encoding_of(source.data, source.options.encoding)
    if encoding is None:
        raise not_text(source)
    if source.data.startswith(_UNICODE_MARKS) and "utf" not in codecs.lookup(encoding).name:
        raise _not_valid(
            source, f"{encoding}: it opens with the byte order mark of UTF-8 or UTF-16"
        )
    try:
        text = source.data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _not_valid(source, f"{encoding} at byte {error.start}") from error
    return COLOUR_CODE.sub("", text.removeprefix("\ufeff"))


def encoding_warnings(source: Source) -> tuple[Notice, ...]:
    """Warn of a text file that was taken for anything but Unicode or GBK.

    Nearly any bytes are valid in the others, so a wrong guess raises no error. chardet takes GBK
    for one of them where a file has little Chinese among much English, or many figures.
    """
    if source.options.encoding or source.data.isascii():
        return ()
    encoding = encoding_of(source.data, None)
    if not encoding or encoding.lower().startswith(("utf", "gb")):
        return ()
    message = f"{source.name} was read as {encoding}, which is a guess. Is its text garbled?"
    return (Notice("encoding_guessed", f"{message} {_REMEDY}."),)


def not_text(source: Source) -> UnreadableFile:
    return UnreadableFile(
        f"{source.name} looks like binary data. Is it text? {_REMEDY}, or save it again as UTF-8 "
        "with a byte order mark.",
        code="binary_file",
    )


def _not_valid(source: Source, cause: str) -> UnreadableFile:
    return UnreadableFile(
        f"{source.name} is not valid {cause}. {_REMEDY}, or save it again as UTF-8.",
        code="bad_encoding",
    )
