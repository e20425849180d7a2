"""Answers from tables with no chat model: which cells a question means, and when it is in doubt."""

import re
from functools import cache
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answer.tabular import labels, wording
from app.answer.tabular.asking import read_question
from app.answer.tabular.choosing import choose
from app.answer.tabular.grammar import OPERATIONS
from app.answer.tabular.labels import index_table, label_of
from app.answer.tabular.matching import Matched
from app.document.tables.grid import grid_of
from app.document.terms import Dictionary
from app.store.tables import StoredTable
from tests.formats.results import blocks, read
from tests.support.processes import ROOT

STAFF = """| Employee | Department | City | Title | Salary | Hired |
|-|-|-|-|-|-|
| Alice Wong | Sales | London | Manager | 72,000 | 2019-03-04 |
| Bob Smith | Sales | Paris | Associate | 41,500 | 2021-06-15 |
| Carol Diaz | Engineering | London | Senior Engineer | 88,000 | 2018-11-20 |
| Dan Brown | Engineering | Berlin | Engineer | 64,000 | 2023-06-01 |
| Eve Adams | IT | London | Engineer | 59,000 | 2023-01-09 |
| Frank Li | Engineering | Paris | Manager | 95,000 | 2020-02-17 |
"""
ORDERS = """| 订单号 | 客户 | 地区 | 产品 | 数量 | 金额（元） | 下单日期 | 状态 | 备注 |
|-|-|-|-|-|-|-|-|-|
| A001 | 远山 | 华东 | 水泵 | 2 | 2400 | 2024-01-05 | 已付款 | [加急] 周五前 |
| A002 | 近水 | 华北 | 阀门 | 10 | 855.5 | 2024-01-18 | 未付款 | 不必加急 |
| A003 | 远山 | 华东 | 阀门 | 4 | 342 | 2024-02-02 | 已付款 | |
| A004 | 长风 | 华南 | 电机 | 1 | 5600 | 2024-03-11 | 已取消 | [加急] |
| A005 | 近水 | 华北 | 水泵 | 3 | 3600 | 2023-12-25 | 已付款 | |
| 合计 | | | | 20 | 12797.5 | | | |
"""
REPORT = """单位：万元

| 项目 | 2023年 | 2022年 | 2021年 |
|-|-|-|-|
| 营业收入 | 12,500 | 10,000 | 8,000 |
| 销售费用 | 900 | 850 | 700 |
| 研发费用 | 1,250 | 800 | 600 |
| 毛利率 | 40% | 38% | 36.3% |
"""
QUARTERS = """Sales by region

| Region | Q1 2024 | Q2 2024 | Q3 2024 |
|-|-|-|-|
| North | 120 | 135 | 150 |
| South | 90 | 85 | — |
| East | 200 | 210 | 190 |
| Total | 410 | 430 | 340 |
"""
STATEMENT = """(in millions, except per share data)

| | Year ended December 31, | |
|-|-|-|
| | 2022 | 2023 |
| Cost of revenue | (400) | (500) |
| Average invested capital | 920 | 730 |
| Operating income | 150 | 180 |
| Assets: | | |
| Other | 11 | 12 |
| Current assets | 200 | 250 |
| Total assets | 800 | 1,000 |
| Liabilities: | | |
| Other | 21 | 22 |
| Total liabilities | 300 | 400 |
| Earnings per share | $1.10 | $1.32 |
"""
MONTHS = """| Month | Sales ($m) | Low (°C) | Parcel | Audited |
|-|-|-|-|-|
| Jan 2024 | 1.5 | -21 | 980 g | yes |
| Feb 2024 | 2.5 | -12 | 2 kg | no |
| Mar 2024 | 3.5 | -4 | 3 kg | yes |
"""
YEARS = "| Year | Visitors | Staff |\n|-|-|-|\n" + "".join(
    f"| {2018 + n} | {100 * (n + 1)} | 7 |\n" for n in range(6)
)
SHARES = """| | Second | Second |
|-|-|-|
| | Quarter | Quarter, % of revenue |
| Research and development | 44 | 22% |
| Employee stock options | 8 | 4% |
"""
HALVES = "".join(
    f"January–June {year}\n\n| | Sales | Profit |\n|-|-|-|\n| Tea | {tea} | 7 |\n"
    "| Rice | 5 | 1 |\n\n"
    for year, tea in ((2023, 110), (2022, 100))
)


