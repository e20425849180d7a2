"""Read a question: its atoms, and which of them ask for an operation or pin something down. Pure.

A set of a question's atoms is a mask: an integer with a bit for each.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_

import rjieba

from app.answer.pins import pins_in
from app.answer.tabular.atoms import PERIOD_KINDS, SYNONYM, Atom, Kind, atoms_of, period_atom, plain
from app.answer.tabular.grammar import (
    ASKS_ALL,
    ASKS_FIGURE,
    ASKS_WHICH,
    BY_NAME,
    EACH,
    NEGATION,
    OPERATIONS,
    SPENT_ON,
    Gives,
    Operation,
    Takes,
)
from app.answer.tabular.vocabulary import MEASURES
from app.document.language import is_chinese
from app.document.terms import Dictionary

MAX_YEARS = 30  # in a range

_WEIGHTS = {Kind.WORD: 1, Kind.HAN: 0.5, Kind.NUMBER: 1, Kind.CODE: 1.5, Kind.PERIOD: 1}
_FILLER_WEIGHT = 0.4  # "number" may still choose between two columns
_THROUGH = re.compile(r"^[\s\d,]*(?:[-–~到至]|(?:to|through|until)\b)")
_NUMBER_WORDS = "two three four five six seven eight nine ten".split()  # noqa: SIM905


@dataclass(frozen=True, slots=True)
class Cue:
    operation: Operation
    mask: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Asked:
    text: str  # plain
    atoms: Sequence[Atom]
    cues: Sequence[Cue]
    within_ranges: int  # the periods that "2017 to 2019" implies, which come after the other atoms

    @cached_property
    def lower(self) -> str:
        return self.text.lower()

    @cached_property
    def is_chinese(self) -> bool:
        return is_chinese(self.text)

    @cached_property
    def asks_which(self) -> bool:
        return bool(re.search(ASKS_WHICH, self.lower))

    @cached_property
    def asks_for_rows(self) -> bool:
        """Whether it counts rows or wants them all, so that a few of them would mislead."""
        counts = any(cue.operation is BY_NAME["Count"] for cue in self.cues)
        return counts or bool(self.cues and re.search(ASKS_ALL, self.lower))

    @cached_property
    def asks_figure(self) -> bool:
        return bool(re.search(ASKS_FIGURE, self.lower))

    @cached_property
    def verbs(self) -> int:
        """The words that tell what was done, and so name no thing: "did we *generate*"."""
        asks = re.search(r"\b(?:do|does|did)\b", self.lower)
        last = r"\b[a-z]+(?= (?:in|on|at|by|to|for|from|as|during|between)\b|\W*$)"
        verb = asks and re.compile(last).search(self.lower, asks.end())
        is_owned = verb and re.search(r"['’]s? $", self.lower[: verb.start()])
        mask = self.between(*verb.span()) if verb and not is_owned else 0
        start = 0
        for word, tag in () if self.text.isascii() else rjieba.tag(self.text):
            if tag[0] in "vdpucrfmq" and tag != "vn":
                mask |= self.between(start, start + len(word)) & self.where(
                    lambda a: a.kind is Kind.HAN
                )
            start += len(word)
        return mask

    @cached_property
    def dates(self) -> int:
        return self.where(lambda atom: atom.period is not None)

    @cached_property
    def years(self) -> set[int]:
        return {a.period[1] for a in self.atoms if a.period and a.period[0] == "year"}

    @cached_property
    def measures(self) -> int:
        return union(self.by_key.get(SYNONYM + measure, 0) for measure in MEASURES) & self.needed

    @cached_property
    def asks_for_each(self) -> bool:
        return bool(re.search(EACH, self.lower)) or not self.operative

    @cached_property
    def by_key(self) -> Mapping[str, int]:
        masks: dict[str, int] = {}
        for number, atom in enumerate(self.atoms):
            # A label of one character, such as 男, is found anywhere but in a filler.
            lone = [self.text[atom.start]] * (atom.kind is Kind.HAN and not atom.is_filler)
            for key in (*atom.keys, *lone):
                masks[key] = masks.get(key, 0) | 1 << number
        return masks

    @cached_property
    def needed(self) -> int:
        """The atoms that an answer has to account for. "How many" and "which" ask for any."""
        anything = (cue.mask for cue in self.cues if cue.operation.takes is Takes.ROWS)
        return (
            self.where(lambda atom: not atom.is_filler)
            & ~union(anything)
            & ~self.matching(SPENT_ON)
        )

    @cached_property
    def pinned(self) -> int:
        """Those that no paraphrase explains: periods, numbers, codes, negations and operations."""
        exact = self.where(lambda atom: atom.kind in (Kind.PERIOD, Kind.NUMBER, Kind.CODE))
        return (exact | self.matching(rf"{NEGATION}|(?<=\bper )\w+") | self.operative) & self.needed

    @cached_property
    def operative(self) -> int:
        return union(cue.mask for cue in self.cues if cue.operation.takes is not Takes.ROWS)

    @cached_property
    def names(self) -> int:
        return union(self.between(pin.start, pin.end) for pin in pins_in(self.text)) & self.needed

    @cached_property
    def computes(self) -> bool:
        """Whether it plainly asks for arithmetic. "Total" and "most" are as often just words."""
        kinds = {(cue.operation.takes, cue.operation.gives) for cue in self.cues}
        return any(takes not in (Takes.ROWS, Takes.MANY) for takes, _ in kinds) or (
            (Takes.MANY, Gives.AMOUNT) in kinds
        )

    def cue_mask(self, operation: Operation) -> int:
        return union(cue.mask for cue in self.cues if cue.operation is operation)

    def where(self, test: Callable[[Atom], bool]) -> int:
        return union(1 << number for number, atom in enumerate(self.atoms) if test(atom))

    def between(self, start: int, end: int) -> int:
        return self.where(lambda atom: atom.start < end and start < atom.end)

    def matching(self, pattern: str) -> int:
        return union(self.between(*found.span()) for found in re.finditer(pattern, self.lower))

    def among(self, mask: int) -> list[Atom]:
        return [self.atoms[number] for number in bits(mask)]

    def weight(self, mask: int) -> float:
        return sum(self._weights[number] for number in bits(mask))

    def said(self, mask: int) -> str:
        """Return the question's words from the first of some atoms to the last."""
        atoms = self.among(mask)
        return self.text[min(a.start for a in atoms) : max(a.end for a in atoms)]

    def is_one_range(self, mask: int) -> bool:
        """Tell whether some atoms are periods with "to" between them."""
        first, *_, last = [*self.among(mask)] * 2
        return bool(first.period and last.period) and is_range(
            self.lower, first.start, first.end, last.start
        )

    def stated_counts(self, count: int) -> int:
        """Return the atoms that give this count, as "five" does in "the five zones"."""
        word = _NUMBER_WORDS[count - 2] if 2 <= count <= len(_NUMBER_WORDS) + 1 else str(count)
        chinese = "两三四五六七八九十"[count - 2 : count - 1] if count > 1 else ""
        return self.matching(rf"\b(?:{word}|{count})\b|(?:{chinese or count}|{count})[个年家]")

    @cached_property
    def _weights(self) -> list[float]:
        return [_WEIGHTS[a.kind] * (_FILLER_WEIGHT if a.is_filler else 1) for a in self.atoms]


