"""The part of the library's trees that a search may walk, with a prior on every node."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from app.document.postings import split_address
from app.store.database import Connection
from app.store.editions import document_ids_by_key
from app.store.scope import ResolvedScope
from app.store.trees import Node, list_nodes

MAX_DOCUMENTS = 5
CHILD_SHARE = 0.5  # of its best child's score, which a parent gains


@dataclass(frozen=True, slots=True, eq=False)
class Branch:
    """A node with its subtree, and how promising the pre-filter found it."""

    node: Node
    document_id: UUID
    prior: float  # from 0 to 1
    children: tuple["Branch", ...]

    @property
    def has_text(self) -> bool:
        return not self.children or self.node.body_end > self.node.body_start

    def walk(self) -> Iterator["Branch"]:
        yield self
        for child in self.children:
            yield from child.walk()


async def load_outline(
    connection: Connection, scope: ResolvedScope, scores: Mapping[int, float]
) -> list[Branch]:
    """Return the tops of the best documents, or of the scope's chosen sections within them."""
    allowed = set(scope.doc_keys)
    ranked = (split_address(at)[0] for at in sorted(scores, key=lambda at: (-scores[at], at)))
    keys = [*dict.fromkeys(key for key in ranked if key in allowed)]
    if not keys or len(allowed) <= MAX_DOCUMENTS:
        keys = list(scope.doc_keys)
    nodes = await list_nodes(connection, *keys[:MAX_DOCUMENTS])
    if scope.subtrees is not None:
        nodes = [n for n in nodes if any(n.address in tree.nodes for tree in scope.subtrees)]
    return build_outline(nodes, scores, await document_ids_by_key(connection, keys[:MAX_DOCUMENTS]))


def build_outline(
    nodes: Sequence[Node], scores: Mapping[int, float], document_ids: Mapping[int, UUID]
) -> list[Branch]:
    best_child: dict[UUID | None, float] = {}
    totals = {}
    for node in reversed(nodes):
        totals[node.id] = scores.get(node.address, 0) + CHILD_SHARE * best_child.get(node.id, 0)
        best_child[node.parent_id] = max(best_child.get(node.parent_id, 0), totals[node.id])
    scale = max(totals.values(), default=0) or 1
    children: dict[UUID | None, list[Branch]] = {}
    for node in reversed(nodes):
        below = tuple(reversed(children.pop(node.id, [])))
        branch = Branch(node, document_ids[node.doc_key], totals[node.id] / scale, below)
        children.setdefault(node.parent_id if node.parent_id in totals else None, []).append(branch)
    return children.get(None, [])[::-1]
