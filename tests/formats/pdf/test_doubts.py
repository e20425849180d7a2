"""When a table's grid is said to be in doubt."""

import pytest

from tests.formats.pdf.reading import doubts
from tests.formats.samples.pdf import pdf
from tests.formats.samples.pdf_tables import drawn_table

ROWS = [["Field", "Sown", "Reaped"], ["Top", "12.5", "80.1"], ["Mill", "9.0", "61.4"]]
MORE = [["Far", "3.5", "22.0"], ["Wet", "7.5", "40.2"]]


def doubt(rows, rules):
    [found] = doubts(pdf([drawn_table(rows, [90] * len(rows[0]), rules=rules)]))
    return found


@pytest.mark.parametrize("rules", ["grid", "three", "none"])
def test_a_regular_table_is_not_in_doubt(rules):
    assert doubt([*ROWS, ["Fallow:", "", ""], ["Low", "", "2.0"], *MORE], rules) == ""


@pytest.mark.parametrize("figures", ["4.5 6.0", "4.5\n6.0"])
def test_several_figures_in_a_cell_of_a_column_of_figures_are_in_doubt(figures):
    assert "several figures" in doubt([*ROWS, ["Low", figures, "2.0"]], "grid")


def test_a_row_that_runs_across_columns_of_white_space_is_in_doubt():
    rows = [*ROWS, ["Low", "left fallow for the whole year", ""], *MORE]
    assert "do not fit" in doubt(rows, "three")


def test_figures_with_no_header_over_them_are_in_doubt():
    assert "headers" in doubt([["Field", "Sown", ""], *ROWS[1:], *MORE], "none")


def test_scattered_labels_such_as_those_of_a_map_are_in_doubt():
    rows = [[str(n) if n in (row, (row + 1) % 6) else "" for n in range(6)] for row in range(6)]
    assert "scattered" in doubt(rows, "none")


def test_words_that_no_row_takes_are_in_doubt():
    rows = [["Field", "Crop"], ["Top", "Oats."], ["", "Then rye."], ["Mill", "Flax."]]
    [found] = doubts(pdf([drawn_table(rows, [90, 90], rules="three", padding=6)]))
    assert "above or below" in found
