"""The record of chat model calls."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from app.store.database import Connection
from app.store.keys import Identity, key_id_of
from app.store.rows import EPOCH, decode_all


@dataclass(frozen=True, slots=True)
class CallRecord:
    model: str
    purpose: str
    document_id: UUID | None
    key_id: UUID | None
    prompt_tokens: int
    completion_tokens: int
    estimated: bool
    latency_ms: int
    cost: float
    succeeded: bool


@dataclass(frozen=True, slots=True)
class UsageTotal:
    model: str
    purpose: str
    calls: int
    failed_calls: int
    prompt_tokens: int
    completion_tokens: int
    latency_ms: int
    cost: float
    estimated: bool


async def record_call(connection: Connection, call: CallRecord) -> None:
    columns = CallRecord.__slots__
    places = ", ".join(f"${n + 1}" for n in range(len(columns)))
    await connection.execute(
        f"INSERT INTO llm_calls ({', '.join(columns)}) VALUES ({places})",
        *(getattr(call, column) for column in columns),
    )


async def totals_seen_by(
    connection: Connection, identity: Identity, since: datetime | None
) -> list[UsageTotal]:
    """Total a key's own calls or, for the admin, everyone's."""
    return await _totals(connection, None, key_id_of(identity), since)


async def totals_of_document(connection: Connection, document_id: UUID) -> list[UsageTotal]:
    """Total the calls that indexing a document has taken."""
    return await _totals(connection, document_id, None, None)


async def _totals(
    connection: Connection, document_id: UUID | None, key_id: UUID | None, since: datetime | None
) -> list[UsageTotal]:
    rows = await connection.fetch(
        """SELECT model, purpose, count(*) AS calls,
                  count(*) FILTER (WHERE NOT succeeded) AS failed_calls,
                  sum(prompt_tokens) AS prompt_tokens, sum(completion_tokens) AS completion_tokens,
                  sum(latency_ms) AS latency_ms, sum(cost) AS cost, bool_or(estimated) AS estimated
           FROM llm_calls
           WHERE ($1::uuid IS NULL OR document_id = $1) AND ($2::uuid IS NULL OR key_id = $2)
             AND ($3::interval IS NULL OR created_at >= (timestamp 'epoch' + $3) AT TIME ZONE 'UTC')
           GROUP BY model, purpose ORDER BY model, purpose""",
        document_id,
        key_id,
        since and since - EPOCH,  # a time at either end of the calendar may have no form in UTC
    )
    return decode_all(UsageTotal, rows)
