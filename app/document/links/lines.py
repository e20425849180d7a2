"""A document as lines, each with the number that opens it, if one does."""

import re
from collections.abc import Iterator, Mapping
from string import digits
from typing import NamedTuple

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.headings import ends_in_page_number, is_contents_title
from app.document.links import chinese, english
from app.document.links.keys import PARTS, Step, step
from app.document.numbering import parse_label
from app.document.provisions import LISTED_ROW, OPENS

_LINE = re.compile(r"^[ \t\u3000>*#-]*(?:!\[)?(?=\S)([^\n]*)", re.MULTILINE)
# Only rows that may open a provision are lines, since a sheet has very many.
_ROW = re.compile(
    r"\n\| \**((?:[第附]|(?:Article|Section|Clause|Item|Part|Chapter|Note|ARTICLE|SECTION|PART) "
    r"|\d{1,2}(?:\.\d{1,2})+\.?\** (?:\| )?[^\W\d])[^\n]*)"
)
_OPENING = 80  # characters, in which a line's number and the start of its title lie
_LABEL = 24  # characters, in which the number alone lies
_NUMBER_AS_WRITTEN = re.compile(
    r"\d[\d.．]*|[A-Z]{1,6}[.．][\d.．]*|[一二三四五六七八九十]+(?= ?[、.．])"
)
_PLAIN = ("1.", "一、", "I.", "A.")
# What follows a number that a sentence starts with: 图3.1是……, 第五条规定的……
_GOES_ON = re.compile(
    r"\s*(?:所|中|[是为的和与及、，至]|给出|列出|[显展表]示|描述|说明了|规定|约定|第)"
)
_PAGE_NUMBER = len(" … 1000")  # as the PDF reader writes it after an entry
_MAX_ENTRY = 120  # characters of a line in a table of contents


class Line(NamedTuple):
    start: int
    end: int
    block: LaidBlock
    text: str  # its first characters; a heading's title
    step: Step | None = None  # a bare number has the family "number", or "section" if it is dotted
    style: str = ""  # numbers of one style are siblings
    label: str = ""  # the number as written

    @property
    def is_heading(self) -> bool:
        return self.block.kind is Kind.HEADING

    @property
    def is_named(self) -> bool:
        """Tell whether a word says what its number numbers."""
        return self.step is not None and self.style.isalpha()

    @property
    def is_remark(self) -> bool:
        """Tell 注1：…… and "Note 1: …", which are a line long, from a Note 7 of the accounts."""
        is_note = self.step is not None and self.step.family == "note" and not self.is_heading
        return is_note and (self.label[0] == "注" or self.text[len(self.label) :].startswith(":"))

    @property
    def title(self) -> str:
        return self.text[len(self.label) :].strip(" \t\u3000*.:：、—–-|")


def read_lines(canonical: Canonical) -> list[Line]:
    return [line for block in canonical.blocks for line in _lines_of(canonical.text, block)]


def _lines_of(text: str, block: LaidBlock) -> Iterator[Line]:
    if block.kind is Kind.HEADING:
        yield _line(block.start, block.end, block, block.title)
    elif block.kind is not Kind.CODE:
        pattern = _ROW if block.kind is Kind.TABLE else _LINE
        for match in pattern.finditer(text, block.start, block.end):
            yield _line(*match.span(1), block, match[1][:_OPENING].replace("**", "  "))


def _line(start: int, end: int, block: LaidBlock, text: str) -> Line:
    if named := chinese.opening(text) or english.opening(text):
        one, stop = named
        if one.family not in (*PARTS, "page") and _is_own_number(text, stop, one, block):
            style = one.family + "x" * one.number.count(".")
            return Line(start, end, block, text, one, style, text[:stop].strip())
    elif (written := _NUMBER_AS_WRITTEN.match(text)) and (label := parse_label(text[:_LABEL])):
        number = written[0].rstrip(".．")
        if label.style.startswith("1.1"):
            return Line(start, end, block, text, step("section", number), label.style, number)
        if label.style in _PLAIN:
            number = re.split("[.．]", number)[0]
            value = number.lower() if label.style == "A." else str(label.number[0])
            return Line(start, end, block, text, Step("number", value), label.style, number)
    return Line(start, end, block, text)


def _is_own_number(text: str, stop: int, one: Step, block: LaidBlock) -> bool:
    """Tell the number of a line from a citation that the line happens to start with."""
    if block.kind is Kind.HEADING:
        return True
    if one.family == "clause" and text.startswith("第") and block.kind is Kind.PARAGRAPH:
        is_unspaced = not text[stop : stop + 1].isspace()
        if is_unspaced and str(block.clause) == one.number and not _GOES_ON.match(text, stop):
            return True
    if text[0].isascii():
        return bool(OPENS.match(text, stop)) or text[stop:].startswith((" (", "]"))
    is_sentence = block.end - block.start > _OPENING or text.rstrip().endswith(("。", "："))
    if one.family == "clause" or (is_sentence and one.family not in ("table", "figure")):
        return bool(re.match(r"\s|$|[.:：【—-]", text[stop:]))
    if block.kind is Kind.PARAGRAPH and is_sentence and _GOES_ON.search(text, stop, stop + 4):
        return False
    return not (_GOES_ON.match(text, stop) and re.search("[，。：]", text))


def contents_entries(text: str, lines: list[Line]) -> set[int]:
    """Return the starts of the lines that only list what comes elsewhere.

    Such a line ends in a page number, stands under "Contents", or is repeated by a later heading.
    """
    headings: dict[Step, dict[str, int]] = {}
    for line in lines:
        if line.is_heading and line.step:
            headings.setdefault(line.step, {})[_wording(line)] = line.start
    entries: set[int] = set()
    listed: set[str] | None = None  # the entries so far, while under "Contents"
    for line in lines:
        is_short = line.end - line.start <= _MAX_ENTRY
        if is_short and not line.step and is_contents_title(line.text):
            listed = set()
            continue
        if listed is not None:
            is_prose = not is_short or line.text.endswith("。")
            if line.is_heading or is_prose or (line.step and _wording(line) in listed):
                listed = None
            else:
                listed.add(_wording(line))
                entries.add(line.start)
        if not line.is_heading and _is_entry(text[line.start : line.end], line, headings):
            entries.add(line.start)
    return entries


def _is_entry(whole: str, line: Line, headings: Mapping[Step, Mapping[str, int]]) -> bool:
    is_item = line.block.kind is Kind.LIST
    if (line.step or is_item) and (ends_in_page_number(whole) or " … " in whole[-_PAGE_NUMBER:]):
        return True
    if not line.step or line.block.kind is Kind.TABLE:
        return bool(line.step and LISTED_ROW.fullmatch(whole))
    alike = headings.get(line.step) if len(whole) <= _MAX_ENTRY else None
    heading = alike.get(_wording(line)) if alike else None
    # An annex may have a clause of the same number and title as an earlier one, but no chapter.
    return heading is not None and (heading > line.start or line.step.family in ("part", "chapter"))


def _wording(line: Line) -> str:
    title = "".join(filter(str.isalnum, line.title[:_OPENING])).rstrip(digits)  # less its page
    return f"{line.step and line.step.key} {title.lower()}"
