"""Write blocks as the canonical Markdown text, and note the offsets of all their parts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from app.document.blocks import (
    Block,
    Code,
    Figure,
    Heading,
    List,
    Paragraph,
    Table,
    holds_something,
)
from app.document.canonical import Canonical, LaidBlock, LaidItem
from app.document.numbering import CLAUSE, parse_label
from app.document.spans import NOWHERE, Span, characters, cleaned, sliced, spans_of, stripped
from app.document.tables.captions import caption_tables
from app.document.tables.markdown import write_table
from app.document.writer import Writer

_START = attrgetter("start")
_OPENS_MARKUP = re.compile(r"^( {0,3})(#{1,6}(?:\s|$)|```|~~~)", re.MULTILINE)


def lay_out(blocks: Iterable[Block]) -> Canonical:
    """Join blocks with blank lines, dropping those that hold nothing."""
    kept = list(filter(holds_something, blocks))
    tables = caption_tables(kept)
    texts: list[str] = []
    laid: list[LaidBlock] = []
    start, clause = 0, None
    for number, block in enumerate(kept):
        writer, table = Writer(start), None
        items: tuple[LaidItem, ...] = ()
        if isinstance(block, Table):
            lead = tables[number].lead
            table = write_table(writer, tables[number], laid[-lead].start if lead else start)
            table = replace(table, doubt=block.doubt) if block.doubt else table
        else:
            items = _write(writer, block)
        texts.append(text := writer.text.rstrip())
        clause = _clause(block, text, clause)
        laid.append(
            LaidBlock(
                block.kind,
                start,
                start + len(text),
                level=block.level if isinstance(block, Heading) else 0,
                title=block.title if isinstance(block, Heading) else "",
                clause=clause,
                image=block.image if isinstance(block, Figure) else None,
                origins=tuple(writer.origins),
                marks=tuple(sorted(writer.marks, key=_START)),
                items=items,
                table=table,
                links=tuple(writer.links),
                anchors=tuple(writer.anchors.values()),
            )
        )
        start += len(text) + 2
    return Canonical("\n\n".join(texts) + "\n", tuple(laid))


def _write(
    writer: Writer, block: Heading | Paragraph | List | Code | Figure
) -> tuple[LaidItem, ...]:
    match block:
        case Heading():
            writer.move_to(block.spans[0].place)
            writer.raw("#" * min(block.level, 6) + " ")
            writer.inline(block.spans, verbatim=block.verbatim)
        case Paragraph() | Code() if block.verbatim:
            writer.inline(_without_blank_lines(block.spans), verbatim=True)
        case Paragraph():
            writer.inline(_escaped(_without_blank_lines(block.spans)))
        case Code():
            _write_code(writer, block)
        case Figure():
            _write_figure(writer, block)
        case List():
            return tuple(_write_list(writer, block))
    return ()


def _write_list(writer: Writer, block: List) -> Iterable[LaidItem]:
    """Indent each item to the text of the one that it is nested in, as CommonMark needs."""
    first = writer.offset
    widths: list[int] = []  # of the markers of the items that are open
    for item in block.items:
        spans = spans_of(item.text) if item.opening is not None else stripped(cleaned(item.text))
        if item.opening is not None:
            opening, level = item.opening, item.level
        elif spans or item.marker.strip("- "):
            level = max(min(item.level, len(widths) + 1), 1)  # authors skip levels
            own = len(item.marker) or sum(widths[level - 1 : level])
            indent = " " * (sum(widths[: level - 1]) + own)
            writer.raw("\n" * (writer.offset > first))
            writer.move_to(spans[0].place if spans else NOWHERE)
            opening = item.marker.rjust(len(indent))
            spans = tuple(
                replace(s, text=s.text.replace("\n", f"\n{indent}")) if "\n" in s.text else s
                for s in _escaped(spans)
            )
        else:
            continue
        if item.marker or level > len(widths):
            widths[level - 1 :] = [len(item.marker)]
        marker = item.marker.strip()
        start = writer.offset + (opening.rfind(marker) if marker else len(opening))
        writer.raw(opening)
        text_start = writer.offset
        writer.inline(spans, verbatim=item.opening is not None)
        end = writer.offset if spans else start + len(marker)
        yield LaidItem(start, min(text_start, end), end, marker, level)


def _write_code(writer: Writer, block: Code) -> None:
    body = characters(block.spans)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    writer.move_to(block.spans[0].place)
    writer.raw(f"{fence}{block.language}\n")
    writer.inline([Span(s.text, s.place, anchors=s.anchors) for s in block.spans])  # no marks
    writer.raw(fence if body.endswith("\n") else f"\n{fence}")


def _write_figure(writer: Writer, block: Figure) -> None:
    label = block.alt.replace("[", "\\[").replace("]", "\\]")
    writer.move_to(block.place)
    writer.raw(block.link or f"![{label}]({f'images/{block.image}' if block.image else ''})")
    for line in block.lines:
        if spans := stripped(cleaned(line)):
            writer.raw("\n")
            writer.inline(_escaped(spans))


def _without_blank_lines(spans: Sequence[Span]) -> Sequence[Span]:
    """Drop the blank lines at the start. The first line's indent stays, as it can mean code."""
    whole = characters(spans)
    dropped = whole.rfind("\n", 0, len(whole) - len(whole.lstrip())) + 1
    return sliced(spans, dropped) if dropped else spans


def _escaped(spans: Sequence[Span]) -> Sequence[Span]:
    """Escape the lines that would open a Markdown heading or fence."""
    whole = characters(spans)
    if "#" not in whole and "```" not in whole and "~~~" not in whole:
        return spans
    escaped, at_line_start = [], True
    for number, span in enumerate(spans, start=1):
        # The stand-in character keeps the pattern from matching in the middle of a line.
        lead = "" if at_line_start else "x"
        # A link parts a span in two, which must not make "#" of "#4" look like a whole line.
        tail = spans[number].text[:1] if number < len(spans) and spans[number].link else ""
        text = _OPENS_MARKUP.sub(r"\1\\\2", lead + span.text + tail)[len(lead) :]
        text = text.removesuffix(tail)
        escaped.append(span if text == span.text else replace(span, text=text))
        at_line_start = text.endswith("\n") if text else at_line_start
    return escaped


def _clause(block: Block, text: str, current: int | None) -> int | None:
    """Return a block's clause, which runs from its label to the next label or heading."""
    is_heading = isinstance(block, Heading)
    opening = block.title if isinstance(block, Heading) else text[:40].replace("**", " ")
    label = parse_label(opening) if "第" in opening[:8] else None
    if label and label.style == CLAUSE:
        # "第五条规定的情形……" mentions a clause; an unspaced label must be the next in line.
        expected = label.number[0] in (1, (current or 0) + 1)
        if label.spaced or not label.rest or expected or is_heading:
            return label.number[0]
    return None if is_heading else current
