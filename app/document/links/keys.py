"""The keys by which a citation meets its target, whatever the language and the numerals.

clause:39        第三十九条, 第39条, Article 39       section:4.2/a    Section 4.2(a)
clause:17-1      第十七条之一                         item:1a          Item 1A
clause:39/2/1    第三十九条第二款第一项               table:3.1        表 3-1, Table 3.1
clause:39//1     第三十九条第一项                     title:欠费说明   a section by its title
chapter:2>section:1    第二章第一节                   term:lessee      a defined term
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from app.document.folding import squash
from app.document.links.model import LinkKind
from app.document.numbering import chinese_number, parse_label

HERE = "+0"  # the number in 本条 and "this section"; 前条 has "-1", and "the next section" "+1"
OWN = "<own>"  # the text that 本法 and "of this Agreement" name
SAME = "<same>"  # the text that 该法 and "thereof" name: the last one before them
MAX_RANGE = 200  # members; of a longer range only the ends are cited
MAX_CITATIONS = 100_000  # of one sort in a text, since a few ranges can spell out very many

APPENDICES = ("appendix", "annex", "exhibit", "schedule")
PARTS = ("paragraph", "point")  # of a clause: 款 and 项, or (2) and (a)
# Writers mix these words up, so the second is tried where the first leads nowhere.
_ALSO = {
    "appendix": "annex",
    "annex": "appendix",
    "note": "footnote",
    "footnote": "note",
    "exhibit": "figure",
}
_KINDS = {
    **dict.fromkeys(("clause", "rule", *PARTS), LinkKind.CLAUSE),
    **dict.fromkeys(("note", "footnote"), LinkKind.NOTE),
    "table": LinkKind.TABLE,
    "figure": LinkKind.FIGURE,
}
_SEPARATOR = re.compile(r"\s*[-.–—‑]\s*")


class Step(NamedTuple):
    """One number of a citation, with what it numbers."""

    family: str
    number: str

    @property
    def key(self) -> str:
        return f"{self.family}:{self.number}"

    @property
    def is_relative(self) -> bool:
        return self.number[0] in "+-"


@dataclass(frozen=True, slots=True)
class Cited:
    """A citation as it is worded, before anything is known of the document."""

    start: int
    end: int
    path: tuple[Step, ...]  # from the widest division inwards; empty for a whole text
    name: str | None = None  # of the text, as written; or OWN, or SAME
    is_doubtful: bool = False  # the words may mean something else, so it counts only if it resolves


@lru_cache(maxsize=4096)
def step(family: str, written: str) -> Step:
    """Return the step for a number as written, or raise ValueError.

    Article 4.2, 第4.2条 and 4.2节 all cite the one thing that is numbered 4.2.
    """
    folded = unicodedata.normalize("NFKC", written).strip("() ")
    number = ".".join(map(_plain, _SEPARATOR.split(folded)))
    is_decimal = "." in number and family in ("clause", "chapter", "part", *PARTS)
    return Step("section" if is_decimal else family, number)


def _plain(written: str) -> str:
    if written.isdecimal():
        return str(int(written))
    if not written.isascii():
        return str(chinese_number(written))
    is_numeral = set(written) <= set("IVX") or (len(written) > 1 and written.isalpha())
    label = parse_label(f"Part {written}") if is_numeral else None
    return str(label.number[0]) if label else written.lower()


def between(first: Step, last: Step) -> list[Step]:
    """Return the members of a range that lie between its ends."""
    parent, dot, low = first.number.rpartition(".")
    other, _, high = last.number.rpartition(".")
    low = low.partition("-")[0]
    if first.family != last.family or parent != other:
        return []
    if low.isdecimal() and high.isdecimal() and int(high) - int(low) <= MAX_RANGE:
        numbers = list(map(str, range(int(low) + 1, int(high))))
    elif len(low) == len(high) == 1 and (low + high).isalpha() and low != "i":
        numbers = list(map(chr, range(ord(low) + 1, ord(high))))
    else:
        return []
    return [Step(first.family, parent + dot + number) for number in numbers]


def split_path(path: Sequence[Step]) -> tuple[Sequence[Step], Sequence[Step]]:
    """Part the divisions of a path from the paragraphs and items inside the last of them."""
    count = next((n for n, one in enumerate(path) if one.family in PARTS), len(path))
    return path[:count], path[count:]


def part_suffixes(parts: Sequence[Step]) -> list[str]:
    """Return what follows a clause's key in the keys of its parts, the most exact first."""
    numbers = [""] * (bool(parts) and parts[0].family == "point") + [p.number for p in parts]
    return ["/" + "/".join(numbers[:n]) for n in range(len(numbers), 0, -1) if numbers[n - 1]]


def division_keys(division: Step) -> list[str]:
    other = _ALSO.get(division.family)
    return [division.key, *([f"{other}:{division.number}"] if other else [])]


def path_keys(path: Sequence[Step]) -> tuple[str, ...]:
    """Return the keys of what a path cites, the most exact first."""
    divisions, parts = split_path(path)
    divisions = [division for division in divisions if not division.is_relative]
    if not divisions:
        return ()
    last = divisions[-1]
    inside = [f"{outer.key}>{last.key}" for outer in divisions[-2:-1]]
    return (*(last.key + suffix for suffix in part_suffixes(parts)), *inside, *division_keys(last))


def kind_of(path: Sequence[Step]) -> LinkKind:
    return _KINDS.get(path[-1].family, LinkKind.SECTION) if path else LinkKind.DOCUMENT


def title_key(title: str) -> str:
    return f"title:{squash(title)}"


def term_key(term: str) -> str:
    return f"term:{squash(term)}"
