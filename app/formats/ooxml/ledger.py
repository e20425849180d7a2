"""The running account of one reading: what was counted, what was skipped, and the images."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from app.document.reading import Image, Skipped
from app.document.spans import Place
from app.document.visibility import INVISIBLE_TEXT, invisible


class Ledger:
    def __init__(self, unit: str = "page") -> None:
        self.counts: Counter[str] = Counter()
        self.images: dict[str, Image] = {}  # by id
        self._unit = unit  # what the format calls a page
        # By what, why and sheet: the page and the words of each instance.
        self._skips: dict[tuple[str, str, str | None], list[tuple[int | None, str]]] = {}

    def skip(self, what: str, place: Place, reason: str, words: str = "") -> None:
        """Note something that is left out, with all of its text as ``words``."""
        self._skips.setdefault((what, reason, place.sheet), []).append((place.page, words))

    def hide(self, place: Place, cause: str, words: str) -> None:
        """Note text that cannot be seen. ``cause`` is a clause: "It is hidden"."""
        if words.strip():
            self.skip(INVISIBLE_TEXT, place, cause, words)

    def skipped(self) -> tuple[Skipped, ...]:
        """Return one entry for each kind of loss, naming all its pages."""
        entries = []
        for (what, reason, sheet), found in self._skips.items():
            place = f"sheet {sheet}" if sheet else self._name({page for page, _ in found if page})
            words = "\n".join(words for _, words in found if words)
            if what == INVISIBLE_TEXT:
                entries.append(invisible(place, reason, words))
            else:
                entries.append(Skipped(what, place, reason, words))
        return tuple(entries)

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
