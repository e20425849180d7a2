"""Keep every version of a document, each with the days on which it is in force."""

from alembic import op

revision = "0003"
down_revision = "0002"

_TOTALS = "total_chunks, total_nodes, chunk_terms, title_terms, summary_terms, body_terms"
_DELETE_POSTINGS = """
    DELETE FROM chunk_postings WHERE segment = OLD.doc_key >> 6 AND doc_key = OLD.doc_key;
    DELETE FROM node_postings WHERE segment = OLD.doc_key >> 6 AND doc_key = OLD.doc_key;"""

UPGRADE = (
    # Checks that wait for the commit would keep the tables below from being altered.
    "SET CONSTRAINTS ALL IMMEDIATE",
    # A forgotten version keeps its number and its dates, so that no other answers for its days.
    """CREATE TABLE versions (
           document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
           version integer NOT NULL,
           created_at timestamptz NOT NULL,
           created_by text,
           effective_from date,
           in_force_from date NOT NULL DEFAULT '-infinity',
           in_force_until date NOT NULL DEFAULT 'infinity',  -- the first day on which it is not
           most_kept integer,  -- of it and those before it, until the others have been forgotten
           filename text,  -- null once it is forgotten, as is all below
           format text,
           sha256 text,
           size bigint,
           changes jsonb,
           compared_with integer,  -- the version that `changes` start from
           error text,  -- why its file cannot be read, if it was overtaken before it was
           revision jsonb,  -- its last one; null for the newest version, whose is the live one
           facts jsonb,  -- what the reader said of it; null until it has been read
           parts uuid[] NOT NULL DEFAULT '{}',
           images text[] NOT NULL DEFAULT '{}',
           PRIMARY KEY (document_id, version)
       )""",
    # An earlier version's text, blocks, cells and sections, in parts that versions share.
    """CREATE TABLE version_parts (
           document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
           hash uuid NOT NULL,
           data bytea NOT NULL,
           PRIMARY KEY (document_id, hash)
       )""",
    "ALTER TABLE version_parts ALTER data SET STORAGE MAIN",
    # Those of chunks that the next version lacked. They save embedding again, and no more.
    """CREATE TABLE version_vectors (
           document_id uuid NOT NULL,
           version integer NOT NULL,
           model_id integer NOT NULL REFERENCES embedding_models ON DELETE CASCADE,
           chunk_id uuid NOT NULL,
           window_number smallint NOT NULL,
           embedding halfvec NOT NULL,
           PRIMARY KEY (document_id, model_id, chunk_id, window_number),
           FOREIGN KEY (document_id, version) REFERENCES versions ON DELETE CASCADE
       )""",
    "ALTER TABLE version_vectors ALTER embedding SET STORAGE MAIN",
    # An earlier version that is indexed while it is in use, under a key that no document has.
    """CREATE TABLE open_versions (
           doc_key integer GENERATED ALWAYS AS IDENTITY (START 1073741824) PRIMARY KEY,
           document_id uuid NOT NULL,
           version integer NOT NULL,
           revision_id uuid NOT NULL UNIQUE REFERENCES revisions ON DELETE CASCADE,
           filename text NOT NULL,
           file_metadata jsonb NOT NULL,
           total_chunks integer NOT NULL,
           total_nodes integer NOT NULL,
           chunk_terms integer NOT NULL,
           title_terms integer NOT NULL,
           summary_terms integer NOT NULL,
           body_terms integer NOT NULL,
           used_at timestamptz NOT NULL DEFAULT now(),
           UNIQUE (document_id, version)
       )""",
    # The live revision's version and its days, kept here so that a scope needs no join.
    """ALTER TABLE documents ADD live_version integer,
           ADD in_force_from date NOT NULL DEFAULT '-infinity',
           ADD in_force_until date NOT NULL DEFAULT 'infinity'""",
    # Nothing is known of the versions before the one that a document has.
    """UPDATE documents d SET live_version = r.version, in_force_from =
           CASE r.version WHEN 1 THEN '-infinity' ELSE r.created_at::date END
       FROM revisions r WHERE r.id = d.live_revision""",
    """INSERT INTO versions (
           document_id, version, created_at, in_force_from, filename, format, sha256, size, changes)
       SELECT d.id, r.version, CASE r.version WHEN 1 THEN d.created_at ELSE r.created_at END,
              d.in_force_from, r.filename, r.format, r.sha256, r.size,
              CASE WHEN r.version > 1 THEN r.changes END
       FROM documents d JOIN revisions r ON r.id = d.live_revision""",
    "CREATE INDEX documents_in_force_from_idx ON documents (in_force_from)",
    "CREATE INDEX documents_in_force_until_idx ON documents (in_force_until)",
    # Every text that is indexed: each document's newest version, and the open ones.
    f"""CREATE VIEW editions AS
        SELECT id, doc_key, collection_id, filename, aliases, user_metadata, metadata,
               live_revision AS revision_id, live_version AS version, true AS is_newest,
               in_force_from, in_force_until, {_TOTALS}
        FROM documents
        UNION ALL
        SELECT d.id, o.doc_key, d.collection_id, o.filename, d.aliases, d.user_metadata,
               o.file_metadata || d.user_metadata, o.revision_id, version, false,
               v.in_force_from, v.in_force_until, o.{_TOTALS.replace(", ", ", o.")}
        FROM open_versions o JOIN versions v USING (document_id, version)
        JOIN documents d ON d.id = o.document_id""",
    # An open version's revision has no place in line.
    """ALTER TABLE revisions ALTER position DROP NOT NULL,
           ADD sent jsonb NOT NULL DEFAULT '{}'""",
    "ALTER TABLE doc_images ADD is_live boolean NOT NULL DEFAULT true",
    # Sections and chunks have the same ids in every version that holds them.
    "ALTER TABLE doc_trees DROP CONSTRAINT doc_trees_document_id_key",
    "CREATE INDEX doc_trees_document_id_idx ON doc_trees (document_id)",
    """ALTER TABLE document_chunks DROP CONSTRAINT document_chunks_node_id_fkey,
           DROP CONSTRAINT document_chunks_pkey, ADD PRIMARY KEY (chunk_id, doc_key)""",
    "ALTER TABLE doc_nodes DROP CONSTRAINT doc_nodes_pkey, ADD PRIMARY KEY (id, doc_key)",
    """ALTER TABLE document_chunks ADD CONSTRAINT document_chunks_node_id_fkey
           FOREIGN KEY (node_id, doc_key) REFERENCES doc_nodes ON DELETE CASCADE""",
    # A key is now a document's or an open version's, which no foreign key can say.
    "ALTER TABLE chunk_embeddings DROP CONSTRAINT chunk_embeddings_doc_key_fkey",
    "ALTER TABLE node_embeddings DROP CONSTRAINT node_embeddings_doc_key_fkey",
    "DROP FUNCTION delete_postings CASCADE",
    f"""CREATE FUNCTION delete_index() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN {_DELETE_POSTINGS}
            DELETE FROM chunk_embeddings WHERE doc_key = OLD.doc_key;
            DELETE FROM node_embeddings WHERE doc_key = OLD.doc_key;
            RETURN NULL;
        END $$""",
    *(
        f"""CREATE TRIGGER delete_index AFTER DELETE ON {table}
            FOR EACH ROW EXECUTE FUNCTION delete_index()"""
        for table in ("documents", "open_versions")
    ),
)
DOWNGRADE = (
    "DELETE FROM revisions WHERE position IS NULL",
    "DELETE FROM doc_images WHERE NOT is_live",
    """DELETE FROM original_files
       WHERE (document_id, sha256) NOT IN (SELECT document_id, sha256 FROM revisions)""",
    "SET CONSTRAINTS ALL IMMEDIATE",
    "DROP VIEW editions",
    "DROP FUNCTION delete_index CASCADE",
    "DROP TABLE open_versions, version_vectors, version_parts, versions",
    f"""CREATE FUNCTION delete_postings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN{_DELETE_POSTINGS}
    RETURN NULL;
END $$""",
    """CREATE TRIGGER delete_postings AFTER DELETE ON documents
       FOR EACH ROW EXECUTE FUNCTION delete_postings()""",
    *(
        f"""ALTER TABLE {table}
            ADD FOREIGN KEY (doc_key) REFERENCES documents (doc_key) ON DELETE CASCADE"""
        for table in ("chunk_embeddings", "node_embeddings")
    ),
    """ALTER TABLE document_chunks DROP CONSTRAINT document_chunks_node_id_fkey,
           DROP CONSTRAINT document_chunks_pkey, ADD PRIMARY KEY (chunk_id)""",
    "ALTER TABLE doc_nodes DROP CONSTRAINT doc_nodes_pkey, ADD PRIMARY KEY (id)",
    "ALTER TABLE document_chunks ADD FOREIGN KEY (node_id) REFERENCES doc_nodes ON DELETE CASCADE",
    "DROP INDEX doc_trees_document_id_idx",
    "ALTER TABLE doc_trees ADD UNIQUE (document_id)",
    "ALTER TABLE doc_images DROP is_live",
    "ALTER TABLE revisions ALTER position SET NOT NULL, DROP sent",
    "ALTER TABLE documents DROP live_version, DROP in_force_from, DROP in_force_until",
)


def upgrade() -> None:
    for statement in UPGRADE:
        op.execute(statement)


def downgrade() -> None:
    for statement in DOWNGRADE:
        op.execute(statement)
