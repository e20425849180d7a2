"""Plain text, whose headings are told by numbering and underlines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from app.document.blocks import Block, Heading, List, Paragraph, heading, paragraph
from app.document.headings import MAX_TITLE_WIDTH, display_width, numbered_headings
from app.document.numbering import CLAUSE, parse_label
from app.document.reading import Coverage, OutlineSource, Reading
from app.document.spans import Span, Text, clean, joined, spans_of, split_lines
from app.document.writer import as_shown
from app.formats.decoding import decode
from app.formats.lists import typed_item
from app.formats.source import Source

_RULE = re.compile(r"\s*([=\-~^*_＝—])\1{2,}\s*")
_ITEM = re.compile(r"\s*(?:[-*•·●▪]\s|[(（]?(?:\d{1,3}|[a-z])(?:[)）、]|[.．](?!\d))|[①-⑳])")
_SENTENCE_END = tuple("。！？；：.!?:;”")


def read(source: Source) -> Reading:
    return read_plain(clean(decode(source)))


def read_plain(text: str) -> Reading:
    lines = [line.rstrip() for line in text.split("\n")]
    underlined, rules = _underlined_headings(lines)
    numbered = _numbered_headings([("" if i in rules else line) for i, line in enumerate(lines)])
    levels = _combine(underlined, numbered)
    blocks: list[Block] = []
    body: list[str] = []
    for i, line in enumerate([*lines, ""]):
        if line and i not in levels and i not in rules:
            body.append(line)
            continue
        blocks.extend(_body_blocks(body))
        body = []
        if i in levels:
            blocks.append(heading(line, levels[i]))
    sources = ((OutlineSource.FORMATTING, underlined), (OutlineSource.NUMBERING, numbered))
    return Reading(tuple(blocks), Coverage(tuple(name for name, found in sources if found)))


def with_outline(blocks: list[Block]) -> tuple[list[Block], tuple[OutlineSource, ...]]:
    """Find headings by their numbering, in Markdown or HTML that marks none.

    A converted file often has only lines such as **第一章 总则**.
    """
    if any(isinstance(block, Heading) for block in blocks):
        return blocks, (OutlineSource.MARKUP,)
    split = [split_lines(b.spans) if isinstance(b, Paragraph) else [(Span("…"),)] for b in blocks]
    levels = _numbered_headings([_unmarked(line) for lines in split for line in (*lines, ())])
    result: list[Block] = []
    start = 0
    for block, lines in zip(blocks, split, strict=True):
        own = {i: levels[start + i] for i in range(len(lines)) if start + i in levels}
        if own and isinstance(block, Paragraph):
            result.extend(_split_at_headings(block, lines, own))
        else:
            result.append(block)
        start += len(lines) + 1
    return result, (OutlineSource.NUMBERING,) if levels else ()


def _unmarked(line: Sequence[Span]) -> str:
    return as_shown(line).replace("**", "").strip()


def _title(block: Paragraph, line: Sequence[Span]) -> Text:
    return _unmarked(line) if block.verbatim else line


def _split_at_headings(
    block: Paragraph, lines: Sequence[Sequence[Span]], levels: dict[int, int]
) -> list[Block]:
    blocks: list[Block] = []
    for is_title, group in groupby(range(len(lines)), key=levels.__contains__):
        if is_title:
            blocks.extend(heading(_title(block, lines[i]), levels[i]) for i in group)
        else:
            blocks.append(replace(block, spans=spans_of(joined((lines[i] for i in group), "\n"))))
    return blocks


def _underlined_headings(lines: list[str]) -> tuple[dict[int, int], set[int]]:
    """Return levels by line number, and the ruling lines. Each new rule character is a level."""
    levels: dict[int, int] = {}
    rules: set[int] = set()
    styles: list[tuple[str, bool]] = []
    for i, line in enumerate(lines[:-1]):
        rule = _RULE.fullmatch(lines[i + 1])
        above = lines[i - 1] if i and i - 1 not in rules else ""
        overlined = bool(_RULE.fullmatch(above))
        if rule and (overlined or not above) and _could_be_title(line):
            if (rule[1], overlined) not in styles:
                styles.append((rule[1], overlined))
            levels[i] = styles.index((rule[1], overlined)) + 1
            rules.update((i - 1, i + 1) if overlined else (i + 1,))
    return levels, rules


def _could_be_title(line: str) -> bool:
    return (
        any(map(str.isalnum, line))
        and display_width(line.strip()) <= MAX_TITLE_WIDTH
        and not line.endswith(tuple("。.,，;；"))
    )


def _numbered_headings(lines: list[str]) -> dict[int, int]:
    numbers = [i for i, line in enumerate(lines) if line]
    # A hard-wrapped sentence may put "Chapter 4" or "3.2" at the start of a line.
    candidates = ["…" if i and _runs_on(lines[i - 1]) else lines[i] for i in numbers]
    return {numbers[n]: level for n, level in numbered_headings(candidates).items()}


def _runs_on(line: str) -> bool:
    """Tell whether the line was wrapped at a margin, in the middle of a sentence."""
    return 60 <= display_width(line[:121]) <= 120 and not line.endswith(_SENTENCE_END)


def _combine(underlined: dict[int, int], numbered: dict[int, int]) -> dict[int, int]:
    """Join both kinds of heading. Numbered ones go beneath the last that is underlined."""
    levels: dict[int, int] = {}
    shift = 0
    for i in sorted(underlined.keys() | numbered.keys()):
        if i in underlined:
            shift = underlined[i] - numbered.get(i, 0)
        levels[i] = underlined.get(i) or max(1, numbered[i] + shift)
    return levels


def _body_blocks(lines: list[str]) -> list[Block]:
    """Split neighbouring lines into lists and paragraphs."""
    units: list[list[str]] = []
    for line in lines:
        if units and not _starts_unit(line, units[-1]):
            units[-1].append(line)
        else:
            units.append([line])
    blocks: list[Block] = []
    for is_item, group in groupby(units, key=lambda unit: bool(_ITEM.match(unit[0]))):
        texts = ["\n".join(unit) for unit in group]
        if is_item and len(texts) > 1:
            blocks.append(_list(texts))
        else:
            blocks.extend(paragraph(text.strip()) for text in texts)
    return blocks


def _list(texts: Sequence[str]) -> List:
    """Make a list whose levels follow the indents."""
    items = []
    indents: list[int] = []
    for text in texts:
        indent = display_width(text[: len(text) - len(text.lstrip())].expandtabs(4))
        indents = [*(outer for outer in indents if outer < indent), indent]
        items.append(typed_item("\n".join(map(str.strip, text.split("\n"))), len(indents)))
    return List(tuple(items))


def _starts_unit(line: str, unit: list[str]) -> bool:
    label = parse_label(line[:40])
    if _ITEM.match(line) or (label and label.style == CLAUSE and label.spaced):
        return True
    if line.startswith(("  ", "\t")) and _ITEM.match(unit[0]):
        return False
    # Chinese text is usually saved one paragraph a line, with no blank line between.
    return unit[-1].endswith(tuple("。！？")) or display_width(unit[-1][:121]) > 120
