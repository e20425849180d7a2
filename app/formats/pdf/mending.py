"""Join printed lines back into running text."""

import re
from collections.abc import Iterable, Sequence

CJK = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"

_IS_CJK = re.compile(f"[{CJK}]").match
_SENTENCE_END = re.compile(r"[.!?:;。！？：；][\"'”’)）\]】]*\d{0,3}$")
_BROKEN_WORD = re.compile(r"([^\W\d_]+(?:-[^\W\d_]+)*)-$")
_WORD = re.compile(r"[A-Za-zÀ-ɏ]+(?:-[A-Za-zÀ-ɏ]+)*")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[/\-_=?&]$")
# These open compounds far more often than they end a syllable.
_COMPOUNDING = {"self", "non", "well", "third", "cross", "long", "short", "high", "low", "full"}


def is_cjk(character: str) -> bool:
    return _IS_CJK(character) is not None


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-10:]) is not None


class Mender:
    """Knows the document's own words, which tell a hyphen that belongs from one that does not."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._words: set[str] = set()
        for text in texts:
            self._words.update(_WORD.findall(text.lower()))

    def pieces(self, lines: Sequence[str]) -> list[str]:
        """Return each line, ending in whatever joins it to the next."""
        return [*map(self._ending, lines, lines[1:]), *lines[-1:]]

    def join(self, lines: Sequence[str]) -> str:
        return "".join(self.pieces(lines))

    def _ending(self, line: str, following: str) -> str:
        if is_cjk(line[-1]) or is_cjk(following[0]) or _OPEN_ADDRESS.search(line[-200:]):
            return line
        if line[-1] not in "-–—/" or line[-2:-1] in ("", " "):
            return line + " "
        head, tail = _BROKEN_WORD.search(line[-40:]), _WORD.match(following)
        if head and tail and tail[0] in ("and", "or"):
            return line + " "  # "short- and long-term"
        return line[:-1] if head and tail and self._is_one_word(head[1], tail[0]) else line

    def _is_one_word(self, head: str, tail: str) -> bool:
        first, second = head.lower(), tail.lower()
        if f"{first}-{second}" in self._words:
            return False
        if first + second in self._words:
            return True
        last_part = first.rpartition("-")[2]
        return tail[0].islower() and not head.isupper() and last_part not in _COMPOUNDING
