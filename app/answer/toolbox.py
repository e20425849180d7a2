"""The tools that a chat model may call. The service defines them, and hands them down."""

import json
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from uuid import UUID

from pydantic import JsonValue
from pydantic_core import from_json

from app.document.sentences import Range
from app.document.spans import clean
from app.errors import InvalidInput
from app.inference.prompt import ToolSpec
from app.search.results import Hit

Arguments = dict[str, JsonValue]

MAX_ARGUMENTS = 2000  # characters of JSON


@dataclass(frozen=True, slots=True)
class ComparedVersions:
    document_id: UUID
    filename: str
    from_version: int
    to_version: int


@dataclass(frozen=True, slots=True)
class CellUsed:
    value: float
    label: str
    span: Range


@dataclass(frozen=True, slots=True)
class RowsUsed:
    """The rows of one table that a query drew on."""

    table_id: UUID
    name: str  # of its file, and its caption
    count: int
    rows: Sequence[int]  # the first of them
    revision_id: UUID
    spans: Sequence[Range]  # of the text that stands for them: some rows, or else the header
    ranges: Sequence[Range] = ()  # of their cells in the columns of numbers that the query names
    cells: Sequence[CellUsed] = ()  # those cells, if the query gives them as they are

    @property
    def description(self) -> str:
        return f"{self.count} row{'s' * (self.count != 1)} of {self.name}"

    def sources_among(self, sources: Sequence[Hit]) -> dict[int, Range]:
        """Return the sources that hold that text, by number, each with its part of it."""
        found: dict[int, Range] = {}
        for start, end in self.spans:
            for number, hit in enumerate(sources, start=1):
                chunk = hit.chunk
                low, high = max(start, chunk.char_start), min(end, chunk.char_end)
                if low < high and chunk.revision_id == self.revision_id:
                    first, last = found.get(number, (low, high))
                    found[number] = min(low, first), max(high, last)
                    break
        return found


@dataclass(frozen=True, slots=True)
class Selected:
    """What a query gave, as far as the model was shown it."""

    columns: Sequence[str]
    rows: Sequence[Sequence[JsonValue]]
    used: Sequence[RowsUsed]
    unit: str = ""  # of the columns that it names, if they agree


@dataclass(frozen=True, slots=True)
class Calculation:
    expression: str
    result: str  # empty for a query, whose result is in `selected`
    operands: Sequence[str] = ()  # the numbers in the expression, as plain decimals
    selected: Selected | None = None  # if the expression is SQL


@dataclass(frozen=True, slots=True)
class ToolResult:
    summary: str  # what came of the call, in a line
    hits: Sequence[Hit] = ()  # these become sources
    report: str = ""  # what the model is told besides
    calculation: Calculation | None = None
    count: int | None = None  # what the summary counts
    subject: str | None = None  # the document or section that it names
    compared: Sequence[ComparedVersions] = ()


@dataclass(frozen=True, slots=True)
class Toolbox:
    """``run`` takes a tool's name, its arguments, and the characters that its result may have.

    It keeps to the question's scope, and raises a MuluError that says what was wrong with a call.
    """

    specs: Sequence[ToolSpec]
    run: Callable[[str, Arguments, int], Awaitable[ToolResult]]

    @property
    def names(self) -> list[str]:
        return [spec.name for spec in self.specs]


def parse_arguments(written: str) -> Arguments:
    """Return a call's arguments, fit to be stored. Raise InvalidInput unless they are an object."""
    if len(written) > MAX_ARGUMENTS:
        raise InvalidInput(f"The arguments may have at most {MAX_ARGUMENTS} characters.")
    try:
        value = from_json(clean(written).strip() or "{}")
        if isinstance(value, str):  # some servers encode them twice
            value = from_json(value)
    except ValueError as error:
        raise InvalidInput(f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(value := _storable(value), dict):
        raise InvalidInput("The arguments must be a JSON object.")
    return value


def as_json(arguments: Arguments) -> str:
    """Write arguments so that equal ones read alike."""
    return json.dumps(arguments, ensure_ascii=False, sort_keys=True)


def _storable(value: JsonValue) -> JsonValue:
    match value:
        case str():
            return clean(value)
        case list():
            return [_storable(item) for item in value]
        case dict():
            return {clean(key): _storable(item) for key, item in value.items()}
        case float() if not math.isfinite(value):
            return str(value)
    return value
