"""Titles, clauses, codes and abbreviations, as a user asks for them."""

from collections import Counter

import pytest

from app.document import analysis, terms
from tests.support.server import Api, codes

REPORT = """# Contents

Consolidated Balance Sheets, 4. Notes on the consolidated balance sheets, 5. Results, 6.

# Item 1. Business

Our consolidated balance sheets are strong, as the consolidated balance sheets show. We hold
ISO 9001, and follow Section 404 of the Act. Error E-1042 means heat, and E-1043 means cold.

# Item 1A. Risks

Staff may leave with their Paid Time Off (PTO) unused.

# Item 8. Consolidated Balance Sheets

Cash was 12 and debt was 7.

# Results

Sales rose.

# Survey

The results of the staff survey on parking were poor.

Table 2: Parking by Site

| Place | Cars |
| --- | --- |
| North | 40 |

# Carry-over

Unused PTO lapses in March.

# Requests

Ask a manager for paid time off.

# What Is Covered

Frames.

# What Is Not Covered

Tyres.
"""
CODE = """# One

Programs in C run on amber. A 3D net is drawn.

# Two

Programs in C++ run on green. Set maxRetryCount to 4.

# Three

Programs in C# run on violet, with .NET. The PTO shaft turns.
"""
CONTRACT = """# 13 验收

13.1 货物到达后三日内验收。

13.2 不合格的，按第14.2条处理；第14.2条未规定的，按第20.1条处理。

# 14 违约

14.1 迟延付款的，每日加收千分之一。

14.2 质量不符的，卖方应当在十日内免费更换。
"""
TERMS = """# Payment

Section 2. Fees are due monthly.

# Ending

3. Either side may end it.
"""
FILES = {
    "acme_2020_report.md": REPORT,
    "code.md": CODE,
    "采购合同.md": CONTRACT,
    "terms.md": TERMS,
    "民法典.md": "# 总则\n\n第一条 保护民事权益。\n\n# 附则\n\n第二条 押金应当退还。",
    "关于适用民法典的解释.md": "# 甲\n\n第一条 依照民法典。\n\n# 乙\n\n第十九条 押金依照民法典。",
}


def filled(server, collection, files):
    api = Api(server.url, collection=collection)
    api.ids = {name: api.upload(name, text)["id"] for name, text in files.items()}
    yield api
    api.http.close()


@pytest.fixture(scope="module")
def library(shared_server):
    yield from filled(shared_server, "exact", FILES)


def titles(reply):
    return [hit["node_title"] for hit in reply["results"]]


def marked(library, hit):
    text = library.text(hit["document_id"])
    return [text[match["char_start"] : match["char_end"]] for match in hit["matches"]]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("consolidated balance sheet", "Item 8. Consolidated Balance Sheets"),
        ("Show me the Consolidated Balance Sheets section", "Item 8. Consolidated Balance Sheets"),
        ("consolidated balance sheets in the Acme report", "Item 8. Consolidated Balance Sheets"),
        ("what is not covered?", "What Is Not Covered"),
        ("Parking by site", "Survey"),
        ("请介绍一下民法典的附则", "附则"),
        ("Item 1A", "Item 1A. Risks"),
        ("第14.2条规定了什么", "14 违约"),
        ("采购合同第14条", "14 违约"),
        ("section 2", "Payment"),
        ("民法典第一条", "总则"),
    ],
)
def test_what_is_asked_for_by_title_or_number_is_lifted_alone(library, query, title):
    reply = library.search(query)
    top, *rest = reply["results"]
    assert (top["node_title"], codes(reply)) == (title, []) and top["score"] > 0.85
    assert top["fused_score"] >= top["exact_bonus"] >= 4
    assert rest and not any(hit["exact_bonus"] for hit in rest)


def test_a_title_lifts_its_whole_section_and_its_start_most_unless_it_is_a_question(mulu):
    long = "".join(
        f"Part number {n} is covered for a year from the day of sale. " for n in range(14)
    )
    mulu.upload("a.md", f"# Intro\n\nThe warranty is a good warranty.\n\n# Warranty\n\n{long}")
    first, *rest, other = mulu.search("warranty")["results"]
    assert first["content"].startswith("Part number 0") and other["node_title"] == "Intro"
    assert rest and all(first["exact_bonus"] > hit["exact_bonus"] >= 4 for hit in rest)
    *section, _ = mulu.search("What is the warranty?")["results"]
    assert {hit["exact_bonus"] for hit in section} == {4}


@pytest.mark.parametrize("query", ["results of the parking survey", "parking results"])
def test_a_question_that_merely_holds_a_title_lifts_nothing(library, query):
    hits = library.search(query)["results"]
    assert hits[0]["node_title"] == "Survey" and not any(hit["exact_bonus"] for hit in hits)


