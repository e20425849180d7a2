"""The shape of a `filter`, which chooses documents by their metadata.

`and`, `or` and `not` are keys of metadata too, wherever their value is a value, a list of values or
bounds. So an entry's meaning depends on both its halves, and each entry is checked by itself.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    StrictFloat,
    StrictInt,
    TypeAdapter,
)

from mulu.types.base import Text

MAX_VALUES = 1000  # in one list
MAX_ENTRIES = 50  # in one object, and filters in one `and` or `or`
MAX_TOTAL_ENTRIES = 200
MAX_DEPTH = 8  # of filters within filters

Entries = dict[str, Any]

Bound = StrictInt | StrictFloat | Text
BoundName = Literal["gte", "lte", "gt", "lt"]
TestName = Literal[BoundName, "not", "exists"]
Bounds = Annotated[dict[BoundName, Bound], Field(min_length=1)]
Value = StrictBool | Bound | None
Values = Annotated[list[Value], Field(max_length=MAX_VALUES)]


def is_group(key: str, value: object) -> bool:
    """Tell whether an entry joins other filters with `and` or `or`."""
    if key not in ("and", "or") or not isinstance(value, list):
        return False
    return any(isinstance(item, dict) for item in value)


def is_negation(key: str, value: object) -> bool:
    """Tell whether an entry negates another filter."""
    if key != "not" or not isinstance(value, dict):
        return False
    return not all(
        name in get_args(BoundName) and type(bound) in (int, float, str)
        for name, bound in value.items()
    )


@cache
def _adapter(shape: Any) -> TypeAdapter[Entries]:
    return TypeAdapter(shape, config=ConfigDict(allow_inf_nan=False))


def _each_entry(shape_of: Callable[[str, object], Any]) -> AfterValidator:
    """Return a validator that checks each entry against its own shape, and names it in a fault."""

    def check(entries: Entries) -> Entries:
        return {
            key: _adapter(shape_of(key, value)).validate_python({key: value})[key]
            for key, value in entries.items()
        }

    return AfterValidator(check)


def _shape_of_test(name: str, value: object) -> Any:
    if name == "not":
        return dict[str, Value | Values | Bounds]
    return dict[str, StrictBool] if name == "exists" else dict[str, Bound]


def _shape_of_entry(key: str, value: object) -> Any:
    if is_group(key, value):
        return dict[str, _Group]
    if is_negation(key, value):
        return dict[str, _Nested]
    return dict[str, _Tests] if isinstance(value, dict) else dict[str, Value | Values]


_Tests = Annotated[dict[TestName, Any], Field(min_length=1), _each_entry(_shape_of_test)]
_Nested = Annotated[dict[Text, Any], Field(max_length=MAX_ENTRIES), _each_entry(_shape_of_entry)]
_Group = Annotated[list[_Nested], Field(max_length=MAX_ENTRIES)]


def _count_entries(filter: object, levels: int) -> int:
    """Count the entries at all levels. Raise ValueError if there are more levels than that."""
    if not isinstance(filter, Mapping):
        return 0
    if not levels:
        raise ValueError(f"must be nested at most {MAX_DEPTH} levels deep")
    count = max(len(filter), 1)
    for key, value in _adapter(dict[Text, Any]).validate_python(filter).items():
        if key in ("and", "or") and isinstance(value, dict) and value.keys() - get_args(TestName):
            raise ValueError(f'"{key}" takes a list of filters: {{"{key}": [{{...}}, {{...}}]}}')
        inner = value if is_group(key, value) else [value] if is_negation(key, value) else []
        count += sum(_count_entries(each, levels - 1) for each in inner)
    return count


def _checked(filter: object) -> Entries:
    if _count_entries(filter, MAX_DEPTH) > MAX_TOTAL_ENTRIES:
        raise ValueError(f"must have at most {MAX_TOTAL_ENTRIES} keys in all")
    return _adapter(_Nested).validate_python(filter)


_Described = Annotated[
    dict[Text, Value | Values | Bounds | Entries | list[Entries]], Field(max_length=MAX_ENTRIES)
]
Filter = Annotated[Entries, PlainValidator(_checked, json_schema_input_type=_Described)]
