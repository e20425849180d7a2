"""Read the inside of a paragraph: runs, fields, links, tracked changes, note marks, equations."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from app.document.spans import Place, Span
from app.formats.ooxml.equations import equation
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import MC, Element, M, R, W, children, integer
from app.formats.ooxml.package import Package
from app.formats.word.fields import Field, form_value
from app.formats.word.styles import Font, Styles
from app.formats.word.symbols import symbol

REMOVED = (W + "del", W + "moveFrom")

_CHARACTERS = {
    **{W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n"},
    **{W + "noBreakHyphen": "-", W + "lastRenderedPageBreak": ""},
}
_RUN = W + "r"
_EMOJI = "{http://schemas.microsoft.com/office/word/2015/wordml/symex}"
_EQUATIONS = {M + "oMath", M + "oMathPara"}
_FIELD_PARTS = {W + "fldChar", W + "instrText"}
_ANCHORED = {W + "drawing", W + "pict", W + "object", W + "contentPart"}
_NOTE_MARKS = {W + "footnoteReference", W + "endnoteReference"}
_PROPERTIES = {W + "pPr", W + "sdtPr", W + "sdtEndPr", W + "rPr"}
_EXPONENT = re.compile(r"[-+−]?[0-9]+")
_SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_URL_ESCAPES = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "\n": "", "<": "%3C", ">": "%3E"})


class Piece(NamedTuple):
    text: str
    page: int
    link: str | None = None
    struck: bool = False
    is_mark: bool = False  # refers to a note


@dataclass(slots=True)
class Content:
    """What one paragraph holds."""

    pieces: list[Piece] = field(default_factory=list)
    fonts: dict[Font, int] = field(default_factory=dict)  # characters in each
    fields: set[str] = field(default_factory=set)  # the kinds that its text lies in: "TOC", "PAGE"
    anchored: list[tuple[Element, int]] = field(default_factory=list)  # drawings and notes, by page

    def plain(self) -> str:
        return "".join(piece.text for piece in self.pieces if not piece.is_mark)

    def spans(self) -> list[Span]:
        if len(self.pieces) == 1:  # the usual case, which is worth a short cut
            text, page, link, struck, _ = self.pieces[0]
            return [Span(_marked_up(text, link, struck), Place(page))]
        spans = []
        for page, on_page in groupby(self.pieces, key=lambda piece: piece.page):
            runs = groupby(on_page, key=lambda piece: (piece.link, piece.struck))
            texts = (_marked_up("".join(one.text for one in run), *key) for key, run in runs)
            spans.append(Span("".join(texts), Place(page)))
        return spans


def _marked_up(text: str, link: str | None, struck: bool) -> str:
    words = marked = text.strip()
    if not words or not (link or struck):
        return text
    if link and link.removeprefix("mailto:").rstrip("/") != words.rstrip("/"):
        label = words.replace("[", "\\[").replace("]", "\\]")
        marked = f"[{label}]({link.translate(_URL_ESCAPES)})"
    return text.replace(words, f"~~{marked}~~" if struck else marked, 1)


class InlineReader:
    """Reads the paragraphs of one part in order, since a field may run over many."""

    def __init__(
        self,
        package: Package,
        part: str,
        styles: Styles,
        ledger: Ledger,
        turns: dict[Element, int],
        page: int,
    ) -> None:
        self.page = page
        self._package, self._part, self._styles, self._ledger = package, part, styles, ledger
        self._turns = turns
        self._fields: list[Field] = []

    def reach(self, element: Element) -> None:
        """Move to the page that begins at ``element``, if one does."""
        self.page = self._turns.get(element, self.page)

    def read(self, parent: Element, font: Font, into: Content, link: str | None = None) -> None:
        for child in children(parent):
            tag = child.tag
            if tag == _RUN:
                self._run(child, font, into, link)
            elif tag in REMOVED:
                self.skip_deletion()
            elif tag in _EQUATIONS:
                self._ledger.counts["equations"] += 1
                into.pieces.append(Piece(equation(child), self.page))
            elif tag == W + "hyperlink":
                self.read(child, font, into, self._address(child) or link)
            elif tag == W + "fldSimple":
                outer = self._fields
                self._fields = [*outer, Field(child.get(W + "instr", ""))]
                self.read(child, font, into, link)
                self._fields = outer
            elif tag == W + "subDoc":
                self._skip("subdocument", "it is a file of its own; add that too")
            elif tag not in _PROPERTIES:
                self.read(child, font, into, link)  # insertions, content controls, smart tags

    def skip_deletion(self) -> None:
        self._skip("tracked deletion", "the text is read with all changes accepted")

    def _skip(self, what: str, reason: str) -> None:
        self._ledger.skip(what, Place(self.page), reason)

    def _address(self, hyperlink: Element) -> str | None:
        address = self._package.address(self._part, hyperlink.get(R + "id"))
        anchor = hyperlink.get(W + "anchor")
        return f"{address}#{anchor}" if address and anchor else address

    def _run(self, run: Element, font: Font, into: Content, link: str | None) -> None:
        for child in run:
            tag = child.tag
            if tag == W + "rPr":
                font = self._styles.run(font, child)
            elif tag in _FIELD_PARTS:
                self._field_part(child, Content() if font.hidden else into)
            elif font.hidden:
                if tag in _ANCHORED or (child.text or "").strip():
                    self._skip("hidden text", "Word does not show it")
            elif tag == W + "t":
                self._text(child.text or "", font, into, link)
            elif tag in _CHARACTERS:
                self.reach(child)
                into.pieces.append(Piece(_CHARACTERS[tag], self.page, link, font.struck))
            else:
                self._special(child, font, into, link)

    def _text(self, text: str, font: Font, into: Content, link: str | None) -> None:
        if length := len(text.strip()):
            into.fonts[font] = into.fonts.get(font, 0) + length
        if self._fields:
            into.fields.update(open_field.kind for open_field in self._fields if length)
            link = link or self._fields[-1].link
        if font.raised and _EXPONENT.fullmatch(text.strip()):
            text = text.translate(_SUPERSCRIPTS)  # or 10³ would read as 103
        # A line end in the XML itself is shown as a space.
        into.pieces.append(Piece(text.replace("\n", " "), self.page, link, font.struck))

    def _special(self, element: Element, font: Font, into: Content, link: str | None) -> None:
        tag = element.tag
        if tag in _ANCHORED:
            into.anchored.append((element, self.page))
        elif tag in _NOTE_MARKS:
            into.anchored.append((element, self.page))
            into.pieces.append(Piece(note_mark(element), self.page, is_mark=True))
        elif tag == MC + "AlternateContent" and len(element):
            self._run(element[0], font, into, link)
        elif tag in (W + "sym", _EMOJI + "symEx"):
            own = W if tag == W + "sym" else _EMOJI
            if character := symbol(element.get(own + "font", ""), element.get(own + "char", "")):
                self._text(character, font, into, link)
            else:
                self._skip("symbol", "its font has no known Unicode equivalent")
        elif tag == W + "ruby":
            self._skip("phonetic guide", "it would split the words that it annotates")
            for base in element.iterchildren(W + "rubyBase"):
                self.read(base, font, into, link)
        elif tag == W + "commentReference":
            self._skip("comment", "reviewers' comments are not part of the text")

    def _field_part(self, element: Element, into: Content) -> None:
        kind = element.get(W + "fldCharType")
        if kind == "begin":
            self._fields.append(Field())
            into.pieces.append(Piece(form_value(element), self.page))
        elif self._fields and kind == "end":
            into.pieces.append(Piece(self._fields.pop().shown_code, self.page))
        elif self._fields and kind is None:
            self._fields[-1].code += element.text or ""


def note_mark(reference: Element) -> str:
    prefix = "e" if reference.tag == W + "endnoteReference" else ""
    return f"[^{prefix}{integer(reference.get(W + 'id'))}]"
