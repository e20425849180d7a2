"""Turn the bytes of a text file into text."""

import chardet

from app.errors import UnreadableFile
from app.formats.source import Source


def decode(source: Source) -> str:
    encoding = chardet.detect(
        source.data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(source.data) or 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise UnreadableFile(
            f"{source.name} holds binary data, not text. Check that it is the right file, or save "
            "it again as UTF-8.",
            code="binary_file",
        )
    try:
        return source.data.decode(encoding)
    except UnicodeDecodeError as error:
        raise UnreadableFile(
            f"{source.name} is not valid {encoding} at byte {error.start}. Save it again as UTF-8.",
            code="bad_encoding",
        ) from error
