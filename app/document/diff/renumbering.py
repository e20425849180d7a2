"""Tell a number that only follows a renumbering from one that now points elsewhere."""

import re
from collections.abc import Iterable, Set

from app.document.diff.prose import Prose
from app.document.diff.words import Role
from app.document.references import title_references

Renumbering = Set[tuple[str, str]]
"""The old and the new reference of each clause or section that has another number."""

_NEARBY = 80  # characters, in which a citation's document is named
_CITED_RUN = r"(?:\s*第[^，。；\s]{1,10}?[编章节条款项]|[、和及或与至])*\s*$"
_NAMED_BEFORE = re.compile(rf"(?:》|(?<!本)(?<!本办)法|(?<!本)条例){_CITED_RUN}")
_NAMED_AFTER = re.compile(r"(?:\(\w+\))* of (?!this\b|these\b|the Agreement|Chapter|Part)")


def renumbering_of(labels: Iterable[tuple[str, str]]) -> Renumbering:
    """Gather it from the old and the new title or label of each thing that is in both texts."""
    return {
        (before, after)
        for old, new in labels
        if old != new
        for before in title_references(old)
        for after in title_references(new)
    }


def is_renumbered(old: Prose, before: int, new: Prose, after: int, moves: Renumbering) -> bool:
    """Tell whether two words, by index, are one clause's labels or both cite that clause."""
    was, now = old.words[before], new.words[after]
    if was.role is now.role is Role.LABEL:
        return True
    cites_another_document = _NAMED_AFTER.match(new.text, now.end) or _NAMED_BEFORE.search(
        new.text, max(now.start - _NEARBY, 0), now.start
    )
    written = old.text[was.start : was.end], new.text[now.start : now.end]
    return not cites_another_document and not moves.isdisjoint(renumbering_of([written]))
