"""Tell a citation from words that only look like one: 第一条记录, "Medicare Part D"."""

import re

from app.document.links.keys import APPENDICES, PARTS, Cited
from app.document.links.resolving import Resolver

_BEFORE = re.compile(
    r"(?:[见見照据按如合反和及、]|上述|参考|参阅"
    r"|\b(?i:see|also|under|per|in|to|on|at|of|by|with|from|and|or)\s)[\s(（]*$"
)
_AFTER = re.compile(r"\s*(?:的?[规约]定|所[述示列]|above|below)")
_TO_PAGE = re.compile(r"(?:[见見]|参[考阅照]|\b(?i:see|also|to|on|from|and)\s)$")
_PAGE_IN_BRACKETS = re.compile(r"\([^()]{4,16}?\d\)")
_NAME_BEFORE = re.compile(r"\b[A-Z][a-z]+ $")
_REACH = 16  # characters


def has_cue(text: str, cited: Cited) -> bool:
    return bool(_BEFORE.search(_before(text, cited)) or _AFTER.match(text, cited.end))


def sends_to_page(text: str, cited: Cited) -> bool:
    """Tell "see page 16" and "(p. 16)" from a page that a bibliography gives, or a footer."""
    is_bracketed = _PAGE_IN_BRACKETS.match(text, max(cited.start - 1, 0))
    return bool(is_bracketed or _TO_PAGE.search(_before(text, cited)))


def is_stale(text: str, cited: Cited, resolver: Resolver) -> bool:
    """Tell whether words that lead nowhere were surely meant to lead somewhere."""
    first = cited.path[0]
    is_foreign_sign = text[cited.start] == "§" and not resolver.outline.has_section_signs
    if cited.is_doubtful or is_foreign_sign:
        return False
    if first.family == "page":
        return sends_to_page(text, cited) and resolver.has_pages
    if first.family in PARTS or first.is_relative:
        home = resolver.outline.home(cited.start)
        return bool(home and home.family == "clause" and first.family != "point")
    if cited.name or has_cue(text, cited):
        return True
    if fills_cell(text, cited.start, cited.end) or _NAME_BEFORE.search(_before(text, cited)):
        return False
    # A manual that numbers its headings 一、 has no 第11章 to lose.
    families = resolver.families if text[cited.start].isascii() else resolver.named_families
    return first.family in families or first.family in APPENDICES or "." in first.number


def fills_cell(text: str, start: int, end: int) -> bool:
    return text.startswith(" |", end) and text.endswith("| ", 0, start)


def _before(text: str, cited: Cited) -> str:
    return text[max(cited.start - _REACH, 0) : cited.start]
