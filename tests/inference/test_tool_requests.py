import pytest

from app.inference.tool_requests import RequestCollector
from app.inference.wire import Delta

A, B = '{"q": "a"}', '{"q": "b"}'


def part(name=None, arguments=None, **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


def collected(*deltas):
    collector = RequestCollector()
    for delta in deltas:
        collector.feed(Delta.model_validate(delta))
    return collector.message("")


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param(
            [
                *(part("search", "", index=0, id="x"), part("search", '{"q"', index=1, id="y")),
                *(part(None, A, index=0), part(None, ': "b"}', index=1)),
            ],
            id="interleaved fragments",
        ),
        pytest.param(
            [part("search", A, index=0, id="x"), part("search", B, index=0, id="y")], id="one index"
        ),
        pytest.param([part("search", A), part("search", B)], id="no index and no id"),
        pytest.param(
            [part("search", A, index=0, id="x"), part("search", B, index=1, id="x")], id="one id"
        ),
        pytest.param(
            [part("search", A[:4], id="x"), part("search", A[4:], id=""), part("search", B)],
            id="a name in every fragment",
        ),
        pytest.param([part("search", {"q": "a"}), part("search", {"q": "b"})], id="objects"),
    ],
)
def test_parallel_calls_come_out_whole_each_with_its_own_id(parts):
    first, second = collected(*({"tool_calls": [each]} for each in parts)).requests
    assert [(r.name, r.arguments) for r in (first, second)] == [("search", A), ("search", B)]
    assert first.id and second.id and first.id != second.id


def test_reasoning_and_its_signature_are_kept_for_sending_back():
    turn = collected(
        {"reasoning_content": "I "},
        {"reasoning_content": "look.", "tool_calls": [part("search", A, index=0)]},
        {"tool_calls": [{"extra_content": {"google": "signed"}}]},
    )
    assert turn.reasoning == {"reasoning_content": "I look."}
    assert [request.signature for request in turn.requests] == [{"google": "signed"}]
