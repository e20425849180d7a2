"""One deadline covers a whole answer, whatever the chat model does."""

import itertools
import time

import pytest

from app.inference import remote_embedder
from tests.support.endpoint import STALL, Pieces
from tests.support.model import Scripted
from tests.support.revising import HANDBOOK
from tests.support.server import codes

QUESTION = "How long does the warranty last?"
EMPTY = {"choices": [{"delta": {"role": "assistant", "content": ""}}]}
THOUGHT = {"choices": [{"delta": {"reasoning_content": "Hm."}}]}


def for_ever(part):
    return lambda prompt: Pieces(time.sleep(0.02) or part for _ in itertools.count())


@pytest.fixture(scope="module")
def server(new_database):
    server = Scripted(new_database(), llm_summaries=False, llm_timeout=1, llm_retries=50)
    server.upload("handbook.md", HANDBOOK, collection="plant")
    yield server
    server.stop()


@pytest.fixture
def api(server):
    return server.afresh("plant")


def test_a_model_that_hangs_is_waited_for_twice_in_all_however_many_calls_are_due(api):
    api.script.update(intent=STALL, judge=STALL, answer=STALL)
    reply = api.ask(QUESTION, strategy="best_first")
    assert (reply["mode"], "two years" in reply["answer"]) == ("extractive", True)
    assert "MULU_ANSWER_TIMEOUT" in reply["notices"][-1]["message"]
    assert len(api.endpoint.requests) <= 2 and not api.bodies("judge")


@pytest.mark.parametrize("part", [EMPTY, THOUGHT], ids=["nothing", "reasoning"])
def test_a_stream_that_never_comes_to_an_answer_falls_back(api, part):
    api.script["answer"] = for_ever(part)
    name, done = api.ask_streamed(QUESTION)[-1]
    assert (name, done["mode"], codes(done)[-1]) == ("done", "extractive", "model_timeout")


def test_an_answer_that_never_ends_is_kept_as_far_as_it_got(api):
    api.script["answer"] = for_ever("The warranty lasts two years [1]. ")
    _, done = api.ask_streamed(QUESTION)[-1]
    notices = {notice["code"]: notice["message"] for notice in done["notices"]}
    assert done["mode"] == "rag" and "MULU_ANSWER_TIMEOUT" in notices["answer_cut_short"]


def test_plain_chat_and_a_tree_search_have_the_deadline_too(api):
    api.script.update(chat=STALL, judge=STALL)
    response = api.http.post("/chat/ask", json={"question": "Hello", "document_ids": []})
    assert (response.status_code, response.json()["code"]) == (502, "model_timeout")
    assert "judge_failed" in codes(api.search("warranty", strategy="best_first"))
    assert len(api.bodies("chat")) <= 2 >= len(api.bodies("judge"))


def test_a_search_through_mcp_has_the_deadline_too(start, endpoint):
    endpoint.rerank = lambda body: STALL
    chat = {"llm_model": "m", "llm_base_url": endpoint.url, "llm_summaries": False}
    mulu = start(rerank_base_url=endpoint.url, answer_timeout=1, **chat)
    mulu.upload("handbook.md", HANDBOOK)
    search = {"name": "search", "arguments": {"query": "warranty", "rerank": True}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search}
    accept = {"Accept": "application/json, text/event-stream"}
    result = mulu.http.post(f"{mulu.url}/mcp", json=request, headers=accept).json()["result"]
    found = result["structuredContent"]
    assert found["results"] and "MULU_ANSWER_TIMEOUT" in found["notices"][-1]


def test_a_retrieval_through_dify_has_the_deadline_too(start, endpoint, monkeypatch):
    monkeypatch.setattr(remote_embedder, "QUERY_TIMEOUT", 3600)  # only the deadline ends the wait
    chat = {"llm_model": "m", "llm_base_url": endpoint.url, "llm_summaries": False}
    embedder = {"embedding_model": "e", "embedding_base_url": endpoint.url}
    mulu = start(answer_timeout=1, embedding_timeout=3600, **chat, **embedder)
    mulu.upload("handbook.md", HANDBOOK)
    endpoint.embeddings = lambda body: STALL
    body = {"knowledge_id": "default", "query": "warranty"}
    records = mulu.ok(mulu.http.post(f"{mulu.url}/dify/retrieval", json=body, timeout=30))[
        "records"
    ]
    assert "two years" in records[0]["content"]
    assert endpoint.bodies("embeddings")[-1]["input"] == ["warranty"]
