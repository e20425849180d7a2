"""Notice a claim that says of one thing what its source says of another. Pure."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations

from app.answer.claims.clauses import Clause, Word, Wording, is_number, only_words
from app.answer.claims.facts import Keys, Line
from app.answer.claims.grounds import Counterparts, Grounds
from app.document.language import is_chinese
from app.document.terms import is_code

# Of a claim's other words, how many must follow a line's in order. Set on the tuning half.
MIN_COPIED = 0.8
MIN_COPIED_AROUND_A_NAME = 0.5
MAX_LONGER = 5  # times as many words replaced as put in; more is a shortening
MAX_ALIGNED = 600  # words or Chinese characters, since aligning takes quadratic time

_POINTS_BACK = re.compile(
    r"(?:[本该此这其][个只种座家部]?|\b(?:this|these|our|its) )$", re.IGNORECASE
)
_SPEAKS_OF_ITSELF = re.compile(r"\b(?:we|our|the (?:company|group))\b|我|公司|集团", re.IGNORECASE)
_SAY_WHERE = frozenset({"version", "版"})  # which a source's label has, and no line
_TOKEN = re.compile(r"[a-z]+|\d[\d.,]*|[^\W\d]")


def is_misattributed(
    claim: Wording, clause: Clause, counterparts: Counterparts, grounds: Grounds
) -> bool:
    """Tell whether a clause has a code that the sources lack, or a word in another's place."""
    if any(is_code(key) and key not in grounds.holds for key in only_words(clause.keys)):
        return True
    lines = {line for line, _ in counterparts}
    if lines and all(_replaces(claim, clause, line, grounds) for line in lines):
        return True
    if lines and all(_is_another_topic(claim, clause, line, grounds) for line in lines):
        return True
    if claim.has_figure_in(clause):  # which was found to be said of these words
        return False
    return _mixes_rows(clause, grounds) or _mixes_clauses(claim, clause, grounds)


def _replaces(claim: Wording, clause: Clause, line: Line, grounds: Grounds) -> bool:
    """Tell whether a clause follows a line, but for words that stand where the line has others.

    A synonym looks the same, so they must be a name, or come from elsewhere in the sources.
    """
    if line.cells or is_chinese(claim.text) != is_chinese(line.wording.text):
        return False
    for new, old, copied in _substitutions(claim, line.wording):
        if new[0] not in clause.words:
            continue
        is_name, was_name = (any(word.is_name for word in run) for run in (new, old))
        text = line.wording.text
        is_resolved = any(_POINTS_BACK.search(text, 0, old[0].start + n) for n in (0, 1))
        if is_resolved or (is_name and not was_name and new[0].key in line.setting):
            continue  # "the company" is given its name
        is_borrowed = all(word.key in grounds.holds - _SAY_WHERE for word in new)
        if (is_name and was_name and copied >= MIN_COPIED_AROUND_A_NAME) or (
            is_borrowed and copied >= MIN_COPIED
        ):
            return True
    return False


def _is_another_topic(claim: Wording, clause: Clause, line: Line, grounds: Grounds) -> bool:
    """Tell whether a claim opens with a name that its source has, but nowhere near the line."""
    first = next((word for word in claim.words if not is_number(word.key)), None)
    if not (first and first.is_name and first in clause.words) or line.cells:
        return False
    if first.key in line.wording.holds | line.setting or _SPEAKS_OF_ITSELF.search(
        line.wording.text
    ):
        return False
    return any(first.key in o.wording.holds for o in grounds.lines if o.source is line.source)


