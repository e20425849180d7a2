"""Give each table the caption and the unit that the paragraphs beside it state.

"January–June 2022" above a table is all that tells it from the same table for 2023.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.document.blocks import Block, Paragraph, Table
from app.document.sentences import sentences
from app.document.spans import one_line, shortened
from app.document.tables.headers import filled
from app.document.tables.units import as_table_unit, stated_unit, unit_in
from app.document.writer import as_shown

MAX_CAPTION = 400  # characters; every chunk of the table is indexed with them
_MAX_LINE = 160
_MAX_LINES = 5

_LABELLED = re.compile(
    r"(?:续?附?表|table|tab\.|exhibit)\s*(?:[A-Z][-.]?)?(?:\d|[一二三四五六七八九十]|(?-i:[IVX]+\b))"
    r"(?![\d.\-–]*\s*(?:(?-i:[a-z])|所|中|[给列显]))",  # "Table 3 shows" is a sentence
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"(?:备?注|说明|(?:资料|数据)?来源|notes?|sources?)\s*(?:\d*|on \w+)[:：]|[*†]|\[TRUNC", re.I
)
_WORD_OR_YEAR = re.compile(r"[^\W\d_]|\d{4}")  # which a page number lacks
_SENTENCE_ENDS = tuple("。！？；.!?;")


@dataclass(frozen=True, slots=True)
class Captioned:
    table: Table
    lead: int  # how many of the blocks just above it say what it is
    follows: bool  # the block just below it is its caption


def caption_tables(blocks: Sequence[Block]) -> dict[int, Captioned]:
    """Return each table with its caption and unit, by its index among the blocks."""
    tables = {n: block for n, block in enumerate(blocks) if isinstance(block, Table)}
    # A caption between two tables goes with the one that the document's habit says.
    above = sum(_is_labelled(blocks, n - 1) and not _is_labelled(blocks, n + 1) for n in tables)
    below = sum(_is_labelled(blocks, n + 1) and not _is_labelled(blocks, n - 1) for n in tables)
    found, taken = {}, -1
    for number, table in tables.items():
        lines = _lines_above(blocks, number, taken)
        lead, taken = len(lines), number
        is_next_tables = number + 2 in tables and above >= below
        has_label = any(map(_LABELLED.match, lines))
        is_own = table.caption and table.caption not in lines
        if is_own and _line(blocks, number + 1) == table.caption:
            taken = number + 1
        elif _is_labelled(blocks, number + 1) and not (has_label or is_next_tables):
            lines, taken = [_line(blocks, number + 1), *lines], number + 1
        found[number] = Captioned(_with_caption(table, lines), lead, follows=taken > number)
    return found


def _line(blocks: Sequence[Block], number: int) -> str:
    block = blocks[number] if 0 <= number < len(blocks) else None
    if not isinstance(block, Paragraph):
        return ""
    text = one_line(as_shown(block.spans))
    return text.replace("**", "") if block.verbatim else text


def _is_labelled(blocks: Sequence[Block], number: int) -> bool:
    return bool(_LABELLED.match(_line(blocks, number)))


def _lines_above(blocks: Sequence[Block], number: int, taken: int) -> list[str]:
    """Collect titles upwards, until a numbered caption, a lead-in, or what is plainly neither."""
    lines: list[str] = []
    for index in range(number - 1, max(number - 1 - _MAX_LINES, taken), -1):
        line = _line(blocks, index)
        if not _WORD_OR_YEAR.search(line) or _NOTE.match(line):
            break
        if _LABELLED.match(line):
            return [line, *lines]
        if line.endswith((":", "：")):
            *_, (start, end) = sentences(line)
            return [line[start:end], *lines]
        if len(line) > _MAX_LINE or (
            line.endswith(_SENTENCE_ENDS) and not as_table_unit(line[:-1])
        ):
            break
        lines.insert(0, line)
    return lines


def _with_caption(table: Table, lines: Sequence[str]) -> Table:
    """Join the lines, after a caption that the file itself gave. The nearest unit counts."""
    if table.caption:
        own = next((n for n, line in enumerate(lines) if line == table.caption), -1)
        lines = [table.caption, *lines[own + 1 :]]
    corner = [
        as_shown(cell.text)
        for row in table.rows[: table.header_rows]
        for cell in filled(row)
        if cell.column == 0
    ]
    stated = (
        *(as_table_unit(text) or stated_unit(text) for text in corner),
        *(as_table_unit(line) or unit_in(line) for line in reversed(lines)),
    )
    titles = [line for line in lines if not as_table_unit(line)]
    room = MAX_CAPTION // max(len(titles), 1)
    if sum(map(len, titles)) > MAX_CAPTION:
        titles = [shortened(title, room) for title in titles]
    return replace(table, caption=" · ".join(titles), unit=next(filter(None, stated), None))
