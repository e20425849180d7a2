import pytest

from tests.formats.pdf.reading import tables, texts
from tests.formats.samples.pdf import pdf, rule, table, text


def line(before, over, under, *, size=7, bar=True):
    """A fraction between words in Courier, whose letters are 0.6 of the type size wide."""
    left, width = 73 + 6 * len(before), 0.6 * size * max(len(over), len(under))
    parts = [
        text(part, left + (width - 0.6 * size * len(part)) / 2, y, size=size, font="mono")
        for part, y in ((over, 95.5), (under, 98 + 0.85 * size))
    ]
    after = text("of flour.", left + width + 7, font="mono")
    bars = [rule(left, 97, left + width, 97)] * bar
    return pdf([text(before.strip(), font="mono"), *parts, after, *bars])


@pytest.mark.parametrize("size", [7, 10])
@pytest.mark.parametrize(
    ("before", "over", "under", "expected"),
    [
        ("Add ", "3", "16", "Add 3/16 of flour."),
        ("Add 2", "1", "2", "Add 2 1/2 of flour."),
        ("Add ", "n+1", "2n", "Add (n+1)/(2n) of flour."),
    ],
)
def test_a_stacked_fraction_is_written_with_a_slash(before, over, under, expected, size):
    assert texts(line(before, over, under, size=size)) == [expected]


def test_scripts_over_each_other_with_no_bar_are_no_fraction():
    assert "/" not in "".join(texts(line("Add x", "2", "1", bar=False)))


def test_figures_in_two_rows_beside_a_label_are_no_fraction():
    rows = [["Part", "Fee"], ["Seal", "12"], ["Pump", "48"]]
    assert tables(pdf([table(rows, width=32, height=16)])) == [rows]
