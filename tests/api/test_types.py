"""The public types, where they repeat what a reader process needs without pydantic."""

import pytest
from pydantic import TypeAdapter

from app.document import blocks, outline_edits, reading
from mulu import types
from mulu.types.base import Text


@pytest.mark.parametrize(
    ("public", "inner"),
    [
        (types.BlockKind, blocks.Kind),
        (types.OutlineSource, reading.OutlineSource),
        (types.OutlineAction, outline_edits.Action),
    ],
)
def test_a_public_enum_has_the_values_of_the_inner_one(public, inner):
    assert {*public} == {*inner}


def test_a_request_loses_the_same_characters_as_a_document():
    text = "\r\n".join(chr(code) for code in range(0x10000) if not 0xD800 <= code <= 0xDFFF)
    assert TypeAdapter(Text).validate_python(text) == blocks.clean(text)


def test_a_reply_from_a_newer_server_parses(manuals):
    def with_more(value):
        if isinstance(value, dict):
            return {name: with_more(field) for name, field in value.items()} | {"new": 1}
        return [with_more(item) for item in value] if isinstance(value, list) else value

    answer = manuals.ask("How long does a full charge take?")
    assert answer["citations"]
    assert types.Answer.model_validate(with_more(answer)).model_dump(mode="json") == answer
    for name, data in manuals.ask_streamed("How long does a full charge take?"):
        event = types.EVENT_TYPES[name].model_validate(with_more(data))
        assert event.model_dump(mode="json") == data
