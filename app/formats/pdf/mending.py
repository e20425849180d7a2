"""Join printed lines back into running text."""

import re
from collections.abc import Iterable, Sequence

from app.document.hyphens import HYPHENS, Spelling

CJK = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
RIGHT_TO_LEFT = "\u0590-\u08ff"

_IS_CJK = re.compile(f"[{CJK}]").match
_IS_CASELESS = re.compile(f"[{CJK}{RIGHT_TO_LEFT}]").match
_SENTENCE_END = re.compile(r"[.!?:;。！？：；؟؛][\"'”’)）\]】」』]*\d{0,3}$")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[/\-_=?&]$")
# A dash does not follow these, so what does is the sign of the number on the next line.
_SIGN = re.compile(
    r"(?:[=<>≤≥≈:,(]|\b(?:is|are|was|were|be|of|to|at|from|by|and|or|than|between|below|above))"
    r" [-–−]$|[^\W\d]{3} −$"
)
_ENDS_OPEN = HYPHENS + "–—−/_=?&"
# Characters at a line's end: enough for a stop with its quotes and note mark, and for an address.
_LOOK_BACK, _ADDRESS = 10, 200


def is_cjk(character: str) -> bool:
    return _IS_CJK(character) is not None


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-_LOOK_BACK:]) is not None


def reads_on(text: str) -> bool:
    """Tell whether ``text`` opens as the middle of a sentence may: not with a capital or a sign."""
    return text[0].islower() or _IS_CASELESS(text) is not None


def ends_in_hyphen(text: str) -> bool:
    """Tell whether ``text`` stops in the middle of a word, a code or a range."""
    return text[-1] in HYPHENS and text[-2:-1].isalnum()


class Mender:
    """Joins the lines of one document, whose own words tell which of its hyphens belong."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._spelling = Spelling(texts)

    def pieces(self, lines: Sequence[str]) -> list[str]:
        """Return each line, ending in whatever joins it to the next."""
        return [*map(self._ending, lines, lines[1:]), *lines[-1:]]

    def join(self, lines: Sequence[str]) -> str:
        return "".join(self.pieces(lines))

    def _ending(self, line: str, following: str) -> str:
        if _IS_CJK(line[-1]) or _IS_CJK(following):
            return line
        if line[-1] not in _ENDS_OPEN:
            return line + " "
        if _OPEN_ADDRESS.search(line[-_ADDRESS:]):
            return line
        if line[-2:-1] in ("", " "):
            return (
                line if following[0].isdecimal() and _SIGN.search(line[-_ADDRESS:]) else line + " "
            )
        if line[-1] in HYPHENS:
            return self._spelling.joined(line, following)
        return line if line[-1] in "–—−/" else line + " "
