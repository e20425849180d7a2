"""Whether the service can do its work. It tells nothing of the library, and so takes no caller."""

import asyncio

from app.errors import DatabaseAway, DiskFull
from app.runtime import Runtime
from app.store.embedding_models import list_models

READY_SECONDS = 5


async def check_database(runtime: Runtime) -> DiskFull | None:
    """Raise if the database cannot be read in time. Return why it cannot be written, if so."""
    try:
        async with asyncio.timeout(READY_SECONDS):
            await runtime.database.run(list_models)
            try:
                await runtime.database.require_room()
            except DiskFull as full:
                return full
    except TimeoutError:
        raise DatabaseAway(f"The database did not answer within {READY_SECONDS} s.") from None
    return None
