"""What is said, with no chat model, where the documents come near an answer and do not give it."""

import threading
from uuid import uuid4

import pytest

from app.answer.pictures import without_images
from app.answer.pins import pins_in
from app.answer.quoting.values import asks_for_a_fact, wanted_by
from app.document.terms import Tokenizer
from tests.support.endpoint import Refusal
from tests.support.server import Api, codes

FILES = {
    "report.md": """# Acme Foods

Acme Foods makes soup and sauces.

## Results

Revenue was $40 million in 2021. Most of it came from soup.

Revenue was $55 million in 2022, after a price rise.

## Staff

The company has 310 employees in Canada. They get 25 days of annual leave.

## Bonus

A loyalty bonus is paid to employees every winter.
""",
    "travel.md": """# Hotels

The hotel limit in London is £180 per night. The hotel limit in Paris is €160 per night.

# Laptops

The X200 laptop has a warranty of 3 years. The X300 laptop weighs 1.4 kg.

# Phones

The iPhone 14 weighs 172 g.

# Orders

Orders in Q1 2023 were 500 crates. Orders in Q2 2022 were 400 crates.

# Server prices

| Server | Region | Price per hour |
| --- | --- | --- |
| m5.large | Ohio | $0.096 |
| m5.large | Frankfurt | $0.115 |
| m5.xlarge | Tokyo | $0.248 |

# Smoking

It is not allowed to smoke in the office.

# Parking
""",
    "价格.md": """# 云主机价格

## 北京地域

| 规格 | 每小时价格（元） |
| --- | --- |
| vm.a1.large | 0.52 |
| vm.b2.large | 0.61 |

## 香港地域

| 规格 | 每小时价格（元） |
| --- | --- |
| vm.a1.large | 0.87 |
| vm.b2.large | 0.95 |
""",
}


@pytest.fixture(scope="module")
def desk(shared_server):
    api = Api(shared_server.url, collection=f"desk-{uuid4().hex}")
    for name, text in FILES.items():
        api.upload(name, text)
    return api


@pytest.mark.parametrize(
    ("question", "pinned"),
    [
        ("What was the revenue in 2019?", "2019"),
        ("How many employees does the company have in Brazil?", "Brazil"),
        ("vm.a1.large 在东京每小时多少钱？", "东京"),
        ("What is the price of m5.xlarge in Ohio?", "Ohio"),
        ("How many orders were there in Q2 2023?", "Q2"),
        ("what is the hotel limit in madrid?", "Madrid"),
        ("What Is The Hotel Limit In Madrid?", "Madrid"),
        ("how much does the iphone 15 weigh?", "iphone 15"),
    ],
)
def test_a_near_miss_is_shown_as_the_nearest_passage_and_not_cited(desk, question, pinned):
    reply = desk.ask(question)
    assert (reply["grade"], reply["citations"], reply["short_answer"]) == ("nearest", [], None)
    assert codes(reply) == ["not_in_source"] and pinned in reply["notices"][0]["message"]
    nearest = reply["nearest"]
    text = desk.text(nearest["document_id"])
    assert text[nearest["quote_start"] : nearest["quote_end"]] == nearest["quote"]
    assert (
        f"> {nearest['quote'].splitlines()[-1]}" in reply["answer"] and "[1]" not in reply["answer"]
    )
    (turn,) = desk.get(f"/conversations/{reply['conversation_id']}")["turns"]
    assert (turn["grade"], turn["nearest"]["source_state"]) == ("nearest", "unchanged")


def test_the_nearest_passage_is_the_sentence_about_the_other_year(desk):
    assert "Revenue was" in desk.ask("What was the revenue in 2019?")["nearest"]["quote"]


@pytest.mark.parametrize(
    ("question", "is_fact"),
    [("谁设计了这座桥？", True), ("Can I sublet my flat?", False), ("late fees", False)],
)
def test_a_fact_is_told_from_advice_and_from_keywords(question, is_fact):
    assert asks_for_a_fact(question) is is_fact


def test_a_weight_does_not_say_how_long(desk):
    assert desk.ask("How long is the X300 warranty?")["citations"] == []


def test_an_empty_section_has_no_summary(desk):
    assert desk.ask("Summarise the Parking section")["citations"] == []


def test_a_model_that_is_not_listed_gets_no_other_models_price(desk):
    reply = desk.ask("vm.c9.large 在香港每小时多少钱？")
    assert reply["citations"] == [] and "vm.c9.large" in reply["notices"][0]["message"]


