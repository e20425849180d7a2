"""Footnotes, a table's notes and a bibliography's entries, with the marks that cite them."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.links.keys import MAX_CITATIONS, Step, between
from app.document.links.lines import Line
from app.document.links.model import Link, LinkKind, Target
from app.document.links.pages import Pages
from app.document.spans import Mark

_NAMED = re.compile(r"\[\^([\w-]{1,40})\]")
_ENTRY = re.compile(r"\[(\d{1,3})\](?![(:])")
_ENTRIES = re.compile(r"\[(\d{1,3}(?: ?[,，–-] ?\d{1,3}){0,20})\](?:[–-]\[(\d{1,3})\])?(?!\()")
_ENTRY_NUMBER = re.compile(r"([–-]?) ?(\d+)")
_SIGN = r"[(（](?:\d{1,2}|[a-z])[)）]|\*{1,5}+|[†‡]|[①-⑳]"
_UNDER_TABLE = re.compile(rf"(?:(?:Notes?|注)[:：] ?)?({_SIGN})(?!\*) ?[^\s*][^*]*$")
# In a table, a sign ends its cell, and is not all of it as a loss of (1) is.
_IN_TABLE = re.compile(rf"(?:{_SIGN})(?=(?:,? ?(?:{_SIGN})){{0,4}}:?(?: [|/]|\n))")
_RAISED = re.compile(r"\(?(\d{1,3}|[a-z]|[*†‡]{1,3})\)?")
_UNIT = re.compile(r"(?<![A-Za-z])(?:[ckm]?m|ft|in|[A-Za-z]|10)$")  # m² and x²
_FOOT = re.compile(r"(\d{1,3}) ?(?=[A-Z“\"\u4e00-\u9fff])")
_MAX_GAP = 3  # lines that may part a table from its notes

Found = tuple[list[Target], list[Link]]


def notes(canonical: Canonical, lines: Sequence[Line], pages: Pages) -> Found:
    """Return a document's notes, and the marks that lead to them."""
    text = canonical.text
    found = (
        _named(text, lines),
        _bibliography(text, lines),
        _of_tables(canonical, lines),
        _raised(canonical, lines, pages),
    )
    marks = {(link.start, link.keys): link for _, links in reversed(found) for link in links}
    targets = {target.start: target for targets, _ in reversed(found) for target in targets}
    remarks = (
        _note(line.step.key, line.label, line) for line in lines if line.is_remark and line.step
    )
    return [*targets.values(), *remarks], list(marks.values())


def _note(key: str, label: str, line: Line) -> Target:
    end = (
        line.block.end
        if line.start == line.block.start and line.block.kind is Kind.PARAGRAPH
        else line.end
    )
    return Target(LinkKind.NOTE, (key,), label, line.start, end)


def _mark(start: int, end: int, target: Target) -> Link:
    return Link(LinkKind.NOTE, start, end, target.keys, target=target)


def _named(text: str, lines: Sequence[Line]) -> Found:
    """Find [^1] and its "[^1]:", as Markdown and the Word reader write them."""
    targets = {
        match[1]: Target(LinkKind.NOTE, (f"footnote:{match[1]}",), match[0], line.start, line.end)
        for line in lines
        if (match := _NAMED.match(line.text)) and line.text.startswith(":", match.end())
    }
    starts = {target.start for target in targets.values()}
    marks = (m for m in _NAMED.finditer(text) if m.start() not in starts) if targets else ()
    return list(targets.values()), [
        Link(LinkKind.NOTE, *m.span(), (f"footnote:{m[1]}",), target=targets.get(m[1]))
        for m in marks
    ]


def _bibliography(text: str, lines: Sequence[Line]) -> Found:
    """Find [3], [1, 4] and [5]–[7], where a list has entries that start so."""
    entries = defaultdict(list)
    for line in lines:
        if match := _ENTRY.match(line.text):
            entries[match[1]].append(_note(f"reference:{match[1]}", match[0], line))
    targets = [target for same in entries.values() for target in same]
    starts = {target.start for target in targets}
    links: list[Link] = []
    for match in _ENTRIES.finditer(text) if "1" in entries else ():
        numbers: list[Step] = []
        for dash, number in _ENTRY_NUMBER.findall(f"{match[1]}-{match[2] or ''}"):
            last = Step("", number)
            numbers += [*(between(numbers[-1], last) if dash else ()), last]
        if len(links) > MAX_CITATIONS:
            break
        if match.start() not in starts and all(one.number in entries for one in numbers):
            links += [_mark(*match.span(), _next(entries[n.number], match.end())) for n in numbers]
    return targets, links


