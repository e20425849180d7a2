"""Match a new tree to the one before it, so that sections keep their ids across versions."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from app.document.hashing import text_hash
from app.document.numbering import parse_label
from app.document.tree import PATH_SEPARATOR

_NO_TEXT = text_hash("")


class Comparable(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def path(self) -> str: ...
    @property
    def body_hash(self) -> str: ...


@dataclass(frozen=True, slots=True)
class KnownSection:
    """What a section hands down to its successor in a later tree."""

    id: UUID
    title: str
    path: str
    body_hash: str
    content_hash: str
    summary: str
    keywords: tuple[str, ...]
    summary_model: str | None


@dataclass(frozen=True, slots=True)
class Move:
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Changes:
    """Sections by path, and how many chunks needed new vectors or kept their old ones."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()  # in their own text
    moved: tuple[Move, ...] = ()  # to another path: renamed, renumbered or under another parent
    embedded: int = 0
    reused: int = 0


def _unnumbered(title: str) -> str:
    label = parse_label(title)
    return label.rest if label and label.rest else title


# Strongest evidence first. None means that the rule has nothing to say about the section.
_RULES: tuple[Callable[[Comparable], Hashable], ...] = (
    lambda s: (s.path, s.body_hash),
    lambda s: (_unnumbered(s.title), s.body_hash) if s.body_hash != _NO_TEXT else None,  # moved
    lambda s: s.path,  # edited
    lambda s: s.body_hash if s.body_hash != _NO_TEXT else None,  # renamed
    lambda s: tuple(map(_unnumbered, s.path.split(PATH_SEPARATOR))),  # renumbered and edited
)


def match_sections(old: Sequence[Comparable], new: Sequence[Comparable]) -> dict[int, int]:
    """Map new ordinals to old ones."""
    if not old:
        return {}
    pairs = {0: 0}
    for rule in _RULES:
        taken = set(pairs.values())
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for ordinal, section in enumerate(old):
            if ordinal not in taken and (key := rule(section)) is not None:
                free[key].append(ordinal)
        for ordinal, section in enumerate(new):
            if ordinal not in pairs and (candidates := free.get(rule(section))):
                pairs[ordinal] = candidates.popleft()
    return pairs


def match_by_start(old: Sequence[int], new: Sequence[int]) -> dict[int, int]:
    """Pair the sections of two trees over one text, by their headings' offsets."""
    free: defaultdict[int, deque[int]] = defaultdict(deque)
    for ordinal, start in enumerate(old):
        free[start].append(ordinal)
    return {ordinal: free[start].popleft() for ordinal, start in enumerate(new) if free[start]}


def compare(
    old: Sequence[Comparable],
    new: Sequence[Comparable],
    pairs: dict[int, int],
    *,
    embedded: int,
    reused: int,
) -> Changes:
    kept = set(pairs.values())
    matched = [(old[pairs[n]], new[n]) for n in sorted(pairs)]
    return Changes(
        added=tuple(section.path for n, section in enumerate(new) if n not in pairs),
        removed=tuple(section.path for n, section in enumerate(old) if n not in kept),
        changed=tuple(now.path for was, now in matched if now.body_hash != was.body_hash),
        moved=tuple(Move(was.path, now.path) for was, now in matched if now.path != was.path),
        embedded=embedded,
        reused=reused,
    )
