"""A question about another version is answered from it, or is told that it cannot be."""

from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answer.versions.asking import what_changed
from app.answer.versions.whens import Which, whens_in, without
from tests.support.server import codes
from tests.support.versions import POLICY, SECOND, THIRD, days_on, policy_history, quotes_hold

LEAVE = "How many days of annual leave do staff get"
RULES = "# 假期\n\n## 年假\n\n员工每年享有{}天年假。\n\n## 病假\n\n病假每年不超过{}天。\n"


def cited(reply):
    return [(citation["version"], citation["quote"]) for citation in reply["citations"]]


def days(version, count):
    return [(version, f"Staff get {count} days of annual leave a year.")]


def test_a_request_names_its_day_or_version_and_a_follow_up_keeps_it(mulu):
    document_id = policy_history(mulu)
    assert cited(mulu.ask(f"{LEAVE}?")) == days(2, 15)
    reply = mulu.ask(f"{LEAVE}?", as_of="2022-06-01")
    assert cited(reply) == days(1, 10) and codes(reply) == ["other_version"]
    more = {"conversation_id": reply["conversation_id"], "collection": None}
    assert mulu.ask("What is the hotel limit in York?", **more)["short_answer"] == "80"
    assert mulu.ask("What is the hotel limit in York?", **more, version=2)["short_answer"] == "85"
    assert cited(mulu.ask(f"{LEAVE}?", document_ids=[document_id], version=1)) == days(1, 10)


@pytest.mark.parametrize(
    ("question", "version", "count"),
    [
        (f"{LEAVE} in the previous version?", 2, 15),
        (f"In version 1, {LEAVE.lower()}?", 1, 10),
        ("How many days of annual leave did staff get in 2022?", 1, 10),
        (f"{LEAVE} as of 1 March 2023?", 2, 15),
        ("How many days of annual leave did staff get before the last update?", 2, 15),
        ("How many days of annual leave did staff get before 2023?", 1, 10),
        ("How many days of annual leave did staff get originally?", 1, 10),
        ("How many days of annual leave did staff get two versions ago?", 1, 10),
    ],
)
def test_a_question_names_its_version(mulu, question, version, count):
    policy_history(mulu, POLICY, SECOND, THIRD)
    reply = mulu.ask(question)
    assert cited(reply) == days(version, count) and "version_chosen" in codes(reply)
    assert reply["answer"].endswith("which is not the one in force today.")


def test_in_chinese_too_and_through_a_conversation(mulu):
    policy_history(mulu, RULES.format(5, 30), RULES.format(8, 20), name="规定.md")
    reply, answers = {"conversation_id": None}, []
    for question in ("上一版的年假有几天？", "那病假呢？", "现在呢？"):
        reply = mulu.ask(question, conversation_id=reply["conversation_id"])
        answers += cited(reply)
    assert answers == [
        (1, "员工每年享有5天年假。"),
        (1, "病假每年不超过30天。"),
        (2, "病假每年不超过20天。"),
    ]


def test_a_version_that_is_not_kept_never_gets_the_current_value(mulu):
    document_id = mulu.upload("policy.md", POLICY)["id"]
    assert codes(mulu.ask(f"{LEAVE} in the previous version?")) == ["version_not_kept"]
    mulu.upload("policy.md", SECOND, to=document_id, keep_earlier=False)
    for when in ("in version 1", "in version 9", "under the old policy"):
        reply = mulu.ask(f"{LEAVE} {when}?")
        assert (reply["grade"], "15" in reply["answer"]) == ("nothing", False)


def test_a_vague_question_about_the_past_is_told_which_version_answers(mulu):
    policy_history(mulu)
    reply = mulu.ask("How many days of annual leave did staff get back then?")
    assert cited(reply) == days(2, 15) and codes(reply) == ["current_version"]
    assert "from 2023-01-01" in reply["notices"][0]["message"]
    assert codes(mulu.ask(f"{LEAVE}?")) == []
    assert codes(mulu.ask(f"{LEAVE} in 2019?")) == ["version_not_kept"]


def test_a_year_is_not_declined_over_the_history_of_an_unrelated_document(mulu):
    policy_history(mulu)
    mulu.upload("zoo.md", "# Zoo\n\nA zebra was born.")
    reply = mulu.ask("Which diluted dividend did Zebra Holdings declare per share in 2013?")
    assert reply["grade"] != "answer" and "version_not_kept" not in codes(reply)


def test_now_takes_the_place_of_an_earlier_questions_year(mulu):
    policy_history(mulu, RULES.format(5, 30), RULES.format(8, 20), name="规定.md")
    first = mulu.ask("2022年年假有几天？")
    reply = mulu.ask("现在呢？", conversation_id=first["conversation_id"])
    assert [version for version, _ in cited(first) + cited(reply)] == [1, 2]


def test_a_year_that_the_text_is_about_is_no_version(mulu):
    report = "# Sales\n\nSales were 40 tonnes in 2022, and 55 tonnes in 2023.\n"
    policy_history(mulu, report.replace("40", "38"), report)
    reply = mulu.ask("How many tonnes were sold in 2022?")
    assert reply["citations"][0]["version"] == 2 and codes(reply) == ["current_version"]


