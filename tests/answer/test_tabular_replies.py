"""Answers from tables with no chat model, through the API: their working and their citations."""

from app.formats.sheets import sheet
from tests.answer.test_tabular import REPORT, STATEMENT
from tests.support.server import codes

ORDERS = "Order,Region,Amount\n" + "".join(
    f"SO-{n},{'East' if n % 3 else 'West'},{n}.10\n" for n in range(1, 601)
)


def cited(api, document, reply):
    """Each citation's quote, which must be the document's own text, by its index."""
    text = api.text(document)
    for citation in reply["citations"]:
        source = reply["sources"][citation["index"] - 1]
        assert citation["quote"] == text[citation["quote_start"] : citation["quote_end"]]
        assert (
            citation["quote"] in source["content"] and f"[{citation['index']}]" in reply["answer"]
        )
    return {citation["index"]: citation["quote"] for citation in reply["citations"]}


def test_a_cell_comes_with_its_labels_and_cites_its_row(mulu):
    document = mulu.upload("年报.md", REPORT)["id"]
    reply = mulu.ask("2022年的研发费用是多少？")
    assert (reply["short_answer"], reply["computation"]) == ("800 万元", None)
    assert "研发费用 · 2022年" in reply["answer"]
    assert [*cited(mulu, document, reply).values()] == ["| 研发费用 | 1,250 | 800 | 600 |"]


def test_each_input_of_a_computation_names_its_cell(mulu):
    document = mulu.upload("report.md", STATEMENT)["id"]
    reply = mulu.ask("What was the percentage change in operating income from 2022 to 2023?")
    worked, quotes = reply["computation"], cited(mulu, document, reply)
    assert (worked["expression"], worked["result"]) == ("(180 − 150) / 150 × 100", 20)
    for given in worked["inputs"]:
        cells = mulu.get(f"/documents/{document}/tables/{given['table_id']}")["cells"]
        (cell,) = (c for c in cells if [c["row"], c["column"]] == [*given["rows"], given["column"]])
        assert cell["value"] == given["value"] and cell["text"] in quotes[given["citation"]]
        assert given["ranges"] == [[cell["char_start"], cell["char_end"]]]
    labels = [given["label"] for given in worked["inputs"]]
    assert labels == [f"Operating income · Year ended December 31, / {y}" for y in (2022, 2023)]
    (turn,) = mulu.get(f"/conversations/{reply['conversation_id']}")["turns"]
    assert turn["computation"] == worked


def test_a_count_and_a_sum_are_of_the_whole_sheet_and_not_of_its_text(mulu):
    document = mulu.upload("orders.csv", ORDERS, max_rows=30)["id"]
    count = mulu.ask("How many orders are from the West?")
    assert count["short_answer"] == "200" and "Region = West, 200 of 600 rows" in count["answer"]
    assert count["computation"]["inputs"][0]["rows"][:2] == [3, 6]
    assert "| SO-3 | West" in "".join(cited(mulu, document, count).values())
    assert mulu.ask("What is the total amount for the West?")["short_answer"] == "60,320.00"
    last = mulu.ask("What is the amount of SO-600?")
    assert last["short_answer"] == "600.10" and "| Order |" in last["citations"][0]["quote"]
    assert codes(last) == ["row_not_in_text"]


def test_a_row_that_no_hit_holds_becomes_a_source(mulu):
    document = mulu.upload("orders.csv", ORDERS.partition("SO-200,")[0])["id"]
    events = mulu.ask_streamed("Which order has the highest amount?", top_k=1)
    last = dict(events)
    reply = last["done"] | last["sources"] | last["citations"]
    assert reply["short_answer"] == "SO-199" and len(reply["sources"]) == 2
    assert "| SO-199 |" in "".join(cited(mulu, document, reply).values())


def test_in_doubt_the_table_is_shown_and_nothing_is_cited(mulu):
    mulu.upload("report.md", STATEMENT)
    reply = mulu.ask("What was the change in operating income from 2021 to 2023?")
    assert (reply["grade"], reply["citations"], reply["short_answer"]) == ("nearest", [], None)
    assert (
        "could not be worked out" in reply["answer"] and "| Operating income |" in reply["answer"]
    )
    assert codes(reply) == ["not_worked_out"] and "“2021”" in reply["notices"][0]["message"]


def test_a_sheet_that_was_not_read_to_its_end_gives_no_count(
    start, readers_in_threads, monkeypatch
):
    monkeypatch.setattr(sheet, "SPARE_CELLS", 30)
    api = start()
    api.upload("orders.csv", ORDERS, max_rows=20)
    reply = api.ask("How many orders are from the West?")
    assert not reply["citations"] and "more rows than were read" in reply["notices"][-1]["message"]


def test_a_table_outside_the_chosen_section_is_not_used(mulu):
    halves = "".join(
        f"# {name}\n\n| Item | Price |\n|-|-|\n| Tea | {tea} |\n| Rice | 5 |\n\n"
        for name, tea in (("Oslo", 31), ("Rome", 47))
    )
    rome = mulu.nodes(mulu.upload("prices.md", halves)["id"])[-1]["id"]
    assert mulu.ask("What is the price of tea?", node_ids=[rome])["short_answer"] == "47"
    assert not mulu.ask("What is the price of tea?")["citations"]


def test_two_figures_that_fit_about_alike_are_shown_and_neither_is_given(mulu):
    rows = "| Staff | 12 |\n| Gross sales | 900 |\n| Gross earnings of Acme Foods | 70 |\n"
    mulu.upload("report.md", f"| Item | Total |\n| --- | --- |\n{rows}")
    reply = mulu.ask("What were the gross sales of Acme Foods?")
    assert not reply["citations"] and "| 900 |" in reply["answer"] and "| 70 |" in reply["answer"]


def test_the_working_of_a_short_list_says_which_rows_it_is_of(mulu):
    mulu.upload("orders.csv", "Order,Region\nSO-1,East\nSO-2,West\nSO-3,West\nSO-4,East\n")
    worked = mulu.ask("Which orders are from the West?")["computation"]
    assert worked["expression"] == "list(Order of rows where Region = West)"
