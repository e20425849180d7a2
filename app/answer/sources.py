"""The sources of an answer: each hit with its number, and with the structure of its text."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from app.document.blocks import Kind
from app.document.canonical import LaidBlock
from app.document.sentences import Range
from app.document.statements import Statement, statements
from app.document.struck import in_force, marked, struck_ranges, with_bare_labels
from app.search.results import Hit
from app.store.blocks import get_structure
from app.store.chunks import StoredChunk
from app.store.database import Database


@dataclass(frozen=True, eq=False)
class Source:
    """A chunk that an answer may cite. Its offsets are those of the document's canonical text."""

    number: int  # as in the marker [n]
    hit: Hit
    blocks: Sequence[LaidBlock]  # those that the chunk overlaps, tables with its rows only
    metadata: str = ""  # of its document, as a chat model was shown it
    reads_struck: bool = False  # whether its statements keep their struck words

    @property
    def chunk(self) -> StoredChunk:
        return self.hit.chunk

    @property
    def whole(self) -> Range:
        return self.chunk.char_start, self.chunk.char_end

    @cached_property
    def statements(self) -> list[Statement]:
        text, offset = self.chunk.content, self.chunk.char_start
        return list(statements(text, self.blocks, offset, with_struck=self.reads_struck))

    @cached_property
    def struck(self) -> list[Range]:
        return struck_ranges(self.blocks, *self.whole)

    def in_force(self, start: int, end: int) -> str:
        """Return the text of a range without what is struck, or else with that marked."""
        text, start = self.text(start, end), max(start, self.chunk.char_start)
        if self.reads_struck:
            return marked(text, self.blocks, start)
        return in_force(text, self._left_out, start)

    @cached_property
    def _left_out(self) -> list[Range]:
        return with_bare_labels(self.chunk.content, self.struck, self.chunk.char_start)

    def text(self, start: int, end: int) -> str:
        """Return as much of a range as lies in the chunk."""
        offset = self.chunk.char_start
        return self.chunk.content[max(start - offset, 0) : max(end - offset, 0)]


def text_of(hit: Hit) -> str:
    """Return a hit's text with the labels that say what it is about."""
    chunk = hit.chunk
    labels = (chunk.filename.replace("_", " "), chunk.node_path, chunk.header or "")
    return "\n".join((*labels, chunk.content))


async def load_sources(
    database: Database,
    hits: Sequence[Hit],
    *,
    only: Container[int] | None = None,
    metadata: Mapping[UUID, str] | None = None,
) -> list[Source]:
    """Number the hits, and read the blocks of all or of ``only`` some of the numbers.

    Any other counts as a paragraph, as does one whose revision was replaced meanwhile.
    """
    sources = []
    async with database.connection() as connection:
        for number, hit in enumerate(hits, start=1):
            chunk, blocks = hit.chunk, tuple[LaidBlock, ...]()
            span = chunk.char_start, chunk.char_end
            if only is None or number in only:
                blocks = await get_structure(connection, chunk.revision_id, *span)
            shown = (metadata or {}).get(chunk.document_id, "")
            sources.append(
                Source(number, hit, blocks or (LaidBlock(Kind.PARAGRAPH, *span),), shown)
            )
    return sources
