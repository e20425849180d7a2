import pytest

from app.document.blocks import Kind
from app.document.reading import OutlineSource
from tests.formats.pdf.reading import PROSE, outline, read, texts
from tests.formats.samples.pdf import lines, paragraph, pdf, text

CHINESE = "操作人员在每班开始前检查密封件，记录压力读数，并在值班日志上签字确认。" * 2


def page(*headings, body=PROSE, top=80):
    """Each heading is its text, or its text, size and font; a paragraph follows each."""
    drawn = []
    for n, heading in enumerate(headings):
        title, size, font = (heading, 10, "plain") if isinstance(heading, str) else heading
        drawn += [text(title, y=top + 100 * n, size=size, font=font)]
        drawn += [paragraph(body, y=top + 100 * n + 24)]
    return drawn


def levels(*headings, **options):
    return [level for level, _ in outline(pdf(page(*headings, **options)))]


def test_numbers_in_three_sizes_make_a_tree_three_deep():
    headings = [("1 Pumps", 18, "plain"), ("1.1 Seals", 14, "plain"), ("1.1.1 Wear", 12, "plain")]
    assert outline(pdf(page(*headings))) == [(1, "1 Pumps"), (2, "1.1 Seals"), (3, "1.1.1 Wear")]


def test_size_and_weight_alone_give_levels():
    large, medium, bold = ("Pumps", 18, "plain"), ("Seals", 14, "plain"), ("Wear", 10, "bold")
    assert levels(large, medium, bold, medium, large) == [1, 2, 3, 2, 1]


def test_stroked_chinese_counts_as_bold():
    assert levels(("适用范围", 10, "bold"), ("保修条款", 10, "bold"), body=CHINESE) == [1, 1]


def test_numbering_alone_gives_headings_but_clauses_are_none():
    titles = ("第一章 总则", "第一条 目的", "第二条 范围", "第二章 保修", "一、期限", "二、范围")
    assert outline(pdf(page(*titles, body=CHINESE))) == [
        (1, "第一章 总则"),
        (1, "第二章 保修"),
        (2, "一、期限"),
        (2, "二、范围"),
    ]


def test_series_of_one_look_nest_in_the_order_they_open():
    titles = (
        "I. Scope",
        "A. Pumps",
        "1. Seals",
        "2. Valves",
        "B. Motors",
        "II. Costs",
        "References",
    )
    assert levels(*((title, 10, "bold") for title in titles)) == [1, 2, 3, 3, 2, 1, 1]


def test_items_nest_under_parts_and_bold_lines_under_items():
    titles = ("PART I", "Item 1. Business", "Customers", "Item 2. Properties", "PART II")
    assert levels(*((title, 10, "bold") for title in titles)) == [1, 2, 3, 2, 1]


def test_a_plain_number_is_a_heading_where_its_clauses_follow():
    drawn = page(
        ("第一章 须知", 16, "plain"),
        ("第二章 格式", 16, "plain"),
        ("第三章 合同", 16, "plain"),
        body=CHINESE,
    )
    drawn += [lines(["1 样品", "1.1 样品须密封。", "2 费用", "2.1 费用自理。"], y=400)]
    assert outline(pdf(drawn))[3:] == [(2, "1 样品"), (2, "2 费用")]


def test_run_in_headings_are_cut_from_their_paragraphs():
    drawn = page(("A. Indexing", 10, "bold"), ("B. Search", 10, "bold"))
    for y, lead in ((300, "1) Terms:"), (340, "2) Ranks:")):
        drawn += [text(lead, y=y, font="italic"), text("They are counted.", 120, y)]
    assert texts(pdf(drawn))[-4:] == [
        "## 1) Terms",
        "They are counted.",
        "## 2) Ranks",
        "They are counted.",
    ]