def test_the_coming_version_is_asked_for_by_name(mulu):
    document_id = mulu.upload("policy.md", POLICY)["id"]
    mulu.upload("policy.md", SECOND, to=document_id, effective_from=days_on(20))
    assert cited(mulu.ask(f"{LEAVE}?")) == days(1, 10)
    assert cited(mulu.ask(f"{LEAVE} in the new version?")) == days(2, 15)


def test_what_changed_is_answered_from_the_diff_and_cites_both_versions(mulu):
    policy_history(mulu)
    reply = mulu.ask("What changed?")
    assert cited(reply)[:2] == days(1, 10) + days(2, 15) and quotes_hold(mulu, reply["citations"])
    assert "York · Limit: “80” [3] → “85” [4]" in reply["answer"]
    assert "Travel > Ferries: removed “Ferry tickets" in reply["answer"]
    assert cited(mulu.ask("How did annual leave change?")) == days(1, 10) + days(2, 15)
    assert codes(mulu.ask("What changed about parking between the two versions?")) == ["no_change"]


def test_a_topics_changes_are_found_in_the_whole_history(mulu):
    policy_history(mulu, POLICY, SECOND, THIRD)
    reply = mulu.ask("Has annual leave gone up?")
    assert [version for version, _ in cited(reply)] == [1, 2, 3]
    assert "version 2 to version 3, with effect from 2024-01-01" in reply["answer"]
    assert "“80” [1] → “85” [2]" in mulu.ask("Did the York hotel limit change?")["answer"]
    assert cited(mulu.ask("What was removed in version 2?")) == [
        (1, "Ferry tickets are booked through the quayside desk.")
    ]

    unchanged = mulu.ask("Did the Leeds hotel limit change?")
    assert (codes(unchanged), unchanged["citations"]) == (["no_change"], [])


def test_a_change_that_the_text_itself_tells_of_is_quoted(mulu):
    office = "\n# Office\n\nOur address has changed to 5 Mill Lane.\n"
    policy_history(mulu, POLICY + office, SECOND + office)
    assert "5 Mill Lane" in mulu.ask("Has the address changed?")["citations"][0]["quote"]


def test_what_changed_in_a_year_is_of_the_document_that_changed_then(mulu):
    policy_history(mulu, POLICY, SECOND, THIRD)
    policy_history(mulu, RULES.format(5, 30), RULES.format(8, 20), name="规定.md")
    assert cited(mulu.ask("What changed in 2024?")) == days(2, 15) + days(3, 20)


def test_beside_now_a_year_is_only_background(mulu):
    policy_history(mulu)
    assert cited(mulu.ask(f"I joined in 2022. {LEAVE} now?")) == days(2, 15)


def test_the_versions_to_compare_are_those_named(mulu):
    policy_history(mulu, POLICY, SECOND, THIRD)
    assert cited(mulu.ask("What changed in version 3?")) == days(2, 15) + days(3, 20)
    assert cited(mulu.ask("What has changed since 2022?"))[:2] == days(1, 10) + days(3, 20)
    assert cited(mulu.ask("Compare v2 and v1"))[:2] == days(1, 10) + days(2, 15)


def test_two_documents_are_compared(mulu):
    first = mulu.upload("甲.md", RULES.format(5, 30))["id"]
    assert codes(mulu.ask("这两版有什么区别")) == ["version_not_kept"]
    second = mulu.upload("乙.md", RULES.format(8, 30))["id"]
    reply = mulu.ask("这两版有什么区别")
    assert [c["document_id"] for c in reply["citations"]] == [first, second]
    assert "“员工每年享有5天年假。” [1] → “员工每年享有8天年假。” [2]" in reply["answer"]


def test_an_old_conversations_citation_opens_the_version_that_it_quoted(mulu):
    document_id = mulu.upload("policy.md", POLICY)["id"]
    conversation = mulu.ask(f"{LEAVE}?")["conversation_id"]
    mulu.ask("What does sick leave need?", conversation_id=conversation)
    mulu.post(f"/documents/{document_id}/reindex?force=true&wait=ready")
    mulu.upload("policy.md", "Read this first.\n\n" + SECOND, to=document_id)
    turns = mulu.get(f"/conversations/{conversation}")["turns"]
    changed, moved = (turn["citations"][0] for turn in turns)
    assert (changed["version"], changed["source_state"]) == (1, "changed")
    assert (moved["version"], moved["first_quoted"]["version"]) == (2, 1)
    assert quotes_hold(mulu, [changed, moved, moved | moved["first_quoted"]])


def test_a_chat_model_sees_only_the_version_asked_for_and_may_name_it(chat_server):
    api = chat_server.afresh()
    policy_history(api)
    api.script["answer"] = "In version 1, staff get 10 days of annual leave a year [1]."
    reply = api.ask(f"{LEAVE} in the previous version?")
    prompt = api.prompts("answer")[0]
    assert 'version="1, not in force today"' in prompt and "15 days" not in prompt
    assert (cited(reply), reply["unsupported"]) == (days(1, 10), [])


