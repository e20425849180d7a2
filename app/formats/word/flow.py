"""Describe the body as a run of page breaks and of content with its likely height."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import dropwhile, islice
from typing import NamedTuple

from docx.section import Section

from app.formats.ooxml.markup import MC, Element, M, V, W, attribute, integer
from app.formats.word.file import WordFile
from app.formats.word.structure import REMOVED, is_deleted, members, number, properties, settings
from app.formats.word.styles import Format, Styles

RENDERED = W + "lastRenderedPageBreak"

_INLINE = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}inline"
_PARAGRAPH, _TEXT, _BREAK, _TYPE = W + "p", W + "t", W + "br", W + "type"
_WIDTH = W + "tcW"
_TEXTS = (_TEXT, M + "t")
_PLAIN = frozenset((_TEXT, _BREAK, RENDERED))
_IN_LINE = {*_PLAIN, M + "t", W + "drawing", W + "pict", W + "object"}
_UNSEEN = {W + "pPr", W + "rPr", MC + "Fallback"}
_VML_HEIGHT = re.compile(r"(?<![-\w])height:(\d+(?:\.\d+)?)pt")
_MAX_BETWEEN = 60  # paragraphs between two tables: authors also turn a page by empty ones
_EMU = 12700  # to a point
# Typical of text faces, in ems: a Latin character's width, and a line's height.
_LATIN_WIDTH, _LINE_HEIGHT = 0.47, 1.25
_CELL_PADDING = 11  # points, Word's default for both sides


class Event(Enum):
    CONTENT = auto()
    BREAK = auto()  # always turns the page
    PAGE_TOP = auto()  # what follows is at the top of a page, which may have been turned already
    SECTION = auto()


class Step(NamedTuple):
    element: Element
    event: Event
    height: float = 0  # in pages


@dataclass(frozen=True, slots=True)
class _Paper:
    """The area for text, in points. The default is A4 with Word's margins."""

    width: float = 451
    height: float = 698
    pitch: float = 0  # of the grid that Chinese documents set their lines on


def flow(file: WordFile, styles: Styles, *, measured: bool) -> Iterator[Step]:
    """Yield the body's content, page breaks and section starts, in order.

    If ``measured``, content has its estimated height. Otherwise heights are zero, and the page tops
    that Word marked are given.
    """
    sections = iter(file.sections.items())
    end, section = next(sections, (None, None))
    meter = _Meter(styles, _paper(end, section), measured, _plain_lines(file.body))
    has_ended = False
    for block in members(file.body, W + "p", W + "tbl"):
        if has_ended:
            end, section = next(sections, (None, None))
            meter = replace(meter, paper=_paper(end, section))
            if attribute(end, W + "type", W + "val") not in ("continuous", "nextColumn"):
                yield Step(block, Event.PAGE_TOP)
            yield Step(block, Event.SECTION)
        yield from meter.steps(block, meter.paper.width)
        has_ended = block.tag == _PARAGRAPH and styles.paragraph(block).ends_section


def follows_break(table: Element, styles: Styles) -> bool:
    """Tell whether a page, a column or a section ends between a table and the one before it."""
    between = list(islice(table.iter(_PARAGRAPH), 1))
    for before in islice(table.itersiblings(_PARAGRAPH, table.tag, preceding=True), _MAX_BETWEEN):
        if before.tag == table.tag:
            formats = map(styles.paragraph, between)
            marks = (mark for one in between for mark in one.iter(_BREAK, RENDERED))
            return any(one.starts_page or one.ends_section for one in formats) or any(
                mark.tag == RENDERED or mark.get(_TYPE) in ("page", "column") for mark in marks
            )
        between.append(before)
    return False


def _paper(end: Element | None, section: Section | None) -> _Paper:
    if section is None:
        return _Paper()
    try:
        across = (section.page_width, section.left_margin, section.right_margin)
        down = (section.page_height, section.top_margin, section.bottom_margin)
    except (ValueError, OverflowError):  # python-docx takes no fractions, which some programs write
        return _Paper()
    width, height = (
        ((whole or 0) - abs(first or 0) - abs(second or 0)) / _EMU
        for whole, first, second in (across, down)
    )
    if min(width, height) < 36:
        return _Paper()
    columns = max(integer(attribute(end, W + "cols", W + "num")), 1)
    on_grid = attribute(end, W + "docGrid", W + "type") not in (None, "default")
    pitch = integer(attribute(end, W + "docGrid", W + "linePitch")) / 20 if on_grid else 0
    return _Paper(width / columns, height * columns, max(pitch, 0))


