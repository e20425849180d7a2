"""Put pydantic's complaints about a request into one plain sentence."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from app.errors import InvalidInput

Fault = Mapping[str, Any]
Place = tuple[str, ...]

_SHOWN = 5
_CONSIDERED = 100  # a long list can be wrong in every item
_BRANCH = re.compile(r"bool|int|float|str|constrained-\w+|[\w-]*\[.*\]")  # of a union
_EXPECTED = "Input should be a valid "


def invalid(faults: Sequence[Fault]) -> InvalidInput:
    """Name each field at fault. Its value is left out, since it may be long or secret."""
    if misnamed := [fault for fault in faults if fault["type"] == "collection_name"]:
        return InvalidInput(misnamed[0]["msg"])  # a sentence that names its subject itself
    by_place: dict[Place, list[Fault]] = {}
    for fault in faults[:_CONSIDERED]:
        by_place.setdefault(_place(fault), []).append(fault)
    innermost = [
        place
        for place in by_place
        if not any(other != place and other[: len(place)] == place for other in by_place)
    ]
    reasons = (_explain(".".join(place)[:100], by_place[place]) for place in innermost[:_SHOWN])
    return InvalidInput(f"Invalid request: {'; '.join(reasons)}.")


def _place(fault: Fault) -> Place:
    parts = [str(part) for part in fault["loc"]]
    if parts[:1] in (["body"], ["path"]):
        del parts[0]
    if fault["type"] == "extra_forbidden":
        return tuple(parts)
    return tuple(part for part in parts if not _BRANCH.fullmatch(part))


def _explain(place: str, faults: Sequence[Fault]) -> str:
    """Say what is wrong with one field.

    A union fails once for each branch. The one whose type fitted knows best what is wrong.
    """
    fault = next((each for each in faults if not each["type"].endswith("_type")), faults[0])
    if fault["type"] == "extra_forbidden":
        return f"{place} is not a known field"
    if fault["type"] == "json_invalid":
        subject = "the body" if fault["loc"][:1] == ("body",) else place
        return f"{subject} is not valid JSON ({fault.get('ctx', {}).get('error')})"
    if not place and fault["type"] != "value_error":
        return "the body must be a JSON object, sent with Content-Type: application/json"
    if fault["type"].endswith("_type"):
        kinds = dict.fromkeys(each["msg"].removeprefix(_EXPECTED) for each in faults)
        if len(kinds) > 1:
            return f"{place}: {_EXPECTED}{' or '.join(kinds)}"
    return f"{place or 'body'}: {fault['msg'].removeprefix('Value error, ')}"
