"""Work out the days on which each version of a document is in force."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

NEVER = (date.min, date.min)


@dataclass(frozen=True, slots=True)
class Dated:
    version: int
    sent_on: date
    effective_from: date | None

    @property
    def start(self) -> date:
        """The day on which it takes effect. A first version with no date has always held."""
        return self.effective_from or (date.min if self.version == 1 else self.sent_on)


def periods_in_force(versions: Sequence[Dated]) -> dict[int, tuple[date, date]]:
    """Return each version's first day in force, and the first on which it no longer is.

    The one that took effect last is in force, so history may be loaded in any order. One with no
    date of its own yields to a later upload that was already in effect when it was sent.
    """
    standing, earliest_later = [], date.max
    for each in sorted(versions, key=lambda each: -each.version):
        if each.effective_from or each.start < earliest_later:
            standing.append(each)
        earliest_later = min(earliest_later, each.start)
    standing.sort(key=lambda each: (each.start, each.version))
    ends = [*(each.start for each in standing[1:]), date.max]
    periods = dict.fromkeys((each.version for each in versions), NEVER)
    return periods | {
        each.version: (each.start, end)
        for each, end in zip(standing, ends, strict=False)
        if each.start < end
    }