@cache
def tables_of(markdown, dictionary=Dictionary()):  # noqa: B008
    one = uuid4()
    found = (block for block in blocks(read("a.md", markdown)) if block.table)
    return [
        index_table(
            StoredTable(
                uuid4(), b.start, b.end, b.table, None, None, None, one, "", one, one, 1, 1, "a"
            ),
            grid_of(b.table, b.table.rows),
            dictionary,
        )
        for b in found
    ]


def answer(markdown, question, dictionary=Dictionary(), prose=""):  # noqa: B008
    """The short answer, or the items of a list; None if it is in doubt."""
    asked, prose = read_question(question, dictionary), label_of(prose, dictionary)
    choice = choose(asked, [Matched(asked, t, 0, prose) for t in tables_of(markdown, dictionary)])
    if not (outcome := choice and choice.outcome):
        return None
    wording.answer_text(outcome, lambda *_: 1, chinese=asked.is_chinese)
    wording.expression(outcome)
    short = wording.short_answer(outcome, asks_which=asked.asks_which)
    return short or [cell.text for cell in outcome.cells]


@pytest.mark.parametrize(
    ("table", "question", "expected"),
    [
        (STAFF, "What is Bob Smith's salary?", "41,500"),
        (STAFF, "How much does Carol earn?", "88,000"),
        (STAFF, "Which department is Eve Adams in?", "IT"),
        (STAFF, "Alice Wong 的工资是多少？", "72,000"),
        (ORDERS, "订单A002是什么状态？", "未付款"),
        (ORDERS, "总金额是多少？", "12797.5 元"),
        (REPORT, "2022年的营业收入是多少万元？", "10,000 万元"),
        (REPORT, "2023年销售费用和研发费用分别是多少？", "900 万元; 1,250 万元"),
        (QUARTERS, "What were North's sales in the second quarter of 2024?", "135"),
        (QUARTERS, "What were sales in Q2?", "430"),
        (STATEMENT, "What was the average invested capital in FY22?", "920 million"),
        (STATEMENT, "What were other liabilities at the end of 2023?", "22 million"),
        (STATEMENT, "What was EPS in 2023?", "$1.32"),
        (SHARES, "What was R&D in the second quarter?", "44"),
        (SHARES, "What was R&D as a percentage of revenue in the second quarter?", "22%"),
        (HALVES, "What were the sales of tea in H1 2022?", "100"),
    ],
)
def test_a_cell_is_found_by_its_row_column_and_period(table, question, expected):
    assert answer(table, question) == expected


