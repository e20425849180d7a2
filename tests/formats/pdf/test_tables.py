import pytest

from app.document.blocks import Kind
from tests.formats import results
from tests.formats.pdf.reading import PROSE, read, tables, texts
from tests.formats.samples.pdf import box, lines, paragraph, pdf, rule, table, text

PARTS = [
    ["Part", "Stock", "Bay"],
    ["Seal", "12", "North"],
    ["Valve", "", "East"],
    ["Belt", "7", "West"],
]


def amounts(y, label, *values, x=72):
    """A row of a statement, whose amounts end at fixed places."""
    ends = zip((400, 500), values, strict=False)
    return text(label, x, y) + "".join(text(v, end - 5.3 * len(v), y) for end, v in ends)


def laid(data):
    [found] = results.tables(read(data))
    return found


def merged_down(words, x, y, rows):
    return box(x, y, 120, 20 * rows) + (text(words, x + 4, y + 10 * rows + 3) if words else "")


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_is_rows_between_its_paragraphs(ruled):
    data = pdf([paragraph(PROSE), table(PARTS, y=170, ruled=ruled), paragraph(PROSE, y=280)])
    assert tables(data) == [PARTS]
    assert [b.kind for b in read(data).blocks] == [Kind.PARAGRAPH, Kind.TABLE, Kind.PARAGRAPH]
    assert read(data).coverage.counts["tables"] == 1


def test_wrapped_and_merged_cells_are_read_once():
    rows = [["品名", "说明", "数量"], ["密封件", "每年更换\n一次", "12"], ["合计", None, "12"]]
    assert tables(pdf([table(rows, height=32)])) == [
        [["品名", "说明", "数量"], ["密封件", "每年更换一次", "12"], ["合计", "", "12"]]
    ]


def test_a_rule_parts_cells_whose_text_nearly_touches():
    rows = [["MMMMM", "WWWW"], ["MMMMM", "NNNN"]]
    assert tables(pdf([table(rows, width=44)])) == [rows]


def test_stacks_of_amounts_between_column_rules_are_rows():
    page = [box(72, 100, 240, 20), box(72, 120, 240, 50), rule(192, 100, 192, 170)]
    page += [text("Part", 76, 113), text("Stock", 196, 113)]
    page += [lines(["Seal", "Valve"], 76, 135), lines(["12", "7"], 196, 135)]
    assert tables(pdf(page)) == [[["Part", "Stock"], ["Seal", "12"], ["Valve", "7"]]]


def test_a_statement_keeps_stacked_headers_signs_groups_and_wrapped_labels():
    page = [text("Year ended 31 March", 385, 100), rule(350, 103, 500, 103)]
    page += [amounts(116, "", "2024", "2023"), text("Assets:", y=130)]
    page += [amounts(143, "Cash"), text("$", 350, 143), amounts(143, "", "1,200")]
    page += [text("$", 450, 143), text("950", 484, 143)]
    page += [
        text("Trade receivables, net of", y=156),
        amounts(169, "allowances", "(35)", "—", x=80),
    ]
    page += [amounts(182, "Total", "1,165", "950")]
    assert tables(pdf(page)) == [
        [
            ["", "Year ended 31 March / 2024", "Year ended 31 March / 2023"],
            ["Assets:", "", ""],
            ["Cash", "$ 1,200", "$ 950"],
            ["Trade receivables, net of allowances", "(35)", "—"],
            ["Total", "1,165", "950"],
        ]
    ]


def test_dot_leaders_are_no_part_of_a_label():
    rows = [("Sales", "9,100", "8,400"), ("Costs", "7,000", "6,900"), ("Profit", "2,100", "1,500")]
    page = [amounts(100 + 13 * n, a + " ." * 20, b, c) for n, (a, b, c) in enumerate(rows)]
    assert tables(pdf(page)) == [[list(row) for row in rows]]


def test_a_wrapped_cell_of_an_unruled_table_stays_in_its_row():
    rows = [
        ["Code", "Meaning", "Level"],
        ["E1", "The seal leaks\nat the shaft", "2"],
        ["E2", "No power", "1"],
    ]
    [found] = tables(pdf([table(rows, height=30, ruled=False)]))
    assert found[1:] == [["E1", "The seal leaks at the shaft", "2"], ["E2", "No power", "1"]]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("header", [True, False])
def test_a_table_continued_over_pages_is_one_with_one_header(header, ruled):
    more = [["Hose", "3", "South"], ["Gauge", "9", "North"]]
    second = table(PARTS[:header] + more, y=60, ruled=ruled)
    data = pdf([paragraph(PROSE), table(PARTS, y=690, ruled=ruled)], [second])
    assert tables(data) == [PARTS + more]
    assert [row.place.page for row in read(data).blocks[1].rows] == [1, 1, 1, 1, 2, 2]


