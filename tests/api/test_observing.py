"""Logs, metrics and health, on a real `mulu serve`."""

import json
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.errors import DatabaseAway
from app.service import health
from tests.support.endpoint import Endpoint, Refusal
from tests.support.processes import Process
from tests.support.server import Api, eventually
from tests.support.team import ADMIN_KEY, member, refusal, team_server

LLM_KEY, EMBEDDING_KEY, PASSWORD = "sk-chat-secret", "sk-embedding-secret", "database-secret"


@pytest.fixture(scope="module")
def served(new_database, tmp_path_factory):
    endpoint = Endpoint()
    process = Process(
        tmp_path_factory.mktemp("served"),
        *("serve", "--port", 0),
        database_url=new_database().replace("mulu@", f"mulu:{PASSWORD}@"),
        api_key=ADMIN_KEY,
        embedding_model="e",
        embedding_base_url=endpoint.url,
        embedding_api_key=EMBEDDING_KEY,
        llm_model="m",
        llm_base_url=endpoint.url,
        llm_api_key=LLM_KEY,
        llm_summaries=False,
        llm_intent=False,
        log_format="json",
        log_level="DEBUG",
    )

    def logged(text):
        lines = map(json.loads, process.log.read_text().split("\n")[:-1])
        return [line for line in lines if text in line["message"]]

    try:
        api = Api(eventually(lambda: logged("ready at"))[0]["message"].split()[-1], ADMIN_KEY)
        api.upload("pump.md", "# Pump\n\nThe pump is inspected every week.")
        yield SimpleNamespace(api=api, endpoint=endpoint, logged=logged, log=process.log)
    finally:
        process.stop()
        endpoint.close()


def test_a_request_keeps_its_id_in_the_reply_and_the_log(served):
    response = served.api.http.get("/documents/x", headers={"X-Request-ID": "trace-1"})
    assert response.headers["x-request-id"] == "trace-1"
    (line,) = eventually(lambda: served.logged("GET /api/v1/documents/x 422"))
    assert (line["request_id"], line["level"]) == ("trace-1", "info")
    odd = served.api.http.get("/info", headers={"X-Request-ID": "a b=c"})
    assert odd.headers["x-request-id"].isalnum()


def test_a_job_logs_under_its_own_id(served):
    assert eventually(lambda: [line for line in served.logged("") if "job_id" in line])


def test_metrics_have_stages_routes_the_queue_and_tokens(served):
    served.api.ask("How often is the pump inspected?")
    served.api.text(served.api.get("/documents")["items"][0]["id"])
    text = served.api.http.get(f"{served.api.url}/metrics").text
    samples = [s for family in text_string_to_metric_families(text) for s in family.samples]

    def values(name, label):
        return {s.labels.get(label): s.value for s in samples if s.name == name}

    assert {"read", "retrieve"} <= values("mulu_stage_seconds_count", "stage").keys()
    routes = values("mulu_request_seconds_count", "route")
    assert "/api/v1/documents/{document_id}/content" in routes
    assert values("mulu_llm_tokens_total", "direction")["prompt"] >= 100
    assert values("mulu_documents", "status")["ready"] == 1


def test_secrets_reach_neither_the_log_nor_an_error(served):
    api, endpoint = served.api, served.endpoint
    issued = member(api, "default").key
    secrets = (ADMIN_KEY, LLM_KEY, EMBEDDING_KEY, PASSWORD, issued)
    replies = []
    for status in (400, 401):  # providers quote the key in both
        endpoint.chat = lambda body, status=status: Refusal(status, f"Bad key {LLM_KEY}")
        endpoint.embeddings = lambda body, status=status: Refusal(status, f"Bad {EMBEDDING_KEY}")
        chat = api.http.post("/chat/ask", json={"question": "Hello", "document_ids": []})
        assert chat.status_code == 502
        replies += [chat.text, api.ask(f"Is the pump inspected {status} times?")]
    replies += [api.get("/info"), api.http.get(f"{api.url}/metrics").text]
    replies += [api.http.post("/search", json={"query": "a", "api_key": issued}).text]
    replies += [api.http.get("/info", headers={"Authorization": f"Token {issued}"}).text]
    for secret in secrets:  # pasted in the wrong place
        api.http.get(f"/pasted/{secret}", params={"key": secret})
    eventually(lambda: len(served.logged("/pasted/***")) == len(secrets))
    everything = str(replies) + served.log.read_text()
    assert [secret for secret in secrets if secret in everything] == []


@pytest.fixture(scope="module")
def idle(new_database):
    with team_server(new_database(), worker=False) as server:
        yield server


def test_the_queue_gauges_show_a_job_that_no_worker_takes(idle):
    idle.upload("a.md", "Text.", wait="none")
    lines = idle.http.get(f"{idle.url}/metrics").text.splitlines()
    gauges = dict(line.split() for line in lines if line.startswith("mulu_queue"))
    assert float(gauges["mulu_queue_depth"]) == 1 and float(gauges["mulu_queue_age_seconds"]) > 0


def test_without_its_database_it_is_alive_but_not_ready(idle, monkeypatch):
    async def away(connection):
        raise DatabaseAway("The database is not answering.")

    monkeypatch.setattr(health, "list_models", away)
    with httpx.Client(base_url=idle.url, trust_env=False) as http:
        assert http.get("/health/live").status_code == 200
        for path in ("/health", "/health/ready"):
            assert refusal(http.get(path)) == (503, "database_unavailable")


def test_a_bug_gives_the_client_an_id_and_the_log_the_cause(idle, monkeypatch, caplog):
    async def broken(connection):
        raise RuntimeError("internal detail")

    monkeypatch.setattr(health, "list_models", broken)
    response = idle.http.get(f"{idle.url}/health")
    assert refusal(response) == (500, "internal_error")
    assert response.headers["x-request-id"] in response.text
    assert "internal detail" in caplog.text and "internal detail" not in response.text
