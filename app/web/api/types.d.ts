/** The fields of the API's replies that the page reads. A test holds them to the OpenAPI schema. */
declare namespace Api {
  interface Listing<T> {
    items: T[];
    next_cursor: string | null;
  }

  interface Notice {
    code: string;
    message: string;
  }

  interface Info {
    version: string;
    key_name: string | null;
    can_write: boolean;
    collections: string[] | null;
    chat_models: string[];
    file_types: string[];
    max_upload_mb: number;
  }

  interface Collection {
    name: string;
    documents: number;
  }

  interface Progress {
    stage: string;
    done: number;
    total: number;
  }

  interface Changes {
    added: string[];
    removed: string[];
    changed: string[];
    embedded: number;
    reused: number;
  }

  type Status = "queued" | "indexing" | "ready" | "partial" | "failed";

  interface Document {
    id: string;
    filename: string;
    collection: string;
    metadata: Record<string, unknown>;
    version: number;
    format: string;
    size: number;
    summary: string | null;
    total_chunks: number;
    total_pages: number | null;
    status: Status;
    searchable: boolean;
    progress: Progress;
    error: string | null;
    error_code: string | null;
    warnings: Notice[];
    changes: Changes | null;
    updated_at: string;
  }

  interface Node {
    id: string;
    parent_id: string | null;
    node_level: number;
    node_index: number;
    title: string;
    summary: string;
    keywords: string[];
    page_start: number | null;
    page_end: number | null;
    char_start: number;
    char_end: number;
    children: Node[];
  }

  interface Tree {
    tree_id: string;
    root: Node;
  }

  interface Block {
    kind: "heading" | "paragraph" | "list" | "table" | "code" | "figure";
    char_start: number;
    char_end: number;
    text: string;
    title: string;
    image: string | null;
    page: number | null;
    rows: number[];
  }

  interface Place {
    page: number | null;
    box: [number, number, number, number] | null;
  }

  interface Skipped {
    what: string;
    place: string;
    reason: string;
  }

  interface Coverage {
    outline: string[];
    counts: Record<string, number>;
    skipped: Skipped[];
    pages_estimated: boolean;
  }

  interface Chunk {
    document_id: string;
    filename: string;
    chunk_index: number;
    content: string;
    header: string | null;
    node_id: string;
    node_path: string;
    page_start: number | null;
    page_end: number | null;
    char_start: number;
    char_end: number;
    sheet: string | null;
    row_start: number | null;
    row_end: number | null;
  }

  interface Hit extends Chunk {
    score: number;
    fused_score: number;
    vector_score: number | null;
    keyword_score: number | null;
    node_score: number;
    node_boost: number;
    rerank_score: number | null;
  }

  interface Visit {
    document_id: string;
    node_id: string;
    node_path: string;
    score: number;
  }

  interface Search {
    strategy: string;
    total_llm_calls: number;
    notices: Notice[];
    results: Hit[];
    routed: Visit[];
    path: Visit[];
  }

  interface Citation extends Chunk {
    index: number;
    quote: string;
    quote_start: number;
    quote_end: number;
    quote_page_start: number | null;
    quote_page_end: number | null;
    source_state: "unchanged" | "changed" | "deleted";
  }

  interface Unsupported {
    start: number;
    end: number;
  }

  interface Turn {
    question: string;
    answer: string;
    mode: "rag" | "extractive" | "chat";
    citations: Citation[];
    unsupported: Unsupported[];
    notices: Notice[];
  }

  interface Conversation {
    id: string;
    title: string;
    updated_at: string;
  }

  interface Transcript extends Conversation {
    turns: Turn[];
  }
}