def test_a_table_under_its_own_caption_is_another_table():
    data = pdf([table(PARTS, y=690)], [text("Table 2: Spares", y=80), table(PARTS[:3])])
    assert tables(data) == [PARTS, PARTS[:3]]


def test_a_box_round_a_note_and_a_numbered_list_are_not_tables():
    items = [
        text(f"{n}.", 72, 250 + 13 * n) + text("Check it.", 110, 250 + 13 * n) for n in (1, 2, 3)
    ]
    data = pdf([box(66, 85, 470, 70), paragraph(PROSE), *items])
    assert tables(data) == []
    assert texts(data, Kind.LIST) == ["1. Check it.\n2. Check it.\n3. Check it."]


def test_a_table_with_a_header_of_its_own_is_another_table():
    other = [["Tool", "Count", "Shelf"], ["Wrench", "4", "Top"]]
    assert tables(pdf([table(PARTS, y=690)], [table(other)])) == [PARTS, other]


def test_rows_that_equal_the_first_rows_are_not_taken_for_a_header():
    data = pdf([text("Stock list"), table(PARTS, y=690)], [table(PARTS)])
    assert tables(data) == [PARTS + PARTS[1:]]


def test_a_table_inside_a_cell_is_the_text_of_that_cell():
    outer = table([["Pump", "Sizes:"], ["Valve", "One size"]], width=200, height=90)
    inner = table([["small", "large"], ["light", "heavy"]], 274, 130, width=60)
    assert tables(pdf([outer, inner])) == [
        [["Pump", "Sizes: small large light heavy"], ["Valve", "One size"]]
    ]


def test_a_header_over_several_columns_goes_in_front_of_each():
    page = [box(72, 100, 120, 40), text("Part", 76, 113)]
    page += [table([["Stock", None], ["North", "South"]], 192), table([["Seal", "12", "7"]], y=140)]
    assert tables(pdf(page)) == [[["Part", "Stock / North", "Stock / South"], ["Seal", "12", "7"]]]


def test_a_title_across_a_table_is_no_header_of_its_columns():
    rows = [["Owner", None], ["Name", "Works"], ["Town", "Leeds"]]
    data = pdf([table(rows)])
    assert tables(data) == [rows[1:]]
    assert texts(data, Kind.PARAGRAPH) == ["Owner"]
    assert laid(data).caption == "Owner"


def test_a_label_merged_down_is_in_each_of_its_rows():
    page = [table([["Store", "Part"]]), box(72, 120, 120, 40), text("North", 76, 143)]
    page += [table([["Seal"], ["Valve"]], 192, 120)]
    assert tables(pdf(page)) == [[["Store", "Part"], ["North", "Seal"], ["North", "Valve"]]]


def test_wrapped_headers_that_are_drawn_cell_by_cell_are_not_columns_of_text():
    headers = [["Component", "category"], ["Supplier", "reference"], ["Delivery", "schedule"]]
    headers += [["Storage", "location"]]
    page = [lines(header, 76 + 120 * n, 100) for n, header in enumerate(headers)]
    rows = [[name, "Acme", "weekly", "North"] for name in ("Seal", "Valve", "Hose", "Belt")]
    page += [rule(72, 119, 552, 119), table(rows, y=120, ruled=False)]
    assert tables(pdf(page)) == [[[" ".join(header) for header in headers], *rows]]


def test_headers_of_three_lines_over_amounts_are_not_columns_of_text():
    headers = [
        ["Shares bought", "under the public", "programme"],
        ["Average price", "paid for each", "single share"],
    ]
    page = [text("Period", y=126)]
    page += [lines(header, 320 + 100 * n, 100) for n, header in enumerate(headers)]
    page += [amounts(142, "March", "1,338", "79.20"), amounts(155, "April", "2,100", "81.05")]
    assert tables(pdf(page)) == [
        [
            ["Period", *map(" ".join, headers)],
            ["March", "1,338", "79.20"],
            ["April", "2,100", "81.05"],
        ]
    ]


@pytest.mark.parametrize(
    ("drawn", "cells"),
    [
        ({"$": 350, "13.7 $": 384, "(5.7)": 478}, ["$ 13.7", "$ (5.7)"]),
        ({"13.7 €": 372, "5.7 €": 478}, ["13.7 €", "5.7 €"]),
    ],
)
def test_a_sign_that_touches_the_amount_before_it_stays_with_its_own(drawn, cells):
    page = [amounts(100, "", "2024", "2023")]
    for y, label in ((114, "Swaps"), (128, "Total")):
        page += [text(label, y=y), *(text(piece, x, y) for piece, x in drawn.items())]
    assert tables(pdf(page)) == [[["", "2024", "2023"], ["Swaps", *cells], ["Total", *cells]]]


