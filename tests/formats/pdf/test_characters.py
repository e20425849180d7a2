import pytest

from app.document.spans import UNKNOWN
from app.formats.pdf.extract.fonts import face
from app.formats.pdf.extract.runs import plain_characters
from app.formats.pdf.mending import Mender
from tests.formats.pdf.reading import PROSE, outline, read, skipped, text_of, texts
from tests.formats.samples.pdf import paragraph, pdf, text


@pytest.mark.parametrize(
    ("name", "weight", "traits"),
    [
        ("ABCDEF+Arial-BoldMT", 0, (True, False, False)),
        ("NimbusRomNo9L-MediItal", 400, (True, True, False)),
        ("Roboto-Medium", 400, (False, False, False)),
        ("CMBX12", 400, (True, False, False)),
        ("SimSun", 700, (False, False, False)),
        ("F2", 700, (True, False, False)),
        ("CourierNewPSMT", 400, (False, False, True)),
    ],
)
def test_a_font_is_judged_by_its_name_before_its_weight(name, weight, traits):
    style = face(name, 0, weight)
    assert (style.bold, style.italic, style.mono) == traits


def test_ligatures_radicals_and_loose_accents_become_what_people_type():
    assert plain_characters("ﬁnal ⽂件 caf´e") == "final 文件 café"


def test_size_is_taken_through_the_text_matrix():
    scaled = "BT /plain 1 Tf 18 0 0 18 72 {} Tm ({}) Tj ET\n"
    page = [scaled.format(760, "Seals"), paragraph(PROSE, y=110)]
    page += [scaled.format(640, "Valves"), paragraph(PROSE, y=230)]
    assert outline(pdf(page)) == [(1, "Seals"), (1, "Valves")]


def test_text_that_is_drawn_twice_for_bold_is_read_once():
    page = [text("Warranty", 72), text("terms", 120), text("Warranty", 72.3), text("terms", 120.3)]
    assert text_of(pdf(page)).split() == ["Warranty", "terms"]


def test_a_raised_digit_does_not_join_its_number():
    assert texts(pdf([text("10", 72), text("5", 83.2, 96, size=6), text("Pa", 90)])) == ["10^5 Pa"]


@pytest.mark.parametrize("pitch", [12, 20])
def test_spread_out_chinese_is_neither_spaced_nor_a_table(pitch):
    line = "劳动者在试用期内提前三日通知用人单位可以解除"
    page = [text(c, 72 + pitch * n, 100 + 16 * row) for row in range(3) for n, c in enumerate(line)]
    assert "".join(texts(pdf(page))) == line * 3


def test_the_gap_between_chinese_and_digits_is_not_a_space():
    page = [text("保修期为", 72), text("12", 114.5), text("个月。", 128.2)]
    assert texts(pdf(page)) == ["保修期为12个月。"]


def test_text_beyond_the_crop_box_is_left_out_and_reported():
    data = pdf([text("Shown."), text("Slug", y=800)], page_keys="/CropBox [0 300 595 842]")
    assert texts(data) == ["Shown."]
    assert skipped(read(data)) == {"text outside the page": "page 1"}


def test_glyphs_without_meaning_are_reported_not_guessed():
    data = pdf([paragraph(PROSE), text("一二", y=300, font="unmapped")])
    assert texts(data) == [PROSE.strip(), UNKNOWN * 2]
    assert skipped(read(data)) == {"characters": "page 1"}


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["routine mainte-", "nance"], "routine maintenance"),
        (["a built-", "in pump"], "a built-in pump"),
        (["self-", "service"], "self-service"),
        (["short-", "and long-term"], "short- and long-term"),
        (["COVID-", "19"], "COVID-19"),
        (["the Anglo-", "Saxon"], "the Anglo-Saxon"),
        (["a dash -", "here"], "a dash - here"),
        (["a low of -", "20 degrees"], "a low of -20 degrees"),
        (["it reached −", "20"], "it reached −20"),
        (["from 10 -", "20"], "from 10 - 20"),
        (["保修期", "为三年"], "保修期为三年"),
        (["使用", "PostgreSQL"], "使用PostgreSQL"),
        (["https://example.org/a_", "b"], "https://example.org/a_b"),
        (["two", "words"], "two words"),
    ],
)
def test_line_ends_are_mended(lines, joined):
    assert Mender(["It is built-in."]).join(lines) == joined
