"""What the database server is."""

from app.store.database import Connection


async def server_versions(connection: Connection) -> tuple[str, str]:
    """Return PostgreSQL's version and pgvector's."""
    row = await connection.fetchrow(
        """SELECT split_part(current_setting('server_version'), ' ', 1), extversion
           FROM pg_extension WHERE extname = 'vector'"""
    )
    assert row is not None
    return row[0], row[1]
