"""Record how far each document's indexing has got, and why it stopped."""

from uuid import UUID

from app.errors import MuluError
from app.store.database import Connection
from app.store.documents import Progress, Status


async def set_status(
    connection: Connection,
    document_id: UUID,
    status: Status,
    progress: Progress,
    error: MuluError | None = None,
) -> None:
    await connection.execute(
        """UPDATE documents SET status = $2, stage = $3, done = $4, total = $5, error = $6,
                                error_code = $7, error_status = $8, updated_at = now()
           WHERE id = $1""",
        document_id,
        status,
        progress.stage,
        progress.done,
        progress.total,
        str(error).replace("\x00", "") if error else None,
        error and error.code,
        error and error.status,
    )


async def show_failure(connection: Connection, document_id: UUID) -> None:
    """Give the document the failure of its latest revision, if that has one."""
    await connection.execute(
        """UPDATE documents d SET status = 'failed', stage = 'failed', done = 0, total = 0,
               error = failure ->> 'message', error_code = failure ->> 'code',
               error_status = (failure ->> 'status')::smallint, updated_at = now()
           FROM revisions r WHERE d.id = $1 AND r.id = d.latest_revision AND failure IS NOT NULL""",
        document_id,
    )


async def set_activity(
    connection: Connection, document_id: UUID, status: Status, stage: str
) -> None:
    """Say what a worker is doing, except that a failed update keeps its status and reason."""
    await connection.execute(
        """UPDATE documents SET status = $2, stage = $3, done = 0, total = 0, updated_at = now()
           WHERE id = $1 AND status <> 'failed'""",
        document_id,
        status,
        stage,
    )


async def begin_enrichment(connection: Connection, document_id: UUID) -> None:
    query = "UPDATE documents SET awaits_enrichment = true WHERE id = $1"
    await connection.execute(query, document_id)


async def end_enrichment(connection: Connection, document_id: UUID) -> None:
    query = "UPDATE documents SET awaits_enrichment = false WHERE id = $1"
    await connection.execute(query, document_id)


async def set_progress(connection: Connection, document_id: UUID, progress: Progress) -> None:
    """Set the progress alone: a document stays ready while a new model's vectors are built."""
    await connection.execute(
        "UPDATE documents SET stage = $2, done = $3, total = $4 WHERE id = $1",
        document_id,
        progress.stage,
        progress.done,
        progress.total,
    )


async def count_by_status(connection: Connection) -> dict[Status, int]:
    rows = await connection.fetch("SELECT status, count(*) FROM documents GROUP BY status")
    return dict.fromkeys(Status, 0) | {Status(status): count for status, count in rows}
