"""Markdown. Blocks keep the author's source, so quotes match the file."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token

from app.document.blocks import (
    Block,
    Code,
    Figure,
    Heading,
    Kind,
    Paragraph,
    figure,
    holds_something,
)
from app.document.reading import Coverage, Reading, Skipped
from app.document.spans import Span, clean, one_line
from app.document.writer import as_shown
from app.formats.decoding import decode
from app.formats.front_matter import split_front_matter
from app.formats.html.appearance import show
from app.formats.html.flow import Flow
from app.formats.html.tree import parse
from app.formats.image_sources import Pictures
from app.formats.markdown.embedded_html import as_rendered, may_hide
from app.formats.markdown.inline import marked
from app.formats.markdown.rules import block_parser
from app.formats.markdown.structures import ItemStart, verbatim_list, verbatim_table
from app.formats.source import Source
from app.formats.text import with_outline

_BLOCK_PARSER = block_parser()
_INLINE_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_HTML_HEADING = re.compile(r"\s*<h([1-6])\b[^>]*>([^\n]*)</h\1>\s*", re.IGNORECASE)
_ANCHOR = re.compile(r"\s*\{#[\w-]+\}$")
_IMAGE = re.compile(r"!\[[^\[\]\n]*\]\(\s*<?([^\s<>()]++)[^()\n]*+\)")
_INLINE_DATA = re.compile(r"data:image/[\w.+-]+;base64,[\w+/%=]+", re.ASCII)
_LISTS = ("bullet_list_open", "ordered_list_open")
_TABLE_MARGIN = re.compile(r"[\s>]*(?![\s>]|[-*+] |\d+[.)] )")


def read(source: Source) -> Reading:
    front, text = split_front_matter(clean(decode(source)))
    pictures = Pictures()
    unseen: list[Skipped] = []
    if may_hide(text):
        text, unseen = as_rendered(text, _BLOCK_PARSER.parse(text), source.name)
    found = list(filter(holds_something, _blocks(text, source.name, pictures, unseen)))
    blocks, outline = with_outline(found)
    counts = {"tables": sum(b.kind is Kind.TABLE for b in blocks), "images": pictures.count}
    title = front.metadata.get("title")
    return Reading(
        tuple(blocks),
        Coverage(outline, counts, (*front.skipped, *unseen, *pictures.skipped)),
        warnings=front.warnings,
        images=pictures.images,
        title=title if isinstance(title, str) else None,
        metadata=front.metadata,
    )


def _blocks(text: str, name: str, pictures: Pictures, unseen: list[Skipped]) -> Iterator[Block]:
    lines = text.split("\n")
    done = 0
    for group in _top_level(_BLOCK_PARSER.parse(text)):
        token = group[0]
        assert token.map is not None
        start, done_before, done = token.map[0], done, token.map[1]
        place = f"line {start + 1}"
        # Link definitions produce no token.
        yield from _verbatim(lines[done_before:start], (), pictures, place)
        if token.type == "heading_open":
            yield _heading(group[1].content, int(token.tag[1]))
        elif token.type == "html_block" and (tag := _HTML_HEADING.fullmatch(token.content)):
            yield _heading(tag[2], int(tag[1]))
        elif token.type == "html_table":
            root = parse("\n".join(lines[start:done]), name)
            unseen += show(root, place)
            yield from Flow(pictures, place).write([root])
        elif token.type in ("fence", "code_block"):
            yield Code((Span("\n".join(lines[start:done])),), verbatim=True)
        else:
            yield from _verbatim(lines[start:done], group, pictures, place)
    yield from _verbatim(lines[done:], (), pictures, f"line {done + 1}")


def _top_level(tokens: Sequence[Token]) -> list[list[Token]]:
    """Group the tokens by the outermost block that they belong to."""
    groups: list[list[Token]] = []
    for token in tokens:
        if token.level or token.map is None:
            groups[-1].append(token)
        else:
            groups.append([token])
    return groups


def _verbatim(
    lines: Sequence[str], tokens: Sequence[Token], pictures: Pictures, place: str
) -> list[Block]:
    """Keep the author's text, except that a picture's base64 gives way to its stored address."""
    text = "\n".join(lines)
    for address in _IMAGE.findall(text):
        if not _INLINE_DATA.match(address):
            pictures.link(address, place)
    held = {data: pictures.link(data, place) for data in _INLINE_DATA.findall(text)}
    text = _INLINE_DATA.sub(lambda data: f"images/{id}" if (id := held[data[0]]) else "", text)
    images = list(filter(None, held.values()))
    if _IMAGE.fullmatch(text.strip()):
        alt = text.strip()[2:].partition("]")[0]
        return [Figure(next(iter(images), None), alt=alt, link=text.strip("\n"))]
    return [*_around_tables(text.split("\n"), tokens), *map(figure, images)]


def _around_tables(lines: Sequence[str], tokens: Sequence[Token]) -> Iterator[Block]:
    """Yield a table as a block of its own, even from inside a list or a quotation."""
    first = tokens[0].map[0] if tokens and tokens[0].map else 0
    starts = _item_starts(tokens, first) if tokens and tokens[0].type in _LISTS else []
    ranges = (
        (t.map[0] - first, t.map[1] - first) for t in tokens if t.type == "table_open" and t.map
    )
    tables = [(start, end) for start, end in ranges if _TABLE_MARGIN.match(lines[start])]
    done = 0
    for start, end in (*tables, (len(lines), len(lines))):
        top = next((n for n in range(done, start) if lines[n].strip("> \t")), start)
        if starts and top < start:
            low, high = (bisect_left(starts, n, key=lambda s: s.line) for n in (top, start))
            own = [replace(item, line=item.line - top) for item in starts[low:high]]
            if not own or own[0].line:
                own.insert(0, ItemStart(0, starts[low - 1].level, has_marker=False))
            yield verbatim_list(lines[top:start], own)
        elif not starts and (top < start or not tables):
            yield Paragraph(marked("\n".join(lines[done:start])), verbatim=True)
        if start < end:
            yield verbatim_table(lines[start:end])
        done = end


def _item_starts(tokens: Sequence[Token], first_line: int) -> list[ItemStart]:
    starts, level, after_nested = [], 0, False
    for token in tokens:
        level += token.nesting * token.type.startswith("list_item")
        if token.map and token.type not in _LISTS:
            has_marker = token.type == "list_item_open"
            if has_marker or after_nested:
                starts.append(ItemStart(token.map[0] - first_line, level, has_marker))
            after_nested = False
        elif token.type.endswith("_list_close"):
            after_nested = True
    return starts


def _heading(markup: str, level: int) -> Block:
    spans = marked(one_line(markup))
    words = _plain(_INLINE_PARSER.parseInline(_ANCHOR.sub("", as_shown(spans)))[0])
    return Heading(spans, level, one_line(words) or one_line(markup), verbatim=True)


def _plain(token: Token) -> str:
    if token.children is not None:
        return "".join(map(_plain, token.children))
    if token.type in ("softbreak", "hardbreak"):
        return " "
    if token.type in ("s_open", "s_close"):
        return "~~"
    # "List<String>" parses as a tag, but only closed or empty tags are markup in a title.
    is_markup = token.type == "html_inline" and not re.fullmatch(r"<[A-Z]\w*>", token.content)
    return "" if is_markup else token.content
