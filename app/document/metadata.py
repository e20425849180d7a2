"""What a document's metadata may hold, whether a user gives it or the file's front matter does."""

import json
import math
from collections.abc import Mapping
from typing import TypeVar, cast

from app.document.spans import clean

Value = TypeVar("Value")

MAX_METADATA = 16_000  # characters of JSON
MAX_DEPTH = 254  # levels, the outermost object included: as deep as pydantic can write JSON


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
            raise ValueError("numbers must be finite")
        case list() | dict() if not levels:
            raise ValueError(f"must be nested at most {MAX_DEPTH} levels deep")
        case list():
            return [_cleaned(item, levels - 1) for item in value]
        case dict():
            return {clean(key): _cleaned(item, levels - 1) for key, item in value.items()}
    return value
