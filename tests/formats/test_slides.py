import pytest

from app.errors import OverLimit, UnreadableFile
from tests.formats.results import (
    blocks,
    items,
    marks,
    merged,
    outline,
    read,
    skipped,
    tables,
    texts,
)
from tests.formats.samples import containers, office
from tests.formats.samples.slides import (
    Slide,
    cell,
    graphic,
    group,
    picture,
    pptx,
    shape,
    table,
    title,
)


def deck(*slides, **parts):
    return read("a.pptx", pptx(*slides, **parts))


def order(*shapes, **parts):
    return texts(deck(title("T") + "".join(shapes), **parts))[1:]


def test_each_slide_is_a_section_on_the_page_of_its_number():
    reading = deck(shape("Text") + title("One"), Slide(title("Two"), notes="Say this."))
    assert texts(reading) == ["# One", "Text", "# Two", "Speaker notes:", "Say this."]
    assert [block.origins[0].place.page for block in blocks(reading)] == [1, 1, 2, 2, 2]
    assert (reading.total_pages, reading.coverage.outline, skipped(reading)) == (2, ("slides",), [])


def test_a_slide_without_a_title_placeholder_still_has_a_heading():
    cards = (
        shape("a", at=(0, 50, 9, 9)) + shape("b", at=(20, 50, 9, 9)) + shape("c", at=(40, 50, 9, 9))
    )
    reading = deck(cards + shape("Top line", at=(0, 5, 90, 9)), cards)
    assert outline(reading) == [(1, "Top line"), (1, "Slide 2")]
    assert "Top line" not in texts(reading)


def test_the_decks_sections_hold_their_slides():
    slides = title("A"), title("B"), title("C")
    nested = [(1, "Start"), (2, "A"), (2, "B"), (1, "End"), (2, "C")]
    assert outline(deck(*slides, sections={"Start": 1, "End": 3})) == nested
    assert len(outline(deck(*slides, sections={"Default Section": 1}))) == 3


def test_shapes_are_read_in_rows_not_in_the_order_of_drawing():
    places = {"d": (30, 50, 60, 9), "b": (30, 29, 60, 9), "c": (0, 50, 9, 9), "a": (0, 30, 9, 9)}
    assert order(*(shape(name, at=at) for name, at in places.items())) == list("abcd")


def test_columns_are_read_with_their_headings():
    places = {
        "a": (0, 20, 40, 9),
        "c": (50, 20, 40, 9),
        "b": (0, 30, 40, 60),
        "d": (50, 30, 40, 60),
    }
    assert order(*(shape(name, at=at) for name, at in places.items())) == list("abcd")


def test_a_backdrop_does_not_hide_the_gaps():
    shapes = (
        shape("c", at=(50, 29, 9, 9)),
        shape("b", at=(9, 30, 9, 9)),
        shape("a", at=(0, 0, 99, 99)),
    )
    assert order(*shapes) == list("abc")


def test_a_group_stays_together():
    inner = group(shape("b", at=(0, 80, 9, 9)), group(shape("a")), at=(0, 20, 40, 70))
    assert order(shape("c", at=(50, 40, 9, 9)), inner) == list("abc")


def test_placeholders_inherit_their_position_and_bullets():
    layout = shape("Click to edit", at=(0, 60, 90, 30), placeholder="body", index=1)
    body = shape(
        "item", office.line("plain", "<a:pPr><a:buNone/></a:pPr>"), placeholder="body", index=1
    )
    assert order(body, shape("above", at=(0, 30, 90, 9)), layout=layout) == [
        "above",
        "- item",
        "plain",
    ]


def test_footers_and_the_layouts_text_come_once_and_slide_numbers_never():
    margins = shape("Acme", placeholder="ftr") + shape("7", placeholder="sldNum")
    reading = deck(title("A") + margins, title("B") + margins, layout=shape("Internal"))
    assert texts(reading) == ["# A", "Acme", "Internal", "# B"]


def test_a_shape_that_is_stored_twice_is_read_once():
    copies = f"<mc:Choice>{shape('new')}</mc:Choice><mc:Fallback>{shape('old')}</mc:Fallback>"
    assert order(f"<mc:AlternateContent>{copies}</mc:AlternateContent>") == ["new"]


def test_merged_cells_keep_their_columns():
    rows = (
        [cell("Both", 'gridSpan="2"'), cell("", 'hMerge="1"'), "C"],
        [cell("A", 'rowSpan="2"'), "1", "3"],
        [cell("", 'vMerge="1"'), "2", "4"],
    )
    assert order(table(*rows)) == ["| Both |  | C |\n| A | 1 | 3 |\n| A | 2 | 4 |"]


