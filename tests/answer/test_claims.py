"""The claim check's rules, with no server and no embedder."""

from dataclasses import replace

import pytest

from app.answer.claims.marking import mark
from app.answer.claims.review import Reviewer
from app.answer.claims.values import standing_computation, standing_short_answer
from app.answer.context import render_context
from app.answer.reply import Computation, ComputationInput
from app.document.terms import Dictionary, Tokenizer
from tests.support.model import shown
from tests.support.sources import hit, source

WARRANTY = "Keep the receipt. The frame is covered for ten years. Tyres are not covered."
RULES = "Notice is two years. Smoking is not permitted. Output was 40 t in 2021 and 55 t in 2022."
RULES_ZH = "通知期为两年。厂区内不得吸烟。2021年产量为40吨，2022年为55吨。"
TABLE = """Sales (in thousands)

| Item | 2022 | 2023 |
| --- | --- | --- |
| Revenue | $4,210 | $4,875 |
| Deferred revenue | 310 | 280 |
| Freight | 95 | 133 |
"""
PRICES = """单位：万元

| 型号 | 北京 | 上海 |
| --- | --- | --- |
| m2.large | 12 | 15 |
| m2.small | 7 | 9 |
"""
REGIONS = """| 型号 | 核数 | 定价（元/小时） | 地域 |
| --- | --- | --- | --- |
| m2.large | 4 | 2.2 | 华北（北京）; 华东（杭州）; 华南（深圳） |
| m2.large | 4 | 3.6 | 中国（香港） |
"""
STAFF = "| Name | Team |\n| --- | --- |\n| Ann | Sales |\n| Bob | Legal |"
HALVES = "Sales were 90 t in January–June 2023."
DUTIES = "Claims are handled by Norvik, while parts are shipped by Altona. Repairs are free."


async def no_embedder(text, texts):
    return []


async def reviewed(answer, *texts, tokenizer=None, **options):
    sources = [source(t, n) if isinstance(t, str) else t for n, t in enumerate(texts, start=1)]
    reviewer = Reviewer(sources, tokenizer or Tokenizer(), no_embedder)
    return await reviewer.review(answer, **options), sources


async def check(answer, *texts, **options):
    review, sources = await reviewed(answer, *texts, **options)
    return mark(answer, review.findings, sources)


async def verdicts(answer, *texts, **options):
    review, _ = await reviewed(answer, *texts, **options)
    return [finding.is_supported for finding in review.findings]


@pytest.mark.parametrize("marker", [" [1]", ""])
@pytest.mark.parametrize(
    ("text", "claim"),
    [
        (RULES, "Notice is two years"),
        (RULES, "The notice period is 24 months"),
        (RULES, "Notice is not one year but two years"),
        (RULES, "Smoking is prohibited"),
        (RULES, "You cannot smoke"),
        (RULES, "In 2022, output was 55 tonnes"),
        (RULES, "Output was 40 t and 55 t in 2021 and 2022, respectively"),
        (RULES, "Output reached 55 t in 2022, up from 40 t"),
        (RULES, "Output rose from 40 t in 2021 to 55 t in 2022"),
        (RULES, "Output rose by 15 t"),
        (RULES, "Output grew 37.5% from 2021 to 2022"),
        (RULES, "Total output was 95 t"),
        (RULES, "Output averaged 47.5 t"),
        (RULES, "Output in 2022 was 1.375 times that of 2021"),
        (RULES_ZH, "通知期是24个月"),
        (RULES_ZH, "厂区内禁止吸烟"),
        (RULES_ZH, "2022年产量比2021年增加了15吨"),
        (RULES_ZH, "2022年产量为55吨，比2021年增长37.5%"),
        (TABLE, "Revenue was $4.9 million in 2023"),
        (TABLE, "Deferred revenue was 310 thousand in 2022"),
        (TABLE, "Freight rose 40% in 2023"),
        (TABLE, "Deferred revenue fell by $30,000"),
        (TABLE, "Freight was 2.7% of revenue in 2023"),
        (PRICES, "m2.large 在上海的价格是15万元"),
        (PRICES, "m2.small 在上海比在北京贵2万元"),
        (HALVES, "Sales were 90 t in H1 2023"),
        (REGIONS, "m2.large 在香港每小时 3.6 元"),
        (REGIONS, "m2.large 在香港比在北京每小时贵 1.4 元"),
        (STAFF, "Ann is in Sales"),
        (DUTIES, "Claims go through Norvik"),
    ],
)
async def test_a_true_sentence_is_supported(text, claim, marker):
    assert await verdicts(f"{claim}{marker}.", text) == [True]


