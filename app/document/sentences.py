"""Sentence boundaries in Chinese and English, as offsets into the text."""

import re
from collections.abc import Iterator

Range = tuple[int, int]

_BOUNDARY = re.compile(
    r"""(?=[。！？；.!?;\n])  # lets the search skip ahead
      (?: [。！？；]+[”’」』）》"')]*(?:~~(?=\s|$))?
        | [.!?]+["'”’)\]*~⁰¹²³⁴-⁹]*(?=\s+[^\sa-z]|\s*$)
        | (?:(?<=[a-z]{4})|(?<=[)”]))\.[”"]?\d{1,3}(?=[ ]+[A-Z“])  # with a footnote's number
        | (?<=[^\x00-\x7f])[!?;]+
        | \n(?=\s*(?:\n|[-*+•|>\#]|```|[(（]?\w{1,3}[.)）、]))
        | (?<=[|:：])\n)""",
    re.VERBOSE,
)
_NOT_AN_END = re.compile(
    r"""(?:\b(?:e\.g|i\.e|vs|cf|al|approx|figs?|eqs?|nos?|sec|vol|pp?|mrs?|ms|dr|prof|inc|ltd|st)
         | (?<![\w-])(?-i:[A-Z])
         | (?:^|\n)[\s>*-]*(?:\d{1,3}|[a-z]))$""",
    re.VERBOSE | re.IGNORECASE,
)


def sentences(text: str, start: int = 0, end: int | None = None) -> Iterator[Range]:
    """Yield trimmed ranges that together hold every non-blank character of ``text[start:end]``."""
    end = len(text) if end is None else end
    for boundary in _BOUNDARY.finditer(text, start, end):
        before = text[max(start, boundary.start() - 12) : boundary.start()]
        if boundary[0] == "." and _NOT_AN_END.search(before):
            continue
        yield from trimmed(text, start, boundary.end())
        start = boundary.end()
    yield from trimmed(text, start, end)


def trimmed(text: str, start: int, end: int) -> list[Range]:
    """Return the range without the white space around it; none if it is blank."""
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return [(start, end)] if start < end else []
