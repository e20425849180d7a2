"""A scope of tables: nothing else of their sections, or even of their chunks, is read."""

import json
from uuid import uuid4

import pytest

from tests.support.endpoint import Calls, in_turn
from tests.support.model import Scripted
from tests.support.team import ADMIN_KEY, member, refusal

PRICES = """# Shops

## Prices

The manager's password is zebra. Tea costs 99 at the airport. See section Staff for the rest.

Prices in Oslo:

| Item | Price |
|-|-|
| Tea | 31 |
| Rice | 5 |

Prices in Rome:

| Item | Price |
|-|-|
| Tea | 47 |
| Rice | 6 |
| Figs | 8 |

Tea is free on Sundays, says the zebra.

## Staff

Nobody may feed the zebra.
"""
ROME = "Prices in Rome:\n\n| Item | Price |\n|-|-|\n| Tea | 47 |\n| Rice | 6 |\n| Figs | 8 |"
TEA = "What is the price of tea?"


def table_ids(api, document, **version):
    return [table["id"] for table in api.get(f"/documents/{document}/tables", **version)["items"]]


def contents(hits):
    return [hit["content"] for hit in hits]


def test_search_and_find_keep_to_a_table_that_shares_its_chunk(mulu):
    document = mulu.upload("prices.md", PRICES)["id"]
    oslo, rome = table_ids(mulu, document)
    assert "zebra" in next(c for c in contents(mulu.chunks(document)) if ROME in c)
    for options in ({}, {"expand": "section", "include_summaries": True}, {"strategy": "mcts"}):
        (hit,) = mulu.search("tea", table_ids=[rome], **options)["results"]
        assert hit["content"] == ROME == mulu.text(document)[hit["char_start"] : hit["char_end"]]
        assert "zebra" not in json.dumps(hit)
    assert len(mulu.search("tea", table_ids=[rome, oslo])["results"]) == 2
    assert not mulu.search("zebra", table_ids=[rome])["results"]
    staff = mulu.nodes(document)[-1]["id"]
    for scope, count in (
        ({"table_ids": [rome]}, 1),
        ({"table_ids": [rome, oslo]}, 2),
        ({"table_ids": [rome], "node_ids": [staff]}, 0),
        ({"table_ids": []}, 0),
    ):
        assert mulu.post("/find", text="tea", **scope)["total"] == count
        assert len(mulu.search("tea", **scope)["results"]) == count


def test_with_no_model_a_question_and_its_follow_ups_are_answered_from_the_table_alone(mulu):
    oslo, rome = table_ids(mulu, mulu.upload("prices.md", PRICES)["id"])
    assert mulu.ask(TEA, table_ids=[oslo])["short_answer"] == "31"
    first = mulu.ask(TEA, table_ids=[rome])
    assert (first["short_answer"], contents(first["sources"])) == ("47", [ROME])
    again = {"conversation_id": first["conversation_id"], "collection": None}
    total = mulu.ask("What is the total price of all items?", **again)
    assert (total["computation"]["result"], contents(total["sources"])) == (61, [ROME])
    turns = mulu.get(f"/conversations/{first['conversation_id']}")["turns"]
    assert [turn["scope"]["table_ids"] for turn in turns] == [[rome]] * 2
    for question in (
        "What is the manager's password?",
        "Summarise this",
        "Where is tea mentioned?",
    ):
        reply = mulu.ask(question, table_ids=[rome])
        assert reply["sources"] and all(text in ROME for text in contents(reply["sources"]))
        assert not any(word in reply["answer"] for word in ("zebra", "99", "31", "Sundays"))


def test_a_row_far_down_is_cited_without_the_text_that_follows_its_table(mulu):
    rows = "".join(f"| Part {n} | {n} |\n" for n in range(1, 401))
    text = f"# Stock\n\n| Part | Weight |\n|-|-|\n{rows}\nA zebra weighs 900.\n"
    reply = mulu.ask(
        "Which part has the highest weight?",
        table_ids=table_ids(mulu, mulu.upload("stock.md", text)["id"]),
        top_k=1,
    )
    assert [citation["quote"] for citation in reply["citations"]] == ["| Part 400 | 400 |"]
    assert "zebra" not in json.dumps(reply)


def test_a_table_that_has_changed_is_asked_about_in_its_own_version(mulu):
    document = mulu.upload("prices.md", PRICES)["id"]
    _, rome = table_ids(mulu, document)
    conversation = mulu.ask(TEA, table_ids=[rome])["conversation_id"]
    mulu.upload("prices.md", PRICES.replace("47", "52"), to=document)
    then = mulu.ask(TEA, document_ids=[document], table_ids=[rome], version=1)
    assert then["short_answer"] == "47"
    again = {"conversation_id": then["conversation_id"], "collection": None}
    assert mulu.ask("What is the total price of all items?", **again)["short_answer"] == "61"
    for scope in ({"table_ids": [rome]}, {"conversation_id": conversation}):
        refused = mulu.http.post("/chat/ask", json={"question": TEA, **scope})
        assert refusal(refused) == (404, "table_not_found")


@pytest.fixture(scope="module")
def scripted(new_database):
    server = Scripted(new_database(), llm_summaries=False, llm_intent=False, api_key=ADMIN_KEY)
    yield server
    server.stop()


def test_no_tool_of_a_chat_model_gets_out_of_the_table(scripted):
    api = scripted.afresh("shops")
    oslo, rome = table_ids(api, api.upload("prices.md", PRICES)["id"])
    named, summing = {"document_id": "prices.md"}, {"sql": "SELECT sum(Price) FROM t1"}
    api.script["answer"] = in_turn(
        Calls(
            ("list_tables", named),
            ("find", {"text": "tea"}),
            ("search", {"query": "tea password"}),
            ("query_tables", summing | {"tables": ["prices.md"]}),
            ("query_tables", summing | {"tables": [oslo]}),
            ("read_section", named),
        ),
        "They come to 61 [1].",
    )
    reply = api.ask("What does it all come to?", table_ids=[rome])
    *done, other, read = (step["summary"] for step in reply["steps"])
    assert done == [
        "Listed 1 table of prices.md",
        "Found 1 occurrence",
        "Found 1 passage",
        "The query gave 61",
    ]
    assert other.startswith("Error") and read.startswith("Error")
    assert ROME in api.prompts("answer")[0]
    shown = "".join(api.prompts("answer")) + json.dumps(reply["sources"])
    assert not any(words in shown for words in ("zebra", "Oslo", "airport", "Sundays"))


def test_a_table_that_a_key_may_not_read_is_refused_like_one_that_does_not_exist(scripted):
    api = scripted.afresh("theirs")
    theirs, _ = table_ids(api, api.upload("prices.md", PRICES)["id"])
    stranger = member(api, "ours")
    for path, field in (("/search", "query"), ("/find", "text"), ("/chat/ask", "question")):
        for table in (theirs, str(uuid4())):
            refused = stranger.http.post(path, json={field: "tea", "table_ids": [table]})
            assert refusal(refused) == (404, "table_not_found")
            assert refused.json()["detail"] == f"There is no table {table}."
