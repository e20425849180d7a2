import pytest

from app.document.headings import display_width, ends_in_page_number, numbered_headings

TEXT = "这是一段正文。"


def headings(*lines):
    return [(level, lines[i]) for i, level in numbered_headings(lines).items()]


def with_text(*titles):
    return [line for title in titles for line in (title, TEXT)]


def levels(*titles):
    return [level for level, _ in headings(*with_text(*titles))]


@pytest.mark.parametrize(
    "sentences",
    [
        ["1 person attended the first meeting.", "2 people attended the second."],
        ["1 person attended", "2 people attended"],
        ["1. 甲方应当在十日内付款。", "2. 乙方应当开具发票。"],
        ["第一章规定了本法的适用范围。", "第二章规定了合同的订立。"],
        ["一、将第三条修改为以下内容，自公布之日起施行：", "二、删去第五条。"],
        ["Chapter 1 describes the method", "Chapter 2 gives the results"],
        ["3.5 Million Sold"],
        ["12 Angry Men"],
    ],
)
def test_a_sentence_that_merely_starts_with_a_number_is_not_a_heading(sentences):
    assert headings(*with_text(*sentences)) == []


def test_named_divisions_nest_by_rank():
    titles = (
        "第一编 总则",
        "第一章 基本规定",
        "第一节 能力",
        "第二编 物权",
        "第一分编 通则",
        "第一章 登记",
    )
    assert levels(*titles) == [1, 2, 3, 1, 2, 3]


def test_other_styles_nest_in_order_of_appearance():
    assert levels("一、背景", "（一）现状", "（二）问题", "二、方案") == [1, 2, 2, 1]
    assert levels("1 Scope", "1.1 Aims", "1.1.1 Detail", "2 Terms") == [1, 2, 3, 1]


def test_an_appendix_and_a_customary_title_return_to_the_top():
    assert levels("前言", "第一章 总则", "第一节 范围", "附录A 术语") == [1, 1, 2, 1]


def test_clauses_and_their_items_are_not_headings():
    lines = [
        "第一章 总则",
        "第一条 范围",
        "（一）货物",
        TEXT,
        "（二）服务",
        TEXT,
        "第二条 定义",
        TEXT,
    ]
    assert headings(*lines) == [(1, "第一章 总则")]


def test_items_with_nothing_below_them_are_a_list():
    assert headings(TEXT, "1. Apples", "2. Pears", "3. Plums", TEXT) == []


def test_a_short_title_may_end_in_a_colon():
    assert levels("一、项目编号", "二、投标报名：", "三、联系方式：") == [1, 1, 1]


def test_a_long_title_is_believed_after_a_strong_label_only():
    long = "关于" + "建设工程施工合同" * 6 + "的问题"
    assert levels("一、总则", f"二、{long}", "三、附则") == [1, 1, 1]
    assert levels("1. 总则", f"2. {long}", "3. 附则") == [1, 1]


@pytest.mark.parametrize(
    "contents",
    [
        ["第一章 总则……1", "第二章 保修\t4"],
        ["第一章 总则", "第二章 保修"],
        ["目　录", "第一章 总的规定", "第二章 保修和退换"],
    ],
)
def test_a_typed_contents_list_is_not_a_run_of_headings(contents):
    lines = [*contents, *with_text("第一章 总则", "第二章 保修")]
    assert list(numbered_headings(lines)) == [len(contents), len(contents) + 2]


def test_a_contents_list_whose_numbers_start_again_is_followed_to_its_end():
    titles = ["第一编 总则", "第一章 甲", "第二章 乙", "第二编 分则", "第一章 丙"]
    body = [*titles[:2], TEXT, titles[2], TEXT, *titles[3:], TEXT]
    assert list(numbered_headings(["目录", *titles, *body])) == [6, 7, 9, 11, 12]


def test_a_contents_title_with_no_list_takes_no_headings():
    assert len(headings("目录", *with_text("第一章 总则", "第二章 保修", "第一章 附件"))) == 3


def test_a_page_number_needs_a_leader_or_a_tab():
    assert ends_in_page_number("Scope . . . . 12")
    assert ends_in_page_number("总则………（3）")
    assert not ends_in_page_number("Windows 11")


def test_a_chinese_character_is_two_columns_wide():
    assert (display_width("ab"), display_width("总则，ab")) == (2, 8)


@pytest.mark.parametrize(
    ("first", "reference", "second"),
    [
        ("5.1 范围", "5.2所列材料除外。", "5.2 材料"),
        ("5.1 范围", "5.2 所列材料除外", "5.2 材料"),
        ("5.1 范围", "5.2规定的材料除外", "5.2 材料"),
        ("5.1 范围", "5.2 规定的材料除外", "5.2 材料"),
        ("5.1范围", "5.1 不适用于旧件。", "5.2材料"),
        ("5.1 范围", "5.2、5.3中的材料除外", "5.2 材料"),
        ("第一章总则", "第二章另有规定的除外。", "第二章材料"),
        ("一、范围", "二、三两项除外。", "二、材料"),
        ("（一）范围", "（二）项所述材料除外", "（二）材料"),
        ("5.1 Scope", "5.2 lists the exceptions.", "5.2 Materials"),
        ("5.1 Scope", "5.2 (Materials) does not apply.", "5.2 Materials"),
        ("5.1 Scope", "5.1 and 5.2 apply to 泵", "5.2 Materials"),
        ("Section 5.1 Scope", "Section 5.2 does not apply.", "Section 5.2 Materials"),
        ("1 Scope", "2 below lists the exceptions.", "2 Materials"),
    ],
)
def test_a_line_that_opens_with_a_cross_reference_takes_no_headings_place(first, reference, second):
    assert headings(first, reference, second, TEXT) == [(1, first), (1, second)]
    assert headings(first, TEXT, second, reference) == [(1, first), (1, second)]


def test_several_cross_references_may_follow_one_another():
    references = ["5.2 另有规定。", "5.3 也适用。", "5.4 不适用。"]
    assert len(headings("5.1 范围", *references, "5.2 材料", TEXT)) == 2


def test_two_sections_that_were_given_one_number_are_both_kept():
    assert levels("5.1 范围", "5.2 材料", "5.2 试验方法", "5.3 包装") == [1, 1, 1, 1]


def test_a_title_may_open_like_a_reference():
    assert levels("5.1 所有权", "5.2 的士费", "5.3 规定的试验", "5.4 中止") == [1, 1, 1, 1]


def test_short_items_of_two_lists_of_sentences_do_not_make_a_run():
    first = ["1. 甲方", "2. 按期付款。", "3. 按期验收。"]
    second = ["1. 按期交货。", "2. 乙方", "3. 开具发票。"]
    assert headings(*first, TEXT, *second) == []