@pytest.mark.parametrize(
    ("question", "said", "left_out"),
    [
        ("What was the revenue in FY22?", "$55 million", "$40"),
        ("What was Acme's revenue in 2021?", "$40 million", "$55"),
        ("vm.b2.large 在香港每小时多少钱？", "0.95", "0.61"),
        ("I live in Leeds, how many days of annual leave do employees get?", "25 days", "bonus"),
        ("What is the price of m5.large in Frankfurt?", "$0.115", "Ohio"),
        ("what is the hotel limit in paris?", "€160", "£180"),
        ("Is it OK to smoke in the office?", "not allowed", "limit"),
    ],
)
def test_what_is_pinned_down_chooses_the_quote(desk, question, said, left_out):
    reply = desk.ask(question)
    assert (
        reply["grade"] == "answer" and said in reply["answer"] and left_out not in reply["answer"]
    )


def test_two_that_are_compared_are_both_quoted(desk):
    answer = desk.ask("vm.a1.large 在北京和香港每小时各多少钱？")["answer"]
    assert "0.52" in answer and "0.87" in answer


def test_a_question_for_a_figure_gets_the_figure_or_no_answer(desk):
    assert desk.ask("How many employees are there in Canada?")["short_answer"] == "310"
    reply = desk.ask("How much is the loyalty bonus?")
    assert (reply["grade"], codes(reply)) == ("nearest", ["no_answer"])
    assert "every winter" in reply["nearest"]["quote"]


def test_a_clause_past_the_end_of_the_law_named_is_not_taken_from_another(mulu):
    for name, last in (("租赁条例.md", 3), ("消防规定.md", 6)):
        mulu.upload(name, "\n\n".join(f"第{n}条 本条规定第{n}项义务。" for n in range(1, last + 1)))
    reply = mulu.ask("租赁条例第5条说了什么？")
    assert reply["citations"] == [] and "clause_not_found" in codes(reply)


def test_a_reports_own_name_and_year_do_not_make_a_passage_an_answer(mulu):
    report = "".join(
        f"# Depot {n}\n\nIn 2015, Norvane's depot {n} was open all year.\n\n" for n in range(30)
    )
    report += "# Review\n\nWho was Norvane in 2015? In 2015 Norvane was a maker of soup.\n"
    scope = {"document_ids": [mulu.upload("Norvane 2015.md", report)["id"]]}
    assert (
        "soup" in mulu.ask("Was Norvane a maker of soup in 2015?", **scope)["citations"][0]["quote"]
    )
    assert mulu.ask("Who was Norvane's auditor in 2015?", **scope)["grade"] == "nearest"


def test_a_figure_that_leads_to_a_long_list_is_quoted_without_it(mulu):
    items = "".join(
        f"- Depot {n} lies beside the river, and has a crane and a shed for timber.\n"
        for n in range(10)
    )
    mulu.upload("depots.md", f"# Depots\n\nThe company runs 10 depots in the north:\n\n{items}")
    (citation,) = mulu.ask("How many depots does the company run?")["citations"]
    assert citation["quote"] == "The company runs 10 depots in the north:"


def test_a_heading_alone_is_never_an_answer(mulu):
    mulu.upload(
        "a.md", "# Guide\n\n## Refund policy\n\n## Shipping\n\n**Return postage**\n\nWe pay for it."
    )
    assert mulu.ask("What is the refund policy?")["citations"] == []
    assert mulu.ask("Return postage")["citations"][0]["quote"].endswith("We pay for it.")


def test_a_table_that_is_cut_says_so(mulu):
    rows = "".join(f"| Depot {n} | {n * 7} pallets of tinned soup |\n" for n in range(200))
    mulu.upload(
        "stock.md", f"# Stock\n\n| Depot | Stock held |\n| --- | --- |\n{rows}", wait="searchable"
    )
    reply = mulu.ask("List the stock held by each depot")
    shown = reply["answer"].count("pallets")
    assert f"{shown} of its 200 rows" in reply["answer"] and "table_cut" in codes(reply)


def test_a_title_with_only_the_header_of_its_table_is_no_answer(mulu):
    header = "".join(f"| Reading {n} as taken on the eastern bank " for n in range(9))
    table = f"{header}|\n{'| --- ' * 9}|\n" + f"{'| 12 ' * 9}|\n" * 3
    titles = "Flood warning levels\n\nEastern district\n\nSpring season"
    mulu.upload("river.md", f"# Survey\n\n{titles}\n\n{table}")
    reply = mulu.ask("Tell me the flood warning levels")
    assert (reply["grade"], reply["citations"]) == ("nearest", [])


