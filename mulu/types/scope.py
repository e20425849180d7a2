"""Where to look: documents, sections, tables, collections, metadata, and which versions."""

from datetime import date
from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, model_validator

from mulu.types.base import CollectionName, RequestBody, VersionNumber
from mulu.types.filters import Filter

MAX_SCOPE = 1000
MAX_COLLECTIONS = 100

Ids = Annotated[list[UUID], Field(max_length=MAX_SCOPE)]
CollectionNames = Annotated[list[CollectionName], Field(max_length=MAX_COLLECTIONS)]


def require_one_time(as_of: date | None, version: int | None) -> None:
    if as_of is not None and version is not None:
        raise ValueError("give either as_of or version, not both")


class ScopeFields(RequestBody):
    """Which documents, sections and tables a request looks in."""

    document_ids: Ids | None = None
    """Absent: all documents. Empty: none."""
    node_ids: Ids | None = None
    """Only these sections, with their subsections."""
    table_ids: Ids | None = None
    """Only these tables, with their captions."""
    collection: CollectionName | None = None
    """Only this collection. A list is read as `collections`."""
    collections: CollectionNames | None = None
    """Only these collections. Empty: none."""
    filter: Filter | None = None
    """By metadata key: a value, a list of allowed values, or an object of `gte`, `lte`, `gt`, `lt`,
    `not` and `exists`. {"or": [...]}, {"and": [...]} and {"not": {...}} combine filters."""
    as_of: date | None = None
    """Read the versions that are in force on this day. Without it or `version`, today's."""
    version: VersionNumber | None = None
    """Read this version, where the scope is one document."""

    @model_validator(mode="after")
    def _one_time(self) -> Self:
        require_one_time(self.as_of, self.version)
        return self

    @model_validator(mode="before")
    @classmethod
    def _one_spelling(cls, fields: object) -> object:
        if not isinstance(fields, dict) or (named := fields.get("collection")) is None:
            return fields
        if fields.get("collections") is not None:
            raise ValueError("give either collection or collections, not both")
        if isinstance(named, list):
            return fields | {"collection": None, "collections": named}
        return fields

    @property
    def named_collections(self) -> list[str] | None:
        """The collections to look in, in whichever field they came. None if in neither."""
        return self.collections if self.collection is None else [self.collection]