def test_a_number_over_its_title_and_a_wrapped_title_are_one_heading():
    long = "Keeping the pumps and the valves of the north station in good"
    first = [text("Chapter 1", size=16), text("Pumps", y=135, size=22), paragraph(PROSE, y=170)]
    second = [lines([f"1.1 {long}", "order"], y=300, size=15), paragraph(PROSE, y=350)]
    assert outline(pdf(first + second)) == [(1, "Chapter 1 Pumps"), (2, f"1.1 {long} order")]


@pytest.mark.parametrize(
    "line",
    [
        ("Table 1: Spare parts", 10, "bold"),
        ("Never run the pump dry.", 10, "bold"),
        ("WARNING", 10, "bold"),
        ("p = 3 bar", 14, "plain"),
        ("3 people attended", 10, "plain"),
    ],
)
def test_captions_sentences_asides_and_formulas_are_not_headings(line):
    assert levels(("Seals", 16, "plain"), line, ("Valves", 16, "plain")) == [1, 1]


def test_bold_lists_and_pasted_titles_do_not_break_a_numbered_outline():
    numbered = [("1 Pumps", 16, "bold"), *((f"1.{n} Model", 13, "bold") for n in (1, 2, 3))]
    intruders = [("1. Open", 10, "bold"), ("2. Close", 10, "bold"), ("Class Pump", 20, "bold")]
    assert levels(*numbered[:3], *intruders, numbered[3]) == [1, 2, 2, 2]


def test_a_title_with_its_authors_is_not_a_section():
    front = [text("Pumps in Winter", 210, 60, size=24), text("Ada Lee", 275, 90, size=12)]
    data = pdf(front + page(("Seals", 14, "bold"), ("Valves", 14, "bold"), top=140))
    assert outline(data) == [(1, "Seals"), (1, "Valves")]
    assert texts(data)[:2] == ["Pumps in Winter", "Ada Lee"]


def test_a_cover_has_no_headings():
    cover = [text("Pump Guide", y=300, size=30), text("Acme Works", y=400, size=16)]
    chapters = [
        page((title, 16, "plain"), body=title + PROSE) for title in ("Seals", "Belts", "Oil")
    ]
    assert outline(pdf(cover, *chapters)) == [(1, "Seals"), (1, "Belts"), (1, "Oil")]


def test_the_contents_page_finds_plain_headings_and_its_indents_nest_them():
    entries = [("Pumps", 72, 1), ("Seals", 90, 1), ("Valves", 90, 2), ("Motors", 72, 2)]
    contents = [
        text(title + " ." * 30, x, 100 + 15 * n) + text(str(number), 515, 100 + 15 * n)
        for n, (title, x, number) in enumerate(entries)
    ]
    data = pdf(contents, page("Pumps", "Seals"), page("Valves", "Motors", body="Oil. " + PROSE))
    assert outline(data) == [(1, "Pumps"), (2, "Seals"), (2, "Valves"), (1, "Motors")]
    assert read(data).coverage.outline == (OutlineSource.CONTENTS_PAGE,)
    assert texts(data, Kind.LIST) == ["- Pumps … 1\n- Seals … 1\n- Valves … 2\n- Motors … 2"]


def test_a_contents_list_without_page_numbers_is_not_a_run_of_sections():
    titles = ["I. Scope", "II. Costs"]
    listed = [text("Contents", size=14), lines(titles, y=130, font="bold")]
    data = pdf(listed + page(*((title, 10, "bold") for title in titles), top=200))
    assert outline(data) == [(1, "Contents"), (1, "I. Scope"), (1, "II. Costs")]


def test_a_long_heading_is_not_joined_to_the_next_over_the_text_between_them():
    first = "Keeping the pumps and valves of the north station in order"
    data = pdf(page((first, 16, "bold")), page(("Costs", 16, "bold"), body="Oil. " + PROSE))
    assert outline(data) == [(1, first), (1, "Costs")]


def test_a_form_pasted_into_a_chapter_stays_inside_it_and_its_section():
    headings = [("第一章 格式", 16, "bold"), ("一、资格", 13, "bold"), ("投标文件", 26, "bold")]
    headings += [
        ("二、报价", 13, "bold"),
        ("附件1 报价表", 16, "bold"),
        ("第二章 合同", 16, "bold"),
    ]
    assert levels(*headings, body=CHINESE) == [1, 2, 3, 2, 2, 1]


