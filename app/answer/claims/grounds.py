"""The sources that a sentence is judged against, and which of their lines it draws on. Pure."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.answer.claims.clauses import Clause, Wording
from app.answer.claims.facts import Fact, Keys, Line

IN_THE_LINE = 0.5  # what a word counts for outside the clause that is compared
IN_THE_SETTING = 0.25  # and in a heading, or the sentence before
MAX_LINES = 3  # that one sentence is taken to draw on, or one for each of its clauses

Counterparts = Sequence[tuple[Line, Clause]]


@dataclass(frozen=True, eq=False)
class Grounds:
    lines: Sequence[Line]
    facts: Sequence[Fact]

    @cached_property
    def holds(self) -> Keys:
        return frozenset().union(*(line.wording.holds | line.setting for line in self.lines))

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(key for line in self.lines for key in line.wording.holds)

    def lacks_rows(self, line: Line) -> bool:
        """Tell whether a line is a row of a table that these sources show only in part."""
        if line.table is None:
            return False
        return len({o.span for o in self.lines if o.table == line.table}) < line.table.rows

    def weight(self, keys: Iterable[str]) -> float:
        """Weigh words: 1 for one that a single line has, and less the more lines have it."""
        return math.fsum(1 / (1 + math.log(self._spread[key] or 1)) for key in keys)

    def drawn_on(self, claim: Wording, known: Sequence[Line] = ()) -> list[Line]:
        """Return the few lines that between them hold most of a claim's words, the best first.

        A line that adds a single word is left out, unless that is a whole item of a list.
        """
        chosen = list(known)
        left = claim.keys.difference(*(line.wording.holds | line.setting for line in known))
        items = {key for clause in claim.clauses if len(clause.keys) == 1 for key in clause.keys}
        for _ in range(max(MAX_LINES, len(claim.clauses))):
            adding = [
                line
                for line in self.lines
                if (added := left & line.wording.holds)
                and (len(added) > 1 or added <= items or not chosen)
            ]
            if not adding:
                break
            best = max(adding, key=lambda line: self._fit(left, claim, line))
            chosen.append(best)
            left -= best.wording.holds | best.setting
        return chosen

    def counterparts(self, claim: Wording, clause: Clause, known: Sequence[Line]) -> Counterparts:
        """Return the clause of the sources that a claim's clause restates; in a tie, several.

        One with a figure restates a line that is ``known`` to bear the claim's figures out.
        """
        lines = known if known and claim.has_figure_in(clause) else self.lines
        scores = {
            (line, other): self.weight(clause.keys & other.holds)
            + IN_THE_LINE * self._fit(claim.keys, claim, line)
            + IN_THE_SETTING * len(other.keys & claim.holds) / len(other.keys)
            for line in lines
            for other in line.wording.clauses
            if not line.is_label and other.keys and not clause.keys.isdisjoint(other.holds)
        }
        best = max(scores.values(), default=0)
        return [pair for pair, score in scores.items() if math.isclose(score, best)]

    def _fit(self, keys: Keys, claim: Wording, line: Line) -> float:
        held = keys & line.wording.holds
        around = (claim.keys - held) & (line.wording.holds | line.setting)
        own = IN_THE_SETTING if line.is_label else 1
        return own * self.weight(held) + IN_THE_SETTING * self.weight(around)
