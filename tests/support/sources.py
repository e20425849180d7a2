"""An answer's sources, made of Markdown without a server."""

from uuid import uuid4

from app.answer.sources import Source
from app.search.results import Hit
from app.store.chunks import StoredChunk
from tests.support.documents import analysed

DOCUMENT = uuid4()


def hit(content, start=0):
    chunk = StoredChunk(
        chunk_id=uuid4(),
        document_id=DOCUMENT,
        doc_key=1,
        revision_id=DOCUMENT,
        filename="manual.md",
        chunk_index=0,
        total_chunks=1,
        content=content,
        header=None,
        node_id=DOCUMENT,
        node_title="Terms",
        node_path="Terms",
        level=1,
        char_start=start,
        char_end=start + len(content),
    )
    return Hit(chunk, 1, 1, None, None, 0, 0)


def source(markdown, number=1):
    canonical = analysed(markdown).canonical
    return Source(number, hit(canonical.text), canonical.blocks)
