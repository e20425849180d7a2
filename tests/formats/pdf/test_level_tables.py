"""Tables that have level rules alone, or none."""

import pytest

from app.document.blocks import Kind
from tests.formats import results
from tests.formats.pdf.reading import PROSE, doubts, read, tables, texts
from tests.formats.samples.pdf import paragraph, pdf, rule, text
from tests.formats.samples.pdf_tables import drawn_table, unwrapped

WIDTHS = [70, 160, 130, 50]
ENGLISH = [
    ["Fruit", "Sold as", "Kept", "Days"],
    [
        "Quince",
        "Paste that is cut into squares\nand wrapped in paper",
        "In a cool larder, well\napart",
        "90",
    ],
    ["Fig", "Jam", "In jars", "300"],
    [
        "Medlar",
        "Jelly, once the frost has made\nthe flesh soft and has turned\nit brown",
        "On straw",
        "21",
    ],
]
CHINESE = [
    ["水果", "出售形式", "存放", "天数"],
    ["山楂", "切成薄片晒干之后装入纸袋\n按斤出售", "放在阴凉通风的地方\n避免受潮", "90"],
    ["柿子", "柿饼", "装坛", "300"],
    ["枇杷", "去皮去核以后加冰糖慢火熬\n制成膏再分装到玻璃瓶里面\n密封", "冷藏", "21"],
]
SCORES = [["Oak", "41.5", "12", "hard"], ["Ash", "38.0", "9", "pale"], ["Elm", "27.5", "4", "rare"]]


def three_rules(top, middle, bottom, right):
    return [rule(72, y, right, y) for y in (top, middle, bottom)]


@pytest.mark.parametrize("rows", [ENGLISH, CHINESE])
@pytest.mark.parametrize("stand", ["top", "middle", "bottom"])
@pytest.mark.parametrize(("rules", "padding"), [("three", 0), ("three", 4), ("level", 3)])
def test_wrapped_cells_stay_in_their_row_wherever_its_label_stands(rows, stand, rules, padding):
    drawn = drawn_table(rows, WIDTHS, y=170, rules=rules, stand=stand, padding=padding)
    data = pdf([paragraph(PROSE), drawn, paragraph(PROSE, y=330)])
    assert tables(data) == [unwrapped(rows)]
    assert texts(data, Kind.PARAGRAPH) == [PROSE.strip()] * 2
    assert doubts(data) == [""]


@pytest.mark.parametrize("rows", [ENGLISH, CHINESE])
@pytest.mark.parametrize("stand", ["top", "middle", "bottom"])
@pytest.mark.parametrize(("rules", "padding"), [("three", 0), ("three", 3), ("level", 3)])
def test_wrapped_cells_that_are_drawn_line_by_line_stay_in_their_row(rows, stand, rules, padding):
    drawn = drawn_table(rows, WIDTHS, rules=rules, stand=stand, padding=padding, by_line=True)
    assert tables(pdf([drawn])) == [unwrapped(rows)]


@pytest.mark.parametrize("by_line", [True, False])
def test_rows_under_a_label_that_is_not_repeated_stay_apart(by_line):
    rows = [["Tree", "Part", "Use"], ["Oak", "Bark", "Tanning"], ["", "Wood", "Barrels"]]
    rows += [["Ash", "Wood", "Oars"], ["", "Keys", "Pickles"]]
    data = pdf([drawn_table(rows, [70] * 3, rules="three", padding=0, by_line=by_line)])
    assert [row[1:] for row in tables(data)[0]] == [row[1:] for row in rows]
    assert results.merged(results.tables(read(data))[0]) == {}


