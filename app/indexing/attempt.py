"""One try at a job: run its turn, keep its lease alive, and record how it ended."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable

from app import telemetry
from app.errors import DatabaseAway, NotFound
from app.indexing.failures import RetryPolicy, WorkerKilled, record_failure
from app.indexing.lease import Lease, LeaseLost, heartbeat_seconds

log = logging.getLogger(__name__)

Turn = Callable[[], Awaitable[None]]


async def attempt(lease: Lease, turn: Turn, retries: RetryPolicy) -> None:
    """Run the turn until it ends or the lease is lost. If cancelled, hand the job back."""
    job = lease.job
    telemetry.job_id.set(f"{job.document_id}/{job.lease.hex[:8]}")
    work = asyncio.create_task(_outcome_of(lease, turn, retries))
    outcome = "superseded"
    try:
        await _renew_while_running(lease, work)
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
                await lease.hand_back()
        telemetry.JOBS.labels(job.lane, outcome).inc()
        log.debug("A %s step ended: %s", job.lane, outcome)


async def _renew_while_running(lease: Lease, work: asyncio.Task[str]) -> None:
    pause = heartbeat_seconds(lease.seconds)
    while not (await asyncio.wait([work], timeout=pause))[0]:
        with contextlib.suppress(DatabaseAway):
            if not await lease.renew():
                await asyncio.wait([work], timeout=pause / 2)  # it may just have ended its turn
                return


async def _outcome_of(lease: Lease, turn: Turn, retries: RetryPolicy) -> str:
    try:
        if lease.job.crashes >= retries.attempts:
            raise WorkerKilled(
                f"The worker died {lease.job.crashes} times while indexing this file, perhaps for "
                "lack of memory. Split the file or give the worker more, then retry."
            )
        await turn()
    except (LeaseLost, NotFound):
        return "superseded"
    except Exception as error:
        await record_failure(lease, error, retries)
        return "failed"
    return "done"
