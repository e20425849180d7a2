"""What the package offers: a method for every route, types, and an import that costs little."""

import contextlib
import inspect
import json
import os
import pickle
import re
import subprocess
import sys
from datetime import UTC, datetime
from uuid import uuid4

import httpx
import pytest

import mulu
from mulu import AsyncMulu, Mulu
from mulu.transport import BlockingTransport
from tests.support.processes import ROOT

OTHER_PROTOCOLS = ("/v1/", "/dify/")  # which have clients of their own


def public(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


@pytest.fixture
def sent(monkeypatch):
    """The requests that are made, none of which reaches a server: ``sent.reply`` answers."""

    class Requests(list):
        reply = httpx.Response(418)

    def send(self, request):
        request.read()
        requests.append(request)
        return contextlib.nullcontext(requests.reply)

    requests = Requests()
    monkeypatch.setattr(BlockingTransport, "send", send)
    return requests


def call_every_method(file):
    """Each with all its arguments, up to its first request."""
    paths = dict.fromkeys(("file", "archive"), file) | {"folder": file.parent}
    samples = paths | {"wait": "none", "until": "none", "progress": None, "probe": None}
    samples |= {"since": datetime.now(UTC)}
    library = Mulu(url="http://localhost")
    for name in public(Mulu) - {"close", "url", "request"}:
        method = getattr(library, name)
        given = {p: samples.get(p, str(uuid4())) for p in inspect.signature(method).parameters}
        with pytest.raises(mulu.MuluError, match="answered 418"):
            list(method(**given))
    for probe in ("live", "ready"):
        with pytest.raises(mulu.MuluError, match="answered 418"):
            library.health(probe)


def fields_sent(request):
    body = request.content
    if request.headers.get("content-type") == "application/json":
        return {*request.url.params, *json.loads(body)}
    return {*request.url.params, *re.findall(r'; name="(\w+)"', body.decode())}


def fields_taken(operation, schemas):
    names = {p["name"] for p in operation.get("parameters", []) if p["in"] == "query"}
    for content in operation.get("requestBody", {}).get("content", {}).values():
        schema = content["schema"]
        schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        names |= schema.get("properties", {}).keys()
    return names - {"cursor"}  # a first request has none


def test_every_route_and_each_of_its_fields_has_a_method(shared_server, sent, tmp_path):
    openapi = shared_server.get(f"{shared_server.url}/openapi.json")
    (file := tmp_path / "a.md").write_text("Text.")
    call_every_method(file)
    lacking = []
    for path, operations in openapi["paths"].items():
        pattern = re.sub(r"\{\w+\}", "[0-9a-f-]{36}", path)
        for method, operation in () if path.startswith(OTHER_PROTOCOLS) else operations.items():
            calls = [r for r in sent if r.method == method.upper()]
            calls = [r for r in calls if re.fullmatch(pattern, r.url.path)]
            taken = fields_taken(operation, openapi["components"]["schemas"])
            if unsent := taken.difference(*map(fields_sent, calls)) if calls else "no method":
                lacking.append(f"{method.upper()} {path}: {unsent}")
    assert lacking == []


def test_both_clients_offer_the_same():
    assert public(Mulu) == public(AsyncMulu)
    assert inspect.signature(Mulu) == inspect.signature(AsyncMulu)
    assert all(getattr(mulu, name) for name in mulu.__all__)


def test_importing_it_loads_nothing_of_the_server():
    program = """if True:
        import sys, mulu
        assert "httpx" not in sys.modules and "pydantic" not in sys.modules
        from mulu import *
        print(*{name.partition(".")[0] for name in sys.modules})
    """
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    loaded = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    heavy = {"app", "asyncpg", "ctranslate2", "fastapi", "numpy", "openai", "tokenizers"}
    assert "httpx" in loaded.split() and not heavy & set(loaded.split())


def test_a_refusal_says_when_to_try_again_and_crosses_processes(sent):
    problem = {"code": "rate_limited", "detail": "Not now."}
    sent.reply = httpx.Response(429, json=problem, headers={"Retry-After": "7"})
    with pytest.raises(mulu.TooMany) as raised:
        Mulu(url="http://localhost").search("leave")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.status, error.retry_after) == ("rate_limited", 429, 7)
    assert str(error) == error.detail == "Not now."


@pytest.mark.parametrize(
    ("ending", "code"),
    [
        ("", "answer_cut_short"),
        ('event: error\ndata: {"status": 502, "code": "no", "detail": "No."}\n\n', "no"),
    ],
)
def test_a_stream_that_does_not_reach_its_end_raises(sent, ending, code):
    body = 'event: newer\ndata: 1\n\n:\n\nevent: text\ndata: {"text": "Two"}\n\n' + ending
    sent.reply = httpx.Response(200, text=body, headers={"Content-Type": "text/event-stream"})
    events = Mulu(url="http://localhost").ask_stream("How long?")
    assert next(events).text == "Two"
    with pytest.raises(mulu.MuluError) as raised:
        next(events)
    assert raised.value.code == code


def test_proxy_variables_do_not_apply_to_this_machine(shared_server, endpoint, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", endpoint.url)
    with Mulu(url=shared_server.url, api_key="secret") as library:
        assert library.health("live").status == "ok"
        assert repr(library) == f"Mulu(url={shared_server.url!r})"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"url": "http://localhost", "data_dir": "library"}, "either"),
        ({"data_dir": "http://localhost"}, "url="),
        ({"url": "ftp://localhost"}, "must look like"),
        ({"url": "http://localhost", "api_key": "sec\nret"}, "line break"),
    ],
)
def test_wrong_arguments_are_explained(arguments, cause):
    with pytest.raises(mulu.InvalidInput, match=cause):
        Mulu(**arguments)
