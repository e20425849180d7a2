"""Open the account that one request's model calls are charged to."""

from app.inference.chat import Chat
from app.inference.metering import Meter
from app.service.access import Caller
from app.store.keys import key_id_of


def open_meter(
    chat: Chat, caller: Caller, model_id: str | None = None, max_calls: int | None = None
) -> Meter:
    """Return a meter whose deadline runs from now. Raise InvalidInput for an unknown model."""
    return Meter(
        chat.resolve(model_id) if chat.model_ids else model_id,
        limit=max_calls,
        deadline=chat.deadline(),
        key_id=key_id_of(caller.identity),
    )
