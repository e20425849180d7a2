import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.document.blocks import figure, heading, paragraph
from app.document.diff.sections import diff_documents
from app.document.serialiser import lay_out
from app.document.spans import Place
from app.document.tree import build_tree
from app.formats.markdown import read
from app.formats.source import Source

CONTENTS = "# Contents¶| Part | Page |\n| - | - |\n| Use | {} |¶# Use"


def laid(source):
    """Take Markdown, in which "¶" parts blocks, or else the blocks themselves."""
    if isinstance(source, str):
        source = read(Source("a.md", source.replace("¶", "\n\n").encode("utf-8-sig"))).blocks
    return lay_out(source)


def diff(old, new):
    old, new = laid(old), laid(new)
    found = diff_documents(old, build_tree(old, "old.md"), new, build_tree(new, "new.md"))
    for edit in (edit for section in found for edit in section.edits):
        assert (old.text[slice(*edit.old_range)] if edit.old_range else "") == edit.old
        assert (new.text[slice(*edit.new_range)] if edit.new_range else "") == edit.new
    return found


def statuses(old, new):
    return [(section.status, section.before, section.after) for section in diff(old, new)]


def edits(old, new):
    return [(edit.old, edit.new) for section in diff(old, new) for edit in section.edits]


def typeset(lines):
    """Each line is a block of a PDF, and a heading opens with its mark."""
    place = Place(page=1, box=(0.1, 0.1, 0.9, 0.2))
    return [
        heading(line[2:], 1, place) if line[0] == "#" else paragraph(line, place)
        for line in lines.split("¶")
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Pay within 30 days.", "Pay within 45 days.", [("30", "45")]),
        (
            "The fee is $1,250.50 a year.",
            "The fee is $1,250.75 a year.",
            [("$1,250.50", "$1,250.75")],
        ),
        ("Store it at 5 °C.", "Store it at -5 °C.", [("5", "-5")]),
        ("It draws 5 mW at rest.", "It draws 5 MW at rest.", [("mW", "MW")]),
        ("The limit is 10² units.", "The limit is 102 units.", [("10²", "102")]),
        ("You may sublet it.", "You may not sublet it.", [("", "not")]),
        ("It is notable.", "It is not able.", [("notable", "not able")]),
        ("They re-sign today.", "They resign today.", [("re-sign", "resign")]),
        ("Wait thirty-five days.", "Wait forty-five days.", [("thirty-five", "forty-five")]),
        ("Use 2*3*4 of them.", "Use 234 of them.", [("2*3*4", "234")]),
        ("Fees are due on Monday.", "Fees are ~~due~~ on Monday.", [("due", "~~due~~")]),
        ("应当提前三十日通知。", "应当提前四十五日通知。", [("三十日", "四十五日")]),
        ("费用由甲方承担。", "费用由乙方承担。", [("甲方", "乙方")]),
        ("赔偿30万元。", "赔偿35万元。", [("30万元", "35万元")]),
        (
            "Send a red and big box now.",
            "Send a blue and small box now.",
            [("red and big", "blue and small")],
        ),
        ("30 Days is the term.", "45 Days is the term.", [("30", "45")]),
        ("1.5 米为最低高度。", "1.8 米为最低高度。", [("1.5", "1.8")]),
        ("Tea ........ 30", "Tea ........ 45", [("30", "45")]),
        ("See [it](http://a.cn).", "See [it](http://b.cn).", [("(http://a.cn)", "(http://b.cn)")]),
        ("```\nx = a * b * c\n```", "```\nx = a * b + c\n```", [("*", "+")]),
    ],
)
def test_an_edit_is_the_whole_words_that_differ(old, new, expected):
    assert edits(old, new) == expected


def test_an_edit_has_its_sentences_and_its_clause():
    old = "第一条 本法适用于企业。¶第二条 合同应当公平。劳动者可以解除合同。其余从略。"
    new = "第一条 本法适用于企业。¶第二条 合同应当公平。劳动者可以随时解除合同。其余从略。"
    [edit] = diff(old, new)[0].edits
    assert (edit.old, edit.new, edit.clause) == ("", "随时", "第二条")
    assert laid(old).text[slice(*edit.old_context)] == "劳动者可以解除合同。"
    assert laid(new).text[slice(*edit.new_context)] == "劳动者可以随时解除合同。"


def test_no_edit_runs_over_a_table_that_is_unchanged():
    table = "| Day | Hours |\n| - | - |\n| Monday | 8 |"
    assert edits(table, f"Above.¶{table}¶Below.") == [("", "Above."), ("", "Below.")]


