"""Several collections in a scope, and filters that combine tests of metadata."""

import json
import zipfile

import pytest

from mulu import Mulu
from tests.support.team import ADMIN_KEY, member, refusal, team_server
from tests.support.terminal import Terminal

ODD_KEY = "x'); DROP TABLE documents; --"
DOCUMENTS = {
    "a": ("hr", {"team": "IT", "year": 2020, "tags": ["draft", "pay"], "not": 3, "or": "x"}),
    "b": ("hr", {"team": "HR", "year": 2024, "owner": None, "exists": True, "and": 1}),
    "c": ("legal", {"team": "IT", "year": 2025, "owner": "Li", ODD_KEY: "'"}),
    "d": ("sales", {}),
}


@pytest.fixture(scope="module")
def server(new_database):
    with team_server(new_database(), ask_without_scope="chat") as running:
        for name, (collection, metadata) in DOCUMENTS.items():
            running.upload(name, f"The pump {name * 5}.", collection=collection, metadata=metadata)
        yield running


def names(items):
    return "".join(sorted(item["filename"] for item in items))


def nested(levels):
    return {"not": nested(levels - 1)} if levels > 1 else {"team": "IT"}


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ({"or": [{"team": "HR"}, {"year": {"gte": 2025}}]}, "bc"),
        ({"or": [{"team": "IT", "year": 2020}, {"team": "HR"}], "year": {"lt": 2024}}, "a"),
        ({"and": [{"or": [{"team": "IT"}]}, {"or": [{"year": 2024}, {"year": 2025}]}]}, "c"),
        ({"not": {"team": "IT", "year": 2020}}, "bcd"),
        ({"not": {"or": [{"team": "HR"}, {"year": 2020}]}}, "cd"),
        ({"team": {"not": "IT"}}, "bd"),
        ({"team": {"not": ["IT", "HR"]}}, "d"),
        ({"team": {"not": "IT", "exists": True}}, "b"),
        ({"tags": {"not": "draft"}}, "bcd"),
        ({"year": {"gte": 2020, "not": {"gt": 2020, "lt": 2025}}}, "ac"),
        ({"owner": {"exists": True}}, "bc"),
        ({"owner": {"exists": True, "not": None}}, "c"),
        ({"owner": {"exists": False}}, "ad"),
        ({"or": [{ODD_KEY: {"exists": True, "not": "''"}}]}, "c"),
        (nested(8), "bd"),
    ],
)
def test_filters_combine(server, filter, expected):
    assert names(server.search("pump", filter=filter)["results"]) == expected


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ({"not": 3}, "a"),
        ({"not": [3, 4]}, "a"),
        ({"not": {"gte": 1, "lt": 4}}, "a"),
        ({"or": ["x", "y"]}, "a"),
        ({"or": {"gte": "a"}}, "a"),
        ({"or": []}, ""),
        ({"and": 1}, "b"),
        ({"exists": True}, "b"),
    ],
)
def test_a_metadata_key_may_have_an_operators_name(server, filter, expected):
    assert names(server.search("pump", filter=filter)["results"]) == expected


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"filter": {"or": {"team": "IT"}}}, '"or" takes a list of filters'),
        ({"filter": {"or": [{"team": "IT"}, 1]}}, "filter.or.1: Input should be a valid dict"),
        ({"filter": {"or": [{"a": {"near": 1}}]}}, "filter.or.0.a.near: Input should be 'gte'"),
        ({"filter": {"not": {"a": {"exists": "yes"}}}}, "filter.not.a.exists: Input should be"),
        ({"filter": {"not": {}}}, "filter.not: Dictionary should have at least 1 item"),
        ({"filter": nested(9)}, "at most 8 levels"),
        ({"filter": {"or": [dict.fromkeys("abcde", 1)] * 41}}, "at most 200 keys"),
        ({"filter": [{"team": "IT"}]}, "filter: Input should be a valid dictionary"),
        ({"collection": "hr", "collections": ["legal"]}, "not both"),
        ({"collections": ["hr", " legal"]}, "A collection's name has"),
        ({"collections": ["hr"] * 101}, "at most 100 items"),
    ],
)
def test_a_bad_scope_is_refused_with_its_cause(server, fields, cause):
    response = server.http.post("/search", json={"query": "pump", **fields})
    assert response.status_code == 422 and cause in response.json()["detail"]


