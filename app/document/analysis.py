"""From canonical text to everything that makes it searchable: tree, chunks, postings and links."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import PurePosixPath

from app.document.abbreviations import abbreviation_terms
from app.document.canonical import Canonical
from app.document.chunker import Chunk, ChunkSettings, chunk_document
from app.document.digest import Digest, digest_sections
from app.document.links.finding import find_links
from app.document.links.model import Links
from app.document.postings import NodeTerms, PostingRow, pack_chunks, pack_nodes
from app.document.provisions import provision_terms
from app.document.references import title_references
from app.document.terms import CURRENT, Tokenizer, camel_terms, in_name
from app.document.titles import name_terms, title_terms
from app.document.tree import MAX_TITLE, Section, build_tree

_Study = Callable[[], tuple[list[Digest], Links]]
Meanwhile = Callable[[_Study], AbstractContextManager[_Study]]


@dataclass(frozen=True, slots=True)
class Lengths:
    """Term totals, from which BM25 gets the average lengths in a scope."""

    chunks: int
    titles: int
    summaries: int
    bodies: int


@dataclass(frozen=True, slots=True)
class Analysis:
    canonical: Canonical
    sections: tuple[Section, ...]
    digests: tuple[Digest, ...]
    chunks: tuple[Chunk, ...]
    chunk_postings: list[PostingRow]
    node_postings: list[PostingRow]
    lengths: Lengths
    links: Links


def analyse(
    canonical: Canonical,
    filename: str,
    settings: ChunkSettings,
    tokenizer: Tokenizer,
    written: Mapping[str, Digest],
    title: str | None = None,
    aliases: Sequence[str] = (),
    meanwhile: Meanwhile = nullcontext,
) -> Analysis:
    """Build the tree, the chunks, the summaries and the postings of a text.

    ``written`` holds a chat model's digests by content hash; other sections get extracts.
    ``meanwhile`` may have the extracts and the links made on another core.
    """
    sections = build_tree(canonical, filename)
    # Every chunk is indexed with these names, so a long one would cost its length many times.
    own_title = title[:MAX_TITLE] if title and title != filename else ""
    called = [*filter(None, (filename, own_title, *aliases))]
    with meanwhile(partial(_extracts_and_links, canonical, sections, called)) as result:
        chunks = chunk_document(canonical, sections, settings)
        bodies = [Counter(tokenizer.search_terms(canonical.text[c.start : c.end])) for c in chunks]
        names = "\n".join((PurePosixPath(filename).stem, own_title, *aliases))
        counts = _chunk_terms(canonical, sections, chunks, bodies, names, tokenizer)
        chunk_postings = pack_chunks(counts)
        extracts, links = result()
    digests = tuple(written.get(s.content_hash, extracts[s.ordinal]) for s in sections)
    nodes = _node_terms(sections, digests, chunks, bodies, tokenizer)
    lengths = Lengths(
        chunks=sum(count.total() for count in counts),
        titles=sum(node.title.total() for node in nodes),
        summaries=sum(node.summary.total() for node in nodes),
        bodies=sum(node.body.total() for node in nodes),
    )
    return Analysis(
        canonical, sections, digests, chunks, chunk_postings, pack_nodes(nodes), lengths, links
    )


def _extracts_and_links(
    canonical: Canonical, sections: Sequence[Section], names: Sequence[str]
) -> tuple[list[Digest], Links]:
    return digest_sections(canonical, sections), find_links(canonical, sections, names)


def _chunk_terms(
    canonical: Canonical,
    sections: Sequence[Section],
    chunks: Sequence[Chunk],
    bodies: Sequence[Counter[str]],
    names: str,
    tokenizer: Tokenizer,
) -> list[Counter[str]]:
    """Count each chunk's terms: of its text, its path, its header and its document's names."""
    spaced = names.replace("_", " ")  # ACME_2017_10K is one code, and three words too
    name = set(map(in_name, (*tokenizer.concepts(f"{names} {spaced}"), *camel_terms(names))))
    paths = [
        tokenizer.search_terms(section.path) if section.ordinal else [] for section in sections
    ]
    counts = []
    for chunk, body in zip(chunks, bodies, strict=True):
        count = body.copy()
        count.update(paths[chunk.section])
        count.update(name)
        count.update(tokenizer.search_terms(chunk.header or ""))
        counts.append(count)
    for number, term in chain(
        abbreviation_terms(canonical, chunks, counts, tokenizer),
        provision_terms(canonical, sections, chunks),
        title_terms(canonical, sections, chunks),
        ((0, term) for term in (CURRENT, *name_terms(names, canonical)) if chunks),
    ):
        counts[number][term] += 1
    return counts


def _node_terms(
    sections: Sequence[Section],
    digests: Sequence[Digest],
    chunks: Sequence[Chunk],
    bodies: Sequence[Counter[str]],
    tokenizer: Tokenizer,
) -> list[NodeTerms]:
    nodes = [
        NodeTerms(
            title=Counter(
                [*tokenizer.search_terms(section.title), *title_references(section.title)]
            ),
            summary=Counter(tokenizer.search_terms(" ".join((digest.summary, *digest.keywords)))),
            body=Counter(),
        )
        for section, digest in zip(sections, digests, strict=True)
    ]
    for chunk, body in zip(chunks, bodies, strict=True):
        nodes[chunk.section].body.update(body)
    return nodes
