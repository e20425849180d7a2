"""Tree search through the API, judged by a scripted chat model or by the real reranker."""

import re
from importlib.metadata import EntryPoint
from itertools import count

import pytest

from app.bundle import bundled
from app.errors import SetupError
from app.search.tree import prefilter
from app.search.tree.outline import MAX_DOCUMENTS
from app.store.trees import list_nodes
from tests.support.endpoint import Refusal, in_turn
from tests.support.model import shown
from tests.support.server import codes

WALKS = ["best_first", "mcts"]
_SERIAL = count()


@pytest.fixture(scope="module")
def server(chat_server):
    chat_server.afresh("manuals")
    for language in ("zh", "en"):
        path = bundled("examples") / f"manual.{language}.md"
        setattr(chat_server, language, chat_server.upload(path.name, path.read_bytes())["id"])
    return chat_server


@pytest.fixture
def api(server):
    server.afresh("manuals").script["judge"] = favouring("3 Riding", "3.3 Parking")
    return server


@pytest.fixture
def query():
    """No verdict on it is cached. Its words are in the manual, but not in the favoured section."""
    return f"battery zq{'x' * next(_SERIAL)}"


def favouring(*titles):
    return lambda prompt: {"relevance": [0.9 * s.startswith(titles) for s in shown(prompt)]}


def search(api, query, strategy, **options):
    return api.search(query, **{"strategy": strategy, "document_ids": [api.en], **options})


def titles(reply):
    return [hit["node_title"] for hit in reply["results"]]


@pytest.mark.parametrize("strategy", WALKS)
def test_the_section_that_the_judge_chooses_comes_first_and_the_path_is_shown(api, query, strategy):
    reply = search(api, query, strategy)
    assert (titles(reply)[0], reply["notices"]) == ("3.3 Parking and Theft", [])
    path = {step["node_path"]: step["score"] for step in reply["path"]}
    assert [name[0] for name in list(path)[:5]] == list("12345")
    assert (path["3 Riding > 3.3 Parking and Theft"], path["4 Maintenance"]) == (0.9, 0)
    assert reply["total_llm_calls"] == len(api.bodies("judge")) > 1
    assert {body["temperature"] for body in api.bodies("judge")} == {0}
    first = api.prompts("judge")[0]
    assert query in first and shown(first)[2].startswith("3 Riding\nA written summary.")


def test_a_repeated_search_costs_nothing_unless_the_model_is_another(api, query):
    first, again = (search(api, query, "best_first") for _ in range(2))
    assert (again["total_llm_calls"], again["path"]) == (0, first["path"])
    assert search(api, query, "best_first", model_id="big")["total_llm_calls"] > 0


@pytest.mark.parametrize("strategy", [*WALKS, "llm"])
@pytest.mark.parametrize("limit", [0, 1, 2])
def test_the_call_limit_is_hard_and_counts_retries(api, query, strategy, limit):
    api.script.update(judge=Refusal(429), outline_search=Refusal(500))
    reply = search(api, query, strategy, max_llm_calls=limit)
    assert len(api.endpoint.requests) == reply["total_llm_calls"] == limit
    assert codes(reply) == ["llm_call_limit", "tree_search_fallback"]
    assert titles(reply) == titles(search(api, query, "hybrid"))


def test_a_walk_that_is_cut_short_keeps_what_it_has_judged(api, query):
    reply = search(api, query, "best_first", max_llm_calls=1, top_k=3)
    assert codes(reply) == ["llm_call_limit"] and {title[0] for title in titles(reply)} == {"3"}


def test_a_verdict_is_found_behind_reasoning_chatter_and_a_fence(api, query):
    api.script["judge"] = '<think>{x}</think>好的：\n```json\n{"relevance":0.8}\n```'
    reply = search(api, query, "best_first")
    assert {step["score"] for step in reply["path"]} == {0.8} and not reply["notices"]


@pytest.mark.parametrize("bad", ["", '{"relevance": [0.8, 0.', {"relevance": "None"}])
def test_an_unusable_verdict_falls_back_to_hybrid_and_is_not_cached(api, query, bad):
    api.script["judge"] = in_turn(bad, {"relevance": 0.8})
    reply = search(api, query, "mcts")
    assert codes(reply) == ["judge_failed", "tree_search_fallback"]
    assert titles(reply) == titles(search(api, query, "hybrid"))
    assert search(api, query, "mcts")["path"]


