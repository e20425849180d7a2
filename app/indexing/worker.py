"""The worker: takes tickets, shares its slots fairly, and sends again what went astray."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial

from cachetools import TTLCache

from app.config import Settings
from app.errors import DatabaseAway, MuluError
from app.indexing.attempt import attempt
from app.indexing.failures import RetryPolicy
from app.indexing.lease import Lease, LeaseLost, heartbeat_seconds
from app.indexing.pipeline import Pipeline, ReadingTimer
from app.indexing.queues import JobQueue, dispatching
from app.store import jobs, statuses
from app.store.database import Database
from app.store.documents import Status
from app.store.jobs import Lane, Ticket

log = logging.getLogger(__name__)

DRAIN_SECONDS = 20  # after that, running jobs are handed back
HAND_BACK_SECONDS = 5
QUICK_READ_SECONDS = 10
# Behind a backlog, a lost message cannot be told from one that waits its turn.
RESEND_BEHIND_BACKLOG = 900
TRIM_SECONDS = 600
TIDY_SECONDS = 60
REPORT_SECONDS = 60


class Worker:
    def __init__(
        self, settings: Settings, database: Database, queue: JobQueue, pipeline: Pipeline
    ) -> None:
        self._settings = settings
        self._database = database
        self._queue = queue
        self._pipeline = pipeline
        self._slots = {lane: asyncio.Semaphore(settings.worker_concurrency) for lane in Lane}
        self._last_tries = asyncio.Lock()
        self._running: set[asyncio.Task[None]] = set()
        self._draining = False
        self._reported: TTLCache[str, bool] = TTLCache(maxsize=100, ttl=REPORT_SECONDS)

    async def run(self, stop: asyncio.Event) -> None:
        """Work until ``stop`` is set, then let running jobs finish."""
        pause = heartbeat_seconds(self._settings.job_lease)
        slots = self._settings.worker_concurrency
        with contextlib.suppress(DatabaseAway):
            # Whatever made jobs fail may have been put right before this start.
            await self._database.run(jobs.hasten_postponed)
        for lane in Lane:
            consume = partial(self._queue.consume, lane, self.handle, slots, stop)
            self._spawn(self._repeat(consume, pause, stop))
        trim = partial(self._database.run, jobs.trim_queue_log)
        chores = [
            self._spawn(self._repeat(self.resend, pause, stop)),
            self._spawn(self._repeat(self._pipeline.model_change.advance, 2 * pause, stop)),
            self._spawn(self._repeat(trim, TRIM_SECONDS, stop)),
            self._spawn(self._repeat(self._pipeline.history.tidy, TIDY_SECONDS, stop)),
        ]
        try:
            await stop.wait()
            self._draining = True
            for chore in chores:
                chore.cancel()
            await self._wait_for_all(DRAIN_SECONDS)
        finally:
            for task in self._running:
                task.cancel()
            await self._wait_for_all(HAND_BACK_SECONDS)

    async def resend(self) -> None:
        """Send tickets for jobs that have come due, lost their worker or lost their message."""
        queue, lease = self._queue, self._settings.job_lease
        for lane in Lane:
            lost_after = lease / 2 if await queue.is_empty(lane) else RESEND_BEHIND_BACKLOG
            async with dispatching(self._database, queue) as outbox:
                outbox.tickets += await jobs.take_unsent(outbox.connection, lane, lost_after)

    async def handle(self, ticket: Ticket) -> None:
        """Claim the ticket's job and run its turn.

        The job carries on if this is cancelled: it needs its lease, not the queue's link.
        """
        await asyncio.shield(self._spawn(self._take(ticket)))

    async def _take(self, ticket: Ticket) -> None:
        database, settings = self._database, self._settings
        with contextlib.suppress(DatabaseAway):  # the sweep sends the job again
            crashes = await database.run(lambda c: jobs.crashes_if_free(c, ticket))
            if crashes is None:
                return
            # Jobs that died together have their last tries apart, so only the culprit fails.
            last_try = crashes >= max(1, settings.job_attempts - 1)
            apart = self._last_tries if last_try else contextlib.nullcontext()
            async with self._slots[ticket.lane], apart:
                if self._draining:
                    return
                await database.require_room()  # or a full disk would use up the job's tries
                if job := await database.run(lambda c: jobs.claim(c, ticket, settings.job_lease)):
                    lease = Lease(job, database, self._queue, settings.job_lease)
                    await self._run(
                        lease, may_move=job.lane is not Lane.READ_LARGE and not last_try
                    )

    async def _run(self, lease: Lease, *, may_move: bool) -> None:
        """Run the job's turn, and return once it no longer needs its lane's slot."""
        timer = ReadingTimer(QUICK_READ_SECONDS)
        retries = RetryPolicy(self._settings.job_attempts, self._settings.job_backoff)
        turn = partial(self._pipeline.take_turn, lease, timer)
        running = self._spawn(attempt(lease, turn, retries))
        ends = [running, timer.expired] if may_move else [running]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        if not running.done():
            await self._move_to_large_lane(lease, running)

    async def _move_to_large_lane(self, lease: Lease, running: asyncio.Task[None]) -> None:
        """Give a slow reading a free slot of the large lane, or else have it start again there."""
        slots, document_id = self._slots[Lane.READ_LARGE], lease.job.document_id
        if not slots.locked():
            await slots.acquire()
            running.add_done_callback(lambda _: slots.release())
            return
        with contextlib.suppress(LeaseLost, DatabaseAway):
            async with lease.transaction() as outbox:
                if lease.job.lane is Lane.READ:
                    await statuses.set_activity(
                        outbox.connection, document_id, Status.QUEUED, "queued"
                    )
                await outbox.schedule(Ticket(document_id, Lane.READ_LARGE))
        await asyncio.wait([running])

    async def _repeat(
        self, action: Callable[[], Awaitable[None]], pause: float, stop: asyncio.Event
    ) -> None:
        """Repeat an action until stopped, whatever it raises."""
        while not stop.is_set():
            try:
                await action()
            except Exception as error:
                self._report(error)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), pause)

    def _report(self, error: Exception) -> None:
        """Log a fault once a minute, since every lane and chore meets the same outage."""
        if repr(error) not in self._reported:
            self._reported[repr(error)] = True
            trace = None if isinstance(error, MuluError) else error
            log.warning("Background work will be tried again: %s", error, exc_info=trace)

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def _wait_for_all(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._running:
                    await asyncio.wait(self._running)