def test_an_unnumbered_part_still_holds_the_chapters_straight_after_it():
    drawn = []
    for n, part in enumerate(("Basics", "Repairs"), 1):
        chapter = page((f"Chapter {n} Pumps", 16, "bold"), body=f"{part}. {PROSE}", top=300)
        drawn.append([text(part, y=250, size=24), *chapter])
    assert [level for level, _ in outline(pdf(*drawn))] == [1, 2, 1, 2]


def test_a_heading_left_in_plain_type_is_found_between_its_siblings():
    titles = [(f"Unit {n}: Pumps", 10, "plain" if n == 3 else "bold") for n in range(1, 6)]
    assert levels(*titles) == [1] * 5


def test_a_name_printed_again_under_its_numbered_heading_is_no_second_heading():
    drawn = page(("第一章 总则", 14, "bold"), body=CHINESE)
    drawn += [text("第二章 授权委托书格式", y=200, size=14, font="bold")]
    drawn += page(("授权委托书", 18, "bold"), body=CHINESE, top=240)
    assert outline(pdf(drawn)) == [(1, "第一章 总则"), (1, "第二章 授权委托书格式")]


def test_signatures_and_rows_of_labels_are_not_headings():
    drawn = page(("Seals", 10, "bold"), ("Valves", 10, "bold"))
    drawn += [text("Name of the part", y=290, font="bold"), text("Code", 400, 290, font="bold")]
    drawn += [paragraph(PROSE, y=340), text("/s/ The Secretary", y=430)]
    drawn += page(("Company Secretary", 10, "bold"), top=460)
    assert outline(pdf(drawn)) == [(1, "Seals"), (1, "Valves")]


def test_the_word_chapter_its_number_and_its_title_may_take_a_line_each():
    def chapter(n, number, title):
        stack = [text("CHAPTER", y=200 + 40 * n, font="bold")]
        stack += [text(number, y=225 + 40 * n, size=14, font="bold")]
        stack += [text(title, y=270 + 40 * n, size=14, font="bold")]
        return stack + page((f"{n}.1 Scope", 14, "bold"), body=f"{title}. {PROSE}", top=400)

    assert outline(pdf(chapter(1, "ONE", "PUMPS"), chapter(2, "TWO", "BELTS"))) == [
        (1, "CHAPTER ONE PUMPS"),
        (2, "1.1 Scope"),
        (1, "CHAPTER TWO BELTS"),
        (2, "2.1 Scope"),
    ]


def test_a_stacked_heading_ranks_by_its_largest_line():
    drawn = page(("Chapter 1 Pumps", 22, "plain"))
    drawn += [text("Appendix A", y=220, size=18), text("Oil", y=255, size=22)]
    assert outline(pdf([*drawn, paragraph(PROSE, y=290)]))[1] == (1, "Appendix A Oil")


def test_a_centred_title_that_was_broken_by_hand_is_one_heading():
    broken = [text("北站水泵维护", 250, 200, size=16), text("服务合同", 266, 230, size=16)]
    drawn = [*page(("第一章 总则", 16, "plain"), body=CHINESE), *broken, paragraph(CHINESE, y=260)]
    assert [title for _, title in outline(pdf(drawn))] == ["第一章 总则", "北站水泵维护服务合同"]


def test_a_name_set_as_the_first_line_of_a_heading_is_none_itself():
    drawn = page(("Item 1. Pumps", 10, "bold"), ("Item 2. Belts", 10, "bold"))
    assert len(outline(pdf([*drawn, text("Acme Works", y=167, font="bold")]))) == 2


def test_a_centred_first_heading_is_not_taken_for_the_authors():
    drawn = [text("Pumps in Winter", 210, 60, size=24)]
    for y, title in ((110, "Seals"), (220, "Belts")):
        drawn += [text(title, 280, y, size=14), paragraph(PROSE, y=y + 24)]
    assert outline(pdf(drawn)) == [(1, "Seals"), (1, "Belts")]


