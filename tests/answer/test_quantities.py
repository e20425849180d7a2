import pytest

from app.answer.quantities import figures


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Sales were $4.5 million, up 12%.", [("$4.5 million", 4.5e6), ("12%", 12)]),
        ("It takes four and a half hours.", [("four and a half hours", 4.5)]),
        ("two hundred and fifty tonnes", [("two hundred and fifty tonnes", 250)]),
        ("Keep it 5 to 7 days", [("5", 5), ("7 days", 7)]),
        ("罚款3至5万元", [("3", 3e4), ("5万元", 5e4)]),
        ("承担百分之七十，即一万二千元", [("百分之七十", 70), ("一万二千元", 12000)]),
        ("保修一年半，每 ２,０００ km 保养", [("一年半", 1.5), ("２,０００ km", 2000)]),
        ("两千万元和三千米", [("两千万元", 2e7), ("三千米", 3000)]),
        ("ecs.g7.large, E-1042 and v2.3.1 every week", []),
        ("三五十个", []),
        ("2019 US$’000", [("2019", 2019)]),
        ("9" * 400, []),
    ],
)
def test_figures_are_found_with_their_units(text, found):
    assert [(figure.text, figure.value) for figure in figures(text)] == found
    assert all(text[figure.start : figure.end] == figure.text for figure in figures(text))


@pytest.mark.parametrize(
    ("claim", "source", "same"),
    [
        ("2 年", "两年", True),
        ("24 months", "两年", True),
        ("2 months", "两年", False),
        ("70%", "百分之七十", True),
        ("48 million", "4800 万", True),
        ("5元", "5万元", False),
        ("$5", "5元", False),
        ("$48.6 million", "$48,640,000", True),
        ("$48.7 million", "$48,640,000", False),
        ("about 3,700", "3,712", True),
        ("3,700", "3,712", False),
        ("4 hours", "four and a half hours", False),
    ],
)
def test_a_figure_may_be_converted_or_fairly_rounded(claim, source, same):
    assert figures(claim)[0].restates(figures(source)[0]) is same