def test_a_small_section_that_was_chosen_is_not_called_irrelevant(manuals):
    chunk = next(c for c in manuals.chunks(manuals.en) if "Cleaning" in c["node_path"])
    questions = ("What does it say?", "What should I avoid?", "Who wrote Pride and Prejudice?")
    replies = [manuals.ask(question, node_ids=[chunk["node_id"]]) for question in questions]
    assert [reply["grade"] for reply in replies] == ["answer", "answer", "nearest"]
    assert all("pressure washer" in reply["answer"] for reply in replies)


def test_the_next_model_is_not_described_by_the_one_before(manuals):
    reply = manuals.ask("iPhone 16 Pro 的特点是什么？")
    assert (reply["grade"], codes(reply)) == ("nearest", ["not_in_source"])


def test_a_question_that_its_heading_says_all_of_gets_the_section(manuals):
    answer = manuals.ask("What are the load limits?")["answer"]
    assert "200 kg" in answer and "| Rider |" in answer


@pytest.mark.parametrize(
    ("markdown", "words"),
    [
        ("See ![a nest](images/3f) here", "See a nest here"),
        ('![Fig [1]](https://example.com/a_(b).png "Title")', "Fig [1]"),
        ("| ![](data:image/png;base64,AAAA) | ![logo][ref] |", "|  | logo |"),
        ("It ends here.](images/3f)", "It ends here."),
        ("See ![A nest.", "See A nest."),
        ("Write `![a](b)` or vec![1, 2], now![1][2]", "Write `![a](b)` or vec![1, 2], now![1][2]"),
    ],
)
def test_a_picture_is_replaced_by_its_words(markdown, words):
    assert without_images(markdown) == words


@pytest.mark.parametrize(
    ("question", "text", "is_held"),
    [
        ("What were sales in FY23?", "In fiscal 2023", True),
        ("What is e1042?", "Error E-1042", True),
        ("What is E-104?", "Error E-1042", False),
        ("What is pad_cpu_en for?", "pad_cpu_en_b resets it", False),
        ("Who is the CFO?", "Our Chief Financial Officer", True),
        ("What sold at Wal-Mart?", "Walmart", True),
        ("深圳市有几家店？", "深圳有三家", True),
        ("What does code 404 mean?", "Code 4040", False),
    ],
)
def test_a_pin_is_found_however_it_is_written(question, text, is_held):
    (pin,) = pins_in(question)
    assert pin.is_in(text, Tokenizer()) is is_held


@pytest.mark.parametrize(
    "question", ["Can I carry 64MB or 10km?", "How Do I Reset The Router?", "第3条规定了什么？"]
)
def test_amounts_clause_numbers_and_words_in_title_case_pin_nothing_down(question):
    assert pins_in(question) == []


@pytest.mark.parametrize(
    ("question", "text", "found"),
    [
        ("押金多久退回？", "第五条 押金 500 元，在十个工作日内退回。", ["十个工作日"]),
        ("押金多少钱？", "第五条 押金 500 元，在十个工作日内退回。", ["500 元"]),
        ("How many days after 3 years?", "After 3 years you get 25 days.", ["25 days"]),
        ("How many staff are there?", "See page 4 of the 2021 report.", []),
    ],
)
def test_the_figure_asked_for_is_told_by_its_unit(question, text, found):
    assert [figure.text for figure in wanted_by(question).figures_in(text)] == found


def test_a_refusal_says_so_while_vectors_are_pending(start, endpoint):
    embed, may_embed = endpoint.embeddings, threading.Event()

    def slowly(body):
        if any("kettle" in text for text in body["input"]):
            may_embed.wait()
        return embed(body)

    endpoint.embeddings = slowly
    mulu = start(embedding_model="words", embedding_base_url=endpoint.url)
    document = mulu.upload("a.md", "The kettle is covered for two years.", wait="searchable")
    early = mulu.ask("Who wrote Emma?")
    may_embed.set()
    assert codes(early)[-2:] == ["nothing_relevant", "vectors_pending"]
    assert "Ask again" in early["answer"]
    mulu.settled(document["id"])
    assert codes(mulu.ask("Who wrote Emma?")) == ["nothing_relevant"]


def test_the_quote_is_chosen_by_words_if_the_reranker_fails(start, endpoint):
    endpoint.rerank = lambda body: Refusal(400)
    mulu = start(rerank_model="remote", rerank_base_url=endpoint.url)
    mulu.upload("a.md", "The lid is red.\n\nThe kettle is covered for two years.")
    for options, code in (({}, "rerank_unavailable"), ({"top_k": 3}, "quoted_by_words")):
        reply = mulu.ask("How long is the kettle covered?", **options)
        assert (reply["answer"], codes(reply)) == (
            "The kettle is covered for two years. [1]",
            [code],
        )
