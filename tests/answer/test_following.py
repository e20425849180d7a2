"""Follow-ups with no chat model."""

import pytest

from app.answer.following import Leaning, last_asked, leaning_of


@pytest.mark.parametrize(
    ("question", "leaning"),
    [
        ("What about the motor?", Leaning.SAME_QUESTION),
        ("香港呢？", Leaning.SAME_QUESTION),
        ("Is it waterproof?", Leaning.SAME_TOPIC),
        ("它的押金是多少？", Leaning.SAME_TOPIC),
        ("How long?", Leaning.PERHAPS),
        ("How long does it take to charge the battery?", Leaning.NOT_AT_ALL),
        ("那第五条呢？", Leaning.NOT_AT_ALL),
        ("其它机型的押金是多少？", Leaning.NOT_AT_ALL),
    ],
)
def test_how_a_question_leans_on_the_one_before(question, leaning):
    assert leaning_of(question) is leaning


@pytest.mark.parametrize(
    ("earlier", "asked"),
    [
        (
            ["Sales of Zone NA in H1 2023?", "And Zone EUR?", "And in 2022?"],
            "Sales of Zone EUR in H1 2022?",
        ),
        (["ecs.c7.large 在新加坡多少钱？", "香港呢？"], "ecs.c7.large 在香港多少钱？"),
        (["What is E-1042?", "How do I fix it?", "What about E-1043?"], "What is E-1043?"),
        (
            ["What is the deposit?", "Who pays for the parking permit?"],
            "Who pays for the parking permit?",
        ),
    ],
)
def test_a_new_year_code_or_name_takes_the_place_of_the_old(earlier, asked):
    assert last_asked(earlier) == asked


def converse(api, *questions):
    going_on = {}
    for question in questions:
        reply = api.ask(question, **going_on)
        going_on = {"conversation_id": reply["conversation_id"]}
    return reply


@pytest.mark.parametrize(
    ("questions", "said", "left_out"),
    [
        (["三防工作机有什么特点？", "它的审批人是谁？"], "班组长", "特点"),
        (
            ["How far does the battery go on one charge?", "How do I store it?"],
            "somewhere dry",
            "90 km",
        ),
        (["What is the maximum load of the front box?", "And the rear rack?"], "25 kg", "Rider"),
        (["What does K-210 mean?", "And K-211?"], "Motor too hot", "Speed sensor"),
        (["How long does a full charge take?", "What about parking?"], "frame lock", "hours"),
        (["How long does a full charge take?", "Tyre pressure?"], "3.5 bar", "hours"),
    ],
)
def test_the_new_words_decide(manuals, questions, said, left_out):
    answer = converse(manuals, *questions)["answer"]
    assert said in answer and left_out not in answer


def test_it_means_the_earlier_topic_and_the_answer_is_not_repeated(mulu):
    part = "# {0}\n\n## Version\n\nThe {0} version is shown under About.\n\n"
    part += "## Updating\n\nTo update the {0}, {1}.\n\n"
    mulu.upload(
        "tv.md", part.format("remote", "hold Home") + part.format("firmware", "insert a USB stick")
    )
    for topic, step in (("remote", "hold Home"), ("firmware", "insert a USB stick")):
        reply = converse(mulu, f"Where is the {topic} version shown?", "How do I update it?")
        assert (
            reply["answer"] == f"To update the {topic}, {step}. [{reply['citations'][0]['index']}]"
        )


@pytest.mark.parametrize("follow_up", ["And K-299?", "What about the sidecar?"])
def test_a_follow_up_that_the_documents_lack_is_declined(manuals, follow_up):
    assert converse(manuals, "What does K-210 mean?", follow_up)["citations"] == []