def test_a_merged_amount_is_one_cell_under_the_tables_title():
    rows = (
        [cell("Budget", 'gridSpan="2"'), cell("", 'hMerge="1"')],
        ["Item", "Cost"],
        ["Pump", cell("50000", 'rowSpan="2"')],
        ["Valve", cell("", 'vMerge="1"')],
    )
    reading = deck(title("A"), title("B") + table(*rows))
    (found,) = tables(reading)
    assert texts(reading)[2:] == ["Budget", "| Item | Cost |\n| Pump | 50000 |\n| Valve |  |"]
    assert (found.caption, merged(found)) == ("Budget", {"50000": (2, 1)})
    assert {row.place.page for row in found.rows} == {2}


@pytest.mark.parametrize(("attributes", "header_rows"), [('firstRow="1"', 1), ("", 0)])
def test_a_first_row_of_figures_is_a_header_only_if_the_file_says_so(attributes, header_rows):
    shapes = title("T") + table(["Size", "10"], ["Price", "25"], attributes=attributes)
    assert tables(deck(shapes))[0].header_rows == header_rows


def test_marks_reach_titles_items_cells_notes_and_the_layouts_text():
    def price(old):
        return office.run(old, 'strike="sngStrike"') + office.run(" now 1")

    body = shape(office.line(price("b")), placeholder="body") + table([cell(price("c")), "x"])
    slide = Slide(title(office.line(price("a"))) + body, notes=office.line(price("e")))
    reading = deck(slide, layout=shape(office.line(price("d"))))
    assert marks(reading) == [("struck", old) for old in "abcde"]
    assert outline(reading) == [(1, "~~a~~ now 1")]


def test_each_level_inherits_its_own_marker_and_marks():
    levels = (
        "<a:lvl1pPr><a:buNone/></a:lvl1pPr>"
        '<a:lvl2pPr><a:buAutoNum type="alphaLcParenR"/></a:lvl2pPr>'
        '<a:lvl3pPr><a:buChar char="•"/><a:defRPr strike="sngStrike"/></a:lvl3pPr>'
    )
    lines = (
        office.line(text, f'<a:pPr lvl="{n}"/>') for text, n in zip("wxyz", "0121", strict=True)
    )
    layout = shape("Click to edit", placeholder="body", index=1, levels=levels)
    reading = deck(title("T") + shape(*lines, placeholder="body", index=1), layout=layout)
    assert texts(reading)[1] == "w"
    assert items(reading) == [(1, "a)", "x"), (2, "-", "~~y~~"), (1, "b)", "z")]


def test_pictures_charts_smartart_and_links_are_read():
    link = '<a:p><a:r><a:rPr><a:hlinkClick r:id="l"/></a:rPr><a:t>Site</a:t></a:r></a:p>'
    related = {
        "i": ("image", "a.png", containers.picture()),
        "c": ("chart", "c.xml", office.chart("Sales", ["East"], {"2024": [5]})),
        "d": ("diagramData", "d.xml", office.smartart(("", "Plan"))),
        "l": ("hyperlink", "https://a.test/"),
    }
    shapes = (
        picture("i", "A pump") + graphic('<c:chart r:id="c"/>') + graphic('<dgm:relIds r:dm="d"/>')
    )
    reading = deck(Slide(title("T") + shapes + shape(link), related=related))
    assert texts(reading)[1:] == [
        f"![A pump](images/{reading.images[0].id})",
        *("Sales", "|  | 2024 |\n| East | 5 |", "- Plan", "Site <https://a.test/>"),
    ]


def test_what_cannot_be_read_is_reported_with_its_slide():
    shapes = graphic("<p:oleObj/>") + graphic("<a:videoFile/>")
    reading = deck(title("A"), Slide(shapes, related={"c": ("comments", "c.xml", "<a/>")}))
    assert skipped(reading) == [
        (what, "slide 2") for what in ("embedded object", "video", "comment")
    ]


def test_a_missing_slide_fails_the_file():
    parts = containers.unzipped(pptx(title("A"), title("B")))
    del parts["ppt/slides/slide1.xml"]
    with pytest.raises(UnreadableFile, match="slide 2 is missing"):
        read("a.pptx", containers.zipped(parts))


def test_too_many_slides_are_refused():
    with pytest.raises(OverLimit, match="2 slides, over the limit of 1"):
        read("a.pptx", pptx(title("A"), title("B")), max_pages=1)