@pytest.mark.parametrize(
    ("table", "question", "expected"),
    [
        (STAFF, "How many employees are in Engineering?", "3"),
        (STAFF, "How many employees are not in Sales?", "4"),
        (STAFF, "How many employees are in Sales or IT?", "3"),
        (STAFF, "How many managers are in Paris?", "1"),
        (STAFF, "How many departments are there?", "3"),
        (STAFF, "How many employees were hired after 2020?", "3"),
        (STAFF, "How many employees have a salary over 60k?", "4"),
        (STAFF, "How many employees have a salary between 50,000 and 70,000?", "2"),
        (ORDERS, "一共有多少个订单？", "5"),
        (ORDERS, "2024年1月的订单有几个？", "2"),
        (ORDERS, "备注带 [加急] 的订单有几个？", "2"),
        (ORDERS, "远山和近水的订单金额合计多少？", "7,197.5 元"),
        (REPORT, "2021年到2023年研发费用合计多少？", "2,650 万元"),
        (QUARTERS, "What were East's total sales in 2024?", "600"),
        (QUARTERS, "What were North and South sales combined in Q1?", "210"),
        (STAFF, "What is the average salary in Engineering?", "82,333.33"),
        (REPORT, "三年平均营业收入是多少？", "10,166.67 万元"),
        (STAFF, "Who earns the least in London?", "Eve Adams"),
        (STAFF, "What is the highest salary in Sales?", "72,000"),
        (ORDERS, "哪个客户的订单金额最大？", "长风"),
        (QUARTERS, "Which region had the highest sales in Q3 2024?", "East"),
        (REPORT, "哪一年的销售费用最低？", "2021年"),
        (STAFF, "How much more does Frank Li earn than Bob Smith?", "53,500"),
        (ORDERS, "A001比A003的金额多多少？", "2,058 元"),
        (QUARTERS, "How much did South's sales change between Q3 and Q2?", "-85"),
        (REPORT, "2023年毛利率比2022年提高了多少？", "2 个百分点"),
        (REPORT, "2023年营业收入同比增长率是多少？", "25%"),
        (STATEMENT, "What was the percentage change in cost of revenue?", "25%"),
        (HALVES, "By what percent did tea sales grow in H1 2023 year on year?", "10%"),
        (REPORT, "2023年研发费用占营业收入的比例是多少？", "10%"),
        (QUARTERS, "What share of total Q1 sales came from the East?", "48.78%"),
        (STATEMENT, "What is the ratio of total liabilities to total assets in 2023?", "0.4"),
        (REPORT, "2023年营业收入是2021年的多少倍？", "1.56"),
        (QUARTERS, "What were North's total sales from Q1 to Q3?", "405"),
        (MONTHS, "What were total sales from January to March 2024?", "7.5 $m"),
        (STAFF, "How many employees were hired between March 2019 and June 2021?", "3"),
        (STAFF, "How many employees are in Sales or in Berlin?", "3"),
        (STAFF, "How many employees have a salary under 50,000 or over 90,000?", "2"),
        (ORDERS, "2024年第一季度的订单有几个？", "4"),
        (MONTHS, "How many rows have sales above $2 million?", "2"),
        (MONTHS, "How many rows have a low below -10?", "2"),
        (MONTHS, "How many rows are audited?", "2"),
        (MONTHS, "How many rows are not audited?", "1"),
        (MONTHS, "What is the highest low?", "-4 °C"),
        (YEARS, "What was the percentage change in visitors in 2023?", "20%"),
        (YEARS, "How many visitors were there in total?", "2,100"),
        (STAFF, "How much less does Bob Smith earn than Alice Wong?", "30,500"),
        (STAFF, "Which employees have a salary above 80,000?", ["Carol Diaz", "Frank Li"]),
        (ORDERS, "金额在3000元以上的订单有哪些？", ["A004", "A005"]),
    ],
)
def test_each_operation_works_in_both_languages(table, question, expected):
    assert answer(table, question) == expected


