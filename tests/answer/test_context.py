"""What a scripted chat model is shown, through the API."""

import re
import threading

import pytest

from app.answer import budget
from app.errors import ModelFailed
from mulu import Mulu
from tests.support.endpoint import Refusal, in_turn, said
from tests.support.model import Scripted, shown
from tests.support.server import codes
from tests.support.terminal import Terminal

QUESTION = "How often is the pump greased?"
ANSWER = "The pump is greased every week [1]."
OPENAI = "This model's maximum context length is 4096 tokens. However, you requested 5060 tokens."
STEPS = "Drain it like this:\n\n" + "\n".join(
    f"{n}. Open tap {n}{' under the sump' * (n == 6)}, and wait until nothing more runs out of "
    "it, which may take a good while."
    for n in range(1, 13)
)
PLANT = f"# Care\n\nThe pump is greased every week.\n\n# Draining\n\n{STEPS}\n\n" + "".join(
    f"# Room {n}\n\n"
    + f"The pump of room {n} is painted green, and stands by the door. " * 10
    + "\n\n"
    for n in range(40)
)


@pytest.fixture(scope="module")
def server(new_database):
    models = {"small": {"model": "m-small", "context_chars": 2000}}
    server = Scripted(new_database(), llm_summaries=False, llm_models=models)
    server.collection = "plant"
    server.plant = server.upload("plant.md", PLANT, metadata={"site": "Leeds", "built": 1987})["id"]
    yield server
    server.stop()


@pytest.fixture
def api(server, monkeypatch):
    monkeypatch.setattr(budget, "REMEMBERED_SECONDS", 0)
    server.afresh("plant").script["answer"] = ANSWER
    return server


def size(reply):
    return sum(len(source["content"]) for source in reply["sources"])


def numbered(prompt):
    found = re.findall(r'<data source="(\d+)"[^\n]*\n(.*?)\n</data>', prompt, re.DOTALL)
    return [text for _, text in sorted(found, key=lambda pair: int(pair[0]))]


def at_most(length, reply=ANSWER):
    return lambda prompt: Refusal(400, OPENAI) if len(prompt) > length else reply


def test_with_no_top_k_the_budget_is_filled_and_sources_are_what_was_shown(api):
    reply, text = api.ask(QUESTION), api.text(api.plant)
    assert 11_500 < size(reply) <= 12_000 and reply["notices"] == []
    assert all(text[s["char_start"] : s["char_end"]] == s["content"] for s in reply["sources"])
    assert numbered(api.prompts("answer")[0]) == [s["content"] for s in reply["sources"]]
    assert reply["citations"][0]["quote"] == "The pump is greased every week."


def by_package(api):
    with Mulu(url=api.url) as library:
        library.ask(QUESTION, collection="plant")


def by_command(api):
    Terminal(api.url).run("ask", QUESTION, "-c", "plant")


