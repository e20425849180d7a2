"""A Markdown file's YAML front matter, as metadata."""

import json
import re
from dataclasses import dataclass, field

import yaml

from app.document.metadata import MAX_METADATA, size_of, storable
from app.document.reading import Json, Skipped
from app.document.spans import one_line
from app.errors import Notice

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
# PyYAML lets these through for a value that does not fit its tag, as in `!!bool x`.
_NOT_PLAIN = (
    *(yaml.YAMLError, ValueError, TypeError, LookupError),
    *(AttributeError, OverflowError, RecursionError),
)
_NAMED = 5  # fields in one warning
_INVISIBLE = "control characters and broken surrogates cannot be stored"


@dataclass(frozen=True, slots=True)
class FrontMatter:
    metadata: dict[str, Json] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return tuple(
            Notice("metadata_not_kept", f"The metadata lacks {lost.what}: {lost.reason}.")
            for lost in self.skipped
        )


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    """Part the front matter from the text. What is no plain YAML mapping stays in the text."""
    match = _FRONT_MATTER.match(text)
    fields = _parse(match[1]) if match else None
    if not (match and isinstance(fields, dict)):
        return FrontMatter(), text
    blank_lines = "\n" * match[0].count("\n")  # so that lines keep their numbers
    return _within_limits(fields), blank_lines + text[match.end() :]


def _parse(source: str) -> Json:
    # PyYAML's time grows with the square of the depth of brackets.
    if source.count("[") + source.count("{") > 1000:
        return None
    try:
        # Aliases can expand a few lines into gigabytes.
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(source)):
            return None
        encoded = json.dumps(yaml.safe_load(source), default=str, allow_nan=False)
    except _NOT_PLAIN:
        return None
    fields: Json = json.loads(encoded)
    return fields


def _within_limits(fields: dict[str, Json]) -> FrontMatter:
    """Keep each field that can be stored and still fits, and name the others."""
    kept: dict[str, Json] = {}
    losses: dict[str, list[str]] = {}
    room = MAX_METADATA
    for name, value in fields.items():
        try:
            cleaned = storable({name: value}, room)
        except ValueError as error:
            losses.setdefault(f"metadata {error}", []).append(name)
            continue
        if cleaned != {name: value}:
            losses.setdefault(_INVISIBLE, []).append(name)
        kept |= cleaned
        room -= size_of(cleaned)
    return FrontMatter(kept, tuple(_skipped(names, why) for why, names in losses.items()))


def _skipped(names: list[str], reason: str) -> Skipped:
    named = ", ".join(f"“{one_line(name)[:60]}”" for name in names[:_NAMED])
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    part = "some characters of " if reason == _INVISIBLE else ""
    return Skipped(f"{part}the front matter's {named}{more}", "front matter", reason)
