"""The section tree that a document's headings imply."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from app.document.blocks import Kind
from app.document.canonical import Canonical
from app.document.hashing import text_hash

PATH_SEPARATOR = " > "
MAX_DEPTH = 12  # deeper headings become siblings, which keeps paths and JSON nesting bounded
MAX_TITLE = 300  # the rest of a longer heading is still read, as the section's text


@dataclass(frozen=True, slots=True)
class Section:
    """A node. Sections are kept in reading order, so a subtree is a run of ordinals."""

    ordinal: int
    parent: int | None
    level: int
    sibling_index: int
    title: str
    path: str
    last_descendant: int
    start: int  # of the heading
    body_start: int
    body_end: int  # of the section's own text, before its first subsection
    end: int  # of its last descendant
    page_start: int | None
    page_end: int | None
    body_blocks: range
    body_hash: str  # of its own text
    content_hash: str  # of its title, text and descendants


def build_tree(canonical: Canonical, root_title: str) -> tuple[Section, ...]:
    text, blocks = canonical.text, canonical.blocks
    heads = [-1, *(i for i, block in enumerate(blocks) if block.kind is Kind.HEADING)]
    stops = [*heads[1:], len(blocks)]
    titles = [root_title, *(blocks[i].title[:MAX_TITLE] for i in heads[1:])]
    parents = _parents([blocks[i].level for i in heads[1:]])
    last = list(range(len(heads)))
    pages = [
        {at.place.page for block in blocks[max(head, 0) : stop] for at in block.origins}
        for head, stop in zip(heads, stops, strict=True)
    ]
    for ordinal in range(len(heads) - 1, 0, -1):
        parent = parents[ordinal] or 0
        last[parent] = max(last[parent], last[ordinal])
        pages[parent] |= pages[ordinal]

    sections: list[Section] = []
    children: Counter[int | None] = Counter()
    for ordinal, (head, stop) in enumerate(zip(heads, stops, strict=True)):
        above = sections[parents[ordinal] or 0] if ordinal else None
        overlong = ordinal > 0 and len(blocks[head].title) > MAX_TITLE
        body = range(head if overlong else head + 1, stop)
        start = blocks[head].start if ordinal else 0
        body_end = blocks[stop - 1].end if stop else 0
        body_start = blocks[body[0]].start if body else body_end
        end = blocks[stops[last[ordinal]] - 1].end if ordinal else len(text)
        known_pages = [page for page in pages[ordinal] if page is not None]
        prefix = above.path + PATH_SEPARATOR if above and above.level else ""
        sections.append(
            Section(
                ordinal=ordinal,
                parent=parents[ordinal],
                level=above.level + 1 if above else 0,
                sibling_index=children[parents[ordinal]],
                title=titles[ordinal],
                path=prefix + titles[ordinal],
                last_descendant=last[ordinal],
                start=start,
                body_start=body_start,
                body_end=body_end,
                end=end,
                page_start=min(known_pages, default=None),
                page_end=max(known_pages, default=None),
                body_blocks=body,
                body_hash=text_hash(text[body_start:body_end]),
                content_hash=text_hash(titles[ordinal], text[body_start:end]),
            )
        )
        children[parents[ordinal]] += 1
    return tuple(sections)


def _parents(levels: Sequence[int]) -> list[int | None]:
    """Return the parent of each heading, the root first: the nearest earlier of a lower level."""
    parents: list[int | None] = [None]
    open_headings: list[tuple[int, int]] = []
    for ordinal, level in enumerate(levels, start=1):
        while open_headings and (open_headings[-1][1] >= level or len(open_headings) >= MAX_DEPTH):
            open_headings.pop()
        parents.append(open_headings[-1][0] if open_headings else 0)
        open_headings.append((ordinal, level))
    return parents
