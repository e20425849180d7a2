"""Choose the target that a citation means, among those of a document."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from app.document.links.keys import (
    APPENDICES,
    HERE,
    Step,
    division_keys,
    split_path,
)
from app.document.links.model import LinkKind, Target
from app.document.links.outline import Division, Outline
from app.document.links.pages import Pages
from app.document.links.parts import PartIndex, clause_parts

_NEAREST = 4  # on each side; of the targets that share a key, only these and the first are weighed
_MAX_APART = 1000  # divisions between one and its neighbour, which are those inside either
_EVERYWHERE = 1 << 62


class Resolver:
    """A document's targets by key, and the way from a path of numbers to one of them."""

    def __init__(self, outline: Outline, others: Iterable[Target], pages: Pages) -> None:
        self.outline, self._pages = outline, pages
        self._divisions = {id(d.target): d for d in outline.divisions}
        self._parts = {d: clause_parts(d) for d in outline.divisions if not d.is_loose}
        self._indexes: dict[Division, PartIndex] = {}
        self.targets = [
            *(d.target for d in self._parts),
            *(part for parts in self._parts.values() for part in parts),
            *others,
        ]
        self._firm = _by_key(target for target in self.targets if not target.depth)
        self._loose = _by_key(d.target for d in outline.divisions if d.is_loose)
        self.families = {key.partition(":")[0] for key in self._firm}
        named = {d.family for d in outline.divisions if d.line.is_named}
        self.named_families = named | (self.families & {"table", "figure"})

    @cached_property
    def _by_page(self) -> dict[str, list[Target]]:
        return _by_key(self._pages.targets())

    @property
    def has_pages(self) -> bool:
        return bool(self._by_page)

    def with_key(self, key: str) -> Sequence[Target]:
        return self._firm.get(key, ())

    def page(self, one: Step, at: int) -> Target | None:
        """Return the page that bears a number: the nearest, if the numbering starts again."""
        same = self._by_page.get(one.key, ())
        return min(same, key=lambda target: abs(target.start - at), default=None)

    def part_at(self, start: int, end: int) -> Target | None:
        """Return the paragraph or item of a clause that starts in a range."""
        home = self.outline.home(start)
        parts = self._parts[home] if home else []
        index = bisect_left(parts, start, key=_start)
        return parts[index] if index < len(parts) and parts[index].start < end else None

    def find(
        self, keys: Iterable[str], at: int, inside: Target | None = None, *, loosely: bool = False
    ) -> Target | None:
        """Return the target of the first key that has one, as seen from an offset."""
        for index in (self._firm, self._loose) if loosely else (self._firm,):
            for key in keys:
                if candidates := _candidates(index.get(key, ()), at, inside):
                    if len(candidates) == 1:
                        return candidates[0]
                    firsts = index.get(f"{key.partition(':')[0]}:1", ())
                    return min(candidates, key=lambda one: self._remoteness(one, at, firsts))
        return None

    def follow(
        self, path: Sequence[Step], at: int, inside: Target | None = None, *, loosely: bool = False
    ) -> Target | None:
        """Return what a path leads to. A part that a clause lacks leads to the clause."""
        divisions, parts = split_path(path)
        if (
            divisions
            and divisions[-1].family == "item"
            and len(self.with_key(divisions[-1].key)) == 1
        ):
            divisions = divisions[-1:]  # a report numbers its items through its parts
        found = inside
        for one in divisions:
            if one.number == HERE and one.family == "part" and "part" not in self.families:
                continue  # the file is that part
            if one.is_relative:
                found = self._neighbour(one, at)
            elif one.family == "page":
                found = self.page(one, at)
            else:
                outer = found
                found = self.find(division_keys(one), at, outer, loosely=loosely or bool(outer))
                if found and one.family == "clause" and not outer and _is_chapter_like(found):
                    found = self._listed_nearby(one, at) or found
                # Clauses and tables are numbered through, whatever they are said to be in.
                if not found and outer and len(self._firm.get(one.key, ())) == 1:
                    found = self._firm[one.key][0] if _is_numbered_through(one, outer) else None
            if not found:
                return None
        if not parts:
            return found
        division = self._divisions.get(id(found)) if found else self.outline.home(at)
        part = self._part(division, parts, at) if division else None
        if division and not part:
            part = self._paragraph_of_appendix(division, parts[0], at)
        if not (part or divisions) and division and _is_itself_paragraph(division, parts):
            return self._neighbour(Step("clause", parts[0].number), at)
        return part or (found if divisions and divisions[-1].number != HERE else None)

    def _paragraph_of_appendix(self, division: Division, one: Step, at: int) -> Target | None:
        """Return paragraph 2 of the schedule that a division is, or is in."""
        appendix = next((d for d in division.lineage() if d.family in APPENDICES), None)
        if appendix is None or one.is_relative or one.family != "paragraph":
            return None
        keys = (Step(family, one.number).key for family in ("clause", "section"))
        return self.find([*keys], at, appendix.target, loosely=True)

    def _listed_nearby(self, one: Step, at: int) -> Target | None:
        """Return the item of that number in a list of the section that an offset is in."""
        home = self.outline.home(at)
        items = _candidates(self._loose.get(one.key, ()), at, home.target) if home else ()
        return min(items, key=lambda item: abs(item.start - at), default=None)

    def _remoteness(self, target: Target, at: int, firsts: Sequence[Target]) -> tuple[int, ...]:
        """Rank a target by the division that it shares with an offset, and then by nearness."""
        around = self.outline.around(target.start)
        shared = next((d for d in around if d.start <= at < d.end and d.target is not target), None)
        is_annexed = any(d.family in APPENDICES and not d.start <= at < d.end for d in around[1:])
        restarts = [bisect_right(firsts, offset, key=_start) for offset in (at, target.start)]
        is_bare = target.kind is not LinkKind.NOTE and not (around and around[0].line.is_named)
        return (
            len(around) if is_bare and target.keys[0].partition(":")[2].isdecimal() else 0,
            shared.end - shared.start if shared else _EVERYWHERE,
            is_annexed,
            abs(restarts[0] - restarts[1]) if target.kind is LinkKind.CLAUSE else 0,
            abs(target.start - at),
        )

    def _neighbour(self, one: Step, at: int) -> Target | None:
        """Return the division that holds an offset, or one that many before or after it."""
        around = [d for d in self.outline.around(at) if not d.is_loose]
        own = next((d for d in around if d.family == one.family), None)
        if not own and around:
            own = around[-1] if one.family == "chapter" else around[0]
            if one.family == "clause" and own.target.kind is not LinkKind.CLAUSE:
                return None  # 上一条, of commands or messages
        if not own or one.number == HERE:
            return own.target if own else None
        divisions, left = self.outline.divisions, abs(int(one.number))
        index = bisect_left(self.outline.starts, own.start)
        side = (
            range(index - 1, -1, -1) if one.number[0] == "-" else range(index + 1, len(divisions))
        )
        for other in (divisions[n] for n in side[:_MAX_APART]):
            is_apart = other.end <= own.start or other.start >= own.end
            if is_apart and _are_peers(own, other) and not (left := left - 1):
                return other.target
        return None

    def _part(self, division: Division, path: Sequence[Step], at: int) -> Target | None:
        if division not in self._indexes:
            self._indexes[division] = PartIndex(self._parts.get(division, ()))
        return self._indexes[division].find(path, at if division.start <= at < division.end else 0)


