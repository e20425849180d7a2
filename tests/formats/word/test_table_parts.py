import pytest

from app.document.blocks import Row
from app.document.blocks import heading as heading_block
from app.document.spans import Place
from app.document.tables.building import table as table_block
from app.document.tables.continuation import GUESSED_APART, GUESSED_JOIN, join_continued
from tests.formats.results import kinds, outline, skipped, tables, texts, written
from tests.formats.samples.word import cell, heading, p, part, ps, row, run, table
from tests.formats.samples.word_settings import PAGE_BREAK, setting, word

HEADER = ["Seed", "Bed", "Grams"]
FIRST = table(HEADER, ["Leek", "North", "40"], ["Kale", "South", "15"])
REST = (["Beet", "East", "25"], ["Chard", "West", "30"])
SECTION_END = f"<w:sectPr>{setting('type', 'continuous')}</w:sectPr>"
WIDE = setting("gridSpan", 2)
PROSE = "Water the trays every morning."


def bold(*words):
    return [p(one, font="<w:b/>") for one in words]


def shapes(body):
    return [(one.header, one.row_count, one.doubt) for one in tables(word(body))]


@pytest.mark.parametrize("header", [(), (HEADER,)], ids=["no header", "header again"])
@pytest.mark.parametrize(
    "between",
    [
        PAGE_BREAK,
        p("", SECTION_END),
        p("", "<w:pageBreakBefore/>"),
        p("") + p("<w:r><w:lastRenderedPageBreak/></w:r>"),
        p("续表 2"),
        p("(continued)"),
        p("Table 2 – continued from previous page"),
        PAGE_BREAK + ps("表2 播种量（续）", "单位：克"),
        p("Continued on next page") + PAGE_BREAK + p("Table 2 (cont'd)"),
    ],
)
def test_a_table_that_goes_on_as_a_second_one_is_one_table(between, header):
    body = ps("表2 播种量", "单位：克") + FIRST + between + table(*header, *REST) + SECTION_END
    assert shapes(body) == [("| Seed | Bed | Grams |", 4, "")]


def test_the_parts_keep_their_pages_and_what_is_repeated_is_reported():
    reading = word(FIRST + (PAGE_BREAK + table(HEADER, *REST)) * 2)
    assert [one.place.page for one in tables(reading)[0].rows] == [1, 1, 1, 2, 2, 3, 3]
    assert skipped(reading) == [("repeated table heading", "pages 2-3")]


def test_a_note_from_the_first_part_follows_the_whole_table():
    note = part("footnotes", f'<w:footnote w:id="1">{p("Dry.")}</w:footnote>')
    cited = p(run("Leek") + '<w:r><w:footnoteReference w:id="1"/></w:r>')
    body = table(HEADER, [cited, "North", "40"]) + PAGE_BREAK + table(*REST)
    assert kinds(word(body, related={"f": ("footnotes", "f.xml", note)})) == ["table", "paragraph"]


@pytest.mark.parametrize(
    "rest",
    [
        PAGE_BREAK + table(["Tool", "Shed", "Age"], *REST),
        PAGE_BREAK + table(["Crop", "2031", "2032"], ["Beet", "4", "25"]),
        PAGE_BREAK + table(bold("Pot", "Size", "10"), *REST),
        PAGE_BREAK + table(["Beet", "25"], ["Chard", "30"]),
        PAGE_BREAK + p("Table 3 Autumn") + table(HEADER, *REST),
        PAGE_BREAK + p("Sowing continued in May.") + table(*REST),
        PAGE_BREAK + p("Sowing continued on Monday") + table(*REST),
        PAGE_BREAK + p("Continued trials") + table(HEADER, *REST),
        PAGE_BREAK + p("表3 用量（续订）") + table(HEADER, *REST),
        PAGE_BREAK + p("领种手续表") + table(HEADER, *REST),
        PAGE_BREAK + heading("Autumn") + table(*REST),
        p("") + table(*REST),
    ],
)
def test_a_new_table_stays_apart(rest):
    assert [doubt for *_, doubt in shapes(FIRST + rest)] == ["", ""]


@pytest.mark.parametrize(
    ("header", "opening", "doubts"),
    [
        (["Seed", "Bed"], ["Beet", "North"], [""]),
        (bold("Seed", "Bed"), ["Beet", "East"], [GUESSED_JOIN]),
        (["Seed", "Bed"], ["Beet", "East"], ["", GUESSED_APART]),
        (bold("Seed", "Bed"), bold("Tool", "Shed"), ["", ""]),
    ],
)
def test_tables_of_words_are_in_doubt_unless_something_decides(header, opening, doubts):
    body = table(header, ["Leek", "North"]) + PAGE_BREAK + table(opening, ["Chard", "West"])
    assert [doubt for *_, doubt in shapes(body)] == doubts


def test_a_table_that_ends_in_its_total_is_not_continued_by_one_like_it():
    summed = table(HEADER, *REST, ["Total", "", "55"])
    assert len(shapes(summed + PAGE_BREAK + summed)) == 2


