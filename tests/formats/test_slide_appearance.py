import pytest

from tests.formats.results import read, skipped, tables, text
from tests.formats.samples.office import chart, line
from tests.formats.samples.sheets import patched
from tests.formats.samples.slides import Slide, graphic, group, pptx, shape, table, title

HERE, AROUND, BESIDE = (10, 30, 40, 20), (5, 25, 50, 30), (60, 30, 30, 20)
WHITE, NAVY = "FFFFFF", "000080"


def fill(colour, inside=""):
    return f'<a:solidFill><a:srgbClr val="{colour}">{inside}</a:srgbClr></a:solidFill>'


def run(words, settings=""):
    return f"<a:r><a:rPr>{settings}</a:rPr><a:t>{words}</a:t></a:r>"


def fare(settings="", at=HERE):
    return shape(line(run("Fare 9", settings)), at=at)


def box(paint, at=AROUND, outline="rect"):
    drawn = f'<a:prstGeom prst="{outline}"/>{paint}</p:spPr>'
    return shape(at=at).replace("</p:spPr>", drawn).replace('id="1"', 'id="7"')


def deck(shapes, after="", layout=""):
    data = pptx(title("Ferry") + shapes, layout=layout)
    size = '<p:sldSz cx="6858000" cy="6858000"/><p:extLst>'
    data = patched(data, "ppt/presentation.xml", "<p:extLst>", size)
    paper = f"<p:cSld><p:bg><p:bgPr>{fill(WHITE)}</p:bgPr></p:bg>"
    data = patched(data, "ppt/master.xml", "<p:cSld>", paper)
    return read("a.pptx", patched(data, "ppt/slides/slide1.xml", "</p:cSld>", f"</p:cSld>{after}"))


UNSEEN = {
    "white": fare(fill(WHITE)),
    "white beside a dark shape": box(fill(NAVY), BESIDE) + fare(fill(WHITE)),
    "dark on dark": box(fill(NAVY)) + fare(fill(NAVY)),
    "transparent": fare(fill(NAVY, '<a:alpha val="0"/>')),
    "no fill": fare("<a:noFill/>"),
    "a speck": fare().replace("<a:rPr>", '<a:rPr sz="100">'),
    "hidden": fare().replace('name=""', 'hidden="1"'),
    "in a hidden group": group(fare()).replace(
        "<p:grpSpPr>", '<p:nvGrpSpPr><p:cNvPr hidden="1"/></p:nvGrpSpPr><p:grpSpPr>'
    ),
    "off the slide": fare(at=(110, 30, 40, 20)),
    "covered": fare() + box(fill(WHITE)),
    "under round corners": fare() + box(fill(NAVY), outline="roundRect"),
    "only its words covered": fare().replace("<p:cNvSpPr/>", '<p:cNvSpPr txBox="1"/>')
    + box(fill(WHITE), (10, 30, 16, 6)),
}
SEEN = {
    "white on a dark shape": box(fill(NAVY)) + fare(fill(WHITE)),
    "white partly on one": box(fill(NAVY), (30, 30, 60, 20)) + fare(fill(WHITE)),
    "white on a picture": box("<a:blipFill/>") + fare(fill(WHITE)),
    "outlined": fare(f"<a:ln>{fill(NAVY)}</a:ln>{fill(WHITE)}"),
    "half off the slide": fare(at=(80, 30, 40, 20)),
    "half covered": fare() + box(fill(WHITE), (30, 25, 50, 30)),
    "under glass": fare() + box(fill(NAVY, '<a:alpha val="40000"/>')),
    "in a frame": fare() + box("<a:noFill/>"),
    "under a ring": fare() + box(fill(NAVY), outline="donut"),
    "in a styled table": table(
        [f"<a:tc><a:txBody>{line(run('Fare 9', fill(WHITE)))}</a:txBody></a:tc>"]
    ),
}


@pytest.mark.parametrize("shapes", UNSEEN.values(), ids=UNSEEN)
def test_text_that_the_audience_never_sees_is_left_out_and_reported(shapes):
    reading = deck(shapes)
    assert (text(reading), skipped(reading)) == ("# Ferry\n", [("invisible text", "slide 1")])


@pytest.mark.parametrize("shapes", SEEN.values(), ids=SEEN)
def test_text_that_may_be_seen_is_read(shapes):
    reading = deck(shapes)
    assert ("Fare 9" in text(reading), skipped(reading)) == (True, [])


def test_white_text_is_read_over_a_dark_band_of_the_layout():
    assert "Fare 9" in text(deck(fare(fill(WHITE)), layout=box(fill(NAVY))))


def test_a_cover_that_is_animated_hides_nothing():
    timing = '<p:timing><p:spTgt spid="7"/></p:timing>'
    assert "Fare 9" in text(deck(fare() + box(fill(WHITE)), timing))


def test_a_templates_notes_beside_the_slide_are_left_out():
    assert "Fare" not in text(deck("", layout=fare(at=(-60, 0, 50, 50))))


@pytest.mark.parametrize(
    ("runs", "levels", "shown"),
    [
        (run("5 ") + run("m", '<a:latin typeface="Symbol"/>') + run("A"), "", "5 μA"),
        (run("\uf0e0 then", '<a:sym typeface="Wingdings"/>'), "", "→ then"),
        (run("W"), '<a:lvl1pPr><a:defRPr><a:latin typeface="Symbol"/></a:defRPr></a:lvl1pPr>', "Ω"),
        (run("Slide ") + '<a:fld type="slidenum"><a:t>‹#›</a:t></a:fld>', "", "Slide 1"),
    ],
)
def test_symbol_fonts_and_fields_give_what_they_show(runs, levels, shown):
    assert text(deck(shape(line(runs), at=HERE, levels=levels))) == f"# Ferry\n\n{shown}\n"


def test_a_chart_shows_its_values_in_their_format_and_keeps_what_they_are():
    drawn = chart("Visits", ["May"], {"Museum": [48250]}, '0.0,"K"')
    slide = Slide(graphic('<c:chart r:id="c"/>'), related={"c": ("chart", "../c.xml", drawn)})
    cell = tables(read("a.pptx", pptx(slide)))[0].rows[1].cells[1]
    assert (cell.text, cell.value) == ("48.3K", 48250)


@pytest.mark.parametrize(
    ("next_title", "header"),
    [("Fares (cont.)", "Route"), ("Fares", "Route"), ("", "Route"), ("Crew", "East")],
)
def test_a_table_that_goes_on_over_the_next_slide_keeps_its_header(next_title, header):
    marked = 'firstRow="1"'
    begun = table(["Route", "Fare"], ["North", "4"], ["South", "6"], at=HERE, attributes=marked)
    rest = table(["East", "7"], ["West", "9"], at=HERE, attributes=marked)
    slides = Slide(title("Fares") + begun, notes="Pause here."), title(next_title) + rest
    assert tables(read("a.pptx", pptx(*slides)))[1].rows[0].cells[0].text == header


def test_a_notes_pages_own_number_is_not_read_as_a_note():
    number = '<a:p><a:fld type="slidenum"><a:t>&lt;number&gt;</a:t></a:fld></a:p>'
    slide = Slide(title("Fares"), notes=line(run("Smile.")) + number)
    assert text(read("a.pptx", pptx(slide))).split()[-3:] == ["Speaker", "notes:", "Smile."]
