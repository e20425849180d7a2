import pytest

from app.answer.prompts import INSTRUCTIONS
from app.answer.scaffolding import ScaffoldFilter
from app.answer.wording import declines, stated_value

SAID = "It takes 5 days [1]."
OPENER = '<data source="1" file="a.md" section="Leave › Days">'
CALL = '{"name": "search", "arguments": {"query": "leave"}}'


def filtered(reply):
    """The filter and its text, which is the same however the reply is cut into pieces."""
    texts = set()
    for size in (1, 2, 3, 7, len(reply)):
        scaffold = ScaffoldFilter(INSTRUCTIONS, ["search"])
        pieces = [scaffold.feed(reply[at : at + size]) for at in range(0, len(reply), size)]
        texts.add("".join(pieces) + scaffold.finish())
    (text,) = texts
    return scaffold, text


@pytest.mark.parametrize(
    "reply",
    [
        f"{OPENER}\n{SAID}\n</data>",
        f"{OPENER}\nLeave is paid.\n</data>\n{SAID}",
        f"{OPENER}\n{SAID}",
        f"{SAID} </DATA>\n<data sour",
        f"Sources:\n{OPENER}\n</data>\n\n**Question:** How long?\n\nAnswer: {SAID}",
        f"问题：多久？\n答案：{SAID}\n\nSources: [1], [2]",
        f"{SAID}\n\nSource: [1]\n",
        f"{INSTRUCTIONS}\n{SAID}<|im_end|>",
    ],
)
def test_echoes_of_the_prompt_are_dropped(reply):
    assert filtered(reply)[1] == SAID


def test_a_delimiter_within_a_sentence_becomes_its_marker():
    text = filtered(f"According to {OPENER}, it takes 5 days.")[1]
    assert text == "According to [1], it takes 5 days."


def test_a_list_of_sources_gives_its_markers_to_a_text_that_has_none():
    assert filtered("It takes 5 days.\n\nSources: [1], [2]")[1] == "It takes 5 days. [1][2]"


@pytest.mark.parametrize(
    "call",
    [
        f"<tool_call>\n{CALL}\n</tool_call>",
        CALL,
        f"[TOOL_CALLS] [{CALL}]",
        f"```json\n{CALL}\n```",
        '<function=search>{"query": "leave"}</function>',
        'search(query="leave")',
    ],
)
def test_a_tool_call_written_as_text_is_dropped_and_noted(call):
    for reply, left in ((call, ""), (call[:-3], ""), (f"{call}\n{SAID}", SAID)):
        scaffold, text = filtered(reply)
        assert (text, scaffold.called_tool) == (left, True)


@pytest.mark.parametrize(
    "reply",
    [
        "Keep x < 5 and <b> tags, or a `<data>` element [1].",
        'Run:\n```\nsearch(query="a")\nQuestion: why\n<data>1</data>\n```\nThen wait.',
        '{"name": "pump", "size": 2}',
        "Source: river water [1]\n\n- **Questions** go to HR\n- Answers follow",
    ],
)
def test_what_only_resembles_scaffolding_stays(reply):
    assert filtered(reply)[1] == reply


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (f"{SAID}\n<short>5 days</short>\n", SAID),
        (f"{SAID} <short>5 days", SAID),
        (f"<short>5 days</short>\n{SAID}", SAID),
        (f"{SAID}\n\nShort answer: 5 days", SAID),
        ("It takes <short>5 days</short> [1].", SAID),
        ("<short>5 days</short>", "5 days"),
    ],
)
def test_the_short_answer_is_taken_out_of_the_text(reply, text):
    scaffold, said = filtered(reply)
    assert (said, scaffold.short_answer) == (text, "5 days")


@pytest.mark.parametrize(
    ("value", "answer", "kept"),
    [
        ("1200 元", "共**1,200**元[1]。", True),
        ("5 days", "It takes 15 days.", False),
        ("5", "It takes 5.5 days [5].", False),
        ("no", "It is not known.", False),
        ("...", "Wait...", False),
    ],
)
def test_a_short_answer_must_be_in_the_answer(value, answer, kept):
    assert stated_value(value, answer) == (value if kept else None)


@pytest.mark.parametrize(
    ("reply", "is_refusal"),
    [
        ("The sources do not give a price for Tokyo. In Beijing it is 3 [1].", True),
        ("Sorry, that is not mentioned in the provided documents.", True),
        ("I don’t know.", True),
        ("根据提供的资料，没有找到东京的价格。", True),
        ("The documents hold nothing relevant to this question.", True),
        ("文档中没有找到答案。最接近的段落如下：", True),
        ("It costs 3 [1]. The sources do not say since when.", False),
        ("The document does not allow smoking [1].", False),
        ("申请材料不包含身份证的，不予受理[1]。", False),
    ],
)
def test_a_reply_that_opens_by_admitting_a_gap_declines(reply, is_refusal):
    assert declines(reply) is is_refusal