def test_a_part_under_a_repeated_heading_gets_a_copy_of_the_header():
    first = table_block([Row.of(one, Place(1)) for one in (HEADER, REST[0])])
    second = table_block([Row.of(REST[1], Place(2))])
    blocks = [heading_block("Sowing", 1), first, heading_block("Sowing", 1), second]
    *before, last = join_continued(blocks).blocks
    assert before == blocks[:3]
    assert written(last).split("\n")[::2] == ["| Seed | Bed | Grams |", "| Chard | West | 30 |"]


def test_a_row_that_lacks_a_cell_puts_the_grid_in_doubt_unless_the_file_accounts_for_it():
    def doubt(short):
        return bool(shapes(table(HEADER, REST[0], short))[0][2])

    assert doubt(["Kale", "15"])
    assert not doubt(row("Kale", "15", properties=setting("gridAfter", 1)))
    assert not doubt([cell("Kale", WIDE), "15"])
    assert not doubt(["Sown late"])


def across(title):
    return [cell(heading(title, 2), WIDE)]


@pytest.mark.parametrize(
    "layout",
    [
        table(across("Spring"), ["Care", PROSE], across("Autumn"), ["Care", "None"]),
        table([heading("Spring", 2) + p(PROSE) + heading("Autumn", 2) + p("None")]),
        table([heading("Spring", 2), ""], ["a", "b"], [heading("Autumn", 2), ""], ["c", "d"]),
        table([heading("Spring", 2)], [PROSE], [heading("Autumn", 2)], ["None"]),
        table([heading("Spring", 2) + p(PROSE), heading("Autumn", 2) + p(PROSE)]),
        table(*([heading(title, 2), ps(PROSE, PROSE)] for title in ("Spring", "Autumn"))),
        table(["", table(across("Spring"), ["a", "b"], across("Autumn"), ["c", "d"])]),
    ],
    ids=["rows", "one cell", "unmerged", "one column", "columns", "beside", "nested"],
)
def test_headings_in_a_layout_table_open_sections(layout):
    assert outline(word(heading("Year") + layout)) == [(1, "Year"), (2, "Spring"), (2, "Autumn")]


def test_the_rows_under_each_heading_keep_the_tables_header():
    rows = ["Seed", "Grams"], across("Spring"), ["Leek", "40"], across("Autumn"), ["Kale", "15"]
    assert texts(word(table(*rows))) == [
        *("## Spring", "| Seed | Grams |\n| Leek | 40 |"),
        *("## Autumn", "| Seed | Grams |\n| Kale | 15 |"),
    ]


@pytest.mark.parametrize(
    "data",
    [
        table([heading("Seed", 3), heading("Care", 3)], ["Leek", PROSE]),
        table([heading("Seed", 3) + p(PROSE), heading("Care", 3)], ["Leek", "None"]),
        table([heading("Leek", 3), PROSE], [heading("Kale", 3), ""]),
        table([heading("Leek", 3) + p(PROSE), "40"], [heading("Kale", 3) + p(PROSE), "15"]),
        table(["", heading("Grams", 3)], ["Leek", "40"]),
        table([heading("Seed", 3)], ["Leek"], ["Kale"]),
        table(["A", "B"], [cell(p("Pasted", setting("outlineLvl", 1)), WIDE)], ["a", "b"]),
    ],
    ids=["header", "long header", "stub", "figures", "corner", "one column", "pasted level"],
)
def test_a_table_of_data_stays_one_whatever_the_style_of_its_cells(data):
    assert kinds(word(data)) == ["table"]


def test_a_table_that_reads_on_from_the_last_with_no_break_stays_apart_in_doubt():
    first = table(bold(*HEADER), ["Leek", "North", "40"], ["Kale", "South", "15"])
    assert [doubt for *_, doubt in shapes(first + p("") + table(*REST))] == ["", GUESSED_APART]
    assert [doubt for *_, doubt in shapes(first + p("") + FIRST)] == ["", ""]


def test_a_part_that_opens_with_a_groups_name_gets_a_copy_of_the_header():
    group = [cell("Roots", setting("gridSpan", 3))]
    assert (
        shapes(FIRST + PAGE_BREAK + table(group, *REST)) == [("| Seed | Bed | Grams |", 2, "")] * 2
    )
    other = table(group, ["Tool", "Shed", "Age"], ["Hoe", "East", "4"])
    assert shapes(FIRST + PAGE_BREAK + other)[1] == ("| Tool | Shed | Age |", 1, "")


def test_a_heading_whose_number_has_a_cell_of_its_own_opens_a_section():
    spring, autumn = ["1", heading("Spring", 2)], ["2", heading("Autumn", 2)]
    titles = [(2, "1 Spring"), (2, "2 Autumn")]
    assert outline(word(table(spring) + p(PROSE) + table(autumn) + p(PROSE))) == titles
    assert outline(word(table(spring, ["1.1", PROSE], autumn, ["2.1", PROSE]))) == titles
    assert kinds(word(table(spring, autumn))) == ["table"]
