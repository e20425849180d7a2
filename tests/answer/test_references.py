"""Answers follow references, list them, and step from clause to clause."""

import pytest

from app.answer.references.asking import Relation, asks_for_places, steps_in
from tests.support.model import shown
from tests.support.revising import by_title
from tests.support.server import codes
from tests.support.versions import RULING, STATUTE, quotes_hold

CONTRACT = """# 1 Supply

## 1.1 Delivery

The supplier delivers within ten days. For a late delivery it pays the penalty in Section 2.2.

## 1.2 Packing

Goods are packed in crates. Broken crates count as a late delivery under Section 1.1.

# 2 Remedies

## 2.1 Notice

The buyer gives notice by letter.

## 2.2 Sums

The sum is 40 euros a day.
"""


@pytest.fixture
def laws(mulu):
    mulu.statute = mulu.upload("law.txt", STATUTE)["id"]
    mulu.ruling = mulu.upload("ruling.txt", RULING)["id"]
    return mulu


def quotes(reply):
    return [citation["quote"] for citation in reply["citations"]]


def test_an_answer_follows_a_reference_and_cites_both_ends(laws):
    reply = laws.ask("港口作业法第3条的赔偿金按什么标准算？")
    assert quotes(reply)[0].startswith("第三条") and "第六条 赔偿金为日工资的三倍。" in quotes(
        reply
    )
    assert quotes_hold(laws, reply["citations"])
    assert all(
        c["quote"] in reply["sources"][c["index"] - 1]["content"] for c in reply["citations"]
    )


def test_it_follows_into_another_document_only_within_the_scope(laws):
    question = "关于审理港口案件的解释第一条说装卸工可以起诉，每日作业的上限是多少？"
    assert "八小时" in laws.ask(question)["answer"]
    assert "八小时" not in str(laws.ask(question, document_ids=[laws.ruling]))


def test_it_does_not_follow_out_of_a_chosen_section(mulu):
    document_id = mulu.upload("contract.md", CONTRACT)["id"]
    question = "How much is the penalty for a late delivery in Section 1.1?"
    assert "40 euros" in mulu.ask(question)["answer"]
    supply = by_title(mulu, document_id)["1 Supply"]["id"]
    assert "40 euros" not in str(mulu.ask(question, node_ids=[supply]))


AGREEMENT = """# Terms

1.1 "Late Rate" means 6% a year.

1.2 Overdue sums bear interest at the Late Rate.

1.3 The buyer may leave early on paying the fee in paragraph 2 of Schedule 1.[^1]

1.4 Secrets are kept, unless they:

(a) are public; or

(b) are demanded by a court.

1.5 Whoever relies on clause 1.4(b) warns the other, as Schedule 3 sets out.

# Schedule 1 Sums

1. A visit costs £40.

2. The amount is £900.

[^1]: Not in the first month.
"""


@pytest.mark.parametrize(
    ("question", "opening", "target"),
    [
        ("What interest do overdue sums bear?", "1.2 Overdue", '1.1 "Late Rate" means 6% a year.'),
        ("How much does the buyer pay to leave early?", "1.3 The", "2. The amount is £900."),
    ],
)
def test_a_clause_that_defers_to_another_is_quoted_with_it(mulu, question, opening, target):
    mulu.upload("agreement.md", AGREEMENT)
    lead, followed, *_ = quotes(mulu.ask(question))
    assert lead.startswith(opening) and followed == target


def test_a_number_gives_its_own_place_and_not_one_that_cites_it(mulu):
    mulu.upload("agreement.md", AGREEMENT)
    assert quotes(mulu.ask("Show me 1.4(b)")) == ["(b) are demanded by a court."]
    assert quotes(mulu.ask("What does clause 1.1 say?")) == ['1.1 "Late Rate" means 6% a year.']
    missing = mulu.ask("What does Schedule 3 say?")
    assert (missing["citations"], codes(missing)) == ([], ["clause_only_cited"])


