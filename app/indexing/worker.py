"""The worker: takes jobs, keeps their leases alive, and sees that each one ends with a reason."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from app import telemetry
from app.errors import DatabaseAway, ModelFailed, MuluError, NotFound
from app.indexing.enriching_step import enrich
from app.indexing.model_calls import UNUSABLE
from app.indexing.model_change import ModelChange
from app.indexing.parts import LeaseLost, Parts
from app.indexing.queues import dispatching
from app.indexing.reading_step import read_and_publish
from app.indexing.sandbox import ReaderDied
from app.store import documents, jobs
from app.store.documents import Progress, Status
from app.store.jobs import Job, Lane, Ticket

log = logging.getLogger(__name__)

DRAIN_SECONDS = 20  # after that, running jobs are handed back
MAX_BACKOFF = 600
RESEND_BEHIND_BACKLOG = 900


class WorkerKilled(MuluError):
    status = 422
    code = "worker_crashed"


class Worker:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._lease = parts.settings.job_lease
        self._change = ModelChange(parts)
        self._suspects = asyncio.Lock()
        self._running: set[asyncio.Task[None]] = set()

    async def run(self, stop: asyncio.Event) -> None:
        """Work until ``stop`` is set, then let running jobs finish."""
        parts, pause = self._parts, min(2, self._lease / 3)
        with contextlib.suppress(DatabaseAway):
            # Whatever made jobs fail may have been put right before this start.
            await parts.database.run(jobs.hasten_postponed)
        slots = parts.settings.worker_concurrency
        consumers = [
            asyncio.create_task(
                _keep(partial(parts.queue.consume, lane, self.handle, slots, stop), pause, stop)
            )
            for lane in Lane
        ]
        chores = [
            asyncio.create_task(_keep(self.resend, pause, stop)),
            asyncio.create_task(_keep(self._change.advance, 2 * pause, stop)),
            asyncio.create_task(_keep(partial(parts.database.run, jobs.trim_queue_log), 600, stop)),
        ]
        try:
            await stop.wait()
            for chore in chores:
                chore.cancel()
            await asyncio.wait(consumers, timeout=DRAIN_SECONDS)
        finally:
            tasks = [*consumers, *chores, *self._running]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=5)

    async def resend(self) -> None:
        """Send tickets for jobs that have come due, lost their worker or lost their message."""
        queue = self._parts.queue
        for lane in Lane:
            lost_after = self._lease / 2 if await queue.is_empty(lane) else RESEND_BEHIND_BACKLOG
            async with dispatching(self._parts.database, queue) as outbox:
                outbox.tickets += await jobs.take_unsent(outbox.connection, lane, lost_after)

    async def handle(self, ticket: Ticket) -> None:
        database = self._parts.database
        with contextlib.suppress(DatabaseAway):  # the lease runs out, and the job is sent again
            crashes = await database.run(lambda c: jobs.count_crashes(c, ticket.document_id))
            # Jobs that died together are tried apart, so that only the culprit runs out of tries.
            async with self._suspects if crashes > 1 else contextlib.nullcontext():
                if job := await database.run(lambda c: jobs.claim(c, ticket, self._lease)):
                    await self._work_under_lease(job)

    async def _work_under_lease(self, job: Job) -> None:
        work = asyncio.create_task(self._work(job))
        self._running.add(work)
        try:
            while not (await asyncio.wait([work], timeout=min(2, self._lease / 3)))[0]:
                with contextlib.suppress(DatabaseAway):
                    if not await self._parts.database.run(
                        lambda c: jobs.renew(c, job, self._lease)
                    ):
                        await asyncio.wait([work], timeout=1)  # it may just have handed over
                        break
        finally:
            work.cancel()
            await asyncio.wait([work])
            self._running.discard(work)
        if not work.cancelled():
            work.result()

    async def _work(self, job: Job) -> None:
        telemetry.job_id.set(f"{job.document_id}/{job.lease.hex[:8]}")
        outcome = "done"
        try:
            await self._step(job)
        except (LeaseLost, NotFound):
            outcome = "superseded"
        except (asyncio.CancelledError, DatabaseAway):
            outcome = "interrupted"
            with contextlib.suppress(DatabaseAway):
                await self._parts.database.run(lambda c: jobs.postpone(c, job, 0, failed=False))
            raise
        except Exception as error:
            outcome = "failed"
            with contextlib.suppress(LeaseLost):
                await self._record_failure(job, error)
        finally:
            telemetry.JOBS.labels(job.lane, outcome).inc()
            log.debug("A %s step ended: %s", job.lane, outcome)

    async def _step(self, job: Job) -> None:
        if job.crashes >= self._parts.settings.job_attempts:
            raise WorkerKilled(
                f"The worker died {job.crashes} times while indexing this file, perhaps for lack "
                "of memory. Split the file or give the worker more, then retry."
            )
        if job.lane is Lane.ENRICH:
            await enrich(self._parts, self._change, job)
        else:
            await read_and_publish(self._parts, job)

    async def _record_failure(self, job: Job, cause: Exception) -> None:
        """Try again later if that could help; otherwise, and after a few tries, say why."""
        settings = self._parts.settings
        if isinstance(cause, MuluError):
            error = cause
            log.warning("Indexing failed: %s", error)
        else:
            error = MuluError(
                f"Indexing failed unexpectedly ({type(cause).__name__}); see the log."
            )
            log.error("Indexing failed unexpectedly", exc_info=cause)
        transient = isinstance(error, ModelFailed | ReaderDied) or error is not cause
        patient = transient and error.code != "model_unavailable"
        trying = patient and job.failures + 1 < settings.job_attempts
        async with self._parts.fenced(job) as outbox:
            connection = outbox.connection
            document = await documents.get_document(connection, job.document_id)
            # A model may come back at any time, so vectors and summaries are never given up.
            # Unusable replies are, since each try is paid for.
            if trying or (transient and job.lane is Lane.ENRICH and error.code != UNUSABLE):
                delay = min(settings.job_backoff * 2 ** min(job.failures, 20), MAX_BACKOFF)
                await jobs.postpone(connection, job, delay, failed=True)
            elif job.lane is not Lane.ENRICH and document.searchable:
                await outbox.schedule(Ticket(document.id, Lane.ENRICH))  # for the old version
            else:
                await jobs.remove(connection, document.id)
            if not trying and job.lane is not Lane.ENRICH:
                await documents.set_status(
                    connection, document.id, Status.FAILED, Progress("failed"), error
                )
            elif not trying and document.status is not Status.FAILED:
                await documents.set_status(
                    connection, document.id, Status.PARTIAL, document.progress, error
                )


async def _keep(action: Callable[[], Awaitable[None]], pause: float, stop: asyncio.Event) -> None:
    """Repeat an action until stopped, whatever it raises. A repeated fault is logged once."""
    last_fault = None
    while not stop.is_set():
        try:
            await action()
            last_fault = None
        except Exception as error:
            if repr(error) != last_fault:
                trace = None if isinstance(error, MuluError) else error
                log.warning("Background work will be tried again: %s", error, exc_info=trace)
            last_fault = repr(error)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), pause)
