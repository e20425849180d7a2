"""Markdown as people and converters write it, where CommonMark would lose the structure."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

_TABLE_START = re.compile(r"(?:<(?:html|body|div|center|figure)\b[^<>]*>\s*)*<table\b", re.I)
_TABLE_TAG = re.compile(r"<(/?)table\b", re.IGNORECASE)
# With another # it is a hashtag, and with a full stop a sentence.
_UNSPACED_HEADING = re.compile("(#{1,6})((?:[\u3000\xa0]|[\\d.]*[\u4e00-\u9fff])[^#。]{0,60})")


def block_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    parser.block.ruler.before("html_block", "html_table", _html_table, {"alt": ["paragraph"]})
    parser.block.ruler.after("heading", "unspaced", _unspaced_heading, {"alt": ["paragraph"]})
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _html_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read an HTML table to its closing tag, where CommonMark would read to a blank line."""
    if state.level or state.is_code_block(start) or not _TABLE_START.match(_line(state, start)):
        return False
    if state.env.get("unclosed_table"):
        return False
    depth = 0
    for number in range(start, end):
        depth += sum(-1 if slash else 1 for slash in _TABLE_TAG.findall(_line(state, number)))
        if depth <= 0:
            if not silent:
                state.line = number + 1
                state.push("html_table", "", 0).map = [start, state.line]
            return True
    state.env["unclosed_table"] = True  # or each later table would search to the end again
    return False


def _unspaced_heading(state: StateBlock, start: int, _: int, silent: bool) -> bool:
    """Read ##安装, or a full-width space after the #, as older Chinese editors do: as a heading."""
    match = _UNSPACED_HEADING.fullmatch(_line(state, start))
    if not match or state.is_code_block(start):
        return False
    if not silent:
        state.line, tag = start + 1, f"h{len(match[1])}"
        state.push("heading_open", tag, 1).map = [start, state.line]
        state.push("inline", "", 0).content = match[2].strip()
        state.push("heading_close", tag, -1)
    return True
