"""What a document's metadata may hold, whether a user gives it or the file's front matter does."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from app.document.spans import clean
from app.errors import InvalidInput

Value = TypeVar("Value")

MAX_METADATA = 16_000  # characters of JSON
MAX_DEPTH = 254  # levels, the outermost object included: as deep as pydantic can write JSON


@dataclass(frozen=True, slots=True)
class MetadataEdit:
    """Keys to take away, and then keys to set. All others stay as they are."""

    given: Mapping[str, object] = field(default_factory=dict)
    removed: Sequence[str] = ()

    def over(self, fields: Mapping[str, object]) -> dict[str, Any]:
        """Return the fields as edited, or raise InvalidInput if they are then over a limit."""
        kept = {key: value for key, value in fields.items() if key not in self.removed}
        try:
            return storable({**kept, **self.given})
        except ValueError as error:
            raise InvalidInput(f"A document's metadata {error}.") from None


def storable(fields: Mapping[str, Value], room: int = MAX_METADATA) -> dict[str, Value]:
    """Return the fields without invisible characters, or raise ValueError if over a limit."""
    cleaned = cast(dict[str, Value], _cleaned(dict(fields), MAX_DEPTH))
    if size_of(fields) > room:
        raise ValueError(f"must be at most {MAX_METADATA} characters of JSON")
    return cleaned


def size_of(fields: Mapping[str, object]) -> int:
    return len(json.dumps(fields, ensure_ascii=False))


def _cleaned(value: object, levels: int) -> object:
    match value:
        case str():
            return clean(value)
        case float() if not math.isfinite(value):
            raise ValueError("must hold only finite numbers")
        case list() | dict() if not levels:
            raise ValueError(f"must be nested at most {MAX_DEPTH} levels deep")
        case list():
            return [_cleaned(item, levels - 1) for item in value]
        case dict():
            return {clean(key): _cleaned(item, levels - 1) for key, item in value.items()}
    return value
