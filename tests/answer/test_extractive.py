"""Answers with no chat model, on the example manuals and the real embedder."""

from base64 import b64encode

import pytest

from app.answer.markers import MARKER, blank_code
from tests.formats.samples.containers import picture
from tests.formats.samples.pdf import lines, pdf, wrap
from tests.support.server import codes


def checked(api, reply):
    """The answer, once every marker is seen to open an exact quote of its source."""
    marked = {int(number) for number in MARKER.findall(blank_code(reply["answer"]))}
    assert marked == {citation["index"] for citation in reply["citations"]}
    for cited in reply["citations"]:
        text = api.text(cited["document_id"])
        assert text[cited["quote_start"] : cited["quote_end"]] == cited["quote"]
        assert reply["sources"][cited["index"] - 1]["chunk_id"] == cited["chunk_id"]
    return reply["answer"]


def test_with_no_chat_model_the_model_id_is_ignored_with_a_notice(manuals):
    reply = manuals.ask("iPhone 15 Pro 的特点是什么？", modelId="gpt-4")
    assert checked(manuals, reply).startswith("iPhone 15 Pro 的特点是钛金属边框")
    assert (reply["mode"], codes(reply)) == ("extractive", ["model_ignored"])
    assert reply["citations"][0]["node_path"] == "第一章 机型与选择 > 1.1 iPhone 15 Pro"


@pytest.mark.parametrize("question", ["第四条", "第4条说了什么？", "第五章第四条的内容是什么"])
def test_a_cited_clause_is_quoted_whole_and_alone(manuals, question):
    clause = "第四条 手机丢失的，按剩余价值的一半赔偿；能提供报警回执的，免予赔偿。"
    assert checked(manuals, manuals.ask(question)) == f"{clause} [1]"


@pytest.mark.parametrize(
    ("question", "quoted", "left_out"),
    [
        ("E-1042 是什么错误？", ["| 代码 | 含义 |", "设备证书已过期"], "E-1041"),
        ("How tight should the stem bolts be?", ["takes about", "1. Turn", "4. Inflate"], "200 kg"),
        ("How do I update the firmware by USB?", ["--latest\n```"], "K-210"),
        ("离职时押金多久退回？", ["第五条", "十个工作日"], "第四条"),
    ],
)
def test_a_row_step_listing_or_clause_comes_with_what_it_needs(manuals, question, quoted, left_out):
    answer = checked(manuals, manuals.ask(question))
    assert all(words in answer for words in quoted) and left_out not in answer


def test_a_question_in_the_other_language_finds_its_sentence(manuals):
    reply = manuals.ask("电池充满电需要多长时间？", document_ids=[manuals.en])
    assert "four and a half hours" in checked(manuals, reply)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who wrote Pride and Prejudice?", "The documents hold nothing relevant to this question."),
        ("红烧肉怎么做？", "文档中没有找到与这个问题相关的内容。"),
    ],
)
def test_an_unrelated_question_is_told_that_nothing_is_relevant(manuals, question, answer):
    reply = manuals.ask(question)
    assert (reply["answer"], reply["citations"], codes(reply)) == (answer, [], ["nothing_relevant"])


def test_a_clause_that_does_not_exist_is_named_in_a_notice(manuals):
    reply = manuals.ask("第九十条")
    assert (reply["answer"], reply["citations"]) == ("文档中没有找到与这个问题相关的内容。", [])
    assert codes(reply) == ["clause_not_found", "nothing_relevant"]


@pytest.mark.parametrize(
    ("question", "language", "sections"),
    [
        ("Summarise chapter 3", "en", ["3.1", "3.2", "3.3"]),
        ("总结一下第四章", "zh", ["4.1", "4.2", "4.3"]),
        ("Give me an overview of the Maintenance chapter", "en", ["4.1", "4.2", "4.3"]),
    ],
)
def test_a_summary_is_drawn_from_every_part_of_the_section(manuals, question, language, sections):
    reply = manuals.ask(question, document_ids=[getattr(manuals, language)])
    assert [line.split()[1] for line in checked(manuals, reply).splitlines()] == sections


def test_a_short_section_is_its_own_summary(manuals):
    reply = manuals.ask("Summarise section 5.2", document_ids=[manuals.en])
    (cited,) = reply["citations"]
    assert cited["node_path"].split(" > ")[-1].startswith("5.2")
    assert checked(manuals, reply) == f"{reply['sources'][0]['content']} [1]"


def test_a_clause_is_quoted_from_the_law_that_is_named(mulu):
    mulu.upload("租赁条例.md", "第一条 租期最长五年。\n\n第二条 承租人应当遵守消防规定。")
    mulu.upload(
        "07.md", "---\ntitle: 消防规定\n---\n第一条 通道保持畅通。\n\n第二条 每年演练一次。"
    )
    assert checked(mulu, mulu.ask("消防规定第二条")) == "第二条 每年演练一次。 [1]"
    assert checked(mulu, mulu.ask("租赁条例第二条")) == "第二条 承租人应当遵守消防规定。 [1]"
    assert len(mulu.ask("第二条")["citations"]) == 2


def test_a_document_is_summarised_by_a_few_words_of_its_file_name(mulu):
    text = "# Methods\n\nWe counted nests.\n\n# Results\n\nThere were nine."
    mulu.upload("2024_heron-survey.md", text)
    answer = checked(mulu, mulu.ask("Summarise the heron survey"))
    assert [line.split()[1] for line in answer.splitlines()] == ["Methods:", "Results:"]