@pytest.mark.parametrize("marker", [" [1]", ""])
@pytest.mark.parametrize(
    ("text", "claim"),
    [
        (RULES, "Notice is one year"),
        (RULES, "Notice is a year"),
        (RULES, "Notice is two months"),
        (RULES, "Notice is 40 years"),
        (RULES, "Notice is not two years"),
        (RULES, "Smoking is permitted"),
        (RULES, "Smoking is allowed"),
        (RULES, "Output was 55 t in 2021"),
        (RULES, "Output was 55 t in 2023"),
        (RULES, "Output was 55 t in 2021 and 40 t in 2022"),
        (RULES, "Output was 15 t"),
        (RULES, "Output was 95 t in 2022"),
        (RULES, "Output rose by 16 t"),
        (RULES, "Output rose by 55 t"),
        (RULES, "Output rose by 95 t"),
        (RULES, "Output rose by 15%"),
        (RULES, "Output fell by 15 t"),
        (RULES, "Output did not rise by 15 t"),
        (RULES, "Output rose by 15 t in 2024"),
        (RULES, "Dealers lend scooters during repairs"),
        (RULES, "The document must not be signed by a notary"),
        (RULES, "The document says that notice is not required"),
        (RULES, "The documents do not say why, but notice is five years"),
        (RULES_ZH, "通知期为一年"),
        (RULES_ZH, "厂区内可以吸烟"),
        (RULES_ZH, "2021年产量为55吨"),
        (RULES_ZH, "产量下降了15吨"),
        (RULES_ZH, "文档规定员工没有带薪年假"),
        (TABLE, "Revenue was $4,875 thousand in 2022"),
        (TABLE, "Revenue was $4,875 million in 2023"),
        (TABLE, "Revenue was 310 thousand in 2022"),
        (TABLE, "Freight was 280 in 2023"),
        (TABLE, "Freight rose by 665 from 2022 to 2023"),
        (PRICES, "m2.large 在北京的价格是15万元"),
        (PRICES, "m2.large 在东京的价格是15万元"),
        (PRICES, "m3.large 在上海的价格是15万元"),
        (HALVES, "Sales were 90 t in H2 2023"),
        (REGIONS, "m2.large 在北京每小时 3.6 元"),
        (REGIONS, "m2.large 在东京每小时 3.6 元"),
        (REGIONS, "m2.large 在香港的核数是 3.6"),
        ("总部在北京。园区很大。研发中心在上海，有员工三百人。", "北京有员工三百人"),
        (STAFF, "Ann is in Legal"),
        (DUTIES, "Claims are handled by Altona"),
        (DUTIES, "Claims go through Altona"),
    ],
)
async def test_a_false_sentence_is_flagged(text, claim, marker):
    assert await verdicts(f"{claim}{marker}.", text) == [False]


async def test_few_numbers_pass_as_arithmetic_on_a_table():
    claims = {n: f"Freight changed by {n} from 2022 to 2023 [1]." for n in range(1, 300)}
    passed = [n for n, claim in claims.items() if await verdicts(claim, TABLE) == [True]]
    assert passed == [38, 40]  # the difference, and the same as a percentage


@pytest.mark.parametrize(("value", "is_supported"), [("55 t", True), ("40 t", False)])
async def test_a_bare_value_is_checked_as_the_answer_to_the_question(value, is_supported):
    question = "What was output in 2022?"
    assert await verdicts(f"{value} [1].", RULES, question=question) == [is_supported]


async def test_a_figure_of_the_question_may_be_a_premise_but_not_the_answer():
    text = "After five years of service, staff get 10 days of leave."
    answer = "With 7 years of service you get 10 days of leave [1]."
    assert await verdicts(answer, text, question="I have 7 years. How much leave?") == [True]
    answer = "Yes, notice is one year [1]."
    assert await verdicts(answer, RULES, question="Is notice one year?") == [False]


async def test_arithmetic_may_join_figures_that_earlier_sentences_cite():
    texts = ("Hall A seats 120 people.", "Hall B seats 45 people.")
    answer = "Hall A seats 120 [1]. Hall B seats 45 [2]. Together that is 165."
    assert (await check(answer, *texts)).text.endswith("Together that is 165 [1][2].")


