"""Documents and collections, and the requests that change them."""

from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, Json, JsonValue, model_validator

from mulu.types.base import (
    MAX_INTEGER,
    CollectionName,
    Notice,
    Reply,
    RequestBody,
    Text,
    Title,
    VersionNumber,
)

Metadata = dict[str, JsonValue]


class Status(StrEnum):
    QUEUED = "queued"
    INDEXING = "indexing"
    READY = "ready"
    PARTIAL = "partial"
    FAILED = "failed"


class Wait(StrEnum):
    """How far indexing should get before a request that starts it returns."""

    NONE = "none"
    SEARCHABLE = "searchable"
    READY = "ready"


class Progress(Reply):
    stage: str
    done: int = 0
    total: int = 0


class Move(Reply):
    """A section that has another path now: renamed, renumbered or under another parent."""

    before: str
    after: str


class Changes(Reply):
    """Sections by path, and how many chunks needed new vectors or kept their old ones."""

    added: list[str] = Field(default_factory=list)
    removed: list[str] = Field(default_factory=list)
    changed: list[str] = Field(default_factory=list)
    moved: list[Move] = Field(default_factory=list)
    embedded: int = 0
    reused: int = 0


class ChunkSettings(Reply):
    """Sizes of chunks, in characters."""

    size: int
    overlap: int
    minimum: int
    maximum: int


class IndexSettings(Reply):
    chunks: ChunkSettings
    max_rows: int
    encoding: str | None = None
    """The one that was given for this file; null if it was detected."""


class IndexerVersions(Reply):
    """The versions of the code that indexes documents."""

    reader: int
    chunker: int
    tokenizer: str


class Document(Reply):
    """One file's identity over time. The file details are those of its newest version."""

    id: UUID
    filename: str
    original_filename: str = ""
    """The name that the file was sent under: not `filename` once the document is renamed."""
    aliases: list[str] = Field(default_factory=list)
    """Other names that search knows it by."""
    collection: str
    source_path: str | None
    """Its path in the folder that it was synced or uploaded from."""
    member_path: str | None = None
    """Its path through the zips and mails that it came in."""
    parent_id: UUID | None = None
    """The zip or the mail that it came in."""
    members: int = 0
    """How many documents have it as their `parent_id`."""
    metadata: Metadata
    user_metadata: Metadata = Field(default_factory=dict)
    """The part of `metadata` that a user gave. The rest is the file's own."""
    version: int
    version_in_force: int | None = None
    """The version that answers today: not `version` while that has yet to take effect."""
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
    """What the newest version changed."""
    settings: IndexSettings
    versions: IndexerVersions | None
    """The reader, chunker and tokenizer that indexed it."""
    created_at: datetime
    updated_at: datetime


class Collection(Reply):
    """A named group of documents, and the unit of access."""

    name: str
    documents: int
    created_at: datetime


class VersionForm(RequestBody):
    """The form fields that may come with a new version. Those left out stay as they were."""

    metadata: Json[Metadata] | None = None
    """A JSON object."""
    source_path: Annotated[Text, Field(max_length=4096)] | None = None
    """Its path in the folder that it came from. A file in a zip or a mail keeps its own."""
    effective_from: date | None = None
    """The day on which this version takes effect, as YYYY-MM-DD. Without it, at once."""
    keep_earlier: bool | None = None
    """False forgets the earlier versions, but for any that is in force or is yet to be."""
    max_rows: Annotated[int, Field(ge=0, le=MAX_INTEGER)] | None = None
    """Rows to read of each sheet: 1000 by default, 0 for all."""
    encoding: str | None = None
    """Of a text file whose own is detected wrongly, such as gb18030. Only this file takes it."""
    chunk_size: int | None = None
    chunk_overlap: int | None = None
    min_chunk_size: int | None = None
    max_chunk_size: int | None = None


class UploadForm(VersionForm):
    """The form fields that may come with a new document."""

    collection: CollectionName | None = None


class DocumentPatch(RequestBody):
    filename: Text | None = None
    """The name to show and search by, through later versions too. The format stays as it is."""
    aliases: list[Text] | None = None
    """Replaces the other names that search knows it by: up to 20, of 100 characters each."""
    metadata: Metadata | None = None
    """Replaces the metadata given at upload; the file's own front matter stays."""
    set_metadata: Metadata | None = None
    """Gives these keys these values, and leaves the other keys as they are."""
    remove_metadata: list[Text] | None = None
    """Keys to take away. Those in `set_metadata` are set afterwards."""
    collection: CollectionName | None = None


class OutlineAction(StrEnum):
    RENAME = "rename"
    PROMOTE = "promote"
    DEMOTE = "demote"
    MAKE_HEADING = "make_heading"
    MAKE_BODY = "make_body"


class OutlineEdit(RequestBody):
    action: OutlineAction
    node_id: UUID | None = None
    """The section to rename, promote, demote or make body text."""
    char_start: Annotated[int, Field(ge=0, le=MAX_INTEGER)] | None = None
    """For `make_heading`: an offset in the paragraph."""
    title: Title | None = None
    level: Annotated[int, Field(ge=1, le=12)] | None = None
    """For `make_heading`: by default, one below the section that the paragraph is in."""
    tree_id: UUID | None = None
    """The tree that the edit was made on. If it is no longer the newest, the reply is a 409."""
    version: VersionNumber | None = None
    """Likewise, the version whose text the edit was made on."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needed = ["char_start" if self.action is OutlineAction.MAKE_HEADING else "node_id"]
        needed += ["title"] * (self.action is OutlineAction.RENAME)
        if missing := [name for name in needed if getattr(self, name) is None]:
            raise ValueError(f"{self.action} needs {' and '.join(missing)}")
        return self


class MadeEdit(Reply):
    """An edit of the outline that can be undone."""

    id: int
    action: OutlineAction | None
    """Null for all that an earlier release did to one block."""
    wording: str
    """How the block that was edited opens."""
    title: str | None
    applies: bool
    """False while the newest version has no such block."""


class ImportFailure(Reply):
    id: UUID
    filename: str
    error: str


class ImportReport(Reply):
    """Ids are those of this library, except for the documents that failed."""

    imported: list[UUID]
    skipped: list[UUID]
    """Already in the library."""
    failed: list[ImportFailure]
