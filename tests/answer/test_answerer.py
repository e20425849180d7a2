"""Answers written by a scripted chat model, through the API."""

import asyncio
import json
import re
import socket
import threading
from functools import partial
from uuid import uuid4

import pytest
from typer import Typer
from typer.testing import CliRunner

from app.answer.checking import Checker
from app.api import streaming
from app.bundle import bundled
from app.cli.questions import commands
from tests.support.endpoint import STALL, Pieces, Refusal, in_turn
from tests.support.model import Scripted, shown
from tests.support.server import codes, eventually

QUESTION = "How long does a full charge take?"
ANSWER = "A full charge takes four and a half hours [1]."


@pytest.fixture(scope="module")
def server(new_database):
    server = Scripted(
        new_database(),
        llm_summaries=False,
        llm_input_price=1,
        llm_models={"big": {"model": "m-big"}},
    )
    for language in ("zh", "en"):
        path = bundled("examples") / f"manual.{language}.md"
        document = server.upload(path.name, path.read_bytes(), collection="manuals")
        setattr(server, language, document["id"])
    yield server
    server.stop()


@pytest.fixture
def api(server):
    server.afresh("manuals").script["answer"] = ANSWER
    return server


def text_of(events):
    return "".join(data["text"] for name, data in events if name == "text")


def test_an_answer_is_generated_from_delimited_passages_and_their_paths(api):
    reply = api.ask(QUESTION)
    assert (reply["answer"], reply["mode"], reply["notices"]) == (ANSWER, "rag", [])
    assert reply["citations"][0]["quote"] == "A full charge takes four and a half hours."
    (prompt,) = api.prompts("answer")
    assert 'source="1" file="manual.en.md" section="2 Battery › 2.1 Charging"' in prompt
    metadata, *passages = shown(prompt)
    assert "department: Support" in metadata
    assert sorted(passages) == sorted(source["content"] for source in reply["sources"])


def test_a_stream_gives_sources_text_citations_and_usage_in_order(api):
    api.script["answer"] = Pieces(
        ["<think>[2]</think>", "是的[", "1]。是的[3", "]。好[", "9", "]："]
    )
    events = api.ask_streamed("手机保修", top_k=3)
    assert [*dict(events)] == ["sources", "text", "citations", "usage", "done"]
    last = dict(events)
    assert text_of(events) == last["done"]["answer"] == "是的[1]。是的[3]。好："
    assert "citation_removed" in codes(last["done"])
    sources = [source["chunk_id"] for source in last["sources"]["sources"]]
    cited = {c["index"]: c["chunk_id"] for c in last["citations"]["citations"]}
    assert cited == {1: sources[0], 3: sources[2]}
    assert last["usage"]["usage"]["total_tokens"] == 220


def test_reasoning_that_was_streamed_is_withdrawn_and_never_stored(api):
    api.script["answer"] = Pieces(["secret ", "</think>", ANSWER])
    events = api.ask_streamed(QUESTION)
    assert text_of(events[events.index(("reset", {})) :]) == ANSWER
    assert not api.sql("SELECT 1 FROM turns t WHERE t::text LIKE '%secret%'")


def test_where_nothing_is_relevant_only_an_answer_that_cites_is_streamed(api):
    question = "Which famous Italian painter first sketched a bike?"
    api.script["answer"] = Pieces(["Leonardo ", "did."])
    events = api.ask_streamed(question)
    assert text_of(events) == "The documents hold nothing relevant to this question."
    assert codes(dict(events)["done"]) == ["nothing_relevant"]
    api.script["answer"] = Pieces(["Leonardo ", "did [1]."])
    events = api.ask_streamed(question)
    assert text_of(events[: events.index(("reset", {}))]) == "Leonardo did [1]."
    assert codes(dict(events)["done"]) == ["answer_unsupported", "nothing_relevant"]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Refusal(429), "model_failed"),
        (Refusal(400, "too long"), "model_refused_request"),
        ("", "model_reply_unusable"),
        ("[99]\n", "model_reply_unusable"),
    ],
)
def test_a_model_that_fails_leaves_an_extractive_answer(api, reply, code):
    api.script.update(intent=reply, answer=reply)
    events = api.ask_streamed(QUESTION)
    done = dict(events)["done"]
    assert done["mode"] == "extractive" and {"intent_failed", code} <= set(codes(done))
    assert text_of(events) == done["answer"] and done["answer"].startswith("A full charge takes")


