CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE collections (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE documents (
    id uuid PRIMARY KEY,
    doc_key integer GENERATED ALWAYS AS IDENTITY UNIQUE,  -- never reused; postings and vectors use it
    collection_id integer NOT NULL REFERENCES collections,
    filename text NOT NULL,
    source_path text,  -- its path within a synced folder
    file_metadata jsonb NOT NULL DEFAULT '{}',
    user_metadata jsonb NOT NULL DEFAULT '{}',
    metadata jsonb GENERATED ALWAYS AS (file_metadata || user_metadata) STORED,
    live_revision uuid,  -- what searches see
    latest_revision uuid NOT NULL,  -- what status describes
    status text NOT NULL CHECK (status IN ('queued', 'indexing', 'ready', 'partial', 'failed')),
    stage text NOT NULL DEFAULT 'queued',
    done integer NOT NULL DEFAULT 0,
    total integer NOT NULL DEFAULT 0,
    error text,
    error_code text,
    error_status smallint,  -- the HTTP status that goes with the error
    -- Totals of the live revision, kept here so that a scope's statistics need no join.
    total_chunks integer NOT NULL DEFAULT 0,
    total_nodes integer NOT NULL DEFAULT 0,
    chunk_terms integer NOT NULL DEFAULT 0,
    title_terms integer NOT NULL DEFAULT 0,
    summary_terms integer NOT NULL DEFAULT 0,
    body_terms integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON documents (collection_id, filename);

CREATE TABLE original_files (
    document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
    sha256 text NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (document_id, sha256)
);
ALTER TABLE original_files ALTER data SET STORAGE EXTERNAL;  -- most formats are compressed already

-- One indexing of one file. A document has a live revision, and at most one more that is pending.
CREATE TABLE revisions (
    id uuid PRIMARY KEY,
    document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
    version integer NOT NULL,
    filename text NOT NULL,
    sha256 text NOT NULL,
    size bigint NOT NULL,
    format text NOT NULL,
    media_type text NOT NULL,
    settings jsonb NOT NULL,
    amendments jsonb NOT NULL,  -- outline corrections, and what models added
    reread boolean NOT NULL,  -- false when the live revision's blocks will do
    inherited jsonb NOT NULL,  -- an imported tree, whose ids and summaries the new one takes over
    -- Filled in when the revision is published.
    text text,
    coverage jsonb,
    warnings jsonb,
    changes jsonb,
    versions jsonb,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON revisions (document_id);
ALTER TABLE documents
    ADD FOREIGN KEY (live_revision) REFERENCES revisions DEFERRABLE INITIALLY DEFERRED,
    ADD FOREIGN KEY (latest_revision) REFERENCES revisions DEFERRABLE INITIALLY DEFERRED;
CREATE INDEX ON documents (live_revision);
CREATE INDEX ON documents (latest_revision);

-- Blocks as the reader saw them, before any correction.
CREATE TABLE doc_blocks (
    revision_id uuid NOT NULL REFERENCES revisions ON DELETE CASCADE,
    char_start integer NOT NULL,
    char_end integer NOT NULL,
    kind text NOT NULL,
    level integer NOT NULL,
    title text NOT NULL,
    clause integer,
    image text,
    marks jsonb NOT NULL,  -- [offset, page, box, sheet, row] wherever the place in the source changes
    PRIMARY KEY (revision_id, char_start)
);

CREATE TABLE doc_images (
    document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
    id text NOT NULL,
    media_type text NOT NULL,
    data bytea NOT NULL,
    text text,  -- what OCR has read in it
    awaits_ocr boolean NOT NULL,
    PRIMARY KEY (document_id, id)
);
ALTER TABLE doc_images ALTER data SET STORAGE EXTERNAL;

CREATE TABLE doc_trees (
    tree_id uuid PRIMARY KEY REFERENCES revisions ON DELETE CASCADE,
    document_id uuid NOT NULL UNIQUE REFERENCES documents ON DELETE CASCADE,
    title text NOT NULL,
    description text NOT NULL,
    total_pages integer,
    total_nodes integer NOT NULL,
    total_tokens integer NOT NULL,
    depth integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE doc_nodes (
    id uuid PRIMARY KEY,  -- survives revisions
    tree_id uuid NOT NULL REFERENCES doc_trees ON DELETE CASCADE,
    doc_key integer NOT NULL,
    ordinal integer NOT NULL,  -- in reading order; a subtree runs up to last_descendant
    last_descendant integer NOT NULL,
    parent_id uuid,
    node_level integer NOT NULL,
    node_index integer NOT NULL,
    title text NOT NULL,
    node_path text NOT NULL,
    page_start integer,
    page_end integer,
    char_start integer NOT NULL,
    char_end integer NOT NULL,
    body_start integer NOT NULL,  -- the node's own text, without heading or subsections
    body_end integer NOT NULL,
    chunk_start integer NOT NULL,  -- chunk indexes of the subtree, end exclusive
    chunk_end integer NOT NULL,
    summary text NOT NULL,
    keywords text[] NOT NULL,
    summary_model text,  -- null for an extractive summary
    content_preview text NOT NULL,
    body_hash text NOT NULL,
    content_hash text NOT NULL,
    UNIQUE (doc_key, ordinal),
    UNIQUE (tree_id, parent_id, node_index) DEFERRABLE
);

CREATE TABLE document_chunks (
    chunk_id uuid PRIMARY KEY,  -- a hash of the embedded text, so unchanged chunks keep their vectors
    document_id uuid NOT NULL,
    doc_key integer NOT NULL,
    node_id uuid NOT NULL REFERENCES doc_nodes ON DELETE CASCADE,
    node_ordinal integer NOT NULL,
    chunk_index integer NOT NULL,
    fingerprint bigint NOT NULL,  -- equal for the same passage in copies of a file
    content text NOT NULL,
    header text,
    metadata jsonb NOT NULL,
    UNIQUE (doc_key, chunk_index)
);
CREATE INDEX ON document_chunks (node_id);

-- Packed postings (see app/document/postings.py). The leading segment, doc_key >> 6, keeps one
-- document's inserts on few index pages.
CREATE TABLE chunk_postings (
    term bigint NOT NULL,
    segment integer NOT NULL,
    doc_key integer NOT NULL,
    block smallint NOT NULL,
    entries bytea NOT NULL
) WITH (autovacuum_vacuum_insert_scale_factor = 0.01, autovacuum_vacuum_scale_factor = 0.02);
ALTER TABLE chunk_postings ALTER entries SET STORAGE PLAIN;
CREATE UNIQUE INDEX ON chunk_postings (segment, term, doc_key, block) INCLUDE (entries);

CREATE TABLE node_postings (LIKE chunk_postings INCLUDING ALL)
    WITH (autovacuum_vacuum_insert_scale_factor = 0.01, autovacuum_vacuum_scale_factor = 0.02);

-- Postings have no foreign key, whose check would cost more than the insert.
CREATE FUNCTION delete_postings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM chunk_postings WHERE segment = OLD.doc_key >> 6 AND doc_key = OLD.doc_key;
    DELETE FROM node_postings WHERE segment = OLD.doc_key >> 6 AND doc_key = OLD.doc_key;
    RETURN NULL;
END $$;
CREATE TRIGGER delete_postings AFTER DELETE ON documents
    FOR EACH ROW EXECUTE FUNCTION delete_postings();

CREATE TABLE embedding_models (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    base_url text,
    requested_dimensions integer,
    dimensions integer NOT NULL,
    baseline real NOT NULL,  -- the cosine of unrelated texts, which calibrates scores
    state text NOT NULL UNIQUE CHECK (state IN ('active', 'building')),
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE chunk_embeddings (
    chunk_id uuid NOT NULL,
    doc_key integer NOT NULL REFERENCES documents (doc_key) ON DELETE CASCADE,
    model_id integer NOT NULL,
    window_number smallint NOT NULL,
    embedding halfvec NOT NULL,
    PRIMARY KEY (doc_key, model_id, chunk_id, window_number)
);
ALTER TABLE chunk_embeddings ALTER embedding SET STORAGE MAIN;

CREATE TABLE node_embeddings (
    node_id uuid NOT NULL,
    doc_key integer NOT NULL REFERENCES documents (doc_key) ON DELETE CASCADE,
    model_id integer NOT NULL,
    basis text NOT NULL,  -- a hash of the text and summary behind the vector
    embedding halfvec NOT NULL,
    PRIMARY KEY (doc_key, model_id, node_id)
);
ALTER TABLE node_embeddings ALTER embedding SET STORAGE MAIN;

-- A row says that the revision has all its vectors in the model.
CREATE TABLE embedded_revisions (
    revision_id uuid NOT NULL REFERENCES revisions ON DELETE CASCADE,
    model_id integer NOT NULL REFERENCES embedding_models ON DELETE CASCADE,
    PRIMARY KEY (revision_id, model_id)
);

-- The truth about unfinished work. Queue messages only wake workers up.
CREATE TABLE indexing_jobs (
    document_id uuid PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    lane text NOT NULL,
    due_at timestamptz NOT NULL DEFAULT now(),
    sent_at timestamptz,
    lease uuid,  -- only its holder may write
    lease_until timestamptz,
    crashes integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0
);

-- Summaries and figure descriptions, by a hash of the model and the prompt.
CREATE TABLE model_outputs (
    document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
    key text NOT NULL,
    output jsonb NOT NULL,
    PRIMARY KEY (key, document_id)
);
CREATE INDEX ON model_outputs (document_id);

CREATE TABLE api_keys (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    secret_hash text NOT NULL UNIQUE,
    prefix text NOT NULL,
    collections text[] NOT NULL,
    can_write boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

CREATE TABLE conversations (
    id uuid PRIMARY KEY,
    serial bigint GENERATED ALWAYS AS IDENTITY,
    key_id uuid REFERENCES api_keys,  -- null for the admin
    title text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON conversations (key_id, serial);

CREATE TABLE turns (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
    question text NOT NULL,
    answer text NOT NULL,
    details jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON turns (conversation_id, id);

-- No foreign keys: what was spent stays spent when a document or a conversation is deleted.
CREATE TABLE llm_calls (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    model text NOT NULL,
    purpose text NOT NULL,
    document_id uuid,
    key_id uuid,
    prompt_tokens integer NOT NULL,
    completion_tokens integer NOT NULL,
    estimated boolean NOT NULL,
    latency_ms integer NOT NULL,
    cost double precision NOT NULL,
    succeeded boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON llm_calls (document_id) WHERE document_id IS NOT NULL;
CREATE INDEX ON llm_calls (created_at);
