"""Tables that are printed up or down the page."""

import pytest

from app.document.blocks import Kind
from tests.formats import results
from tests.formats.pdf.reading import PROSE, read, tables, texts
from tests.formats.samples.pdf import paragraph, pdf, table, text
from tests.formats.samples.pdf_tables import drawn_table, sideways

ROWS = [["Kiln", "Load", "Glaze"], ["Old", "40 pots", "Salt"], ["New", "65 pots", "Tin"]]
MANY = [[f"Kiln {n}", f"{n + 30} pots", "Wood ash"] for n in range(40)]


def turned_table(rows, angle, rules="grid", caption=""):
    drawn = drawn_table(rows, [110] * 3, y=100, rules=rules, padding=2)
    return sideways([text(caption, y=90) if caption else "", drawn], angle)


@pytest.mark.parametrize("angle", [90, 270])
@pytest.mark.parametrize("rules", ["grid", "three", "none"])
@pytest.mark.parametrize("rows", [ROWS, ROWS + MANY[:18]], ids=["among prose", "most of the page"])
def test_a_sideways_table_is_read_as_on_turning_the_page(angle, rules, rows):
    page = [paragraph(PROSE), turned_table(rows, angle, rules, "Table 3: Firings")]
    data = pdf([*page, text("The kilns cooled for a week.", y=780)])
    assert tables(data) == [rows]
    assert texts(data)[:2] == [PROSE.strip(), "Table 3: Firings"]
    assert texts(data)[3:] == ["The kilns cooled for a week."]


@pytest.mark.parametrize(
    ("angle", "walls"), [(90, (160, 660, 177, 770)), (270, (423, 354, 440, 464))]
)
def test_a_sideways_cell_has_its_box_on_the_page_as_it_is_shown(angle, walls):
    [found] = results.tables(read(pdf([paragraph(PROSE), turned_table(ROWS, angle)])))
    left, top, right, bottom = walls
    box = left / 595, top / 842, right / 595, bottom / 842
    assert found.rows[0].cells[0].box == pytest.approx(box, abs=0.002)


@pytest.mark.parametrize("rules", ["grid", "three"])
def test_a_sideways_table_goes_on_over_pages_under_upright_running_heads(rules):
    parts = [[ROWS[0], *MANY[:20]], [ROWS[0], *MANY[20:]], ROWS]
    pages = [
        [text("Pottery yearbook", y=40), turned_table(rows, 90, rules), text(str(n), 300, 815)]
        for n, rows in enumerate(parts, 1)
    ]
    assert tables(pdf(*pages)) == [[ROWS[0], *MANY, *ROWS[1:]]]
    assert texts(pdf(*pages), Kind.PARAGRAPH) == []


def test_headers_that_alone_are_turned_leave_the_table_upright():
    page = [paragraph(PROSE, y=300), table([["", "", ""]], height=50), table(ROWS[1:], y=150)]
    page += [text(name, 90 + 120 * n, 145, angle=90) for n, name in enumerate(ROWS[0])]
    assert tables(pdf(page)) == [ROWS]
