from collections import Counter

import pytest

from app.document.postings import CHUNK_ENTRY, address, pack_chunks, term_hash, unpack
from app.document.references import cited_references, title_references
from app.document.sentences import sentences
from app.document.terms import Dictionary, Tokenizer

terms = Tokenizer().terms


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("ＡＢＣ－１２３", "abc-123"),
        ("保修期為三年", "保修期为三年"),
        ("⼯作⽇ ⻓度", "工作日 长度"),  # radicals, as PDF fonts map them
        ("E‑1042", "E-1042"),  # a non-breaking hyphen
        ("Е-1042", "E-1042"),  # a Cyrillic letter
        ("war\u200branty", "warranty"),
        ("café ﬁle", "cafe file"),
        ("charging batteries", "charged battery"),
        ("1,000", "1000"),
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(written, plain):
    assert terms(written) == terms(plain) != []


def test_a_code_is_one_term_however_it_is_joined():
    assert {terms(code)[-1] for code in ("E-1042", "E1042", "e_1042")} == {"e1042"}
    assert "2.3.1" in terms("v2.3.1") and "2.3.1" not in terms("v2.3.10")


def test_a_number_is_matched_with_or_without_its_v():
    (concept,) = Tokenizer().concepts("V6.2.1")
    assert concept in terms("| 6.2.1 | Verify it |") and concept in terms("since v6.2.1")


def test_a_word_that_no_dictionary_has_is_found_inside_a_sentence():
    assert {"翎鸮", "鸮镇"} <= set(terms("翎鸮镇")) & set(terms("请启动翎鸮镇流器"))


@pytest.mark.parametrize(
    ("name", "spaced"),
    [("maxRetryCount", "max retry count"), ("parseHTTPReply", "parse http reply"), ("URLs", "")],
)
def test_a_name_in_camel_case_gives_its_words_and_itself(name, spaced):
    assert terms(name) == terms(name.lower()) + terms(spaced)


def test_a_sign_makes_another_name_of_a_letter_and_adds_one_to_a_word():
    assert [terms(name) for name in ("C", "C++", "Ｃ＃")] == [["c"], ["c++"], ["c#"]]
    assert "count" in terms("count++") and ".net" in set(terms("ASP.NET")) - set(terms("net"))


def test_question_words_are_not_terms():
    assert terms("What is the warranty?") == terms("warranty")


def test_a_user_dictionary_makes_synonyms_and_changes_the_version():
    tokenizer = Tokenizer(Dictionary.parse("# ours\n年假，带薪休假, PTO\nC++\n"))
    assert set(tokenizer.terms("PTO")) & set(tokenizer.terms("申请带薪休假")) == {"=年假"}
    assert "=年假" not in tokenizer.terms("laptop")
    assert "=c++" in tokenizer.terms("C++ rules") and "=c++" not in tokenizer.terms("C rules")
    assert tokenizer.version != Tokenizer().version


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("第12条", "第十二条 试用期"),
        ("劳动法第一百零五条怎么说", "第105条"),
        ("what does section 3.2 say", "3.2 Scope"),
        ("3.2", "3.2. Scope"),
        ("第3.2节", "3.2 范围"),
        ("summarise chapter three", "第三章 总则"),
        ("Chapter 4", "4 Maintenance"),
        ("article IV", "Article 4 Term"),
        ("第14.2条", "第14.2条 质量"),
        ("clause 7", "Article 7 Term"),
        ("附录B", "Appendix B"),
        ("what does part I say", "Part I General"),
    ],
)
def test_a_cited_number_leads_to_its_title(query, title):
    assert set(cited_references(query)) & set(title_references(title))


@pytest.mark.parametrize(
    "query", ["a load of 3.2 kg", "第一条件是什么", "which part is broken", "is that item a gift"]
)
def test_other_numbers_and_words_cite_nothing(query):
    assert cited_references(query) == []


def test_sentences_end_at_full_stops_but_not_at_abbreviations_or_list_numbers():
    text = "Dr. Li paid 3.5 yuan, e.g. Monday.\n1. Open it. 他说：“好。”然后走了！"
    assert [text[a:b] for a, b in sentences(text)] == [
        "Dr. Li paid 3.5 yuan, e.g. Monday.",
        "1. Open it.",
        "他说：“好。”",
        "然后走了！",
    ]


def test_a_footnotes_number_does_not_hide_the_end_of_a_sentence():
    said = ["It is settled.46", "See section 2(a).47", "Fig.3 Shows part 2.5 Above."]
    text = " ".join(said)
    assert [text[a:b] for a, b in sentences(text)] == said


def test_postings_round_trip_across_blocks():
    chunks = [Counter({"rare": 300, "x": 1}) if n in (3, 700) else Counter(x=1) for n in range(701)]
    rows = [row for row in pack_chunks(chunks) if row[0] == term_hash("rare")]
    headers = b"".join((9 << 32 | block << 16 | len(data)).to_bytes(8) for _, block, data in rows)
    found = unpack(headers, b"".join(data for *_, data in rows), CHUNK_ENTRY)
    assert found.addresses.tolist() == [address(9, 3), address(9, 700)]
    assert found.entries[["tf", "length"]].tolist() == [(255, 301)] * 2
