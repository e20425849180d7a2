"""Markdown. Blocks keep the author's source, so quotes match the file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token

from app.document.blocks import Block, Kind, Span, clean, figure, heading, one_line
from app.document.reading import Coverage, Reading
from app.formats.decoding import decode
from app.formats.front_matter import split_front_matter
from app.formats.html.flow import Flow
from app.formats.html.tree import parse
from app.formats.image_sources import Pictures
from app.formats.markdown_rules import block_parser
from app.formats.source import Source
from app.formats.text import with_outline

_BLOCK_PARSER = block_parser()
_INLINE_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_HTML_HEADING = re.compile(r"\s*<h([1-6])\b[^>]*>([^\n]*)</h\1>\s*", re.IGNORECASE)
_ANCHOR = re.compile(r"\s*\{#[\w-]+\}$")
_IMAGE = re.compile(r"!\[[^\[\]\n]*\]\(\s*<?([^\s<>()]++)[^()\n]*+\)")
_INLINE_DATA = re.compile(r"data:image/[\w.+-]+;base64,[\w+/%=]+", re.ASCII)
_KINDS = {
    "fence": Kind.CODE,
    "code_block": Kind.CODE,
    "table_open": Kind.TABLE,
    "bullet_list_open": Kind.LIST,
    "ordered_list_open": Kind.LIST,
}


def read(source: Source) -> Reading:
    front, text = split_front_matter(clean(decode(source)))
    pictures = Pictures()
    found = [block for block in _blocks(text, source.name, pictures) if block.text.strip()]
    blocks, outline = with_outline(found)
    counts = {"tables": sum(b.kind is Kind.TABLE for b in blocks), "images": pictures.count}
    title = front.metadata.get("title")
    return Reading(
        tuple(blocks),
        Coverage(outline, counts, (*front.skipped, *pictures.skipped)),
        warnings=front.warnings,
        images=pictures.images,
        title=title if isinstance(title, str) else None,
        metadata=front.metadata,
    )


def _blocks(text: str, name: str, pictures: Pictures) -> Iterator[Block]:
    lines = text.split("\n")
    tokens = _BLOCK_PARSER.parse(text)
    done = 0
    for index, token in enumerate(tokens):
        if token.level or token.map is None:
            continue
        start, done_before, done = token.map[0], done, token.map[1]
        # Link definitions produce no token.
        place = f"line {start + 1}"
        yield from _verbatim(Kind.PARAGRAPH, lines[done_before:start], pictures, place)
        if token.type == "heading_open":
            yield _heading(tokens[index + 1].content, int(token.tag[1]))
        elif token.type == "html_block" and (tag := _HTML_HEADING.fullmatch(token.content)):
            yield _heading(tag[2], int(tag[1]))
        elif token.type == "html_table":
            yield from Flow(pictures, place).write([parse("\n".join(lines[start:done]), name)])
        else:
            kind = _KINDS.get(token.type, Kind.PARAGRAPH)
            yield from _verbatim(kind, lines[start:done], pictures, place)
    yield from _verbatim(Kind.PARAGRAPH, lines[done:], pictures, f"line {done + 1}")


def _verbatim(kind: Kind, lines: list[str], pictures: Pictures, place: str) -> list[Block]:
    """The author's text, except that a picture's base64 gives way to the address of its bytes."""
    text = "\n".join(lines)
    if kind is Kind.CODE:
        return [Block(kind, (Span(text),))]
    for address in _IMAGE.findall(text):
        if not _INLINE_DATA.match(address):
            pictures.link(address, place)
    held = {data: pictures.link(data, place) for data in _INLINE_DATA.findall(text)}
    text = _INLINE_DATA.sub(lambda data: f"images/{id}" if (id := held[data[0]]) else "", text)
    images = list(filter(None, held.values()))
    if _IMAGE.fullmatch(text.strip()):
        return [Block(Kind.FIGURE, (Span(text),), image=next(iter(images), None))]
    return [Block(kind, (Span(text),)), *map(figure, images)]


def _heading(markup: str, level: int) -> Block:
    words = _plain(_INLINE_PARSER.parseInline(_ANCHOR.sub("", markup))[0])
    return replace(heading(markup, level), title=one_line(words) or one_line(markup))


def _plain(token: Token) -> str:
    if token.children is not None:
        return "".join(map(_plain, token.children))
    if token.type in ("softbreak", "hardbreak"):
        return " "
    # "List<String>" parses as a tag, but only closed or empty tags are markup in a title.
    is_markup = token.type == "html_inline" and not re.fullmatch(r"<[A-Z]\w*>", token.content)
    return "" if is_markup else token.content
