import pytest

from app.document.blocks import Item, List, heading, paragraph
from app.document.serialiser import lay_out
from app.document.spans import Mark, Place, Span
from app.document.statements import statements
from tests.formats import results


def marked(text, mark):
    return Span(text, marks=frozenset({mark}))


@pytest.mark.parametrize(
    ("before", "inner", "mark", "after", "spelt"),
    [
        ("10", "6", Mark.RAISED, " cycles", "10^6 cycles"),
        ("m", "2", Mark.RAISED, "", "m²"),
        ("H", "2", Mark.LOWERED, "O", "H₂O"),
        ("2", "n+1", Mark.RAISED, "", "2^{n+1}"),
        ("12", "①", Mark.RAISED, "", "12①"),
        ("1", "st", Mark.RAISED, " May", "1st May"),
        ("Pay", " 48 ", Mark.STRUCK, "35", "Pay ~~48~~ 35"),
    ],
)
def test_a_mark_is_spelt_so_that_it_keeps_its_meaning(before, inner, mark, after, spelt):
    laid = lay_out([paragraph([Span(before), marked(inner, mark), Span(after)])])
    (found,) = laid.blocks[0].marks
    assert (laid.text, found.mark) == (spelt + "\n", mark)
    assert found.text_end - found.text_start == len(inner.strip())


def test_a_heading_keeps_its_marks_in_the_tree():
    assert heading([Span("After 10"), marked("6", Mark.RAISED)], 1).title == "After 10^6"
    assert results.outline(results.read("a.md", "# ~~48~~ **35**")) == [(1, "~~48~~ 35")]


def test_items_keep_their_markers_and_nest_as_commonmark_needs():
    items = [Item("Open", "10. "), Item("Slowly", "（一）", 3), Item("Close", "11. ")]
    laid = lay_out([List(tuple(items))])
    assert laid.text == "10. Open\n    （一）Slowly\n11. Close\n"
    assert [(i.level, i.marker, laid.text[i.text_start : i.end]) for i in laid.blocks[0].items] == [
        (1, "10.", "Open"),
        (2, "（一）", "Slowly"),
        (1, "11.", "Close"),
    ]


def test_each_page_is_noted_where_its_text_begins():
    laid = lay_out([paragraph([Span("One ", Place(page=1)), Span("two", Place(page=2))])])
    assert [(o.offset, o.place.page) for o in laid.blocks[0].origins] == [(0, 1), (4, 2)]


MARKDOWN = """\
# Prices

Now ~~48~~ 35 for 10<sup>6</sup>.

* Open it. Wait.
    1) Slowly

Item|Price
:--|--:
Pump. Red|1,200
"""


def test_markdown_is_kept_as_its_author_spelt_it_and_still_has_structure():
    reading = results.read("a.md", MARKDOWN)
    assert results.text(reading) == MARKDOWN
    assert results.marks(reading) == [("struck", "48"), ("raised", "6")]
    assert results.items(reading) == [(1, "*", "Open it. Wait."), (2, "1)", "Slowly")]
    (table,) = results.tables(reading)
    assert [cell.value for cell in table.rows[1].cells] == ["Pump. Red", 1200]


def test_a_row_is_one_statement_though_it_has_no_outer_pipes():
    laid = lay_out(results.read("a.md", MARKDOWN).blocks)
    found = [(s.text, s.is_header) for s in statements(laid.text, laid.blocks[2:])]
    assert found == [
        ("* Open it.", False),
        ("Wait.", False),
        ("1) Slowly", False),
        ("Item|Price", True),
        ("Pump. Red|1,200", False),
    ]
