import pytest
from hypothesis import given

from app.answer.markers import MARKER, MarkerFilter, blank_code, disarm
from tests.support.streams import split_texts

FRAGMENTS = ["[", "]", "【", "】", "[1]", "[9]", "9", "2", ",", "-", " ", "\n", "`", "```", "甲"]


def filtered(pieces):
    markers = MarkerFilter(sources=3)
    return "".join(map(markers.feed, pieces)) + markers.finish(), markers.removed


@pytest.mark.parametrize(
    ("written", "shown", "removed"),
    [
        ("甲[1]。乙[3]。丙[9]。", "甲[1]。乙[3]。丙。", {9}),
        ("So [0]. And so [4] [2].", "So. And so [2].", {0, 4}),
        ("a [1, 3,7] b【2】c[^1]", "a [1][3] b[2]c[1]", {7}),
        ("a [Source 2] b[来源1] c【3†source】", "a [2] b[1] c[3]", set()),
        ("a [2-4] b [2–1]", "a [2][3] b [1][2]", {4}),
        ("a [[9]8].", "a.", {8, 9}),
        ("`a[9]` and\n```\nb[9]\n```\n[1]", "`a[9]` and\n```\nb[9]\n```\n[1]", set()),
        ("A stray ` is no code [9].\nNext", "A stray ` is no code.\nNext", {9}),
        ("In [0, 1] since [2024], see [a](b) [", "In [0, 1] since [2024], see [a](b) [", set()),
    ],
)
def test_markers_are_made_uniform_or_removed(written, shown, removed):
    assert filtered([written]) == filtered(list(written)) == (shown, removed)


@given(split_texts(FRAGMENTS))
def test_however_the_stream_is_split_no_marker_points_nowhere(pieces):
    text, removed = filtered(pieces)
    assert (text, removed) == filtered(["".join(pieces)])
    assert {int(number) for number in MARKER.findall(blank_code(text))} <= {1, 2, 3}


def test_only_what_may_be_a_marker_is_held_back():
    markers = MarkerFilter(sources=3)
    pieces = ["Yes", " [", "1", "] and", "\n```\nx[", "9"]
    assert [markers.feed(piece) for piece in pieces] == ["Yes", "", "", " [1] and", *pieces[-2:]]


def test_a_documents_own_references_are_disarmed_but_not_its_code():
    assert disarm("As in [12] and [1, 2], use `a[0]`.") == "As in ［12］ and ［1, 2］, use `a[0]`."