@pytest.mark.parametrize(
    ("query", "found"),
    [("C", ["One"]), ("C++", ["Two"]), ("C#", ["Three"]), ("max retry count", ["Two"])],
)
def test_names_with_signs_are_apart_and_camel_case_is_found_by_its_words(library, query, found):
    assert titles(library.search(query, strategy="bm25")) == found


def test_an_abbreviation_is_a_synonym_only_in_the_document_that_defines_it(library):
    both = {"Item 1A. Risks", "Carry-over", "Requests"}
    assert set(titles(library.search("paid time off", strategy="bm25"))) == both
    assert set(titles(library.search("PTO", strategy="bm25"))) == both | {"Three"}


def test_a_chinese_short_name_stands_for_the_full_one_in_its_own_document(mulu):
    mulu.upload(
        "a.md", "# 双方\n\n由远洋物流集团（以下简称“乙方”）承运。\n\n# 赔偿\n\n乙方负责货损。"
    )
    mulu.upload("b.md", "# 租金\n\n乙方按月付款。")
    assert set(titles(mulu.search("远洋物流", strategy="bm25"))) == {"双方", "赔偿"}


@pytest.mark.parametrize("strategy", ["hybrid", "bm25", "vector"])
@pytest.mark.parametrize(
    ("query", "code", "named"),
    [
        ("第999条规定了什么", "clause_not_found", "第999条"),
        ("What does Article 99 say?", "clause_not_found", "Article 99"),
        ("section 14.9", "clause_not_found", "section 14.9"),
        ("民法典第十九条", "clause_not_found", "第十九条"),
        ("公司法第一条", "clause_not_found", "第一条"),
        ("Item 1C", "clause_not_found", "Item 1C"),
        ("Item 3", "clause_not_found", "Item 3"),
        ("RS422", "code_not_found", "RS422"),
        ("What does error E-9999 mean?", "code_not_found", "E-9999"),
        ("error code E5", "code_not_found", "E5"),
    ],
)
def test_what_does_not_exist_is_named_and_nothing_comes_in_its_place(
    library, query, code, named, strategy
):
    reply = library.search(query, strategy=strategy)
    assert (reply["results"], codes(reply)) == ([], [code])
    assert named in reply["notices"][0]["message"]


def test_other_words_still_find_passages_but_none_passes_for_the_missing_clause(library):
    reply = library.search("民法典第十九条 押金应当退还", rerank=True, top_k=3)
    assert codes(reply) == ["clause_not_found"]
    assert titles(reply)[0] == "附则" and "乙" not in titles(reply)
    assert all(hit["score"] < 0.5 and not hit["exact_bonus"] for hit in reply["results"])


def test_of_two_clauses_the_one_that_exists_is_returned(library):
    reply = library.search("民法典第二条和第九十条")
    assert (titles(reply), codes(reply)) == (["附则"], ["clause_not_found"])


def test_a_clause_that_is_only_cited_gives_the_passage_that_cites_it(library):
    reply = library.search("第20.1条")
    assert (titles(reply), codes(reply)) == (["13 验收"], ["clause_only_cited"])
    assert reply["results"][0]["score"] < 0.5


def test_a_clause_outside_the_chosen_sections_is_not_found(library):
    first = next(n for n in library.nodes(library.ids["民法典.md"]) if n["title"] == "总则")
    reply = library.search("第二条", node_ids=[first["id"]])
    assert (reply["results"], codes(reply)) == ([], ["clause_not_found"])


@pytest.mark.parametrize(
    "query",
    ["sales in FY2017", "Q4-2017 sales", "4D sales", "ISO9001", "Section 404", "section 3", "9.75"],
)
def test_periods_spaced_codes_and_numbers_in_the_text_raise_no_alarm(library, query):
    reply = library.search(query)
    assert reply["results"] and codes(reply) == []


@pytest.mark.parametrize(
    "question", ["民法典第十九条", "第14.9条的押金应当退还吗", "第20.1条", "E-9999"]
)
def test_an_answer_quotes_nothing_in_place_of_what_is_missing(library, question):
    reply = library.ask(question)
    assert reply["citations"] == [] and codes(reply)[0].startswith(("clause_", "code_"))


def test_an_answer_quotes_the_dotted_clause_that_is_asked_for(library):
    (citation,) = library.ask("第14.2条")["citations"]
    assert "免费更换" in citation["quote"]


def test_matches_are_offsets_in_the_document_for_widened_hits_and_sources_too(mulu):
    filler = "Nothing else is said here. " * 14
    mulu.upload("a.md", f"# Care\n\nOil the chain. {filler}\n\n{filler} Chains rust.")
    (hit,) = mulu.search("chain", expand="section")["results"]
    assert marked(mulu, hit) == ["chain", "Chains"]
    sources = mulu.ask("Do chains rust?")["sources"]
    assert "Chains rust" in [words for source in sources for words in marked(mulu, source)]