def read_question(question: str, dictionary: Dictionary) -> Asked:
    text = plain(question)
    atoms = atoms_of(text, dictionary)
    implied = list(_within_ranges(text.lower(), atoms))
    within_ranges = ((1 << len(implied)) - 1) << len(atoms)
    asked = Asked(text, [*atoms, *implied], (), within_ranges)
    cues, rest = [], asked.lower
    for operation in OPERATIONS:
        pattern = "|".join(operation.cues)
        for found in re.finditer(pattern, rest):
            cues.append(Cue(operation, asked.between(*found.span()), *found.span()))
        if operation.takes is not Takes.ROWS:
            rest = re.sub(pattern, lambda found: " " * len(found[0]), rest)
    return replace(asked, cues=cues)


def is_range(text: str, start: int, end: int, following: int) -> bool:
    """Tell whether one part of a question and the next are the ends of a range."""
    gap = text[end:following]
    is_between = re.search(r"between\b|在 ?$", text[:start]) and re.search(r"\band\b|[和与]", gap)
    return bool(is_between or _THROUGH.search(gap))


def _within_ranges(text: str, atoms: Sequence[Atom]) -> Iterator[Atom]:
    """Yield the periods between two. Across years, or of days, one that no label can have."""
    periods = [(atom, *atom.period) for atom in atoms if atom.period and not atom.is_filler]
    is_open = False
    for kind in PERIOD_KINDS:
        own = [(atom, number) for atom, its, number in periods if its == kind]
        for (first, one), (second, other) in pairwise(own):
            if one != other and (
                first.start == second.start or is_range(text, first.start, first.end, second.start)
            ):
                between = range(min(one, other) + 1, max(one, other))[:MAX_YEARS]
                inner = [("range", 0)] if is_open or kind == "day" else [(kind, n) for n in between]
                yield from (period_atom(period, first.end, first.end) for period in inner)
        is_open = is_open or len({number for _, number in own}) > 1


def runs(mask: int) -> list[int]:
    """Split a mask into its runs of neighbouring atoms."""
    found: list[int] = []
    for number in bits(mask):
        if found and found[-1] >> (number - 1) & 1:
            found[-1] |= 1 << number
        else:
            found.append(1 << number)
    return found


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)
