"""Search as a user meets it, over the real store and the real models."""

from uuid import uuid4

import pytest

from app.bundle import bundled
from tests.support.server import codes

FILLER = "\n\n".join(f"# Topic {n}\n\nNotes on gardening and soil number {n}." for n in range(12))


def paths(reply):
    return [hit["node_path"] for hit in reply["results"]]


def test_the_answer_comes_first_with_all_its_scores(manuals):
    reply = manuals.search("How long does a full charge take?", includeSummaries=True)
    top = reply["results"][0]
    assert top["node_path"] == "2 Battery > 2.1 Charging" and top["score"] > 0.5
    assert (
        min(top[name] for name in ("vector_score", "keyword_score", "node_score", "node_boost")) > 0
    )
    assert "charge" in top["section_summary"] and top["document_summary"]
    fused = [hit["fused_score"] for hit in reply["results"]]
    assert fused == sorted(fused, reverse=True) and len(fused) == 5
    assert reply["routed"][0]["node_id"] == top["node_id"]


@pytest.mark.parametrize("query", ["Who won the 1998 football world cup?", "红烧肉怎么做才好吃"])
@pytest.mark.parametrize("strategy", ["hybrid", "vector", "bm25"])
def test_every_hit_of_an_unrelated_query_stays_below_a_half(manuals, query, strategy):
    assert manuals.search(query, strategy=strategy, min_score=0.5)["results"] == []


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("E-1042", "4.1 错误代码"),
        ("ｅ１０４２", "4.1 错误代码"),
        ("v2.3.1", "2.3 邮箱与 VPN"),
        ("第四条", "第五章 管理规定"),
        ("section 5.2", "5.2 What Is Not Covered"),
        ("話費額度", "3.2 话费与流量"),
        ("自行车最多能载多重？", "1.3 Load Limits"),
        ("How do I report a stolen phone?", "4.3 丢失与被盗"),
    ],
)
def test_codes_numbers_scripts_and_languages_find_their_section(manuals, query, title):
    top = manuals.search(query)["results"][0]
    assert top["node_title"] == title and top["score"] > 0.5


PHONE_BILL = "What is the monthly phone bill allowance?"


def test_a_chance_word_does_not_beat_the_answer_in_the_other_language(manuals):
    hits = manuals.search(PHONE_BILL)["results"]
    by_chance = [n for n, hit in enumerate(hits) if hit["keyword_score"]]
    assert [hit["node_title"] for hit in hits].index("3.2 话费与流量") < min(by_chance)