def test_a_new_sentence_has_no_old_context():
    [edit] = diff("One is here. Two too.", "One is here. A fresh thought. Two too.")[0].edits
    assert (edit.new, edit.old_context) == ("A fresh thought.", None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A **bold**, _slanted_ `word` \\* here.", [paragraph("A bold, slanted word * here.")]),
        ("应当**提前**通知。", [paragraph("应当提前通知。")]),
        ("See [the site](http://a.cn).", [paragraph("See the site.")]),
        ("* one\n* two", "- one\n- two"),
        ("The exam-\nple goes\non.", "The example goes on."),
        ("It runs over the¶page. Then ends.", "It runs over the page.¶Then ends."),
        ("提前 30 日 通知，“甲方”。", '提前30日通知,"甲方"。'),
        (
            "# Contents¶Use .... 3¶Care 4¶# Use¶# Care",
            "# Contents¶Use ...... 5¶Care 7¶# Use¶# Care",
        ),
        (CONTENTS.format(3), CONTENTS.format(4)),
        ([figure("a1", alt="Map")], [figure("b2", alt="Map")]),
        (typeset("A well-known exam-ple."), typeset("A wellknown example.")),
        (typeset("# A¶Sign here:¶Name and date."), typeset("# A¶# Sign here:¶Name and date.")),
        (typeset("甲方：某某公¶乙方：某某学¶司¶校"), typeset("甲方：某某公司¶乙方：某某学校")),
    ],
)
def test_layout_and_markup_are_no_difference(old, new):
    assert diff(old, new) == diff(new, old) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Pay within¶30 days of¶the bill.", "Pay¶within 45 days¶of the bill.", [("30", "45")]),
        ("Pay within 12 days.", "Pay within 21 days.", [("12", "21")]),
        ("甲方应当向¶乙方付款。", "乙方应当向甲方¶付款。", [("甲方", "乙方"), ("乙方", "甲方")]),
        ("The age limit is¶30. It is firm.", "The age limit is¶45. It is firm.", [("30", "45")]),
        (
            "It is set out in¶Section 5.",
            "It is set out in¶Section 6.",
            [("Section 5", "Section 6")],
        ),
        ("You may¶not go.", "You may¶go.", [("not", "")]),
        (
            "Mix it.¶Bake the tin.",
            "Bake the tin.¶Mix it.",
            [("", "Bake the tin."), ("Bake the tin.", "")],
        ),
    ],
)
def test_a_real_change_shows_through_a_reflow(old, new, expected):
    assert edits(typeset(old), typeset(new)) == expected


CLAUSES = ["合同应当书面订立。违者处罚。", "试用期不得超过六个月。", "工资应当按月支付。违者处罚。"]
INSERTED = "试用期不得超过六个月。孕期另计。"


def numbered(labels, texts):
    return "¶".join(f"{label}{text}" for label, text in zip(labels, texts, strict=False))


@pytest.mark.parametrize(
    "labels",
    [
        [f"第{n}条 " for n in "一二三四"],
        [f"第{n}条" for n in "一二三四"],
        [f"**第{n}条** " for n in "一二三四"],
        [f"Article {n}. " for n in "1234"],
        [f"14.{n} " for n in "1234"],
        [f"{n}. " for n in "1234"],
        [f"（{n}）" for n in "一二三四"],
        [f"({n}) " for n in "abcd"],
    ],
)
def test_an_inserted_clause_is_the_only_edit(labels):
    old, new = numbered(labels, CLAUSES), numbered(labels, [CLAUSES[0], INSERTED, *CLAUSES[1:]])
    inserted = labels[1] + INSERTED
    assert (edits(old, new), edits(new, old)) == ([("", inserted)], [(inserted, "")])


def test_clauses_that_are_headings_are_known_by_their_text_and_not_their_numbers():
    labels = [f"# Article {n}¶" for n in "123"]
    old = numbered(labels, ["Rent is due within 30 days.", "Pets are welcome."])
    new = numbered(labels, ["Keys stay ours.", "Rent is due within 45 days.", "Pets are welcome."])
    assert statuses(old, new) == [
        ("added", None, "Article 1"),
        ("changed", "Article 1", "Article 2"),
        ("renamed", "Article 2", "Article 3"),
    ]
    assert diff(old, new)[1].edits[0].clause == "Article 2"


