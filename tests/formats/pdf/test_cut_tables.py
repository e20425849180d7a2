"""Tables that a page's end cuts."""

import pytest

from app.document.canonical import page_range, places_between
from app.document.serialiser import lay_out
from tests.formats import results
from tests.formats.pdf.reading import doubts, read, tables
from tests.formats.samples.pdf import box, pdf, table, text
from tests.formats.samples.pdf_tables import drawn_table, unwrapped

WIDTHS = [90, 170, 80]
HEAD = ["Room", "Duty", "Every"]
FIRST = ["Attic", "Sweep the floor.", "7 days"]
LAST = ["Porch", "Oil the hinges.", "30 days"]
CELLAR = ["Cellar", "Lift the grate, clear the leaves\nout of the gully and then", "14 days"]


def over_pages(*parts, rules=("grid",) * 3, **style):
    first, *others = parts
    pages = [[drawn_table(first, WIDTHS, y=660, rules=rules[0], **style)]]
    for rows, ruling in zip(others, rules[1:], strict=False):
        pages.append([drawn_table(rows, WIDTHS, y=60, rules=ruling, **style)])
    return pdf(*pages)


def pages_of(words, data):
    laid = lay_out(read(data).blocks)
    start = laid.text.index(words)
    return page_range(places_between(laid.blocks, start, start + len(words)))


@pytest.mark.parametrize("rules", [("grid",) * 2, ("level",) * 2, ("three",) * 2, ("none",) * 2])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_row_cut_in_two_is_one_row(rules, repeated):
    rest = [*[HEAD] * repeated, ["", "pour in a pail of water.", ""], LAST, FIRST, LAST]
    if rules[0] == "three" and not repeated:
        rules = "head", "foot"
    data = over_pages([HEAD, FIRST, CELLAR], rest, rules=rules)
    whole = ["Cellar", f"{CELLAR[1]}\npour in a pail of water.", "14 days"]
    assert tables(data) == [unwrapped([HEAD, FIRST, whole, LAST, FIRST, LAST])]
    assert doubts(data) == [""]


def test_each_half_of_a_cut_row_is_cited_on_its_own_page():
    data = over_pages([HEAD, FIRST, CELLAR], [["", "pour in a pail of water.", ""], LAST])
    assert pages_of("clear the leaves", data) == pages_of("14 days", data) == (1, 1)
    assert pages_of("a pail of water", data) == pages_of("Porch", data) == (2, 2)
    assert pages_of("and then pour", data) == (1, 2)


def test_several_chinese_cells_go_on_overleaf():
    head, first = ["房间", "事项", "备注"], ["阁楼", "打扫地面。", "每周"]
    cut = [
        "地窖",
        "掀开盖板并清除沟里的落叶，再用\n清水反复冲洗沟底以及两侧的排水",
        "雨季到来之前应\n当由值班人员逐",
    ]
    data = over_pages([head, first, cut], [["", "孔。", "项检查"], first])
    assert tables(data)[0][2] == unwrapped([["地窖", cut[1] + "孔。", cut[2] + "项检查"]])[0]


def test_a_row_whose_every_cell_goes_on_is_one_row():
    above = [
        ["Room", "Duty"],
        FIRST[:2],
        ["Cellar under the", "Lift the grate, clear the leaves and"],
    ]
    data = over_pages(above, [["east wing", "flush the gully."], LAST[:2]])
    assert tables(data)[0][2:] == [
        ["Cellar under the east wing", "Lift the grate, clear the leaves and flush the gully."],
        LAST[:2],
    ]


@pytest.mark.parametrize("middle", ["grid", "walls"])
def test_a_row_may_run_over_three_pages_and_end_the_table(middle):
    steps = [f"turn valve {n} and" for n in range(50)]
    parts = [["", "\n".join(steps), ""]], [["", "close the grate.", ""]]
    data = over_pages([HEAD, FIRST, CELLAR], *parts, rules=("grid", middle, "grid"))
    duty = "\n".join([CELLAR[1], *steps, "close the grate."])
    assert tables(data) == [unwrapped([HEAD, FIRST, ["Cellar", duty, "14 days"]])]
    assert pages_of("valve 7 and", data) == (2, 2)
    assert pages_of("close the grate", data) == (3, 3)


