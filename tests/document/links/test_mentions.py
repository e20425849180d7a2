import pytest

from app.document.links.mentions import keys_of, mentions
from app.document.links.names import name_key


def cited(text):
    return [" ".join(filter(None, (m.document, *m.keys[:1]))) for m in mentions(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("第八十七条说什么", ["clause:87"]),
        ("第87条", ["clause:87"]),
        ("本法第三十九条第二款", ["clause:39/2"]),
        ("第十七条之一", ["clause:17-1"]),
        ("第三条至第五条", ["clause:3", "clause:4", "clause:5"]),
        ("第3-5条", ["clause:3", "clause:4", "clause:5"]),
        ("第三十九条和第四十条第一项、第二项", ["clause:39", "clause:40//1", "clause:40//2"]),
        ("第十条第一、二款", ["clause:10/1", "clause:10/2"]),
        ("第十条第（一）项至第（三）项", ["clause:10//1", "clause:10//2", "clause:10//3"]),
        ("第二章第一节", ["chapter:2>section:1"]),
        ("见附件二、表 3 和图2-1", ["annex:2", "table:3", "figure:2.1"]),
        ("见4.2，另见第5.1条及6.3节", ["section:4.2", "section:5.1", "section:6.3"]),
        ("Section 4.2(a)(ii)", ["section:4.2/a/ii"]),
        ("Articles 5 and 6", ["clause:5", "clause:6"]),
        ("Articles 5-7", ["clause:5", "clause:6", "clause:7"]),
        ("Sections 3.1 through 3.3", ["section:3.1", "section:3.2", "section:3.3"]),
        ("Section 3.1 through Section 3.3", ["section:3.1", "section:3.2", "section:3.3"]),
        ("clauses 4(a) and (c)", ["clause:4/a", "clause:4/c"]),
        ("paragraph 2 of Article V", ["clause:5/2"]),
        ("Note 7, Appendix B and Fig. 2", ["note:7", "appendix:b", "figure:2"]),
        ("Part I, Item 1A", ["part:1>item:1a"]),
        ("Table 3-1 and Exhibit 10.1", ["table:3.1", "exhibit:10.1"]),
        ("Section 5 and 30 days more", ["section:5"]),
        ("Table 2, 15 patients", ["table:2"]),
    ],
)
def test_numbers_have_the_same_keys_however_they_are_written(text, expected):
    assert cited(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("《中华人民共和国劳动合同法》第四十七条", ["劳动合同法 clause:47"]),
        ("请问劳动合同法第八十五条、第八十七条", ["劳动合同法 clause:85", "劳动合同法 clause:87"]),
        ("依照民法典第五条和本法第六条", ["民法典 clause:5", "clause:6"]),
        ("《公司法》另有规定的，适用该法第三条", ["公司法", "公司法 clause:3"]),
        ("根据涉外民事关系法律适用法第四条", ["涉外民事关系法律适用法 clause:4"]),
        ("依照公司法的规定", ["公司法"]),
        ("GB/T 22239-2019 第8.1条", ["gbt222392019 section:8.1"]),
        (
            "Section 13 or 15(d) of the Securities Exchange Act of 1934",
            ["securitiesexchangeact section:13", "securitiesexchangeact section:15/d"],
        ),
        (
            "SECTION 13 OR 15(d) OF THE SECURITIES ACT",
            ["securitiesact section:13", "securitiesact section:15/d"],
        ),
        ("29 Del. C. § 5810(a)", ["29delc section:5810/a"]),
        ("Article 6 GDPR", ["gdpr clause:6"]),
        ("What does GDPR Article 6 say?", ["gdpr clause:6"]),
        ("Under Companies Act 2006 section 172", ["companiesact section:172"]),
        ("Section 2 of this Agreement", ["section:2"]),
    ],
)
def test_a_citation_keeps_the_name_of_its_text(text, expected):
    assert cited(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "代表3人参加",
        "第一条件是",
        "目前款项已付",
        "前款规定",
        "Is this part a spare?",
        "the item I got",
    ],
)
def test_everyday_words_and_relative_citations_are_no_mentions(text):
    assert mentions(text) == []


def test_a_mention_covers_the_name_before_it_and_has_the_exact_key_first():
    text = "依照《劳动合同法》第三十九条第二款解除"
    (mention,) = mentions(text)
    assert text[mention.start : mention.end] == "《劳动合同法》第三十九条第二款"
    assert mention.keys == ("clause:39/2", "clause:39")


@pytest.mark.parametrize(
    ("label", "key"),
    [
        ("第三十九条", "clause:39"),
        ("39", "clause:39"),
        ("4.2", "section:4.2"),
        ("4.2(a)", "section:4.2/a"),
        ("Note 7", "note:7"),
        ("appendix b", "appendix:b"),
        ("Risk Factors", "title:riskfactors"),
    ],
)
def test_a_label_may_be_a_citation_a_bare_number_or_a_title(label, key):
    assert keys_of(label)[0] == key


def test_spellings_of_a_name_share_a_key_and_other_names_do_not():
    spellings = (
        "《劳动合同法》",
        "中华人民共和国劳动合同法_20121228.docx",
        "勞動合同法（2012修正）",
    )
    assert set(map(name_key, spellings)) == {"劳动合同法"}
    assert name_key("the Securities Act of 1933") == name_key("securities-act.pdf")
    assert name_key("Annual Report 2022") != name_key("Annual Report 2023")
