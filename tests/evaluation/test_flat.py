from hypothesis import given
from hypothesis import strategies as st

from app.evaluation.flat import flat_chunks


def parts(text, size):
    return [text[start:end] for start, end in flat_chunks(text, size)]


def test_a_paragraph_break_is_preferred_to_a_later_sentence_break():
    assert parts("Charge it first.\n\nPress on. Wait a minute.", 30) == [
        "Charge it first.\n\n",
        "Press on. Wait a minute.",
    ]


def test_chinese_is_cut_after_a_full_stop():
    assert parts("请先充电。然后按下电源键开机。", 12) == ["请先充电。", "然后按下电源键开机。"]


@given(st.text("a目 .。\n", max_size=200), st.integers(20, 60))
def test_chunks_hold_the_whole_text_and_keep_to_the_size(text, size):
    found = parts(text, size)

    assert "".join(found) == text
    assert max(map(len, found)) <= size
