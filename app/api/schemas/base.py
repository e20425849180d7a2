"""What all requests and replies have in common."""

from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasGenerator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    model_validator,
)
from pydantic.alias_generators import to_camel

from app.document.blocks import clean
from app.document.metadata import storable
from app.indexing.upload import MAX_COLLECTION, check_collection
from app.store.rows import Page

T = TypeVar("T")

MAX_QUERY = 4000


class Body(BaseModel):
    """A request: snake_case or camelCase, and no unknown field."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        alias_generator=AliasGenerator(
            validation_alias=lambda name: AliasChoices(name, to_camel(name))
        ),
    )


class ForeignBody(BaseModel):
    """A request in another program's protocol: an unknown field is ignored, and null is absent."""

    model_config = ConfigDict(allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: object) -> object:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


class Reply(BaseModel):
    model_config = ConfigDict(
        from_attributes=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


class Listing(Reply, Generic[T]):
    items: list[T]
    next_cursor: str | None = None


def listing(page: Page[Any], convert: Callable[[Any], T]) -> Listing[T]:
    cursor = None if page.next_cursor is None else str(page.next_cursor)
    return Listing(items=[convert(item) for item in page.items], next_cursor=cursor)


def _not_blank(text: str) -> str:
    if not (text := clean(text).strip()):
        raise ValueError("must not be blank")
    return text


Text = Annotated[str, AfterValidator(clean)]
QueryText = Annotated[str, Field(min_length=1, max_length=MAX_QUERY), AfterValidator(_not_blank)]
Title = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_not_blank)]
Metadata = Annotated[dict[str, JsonValue], AfterValidator(storable)]
CollectionName = Annotated[
    str, Field(min_length=1, max_length=MAX_COLLECTION), AfterValidator(check_collection)
]
