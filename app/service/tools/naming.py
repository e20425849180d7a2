"""Find the document or section that a model names: by its id, or by what it is called."""

import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath
from typing import TypeVar
from uuid import UUID

from app.document.folding import fold
from app.document.spans import one_line
from app.errors import InvalidInput, NotFound
from app.service.access import Named, open_document
from app.service.scopes import at_time, checked_scope, require_collection
from app.service.tools.calls import ToolCall
from app.store.database import Connection
from app.store.documents import Document, list_documents
from app.store.names import Names, list_names
from app.store.scope import Scope, resolve
from app.store.trees import Node, list_nodes, within_sections
from mulu.types import Filter

Thing = TypeVar("Thing")

MAX_CHOICES = 10  # that an error lists
MAX_COMPARED = 500  # documents, first those whose names hold the one given
MAX_OUTLINES = 50  # documents in which a section is looked for by its title

_AT_VERSION = re.compile(r"(.+)@v?([1-9][0-9]{0,8})", re.DOTALL)


@asynccontextmanager
async def open_named(
    call: ToolCall, name: str
) -> AsyncIterator[tuple[Connection, Document, list[Node]]]:
    """Yield a connection, the document, and those of its sections that the caller may read."""
    document_id, version = await version_named(call, name)
    async with open_document(call.runtime, call.caller, document_id, version) as (
        connection,
        document,
    ):
        document.require_live()
        nodes = await list_nodes(connection, document.doc_key)
        yield connection, document, within_sections(nodes, call.caller.access.node_ids)


async def version_named(call: ToolCall, name: str) -> tuple[UUID, int | None]:
    """Return the document that a name means, and the number that follows it as in NAME@2."""
    name, version = split_version(name)
    scope = await at_time(call.runtime, call.caller.access, to_search=False)
    return await call.runtime.database.run(lambda c: _document_id(c, scope, name)), version


def split_version(name: str) -> tuple[str, int | None]:
    found = _AT_VERSION.fullmatch(name.strip())
    return (found[1], int(found[2])) if found else (name, None)


async def scope_named(
    call: ToolCall,
    collections: Named,
    documents: Sequence[str] | None,
    sections: Sequence[str] | None,
    filter: Filter | None = None,
    as_of: date | None = None,
) -> Scope:
    """Return the scope that a call asks for, within the caller's. An empty name is no choice."""
    runtime, caller = call.runtime, call.caller
    await require_collection(runtime, caller, collections)
    scope = await checked_scope(runtime, caller, collections, filter=filter)
    named = [split_version(name) for name in dict.fromkeys(documents or ()) if name]
    if not all(as_id(name) for name, _ in named):
        scope = await at_time(runtime, scope, to_search=False)
    async with runtime.database.connection() as connection:
        ids = [await _document_id(connection, scope, name) for name, _ in named]
    version = next((number for _, number in named if number), None)
    if version and (as_of or len(named) > 1):
        raise InvalidInput("With NAME@N, give one document and no as_of.")
    scope = await checked_scope(runtime, caller, collections, ids or None, filter=filter)
    scope = await at_time(runtime, scope, as_of, version)
    if not (names := [name for name in dict.fromkeys(sections or ()) if name]):
        return scope
    nodes = []
    if not all(map(as_id, names)):
        nodes = await runtime.database.run(lambda connection: _nodes_in(connection, scope))
    node_ids = [as_id(name) or section_named(nodes, name).id for name in names]
    chosen = await checked_scope(runtime, caller, collections, ids or None, node_ids, filter)
    return replace(chosen, as_of=scope.as_of, version=scope.version)


def section_named(nodes: Sequence[Node], name: str) -> Node:
    """Return the one section with this id, path, title, number, or title without its number."""
    wanted, node_id = _plain(name), as_id(name)
    found = _best_matches(
        nodes,
        lambda node: node.id == node_id,
        lambda node: f">{_plain(node.node_path)}".endswith(f">{wanted}"),
        lambda node: _plain(node.title).startswith((f"{wanted} ", f"{wanted}. ", f"{wanted}、")),
        lambda node: _plain(node.title).endswith((f" {wanted}", f"、{wanted}")),
    )
    if len(found) == 1:
        return found[0]
    if found:
        choices = _listed([f"{node.node_path} (id {node.id})" for node in found])
        raise InvalidInput(f"{name!r} names several sections. Give a path or an id: {choices}.")
    near = [node for node in nodes if wanted in _plain(node.title)] or nodes
    choices = _listed([node.node_path for node in sorted(near, key=lambda node: node.node_level)])
    message = f"There is no section {name!r}. get_outline lists them all. Among them: {choices}."
    raise NotFound(message, code="section_not_found")


async def _document_id(connection: Connection, scope: Scope, name: str) -> UUID:
    if document_id := as_id(name):
        return document_id
    wanted = _plain(name)
    known = await list_names(connection, scope, [name.strip().lower()], MAX_COMPARED)
    found = _best_matches(
        known,
        lambda names: _plain(names.filename) == wanted,
        lambda names: wanted in map(_plain, _other_names(names)),
    )
    if len(found) == 1:
        return found[0].id
    if found:
        among = Scope(document_ids=tuple(names.id for names in found))
        page = await list_documents(connection, among, limit=len(found))
        choices = _listed([f"{d.filename} in {d.collection} (id {d.id})" for d in page.items])
        raise InvalidInput(f"{name!r} names several documents. Give an id: {choices}.")
    near = [n for n in known if wanted in _plain(" ".join([n.filename, *_other_names(n)]))] or known
    choices = f" There are: {_listed([names.filename for names in near])}." if near else ""
    raise NotFound(f"There is no document {name!r}.{choices}", code="document_not_found")


async def _nodes_in(connection: Connection, scope: Scope) -> list[Node]:
    keys = (await resolve(connection, scope)).doc_keys
    if len(keys) > MAX_OUTLINES:
        raise InvalidInput("Give document_ids too, to say whose sections those are.")
    return within_sections(await list_nodes(connection, *keys), scope.node_ids)


def _other_names(names: Names) -> list[str]:
    return list(filter(None, (PurePosixPath(names.filename).stem, names.title, *names.aliases)))


def _best_matches(things: Sequence[Thing], *tests: Callable[[Thing], bool]) -> list[Thing]:
    """Return the things that pass the first test which any passes."""
    return next(filter(None, (list(filter(test, things)) for test in tests)), [])


def as_id(name: str) -> UUID | None:
    try:
        return UUID(name.strip())
    except ValueError:
        return None


def _plain(name: str) -> str:
    """Fold a name or a path. A source's label writes a path with ›."""
    return ">".join(part.strip() for part in fold(one_line(name)).replace("›", ">").split(">"))


def _listed(choices: Sequence[str]) -> str:
    more = f"; and {len(choices) - MAX_CHOICES} more" if len(choices) > MAX_CHOICES else ""
    return "; ".join(choices[:MAX_CHOICES]) + more
