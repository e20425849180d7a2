import pytest

from app.document.serialiser import lay_out
from tests.formats.results import outline, read, text
from tests.formats.samples.word import (
    docx,
    field_mark,
    field_start,
    heading,
    level,
    list_definition,
    numbered,
    outline_level,
    p,
    ps,
    run,
    style,
    table,
    text_box,
)

TEXT = p("这是一段正文，说明了本节的内容。")
BOLD, CENTRED = "<w:b/>", '<w:jc w:val="center"/>'
TAB = "<w:r><w:tab/></w:r>"


def word(*body, **parts):
    return read("a.docx", docx("".join(body), **parts))


def large(points):
    return f'<w:b/><w:sz w:val="{2 * points}"/>'


def sections(*titles, font=""):
    return "".join(p(title, font=font) + TEXT for title in titles)


def test_outline_levels_count_whatever_the_style_is_called():
    styles = style("1", "公文一级", outline_level(0)) + style("2", "派生", based_on="1")
    body = p("甲", style="1") + p("乙", outline_level(1)) + p("丙", outline_level(9))
    reading = word(body, p("丁", style="2"), p("戊", outline_level(9), style="1"), styles=styles)
    assert outline(reading) == [(1, "甲"), (2, "乙"), (1, "丁")]
    assert reading.coverage.outline == ("styles",)


def test_built_in_headings_count_by_name_and_styles_may_loop():
    styles = style("a", "标题 2", based_on="b") + style("b", "Other", based_on="a")
    reading = word(p("One", style="Heading1"), p("Two", style="a"), styles=styles)
    assert outline(reading) == [(1, "One"), (2, "Two")]


def test_a_style_need_not_state_its_type():
    untyped = style("a", "Chapter", outline_level(0)).replace('w:type="paragraph"', "")
    assert outline(word(p("One", style="a"), styles=untyped)) == [(1, "One")]


def test_an_outline_level_on_body_text_makes_no_heading():
    sentence = p("投标人应当在开标之前十日内，向采购人提交全部的资格证明文件。", outline_level(0))
    assert (
        outline(word(sentence, p("56153207", outline_level(0)), heading("很长的正文" * 30))) == []
    )


def test_an_empty_numbered_line_in_a_heading_style_is_no_heading():
    body = heading("Scope", 1, numbered(1)) + heading("", 1, numbered(1))
    assert outline(word(body, numbering=list_definition(1, level("%1")))) == [(1, "1 Scope")]


def test_tables_and_text_boxes_hold_no_headings_unless_they_are_the_document():
    boxed = p(text_box(heading("Boxed"))) + table([heading("Cell"), "b"])
    assert outline(word(heading("Real"), boxed)) == [(1, "Real")]
    assert outline(word(table([heading("Framed") + TEXT]))) == [(1, "Framed")]


@pytest.mark.parametrize(
    "body",
    [
        ps("第一章 总则", "第一条 为了规范管理，制定本办法。", "第二条 适用范围"),
        p(
            "<w:r><w:br/></w:r>".join(
                map(run, ["第一章 总则", "第一条 制定本办法。", "第二条 适用范围"])
            )
        ),
    ],
    ids=["paragraphs", "line breaks"],
)
def test_unstyled_articles_are_clause_labels_and_not_headings(body):
    reading = word(body)
    assert outline(reading) == [(1, "第一章 总则")]
    assert [block.clause for block in lay_out(reading.blocks).blocks] == [None, 1, 2]
    assert reading.coverage.outline == ("numbering",)


def test_clauses_that_recur_in_a_second_contract_are_not_a_contents_list():
    reading = word(ps("第一条 甲方付款。", "第二条 乙方交货。") * 2)
    assert [block.clause for block in lay_out(reading.blocks).blocks] == [1, 2, 1, 2]


def test_bold_articles_are_still_not_headings():
    assert outline(word(sections("第一条 范围", "第二条 定义", font=BOLD))) == []


@pytest.mark.parametrize(
    "contents",
    [
        ps("目录", "第一章 总则", "第二章 保修"),
        p("第一章 概述", style="T") + p("第二章 维修", style="T"),
        p(field_start("TOC") + run("第一章 概述")) + p(run("第二章 维修") + field_mark("end")),
        heading(run("总则") + TAB + run("1")) + heading(run("保修") + TAB + run("2")),
    ],
    ids=["typed", "styles", "field", "in heading styles"],
)
def test_a_contents_list_is_kept_as_a_list_and_makes_no_sections(contents):
    reading = word(contents, sections("第一章 总则", "第二章 保修"), styles=style("T", "toc 1"))
    assert outline(reading) == [(1, "第一章 总则"), (1, "第二章 保修")]
    assert [len(block.items) for block in reading.blocks if block.kind == "list"] == [2]


