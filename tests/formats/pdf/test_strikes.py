import pytest

from tests.formats import results
from tests.formats.pdf.reading import read, tables
from tests.formats.samples.pdf import HEIGHT, rule, table, text
from tests.formats.samples.pdf_objects import annotation, fill, sheet

# Courier at 10 points is 6 points a letter: "48" runs from 96 to 108, and "20" from 132 to 144.
FEES = text("Fee 48 35 20 euros", font="mono")


def struck(data):
    return [words for mark, words in results.marks(read(data)) if mark == "struck"]


@pytest.mark.parametrize(
    "line",
    [
        rule(96, 96.3, 108, 96.3) + rule(96, 98, 108, 98),
        fill(96, 96, 12, 0.5, "0 g") + fill(96, 97.6, 12, 0.5, "0 g"),
        f"q 2 w {rule(96, 97, 108, 97)} Q\n",
        rule(96, 97, 102, 97) + rule(102, 97, 108, 97),
    ],
    ids=["double", "double boxes", "heavy", "a letter at a time"],
)
@pytest.mark.parametrize("turn", [0, 90])
def test_each_kind_of_line_strikes(line, turn):
    assert struck(sheet(FEES, line, keys=f"/Rotate {turn}")) == ["48"]


def test_one_path_through_two_figures_spares_the_one_between():
    path = rule(96, 97, 108, 97).replace(" S", "") + rule(132, 97, 144, 97)
    assert struck(sheet(FEES, path)) == ["48", "20"]


def test_a_thick_bar_strikes_large_type():
    assert struck(sheet(text("$99 $79", size=40, font="mono"), fill(72, 86, 72, 4, "0 g"))) == [
        "$99"
    ]


def test_a_strike_runs_on_across_a_tab():
    page = text("Hire", font="mono"), text("48", 200, font="mono"), rule(72, 97, 212, 97)
    assert " ".join(struck(sheet(*page))) == "Hire 48"


def test_a_strike_may_fill_its_cell_from_wall_to_wall():
    data = sheet(table([["Part", "Fee"], ["Seal", "48000"]], width=35), rule(107, 130, 142, 130))
    assert tables(data) == [[["Part", "Fee"], ["Seal", "~~48000~~"]]]


@pytest.mark.parametrize(
    ("angle", "line"),
    [(90, (297, 376, 297, 364)), (270, (303, 424, 303, 436)), (180, (276, 403, 264, 403))],
)
def test_turned_text_is_struck_along_its_own_line(angle, line):
    turned = text("Due 12 15", 300, 400, font="mono", angle=angle)
    assert struck(sheet(FEES, turned, rule(*line))) == ["12"]


def test_an_underline_of_sideways_text_is_no_strike():
    turned = text("Due 12 15", 300, 400, font="mono", angle=90)
    assert struck(sheet(FEES, turned, rule(301.5, 376, 301.5, 364))) == []


def test_a_strikeout_annotation_strikes_sideways_text():
    turned = text("Due 12 15", 300, 400, font="mono", angle=90)
    note = annotation("StrikeOut", 291, 364, 12, 12)
    assert struck(sheet(FEES, turned, annotations=[note])) == ["12"]


@pytest.mark.parametrize(("flags", "expected"), [(4, ["48"]), (2, [])])
def test_a_line_drawn_in_a_viewer_strikes_unless_it_is_hidden(flags, expected):
    ends = f"/L [95 {HEIGHT - 97.4} 109 {HEIGHT - 96.8}] /F {flags}"
    assert struck(sheet(FEES, annotations=[annotation("Line", 94, 95, 16, 4, ends)])) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (rule(96, 100, 108, 93), ["48"]),
        (rule(96, 93, 108, 100), ["48"]),
        (rule(72, 67, 174, 127), []),
    ],
    ids=["rising", "falling", "across the page"],
)
def test_a_slanting_line_strikes_if_it_keeps_to_the_letters(line, expected):
    assert struck(sheet(FEES, line)) == expected


def test_a_line_through_a_phrase_may_run_a_little_past_it():
    assert struck(sheet(FEES, rule(60, 97, 188, 97))) == ["Fee 48 35 20 euros"]
    assert struck(sheet(FEES, rule(20, 97, 400, 97))) == []


def test_a_line_along_a_whole_row_strikes_its_cells():
    rows = [["Part", "Fee"], ["Seal", "48"], ["Pump", "90"]]
    data = sheet(table(rows), rule(72, 130, 312, 130))
    assert tables(data) == [[rows[0], ["~~Seal~~", "~~48~~"], rows[2]]]


def test_a_rule_between_rows_does_not_strike_the_labels_that_span_them():
    page = table([["", ""], ["", ""]]), text("Seal", 76, 123), text("48", 196, 123)
    assert struck(sheet(FEES.replace("Fee", "Due"), *page)) == []


@pytest.mark.parametrize(
    "drawn",
    [
        [FEES, f"/OC /off BDC {rule(96, 97, 108, 97)} EMC\n"],
        [FEES, f"q /clear gs {fill(96, 96.7, 12, 0.6, '0 g')} Q\n"],
        [rule(96, 97, 108, 97), fill(94, 90, 16, 14), FEES],
    ],
    ids=["on a layer that is off", "transparent", "painted over"],
)
def test_a_line_that_cannot_be_seen_strikes_nothing(drawn):
    data = sheet(
        *drawn,
        rule(132, 97, 144, 97),
        objects=["<< /Type /OCG /Name (Draft) >>"],
        resources="/Properties << /off 10 0 R >>",
        catalog="/OCProperties << /OCGs [10 0 R] /D << /OFF [10 0 R] >> >>",
    )
    assert struck(data) == ["20"]


def test_a_transparent_strikeout_annotation_strikes_nothing():
    assert struck(sheet(FEES, annotations=[annotation("StrikeOut", 96, 91, 12, 12, "/CA 0")])) == []