@pytest.mark.parametrize(
    ("last", "following"),
    [
        (CELLAR, ["Porch", "oil the hinges.", "30 days"]),
        (CELLAR, ["", "Oil the hinges.", "30 days"]),
        (FIRST, ["", "Dust the beams.", "9 days"]),
        (["Attic", "Sweep", ""], ["", "Dust", ""]),
        (["Attic", "12", "7"], ["", "15", ""]),
        (CELLAR, ["Outbuildings", "", ""]),
        (["Cellar", "Lift the grate.\nClear the gully.", "7 days"], ["Porch", "Oil it.", ""]),
    ],
)
def test_two_whole_rows_are_not_fused_at_a_page_end(last, following):
    rows = [HEAD, LAST, last, following, LAST]
    assert tables(over_pages(rows[:3], rows[3:])) == [unwrapped(rows)]


def test_rows_that_may_be_one_or_two_put_the_table_in_doubt():
    rows = [["Room", "Duty"], FIRST[:2], ["Cellar", "Lift the grate.\nClear the gully."]]
    data = over_pages(rows, [["", "Flush it well."], LAST[:2]])
    assert doubts(data) == ["The rows on both sides of the end of page 1 may be one row or two."]


def test_a_merged_label_that_is_printed_only_overleaf_names_the_rows_before_too():
    first = [table([["Wing", "Room"], ["West", "Hall"]], y=680), box(72, 720, 120, 40)]
    first += [table([["Attic"], ["Loft"]], 192, 720)]
    second = [box(72, 60, 120, 40), text("East", 76, 73), table([["Porch"], ["Shed"]], 192, 60)]
    [found] = results.tables(read(pdf(first, second)))
    assert results.merged(found) == {"East": (4, 1)}
    assert pages_of("East", pdf(first, second)) == (2, 2)


@pytest.mark.parametrize("rules", [("grid", "grid"), ("head", "foot"), ("none", "none")])
@pytest.mark.parametrize("empty", [1, 2])
def test_a_column_that_is_empty_all_down_a_page_stays_a_column(rules, empty):
    above = [["Room", "Lamps", "Doors"], ["Attic", "2", "1"], ["Hall", "6", "3"]]
    below = [[name, *("" if n == empty else "4" for n in (1, 2))] for name in ("Shed", "Loft")]
    assert tables(over_pages(above, below, rules=rules)) == [above + below]


def test_a_table_goes_on_where_its_next_row_was_too_tall_to_fit():
    tall = ["Cellar", "\n".join(["Lift the grate."] * 20), "14 days"]
    data = pdf([drawn_table([HEAD, FIRST], WIDTHS, y=480)], [drawn_table([tall], WIDTHS, y=60)])
    assert tables(data) == [unwrapped([HEAD, FIRST, tall])]


def test_a_cell_that_ends_above_the_foot_of_its_row_was_not_cut():
    last = ["Cellar", "Lift the grate.\nClear the gully.", "Spring\nSummer\nAutumn\nWinter"]
    rows = [HEAD, last, ["", "Flush it well.", ""], LAST]
    assert tables(over_pages(rows[:2], rows[2:])) == [unwrapped(rows)]


def test_a_much_narrower_table_overleaf_is_another_table():
    other = [["Key", "Holder", "Copies"], ["Gate", "Warden", "Two"]]
    data = pdf([drawn_table([HEAD, FIRST], WIDTHS, y=690)], [drawn_table(other, [50] * 3, y=60)])
    assert tables(data) == [[HEAD, FIRST], other]


def test_parts_that_are_ruled_differently_are_joined_column_by_column():
    spaced = [[row[0], "", *row[1:]] for row in (HEAD, FIRST)]
    first = drawn_table(spaced, [70, 10, 170, 90], y=690)
    assert tables(pdf([first], [drawn_table([HEAD, LAST], WIDTHS, y=60)])) == [[HEAD, FIRST, LAST]]


@pytest.mark.parametrize(
    ("start", "rest"),
    [("Lift the grate.", " Clear the gully."), ("掀开盖板之后再把", "沟里的落叶清走。")],
)
def test_a_row_with_one_line_before_the_cut_is_one_row(start, rest):
    data = over_pages([HEAD, FIRST, ["Cellar", start, "14 days"]], [["", rest.strip(), ""], LAST])
    assert tables(data) == [[HEAD, FIRST, ["Cellar", start + rest, "14 days"], LAST]]
