"""Cap the requests that each key makes in a minute, counted in this process."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.aio.storage import MemoryStorage
from limits.aio.strategies import MovingWindowRateLimiter

from app.errors import TooMany
from app.service.access import Caller


class RateLimiter:
    def __init__(self, per_minute: int) -> None:
        """Set the limit; 0 is none."""
        self._limit = RateLimitItemPerMinute(per_minute)
        self._window = MovingWindowRateLimiter(MemoryStorage())

    async def admit(self, caller: Caller) -> None:
        """Count a request, or raise TooMany if the key has had its share of the last minute."""
        limit, key = self._limit, str(caller.identity)
        if limit.amount and not await self._window.hit(limit, key):
            window = await self._window.get_window_stats(limit, key)
            wait = max(math.ceil(window.reset_time - time.time()), 1)
            message = f"This key may make {limit.amount} requests a minute. Try again in {wait} s."
            raise TooMany(message, code="rate_limited", retry_after=wait)
