"""Read a MIME part's headers.

The standard library's own decoding takes a charset at its word, and so garbles the GBK that
Chinese programs send as gb2312, or with no label at all.
"""

import re
from contextlib import suppress
from datetime import datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import getaddresses, parsedate_to_datetime
from urllib.parse import unquote

from app.document.spans import one_line
from app.formats.charsets import decode_labelled
from app.formats.mail.model import Person

_WORD = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*")
_QUOTED = re.compile(r"""^(["'])(.*)\1$""")
_ESCAPED_UTF8 = re.compile(r"%[Ee][\dA-Fa-f](?:%[89ABab][\dA-Fa-f]){2}")


class Verbatim(Compat32):
    """Gives a header as it stands, with its 8-bit bytes as surrogates."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value.strip()  # or "base64 " would be no known encoding


def text_of(part: Message, header: str, charset: str | None) -> str:
    """Return a header's words. ``charset`` is that of any bytes that are not in encoded words."""
    return _words(_with_bytes(part.get(header, ""), charset))


def people_in(part: Message, header: str, charset: str | None) -> list[Person]:
    values = [one_line(_with_bytes(value, charset)) for value in part.get_all(header, [])]
    people: list[Person] = []
    for name, address in getaddresses(values):
        if not name and "@" not in _words(address):
            continue
        if not name and (whole := _words(address)) != address:  # the address was encoded too
            people += map(Person._make, getaddresses([whole]))
        else:
            people.append(Person(_QUOTED.sub(r"\2", _words(name)), address))
    return people or [Person(_words(value), "") for value in values if value]


def date_of(part: Message, charset: str | None) -> datetime | str:
    written = text_of(part, "Date", charset)
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            return parse(written)
    return written


def file_name_of(part: Message, charset: str | None) -> str:
    """Return a part's file name, as RFC 2231 writes it or in the ways that programs really do."""
    for parameter, header in (("filename", "Content-Disposition"), ("name", "Content-Type")):
        holder = Message(Verbatim())  # a GBK character may end in the byte of a backslash
        holder[header] = _with_bytes(part.get(header, ""), charset)
        given = holder.get_params([], header) or []
        values = [value for key, value in given if key.lower() == parameter and value]
        for value in sorted(values, key=lambda value: isinstance(value, str)):
            if isinstance(value, tuple):
                data = value[2].strip('"').encode("latin-1" if max(value[2]) < "Ā" else "utf-8")
                return one_line(decode_labelled(data, value[0]))
            return _words(unquote(value) if _ESCAPED_UTF8.search(value) else value)
    return ""


def _with_bytes(value: str, charset: str | None) -> str:
    data = value.encode("utf-8", "surrogateescape")
    with suppress(UnicodeDecodeError):
        return data.decode()
    return decode_labelled(data, charset)


def _words(value: str) -> str:
    return one_line(_ENCODED_WORDS.sub(_decoded, value))


def _decoded(run: re.Match[str]) -> str:
    """Decode neighbouring words together, since a character may be split between two."""
    try:
        pieces = decode_header(" ".join(run[0].split()))
    except HeaderParseError:
        return run[0]
    return "".join(decode_labelled(data, (name or "").partition("*")[0]) for data, name in pieces)
