import pytest
from PIL import Image

from app.document.blocks import Kind
from app.document.canonical import page_range, places_between
from app.document.serialiser import lay_out
from app.document.spans import Span
from app.formats.pdf.layout.lists import list_item
from app.formats.pdf.markers import is_item
from tests.formats.pdf.reading import PROSE, read, tables, texts
from tests.formats.results import items
from tests.formats.samples.pdf import image, lines, paragraph, pdf, table, text, wrap

LEFT = "The left column tells how the pump is started and which valves are opened first. " * 3
RIGHT = "The right column tells how the pump is stopped and which valves are shut last. " * 3


def test_a_paragraph_has_one_span_a_line_with_its_page_and_box():
    [block] = read(pdf([paragraph(PROSE)])).blocks
    assert [span.text.strip() for span in block.spans] == wrap(PROSE)
    assert {span.place.page for span in block.spans} == {1}
    tops = [span.place.box[1] for span in block.spans]
    assert tops == sorted(set(tops))


def test_a_hyphen_at_a_line_end_is_mended_on_the_page():
    page = [lines(["The pump and all of its valves need routine mainte-", "nance every year."])]
    assert texts(pdf(page)) == [
        "The pump and all of its valves need routine maintenance every year."
    ]


@pytest.mark.parametrize("overleaf", [False, True])
def test_a_code_that_is_cut_at_its_hyphen_is_one_word(overleaf):
    first, second = [paragraph(PROSE), text("Order part AB-", y=200)], text("1234 now.", y=213)
    pages = [first, [second]] if overleaf else [[*first, second]]
    assert texts(pdf(*pages))[-1] == "Order part AB-1234 now."


def test_a_gap_an_indent_or_a_short_line_ends_a_paragraph():
    first, second = wrap(PROSE)[:2]
    page = [lines([first, second + "."], y=100), text(first, 92, 126), text("Short end.", y=139)]
    page += [lines([first, second + "."], y=152), lines([first, "Done."], y=190)]
    assert [len(block.spans) for block in read(pdf(page)).blocks] == [2, 2, 2, 2]


@pytest.mark.parametrize(
    ("words", "fact"),
    [
        (PROSE + "The seal is replaced when the pump has run for " * 2 + "900 hours.", "900 hours"),
        ("操作人员每班检查密封件并记录压力读数，" * 7 + "保修期为三年。", "三年"),
    ],
)
def test_a_paragraph_over_a_page_break_is_one_block_and_a_quote_finds_its_page(words, fact):
    *first, last = wrap(words)
    data = pdf(
        [lines(first, y=700), text("1 A footnote.", y=790, size=7), text("1", 300, 820)],
        [text(last), text("2", 300, 820)],
    )
    laid = lay_out(read(data).blocks)
    assert laid.text == f"{words}\n\n1 A footnote.\n"
    at = laid.text.index(fact)
    assert page_range(places_between(laid.blocks, 0, len(words))) == (1, 2)
    assert page_range(places_between(laid.blocks, at, at + len(fact))) == (2, 2)


def test_a_finished_paragraph_does_not_join_the_next_page():
    assert len(texts(pdf([paragraph(PROSE, y=700)], [paragraph(LEFT)]))) == 2


def test_a_paragraph_goes_on_past_a_figure():
    first, *rest = wrap(PROSE)
    page = [text(first), image(Image.new("RGB", (9, 9)), y=120), lines(rest, y=300)]
    assert texts(pdf(page))[0] == PROSE.strip()


def test_columns_are_read_down_between_what_spans_them():
    page = [paragraph(PROSE), paragraph(LEFT, 72, 180, width=210)]
    page += [paragraph(RIGHT, 310, 180, width=210), paragraph("End. " + PROSE, y=300)]
    assert texts(pdf(page)) == [words.strip() for words in (PROSE, LEFT, RIGHT, "End. " + PROSE)]


def test_columns_that_are_drawn_line_by_line_across_are_still_read_down():
    pairs = zip(wrap(LEFT, 210), wrap(RIGHT, 210), strict=True)
    page = [
        text(a, 72, 100 + 13 * n) + text(b, 310, 100 + 13 * n) for n, (a, b) in enumerate(pairs)
    ]
    assert texts(pdf(page)) == [LEFT.strip(), RIGHT.strip()]


def test_three_columns_drawn_backwards_are_read_from_the_left():
    columns = [(400, PROSE), (230, RIGHT), (60, LEFT)]
    data = pdf([paragraph(words, x, width=140) for x, words in columns])
    assert texts(data) == [LEFT.strip(), RIGHT.strip(), PROSE.strip()]
    assert tables(data) == []


