"""Widen a difference to whole words and figures: 甲方 and not 甲, 三十日, "thirty-five"."""

import re

import rjieba

from app.document.diff.aligning import Hunk
from app.document.diff.prose import Prose
from app.document.diff.words import NUMERALS
from app.document.folding import HAN

_WINDOW = 12  # characters to either side, which is enough to find a word's ends
_HAN_PAIR = re.compile(f"[{HAN}]{{2}}")
_COMPOUND = re.compile(r"[0-9A-Za-z]+(?:-[0-9A-Za-z]+)*")
_UNIT = "个?(?:工作日|小时|月)|周[岁年]|[美欧港]?元|分钟|[日天年周倍次人岁份个]"
_AMOUNT = re.compile(rf"[\d{NUMERALS}]+(?:{_UNIT})?")


def widened(hunk: Hunk, old: Prose, new: Prose) -> Hunk:
    """Move a hunk's ends out, over words that both sides have, until neither cuts a word."""

    def can_pass(ends: tuple[int, int], o: int, n: int) -> bool:
        is_shared = 0 <= o < len(old.words) and 0 <= n < len(new.words)
        if not is_shared or old.words[o].key != new.words[n].key:
            return False
        return _is_inside_word(old, ends[0]) or _is_inside_word(new, ends[1])

    start, stop = (hunk.old.start, hunk.new.start), (hunk.old.stop, hunk.new.stop)
    while can_pass(start, start[0] - 1, start[1] - 1):
        start = start[0] - 1, start[1] - 1
    while can_pass(stop, *stop):
        stop = stop[0] + 1, stop[1] + 1
    return Hunk(range(start[0], stop[0]), range(start[1], stop[1]))


def _is_inside_word(prose: Prose, index: int) -> bool:
    """Tell whether a reader would take this word and the one before it as one."""
    if not 0 < index < len(prose.words) or prose.words[index - 1].end != prose.words[index].start:
        return False
    offset = prose.words[index].start
    at = min(offset, _WINDOW)
    window = prose.text[offset - at : offset + _WINDOW]
    spans = [match.span() for pattern in (_COMPOUND, _AMOUNT) for match in pattern.finditer(window)]
    if _HAN_PAIR.match(window, at - 1):
        spans += [(start, end) for _, start, end in rjieba.tokenize(window)]
    return any(start < at < end for start, end in spans)