@pytest.mark.parametrize("end", ["cut", "length", "content_filter"])
def test_an_answer_that_breaks_off_is_kept_with_a_notice(api, end):
    api.script["answer"] = Pieces([ANSWER, " The light"], end=end)
    last = dict(api.ask_streamed(QUESTION))
    assert last["done"]["answer"] == f"{ANSWER} The light"
    assert codes(last["done"]) == ["answer_cut_short"] and last["citations"]["citations"]


@pytest.mark.parametrize(
    ("purpose", "stream", "reply"),
    [
        ("answer", True, Pieces([ANSWER], end="stall")),
        ("answer", False, STALL),
        ("intent", True, STALL),
    ],
)
def test_a_client_that_hangs_up_cancels_the_call(api, purpose, stream, reply):
    api.script[purpose] = reply
    failed = api.get("/usage")["failed_calls"]
    body = json.dumps({"question": QUESTION, "stream": stream})
    head = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", api.http.base_url.port)) as client:
        client.sendall(f"POST /api/v1/chat/ask HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        eventually(lambda: api.prompts(purpose))
    eventually(lambda: api.endpoint.disconnects)
    eventually(lambda: api.get("/usage")["failed_calls"] > failed)


def test_a_silent_stream_is_kept_alive_and_a_stopped_one_is_stored(api, monkeypatch):
    monkeypatch.setattr(streaming, "KEEP_ALIVE_SECONDS", 0.05)
    api.script["answer"] = Pieces([ANSWER], end="stall")
    with api.http.stream("POST", "/chat/ask", json={"question": QUESTION, "stream": True}) as reply:
        lines = reply.iter_lines()
        sources = json.loads(next(line for line in lines if line.startswith("data"))[5:])
        assert "event: text" in lines and ":" in lines
    (turn,) = eventually(lambda: api.get(f"/conversations/{sources['conversation_id']}")["turns"])
    assert (turn["answer"], codes(turn), len(turn["citations"])) == (ANSWER, ["stopped"], 1)


def test_an_answer_is_stored_though_its_client_leaves_at_the_last_moment(api, monkeypatch):
    finish, finishing, has_left = Checker.finish, threading.Event(), asyncio.Event()

    async def finish_late(checker, draft):
        finishing.set()
        await has_left.wait()
        return await finish(checker, draft)

    async def on_leaving(_):
        asyncio.get_running_loop().call_later(0, has_left.set)

    response = partial(streaming.EventSourceResponse, client_close_handler_callable=on_leaving)
    monkeypatch.setattr(streaming, "EventSourceResponse", response)
    monkeypatch.setattr(Checker, "finish", finish_late)
    with api.http.stream("POST", "/chat/ask", json={"question": QUESTION, "stream": True}) as reply:
        lines = reply.iter_lines()
        sources = json.loads(next(line for line in lines if line.startswith("data"))[5:])
        eventually(finishing.is_set)
    (turn,) = eventually(lambda: api.get(f"/conversations/{sources['conversation_id']}")["turns"])
    assert (turn["answer"], codes(turn)) == (ANSWER, [])


def test_document_ids_decide_the_scope(api):
    def searched(**scope):
        return {source["document_id"] for source in api.ask("USB", **scope)["sources"]}

    assert searched() == {api.zh, api.en}
    assert searched(documentIds=[api.zh]) == {api.zh}


def test_plain_chat_neither_retrieves_nor_embeds(start, endpoint):
    models = {"llm_model": "m", "llm_base_url": endpoint.url, "llm_summaries": False}
    models |= {"embedding_model": "e", "embedding_base_url": endpoint.url}
    api = start(**models, ask_without_scope="chat", llm_intent=False)
    document = api.upload("a.md", "# Tea\n\nGreen tea steeps for two minutes.")["id"]
    endpoint.requests.clear()
    endpoint.chat = lambda body: "See [9]."
    for scope in ({}, {"document_ids": []}, {"filter": {}}):
        reply = api.ask("Green tea?", **scope)
        assert (reply["answer"], reply["mode"], reply["sources"]) == ("See [9].", "chat", [])
    assert not any("Green tea?" in body["input"] for body in endpoint.bodies("embeddings"))
    scoped = api.ask("Green tea?", document_ids=[document])
    assert (scoped["mode"], scoped["usage"]["calls"]) == ("rag", 1)  # intent is switched off
    assert api.ask("Green tea?", without_scope="search")["mode"] == "rag"


def test_plain_chat_that_fails_is_an_error_and_stores_nothing(api):
    api.script["chat"] = Refusal(500)
    before = api.get("/conversations", limit=1)["items"]
    response = api.http.post("/chat/ask", json={"question": "Hi", "document_ids": []})
    assert (response.status_code, response.json()["code"]) == (502, "model_failed")
    assert dict(api.ask_streamed("Hi", document_ids=[]))["error"]["status"] == 502
    assert api.get("/conversations", limit=1)["items"] == before


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("fields", "status", "detail"),
    [
        ({"modelId": "gpt-4"}, 422, "Known models: m, big"),
        ({"document_ids": [str(uuid4())]}, 404, "no document"),
        ({"conversation_id": str(uuid4())}, 404, "no conversation"),
        ({"document_ids": [], "max_llm_calls": 0}, 422, "max_llm_calls"),
    ],
)
def test_a_bad_request_gets_its_status_before_any_call(api, stream, fields, status, detail):
    response = api.http.post("/chat/ask", json={"question": "Hi", "stream": stream, **fields})
    assert response.status_code == status and detail in response.json()["detail"]
    assert not api.endpoint.requests


