"""Tell a number that only follows a renumbering from one that now points elsewhere."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set

from app.document.diff.aligning import Alignment, cut
from app.document.diff.pairing import same_pairs
from app.document.diff.prose import Prose
from app.document.diff.words import Role
from app.document.references import opening_citation, title_references

Renumbering = Set[tuple[str, str]]
"""The old and the new reference of each clause or section that has another number."""

_NEARBY = 80  # characters, in which a citation's document is named
_CITED_RUN = r"(?:\s*第[^，。；\s]{1,10}?[编章节条款项]|[、和及或与至]){0,20}\s*$"
_NAMED_BEFORE = re.compile(rf"(?:》|(?<!本)(?<!本办)法|(?<!本)条例){_CITED_RUN}")
_NAMED_AFTER = re.compile(r"(?:\(\w+\))* of (?!this\b|these\b|the Agreement|Chapter|Part)")


def find_renumbering(
    titles: Sequence[tuple[str, str]], alignments: Sequence[Alignment]
) -> Renumbering:
    """Gather it from the titles of paired sections, and from the labels in their aligned texts.

    A bare "8." may be what "Article 8" cites, unless a heading or a clause has a better claim.
    """
    clauses = [*titles, *_moved_clauses(alignments)]
    items: list[tuple[str, str]] = []
    for alignment in alignments:
        old, new = alignment.old, alignment.new
        for o, n in alignment.numbers:
            if old.words[o].role is new.words[n].role is Role.LABEL:
                (clauses if o in old.clauses else items).append((old.written(o), new.written(n)))
    labels = (label for alignment in alignments for label in alignment.old.clauses.values())
    claimed = {r for old in (*labels, *(old for old, _ in titles)) for r in _references(old)}
    loose = _pairs([*clauses, *items], loosely=True)
    found = _pairs(clauses) | {pair for pair in loose if pair[0] not in claimed}
    return {(old, new) for old, new in found if old != new}


def is_renumbered(old: Prose, before: int, new: Prose, after: int, moves: Renumbering) -> bool:
    """Tell whether two words, by index, are one clause's labels or both cite that clause."""
    now = new.words[after]
    if old.words[before].role is now.role is Role.LABEL:
        return True
    if _NAMED_AFTER.match(new.text, now.end):
        return False  # it cites another document
    if _NAMED_BEFORE.search(new.text, max(now.start - _NEARBY, 0), now.start):
        return False
    return not moves.isdisjoint(_pairs([(old.written(before), new.written(after))], loosely=True))


def _moved_clauses(alignments: Sequence[Alignment]) -> Iterator[tuple[str, str]]:
    """Yield the labels of each clause that was taken out in one place and put in at another."""
    old = [clause for a in alignments for h in a.hunks for clause in _clauses(a.old, h.old)]
    new = [clause for a in alignments for h in a.hunks for clause in _clauses(a.new, h.new)]
    texts = ({n: shapes for n, (_, shapes) in enumerate(side)} for side in (old, new))
    return ((old[o][0], new[n][0]) for n, o in same_pairs(*texts, only_unique=True).items())


def _clauses(prose: Prose, run: range) -> list[tuple[str, tuple[str, ...]]]:
    parts = cut(run, prose.clause_starts)
    return [(prose.clauses[p.start], prose.shapes(p)) for p in parts if p.start in prose.clauses]


def _pairs(labels: Iterable[tuple[str, str]], *, loosely: bool = False) -> set[tuple[str, str]]:
    return {
        (before, after)
        for old, new in labels
        for before in _references(old, loosely=loosely)
        for after in _references(new, loosely=loosely)
    }


def _references(label: str, *, loosely: bool = False) -> list[str]:
    """Return what a label is cited by. Loosely, a number that names no division is a clause's."""
    found = title_references(f"{label}." if label.isdecimal() else label)
    if loosely and not opening_citation(label):
        found += [r.replace("§section", "§clause") for r in found]
    return found
