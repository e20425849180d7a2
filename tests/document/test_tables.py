import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.document.blocks import Cell, Row, heading, paragraph
from app.document.chunker import ChunkSettings, chunk_document
from app.document.serialiser import lay_out
from app.document.tables.building import table, titled_table
from app.document.tree import build_tree
from tests.formats.results import merged, read, tables, written


def grid(*rows, header_rows=1):
    return table([Row.of(row) for row in rows], header_rows)


def laid(*blocks):
    return [block.table for block in lay_out(blocks).blocks if block.table]


def chunked(*blocks, size=60):
    canonical = lay_out(blocks)
    sections = build_tree(canonical, "doc")
    chunks = chunk_document(canonical, sections, ChunkSettings(size, 0, 0, 3 * size))
    return [(chunk.header, canonical.text[chunk.start : chunk.end]) for chunk in chunks]


def budget(amount="50000"):
    return table(
        [
            Row.of(["Team", "Item", "Budget"]),
            Row([Cell("Sales", 0, row_span=3), Cell("Travel", 1), Cell(amount, 2, row_span=3)]),
            Row([Cell("Hotels", 1)]),
            Row([Cell("Meals", 1)]),
            Row([Cell("Total", 0, column_span=2), Cell(amount, 2)]),
        ]
    )


def by_quarter(*body):
    return table(
        [
            Row([Cell("Zone", 0, row_span=2), Cell("2024", 1, column_span=2)]),
            Row([Cell("Q1", 1), Cell("Q2", 2)]),
            *map(Row.of, body),
        ]
    )


@pytest.mark.parametrize("amount", ["50000", "五万元", "about 50k", "USD 50,000 in all"])
def test_a_merged_label_repeats_and_a_merged_amount_does_not(amount):
    assert written(budget(amount)).split("\n")[2:] == [
        f"| Sales | Travel | {amount} |",
        "| Sales | Hotels |  |",
        "| Sales | Meals |  |",
        f"| Total |  | {amount} |",
    ]


def test_a_merged_cell_is_one_cell():
    (found,) = laid(budget())
    assert merged(found) == {"Sales": (3, 1), "50000": (3, 1), "Total": (1, 2)}
    assert [c.value for row in found.rows[1:] for c in row.cells if c.column == 2] == [50000] * 2


def test_rows_that_share_an_amount_stay_in_one_chunk():
    (holding,) = [text for _, text in chunked(budget()) if "Meals" in text]
    assert "| Travel | 50000 |" in holding


def test_columns_are_named_by_all_their_header_rows():
    (found,) = laid(by_quarter(["EUR", "10", "TBD"], ["AOA", "12", "open"]))
    assert (found.header_rows, found.row_count) == (2, 2)
    assert [(c.name, c.label, c.type) for c in found.columns] == [
        ("Zone", "Zone", "text"),
        ("column_2024_Q1", "2024 / Q1", "number"),
        ("column_2024_Q2", "2024 / Q2", "text"),
    ]


def test_a_row_of_years_under_a_blank_corner_is_a_header_and_a_row_of_words_is_not():
    years = grid(
        ["", "Year ended", ""], ["", "2023", "2022"], ["Sales", "10", "9"], ["Tax", "2", "1"]
    )
    plans = grid(["Plan", "Price"], ["Trial", "Free"], ["Team", "10"], ["Firm", "20"])
    assert (years.header_rows, plans.header_rows) == (2, 1)


def test_column_names_are_unique_whatever_the_header_says():
    (found,) = laid(grid(["a", "A", "", "a 2", "%"], ["1", "2", "3", "4", "5"]))
    names = [column.name.lower() for column in found.columns]
    assert len(set(names)) == 5 and all(map(str.isidentifier, names))


def test_a_column_takes_its_unit_from_its_header_then_its_cells_then_the_caption():
    rows = grid(["Item", "Weight (kg)", "Share", "Cost"], ["Pump", "4", "5%", "7"])
    (found,) = laid(paragraph("单位：万元"), rows)
    assert [column.unit for column in found.columns] == [None, "kg", "%", "万元"]


