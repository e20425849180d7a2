"""Match a text however it is spelt: in any case or width, and in either Chinese script."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from app.document.canonical import PICTURE_ADDRESS
from app.document.folding import fold
from app.document.sentences import Range

_SPACE = r"[ \t\n\u00a0\u3000]"


def pattern_for(text: str) -> str:
    """Return a regular expression that Python and PostgreSQL read alike, in any locale.

    Spaces may be of any kind, and beside Chinese they are optional. Markdown's escapes are too.
    """
    parts, before, spaced = [], "", False
    for character in text.strip():
        if character.isspace():
            spaced = True
            continue
        if before and not (_folded(before) + _folded(character)).isascii():
            is_chinese = max(before, character) >= "\u2e80"
            parts.append(f"{_SPACE}*" if is_chinese else f"{_SPACE}+" * spaced)
        elif spaced:
            parts.append(f"{_SPACE}+")
        spellings = {character, _folded(character), *_spellings().get(_folded(character), ())}
        escape = r"\\?" if character in string.punctuation else ""
        parts.append(escape + "[" + "".join(f"\\U{ord(c):08x}" for c in sorted(spellings)) + "]")
        before, spaced = character, False
    return "".join(parts)


def matches_of(pattern: str, text: str) -> Iterator[Range]:
    """Yield each match, except within the address of a picture."""
    return (
        found.span() for found in re.finditer(f"{PICTURE_ADDRESS}|({pattern})", text) if found[1]
    )


def _folded(character: str) -> str:
    folded = fold(character)
    return folded if len(folded) == 1 else character


@cache
def _spellings() -> dict[str, list[str]]:
    """Return the other characters that fold to each one."""
    found = defaultdict(list)
    for character in filter(str.isprintable, map(chr, range(0x10000))):
        if (folded := _folded(character)) != character:
            found[folded].append(character)
    return found
