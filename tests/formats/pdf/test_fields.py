import pytest

from tests.formats.pdf.reading import read, skipped, text_of
from tests.formats.samples.pdf import string, text
from tests.formats.samples.pdf_objects import annotation, form, sheet

OPTIONS = "/Opt [[(a) (By road)] [(b) (By rail)] [(c) (By sea)]]"
DROP_DOWN, TYPED_IN, SEVERAL = 1 << 17, 1 << 17 | 1 << 18, 1 << 21
RADIO, BUTTON, PASSWORD, COMB = 1 << 15, 1 << 16, 1 << 13, 1 << 24
SCRIPT = "/AA << /F << /S /JavaScript /JS (AFDate_FormatEx\\(1\\)) >> >>"


def shown(keys, drawn=None, objects=()):
    """What follows the label of a field. ``drawn`` is the text of its stored appearance."""
    look = form(f"/Tx BMC BT /plain 10 Tf 2 4 Td {drawn} ET EMC", box="0 0 120 14")
    keys += " /AP << /N 10 0 R >>" if drawn else ""
    widget = annotation("Widget", 110, 90, 120, 14, f"/T (field) {keys}")
    data = sheet(text("Entry:"), objects=[look, *objects], annotations=[widget])
    return text_of(data).removeprefix("Entry:").strip()


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (f"/Ff {DROP_DOWN} {OPTIONS} /V (b)", "By rail"),
        (f"/Ff {DROP_DOWN} {OPTIONS} /V (b) /I [0]", "By rail"),
        (f"/Ff {DROP_DOWN} {OPTIONS} /V (By sea)", "By sea"),
        (f"/Ff {DROP_DOWN} /Opt [(Red) (Blue)] /V (Blue)", "Blue"),
        (f"/Ff {DROP_DOWN} /Opt [[(1) {string('快递')}] [(2) {string('自取')}]] /V (2)", "自取"),
        (f"/Ff {DROP_DOWN} {OPTIONS}", ""),
        (f"/Ff {TYPED_IN} {OPTIONS} /V (By hand)", "By hand"),
        (f"{OPTIONS} /V (c)", "By sea"),
        (f"/Ff {SEVERAL} {OPTIONS} /V [(a) (c)]", "By road; By sea"),
        (f"/Ff {SEVERAL} {OPTIONS} /I [0 1]", "By road; By rail"),
    ],
)
def test_a_choice_reads_as_its_label(keys, expected):
    assert shown(f"/FT /Ch {keys}") == expected


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("/V /Yes /AS /Yes", "☑"),
        ("/V /Off /AS /Off", "☐"),
        ("", "☐"),
        ("/V /Yes /AP << /N << /Yes 10 0 R >> >>", "☑"),
        (f"/Ff {RADIO} /V /B /AS /B", "☑"),
        (f"/Ff {RADIO} /V /B /AS /Off", "☐"),
        (f"/Ff {BUTTON} /AS /N", ""),
    ],
)
def test_a_box_or_radio_button_shows_its_state(keys, expected):
    assert shown(f"/FT /Btn {keys}") == expected


@pytest.mark.parametrize(
    ("keys", "drawn", "expected"),
    [
        ("/V (1234.5)", "($1,234.50) Tj", "$1,234.50"),
        ("/V (0.075)", "(7.5%) Tj", "7.5%"),
        (f"/V (5 Mar 24) {SCRIPT}", "(2024-03-05) Tj", "2024-03-05"),
        ("/V (1234.5)", None, "1234.5"),
        ("/V (1234.5)", " ", "1234.5"),
        (f"/Ff {COMB} /MaxLen 3 /V (407)", "(4) Tj 30 0 Td (0) Tj 30 0 Td (7) Tj", "407"),
        ("/V (Mill Lane, Oakford)", "(Mill Lane,) Tj", "Mill Lane, Oakford"),
        ("/V (Mill Lane) /AS /N", None, "Mill Lane"),
        ("", "(Mill Lane) Tj", "Mill Lane"),
        (f"/Ff {PASSWORD} /V (tern)", None, "****"),
    ],
)
def test_a_typed_value_reads_as_it_is_displayed(keys, drawn, expected):
    assert shown(f"/FT /Tx {keys}", drawn).replace("\\", "") == expected


def test_a_choice_is_read_from_the_parent_of_its_widget():
    field = f"<< /FT /Ch /Ff {DROP_DOWN} /T (way) {OPTIONS} /V (c) /Kids [11 0 R] >>"
    widget = annotation("Widget", 110, 90, 120, 14, "/Parent 10 0 R")
    assert text_of(sheet(text("Entry:"), objects=[field], annotations=[widget])).split()[1:] == [
        "By",
        "sea",
    ]


@pytest.mark.parametrize(("look", "expected"), [("/AP << /N 10 0 R >>", "Rail"), ("", "b")])
def test_a_field_that_has_lost_its_form_reads_as_it_is_drawn(look, expected):
    widget = annotation("Widget", 110, 90, 120, 14, f"/FT /Ch /V (b) {look}")
    drawn = form("BT /plain 10 Tf 2 4 Td (Rail) Tj ET", box="0 0 120 14")
    data = sheet(text("Entry:"), objects=[drawn], annotations=[widget])
    assert text_of(data.replace(b"/AcroForm", b"/LostForm")).split() == ["Entry:", expected]


def test_the_words_of_a_stamp_are_read_and_are_no_comment():
    look = form("BT /plain 10 Tf 2 4 Td (Withdrawn) Tj ET", box="0 0 120 14")
    stamp = annotation("Stamp", 72, 200, 120, 14, "/Contents (Withdrawn) /AP << /N 10 0 R >>")
    data = sheet(text("Fees for May."), objects=[look], annotations=[stamp])
    assert (text_of(data).split(), skipped(read(data))) == (
        ["Fees", "for", "May.", "Withdrawn"],
        {},
    )
