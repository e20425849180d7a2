"""Find and name the places of one text: its clauses, sections, tables, notes and terms. Pure."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.document.links.model import LinkKind, Target
from app.document.tree import PATH_SEPARATOR
from app.store.links import Edition, SectionStart

_CLAUSE_NUMBER = re.compile(r"clause:(\d{1,9})")
_NOT_NUMBERED = ("title:", "term:", "page:", "anchor:")


@dataclass(frozen=True, slots=True)
class Place:
    edition: Edition
    section: SectionStart
    provision: Target | None  # the numbered clause, section or note that it is in
    label: str | None
    start: int
    end: int

    @property
    def clause(self) -> int | None:
        """The N of 第N条 or Article N."""
        keys = self.provision.keys if self.provision else ()
        return next((int(m[1]) for key in keys if (m := _CLAUSE_NUMBER.match(key))), None)

    @property
    def name(self) -> str:
        """Its file, its section and its own number."""
        path = self.section.node_path
        own = self.label if self.label and self.label not in path else None
        return " · ".join(dict.fromkeys(filter(None, (self.edition.filename, path, own))))

    @property
    def short_name(self) -> str:
        """Its own number if it starts within a section, and otherwise that section's title."""
        title = self.section.node_path.rpartition(PATH_SEPARATOR)[2]
        if not self.label or self.start == self.section.char_start:
            return title
        is_enough = (self.clause and not self.label.isdecimal()) or "." in self.label
        return self.label if is_enough else f"{title} · {self.label}"

    def holds(self, other: "Place") -> bool:
        is_within = self.start <= other.start and other.end <= self.end
        return is_within and self.edition.revision_id == other.edition.revision_id


@dataclass(frozen=True, eq=False)
class Places:
    edition: Edition
    sections: Sequence[SectionStart]
    targets: Sequence[Target]

    @property
    def whole(self) -> Place:
        return Place(self.edition, self.sections[0], None, None, 0, self.sections[0].char_end)

    def of_target(self, target: Target) -> Place:
        provision = self._provision_at(target.start, target.end)
        section = self._section_at(target.start)
        return Place(self.edition, section, provision, target.label, target.start, target.end)

    def around(self, start: int, end: int) -> Place:
        """Return the numbered clause that some words are in, or else just those words."""
        section = self._section_at(start)
        if (provision := self._provision_at(start, end)) is None:
            return Place(self.edition, section, None, None, start, end)
        if provision.start < section.char_start:  # a chapter, above the section that they are in
            return Place(self.edition, section, provision, None, start, end)
        return Place(
            self.edition, section, provision, provision.label, provision.start, provision.end
        )

    def find(self, keys: Sequence[str]) -> list[Place]:
        """Return the places of the first key that has any."""
        found = next((self._by_key[key] for key in keys if key in self._by_key), [])
        return [self.of_target(target) for target in found]

    def neighbour(self, place: Place, steps: int) -> Place | None:
        """Return the clause or section so many after a place's own, or before it."""
        if (own := place.provision) is None:
            index = self.sections.index(place.section) + steps
            if not 0 < index < len(self.sections):
                return None
            section = self.sections[index]
            return Place(self.edition, section, None, None, section.char_start, section.char_end)
        peers = [each for each in self._provisions if _rank(each) == _rank(own)]
        index = peers.index(own) + steps
        return self.of_target(peers[index]) if 0 <= index < len(peers) else None

    @cached_property
    def _by_key(self) -> dict[str, list[Target]]:
        found: dict[str, list[Target]] = {}
        for target in self.targets:
            for key in target.keys:
                found.setdefault(key, []).append(target)
        return found

    @cached_property
    def _provisions(self) -> list[Target]:
        kinds = (LinkKind.CLAUSE, LinkKind.SECTION, LinkKind.NOTE)
        return [t for t in self.targets if t.kind in kinds and not t.depth and any(_numbers(t))]

    def _provision_at(self, start: int, end: int) -> Target | None:
        provisions = self._provisions
        before = range(bisect_right(provisions, start, key=lambda each: each.start) - 1, -1, -1)
        return next((provisions[n] for n in before if provisions[n].end >= end), None)

    def _section_at(self, offset: int) -> SectionStart:
        return self.sections[bisect_right(self.sections, offset, key=lambda s: s.char_start) - 1]


def _numbers(target: Target) -> Iterator[str]:
    return (key for key in target.keys if not key.startswith(_NOT_NUMBERED))


def _rank(target: Target) -> tuple[str, int]:
    """Return what peers share: what their numbers count, and how many levels those have."""
    family, _, number = min(_numbers(target), key=lambda key: ">" in key).partition(":")
    return family, number.count(".")
