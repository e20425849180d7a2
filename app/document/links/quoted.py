"""References to a section by its title: see "Liquidity and Capital Resources", 见“欠费说明”."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from app.document.blocks import Kind
from app.document.links.keys import OWN, SAME, title_key
from app.document.links.lines import Line
from app.document.links.model import Link, LinkKind, Target
from app.document.links.names import ENGLISH_KINDS, FILINGS
from app.document.links.outline import GLOSS
from app.document.links.resolving import Resolver
from app.document.links.texts import Texts

_QUOTED = re.compile(r"[“\"「【]([^\s“”\"「」【】|][^“”\"「」【】\n|]{1,150})[”\"」】]")
_CUE_BEFORE = re.compile(
    r"(?:[见見]|参[考阅照]|按照|根据|章节|\b(?i:see|refer|under|sections?|chapter|caption|heading"
    r"|(?:en)?titled|(?:described|discussed|included|forth|explained|found|detail) in"
    r"|(?:item|note) \d+\w?)\b)[^.。；;\n]*$"
)
_CUE_AFTER = re.compile(r" ?(?:一[节章]|章节|小节|部分|(?:section|chapter|above|below|on page)\b)")
_SURELY_SECTION = re.compile(r" ?(?:一[节章]|章节|小节)")
# With no quotation marks, a title is all that stands between "see" and the end of the phrase.
_WORDS = (
    r"(?:also )?(?:the )?([A-Z][^.,;:()“\"\n|]{3,80}?)"
    r"(?=[.,;:)\n]| (?:section|chapter|above|below|on page|for)\b| \|)"
)
_UNQUOTED = (
    re.compile(rf"ee (?<=\b[Ss]ee ){_WORDS}"),  # a pattern that starts with a word is the fastest
    re.compile(f"efer to {_WORDS}"),
    re.compile(
        r"见(?<![意常看听遇预罕少]见)([^\s，。；：、（）()“《|]{3,30}?)"
        r"(?=[，。；）)\n]|一[节章]|章节| \|)"
    ),
)
_SECTION_BEFORE = re.compile(r"(?i)(?:sections?|chapter|captions?|headings?|titled|see|见),? ?$")
_TEXT_AFTER = re.compile(
    r"(?: section| chapter)?(?: contained| included| set forth)? (?:in|of) (?:the|our) (?:[a-z]+ )?"
    rf"((?:[A-Z][\w’'-]* ){{1,6}}(?:{ENGLISH_KINDS}|{FILINGS}))\b"
)
_TEXT_BEFORE = re.compile("《([^《》]+)》(?:中的|[的中])? ?$")
_FORM = re.compile("[函书表单]$|证明$|声明$")
_PATH = re.compile(r" ?[—–>] ?| - ")
_CUE_REACH = 70
_MAX_APART = 150  # characters between a title and the number that says where it is
_MAX_FORM_TITLE = 30
_MIN_TITLE = len("title:") + 2


def named_lines(lines: Sequence[Line], titles: Iterable[str]) -> Iterator[Target]:
    """Yield the lines that are only a title which the text cites, as that of a form in a tender."""
    wanted = {title_key(title) for title in titles if _FORM.search(title)}
    for line in lines if wanted else ():
        is_bare = line.block.kind is Kind.PARAGRAPH and not line.step and "《" not in line.text
        if is_bare and line.end - line.start <= _MAX_FORM_TITLE:
            key = title_key(GLOSS.sub("", line.text))
            if key in wanted and line.text[-1] not in "；。：、":
                yield Target(LinkKind.SECTION, (key,), line.text, line.start, line.end)


def quoted_links(
    text: str, resolver: Resolver, texts: Texts, numbered: Sequence[Link]
) -> Iterator[Link]:
    """Yield the links of titles that a section has. Other quoted words are only that.

    ``numbered`` are the links so far, in order. A title is looked for first in where those near it
    lead, as in: Note 6, under the caption "Legal Proceedings".
    """
    for match in _QUOTED.finditer(text):
        start, end = match.span()
        before = text[max(start - _CUE_REACH, 0) : start]
        if _CUE_AFTER.match(text, end) or _CUE_BEFORE.search(before):
            link = _link(match[1], start, end, resolver, numbered)
            named = _TEXT_AFTER.match(text, end) or _TEXT_BEFORE.search(before)
            other, _ = texts.meaning(named[1], start) if named else (OWN, None)
            if other not in (OWN, SAME):
                if (
                    link.target
                    or _SECTION_BEFORE.search(before)
                    or _SURELY_SECTION.match(text, end)
                ):
                    yield Link(LinkKind.SECTION, start, end, link.keys, other)
            elif link.target or _SURELY_SECTION.match(text, end):
                yield link
    for match in (match for pattern in _UNQUOTED for match in pattern.finditer(text)):
        if (link := _link(match[1], *match.span(1), resolver, numbered)).target:
            yield link


def _link(title: str, start: int, end: int, resolver: Resolver, numbered: Sequence[Link]) -> Link:
    """Try the whole title, and then the last part of a path: "Risk Factors—Competition"."""
    keys = dict.fromkeys(map(title_key, (title, _PATH.split(title)[-1])))
    telling = [key for key in keys if len(key) >= _MIN_TITLE]
    count = bisect_left(numbered, start, key=lambda link: link.start)
    beside = numbered[max(count - 1, 0) : count + 1]
    near = (x.target for x in beside if x.target and abs(x.start - start) <= _MAX_APART)
    found = (resolver.find(telling, start, inside) for inside in (*near, None))
    target = next(filter(None, found), None)
    return Link(target.kind if target else LinkKind.SECTION, start, end, (*keys,), target=target)
