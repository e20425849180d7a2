"""Check a draft against its sources, and give each citation its quote and pages."""

from collections.abc import Sequence

from app.answer.citing import with_pages
from app.answer.claims import check_claims
from app.answer.context import Context
from app.answer.drafting import Draft
from app.answer.markers import MARKER
from app.answer.matching import Matcher
from app.answer.reply import Answer, Unsupported
from app.answer.sources import load_sources
from app.errors import Notice
from app.store.database import Database
from mulu.types import AnswerMode


async def check_draft(
    database: Database, matcher: Matcher, draft: Draft, context: Context
) -> Answer:
    """Return the finished answer. Only what a chat model wrote from sources needs checking."""
    citations, notices = draft.citations, list(draft.notices)
    unsupported: Sequence[Unsupported] = ()
    if draft.mode is AnswerMode.RAG and not draft.refusal:
        marked = set(map(int, MARKER.findall(draft.text)))
        sources = await load_sources(
            database, context.sources, only=marked, metadata=context.metadata
        )
        citations, unsupported = await check_claims(matcher, draft.text, sources)
        for sentence in unsupported:
            message = f"The sources do not support this sentence: {sentence.text}"
            notices.append(Notice("unsupported_sentence", message))
        if draft.text and not citations:
            notices.append(Notice("no_citations", "The answer cites no source."))
    async with database.connection() as connection:
        paged = [await with_pages(connection, citation) for citation in citations]
        nearest = draft.refusal.nearest if draft.refusal else None
        nearest = await with_pages(connection, nearest) if nearest else None
    return Answer(
        draft.text,
        draft.mode,
        tuple(paged),
        tuple(unsupported),
        draft.meter.usage,
        tuple(notices),
        nearest,
        draft.short_answer,
        draft.computation,
        tuple(draft.steps),
    )
