import pytest

from tests.formats.results import outline, skipped, texts
from tests.formats.samples.word import (
    cell,
    field,
    field_mark,
    heading,
    level,
    list_definition,
    numbered,
    p,
    part,
    row,
    run,
    table,
)
from tests.formats.samples.word_settings import (
    W14,
    bare_field,
    code,
    face,
    setting,
    simple_field,
    word,
)

UP = setting("vertAlign", "superscript")


def line(runs, **parts):
    (found,) = texts(word(p(runs), **parts))
    return found


def numbers(*codes):
    body = "".join(p(bare_field(one) + run(" it is.")) for one in codes)
    return [found.removesuffix(" it is.") for found in texts(word(body))]


@pytest.mark.parametrize("build", [bare_field, simple_field, field])
@pytest.mark.parametrize(
    ("instruction", "shown"),
    [
        (' SYMBOL 179 \\f "Symbol" \\s 12 \\h ', "≥"),
        ('symbol 0x6D \\f"Symbol"', "μ"),
        ("SYMBOL 61527 \\f Symbol", "Ω"),
        ('SYMBOL 82 \\f "Wingdings 2"', "☑"),
        ("SYMBOL 128 \\a", "€"),
        ('SYMBOL 8804 \\u \\f "Arial"', "≤"),
        ("SYMBOL 0x817D \\j", "±"),
        ("SYMBOL 9999999", "\ufffd"),
        ("= 3 \\* GB3", "③"),
        ('QUOTE "as is"', "as is"),
        ("GOTOBUTTON top Back up", "Back up"),
        ("EQ \\f(3,4)", "3/4"),
        ("eq \\F(a+b;2)", "(a+b)/2"),
        ("EQ 2\\f(1,2)", "2 1/2"),
        ("EQ \\f(\\r(2),2)", "√2/2"),
        ("EQ \\r(3,x+1)", "³√(x+1)"),
        ("EQ 10\\s\\up 6(-3)", "10^-3"),
        ("EQ N\\s\\do3(2)", "N₂"),
        ("EQ SO\\o\\al(\\s\\up4(2-),\\s\\do2(4))", "SO₄^2-"),
        ("EQ \\o\\ac(○,12)", "⑫"),
        ("EQ \\o\\ac(□,√)", "√\u20de"),
        ("EQ \\o(=,/)", "≠"),
        ("EQ \\o(\\s\\up 8(市政),\\s\\do 3(园林))", "市政园林"),
        ("EQ \\b\\lc\\[\\rc\\)(\\a\\co2(0,1))", "[0, 1)"),
        ("EQ \\x\\to(x)", "x\u0305"),
        ("EQ \\i\\su(1,9,k)", "∑₁^9 k"),
        ("EQ \\f(1\\,000,7)", "(1,000)/7"),
    ],
)
def test_a_field_with_no_result_shows_what_its_code_says(build, instruction, shown):
    assert line(build(instruction)) == shown


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (field("SYMBOL 177 \\f Symbol", "±"), "±"),
        (bare_field("SYM", "BOL 1", "09 \\f Symbol"), "μ"),
        (bare_field(code("SYMBOL 109", face("Symbol"))), "μ"),
        (bare_field(code("SYMBOL 163 \\f Symbol", "<w:strike/>")), "~~≤~~"),
        (run("a") + bare_field(code("SYMBOL 163 \\f Symbol", "<w:vanish/>")), "a"),
        (run("3") + bare_field("EQ \\f(1,2)") + run("kg"), "3 1/2 kg"),
        (bare_field("EQ \\f(", code("p", face("Symbol")), ",x", code("2", UP), ")"), "π/x²"),
        (bare_field("EQ \\f(", bare_field("SYMBOL 112 \\f Symbol"), ",2)"), "π/2"),
        (bare_field("MACROBUTTON Tick ", bare_field("SYMBOL 254 \\f Wingdings")), "☑"),
        (bare_field("AUTONUM") + run("5 kg"), "1. 5 kg"),
        (run("a") + field("SET rate 9", "9"), "a"),
    ],
)
def test_a_fields_text_has_the_form_and_the_place_of_its_code(runs, shown):
    assert line(runs) == shown


def test_the_result_of_a_field_inside_anothers_code_is_not_shown():
    condition = field_mark("begin") + code("IF ") + field("MERGEFIELD days", "40") + code(" > 30")
    assert line(condition + field_mark("separate") + run("Late") + field_mark("end")) == "Late"


def test_a_field_that_only_word_can_work_out_is_reported():
    assert skipped(word(p(run("Total") + bare_field("= SUM(ABOVE)")))) == [("field", "page 1")]


def test_a_button_that_is_never_closed_ends_with_its_paragraph():
    body = p(field_mark("begin") + code("MACROBUTTON None Sign")) + p("Next")
    assert texts(word(body)) == ["Sign", "Next"]


def test_automatic_numbers_follow_their_switches():
    codes = ("AUTONUM", "AUTONUM \\s :", "AUTONUM \\* alphabetic \\s )", "AUTONUM \\* ROMAN")
    assert numbers(*codes, "AUTONUMLGL \\e") == ["1.", "2:", "c)", "IV.", "5"]


