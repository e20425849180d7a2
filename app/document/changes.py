"""Match a new tree to the one before it, so that sections keep their ids across versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from app.document.diff.matching import Comparable, match_outlines, wording_of
from app.document.diff.pairing import same_pairs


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


def match_sections(
    old: Sequence[Comparable],
    new: Sequence[Comparable],
    texts: tuple[Sequence[str], Sequence[str]] | None = None,
) -> dict[int, int]:
    """Map new ordinals to old ones.

    ``texts`` has the own text of each old and each new section. Hashes alone cannot tell a section
    that was retitled and edited from another that took its place, and take the two to be one.
    """
    if texts is None:
        return match_outlines(old, new)
    kept = {(s.path, s.body_hash) for s in old} & {(s.path, s.body_hash) for s in new}

    def wording(section: Comparable, text: str) -> str:
        """Spare the sections that are where they were and as they were, which most are."""
        return text.strip() if (section.path, section.body_hash) in kept else wording_of(text)

    return match_outlines(
        old, new, ([*map(wording, old, texts[0])], [*map(wording, new, texts[1])])
    )


def match_by_start(old: Sequence[int], new: Sequence[int]) -> dict[int, int]:
    """Pair the sections of two trees over one text, by their headings' offsets."""
    return same_pairs(dict(enumerate(old)), dict(enumerate(new)))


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
