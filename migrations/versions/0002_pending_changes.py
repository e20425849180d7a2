"""Keep each accepted change until a later one succeeds, and model replies only while needed."""

from alembic import op

revision = "0002"
down_revision = "0001"

UPGRADE = (
    # A document may now have several pending revisions. The worker reads the last that has not
    # failed, and `metadata` replaces the user's when the revision is published.
    """ALTER TABLE revisions
           ADD position integer NOT NULL DEFAULT 0, ADD metadata jsonb, ADD failure jsonb""",
    """UPDATE revisions r SET position = 1, failure = CASE WHEN d.status = 'failed' THEN
           jsonb_build_object('message', d.error, 'code', d.error_code, 'status', d.error_status)
           END
       FROM documents d
       WHERE r.id = d.latest_revision AND r.id IS DISTINCT FROM d.live_revision""",
    # Whether the live revision is still due its pictures and summaries. `status` cannot say, once
    # it describes an update that failed.
    "ALTER TABLE documents ADD awaits_enrichment boolean NOT NULL DEFAULT false",
    """UPDATE documents SET awaits_enrichment = true
       WHERE status IN ('queued', 'indexing', 'partial') AND live_revision IS NOT NULL
         AND id IN (SELECT document_id FROM indexing_jobs)""",
    # A cached reply names what it is about, and goes when that leaves the document. One that cannot
    # be placed may be about an earlier version: it goes now if there was one, or else at the next.
    "ALTER TABLE model_outputs ADD subject text NOT NULL DEFAULT ''",
    """UPDATE model_outputs o SET subject = n.content_hash
       FROM documents d JOIN doc_nodes n USING (doc_key)
       WHERE d.id = o.document_id AND n.summary = o.output ->> 'summary'""",
    """DELETE FROM model_outputs o USING documents d JOIN revisions r ON r.id = d.live_revision
       WHERE d.id = o.document_id AND r.version > 1 AND o.subject = ''""",
    # Lists are paged by time, since a serial number tells a key how much others have added.
    "CREATE INDEX documents_created_at_idx ON documents (created_at)",
    "CREATE INDEX conversations_key_id_created_at_idx ON conversations (key_id, created_at)",
    "ALTER TABLE documents ALTER created_at SET DEFAULT clock_timestamp()",
    "ALTER TABLE conversations ALTER created_at SET DEFAULT clock_timestamp(), DROP serial",
    # Null for a block that was read by a release that kept no structure.
    "ALTER TABLE doc_blocks ADD structure jsonb",
)
DOWNGRADE = (
    "ALTER TABLE doc_blocks DROP structure",
    "ALTER TABLE conversations ADD serial bigint GENERATED ALWAYS AS IDENTITY",
    "CREATE INDEX ON conversations (key_id, serial)",
    "ALTER TABLE conversations ALTER created_at SET DEFAULT now()",
    "ALTER TABLE documents ALTER created_at SET DEFAULT now()",
    "DROP INDEX documents_created_at_idx, conversations_key_id_created_at_idx",
    "ALTER TABLE model_outputs DROP subject",
    "ALTER TABLE documents DROP awaits_enrichment",
    "ALTER TABLE revisions DROP position, DROP metadata, DROP failure",
)


def upgrade() -> None:
    for statement in UPGRADE:
        op.execute(statement)


def downgrade() -> None:
    for statement in DOWNGRADE:
        op.execute(statement)
