import pytest

from app.answer.intent import guess_intent
from app.inference.prompt import Message


@pytest.mark.parametrize(
    ("question", "wants_summary"),
    [
        ("Summarise chapter 3", True),
        ("What is chapter 2 about?", True),
        ("请总结第三章", True),
        ("把第二章概括一下", True),
        ("第四章讲了什么？", True),
        ("年终总结什么时候提交？", False),
        ("领用单上写什么名字？", False),
        ("What is section 2's rule about children?", False),
    ],
)
def test_a_request_for_a_summary_is_told_from_a_question(question, wants_summary):
    assert guess_intent(question, ()).wants_summary is wants_summary


@pytest.mark.parametrize(
    ("question", "follows_up"),
    [
        ("What about the motor?", True),
        ("Is it waterproof?", True),
        ("它的押金是多少？", True),
        ("How long does it take to charge the battery?", False),
        ("那第五条呢？", False),
        ("其它机型的押金是多少？", False),
    ],
)
def test_a_follow_up_is_searched_with_the_last_question_that_stood_alone(question, follows_up):
    history = [Message("user", "Topic"), Message("assistant", "…"), Message("user", "And then?")]
    assert guess_intent(question, history).question == "Topic " * follows_up + question
