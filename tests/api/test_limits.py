import http.client
import json
from contextlib import closing
from types import SimpleNamespace
from uuid import uuid4

import pytest
from limits.aio.storage import memory

from app.api import rate_limit
from app.api.rate_limit import RateLimiter
from app.errors import TooMany
from app.service.access import THE_ADMIN
from tests.support.team import ADMIN_KEY, member, refusal, team_server

MEGABYTE = 1 << 20
FORM = "multipart/form-data; boundary=b"
FORM_HEAD = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'


@pytest.fixture(scope="module")
def small(new_database):
    limits = {"max_upload_mb": 1, "max_body_kb": 64, "max_queue_depth": 2}
    with team_server(new_database(), worker=False, **limits) as server:
        yield server


def unfinished(server, path, content_type, *, declared=None, chunks=()):
    """The reply to a request whose body never ends, so it cannot have been read to its end."""
    with closing(http.client.HTTPConnection(server.url[7:], timeout=60)) as connection:
        connection.putrequest("POST", path)
        connection.putheader("Authorization", f"Bearer {ADMIN_KEY}")
        connection.putheader("Content-Type", content_type)
        size = ("Content-Length", declared) if declared else ("Transfer-Encoding", "chunked")
        connection.putheader(*size)
        connection.endheaders()
        for chunk in chunks:
            connection.send(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        response = connection.getresponse()
        return response.status, json.load(response)


def test_an_upload_is_refused_by_its_declared_size_before_any_of_it_comes(small):
    status, problem = unfinished(small, "/api/v1/documents/upload", FORM, declared=10**10)
    assert (status, problem["code"]) == (413, "file_too_large")
    assert "1 MB" in problem["detail"] and "MULU_MAX_UPLOAD_MB" in problem["detail"]


def test_a_chunked_upload_is_refused_while_it_streams(small):
    chunks = [FORM_HEAD, *[b"x" * (MEGABYTE // 4)] * 9]
    status, problem = unfinished(small, "/api/v1/documents/upload", FORM, chunks=chunks)
    assert (status, problem["code"]) == (413, "file_too_large")


def test_the_upload_limit_is_exact_and_holds_for_new_versions(small):
    fits = small.upload("a.txt", b"x" * MEGABYTE, wait="none")
    for to in (None, fits["id"]):
        for size in (MEGABYTE + 1, 20 * MEGABYTE):
            assert refusal(small.send("b.txt", b"x" * size, to=to)) == (413, "file_too_large")
    small.http.delete(f"/documents/{fits['id']}")


@pytest.mark.parametrize(
    "path", ["/api/v1/search", "/v1/chat/completions", "/dify/retrieval", "/mcp"]
)
def test_a_json_body_is_refused_by_its_declared_size_or_while_it_streams(small, path):
    for size in ({"declared": 65_537}, {"chunks": [b" " * 16_384] * 5}):
        status, error = unfinished(small, path, "application/json", **size)
        assert status == 413 and "MULU_MAX_BODY_KB" in str(error)


@pytest.mark.parametrize(("path", "field"), [("/search", "query"), ("/chat/ask", "question")])
def test_query_length_and_scope_size_are_limited(small, path, field):
    assert small.http.post(path, json={field: "长" * 4000}).is_success
    many = [str(uuid4()) for _ in range(1001)]
    for name, value, limit in (
        (field, "长" * 4001, 4000),
        ("document_ids", many, 1000),
        ("node_ids", many, 1000),
        ("table_ids", many, 1000),
        ("filter", dict.fromkeys(many[:51], 1), 50),
        ("filter", {"team": many}, 1000),
    ):
        response = small.http.post(path, json={field: "pump", name: value})
        assert refusal(response) == (422, "invalid_input")
        assert name in response.json()["detail"] and str(limit) in response.json()["detail"]


@pytest.mark.parametrize(
    "body", [b"[" * 20_000, b"\xff\xfe", b'{"query": "\\ud800"}', b'{"query": "a", "top_k": NaN}']
)
def test_json_that_breaks_parsers_is_a_422(small, body):
    response = small.http.post(
        "/search", content=body, headers={"Content-Type": "application/json"}
    )
    assert refusal(response) == (422, "invalid_input")


def test_a_full_queue_refuses_uploads_until_there_is_room(small):
    waiting = [small.upload(f"{n}.md", "Text.", wait="none")["id"] for n in range(2)]
    response = small.send("2.md", "Text.", wait="none")
    assert refusal(response) == (429, "queue_full") and int(response.headers["retry-after"]) > 0
    small.http.delete(f"/documents/{waiting.pop()}")
    waiting.append(small.upload("2.md", "Text.", wait="none")["id"])
    for document_id in waiting:
        small.http.delete(f"/documents/{document_id}")


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, time=lambda: clock.now)
    for module in (rate_limit, memory):
        monkeypatch.setattr(module, "time", clock)
    return clock


def test_each_key_has_one_allowance_for_all_ways_in(small, clock):
    keys = [member(small, "hr") for _ in range(2)]
    with team_server(small.settings.database_url, worker=False, requests_per_minute=2) as server:
        first, second = (key.http for key in keys)
        assert first.get(f"{server.url}/api/v1/info").is_success
        assert first.get(f"{server.url}/v1/models").is_success
        clock.now += 30
        response = first.get(f"{server.url}/api/v1/info")
        assert refusal(response) == (429, "rate_limited")
        assert response.headers["retry-after"] == "30"
        for path in ("/mcp", "/dify/retrieval", "/v1/chat/completions"):
            assert first.post(server.url + path).status_code == 429
        assert first.get(f"{server.url}/health").is_success
        assert second.get(f"{server.url}/api/v1/info").is_success


async def test_an_allowance_is_for_any_one_minute_and_is_not_saved_up(clock):
    limiter = RateLimiter(per_minute=6)

    async def admitted(tries=100):
        for count in range(tries):
            try:
                await limiter.admit(THE_ADMIN)
            except TooMany:
                return count
        return tries

    assert await admitted(4) == 4
    clock.now += 25
    assert await admitted() == 2
    clock.now += 36
    assert await admitted() == 4
    clock.now += 3600
    assert await admitted() == 6
