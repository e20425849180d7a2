"""Documents, and the requests that change them."""

from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, Json, JsonValue, model_validator

from app.api.schemas.base import Body, CollectionName, Metadata, Reply, Text, Title
from app.document.changes import Changes
from app.document.chunker import ChunkSettings
from app.document.outline_edits import Action
from app.errors import Notice
from app.indexing.upload import SettingsChange
from app.store.documents import Progress, Status
from app.store.revisions import END, IndexSettings, Versions


class DocumentOut(Reply):
    id: UUID
    filename: str
    collection: str
    source_path: str | None
    """Its path within the folder that `mulu sync` took it from."""
    metadata: dict[str, JsonValue]
    version: int
    format: str
    size: int
    sha256: str
    latest_sha256: str
    """Of the file last sent: not `sha256` while a new version is on its way, or has failed."""
    summary: str | None
    total_chunks: int
    total_pages: int | None
    status: Status
    searchable: bool
    progress: Progress
    error: str | None
    error_code: str | None
    warnings: list[Notice]
    changes: Changes | None
    settings: IndexSettings
    versions: Versions | None
    """The reader, chunker and tokenizer that indexed it."""
    created_at: datetime
    updated_at: datetime


class VersionFields(Body):
    """The form fields that may come with a file. Those left out stay as they were."""

    metadata: Json[Metadata] | None = None
    """A JSON object."""
    max_rows: Annotated[int, Field(ge=0, le=END)] | None = None
    """Rows to read of each sheet: 1000 by default, 0 for all."""
    chunk_size: int | None = None
    chunk_overlap: int | None = None
    min_chunk_size: int | None = None
    max_chunk_size: int | None = None

    def settings(self) -> SettingsChange:
        given = (self.chunk_size, self.chunk_overlap, self.min_chunk_size, self.max_chunk_size)
        untouched = all(value is None for value in given)
        return SettingsChange(None if untouched else ChunkSettings.fitted(*given), self.max_rows)


class UploadFields(VersionFields):
    collection: CollectionName | None = None
    source_path: Annotated[Text, Field(max_length=4096)] | None = None


class DocumentPatch(Body):
    metadata: Metadata | None = None
    """Replaces the metadata given at upload; the file's own front matter stays."""
    collection: CollectionName | None = None


class OutlineEditIn(Body):
    action: Action
    node_id: UUID | None = None
    """The section to rename, promote, demote or make body text."""
    char_start: Annotated[int, Field(ge=0, le=END)] | None = None
    """For `make_heading`: an offset in the paragraph."""
    title: Title | None = None
    level: Annotated[int, Field(ge=1, le=12)] | None = None
    """For `make_heading`: by default, one below the section that the paragraph is in."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needed = ["char_start" if self.action is Action.MAKE_HEADING else "node_id"]
        needed += ["title"] * (self.action is Action.RENAME)
        if missing := [name for name in needed if getattr(self, name) is None]:
            raise ValueError(f"{self.action} needs {' and '.join(missing)}")
        return self

    @property
    def target(self) -> UUID | int:
        return (self.action is not Action.MAKE_HEADING and self.node_id) or self.char_start or 0


class CollectionOut(Reply):
    name: str
    documents: int
    created_at: datetime
