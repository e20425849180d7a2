from datetime import date, datetime

import pytest

from app.document.blocks import Row
from app.document.tables.building import table
from app.document.tables.units import as_unit, unit_in
from app.document.tables.values import read_value, unit_of


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,234.50", 1234.5),
        ("1'234", 1234),
        ("1.234,50", 1234.5),
        ("(320)", -320),
        ("$ (1,200)", -1200),
        ("−5%", -5),
        ("¥12万", 120_000),
        ("3.2 million", 3_200_000),
        ("$4k", 4000),
        ("$1.2B", 1_200_000_000),
        ("1.2M", "1.2M"),
        ("$5/100g", 5),
        ("5元/100g", 5),
        ("１２０", 120),
        ("12 kg", 12),
        ("10^6", 1_000_000),
        ("10⁶", 1_000_000),
        ("450*", 450),
        ("450^1", 450),
        ("2^10", "2^10"),
        ("12①", 12),
        ("~~48~~ 35", 35),
        ("2024年3月5日", date(2024, 3, 5)),
        ("5 March 2024", date(2024, 3, 5)),
        ("2024-03-05 14:30", datetime(2024, 3, 5, 14, 30)),
        ("TRUE", True),
        ("—", None),
        ("n/a", None),
        ("~~48~~", None),
    ],
)
def test_a_value_is_read_as_people_write_it(text, value):
    found = read_value(text)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    "text",
    [
        "00123",
        "110101199003071234",
        "1)",
        "3/4",
        "1/2kg",
        "220/380V",
        "01/02/2024",
        "2024-02-30",
        "1.2.3",
        "10-20",
        "A4",
    ],
)
def test_an_identifier_or_a_doubtful_figure_stays_text(text):
    assert read_value(text) == text


def test_a_figure_names_the_unit_that_it_is_written_with():
    assert [unit_of(t) for t in ("5%", "$3", "12 kg", "80元/天", "7")] == [
        "%",
        "$",
        "kg",
        "元/天",
        None,
    ]


@pytest.mark.parametrize(
    ("text", "alone", "within"),
    [
        ("单位：万元", "万元", "万元"),
        ("(in thousands)", "thousands", "thousands"),
        ("Weight (kg)", None, "kg"),
        ("Sales, in millions of CHF", None, "millions of CHF"),
        ("编制单位：某某公司", None, None),
        ("定价（CNY/GB/月）", None, "CNY/GB/月"),
        ("Memory (GiB)", None, "GiB"),
        ("Revenue (a)", None, None),
    ],
)
def test_a_unit_is_found_where_a_line_states_one(text, alone, within):
    assert (as_unit(text), unit_in(text)) == (alone, within)


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["01/02/2024", "15/03/2024"], [date(2024, 2, 1), date(2024, 3, 15)]),
        (["01/02/2024", "03/15/2024"], [date(2024, 1, 2), date(2024, 3, 15)]),
        (["01.02.2024", "03.04.2024"], ["01.02.2024", "03.04.2024"]),
        (["15/03/2024", "03/15/2024"], ["15/03/2024", "03/15/2024"]),
        (["1200,5", "1.234", "1 200,25"], [1200.5, 1234, 1200.25]),
        (["1,2", "1,2,3"], ["1,2", "1,2,3"]),
        (["320.25-", "18-"], [-320.25, "18-"]),
    ],
)
def test_the_rest_of_a_column_settles_what_one_cell_leaves_open(texts, values):
    made = table([Row.of([text]) for text in ("Heading", *texts)])
    assert [row.cells[0].value for row in made.body] == values
