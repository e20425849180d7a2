"""A case, and the sources that it is judged against, cut from a file as indexing would."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from uuid import UUID, uuid4

from app.answer.sources import Source
from app.document.canonical import Canonical, LaidBlock, blocks_between
from app.document.chunker import ChunkSettings, chunk_document
from app.document.serialiser import lay_out
from app.document.tree import build_tree
from app.formats import source as files
from app.formats.registry import choose_format
from app.search.results import Hit
from app.store.chunks import StoredChunk

# About what an answer's source holds, once neighbouring hits are joined.
JOINED = ChunkSettings(size=1600, maximum=2400, overlap=0)
NEIGHBOURS = 2  # on either side

_cut: dict[UUID, list[Source]] = defaultdict(list)  # every file's sources


@dataclass(frozen=True)
class Case:
    group: str
    source: Source
    true: str
    false: dict[str, str] = field(default_factory=dict)  # by the kind of mutation
    question: str = ""

    @property
    def half(self) -> str:
        """Cases from one section fall in the same half."""
        chunk = self.source.chunk
        is_odd = zlib.crc32(f"{chunk.filename} {chunk.node_path}".encode()) >> 8 & 1
        return "test" if is_odd else "tune"

    def among_neighbours(self) -> list[Source]:
        """Return its source with those around it in the file, as a model might be shown them."""
        chunk = self.source.chunk
        near = _cut[chunk.document_id][max(chunk.chunk_index - NEIGHBOURS, 0) :]
        return [replace(s, number=n) for n, s in enumerate(near[: 2 * NEIGHBOURS + 1], start=1)]


@cache
def sources_in(path: Path) -> list[Source]:
    return sources_of(path.name, path.read_bytes())


def source_holding(path: Path, text: str) -> Source | None:
    return next((source for source in sources_in(path) if text in source.chunk.content), None)


def sources_of(name: str, data: bytes) -> list[Source]:
    file = files.Source(name, data)
    reader = import_module(f"app.formats.{choose_format(file).module}")
    canonical = lay_out(reader.read(file).blocks)
    sections, document = build_tree(canonical, name), uuid4()
    chunks = chunk_document(canonical, sections, JOINED)
    for n, chunk in enumerate(chunks):
        section, content = sections[chunk.section], canonical.text[chunk.start : chunk.end]
        stored = StoredChunk(
            *(uuid4(), document, 1, document, name, n, len(chunks), content, chunk.header),
            *(document, section.title, section.path, 1, chunk.start, chunk.end),
            clauses=chunk.clauses,
        )
        blocks = list(_blocks(canonical, chunk.start, chunk.end))
        _cut[document].append(Source(1, Hit(stored, 1, 1, None, None, 0, 0), blocks))
    return _cut[document]


def _blocks(canonical: Canonical, start: int, end: int) -> Iterator[LaidBlock]:
    for block in blocks_between(canonical.blocks, start, end):
        if block.table:
            rows = [row for row in block.table.rows if row.end > start and row.start < end]
            block = replace(block, table=replace(block.table, rows=rows))
        yield block
