"""Write running text as Markdown, noting the offset of each place, mark and link."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from app.document.spans import NOWHERE, Mark, Place, Span, Text, characters, one_line, sliced
from app.document.symbols import without_font

_SIGNED_DIGITS = re.compile(r"[-−+]?[0-9]+|[0-9]*[-−+]")
_SMALL_DIGITS = {
    Mark.RAISED: str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    Mark.LOWERED: str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
}
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


@dataclass(frozen=True, slots=True)
class Origin:
    """The text from ``offset`` to the next origin came from ``place``."""

    offset: int
    place: Place


@dataclass(frozen=True, slots=True)
class LaidMark:
    """A marked run. Between its two ranges lie its delimiters, such as ``~~``."""

    mark: Mark
    start: int
    end: int
    text_start: int
    text_end: int


@dataclass(frozen=True, slots=True)
class LaidLink:
    """Words that the file itself makes a link to one of its anchors."""

    anchor: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class LaidAnchor:
    """A place that the file names: a bookmark, an id, or a printed page number."""

    name: str
    offset: int


class Writer:
    """Gathers the Markdown of one block, which starts at ``offset`` of the canonical text."""

    def __init__(self, offset: int = 0) -> None:
        self.offset = offset
        self.origins: list[Origin] = []
        self.marks: list[LaidMark] = []
        self.links: list[LaidLink] = []
        self.anchors: dict[str, LaidAnchor] = {}
        self._pieces: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def raw(self, text: str) -> None:
        if text:
            self._pieces.append(without_font(text))
            self.offset += len(text)

    def move_to(self, place: Place) -> None:
        """Say where the text that follows came from."""
        last = self.origins[-1] if self.origins else None
        if place is NOWHERE or (last and place is last.place):  # quicker than comparing them
            return
        if place != NOWHERE and not (last and place == last.place):
            if last and last.offset == self.offset:
                self.origins.pop()
            self.origins.append(Origin(self.offset, place))

    def inline(self, text: Text, *, verbatim: bool = False) -> None:
        """Write text with the notation for its marks, which verbatim text has already."""
        if isinstance(text, str):
            self.raw(text)
        elif not [span for span in text if span.marks]:
            self._plain(text)
        else:
            for is_struck, run in groupby(text, lambda span: Mark.STRUCK in span.marks):
                if is_struck:
                    self._marked(Mark.STRUCK, list(run), verbatim)
                else:
                    self._scripts(list(run), verbatim)

    def _plain(self, spans: Sequence[Span]) -> None:
        for span in spans:
            if span.text.strip():
                self.move_to(span.place)
                if span.link or span.anchors:
                    self._note_links(span)
            self.raw(span.text)

    def _note_links(self, span: Span) -> None:
        start = self.offset + len(span.text) - len(span.text.lstrip())
        for name in map(one_line, span.anchors):
            self.anchors.setdefault(name, LaidAnchor(name, start))
        if anchor := one_line(span.link):
            last = self.links[-1] if self.links else None
            if last and last.anchor == anchor and start - last.end <= 1:
                start = self.links.pop().start
            self.links.append(LaidLink(anchor, start, self.offset + len(span.text.rstrip())))

    def _scripts(self, spans: Sequence[Span], verbatim: bool) -> None:
        """Write spans, of which some may be raised or lowered."""
        runs = [(mark, list(run)) for mark, run in groupby(spans, _script)]
        for number, (mark, run) in enumerate(runs, start=1):
            if mark:
                after = runs[number][1][0].text[:1] if number < len(runs) else ""
                self._marked(mark, run, verbatim, after)
            else:
                self._plain(run)

    def _marked(self, mark: Mark, spans: Sequence[Span], verbatim: bool, after: str = "") -> None:
        """Write one marked run. The white space at its ends stays outside the delimiters."""
        whole = characters(spans)
        first, last = len(whole) - len(whole.lstrip()), len(whole.rstrip())
        self.raw(whole[:first])
        if not (run := sliced(spans, first, last)):
            return
        if verbatim:
            opening, run, closing = _delimiters(run)
        elif mark is Mark.STRUCK:
            opening = closing = "~~"
        else:
            before = self._pieces[-1][-1] if self._pieces else " "
            opening, run, closing = _notation(mark, run, before, (whole[last:] + after)[:1])
        start = self.offset
        self.move_to(spans[0].place)
        self.raw(opening)
        if mark is Mark.STRUCK:
            self._scripts(run, verbatim)
        else:
            self._plain(run)
        self.raw(closing)
        inner = (start + len(opening), self.offset - len(closing))
        self.marks.append(LaidMark(mark, start, self.offset, *inner))
        self.raw(whole[last:])


def as_shown(text: Text) -> str:
    """Return text as one string that keeps the meaning of its marks: ``10^6``, ``~~48~~ 35``."""
    if isinstance(text, str):
        return without_font(text)
    if len(text) == 1 and not (text[0].marks or text[0].is_markup):
        return without_font(text[0].text)
    writer = Writer()
    writer.inline([span for span in text if not span.is_markup])
    return writer.text


def _script(span: Span) -> Mark | None:
    return next((mark for mark in (Mark.RAISED, Mark.LOWERED) if mark in span.marks), None)


def _delimiters(run: Sequence[Span]) -> tuple[str, tuple[Span, ...], str]:
    first = int(run[0].is_markup)
    last = len(run) - (len(run) > 1 and run[-1].is_markup)
    return characters(run[:first]), tuple(run[first:last]), characters(run[last:])


def _notation(
    mark: Mark, run: Sequence[Span], before: str, after: str
) -> tuple[str, tuple[Span, ...], str]:
    """Spell a raised or lowered run so that it keeps its meaning and can be searched for.

    Search folds m² and H₂O to what people type. It would also fold 10⁶ to 106, so after a digit the
    run is set off: 10^6. 1st, V(DD) and note marks such as [1] read rightly as they are.
    """
    text = characters(run)
    is_number = bool(_SIGNED_DIGITS.fullmatch(text))
    if is_number and not before.isdigit():
        return "", tuple(replace(s, text=s.text.translate(_SMALL_DIGITS[mark])) for s in run), ""
    if mark is Mark.RAISED:
        opens = text[0].isalpha() or text[0].isdecimal()  # which ① does not
        is_exponent = opens or (text[0] in "-−+" and len(text) > 1)
        set_off = is_exponent and not before.isspace() and text.lower() not in _ORDINAL_ENDINGS
    else:
        set_off = before.isdigit() and text[0].isdigit()
    if not set_off:
        return "", tuple(run), ""
    sign = "^" if mark is Mark.RAISED else "_"
    ends_clearly = (is_number or len(text) == 1) and not (after.isascii() and after.isalnum())
    return (sign, tuple(run), "") if ends_clearly else (sign + "{", tuple(run), "}")
