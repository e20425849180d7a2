"""Make citations. A quote is located in its source, and never generated."""

from collections.abc import Sequence
from dataclasses import replace

from app.answer.reply import Citation
from app.answer.sources import Source
from app.document.canonical import page_range, places_between
from app.document.sentences import Range
from app.store.blocks import get_blocks
from app.store.database import Connection


def cite(source: Source, spans: Sequence[Range]) -> Citation:
    """Quote from the first of the spans to the last, or with none the whole chunk."""
    spans = spans or [source.whole]
    start, end = min(start for start, _ in spans), max(end for _, end in spans)
    return Citation(source.number, source.chunk, source.text(start, end), start, end)


async def with_pages(connection: Connection, citation: Citation) -> Citation:
    """Return the citation with its quote's own pages, since its chunk may span more."""
    chunk, span = citation.chunk, (citation.quote_start, citation.quote_end)
    if chunk.page_start is None:
        return citation
    blocks = await get_blocks(connection, chunk.revision_id, *span)
    first, last = page_range(places_between(blocks, *span))
    return replace(
        citation, quote_page_start=first or chunk.page_start, quote_page_end=last or chunk.page_end
    )