def test_the_footnotes_that_end_a_file_are_no_part_of_its_last_section(mulu):
    mulu.upload("agreement.md", AGREEMENT.replace("6% a year.", "6% a year.[^1]"))
    assert [q[:3] for q in quotes(mulu.ask("Which clauses cite Schedule 1?"))] == ["1.3"]
    assert "first month" not in mulu.ask("What does Schedule 1 say?")["answer"]


def test_a_step_starts_from_the_passage_that_was_quoted(mulu):
    mulu.upload("contract.md", CONTRACT)
    conversation = {"conversation_id": mulu.ask("How are goods packed?")["conversation_id"]}
    assert quotes(mulu.ask("And the next section?", **conversation)) == [
        "The buyer gives notice by letter."
    ]
    assert quotes(mulu.ask("next", **conversation)) == ["The sum is 40 euros a day."]


def test_the_documents_that_cite_a_whole_text_are_listed(laws):
    reply = laws.ask("哪些文件引用了港口作业法？")
    assert [citation["document_id"] for citation in reply["citations"]] == [laws.ruling]


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("哪些条款引用了港口作业法第二条？", "第三条、第四条引用了第二条[1][2]。"),
        ("港口作业法里哪几条引用了第二条？", "共有两条引用了第二条：第三条[1]和第四条[2]。"),
        ("Which articles of 港口作业法 cite 第二条?", "Articles 3 and 4 cite Article 2 [1][2]."),
    ],
)
def test_a_chat_models_list_of_citing_clauses_passes_the_check(chat_server, question, said):
    api = chat_server.afresh()
    api.upload("law.txt", STATUTE)
    api.script["answer"] = said
    reply = api.ask(question)
    assert (reply["answer"], reply["unsupported"]) == (said, [])


def test_a_list_that_a_chat_model_gets_wrong_is_given_as_it_is(chat_server):
    api = chat_server.afresh()
    api.upload("law.txt", STATUTE)
    api.script["answer"] = "第五条和第八条引用了第二条[1][2]。"
    reply = api.ask("哪些条款引用了第二条？")
    assert [quote[:3] for quote in quotes(reply)] == ["第三条", "第四条"]
    assert (reply["mode"], codes(reply)) == ("extractive", ["answer_unsupported"])


def test_what_follows_a_breach_is_found_through_the_clause_that_cites_it(laws):
    answer = laws.ask("违反港口作业法第二条会怎样？")["answer"]
    assert answer.startswith("第三条") and "日工资的三倍" in answer


def test_a_footnote_is_followed_to_what_it_points_at(mulu):
    report = """# Results

Organic growth was strong this year.[^1]

[^1]: See Section 3.1.

# 3 Terms

## 3.1 Measures

It leaves out acquisitions and changes in exchange rates.
"""
    mulu.upload("report.md", report)
    reply = mulu.ask("What does the footnote on organic growth point to?")
    assert "It leaves out acquisitions" in quotes(reply)[-1]
    assert quotes_hold(mulu, reply["citations"])


def test_a_clause_that_is_only_asked_for_is_quoted_alone(laws):
    assert [quote[:3] for quote in quotes(laws.ask("港口作业法第三条说的是什么？"))] == ["第三条"]


def test_all_that_cite_a_clause_are_listed(laws):
    reply = laws.ask("哪些条款引用了港口作业法第二条？")
    assert [quote[:3] for quote in quotes(reply)] == ["第三条", "第四条", "第一条"]
    assert quotes_hold(laws, reply["citations"])
    assert len(laws.ask("港口作业法里哪几条引用了第二条？")["citations"]) == 2
    assert codes(laws.ask("哪些条款引用了港口作业法第五条？")) == ["none_found"]


def test_all_that_mention_a_phrase_are_listed_each_once(mulu):
    mulu.upload("contract.md", CONTRACT)
    reply = mulu.ask("Which sections mention late delivery?")
    assert [c["node_title"] for c in reply["citations"]] == ["1.1 Delivery", "1.2 Packing"]
    assert len(mulu.ask("Where are crates mentioned?")["citations"]) == 1
    absent = mulu.ask("Which clauses mention arbitration?")
    assert (absent["grade"], absent["citations"], codes(absent)) == ("nothing", [], ["none_found"])


