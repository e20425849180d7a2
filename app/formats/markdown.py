"""Markdown. Blocks keep the author's source, so quotes match the file."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from app.document.blocks import Block, Kind, Span, clean, heading, one_line
from app.document.headings import numbered_headings
from app.document.reading import Coverage, Json, OutlineSource, Reading
from app.formats.decoding import decode
from app.formats.source import Source

_BLOCK_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_HTML_HEADING = re.compile(r"\s*<h([1-6])\b[^>]*>([^\n]*)</h\1>\s*", re.IGNORECASE)
_ANCHOR = re.compile(r"\s*\{#[\w-]+\}$")
_KINDS = {
    "fence": Kind.CODE,
    "code_block": Kind.CODE,
    "table_open": Kind.TABLE,
    "bullet_list_open": Kind.LIST,
    "ordered_list_open": Kind.LIST,
}


def read(source: Source) -> Reading:
    metadata, text = _split_front_matter(clean(decode(source)))
    blocks = list(_blocks(text))
    outline = OutlineSource.MARKUP
    if not any(block.kind is Kind.HEADING for block in blocks):
        blocks, outline = _promote_numbered(blocks), OutlineSource.NUMBERING
    found = any(block.kind is Kind.HEADING for block in blocks)
    title = metadata.get("title")
    return Reading(
        tuple(blocks),
        Coverage(outline=(outline,) if found else ()),
        title=title if isinstance(title, str) else None,
        metadata=metadata,
    )


def _split_front_matter(text: str) -> tuple[dict[str, Json], str]:
    """What is not a plain YAML mapping stays in the text, so that nothing is lost."""
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    try:
        # Aliases can expand a few lines into gigabytes.
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(match[1])):
            return {}, text
        encoded = json.dumps(yaml.safe_load(match[1]), default=str, allow_nan=False)
    except (yaml.YAMLError, ValueError, TypeError, RecursionError):
        return {}, text
    fields = json.loads(encoded)
    return (fields, text[match.end() :]) if isinstance(fields, dict) else ({}, text)


def _blocks(text: str) -> Iterator[Block]:
    lines = text.split("\n")
    tokens = _BLOCK_PARSER.parse(text)
    done = 0
    for index, token in enumerate(tokens):
        if token.level or token.map is None:
            continue
        start, done_before, done = token.map[0], done, token.map[1]
        # Link definitions produce no token.
        yield _verbatim(Kind.PARAGRAPH, lines[done_before:start])
        if token.type == "heading_open":
            yield _heading(tokens[index + 1].content, int(token.tag[1]))
        elif token.type == "html_block" and (tag := _HTML_HEADING.fullmatch(token.content)):
            yield _heading(tag[2], int(tag[1]))
        else:
            yield _verbatim(_KINDS.get(token.type, Kind.PARAGRAPH), lines[start:done])
    yield _verbatim(Kind.PARAGRAPH, lines[done:])


def _verbatim(kind: Kind, lines: list[str]) -> Block:
    return Block(kind, (Span("\n".join(lines)),))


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


def _promote_numbered(blocks: list[Block]) -> list[Block]:
    """Converted files often have no # at all, only lines such as **第一章 总则**."""
    blocks = [block for block in blocks if block.text.strip()]
    titles = [block.text.strip().strip("*") for block in blocks]
    levels = numbered_headings([title if "\n" not in title else "…" for title in titles])
    return [heading(titles[i], levels[i]) if i in levels else b for i, b in enumerate(blocks)]
