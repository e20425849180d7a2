"""The worker: takes tickets, shares its slots fairly, and sends again what went astray."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial

from app.errors import DatabaseAway, MuluError
from app.indexing.attempt import attempt
from app.indexing.model_change import ModelChange
from app.indexing.parts import LeaseLost, Parts
from app.indexing.queues import dispatching
from app.store import documents, jobs
from app.store.documents import Status
from app.store.jobs import Job, Lane, Ticket

log = logging.getLogger(__name__)

DRAIN_SECONDS = 20  # after that, running jobs are handed back
HAND_BACK_SECONDS = 5
QUICK_READ_SECONDS = 10
# Behind a backlog, a lost message cannot be told from one that waits its turn.
RESEND_BEHIND_BACKLOG = 900
TRIM_SECONDS = 600
REPORT_SECONDS = 60


class Worker:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._change = ModelChange(parts)
        self._slots = {lane: asyncio.Semaphore(parts.settings.worker_concurrency) for lane in Lane}
        self._last_tries = asyncio.Lock()
        self._running: set[asyncio.Task[None]] = set()
        self._draining = False
        self._reported: dict[str, float] = {}  # faults of background work, and when

    async def run(self, stop: asyncio.Event) -> None:
        """Work until ``stop`` is set, then let running jobs finish."""
        parts = self._parts
        pause, slots = parts.pulse, parts.settings.worker_concurrency
        with contextlib.suppress(DatabaseAway):
            # Whatever made jobs fail may have been put right before this start.
            await parts.database.run(jobs.hasten_postponed)
        for lane in Lane:
            consume = partial(parts.queue.consume, lane, self.handle, slots, stop)
            self._spawn(self._keep(consume, pause, stop))
        trim = partial(parts.database.run, jobs.trim_queue_log)
        chores = [
            self._spawn(self._keep(self.resend, pause, stop)),
            self._spawn(self._keep(self._change.advance, 2 * pause, stop)),
            self._spawn(self._keep(trim, TRIM_SECONDS, stop)),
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
        queue, lease = self._parts.queue, self._parts.settings.job_lease
        for lane in Lane:
            lost_after = lease / 2 if await queue.is_empty(lane) else RESEND_BEHIND_BACKLOG
            async with dispatching(self._parts.database, queue) as outbox:
                outbox.tickets += await jobs.take_unsent(outbox.connection, lane, lost_after)

    async def handle(self, ticket: Ticket) -> None:
        """The job carries on if this is cancelled: it needs its lease, not the queue's link."""
        await asyncio.shield(self._spawn(self._take(ticket)))

    async def _take(self, ticket: Ticket) -> None:
        database, settings = self._parts.database, self._parts.settings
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
                    running = self._spawn(attempt(self._parts, self._change, job))
                    quick = job.lane is Lane.READ and not last_try
                    await asyncio.wait([running], timeout=QUICK_READ_SECONDS if quick else None)
                    if not running.done():
                        await self._move_to_large_lane(job, running)

    async def _move_to_large_lane(self, job: Job, running: asyncio.Task[None]) -> None:
        """A small file can be slow too, as a scan is. It moves over, or starts again there."""
        slots = self._slots[Lane.READ_LARGE]
        if not slots.locked():
            await slots.acquire()
            running.add_done_callback(lambda _: slots.release())
            return
        with contextlib.suppress(LeaseLost, DatabaseAway):
            async with self._parts.fenced(job) as outbox:
                await documents.set_activity(
                    outbox.connection, job.document_id, Status.QUEUED, "queued"
                )
                await outbox.schedule(Ticket(job.document_id, Lane.READ_LARGE))
        await asyncio.wait([running])

    async def _keep(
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
        """Every lane and chore meets the same outage, again and again; once a minute will do."""
        now = time.monotonic()
        self._reported = {f: at for f, at in self._reported.items() if now - at < REPORT_SECONDS}
        if repr(error) not in self._reported:
            self._reported[repr(error)] = now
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
