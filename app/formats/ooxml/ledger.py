"""The running account of one reading: what was counted, what was skipped, and the images."""

from collections import Counter

from app.document.places import name_pages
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
            pages = {page for page, _ in found if page}
            place = name_pages(pages, self._unit) if pages else "whole document"
            place = f"sheet {sheet}" if sheet else place
            words = "\n".join(words for _, words in found if words)
            if what == INVISIBLE_TEXT:
                entries.append(invisible(place, reason, words))
            else:
                entries.append(Skipped(what, place, reason, words))
        return tuple(entries)
