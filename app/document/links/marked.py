"""The links that the file itself makes: cross-reference fields, hyperlinks and PDF links."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.links.anchors import spot_place
from app.document.links.keys import title_key
from app.document.links.model import Link, LinkKind, Target
from app.document.links.pages import Pages
from app.document.links.resolving import Resolver
from app.document.sentences import Range
from app.document.writer import LaidLink

_IN_MARKDOWN = re.compile(r"(?<!!)\[([^\[\]\n]{1,200})\]\(#([^\s()]{1,200})\)")
_MARKDOWN_ANCHOR = re.compile(r"\{#([^\s{}]{1,200})\}|<\w+ (?:id|name)=[\"']([^\"'\n]{1,200})")
_REPEAT = re.compile(r"-(\d{1,3})$")  # the second "Usage" is #usage-1
_SHOWN = (LinkKind.TABLE, LinkKind.FIGURE, LinkKind.NOTE)
_KINDS = {Kind.TABLE: LinkKind.TABLE, Kind.FIGURE: LinkKind.FIGURE}
_MAX_LABEL = 40
_MAX_NOTE_MARK = len("[100]")


def marked_links(
    canonical: Canonical, resolver: Resolver, pages: Pages
) -> Iterator[tuple[Link, bool]]:
    """Yield each link in order, and whether it names its target, as a point on a page does not."""
    text, blocks = canonical.text, canonical.blocks
    laid = {link for block in blocks for link in block.links}
    if "](#" in text:
        laid.update(LaidLink(unquote(m[2]), *m.span(1)) for m in _IN_MARKDOWN.finditer(text))
    if not laid:
        return
    anchors = {a.name: a.offset for block in reversed(blocks) for a in block.anchors}
    if "](#" in text:
        anchors |= {m[1] or m[2]: m.end() for m in _MARKDOWN_ANCHOR.finditer(text)}
    shown = sorted((t for t in resolver.targets if t.kind in _SHOWN), key=lambda t: t.start)
    targets: dict[str, Target | None] = {}
    for link in sorted(laid, key=lambda link: link.start):
        spot = spot_place(link.anchor)
        if link.anchor not in targets:
            offset = pages.offset_of(spot) if spot else anchors.get(link.anchor)
            is_note = link.end - link.start <= _MAX_NOTE_MARK and text[link.start] in "[⁰¹²³⁴⁵⁶⁷⁸⁹"
            targets[link.anchor] = (
                _by_slug(link.anchor, resolver)
                if offset is None
                else _target_at(canonical, offset, resolver, shown, is_note)
            )
        target = targets[link.anchor]
        words = text[link.start : link.end]
        if (target or not spot) and any(map(str.isalnum, words)):  # not a ↑ or a ¶
            kind, keys = (target.kind, target.keys[:1]) if target else (LinkKind.SECTION, ())
            yield Link(kind, link.start, link.end, keys, target=target), not spot


def merged(worded: Sequence[Link], marked: Sequence[tuple[Link, bool]]) -> Iterator[Link]:
    """Yield one link where both the words and the file make one. Both lists are in order.

    The words say more exactly what is meant, unless the file leads somewhere else altogether.
    """
    used: set[int] = set()
    for link in worded:
        first = bisect_right(marked, link.start, key=lambda pair: pair[0].end)
        last = bisect_right(marked, link.end - 1, key=lambda pair: pair[0].start)
        used.update(range(first, last))
        own, is_exact = marked[first] if last - first == 1 else (link, False)
        is_alone = sum(_range(one) == _range(link) for one in _near(worded, link)) == 1
        if own.target and is_alone and link.target is None:
            yield replace(link, kind=own.kind, document=None, target=own.target)
        elif (
            own.target
            and is_alone
            and is_exact
            and link.target
            and _are_apart(own.target, link.target)
        ):
            yield replace(link, kind=own.kind, keys=own.keys, target=own.target)
        else:
            yield link
    yield from (link for number, (link, _) in enumerate(marked) if number not in used)


def _range(link: Link) -> Range:
    return link.start, link.end


def _near(links: Sequence[Link], link: Link) -> Sequence[Link]:
    count = bisect_right(links, link.start, key=lambda one: one.start)
    return links[max(count - 2, 0) : count]


def _are_apart(one: Target, other: Target) -> bool:
    return one.end <= other.start or other.end <= one.start


def _by_slug(anchor: str, resolver: Resolver) -> Target | None:
    """Return the heading that Markdown gives this anchor."""
    if same := resolver.with_key(title_key(anchor)):
        return same[0]
    repeat = _REPEAT.search(anchor)
    same = resolver.with_key(title_key(anchor[: repeat.start()])) if repeat else ()
    return same[int(repeat[1])] if repeat and int(repeat[1]) < len(same) else None


def _target_at(
    canonical: Canonical, offset: int, resolver: Resolver, shown: Sequence[Target], is_note: bool
) -> Target:
    """Return what starts on the line of an offset, or failing that the line itself."""
    text, blocks = canonical.text, canonical.blocks
    number = max(bisect_right(blocks, offset, key=lambda block: block.start) - 1, 0)
    if number + 1 < len(blocks) and _only_leads_up(text, *blocks[number : number + 2]):
        number, offset = number + 1, blocks[number + 1].start
    block = blocks[number]
    start = max(text.rfind("\n", block.start, offset) + 1, block.start)
    end = block.end if (stop := text.find("\n", offset, block.end)) < 0 else stop
    count = bisect_right(shown, end, key=lambda target: target.start)
    last = shown[count - 1] if count else None
    if last and offset < last.end and (last.kind is not LinkKind.NOTE or last.start >= start):
        return last
    around = resolver.outline.around(max(end - 1, start))
    if around and around[0].start >= start and not (is_note and not around[0].line.is_heading):
        return around[0].target
    if not is_note and (part := resolver.part_at(start, end)):
        return part
    if block.kind in _KINDS:
        start, end = block.start, block.end
    kind = LinkKind.NOTE if is_note else _KINDS.get(block.kind, LinkKind.SECTION)
    return Target(kind, (), text[start : min(end, start + _MAX_LABEL)].strip(), start, end)


def _only_leads_up(text: str, block: LaidBlock, following: LaidBlock) -> bool:
    """Tell a bare anchor, or a line in capitals above a heading, from what a link is meant for."""
    words = text[block.start : block.end] if block.kind is Kind.PARAGRAPH else ""
    is_anchor = words.startswith("<a ") and words.endswith("></a>")
    return is_anchor or (words.isupper() and following.kind is Kind.HEADING)
