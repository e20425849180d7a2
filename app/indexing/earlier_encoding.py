"""Keep a stored file's encoding when it is read again, though detection has changed meanwhile."""

from contextlib import suppress
from pathlib import PurePosixPath

from app.formats.decoding import encoding_of
from app.formats.registry import FORMATS

_MISSED = ("utf-8", "gb18030", "big5hkscs")  # release 0.1 found these where chardet may not


def earlier_encoding(filename: str, data: bytes, earlier_text: str) -> str | None:
    """Return the encoding that gave a text file's earlier text, if detection now gives another.

    ``earlier_text`` may be only a part of it, such as an archive's titles and summaries.
    """
    suffix = PurePosixPath(filename).suffix.lower() or ".txt"
    if not any(format.is_text and format.claims(suffix) for format in FORMATS):
        return None
    known = {character for character in earlier_text if not character.isascii()}

    def agreement(encoding: str | None) -> int:
        with suppress(UnicodeDecodeError):
            return len(known.intersection(data.decode(encoding))) if encoding else -1
        return -1

    # Text that was accepted once may be taken for a binary file now, for opening with "BM25".
    detected = encoding_of(data, None)
    if detected is None and b"\0" in data:
        return None
    best = max((detected, *_MISSED), key=agreement)  # the first, of equals
    return None if best == detected else best
