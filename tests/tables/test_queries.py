"""SQL over tables, through the API."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import duckdb
import pytest

from app.document.tables.columns import RESERVED
from app.formats.sheets import sheet
from app.tables import calls, recent, running, statement
from tests.conftest import make_settings
from tests.formats.samples import pdf
from tests.formats.samples.sheets import xlsx
from tests.support.server import Server, codes, eventually
from tests.support.terminal import Terminal

SALES = """Region,Shop,Sales
North,Quay,"1,200.10"
North,Mill,(200.20)
North,Subtotal,999.90
South,Dock,0.20
Total,,"1,000.10"
"""
ENDLESS = "SELECT count(*) FROM t, range(100000000000) r WHERE r.range % 7 = length(Shop)"


@pytest.fixture(scope="module")
def api(new_database):
    limits = {"query_timeout": 2, "query_memory_mb": 128}
    none = {"embedding_model": "none", "rerank_model": "none"}
    server = Server(make_settings(database_url=new_database(), **limits, **none))
    server.sales = table_of(server, "sales.csv", SALES)
    yield server
    server.stop()


def table_of(api, name, content, **options):
    document = api.upload(name, content, **options)["id"]
    (table,) = api.get(f"/documents/{document}/tables")["items"]
    return table | {"document_id": document}


def send(api, sql, limit=1000, **tables):
    ids = {name: table["id"] for name, table in (tables or {"t": api.sales}).items()}
    return api.http.post("/tables/query", json={"tables": ids, "sql": sql, "limit": limit})


def rows(api, sql, **tables):
    return api.ok(send(api, sql, **tables))["rows"]


def test_values_are_typed_as_people_write_them(api):
    amounts = ["1,234.50", "(320)", "−5%", "¥12万", "3.2 million", "—", "450¹", "0.1"]
    lines = "".join(f"| {a} | 2024年3月{n + 1}日 | true |\n" for n, a in enumerate(amounts))
    table = table_of(api, "typed.md", f"| Amount | Due | Paid |\n| - | - | - |\n{lines}")
    assert [row[0] for row in rows(api, "FROM t", t=table)] == [
        *(1234.5, -320, -5, 120000, 3200000, None, 450, 0.1)
    ]
    assert rows(api, "SELECT max(Due) + 1, bool_and(Paid) FROM t", t=table) == [
        ["2024-03-09", True]
    ]


def test_money_is_exact_even_past_what_json_holds(api):
    table = table_of(api, "cents.csv", "Item,Price\n" + "Pin,0.10\n" * 30)
    sql = "SELECT sum(Price), sum(Price) = 3, max(Price) + 100000000000000000 FROM t"
    assert rows(api, sql, t=table) == [[3, True, "100000000000000000.1"]]


def test_totals_are_marked_and_a_sum_that_takes_them_in_says_so(api):
    assert rows(api, "SELECT _row FROM t WHERE _is_total") == [[3], [5]]
    cells = api.get(f"/documents/{api.sales['document_id']}/tables/{api.sales['id']}")
    assert (cells["total_rows"], cells["total_row_count"]) == ([3, 5], 2)
    right = api.ok(send(api, "SELECT sum(Sales) FROM t WHERE NOT _is_total"))
    assert (right["rows"], right["notices"]) == ([[1000.1]], [])
    for source in ("t", "(FROM t)"):
        assert codes(api.ok(send(api, f"SELECT sum(Sales) FROM {source}"))) == ["totals_included"]
    for apart in ("Region = 'Total'", "Region = 'South'"):
        assert not codes(api.ok(send(api, f"SELECT sum(Sales) FROM t WHERE {apart}")))


def test_a_table_without_totals_has_only_its_own_columns_unless_the_marks_are_named(api):
    table = table_of(api, "plain.csv", "Order,From,2024,Price,price,\nA,B,1,2,3,x\nC,D,4,5,6,y\n")
    names = [column["name"] for column in table["columns"]]
    assert names == ["Order_", "From_", "column_2024", "Price", "price_5", "column_6"]
    assert api.ok(send(api, "SELECT * FROM t", t=table))["columns"] == names
    assert rows(api, f"SELECT {', '.join(names)} FROM t WHERE NOT _is_total", t=table)[0][2] == 1


def test_every_word_that_duckdb_would_not_take_as_a_name_is_reserved():
    def is_usable(word):
        try:
            return duckdb.sql(
                f'SELECT {word}, max({word}) FROM (SELECT 7 AS "{word}") GROUP BY {word}'
            ).fetchall() == [(7, 7)]
        except duckdb.Error:
            return False

    words = [
        word for (word,) in duckdb.sql("SELECT keyword_name FROM duckdb_keywords()").fetchall()
    ]
    assert {word for word in words if not is_usable(word)} <= RESERVED


def test_text_among_numbers_is_null_and_the_result_says_so(api):
    table = table_of(api, "tbd.csv", "Part,Price\n" + "A,2\n" * 9 + "B,TBD\n")
    result = api.ok(send(api, "SELECT sum(Price) FROM t", t=table))
    assert (result["rows"], codes(result)) == ([[18]], ["cells_untyped"])


def test_a_column_is_in_its_own_unit_or_says_that_it_has_several(api):
    table = table_of(api, "units.csv", "名称,金额（万元）,重量\n甲,500,980 g\n乙,1.2亿,2 kg\n")
    result = api.ok(send(api, "SELECT sum(金额_万元), max(重量) FROM t", t=table))
    assert (result["rows"][0][0], codes(result)) == (12500, ["units_mixed"])


def test_a_sheet_with_no_header_keeps_its_first_row(api):
    table = table_of(api, "bare.csv", "apple,3,1.5\npear,4,2.5\nfig,9,99999999999999.99\n")
    sql = "SELECT sum(column_2), max(column_3) FROM t"
    assert rows(api, sql, t=table) == [[16, "99999999999999.99"]]
    sizes = table_of(api, "sizes.csv", "Size,10,20,30\nBolt,4,5,6\nNut,1,2,3\n")
    assert sizes["row_count"] == 2


def test_tables_of_different_formats_are_joined_and_merges_count_once(api):
    html = """<table><tr><th>Region<th>Team<th>Budget<tr><td rowspan=2>North<td>A<td rowspan=2>500
    <tr><td>B<tr><td>South<td>C<td>70</table>"""
    budget = table_of(api, "budget.html", html)
    sql = """SELECT Region, count(*), sum(Budget), any_value(sold) FROM 预算 JOIN (
                 SELECT Region, sum(Sales) AS sold FROM t WHERE NOT _is_total GROUP BY ALL
             ) USING (Region) GROUP BY ALL ORDER BY ALL"""
    assert rows(api, sql, t=api.sales, 预算=budget) == [
        ["North", 2, 500, 999.9],
        ["South", 1, 70, 0.2],
    ]


def test_a_query_on_a_merged_figure_says_so(api):
    html = "<table><tr><th>Team<th>Seats<tr><td>A<td rowspan=2>5<tr><td>B<tr><td>C<td>7</table>"
    result = api.ok(
        send(api, "SELECT Team FROM t WHERE Seats = 5", t=table_of(api, "s.html", html))
    )
    assert (result["rows"], codes(result)) == ([["A"]], ["cells_merged"])


def test_a_table_goes_on_across_pages(api):
    def page(numbers):
        return [pdf.table([["Part", "Stock"], *([f"Part {n}", str(n)] for n in numbers)], y=60)]

    table = table_of(api, "stock.pdf", pdf.pdf(page(range(1, 35)), page(range(35, 41))))
    assert rows(api, "SELECT count(*), sum(Stock) FROM t", t=table) == [[40, 820]]


def test_a_sheet_keeps_every_row_though_its_text_is_cut(api):
    stock = [["Part", "Stock"], *([f"Part {n}", n] for n in range(1, 2501))]
    later = [[], [], ["Prices"], ["Item", "Price", "Unit"], ["Valve", 4.5, "kg"], ["Hose", 3, "m"]]
    document = api.upload("stock.xlsx", xlsx({"S": stock + later}), max_rows=10)["id"]
    path = f"/documents/{document}"
    api.post(f"{path}/outline", action="rename", node_id=api.nodes(document)[1]["id"], title="All")
    api.settled(document)  # published again, from what was stored
    first, second = api.get(f"{path}/tables")["items"]
    assert "Part 10" not in api.text(document) and "Valve" not in api.text(document)
    assert rows(api, "SELECT count(*), sum(Stock) FROM t", t=first) == [[2500, 3126250]]
    assert (second["caption"], rows(api, "SELECT sum(Price) FROM t", t=second)) == (
        "Prices",
        [[7.5]],
    )
    assert api.http.get(f"{path}/tables/{first['id']}?format=csv").text.endswith("2500,2500\r\n")


def test_a_change_past_the_cut_gives_the_table_a_new_id(api):
    before = table_of(api, "v.csv", "Part,Stock\nA,1\nB,2\nC,3\n", max_rows=2)
    assert rows(api, "SELECT sum(Stock) FROM t", t=before) == [[6]]
    after = table_of(api, "v.csv", "Part,Stock\nA,1\nB,2\nC,4\n", to=before["document_id"])
    assert rows(api, "SELECT sum(Stock) FROM t", t=after) == [[7]]
    assert send(api, "FROM t", t=before).json()["code"] == "table_not_found"


def test_a_sheet_that_was_not_read_to_its_end_is_not_counted(
    start, readers_in_threads, monkeypatch
):
    monkeypatch.setattr(sheet, "SPARE_CELLS", 10)
    api = start()
    table = table_of(api, "long.csv", "Part,Stock\n" + "A,1\n" * 30, max_rows=5)
    refusal = send(api, "SELECT count(*) FROM t", t=table)
    assert (refusal.status_code, refusal.json()["code"]) == (409, "table_incomplete")
    assert not table["is_whole"] and "max_rows=0" in refusal.json()["detail"]


def test_a_long_result_is_cut_and_says_so(api):
    cut, whole = (api.ok(send(api, "FROM t", limit=limit)) for limit in (4, 5))
    assert (len(cut["rows"]), cut["truncated"], whole["truncated"]) == (4, True, False)


def forbidden(folder):
    """Queries that reach beyond their tables, each to a file of the test's own."""
    (folder / "own.csv").write_text("a\nsecret")
    return [
        f"FROM read_csv('{folder}/own.csv')",
        f"FROM '{folder}/own.csv'",
        f"SELECT (SELECT content FROM read_text('{folder}/own.csv'))",
        f"FROM query('FROM glob(''{folder}/*'')')",
        f"COPY (SELECT 1) TO '{folder}/out.csv'",
        f"ATTACH '{folder}/out.db'",
        "SET enable_external_access = true",
    ]


