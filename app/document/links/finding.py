"""Find a document's targets and links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from app.document.blocks import Kind
from app.document.canonical import Canonical
from app.document.links.captions import captioned
from app.document.links.chinese_names import titles
from app.document.links.citing import cited_links
from app.document.links.cues import fills_cell
from app.document.links.definitions import definitions, uses
from app.document.links.lines import Line, contents_entries, read_lines
from app.document.links.marked import marked_links, merged
from app.document.links.mentions import citations
from app.document.links.model import Link, Links
from app.document.links.names import own_names
from app.document.links.notes import notes
from app.document.links.outline import read_outline
from app.document.links.pages import Pages
from app.document.links.quoted import named_lines, quoted_links
from app.document.links.ranges import Ranges
from app.document.links.resolving import Resolver
from app.document.links.texts import Texts
from app.document.sentences import Range
from app.document.tree import Section

_MAX_PROSE_ROWS = 500
_ADDRESS = re.compile(r"://[!-'*-{}~]+")


def find_links(canonical: Canonical, sections: Sequence[Section], names: Sequence[str]) -> Links:
    """Return what can be cited in a document, and what it cites.

    ``names`` are its file's name, its own title and its aliases.
    """
    text, own = canonical.text, own_names(canonical, names)
    all_lines = read_lines(canonical)
    entries = contents_entries(text, all_lines)
    lines = [line for line in all_lines if line.start not in entries]
    silent = list(_silent(canonical, all_lines, entries))
    titled = {title.name for title in titles(text) if title.name}

    outline, pages = read_outline(lines, sections), Pages(canonical.blocks)
    defined = definitions(text, outline)
    footnotes, note_marks = notes(canonical, lines, pages)
    others = (
        *captioned(canonical.blocks, lines),
        *footnotes,
        *named_lines(lines, titled),
        *(one.target for one in defined),
    )
    resolver = Resolver(outline, others, pages)

    short_names = {one.target.label: one.document for one in defined if one.document}
    known = {*short_names, *(title.removeprefix("中华人民共和国") for title in titled)}
    is_silent = Ranges(silent).touch
    is_data = Ranges(_large_tables(canonical)).touch

    def is_no_citation(start: int, end: int) -> bool:
        return (fills_cell(text, start, end) and is_data(start, end)) or is_silent(start, start + 1)

    cited = citations(text, known, is_no_citation)
    texts = Texts(text, resolver, own, short_names, titled)
    links = list(cited_links(text, cited, resolver, texts))
    quoted = list(quoted_links(text, resolver, texts, links))
    is_taken = Ranges([*silent, *map(_range, links)]).touch
    links += (x for x in (*note_marks, *quoted) if not is_taken(*_range(x)))
    marked = marked_links(canonical, resolver, pages)
    heard = [(link, is_exact) for link, is_exact in marked if not is_silent(*_range(link))]
    links = list(_without_echoes(merged(sorted(links, key=_range), heard)))
    terms = [one for one in defined if one.document not in own]
    links += uses(text, terms, outline, Ranges([*silent, *map(_range, links)]))

    targets = {id(t): t for t in (*resolver.targets, *(link.target for link in links)) if t}
    return Links(
        tuple(sorted(targets.values(), key=lambda t: (t.start, -t.end, t.depth))),
        tuple(sorted(links, key=lambda link: link.start)),
        own,
    )


def _without_echoes(links: Iterable[Link]) -> Iterator[Link]:
    """Make one link of a number and the title just after it: Item 1A, "Risk Factors"."""
    kept: list[Link] = []
    for link in sorted(links, key=_range):
        last = kept[-1] if kept else None
        is_beside = last and 0 <= link.start - last.end <= len(", ")
        if last and is_beside and link.target and link.target is last.target:
            kept[-1] = replace(last, end=link.end)
        else:
            kept.append(link)
    yield from kept


def _range(link: Link) -> Range:
    return link.start, link.end


def _large_tables(canonical: Canonical) -> Iterator[Range]:
    """Yield the tables of data, in which a cell that says "Item 12" holds a value."""
    tables = (block for block in canonical.blocks if block.table)
    return ((b.start, b.end) for b in tables if b.table and b.table.row_count > _MAX_PROSE_ROWS)


def _silent(canonical: Canonical, lines: Sequence[Line], entries: set[int]) -> Iterator[Range]:
    """Yield what cites nothing: headings, contents, a line's own number, code and addresses."""
    for line in lines:
        if line.is_heading or line.start in entries:
            yield line.start, line.end
        elif line.step:
            yield line.start, line.start + len(line.label)
    yield from ((block.start, block.end) for block in canonical.blocks if block.kind is Kind.CODE)
    yield from (address.span() for address in _ADDRESS.finditer(canonical.text))