def test_a_paragraph_runs_from_one_column_into_the_next():
    printed = wrap(PROSE, 210)
    assert texts(pdf([lines(printed[:5]), lines(printed[5:], 310)])) == [PROSE.strip()]


def test_a_list_keeps_its_numbers_nesting_and_wrapped_lines():
    long = wrap(PROSE)[0]
    page = [text("1. Open the valve."), text("•", 90, 113), text(long, 102, 113)]
    page += [text("slowly.", 102, 126), text("2. Start the pump.", y=139)]
    assert texts(pdf(page), Kind.LIST) == [
        f"1. Open the valve.\n   - {long} slowly.\n2. Start the pump."
    ]


def test_items_that_are_indented_alike_nest_by_their_markers():
    printed = ["1. Pumps.", "(a) Seals.", "(b) Shafts.", "2. Valves."]
    assert items(read(pdf([lines(printed)]))) == [
        (1, "1.", "Pumps."),
        (2, "(a)", "Seals."),
        (2, "(b)", "Shafts."),
        (1, "2.", "Valves."),
    ]


def test_a_list_that_opens_with_the_tail_of_a_sublist_nests_nothing_in_it():
    found = items(read(pdf([lines(["（3）检查密封件。", "2.更换阀门。"])])))
    assert found == [(1, "（3）", "检查密封件。"), (1, "2.", "更换阀门。")]


def test_a_nested_item_keeps_its_level_on_a_page_with_no_outer_one():
    first = [text("1. Pumps.", y=700), text("a) Seals.", 100, 713)]
    found = items(read(pdf(first, [lines(["b) Shafts.", "c) Belts."], 100)])))
    assert [level for level, _, _ in found] == [1, 2, 2, 2]


def test_monospaced_lines_are_a_listing_with_their_indents_even_over_a_page():
    first = [paragraph(PROSE), text("# 1 Install", y=750, font="mono")]
    first += [text("if ready:", y=763, font="mono")]
    second = [text("start()", 96, font="mono"), text("stop()", y=113, font="mono")]
    data = pdf(first, [*second, paragraph(PROSE, y=150)])
    assert texts(data, Kind.CODE) == ["```\n# 1 Install\nif ready:\n    start()\nstop()\n```"]


def test_statements_in_the_text_font_are_a_listing():
    page = [paragraph(PROSE), lines(["class Pump {", "int speed = 3;", "}"], y=200)]
    assert texts(pdf(page), Kind.CODE) == ["```\nclass Pump {\nint speed = 3;\n}\n```"]


def test_a_typewritten_document_is_not_code():
    assert texts(pdf([paragraph(PROSE, font="mono", width=350)]), Kind.PARAGRAPH) == [PROSE.strip()]


def test_sideways_text_is_kept_after_the_page():
    page = [text("Preprint 2024", 30, 400, angle=90), paragraph(PROSE)]
    assert texts(pdf(page)) == [PROSE.strip(), "Preprint 2024"]


def test_columns_of_short_lines_are_not_a_table():
    left, right = (
        ["Open the tap", "Fill it up", "Shut the tap"],
        ["Drain it", "Dry it off", "Store it away"],
    )
    assert texts(pdf([lines(left), lines(right, 320)])) == [" ".join(left), " ".join(right)]


def test_lines_that_open_with_a_box_are_items_that_keep_it():
    assert is_item("☑ Yes")
    assert list_item([Span("☑ Yes")], 1).text == (Span("☑ Yes"),)


@pytest.mark.parametrize("sign", "≥±−µ")
def test_a_sign_of_a_figure_is_no_bullet(sign):
    assert not is_item(f"{sign} 12 turns")


@pytest.mark.parametrize(
    "after",
    [[[text("Table 2 Loads of each pump")]], [[], [text("and a page is missing.")]]],
    ids=["caption", "blank page"],
)
def test_an_unfinished_paragraph_does_not_take_in_what_cannot_be_its_end(after):
    assert len(texts(pdf([lines(wrap(PROSE)[:2], y=700)], *after))) == 2


def test_the_longest_of_some_short_chinese_lines_does_not_run_on():
    listed = ["设备安装与调试的注意事项", "日常保养", "常见故障"]
    assert texts(pdf([lines(listed)])) == listed


def test_hyphens_in_a_cell_are_kept_or_mended_as_in_a_paragraph():
    rows = [["Part", "Note"], ["water-\nresistant seal", "high tempera-\nture"]]
    assert tables(pdf([table(rows, height=34)]))[0][1] == [
        "water-resistant seal",
        "high temperature",
    ]
