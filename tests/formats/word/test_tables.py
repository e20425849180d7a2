import pytest

from tests.formats.results import kinds, merged, read, tables, texts
from tests.formats.samples import containers, office
from tests.formats.samples.word import (
    cell,
    control,
    docx,
    drawing,
    level,
    list_definition,
    numbered,
    p,
    picture,
    ps,
    row,
    run,
    style,
    table,
)

WIDE, TOP, BELOW = '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
REPEATS = "<w:tblHeader/>"
PRICES = table(["Item", "Price"], ["Pump", "5"])


def lines(*rows):
    (block,) = texts(read("a.docx", docx(table(*rows))))
    return block.split("\n")


def found(body, **parts):
    return tables(read("a.docx", docx(body, styles=style("C", "caption"), **parts)))


def caption(text):
    return p(text, style="C")


def test_text_merged_across_columns_appears_once():
    assert lines([cell("A", WIDE), "B"], ["1", "2", "3"]) == ["| A |  | B |", "| 1 | 2 | 3 |"]


def test_the_old_way_of_merging_across_gives_the_same():
    merged = [cell("A", '<w:hMerge w:val="restart"/>'), cell("A", "<w:hMerge/>")]
    assert lines(merged, ["1", "1"]) == ["| A |  |", "| 1 | 1 |"]


def test_a_label_merged_down_is_in_each_row_but_long_text_is_not():
    assert lines([cell("A", TOP), "1"], [cell("", BELOW), "2"]) == ["| A | 1 |", "| A | 2 |"]
    assert lines([cell("long " * 20, TOP), "1"], [cell("", BELOW), "2"])[1] == "|  | 2 |"


def test_text_merged_both_ways_appears_once():
    rows = [cell("A", WIDE + TOP), "1"], [cell("", WIDE + BELOW), "2"], ["x", "y", "3"]
    assert lines(*rows) == ["| A |  | 1 |", "|  |  | 2 |", "| x | y | 3 |"]


def test_ragged_rows_keep_their_columns():
    late = row("c", properties='<w:gridBefore w:val="2"/>')
    assert lines(["A", "B", "C"], late, ["a"]) == ["| A | B | C |", "|  |  | c |", "| a |  |  |"]


def test_a_span_adds_no_column_that_no_cell_starts_in():
    assert lines([cell("A", '<w:gridSpan w:val="999999999"/>'), "B"]) == ["| A | B |"]


def test_a_nested_table_stays_in_its_cell():
    inner = p("Sizes") + table(["S", "1"], ["M", "2"])
    assert lines(["Shirt", inner]) == ["| Shirt | Sizes S / 1; M / 2 |"]


def test_rows_and_cells_inside_content_controls_are_read():
    assert lines(control(row("A", control(cell("B"))))) == ["| A | B |"]


def test_deleted_and_empty_rows_are_left_out():
    assert lines(["A", "B"], row("x", "y", properties="<w:del/>"), ["", ""]) == ["| A | B |"]


def test_a_table_of_one_cell_is_a_frame_around_its_paragraphs():
    assert texts(read("a.docx", docx(table([ps("One", "Two")])))) == ["One", "Two"]


def test_a_picture_in_a_cell_follows_the_table():
    body = table(["A", p(run("B") + picture("i"))])
    data = docx(body, related={"i": ("image", "a.png", containers.picture())})
    assert kinds(read("a.docx", data)) == ["table", "figure"]


def test_an_amount_merged_over_three_rows_is_one_cell():
    rows = ["Item", "Cost"], ["a", cell("50000", TOP)], *([x, cell("", BELOW)] for x in "bc")
    assert lines(*rows)[1:] == ["| a | 50000 |", "| b |  |", "| c |  |"]
    assert merged(found(table(*rows))[0]) == {"50000": (3, 1)}


def test_a_cell_merged_both_ways_in_the_old_way_leaves_its_neighbour_alone():
    first, more = '<w:hMerge w:val="restart"/>', "<w:hMerge/>"
    upper = ["a", cell("9", first + TOP), cell("", more + TOP)]
    lower = ["b", cell("", first + BELOW), cell("", more + BELOW)]
    assert merged(found(table(["x", "y", "z"], upper, lower))[0]) == {"9": (2, 2)}


def test_a_merged_serial_number_counts_once():
    serial = p("", numbered(1))
    rows = [cell(serial, TOP), "a"], [cell(serial, BELOW), "b"], [serial, "c"]
    (one,) = found(table(["No.", "Item"], *rows), numbering=list_definition(1, level("%1")))
    assert [c.text for r in one.rows[1:] for c in r.cells] == ["1", "a", "b", "2", "c"]


@pytest.mark.parametrize(
    ("settings", "header_rows"),
    [
        ((REPEATS, REPEATS, ""), 2),
        ((REPEATS, '<w:tblHeader w:val="0"/>', ""), 1),
        (("", REPEATS, ""), 1),
        ((REPEATS, REPEATS, REPEATS), 1),
    ],
)
def test_the_opening_rows_that_repeat_are_the_header_unless_all_do(settings, header_rows):
    rows = (row("a", "b", properties=one) for one in settings)
    assert found(table(*rows))[0].header_rows == header_rows


@pytest.mark.parametrize(
    ("look", "header_rows"),
    [('w:firstRow="1"', 1), ('w:val="04A0"', 1), ('w:firstRow="0"', 0), ('w:val="x"', 0)],
)
def test_a_first_row_of_figures_is_a_header_only_if_the_file_says_so(look, header_rows):
    body = table(["Size", "10"], ["Price", "25"], properties=f"<w:tblLook {look}/>")
    assert found(body)[0].header_rows == header_rows


def test_a_title_row_becomes_the_caption_and_gives_the_unit():
    top = row(cell("Costs (万元)", WIDE), properties=REPEATS)
    (one,) = found(table(top, row("Item", "Cost", properties=REPEATS), ["Pump", "5"]))
    assert (one.caption, one.unit, one.header) == ("Costs (万元)", "万元", "| Item | Cost |")


@pytest.mark.parametrize(
    ("body", "captions"),
    [
        (caption("Prices.") + PRICES, ["Prices."]),
        (PRICES + caption("Prices."), ["Prices."]),
        (caption("Prices.") + p("单位：万元") + PRICES, ["Prices."]),
        (caption("A.") + PRICES + caption("B.") + PRICES, ["A.", "B."]),
        (PRICES + caption("A.") + PRICES + caption("B."), ["A.", "B."]),
        (PRICES + caption("Figure 1. A pump."), [""]),
        (p("Prices", numbered(1)) + PRICES, ["表1 Prices"]),
    ],
    ids=["above", "below", "unit", "all above", "all below", "a figure's", "automatic number"],
)
def test_a_table_takes_the_caption_beside_it(body, captions):
    tables = found(body, numbering=list_definition(1, level("表%1")))
    assert [one.caption for one in tables] == captions


def test_a_charts_caption_is_not_given_to_the_next_chart():
    related = {"c": ("chart", "c.xml", office.chart("Sales", ["East"], {"Q1": [5]}))}
    chart = p(drawing('<c:chart r:id="c"/>'))
    body = chart + caption("In 2022") + chart + caption("In 2023")
    captions = [one.caption for one in found(body, related=related)]
    assert captions == ["In 2022 · Sales", "In 2023 · Sales"]