def test_anything_but_one_select_over_its_own_tables_is_refused(api, tmp_path):
    others = [
        *("SELECT 1; SELECT 2", "-- nothing", "DROP VIEW t", "LOAD json", "SHOW TABLES"),
        *("WITH gone AS (DELETE FROM t RETURNING *) FROM gone", "FROM file_0.cells", "FROM other"),
        *("FROM duckdb_databases()", "SELECT current_setting('allowed_paths')"),
    ]
    for sql in (*forbidden(tmp_path), *others):
        refusal = send(api, sql)
        assert (refusal.status_code, refusal.json()["code"]) == (422, "sql_not_allowed"), sql
    assert [path.name for path in tmp_path.iterdir()] == ["own.csv"]
    assert rows(api, "SELECT count(*) FROM t; -- all") == [[5]]


def test_the_connection_is_locked_even_if_the_parser_were_passed(tmp_path, monkeypatch):
    monkeypatch.setattr(statement, "parse", lambda connection, sql: {})
    for sql in forbidden(tmp_path):
        with pytest.raises(Exception, match=r"disabled|locked"):
            running.run(calls.Query(sql, {}, 10, 5, 128))
    assert [path.name for path in tmp_path.iterdir()] == ["own.csv"]


def test_a_mistake_in_the_sql_is_named(api):
    assert 'Candidate bindings: "Sales"' in send(api, "SELECT Sale FROM t").json()["detail"]
    assert 'near "SELEC"' in send(api, "SELEC 1").json()["detail"]


