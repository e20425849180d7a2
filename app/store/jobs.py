"""Unfinished indexing work, at most one job a document, and the leases that guard it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID, uuid4

from app.store.database import Connection
from app.store.rows import decode

_FREE = "due_at <= now() AND (lease IS NULL OR lease_until < now())"


class Lane(StrEnum):
    """A queue of jobs, with its own slots, so that slow work never holds up quick work."""

    READ = "read"
    READ_LARGE = "read_large"
    ENRICH = "enrich"


@dataclass(frozen=True, slots=True)
class Ticket:
    """A queue message. It only says that the document's job is worth a look."""

    document_id: UUID
    lane: Lane
    urgent: bool = False


@dataclass(frozen=True, slots=True)
class Job:
    document_id: UUID
    lane: Lane
    lease: UUID
    crashes: int
    failures: int


@dataclass(frozen=True, slots=True)
class Backlog:
    jobs: int
    oldest_seconds: float


async def schedule(connection: Connection, ticket: Ticket) -> None:
    """Start the document's job afresh. A worker that holds the old one loses its lease."""
    await connection.execute(
        """INSERT INTO indexing_jobs (document_id, lane, sent_at) VALUES ($1, $2, now())
           ON CONFLICT (document_id) DO UPDATE SET lane = $2, due_at = now(), sent_at = now(),
               lease = NULL, lease_until = NULL, crashes = 0, failures = 0""",
        ticket.document_id,
        ticket.lane,
    )


async def schedule_idle(connection: Connection, document_ids: Sequence[UUID], limit: int) -> None:
    """Have the oldest of these documents enriched, leaving out those that have a job already."""
    await connection.execute(
        """INSERT INTO indexing_jobs (document_id, lane)
           SELECT id, $2 FROM documents d
           WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM indexing_jobs WHERE document_id = d.id)
           ORDER BY doc_key LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED
           ON CONFLICT DO NOTHING""",
        document_ids,
        Lane.ENRICH,
        limit,
    )


async def crashes_if_free(connection: Connection, ticket: Ticket) -> int | None:
    """Return how many workers the job has outlived, or None if it cannot be claimed."""
    crashes: int | None = await connection.fetchval(
        f"""SELECT crashes + (lease IS NOT NULL)::int FROM indexing_jobs
            WHERE document_id = $1 AND lane = $2 AND {_FREE}""",
        ticket.document_id,
        ticket.lane,
    )
    return crashes


async def claim(connection: Connection, ticket: Ticket, seconds: float) -> Job | None:
    """Take the lease, if the job is due and free. An expired lease means that a worker died."""
    row = await connection.fetchrow(
        f"""UPDATE indexing_jobs SET lease = $3, lease_until = now() + make_interval(secs => $4),
                                     crashes = crashes + (lease IS NOT NULL)::int
            WHERE document_id = (SELECT id FROM documents WHERE id = $1 FOR NO KEY UPDATE)
              AND lane = $2 AND {_FREE}
            RETURNING *""",
        ticket.document_id,
        ticket.lane,
        uuid4(),
        seconds,
    )
    return decode(Job, row) if row else None


async def renew(connection: Connection, job: Job, seconds: float) -> bool:
    """Extend the lease. False if it has passed to another worker, or the job is gone."""
    renewed = await connection.fetchval(
        """UPDATE indexing_jobs SET lease_until = clock_timestamp() + make_interval(secs => $3)
           WHERE document_id = $1 AND lease = $2 RETURNING true""",
        job.document_id,
        job.lease,
        seconds,
    )
    return bool(renewed)


async def holds(connection: Connection, job: Job) -> bool:
    query = "SELECT true FROM indexing_jobs WHERE document_id = $1 AND lease = $2"
    return bool(await connection.fetchval(query, job.document_id, job.lease))


async def postpone(connection: Connection, job: Job, seconds: float, *, failed: bool) -> None:
    """Give the lease up. The job is sent again, to ``job.lane``, once it is due."""
    await connection.execute(
        """UPDATE indexing_jobs SET lease = NULL, lease_until = NULL, sent_at = NULL, lane = $5,
               due_at = now() + make_interval(secs => $3), failures = failures + $4::bool::int
           WHERE document_id = $1 AND lease = $2""",
        job.document_id,
        job.lease,
        seconds,
        failed,
        job.lane,
    )


async def park(connection: Connection, job: Job) -> None:
    """Keep the job, never due, so that only a user's retry can start it again."""
    await connection.execute(
        """UPDATE indexing_jobs SET lease = NULL, lease_until = NULL, due_at = 'infinity'
           WHERE document_id = $1 AND lease = $2""",
        job.document_id,
        job.lease,
    )


async def remove(connection: Connection, document_id: UUID) -> bool:
    query = "DELETE FROM indexing_jobs WHERE document_id = $1 RETURNING true"
    return bool(await connection.fetchval(query, document_id))


async def hasten_postponed(connection: Connection) -> None:
    await connection.execute(
        """UPDATE indexing_jobs SET due_at = now() WHERE document_id IN (
               SELECT document_id FROM indexing_jobs
               WHERE due_at > now() AND isfinite(due_at) FOR UPDATE SKIP LOCKED)"""
    )


async def take_unsent(connection: Connection, lane: Lane, lost_after: float) -> list[Ticket]:
    """Return tickets for jobs that came due, lost their worker, or waited ``lost_after`` s."""
    rows = await connection.fetch(
        f"""UPDATE indexing_jobs SET sent_at = now() WHERE document_id IN (
                SELECT document_id FROM indexing_jobs
                WHERE lane = $1 AND {_FREE}
                  AND (sent_at IS NULL OR sent_at < lease_until
                       OR sent_at < now() - make_interval(secs => $2))
                ORDER BY due_at LIMIT 1000 FOR UPDATE SKIP LOCKED)
            RETURNING document_id, lease IS NOT NULL""",
        lane,
        lost_after,
    )
    return [Ticket(document_id, lane, urgent) for document_id, urgent in rows]


async def backlog(connection: Connection, lanes: Sequence[Lane] = tuple(Lane)) -> Backlog:
    """Count the jobs that are due and wait for a worker."""
    row = await connection.fetchrow(
        f"""SELECT count(*), coalesce(extract(epoch FROM now() - min(due_at)), 0)::float
            FROM indexing_jobs WHERE lane = ANY($1) AND {_FREE}""",
        lanes,
    )
    assert row is not None
    return Backlog(*row)


async def trim_queue_log(connection: Connection) -> None:
    """Delete old entries of PgQueuer's log of every message, which nothing reads."""
    await connection.execute("DELETE FROM pgqueuer_log WHERE created < now() - interval '1 hour'")


async def has_queued_message(connection: Connection, lane: Lane) -> bool:
    query = "SELECT true FROM pgqueuer WHERE entrypoint = $1 AND status = 'queued' LIMIT 1"
    return bool(await connection.fetchval(query, lane))