@pytest.mark.parametrize("ending", [" [2].", ". [2]", ".[2]"])
async def test_a_marker_quotes_the_sentence_that_its_claim_rests_on(ending):
    answer = f"The frame has 10 years of cover{ending} Keep your receipt [1]."
    marked = await check(answer, WARRANTY, WARRANTY)
    first, second = marked.citations
    assert (marked.text, first.quote, marked.unsupported) == (answer, "Keep the receipt.", [])
    assert second.quote == "The frame is covered for ten years."
    assert WARRANTY[second.quote_start : second.quote_end] == second.quote


async def test_markers_are_added_and_offsets_count_in_the_final_text():
    marked = await check(
        "Notice is two years. Smoking is permitted. Keep the receipt.", WARRANTY, RULES
    )
    assert marked.text == "Notice is two years [2]. Smoking is permitted. Keep the receipt [1]."
    (flagged,) = marked.unsupported
    assert flagged.text == marked.text[flagged.start : flagged.end] == "Smoking is permitted."
    assert [c.quote for c in marked.citations] == ["Keep the receipt.", "Notice is two years."]


@pytest.mark.parametrize(
    ("answer", "final"),
    [
        ("通知期为两年。", "通知期为两年[3]。"),
        ("Notice is two years [1].", "Notice is two years [2]."),
        (
            "- Notice is **two years**\n- Keep the receipt",
            "- Notice is **two years** [2]\n- Keep the receipt [1]",
        ),
        (
            "| Item | 2021 | 2022 |\n| --- | --- | --- |\n| Output | 40 t | 55 t |",
            "| Item | 2021 | 2022 |\n| --- | --- | --- |\n| Output | 40 t | 55 t [2] |",
        ),
    ],
)
async def test_a_marker_goes_where_it_belongs(answer, final):
    marked = await check(answer, WARRANTY, RULES, *[RULES_ZH] * (not answer.isascii()))
    assert (marked.text, marked.unsupported) == (final, [])


@pytest.mark.parametrize(
    "answer",
    [
        "The sources do not say whether dealers lend scooters.",
        "That is not mentioned in the provided documents.",
        "文档中没有提到经销商是否出借代步车辆。",
        "Here is everything worth knowing about guarantees:\n\n1. Keep the receipt [1].",
        "**Paperwork and cover**\n\nKeep the receipt [1]. Let me know if you need anything else.",
        "车架保修十年[1]。",
    ],
)
async def test_admissions_lead_ins_and_translations_are_not_flagged(answer):
    assert (await check(answer, WARRANTY)).unsupported == []


async def test_a_translation_is_held_to_its_figures_and_periods():
    answer = "2022年产量为55吨[1]。2021年产量为55吨[1]。通知期为三年[1]。"
    assert await verdicts(answer, RULES) == [True, False, False]


@pytest.mark.parametrize("cut", ["Output was 5", "Output was 55 t in 202", "Smoking is", "Deal"])
async def test_a_sentence_that_was_cut_is_not_blamed_for_what_it_lacks(cut):
    assert False not in await verdicts(f"Notice is two years [1]. {cut}", RULES, is_cut=True)


async def test_a_sentence_that_was_cut_is_checked_as_far_as_it_got():
    assert await verdicts("Notice is five years unless th", RULES, is_cut=True) == [False]


async def test_a_summary_that_the_model_was_shown_supports_a_sentence():
    own = source(WARRANTY)
    summarised = replace(own, hit=replace(own.hit, section_summary="Dealers lend scooters."))
    assert await verdicts("Dealers lend scooters [1].", summarised) == [True]


async def test_the_dictionary_gives_synonyms():
    tokenizer = Tokenizer(Dictionary.parse("receipt, till slip\nkeep, retain"))
    assert await verdicts("Retain the till slip [1].", WARRANTY) == [False]
    assert await verdicts("Retain the till slip [1].", WARRANTY, tokenizer=tokenizer) == [True]


@pytest.mark.parametrize(("first", "stands"), [(55, True), (56, False)])
async def test_a_computation_stands_only_if_its_sources_hold_its_inputs(first, stands):
    inputs = (ComputationInput(f"{first} t", first, 1), ComputationInput("40 t", 40, 1))
    computation = Computation(f"{first} * {first} / 40", first * first / 40, inputs)
    answer = f"At that rate, output will be {computation.result:.1f} t [1]."
    review, _ = await reviewed(answer, RULES, computation=computation)
    assert review.findings[0].is_supported is stands
    assert (standing_computation(review.worked, review.findings) is not None) is stands


