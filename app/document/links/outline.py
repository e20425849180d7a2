"""A document's divisions: its sections, and the clauses and appendices that are not headings."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from app.document.blocks import Kind
from app.document.links.keys import APPENDICES, Step, kind_of, title_key
from app.document.links.lines import Line
from app.document.links.model import LinkKind, Target
from app.document.tree import Section

_NOTES = re.compile(r"(?i)\bnotes to\b|报表附注|报表项目注释")
# What a bare "5." may be called, unless the document calls something else so.
_CALLED = ("section", "clause", "chapter", "part")
GLOSS = re.compile(r"(?: ?[(（][^()（）]{1,30}[)）])?(?:格式)?$")  # 声明函（服务）格式
_CODE = re.compile(r"^[A-Z]{1,3}\d+(?:\.\d+)*:? ")  # V11 Cryptography
_WORD = re.compile(r"[^\W\d_]{2}")
_FOOTNOTE = re.compile(r"\[\^[^\]\s]+\]:")
_NOT_DIVISIONS = ("table", "figure", "footnote")


@dataclass(slots=True, eq=False)
class Division:
    line: Line  # that opens it
    parent: "Division | None"
    end: int
    is_loose: bool = False  # an item of an ordinary list, which is a target only if it is cited
    body: list[Line] = field(default_factory=list)  # its lines that no firm division inside has
    target: Target = field(init=False)

    @property
    def start(self) -> int:
        return self.line.start

    @property
    def family(self) -> str:
        return self.line.step.family if self.line.step else ""

    def lineage(self) -> Iterator["Division"]:
        """Yield it, and then each division that it is inside."""
        division: Division | None = self
        while division:
            yield division
            division = division.parent


@dataclass(frozen=True, slots=True)
class Outline:
    divisions: Sequence[Division]  # in reading order
    starts: Sequence[int]
    has_section_signs: bool  # it numbers with §, which otherwise cites a statute

    def around(self, offset: int) -> list[Division]:
        """Return the divisions that hold an offset, from the innermost outwards."""
        count = bisect_right(self.starts, offset)
        lineage = self.divisions[count - 1].lineage() if count else ()
        return [division for division in lineage if offset < division.end]

    def home(self, offset: int) -> Division | None:
        """Return the clause or section that an offset is in."""
        return next((division for division in self.around(offset) if not division.is_loose), None)


def read_outline(lines: Sequence[Line], sections: Sequence[Section]) -> Outline:
    # The footnotes that end a file belong to none of its sections.
    feet = [*takewhile(lambda line: _FOOTNOTE.match(line.text), reversed(lines[1:]))]
    lines = lines[: len(lines) - len(feet)]
    ends = {s.start: min(s.end, lines[-1].block.end) if feet else s.end for s in sections[1:]}
    divisions = _nest(lines, ends)
    named = {d.family for d in divisions if d.line.is_named and "." not in d.line.label}
    for division in divisions:
        division.target = _target(division, [family for family in _CALLED if family not in named])
    has_signs = any(division.line.label.startswith("§") for division in divisions)
    return Outline(divisions, [division.start for division in divisions], has_signs)


def _nest(lines: Sequence[Line], section_ends: dict[int, int]) -> list[Division]:
    numbers = {line.step.number for line in lines if line.step}
    firm = _firm_plain_numbers(lines)
    divisions: list[Division] = []
    opened: list[Division] = []
    for line in lines:
        if line.is_heading or _opens_division(line, numbers):
            del opened[_kept_open(opened, line) :]
            is_plain = not line.is_heading and line.step and line.step.family == "number"
            is_loose = bool(is_plain and line.start not in firm)
            end = section_ends.get(line.start, line.end) if line.is_heading else line.end
            divisions.append(Division(line, opened[-1] if opened else None, end, is_loose))
            opened.append(divisions[-1])
        if owner := next((d for d in reversed(opened) if not d.is_loose), None):
            owner.body.append(line)
        end = (
            line.end
            if line.block.kind in (Kind.LIST, Kind.TABLE, Kind.PARAGRAPH)
            else line.block.end
        )
        for division in opened:
            division.end = max(division.end, end)
    return divisions


def _opens_division(line: Line, numbers: set[str]) -> bool:
    """Tell whether a line's number opens something. A bare 2.5 does only beside 2.4, 2.6 or 2."""
    if not line.step or line.step.family in _NOT_DIVISIONS or line.is_remark:
        return False
    if line.is_named or line.step.family == "number":
        return True
    parent, _, last = line.step.number.rpartition(".")
    beside = (f"{parent}.{int(last) - 1}", f"{parent}.{int(last) + 1}", f"{parent}.{last}.1")
    has_kin = not numbers.isdisjoint(beside) or (last == "1" and parent in numbers)
    return has_kin and bool(_WORD.search(line.title))


