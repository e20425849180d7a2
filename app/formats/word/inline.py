"""Read the inside of a paragraph: runs, fields, links, tracked changes, note marks, equations."""

from app.document.spans import Mark, Place
from app.document.symbols import symbol
from app.formats.ooxml.equations import equation
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import MC, Element, M, R, W, children, integer
from app.formats.ooxml.package import Package
from app.formats.word.content import Content, Piece
from app.formats.word.fields import Field, form_value
from app.formats.word.styles import Font, Styles

REMOVED = (W + "del", W + "moveFrom")

_CHARACTERS = {
    **{W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n"},
    **{W + "noBreakHyphen": "-", W + "lastRenderedPageBreak": ""},
}
_RUN = W + "r"
_BOOKMARK = W + "bookmarkStart"
_NO_PLACES = ("_GoBack", "_top")  # Word's own: the last edit, and the top of the file
_EMOJI = "{http://schemas.microsoft.com/office/word/2015/wordml/symex}"
_EQUATIONS = {M + "oMath", M + "oMathPara"}
_FIELD_PARTS = {W + "fldChar", W + "instrText"}
_ANCHORED = {W + "drawing", W + "pict", W + "object", W + "contentPart"}
_NOTE_MARKS = {W + "footnoteReference", W + "endnoteReference"}
_PROPERTIES = {W + "pPr", W + "sdtPr", W + "sdtEndPr", W + "rPr"}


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
        self._bookmarks: list[str] = []  # those that wait for text to start at
        self._leads_to = ""  # the bookmark of the hyperlink that is being read

    def reach(self, element: Element) -> None:
        """Move to the page that begins at ``element``, if one does."""
        self.page = self._turns.get(element, self.page)

    def note_bookmarks_before(self, block: Element) -> None:
        """Take in the bookmarks that start between a paragraph or table and the one before it."""
        before = block.getprevious()
        while before is not None and before.tag in (_BOOKMARK, W + "bookmarkEnd"):
            self._note_bookmark(before)
            before = before.getprevious()

    def _note_bookmark(self, element: Element) -> None:
        if (name := element.get(W + "name")) and name not in _NO_PLACES:
            self._bookmarks.append(name)

    def read(self, parent: Element, font: Font, into: Content, link: str | None = None) -> None:
        for child in children(parent):
            tag = child.tag
            if tag == _RUN:
                self._run(child, font, into, link)
            elif tag in REMOVED:
                self.skip_deletion()
            elif tag in _EQUATIONS:
                self._ledger.counts["equations"] += 1
                into.add(Piece(equation(child), self.page, marks=self._equation_marks(child, font)))
            elif tag == W + "hyperlink":
                address = self._address(child)
                self._leads_to = "" if address else child.get(W + "anchor", "")
                self.read(child, font, into, address or link)
                self._leads_to = ""
            elif tag == _BOOKMARK:
                self._note_bookmark(child)
            elif tag == W + "fldSimple":
                outer = self._fields
                self._fields = [*outer, Field(child.get(W + "instr", ""))]
                self.read(child, font, into, link)
                self._fields = outer
            elif tag == W + "subDoc":
                self._skip("subdocument", "it is a file of its own; add that too")
            elif tag not in _PROPERTIES:
                self.read(child, font, into, link)  # insertions, content controls, smart tags

    def _equation_marks(self, element: Element, inherited: Font) -> frozenset[Mark]:
        """Mark an equation as struck if all its runs are. LaTeX spells what is raised in it."""
        own = (run.find(W + "rPr") for run in element.iter(M + "r"))
        fonts = (inherited if one is None else self._styles.run(inherited, one) for one in own)
        return frozenset({Mark.STRUCK}).intersection(*(font.marks for font in fonts))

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
                self._field_part(child, font, Content() if font.hidden else into)
            elif font.hidden:
                if tag in _ANCHORED or (child.text or "").strip():
                    self._skip("hidden text", "Word does not show it")
            elif tag == W + "t":
                self._text(child.text or "", font, into, link)
            elif tag in _CHARACTERS:
                self.reach(child)
                # No mark runs over a line's end, so that a line quoted alone has its notation.
                marks = frozenset() if _CHARACTERS[tag] == "\n" else font.marks
                into.add(Piece(_CHARACTERS[tag], self.page, link, marks))
            else:
                self._special(child, font, into, link)

    def _text(self, text: str, font: Font, into: Content, link: str | None) -> None:
        bookmark, anchors = self._leads_to, tuple[str, ...]()
        if length := len(text.strip()):
            anchors, self._bookmarks = tuple(self._bookmarks), []
            into.fonts[font] = into.fonts.get(font, 0) + length
        if self._fields:
            into.fields.update(open_field.kind for open_field in self._fields if length)
            link = link or self._fields[-1].link
            bookmark = bookmark or self._fields[-1].bookmark
        bookmark = "" if bookmark in _NO_PLACES else bookmark
        # A line end in the XML itself is shown as a space.
        into.add(
            Piece(text.replace("\n", " "), self.page, link, font.marks, False, bookmark, anchors)
        )

    def _special(self, element: Element, font: Font, into: Content, link: str | None) -> None:
        tag = element.tag
        if tag in _ANCHORED:
            into.anchored.append((element, self.page))
        elif tag in _NOTE_MARKS:
            into.anchored.append((element, self.page))
            into.add(Piece(note_mark(element), self.page, cites_note=True))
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

    def _field_part(self, element: Element, font: Font, into: Content) -> None:
        kind = element.get(W + "fldCharType")
        if kind == "begin":
            self._fields.append(Field())
            into.add(Piece(form_value(element), self.page, marks=font.marks))
        elif self._fields and kind == "end":
            into.add(Piece(self._fields.pop().shown_code, self.page, marks=font.marks))
        elif self._fields and kind is None:
            self._fields[-1].code += element.text or ""


def note_mark(reference: Element) -> str:
    prefix = "e" if reference.tag == W + "endnoteReference" else ""
    return f"[^{prefix}{integer(reference.get(W + 'id'))}]"
