import pytest

from tests.formats import results
from tests.formats.pdf.reading import PROSE, outline, read, tables, texts
from tests.formats.samples.pdf import HEIGHT, paragraph, pdf, rule, table, text, wrap
from tests.formats.samples.pdf_scripts import superior_two

# Helvetica at 10 points: "48" runs from 118.7 to 129.8.
FEE = text("The fee is 48 35 euros.", 72.6)


def marks(data):
    return results.marks(read(data))


def test_raised_and_lowered_runs_are_marked():
    page = [text("H"), text("2", 79.3, 101, size=6), text("O at 10", 82.7)]
    page += [text("6", 115.6, 96, size=6), text("Pa", 122)]
    assert texts(pdf(page)) == ["H₂O at 10^6 Pa"]
    assert marks(pdf(page)) == [("lowered", "₂"), ("raised", "6")]


def test_an_exponent_in_sideways_text_is_raised():
    page = [text("10", 30, 400, angle=90), text("6", 26, 388.8, size=6, angle=90), paragraph(PROSE)]
    assert texts(pdf(page))[-1] == "10^6"


def test_an_exponent_that_is_wider_than_its_base_is_still_raised():
    assert texts(pdf([text("2"), text("max", 77.6, 96, size=6)])) == ["2^{max}"]


@pytest.mark.parametrize("x", [76, 100])
def test_a_footnotes_number_does_not_join_the_figure_that_opens_it(x):
    assert marks(pdf([text("1", y=96, size=6), text("15 pumps failed.", x)])) == [("raised", "¹")]


@pytest.mark.parametrize(
    "page",
    [
        [text("N", size=12), text("OTICE", 80.7, size=9)],
        [text("T", y=113, size=34), text("he pump", 93)],
    ],
    ids=["small capitals", "large initial"],
)
def test_smaller_type_that_is_no_script_is_not_marked(page):
    assert marks(pdf(page)) == []


@pytest.mark.parametrize("ruled", [True, False])
def test_a_note_mark_joins_no_amount_or_year_in_a_table(ruled):
    rows = [["Part", "2024", "2023"], ["Seal", "1,200", "950"], ["Belt", "70", "65"]]
    notes = [text("1", 218.4, 109, size=6), text("2", 221.2, 129, size=6)]
    [found] = results.tables(read(pdf([table(rows, ruled=ruled), *notes])))
    assert [column.label for column in found.columns] == ["Part", "2024^1", "2023"]
    assert [cell.value for cell in found.rows[1].cells] == ["Seal", 1200, 950]


def test_headings_and_items_keep_their_marks():
    page = [text("Uses of CO", size=18), text("2", 164.2, 103, size=11), paragraph(PROSE, y=130)]
    page += [text("Limits", y=230, size=18), paragraph(PROSE, y=260)]
    page += [text("1. Under 10", y=340), text("6", 124.5, 336, size=6)]
    assert outline(pdf(page)) == [(1, "Uses of CO₂"), (1, "Limits")]
    assert results.items(read(pdf(page))) == [(1, "1.", "Under 10^6")]


@pytest.mark.parametrize(
    "line", [rule(118.7, 97, 129.8, 97), f"118.7 {HEIGHT - 97.3} 11.1 0.6 re f\n"]
)
def test_a_line_through_some_letters_strikes_only_those(line):
    assert texts(pdf([FEE, line])) == ["The fee is ~~48~~ 35 euros."]


def test_a_strikeout_annotation_strikes_the_letters_under_it():
    top, bottom = HEIGHT - 91, HEIGHT - 103
    quad = f"118 {top} 130 {top} 118 {bottom} 130 {bottom}"
    note = f"<< /Subtype /StrikeOut /Rect [72 {bottom} 200 {top}] /QuadPoints [{quad}] >>"
    assert texts(pdf([FEE], page_keys=f"/Annots [{note}]")) == ["The fee is ~~48~~ 35 euros."]


@pytest.mark.parametrize(
    "line",
    [
        rule(118.7, 101.5, 129.8, 101.5),
        rule(118.7, 92, 129.8, 92),
        rule(40, 97, 300, 97),
        "".join(rule(x, 97, x + 6, 97) for x in range(40, 300, 9)),
    ],
    ids=["underline", "overline", "passing rule", "passing dashes"],
)
def test_other_lines_strike_nothing(line):
    assert marks(pdf([FEE, line])) == []


def test_a_strike_over_a_line_end_is_one_run():
    printed = wrap(PROSE, 200)[:2]
    page = [text(line, y=100 + 13 * n, font="mono") for n, line in enumerate(printed)]
    page += [rule(72, 97 + 13 * n, 72 + 6 * len(x), 97 + 13 * n) for n, x in enumerate(printed)]
    assert marks(pdf(page)) == [("struck", " ".join(printed))]


def test_a_strike_across_a_cell_is_no_rule_of_its_table():
    rows = [["Part", "Fee"], ["Seal", "48000"]]
    data = pdf([table(rows, width=34), rule(110, 130, 137.8, 130)])
    assert tables(data) == [[["Part", "Fee"], ["Seal", "~~48000~~"]]]


def moved(*parts, size=10):
    """One line of (words, rise in points), with the moved ones at ``size``."""
    shown = "".join(f"/plain {size if up else 10} Tf {up} Ts ({words}) Tj " for words, up in parts)
    return f"q BT 72 700 Td {shown}ET Q\n"


@pytest.mark.parametrize("size", [10, 9, 6])
@pytest.mark.parametrize("rise", [2.5, 3.5, 6])
@pytest.mark.parametrize("rest", [" Pa", ""])
def test_text_that_rises_is_raised_whatever_its_size(size, rise, rest):
    line = moved(("It is 10", 0), ("-3", rise), (rest, 0), size=size)
    assert texts(pdf([line])) == [f"It is 10^-3{rest}"]


def test_a_note_mark_of_the_full_size_is_raised_after_a_stop():
    assert marks(pdf([moved(("It cost 45.", 0), ("2", 3))])) == [("raised", "²")]


def test_text_that_drops_at_its_full_size_is_lowered():
    assert texts(pdf([moved(("H", 0), ("2", -2), ("O", 0))])) == ["H₂O"]


@pytest.mark.parametrize(
    "page",
    [
        [moved(("Part 10", 0), ("6", 0.6))],
        [text("Total"), text("12", 100, 97.5)],
        [text("Name:"), text("Ann", 101.5, 97.5)],
        [text("型号"), text("AB", 92, 98)],
        [text("型号"), text("12", 92, 102)],
    ],
    ids=["a hair", "a word apart", "typed into a form", "Latin in Chinese", "figures in Chinese"],
)
def test_text_that_is_merely_off_the_line_is_not_marked(page):
    assert marks(pdf(page)) == []


def test_a_fonts_own_superior_figure_is_raised_though_it_is_named_as_a_plain_one():
    assert texts(superior_two("It is 10² Pa and 122 K")) == ["It is 10^2 Pa and 122 K"]
