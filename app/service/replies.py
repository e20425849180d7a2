"""Turn hits and answers into their replies, in which a chunk's fields sit beside their own."""

from typing import TypeVar

from app.answer.reply import Answer, Citation
from app.search.results import Hit
from mulu import types

ChunkReply = TypeVar("ChunkReply", bound=types.Chunk)

_ABSENT = object()


def hit(found: Hit) -> types.Hit:
    return _flattened(types.Hit, found)


def checked_answer(answer: Answer) -> types.CheckedAnswer:
    return types.CheckedAnswer(
        answer=answer.text,
        mode=answer.mode,
        citations=[_flattened(types.Citation, citation) for citation in answer.citations],
        unsupported=answer.unsupported,
        usage=answer.usage,
        notices=answer.notices,
        grade=answer.grade,
        nearest=_flattened(types.Citation, answer.nearest) if answer.nearest else None,
        short_answer=answer.short_answer,
        computation=answer.computation,
        steps=answer.steps,
        compared=answer.compared,
    )


def _flattened(kind: type[ChunkReply], holder: Hit | Citation) -> ChunkReply:
    """Fill each field of the reply from the holder, or else from its chunk."""
    fields = {
        name: value
        for source in (holder.chunk, holder)
        for name in kind.model_fields
        if (value := getattr(source, name, _ABSENT)) is not _ABSENT
    }
    return kind.model_validate(fields)
