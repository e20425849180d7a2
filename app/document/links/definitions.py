"""Defined terms, short names for other texts, and their uses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from app.document.folding import HAN
from app.document.links import chinese_names, english_names
from app.document.links.keys import OWN, SAME, term_key
from app.document.links.model import Link, LinkKind, Target
from app.document.links.names import name_key
from app.document.links.outline import Outline
from app.document.links.ranges import Ranges
from app.document.sentences import sentences

_QUOTED = r"[“\"「]\**(?P<term>[^“”\"「」\n|*]{1,60}?)[,.]?\**[”\"」]"
_BARE = rf"(?P<term>[{HAN}A-Za-z\d]{{2,20}}?)"
_MEANS = r"(?:shall )?(?:means?|ha(?:s|ve) the (?:same )?meaning|refers? to|is defined as)\b"
_IN_BRACKETS = (
    r"[(（](?:以下|下文|下)?(?:均|统一|合并)?(?:简称|统称|合称|(?<=[下文])称)[为作]?[:： ]?"
    r"[“\"「《]?(?P<term>[^“”\"「」《》()（）\n，、；或]{1,30})",
    r"\((?:[^()“\"\n]{0,60}?\b(?:the|this|an?|as|called|hereinafter|collectively|together),? )?"
    rf"(?=[“\"]\**[A-Z]){_QUOTED}(?=\)|,? (?:or|and) )",
)
# Each pattern with a word that all its matches have.
_IN_SENTENCES = (
    ("所称", rf"所称的?[“\"]?{_BARE}[”\"]?(?:[，,]|是指|包括|系指|指|是)"),
    ("指", rf"{_QUOTED}[，,：:]? ?(?:是指|系指|指)"),
    ("是指", rf"(?:^|(?<=[。；\s）)]))(?!.{{0,8}}所称){_BARE}[，：]?是指"),
    *(
        (word, rf"{_QUOTED}(?: \([^()\n]{{1,40}}\))?[:,]? {_MEANS}")
        for word in (" mean", " refer", " is defined")
    ),
    (
        " mean",
        r"^(?:[-*] |[\d.]+ |\(\w+\) )?\**(?P<term>[A-Z][\w-]+(?: [A-Z][\w-]+){0,4})"
        r"\**:? (?:shall mean|means)\b(?! that)",
    ),
)
_BRACKETED = [re.compile(pattern) for pattern in _IN_BRACKETS]
_SENTENCED = [(word, re.compile(pattern, re.MULTILINE)) for word, pattern in _IN_SENTENCES]
_NO_TERM = re.compile(
    r"(?i:this|that|it|which|what|we|us|our|your?)$|[这那此其它也就即均都]|.*[的里]$"
)
_SCOPE = re.compile(r"(?:本(?P<unit>[条章节款])|前.?款)(?:中|规定中?)?$")
_SCOPES = {"章": "chapter", "节": "section"}
_AMENDED = re.compile(r"(?:,? dated [^()\n]{4,120}|,? as amended,?)? ?$")
_REACH = 1000  # characters on each side, in which a definition's sentence lies
_NAME_REACH = 200
_MAX_MEANINGS = 20  # of one term; a text that has more is a list of forms


@dataclass(frozen=True, slots=True)
class Definition:
    target: Target
    scope: tuple[int, int]  # where the term has this meaning
    document: str | None = None  # the name key of the text that it is short for


def definitions(text: str, outline: Outline) -> list[Definition]:
    """Return a text's definitions, in order."""
    found: dict[int, Definition] = {}
    for pattern, match in _matches(text):
        term = match["term"].strip()
        if len(term) > 1 and not _NO_TERM.match(term) and match.start("term") not in found:
            target = Target(LinkKind.TERM, (term_key(term),), term, *_sentence(text, match))
            document = _text_before(text, match.start()) if pattern in _BRACKETED else None
            scope = _scope(text, match.start(), outline)
            found[match.start("term")] = Definition(target, scope, document)
    return [found[start] for start in sorted(found)]


def _matches(text: str) -> Iterator[tuple[re.Pattern[str], re.Match[str]]]:
    """Yield what the patterns match. One for sentences is tried only on lines with its word."""
    yield from ((pattern, match) for pattern in _BRACKETED for match in pattern.finditer(text))
    for word, pattern in _SENTENCED:
        end = 0
        while (at := text.find(word, end)) >= 0:
            start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at) % (len(text) + 1)
            yield from ((pattern, match) for match in pattern.finditer(text, start, end))


def _sentence(text: str, match: re.Match[str]) -> tuple[int, int]:
    at = match.start("term")
    low = max(text.rfind("\n", max(at - _REACH, 0), at) + 1, at - _REACH)
    high = text.find("\n", at, at + _REACH)
    ranges = sentences(text, low, min(at + _REACH, len(text)) if high < 0 else high)
    return next((found for found in ranges if found[1] > at), match.span())


def _text_before(text: str, end: int) -> str | None:
    """Return the name key of the text that is named just before a bracket."""
    if named := chinese_names.name_before(text, end):
        is_sure = text[named[0]] == "《" or named[1].endswith(("法", "法典", "条例"))
        return name_key(named[1]) if is_sure and named[1] not in (OWN, SAME) else None
    before = _AMENDED.sub("", text[max(end - _NAME_REACH, 0) : end], count=1)
    name = english_names.name_before(f"{before} ", len(before) + 1)
    is_own = name and before[: name[0]].lower().endswith("this ")
    return name_key(name[1]) if name and " " in name[1] and not is_own else None


def _scope(text: str, at: int, outline: Outline) -> tuple[int, int]:
    """Return where a definition holds: that of 本章所称 only in its chapter."""
    if limit := _SCOPE.search(text, max(at - len("前两款规定中"), 0), at):
        family = _SCOPES.get(limit["unit"], "clause")
        if division := next((d for d in outline.around(at) if d.family == family), None):
            return division.start, division.end
    return 0, len(text)


def uses(
    text: str, defined: Sequence[Definition], outline: Outline, taken: Ranges
) -> Iterator[Link]:
    """Yield the first use of each term in each clause or section that does not define it."""
    meanings = defaultdict(list)
    for definition in defined:
        meanings[definition.target.label].append(definition)
    seen = {(d.target.label, outline.home(d.target.start)) for d in defined if outline.divisions}
    for match in _any_of(meanings).finditer(text) if meanings else ():
        term, (start, end) = match[1], match.span()
        if (place := (term, outline.home(start))) in seen or taken.touch(start, end):
            continue
        held = [d for d in meanings[term][:_MAX_MEANINGS] if d.scope[0] <= start < d.scope[1]]
        if not held or any(d.target.start <= start < d.target.end for d in held):
            continue
        seen.add(place)
        meant = next((d for d in reversed(held) if d.target.start < start), held[0])
        if meant.document:
            yield Link(LinkKind.DOCUMENT, start, end, (), meant.document)
        else:
            yield Link(LinkKind.TERM, start, end, meant.target.keys, target=meant.target)


def _any_of(terms: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for whole terms, the longest first, grouped by their first letter."""
    groups = defaultdict(list)
    for term in sorted(terms, key=len, reverse=True):
        groups[term[0]].append(re.escape(term[1:]))
    branches = (
        re.escape(first)
        + (r"(?<![A-Za-z\d].)" if first.isascii() else "")
        + f"(?:{'|'.join(rests)})"
        for first, rests in groups.items()
    )
    return re.compile(rf"({'|'.join(branches)})(?:(?<![A-Za-z\d])|s?(?![A-Za-z\d]))")
