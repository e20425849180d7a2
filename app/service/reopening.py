"""Run a read again if a version that it had opened was shelved or closed under it."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from app.store.scope import VersionClosed

P = ParamSpec("P")
T = TypeVar("T")

TRIES = 5  # each one after the first takes another change to the same documents


def reopening(read: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Decorate a function that opens a scope's versions and reads them, storing nothing before."""

    @wraps(read)
    async def tried_again(*args: P.args, **kwargs: P.kwargs) -> T:
        for _ in range(TRIES - 1):
            with suppress(VersionClosed):
                return await read(*args, **kwargs)
        return await read(*args, **kwargs)

    return tried_again
