"""Schemathesis over the whole schema. Real ids are mixed in, so that requests get far.

For a longer run: FUZZ_EXAMPLES=200 pytest -s tests/api/test_schema_fuzz.py
"""

import os
from collections import Counter

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.team import ADMIN_KEY, team_server

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "4"))
TEXT = "---\nyear: 2024\n---\n# 安装\n\n先接通电源。\n\n## Network\n\nPlug the cable in.\n"

# The server's threads draw random numbers too, which Hypothesis takes for a strategy's doing.
pytestmark = pytest.mark.filterwarnings("ignore:Do not use the `random` module")
schemathesis.serializer.alias("application/zip", "application/octet-stream")


@pytest.fixture(scope="module")
def server(new_database):
    with team_server(new_database(), ocr=False) as started:
        yield started


def real_ids(server):
    document = server.upload("guide.md", TEXT)["id"]
    return {
        "document_id": document,
        "node_id": server.nodes(document)[1]["id"],
        "conversation_id": server.ask("电源")["conversation_id"],
        "model": "default",
        "knowledge_id": "default",
    }


def use_real_ids(case, ids):
    for fields in (case.path_parameters, case.body):
        if isinstance(fields, dict):
            fields.update({name: ids[name] for name in fields.keys() & ids.keys()})
    if isinstance(case.body, dict):
        for name in {"document_ids", "node_ids"} & case.body.keys():
            case.body[name] = [ids[name.removesuffix("s")]]


def fuzz(server, operation, replies):
    ids = real_ids(server)
    modes = schemathesis.GenerationMode
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes)

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(cases, st.sampled_from([True, True, False]))
    def check(case, real):
        if real:
            use_real_ids(case, ids)
        response = case.call(headers={"Authorization": f"Bearer {ADMIN_KEY}"}, timeout=320)
        replies.append((response.status_code, case))

    check()


def test_no_generated_request_is_a_server_error(server):
    document = server.get(f"{server.url}/openapi.json")
    schema = schemathesis.openapi.from_dict(document)
    schema.config.update(base_url=server.url)
    replies = []
    for operation in schema.get_all_operations():
        fuzz(server, operation.ok(), replies)
    statuses = Counter(status for status, _ in replies)
    print(len(replies), "requests:", dict(sorted(statuses.items())))
    assert [case.as_curl_command() for status, case in replies if status >= 500] == []
    assert statuses[200] and statuses[422]