@pytest.mark.parametrize(
    ("label", "old", "new", "is_changed"),
    [
        ("第{}条 ", "依照第2条办理。", "依照第3条办理。", False),
        ("第{}条 ", "依照本法第二条办理。", "依照本法第三条办理。", False),
        ("第{}条 ", "依照第2条办理。", "依照第4条办理。", True),
        ("第{}条 ", "依照《工会法》第2条办理。", "依照《工会法》第3条办理。", True),
        ("Article {}. ", "Mind Articles 2 and 3.", "Mind Articles 3 and 4.", False),
        ("Article {}. ", "Mind Article 2 of the Act.", "Mind Article 3 of the Act.", True),
        ("{}. ", "Mind Article 2.", "Mind Article 3.", False),
        ("7.{} ", "For more, see 7.2.", "For more, see 7.3.", False),
        ("7.{} ", "It takes 7.2 hours.", "It takes 7.3 hours.", True),
    ],
)
def test_a_citation_is_changed_only_if_it_points_elsewhere(label, old, new, is_changed):
    labels = [label.format(n) for n in "1234"]
    old = f"# A¶{numbered(labels, CLAUSES)}¶# B¶{old}"
    new = f"# A¶{numbered(labels, ['新增的规定。', *CLAUSES])}¶# B¶{new}"
    assert [section.after for section in diff(old, new)] == ["A", "B"][: 1 + is_changed]


def test_a_citation_follows_a_clause_into_another_chapter():
    old = "# A¶第一条 工资按月支付。¶第二条 休假另行规定。¶# B¶第三条 争议提交仲裁。¶# C¶见第一条。"
    new = "# A¶第一条 休假另行规定。¶# B¶第二条 争议提交仲裁。¶第三条 工资按月支付。¶# C¶见第三条。"
    assert [section.after for section in diff(old, new)] == ["A", "B"]


def test_a_retitled_chapter_is_renamed_and_its_subsections_are_not_listed():
    below = "¶## Wash¶By hand.¶## Dry¶In the shade."
    assert statuses(f"# Care{below}", f"# Upkeep{below}") == [("renamed", "Care", "Upkeep")]


def test_a_section_both_retitled_and_edited_is_changed():
    old, new = "# Care¶Wash it by hand every week.", "# Upkeep¶Wash it by hand every month."
    assert statuses(old, new) == [("changed", "Care", "Upkeep")]


def test_a_section_that_another_replaced_is_removed_and_each_carries_its_text():
    old, new = "# A¶a¶# Care¶Wash by hand.¶# Z¶z", "# A¶a¶# Returns¶Post it to us.¶# Z¶z"
    assert statuses(old, new) == [("removed", "Care", None), ("added", None, "Returns")]
    assert edits(old, new) == [("Wash by hand.", ""), ("", "Post it to us.")]


def test_only_the_fewest_sections_are_moved():
    old = "# A¶a¶## X¶x¶# B¶b¶# C¶c¶## Y¶y¶# D¶d"
    new = "# B¶b¶# C¶c¶# D¶d¶## Y¶y¶# A¶a¶## X¶x"
    assert statuses(old, new) == [("moved", "C > Y", "D > Y"), ("moved", "A", "A")]


PIECES = [
    *"¶¶ \n。，.|*-~",
    "# ",
    "第一条 ",
    "1. ",
    "2.1 ",
    "30",
    "not ",
    "合同",
    "Article 2 ",
    "~~",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map(lambda pieces: "x" + "".join(pieces))


@settings(derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_any_two_texts_give_exact_edits_and_a_text_does_not_differ_from_itself(old, new):
    assert diff(old, old) == []
    assert all(before != after for before, after in edits(old, new))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-50, 999), min_size=1, max_size=6), st.integers(20, 70), st.data())
def test_a_changed_figure_is_the_only_edit_at_any_width(figures, width, data):
    def wrapped(figures, width):
        lines = [""]
        for word in " ".join(f"The limit is {n} kg in all." for n in figures).split():
            lines[-1:] = [lines[-1], word] if len(lines[-1]) > width else [f"{lines[-1]} {word}"]
        return typeset("¶".join(lines))

    at = data.draw(st.integers(0, len(figures) - 1))
    changed = [*figures[:at], 1000 + figures[at], *figures[at + 1 :]]
    found = edits(wrapped(figures, 40), wrapped(changed, width))
    assert found == [(str(figures[at]), str(changed[at]))]


def test_paragraphs_may_be_numbered_on_from_one_section_to_the_next():
    old = "# A¶1. Rent is due.¶# B¶2. Pets are welcome."
    new = "# A¶1. Rent is due.¶2. Keys stay ours.¶# B¶3. Pets are welcome."
    assert edits(old, new) == [("", "2. Keys stay ours.")]