def test_the_next_clause_is_walked_to_across_a_chapters_end(laws):
    reply, openings = laws.ask("港口作业法第二条说的是什么？"), []
    for question in ("下一条呢？", "下一条呢？", "上一条呢？"):
        reply = laws.ask(question, conversation_id=reply["conversation_id"])
        openings.append(quotes(reply)[0][:3])
    assert openings == ["第三条", "第四条", "第三条"]
    assert codes(laws.ask("港口作业法第六条的下一条是什么？")) == ["none_found"]


def test_the_next_section_is_found_in_english(mulu):
    mulu.upload("contract.md", CONTRACT)
    reply = mulu.ask("What does Section 1.2 say?")
    reply = mulu.ask("And the next one?", conversation_id=reply["conversation_id"])
    assert quotes(reply) == ["The buyer gives notice by letter."]


def test_a_chat_model_is_shown_what_the_best_hit_refers_to(chat_server):
    api = chat_server.afresh()
    api.upload("contract.md", CONTRACT)
    api.ask("penalty late supplier")
    assert "The sum is 40 euros a day." in shown(api.prompts("answer")[0])


def test_a_chat_model_is_shown_the_whole_list_of_citing_clauses(chat_server):
    api = chat_server.afresh()
    api.upload("law.txt", STATUTE)
    api.script["answer"] = "第三条和第四条引用了第二条 [1][2]。"
    reply = api.ask("哪些条款引用了第二条？")
    assert "有 2 处" in api.prompts("answer")[0]
    assert (reply["mode"], len(reply["citations"]), reply["unsupported"]) == ("rag", 2, [])


@pytest.mark.parametrize(
    ("question", "relation", "what"),
    [
        ("第三十九条被哪些条款引用？", Relation.CITED_BY, "第三十九条"),
        ("引用第三十九条的条款有哪些", Relation.CITED_BY, "第三十九条"),
        ("What refers to Section 4.2?", Relation.CITED_BY, "Section 4.2"),
        ("Where is Table 2 referenced?", Relation.CITED_BY, "Table 2"),
        ("Which articles of the Act mention Article 5?", Relation.CITED_BY, "Article 5"),
        ("第四条被哪几条提到过", Relation.CITED_BY, "第四条"),
        ("条例里引用第29条的有哪些", Relation.CITED_BY, "第29条"),
        ("Does anything else rely on clause 7.1?", Relation.CITED_BY, "clause 7.1"),
        ("What does clause 7.2 point to?", Relation.CITES, "What does clause 7.2 point to?"),
        ("Find all mentions of diaphragm", Relation.MENTIONED_IN, "diaphragm"),
        ("把涉及不可抗力的条款都列出来", Relation.MENTIONED_IN, "不可抗力"),
        ("哪些条款提到了“试用期”？", Relation.MENTIONED_IN, "试用期"),
        (
            "List all clauses that mention the term force majeure.",
            Relation.MENTIONED_IN,
            "force majeure",
        ),
        ("第四十六条引用了哪些条款？", Relation.CITES, "第四十六条引用了哪些条款？"),
    ],
)
def test_questions_that_ask_for_places(question, relation, what):
    asked = asks_for_places(question)
    assert (asked.relation, asked.what) == (relation, what)


@pytest.mark.parametrize(
    "question",
    [
        "Which section contains the warranty terms?",
        "What does the term Lessee refer to?",
        "标题里提到泵的工单有哪些？",
        "哪里出现了故障？",
    ],
)
def test_questions_that_do_not(question):
    asked = asks_for_places(question)
    assert asked is None or not asked.is_sure


@pytest.mark.parametrize(
    ("question", "steps"),
    [("第五条的下一条", 1), ("What comes before Article 5?", -1), ("Next steps?", 0)],
)
def test_steps_between_clauses(question, steps):
    assert steps_in(question)[0] == steps