def test_a_label_centred_on_several_rows_names_each_of_them():
    page = [*three_rules(100, 116, 190, 300), text("Tree", 76, 111)]
    page += [text("Part", 150, 111), text("Price", 240, 111)]
    for label, top, parts in (("Oak", 128, ["Bark", "Wood"]), ("Ash", 156, ["Keys", "Sap", "Bud"])):
        page += [text(label, 76, top + 7 * (len(parts) - 1))]
        for n, part in enumerate(parts):
            page += [text(part, 150, top + 14 * n), text("3.5", 240, top + 14 * n)]
    assert results.merged(results.tables(read(pdf(page)))[0]) == {"Oak": (2, 1), "Ash": (3, 1)}


@pytest.mark.parametrize("widths", [[40, 54, 57, 52], [29, 51.5, 54.5, 52]])
def test_each_heading_of_narrow_columns_stays_over_its_own(widths):
    rows = [["Tree", "Mean girth", "Years dried", "Main trait"], *SCORES]
    assert tables(pdf([drawn_table(rows, widths, rules="three")])) == [rows]


def test_columns_that_are_all_narrow_are_told_apart_by_lining_up():
    rows = [["树种", "胸径", "年数"], ["橡树", "很粗", "十二"], ["白蜡", "较细", "二十"]]
    assert tables(pdf([drawn_table(rows, [26] * 3, rules="three")])) == [rows]


@pytest.mark.parametrize("stand", ["top", "middle", "bottom"])
def test_a_wrapped_heading_is_one_heading(stand):
    rows = [["Tree", "Mean\ngirth", "Years", "Main\ntrait"], *SCORES]
    data = pdf([drawn_table(rows, [50] * 4, rules="three", stand=stand)])
    assert tables(data) == [unwrapped(rows)]


def test_a_header_of_two_rows_names_each_column_by_its_group():
    page = [*three_rules(100, 133, 192, 352), text("Tree", 76, 120), text("Measured", 185, 111)]
    page += [rule(146, 115, 270, 115), text("Trait", 286, 120)]
    page += [text("Girth", 146, 127), text("Years", 216, 127)]
    data = pdf([*page, drawn_table(SCORES, [70] * 4, y=134, rules="none")])
    assert tables(data) == [[["Tree", "Measured / Girth", "Measured / Years", "Trait"], *SCORES]]


def test_two_tables_of_one_width_keep_the_sentence_between_them():
    rows = [["Tree", "Girth", "Years", "Trait"], *SCORES]
    page = [drawn_table(rows, [70] * 4, y=y, rules="three") for y in (100, 200)]
    data = pdf([page[0], text("The next year gave the same.", y=191), page[1]])
    assert tables(data) == [rows, rows]
    assert texts(data, Kind.PARAGRAPH) == ["The next year gave the same."]


def test_two_columns_of_prose_between_rules_are_no_table():
    columns = [paragraph(PROSE, x, 112, width=210) for x in (72, 310)]
    data = pdf([rule(72, 100, 530, 100), *columns, rule(72, 212, 530, 212)])
    assert tables(data) == []


def test_a_wide_space_in_a_justified_cell_parts_no_columns():
    page = [*three_rules(100, 116, 175, 330), text("Tree", 76, 111), text("Use", 130, 111)]
    page += [text("Price", 280, 111), text("Oak", 76, 128), text("Barrels", 130, 128)]
    page += [text("and", 190, 128), text("beams", 232, 128), text("for barns", 130, 141)]
    page += [
        text("41", 280, 128),
        drawn_table([["Ash", "Oars", "38"]], [54, 150, 50], y=146, rules="none"),
    ]
    assert tables(pdf(page))[0][1] == ["Oak", "Barrels and beams for barns", "41"]


def test_ticks_are_cells_and_not_bullets():
    rows = [["Tree", "Oars", "Beams", "Fuel"], ["Ash", "•", "•", "•"], ["Elm", "", "•", ""]]
    assert tables(pdf([drawn_table(rows, [50] * 4, rules="three")])) == [rows]


