"""A walk over the OpenAPI schema, with a key for one collection and the ids of another."""

import io
import re
import zipfile
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from uuid import uuid4

import httpx
import pytest
from PIL import Image

from tests.formats.samples import pdf
from tests.support.endpoint import Endpoint
from tests.support.team import member, team_server

SECRET = "zanzibar"  # in their text, their file's name and their question
OWNED = ("document_id", "conversation_id")
OPEN = {("get", "/health"), ("get", "/health/live"), ("get", "/health/ready")}
ADMIN_ONLY = {
    ("get", "/metrics"),
    ("get", "/api/v1/keys"),
    ("post", "/api/v1/keys"),
    ("delete", "/api/v1/keys/{key_id}"),
    ("post", "/api/v1/import"),
}
LEAVING_OUT = {("post", "/api/v1/labels")}  # what the key may not see, in place of a 404
READING_POSTS = {
    "/api/v1/search",
    "/api/v1/find",
    "/api/v1/labels",
    "/api/v1/tables/query",
    "/api/v1/chat/ask",
    "/v1/chat/completions",
    "/dify/retrieval",
}
FILE = {"file": ("a.md", b"# A\n\nText.")}


@pytest.fixture(scope="module")
def site(new_database):
    endpoint = Endpoint()
    endpoint.chat = lambda body: '{"relevance": 0.9}'
    chat = {"llm_model": "m", "llm_base_url": endpoint.url, "llm_intent": False}
    with team_server(new_database(), ocr=False, llm_summaries=False, **chat) as server:
        owner, stranger = (member(server, name, access="write") for name in ("theirs", "ours"))
        page = [
            pdf.text("Plans", size=20),
            pdf.paragraph(f"The pump goes to {SECRET} in May. " * 9, y=140),
            pdf.image(Image.effect_noise((200, 150), 60), y=300),
            pdf.table([["Pump", "Price"], ["Small", "4"], ["Large", "9"]], y=500),
        ]
        data = pdf.pdf(page, bookmarks=[pdf.Bookmark("Plans", 1, 80)])
        document = owner.upload(f"{SECRET}.md", f"The pump was in {SECRET}.")["id"]
        owner.upload(f"{SECRET}.pdf", data, to=document)
        theirs = {
            "document_id": document,
            "node_id": owner.nodes(document)[1]["id"],
            "image_id": re.search(r"images/(\w+)", owner.text(document))[1],
            "table_id": owner.get(f"/documents/{document}/tables")["items"][0]["id"],
            "conversation_id": owner.ask(f"Is the pump in {SECRET}?")["conversation_id"],
        }
        ours = stranger.upload("ours.md", "# Pump\n\nThe pump stays here.")["id"]
        yield SimpleNamespace(
            server=server,
            endpoint=endpoint,
            schema=server.get(f"{server.url}/openapi.json"),
            owner=owner,
            stranger=stranger,
            data=data,
            theirs=theirs,
            ours=ours,
        )
    endpoint.close()


def operations(schema):
    return [(method, path) for path, methods in schema["paths"].items() for method in methods]


def call(api, method, path, ids, **options):
    url = api.url + path.format(
        **ids, number=1, version=1, edit_id=1, key_id=uuid4(), model="theirs"
    )
    options.setdefault("params", {"start": 0, "end": 9})
    return api.http.request(method, url, **options)


def is_owned(path):
    return any(f"{{{name}}}" in path for name in OWNED)


def naming_theirs(theirs):
    """For each route that can name a thing outside its path: the requests that name theirs."""
    scopes = [
        {"collection": "theirs"},
        {"document_ids": [theirs["document_id"]]},
        {"node_ids": [theirs["node_id"]]},
    ]
    asked = [*scopes, {"conversation_id": theirs["conversation_id"]}]
    by_name = {"params": {"collection": "theirs"}}
    messages = [{"role": "user", "content": "pump"}]
    return {
        ("post", "/api/v1/search"): [{"json": {"query": "pump", **s}} for s in scopes],
        ("post", "/api/v1/find"): [{"json": {"text": "pump", **s}} for s in scopes],
        ("post", "/api/v1/chat/ask"): [
            {"json": {"question": "pump", "stream": stream, **s}}
            for s in asked
            for stream in (False, True)
        ],
        ("post", "/api/v1/documents/upload"): [{"files": FILE, "data": {"collection": "theirs"}}],
        ("post", "/api/v1/tables/query"): [
            {"json": {"tables": {"t": theirs["table_id"]}, "sql": "FROM t"}}
        ],
        ("post", "/api/v1/examples"): [by_name],
        ("get", "/api/v1/documents"): [by_name],
        ("get", "/api/v1/export"): [by_name, {"params": {"document_id": theirs["document_id"]}}],
        ("get", "/v1/models/{model}"): [{}],
        ("post", "/v1/chat/completions"): [{"json": {"model": "theirs", "messages": messages}}],
        ("post", "/dify/retrieval"): [{"json": {"knowledge_id": "theirs", "query": "pump"}}],
    }


