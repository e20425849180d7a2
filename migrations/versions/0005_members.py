"""Tie the files of a zip or a mail to the document that they came in."""

from alembic import op

revision = "0005"
down_revision = "0004"

UPGRADE = (
    """ALTER TABLE documents
           ADD parent_id uuid REFERENCES documents ON DELETE CASCADE,  -- in the same collection
           ADD member_path text,  -- within the parent
           ADD depth smallint NOT NULL DEFAULT 0,  -- how many containers it lies in
           ADD dropped_in integer,  -- the version of the parent from which on it is missing
           ADD CHECK ((parent_id IS NULL) = (member_path IS NULL))""",
    "CREATE INDEX ON documents (parent_id) WHERE parent_id IS NOT NULL",
    # What a container has handed out. A member that is deleted stays here, and so does not return.
    """CREATE TABLE unpacked_files (
           document_id uuid PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
           sha256_by_path jsonb NOT NULL
       )""",
)
DOWNGRADE = (
    "DROP TABLE unpacked_files",
    "ALTER TABLE documents DROP parent_id, DROP member_path, DROP depth, DROP dropped_in",
)


def upgrade() -> None:
    for statement in UPGRADE:
        op.execute(statement)


def downgrade() -> None:
    for statement in DOWNGRADE:
        op.execute(statement)