def test_model_id_picks_the_model_and_usage_is_totalled(api):
    assert api.ask(QUESTION)["usage"]["cost"] == pytest.approx(200 / 1e6)
    api.ask(QUESTION, modelId="big")
    assert [body["model"] for body in api.bodies("answer")] == ["m", "m-big"]

    def totals():
        items = api.get("/usage")["items"]
        return {item["purpose"]: item["prompt_tokens"] for item in items if item["model"] == "big"}

    eventually(lambda: totals() == {"answer": 100, "intent": 100})
    assert api.get("/usage", since="2999-01-01T00:00:00Z")["calls"] == 0


@pytest.mark.parametrize("limit", range(5))
def test_the_call_limit_covers_intent_walk_retries_and_answer(api, limit):
    api.script.update(intent=in_turn(Refusal(429), {"question": ""}), judge={"relevance": 0.8})
    reply = api.ask(QUESTION, strategy="mcts", max_llm_calls=limit)
    assert len(api.endpoint.requests) == reply["usage"]["calls"] <= limit
    assert reply["mode"] == ("rag" if limit else "extractive")


def test_intent_makes_a_follow_up_stand_alone(api):
    conversation = api.ask(QUESTION)["conversation_id"]
    api.script["intent"] = {"question": "battery winter storage", "sections": None}
    reply = api.ask("And in January?", conversation_id=conversation)
    assert reply["sources"][0]["node_title"] == "2.3 Winter Storage"
    assert QUESTION in api.prompts("intent")[1]
    said = [message["content"] for message in api.bodies("answer")[1]["messages"]]
    assert said[1] == QUESTION and "[1]" not in said[2]


def test_the_sections_that_intent_names_steer_routing(api):
    def titles():
        return [source["node_title"] for source in api.ask("covered", top_k=10)["sources"]]

    assert "3.3 Parking and Theft" not in titles()
    api.script["intent"] = {"question": "", "sections": ["3.3 Parking and Theft"]}
    assert "3.3 Parking and Theft" in titles()


def test_a_chapter_is_summarised_from_the_tree(api):
    api.ask("Summarise chapter 3", document_ids=[api.en], top_k=1)
    sections = re.findall(r'source="\d+".* › (\S+)', api.prompts("answer")[0])
    assert sections == ["3.1", "3.2", "3.3"]


def test_conversations_are_stored_listed_and_deleted(api):
    first = api.ask(QUESTION)
    api.ask("And its light?", conversation_id=first["conversation_id"])
    path = f"/conversations/{first['conversation_id']}"
    (listed,) = api.get("/conversations", limit=1)["items"]
    assert (listed["id"], listed["title"]) == (first["conversation_id"], QUESTION)
    turns = api.get(path)["turns"]
    assert [turn["question"] for turn in turns] == [QUESTION, "And its light?"]
    assert turns[0]["citations"] == first["citations"]
    assert api.http.delete(path).status_code == 204
    assert api.http.get(path).status_code == api.http.delete(path).status_code == 404


def test_the_command_line_prints_the_walk_the_answer_and_its_quote(api):
    api.script["judge"] = {"relevance": 0.8}
    program = Typer()
    program.add_typer(commands)
    options = ["--url", api.url, "--strategy", "best_first", "--max-llm-calls", "3"]
    printed = CliRunner().invoke(program, ["ask", f"{QUESTION}?", *options]).stdout
    assert "judged 0.80" in printed and ANSWER in printed and "[1] manual.en.md · " in printed
    found = CliRunner().invoke(program, ["search", "motor", *options, "--no-bm25", "--json"])
    assert json.loads(found.stdout)["total_llm_calls"] == 3
