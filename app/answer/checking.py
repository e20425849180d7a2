"""Check a draft against its sources, and give each citation its quote and pages."""

from collections.abc import Sequence
from dataclasses import replace

from app.answer.drafting import Draft
from app.answer.grounding import Grounder
from app.answer.reply import Answer, Citation, Unsupported
from app.document.canonical import page_range, places_between
from app.errors import Notice
from app.search.results import Hit
from app.store.blocks import get_blocks
from app.store.database import Connection, Database
from mulu.types import AnswerMode


async def check_draft(
    database: Database, grounder: Grounder, draft: Draft, sources: Sequence[Hit]
) -> Answer:
    """Return the finished answer. Only what a chat model wrote from sources needs grounding."""
    citations, notices = draft.citations, list(draft.notices)
    unsupported: Sequence[Unsupported] = ()
    if draft.mode is AnswerMode.RAG and not draft.declined:
        citations, unsupported = await grounder.check(draft.text, sources)
        for sentence in unsupported:
            message = f"The sources do not support this sentence: {sentence.text}"
            notices.append(Notice("unsupported_sentence", message))
        if draft.text and not citations:
            notices.append(Notice("no_citations", "The answer cites no source."))
    async with database.connection() as connection:
        paged = [await with_pages(connection, citation) for citation in citations]
    return Answer(
        draft.text, draft.mode, tuple(paged), tuple(unsupported), draft.meter.usage, tuple(notices)
    )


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
