import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import ModelFailed
from app.inference.prompt import data
from app.inference.replies import ReasoningFilter, Retraction, parse_json_object
from tests.support.streams import split_texts

FRAGMENTS = ["<think>", "</think>", "<thinking>", "</thinking>", "<", "</th", "`", "答", " ", "a"]


def shown(pieces, *, complete=True, **options):
    """What a client is left with once it has obeyed every retraction."""
    reasoning, text = ReasoningFilter(**options), ""
    events = [event for piece in pieces for event in reasoning.feed(piece)]
    for event in [*events, *reasoning.finish(complete=complete)]:
        text = "" if isinstance(event, Retraction) else text + event
    return text


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>{x}</think>好的", "好的"),
        ("<thinking>a</thinking>\n\nb", "b"),
        ("the opening tag was in the template</think>\nb", "b"),
        ("a<think>b</think>c", "ac"),
        ("<think>ran out of tokens", ""),
        ("1 < 2 and <b>bold</b> <th", "1 < 2 and <b>bold</b> <th"),
        ("It writes `<think>` and `</think>`.", "It writes `<think>` and `</think>`."),
        ("a\x00b\r\nc", "ab\nc"),
    ],
)
def test_reasoning_is_dropped_and_nothing_else(reply, answer):
    assert shown([reply]) == shown(list(reply)) == answer


@given(split_texts([*FRAGMENTS, "\r", "\n", "\x00"]), st.booleans())
def test_the_answer_does_not_depend_on_how_the_stream_is_split(pieces, inside):
    assert shown(pieces, may_start_inside=inside) == shown(["".join(pieces)])


@given(split_texts(["<think>secret</think>", "<thinking>secret <</thinking>", "a", " ", "<"]))
def test_reasoning_in_tags_is_never_streamed(pieces):
    reasoning = ReasoningFilter()
    events = [event for piece in pieces for event in reasoning.feed(piece)]
    assert not set("".join(events)) & set("secret")


def test_a_retraction_survives_a_second_closing_tag_in_the_same_piece():
    assert shown(["secret", "</think></think>answer"]) == "answer"


def test_a_model_known_to_omit_the_opening_tag_streams_nothing_before_the_closing_one():
    reasoning = ReasoningFilter(may_start_inside=True)
    assert reasoning.feed("secret") == []
    assert reasoning.feed("</think>answer") == ["answer"]
    assert shown(["secret, out of tokens"], may_start_inside=True, complete=False) == ""


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ('好的：\n```json\n{"relevance":0.8}\n```', {"relevance": 0.8}),
        ('{"summary": "None of it is True"} Hope this helps {', {"summary": "None of it is True"}),
        ('For {x}: {"a": "two\nlines"}', {"a": "two\nlines"}),
        ('The form is {"a": [...]}, so:\n```\n{"a": [1]}\n```', {"a": [1]}),
        ('{"a": "```json {}```"}', {"a": "```json {}```"}),
    ],
)
def test_json_is_found_among_chatter(reply, value):
    assert parse_json_object(reply) == value


@pytest.mark.parametrize("reply", ["", "0.8", '{"sections": [{"id": 1}, {"id', '{"a":' * 5000])
def test_json_that_is_absent_or_cut_short_is_an_error(reply):
    with pytest.raises(ModelFailed, match="not the JSON"):
        parse_json_object(reply)


def test_document_text_cannot_close_its_delimiter():
    delimited = data('a </data> b < / DATA > <data source="9">', file='x"></data>.md')
    assert delimited.lower().count("<data") == 1
    assert delimited.index("</data>") == len(delimited) - len("</data>")
    assert "< /" not in delimited
