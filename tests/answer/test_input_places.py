"""Each input of a computation says exactly where it is, also after its document has changed."""

import pytest

from tests.answer.test_inquiry import citing, play
from tests.formats.samples.pdf import WIDTH, paragraph, pdf, table
from tests.support.endpoint import Calls
from tests.support.model import Scripted

SALES = """# Sales

| Region | 2022 | 2023 |
| --- | --- | --- |
| South | 150 | 120 |
| North | 120 | 150 |
| West | 95 | 80 |
"""
QUESTION = "By how much did North's sales rise from 2022 to 2023?"
ROSE = citing("North", "North's sales rose by 30 [{}].")


@pytest.fixture(scope="module")
def server(new_database):
    server = Scripted(new_database(), llm_summaries=False, llm_intent=False)
    yield server
    server.stop()


@pytest.fixture
def api(server):
    return server.afresh()


def calculate(expression):
    return Calls(("calculate", {"expression": expression}))


def query(sql):
    return Calls(("query_tables", {"sql": sql, "tables": ["sales.md"]}))


def marked(text, given):
    """The lines of an input's ranges, with each range in brackets."""
    lines = []
    for start, end in given["ranges"]:
        before, after = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
        lines.append(f"{before}[{text[start:end]}]{after}")
    return lines


@pytest.mark.parametrize("calls", [[calculate("150 - 120")], []], ids=["tool", "own arithmetic"])
def test_of_equal_figures_an_input_is_the_cell_that_was_asked_about(api, calls):
    document = api.upload("sales.md", SALES)["id"]
    play(api, *calls, citing("North", "North's sales rose by 30 from 2022 to 2023 [{}]."))
    reply = api.ask(QUESTION)
    inputs, cells = (
        reply["computation"]["inputs"],
        [["| North | 120 | [150] |"], ["| North | [120] | 150 |"]],
    )
    assert [marked(api.text(document), given) for given in inputs] == cells
    assert [given["label"] for given in inputs] == ["North · 2023", "North · 2022"]

    api.upload("sales.md", f"# Preface\n\nThis came later.\n\n{SALES}", to=document)
    (turn,) = api.get(f"/conversations/{reply['conversation_id']}")["turns"]
    assert [marked(api.text(document), given) for given in turn["computation"]["inputs"]] == cells


def test_a_figure_in_a_sentence_is_its_own_characters(api):
    document = api.upload(
        "mill.md", "# Mill\n\nIt is old. Output was 40 t in 2021 and 55 t in 2022."
    )
    play(api, calculate("55 - 40"), "Output rose by 15 t [1].")
    inputs = api.ask("By how much did output rise?")["computation"]["inputs"]
    text = api.text(document["id"])
    assert [text[slice(*given["ranges"][0])] for given in inputs] == ["55 t", "40 t"]


def test_a_query_names_the_cells_that_it_read_and_a_result_that_is_one_cell_names_that(api):
    text = api.text(api.upload("sales.md", SALES)["id"])
    total = query("SELECT sum(column_2023) AS sales FROM t1 WHERE Region <> 'North'")
    play(api, total, citing("South", "Their sales were 200 [{}]."))
    reply = api.ask("What did the regions other than North sell in 2023?")
    (rows,) = reply["computation"]["inputs"]
    assert marked(text, rows) == ["| South | 150 | [120] |", "| West | 95 | [80] |"]
    assert (rows["kind"], reply["steps"][0]["count"]) == ("rows", 1)

    both = query("SELECT column_2022, column_2023 FROM t1 WHERE Region = 'North'")
    play(api, both, calculate("150 - 120"), ROSE)
    later, earlier = api.ask(QUESTION)["computation"]["inputs"]
    assert (later["kind"], later["label"]) == ("result", "North · 2023")
    assert marked(text, earlier) == ["| North | [120] | 150 |"]


def test_a_range_within_a_printed_cell_is_placed_at_that_cell(api):
    rows = [["Region", "2022", "2023"], ["North", "120", "150"], ["West", "95", "80"]]
    page = [paragraph("Sales by region.", y=60), table(rows, x=72, width=120)]
    document = api.upload("sales.pdf", pdf(page))["id"]
    at = api.text(document).index("120")

    def sides(start, end):
        (place,) = api.get(f"/documents/{document}/places", start=start, end=end)["items"]
        return [round(WIDTH * edge) for edge in place["box"][::2]]

    assert sides(at, at + 3) == pytest.approx([192, 312], abs=2)
    assert sides(at, at + 9) == pytest.approx([72, 432], abs=2)