def test_the_llm_strategy_reads_the_outline_in_one_call(api, query):
    def choose(prompt):
        number = int(re.search(r"^(\d+)\. .*3\.3 Parking", prompt, re.MULTILINE)[1])
        return {"sections": [{"id": number, "relevance": 0.9}, {"id": 999}]}

    api.script["outline_search"] = choose
    reply = search(api, query, "llm")
    assert (titles(reply)[0], reply["total_llm_calls"]) == ("3.3 Parking and Theft", 1)
    assert [step["score"] for step in reply["path"]] == [0.9]


@pytest.mark.parametrize("strategy", [*WALKS, "llm"])
def test_the_judge_is_shown_nothing_outside_the_scope(api, query, strategy):
    battery = next(node for node in api.nodes(api.en) if node["title"] == "2 Battery")
    api.script.update(judge={"relevance": 0.8}, outline_search={"sections": [1]})
    reply = api.search(query, strategy=strategy, node_ids=[battery["id"]])
    assert {title[0] for title in titles(reply)} == {"2"}
    asked = "".join(api.prompts("judge") + api.prompts("outline_search"))
    assert "Winter" in asked and not re.search("Riding|第一章", asked)


def test_node_bm25_chooses_the_documents_that_the_judge_reads(chat_server):
    api = chat_server.afresh()
    api.script["judge"] = {"relevance": 0.8}
    for n in range(MAX_DOCUMENTS + 1):
        document = api.upload(f"{n}.md", f"Notes on {'oak' if n < MAX_DOCUMENTS else 'elm'} {n}.")
    path = api.search("elm", strategy="best_first")["path"]
    assert [step["document_id"] for step in path] == [document["id"]]
    blind = api.search("zebra", strategy="best_first")
    assert (blind["total_llm_calls"], codes(blind)) == (0, ["tree_search_fallback"])


async def towards_warranty(snapshot, scope, probe):
    nodes = await snapshot.run(lambda connection: list_nodes(connection, *scope.doc_keys))
    return {node.address: 1.0 for node in nodes if node.title.startswith("5.3")}


async def broken(snapshot, scope, probe):
    raise RuntimeError("no index")


def test_a_users_prefilter_gives_the_priors_and_a_broken_one_is_skipped(api, query, monkeypatch):
    navigator = api.runtime.searcher._navigator
    monkeypatch.setattr(navigator, "_prefilters", [broken, towards_warranty, *prefilter.BUILT_IN])
    api.script["judge"] = {"relevance": 0.8}
    reply = search(api, query, "best_first")
    assert shown(api.prompts("judge")[1])[0].startswith("5.1")
    assert codes(reply) == ["prefilter_failed"]


def test_prefilters_are_registered_as_entry_points(monkeypatch):
    def register(value):
        entry = EntryPoint("own", value, prefilter.ENTRY_POINTS)
        monkeypatch.setattr(prefilter, "entry_points", lambda group: [entry])

    register("app.search.tree.prefilter:by_vectors")
    assert prefilter.installed() == [prefilter.by_vectors, *prefilter.BUILT_IN]
    register("not_installed:recall")
    with pytest.raises(SetupError, match="not_installed:recall cannot be loaded"):
        prefilter.installed()


@pytest.mark.parametrize(("strategy", "use_bm25"), [("best_first", True), ("mcts", False)])
def test_with_no_chat_model_the_reranker_is_the_judge(manuals, strategy, use_bm25):
    reply = search(manuals, "How far can I ride on one charge?", strategy, use_bm25=use_bm25)
    assert (titles(reply)[0], reply["total_llm_calls"], reply["notices"]) == ("2.2 Range", 0, [])
    assert max(reply["path"], key=lambda step: step["score"])["node_path"].startswith("2 Battery")


def test_with_no_chat_model_the_llm_strategy_says_what_it_needs(manuals):
    reply = search(manuals, "battery", "llm")
    assert reply["results"] and "MULU_LLM_MODEL" in reply["notices"][0]["message"]