def test_rules_that_run_far_off_the_page_cut_no_text_into_cells():
    page = [paragraph(PROSE), rule(72, 80, 520, 80), rule(72, 170, 520, 170)]
    page += [rule(150, -9000, 150, 170), rule(260, -9000, 260, 170)]
    assert texts(pdf(page)) == [PROSE.strip()]


def test_an_amount_merged_over_three_rows_is_one_cell_with_its_whole_box():
    page = [table([["Item", "Grant"]]), table([["Desks"], ["Chairs"], ["Lamps"]], y=120)]
    page += [merged_down("50000", 192, 120, 3), table([["Total", "50000"]], y=180)]
    found = laid(pdf(page))
    assert [[cell.value for cell in row.cells] for row in found.rows[1:]] == [
        ["Desks", 50000],
        ["Chairs"],
        ["Lamps"],
        ["Total", 50000],
    ]
    assert results.merged(found) == {"50000": (3, 1)}
    whole = (192 / 595, 120 / 842, 312 / 595, 180 / 842)
    assert found.rows[1].cells[1].box == pytest.approx(whole, abs=0.002)
    assert found.rows[1].place.box[1::2] == pytest.approx((120 / 842, 140 / 842), abs=0.002)


def test_amounts_that_only_lack_their_rules_are_each_in_their_row():
    page = [table([["Item", "Grant"]]), table([["Desks"], ["Chairs"]], y=120)]
    page += [box(192, 120, 120, 40), text("300", 196, 133), text("450", 196, 153)]
    assert tables(pdf(page)) == [[["Item", "Grant"], ["Desks", "300"], ["Chairs", "450"]]]


def test_an_underline_does_not_cut_its_cell_in_two():
    rows = [["Part", "Note"], ["Seal", "Replace it every year\nin spring"]]
    data = pdf([table(rows, height=32), rule(197, 147, 295, 147)])
    assert tables(data) == [[["Part", "Note"], ["Seal", "Replace it every year in spring"]]]


def test_the_ruling_shows_a_second_header_row_even_of_figures():
    page = [merged_down("Pump", 72, 100, 2), table([["Load", None], ["10", "20"]], 192)]
    found = laid(pdf([*page, table([["P1", "3.5", "4.1"]], y=140)]))
    assert [column.label for column in found.columns] == ["Pump", "Load / 10", "Load / 20"]


@pytest.mark.parametrize("leftover", [0, 6])
def test_a_merged_cell_that_a_page_cuts_is_one_cell_under_one_header(leftover):
    def part(y, label, names, leftover=0):
        head = [merged_down("Store", 72, y, 2), table([["Stock", None], ["Part", "Count"]], 192, y)]
        cut = box(72, y + 40, 120, 40 + leftover) + (text(label, 76, y + 60) if label else "")
        body = table([[name, "4"] for name in names], 192, y + 40 + leftover)
        return [*head, cut, body, rule(432, y, 432, y + 80)]

    pages = part(680, "North", ["Seal", "Valve"]), part(160, "", ["Hose", "Belt"], leftover)
    found = laid(pdf(*pages))
    assert found.header_rows == 2
    assert results.merged(found) == {"Store": (2, 1), "Stock": (1, 2), "North": (4, 1)}
    assert [row.place.page for row in found.rows] == [1, 1, 1, 1, 2, 2]


def test_a_blank_at_the_top_of_a_page_is_not_merged_with_the_cell_above():
    data = pdf([table(PARTS, y=690)], [table([["Hose", "", "South"], ["Gauge", "9", "North"]])])
    assert results.merged(laid(data)) == {}


def test_a_table_goes_on_over_a_page_where_a_column_is_empty():
    more = [["Hose", "3", ""], ["Gauge", "9", ""]]
    assert tables(pdf([table(PARTS, y=690)], [table(more)])) == [PARTS + more]


def test_a_header_centred_over_unruled_columns_spans_them():
    page = [text("2024", 237, 100), text("2023", 397, 100), text("Part", y=114)]
    for y, row in ((114, ["Sold", "Kept"] * 2), (128, ["1,200"] * 4), (142, ["3,400"] * 4)):
        page += [text(cell, 196 + 80 * n, y) for n, cell in enumerate(row)]
    found = laid(pdf([*page, text("Seal", y=128), text("Belt", y=142)]))
    assert results.merged(found) == {"2024": (1, 2), "2023": (1, 2), "Part": (2, 1)}
    assert [column.label for column in found.columns][2:4] == ["2024 / Kept", "2023 / Sold"]


def test_an_unruled_table_that_opens_with_amounts_has_no_header():
    page = [amounts(100, "Sales", "9,100", "8,400"), amounts(113, "Costs", "7,000", "6,900")]
    found = laid(pdf(page))
    assert (found.header_rows, found.row_count) == (0, 2)
