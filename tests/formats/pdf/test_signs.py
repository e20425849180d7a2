import pytest

from app.document.spans import UNKNOWN
from app.formats.pdf.extract import tex_fonts
from tests.formats import results
from tests.formats.pdf.reading import PROSE, read, skipped, text_of
from tests.formats.samples.pdf import HEIGHT, paragraph, pdf, text
from tests.formats.samples.pdf_objects import font, form, sheet, to_unicode

NAMELESS = "/Encoding << /Differences [0 " + "/g17x " * 256 + "] >>"


def line(before, codes, after, y=100):
    """Plain words around some codes of the font that is being tried."""
    signs = f"/tried 10 Tf <{bytes(codes).hex()}> Tj"
    return (
        f"BT 72 {HEIGHT - y} Td /plain 10 Tf ({before}) Tj {signs} /plain 10 Tf ({after}) Tj ET\n"
    )


def with_font(name, *content, mapped=None, keys="", width=600):
    keys += f" /FirstChar 0 /LastChar 255 /Widths [{f'{width} ' * 256}]"
    keys += f" /FontDescriptor << /Type /FontDescriptor /FontName /{name} /Flags 4 >>"
    keys += " /ToUnicode 11 0 R" if mapped else ""
    objects = [font(name, keys), to_unicode(mapped or {})]
    return sheet(*content, objects=objects, fonts="/tried 10 0 R")


@pytest.mark.parametrize("name", ["Symbol", "SymbolMT", "ABCDEF+SymbolMT", "Symbol,Bold"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"keys": "/Encoding /WinAnsiEncoding"},
        {"keys": NAMELESS},
        {"mapped": {0xB3: "\uf0b3", 0x6D: "\uf06d"}},
        {"mapped": {0xB3: "³", 0x6D: "m"}},
        {"mapped": {0xB3: "≥", 0x6D: "μ"}},
    ],
    ids=["own encoding", "Windows encoding", "no names", "private", "positions", "already right"],
)
def test_symbol_gives_its_signs_however_the_file_names_them(name, options):
    data = with_font(name, line("", b"\xb3", " 12 V"), line("Draws 50 ", b"m", "A", 200), **options)
    assert text_of(data).replace("µ", "μ").split("\n\n") == ["≥ 12 V", "Draws 50 μA\n"]


@pytest.mark.parametrize(
    ("name", "code", "sign"),
    [
        ("Wingdings-Regular", 0xFE, "☑"),
        ("Wingdings2", 0x50, "✓"),
        ("ZapfDingbats", 0x34, "✔"),
        ("MT-Extra", 0x6C, "ℓ"),
    ],
)
def test_other_symbol_fonts_give_their_signs(name, code, sign):
    assert text_of(with_font(name, line("Set ", [code], " here"))) == f"Set {sign} here\n"


def test_a_sign_that_is_already_right_is_not_converted_again():
    data = with_font("SymbolMT", line("Acme", b"\x01\x02", " 3"), mapped={1: "®", 2: "×"})
    assert text_of(data) == "Acme®× 3\n"


@pytest.mark.parametrize(
    ("name", "character", "width", "sign"),
    [
        ("BAAAAA+OpenSymbol", "m", 576, "μ"),
        ("BAAAAA+OpenSymbol", "W", 768, "Ω"),
        ("BAAAAA+OpenSymbol", "£", 794, "≤"),
        ("CIDFont+F3", "\uf06c", 549, "λ"),
        ("CIDFont+F3", "\uf06c", 747, UNKNOWN),
        ("CIDFont+F3", "\uf0b1", 549, "±"),
        ("Lato", "\ue123", 500, UNKNOWN),
    ],
)
def test_a_font_that_stands_in_for_symbol_is_known_by_its_width(name, character, width, sign):
    data = with_font(name, line("Set ", b".", " = 5"), mapped={ord("."): character}, width=width)
    assert text_of(data) == f"Set {sign} = 5\n"


