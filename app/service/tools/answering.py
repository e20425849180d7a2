"""Lend the tools to the chat model that answers a question, confined to that question's scope."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from app.answer.context import render_context
from app.answer.excerpts import Excerpt, excerpt_hits
from app.answer.reply import Question
from app.answer.toolbox import Arguments, Toolbox, ToolResult
from app.errors import InvalidInput
from app.inference.prompt import ToolSpec
from app.runtime import Runtime
from app.search.options import SearchOptions, Strategy
from app.search.results import Hit
from app.service.access import Caller
from app.service.tools.calls import ToolCall
from app.service.tools.definition import Tool, tool_named
from app.service.tools.registry import LIBRARY_TOOLS, TABLE_TOOLS
from app.store.database import Connection
from app.store.scope import Scope

TEXT_SHARE = 0.75  # of a result's room; labels and the tool's report take the rest
FITTING_TRIES = 3

_SPECS = {
    tool.name: ToolSpec(tool.name, tool.description, tool.parameters(for_agent=False))
    for tool in LIBRARY_TOOLS
}


def with_tools(runtime: Runtime, caller: Caller, question: Question) -> Question:
    """Return the question with its tools, if there is a model to use them and a scope to read."""
    if question.scope is None or not (runtime.settings.llm_tools and runtime.chat.model_ids):
        return question
    return replace(question, tools_in=partial(_toolbox, runtime, caller, _search_options(question)))


def _toolbox(runtime: Runtime, caller: Caller, options: SearchOptions, scope: Scope) -> Toolbox:
    confined = caller.confined_to(scope)
    tools = LIBRARY_TOOLS if scope.table_ids is None else TABLE_TOOLS

    async def run(name: str, arguments: Arguments, room: int) -> ToolResult:
        tool = tool_named(name, tools)
        known = _SPECS[name].parameters["properties"]
        assert isinstance(known, dict)
        if unknown := [argument for argument in arguments if argument not in known]:
            raise InvalidInput(
                f"{name} has no argument {unknown[0]!r}. It has: {', '.join(known)}."
            )
        call = ToolCall(runtime, confined, "", room, is_for_agent=False, options=options)
        return await _within_room(tool, call, arguments)

    return Toolbox([_SPECS[tool.name] for tool in tools], run)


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
    return ToolResult(
        result.summary,
        hits,
        report,
        result.calculation,
        result.count,
        result.subject,
        result.compared,
    )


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
    hits += (hit for own in await excerpt_hits(connection, scope, excerpts) for hit in own)
    return list({hit.chunk: hit for hit in hits}.values())  # rows of one chunk give it each
