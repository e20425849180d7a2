"""Turn a caller's request into a checked scope, a search or a question. Every way in uses this."""

from dataclasses import replace

from app.answer.reply import Question
from app.api.access import Caller, no_collection
from app.api.schemas.answers import AskIn
from app.api.schemas.search import HitOut, SearchFields, SearchIn, SearchOut
from app.errors import Notice
from app.inference.metering import Meter
from app.runtime import Runtime
from app.search.options import TREE_SEARCH_CALLS
from app.store.collections import collection_exists
from app.store.scope import Scope, require_visible


async def checked_scope(mulu: Runtime, caller: Caller, body: SearchFields) -> Scope:
    scope = body.scope(caller)
    if scope.document_ids or scope.node_ids:
        await mulu.database.run(
            lambda connection: require_visible(connection, scope, caller.access)
        )
    return scope


async def search(mulu: Runtime, caller: Caller, body: SearchIn) -> SearchOut:
    scope, chat = await checked_scope(mulu, caller, body), mulu.chat
    meter = Meter(
        chat.resolve(body.model_id) if chat.model_ids else None,
        limit=TREE_SEARCH_CALLS if body.max_llm_calls is None else body.max_llm_calls,
        deadline=chat.deadline(),
        key_id=caller.key_id,
    )
    found = await mulu.searcher.search(body.query, scope, body.options(), meter)
    name = body.collection
    if (
        name
        and not found.hits
        and not await mulu.database.run(lambda c: collection_exists(c, name))
    ):
        absent = no_collection(name)
        found = replace(found, notices=(Notice(absent.code, str(absent)),))
    return SearchOut(
        query=body.query,
        strategy=found.strategy,
        total_llm_calls=meter.started,
        notices=list(found.notices),
        results=[HitOut.of(hit) for hit in found.hits],
        routed=list(found.routed),
        path=list(found.path),
    )


async def question_of(mulu: Runtime, caller: Caller, body: AskIn) -> Question:
    """Nothing selected is plain chat; no selection at all is, if the settings say so."""
    scope = await checked_scope(mulu, caller, body)
    unscoped = scope == caller.access and body.collection is None
    chats = scope.document_ids == () or (unscoped and mulu.settings.ask_without_scope == "chat")
    return Question(
        text=body.question,
        scope=None if chats else scope,
        options=body.options(),
        model_id=body.model_id,
        max_llm_calls=body.max_llm_calls,
        key_id=caller.key_id,
        conversation_id=body.conversation_id,
    )