@pytest.mark.parametrize(
    ("name", "character"),
    [
        ("SymbolMT", "\uf0b7"),
        ("SymbolMT", "\uf0a8"),
        ("Wingdings", "\uf0a7"),
        ("Wingdings", "\uf077"),
        ("Wingdings", "Ø"),
        ("CIDFont+F3", "\uf0d8"),
        ("FontAwesome", "\uf054"),
    ],
)
def test_bullets_stay_bullets(name, character):
    items = (line("", b"a", f" {words}", y) for words, y in [("Seals", 100), ("Belts", 114)])
    reading = read(with_font(name, *items, mapped={ord("a"): character}))
    assert [words for _, _, words in results.items(reading)] == ["Seals", "Belts"]
    assert skipped(reading) == {}


def test_unknown_signs_that_differ_down_a_list_are_not_taken_for_bullets():
    items = line("", b"a", " Seals"), line("", b"b", " Belts", 114)
    data = with_font("FontAwesome", *items, mapped={ord("a"): "\uf14a", ord("b"): "\uf0c8"})
    assert text_of(data).split() == [UNKNOWN, "Seals", UNKNOWN, "Belts"]
    assert skipped(read(data)) == {"characters": "page 1"}


def test_a_page_of_many_unknown_icons_is_no_scan():
    rows = (line(f"Row {n} ", b"aaaaa", "", 100 + 20 * n) for n in range(6))
    data = with_font("FontAwesome", *rows, mapped={ord("a"): "\uf005"})
    assert (skipped(read(data)), text_of(data).count(UNKNOWN)) == ({"characters": "page 1"}, 30)


@pytest.mark.parametrize(
    ("name", "codes", "after", "expected"),
    [
        ("ABCDEF+CMEX10", b"X", " x", "a ∑ x"),
        ("CMEX10", b"\x12\x13", "", "a ()"),
        ("CMEX10", b"8<:", " x", "a { x"),
        ("CMSY10", b"6", "= b", "a ≠ b"),
        ("CMSY7", b"0", "", "a ′"),
        ("CMMI10", b"`", "", "a ℓ"),
        ("MSAM10", b"6", " b", "a ⩽ b"),
    ],
)
def test_the_glyphs_of_texs_maths_fonts_are_named(name, codes, after, expected):
    assert text_of(with_font(name, line("a ", codes, after), keys=NAMELESS)).strip() == expected


def test_texs_fonts_have_a_sign_at_each_position():
    sizes = [len(tex_fonts.tex_signs(name)) for name in ("CMEX10", "CMSY10", "CMMI10", "MSAM10")]
    assert sizes == [128, 128, 128, 96]


def test_a_glyph_with_no_name_keeps_its_place_between_figures():
    data = with_font("Lato", line("From ", b"3\x965", " days"), keys=NAMELESS.replace("[0", "[128"))
    assert text_of(data) == f"From 3{UNKNOWN}5 days\n"


def test_a_glyphs_serial_number_is_not_passed_off_as_a_letter():
    data = pdf([paragraph(PROSE), text("7RW", y=300, font="unmapped")])
    assert text_of(data).split()[-1] == UNKNOWN * 3


def test_glyphs_that_are_numbered_by_unicode_are_read():
    words = "The seals are checked every month."
    assert text_of(pdf([text(words, font="unmapped")])).strip() == words


def test_the_codes_of_a_simple_font_with_no_names_are_taken_for_letters():
    assert text_of(with_font("Lato", line("A ", b"seal", ""), keys=NAMELESS)) == "A seal\n"


def test_a_spelled_out_ligature_in_a_form_stays_in_its_word():
    ligature = "/Span << /ActualText (ff) >> BDC (#) Tj EMC"
    content = f"BT /plain 40 Tf 300 2900 Td (An o) Tj {ligature} (ice) Tj ET"
    objects, resources = [form(content, box="0 0 2400 3400")], "/XObject << /part 10 0 R >>"
    data = sheet("0.25 0 0 0.25 0 0 cm /part Do", objects=objects, resources=resources)
    assert text_of(data) == "An office\n"


def test_a_minus_in_the_symbol_font_before_a_figure_is_no_bullet():
    data = with_font("SymbolMT", line("", b"-", " 5 degrees is the least."), mapped={45: "\uf02d"})
    assert text_of(data) == "− 5 degrees is the least.\n"


def test_a_minus_in_the_symbol_font_before_a_tab_is_a_bullet():
    page = line("", b"-", ""), text("5 bolts are needed.", 90)
    assert text_of(with_font("SymbolMT", *page, mapped={45: "\uf02d"})) == "- 5 bolts are needed.\n"