def by_tool(api):
    asked = {"name": "ask", "arguments": {"question": QUESTION, "collection": "plant"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}
    accepted = {"Accept": "application/json, text/event-stream"}
    api.http.post(f"{api.url}/mcp", json=call, headers=accepted).raise_for_status()


def by_openai(api):
    body = {"model": "plant", "messages": [{"role": "user", "content": QUESTION}]}
    api.http.post(f"{api.url}/v1/chat/completions", json=body).raise_for_status()


@pytest.mark.parametrize("ask", [by_package, by_command, by_tool, by_openai])
def test_every_way_in_fills_the_budget(api, ask):
    ask(api)
    assert len("".join(numbered(api.prompts("answer")[0]))) > 11_500


def test_a_list_comes_whole_unless_top_k_asks_for_the_hits_as_found(api):
    assert api.ask("sump")["sources"][0]["content"] == STEPS
    found = [hit["content"] for hit in api.search("sump pump", top_k=3)["results"]]
    assert [source["content"] for source in api.ask("sump pump", top_k=3)["sources"]] == found


def test_sources_stay_inside_the_sections_asked_for(api):
    node = next(node["id"] for node in api.nodes(api.plant) if node["title"] == "Room 7")
    assert [source["node_id"] for source in api.ask(QUESTION, node_ids=[node])["sources"]] == [node]


def test_metadata_is_shown_and_supports_a_sentence(api):
    api.script["answer"] = "The pump, built in 1987, is greased every week [1]."
    assert api.ask(QUESTION)["unsupported"] == []
    assert shown(api.prompts("answer")[0])[0] == "site: Leeds\nbuilt: 1987"


def test_a_models_own_budget_bounds_its_sources_history_and_outline(api):
    api.script["answer"] = ANSWER + " The pump is greased." * 80
    conversation = api.ask(QUESTION)["conversation_id"]
    for _ in range(2):
        reply = api.ask(QUESTION, model_id="small", conversation_id=conversation)
    rules, *earlier, asked = (m["content"] for m in api.bodies("answer")[-1]["messages"])
    assert 1500 < size(reply) <= 2000 and len(asked) < 2000 * 3 / 2 + 50
    assert earlier[0] == QUESTION and len("".join(earlier)) <= 2000 / 3
    assert len(api.prompts("intent")[-1]) < len(rules) + 2000


@pytest.mark.parametrize(
    "refusal",
    [
        Refusal(400, OPENAI),
        Refusal(400, "'max_tokens' is too large. This model's maximum context length is 4096"),
        Refusal(400, "request (5000 tokens) exceeds the available context size (4096 tokens)"),
        Refusal(500, "prompt too long; exceeded max context length by 904 tokens"),
        Refusal(400, "Range of input length should be [1, 3072]"),
        Refusal(413, "Request Entity Too Large"),
    ],
)
def test_a_prompt_that_is_refused_as_too_long_is_halved(api, refusal):
    api.script["answer"] = in_turn(refusal, ANSWER)
    reply = api.ask(QUESTION)
    assert (reply["answer"], codes(reply)) == (ANSWER, ["context_reduced"])
    assert 5000 < size(reply) <= 6000
    assert numbered(api.prompts("answer")[1]) == [s["content"] for s in reply["sources"]]


def test_the_size_that_worked_is_remembered_for_that_model_alone(start, endpoint):
    models = {"llm_model": "m", "llm_base_url": endpoint.url, "llm_models": {"b": {"model": "b"}}}
    api = start(**models, llm_summaries=False, llm_intent=False)
    api.upload("plant.md", PLANT, wait="searchable")
    endpoint.chat = lambda body: at_most(5000 if body["model"] == "m" else 1e6)(said(body))
    assert "context_reduced" in codes(api.ask(QUESTION + " Please say." * 200))
    assert api.ask(QUESTION)["usage"]["calls"] == 3  # a long question taught it nothing
    again = api.ask(QUESTION)
    assert (again["usage"]["calls"], again["notices"], again["mode"]) == (1, [], "rag")
    assert size(api.ask(QUESTION, model_id="b")) > 11_000


def test_after_a_refusal_a_stream_gives_its_sources_again_before_any_text(api):
    api.script["answer"] = in_turn(Refusal(413), ANSWER)
    events = api.ask_streamed(QUESTION)
    assert [name for name, _ in events[:3]] == ["sources", "sources", "text"]
    assert numbered(api.prompts("answer")[-1]) == [s["content"] for s in events[1][1]["sources"]]


@pytest.mark.parametrize(("limit", "calls"), [(None, 1 + budget.MAX_SHRINKS), (3, 2)])
def test_a_model_that_takes_nothing_is_tried_a_few_times_and_then_quoted_for(api, limit, calls):
    api.script["answer"] = Refusal(400, OPENAI)
    reply = api.ask(QUESTION, max_llm_calls=limit)
    assert (reply["answer"], codes(reply)) == (ANSWER[:-5] + ". [1]", ["model_refused_request"])
    assert len(api.prompts("answer")) == calls and size(reply) > 11_000


def test_another_refusal_is_not_taken_for_an_overflow(api):
    api.script["answer"] = Refusal(400, "Input data may contain inappropriate content.")
    assert api.ask(QUESTION)["mode"] == "extractive"
    with_tools, without = api.bodies("answer")
    assert with_tools["messages"][1:] == without["messages"][1:] and "tools" not in without


def test_an_overview_that_shrinks_still_runs_from_end_to_end(api):
    api.script["answer"] = at_most(5000)
    reply = api.ask("Summarise this document")
    assert "context_reduced" in codes(reply) and reply["mode"] == "rag"
    assert [reply["sources"][n]["node_title"] for n in (0, -1)] == ["Care", "Room 39"]


def test_intent_and_plain_chat_shed_history_that_is_too_long(api):
    api.script["chat"] = "Indeed. " * 100
    turn = {"document_ids": []}
    for _ in range(4):
        turn["conversation_id"] = api.ask("Tell me more", **turn)["conversation_id"]
    api.script.update(chat=at_most(2000, "Yes."), intent=at_most(2000, {"question": QUESTION}))
    reply = api.ask("Really?", **turn)
    assert (reply["answer"], codes(reply)) == ("Yes.", ["context_reduced"])
    assert api.bodies("chat")[-1]["messages"][0]["role"] == "user"
    assert codes(api.ask("How often?", conversation_id=turn["conversation_id"])) == []
    assert len(api.prompts("intent")) == 2


def handbook(days, remarks):
    asides = (f"# Aside {n}\n\nThe leave policy, on leave, case {n}.\n\n" for n in range(remarks))
    return f"# Time off\n\nStaff have {days} days of leave in a year.\n\n" + "".join(asides)


@pytest.fixture(scope="module")
def handbooks(server):
    server.collection = "handbooks"
    for year, days, remarks in ((2021, 15, 60), (2022, 20, 60), (2023, 25, 0)):
        server.upload(f"handbook-{year}.md", handbook(days, remarks), wait="searchable")
    years = [2016] * 12 + [2017] * 12
    parts = (
        f"# Note {n}\n\nRevenue growth in FY{y}: revenue {n}.\n\n" for n, y in enumerate(years)
    )
    late = "# Later\n\nThe board met, and heard at length that revenue was 90 in FY2018."
    server.upload("results.md", "".join(parts) + late, wait="searchable")


@pytest.mark.parametrize("options", [{"top_k": 2}, {"model_id": "small"}])
def test_each_document_or_period_that_is_named_gives_evidence(api, handbooks, options):
    api.collection = "handbooks"
    first = api.ask("Compare the 2022 and 2023 handbooks' leave policy", **options)["sources"][:3]
    assert {"handbook-2022.md", "handbook-2023.md"} <= {source["filename"] for source in first}
    assert all("leave" in source["content"] for source in first)
    first = api.ask("Revenue growth in FY2016 and FY2018?", **options)["sources"][:3]
    assert all(any(year in s["content"] for s in first) for year in ("FY2016", "FY2018"))


def test_with_no_chat_model_each_named_document_is_quoted(start):
    api = start()
    api.upload("acme.md", "The notice period for ending the lease is 30 days.", wait="searchable")
    terms = "Either party may end the lease. The period of notice for that is 90 days."
    api.upload("globex.md", terms, wait="searchable")
    reply = api.ask("Notice period for ending the lease: Acme and Globex")
    assert "30 days" in reply["answer"] and "90 days" in reply["answer"]


@pytest.mark.parametrize("title", ["# Tenancy Charter", "Tenancy Charter"])
def test_a_document_is_named_by_an_alias_its_only_heading_or_its_first_line(api, title):
    api.afresh()
    api.upload("1.md", f"{title}\n\n" + handbook(20, 0).replace("# ", "## ") + "## End\n\nFin.")
    api.upload("2.md", handbook(30, 30))
    aliased = api.upload("3.md", handbook(25, 0))["id"]
    api.http.patch(f"/documents/{aliased}", json={"aliases": ["blue book"]}).raise_for_status()
    reply = api.ask("leave policy in the blue book and the tenancy charter", top_k=2)
    assert {source["filename"] for source in reply["sources"]} == {"1.md", "3.md"}


def test_a_summary_of_several_documents_samples_each(api, handbooks):
    api.collection = "handbooks"
    reply = api.ask("Summarise the 2022 and 2023 handbooks")
    assert {s["filename"] for s in reply["sources"]} == {"handbook-2022.md", "handbook-2023.md"}


@pytest.fixture(scope="module")
def laws(server):
    server.collection = "laws"
    for name, count in (("Harbour Act", 3), ("Forest Act", 9)):
        articles = (f"## Article {n}\n\nThe fine is {n}0 pounds.\n\n" for n in range(1, count + 1))
        server.upload(f"{name}.md", f"# {name}\n\n{''.join(articles)}", wait="searchable")


@pytest.mark.parametrize(
    "question",
    [
        "Article 8 of the Harbour Act",
        "Summarise article 8 of the Harbour Act",
        "What fine in pounds does article 8 of the Harbour Act set?",
        "What is the fine in article 12?",
    ],
)
def test_no_clause_is_shown_in_place_of_one_that_does_not_exist(api, laws, question):
    api.script["answer"] = "The fine is 80 pounds."
    reply = api.ask(question, collection="laws")
    assert codes(reply) == ["clause_not_found", "no_answer", "nothing_relevant"]
    assert reply["sources"] == reply["citations"] == []
    assert "<data source" not in api.prompts("answer")[0]


def test_the_model_is_told_which_of_two_documents_lacks_a_clause(api, laws):
    api.script["answer"] = "The fine is 80 pounds [1]."
    reply = api.ask("Harbour Act and Forest Act: compare article 8", collection="laws")
    (notice,) = reply["notices"]
    assert notice["code"] == "clause_not_found" and "Harbour Act.md" in notice["message"]
    assert shown(api.prompts("answer")[0])[-1] == notice["message"]
    assert reply["citations"][0]["quote"] == "The fine is 80 pounds."
    assert {source["filename"] for source in reply["sources"]} == {"Forest Act.md"}
    api.script["answer"] = Refusal(400)
    reply = api.ask("Harbour Act and Forest Act: compare article 8", collection="laws")
    assert reply["answer"] == "The fine is 80 pounds. [1]"


def test_a_code_that_does_not_exist_is_named_to_the_model_and_the_user(api):
    api.script["answer"] = "The documents do not have that code."
    reply = api.ask("Does error E-9999 mean that the pump must be greased or replaced?")
    assert codes(reply) == ["code_not_found", "nothing_relevant"]
    assert (reply["grade"], reply["citations"]) == ("nothing", [])
    assert "E-9999" in shown(api.prompts("answer")[0])[-1].upper()


def with_chat_model(start, endpoint, **settings):
    endpoint.chat = lambda body: "Staff have 20 days of leave [1]."
    chat = {"llm_model": "m", "llm_base_url": endpoint.url}
    return start(**chat, llm_summaries=False, llm_intent=False, **settings)


def test_a_question_is_reranked_once_unless_it_says_otherwise(start, endpoint):
    api = with_chat_model(start, endpoint, rerank_model="r", rerank_base_url=endpoint.url)
    for year in (2022, 2023):
        api.upload(f"handbook-{year}.md", handbook(20, year - 2020), wait="searchable")

    def calls(**options):
        endpoint.requests.clear()
        assert api.ask("Days of leave in the 2022 and 2023 handbooks", **options)["sources"]
        return len(endpoint.bodies("rerank"))

    assert (calls(), calls(top_k=4, rerank=True)) == (1, 1)
    assert (calls(rerank=False), calls(top_k=4)) == (0, 0)
    endpoint.rerank = lambda body: Refusal(400)
    reply = api.ask("How many days of leave do staff have?")
    assert codes(reply) == ["rerank_unavailable"] and reply["citations"]


def test_with_no_chat_model_a_question_is_reranked_too(start, endpoint):
    api = start(rerank_model="r", rerank_base_url=endpoint.url)
    api.upload("a.md", handbook(20, 9), wait="searchable")
    assert len(api.ask("Days of leave", rerank=False)["sources"]) == 10
    assert not endpoint.bodies("rerank")
    assert api.ask("Days of leave")["sources"][0]["rerank_score"] is not None


def test_hits_past_the_reranked_ones_follow_them_with_falling_scores(start, endpoint):
    endpoint.rerank = lambda body: [n / 100 for n in range(len(body["documents"]))]
    api = start(rerank_model="r", rerank_base_url=endpoint.url)
    text = "\n\n".join(f"# Rule {n}\n\nLeave{' leave' * (n % 7)} of kind {n}." for n in range(45))
    api.upload("a.md", text, wait="searchable")
    sources = api.ask("leave")["sources"]
    assert [s["rerank_score"] is not None for s in sources] == [True] * 30 + [False] * 15
    scores = [source["fused_score"] for source in sources]
    assert scores == sorted(scores, reverse=True)


def test_a_reranker_that_is_still_downloading_is_not_waited_for(start, endpoint, monkeypatch):
    finished = threading.Event()

    def download(*arguments):
        finished.wait()
        raise ModelFailed("The download was given up.")

    monkeypatch.setattr("app.inference.models.prepare_model", download)
    monkeypatch.setattr("app.inference.models.LOADING_SECONDS", 0.1)
    api = with_chat_model(start, endpoint, rerank_model="slow")
    api.upload("a.md", handbook(20, 0), wait="searchable")
    reply = api.ask("How many days of leave do staff have?")
    finished.set()
    assert "20 days" in reply["answer"] and "still loading" in reply["notices"][0]["message"]