def test_another_embedder_finds_the_other_language_and_scores_on_the_same_scale(start):
    mulu = start(embedding_model="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    for path in bundled("examples").glob("manual.*.md"):
        mulu.upload(path.name, path.read_bytes())
    top, *rest = mulu.search(PHONE_BILL)["results"]
    assert (top["node_title"], top["keyword_score"]) == ("3.2 话费与流量", 0)
    assert top["score"] > 0.5 and any(hit["keyword_score"] for hit in rest)
    for unrelated in ("Who won the 1998 football world cup?", "红烧肉怎么做才好吃"):
        assert mulu.search(unrelated, min_score=0.5)["results"] == []


def test_an_embedder_that_cannot_read_chinese_does_not_find_all_of_it_relevant(start):
    mulu = start(embedding_model="sentence-transformers/all-MiniLM-L6-v2")
    for path in bundled("examples").glob("manual.*.md"):
        mulu.upload(path.name, path.read_bytes())
    top, english = (
        mulu.search(unrelated, strategy="vector")["results"][0]
        for unrelated in ("红烧肉怎么做才好吃", "Who wrote Pride and Prejudice?")
    )
    assert top["vector_score"] > 2 * english["vector_score"] and top["score"] < 0.5
    assert mulu.search("How long does a full charge take?")["results"][0]["score"] > 0.5


def test_a_shared_character_links_chinese_words_but_is_no_proof(mulu):
    mulu.upload("a.md", f"# 责任\n\n损坏的应当赔偿。\n\n{FILLER}")
    (hit,) = mulu.search("要赔钱吗", strategy="bm25")["results"]
    assert hit["node_title"] == "责任" and hit["score"] < 0.5


def test_a_word_of_the_file_name_still_tells_its_chunks_apart(mulu):
    mulu.upload("tractor.md", f"{FILLER}\n\n# Shed\n\nThe tractor stays dry here.")
    first, second, *_ = mulu.search("tractor soil", strategy="bm25")["results"]
    assert first["node_title"] == "Shed" and first["keyword_score"] > 5 * second["keyword_score"]


def test_a_quoted_title_finds_the_text_below_it(mulu):
    mulu.upload("a.md", f"{FILLER}\n\n# Winter care\n\n## Frost\n\nCover the beds.")
    assert paths(mulu.search('"winter care"')) == ["Winter care > Frost"]


def test_a_quoted_phrase_must_be_there_word_for_word(manuals):
    assert paths(manuals.search('"pressure washer"')) == ["4 Maintenance > 4.2 Cleaning"]
    assert paths(manuals.search("“远程锁定”")) == ["第四章 故障与维修 > 4.3 丢失与被盗"]
    loose = manuals.search('"washer pressure"')
    assert codes(loose) == ["phrase_not_found"] and loose["results"]


def test_chosen_sections_bound_every_strategy(manuals):
    (chapter,) = (node for node in manuals.nodes(manuals.en) if node["title"] == "5 Warranty")
    for strategy in ("hybrid", "vector", "bm25"):
        found = paths(
            manuals.search("battery K-530 section 2.1", node_ids=[chapter["id"]], strategy=strategy)
        )
        assert found and all(path.startswith("5 Warranty > ") for path in found)


@pytest.mark.parametrize(
    ("conditions", "files"),
    [
        ({"department": "IT"}, {"manual.zh.md"}),
        ({"department": ["IT", "Support"]}, {"manual.zh.md", "manual.en.md"}),
        ({"year": {"gte": 2020, "lte": 2024}}, {"manual.en.md"}),
        ({"year": {"gte": "2020"}}, set()),
        ({"year": 2025, "department": "Support"}, set()),
        ({"x') OR true --": 1}, set()),
    ],
)
def test_metadata_filters(manuals, conditions, files):
    hits = manuals.search("battery 电池", filter=conditions, top_k=20)["results"]
    assert {hit["filename"] for hit in hits} == files


def test_document_ids_select_and_an_unknown_one_is_a_404(manuals):
    assert manuals.search("battery", document_ids=[])["results"] == []
    hits = manuals.search("battery", document_ids=[manuals.zh])["results"]
    assert {hit["document_id"] for hit in hits} == {manuals.zh}
    assert (
        manuals.http.post(
            "/search", json={"query": "x", "document_ids": [str(uuid4())]}
        ).status_code
        == 404
    )


def test_the_reranker_prefers_the_answer_to_an_echo_of_the_question(mulu):
    echo = "# Post\n\nLetters about who founded the company, and who founded what, go unanswered."
    answer = "# History\n\nThe company was founded in 1921 by Ada Kestrel and her brother Tom."
    mulu.upload("a.md", f"{echo}\n\n{answer}\n\n{FILLER}")
    question = "Who founded the company?"
    assert paths(mulu.search(question))[0] == "Post"
    hits = mulu.search(question, rerank=True, top_k=3)["results"]
    assert hits[0]["node_title"] == "History" and len(hits) == 3
    assert hits[0]["rerank_score"] > hits[1]["rerank_score"]


def test_routing_brings_in_chunks_that_no_list_matched(start):
    mulu = start()
    steps = "\n\n".join(f"Step {n}: " + "turn the dial and wait a moment. " * 9 for n in range(3))
    mulu.upload(
        "a.md", f"# Setup\n\nTo descale, do as follows. {'Take care. ' * 30}\n\n{steps}\n\n{FILLER}"
    )
    hits = mulu.search("descale")["results"]
    assert [(h["node_title"], h["keyword_score"] > 0) for h in hits] == [("Setup", True)] + [
        ("Setup", False)
    ] * 3
    assert hits[0]["vector_score"] is None and hits[0]["score"] > 0.5
    assert len(mulu.search("descale", strategy="bm25")["results"]) == 1
    assert codes(mulu.search("descale", strategy="vector")) == ["vectors_unavailable"]


def test_copies_of_a_passage_take_one_result(mulu):
    text = "# Leave\n\nAnnual leave is fifteen days.\n\n# Sickness\n\nSick leave needs a note."
    ids = {mulu.upload(f"policy ({n}).md", text)["id"] for n in range(5)}
    first, second = mulu.search("annual leave")["results"]
    assert (first["node_title"], second["node_title"]) == ("Leave", "Sickness")
    assert {first["document_id"], *first["copies"]} == ids


def test_a_file_name_finds_its_document_and_chooses_between_clauses(mulu):
    for name in ("采购管理办法", "差旅费制度"):
        mulu.upload(
            f"{name}.txt",
            "\n".join(f"第{n}条 {name[0] * n}。" + "应当遵守有关规定。" * 30 for n in range(1, 4)),
        )
    assert mulu.search("差旅费制度")["results"][0]["filename"] == "差旅费制度.txt"
    top = mulu.search("采购管理办法第二条")["results"][0]
    assert (top["filename"], top["clauses"]) == ("采购管理办法.txt", [2])


def test_a_user_dictionary_joins_synonyms(start, tmp_path):
    (tmp_path / "words.txt").write_bytes("年假，PTO\n带薪病假，病休".encode("gbk"))
    mulu = start(user_dictionary=tmp_path / "words.txt")
    mulu.upload("a.md", f"# 假期\n\n年假为十五天。\n\n{FILLER}")
    top = mulu.search("PTO")["results"][0]
    assert top["node_title"] == "假期" and top["score"] > 0.5


def test_a_remote_reranker_is_used_and_its_failure_is_a_notice(start, endpoint):
    mulu = start(rerank_model="r", rerank_base_url=endpoint.url)
    mulu.upload("a.md", FILLER)
    endpoint.rerank = lambda body: [0.99 if "number 7" in d else 0.01 for d in body["documents"]]
    assert paths(mulu.search("gardening", rerank=True))[0] == "Topic 7"
    endpoint.rerank = lambda body: []
    reply = mulu.search("gardening", rerank=True)
    assert codes(reply) == ["rerank_unavailable"] and len(reply["results"]) == 5


def test_the_words_of_a_documents_name_do_not_choose_the_passage(mulu):
    sections = {
        "Preface": "Welcome to the Acme Handbook.",
        "Care": "Replace the seals each spring, and look at the housing while it is open.",
        "Storage": "Keep it dry.",
    }
    text = "".join(f"# {title}\n\n{body}\n\n" for title, body in sections.items())
    mulu.upload("Acme Handbook.md", text, wait="searchable")
    hits = mulu.search("Acme handbook seals", strategy="bm25")["results"]
    assert hits[0]["node_title"] == "Care"
