from tests.document.links.reading import found

LAW = (
    "# 中华人民共和国劳动合同法",
    "## 第一章 总则",
    "第一条 企业等组织（以下称用人单位）适用本法。",
    "第二条 有下列情形之一的，可以解除：",
    "（一）试用期不合格的；",
    "（二）严重失职的。",
    "解除应当书面通知。",
    "## 第二章 责任",
)


def test_a_clause_is_a_target_with_all_its_paragraphs_and_so_is_each_part():
    law = found(*LAW)
    assert law.target("clause:2").startswith("第二条")
    assert law.target("clause:2").endswith("书面通知。")
    assert law.target("clause:2/1").endswith("严重失职的。")
    assert law.target("clause:2/2") == "解除应当书面通知。"
    assert law.target("clause:2//2") == law.target("clause:2/1/2") == "（二）严重失职的。"
    assert law.leads() == []


def test_a_citation_leads_to_the_most_exact_part_that_there_is():
    law = found(*LAW, "第三条 依照本法第二条第二款、第二条第一项和第一条第一款处理。")
    assert law.reached() == ["解除应当书面通知。", "（一）试用期不合格的；", LAW[2]]


def test_relative_citations_count_back_from_where_they_stand():
    law = found(
        *LAW, "第三条 违反前条的，罚款。", "再犯的，加倍。", "前款和第一款除外。", "前两款从轻。"
    )
    assert law.places() == [
        "第二条",
        "第三条第二款",
        "第三条第一款",
        "第三条第二款",
        "第三条第三款",
    ]


def test_another_law_is_not_taken_for_this_one():
    law = found(
        *LAW, "第三条 依照合同法第一条、第二条以及《民法典》第一条，不适用劳动合同法第二条。"
    )
    assert law.places() == ["合同法 clause:1", "合同法 clause:2", "民法典 clause:1", "第二条"]
    assert "劳动合同法" in law.all.names


def test_a_short_name_stands_for_the_text_that_it_was_given_to():
    law = found(
        "第一条 根据《中华人民共和国劳动争议调解仲裁法》（以下简称调解仲裁法）制定。",
        "第二条 仲裁机构错误理解调解仲裁法第一条的，不予支持。",
    )
    assert law.places() == ["劳动争议调解仲裁法", "劳动争议调解仲裁法 clause:1"]


def test_a_stale_number_leads_nowhere():
    assert found(*LAW, "第三条 依照第九条和附件二处理。").leads() == [
        ("第九条", None),
        ("附件二", None),
    ]


def test_a_volume_of_a_code_sends_the_clauses_that_it_lacks_to_the_other_volumes():
    volume = found(
        "# 中华人民共和国民法典", "第四百条 依据本法第十条。", "第四百零一条 依据本法第四百条。"
    )
    assert volume.places() == ["民法典 clause:10", "第四百条"]


def test_a_section_number_that_recurs_is_that_of_the_chapter_named_or_else_of_this_one():
    law = found(
        *("# 第一章 甲", "## 第一节 子", "甲子。", "# 第二章 乙", "## 第一节 丑", "乙丑。"),
        *("## 第二节 寅", "适用本章第一节。另见第一章第一节。再见第一节。"),
    )
    assert [text[-3:] for text in law.reached()] == ["乙丑。", "甲子。", "乙丑。"]


def test_a_table_of_contents_neither_cites_nor_is_cited():
    law = found(
        "目录", "第一章 总则", "第二章 责任", "# 第一章 总则", "见第二章。", "# 第二章 责任", "罚。"
    )
    assert law.reached() == ["# 第二章 责任\n\n罚。"]


def test_a_term_is_linked_once_in_each_clause_that_uses_it():
    law = found(*LAW, "第三条 用人单位应当付款，用人单位不得拖欠。", "第四条 用人单位应当备案。")
    assert law.leads("term") == [("用人单位", "用人单位")] * 2
    assert law.target("term:用人单位") == LAW[2]


def test_a_term_defined_for_one_chapter_is_not_linked_in_another():
    law = found(
        *("# 第一章 甲", "第一条 本章所称车辆，是指汽车。", "第二条 车辆应当登记。"),
        *("# 第二章 乙", "第三条 车辆包括自行车。"),
    )
    (use,) = law.all.links
    assert use.start == law.text.index("车辆应当")


def test_counting_words_in_a_manual_cite_nothing():
    assert found("# 命令", "写入第一条记录后，只有上一条成功才继续。").leads() == []


def test_a_title_in_book_marks_may_be_a_part_of_this_document():
    tender = found(
        *("# 第一章 投标人须知", "1.1 费用自理。", "1.2 详见第二章《采购需求》。"),
        *("# 第二章 采购需求", "按《投标人须知》第1.1条和《政府采购法》执行。"),
    )
    assert tender.places() == ["第二章", "1.1", "政府采购法"]


def test_the_tail_of_a_long_name_stands_for_it_but_a_short_one_is_another_law():
    law = found(
        "第一条 根据《劳动争议调解仲裁法》《劳动合同法》制定。",
        "第二条 适用调解仲裁法第十条，参照合同法第九条。",
    )
    assert law.places("clause") == ["劳动争议调解仲裁法 clause:10", "合同法 clause:9"]


def test_an_item_s_number_goes_on_with_the_clause_earlier_in_its_sentence():
    law = found(*LAW, "第三条 有本法第二条第一项规定的情形或者第二项规定的过错的，免责。")
    assert law.reached() == ["（一）试用期不合格的；", "（二）严重失职的。"]


def test_the_paragraph_before_a_numbered_one_is_its_neighbour():
    assert found("5.1 报价以大写为准。", "5.2 不一致的，按照前款修正。").places() == ["5.1"]


def test_a_rule_in_a_list_is_nearer_than_a_chapter_of_that_number():
    guide = found(
        "# 一、格式", "1. 括号不加空格，详见第2条。\n2. 缩进四格。", "# 二、命名", "要短。"
    )
    assert guide.reached() == ["2. 缩进四格。"]


def test_a_title_needs_no_quotation_marks_after_see():
    assert found("可以下发（见配网流程）。", "# 5．配网流程", "先广播。").places() == ["5"]
