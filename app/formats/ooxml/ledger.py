"""The running account of one reading: what was counted, what was skipped, and the images."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from app.document.reading import Image, Skipped
from app.document.spans import Place


class Ledger:
    def __init__(self, unit: str = "page") -> None:
        self.counts: Counter[str] = Counter()
        self.images: dict[str, Image] = {}  # by id
        self._unit = unit  # what the format calls a page
        self._skips: dict[tuple[str, str, str | None], set[int | None]] = {}

    def skip(self, what: str, place: Place, reason: str) -> None:
        self._skips.setdefault((what, reason, place.sheet), set()).add(place.page)

    def skipped(self) -> tuple[Skipped, ...]:
        """Return one entry for each kind of loss, naming all its pages."""
        return tuple(
            Skipped(what, f"sheet {sheet}" if sheet else self._name(filter(None, pages)), reason)
            for (what, reason, sheet), pages in self._skips.items()
        )

    def _name(self, pages: Iterable[int]) -> str:
        ordered = sorted(pages)
        if not ordered:
            return "whole document"
        runs = [
            [page for _, page in run]
            for _, run in groupby(enumerate(ordered), key=lambda pair: pair[1] - pair[0])
        ]
        ranges = (f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
        return f"{self._unit}{'s' * (len(ordered) > 1)} {', '.join(ranges)}"
