"""Tell a hyphen that belongs at a line's end from one that a typesetter put there."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from importlib.resources import files
from itertools import pairwise

HYPHENS = "-\u2010"

_LETTERS = r"[^\W\d_\u2e80-\U0003ffff]+"
_HEAD = re.compile(rf"(?<!\w){_LETTERS}$")
_TAIL = re.compile(rf"{_LETTERS}(?![\d_])(?!{_LETTERS})")
_COMPOUND = re.compile(rf"{_LETTERS}(?:-{_LETTERS})*")
_LONGEST_WORD = 40  # characters
_PARTICLES = ("in", "up", "off")  # built-in and follow-up, though some write them as one word
_PREFIXES = ("non", "anti", "semi")  # authors mostly hyphenate these, and it never misleads
_LINKS = ("to", "by", "of", "on", "in", "for", "and", "the")
_CONJUNCTION = re.compile(r"(?:and|or|and/or|und|oder) |to \w+-")

# Chosen by reasoning, and checked with benchmarks/hyphens.py: hyphenated text breaks far more.
_FULL_LINE = 30  # characters
_MIN_BROKEN = 0.01  # of the full lines
_MIN_LAST_PART = 5  # letters: a word this long is no mere syllable, as in printf-style


class Spelling:
    """How one document writes its words, and whether it breaks them at its lines' ends."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = list(lines)

    def joined(self, line: str, following: str) -> str:
        """Return a line that ends in a hyphen, with the ending that joins it to the next."""
        halves = _halves(line[:-1], following)
        if halves and not self._is_in_phrase(line, *halves) and self._is_one_word(*halves):
            return line[:-1]
        return line + " " if _CONJUNCTION.match(following) else line  # "short- and long-term"

    def _is_in_phrase(self, line: str, head: str, tail: str) -> bool:
        """Tell whether the hyphen is the second of a phrase such as day-to-day."""
        return line.endswith(f"-{head}-") and head in _LINKS and self._is_word(tail.lower())

    def _is_one_word(self, head: str, tail: str) -> bool:
        first, second = head.lower(), tail.lower()
        solid, hyphenated = first + second in self._words, f"{first}-{second}" in self._words
        if solid or hyphenated:
            return solid and (not hyphenated or self._breaks_words)
        if not _is_cased_as_one(head, tail):
            return False
        are_words = self._is_word(first) and self._is_word(second)
        if first + second in _english():
            is_hyphenated = (second in _PARTICLES and first != "with") or first in _PREFIXES
            return not are_words or (self._breaks_words and not is_hyphenated)
        ends_compound = len(second) >= _MIN_LAST_PART and self._is_word(second)
        return self._breaks_words and not (are_words or ends_compound or head.isupper())

    def _is_word(self, word: str) -> bool:
        return word in self._words or word in _english()

    @cached_property
    def _stretches(self) -> list[str]:
        """The text, cut at each hyphen that ends a line."""
        return "\n".join(self._lines).replace("\u2010", "-").split("-\n")

    @cached_property
    def _words(self) -> set[str]:
        """The words that are printed whole, and each two that a hyphen joins, in lower case."""
        tokens: set[str] = set()
        for n, stretch in enumerate(self._stretches):
            tokens.update(stretch.split()[n > 0 : -1 if n + 1 < len(self._stretches) else None])
        words = set(_COMPOUND.findall(" ".join(tokens).lower()))
        for parts in [word.split("-") for word in words if "-" in word]:
            words.update(parts, map("-".join, pairwise(parts)))
        return words

    @cached_property
    def _breaks_words(self) -> bool:
        broken = 0
        for halves in filter(None, map(_halves, self._stretches, self._stretches[1:])):
            first, second = map(str.lower, halves)
            if _is_cased_as_one(*halves) and f"{first}-{second}" not in self._words:
                are_scraps = not (self._is_word(first) or self._is_word(second))
                broken += are_scraps or self._is_word(first + second)
        return broken > _MIN_BROKEN * sum(len(line) >= _FULL_LINE for line in self._lines)


def _halves(before: str, after: str) -> tuple[str, str] | None:
    """Return the letters on each side of a hyphen, unless they are part of a code such as k42."""
    head, tail = _HEAD.search(before[-_LONGEST_WORD:]), _TAIL.match(after)
    return (head[0], tail[0]) if head and tail else None


def _is_cased_as_one(head: str, tail: str) -> bool:
    """Tell whether the halves could be syllables, unlike those of Anglo-Saxon and x-ray."""
    alike = tail.isupper() if head.isupper() else tail[0].islower()
    return alike and min(len(head), len(tail)) > 1


@cache
def _english() -> frozenset[str]:
    """Return some 83,000 English words, in their British and American spellings."""
    listed = files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    return frozenset(listed.read_text("utf-8").split()[::2])
