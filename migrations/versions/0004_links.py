"""Store each revision's references, and what can be referred to in it."""

from alembic import op

revision = "0004"
down_revision = "0003"

UPGRADE = (
    # The keys of the names that others cite it by. Null if it awaits `mulu reindex` for its links.
    "ALTER TABLE doc_trees ADD cited_as text[]",
    "CREATE INDEX doc_trees_cited_as_idx ON doc_trees USING gin (cited_as)",
    """CREATE TABLE doc_targets (
           revision_id uuid NOT NULL REFERENCES revisions ON DELETE CASCADE,
           number integer NOT NULL,  -- in reading order, each before those inside it
           kind text NOT NULL,
           keys text[] NOT NULL,
           label text NOT NULL,
           char_start integer NOT NULL,
           char_end integer NOT NULL,
           depth smallint NOT NULL,
           PRIMARY KEY (revision_id, number)
       )""",
    # A link to another text is resolved when it is read, among the documents that the reader has.
    """CREATE TABLE doc_links (
           revision_id uuid NOT NULL REFERENCES revisions ON DELETE CASCADE,
           char_start integer NOT NULL,
           number integer NOT NULL,
           char_end integer NOT NULL,
           kind text NOT NULL,
           text text NOT NULL,
           keys text[] NOT NULL,
           document text,  -- the key of the other text's name
           target integer,  -- in this revision
           PRIMARY KEY (revision_id, char_start, number)
       )""",
    "CREATE INDEX ON doc_links USING hash (document) WHERE document IS NOT NULL",
    *(
        f"""CREATE TRIGGER keep_published BEFORE UPDATE ON {table}
            FOR EACH ROW EXECUTE FUNCTION keep_published()"""
        for table in ("doc_targets", "doc_links")
    ),
)
DOWNGRADE = ("DROP TABLE doc_links, doc_targets", "ALTER TABLE doc_trees DROP cited_as")


def upgrade() -> None:
    for statement in UPGRADE:
        op.execute(statement)


def downgrade() -> None:
    for statement in DOWNGRADE:
        op.execute(statement)
