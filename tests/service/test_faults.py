import pytest
from pydantic import ValidationError

from app.service.faults import invalid
from mulu.types import SearchRequest


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"top_k": "many"}, "top_k: Input should be a valid integer"),
        ({"int": 1, "topk": 1}, "int is not a known field; topk is not a known field"),
        ({"filter": {"year": {"from": 1}}}, "filter.year.from: Input should be 'gte', 'lte'"),
        ({"filter": {"year": [1] * 1001}}, "filter.year: List should have at most 1000 items"),
        ({"filter": {"year": [[1]]}}, "filter.year.0: Input should be a valid boolean or integer"),
    ],
)
def test_a_fault_is_named_once_and_in_the_users_terms(fields, said):
    with pytest.raises(ValidationError) as raised:
        SearchRequest.model_validate({"query": "pump", **fields})
    message = str(invalid(raised.value.errors()))
    assert message.startswith(f"Invalid request: {said}") and "[" not in message
    assert message.count(";") == said.count(";")
