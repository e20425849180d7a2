"""Lend the tools to the chat model that answers a question, confined to that question's scope."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from app.answer.context import render_context
from app.answer.filling import JOINED_LENGTH
from app.answer.reply import Question
from app.answer.toolbox import Arguments, Toolbox, ToolResult
from app.document.blocks import Kind
from app.document.canonical import page_range, places_between
from app.errors import InvalidInput
from app.inference.prompt import ToolSpec
from app.runtime import Runtime
from app.search.options import SearchOptions, Strategy
from app.search.results import Hit, asked_for
from app.service.access import Caller
from app.service.tools.calls import Excerpt, ToolCall
from app.service.tools.definition import Tool, tool_named
from app.service.tools.registry import LIBRARY_TOOLS
from app.store.blocks import get_blocks
from app.store.chunks import StoredChunk, chunks_between, join_chunks
from app.store.database import Connection
from app.store.revisions import get_text
from app.store.scope import Scope, resolve

TEXT_SHARE = 0.75  # of a result's room; labels and the tool's report take the rest
FITTING_TRIES = 3

_SPECS = {
    tool.name: ToolSpec(tool.name, tool.description, tool.parameters(for_agent=False))
    for tool in LIBRARY_TOOLS
}


def with_tools(runtime: Runtime, caller: Caller, question: Question) -> Question:
    """Return the question with its tools, if there is a model to use them and a scope to read."""
    if (scope := question.scope) is None or not (
        runtime.settings.llm_tools and runtime.chat.model_ids
    ):
        return question
    confined, options = caller.confined_to(scope), _search_options(question)

    async def run(name: str, arguments: Arguments, room: int) -> ToolResult:
        tool = tool_named(name, LIBRARY_TOOLS)
        known = _SPECS[name].parameters["properties"]
        assert isinstance(known, dict)
        if unknown := [argument for argument in arguments if argument not in known]:
            raise InvalidInput(
                f"{name} has no argument {unknown[0]!r}. It has: {', '.join(known)}."
            )
        call = ToolCall(runtime, confined, "", room, is_for_agent=False, options=options)
        return await _within_room(tool, call, arguments)

    return replace(question, tools=Toolbox([*_SPECS.values()], run))


async def _within_room(tool: Tool, call: ToolCall, arguments: Arguments) -> ToolResult:
    """Run a tool, and again with less room if its sources outgrow that, so that its cursor holds.

    A tool cannot foresee their labels, or the headers of rows.
    """
    room, share = call.room, TEXT_SHARE
    for _ in range(FITTING_TRIES):
        result = await tool.run(replace(call, room=max(int(room * share), 1)), arguments)
        report = result.report
        if (cursor := getattr(result.reply, "next_cursor", None)) is not None:
            report = f"If you need more, repeat the call with cursor {cursor}.\n{report}".strip()
        async with call.runtime.database.reading() as connection:
            hits = await _as_hits(connection, call.caller.access, result.cited)
        size = len(report) + len(render_context(hits, {}))
        if size <= room or len(hits) < 2:
            break
        share *= TEXT_SHARE * room / size
    return ToolResult(result.summary, hits, report, result.calculation)


def _search_options(question: Question) -> SearchOptions:
    """Return how the question asked to search, but for what takes a model call or much room."""
    asked = question.options
    return SearchOptions(
        min_score=asked.min_score,
        strategy=Strategy.HYBRID if asked.strategy.walks_tree else asked.strategy,
        use_bm25=asked.use_bm25,
        rerank=bool(question.rerank),
    )


async def _as_hits(
    connection: Connection, scope: Scope, cited: Sequence[Hit | Excerpt]
) -> list[Hit]:
    """Make sources of excerpts. Whatever a tool names, nothing outside the scope becomes one."""
    hits = [each for each in cited if isinstance(each, Hit)]
    excerpts = [each for each in cited if isinstance(each, Excerpt)]
    if not excerpts:
        return hits
    resolved = await resolve(connection, scope)
    for each in excerpts:
        chunks = [
            chunk
            for chunk in await chunks_between(connection, each.document_id, each.start, each.end)
            if resolved.holds(chunk.doc_key, chunk.address)
        ]
        hits += [await _hit(connection, run, each) for run in _runs(chunks)]
    return list({hit.chunk: hit for hit in hits}.values())  # rows of one chunk give it each


def _runs(chunks: Sequence[StoredChunk]) -> Iterator[list[StoredChunk]]:
    """Yield consecutive chunks of one section, up to the length of a good citation."""
    run: list[StoredChunk] = []
    for chunk in chunks:
        if run and (
            chunk.node_id != run[0].node_id or chunk.char_end - run[0].char_start > JOINED_LENGTH
        ):
            yield run
            run = []
        run.append(chunk)
    if run:
        yield run


async def _hit(connection: Connection, run: Sequence[StoredChunk], excerpt: Excerpt) -> Hit:
    """Return as much of a run as lies in the excerpt. Rows keep all that leads to their header."""
    first = run[0]
    start, end = max(first.char_start, excerpt.start), min(run[-1].char_end, excerpt.end)
    blocks = await get_blocks(connection, first.revision_id, start, end)
    if blocks and blocks[0].kind is Kind.TABLE:
        start = first.char_start
    if blocks and blocks[-1].kind is Kind.TABLE:
        end = min(run[-1].char_end, blocks[-1].end)
    chunk = join_chunks(
        first, run, start, await get_text(connection, first.revision_id, start, end)
    )
    page_start, page_end = page_range(places_between(blocks, start, end))
    return asked_for(replace(chunk, page_start=page_start, page_end=page_end))
