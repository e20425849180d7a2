import pytest

from app.answer.intent import asks_for_summary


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
    assert asks_for_summary(question) is wants_summary