def test_a_note_at_the_foot_of_a_cover_does_not_end_the_covers():
    covers = [
        [text("Pump Guide", y=300, size=30), text("Printed on recycled paper.", y=730)],
        [text("Acme Works", y=400, size=16), text("Leeds", y=440)],
    ]
    names = ("Seals", "Belts", "Oil", "Fans", "Pipes", "Tanks")
    chapters = [page((name, 16, "plain"), body=name + PROSE) for name in names]
    assert outline(pdf(*covers, *chapters)) == [(1, name) for name in names]


def test_a_glossary_between_two_items_belongs_to_the_first():
    titles = ("PART I", "Item 1. Business", "Glossary", "Item 2. Properties")
    assert levels(*((title, 10, "bold") for title in titles)) == [1, 2, 3, 2]


def test_a_first_subsection_in_plain_type_is_found_before_the_second():
    headings = [("1 Pumps", 16, "bold"), "1.1 Seals", ("1.2 Belts", 13, "bold")]
    headings += [("1.3 Fans", 13, "bold"), ("2 Motors", 16, "bold")]
    assert levels(*headings) == [1, 2, 2, 2, 1]


def test_an_annex_does_not_take_the_subsections_of_the_section_that_holds_it():
    headings = [("2 资格", 16, "bold"), ("2.1 企业", 14, "bold"), ("附件2 标准", 12, "bold")]
    assert levels(*headings, ("2.1.1 证明", 12, "bold"), body=CHINESE) == [1, 2, 3, 3]


@pytest.mark.parametrize(
    "line",
    [
        ("1. 周一，周二，周三", 14, "plain"),
        ("□ Done", 10, "bold"),
    ],
)
def test_clauses_and_tick_boxes_are_not_headings(line):
    assert levels(("Seals", 16, "plain"), line, ("Valves", 16, "plain")) == [1, 1]


def test_a_skipped_number_does_not_nest_its_neighbours():
    titles = ("一、范围", "二、材料", "四、验收", "五、保修")
    assert levels(*((title, 14, "bold") for title in titles), body=CHINESE) == [1, 1, 1, 1]


def test_a_series_that_starts_again_further_in_is_another():
    titles = ("1. Pumps", "A. Seals", "1. Wear", "2. Oil", "B. Belts", "2. Motors")
    assert levels(*((title, 10, "bold") for title in titles)) == [1, 2, 3, 3, 2, 1]


def test_a_preface_in_larger_type_does_not_hold_the_chapters():
    headings = [("Preface", 22, "bold"), *((f"Chapter {n} Pumps", 16, "bold") for n in (1, 2))]
    assert levels(*headings) == [1, 1, 1]


def test_clauses_with_titles_in_bold_are_headings():
    assert levels(("第一条 目的", 10, "bold"), ("第二条 范围", 10, "bold"), body=CHINESE) == [1, 1]


def test_chinese_numerals_make_headings_in_plain_type_under_large_ones():
    chapters = [(f"第{n}章 水泵", 16, "bold") for n in "一二三"]
    assert levels(*chapters, "一、期限", "二、范围", body=CHINESE) == [1, 1, 1, 2, 2]


def test_a_run_in_heading_may_have_a_section_number():
    drawn = page(("1 Pumps", 14, "bold"))
    for y, lead in ((200, "1.1 Seals."), (240, "1.2 Belts.")):
        drawn += [text(lead, y=y, font="bold"), text("They are checked daily.", 122, y)]
    assert outline(pdf(drawn))[1:] == [(2, "1.1 Seals"), (2, "1.2 Belts")]


def test_a_bold_title_at_the_texts_size_joins_the_chapter_over_it():
    drawn = [text("Chapter 1", y=60, font="bold"), *page(("Pumps", 10, "bold"))]
    assert outline(pdf(drawn)) == [(1, "Chapter 1 Pumps")]
