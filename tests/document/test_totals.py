import pytest

from app.document.blocks import Row
from app.document.tables.building import table
from app.document.tables.totals import total_rows


def totals(*lines):
    made = table([Row.of(line.split("|")) for line in lines])
    return [lines[number].split("|")[0] for number in sorted(total_rows(made))]


@pytest.mark.parametrize(
    "label",
    [
        *("Total", "TOTAL:", "Sub-total", "Grand Total", "Total assets", "North Total", "Average"),
        *("合 计", "小计", "总计（含税）", "流动资产合计", "總計"),
    ],
)
def test_a_row_that_says_it_is_a_total_is_one(label):
    assert totals("Item|Amount", "A|10", "B|25", f"{label}|99") == [label]


def test_a_name_that_begins_with_total_must_add_up():
    assert totals("Film|Gross", "Alien|104", "Heat|187", "Total Recall|261") == []
    assert totals("Item|2024", "Cash|104", "Stock|187", "Total Assets|291") == ["Total Assets"]


def test_a_row_with_no_name_is_a_total_if_it_adds_up():
    assert totals("Item|Amount", "A|10", "B|25", "|35") == [""]
    assert totals("Item|Amount", "A|10", "B|25", "|36") == []


def test_a_row_with_another_name_must_add_up_beyond_chance():
    statement = ("Item|2024|2023", "Sales|1,204|1,130", "Costs|(811)|(745)", "Gross profit|393|385")
    assert totals(*statement) == ["Gross profit"]
    assert totals("Shop|Staff|Sales", "A|1|100", "B|2|200", "C|3|300") == []


def test_a_rating_is_no_total():
    assert totals("Name|Rating|Score", "Ann|Good|9", "Bob|Average|5") == []


def test_a_year_names_its_row_and_a_word_in_the_middle_is_no_statistic():
    assert totals("Year|Units", "2021|100", "2022|200", "2023|300", "2024|410") == []
    assert totals("Rating|Votes", "Good|9", "Fair|4", "Average|5", "Poor|2") == []
    assert totals("Tool|Price", "Level|90", "Tape|9", "Total station|4000", "Rod|30") == []


def test_closing_statistics_and_an_amount_due_are_totals():
    assert totals("姓名|分数", "甲|80", "乙|90", "平均分|85", "最高分|90") == ["平均分", "最高分"]
    invoice = ("Item|Amount", "A|30", "B|20", "Subtotal|50", "VAT|10", "Amount due|60")
    assert totals(*invoice) == ["Subtotal", "Amount due"]
