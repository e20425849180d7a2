"""A scripted chat model that answers from SQL, and what the claim check makes of it."""

import pytest

from tests.answer.test_inquiry import citing, play, results
from tests.support.endpoint import Calls
from tests.support.model import Scripted
from tests.support.server import codes

ORDERS = "Order,Region,Amount (USD)\n" + "".join(
    f"SO-{n},{'East' if n % 3 else 'West'},{n}.25\n" for n in range(1, 301)
)
BY_REGION = "SELECT Region, sum(Amount_USD) AS sales FROM t1 GROUP BY ALL ORDER BY ALL"
WEST = "SELECT count(*) FROM t1 WHERE Region = 'West'"


@pytest.fixture(scope="module")
def server(new_database):
    server = Scripted(new_database(), llm_summaries=False, llm_intent=False)
    server.orders = server.upload("orders.csv", ORDERS, collection="shop", max_rows=40)["id"]
    server.upload("pay.csv", "Name,Pay\nAnn,9000\nBob,8000\n", collection="hr")
    yield server
    server.stop()


@pytest.fixture
def api(server):
    return server.afresh("shop")


def query(sql, table="orders.csv"):
    return Calls(("query_tables", {"sql": sql, "tables": [table]}))


def test_a_count_comes_with_its_sql_and_cites_the_rows_that_it_counted(api):
    listing = Calls(("list_tables", {"document_id": "orders.csv"}))
    said = citing("West", "There are 100 orders from the West [{}].\n<short>100</short>")
    play(api, listing, query(WEST), said)
    reply = api.ask("How many orders are from the West?")
    assert "Order_ (text), Region (text), Amount_USD (number, USD)" in results(api)[0]
    computation, (citation,) = reply["computation"], reply["citations"]
    assert f"Cite this result as [{citation['index']}]" in results(api)[1]
    (rows,) = computation["inputs"]
    assert (computation["expression"], computation["result"]) == (WEST, 100)
    assert (rows["value"], rows["rows"][:3], rows["citation"]) == (
        100,
        [3, 6, 9],
        citation["index"],
    )
    assert citation["quote"].startswith("| SO-3 | West") and reply["short_answer"] == "100"


def test_rows_that_are_not_in_the_text_are_cited_by_their_tables_header(api):
    sql = "SELECT Order_, Amount_USD FROM t1 ORDER BY Amount_USD DESC LIMIT 1"
    play(api, query(sql), citing("Order", "The largest order is SO-300, at $300.25 [{}]."))
    reply = api.ask("Which order is the largest?")
    assert reply["computation"]["inputs"][0]["rows"] == [300] and not reply["unsupported"]
    assert reply["citations"][0]["quote"].startswith("| Order | Region |")


def test_a_figure_is_held_to_its_own_row_of_the_result(api):
    for east, west, flagged in (("30,050", "15,175", 0), ("30,050", "30,050", 1)):
        said = f"Sales in the East were ${east} [{{0}}]. Sales in the West were ${west} [{{0}}]."
        play(api, query(BY_REGION), citing("SO-1 ", said))
        assert len(api.ask("What were the sales by region?")["unsupported"]) == flagged


def test_the_calculator_may_go_on_from_a_querys_results(api):
    share = Calls(("calculate", {"expression": "15175 / 30050"}))
    play(api, query(BY_REGION), share, citing("SO-1 ", "West's sales are 50.5% of East's [{}]."))
    inputs = api.ask("What is the ratio of West's sales to East's?")["computation"]["inputs"]
    assert [(each["value"], len(each["rows"])) for each in inputs] == [(15175, 200), (30050, 200)]


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("How many orders are from the West?", "There are three orders from the West [1]."),
        ("How many orders are from the West?", "There are 99 orders from the West [1]."),
        ("What is the total amount for the West?", "The total amount for the West is $9.50 [1]."),
    ],
)
def test_a_count_or_a_sum_of_the_rows_in_view_is_not_taken_for_the_whole(api, question, said):
    play(api, said)
    reply = api.ask(question, top_k=1)
    assert not reply["citations"] and "answer_unsupported" in codes(reply)


def test_a_models_own_arithmetic_is_done_again_and_shown(api):
    play(api, citing("SO-7 ", "The amount of SO-7 is $5 more than that of SO-2 [{}]."))
    computation = api.ask("How much more is order SO-7 than SO-2?")["computation"]
    assert computation["result"] in (5, -5) and "7.25" in computation["expression"]


def test_a_query_keeps_to_the_questions_scope(api):
    (pay,) = api.get("/documents", collection="hr")["items"]
    (table,) = api.get(f"/documents/{pay['id']}/tables")["items"]
    play(api, query("FROM t1", table["id"]), "<no_answer/>")
    api.ask("What is Ann paid?")
    assert "There is no table" in results(api)[0]
