"""Keep a question and its answer in a conversation, and recall the turns before them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from uuid import UUID, uuid4

from app.answer.prompts import CHAT_HISTORY_MESSAGES
from app.answer.reply import Answer, Question
from app.document.spans import one_line
from app.errors import DiskFull, NotFound, Notice
from app.inference.prompt import Message
from app.store import conversations
from app.store.database import Database

TITLE_LENGTH = 80


async def earlier_messages(database: Database, question: Question) -> Sequence[Message]:
    """Return what was said before the question. Raise NotFound for another key's conversation."""
    if question.conversation_id is None:
        return question.history or ()
    async with database.connection() as connection:
        await conversations.get_conversation(connection, question.conversation_id, question.asker)
        turns = await conversations.list_turns(
            connection, question.conversation_id, last=CHAT_HISTORY_MESSAGES // 2
        )
    pairs = ((Message("user", t.question), Message("assistant", t.answer or "…")) for t in turns)
    return [message for pair in pairs for message in pair]


async def join_or_start(
    database: Database, question: Question, notices: list[Notice]
) -> UUID | None:
    """Return the conversation that the answer goes into, or None if it is not to be stored."""
    if question.conversation_id or question.history is not None:
        return question.conversation_id
    new, title = uuid4(), one_line(question.text)[:TITLE_LENGTH]
    try:
        await database.require_room()
        await database.run(
            lambda c: conversations.start_conversation(c, new, question.asker, title)
        )
    except DiskFull as error:
        notices.append(_not_stored(error))
        return None
    return new


async def store_turn(
    database: Database, conversation_id: UUID | None, question: Question, answer: Answer
) -> Answer:
    """Store the turn, and return the answer: with a notice, if the disk had no room for it."""
    if conversation_id is None:
        return answer
    details = {name: value for name, value in asdict(answer).items() if name != "text"}
    details["scope"] = question.selection.model_dump(mode="json", exclude_none=True)
    try:
        async with database.connection() as connection:
            await conversations.add_turn(
                connection, conversation_id, question.text, answer.text, details
            )
    except DiskFull as error:
        return replace(answer, notices=(*answer.notices, _not_stored(error)))
    return answer


async def discard_if_new(
    database: Database, question: Question, conversation_id: UUID | None
) -> None:
    """Delete the conversation if it was started for this question, which got no answer."""
    if conversation_id and not question.conversation_id:
        with suppress(NotFound):
            async with database.connection() as connection:
                await conversations.delete_conversation(connection, conversation_id, question.asker)


def _not_stored(error: DiskFull) -> Notice:
    return Notice("not_stored", f"This answer is not kept in a conversation. {error}")
