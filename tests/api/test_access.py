from types import SimpleNamespace

import httpx
import pytest

from app.api.gate import bearer_token
from app.api.server import listen
from app.errors import SetupError
from app.service.access import authenticate
from app.store.keys import issue_key
from tests.conftest import make_settings
from tests.support.server import Api
from tests.support.team import ADMIN_KEY, member, refusal, team_server

SITE = "https://app.example.com"


@pytest.fixture(scope="module")
def team(new_database):
    with team_server(new_database(), cors_origins=f"{SITE}/") as server:
        yield server


@pytest.fixture(scope="module")
def keyless(new_database):
    values = {"api_key": None, "allowed_hosts": "Mulu.lan:8090", "cors_origins": SITE}
    with team_server(new_database(), worker=False, **values) as server:
        yield server


def search(api, **headers):
    return api.http.post("/search", json={"query": "pump"}, headers=headers)


def test_a_write_key_uploads_to_its_collection_and_a_read_key_finds_it_there(team):
    writer, reader = member(team, "hr", access="write"), member(team, "hr", "legal")
    document = writer.upload("leave.md", "# Leave\n\nAnnual leave is 20 days.")
    assert document["collection"] == "hr"
    assert reader.search("annual leave")["results"][0]["document_id"] == document["id"]
    assert refusal(reader.send("a.md", "Text.", collection="hr")) == (403, "read_only_key")
    assert writer.http.delete(f"/documents/{document['id']}").status_code == 204


def test_a_secret_is_shown_once_and_stored_only_as_a_hash(team):
    key = member(team, "hr").key
    assert key not in str(team.get("/keys"))
    rows = str(team.sql("SELECT k::text FROM api_keys k")[-1][0])
    assert key[:10] in rows and key[10:] not in rows


def test_a_revoked_key_stops_at_once_on_every_replica(team):
    api = member(team, "hr")
    with team_server(team.settings.database_url, worker=False) as replica:
        elsewhere = Api(replica.url, api.key)
        assert search(elsewhere).is_success
        assert team.http.delete(f"/keys/{api.key_id}").status_code == 204
        assert refusal(search(api)) == refusal(search(elsewhere)) == (401, "invalid_key")
    assert next(k for k in team.get("/keys")["items"] if k["id"] == api.key_id)["revoked_at"]


@pytest.mark.parametrize(
    ("header", "code"),
    [
        (b"", "missing_key"),
        (b"Bearer", "missing_key"),
        (ADMIN_KEY.encode(), "missing_key"),
        (f"Basic {ADMIN_KEY}".encode(), "missing_key"),
        (f"Bearer {ADMIN_KEY}x".encode(), "invalid_key"),
        (b"Bearer mulu_" + b"a" * 43, "invalid_key"),
        ("Bearer 密钥".encode(), "invalid_key"),
    ],
)
def test_a_missing_or_wrong_key_is_a_401(team, header, code):
    response = search(team, authorization=header)
    assert refusal(response) == (401, code)
    assert response.headers["www-authenticate"] == "Bearer"


async def test_an_admin_key_may_be_chinese_and_end_in_a_newline():
    runtime = SimpleNamespace(settings=make_settings(api_key="管理员的密钥\n"))
    as_received = "bearer 管理员的密钥".encode().decode("latin-1")
    assert (await authenticate(runtime, bearer_token(as_received))).is_admin


def test_the_page_is_served_without_a_key(team):
    assert httpx.get(team.url, trust_env=False).headers["content-type"].startswith("text/html")


def test_with_a_key_any_host_name_is_served(team):
    assert search(team, host="docs.example.com").is_success


def test_a_listed_site_passes_the_preflight_and_can_read_errors(team):
    def preflight(origin):
        headers = {
            "Origin": origin,
            "Access-Control-Request-Method": "DELETE",
            "Access-Control-Request-Headers": "authorization",
        }
        return httpx.options(f"{team.url}/api/v1/search", headers=headers, trust_env=False)

    assert preflight(SITE).headers["access-control-allow-origin"] == SITE
    assert "access-control-allow-origin" not in preflight("https://other.example.com").headers
    refused = search(team, origin=SITE, authorization="Bearer wrong")
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, SITE)


@pytest.mark.parametrize("host", ["localhost:8090", "LOCALHOST", "[::1]:80", "mulu.lan"])
def test_with_no_key_loopback_and_listed_hosts_are_served(keyless, host):
    assert search(keyless, host=host).is_success


@pytest.mark.parametrize("host", ["example.com", "localhost.example.com", "192.0.2.1", "[", ""])
def test_with_no_key_a_foreign_host_header_is_refused(keyless, host):
    assert refusal(search(keyless, host=host)) == (403, "foreign_host")
    assert refusal(keyless.http.get(keyless.url, headers={"Host": host})) == (403, "foreign_host")


@pytest.mark.parametrize("origin", ["https://example.com", "http://127.0.0.1:1", "null"])
def test_with_no_key_another_site_cannot_write(keyless, origin):
    files = {"file": ("a.md", b"Text.")}
    response = keyless.http.post("/documents/upload", files=files, headers={"Origin": origin})
    assert refusal(response) == (403, "cross_origin")
    assert keyless.get("/documents")["items"] == []


def test_with_no_key_the_page_itself_and_a_listed_site_can_write(keyless):
    assert search(keyless, origin=keyless.url).is_success
    assert search(keyless, origin=SITE).is_success


def test_with_no_admin_key_any_token_passes_but_an_issued_key_keeps_its_scope(keyless):
    assert Api(keyless.url, "sk-placeholder").get("/info")["is_admin"]
    body = {"name": "a", "collections": ["hr"]}
    assert refusal(keyless.http.post("/keys", json=body)) == (409, "no_admin_key")
    issuing = keyless.runtime.database.run(lambda c: issue_key(c, "a", ["hr"], can_write=False))
    assert Api(keyless.url, keyless.call(issuing)[1]).get("/info")["collections"] == ["hr"]


def test_the_opt_out_serves_addresses_but_still_no_foreign_name_or_site(keyless):
    values = {"api_key": None, "allow_no_key": True}
    with team_server(keyless.settings.database_url, worker=False, **values) as server:
        assert search(server, host="192.0.2.1:8090").is_success
        assert refusal(search(server, host="example.com")) == (403, "foreign_host")
        read = server.http.get("/documents", headers={"Origin": SITE})
        assert "access-control-allow-origin" not in read.headers


@pytest.mark.parametrize("key", [None, "", " "])
@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_with_no_key_it_will_not_bind_beyond_loopback(host, key):
    with pytest.raises(SetupError, match=r"MULU_API_KEY.*MULU_ALLOW_NO_KEY"):
        listen(make_settings(api_key=key), host, 0)


@pytest.mark.parametrize("values", [{"api_key": ADMIN_KEY}, {"allow_no_key": True}])
def test_a_key_or_the_opt_out_allows_any_address(values):
    with listen(make_settings(**values), "0.0.0.0", 0) as bound:  # bound, but never listening
        assert bound.getsockname()[0] == "0.0.0.0"


def test_a_port_in_use_says_what_to_do(team):
    with pytest.raises(SetupError, match="--port"):
        listen(make_settings(), "127.0.0.1", httpx.URL(team.url).port)
