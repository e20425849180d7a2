"""Answer without a chat model, with the sources' own best sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from app.answer.citing import cite
from app.answer.declining import Refusal, no_answer, nothing_relevant
from app.answer.drafting import Draft
from app.answer.evidence import Evidence
from app.answer.filling import Fit
from app.answer.markers import disarm
from app.answer.matching import Matcher
from app.answer.quoting import Quote, choose_quotes
from app.answer.reply import Citation, Text
from app.answer.sources import Source, load_sources
from app.answer.summarising import summarise
from app.document.blocks import Kind
from app.document.canonical import LaidBlock, blocks_between
from app.document.language import is_chinese
from app.document.sentences import Range
from app.document.tables.context import row_opening, rows_as_table
from app.errors import Notice
from app.search.results import Hit
from app.store.chunks import cut_chunk
from app.store.database import Database

_FIGURE = re.compile(r"!\[([^\[\]]*)\]\(images/\w+\)")


def nothing_selected(question: str) -> str:
    if is_chinese(question):
        return "没有选择文档。请选择要检索的文档，或设置 MULU_LLM_MODEL 以使用对话模型。"
    return "No documents are selected. Select documents to search, or set MULU_LLM_MODEL to chat."


async def quote_or_refuse(matcher: Matcher, evidence: Evidence, draft: Draft) -> Text:
    """Write the whole of an empty draft."""
    text, draft.citations = await extract(matcher.database, matcher, evidence)
    return draft.add(text) if text else draft.refuse(nothing_relevant(evidence.question))


async def nearest_passage(matcher: Matcher, evidence: Evidence, reason: Notice) -> Refusal:
    """Return a refusal that shows the passage nearest to the question, if any is relevant."""
    _, citations = await extract(matcher.database, matcher, evidence)
    if not citations:
        return nothing_relevant(evidence.question)
    return no_answer(evidence.question, reason, citations[0].quote, citations[0])


async def extract(
    database: Database, matcher: Matcher, evidence: Evidence
) -> tuple[str, list[Citation]]:
    """Return the answer and its citations, both empty if no source is relevant.

    Only the best few hits are read, as they were found. Each is cited as the source that holds it.
    """
    shown = evidence.context.sources
    if evidence.fit is Fit.SAMPLED:
        sources = await load_sources(database, shown)
        if len(sources) > 1:
            return summarise(matcher, sources)
        (only,) = sources  # a section of one chunk is its own best summary
        return _quoted(only, only.whole, only.number), [cite(only, ())]
    held = list(_within_sources(evidence.best, shown))
    read = await load_sources(database, [hit for _, hit in held])
    said: list[str] = []
    spans: dict[int, list[Range]] = {}
    for quote in await _quotes(matcher, evidence, read):
        number, _ = held[quote.source.number - 1]
        said += (_quoted(quote.source, span, number) for span in quote.spans)
        spans.setdefault(number, []).extend(quote.spans)
    return "\n\n".join(said), [cite(Source(n, shown[n - 1], ()), spans[n]) for n in spans]


async def _quotes(matcher: Matcher, evidence: Evidence, sources: Sequence[Source]) -> list[Quote]:
    """Choose the best quotes, and one more from each named document that gave none of them."""
    quotes = await choose_quotes(matcher, evidence.question, sources, evidence.latest)
    for side in evidence.sides:
        own = [s for s in sources if s.chunk.document_id in (side.document_ids or ())]
        if own and not any(quote.source in own for quote in quotes):
            quotes += (await choose_quotes(matcher, side.question, own))[:1]
    return quotes


def _within_sources(hits: Sequence[Hit], sources: Sequence[Hit]) -> Iterator[tuple[int, Hit]]:
    """Yield the number of the source that holds each hit, and as much of the hit as it holds."""
    for hit in hits:
        own = hit.chunk
        for number, source in enumerate(sources, start=1):
            start, end = source.chunk.char_start, source.chunk.char_end
            is_within = start <= own.char_start + own.overlap < end
            if is_within and source.chunk.revision_id == own.revision_id:
                yield number, replace(hit, chunk=cut_chunk(own, start, end))
                break


def _quoted(source: Source, span: Range, number: int) -> str:
    """Write a range of a source as Markdown that stands alone, and then a marker."""
    blocks = [block for block in blocks_between(source.blocks, *span) if block.end > block.start]
    text = "\n\n".join(_standing_alone(source, blocks, *span)) or source.text(*span)
    separator = "\n\n" if blocks and blocks[-1].kind in (Kind.TABLE, Kind.CODE) else " "
    return f"{disarm(text)}{separator}[{number}]"


def _standing_alone(
    source: Source, blocks: Sequence[LaidBlock], start: int, end: int
) -> Iterator[str]:
    """Yield each block's share of the range: rows under their header, and code within fences."""
    for block in blocks:
        text = source.text(max(block.start, start), min(block.end, end))
        table = block.table
        if table and start > table.lead_start and (first := table.row_at(start)):
            said = source.text(start, block.start)
            if opening := row_opening(table, first, start):
                text = opening + text.removeprefix("| ")
            yield rows_as_table(table, first, text, said)
        elif block.kind is Kind.CODE and text.count("```") % 2:  # one end of a long listing
            yield f"```\n{text}" if block.start < start else f"{text}\n```"
        elif text := _FIGURE.sub(r"\1", text).strip():  # its address means nothing in an answer
            yield text