@pytest.mark.parametrize("field", ["collection", "collections"])
def test_search_and_ask_take_several_collections(server, field):
    assert names(server.search("pump", **{field: ["legal", "sales", "legal"]})["results"]) == "cd"
    assert names(server.ask("Which pump?", **{field: ["hr", "sales"]})["sources"]) == "abd"
    assert server.search("pump", **{field: []})["results"] == []


def test_a_key_sees_no_more_by_naming_several_or_by_negating(server):
    key = member(server, "hr", "legal")
    everything = {"or": [{"not": {"team": "none"}}, {"team": {"exists": False}}]}
    assert names(key.search("pump", filter=everything)["results"]) == "abc"
    for other in ("sales", "nowhere"):
        for response in (
            key.http.post("/search", json={"query": "pump", "collections": ["hr", other]}),
            key.http.post("/chat/ask", json={"question": "Pump?", "collection": ["hr", other]}),
            key.http.get("/documents", params={"collection": [other, "hr"]}),
            key.http.get("/export", params={"collection": [other, "hr"]}),
        ):
            assert refusal(response) == (404, "collection_not_found")


def test_an_export_with_a_mistyped_collection_is_refused(server):
    response = server.http.get("/export", params={"collection": ["nowhere", "hr"]})
    assert refusal(response) == (404, "collection_not_found")


def call_tool(server, tool, **arguments):
    call = {"name": tool, "arguments": arguments}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    accept = {"Accept": "application/json, text/event-stream"}
    return server.ok(server.http.post(f"{server.url}/mcp", json=body, headers=accept))["result"]


@pytest.mark.parametrize("field", ["collection", "collections"])
def test_tools_take_several_collections(server, field):
    scope = {field: ["hr", "sales"]}
    found = call_tool(server, "search", query="pump", filter={"team": {"not": "IT"}}, **scope)
    assert names(found["structuredContent"]["results"]) == "bd"
    listed = call_tool(server, "list_documents", **scope)
    assert names(listed["structuredContent"]["documents"]) == "abd"
    asked = call_tool(server, "ask", question="Which pump ccccc?", **scope)
    assert not asked.get("isError") and "c" not in names(asked["structuredContent"]["citations"])
    mistyped = call_tool(server, "search", query="pump", **{field: ["hr", "nowhere"]})
    assert mistyped["isError"] and "no collection 'nowhere'" in mistyped["content"][0]["text"]


def test_the_package_takes_several_collections(server):
    with Mulu(url=server.url, api_key=ADMIN_KEY) as library:
        assert len(library.search("pump", collections=("hr", "legal"))) == 3
        assert [d.filename for d in library.documents(collection=["legal", "sales"])] == ["d", "c"]
        assert list(library.documents(collection=[])) == []


def test_the_commands_take_several_collections(server, tmp_path):
    terminal, flags = Terminal(server.url), ("-c", "legal", "-c", "sales", "--api-key", ADMIN_KEY)
    assert names(terminal.json("search", "pump", *flags)["results"]) == "cd"
    assert names(terminal.json("ask", "Which pump?", *flags)["sources"]) == "cd"
    assert names(terminal.json("list", *flags)["items"]) == "cd"
    terminal.json("export", archive := tmp_path / "two.zip", *flags)
    assert names(json.loads(zipfile.ZipFile(archive).read("manifest.json"))["documents"]) == "cd"


def test_a_search_names_a_mistyped_collection_beside_the_hits_of_the_others(server):
    reply = server.search("pump", collections=["legal", "nowhere"])
    assert names(reply["results"]) == "c"
    assert reply["notices"][0]["message"] == "There is no collection 'nowhere'."


def test_naming_all_of_a_keys_collections_is_a_scope_and_not_plain_chat(server):
    reply = member(server, "legal", "sales").ask("Which pump?", collections=["legal", "sales"])
    assert names(reply["sources"]) == "cd"
