"""Work out the order in which a line with Hebrew or Arabic in it is read, from how it looks.

Unicode's bidirectional algorithm goes the other way, and has no exact inverse.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

_BRACKETS = ("()", "[]", "{}")
_PAIR_OF = {bracket: pair for pair in _BRACKETS for bracket in pair}
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "0", "AN": "0", "CS": ",", "ES": "-", "WS": " "}

# These match kinds of character, as they stand from left to right. A hyphen holds two numbers
# together among Hebrew letters, but not among Arabic ones.
_LATIN = r"(?:0[0,-]*)?L(?:[^R]*[L0]%?)?"
_AMONG_HEBREW = re.compile(rf"{_LATIN}|(?:(?<![^ ])-)?\$?0+(?:[,-]0+)*%?")
_AMONG_ARABIC = re.compile(rf"{_LATIN}|0+(?:,0+)*%?")
_AMONG_LATIN = re.compile(r"R(?:[^L]*R)?")


def kind_of(character: str) -> str:
    """Return "L" or "R" for a letter, by its direction, "0" for a digit, or a sign's class."""
    if character in _PAIR_OF:
        return "("
    if character in "%‰°":
        return "%"
    if unicodedata.category(character) == "Sc":
        return "$"
    return _KINDS.get(unicodedata.bidirectional(character), "?")


def reading_order(shown: str, *, right_to_left: bool) -> list[int]:
    """Return the positions in ``shown``, a line from left to right, in the order of reading."""
    kinds = "".join(map(kind_of, shown))
    order = list(range(len(shown)))
    is_arabic = "AL" in map(unicodedata.bidirectional, shown)
    for start, end in [(0, len(shown))] if right_to_left else _spans(_AMONG_LATIN, kinds):
        for first, last in _spans(_AMONG_ARABIC if is_arabic else _AMONG_HEBREW, kinds[start:end]):
            order[start + first : start + last] = order[start + first : start + last][::-1]
        order[start:end] = order[start:end][::-1]
    return order


def _spans(pattern: re.Pattern[str], kinds: str) -> Iterator[tuple[int, int]]:
    """Yield each match, with the bracket after it if that closes one inside it."""
    for match in pattern.finditer(kinds):
        closes = match[0].count("(") % 2 and kinds[match.end() : match.end() + 1] == "("
        yield match.start(), match.end() + bool(closes)


def with_brackets_facing(line: Sequence[str]) -> Iterator[str]:
    """Yield a line's characters, in the order of reading, with each bracket facing its words.

    Some files name a mirrored bracket for its shape and some for its meaning.
    """
    depth = 0
    for before, character, after in zip([" ", *line], line, [*line[1:], " "], strict=False):
        if pair := _PAIR_OF.get(character):
            starts_word, ends_word = before == " ", after in " .,:;!?،؛؟"
            opens = starts_word if starts_word != ends_word else not depth
            depth = depth + 1 if opens else max(depth - 1, 0)
            yield pair[not opens]
        else:
            yield character