def test_a_document_that_the_first_tokenizer_indexed_is_still_found(
    start, readers_in_threads, monkeypatch
):
    def first_terms(self, text):
        return terms._plain_terms(text.lower().replace("+", " ").replace("#", " "))

    mulu = start()
    with monkeypatch.context() as patch:
        patch.setattr(terms.Tokenizer, "terms", first_terms)
        patch.setattr(analysis, "provision_terms", lambda *_: ())
        patch.setattr(analysis, "title_terms", lambda *_: ())
        patch.setattr(analysis, "CURRENT", "")
        mulu.upload("old.md", "# Old\n\nC++ reads maxRetryCount.\n\n14.1 Pay.\n\n14.2 Replace it.")
    mulu.upload("new.md", "# Plain\n\nC is small.\n\n# New\n\nC++ is large.")
    assert Counter(titles(mulu.search("C++", strategy="bm25"))) == {"Old": 1, "New": 1}
    for query in ("maxRetryCount", "section 14.2"):
        reply = mulu.search(query)
        assert (titles(reply), codes(reply)) == (["Old"], []) and reply["results"][0]["score"] > 0.5


NEIGHBOURS = {
    "contract-a.md": "# Article 1\n\nThe price is 40.\n\n# Article 9\n\nNotice is a month.",
    "contract-b.md": "# Article 3\n\nNotice is a week.",
    "price-list.md": "| Part | Name |\n| --- | --- |\n| 4471 | Drain pump |\n\nThe bus is RS 485.",
    "regulation.md": "# Art. 17 Erasure\n\nData is erased.\n\n# Sec. 12 Fees\n\nA 401(k) is free.",
    "试用期.md": "试用期的考核由主管负责。",
    "养犬管理条例.md": "# 登记\n\n第二条 养犬应当登记。",
    "中华人民共和国劳动合同法.md": "# 期限\n\n第十九条 试用期不得超过六个月。",
    "法典.md": "".join(
        f"# 第{part}编 {name}\n\n"
        + "".join(f"## 第{n}章 {name}{n}\n\n{name}的第{n}项内容。\n\n" for n in "一二")
        for part, name in zip("一二三", ("总则", "物权", "婚姻"), strict=True)
    ),
}


@pytest.fixture(scope="module")
def neighbours(shared_server):
    """Documents whose names are also topics, or nearly each other's."""
    yield from filled(shared_server, "neighbours", NEIGHBOURS)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("What is the price in Article 1?", "The price is 40"),
        ("试用期 第十九条", "不得超过六个月"),
        ("劳动合同法第十九条", "不得超过六个月"),
        ("违反条例第二条", "应当登记"),
        ("What does Article 17 say?", "erased"),
        ("Section 12", "free"),
        ("section 401(k)", "free"),
        ("part 4471", "Drain pump"),
        ("RS485", "RS 485"),
        ("第二编第二章", "物权的第二项"),
        ("chapter 1 of part 3", "婚姻的第一项"),
    ],
)
def test_what_exists_is_found_however_it_is_cited(neighbours, query, found):
    reply = neighbours.search(query, strategy="bm25")
    assert codes(reply) == [] and found in reply["results"][0]["content"]
    assert reply["results"][0]["score"] > 0.5


@pytest.mark.parametrize(
    "query", ["Article 3 of contract A", "《合同法》第十九条", "劳动合同法实施条例第十九条"]
)
def test_a_document_of_nearly_the_same_name_does_not_stand_in(neighbours, query):
    reply = neighbours.search(query)
    assert (reply["results"], codes(reply)) == ([], ["clause_not_found"])


def test_a_chosen_document_may_go_by_a_name_that_it_does_not_have(neighbours):
    chosen = [neighbours.ids["养犬管理条例.md"]]
    assert codes(neighbours.search("《小区公约》第二条")) == ["clause_not_found"]
    assert titles(neighbours.search("《小区公约》第二条", document_ids=chosen)) == ["登记"]


def test_a_missing_code_leaves_the_document_that_is_named_beside_it(neighbours):
    reply = neighbours.search("M404 price list", strategy="bm25")
    assert "price-list.md" in [hit["filename"] for hit in reply["results"]]
    assert codes(reply) == ["code_not_found"]


def test_each_named_document_is_searched_for_its_own_clause(neighbours):
    reply = neighbours.ask("Compare Article 9 of contract A with Article 3 of contract B")
    assert codes(reply) == []
    assert {source["node_title"] for source in reply["sources"][:2]} == {"Article 9", "Article 3"}


@pytest.mark.parametrize("question", ["q1" + "1" * 70 + "x", "fırst quarter", "ſecond half"])
def test_a_word_that_nearly_is_a_period_is_only_a_word(neighbours, question):
    reply = neighbours.ask(f"What is the price? {question}", rerank=False)
    assert "The price is 40." in [source["content"] for source in reply["sources"]]
