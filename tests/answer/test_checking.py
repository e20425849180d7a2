"""What the claim check makes of a scripted chat model's answers, through the API."""

import json

import pytest

from app.config import DEFAULT_EMBEDDING_MODEL
from tests.support.endpoint import Pieces, Refusal
from tests.support.model import Scripted, shown
from tests.support.server import codes, eventually

RULES = "Notice is two years. Smoking is not permitted. Output was 40 t in 2021 and 55 t in 2022."
QUESTION = "How long is notice?"
TRUE, FALSE = "Notice is two years [1].", "Output was 55 t in 2021 [1]."


def all_supported(prompt):
    count = prompt.count("<data sentence=")
    return {"verdicts": [{"sentence": n + 1, "supported": True} for n in range(count)]}


@pytest.fixture(scope="module")
def server(new_database):
    options = {"llm_summaries": False, "llm_intent": False, "llm_retries": 0}
    server = Scripted(new_database(), llm_verify=True, **options)
    server.upload("rules.md", f"# Rules\n\n{RULES}", collection="rules")
    yield server
    server.stop()


@pytest.fixture
def api(server):
    server.afresh("rules").script["verify"] = all_supported
    return server


def as_shown(events):
    text = ""
    for name, data in events:
        text = "" if name == "reset" else text + data["text"] if name == "text" else text
    return text


def test_a_reply_without_markers_gets_them_and_the_stream_ends_with_that_text(api):
    api.script["answer"] = Pieces(["Notice is two years. ", "Smoking is permitted."])
    events = api.ask_streamed(QUESTION)
    last = dict(events)
    final = "Notice is two years [1]. Smoking is permitted."
    assert as_shown(events) == last["done"]["answer"] == final
    assert [c["quote"] for c in last["citations"]["citations"]] == ["Notice is two years."]
    (flagged,) = last["citations"]["unsupported"]
    assert final[flagged["start"] : flagged["end"]] == flagged["text"] == "Smoking is permitted."
    assert codes(last["done"]) == ["unsupported_sentence"]


def test_a_withheld_reply_is_sent_once_it_is_found_to_be_supported(api):
    api.script["answer"] = "Smoking is not permitted."
    events = api.ask_streamed("Are cigarettes, pipes, cigars or vapes fine under these rules?")
    assert [data["text"] for name, data in events if name == "text"] == [
        "Smoking is not permitted [1]."
    ]
    assert "reset" not in dict(events)


@pytest.mark.parametrize("answer", ["Notice is one year [1].", "Notice is one year.", "Yes."])
def test_an_answer_with_nothing_supported_gives_way_to_the_nearest_passage(api, answer):
    api.script["answer"] = answer
    events = api.ask_streamed(QUESTION)
    last = dict(events)
    done = last["done"]
    assert (done["grade"], codes(done)) == ("nearest", ["answer_unsupported"])
    assert as_shown(events) == done["answer"] and "one year" not in done["answer"]
    assert "Notice is two years." in done["nearest"]["quote"] and done["short_answer"] is None
    assert last["citations"] == {"citations": [], "unsupported": []}
    assert not api.prompts("verify")


def test_a_stopped_answer_is_stored_as_checked_as_far_as_it_got(api):
    api.script["answer"] = Pieces([f"Notice is two years. {FALSE} Smoking is\n"], end="stall")
    with api.http.stream("POST", "/chat/ask", json={"question": QUESTION, "stream": True}) as reply:
        lines = reply.iter_lines()
        sources = json.loads(next(line for line in lines if line.startswith("data"))[5:])
        assert any("Smoking is" in line for line in lines)
    (turn,) = eventually(lambda: api.get(f"/conversations/{sources['conversation_id']}")["turns"])
    assert turn["answer"].strip() == f"{TRUE} {FALSE} Smoking is"
    assert [sentence["text"] for sentence in turn["unsupported"]] == [FALSE]
    assert codes(turn) == ["stopped", "unsupported_sentence"] and not api.prompts("verify")


def test_the_model_verifies_in_one_call_what_the_rules_let_through(api):
    added = "Smoking is not permitted outdoors [1]."
    api.script["answer"] = f"{TRUE} {FALSE} {added}"
    verdicts = [{"sentence": 1, "supported": True}, {"sentence": 2, "supported": False}]
    api.script["verify"] = {"verdicts": verdicts}
    reply = api.ask(QUESTION)
    assert [sentence["text"] for sentence in reply["unsupported"]] == [FALSE, added]
    (prompt,) = api.prompts("verify")
    assert RULES in prompt and reply["usage"]["calls"] == 2
    assert shown(prompt)[-2:] == ["Notice is two years.", "Smoking is not permitted outdoors."]


def test_an_answer_that_the_model_rejects_whole_gives_way_too(api):
    api.script.update(answer=TRUE, verify={"verdicts": [{"sentence": 1, "supported": False}]})
    assert api.ask(QUESTION)["grade"] == "nearest"


@pytest.mark.parametrize(
    ("verdicts", "limit"), [(Refusal(500), 5), ("Fine.", 5), ({"verdicts": []}, 5), (None, 1)]
)
def test_where_verifying_fails_the_rules_stand(api, verdicts, limit):
    api.script.update(answer=f"{TRUE} {FALSE}", verify=verdicts)
    reply = api.ask(QUESTION, max_llm_calls=limit)
    assert codes(reply) == ["verify_failed", "unsupported_sentence"]
    assert reply["grade"] == "answer" and len(api.endpoint.requests) == min(limit, 2)


def test_the_embedder_finds_the_source_of_a_translation_and_not_of_an_invention(start, endpoint):
    options = {"llm_summaries": False, "llm_intent": False, "rerank_model": "none"}
    chat = {"llm_model": "m", "llm_base_url": endpoint.url}
    api = start(embedding_model=DEFAULT_EMBEDDING_MODEL, **chat, **options)
    api.upload("rules.md", f"# Rules\n\n{RULES}")
    endpoint.chat = lambda body: "不允许吸烟。允许吸烟。食堂提供免费的午餐和水果。"
    reply = api.ask("Is smoking permitted?")
    assert reply["answer"].startswith("不允许吸烟[1]。")
    assert reply["citations"][0]["quote"] == "Smoking is not permitted."
    assert [s["text"] for s in reply["unsupported"]] == ["允许吸烟。", "食堂提供免费的午餐和水果。"]


def test_a_picture_reaches_neither_the_model_nor_the_user_as_markdown(api):
    picture = "![a floor plan](https://example.com/plan.png)"
    api.upload("exits.md", f"# Exits\n\nThe fire exit is on {picture}.", collection="exits")
    api.script["answer"] = f"The fire exit is on {picture} [1]."
    events = api.ask_streamed("Where is the fire exit?", collection="exits")
    assert as_shown(events) == events[-1][1]["answer"] == "The fire exit is on a floor plan [1]."
    assert "![" not in "".join(shown(api.prompts("answer")[0]))
