"""Present a chunk to another program, which shows it alone and links back to it."""

from uuid import UUID

from app.document.tree import PATH_SEPARATOR
from mulu.types import Chunk


def section_url(site_url: str, document_id: UUID, node_id: UUID, version: int | None = None) -> str:
    """Return the address of a section on Mulu's page. With no version, it opens that in force."""
    address = f"{site_url.rstrip('/')}/#/documents/{document_id}?node={node_id}"
    return f"{address}&version={version}" if version else address


def chunk_url(site_url: str, chunk: Chunk) -> str:
    """Return the address of a chunk's section, in its own version if the document has others."""
    version = chunk.version if chunk.has_other_versions else None
    return section_url(site_url, chunk.document_id, chunk.node_id, version)


def section_title(chunk: Chunk) -> str:
    """Return the file's name and the section's path. The root's path is that name already."""
    name = chunk.filename + f" (v{chunk.version})" * chunk.has_other_versions
    return name + (PATH_SEPARATOR + chunk.node_path if chunk.level else "")


def passage(chunk: Chunk) -> str:
    """Return the chunk's text, under its header if it is a later piece of a table."""
    return f"{chunk.header}\n{chunk.content}" if chunk.header else chunk.content
