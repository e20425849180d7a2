"""Turn a document's citations into links: to itself, to another text, or to nowhere."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from app.document.links.keys import (
    APPENDICES,
    OWN,
    PARTS,
    SAME,
    Cited,
    kind_of,
    path_keys,
    title_key,
)
from app.document.links.model import Link, LinkKind, Target
from app.document.links.names import CHINESE_KINDS, ENGLISH_KINDS, name_key
from app.document.links.resolving import Resolver

# Words that show a number to be a citation, where the document has no numbers of its sort.
_CUE_BEFORE = re.compile(
    r"(?:[见見照据按如合反和及、]|上述|参考|参阅|\b(?i:see|also|under|per|in|to|on|at|of|by|with|from)\s)"
    r"[\s(（]*$"
)
_CUE_AFTER = re.compile(r"\s*(?:的?[规约]定|所[述示列]|above|below)")
_TO_PAGE = re.compile(r"(?:[见見]|参[考阅照]|\b(?i:see|also|to|on|from|and)\s|\()$")
_DIVISION_BEFORE = re.compile("(?:[章节]|部分) ?$")
_CUE_REACH = 16
_MAX_REMEMBERED = 20
_STATUTE = re.compile(r"(?:法典?|条例|act|code|regulations?|directive|law)$")
_SORT = re.compile(rf"(?:the )?(?:{CHINESE_KINDS}|{ENGLISH_KINDS})", re.IGNORECASE)


def cited_links(
    text: str,
    citations: Iterable[Cited],
    resolver: Resolver,
    names: Sequence[str],
    short_names: Mapping[str, str],
) -> Iterator[Link]:
    """Yield the links of citations, which come in reading order."""
    whole = Target(LinkKind.DOCUMENT, (), names[0] if names else "", 0, len(text))
    named: deque[str] = deque(maxlen=_MAX_REMEMBERED)  # the texts that were last named
    owners: dict[str, str] = {}  # the text in which each number was last cited
    short_names = {name_key(short): full for short, full in short_names.items()}
    excerpt = _excerpt(resolver) if names else None
    for cited in citations:
        keys = path_keys(cited.path)
        link = Link(kind_of(cited.path), cited.start, cited.end, keys)
        name, inside = cited.name, None
        if not cited.path and _DIVISION_BEFORE.search(text, max(cited.start - 2, 0), cited.start):
            continue  # the title in 第五章《采购需求》
        if name and name not in (OWN, SAME):
            name, inside = _meaning(name, cited.start, resolver, names, short_names)
        if name == SAME:
            name = _named_before(text[cited.start : cited.end], named)
        if name and name != OWN:
            named.append(name)
            owners.update(dict.fromkeys(keys[-1:], name))
            yield replace(link, document=name)
        elif not cited.path:
            if target := inside or (whole if name_key(cited.name or "") in names else None):
                yield replace(link, kind=target.kind, keys=target.keys[:1], target=target)
        elif target := _target(text, cited, resolver, inside):
            yield replace(link, kind=target.kind, keys=keys or _keys_of(target), target=target)
        elif not name and keys and keys[-1] in owners:
            yield replace(link, document=owners[keys[-1]])
        elif excerpt and _is_outside(cited, excerpt):
            yield replace(link, document=_statute_name(names))
        elif _is_surely_citation(text, cited, resolver):
            yield link


def _meaning(
    name: str, at: int, resolver: Resolver, names: Sequence[str], short_names: Mapping[str, str]
) -> tuple[str, Target | None]:
    """Return the key of the text that a name means, or OWN; and the section, if it names one."""
    key = name_key(name)
    key = short_names.get(key, key)
    if key in names:
        return OWN, None
    is_statute = _STATUTE.search(key)
    if section := None if is_statute else resolver.find([title_key(name)], at):
        return OWN, section
    # 租赁合同 is short for 房屋租赁合同, but 合同法 is another law than 劳动合同法.
    if not is_statute and any(own.endswith(key) for own in names):
        return OWN, None
    if _SORT.fullmatch(name) and key == name_key(name):
        return SAME if is_statute else OWN, None
    return key, None


def _named_before(words: str, named: Sequence[str]) -> str | None:
    """Return the text that "the Act" or 该法 means: the last one named, of that sort."""
    sort = _STATUTE.search(name_key(words))
    alike = (name for name in reversed(named) if not sort or name.endswith(sort[0]))
    return next(alike, sort[0] if sort else None)


def _target(text: str, cited: Cited, resolver: Resolver, inside: Target | None) -> Target | None:
    first, at = cited.path[0], cited.start
    if first.family == "page" and not _sends_to_page(text, cited):
        return None
    if cited.name and not inside and not first.is_relative:
        at = _outside_appendix(text, cited, resolver)
    is_cued = bool(cited.name) or _has_cue(text, cited)
    return resolver.follow(cited.path, at, inside, loosely=is_cued and not cited.is_doubtful)


def _outside_appendix(text: str, cited: Cited, resolver: Resolver) -> int:
    """Return the offset to look from: in an annex, "of the Agreement" means the main text."""
    annex = next((d for d in resolver.outline.around(cited.start) if d.family in APPENDICES), None)
    sort = _SORT.search(text, cited.start, cited.end)
    if not annex or not sort:
        return cited.start
    heading = " ".join(line.text for line in annex.body[:2] if not line.text.endswith(("。", ".")))
    return cited.start if sort[0].lower().removeprefix("the ") in heading.lower() else 0


def _has_cue(text: str, cited: Cited) -> bool:
    before = _CUE_BEFORE.search(text, max(cited.start - _CUE_REACH, 0), cited.start)
    return bool(before or _CUE_AFTER.match(text, cited.end))


def _sends_to_page(text: str, cited: Cited) -> bool:
    """Tell "see page 16" from a page that a bibliography gives, or a footer."""
    return bool(_TO_PAGE.search(text, max(cited.start - _CUE_REACH, 0), cited.start))


def _is_surely_citation(text: str, cited: Cited, resolver: Resolver) -> bool:
    """Tell a stale number from words that only look like one: 第一条记录, "the first part"."""
    first = cited.path[0]
    if cited.is_doubtful:
        return False
    if first.family == "page":
        return _sends_to_page(text, cited) and resolver.has_pages
    if first.family in PARTS or first.is_relative:
        home = resolver.outline.home(cited.start)
        return bool(home and home.family == "clause" and first.family != "point")
    if (
        cited.name
        or first.family in resolver.families
        or "." in first.number
        or first.family in APPENDICES
    ):
        return True
    return _has_cue(text, cited)


def _keys_of(target: Target) -> tuple[str, ...]:
    """Return the keys that citing a target by its number would give."""
    pieces = target.keys[0].split("/") if target.keys else []
    return tuple("/".join(pieces[:count]) for count in range(len(pieces), 0, -1))


def _excerpt(resolver: Resolver) -> range | None:
    """Return the clauses that a document has, if it is one volume of a longer text."""
    steps = (d.line.step for d in resolver.outline.divisions if d.line.is_named)
    numbers = [int(s.number) for s in steps if s and s.family == "clause" and s.number.isdecimal()]
    return range(min(numbers), max(numbers) + 1) if numbers and min(numbers) > 1 else None


def _is_outside(cited: Cited, clauses: range) -> bool:
    first = cited.path[0]
    return first.family == "part" or (
        first.family == "clause" and first.number.isdecimal() and int(first.number) not in clauses
    )


def _statute_name(names: Sequence[str]) -> str:
    return next((name for name in names if _STATUTE.search(name)), names[-1])
