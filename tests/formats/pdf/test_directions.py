import textwrap

import pytest

from app.formats.pdf.extract.runs import plain_characters
from tests.formats.pdf.reading import PROSE, outline, read, skipped, tables, texts
from tests.formats.samples.pdf import box, lines, paragraph, pdf, rule, table, text
from tests.formats.samples.pdf_scripts import FONTS, column, seen, seen_from_the_right, stacked

RIVER = "河边的磨坊每逢秋收之后开工，麦子先在院中晒干，再由水车碾成面粉，装袋以后送往粮店。"
FERRY = "渡口的木船每日往返六次，遇到大雾或涨水便停航，乘客可以改走上游的石桥。"


def document(*pages):
    return pdf(*pages, page_keys=FONTS)


def columns(draw, *paragraphs, x=500, length=20):
    printed = [line for words in paragraphs for line in textwrap.wrap(words, length)]
    return [draw(line, x - 20 * n) for n, line in enumerate(printed)]


@pytest.mark.parametrize("draw", [column, stacked])
def test_vertical_paragraphs_are_read_downwards_and_from_the_right(draw):
    assert texts(document(columns(draw, RIVER, FERRY))) == [RIVER, FERRY]


def test_a_vertical_paragraph_is_placed_where_it_is_printed():
    [block] = read(document(columns(stacked, FERRY))).blocks
    left, top, right, bottom = block.spans[0].place.box
    assert (left, right) == pytest.approx((500 / 595, 512 / 595), abs=0.003)
    assert (top, bottom) == pytest.approx((100 / 842, 340 / 842), abs=0.003)


def test_vertical_pages_keep_their_headings_and_lose_their_level_heads_and_numbers():
    titles = ["第一章磨坊", "第二章渡口", "第三章石桥"]
    pages = [
        [
            text("乡村见闻", 270, 40),
            stacked(title, 500, size=18),
            *columns(stacked, words, x=470),
            text(str(n), 295, 810),
        ]
        for n, (title, words) in enumerate(zip(titles, [RIVER, FERRY, RIVER], strict=True), 1)
    ]
    data = document(*pages)
    assert outline(data) == [(1, title) for title in titles]
    assert skipped(read(data)) == {"running header": "pages 1-3", "page number": "pages 1-3"}


def test_vertical_punctuation_becomes_what_people_type():
    assert plain_characters("﹁茶﹂︐︵米︶︒") == "「茶」，（米）。"


@pytest.mark.parametrize("draw", [column, stacked])
def test_a_vertical_label_in_a_cell_is_read_from_the_right(draw):
    page = [paragraph(PROSE, y=40), table([["Kind", "Limit"]], y=100), box(72, 120, 120, 70)]
    page += [box(192, 120, 120, 70), draw("主要技术", 130, 125), draw("参数表", 114, 125)]
    assert tables(document([*page, text("220", 196, 150)]))[0][1] == ["主要技术参数表", "220"]


