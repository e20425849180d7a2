"""What one paragraph of a Word file holds, and the spans that its pieces make."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from app.document.spans import Mark, Place, Span, characters, sliced, stripped
from app.formats.ooxml.markup import Element
from app.formats.word.fonts import Font
from app.formats.word.shifts import shifted

_SHARED_BY_A_SPAN = attrgetter("page", "marks", "bookmark")
_RUN_TOGETHER = re.compile("[0-9A-Za-z.):][0-9A-Za-z√]")
_URL_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "\n": "", "<": "%3C", ">": "%3E"})
_LABEL_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]"})


class Piece(NamedTuple):
    text: str
    page: int
    link: str | None = None
    marks: frozenset[Mark] = frozenset()
    cites_note: bool = False
    bookmark: str = ""  # that it leads to
    anchors: tuple[str, ...] = ()  # the bookmarks that start at it
    font: Font | None = None


@dataclass(slots=True)
class Content:
    pieces: list[Piece] = field(default_factory=list)
    fonts: dict[Font, int] = field(default_factory=dict)  # characters in each
    fields: set[str] = field(default_factory=set)  # the kinds that its text lies in: "TOC", "PAGE"
    anchored: list[tuple[Element, int]] = field(default_factory=list)  # drawings and notes, by page
    is_reduced: bool = False  # some of its text cannot be seen
    _is_apart: bool = False

    def has_text(self) -> bool:
        return bool(self.fonts) or any(piece.text.strip() for piece in self.pieces)

    def add(self, piece: Piece) -> None:
        if piece.text:
            if self._is_apart and _RUN_TOGETHER.fullmatch(self.pieces[-1].text[-1] + piece.text[0]):
                last = self.pieces[-1]
                self.pieces.append(Piece(" ", last.page, last.link, last.marks & piece.marks))
            self._is_apart = False
            self.pieces.append(piece)

    def keep_apart(self) -> None:
        """Put a space before the next piece, if it would run into the last: 1. and 5 is not 1.5."""
        self._is_apart = bool(self.pieces)

    def _mark_shifts(self) -> None:
        worded = [
            (n, p.text, p.font) for n, p in enumerate(self.pieces) if p.font and p.text.strip()
        ]
        for index, mark in shifted([(text, font) for _, text, font in worded]):
            piece = self.pieces[worded[index][0]]
            self.pieces[worded[index][0]] = piece._replace(marks=piece.marks | {mark})

    def words(self) -> list[Span]:
        """Return the text without link targets and references to notes."""
        if len(self.fonts) > 1 and any(font.shift for font in self.fonts):
            self._mark_shifts()
        if len(self.pieces) == 1 and not (one := self.pieces[0]).cites_note:  # as most cells have
            return [Span(one.text, _on_page(one.page), one.marks, False, one.bookmark, one.anchors)]
        return _spans([piece for piece in self.pieces if not piece.cites_note])

    def spans(self, words: list[Span]) -> list[Span]:
        """Return all of the text, which for most paragraphs is the same as their ``words``."""
        if not [piece for piece in self.pieces if piece.link or piece.cites_note]:
            return words
        runs = groupby(self.pieces, key=lambda piece: (piece.page, piece.link))
        return [span for (_, link), run in runs for span in _linked(_spans(run), link)]


@lru_cache(maxsize=64)
def _on_page(page: int) -> Place:
    return Place(page)


def _spans(pieces: Iterable[Piece]) -> list[Span]:
    spans = []
    for (page, marks, bookmark), group in groupby(pieces, key=_SHARED_BY_A_SPAN):
        run = list(group)
        # A bookmark is wanted for the paragraph that it is in, so it need not part a span.
        anchors = tuple([name for piece in run for name in piece.anchors])
        text = "".join([piece.text for piece in run])
        spans.append(Span(text, _on_page(page), marks, False, bookmark, anchors))
    return spans


def _linked(spans: Sequence[Span], link: str | None) -> Sequence[Span]:
    """Put a link's address after its words, unless they are the address."""
    whole = characters(spans)
    words = whole.strip()
    if not (link and words) or link.removeprefix("mailto:").rstrip("/") == words.rstrip("/"):
        return spans
    label = [replace(span, text=span.text.translate(_LABEL_ESCAPES)) for span in stripped(spans)]
    place, struck = label[0].place, frozenset({Mark.STRUCK}).intersection(*(s.marks for s in label))
    start = whole.index(words)
    return [
        *sliced(spans, 0, start),
        Span("[", place, struck),
        *label,
        Span(f"]({link.translate(_URL_ESCAPES)})", place, struck),
        *sliced(spans, start + len(words)),
    ]
