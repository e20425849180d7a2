"""Turn a document's citations into links: to itself, to another text, or to nowhere."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from app.document.links.cues import has_cue, is_stale, sends_to_page
from app.document.links.keys import APPENDICES, Cited, kind_of, path_keys
from app.document.links.model import Link, LinkKind, Target
from app.document.links.names import name_key
from app.document.links.resolving import Resolver
from app.document.links.texts import SORT, Texts

_DIVISION_BEFORE = re.compile("(?:[章节]|部分) ?$")


def cited_links(
    text: str, citations: Iterable[Cited], resolver: Resolver, texts: Texts
) -> Iterator[Link]:
    """Yield the links of citations, which come in reading order."""
    whole = Target(LinkKind.DOCUMENT, (), texts.own[0] if texts.own else "", 0, len(text))
    owners: dict[str, str] = {}  # the other text in which each number was last cited
    excerpt = _excerpt(resolver) if texts.own else None
    for cited in citations:
        if not cited.path and _DIVISION_BEFORE.search(text, max(cited.start - 2, 0), cited.start):
            continue  # the title in 第五章《采购需求》
        keys = path_keys(cited.path)
        link = Link(kind_of(cited.path), cited.start, cited.end, keys)
        other, section = texts.meant_by(cited)
        if other:
            owners.update(dict.fromkeys(keys[-1:], other))
            yield replace(link, document=other)
        elif not cited.path:
            if target := section or (whole if name_key(cited.name or "") in texts.own else None):
                yield replace(link, kind=target.kind, keys=target.keys[:1], target=target)
        elif target := _target(text, cited, resolver, section):
            if cited.path[-1].family != "page" or not target.start <= cited.start < target.end:
                yield replace(link, kind=target.kind, keys=keys or _keys_of(target), target=target)
        elif other := _other_text(cited, keys, section, owners):
            yield replace(link, document=other)
        elif excerpt and _is_outside(cited, excerpt):
            yield replace(link, document=texts.statute)
        elif is_stale(text, cited, resolver):
            yield link


def _target(text: str, cited: Cited, resolver: Resolver, inside: Target | None) -> Target | None:
    first, at = cited.path[0], cited.start
    if first.family == "page" and not sends_to_page(text, cited):
        return None
    if cited.name and not inside and not first.is_relative:
        at = _outside_appendix(text, cited, resolver)
    is_cued = bool(cited.name) or has_cue(text, cited)
    return resolver.follow(cited.path, at, inside, loosely=is_cued and not cited.is_doubtful)


def _outside_appendix(text: str, cited: Cited, resolver: Resolver) -> int:
    """Return the offset to look from: in an annex, "of the Agreement" means the main text."""
    annex = next((d for d in resolver.outline.around(cited.start) if d.family in APPENDICES), None)
    sort = SORT.search(text, cited.start, cited.end)
    if not annex or not sort:
        return cited.start
    heading = " ".join(line.text for line in annex.body[:2] if not line.text.endswith(("。", ".")))
    return cited.start if sort[0].lower().removeprefix("the ") in heading.lower() else 0


def _other_text(
    cited: Cited, keys: tuple[str, ...], section: Target | None, owners: dict[str, str]
) -> str | None:
    """Return the text that has a number which this one lacks, if anything says so.

    A section headed "Escrow Agreement" may only be about that agreement.
    """
    if section and cited.name and SORT.search(cited.name):
        return name_key(cited.name)
    return owners.get(keys[-1]) if keys and not cited.name else None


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