@pytest.mark.parametrize(
    ("question", "said"),
    [
        (f"{LEAVE} in June 2022?", "In June 2022, staff got 10 days of annual leave a year [1]."),
        (f"{LEAVE}?", "Since 2023-01-01, staff get 15 days of annual leave a year [1]."),
    ],
)
def test_a_chat_model_is_told_the_days_of_each_version_and_may_state_them(
    chat_server, question, said
):
    api = chat_server.afresh()
    policy_history(api)
    api.script["answer"] = said
    reply = api.ask(question)
    assert (
        "version 1: no longer in force; from 2022-01-01 to 2022-12-31" in api.prompts("answer")[0]
    )
    assert reply["answer"].startswith(said) and not reply["unsupported"]


def test_a_chat_model_words_a_diff_from_both_sides(chat_server):
    api = chat_server.afresh()
    policy_history(api, SECOND, THIRD)
    api.script["answer"] = "Annual leave rose from 15 days [1] to 20 days a year [2]."
    reply = api.ask("What changed?")
    assert (cited(reply), reply["unsupported"]) == (days(1, 15) + days(2, 20), [])


@pytest.mark.parametrize(
    ("said", "stands"),
    [
        ("Version 2 gives 20 days of annual leave [2]. In version 1 it was 15 days [1].", True),
        ("年假从15天增加到20天 [1][2]。", True),
        ("Annual leave changed from 20 days to 15 days [1][2].", False),
        ("In version 1 staff get 20 days of annual leave [2].", False),
    ],
)
def test_a_figure_is_held_to_its_version(chat_server, said, stands):
    api = chat_server.afresh()
    policy_history(api, SECOND, THIRD)
    api.script["answer"] = said
    reply = api.ask("What changed?")
    assert (reply["answer"] == said and not reply["unsupported"]) == stands


@pytest.mark.parametrize(
    ("question", "which", "rest"),
    [
        ("旧版里试用期多久？", Which.PREVIOUS, "试用期多久？"),
        ("第二版的罚金是多少", Which.NUMBER, "罚金是多少"),
        ("2023年版的罚金是多少", Which.PERIOD, "罚金是多少"),
        ("以前年假有几天", Which.PREVIOUS, "年假有几天"),
        ("What was the fee in the original version?", Which.OLDEST, "What was the fee ?"),
        ("What was the fee on 2024-03-05?", Which.PERIOD, "What was the fee ?"),
    ],
)
def test_words_that_name_a_version(question, which, rest):
    whens = whens_in(question, date(2026, 1, 1))
    assert ([when.which for when in whens], without(question, whens)) == ([which], rest)


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("What was the fee two years ago?", "2024-05-20", "2024-05-20"),
        ("What was the fee last March?", "2026-03-01", "2026-03-31"),
        ("What was the fee in Q3?", "2025-07-01", "2025-09-30"),
        ("What is the fee next month?", "2026-06-01", "2026-06-30"),
        ("What was the fee before April 2025?", "2025-03-31", "2025-03-31"),
        ("2025年之前的罚金是多少", "2024-12-31", "2024-12-31"),
        ("What was the fee on 31/01/2026?", "2026-01-31", "2026-01-31"),
        ("去年年底的罚金是多少", "2025-12-01", "2025-12-31"),
        ("明年3月罚金是多少", "2027-03-01", "2027-03-31"),
    ],
)
def test_days_are_counted_from_today(question, first, last):
    (when,) = whens_in(question, date(2026, 5, 20))
    assert [*map(str, when.days)] == [first, last]


@pytest.mark.parametrize(
    "question",
    [
        "How do I change my password?",
        "Who approves changes to production?",
        "Which parts must be removed?",
        "What do I send if my address has changed?",
        "地址变更了怎么办",
    ],
)
def test_a_change_that_the_asker_makes_is_no_diff(question):
    assert what_changed(question, []) is None


@pytest.mark.parametrize(
    "question",
    [
        "Can I carry leave over to next year?",
        "Is the office open in May?",
        "How do I go back to the previous version?",
        "怎么回退到上一个版本？",
        "每月15日以前要交报表吗",
        "What is the valve used to do?",
        "Does v1.2 support it?",
        "原版权人是谁",
    ],
)
def test_words_that_do_not(question):
    assert whens_in(question, date(2026, 1, 1)) == []


def test_a_difference_between_two_things_is_no_diff():
    asked = what_changed("What is the difference between a pump and a valve?", [])
    assert not (asked.is_about_versions or asked.is_of_change) and asked.topic == "pump valve"


_PIECES = [
    *(" ", "in ", "before ", "last ", "next ", "March", "Q4", "version ", " ago", "two ", "years"),
    *("2024", "0", "31", "13", "个月", "去年", "what ", "changed", *"/-.年月日前初半十第版上v"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=8).map("".join))
def test_any_jumble_of_times_is_read_as_words_that_lie_apart(question):
    whens = whens_in(question, date(2026, 1, 31))
    what_changed(question, whens)
    assert all(0 <= w.start < w.end <= len(question) and w.days[0] <= w.days[1] for w in whens)
    assert all(one.end <= other.start for one, other in pairwise(whens))
