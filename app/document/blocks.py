"""The typed blocks that every reader yields, and the builders that write them as Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the page as displayed, from its top left corner."""

# Control characters, lone surrogates, soft hyphens and byte order marks. PostgreSQL cannot store
# NUL or a surrogate, and none of them is seen by a reader.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_END = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_OPENS_MARKUP = re.compile(r"^( {0,3})(#{1,6}(?:\s|$)|```|~~~)", re.MULTILINE)


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST = "list"
    TABLE = "table"
    CODE = "code"
    FIGURE = "figure"


@dataclass(frozen=True, slots=True)
class Place:
    """Where text sits in the source. Pages (or slides) and rows count from 1."""

    page: int | None = None
    box: Box | None = None
    sheet: str | None = None
    row: int | None = None


NOWHERE = Place()


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text from one place, such as a PDF line. It brings its own trailing space."""

    text: str
    place: Place = NOWHERE


@dataclass(frozen=True, slots=True)
class Row:
    cells: Sequence[str]
    place: Place = NOWHERE


@dataclass(frozen=True, slots=True)
class Block:
    """One unit of a document. Its spans, joined, are its Markdown."""

    kind: Kind
    spans: tuple[Span, ...]
    level: int = 0  # headings only, from 1; gaps are allowed
    title: str = ""  # headings only: the plain text
    image: str | None = None  # figures only: an Image.id

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def clean(text: str) -> str:
    """Remove invisible characters and turn every kind of line end into a newline."""
    return _INVISIBLE.sub("", _LINE_END.sub("\n", text))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def heading(title: str, level: int, place: Place = NOWHERE) -> Block:
    title = one_line(title)
    text = f"{'#' * min(level, 6)} {title}" if title else ""
    return Block(Kind.HEADING, (Span(text, place),), level=level, title=title)


def paragraph(text: str | Sequence[Span], place: Place = NOWHERE) -> Block:
    """Running text. A line that would open a Markdown heading or fence is escaped."""
    spans = [Span(text, place)] if isinstance(text, str) else text
    escaped, at_line_start = [], True
    for span in spans:
        # The stand-in character keeps the pattern from matching in the middle of a line.
        lead = "" if at_line_start else "x"
        body = _OPENS_MARKUP.sub(r"\1\\\2", lead + clean(span.text))[len(lead) :]
        escaped.append(Span(body, span.place))
        at_line_start = body.endswith("\n") if body else at_line_start
    return Block(Kind.PARAGRAPH, tuple(escaped))


def list_block(items: Sequence[Sequence[Span]]) -> Block:
    """Items in order. Each brings its own indent and marker, such as ``- `` or ``3. ``."""
    spans: list[Span] = []
    for item in filter(None, items):
        if spans:
            spans[-1] = Span(spans[-1].text.rstrip() + "\n", spans[-1].place)
        spans.extend(paragraph(item).spans)
    return Block(Kind.LIST, tuple(spans))


def table(rows: Sequence[Row]) -> Block:
    """A table of one line a row, whose first row is the header. Short rows are padded."""
    width = max((len(row.cells) for row in rows), default=0)
    if not any(cell.strip() for row in rows for cell in row.cells):
        return Block(Kind.TABLE, ())
    spans = []
    for number, row in enumerate(rows):
        cells = [*map(_cell, row.cells), *[""] * (width - len(row.cells))]
        rule = "|" + " --- |" * width + "\n" if number == 0 else ""
        spans.append(Span(f"| {' | '.join(cells)} |\n{rule}", row.place))
    return Block(Kind.TABLE, tuple(spans))


def _cell(text: str) -> str:
    # Lines are joined by a space, since "<br>" would put stray letters into quotes and terms.
    return one_line(text).replace("|", "\\|")


def code(text: str | Sequence[Span], place: Place = NOWHERE, *, language: str = "") -> Block:
    """A fenced listing. Spans bring their own newlines."""
    given = [Span(text, place)] if isinstance(text, str) else text
    spans = [Span(clean(span.text), span.place) for span in given]
    body = "".join(span.text for span in spans)
    if not body.strip():
        return Block(Kind.CODE, ())
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    opening = Span(f"{fence}{one_line(language).replace('`', '')}\n", spans[0].place)
    closing = Span(fence if body.endswith("\n") else f"\n{fence}", spans[-1].place)
    return Block(Kind.CODE, (opening, *spans, closing))


def figure(image: str | None, place: Place = NOWHERE, *, alt: str = "", caption: str = "") -> Block:
    """A picture with the words that go with it. ``image`` is None if its bytes are not held."""
    label = one_line(alt).replace("[", "\\[").replace("]", "\\]")
    link = f"![{label}](images/{image})" if image else f"![{label}]()"
    lines = [link, one_line(caption)]
    return Block(Kind.FIGURE, paragraph("\n".join(filter(None, lines)), place).spans, image=image)
