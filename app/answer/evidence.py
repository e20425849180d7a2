"""Gather the sources for a question: understand it, then search or read from the tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answer.context import within_budget
from app.answer.intent import Intent, ask_intent, guess_intent
from app.answer.overview import find_section, sample_section
from app.answer.reply import Question
from app.answer.sources import Source, load_sources
from app.config import Settings
from app.errors import ModelFailed, Notice
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.inference.prompt import Message
from app.search.options import TREE_SEARCH_CALLS, SearchOptions
from app.search.results import SearchResult
from app.search.searcher import Searcher
from app.store.database import Connection, Database
from app.store.scope import Scope, resolve
from app.store.trees import Node, list_nodes

FEW_DOCUMENTS = 3  # the outlines of up to this many are read whole


@dataclass(frozen=True, slots=True)
class Evidence:
    """The sources found for a question, and the question as it was searched."""

    question: str  # made to stand alone
    found: SearchResult
    sources: Sequence[Source] = ()  # one for each hit
    is_overview: bool = False
    latest: str | None = None  # a follow-up's own words


@dataclass(frozen=True, slots=True)
class Gatherer:
    settings: Settings
    database: Database
    searcher: Searcher
    chat: Chat

    async def gather(
        self, question: Question, history: Sequence[Message], meter: Meter
    ) -> Evidence:
        """Return the sources for a question; for plain chat, none.

        Of a limit on calls, one is left for the answer; and of the time, half.
        """
        if (scope := question.scope) is None:
            return Evidence(question.text, SearchResult())
        notices: list[Notice] = []
        limit = meter.limit
        meter.limit = None if limit is None else max(limit - 1, 0)
        meter.seconds_reserved = meter.seconds_left / 2 if self.chat.model_ids else 0
        intent = await self._understand(question, scope, history, meter, notices)
        meter.limit = meter.started + TREE_SEARCH_CALLS if limit is None else meter.limit
        options = replace(question.options, likely_sections=intent.sections)
        found = await self._overview(intent, scope, meter) if intent.wants_summary else None
        is_overview = found is not None
        if found is None:
            found = await self.searcher.search(intent.question, scope, options, meter)
            hits = within_budget(found.hits, self.settings.context_chars)
            found = replace(found, hits=tuple(hits))
        meter.limit, meter.seconds_reserved = limit, 0
        found = replace(found, notices=(*notices, *found.notices))
        sources = await load_sources(self.database, found.hits)
        return Evidence(intent.question, found, sources, is_overview, intent.latest)

    async def _overview(self, intent: Intent, scope: Scope, meter: Meter) -> SearchResult | None:
        """Sample the section asked for, from end to end. The search only picks the document."""
        options = SearchOptions(likely_sections=intent.sections)
        found = await self.searcher.search(intent.question, scope, options, meter)
        async with self.database.reading() as connection:
            nodes = await _outline(connection, scope, [hit.chunk.doc_key for hit in found.hits])
            if (section := find_section(intent, nodes)) is None:
                return None
            hits = await sample_section(connection, section, nodes, self.settings.context_chars)
        return replace(found, hits=tuple(hits)) if hits else None

    async def _understand(
        self,
        question: Question,
        scope: Scope,
        history: Sequence[Message],
        meter: Meter,
        notices: list[Notice],
    ) -> Intent:
        """Ask the chat model what is meant, if a call can be spared; otherwise guess."""
        needed_by_walk = int(question.options.strategy.walks_tree)
        affordable = meter.limit is None or meter.limit > needed_by_walk
        if self.chat.model_ids and self.settings.llm_intent and affordable:
            outline = await self.database.run(lambda connection: _outline(connection, scope, []))
            try:
                return await ask_intent(self.chat, meter, question.text, history, outline)
            except ModelFailed as error:
                notices.append(
                    Notice("intent_failed", f"The question was searched as asked. {error}")
                )
        return guess_intent(question.text, history)


async def _outline(connection: Connection, scope: Scope, likely: Sequence[int]) -> list[Node]:
    """Return the scope's nodes in the likeliest documents, or in all if it holds only a few."""
    resolved = await resolve(connection, scope)
    few = resolved.doc_keys if len(resolved.doc_keys) <= FEW_DOCUMENTS else ()
    keys = [*dict.fromkeys([*likely, *few])][:FEW_DOCUMENTS]
    nodes = sorted(await list_nodes(connection, *keys), key=lambda node: keys.index(node.doc_key))
    if resolved.subtrees is None:
        return nodes
    return [node for node in nodes if any(node.address in tree.nodes for tree in resolved.subtrees)]