def test_an_underlined_cell_wraps_like_any_other():
    rows = [
        ["Deed", "Title"],
        ["4.1", "Lease of the upper orchard\nand of its well"],
        ["4.2", "Sale"],
    ]
    page = [drawn_table(rows, [60, 160], rules="three"), rule(136, 133.5, 255, 133.5)]
    assert tables(pdf(page)) == [unwrapped(rows)]


def test_a_year_that_stands_left_of_its_short_amounts_is_not_over_the_labels():
    page = [text("2024", 300, 100), text("2023", 400, 100)]
    for y, label in ((114, "Hives"), (128, "Swarms")):
        page += [text(label, y=y), text("12", 335, y), text("1,400", 410, y)]
    assert tables(pdf(page))[0][0] == ["", "2024", "2023"]


def test_a_unit_under_the_years_is_said_of_every_column():
    page = [text(str(2022 + n), 300 + 70 * n, 100) for n in range(3)]
    page += [text("(in thousands)", 350, 113)]
    for y, label in ((127, "Honey"), (141, "Wax")):
        page += [text(label, y=y), *(text("1,400", 300 + 70 * n, y) for n in range(3))]
    assert tables(pdf(page))[0][0][1:] == [f"(in thousands) / {2022 + n}" for n in range(3)]


def test_a_wall_after_the_labels_alone_leaves_the_other_columns_apart():
    rows = [["Tree", "Girth", "Years", "Trait"], *SCORES]
    rows = [[label, trait, *figures] for label, *figures, trait in rows]
    page = [drawn_table(rows, [70] * 4, rules="three"), rule(142, 100, 142, 176)]
    assert tables(pdf(page)) == [rows]


def test_rows_of_words_between_walls_need_no_rules_of_their_own():
    rows = [["Tree", "Use"], ["Oak", "Barrels"], ["Ash", "Oars"], ["Elm", "Pipes"]]
    page = [drawn_table(rows, [70] * 2, rules="three")]
    assert tables(pdf([*page, *(rule(x, 100, x, 176) for x in (72, 142, 212))])) == [rows]


def test_the_first_row_of_an_unruled_table_may_wrap_too():
    rows = [
        ["Deed 1", "Lease of the upper orchard\nand of its well"],
        ["Deed 2", "Sale"],
        ["Deed 3", "Gift"],
    ]
    assert tables(pdf([drawn_table(rows, [60, 160], rules="none")])) == [unwrapped(rows)]


def test_a_double_rule_under_the_header_does_not_end_the_table():
    page = [drawn_table(ENGLISH, WIDTHS, rules="three", stand="middle"), rule(72, 117, 482, 117)]
    assert tables(pdf(page)) == [unwrapped(ENGLISH)]


def test_blocks_of_prose_side_by_side_between_three_rules_are_no_table():
    blocks = [paragraph(PROSE[:170], x, y, width=210) for y in (112, 172) for x in (72, 310)]
    assert tables(pdf([*three_rules(100, 160, 220, 530), *blocks])) == []


def test_numbered_steps_between_rules_are_a_list():
    steps = [["1.", "Prune in winter."], ["2.", "Graft in spring."], ["3.", "Pick in autumn."]]
    assert tables(pdf([drawn_table(steps, [30, 200], rules="level")])) == []


def test_the_gridlines_of_a_chart_are_no_table():
    page = [drawn_table([[""] * 6] * 6, [50] * 6), text("Rain", 130, 151), text("Sun", 280, 189)]
    assert tables(pdf(page)) == []


@pytest.mark.parametrize("gap", [3.3, 4.2])
def test_headings_that_are_all_hardly_more_than_a_space_apart_keep_their_columns(gap):
    rows = [["Tree kind", "Mean girth", "Years dried"], ["Oak", "41", "12"], ["Ash", "38", "9"]]
    widths = [41.7 + gap, 47.8 + gap, 60]  # those of the headings in Helvetica
    assert tables(pdf([drawn_table(rows, widths, rules="three")])) == [rows]