@pytest.mark.parametrize(
    ("above", "below", "caption"),
    [
        (["Segments", "January–June 2022"], [], "Segments · January–June 2022"),
        (["Sales rose.", "Table 2. Sales by zone."], [], "Table 2. Sales by zone."),
        (["Sales rose. They were as follows:"], [], "They were as follows:"),
        (["Sales rose."], ["表 3 各区销量"], "表 3 各区销量"),
        (["Sales rose."], ["Table 3 shows the rest."], ""),
        (["Source: the annual report"], [], ""),
        (["Note on B2: checked"], [], ""),
    ],
)
def test_the_caption_comes_from_the_lines_beside_the_table(above, below, caption):
    sales = grid(["Zone", "Sales"], ["EUR", "9"])
    (found,) = laid(*map(paragraph, above), sales, *map(paragraph, below))
    assert found.caption == caption


def test_a_caption_between_two_tables_follows_the_documents_habit():
    sales = grid(["Zone", "Sales"], ["EUR", "9"])
    one, two = paragraph("Table 1: Old"), paragraph("Table 2: New")
    for blocks in ([one, sales, two, sales], [sales, one, sales, two]):
        assert [found.caption for found in laid(*blocks)] == ["Table 1: Old", "Table 2: New"]


def test_a_title_merged_across_a_table_is_its_caption():
    title = Row([Cell("Price list", 0, column_span=2)])
    (found,) = laid(*titled_table([title, Row.of(["Item", "Price"]), Row.of(["Pump", "4"])]))
    assert (found.caption, found.header) == ("Price list", "| Item | Price |")


def test_every_chunk_of_a_table_has_its_caption_unit_header_and_group():
    def group(name):
        return [[f"{name}:", "", ""], *([f"{name} line {n}", "10", "20"] for n in range(6))]

    blocks = [
        heading("Report", 1),
        *(paragraph(line) for line in ("January–June 2022", "(in millions of CHF)")),
        by_quarter(*group("Assets"), *group("Debts")),
    ]
    chunks = chunked(*blocks)
    assert len(chunks) > 4
    for header, text in chunks:
        shown = f"{header or ''}\n{text}"
        for needed in ("January–June 2022", "millions of CHF", "| Zone | 2024 / Q1 | 2024 / Q2 |"):
            assert shown.count(needed) == 1
    (last_header,) = [header for header, text in chunks if "Debts line 5" in text]
    assert last_header.endswith("\n| Debts |")


def test_a_long_run_of_punctuation_in_a_cell_is_neither_a_total_nor_a_unit():
    """A pattern that backtracks over the run takes many minutes here."""
    run = "(" * 100_000
    texts = [[f"{run}units: kg, {run}x", "b"], ["Group:", ""], [f"{run}x", "1"], ["last", "2"]]
    rows = [Row([Cell(text, column) for column, text in enumerate(row)]) for row in texts]
    (block,) = lay_out([table(rows)]).blocks
    assert (block.table.unit, block.table.rows[-1].group) == ("kg", "Group")


def test_a_total_ends_its_group():
    rows = [["Assets:", ""], ["Cash", "1"], ["Total assets", "1"], ["Equity", "2"]]
    (found,) = laid(grid(["Item", "Amount"], *rows))
    assert [row.group for row in found.rows[1:]] == ["Assets", "Assets", "Assets", ""]


def test_the_end_of_one_table_never_shares_a_chunk_with_the_next():
    def sales(year):
        rows = ([f"Zone {n}", f"{year}{n}"] for n in range(7))
        return paragraph(f"Year {year}"), grid(["Zone", "Sales"], *rows)

    canonical = lay_out([*sales(2023), *sales(2022)])
    chunks = chunk_document(canonical, build_tree(canonical, "d"), ChunkSettings(60, 0, 60, 400))
    shown = [f"{c.header}{canonical.text[c.start : c.end]}" for c in chunks]
    assert not any("2023" in text and "2022" in text for text in shown)


@given(st.lists(st.lists(st.text("ab1|\\ \n中", max_size=4), max_size=4), min_size=1, max_size=5))
@settings(max_examples=150)
def test_each_cells_offsets_hold_its_text(rows):
    canonical = lay_out([paragraph("Before."), grid(*rows)])
    found = [c for b in canonical.blocks if b.table for row in b.table.rows for c in row.cells]
    assert [canonical.text[c.start : c.end].replace("\\|", "|") for c in found] == [
        c.text for c in found
    ]
    assert [c.text for c in found] == [" ".join(t.split()) for r in rows for t in r if t.strip()]