@pytest.mark.parametrize(
    ("table", "question"),
    [
        (STAFF, "What is Bob Jones's salary?"),
        (STAFF, "What is Bob Smith's bonus?"),
        (STAFF, "What is the salary of a manager?"),
        (STAFF, "Is Alice Wong a manager?"),
        (STAFF, "How many children does Alice Wong have?"),
        (STAFF, "How many female employees are in Sales?"),
        (STAFF, "How many employees are in Marketing?"),
        (STAFF, "What is the median salary?"),
        (STAFF, "Who has the second highest salary?"),
        (STAFF, "Which department has the most employees?"),
        (STAFF, "Which department has the highest total salary?"),
        (STAFF, "Which city has the highest salary?"),  # one row says Paris, and all say London
        (STAFF, "What is the total salary of Sales and IT respectively?"),
        (STAFF, "What is the salary of Bob Smith Junior?"),
        (MONTHS, "How many rows have a parcel under 2 kg?"),
        (YEARS, "What was the change in visitors?"),
        (ORDERS, "哪个月的金额最高？"),
        (ORDERS, "A009的金额是多少？"),
        (ORDERS, "远山的退货金额是多少？"),
        (REPORT, "2020年的营业收入是多少？"),
        (REPORT, "2023年上半年营业收入是多少？"),
        (REPORT, "2023年管理费用是多少？"),
        (REPORT, "营业收入是多少？"),
        (REPORT, "2023年营业收入为什么增长？"),
        (QUARTERS, "What were West's sales in Q1?"),
        (QUARTERS, "What were North's costs in Q1?"),
        (QUARTERS, "What was North's sales target in Q1?"),
        (QUARTERS, "What is the ratio of North to South in Q3?"),
        (STATEMENT, "What was the revenue in 2023?"),
        (STATEMENT, "What was the operating margin in 2023?"),
        (STATEMENT, "What was Other in 2023?"),
        (SHARES, "How many people were on the staff in the second quarter?"),
        (HALVES, "What were the sales of tea?"),
    ],
)
def test_a_question_that_the_table_does_not_settle_gets_no_figure(table, question):
    assert answer(table, question) is None


def test_a_word_of_the_prose_is_excused_unless_the_prose_gives_it_a_figure():
    question = "What were the sales of tea during fairs in H1 2022?"
    assert answer(HALVES, question, prose="We sell only at fairs.") == "100"
    assert answer(HALVES, question, prose="Fairs brought in $40.") is None


def test_tables_that_agree_outweigh_one_that_fits_in_several_ways():
    year = "| | 2023 | 2022 |\n|-|-|-|\n| Tax | 9 | 8 |\n| Profit | {} | 60 |\n\n".format
    parts = (
        "| | June 30 | March 31 |\n|-|-|-|\n| 2023: | | |\n| Tax | 2 | 1 |\n| Profit | 30 | 20 |\n"
    )
    question = "What was the profit in 2023?"
    assert answer(year(90) + year(90) + parts, question) == "90"
    assert answer(year(90) + year(70) + parts, question) is None
    assert answer(year(90) + parts, question) is None


def test_a_users_dictionary_names_rows_too():
    assert answer(REPORT, "2023年R&D是多少？") is None
    assert answer(REPORT, "2023年R&D是多少？", Dictionary.parse("研发费用, r&d")) == "1,250 万元"


def test_a_column_of_very_many_texts_is_matched_by_whole_ones(monkeypatch):
    monkeypatch.setattr(labels, "MAX_WORDED", 3)
    assert answer(STAFF + "\n", "What is the salary of Dan Brown?") == "64,000"


def test_the_manual_lists_every_operation():
    manual = (ROOT / "docs/tables.md").read_text(encoding="utf-8")
    assert [o.name for o in OPERATIONS if f"| {o.name.lower()} |" not in manual] == []


WORDS = re.findall(
    r"[\w%&]+|[^\w\s|-]",
    STAFF
    + ORDERS
    + STATEMENT
    + "how many which not over 5 and or to 占 比 最高 带 差额 ratio sum İ",
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=10), st.sampled_from(" 的"))
def test_any_question_gets_an_answer_or_none(words, joint):
    assert isinstance(
        answer(f"{STAFF}\n{ORDERS}\n{STATEMENT}", joint.join(words)), str | list | None
    )


def test_a_tables_only_row_does_not_answer_for_a_word_of_its_label():
    options = "| | 2023 | 2022 |\n|-|-|-|\n| Employee stock options | 8 | 6 |\n"
    assert answer(options, "How many employee stock options were there in 2023?") == "8"
    assert answer(options, "How many employees were there in 2023?") is None
