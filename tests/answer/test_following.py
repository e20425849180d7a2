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
        ("那第五条呢？", Leaning.SAME_QUESTION),
        ("那公司法第五条呢？", Leaning.NOT_AT_ALL),
        ("Thanks!", Leaning.NOT_AT_ALL),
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
        (["How do I install the VPN?", "Where is the printer?"], "Where is the printer?"),
        (["What is the warranty?", "How long?", "Thanks!"], "What is the warranty?"),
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


def test_another_row_or_column_of_a_table_takes_the_place_of_the_old(mulu):
    rows = "| tea | 47 | 3 |\n| figs | 8 | 12 |\n| white rice | 5 | 9 |\n| brown rice | 6 | 1 |\n"
    mulu.upload("shop.md", f"| Item | Price | Stock |\n|-|-|-|\n{rows}")
    mulu.upload("菜单.md", "| 品名 | 单价 |\n|-|-|\n| 绿茶 | 47 |\n| 红茶 | 40 |\n")
    mulu.upload("orders.csv", "Order,Region\nSO-1,east\nSO-2,west\nSO-3,east\nSO-4,east\n")
    tea = "What is the price of tea?"
    for *questions, answer in [
        (tea, "And of figs?", "8"),
        (tea, "What is its stock?", "3"),
        (tea, "and figs", "and the stock", "12"),
        (tea, "And the difference from figs?", "39"),
        ("What is the price of white rice?", "And brown?", "6"),
        ("绿茶的单价是多少？", "红茶呢？", "40"),
        ("How many orders are from the west?", "And the east region?", "3"),
    ]:
        assert converse(mulu, *questions)["short_answer"] == answer, questions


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


def test_another_clause_is_looked_for_in_the_same_law(mulu):
    for name, last in (("租赁条例", 3), ("消防规定", 6)):
        clauses = (f"第{n}条 {name}的第{n}项义务。" for n in range(1, last + 1))
        mulu.upload(f"{name}.md", "\n\n".join(clauses))
    third = converse(mulu, "租赁条例第2条规定了什么？", "第3条呢？")
    assert [cited["quote"] for cited in third["citations"]] == ["第3条 租赁条例的第3项义务。"]
    assert converse(mulu, "租赁条例第2条规定了什么？", "第5条呢？")["citations"] == []


@pytest.mark.parametrize(
    "follow_up",
    ["What about maternity leave?", "Who do I ask in IT?", "Can I sell it?", "Thanks!"],
)
def test_a_follow_up_does_not_get_the_earlier_answer_again(mulu, follow_up):
    mulu.upload(
        "hr.md", "# Leave\n\nStaff get 25 days of annual leave.\n\n# Pay\n\nPay is monthly."
    )
    assert converse(mulu, "How much annual leave do I get?", follow_up)["citations"] == []
