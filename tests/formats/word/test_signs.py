import pytest

from tests.formats.results import outline, skipped, text, texts
from tests.formats.samples.word import (
    heading,
    level,
    list_definition,
    numbered,
    p,
    part,
    run,
    style,
    table,
    text_box,
)
from tests.formats.samples.word_settings import bare_field, face, setting, word

SYMBOL = face("Symbol")
STYLES = style("Greek", "Greek", font=SYMBOL, kind="character") + style("P", "Signs", font=SYMBOL)
SIGNS = run("7 ") + run("m", SYMBOL) + run("m ") + bare_field("SYMBOL 177 \\f Symbol") + run(" 1")


@pytest.mark.parametrize(
    "body",
    [
        heading(SIGNS),
        table(["A", "B"], ["x", p(SIGNS)]),
        p(text_box(p(SIGNS))),
        p(run("See") + '<w:r><w:footnoteReference w:id="1"/></w:r>'),
    ],
    ids=["heading", "cell", "text box", "note"],
)
def test_signs_are_named_wherever_the_text_is(body):
    note = part("footnotes", f'<w:footnote w:id="1">{p(SIGNS)}</w:footnote>')
    assert "7 μm ± 1" in text(word(body, related={"f": ("footnotes", "f.xml", note)}))


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (p(run("W£", SYMBOL)), "Ω≤"),
        (p(run("\uf057", SYMBOL)), "Ω"),
        (p(run("W", setting("rStyle", "Greek"))), "Ω"),
        (p(run("W") + run("W", face("Arial")), style="P"), "ΩW"),
        (p(run("W", setting("rFonts", asciiTheme="minorHAnsi")), style="P"), "W"),
        (p(run("W£", setting("rFonts", ascii="Symbol", hAnsi="Arial"))), "Ω£"),
        (p(run("W£", setting("rFonts", eastAsia="Symbol", cs="Symbol"))), "W£"),
        (p(run("W", setting("rFonts", cs="Symbol") + "<w:cs/>")), "Ω"),
        (p(run("\uf0fe", setting("rFonts", eastAsia="Wingdings"))), "☑"),
        (p(run("温度a", SYMBOL)), "温度α"),
        (p(run("mA", face("Segoe UI Symbol"))), "mA"),
        (p(f"<w:r>{setting('sym', font='Symbol', char='006D')}</w:r>"), "μ"),
        (p("<w:r><w:t>re</w:t><w:softHyphen/><w:t>pay\xadment</w:t></w:r>"), "repayment"),
    ],
)
def test_each_character_is_drawn_in_the_font_of_its_slot(body, shown):
    assert texts(word(body, styles=STYLES)) == [shown]


def test_the_documents_default_font_can_be_a_symbol_font():
    defaults = (
        f"<w:docDefaults><w:rPrDefault><w:rPr>{SYMBOL}</w:rPr></w:rPrDefault></w:docDefaults>"
    )
    assert texts(word(p("p"), styles=defaults)) == ["π"]


def test_a_sign_that_cannot_be_named_keeps_its_place_and_is_reported():
    reading = word(
        p(run("5 ") + f"<w:r>{setting('sym', font='Odd', char='E123')}</w:r>" + run("A"))
    )
    assert (texts(reading), skipped(reading)) == (["5 \ufffdA"], [("symbol", "page 1")])


def test_a_lists_letters_are_drawn_in_its_font_and_its_digits_stay():
    greek = list_definition(1, level("%1)", "lowerLetter", extra=f"<w:rPr>{SYMBOL}</w:rPr>"))
    assert texts(word(p("x.", numbered(1)), numbering=greek)) == ["α) x."]
    digits = list_definition(1, level("%1.", extra=f"<w:rPr>{face('Wingdings')}</w:rPr>"))
    assert texts(word(p("x.", numbered(1)), numbering=digits)) == ["1. x."]


def test_a_ticked_bullet_is_an_ornament_unless_others_are_crossed():
    font = f"<w:rPr>{face('Wingdings')}</w:rPr>"
    tick, cross = (
        list_definition(id, level(sign, "bullet", extra=font))
        for id, sign in ((1, "\uf0fc"), (2, "\uf0fb"))
    )
    assert texts(word(p("Cats", numbered(1)), numbering=tick)) == ["- Cats"]
    body = p("Cats", numbered(1)) + p("Dogs", numbered(2))
    assert texts(word(body, numbering=tick + cross)) == ["- ✓ Cats\n- ✗ Dogs"]


@pytest.mark.parametrize(
    ("numerals", "start", "shown"),
    [
        (setting("numFmt", "cardinalText"), 142, "One hundred forty-two"),
        (setting("numFmt", "ordinalText"), 30, "Thirtieth"),
        (setting("numFmt", "ordinalText"), 21, "Twenty-first"),
        (setting("numFmt", "custom", format="001, 002, 003, ..."), 7, "007"),
        (setting("numFmt", "decimalZero"), 0, "00"),
        (setting("numFmt", "chicago"), 6, "††"),
        (setting("numFmt", "russianLower"), 3, "в"),
        (setting("numFmt", "ideographZodiacTraditional"), 11, "甲戌"),
    ],
)
def test_numbers_are_written_in_their_format(numerals, start, shown):
    numbering = list_definition(1, setting("start", start) + numerals + setting("lvlText", "%1."))
    assert outline(word(heading("Rent", 1, numbered(1)), numbering=numbering)) == [
        (1, f"{shown}. Rent")
    ]


def moved(words, half_points, size=20):
    return run(words, setting("position", half_points) + setting("sz", size))


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (run("2") + moved("10", 6), "2^10"),
        (run("CO") + moved("2", -4, 14), "CO₂"),
        (moved("10", -10) + moved("3", -4, 14), "10^3"),
        (run("Lot 1") + moved("2", 1), "Lot 12"),
        (run("where ") + moved("it is the mean of", -6), "where it is the mean of"),
        (run("其中") + moved("为均值", -6), "其中为均值"),
        (moved("T", -8, 60) + run("erms"), "Terms"),
        (moved("12", 6) + moved("34", 6, 22), "1234"),
    ],
)
def test_text_that_is_moved_off_the_line_is_marked_unless_it_is_only_lined_up(runs, shown):
    assert texts(word(p(runs))) == [shown]


def test_a_large_initial_is_part_of_its_word():
    assert texts(word(p("R", setting("framePr", dropCap="drop")) + p("ent is due."))) == [
        "Rent is due."
    ]
