"""What the ids of a scope stand for."""

from datetime import date
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from mulu.types.base import Reply, RequestBody, VersionNumber
from mulu.types.scope import Ids, require_one_time


class LabelsRequest(RequestBody):
    """Ids to look up. Unlike a scope's, the lists do not narrow one another."""

    document_ids: Ids = Field(default_factory=list)
    node_ids: Ids = Field(default_factory=list)
    table_ids: Ids = Field(default_factory=list)
    as_of: date | None = None
    """Look in the versions that are in force on this day. Without it or `version`, today's."""
    version: VersionNumber | None = None
    """Look in this version of each document."""

    @model_validator(mode="after")
    def _one_time(self) -> Self:
        require_one_time(self.as_of, self.version)
        return self


class DocumentLabel(Reply):
    id: UUID
    filename: str
    collection: str
    version: int | None
    """The version that was looked in. Null if none that is kept has that day or number."""


class SectionLabel(Reply):
    id: UUID
    document_id: UUID
    title: str
    ancestor_ids: list[UUID]
    """From the root down to its parent. The root has none."""


class TableLabel(Reply):
    id: UUID
    document_id: UUID
    caption: str
    node_path: str


class Labels(Reply):
    """What was found. An id that is unknown, or that the key may not see, is left out."""

    documents: list[DocumentLabel]
    """Those asked for, and those that hold the sections and tables."""
    sections: list[SectionLabel]
    tables: list[TableLabel]
