"""Turn a request's `filter` into conditions on metadata."""

from collections.abc import Iterator
from typing import Any

from app.store.scope import AllOf, AnyOf, Condition, KeyTest, Not, Operator, Scalar
from mulu.types import Filter
from mulu.types.filters import is_group, is_negation

# An adapter with a filter language of its own states it in these.
__all__ = ["AnyOf", "Condition", "KeyTest", "Not", "Operator", "Scalar", "conditions_of"]


def conditions_of(filter: Filter) -> tuple[Condition, ...]:
    """Return the conditions, all of which must hold, of a filter that has been validated."""
    return tuple(_entry(key, value) for key, value in filter.items())


def _entry(key: str, value: Any) -> Condition:
    if is_group(key, value):
        parts = tuple(AllOf(conditions_of(part)) for part in value)
        return AnyOf(parts) if key == "or" else AllOf(parts)
    if is_negation(key, value):
        return Not(AllOf(conditions_of(value)))
    return _on_key(key, value)


def _on_key(key: str, wanted: Any) -> Condition:
    if isinstance(wanted, dict):
        return AllOf(tuple(_named_tests(key, wanted)))
    return KeyTest(key, Operator.ONE_OF, tuple(wanted) if isinstance(wanted, list) else (wanted,))


def _named_tests(key: str, tests: dict[str, Any]) -> Iterator[Condition]:
    for name, operand in tests.items():
        if name == "not":
            yield Not(_on_key(key, operand))
        elif name == "exists":
            exists = KeyTest(key, Operator.EXISTS)
            yield exists if operand else Not(exists)
        else:
            yield KeyTest(key, Operator(name), (operand,))
