"""Text that is too long for its cell."""

import pytest

from tests.formats.pdf.reading import doubts, tables, texts
from tests.formats.samples.pdf import pdf, table, text

HEAD = ["Boat", "Owner", "Berth"]
OWNER = "Western Estuary Rowing and Sailing Club"
CHINESE_OWNER = "西河口赛艇与帆船运动俱乐部青年分会"


@pytest.mark.parametrize("beside", ["Quay", "12", ""])
@pytest.mark.parametrize("owner", [OWNER, CHINESE_OWNER])
def test_text_that_runs_over_the_next_cell_stays_in_its_own(owner, beside):
    rows = [[f"B{n}", owner[:n].strip(), beside] for n in range(7, len(owner))]
    data = pdf([table([HEAD, ["Tern", "Ames", "Slip"], *rows], width=90)])
    assert tables(data)[0][2:] == rows
    assert doubts(data) == [""]


def test_text_that_runs_out_of_the_table_stays_in_the_last_cell():
    rows = [["Boat", "Owner"], ["Tern", "Ames"], ["Gull", OWNER]]
    data = pdf([table(rows, width=70)])
    assert tables(data) == [rows]
    assert len(texts(data)) == 1


def test_an_amount_that_runs_out_to_the_left_stays_in_the_column_that_it_ends_in():
    page = [table([["Boat", "Crew", ""], ["Tern", "4", ""], ["Gull", "2", ""]], width=50)]
    for y, amount in ((113, "2024"), (133, "950"), (153, "123456789012")):
        page += [text(amount, 218 - 5.56 * len(amount), y)]
    assert tables(pdf(page))[0][2] == ["Gull", "2", "123456789012"]


def test_text_across_a_wall_that_lines_up_with_neither_cell_is_in_doubt():
    page = [
        table([HEAD, ["Tern", "Ames", "Slip"], ["Gull", "", ""]]),
        text("laid up ashore", 285, 153),
    ]
    [doubt] = doubts(pdf(page))
    assert "across the wall" in doubt