def _firm_plain_numbers(lines: Sequence[Line]) -> set[int]:
    """Return the starts of the lines whose bare "5." numbers a clause, and not a step of a list.

    It does above 5.1, and in a text that has no other numbering and counts up only once.
    """
    numbered = [(line, line.step) for line in lines if line.step]
    firm = {
        line.start
        for (line, one), (_, following) in pairwise(numbered)
        if following.number == f"{one.number}.1"
    }
    plain = [(line, one) for line, one in numbered if one.family == "number"]
    if not any(line.is_heading or one.family in _CALLED for line, one in numbered) or firm:
        style = next((line.style for line, _ in plain if not firm or line.start in firm), "")
        run = [(line, one) for line, one in plain if line.style == style and not line.is_heading]
        if [one.number for _, one in run] == [str(n + 1) for n in range(len(run))]:
            firm.update(line.start for line, _ in run)
    return firm


def _kept_open(opened: Sequence[Division], line: Line) -> int:
    """Return how many of the open divisions a new one is inside."""
    floor = max((n + 1 for n, d in enumerate(opened) if d.line.is_heading), default=0)
    if line.is_heading:
        inside = [n for n, d in enumerate(opened) if d.line.is_heading and line.start < d.end]
        count = inside[-1] + 1 if inside else 0
        # An appendix whose label is a line of its own goes on over the headings in it.
        label = opened[count] if count < len(opened) else None
        if label and label.family in APPENDICES and not label.line.is_heading:
            return count + (not line.is_named or label.body[-1] is label.line)
        return count
    assert line.step
    if line.step.family in APPENDICES:
        return floor
    for depth in range(len(opened) - 1, floor - 1, -1):
        other = opened[depth].line
        if other.step and line.step.number.startswith(f"{other.step.number}."):
            return depth + 1
        if other.style == line.style and _may_follow(other, line):
            return depth
    loose = (
        n
        for n in range(floor, len(opened))
        if opened[n].line.style == line.style
        or (line.step.family != "number" and _is_narrower(opened[n], line))
    )
    return next(loose, len(opened))


def _may_follow(before: Line, line: Line) -> bool:
    """Tell whether a number is the sibling of an earlier one of its style."""
    if not (before.step and line.step and line.step.family == "number"):
        return True
    numbers = before.step.number, line.step.number
    return not all(map(str.isdecimal, numbers)) or int(numbers[1]) == int(numbers[0]) + 1


def _is_narrower(division: Division, line: Line) -> bool:
    is_wide = line.step is not None and line.step.family in ("part", "chapter")
    is_dotted = division.line.step is not None and "." in division.line.step.number
    return division.is_loose or is_dotted or (is_wide and division.family == "clause")


def _target(division: Division, free: Sequence[str]) -> Target:
    line = division.line
    steps = _steps(division, free)
    above = division.parent.lineage() if division.parent and line.is_named else ()
    outer = [d.line.step for d in above if d.line.is_named]
    keys = [one.key for one in steps]
    if steps and (steps[0].family != "clause" or any(o and o.family in APPENDICES for o in outer)):
        keys += [
            f"{wide.key}>{steps[0].key}" for wide in outer if wide and "." not in steps[0].number
        ]
    is_titled = line.is_heading or (division.family in APPENDICES and line.title)
    if is_titled:
        plain = GLOSS.sub("", _CODE.sub("", line.title))
        keys += [
            title_key(title) for title in dict.fromkeys((line.title, line.text, plain)) if title
        ]
    kind = kind_of(steps[:1]) if line.is_named or (steps and steps[0].family == "note") else None
    if not line.is_heading and (
        kind is None or (division.family == "section" and line.text[0] != "第")
    ):
        kind = LinkKind.CLAUSE
    if line.is_named and line.label.endswith("条"):
        kind = LinkKind.CLAUSE
    label = line.label or line.text
    return Target(
        kind or LinkKind.SECTION, tuple(dict.fromkeys(keys)), label, line.start, division.end
    )


def _steps(division: Division, free: Sequence[str]) -> list[Step]:
    """Return the numbers by which a division may be cited."""
    if not (own := division.line.step):
        return []
    if own.family == "number":
        parent = division.parent
        if parent and not division.is_loose and _NOTES.search(parent.line.text):
            return [Step("note", own.number)]
        families = ("clause", "section") if not division.line.is_heading else _CALLED
        return [Step(family, own.number) for family in families if family in free]
    # "Clause 5" and "Section 5" are one thing, where the document has only one of the two.
    other = {"clause": "section", "section": "clause"}.get(own.family)
    is_loosely_called = other in free and division.line.label.isascii() and "." not in own.number
    return [own, Step(other, own.number)] if other and is_loosely_called else [own]