def test_a_contents_field_that_is_never_closed_takes_no_styled_headings():
    assert outline(word(p(field_start("TOC") + run("Scope")), heading("Scope"))) == [(1, "Scope")]


def test_formatting_alone_gives_levels_by_prominence():
    title = p("Handbook", CENTRED, font=large(22))
    body = p("Leave", font=large(16)) + sections("Annual", "Sick", font=BOLD)
    reading = word(title, body, sections("Pay", font=large(16)))
    assert outline(reading) == [(1, "Leave"), (2, "Annual"), (2, "Sick"), (1, "Pay")]
    assert reading.coverage.outline == ("formatting",)


@pytest.mark.parametrize(
    "font", ['<w:rFonts w:eastAsia="黑体"/>', '<w:color w:val="2F5496"/><w:sz w:val="22"/>']
)
def test_a_heavy_face_or_a_larger_coloured_line_stands_out(font):
    assert outline(word(sections("背景", "方案", font=font))) == [(1, "背景"), (1, "方案")]


@pytest.mark.parametrize(
    "lines",
    [
        ("请务必按时提交。", "逾期不予受理。"),
        ("注意事项如下：", "所需材料如下："),
        ("表1 价格", "表2 数量"),
        ("甲方：某公司", "乙方：某大学"),
    ],
)
def test_bold_sentences_captions_and_form_lines_are_not_headings(lines):
    assert outline(word(TEXT, sections(*lines, font=BOLD))) == []


def test_bold_lines_that_head_nothing_are_not_headings():
    names = "".join(p(name, font=BOLD) for name in ("张三", "李四", "王五"))
    assert outline(word(TEXT, names, TEXT, p("某某公司", font=BOLD))) == []


def test_what_precedes_the_contents_list_is_a_cover():
    cover = p("某某公司", font=large(16)) + ps("二〇二四年", "目录", "总则……1", "保修……2")
    reading = word(cover, sections("总则", "保修", font=large(16)), TEXT * 8)
    assert outline(reading) == [(1, "总则"), (1, "保修")]


def test_an_unnumbered_title_takes_the_level_of_the_numbered_ones_that_it_looks_like():
    body = sections("1 范围", font=large(16)) + sections("1.1 目的", "1.2 对象", font=BOLD)
    reading = word(body, sections("2 术语", "致谢", font=large(16)))
    assert [level for level, _ in outline(reading)] == [1, 2, 2, 1, 1]


def test_a_numbered_line_set_like_the_headings_is_one_though_its_run_is_broken():
    assert len(outline(word(sections("1. 范围", "2. 术语", "5. 要求", font=BOLD)))) == 3


def test_a_plain_nested_list_is_not_an_outline_but_numbered_titles_over_prose_are():
    numbering = list_definition(1, level("%1."), level("%2)", "lowerLetter"))
    fruit, tools = p("Fruit", numbered(1)), p("Tools", numbered(1))
    item = p("Something", numbered(1, 1))
    assert outline(word(fruit, item, tools, item, numbering=numbering)) == []
    assert len(outline(word(fruit, TEXT, tools, TEXT, numbering=numbering))) == 2


def test_plain_numbered_lines_in_a_styled_document_stay_text():
    body = "".join(heading(title) + sections("1. 登录", "2. 查询") for title in "甲乙丙")
    reading = word(body)
    assert outline(reading) == [(1, "甲"), (1, "乙"), (1, "丙")]
    assert text(reading).count("1. 登录") == 3


def test_bold_numbered_lines_go_below_the_deepest_styled_level():
    body = heading("甲") + sections("一、现状", "二、问题", font=BOLD)
    reading = word(body, heading("乙"), TEXT, heading("丙"), TEXT)
    assert [level for level, _ in outline(reading)] == [1, 2, 2, 1, 1]


def test_a_heading_whose_style_was_forgotten_is_found_between_its_siblings():
    body = heading("一、甲") + TEXT + sections("二、乙") + heading("三、丙") + TEXT
    reading = word(body, heading("四、丁"), TEXT)
    assert outline(reading) == [(1, "一、甲"), (1, "二、乙"), (1, "三、丙"), (1, "四、丁")]


def test_styles_on_the_front_matter_only_do_not_hide_the_numbered_chapters():
    front = heading("任务书") + heading("修改页", 2) + heading("目录", 2)
    assert outline(word(front, sections("1 范围", "2 要求")))[3:] == [(1, "1 范围"), (1, "2 要求")]


def test_chapters_go_below_a_styled_title():
    reading = word(heading("管理办法"), sections("第一章 总则", "第二章 附则"))
    assert [level for level, _ in outline(reading)] == [1, 2, 2]
