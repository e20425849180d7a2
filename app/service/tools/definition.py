"""Make a tool of a function: describe its parameters briefly, and check a call's arguments."""

import inspect
import json
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, Concatenate

from pydantic import ConfigDict, JsonValue, ValidationError, create_model

from app.errors import InvalidInput
from app.service.faults import invalid
from app.service.reopening import reopening
from app.service.tools.calls import AGENTS_ONLY, BY_NAME, UNLISTED, Result, ToolCall

_NULL = {"type": "null"}


class Tool:
    def __init__(self, function: Callable[Concatenate[ToolCall, ...], Awaitable[Result]]) -> None:
        self.name: str = function.__name__
        self.description = " ".join((inspect.getdoc(function) or "").split())
        self._function = reopening(function)
        _, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        config = ConfigDict(coerce_numbers_to_str=True)  # as a model may write section 7.2
        self._arguments = create_model(self.name, __config__=config, **fields)
        self._schema = self._arguments.model_json_schema()

    def parameters(self, *, for_agent: bool) -> dict[str, JsonValue]:
        """Return a JSON Schema of types and defaults. Limits are left to the errors that name them.

        Mulu's own model gets fewer parameters, and plain types, which every endpoint takes.
        """
        properties: dict[str, JsonValue] = {}
        for name, field in self._arguments.model_fields.items():
            brief = _brief(self._schema["properties"][name], nullable=for_agent)
            if for_agent and BY_NAME in field.metadata:
                del brief["description"]
            if UNLISTED not in field.metadata and (for_agent or AGENTS_ONLY not in field.metadata):
                properties[name] = brief
        required = {"required": self._schema["required"]} if "required" in self._schema else {}
        return {"type": "object", "properties": properties, **required}

    async def run(self, call: ToolCall, arguments: Mapping[str, JsonValue]) -> Result:
        """Call the tool. Raise InvalidInput, which names each argument at fault."""
        given = {
            name: _as_meant(value, _brief(schema, nullable=False)["type"])
            for name, schema in self._schema["properties"].items()
            if (value := arguments.get(name)) is not None
        }
        try:
            return await self._function(call, **dict(self._arguments.model_validate(given)))
        except ValidationError as error:
            raise invalid(error.errors()) from None


def tool_named(name: str, tools: Iterable[Tool]) -> Tool:
    known = {tool.name: tool for tool in tools}
    if name not in known:
        raise InvalidInput(f"There is no tool {name!r}. The tools are: {', '.join(known)}.")
    return known[name]


def _brief(schema: Mapping[str, Any], *, nullable: bool) -> dict[str, JsonValue]:
    """Describe a parameter by the first of the types that it takes."""
    branches = schema.get("anyOf", [schema])
    kind = branches[0]["type"]
    brief: dict[str, JsonValue] = {
        "type": [kind, "null"] if nullable and _NULL in branches else kind
    }
    if kind == "array":
        brief["items"] = _brief(branches[0]["items"], nullable=False)
    return brief | {k: schema[k] for k in ("default", "description") if schema.get(k) is not None}


def _as_meant(value: JsonValue, kind: JsonValue) -> JsonValue:
    """Mend what models often send: a list or an object as a string, or one item for a list."""
    if kind not in ("array", "object") or not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), list | dict):
            return parsed
    if not value:
        return None
    return [value] if kind == "array" else value
