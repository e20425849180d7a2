"""A revision's references, what can be referred to in it, and the names that it is cited by."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from app.document.links.model import LinkKind, Links, Target
from app.store.database import Connection
from app.store.rows import END, copy_rows, decode_all
from app.store.scope import Scope, edition_sql


@dataclass(frozen=True, slots=True)
class Edition:
    """A document's text, as one end of a link."""

    document_id: UUID
    doc_key: int
    revision_id: UUID
    version: int
    filename: str
    collection_id: int
    cited_as: tuple[str, ...] | None  # None if it was indexed by a release that kept no links


@dataclass(frozen=True, slots=True)
class StoredLink:
    revision_id: UUID
    kind: LinkKind
    text: str
    char_start: int
    char_end: int
    keys: tuple[str, ...]
    document: str | None  # the key of another text's name
    target: int | None  # its place among the revision's targets


@dataclass(frozen=True, slots=True)
class SectionStart:
    char_start: int
    char_end: int
    id: UUID
    node_path: str


_EDITIONS = """SELECT d.id AS document_id, doc_key, revision_id, version, filename, collection_id,
                      cited_as FROM editions d JOIN doc_trees t USING (revision_id)"""


async def insert_links(connection: Connection, revision_id: UUID, text: str, found: Links) -> None:
    numbers = {target: number for number, target in enumerate(found.targets)}
    targets = (
        (revision_id, number, t.kind, t.keys, t.label, t.start, t.end, t.depth)
        for number, t in enumerate(found.targets)
    )
    links = (
        (
            *(revision_id, link.start, number, link.end, link.kind, text[link.start : link.end]),
            *(link.keys, link.document, numbers[link.target] if link.target else None),
        )
        for number, link in enumerate(found.links)
    )
    await copy_rows(connection, "doc_targets", targets)
    await copy_rows(connection, "doc_links", links)


async def editions_by_key(connection: Connection, doc_keys: Collection[int]) -> list[Edition]:
    query = f"{_EDITIONS} WHERE doc_key = ANY($1) ORDER BY doc_key"
    return decode_all(Edition, await connection.fetch(query, list(doc_keys)))


async def editions_named(
    connection: Connection, scope: Scope, names: Collection[str]
) -> list[Edition]:
    """Return the scope's texts that go by any of these name keys, the one added last first."""
    arguments: list[object] = [list(names)]
    query = f"""{_EDITIONS} WHERE cited_as && $1 AND {edition_sql(scope, arguments)}
                ORDER BY (SELECT doc_key FROM documents WHERE id = d.id) DESC"""
    return decode_all(Edition, await connection.fetch(query, *arguments))


async def editions_citing(
    connection: Connection, scope: Scope, names: Collection[str]
) -> list[Edition]:
    """Return the scope's texts that cite any of these name keys."""
    arguments: list[object] = [list(names)]
    query = f"""{_EDITIONS} WHERE {edition_sql(scope, arguments)} AND revision_id IN (
                    SELECT revision_id FROM doc_links WHERE document = ANY($1)) ORDER BY doc_key"""
    return decode_all(Edition, await connection.fetch(query, *arguments))


async def get_links(
    connection: Connection,
    revision_id: UUID,
    start: int = 0,
    end: int = END,
    *,
    to_names: Collection[str] | None = None,
) -> list[StoredLink]:
    """Return the links that start in a range, in order; or only those to some other texts."""
    rows = await connection.fetch(
        """SELECT * FROM doc_links WHERE revision_id = $1 AND char_start >= $2 AND char_start < $3
             AND ($4::text[] IS NULL OR document = ANY($4)) ORDER BY char_start, number""",
        *(revision_id, start, end, None if to_names is None else list(to_names)),
    )
    return decode_all(StoredLink, rows)


async def get_targets(connection: Connection, revision_id: UUID) -> list[Target]:
    rows = await connection.fetch(
        """SELECT kind, keys, label, char_start, char_end, depth FROM doc_targets
           WHERE revision_id = $1 ORDER BY number""",
        revision_id,
    )
    return [Target(LinkKind(kind), tuple(keys), *rest) for kind, keys, *rest in rows]


async def get_section_starts(connection: Connection, doc_key: int) -> Sequence[SectionStart]:
    query = """SELECT char_start, char_end, id, node_path FROM doc_nodes WHERE doc_key = $1
               ORDER BY ordinal"""
    return [SectionStart(*row) for row in await connection.fetch(query, doc_key)]
