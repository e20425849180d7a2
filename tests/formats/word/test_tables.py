from tests.formats.results import kinds, read, texts
from tests.formats.samples import containers
from tests.formats.samples.word import cell, control, docx, p, picture, ps, row, run, table

WIDE, TOP, BELOW = '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>', "<w:vMerge/>"


def lines(*rows):
    (block,) = texts(read("a.docx", docx(table(*rows))))
    return block.split("\n")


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
