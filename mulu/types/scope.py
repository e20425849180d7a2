"""Where to look: documents, sections, collections and metadata."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, StrictBool, StrictFloat, StrictInt

from mulu.types.base import CollectionName, RequestBody, Text

MAX_SCOPE = 1000

Ids = Annotated[list[UUID], Field(max_length=MAX_SCOPE)]
Bound = StrictInt | StrictFloat | Text
Value = StrictBool | Bound | None
Bounds = Annotated[dict[Literal["gte", "lte", "gt", "lt"], Bound], Field(min_length=1)]
Values = Annotated[list[Value], Field(max_length=MAX_SCOPE)]
Filter = Annotated[dict[Text, Value | Values | Bounds], Field(max_length=50)]


class ScopeFields(RequestBody):
    """Which documents and sections a request looks in."""

    document_ids: Ids | None = None
    """Absent: all documents. Empty: none."""
    node_ids: Ids | None = None
    """Only these sections, with their subsections."""
    collection: CollectionName | None = None
    filter: Filter | None = None
    """By metadata key: a value, a list of allowed values, or {"gte": ..., "lte": ...}."""
