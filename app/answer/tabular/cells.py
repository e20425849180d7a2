"""Plans that work on cells which a question names by their rows and columns. Pure."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from app.answer.tabular.asking import Asked, bits, union
from app.answer.tabular.finding import Found, cells_of
from app.answer.tabular.grammar import BASE, BY_LESS, LOOKUP, OR, YEAR_END, Gives, Operation, Takes
from app.answer.tabular.matching import UNSAID, Matched
from app.answer.tabular.plans import HALF, Plan, Unsaid

MAX_SEEDS = 16  # cells from which a plan is grown
MAX_OPERANDS = 30

Line = Sequence[Found]


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells of some tables that a question may mean."""

    asked: Asked
    tables: Sequence[Matched]

    def plans(self) -> Iterator[Plan]:
        operations = dict.fromkeys([LOOKUP, *(cue.operation for cue in self.asked.cues)])
        for seed in heapq.nlargest(MAX_SEEDS, self._found, key=self._fit):
            lines = [[f for f in line if self._is_like(f, seed)] for line in self._lines(seed)]
            for operation in operations:
                for operands in self._operands(operation, seed, lines):
                    if operation is LOOKUP or all(f.spot.number is not None for f in operands):
                        yield self._plan(operation, operands)

    @cached_property
    def _found(self) -> list[Found]:
        return [found for table in self.tables for found in cells_of(table)]

    def _fit(self, found: Found) -> float:
        return (self.asked.weight(found.said) + self.asked.weight(found.covered)) / 2 + found.merit

    def _lines(self, seed: Found) -> Iterator[Line]:
        """Yield the other cells of its row, those of its column, and its twins in other tables."""
        at = seed.spot
        own = [f for f in self._found if f.spot.matched is at.matched and f is not seed]
        yield [found for found in own if found.spot.row == at.row]
        yield [found for found in own if found.spot.column == at.column]
        yield [f for f in self._found if f.spot.matched is not at.matched and _is_twin(f, seed)]

    def _is_like(self, found: Found, seed: Found) -> bool:
        """Tell whether two cells are named in one way, and are of one time or else of one thing."""
        words = (found.covered ^ seed.covered) & self.asked.needed & ~self.asked.dates
        is_of_one_time = found.time == seed.time or not (found.periods and seed.periods)
        is_total = found.spot.row in found.spot.matched.table.grid.totals
        return (found.naming == seed.naming or is_total) and (is_of_one_time or not words)

    def _operands(self, operation: Operation, seed: Found, lines: Sequence[Line]) -> Iterator[Line]:
        if operation.takes is Takes.NAMED:
            yield [seed]
        if operation.takes in (Takes.NAMED, Takes.MANY):
            yield from filter(None, (self._all_named(seed, line) for line in lines))
        # The "average" of "average invested capital" asks for no cell that is not named.
        is_asked = self.asked.cue_mask(operation) & ~seed.covered
        if operation.takes is Takes.MANY:
            if is_asked and (operation.gives is Gives.AMOUNT or self.asked.asks_which):
                yield from self._every_period(seed, lines[0])
        elif operation.takes not in (Takes.NAMED, Takes.ROWS):
            pairs = (self._in_order(operation, seed, other) for line in lines for other in line)
            yield from filter(None, pairs)
            yield from self._with_unnamed(operation, seed, lines) if is_asked else ()

    def _all_named(self, seed: Found, line: Line) -> Line:
        """Add each cell of a line that the question has further words for: "A, B and C"."""
        asked, chosen = self.asked, [seed]
        while len(chosen) < MAX_OPERANDS:
            left = asked.needed & ~asked.operative & ~union(found.covered for found in chosen)
            if not (new := [found for found in line if found.covered & left]):
                break
            chosen.append(max(new, key=lambda f: asked.weight(f.covered & left) + self._fit(f) / 2))
        if len(chosen) == 1 or not all(self._own(found, chosen) for found in chosen):
            return ()
        chosen.sort(key=lambda found: self._place(found, chosen))
        if len({found.time for found in chosen if found.periods}) == len(chosen):
            return sorted(chosen, key=lambda found: found.time) if asked.within_ranges else chosen
        own = [asked.among(self._own(found, chosen)) for found in chosen]
        gaps = (asked.lower[first[-1].end : second[0].start] for first, second in pairwise(own))
        labels = " ".join(label for found in chosen for label in found.spot.labels).lower()
        is_joined = (re.search(OR, gap) and not (len(gap) > 5 and gap in labels) for gap in gaps)
        return chosen if all(is_joined) else ()

    def _every_period(self, seed: Found, row: Line) -> Iterator[Line]:
        """Yield a row's cells for all periods, or for all the parts of the one that is named."""
        like = [seed, *(found for found in row if found.said == seed.said)]
        is_series = all(self._is_same_but_for_time(found, seed) for found in like[1:])
        if is_series and seed.periods and len({found.time for found in like}) == len(like) > 1:
            yield [_settled(found) for found in sorted(like, key=lambda found: found.time)]

    def _in_order(self, operation: Operation, one: Found, other: Found) -> Line:
        """Return two cells as the operation takes them, if the question names both."""
        pair = [one, other]
        if not all(self._own(found, pair) for found in pair):
            return ()
        first, second = sorted(pair, key=lambda found: self._place(found, pair))
        is_dated = first.periods and second.periods and first.time != second.time
        by_time = sorted(pair, key=lambda found: found.time)
        if operation.takes is Takes.EARLIER_AND_LATER:
            if is_dated:
                return by_time
            return (second, first) if self._is_base(second, pair) else (first, second)
        if operation.takes is Takes.PART_AND_WHOLE and self._is_whole_first(first, second):
            return second, first
        cues = (
            self.asked.lower[c.start : c.end] for c in self.asked.cues if c.operation is operation
        )
        if operation.gives is Gives.AMOUNT and any(re.search(BY_LESS, cue) for cue in cues):
            return second, first
        if is_dated and operation.gives is Gives.AMOUNT and not self._is_base(second, pair):
            return by_time[::-1]
        return first, second

    def _with_unnamed(
        self, operation: Operation, seed: Found, lines: Sequence[Line]
    ) -> Iterator[Line]:
        """Yield the operands where one goes without saying: the year before, or the total."""
        years = self.asked.years
        is_of_time = operation.takes is Takes.EARLIER_AND_LATER or operation.gives is Gives.AMOUNT
        if is_of_time and len(years) < 2 and seed.time[0]:
            like = [f for line in lines for f in line if self._is_same_but_for_time(f, seed)]
            before = (seed.time[0] - 1, *seed.time[1:3])
            earlier = [found for found in like if found.time[:3] == before]
            if len(earlier) == 1 and (years or len(like) == 1):
                pair = replace(_settled(earlier[0]), merit=seed.merit - UNSAID), _settled(seed)
                yield pair if operation.takes is Takes.EARLIER_AND_LATER else pair[::-1]
        if operation.takes is Takes.PART_AND_WHOLE:
            grid = seed.spot.matched.table.grid
            totals = [found for found in lines[1] if found.spot.row in grid.totals]
            if len(grid.totals) == len(totals) == 1:
                merit = seed.merit - UNSAID
                yield seed, replace(totals[0], is_row_guessed=False, merit=merit)

    def _is_same_but_for_time(self, found: Found, seed: Found) -> bool:
        words = (found.said ^ seed.said) & ~self.asked.dates
        is_as_full = all(abs(a - b) <= 1 for a, b in zip(found.unsaid, seed.unsaid, strict=True))
        is_one_year = sum(kind == "year" for kind, _ in found.periods) == 1
        return found.time != seed.time and is_one_year and is_as_full and not words

    def _own(self, found: Found, operands: Line) -> int:
        """Return the atoms that name one operand and no other.

        "Assets" has its own in "current assets to assets", where the word comes twice.
        """
        asked = self.asked
        others = union(other.covered for other in operands if other is not found)
        own = found.covered & ~others & asked.needed
        if own or len(operands) != 2 or found.unsaid.row >= HALF:
            return own
        theirs = [*bits(others & ~found.covered & asked.needed)]
        words = {n: asked.atoms[n].keys for n in bits(found.row_words & asked.needed)}
        twice = [n for n, keys in words.items() if [*words.values()].count(keys) > 1]
        if not (theirs and twice):
            return 0
        return 1 << max(twice, key=lambda n: min(abs(n - other) for other in theirs))

    def _place(self, found: Found, operands: Line) -> int:
        return min(atom.start for atom in self.asked.among(self._own(found, operands)))

    def _is_base(self, found: Found, pair: Line) -> bool:
        return bool(
            re.search(rf"(?:{BASE}) ?(?:the )?$", self.asked.lower[: self._place(found, pair)])
        )

    def _is_whole_first(self, first: Found, second: Found) -> bool:
        """Tell "what share of B is A" from "A as a share of B" and "the share of A in B"."""
        if " as a " in self.asked.lower or "占" in self.asked.lower:
            return False
        return abs(first.spot.number or Decimal()) > abs(second.spot.number or Decimal())

    def _plan(self, operation: Operation, operands: Line) -> Plan:
        asked = self.asked
        said = union(found.said for found in operands) | asked.cue_mask(operation)
        implied = union(found.context for found in operands) | self._taken_for_granted(operands)
        if operation.takes is not Takes.MANY and len(operands) < 3:
            said, implied = said & ~asked.within_ranges, implied | asked.within_ranges
        if len(operands) > 1:
            implied |= asked.stated_counts(len(operands))
        if operation.gives is Gives.PERCENT:  # "by what percent did it grow year on year"
            implied |= union(c.mask for c in asked.cues if c.operation.takes is operation.takes)
        merit = sum(found.merit for found in operands) / len(operands)
        is_sum_meant = operation is LOOKUP and len(operands) > 1 and not asked.asks_for_each
        return Plan(
            operation,
            [found.spot for found in operands],
            said,
            implied,
            merit - 2 * UNSAID * is_sum_meant,
            Unsaid(*map(max, zip(*(found.unsaid for found in operands), strict=True))),
            union(found.row_words for found in operands),
            is_guess=any(found.is_row_guessed or found.is_column_guessed for found in operands),
        )

    def _taken_for_granted(self, operands: Line) -> int:
        """Return the parts of a question's date that its cells do not go into.

        A cell of 2019 is as of December 31. One with no year is of its table's latest.
        """
        asked, matched = self.asked, operands[0].spot.matched
        kinds = {kind for found in operands for kind, _ in found.periods}
        days = {atom.start for atom in asked.atoms if atom.period and atom.period[0] == "day"}
        granted = asked.where(
            lambda a: (
                a.start in days and a.period is not None and a.period[0] not in {*kinds, "year"}
            )
        )
        if all(found.unsaid.row < 1 for found in operands):
            granted |= asked.matching(YEAR_END)
        if "year" in kinds or not all(f.row_words or f.said & asked.operative for f in operands):
            return granted
        return granted | asked.where(lambda atom: atom.period == ("year", matched.latest_year))


def _is_twin(found: Found, seed: Found) -> bool:
    """Tell whether a cell of another table of the document has the same row and column."""
    (one, first), (other, second) = ((f.spot, f.spot.matched.table) for f in (found, seed))
    return (
        first.stored.document_id == second.stored.document_id
        and first.name_of(one.row) == second.name_of(other.row)
        and first.headers[one.column].text == second.headers[other.column].text
        and (first.stored.node_id == second.stored.node_id or found.time == seed.time)
    )


def _settled(found: Found) -> Found:
    """Return a cell whose period the operation has chosen, so that the question need not."""
    table = found.spot.matched.table
    if table.label(table.name_of(found.spot.row)).periods():
        unsaid = found.unsaid._replace(row=max(found.unsaid.row - 1, 0))
        return replace(found, is_row_guessed=False, unsaid=unsaid)
    unsaid = found.unsaid._replace(column=max(found.unsaid.column - 1, 0))
    return replace(found, is_column_guessed=False, unsaid=unsaid)