def is_listing(schema, method, path):
    """A GET that can name nothing, and so can only leak by what it lists."""
    parameters = {p["name"] for p in schema["paths"][path][method].get("parameters", [])}
    return method == "get" and parameters <= {"limit", "cursor", "since"}


def uncovered(schema, theirs):
    known = OPEN | ADMIN_ONLY | LEAVING_OUT | naming_theirs(theirs).keys()
    return [
        (method, path)
        for method, path in operations(schema)
        if not ((method, path) in known or is_owned(path) or is_listing(schema, method, path))
    ]


def test_every_route_is_covered_here(site):
    assert uncovered(site.schema, site.theirs) == []


def test_a_new_route_is_reported_as_uncovered(site):
    by_id = {"get": {"parameters": [{"name": "chunk_id"}]}}
    paths = site.schema["paths"] | {"/chunks/{chunk_id}": by_id, "/similar": {"post": {}}}
    found = uncovered({"paths": paths}, site.theirs)
    assert found == [("get", "/chunks/{chunk_id}"), ("post", "/similar")]


def test_their_ids_in_a_path_get_the_same_404_as_ids_that_never_were(site):
    unknown = site.theirs | {name: str(uuid4()) for name in OWNED}
    reader = member(site.server, "ours")
    for method, path in operations(site.schema):
        if not is_owned(path):
            continue
        if method == "get":  # so the 404 below is the key's doing, and not the request's
            assert call(site.owner, method, path, site.theirs).status_code == 200, path
        for stranger in (site.stranger, reader):
            real = call(stranger, method, path, site.theirs)
            assert real.status_code == 404, (method, path, real.text)
            made_up = call(stranger, method, path, unknown).text
            for name in OWNED:
                made_up = made_up.replace(unknown[name], site.theirs[name])
            assert real.text == made_up


def test_their_sections_images_and_tables_are_not_reached_through_a_document_of_ours(site):
    ids = site.theirs | {"document_id": site.ours}
    nested = [(m, p) for m, p in operations(site.schema) if re.search("{(node|image|table)_id}", p)]
    assert {call(site.stranger, *operation, ids).status_code for operation in nested} == {404}
    edit = {"action": "rename", "node_id": ids["node_id"], "title": "Mine"}
    assert site.stranger.http.post(f"/documents/{site.ours}/outline", json=edit).status_code == 404
    moved = site.stranger.http.patch(f"/documents/{site.ours}", json={"collection": "theirs"})
    assert moved.status_code == 404


def test_their_names_in_a_query_or_a_body_are_a_404(site):
    for operation, requests in naming_theirs(site.theirs).items():
        for options in requests:
            response = call(site.stranger, *operation, {}, **options)
            assert response.status_code == 404, (operation, options, response.text)


def test_their_ids_have_no_labels(site):
    ids = {f"{kind}_ids": [site.theirs[f"{kind}_id"]] for kind in ("document", "node", "table")}
    assert all(site.owner.post("/labels", **ids).values())
    assert not any(site.stranger.post("/labels", **ids).values())


def test_nothing_that_lists_or_searches_shows_theirs(site):
    def seen_by(api):
        listings = [op for op in operations(site.schema) if is_listing(site.schema, *op)]
        replies = [call(api, *operation, {}).text for operation in listings]
        archive = zipfile.ZipFile(io.BytesIO(api.http.get("/export").content))
        replies += [archive.read(name).decode("latin-1") for name in archive.namelist()]
        replies += [api.get("/documents"), api.get("/documents", id=site.theirs["document_id"])]
        replies += [api.search("pump", strategy=name) for name in ("hybrid", "bm25", "llm")]
        replies += [api.search("pump", as_of="2001-01-01"), api.post("/find", text="pump")]
        replies += [api.ask("What changed?"), api.ask("Which sections mention the pump?")]
        return str([*replies, api.ask("pump")])

    marks = (SECRET, "theirs", site.theirs["document_id"], site.theirs["conversation_id"])
    assert all(mark in seen for seen in [seen_by(site.owner)] for mark in marks)
    site.endpoint.requests.clear()
    seen = seen_by(site.stranger) + str(site.endpoint.requests)
    assert [mark for mark in marks if mark in seen] == []