@dataclass(frozen=True, slots=True)
class _Meter:
    styles: Styles
    paper: _Paper
    measured: bool
    plain_lines: dict[Element, list[Element]]

    def steps(self, block: Element, width: float) -> Iterator[Step]:
        if block.tag == _PARAGRAPH:
            return self._paragraph(block, width)
        return (step for row in members(block, W + "tr") for step in self._row(row, width))

    def _paragraph(self, paragraph: Element, width: float) -> Iterator[Step]:
        format = self.styles.paragraph(paragraph)
        if format.starts_page:
            yield Step(paragraph, Event.PAGE_TOP)
        start, contents, is_broken = paragraph, [], False
        plain = self.plain_lines.get(paragraph)
        for element in _shown(paragraph) if plain is None else plain:
            tag = element.tag
            if tag == RENDERED and self.measured:
                continue
            if tag != RENDERED and (tag != _BREAK or element.get(_TYPE) != "page"):
                contents.append(element)
                continue
            if contents:
                yield Step(start, Event.CONTENT, self._height(contents, format, width))
            yield Step(element, Event.PAGE_TOP if tag == RENDERED else Event.BREAK)
            start, contents, is_broken = element, [], True
        # Empty lines take room, but Word marks the first text on a page, however many precede it.
        takes_no_line = is_broken or format.runs_on or format.ends_section
        if contents or (self.measured and not takes_no_line):
            yield Step(start, Event.CONTENT, self._height(contents, format, width))

    def _row(self, row: Element, width: float) -> Iterator[Step]:
        """Yield the steps of a table's row.

        Cells lie side by side, so a row is as high, and turns as many pages, as one of them.
        """
        cells = list(members(row, W + "tc"))
        columns = [self._cell(cell, width / len(cells)) for cell in cells]
        if self.measured and len(columns) == 1:  # a frame, which may run over many pages
            yield Step(row, Event.CONTENT)
            yield from columns[0]
        elif self.measured:
            own = settings(row)
            heights = (sum(step.height for step in steps) for steps in columns)
            height = max([number(own, "trHeight") / 20 / self.paper.height, *heights])
            yield Step(row, Event.CONTENT, 0 if is_deleted(own) else height)
        else:
            yield from _marked_row(row, columns)

    def _cell(self, cell: Element, share: float) -> list[Step]:
        width = share
        own = properties(cell) if self.measured else None
        stated = None if own is None else next((one for one in own if one.tag == _WIDTH), None)
        if stated is not None and stated.get(W + "type") == "dxa":
            width = integer(stated.get(W + "w")) / 20 or share
        blocks = members(cell, W + "p", W + "tbl")
        return [step for block in blocks for step in self.steps(block, width - _CELL_PADDING)]

    def _height(self, contents: list[Element], format: Format, width: float) -> float:
        if not self.measured:
            return 0
        size = self._size(contents, format)
        text, pictures = "", 0.0
        for one in contents:
            if (tag := one.tag) == _BREAK:
                text += "\n"
            elif tag in _TEXTS:
                text += one.text or ""
            else:
                pictures = min(max(pictures, _picture_height(one)), self.paper.height)
        per_line, lines = max(width / size, 1), 0
        for line in text.split("\n"):
            lines += math.ceil(_ems(line) / per_line) or 1
        points = lines * self._line_height(format, size) + pictures
        return (points + format.space_before + format.space_after) / self.paper.height

    def _size(self, contents: list[Element], format: Format) -> float:
        run = contents[0].getparent() if contents else None
        own = None if run is None else properties(run)
        return (format.font if own is None else self.styles.run(format.font, own)).size

    def _line_height(self, format: Format, size: float) -> float:
        if format.line_rule == "exact":
            return format.line
        natural = single = size * _LINE_HEIGHT
        if self.paper.pitch and format.snaps_to_grid:
            single = self.paper.pitch
            natural = math.ceil(natural / single) * single
        if format.line_rule == "atLeast":
            return max(natural, format.line)
        return max(natural, single * format.line / 12)


def _marked_row(row: Element, columns: list[list[Step]]) -> Iterator[Step]:
    """Yield a row's steps, with the page turns of the cell in which Word marked the most.

    Word may mark one turn in each cell that runs over it, or in only one of them.
    """
    opening = next((steps[0] for steps in columns if steps), None)
    if opening and opening.event is Event.PAGE_TOP:
        yield Step(row, Event.PAGE_TOP)
        columns = [list(dropwhile(_is_top, steps)) for steps in columns]
    yield Step(row, Event.CONTENT)
    yield from max(columns, key=lambda steps: sum(map(_is_top, steps)), default=[])


def _is_top(step: Step) -> bool:
    return step.event is Event.PAGE_TOP


def _plain_lines(body: Element) -> dict[Element, list[Element]]:
    """Return the text and breaks of the paragraphs that hold nothing else, in one quick pass."""
    lines: dict[Element, list[Element]] = {}
    paragraph, found = body, list[Element]()
    for element in body.iter(_PARAGRAPH, *_IN_LINE, *REMOVED, MC + "Fallback"):
        tag = element.tag
        if tag in _PLAIN:
            found.append(element)
        elif tag == _PARAGRAPH:
            paragraph = element
            found = lines[element] = []
        else:
            lines.pop(paragraph, None)
    return lines


def _shown(parent: Element) -> Iterator[Element]:
    """Yield the text, breaks and pictures in a paragraph's own lines."""
    for child in parent:
        tag = child.tag
        if tag in _IN_LINE:
            yield child
        elif tag in REMOVED:
            yield from child.iter(RENDERED)  # deletions were on the page when it was laid out
        elif tag not in _UNSEEN:
            yield from _shown(child)


def _ems(line: str) -> float:
    wide = (len(line.encode(errors="ignore")) - len(line)) / 2  # a CJK character has three bytes
    return wide + (len(line) - wide) * _LATIN_WIDTH


def _picture_height(element: Element) -> float:
    """Return the height in points of a picture in the line. A floating one takes no room."""
    style = attribute(element, V + "*", "style") or attribute(element, V + "shape", "style") or ""
    if "absolute" not in style and (match := _VML_HEIGHT.search(style)):
        return float(match[1])
    return max(integer(attribute(element, _INLINE + "/{*}extent", "cy")), 0) / _EMU