async def test_a_computation_may_take_a_figure_in_words_and_a_count_needs_none():
    inputs = (ComputationInput("10", 10, None),)
    answer = "The frame is covered for 3,650 days."
    review, _ = await reviewed(answer, WARRANTY, computation=Computation("10 * 365", 3650, inputs))
    assert standing_computation(review.worked, review.findings).inputs[0].citation == 1
    count = Computation('count("receipt")', 17, ())
    assert await verdicts("Receipt occurs 17 times [1].", WARRANTY, computation=count) == [True]
    assert await verdicts("Receipt occurs 18 times [1].", WARRANTY, computation=count) == [False]


@pytest.mark.parametrize(
    ("short", "stands"), [("2 years", True), ("70 t", False), ("permitted", False)]
)
async def test_a_short_answer_goes_with_its_sentence(short, stands):
    answer = "Notice is two years [1]. Output was 70 t [1]. Smoking is permitted [1]."
    review, _ = await reviewed(answer, RULES)
    assert standing_short_answer(short, review.findings) == (short if stands else None)


def test_context_is_in_reading_order_without_repeats_and_keeps_its_numbers():
    context = render_context([hit("Second. Third.", start=7), hit("First. Second.", start=0)], {})
    assert shown(context) == ["First. Second.", "Third."]
    assert context.index('source="2"') < context.index('source="1"')


HOTELS = "The hotel limit in London is £180 per night. The X200 has a warranty of 3 years."
SERVERS = """| Server | Region | Price |
| --- | --- | --- |
| m5.large | Ohio | $0.096 |
| m5.xlarge | Tokyo | $0.248 |
"""


@pytest.mark.parametrize(
    ("question", "answer", "is_supported"),
    [
        ("What is the hotel limit in Tokyo?", "£180 per night [1].", False),
        ("What is the hotel limit in London?", "£180 per night [1].", True),
        ("How long is the X300 warranty?", "3 years [1].", False),
        ("How long is the X200 warranty?", "3 years [1].", True),
        ("", "m5.large costs $0.248 in Tokyo [2].", False),
        ("", "m5.xlarge costs $0.248 in Tokyo [2].", True),
    ],
)
async def test_a_figure_for_another_model_or_place_is_no_answer(question, answer, is_supported):
    assert await verdicts(answer, HOTELS, SERVERS, question=question) == [is_supported]


@pytest.mark.parametrize(
    ("opening", "is_supported"),
    [
        ("Notice is nine years, as follows:", False),
        ("### Notice is 99 days", False),
        ("Notice is two years, as follows:", True),
        ("### Step 7", None),
        ("There are two rules:", None),
    ],
)
async def test_a_heading_or_a_lead_in_is_held_to_its_figures(opening, is_supported):
    answer = f"{opening}\n\n- Smoking is not permitted [1]."
    assert await verdicts(answer, RULES) == [is_supported, True]


async def test_a_short_item_is_checked_and_a_bare_word_is_no_short_answer():
    assert await verdicts("Notice is two years [1].\n\n- Aviva", RULES) == [True, False]
    review, _ = await reviewed("Yes. Smoking is not permitted [1].", RULES)
    assert standing_short_answer("Yes", review.findings) is None


async def test_a_count_of_occurrences_bears_out_no_other_measure():
    count = Computation('count("notice")', 4, ())
    assert await verdicts("Notice is 4 years [1].", RULES, computation=count) == [False]
    assert await verdicts("Notice occurs 4 times [1].", RULES, computation=count) == [True]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (
            "Take ice from the bin, not through the door.",
            "Take ice from the bin rather than the door.",
        ),
        (
            "| Zone | Sales |\n| --- | --- |\n| Zone NA | 12,553 |\n| Zone EUR | 9,467 |",
            "Sales were: Zone NA 12,553, Zone EUR 9,467.",
        ),
        (
            "| | 2013 |\n| --- | --- |\n| Diluted earnings per share | 0.26 |\n"
            "| Diluted shares | 425 |",
            "Diluted EPS in 2013 was 0.26.",
        ),
    ],
)
async def test_a_rewording_that_changes_nothing_is_supported(text, answer):
    assert await verdicts(f"{answer} [1]", text) == [True]
