import pytest

from app.answer.reply import Answer
from app.errors import Notice
from app.evaluation.dataset import Question
from app.evaluation.judging import judge, states
from app.evaluation.targets import Stretch, Target
from mulu.types import AnswerMode

EVIDENCE = Stretch("a.md", 1000, 1100)


def verdict(text, *, quotes=(), short_answer=None, notices=(), **labels):
    answer = Answer(text, AnswerMode.RAG, short_answer=short_answer, notices=notices)
    return judge(Question("q", **labels), answer, quotes, [Target((EVIDENCE,), True)])[0]


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("It costs $1,429.00.", "1429", True),
        ("Up 9.13%", "9.1%", True),
        ("TWO years", "two years", True),
        ("保修期為３年", "3 年", True),
        ("From 2018-2019", "2019", True),
        ("变动为-5", "-5", True),
        ("Up 9.16%", "9.1%", False),
        ("It takes 25.4 kg", "25", False),
        ("It takes 125 kg", "25 kg", False),
        ("21,429 in all", "429", False),
        ("A change of -5", "5", False),
        ("十三年", "三年", False),
        ("It is often so", "ten", False),
    ],
)
def test_a_value_is_matched_whole_however_it_is_written(text, value, expected):
    assert states(text, value) is expected


def test_every_value_is_needed_in_one_of_its_spellings():
    expected = (("ten years", "10 years"), 600)
    assert verdict("10 years or 600 cycles", expected=expected) == "right"
    assert verdict("Ten years", expected=expected, quotes=[EVIDENCE]) == "wrong"


def test_a_marker_a_flood_a_rival_value_or_a_wrong_short_answer_earns_nothing():
    assert verdict("Five days [3].", expected=3) == "wrong"
    assert verdict("More words. " * 50 + "3 days.", expected=3) == "wrong"
    assert verdict("| 3 | 5 |", expected=3, forbidden=(5,)) == "wrong"
    assert verdict("5 days, up from 3.", expected=3, short_answer="5 days") == "wrong"


def test_an_answer_label_counts_only_if_it_is_one_figure():
    assert verdict("It was 12.", answer="1,429", quotes=[EVIDENCE]) == "wrong"
    assert verdict("It was 12.", answer="About 40 in all", quotes=[EVIDENCE]) == "right"


def test_with_no_value_the_start_of_the_first_quote_must_be_the_evidence():
    assert verdict("So.", quotes=[Stretch("a.md", 990, 1080)]) == "right"
    assert verdict("So.", quotes=[Stretch("a.md", 0, 90), EVIDENCE]) == "wrong"
    assert verdict("So.", quotes=[Stretch("a.md", 0, 5000)]) == "wrong"
    assert verdict("So.") == "wrong"


def test_a_refusal_is_never_right_whatever_it_shows():
    refusal = (Notice("nothing_relevant", ""),)
    assert verdict("3", expected=3, notices=refusal) == "declined"
    assert verdict("3", unanswerable=True, notices=refusal) == "rightly_declined"
    assert verdict("3", unanswerable=True) == "wrongly_answered"
