"""Find a document's targets and links."""

import re
from collections.abc import Iterator, Sequence

from app.document.blocks import Kind
from app.document.canonical import Canonical
from app.document.links.captions import captioned
from app.document.links.chinese_names import titles
from app.document.links.citing import cited_links
from app.document.links.definitions import definitions, uses
from app.document.links.lines import Line, contents_entries, read_lines
from app.document.links.mentions import citations
from app.document.links.model import Link, Links
from app.document.links.names import name_key, own_names
from app.document.links.outline import read_outline
from app.document.links.ranges import Ranges
from app.document.links.resolving import Resolver
from app.document.sentences import Range
from app.document.tree import Section

_ADDRESS = re.compile(r"://[!-'*-{}~]+")


def find_links(canonical: Canonical, sections: Sequence[Section], names: Sequence[str]) -> Links:
    """Return what can be cited in a document, and what it cites.

    ``names`` are its file's name, its own title and its aliases.
    """
    text, own = canonical.text, own_names(canonical, names)
    all_lines = read_lines(canonical)
    entries = contents_entries(text, all_lines)
    lines = [line for line in all_lines if line.start not in entries]
    outline = read_outline(lines, sections)
    defined = definitions(text, outline)
    resolver = Resolver(
        outline, [*captioned(canonical.blocks, lines), *(one.target for one in defined)]
    )
    silent = list(_silent(canonical, all_lines, entries))
    is_silent = Ranges(silent).touch

    short_names = {name_key(one.target.label): one.document for one in defined if one.document}
    known = {one.target.label for one in defined if one.document}
    known.update(title.name.removeprefix("中华人民共和国") for title in titles(text) if title.name)
    cited = (one for one in citations(text, known) if not is_silent(one.start, one.start + 1))
    links = list(cited_links(text, cited, resolver, own, short_names))
    links += uses(text, defined, outline, Ranges([*silent, *map(_range, links)]))

    targets = {id(t): t for t in (*resolver.targets, *(link.target for link in links)) if t}
    return Links(
        tuple(sorted(targets.values(), key=lambda t: (t.start, -t.end, t.depth))),
        tuple(sorted(links, key=lambda link: link.start)),
        own,
    )


def _range(link: Link) -> Range:
    return link.start, link.end


def _silent(canonical: Canonical, lines: Sequence[Line], entries: set[int]) -> Iterator[Range]:
    """Yield what cites nothing: headings, contents, a line's own number, code and addresses."""
    for line in lines:
        if line.is_heading or line.start in entries:
            yield line.start, line.end
        elif line.step:
            yield line.start, line.start + len(line.label)
    yield from ((block.start, block.end) for block in canonical.blocks if block.kind is Kind.CODE)
    yield from (address.span() for address in _ADDRESS.finditer(canonical.text))
