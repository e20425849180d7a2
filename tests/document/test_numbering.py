import pytest

from app.document.numbering import CLAUSE, chinese_number, parse_label


@pytest.mark.parametrize(
    ("line", "style", "number", "rest"),
    [
        ("第三章　总则", "第章", (3,), "总则"),
        ("　　第 12 节 监护", "第节", (12,), "监护"),
        ("第二編 物權", "第编", (2,), "物權"),
        ("第壹章 总则", "第章", (1,), "总则"),
        ("第一分编 通则", "第分编", (1,), "通则"),
        ("第一百零五条之一 本法", CLAUSE, (105,), "本法"),
        ("十一、其他问题", "一、", (11,), "其他问题"),
        ("贰、實施方式", "一、", (2,), "實施方式"),
        ("（二）评标", "(一)", (2,), "评标"),
        ("（3）投标函", "(1)", (3,), "投标函"),
        ("4) Scope", "1)", (4,), "Scope"),
        ("②3号楼", "①", (2,), "3号楼"),
        ("１３．投标的语言", "1.", (13,), "投标的语言"),
        ("1.2.3接口", "1.1.1", (1, 2, 3), "接口"),
        ("B.2 Terms", "1.1", (2, 2), "Terms"),
        ("IV. Results", "I.", (4,), "Results"),
        ("C. Costs", "A.", (3,), "Costs"),
        ("Chapter Twelve: Ends", "chapter", (12,), "Ends"),
        ("PART II", "part", (2,), ""),
        ("Section 4.2 - Fees", "section.1", (4, 2), "Fees"),
        ("Item 1A. Risk Factors", "item", (1,), "Risk Factors"),
        ("附录A 术语", "附录", (1,), "术语"),
    ],
)
def test_a_label_gives_its_style_number_and_the_rest(line, style, number, rest):
    label = parse_label(line)
    assert (label.style, label.number, label.rest) == (style, number, rest)


@pytest.mark.parametrize(
    "line",
    [
        "",
        " ",
        "总则",
        "2024 年报",
        "3.5% of sales",
        "第一次会议",
        "一般规定",
        "Partial results",
        "I am",
    ],
)
def test_other_openings_are_no_label(line):
    assert parse_label(line) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("十", 10),
        ("十二", 12),
        ("二十", 20),
        ("一百零五", 105),
        ("一〇五", 105),
        ("一千二百六十", 1260),
    ],
)
def test_chinese_numbers_are_read(text, value):
    assert chinese_number(text) == value


def test_a_mention_is_not_spaced_from_its_sentence():
    assert parse_label("第五条 保修").spaced
    assert not parse_label("第五条规定的情形").spaced


def test_only_the_next_number_of_a_style_follows():
    assert parse_label("1.3 C").follows(parse_label("1.2 B"))
    assert not parse_label("2.3 C").follows(parse_label("1.2 B"))
    assert not parse_label("第二节 乙").follows(parse_label("第一章 甲"))


def test_jumbled_numerals_are_no_label():
    assert parse_label("第十十三条 总则") is None
