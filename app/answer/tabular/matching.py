"""Find which of a question's atoms each label of a table accounts for. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from app.answer.tabular.asking import Asked, union
from app.answer.tabular.atoms import AS_WRITTEN, SYNONYM, Atom, Kind, Period
from app.answer.tabular.grammar import Takes
from app.answer.tabular.labels import GROUP, Label, Labelled, Values, whole_key
from app.answer.tabular.vocabulary import MEASURES

# Against the 1 that a word of the question counts for.
UNSAID = 0.15  # a word of a label that the question does not have
MOST_UNSAID = 0.9
IN_ORDER = 0.1  # two words that follow each other in both
REWORDED = 0.1  # by a synonym, or another form of a word
ASIDE = 0.01  # of a word, for all that a label has in brackets, and for its "Total"
MAX_RUN = 12  # atoms of a question that one whole value may take up

_NEGATIONS = frozenset({"not", "no", "non", "未", "不", "非", "无"})
_TOTAL = frozenset({"total", "合计", "总计"})


@dataclass(frozen=True, slots=True)
class Match:
    label: Label
    mask: int
    unsaid: float  # the label's words that the question lacks, but for asides and fillers
    merit: float  # what the manner of the match adds or takes away
    is_as_written: bool = True
    said: float = 0  # the label's words that the question has

    @property
    def is_whole(self) -> bool:
        return self.unsaid <= ASIDE


@dataclass(frozen=True, eq=False)
class Matched:
    """A table as one question sees it."""

    asked: Asked
    table: Labelled
    rank: int | None  # of the best search hit that is in it
    prose: Label  # the text around it

    @cached_property
    def nearby(self) -> int:
        """The atoms that the prose around it has."""
        return match(self.asked, self.prose).mask

    @cached_property
    def named_in_prose(self) -> int:
        """The words for an operation that the prose uses as a name: "average life expectancy"."""
        asked, prose = self.asked, self.prose.text.lower()
        phrases = ((cue, re.match(r"\S+ \w{4,}", asked.lower[cue.start :])) for cue in asked.cues)
        many = ((cue, found) for cue, found in phrases if cue.operation.takes is Takes.MANY)
        return union(cue.mask for cue, found in many if found and found[0] in prose)

    @cached_property
    def headers(self) -> list[Match]:
        """What all columns of figures say, such as their unit, need not be asked for."""
        table = self.table
        return [
            match(self.asked, header, table.in_every_header | unit)
            for header, unit in zip(table.headers, table.unit_keys, strict=True)
        ]

    @cached_property
    def values(self) -> Mapping[int, Sequence[Match]]:
        """By column, the texts that have any atom of the question."""
        return {n: list(self._found_in(values)) for n, values in self.table.values.items()}

    def names(self, column: int) -> int:
        """Return the atoms that name a column. "Amount" names one only if that is all its name."""
        header = self.headers[column]
        return header.mask if header.is_whole else header.mask & self.asked.needed

    def nearest(self, columns: Sequence[int], at: int) -> int:
        """Return the named column whose name is nearest to a place in the question."""

        def distance(column: int) -> tuple[int, float]:
            atoms = self.asked.among(self.names(column))
            return min(max(at - a.end, a.start - at) for a in atoms), -self.headers[column].merit

        return min(columns, key=distance)

    def title(self, column: int) -> str:
        label = "" if column == GROUP else self.table.headers[column].text
        return label or ("行名" if self.asked.is_chinese else "row")

    @cached_property
    def anywhere(self) -> int:
        """The atoms that any of its labels has."""
        worded = (ms for column, ms in self.values.items() if column not in self.table.numeric)
        return union(m.mask for matches in (self.headers, *worded) for m in matches)

    @cached_property
    def periods(self) -> set[Period]:
        """The periods that the whole table is for: the one of a kind that its caption names."""
        found: dict[str, set[Period]] = {}
        for label in (self.table.caption, self.table.place):
            own = label.periods()
            for kind in {kind for kind, _ in own} - found.keys():
                found[kind] = {period for period in own if period[0] == kind}
        return {period for same in found.values() if len(same) == 1 for period in same}

    @cached_property
    def has_measure(self) -> bool:
        """Whether its caption or its headers say what is measured: sales, or costs."""
        labels = (self.table.caption, self.table.place, *self.table.headers)
        keys = {SYNONYM + measure for measure in MEASURES}
        return any(atom.keys & keys for label in labels for atom in label.atoms)

    @cached_property
    def latest_year(self) -> int | None:
        """The last year that its labels name or, if they name none, the prose around it."""
        table = self.table
        keys = (key for n, values in table.values.items() for key in values.by_key)
        own = [int(key[5:]) for key in keys if key.startswith("year ")]
        own += [
            n
            for label in (*table.headers, table.caption)
            for kind, n in label.periods()
            if kind == "year"
        ]
        return max(own or (n for kind, n in self.prose.periods() if kind == "year"), default=None)

    def context(self, own: Iterable[Period] = ()) -> int:
        """Return the atoms that hold for any cell, but for periods of a kind that it has itself."""
        kinds = {kind for kind, _ in own}
        periods = {period for period in self.periods if period[0] not in kinds}
        return self._titles | self.asked.where(lambda atom: atom.period in periods)

    @cached_property
    def _titles(self) -> int:
        found = (
            match(self.asked, self.table.caption).mask | match(self.asked, self.table.place).mask
        )
        return found & ~self.asked.where(lambda atom: atom.kind in (Kind.PERIOD, Kind.NUMBER))

    def _found_in(self, values: Values) -> Iterator[Match]:
        asked = self.asked
        labels = {label: None for key in asked.by_key for label in values.by_key.get(key, ())}
        yield from (match(asked, label) for label in labels)
        for first in range(len(asked.atoms) if values.by_whole else 0):
            for count in range(1, min(MAX_RUN, len(asked.atoms) - first) + 1):
                mask = ((1 << count) - 1) << first
                if text := values.by_whole.get(whole_key(asked.said(mask))):
                    yield Match(Label(text, ()), mask, 0, 0)


def match(asked: Asked, label: Label, understood: frozenset[str] = frozenset()) -> Match:
    """Compare a label with the question. Words with an ``understood`` key need not be in that."""
    found = [union(asked.by_key.get(key, 0) for key in atom.keys) for atom in label.atoms]
    had = [atom for atom, own in zip(label.atoms, found, strict=True) if own]
    lacking = [a for a in _in_question(label, had) if a not in had and not a.keys & understood]
    if any(_denies(label, atom, had) for atom in lacking):
        return Match(label, 0, len(label.atoms), -MOST_UNSAID)
    if had and all(atom.is_aside and atom.kind is Kind.HAN for atom in had):
        lacking = [replace(atom, is_aside=not atom.is_aside) for atom in lacking]  # 华东2（上海）
    unsaid = sum(_size(atom) for atom in lacking if not atom.is_aside)
    has_aside = any(a.keys & _TOTAL or (a.is_aside and _size(a)) for a in lacking)
    in_order = sum(bool(first << 1 & second) for first, second in pairwise(found))
    is_as_written = all(_is_as_written(asked, atom) for atom in had)
    merit = IN_ORDER * in_order - min(UNSAID * unsaid, MOST_UNSAID) - UNSAID / 3 * has_aside
    merit -= REWORDED * (not is_as_written)
    said = sum(_size(atom) for atom in had if not atom.is_aside)
    return Match(label, union(found), unsaid + ASIDE * has_aside, merit, is_as_written, said)


def _in_question(label: Label, had: Sequence[Atom]) -> Sequence[Atom]:
    """Return a label's atoms; of one that lists "Oslo; Rome; Bern", those of the items named."""
    items = [item.span() for item in re.finditer("[^;、]+", label.said)]
    if len(items) < 2 or not had:
        return label.atoms
    named = [(start, end) for start, end in items if any(start <= a.start < end for a in had)]
    return [a for a in label.atoms if any(start <= a.start < end for start, end in named)]


def _denies(label: Label, atom: Atom, had: Sequence[Atom]) -> bool:
    """Tell the 未 of 未付款, which makes the label no match for 付款."""
    is_negation = label.said[atom.start : atom.end].lower() in _NEGATIONS and not atom.is_aside
    return is_negation and any(0 <= other.start - atom.end <= 1 for other in had)


def _is_as_written(asked: Asked, atom: Atom) -> bool:
    own = [key for key in atom.keys if key[0] == AS_WRITTEN]
    return any(key in asked.by_key for key in own or (k for k in atom.keys if k[0] != SYNONYM))


def _size(atom: Atom) -> float:
    """Return how much of a label an atom is. "Total" and "December 31" go without saying."""
    is_date = atom.period is not None and atom.period[0] in ("month", "day")
    if atom.is_filler or is_date or atom.keys & _TOTAL:
        return 0
    return 0.5 if atom.kind is Kind.HAN else 1
