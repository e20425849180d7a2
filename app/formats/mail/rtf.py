"""Take out of Outlook's RTF the HTML or the plain text that it wraps, by [MS-OXRTFEX]."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from app.formats.charsets import code_page, decode_labelled
from app.formats.mail.model import Body

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[\da-fA-F]{2})"
    r"|\\(?P<sign>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_WRAPPED = re.compile(r"\\from(html|text)")
_FONT = re.compile(r"\\f(\d{1,9})[^;{}]{0,100}?\\fcharset(\d{1,3})")
_FONT_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255}
_FONT_PAGES |= {0: 1252, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_NOT_TEXT = ("fonttbl", "colortbl", "stylesheet", "info", "pict", "objdata", "*")
_SIGNS = {
    **{"par": "\n", "line": "\n", "row": "\n", "\n": "\n", "\r": "\n", "tab": "\t", "cell": "\t"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "bullet": "•"},
    **{"endash": "–", "emdash": "—", "~": "\xa0", "_": "-", "\\": "\\", "{": "{", "}": "}"},
}
_HEADER = 200  # characters in which the file says what it wraps


@dataclass(frozen=True, slots=True)
class _Group:
    page: int  # the code page of the font
    is_text: bool = True
    is_rtf_only: bool = False  # it repeats the HTML, for programs that show the RTF
    stand_ins: int = 1  # characters that follow a \u, for programs that do not know it


def wraps_another(rtf: str) -> bool:
    return _WRAPPED.search(rtf, 0, _HEADER) is not None


def unwrap(rtf: str) -> Body:
    """Return the body that was wrapped. Of RTF that wraps none, it is the bare text."""
    text = "".join(
        decode_labelled(written.encode("latin-1"), code_page(page)) if page else written
        for page, run in groupby(_pieces(rtf), key=lambda piece: piece[0])
        if (written := "".join(text for _, text in run))
    )
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # \u gives halves
    return Body("html" if "\\fromhtml" in rtf[:_HEADER] else "plain", text)


def _pieces(rtf: str) -> list[tuple[int, str]]:
    """Return the text in pieces, each with the code page of its bytes, or 0 if it is decoded."""
    usual = int(found[1]) if (found := re.search(r"\\ansicpg(\d{1,5})", rtf)) else 1252
    fonts = {int(font): _FONT_PAGES.get(int(kind), usual) for font, kind in _FONT.findall(rtf)}
    groups, pieces, surplus = [_Group(usual)], [], 0
    for token in _TOKEN.finditer(rtf):
        group, word = groups[-1], token["word"] or token["sign"]
        number = int(token["number"] or 1)
        page, text = 0, _SIGNS.get(word, "")
        if token["brace"] == "{":
            groups.append(group)
        elif token["brace"]:
            del groups[max(len(groups) - 1, 1) :]
            surplus = 0
        elif word == "u":
            text, surplus = chr(number % 0x10000), group.stand_ins
        elif word:
            groups[-1] = _after(group, word, number, fonts, usual)
        else:
            written = token["text"] or chr(int(token["byte"], 16))
            page, text, surplus = group.page, written[surplus:], max(surplus - len(written), 0)
        if text and group.is_text and not group.is_rtf_only:
            pieces.append((page, text))
    return pieces


def _after(group: _Group, word: str, number: int, fonts: dict[int, int], usual: int) -> _Group:
    """Return a group's state after a control word."""
    match word:
        case "htmltag":
            return replace(group, is_text=True, is_rtf_only=False, page=usual)
        case "htmlrtf":
            return replace(group, is_rtf_only=number != 0)
        case "f":
            return replace(group, page=fonts.get(number, usual))
        case "uc":
            return replace(group, stand_ins=max(number, 0))
    return replace(group, is_text=False) if word in _NOT_TEXT else group
