"""One try at a job: run its step, keep its lease alive, and record how it ended."""

import asyncio
import contextlib
import logging

from app import telemetry
from app.errors import DatabaseAway, NotFound
from app.indexing.enriching_step import enrich
from app.indexing.failures import WorkerKilled, record_failure
from app.indexing.model_change import ModelChange
from app.indexing.parts import LeaseLost, Parts
from app.indexing.reading_step import read_and_publish
from app.store import jobs
from app.store.jobs import Job, Lane

log = logging.getLogger(__name__)


async def attempt(parts: Parts, change: ModelChange, job: Job) -> None:
    """Ends soon after the lease is lost. If it is cancelled, the job is handed back."""
    telemetry.job_id.set(f"{job.document_id}/{job.lease.hex[:8]}")
    work = asyncio.create_task(_work(parts, change, job))
    outcome = "superseded"
    try:
        await _renew_while_running(parts, job, work)
        if work.done():
            outcome = work.result()
    except asyncio.CancelledError:
        outcome = "interrupted"
        raise
    finally:
        work.cancel()
        await asyncio.wait([work])
        if outcome == "interrupted":
            with contextlib.suppress(DatabaseAway):
                await parts.database.run(lambda c: jobs.postpone(c, job, 0, failed=False))
        telemetry.JOBS.labels(job.lane, outcome).inc()
        log.debug("A %s step ended: %s", job.lane, outcome)


async def _renew_while_running(parts: Parts, job: Job, work: asyncio.Task[str]) -> None:
    while not (await asyncio.wait([work], timeout=parts.pulse))[0]:
        with contextlib.suppress(DatabaseAway):
            if not await parts.database.run(lambda c: jobs.renew(c, job, parts.settings.job_lease)):
                await asyncio.wait([work], timeout=parts.pulse / 2)  # it may just have handed over
                return


async def _work(parts: Parts, change: ModelChange, job: Job) -> str:
    try:
        await _step(parts, change, job)
    except (LeaseLost, NotFound):
        return "superseded"
    except Exception as error:
        await record_failure(parts, job, error)
        return "failed"
    return "done"


async def _step(parts: Parts, change: ModelChange, job: Job) -> None:
    if job.crashes >= parts.settings.job_attempts:
        raise WorkerKilled(
            f"The worker died {job.crashes} times while indexing this file, perhaps for lack "
            "of memory. Split the file or give the worker more, then retry."
        )
    if job.lane is Lane.ENRICH:
        await enrich(parts, change, job)
    else:
        await read_and_publish(parts, job)
