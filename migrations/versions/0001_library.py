"""Create the library's tables and the job queue."""

import re
from pathlib import Path

from alembic import op
from pgqueuer import Queries

revision = "0001"
down_revision = None

SCHEMA = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8")


def upgrade() -> None:
    # Through asyncpg itself, since op.execute takes one statement at a time.
    connection = op.get_bind().connection.dbapi_connection
    connection.run_async(lambda raw: raw.execute(SCHEMA))
    connection.run_async(lambda raw: Queries.from_asyncpg_connection(raw).install())


def downgrade() -> None:
    # pgvector stays: it takes a superuser to put back, and other tables may use it.
    connection = op.get_bind().connection.dbapi_connection
    connection.run_async(lambda raw: Queries.from_asyncpg_connection(raw).uninstall())
    for kind, name in re.findall(r"^CREATE (TABLE|FUNCTION) (\w+)", SCHEMA, re.MULTILINE):
        op.execute(f"DROP {kind} {name} CASCADE")
