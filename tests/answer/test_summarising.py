"""A document's summary covers all of it: the answer, what a model is shown, and the stored one."""

import re
from base64 import b64encode

import pytest

from tests.conftest import make_settings
from tests.formats.samples.containers import picture
from tests.support.model import shown
from tests.support.server import Server

PARTS = ["Hull", "Mast", "Sails", "Keel", "Rudder", "Anchor"]
FIGURE = (
    f"![Fig. A. The boat. Seen from above](data:image/png;base64,{b64encode(picture()).decode()})"
)


def opening(part):
    return f"Every owner inspects the {part} before the sailing season."


def handbook(level="#"):
    detail = "Loose bolts need a spanner, some grease and patience. " * 12
    parts = (
        f"{level} {part}\n\n{level}# Checks\n\n{FIGURE}\n\nView\n\n{opening(part)}\n\n{detail}\n\n"
        for part in PARTS
    )
    ending = f"{level} References\n\nSmith wrote another long book about wooden boats.\n"
    return f"{level} Contents\n\n- Hull\n- Mast\n\n{''.join(parts)}{ending}"


def lines_of(reply):
    return [re.sub(r" \[\d+\].*", "", line) for line in reply["answer"].splitlines()]


@pytest.fixture(scope="module")
def api(new_database):
    values = {"embedding_model": "none", "rerank_model": "none", "ocr": False}
    server = Server(make_settings(database_url=new_database(), **values))
    server.boat = server.upload("k9.md", f"# Boat Handbook\n\nDraft\n\n{handbook()}")
    yield server
    server.stop()


@pytest.mark.parametrize(
    "question",
    [
        "Summarize this document",
        "Please summarise this contract in three sentences",
        "Give me a short summary",
        "Summarise the boat handbook",
        "总结一下这份文件",
        "用三句话概括该合同",
        "这篇论文主要讲了什么？",
    ],
)
def test_however_it_is_asked_each_part_gets_a_sentence_and_no_list_or_figure_does(api, question):
    reply = api.ask(question, document_ids=[api.boat["id"]])
    assert lines_of(reply) == ["- Boat Handbook: Draft", *(f"- {p}: {opening(p)}" for p in PARTS)]


@pytest.mark.parametrize("question", ["Summarise the keel in this document", "总结这份文件的 Keel"])
def test_a_topic_beside_the_document_still_narrows_it(api, question):
    reply = api.ask(question, document_ids=[api.boat["id"]])
    assert {source["node_path"] for source in reply["sources"]} == {"Keel > Checks"}


def test_every_chosen_section_is_summarised(api):
    chosen = [n["id"] for n in api.nodes(api.boat["id"]) if n["title"] in ("Mast", "Anchor")]
    reply = api.ask("Summarise this", node_ids=chosen)
    assert lines_of(reply) == [f"- {part}: {opening(part)}" for part in ("Mast", "Anchor")]


def test_a_title_above_all_chapters_is_looked_through_in_the_stored_summary_too(api):
    lead = "This book tells owners how to keep a wooden boat afloat."
    document = api.upload("titled.md", f"# Afloat\n\n{lead}\n\n{handbook('##')}")
    expected = [lead, *(f"{part}: {opening(part)}" for part in PARTS)]
    assert document["summary"].splitlines() == expected
    assert not any(re.search(r"!\[|images/", n["summary"]) for n in api.nodes(document["id"]))
    reply = api.ask("Summarise this document", document_ids=[document["id"]])
    assert lines_of(reply) == [f"- {line}" for line in expected]


def test_text_with_no_headings_is_summarised_from_end_to_end(api):
    days = (
        f"On day {n} the crew sailed past another island. {'It rained. ' * 30}" for n in range(90)
    )
    document = api.upload("log.md", "\n\n".join(days))
    answer = api.ask("Summarise this document", document_ids=[document["id"]])["answer"]
    for summary in (answer, document["summary"]):
        told = [int(day) for day in re.findall(r"day (\d+)", summary)]
        assert (told[0], told[-1]) == (0, 89) and any(30 < day < 60 for day in told)


def test_a_table_is_summarised_by_its_columns_and_first_rows(api):
    document = api.upload(
        "stock.csv", "Part,Stock\n" + "".join(f"Bolt {n},7\n" for n in range(200))
    )
    assert "Part, Stock; Bolt 0, 7" in document["summary"] and "|" not in document["summary"]


def test_a_model_with_a_small_budget_is_still_shown_the_opening_of_every_part(start, endpoint):
    model = {"llm_model": "m", "llm_base_url": endpoint.url, "llm_summaries": False}
    api = start(**model, llm_intent=False, context_chars=1600)
    detail = "Loose bolts need a spanner. " * 60
    api.upload("boat.md", "".join(f"# {part}\n\n{opening(part)} {detail}\n\n" for part in PARTS))
    api.ask("总结一下这份文件")
    texts = shown(endpoint.bodies("completions")[0]["messages"][-1]["content"])
    assert [text.split(".")[0] + "." for text in texts] == [*map(opening, PARTS)]


def test_the_first_section_that_a_model_finds_likely_is_not_taken_for_the_whole(chat_server):
    api = chat_server.afresh()
    api.upload("k9.md", "".join(f"# {part}\n\n{opening(part)}\n\n" for part in PARTS))
    api.script["intent"] = {"question": "", "kind": "summary", "sections": ["Mast", "Sails"]}

    def sections_shown(question):
        return [source["node_path"] for source in api.ask(question)["sources"]]

    assert sections_shown("总结一下这份文件") == PARTS
    assert sections_shown("Summarise the rigging") == ["Mast", "Sails"]
