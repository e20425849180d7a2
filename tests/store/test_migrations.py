import shutil

import asyncpg
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import NullPool
from sqlalchemy.ext.asyncio import create_async_engine

from app.bundle import bundled
from app.store import migrate
from tests.formats.samples.containers import zipped
from tests.support.revising import HANDBOOK, scripted_models
from tests.support.schema import schema

LEFT_BEHIND = """
    SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace
    UNION SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace
    UNION SELECT typname FROM pg_type WHERE typnamespace = 'public'::regnamespace
"""


async def values(url, query):
    connection = await asyncpg.connect(url)
    try:
        return {row[0] for row in await connection.fetch(query)}
    finally:
        await connection.close()


async def downgrade(url, to="base"):
    def run(connection):
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(bundled("migrations")))
        command.downgrade(config, to)

    engine = create_async_engine(
        "postgresql+asyncpg://", async_creator=lambda: asyncpg.connect(url), poolclass=NullPool
    )
    async with engine.begin() as connection:
        await connection.run_sync(run)


async def test_migrations_yield_the_schema_and_go_down_and_up_again(postgres, new_database):
    url = new_database(empty=True)
    await values(url, "CREATE EXTENSION vector")
    before = await values(url, LEFT_BEHIND)
    await migrate.migrate(url)
    first = schema(postgres, url)
    for table in ("documents", "doc_trees", "doc_nodes", "document_chunks", "chunk_embeddings"):
        assert f"CREATE TABLE public.{table} (" in first
    assert "CREATE TABLE public.pgqueuer (" in first

    await values(url, "INSERT INTO collections (name) VALUES ('hr')")
    await downgrade(url)
    left = await values(url, LEFT_BEHIND) - before
    assert [name for name in left if "alembic_version" not in name] == []

    await migrate.migrate(url)
    assert schema(postgres, url) == first


async def test_a_summarised_tree_survives_going_down_and_up(start, endpoint, readers_in_threads):
    mulu = start(**scripted_models(endpoint))
    document_id = mulu.upload("handbook.md", HANDBOOK)["id"]
    nodes, url = mulu.nodes(document_id), mulu.settings.database_url.get_secret_value()
    mulu.stop()
    await downgrade(url, "0001")
    assert start(worker=False, database_url=url).nodes(document_id) == nodes


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Adds a migration that runs the given statements."""
    versions = shutil.copytree(bundled("migrations"), tmp_path / "migrations") / "versions"
    head = f"revision, down_revision = '9000', {migrate.known_revisions()[-1]!r}\n"

    def add(*statements):
        steps = "".join(f"    op.execute({statement!r})\n" for statement in statements)
        script = f"from alembic import op\n{head}def upgrade():\n{steps}"
        (versions / "9000_next.py").write_text(script, encoding="utf-8")
        monkeypatch.setattr(migrate, "bundled", lambda name: tmp_path / name)

    return add


async def test_a_later_release_migrates_a_library_and_keeps_its_rows(new_database, next_release):
    await values(url := new_database(), "INSERT INTO collections (name) VALUES ('hr')")
    next_release("ALTER TABLE collections ADD note text DEFAULT '!'")
    await migrate.migrate(url)
    assert await values(url, "SELECT name || note FROM collections") == {"hr!"}


async def test_a_migration_that_fails_changes_nothing(postgres, new_database, next_release):
    before = schema(postgres, url := new_database())
    next_release("ALTER TABLE collections ADD note text", "SELECT 1 / 0")
    with pytest.raises(Exception, match="division by zero"):
        await migrate.migrate(url)
    assert schema(postgres, url) == before
    assert "9000" not in await values(url, "SELECT version_num FROM alembic_version")


async def test_members_are_plain_documents_in_the_schema_before_theirs(start, readers_in_threads):
    mulu = start()
    mulu.upload("a.zip", zipped({"a.md": "Twenty days."}))
    url = mulu.settings.database_url.get_secret_value()
    mulu.stop()
    await downgrade(url, "0004")
    listed = start(worker=False, database_url=url).get("/documents")["items"]
    assert [(d["filename"], d["parent_id"]) for d in listed] == [("a.md", None), ("a.zip", None)]
