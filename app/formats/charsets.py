"""Decode text whose container names its charset, as a mail or a book does."""

import codecs
from contextlib import suppress

from app.formats.decoding import encoding_of

# Programs write the name of the smaller set, and use all that Windows adds to it.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "iso8859-1": "cp1252",
}
_CHANCE_UTF8 = 64  # bytes; a few words of GBK may happen to be valid UTF-8
_CODE_PAGES = {
    1200: "utf-16-le",
    20127: "ascii",
    20866: "koi8-r",
    20936: "gbk",
    50220: "iso2022_jp_ext",
    50221: "iso2022_jp_ext",
    51932: "euc_jp",
    51936: "gbk",
    51949: "euc_kr",
    52936: "hz",
    54936: "gb18030",
}


def decode_labelled(data: bytes, charset: str | None) -> str:
    """Decode in the named charset. If the name is missing or untrue, the encoding is detected."""
    may_be_utf8 = len(data) > _CHANCE_UTF8 and not data.isascii()
    for label in ("utf-8", charset) if may_be_utf8 else (charset,):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(label or "utf-8").name
            return data.decode(_SUPERSETS.get(name, name)).removeprefix("\ufeff")
    return data.decode(encoding_of(data, None) or "utf-8", "replace").removeprefix("\ufeff")


def code_page(number: int | None) -> str | None:
    """Return the charset that Windows knows by a number."""
    if number and 28591 <= number <= 28605:
        return f"iso8859-{number - 28590}"
    return _CODE_PAGES.get(number, f"cp{number}") if number else None
