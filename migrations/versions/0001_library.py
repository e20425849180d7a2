"""Create the library's tables and the job queue."""

from pathlib import Path

from alembic import op
from pgqueuer import Queries

revision = "0001"
down_revision = None


def upgrade() -> None:
    # Through asyncpg itself, since op.execute takes one statement at a time.
    schema = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8")
    connection = op.get_bind().connection.dbapi_connection
    connection.run_async(lambda raw: raw.execute(schema))
    connection.run_async(lambda raw: Queries.from_asyncpg_connection(raw).install())