def _next(targets: Sequence[Target], offset: int) -> Target:
    """Return the first target after an offset, or else the last."""
    return targets[min(bisect_left(targets, offset, key=lambda t: t.start), len(targets) - 1)]


def _of_tables(canonical: Canonical, lines: Sequence[Line]) -> Found:
    """Find the (1), (a) and * in each table that a line under it explains."""
    text, links = canonical.text, []
    waiting: list[LaidBlock] = []  # tables in a row may share their notes
    tables = [block for block in canonical.blocks if block.kind is Kind.TABLE]
    for table, following in zip(tables, [*tables[1:], None], strict=False):
        waiting.append(table)
        under = dict(_lines_under(text, table, lines, following.start if following else len(text)))
        for block in waiting if under else ():
            start = block.table.lead_start if block.table else block.start
            for sign in _IN_TABLE.finditer(text, start, block.end):
                is_amount = text.endswith(("| ", "$ ", "$", "*"), 0, sign.start())
                if not is_amount and (target := under.get(_bare(sign[0]))):
                    links.append(_mark(*sign.span(), target))
        if under or not following or _heading_between(lines, table.end, following.start):
            waiting = []
    return list({id(link.target): link.target for link in links if link.target}.values()), links


def _bare(sign: str) -> str:
    return unicodedata.normalize("NFKC", sign).strip("()")


def _lines_between(lines: Sequence[Line], start: int, end: int) -> Iterator[Line]:
    low, high = (bisect_left(lines, at, key=lambda line: line.start) for at in (start, end))
    return (lines[n] for n in range(low, high))


def _heading_between(lines: Sequence[Line], start: int, end: int) -> bool:
    return any(line.is_heading for line in _lines_between(lines, start, end))


def _lines_under(
    text: str, table: LaidBlock, lines: Sequence[Line], end: int
) -> Iterator[tuple[str, Target]]:
    gap, seen = 0, set()
    for line in _lines_between(lines, table.end, end):
        start = max(text.rfind("\n", 0, line.start) + 1, line.block.start)  # a * is no bullet here
        note = _UNDER_TABLE.match(text[start : line.end].lstrip(" -").replace("\\*", "*"))
        gap = 0 if note else gap + 1
        if line.is_heading or gap > _MAX_GAP or (note and note[1] in seen):
            return
        if note:
            seen.add(note[1])
            key = f"tablenote:{_bare(note[1])}"
            yield _bare(note[1]), Target(LinkKind.NOTE, (key,), note[1], line.start, line.end)


def _raised(canonical: Canonical, lines: Sequence[Line], pages: Pages) -> Found:
    """Find the raised marks that a later line of their page starts with."""
    text, starts = canonical.text, {line.start: line for line in lines if not line.is_heading}
    feet: dict[str, list[Target]] = defaultdict(list)
    marks = []
    for mark in (m for block in canonical.blocks for m in block.marks if m.mark is Mark.RAISED):
        raised = unicodedata.normalize("NFKC", text[mark.text_start : mark.text_end])
        signs = [m[1] for part in raised.split(",") if (m := _RAISED.fullmatch(part.strip()))]
        if line := starts.get(mark.start):
            for sign in signs[:1]:
                feet[sign].append(_note(f"footnote:{sign}", sign, line))
        elif not _UNIT.search(text, max(mark.start - len("cm."), 0), mark.start):
            marks += [(mark, sign) for sign in signs]
    targets = [target for same in feet.values() for target in same]
    if marks and not feet:  # the notes' own numbers are not raised
        for line in starts.values():
            if line.block.kind is Kind.PARAGRAPH and (number := _FOOT.match(line.text)):
                feet[number[1]].append(_note(f"footnote:{number[1]}", number[1], line))
    links = []
    for mark, sign in marks:
        if sign in feet and (foot := _next(feet[sign], mark.end)).start > mark.start:
            apart = (pages.at(foot.start) or 0) - (pages.at(mark.start) or 0)
            is_endnote = bool(targets) and len(feet[sign]) == 1
            if (apart == 0 and (targets or pages.at(mark.start))) or is_endnote:
                links.append(_mark(mark.start, mark.end, foot))
    return targets, links
