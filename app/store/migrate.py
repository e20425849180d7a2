"""Bring a database's schema up to this release."""

import asyncpg

from app.bundle import bundled
from app.errors import SetupError
from app.store.keepalive import keep_alive

_LOCK = 0x6D756C75  # "mulu"


def known_revisions() -> list[str]:
    """List Alembic's revisions, oldest first. A migration's file is named for its revision."""
    scripts = (bundled("migrations") / "versions").glob("*.py")
    return sorted(script.name.partition("_")[0] for script in scripts)


async def migrate(url: str) -> None:
    connection = await asyncpg.connect(url, timeout=10)
    try:
        await keep_alive(connection)
        # Held until the connection closes, so that concurrent starts migrate once.
        await connection.execute("SELECT pg_advisory_lock($1)", _LOCK)
        current = None
        if await connection.fetchval("SELECT to_regclass('alembic_version')"):
            current = await connection.fetchval("SELECT version_num FROM alembic_version")
        if current and current not in known_revisions():
            raise SetupError(
                f"The library has schema {current}, from a later Mulu: this one knows schemas up "
                f"to {known_revisions()[-1]}, and could damage it. Upgrade Mulu, or restore a dump "
                "from before the upgrade. Nothing was changed."
            )
        if current != known_revisions()[-1]:
            await _require_pgvector(connection)
            await _upgrade(url)
    finally:
        await connection.close()


async def _require_pgvector(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    try:
        await connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except asyncpg.PostgresError as error:
        raise SetupError(
            f"The database lacks pgvector ({error}). Install pgvector 0.8 or later, and run "
            "CREATE EXTENSION vector as a superuser."
        ) from error
    found = await connection.fetchval(
        "SELECT extversion FROM pg_extension WHERE extname = 'vector'"
    )
    if tuple(map(int, found.split("."))) < (0, 8):
        raise SetupError(f"The database has pgvector {found}. Upgrade it to 0.8 or later.")


async def _upgrade(url: str) -> None:
    # Imported here: they are slow to load, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config
    from sqlalchemy import Connection, NullPool
    from sqlalchemy.exc import DBAPIError
    from sqlalchemy.ext.asyncio import create_async_engine

    def run(connection: Connection) -> None:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(bundled("migrations")).replace("%", "%%"))
        command.upgrade(config, "head")

    async def connect() -> "asyncpg.Connection[asyncpg.Record]":
        connection = await asyncpg.connect(url)
        await keep_alive(connection)  # or a machine that vanished would keep the tables locked
        return connection

    engine = create_async_engine("postgresql+asyncpg://", async_creator=connect, poolclass=NullPool)
    try:
        async with engine.begin() as connection:  # one transaction for all migrations
            await connection.run_sync(run)
    except DBAPIError as error:
        cause = error.orig and (error.orig.__cause__ or error.orig)
        raise SetupError(
            f"The library could not be upgraded: {cause}. It is as it was, and the next start "
            "tries again."
        ) from error