def _substitutions(claim: Wording, line: Wording) -> Iterator[tuple[list[Word], list[Word], float]]:
    """Yield a claim's words, the line's that they replace, and how much of the rest is copied."""
    mine, theirs = _letters(claim), _letters(line)
    matcher = SequenceMatcher(None, [k for k, _ in mine], [k for k, _ in theirs], autojunk=False)
    edits = matcher.get_opcodes()
    copied = sum(size for _, _, size in matcher.get_matching_blocks())
    added = {mine[n][1].key for tag, a, b, _, _ in edits if tag != "equal" for n in range(a, b)}
    dropped = {theirs[n][1].key for tag, _, _, a, b in edits if tag != "equal" for n in range(a, b)}
    for tag, start, end, low, high in edits:
        if tag != "replace" or not copied:
            continue
        old = _words(theirs[low:high])
        if start == 0 or end == len(mine):  # the line may go on, where the claim does not
            edge = theirs[high if start == 0 else low - 1][1]
            own = next(clause.words for clause in line.clauses if edge in clause.words)
            old = [word for word in old if word in own]
        new = [word for word in _words(mine[start:end]) if word.key not in dropped]
        old = [word for word in old if word.key not in added]
        is_alike = len(old) <= MAX_LONGER * len(new) and any(word.is_noun for word in new)
        if new and old and is_alike:
            yield new, old, copied / (len(mine) - (end - start))


def _letters(wording: Wording) -> list[tuple[str, Word]]:
    """Return what is aligned: words, or their characters, since Chinese is not cut alike twice."""
    return [
        (part, word)
        for word in wording.words
        for part in ([word.key] if word.key.isascii() else word.key)
    ][:MAX_ALIGNED]


def _words(letters: Sequence[tuple[str, Word]]) -> list[Word]:
    return [*dict.fromkeys(word for _, word in letters if not is_number(word.key))]


def _mixes_clauses(claim: Wording, clause: Clause, grounds: Grounds) -> bool:
    """Tell whether a clause joins halves of two parallel clauses.

    From "Ann signs, and Bob pays", it takes "Bob" in the place of "Ann", and "signs".
    """
    shared = {
        (line, other): keys
        for line in grounds.lines
        for other in line.wording.clauses
        if line.span and not line.cells and (keys := only_words(clause.keys & other.holds))
    }
    held = frozenset().union(*shared.values())
    topics = {line.source: line.wording.holds for line in grounds.lines if line.is_label}
    for (line, other), keys in shared.items():
        for (second_line, second), more in shared.items():
            is_joined = keys - more and more - keys and keys | more == held
            is_topic = not (more - keys).isdisjoint(topics[line.source])
            if is_joined and not is_topic and held not in shared.values():
                taken = _slots(second_line, second, more - keys)
                rest = [other] if line is second_line else line.wording.clauses
                if any(taken & _slots(line, c, only_words(c.keys) - claim.holds) for c in rest):
                    return True
    return False


def _slots(line: Line, clause: Clause, keys: Keys) -> set[str]:
    """Return what stands before and after some of a clause's words."""
    text, slots = line.wording.text.lower(), set()
    for word in (word for word in clause.words if word.key in keys and word.is_noun):
        before = [t for t in _TOKEN.findall(text, clause.start, word.start) if t != "the"]
        after = _TOKEN.findall(text, word.end, clause.end)
        if before and (word.is_name or before[-1] == "由"):
            slots.add(f"{before[-1]} _")
        slots |= {f"{before[-2:]} _"} if len(before) > 1 else set()
        slots |= {f"_ {after[0]}"} if after and not before and after[0].isascii() else set()
        slots |= {f"_ {after[:2]}"} if len(after) > 1 else set()
    return slots


def _mixes_rows(clause: Clause, grounds: Grounds) -> bool:
    """Tell whether a clause names cells of two columns that no row has together."""
    rows: dict[tuple[int, int], set[Line]] = {}
    for line in grounds.lines:
        for column, cell in line.cells.items():
            if only_words(cell.keys) - line.setting and cell.keys <= clause.holds:
                rows.setdefault(column, set()).add(line)
    return any(
        first[0] == second[0] and rows[first].isdisjoint(rows[second])
        for first, second in combinations(rows, 2)
    )
