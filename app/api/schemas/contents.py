"""What was read from a document: its tree, chunks and blocks."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field

from app.api.schemas.base import Reply
from app.document.blocks import Box, Kind
from app.store.trees import Node, Tree


class NodeFields(Reply):
    id: UUID
    parent_id: UUID | None
    node_level: int
    node_index: int
    title: str
    node_path: str
    summary: str
    summary_model: str | None
    """The chat model that wrote the summary; null if it is extracted."""
    keywords: list[str]
    content_preview: str
    page_start: int | None
    page_end: int | None
    char_start: int
    char_end: int


class NodeOut(NodeFields):
    children: list["NodeOut"] = Field(default_factory=list)


class SectionOut(NodeOut):
    content: str
    """From its heading to the end of its last descendant."""


class TreeOut(Reply):
    tree_id: UUID
    document_id: UUID
    title: str
    description: str
    total_pages: int | None
    total_nodes: int
    total_tokens: int
    depth: int
    root: NodeOut

    @classmethod
    def of(cls, tree: Tree, nodes: Sequence[Node]) -> "TreeOut":
        return cls(**{name: getattr(tree, name) for name in Tree.__slots__}, root=nest(nodes))


def nest(nodes: Sequence[Node]) -> NodeOut:
    """A subtree, from its nodes in reading order."""
    made = {node.id: NodeOut.model_validate(node) for node in nodes}
    for node in nodes[1:]:
        assert node.parent_id is not None
        made[node.parent_id].children.append(made[node.id])
    return made[nodes[0].id]


class ChunkOut(Reply):
    chunk_id: UUID
    document_id: UUID
    filename: str
    chunk_index: int
    total_chunks: int
    content: str
    header: str | None
    node_id: UUID
    node_title: str
    node_path: str
    level: int
    page_start: int | None
    page_end: int | None
    char_start: int
    char_end: int
    sheet: str | None
    row_start: int | None
    row_end: int | None
    clauses: list[int]
    """The N of each 第N条 in it."""


class BlockOut(Reply):
    kind: Kind
    char_start: int
    char_end: int
    text: str
    """Its Markdown. Empty for a heading that a model proposed."""
    title: str
    """For a heading: its plain title, as corrected."""
    image: str | None
    page: int | None
    sheet: str | None
    rows: list[int]
    """For a sheet's table: the sheet row of each line, leaving out the rule under the header."""


class PlaceOut(Reply):
    page: int | None
    box: Box | None
    """Left, top, right and bottom, as fractions of the page."""
    sheet: str | None
    row: int | None
