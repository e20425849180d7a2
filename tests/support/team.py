"""A Mulu with an admin key, for a whole test module to share."""

from contextlib import contextmanager

from tests.conftest import make_settings
from tests.support.server import Api, Server

ADMIN_KEY = "admin-key-for-tests"


@contextmanager
def team_server(database_url, *, worker=True, **values):
    values = {"embedding_model": "none", "rerank_model": "none", "api_key": ADMIN_KEY} | values
    server = Server(make_settings(database_url=database_url, **values), worker=worker)
    try:
        yield server
    finally:
        server.stop()


def member(server, *collections, access="read"):
    """A client with a new key, which it holds as ``key`` and ``key_id``."""
    issued = server.post("/keys", name="member", collections=collections, access=access)
    api = Api(server.url, issued["key"])
    api.key, api.key_id = issued["key"], issued["id"]
    return api


def refusal(response):
    assert response.headers["content-type"] == "application/problem+json", response.text
    return response.status_code, response.json()["code"]