def test_a_summary_has_a_line_for_each_part_and_not_for_each_level_below(mulu):
    part = "# {0}\n\n## Tools\n\nBring a {0} key.\n\n## Steps\n\nTurn the {0} bolt.\n\n"
    mulu.upload("boat.md", part.format("Hull") + part.format("Mast"))
    answer = checked(mulu, mulu.ask("Summarise this document"))
    assert [line.split()[1] for line in answer.splitlines()] == ["Hull:", "Mast:"]


def test_steps_with_bare_numbers_are_quoted_whole(mulu):
    steps = "1 Plug the cable in.\n\n2 Rest the watch on the cradle.\n\n3 Wait an hour."
    mulu.upload("guide.md", steps)
    assert checked(mulu, mulu.ask("Does the watch rest on the cradle?")) == f"{steps} [1]"


def test_a_quote_leaves_out_the_half_sentence_that_its_chunk_repeats(start):
    mulu, sentence = start(), "They nest in the tall trees that stand along the bank of river {}. "
    mulu.upload("a.md", "# Herons\n\n" + "".join(map(sentence.format, [*range(11), "Wye"])))
    reply = mulu.ask("Wye", top_k=1)
    assert not reply["sources"][0]["content"].startswith("They")
    assert checked(mulu, reply).startswith("They nest") and "Wye" in reply["answer"]


def test_a_figure_in_a_quote_is_shown_by_its_words(mulu):
    source = f"data:image/png;base64,{b64encode(picture(size=(32, 32))).decode()}"
    mulu.upload("a.md", f"# Herons\n\nThey nest in trees.\n\n![A nest]({source})")
    assert checked(mulu, mulu.ask("What are herons?")) == "They nest in trees.\n\nA nest [1]"


def test_a_row_that_matches_nearly_as_well_is_quoted_too(mulu):
    rows = ["Staff | few", "Gross sales | up", "Rent | flat", "Gross earnings of Acme Foods | down"]
    table = "| Item | Trend |\n| --- | --- |\n" + "".join(f"| {row} |\n" for row in rows)
    mulu.upload("report.md", table)
    answer = checked(mulu, mulu.ask("What were the gross sales of Acme Foods?"))
    assert "| up |" in answer and "| down |" in answer and "Staff" not in answer


def test_a_summary_takes_no_item_out_of_its_list(mulu):
    clause = "第{0}条 承租人对房屋{0}不得有下列行为：\n\n（一）承租人损坏房屋和设施。\n\n"
    rule = "第{0}条 合同期满的，双方另行协商第{0}项。\n\n"
    text = "".join(clause.format(n) + rule.format(n + 1) for n in range(1, 30, 2))
    mulu.upload("租约.md", f"# 第一章 承租人\n\n{text}", wait="searchable")
    answer = checked(mulu, mulu.ask("总结第一章"))
    assert "另行协商" in answer and "（一）" not in answer


def test_a_numbered_section_is_looked_for_within_its_chapter(mulu):
    chapter = "# 第{0}章 {1}\n\n## 第一节 范围\n\n{1}的范围。\n\n## 第二节 期限\n\n{1}的期限。\n\n"
    mulu.upload("rules.md", chapter.format("一", "租赁") + chapter.format("二", "借款"))
    assert checked(mulu, mulu.ask("总结第二章第二节")) == "借款的期限。 [1]"


def test_the_summary_of_a_long_document_reaches_every_chapter(mulu):
    sizes = {"Hull": 40, "Mast": 1, "Sails": 1, "Keel": 1}
    text = "".join(
        f"# {title}\n\n" + "".join(f"## Part {n}\n\nCheck bolt {n}.\n\n" for n in range(size))
        for title, size in sizes.items()
    )
    mulu.upload("boat.md", text, wait="searchable")
    reply = mulu.ask("Summarise this document")
    assert {cited["node_path"].split()[0] for cited in reply["citations"]} == sizes.keys()


def test_a_quote_resolves_to_its_own_page_of_a_paragraph_that_spans_two(mulu):
    opening = "The pump is delivered in a wooden crate and stands on four rubber feet. " * 3
    fact = "The impeller warranty lasts seven years."
    first, second = wrap(f"{opening}It is bolted to the floor of the plant room by the"), "fitter."
    mulu.upload("pump.pdf", pdf([lines(first, y=740)], [lines([f"{second} {fact}"], y=80)]))
    (cited,) = mulu.ask("How long is the impeller warranty?")["citations"]
    assert (cited["page_start"], cited["page_end"], cited["quote"]) == (1, 2, fact)
    assert (cited["quote_page_start"], cited["quote_page_end"]) == (2, 2)


def test_with_nothing_selected_the_answer_says_what_to_do(manuals):
    reply = manuals.ask("Hello", document_ids=[])
    assert (reply["mode"], reply["sources"]) == ("chat", [])
    assert "Select documents" in reply["answer"] and "MULU_LLM_MODEL" in reply["answer"]


def test_a_stored_citation_follows_its_passage_or_says_that_it_has_gone(mulu):
    terms = "# Warranty\n\nThe kettle warranty lasts two years.\n"
    document = mulu.upload("terms.md", terms)["id"]
    path = f"/conversations/{mulu.ask('How long is the kettle warranty?')['conversation_id']}"

    def citation():
        return mulu.get(path)["turns"][0]["citations"][0]

    mulu.upload("terms.md", f"# Scope\n\nAll models.\n\n{terms}", to=document)
    moved = citation()
    assert moved["source_state"] == "unchanged"
    assert mulu.text(document)[moved["quote_start"] : moved["quote_end"]] == moved["quote"]
    mulu.upload("terms.md", terms.replace("two", "six"), to=document)
    assert citation()["source_state"] == "changed"
    mulu.http.delete(f"/documents/{document}")
    assert citation()["source_state"] == "deleted"