@pytest.mark.parametrize(
    ("corner", "unit"),
    [
        ("Year", None),
        ("Weight (kg)", None),
        ("€m", "€m"),
        ("Inflow (outflow), in millions", "millions"),
        ("In millions, except per share data", "millions, except per share data"),
    ],
)
def test_the_corner_cell_gives_the_unit_only_where_it_states_one(corner, unit):
    assert laid(grid([corner, "Sales"], ["2023", "5"]))[0].unit == unit


def test_a_currency_in_the_header_keeps_the_tables_scale():
    (found,) = laid(grid(["In millions", "2023"], ["", "Dollars"], ["Sales", "5"]))
    assert found.columns[1].unit == "Dollars in millions"


def test_a_tables_own_caption_below_it_is_not_also_the_next_tables():
    old, new = (table([Row.of("ab"), Row.of("cd")], caption=f"In {y}") for y in (2022, 2023))
    found = laid(old, paragraph("In 2022"), new)
    assert [each.caption for each in found] == ["In 2022", "In 2023"]


def test_a_page_number_above_a_table_is_no_caption():
    assert laid(paragraph("— 71 —"), grid("ab", "cd"))[0].caption == ""


def test_a_form_keeps_its_blank_columns_under_a_title():
    rows = [Row([Cell("Bid", 0, column_span=3)]), Row.of(["a", "b", ""]), Row.of(["c", "d", ""])]
    assert titled_table(rows)[1].width == 3


def test_the_first_of_several_group_names_is_no_title():
    wood, metal = (Row([Cell(name, 0, column_span=2)]) for name in ("Wood", "Metal"))
    (found,) = laid(*titled_table([wood, Row.of(["Oak", "4"]), metal, Row.of(["Tin", "9"])]))
    assert (found.caption, [row.group for row in found.rows[1::2]]) == ("", ["Wood", "Metal"])


def test_item_numbers_are_no_column_of_figures():
    (found,) = laid(grid(["#", "Rate"], ["2.9", "2.9"], ["2.10", "3.10"]))
    assert [column.type for column in found.columns] == ["text", "number"]
    assert [cell.value for cell in found.rows[2].cells] == ["2.10", 3.1]


@pytest.mark.parametrize("items", [("(1)", "(2)"), ("（1）", "（2）")])
def test_item_numbers_in_brackets_are_not_losses(items):
    (found,) = laid(grid(["#", "Loss"], *([item, item] for item in items)))
    assert [cell.value for cell in found.rows[2].cells] == [items[1], -2]


def test_a_merged_model_name_repeats_though_it_opens_with_a_digit():
    assert written(budget("8vcpu30GB")).count("8vcpu30GB") == 4


def test_rows_beyond_the_chunk_of_their_merged_amount_are_told_of_it():
    first = Row([Cell("Item 0", 0), Cell("50000", 1, row_span=40)])
    rest = (Row([Cell(f"Item {n}", 0)]) for n in range(1, 40))
    (header, text), *later = chunked(table([Row.of(["Item", "Budget"]), first, *rest]))
    assert header is None and text.count("50000") == 1
    assert {header for header, _ in later} == {
        "| Item | Budget |\n| Budget: 50000 (shared by 40 rows) |"
    }


def columns_of(markdown):
    (made,) = tables(read("a.md", markdown))
    return [(column.name, column.unit) for column in made.columns[1:]]


def test_markdown_gives_each_column_the_group_that_stands_over_it():
    halves = "| |2024| |2023| |\n|-|-|-|-|-|\n| |Men|Women|Men|Women|\n|Age|1|2|3|4|"
    assert [name for name, _ in columns_of(halves)] == [
        *("column_2024_Men", "column_2024_Women", "column_2023_Men", "column_2023_Women")
    ]
    last = "| | | | Change |\n|-|-|-|-|\n| | 2024 | 2023 | Amount |\n| Sales | 5 | 3 | 2 |"
    assert [name for name, _ in columns_of(last)] == ["column_2024", "column_2023", "Change_Amount"]


def test_a_scale_under_one_year_belongs_to_all_the_years_and_to_no_name():
    years = "| | 2024 | 2023 (in thousands) | Staff |\n|-|-|-|-|\n| Sales | $5 | $3 | 7 |"
    assert columns_of(years) == [
        *(("column_2024", "thousands"), ("column_2023", "thousands"), ("Staff", None))
    ]