@pytest.mark.parametrize(
    ("sql", "code"),
    [
        (ENDLESS, "query_timeout"),
        ("SELECT length(list(repeat(Shop, 999) || range)) FROM t, range(9999999)", "query_memory"),
        ("SELECT repeat('x', 99999) FROM range(999)", "result_too_large"),
    ],
)
def test_work_past_a_limit_is_refused_and_harms_no_other_query(api, sql, code):
    with ThreadPoolExecutor() as pool:
        heavy = pool.submit(send, api, sql)
        while not heavy.done():
            assert rows(api, "SELECT count(*) FROM t") == [[5]]
    assert (heavy.result().status_code, heavy.result().json()["code"]) == (413, code)


def test_the_process_that_runs_sql_is_given_no_secret(api, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    runners = api.runtime.queries._runners
    api.call(runners.close())
    assert api.call(runners.run(partial(os.getenv, "OPENAI_API_KEY"))) is None


def test_a_tables_file_goes_when_it_has_not_been_used_for_a_while(api, monkeypatch):
    monkeypatch.setattr(recent, "KEPT_SECONDS", 0.5)
    table = table_of(api, "brief.csv", "Part,Stock\nZ,1\n")
    made, make = [], tempfile.mkdtemp
    monkeypatch.setattr(tempfile, "mkdtemp", lambda **how: made.append(make(**how)) or made[-1])
    assert rows(api, "SELECT Part FROM t", t=table) == [["Z"]]
    eventually(lambda: not Path(*made).exists())
    assert rows(api, "SELECT Part FROM t", t=table) == [["Z"]] and len(made) == 2


def test_the_terminal_lists_saves_and_queries_tables(api, tmp_path):
    terminal = Terminal(api.url)
    listed = terminal.run("tables", "sales.csv").stdout
    assert "t1  " in listed and "5 rows (2 totals)" in listed and "Sales: number" in listed
    summed = terminal.run("tables", "sales.csv", "--sql", "SELECT sum(Sales) FROM t")
    assert "3000.1" in summed.stdout and "WHERE NOT _is_total" in summed.stderr
    terminal.run("tables", "sales.csv", "-t", "t1", "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig") == SALES
    assert "no table 't2'" in terminal.error("tables", "sales.csv", "-t", "t2")