def _start(target: Target) -> int:
    return target.start


def _by_key(targets: Iterable[Target]) -> dict[str, list[Target]]:
    index = defaultdict(list)
    for target in sorted(targets, key=_start):
        for key in target.keys:
            index[key].append(target)
    return dict(index)


def _candidates(targets: Sequence[Target], at: int, inside: Target | None) -> list[Target]:
    low = bisect_right(targets, inside.start, key=_start) if inside else 0
    high = bisect_left(targets, inside.end, key=_start) if inside else len(targets)
    here = min(max(bisect_left(targets, at, key=_start), low), high)
    near = range(max(here - _NEAREST, low), min(here + _NEAREST, high))
    return [targets[n] for n in dict.fromkeys((low, *near))] if low < high else []


def _is_numbered_through(one: Step, outer: Target) -> bool:
    is_appendix = bool(outer.keys) and outer.keys[0].startswith(APPENDICES)
    return not is_appendix and (one.family in ("table", "figure", "note") or "." in one.number)


def _is_chapter_like(target: Target) -> bool:
    """Tell a heading numbered 五、, which 第5条 means only if no list nearby has a fifth item."""
    return target.kind is LinkKind.SECTION and not target.label.isascii()


def _is_itself_paragraph(division: Division, path: Sequence[Step]) -> bool:
    """Tell whether 前款 or "the next paragraph" means a neighbour, as 5.2 does 5.1."""
    return path[0].is_relative and not division.line.is_named and not division.line.is_heading


def _are_peers(own: Division, other: Division) -> bool:
    if own.line.is_named:
        return other.line.style == own.line.style
    return not other.is_loose and len(list(other.lineage())) <= len(list(own.lineage()))
