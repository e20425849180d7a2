"""Tell why a run's text cannot be seen, and report what is left out with its words whole."""

from collections.abc import Callable
from typing import NamedTuple

from app.document.spans import Place
from app.document.visibility import INVISIBLE_TEXT, blends_in
from app.formats.ooxml.graphics import FRAMED
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import A, Element, V
from app.formats.word.backgrounds import Backgrounds
from app.formats.word.fonts import Font
from app.formats.word.paint import UNTOLD
from app.formats.word.structure import words_in


class Omission(NamedTuple):
    what: str
    reason: str


HIDDEN = Omission(INVISIBLE_TEXT, "It is set as hidden")
TINY = Omission(INVISIBLE_TEXT, "It is too small to see")
BLENDED = Omission(INVISIBLE_TEXT, "It has the colour of its background")
DELETED = Omission("tracked deletion", "the text is read with all changes accepted")
PROMPT = Omission("placeholder", "it asks for a value that nobody has filled in")
FIELD_CODE = Omission("field code", "only a field's result is shown")
GUIDE = Omission("phonetic guide", "it would split the words that it annotates")
COMMENT = Omission("comment", "reviewers' comments are not part of the text")


def skip_hidden_drawing(drawing: Element, place: Place, ledger: Ledger) -> None:
    art = (one.get("string", "") for one in drawing.iter(V + "textpath"))
    ledger.hide(place, "It is in a hidden shape", " ".join((words_in(drawing), *art)).strip())
    if any(one.attrib for one in drawing.iter(A + "blip", V + "imagedata", *FRAMED)):
        ledger.skip("hidden picture", place, "Word does not show it")


class Omissions:
    """Gathers the runs that are left out one after another, since a word may lie in several."""

    def __init__(self, ledger: Ledger, backgrounds: Backgrounds, page: Callable[[], int]) -> None:
        self._ledger, self._backgrounds, self._page = ledger, backgrounds, page
        self._open: tuple[Omission, int] | None = None
        self.pieces: list[str] = []

    def why_unseen(self, font: Font, paragraph: Element) -> Omission | None:
        if font.hidden:
            return HIDDEN
        if font.is_tiny:
            return TINY
        if font.unfilled and not font.outlined:
            return BLENDED
        if font.ink is None:
            return None
        ground, floats = font.shading if font.highlight is None else font.highlight, False
        if ground is None:
            ground, floats = self._backgrounds.behind(paragraph)
        is_bare = ground is None
        ground = self._backgrounds.paper if ground is None else ground
        if ground == UNTOLD or not blends_in(font.ink, ground):
            return None
        is_unsure = is_bare and self._backgrounds.may_be_painted(self._page(), floats)
        return None if is_unsure else BLENDED

    def skip(self, omission: Omission, words: str = "") -> None:
        self.close()
        self._ledger.skip(omission.what, Place(self._page()), omission.reason, words)

    def add(self, omission: Omission, text: str) -> None:
        if self._open != (omission, self._page()):
            self.close()
            self._open = (omission, self._page())
        self.pieces.append(text)

    def close(self) -> None:
        """Report what was gathered."""
        if self._open and (words := "".join(self.pieces).strip()):
            (what, reason), page = self._open
            self._ledger.skip(what, Place(page), reason, words)
        self._open, self.pieces = None, []
