"""Tell which section of a new outline is which of the old, by content before number."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Protocol

from app.document.canonical import PICTURE_ADDRESS
from app.document.diff.labels import unnumbered
from app.document.diff.pairing import Pairs, same_pairs, similar_pairs
from app.document.folding import squash
from app.document.hashing import text_hash
from app.document.tree import PATH_SEPARATOR

_NOT_WORDING = re.compile(rf"{PICTURE_ADDRESS}|第[零〇一二三四五六七八九十百千\d]+条|[\W_]")
_NO_TEXT = text_hash("")
_ALIKE_IN_PLACE = 50  # of 100; less than elsewhere, since the place speaks for the pair too


class Comparable(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def path(self) -> str: ...
    @property
    def body_hash(self) -> str: ...


@dataclass(frozen=True, slots=True)
class _Entry:
    ordinal: int
    parent: int
    path: str
    name: str  # its title's letters, without its number
    body: str  # stands for its own text; empty if it has none


@dataclass(frozen=True, slots=True)
class _Outlines:
    """Two outlines, and the pairs that have been found so far."""

    old: Sequence[_Entry]
    new: Sequence[_Entry]
    pairs: Pairs

    def free(self) -> tuple[list[_Entry], list[_Entry]]:
        taken = set(self.pairs.values())
        return (
            [entry for entry in self.old if entry.ordinal not in taken],
            [entry for entry in self.new if entry.ordinal not in self.pairs],
        )


def match_outlines(
    old: Sequence[Comparable],
    new: Sequence[Comparable],
    texts: tuple[Sequence[str], Sequence[str]] | None = None,
) -> Pairs:
    """Map new ordinals to old ones, on the strongest evidence first.

    ``texts`` has the ``wording_of`` each old and each new section's own text. Without it, a section
    whose title and text have both changed is known only by its subsections or its place.
    """
    if not old:
        return {}
    before, after = texts or (None, None)
    outlines = _Outlines(_entries(old, before), _entries(new, after), {0: 0})
    _pair_by(outlines, lambda s: (s.path, s.body) if s.body else None)
    _pair_by(outlines, lambda s: (s.name, s.body) if s.body else None)
    _pair_relatives(outlines)
    _pair_by(outlines, lambda s: s.body or None, only_unique=True)
    if texts:
        bodies = ({s.ordinal: s.body for s in side} for side in outlines.free())
        outlines.pairs.update(similar_pairs(*bodies))
    _pair_relatives(outlines)
    _pair_by(outlines, lambda s: s.path if s.name else None)
    while _pair_in_place(outlines, has_texts=bool(texts)):
        _pair_relatives(outlines)
    _pair_by(outlines, lambda s: s.path)
    return outlines.pairs


def wording_of(markdown: str) -> str:
    """Return the letters by which a text is known, without its pictures and clauses' numbers."""
    return _NOT_WORDING.sub("", markdown)


def _entries(sections: Sequence[Comparable], texts: Sequence[str] | None) -> list[_Entry]:
    entries = []
    latest: dict[str, int] = {}
    for ordinal, section in enumerate(sections):
        above = section.path.removesuffix(section.title).removesuffix(PATH_SEPARATOR)
        hashed = "" if section.body_hash == _NO_TEXT else section.body_hash
        name = squash(unnumbered(section.title))
        body = texts[ordinal] if texts else hashed
        entries.append(_Entry(ordinal, latest.get(above, 0), section.path, name, body))
        latest[section.path] = ordinal
    return entries


def _pair_by(
    outlines: _Outlines, key: Callable[[_Entry], Hashable], *, only_unique: bool = False
) -> None:
    old, new = ({entry.ordinal: key(entry) for entry in side} for side in outlines.free())
    outlines.pairs.update(same_pairs(old, new, only_unique=only_unique))


def _pair_relatives(outlines: _Outlines) -> None:
    """Pair namesakes under paired parents, and the parents of paired sections, while any are."""
    while found := _namesakes(outlines) or _parents(outlines):
        outlines.pairs.update(found)


def _namesakes(outlines: _Outlines) -> Pairs:
    old, new = outlines.free()
    return same_pairs(
        {s.ordinal: (s.parent, s.name) for s in old if s.name},
        {s.ordinal: (outlines.pairs.get(s.parent), s.name) for s in new},
        only_unique=True,
    )


def _parents(outlines: _Outlines) -> Pairs:
    """Pair sections that have most of their surviving subsections in common."""
    old, new = ({entry.ordinal for entry in side} for side in outlines.free())
    links = [(outlines.old[o].parent, outlines.new[n].parent) for n, o in outlines.pairs.items()]
    had, has = Counter(was for was, _ in links), Counter(now for _, now in links)
    return {
        now: was
        for (was, now), count in Counter(links).items()
        if was in old and now in new and 2 * count > max(had[was], has[now])
    }


def _pair_in_place(outlines: _Outlines, *, has_texts: bool) -> bool:
    """Pair sections that are alone after the same sibling, and tell whether there were any."""
    old = _places(outlines.old, {ordinal: ordinal for ordinal in outlines.pairs.values()})
    found = same_pairs(old, _places(outlines.new, outlines.pairs), only_unique=True)
    if has_texts:
        found = {n: o for n, o in found.items() if _may_be_one(outlines.old[o], outlines.new[n])}
    outlines.pairs.update(found)
    return bool(found)


def _places(entries: Sequence[_Entry], paired: Pairs) -> dict[int, tuple[int, int | None]]:
    """Return the parent of each unpaired section and its last paired sibling, as old ordinals."""
    places = {}
    last: dict[int, int] = {}
    for entry in entries[1:]:
        if entry.ordinal in paired:
            last[entry.parent] = paired[entry.ordinal]
        elif entry.parent in paired:
            places[entry.ordinal] = (paired[entry.parent], last.get(entry.parent))
    return places


def _may_be_one(old: _Entry, new: _Entry) -> bool:
    by_text = similar_pairs({0: old.body}, {0: new.body}, cutoff=_ALIKE_IN_PLACE)
    return not (old.body or new.body) or bool(
        by_text or similar_pairs({0: old.name}, {0: new.name})
    )
