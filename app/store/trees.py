"""Read trees and their nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from app.document.postings import address
from app.errors import NotFound
from app.store.database import Connection
from app.store.rows import address_columns, decode, decode_all


@dataclass(frozen=True, slots=True)
class Node:
    id: UUID
    tree_id: UUID
    doc_key: int
    ordinal: int
    last_descendant: int
    parent_id: UUID | None
    node_level: int
    node_index: int
    title: str
    node_path: str
    page_start: int | None
    page_end: int | None
    char_start: int
    char_end: int
    body_start: int
    body_end: int
    chunk_start: int
    chunk_end: int
    summary: str
    keywords: tuple[str, ...]
    summary_model: str | None
    content_preview: str
    body_hash: str
    content_hash: str

    @property
    def path(self) -> str:
        return self.node_path

    @property
    def address(self) -> int:
        return address(self.doc_key, self.ordinal)


@dataclass(frozen=True, slots=True)
class Tree:
    tree_id: UUID  # new with every revision, except for one that only adds summaries
    document_id: UUID
    title: str
    description: str
    total_pages: int | None
    total_nodes: int
    total_tokens: int
    depth: int


def outermost(nodes: Sequence[Node]) -> list[Node]:
    """Return those of the nodes whose parents are not among them."""
    ids = {node.id for node in nodes}
    return [node for node in nodes if node.parent_id not in ids]


def within_sections(nodes: Sequence[Node], node_ids: Sequence[UUID] | None) -> list[Node]:
    """Return, of nodes in reading order, these sections and their subsections; with None, all."""
    if node_ids is None:
        return list(nodes)
    inside = set(node_ids)
    for node in nodes:
        if node.parent_id in inside:
            inside.add(node.id)
    return [node for node in nodes if node.id in inside]


async def get_tree(connection: Connection, revision_id: UUID) -> Tree:
    row = await connection.fetchrow("SELECT * FROM doc_trees WHERE revision_id = $1", revision_id)
    assert row is not None
    return decode(Tree, row)


async def list_nodes(connection: Connection, *doc_keys: int) -> list[Node]:
    """List the documents' nodes, in reading order."""
    query = "SELECT * FROM doc_nodes WHERE doc_key = ANY($1) ORDER BY doc_key, ordinal"
    return decode_all(Node, await connection.fetch(query, doc_keys))


async def get_node(connection: Connection, doc_key: int, node_id: UUID) -> Node:
    query = "SELECT * FROM doc_nodes WHERE doc_key = $1 AND id = $2"
    row = await connection.fetchrow(query, doc_key, node_id)
    if row is None:
        raise NotFound(f"The document has no section {node_id}.", code="section_not_found")
    return decode(Node, row)


async def list_subtree(connection: Connection, node: Node) -> list[Node]:
    query = (
        "SELECT * FROM doc_nodes WHERE doc_key = $1 AND ordinal BETWEEN $2 AND $3 ORDER BY ordinal"
    )
    return decode_all(
        Node, await connection.fetch(query, node.doc_key, node.ordinal, node.last_descendant)
    )


async def nodes_at(connection: Connection, addresses: Sequence[int]) -> dict[int, Node]:
    rows = await connection.fetch(
        """SELECT n.* FROM unnest($1::int[], $2::int[]) a (doc_key, ordinal)
           JOIN doc_nodes n USING (doc_key, ordinal)""",
        *address_columns(addresses),
    )
    return {node.address: node for node in decode_all(Node, rows)}


async def section_chunks(
    connection: Connection, addresses: Sequence[int]
) -> dict[int, tuple[range, range]]:
    """Return the addresses of each node's own chunks, and of those of its whole subtree."""
    rows = await connection.fetch(
        """SELECT doc_key::bigint << 32, ordinal, chunk_start, chunk_end,
                  CASE WHEN last_descendant = ordinal THEN chunk_end ELSE (
                      SELECT chunk_start FROM doc_nodes
                      WHERE doc_key = n.doc_key AND ordinal = n.ordinal + 1) END
           FROM unnest($1::int[], $2::int[]) a (doc_key, ordinal)
           JOIN doc_nodes n USING (doc_key, ordinal)""",
        *address_columns(addresses),
    )
    return {
        first + ordinal: (range(first + start, first + own_end), range(first + start, first + end))
        for first, ordinal, start, end, own_end in rows
    }


async def node_addresses(
    connection: Connection, node_ids: Sequence[UUID], doc_keys: Sequence[int]
) -> dict[UUID, int]:
    query = "SELECT id, doc_key, ordinal FROM doc_nodes WHERE id = ANY($1) AND doc_key = ANY($2)"
    rows = await connection.fetch(query, node_ids, doc_keys)
    return {node_id: address(key, ordinal) for node_id, key, ordinal in rows}