def test_their_cached_verdicts_and_copies_cannot_be_sensed_with_the_same_file(site):
    def search(api):
        return api.search("Where does the pump go?", strategy="best_first")

    first = search(site.owner)["total_llm_calls"]
    assert first > 0 == search(site.owner)["total_llm_calls"]
    third = member(site.server, "third", access="write")
    assert third.send(f"{SECRET}.pdf", site.data, wait="ready").status_code == 201
    assert third.get("/usage")["calls"] == 0
    found = search(third)
    assert found["total_llm_calls"] == first
    assert found["results"] and site.theirs["document_id"] not in str(found)


def test_a_conversation_is_private_even_within_its_collection(site):
    path = f"/conversations/{site.theirs['conversation_id']}"
    for other in (member(site.server, "theirs", access="write"), site.server):
        assert other.http.get(path).status_code == other.http.delete(path).status_code == 404
        assert other.get("/conversations")["items"] == []


def test_a_read_key_changes_nothing(site):
    reader = member(site.server, "theirs")
    for method, path in operations(site.schema):
        if method != "get" and path not in READING_POSTS and "{conversation_id}" not in path:
            response = call(reader, method, path, site.theirs, json={})
            assert response.status_code == 403, (method, path, response.text)


def test_admin_routes_refuse_an_issued_key(site):
    for operation in ADMIN_ONLY:
        assert call(site.owner, *operation, {}, json={}).json()["code"] == "admin_only"


def test_every_route_but_health_needs_a_key(site):
    with httpx.Client(trust_env=False) as http:
        nobody = SimpleNamespace(url=site.server.url, http=http)
        for operation in [*operations(site.schema), ("post", "/mcp"), ("get", "/openapi.json")]:
            status = call(nobody, *operation, site.theirs).status_code
            assert status == (200 if operation in OPEN else 401), operation


def test_a_cursor_is_no_more_than_a_time_that_the_key_can_see(site):
    def time_in(cursor):
        return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=int(cursor))

    narrow = member(site.server, "narrow", access="write")
    for n in range(2):
        narrow.upload(f"{n}.md", f"Pump {n}.")
        narrow.ask("pump")
    for path in ("/conversations", "/documents"):
        page = narrow.get(path, limit=1)
        assert time_in(page["next_cursor"]) == datetime.fromisoformat(
            page["items"][0]["created_at"]
        )
        assert len(narrow.get(path, cursor=page["next_cursor"])["items"]) == 1
    listing = {"name": "list_documents", "arguments": {"limit": 1}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": listing}
    accept = {"Accept": "application/json, text/event-stream"}
    result = narrow.http.post(f"{narrow.url}/mcp", json=request, headers=accept).json()["result"]
    assert result["structuredContent"]["next_cursor"] == int(page["next_cursor"])
    listing["arguments"]["cursor"] = int(page["next_cursor"])
    result = narrow.http.post(f"{narrow.url}/mcp", json=request, headers=accept).json()["result"]
    assert [d["filename"] for d in result["structuredContent"]["documents"]] == ["0.md"]


def test_the_admin_can_delete_what_a_revoked_key_left_but_not_read_it(site):
    admin, former = site.server, member(site.server, "ours")
    first, _ = (f"/conversations/{former.ask('pump')['conversation_id']}" for _ in range(2))

    def left():
        return {key["id"]: key["conversations"] for key in admin.get("/keys")["items"]}

    admin.http.delete(f"/keys/{former.key_id}")
    before = left()
    assert before[former.key_id] == 2
    assert admin.http.get(first).status_code == site.stranger.http.delete(first).status_code == 404
    assert admin.http.delete(first).status_code == 204
    assert left()[former.key_id] == 1
    assert admin.http.delete(f"/keys/{former.key_id}?delete_conversations=true").status_code == 204
    assert left() == before | {former.key_id: 0}