@pytest.mark.parametrize(
    ("kind", "titles", "last"),
    [
        ("AUTONUM", ["1.", "1.", "2.", "2."], "1."),
        ("AUTONUMLGL", ["1.", "1.1.", "1.2.", "2."], "2.1."),
        ("AUTONUMOUT", ["I.", "A.", "B.", "II."], "A."),
    ],
)
def test_automatic_numbers_follow_the_headings(kind, titles, last):
    runs = bare_field(kind) + run(" Rent")
    reading = word("".join(heading(runs, depth) + p(runs + run(".")) for depth in (1, 2, 2, 1)))
    assert [title.split()[0] for _, title in outline(reading)] == titles
    assert texts(reading)[-1] == f"{last} Rent."


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("", ["1)", "a)", "b)", "7)", "a)"]),
        ("OutlineDefault", ["I.", "A.", "B.", "VII.", "A."]),
        ('"LegalDefault"', ["1.", "1.1.", "1.2.", "7.", "7.1."]),
    ],
)
def test_list_fields_count_by_level_from_their_start(name, shown):
    switches = ("", "\\l 2", "\\l2", "\\l 1 \\s 7", "\\l 2")
    assert numbers(*(f"LISTNUM {name} {one}" for one in switches)) == shown


def test_list_fields_in_a_numbered_paragraph_are_its_next_level():
    choices = run("Pay ") + bare_field("LISTNUM") + run(" now or ") + bare_field("LISTNUM")
    body = p(choices + run(" later."), numbered(1)) + p("Never.", numbered(1, 1))
    assert texts(word(body)) == ["1. Pay (a) now or (b) later.\n   (c) Never."]


def test_a_list_field_can_name_one_of_the_files_lists():
    named = list_definition(1, level("Rule %1")).replace(
        "<w:lvl ", setting("name", "R") + "<w:lvl "
    )
    assert line(bare_field("LISTNUM R \\s 4"), numbering=named) == "Rule 4"


def test_sequences_count_by_name_and_go_on_from_a_stored_number():
    codes = ("SEQ A", "SEQ B \\* ALPHABETIC", "SEQ a", "SEQ A \\c", "SEQ A \\r 9 \\# 00")
    assert numbers(*codes) == ["1", "A", "2", "2", "09"]
    step = bare_field("SEQ A \\s 1")
    body = p(field("SEQ A", "4") + bare_field("SEQ A \\h") + run("/") + step) + heading("Two")
    assert texts(word(body + p(step))) == ["4/6", "# Two", "1"]


def choices(chosen):
    entries = "".join(setting("listEntry", name) for name in ("Rail", "Road", "Air"))
    return f"<w:ffData><w:ddList>{chosen}{entries}</w:ddList></w:ffData>"


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        (choices(""), "Rail"),
        (choices(setting("default", 1)), "Road"),
        (choices(setting("result", 2) + setting("default", 1)), "Air"),
        (f"<w:checkBox>{setting('default', 1)}</w:checkBox>", "☒"),
        (f"<w:checkBox>{setting('default', 1)}{setting('checked', 0)}</w:checkBox>", "☐"),
    ],
)
def test_a_form_field_shows_its_value(data, shown):
    assert line(bare_field("FORMDROPDOWN", data=data)) == shown


def test_a_choice_that_is_also_stored_as_text_is_read_once():
    start = field_mark("begin", choices("")) + code("FORMDROPDOWN") + field_mark("separate")
    assert line(start + run("Rail") + field_mark("end")) == "Rail"


def control(settings, content=""):
    return (
        f"<w:sdt><w:sdtPr {W14}>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"
    )


UNFILLED = "<w:showingPlcHdr/>"
PROMPTED = f"{UNFILLED}<w:placeholder>{setting('docPart', 'P')}</w:placeholder>"
RAIL = setting("listItem", displayText="Rail", value="r")
LIST = f'<w:dropDownList w:lastValue="r">{RAIL}</w:dropDownList>'
GLOSSARY = part(
    "glossaryDocument",
    f"<w:docParts><w:docPart><w:docPartPr>{setting('name', 'P')}</w:docPartPr>"
    f"<w:docPartBody>{p('Your depot')}</w:docPartBody></w:docPart></w:docParts>",
)


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (control(LIST, run("Road")), "Road"),
        (control(LIST), "Rail"),
        (control(UNFILLED + LIST, run("Rail")), "Rail"),
        (control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'), "☒"),
        (control(setting("date", fullDate="2031-05-06T00:00:00Z")), "2031-05-06"),
        (control(setting("date", fullDate="2031-05-06T00:00:00Z"), run("6 May")), "6 May"),
        (control(PROMPTED, run("Leeds")), "Leeds"),
        (control(PROMPTED, run("Your depot")), ""),
        (control(UNFILLED + LIST, run("Pick one")), ""),
        (control(UNFILLED, run("单击或点击此处输入文字。")), ""),
    ],
)
def test_a_content_control_shows_its_value_and_not_its_prompt(runs, shown):
    reading = word(p(run("By:") + runs), related={"g": ("glossaryDocument", "g.xml", GLOSSARY)})
    assert texts(reading) == [f"By:{shown}"]
    assert skipped(reading) == ([] if shown else [("placeholder", "page 1")])


def test_a_control_around_a_cell_shows_its_value_there():
    assert texts(word(table(row("By", control(LIST, cell()))))) == ["| By | Rail |"]


def test_a_symbol_field_is_drawn_from_its_code_though_its_stored_result_has_lost_the_font():
    body = p(run("Gap 7 ") + field('SYMBOL 109 \\f "Symbol"', "m") + run("m"))
    assert texts(word(body)) == ["Gap 7 μm"]
