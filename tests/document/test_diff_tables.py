from dataclasses import replace

from app.document.canonical import Canonical
from app.document.diff.sections import diff_documents
from app.document.serialiser import lay_out
from app.document.tree import build_tree
from app.formats import registry
from app.formats.source import ReadOptions, Source

PRICES = "Item,Price,Stock;Tea,30,5;Rice,12,80;Salt,2,41"


def sheet(rows, **options):
    source = Source("a.csv", rows.replace(";", "\n").encode("utf-8-sig"), ReadOptions(**options))
    return lay_out(registry.read(source).blocks)


def markdown(*tables):
    def written(rows):
        header, *body = (f"| {row.replace(',', ' | ')} |" for row in rows.split(";"))
        return "\n".join([header, "|" + " --- |" * (header.count("|") - 1), *body])

    data = "\n\n".join(map(written, tables)).encode("utf-8-sig")
    return lay_out(registry.read(Source("a.md", data)).blocks)


def edits(old, new):
    found = diff_documents(old, build_tree(old, ""), new, build_tree(new, ""))
    return [edit for section in found for edit in section.edits]


def cells(old, new):
    return [(edit.row, edit.column, edit.old, edit.new) for edit in edits(old, new)]


def test_a_changed_cell_is_named_by_its_row_and_column_wherever_the_row_is():
    old, new = sheet(PRICES), sheet("Item,Price,Stock;Salt,2,41;Tea,35,5;Rice,12,80")
    assert cells(old, new) == [("Tea", "Price", "30", "35")]
    [edit] = edits(old, new)
    assert new.text[slice(*edit.new_range)] == "35"
    assert old.text[slice(*edit.old_context)] == "| Tea | 30 | 5 |"


def test_a_whole_row_is_one_edit():
    new = sheet("Item,Price,Stock;Oil,9,7;Tea,30,5;Salt,2,41")
    assert cells(sheet(PRICES), new) == [
        ("Oil", None, "", "| Oil | 9 | 7 |"),
        ("Rice", None, "| Rice | 12 | 80 |", ""),
    ]


def test_a_whole_column_is_one_edit_and_a_renamed_one_keeps_its_cells():
    new = sheet("Item,Unit,Cost,Stock;Tea,box,30,5;Rice,kg,12,80;Salt,kg,2,41")
    assert cells(sheet(PRICES), new) == [
        (None, "Cost", "Price", "Cost"),
        (None, "Unit", "", "Unit\nbox\nkg\nkg"),
    ]


def test_values_that_swap_rows_are_changes():
    new = sheet("Item,Price,Stock;Tea,12,80;Rice,30,5;Salt,2,41")
    assert len(cells(sheet(PRICES), new)) == 4


def test_rows_that_share_a_name_are_told_apart_by_the_next_column():
    old = sheet("Area,Month,Sales;East,May,1;East,June,2;West,May,3")
    new = sheet("Area,Month,Sales;East,June,7;East,May,1;West,May,3")
    assert cells(old, new) == [("East", "Sales", "2", "7")]


def test_a_column_that_only_counts_the_rows_shifts_unreported():
    old, new = (
        sheet("序号,名称,价格;1,茶,30;2,米,12"),
        sheet("序号,名称,价格;1,油,9;2,茶,30;3,米,12"),
    )
    assert cells(old, new) == [("油", None, "", "| 1 | 油 | 9 |")]


def test_a_column_of_tiers_is_no_mere_count():
    old, new = sheet("Tier,Fee;1,10;2,20"), sheet("Tier,Fee;1,5;2,10;3,20")
    assert cells(old, new)[:2] == [("1", "Fee", "10", "5"), ("2", "Fee", "20", "10")]


def test_a_long_cell_is_given_by_the_words_that_differ():
    rule = "Name,Rule;Notice,Either side may end it by writing to the other at least {} days ahead"
    assert cells(sheet(rule.format(30)), sheet(rule.format(45))) == [("Notice", "Rule", "30", "45")]


def test_a_row_that_is_not_in_the_text_is_compared_and_has_no_range():
    [edit] = edits(sheet(PRICES, max_rows=1), sheet(PRICES.replace("41", "40"), max_rows=1))
    assert (edit.row, edit.old, edit.new) == ("Salt", "41", "40")
    assert edit.new_range is edit.new_context is None


def test_a_repeated_header_and_emphasis_are_no_difference():
    paged = markdown("Item,Price,Stock;**Tea**,30,5", "Item,Price,Stock;Rice,12,80;Salt,2,41")
    assert edits(markdown(PRICES), paged) == []


def test_a_new_table_is_one_edit():
    [edit] = edits(markdown(PRICES), markdown("Day,Hours;Monday,8", PRICES))
    assert (edit.old, edit.new) == ("", "| Day | Hours |\n| --- | --- |\n| Monday | 8 |")


def test_a_table_that_was_stored_without_cells_is_read_from_its_text():
    old = markdown(PRICES)
    [block] = old.blocks
    table = replace(block.table, columns=(), rows=[r._replace(cells=()) for r in block.table.rows])
    released = Canonical(old.text, (replace(block, table=table),))
    assert cells(released, markdown(PRICES.replace("30", "35"))) == [("Tea", "Price", "30", "35")]