def test_a_loosely_set_vertical_sentence_on_a_level_page_is_read_downwards():
    loose = [text(c, 500 - 20 * (n // 14), 300 + 13 * (n % 14)) for n, c in enumerate(FERRY)]
    assert FERRY in "".join(texts(document([paragraph(RIVER * 3), *loose])))


def test_single_characters_under_each_other_in_level_rows_stay_in_their_rows():
    page = [lines("甲乙丙丁", 72), lines(["水泵", "阀门", "电机", "仪表"], 86)]
    assert "".join(texts(document(page))).replace(" ", "") == "甲水泵乙阀门丙电机丁仪表"


@pytest.mark.parametrize("draw", [seen, seen_from_the_right])
@pytest.mark.parametrize(
    ("looks", "reads"),
    [
        ("םויה רוגס רשגה", "הגשר סגור היום"),
        (".םילקש 1,250.50 הלוע הז", "זה עולה 1,250.50 שקלים."),
        ("2019-2021 םינשב 15% לש החנה", "הנחה של 15% בשנים 2019-2021"),
        ("דבלב Red Hat 9 לע לעופ הז", "זה פועל על Red Hat 9 בלבד"),
        ("םויה (תבשב אל) חותפ", "פתוח (לא בשבת) היום"),
        ("םויה )תבשב אל( חותפ", "פתוח (לא בשבת) היום"),
        ("דבלב Linux (x64) לע לעופ הז", "זה פועל על Linux (x64) בלבד"),
        ("It says בוט רקוב to all of us", "It says בוקר טוב to all of us"),
        ("\ufee1\ufefb\ufeb3 \u0661\u0662 باب", "باب ١٢ سلام"),
        ("2021-2019 ةنس نم", "من سنة 2019-2021"),
    ],
)
def test_right_to_left_lines_are_put_in_the_order_of_reading(draw, looks, reads):
    assert texts(document([draw(looks)])) == [reads]


def test_a_vowel_sign_follows_its_letter():
    assert texts(document([seen("םול\u05b8ש")])) == ["ש\u05b8לום"]


def test_a_mirrored_comparison_is_named_as_the_brackets_are_or_not_at_all():
    assert texts(document([seen("(םויה) ריחמ > ףס")])) == ["סף < מחיר (היום)"]
    assert texts(document([seen(")םויה( ריחמ < ףס")])) == ["סף < מחיר (היום)"]
    assert texts(document([seen("ריחמ > ףס")])) == ["סף \ufffd מחיר"]


def test_right_to_left_paragraphs_wrap_and_their_columns_start_at_the_right():
    first, second = (f"{w} " + "הגשר סגור היום בגלל הגשם " * 6 + "מאוד." for w in ("אחד", "שתיים"))
    page = [
        seen(line[::-1], right, 100 + 13 * n)
        for words, right in ((first, 520), (second, 280))
        for n, line in enumerate(textwrap.wrap(words, 34))
    ]
    assert texts(document(page)) == [first, second]
    assert read(document(page)).blocks[0].spans[0].place.box[2] == pytest.approx(
        520 / 595, abs=1e-3
    )


def test_a_right_to_left_table_starts_at_the_right():
    page = [table([["", ""]] * 2, y=87), seen("םש", 305), seen("ריחמ", 185)]
    page += [seen("הפמ", 305, 120), seen("12.50", 185, 120)]
    assert tables(document(page)) == [[["שם", "מחיר"], ["מפה", "12.50"]]]


def test_a_strike_in_a_right_to_left_line_stays_on_its_figure():
    page = [seen("םילקש 35 48 ריחמה"), rule(472, 97, 484, 97)]
    assert texts(document(page)) == ["המחיר ~~48~~ 35 שקלים"]


def test_vertical_lines_that_are_drawn_a_row_at_a_time_are_read_downwards():
    across = sorted(range(len(RIVER)), key=lambda n: n % 14)
    page = [text(RIVER[n], 500 - 20 * (n // 14), 100 + 12 * (n % 14), size=12) for n in across]
    assert texts(document(page)) == [RIVER]


def test_level_lines_of_spread_characters_are_read_across():
    page = [text(c, 72 + 18 * (n % 14), 100 + 20 * (n // 14), size=12) for n, c in enumerate(RIVER)]
    assert "".join(texts(document(page))).replace(" ", "") == RIVER


def test_vertical_prose_between_level_paragraphs_is_one_paragraph_in_its_place():
    loose = [stacked(FERRY[n : n + 18], 500 - n, 300) for n in (0, 18)]
    page = [paragraph(PROSE), *loose, paragraph(PROSE, y=600)]
    assert texts(document(page)) == [PROSE.strip(), FERRY, PROSE.strip()]


def test_a_level_line_over_a_vertical_page_comes_first():
    page = [text("乡村见闻两则", 400, 70), *columns(stacked, RIVER, FERRY)]
    assert texts(document(page)) == ["乡村见闻两则", RIVER, FERRY]


def test_short_vertical_pages_are_not_slides():
    assert outline(document(columns(stacked, RIVER), columns(stacked, FERRY))) == []


def test_a_tight_table_of_single_characters_keeps_its_rows():
    rows = [["甲", "乙", "丙", "丁", "戊"], *(list(RIVER[n : n + 5]) for n in range(0, 25, 5))]
    cells = [
        (c, 72 + 24 * x, 100 + 11 * y) for y, row in enumerate(rows) for x, c in enumerate(row)
    ]
    page = [box(x, y, 24, 11) + text(c, x + 7, y + 9) for c, x, y in cells]
    assert tables(document(page)) == [rows]
