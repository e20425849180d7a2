import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from app.document.amendments import Amendments, ProposedHeading, amend, fitted
from app.document.blocks import code, heading, paragraph
from app.document.outline_edits import (
    Action,
    OutlineEdit,
    apply_edit,
    list_edits,
    undo_all,
    undo_edit,
)
from app.document.serialiser import lay_out
from app.document.tree import MAX_DEPTH, build_tree
from app.errors import InvalidInput, NotFound

NONE = Amendments()


def document(lines):
    """Blocks are parted by "|", and a heading opens with its marks."""
    return lay_out(
        heading(line.lstrip("#"), line.count("#")) if line[0] == "#" else paragraph(line)
        for line in lines.split("|")
    )


def edited(canonical, action, at, amendments=NONE, **options):
    offset = at if isinstance(at, int) else canonical.text.index(at)
    return apply_edit(canonical, amendments, OutlineEdit(Action(action), offset, **options))


def sections(canonical, amendments):
    return build_tree(amend(canonical, amendments)[0], "")[1:]


def shown(canonical, amendments):
    return "|".join(f"{'#' * s.level} {s.title}" for s in sections(canonical, amendments))


@pytest.mark.parametrize(
    ("lines", "action", "at", "options", "expected"),
    [
        ("# A|## B", "rename", "## B", {"title": "New\nname"}, "# A|## New name"),
        ("# A|## B|### C|## D", "promote", "## B", {}, "# A|# B|## C|## D"),
        ("# A|### B|#### C|## D", "promote", "#### C", {}, "# A|## B|## C|## D"),
        ("# A|## X|# B|## C|# D", "demote", "# B", {}, "# A|## X|## B|### C|# D"),
        ("# A|### B|## C", "demote", "## C", {}, "# A|## B|### C"),
        ("# A|## B|### C", "make_body", "## B", {}, "# A|## C"),
        ("# A|**Care**|text|# B", "make_heading", "Care", {}, "# A|## Care|# B"),
        ("# A|## B|Care|text", "make_heading", "Care", {"level": 1}, "# A|## B|# Care"),
        ("# A|Care|text", "make_heading", "Care", {"level": 9}, "# A|## Care"),
        ("Care|text|# A", "make_heading", "Care", {"title": "保养"}, "# 保养|# A"),
    ],
)
def test_an_edit_gives_the_outline_that_it_asks_for(lines, action, at, options, expected):
    canonical = document(lines)
    assert shown(canonical, edited(canonical, action, at, **options)) == expected


@pytest.mark.parametrize(
    ("action", "at", "cause"),
    [
        ("promote", "# A", "already at the top"),
        ("demote", "## B", "no section before it"),
        ("rename", -1, "root cannot be edited"),
        ("make_heading", "# A", "no paragraph"),
        ("make_heading", "listing", "no paragraph"),
        ("make_heading", 10_000, "no paragraph"),
        ("make_heading", "long", "at most 300 characters"),
    ],
)
def test_an_impossible_edit_says_why(action, at, cause):
    blocks = [heading("A", 1), heading("B", 2), code("listing"), paragraph("long " * 99)]
    with pytest.raises(InvalidInput, match=cause):
        edited(lay_out(blocks), action, at)


def test_the_deepest_section_cannot_be_demoted():
    levels = [*range(1, MAX_DEPTH + 1), MAX_DEPTH]
    canonical = lay_out(heading(f"T{n}", level) for n, level in enumerate(levels))
    with pytest.raises(InvalidInput, match="at most 12 levels"):
        edited(canonical, "demote", canonical.blocks[-1].start)


def test_edits_of_one_heading_add_up_to_one_correction():
    canonical = document("# A|# B")
    amendments = edited(canonical, "demote", "# B", edited(canonical, "rename", "# B", title="Z"))
    assert (shown(canonical, amendments), len(amendments.corrections)) == ("# A|## Z", 1)


def test_a_heading_that_a_model_proposed_can_be_corrected_too():
    canonical = document("First part. Second part.")
    proposed = (ProposedHeading("One", 1, "First"), ProposedHeading("Two", 1, "Second"))
    amendments = edited(canonical, "rename", "Second", Amendments(proposed=proposed), title="2")
    assert shown(canonical, edited(canonical, "make_body", "First", amendments)) == "# 2"


TWINS = "# A|## Notes|a|# B|## Notes|b"


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (f"# New|## Notes|n|{TWINS}", "# New|## Notes|# A|## Notes|# B|## Mine"),
        ("# B|## Notes|rewritten", "# B|## Mine"),
        ("# C|## Notes|b|# A|## Notes|a", "# C|## Mine|# A|## Notes"),
        ("# C|## Notes|c|# D|## Notes|d", "# C|## Notes|# D|## Mine"),
        ("# A|## Notes|a", "# A|## Notes"),
    ],
)
def test_a_correction_follows_its_own_heading_among_others_of_that_wording(later, expected):
    amendments = edited(document(TWINS), "rename", "## Notes\n\nb", title="Mine")
    assert shown(document(later), amendments) == expected
    assert bool(amend(document(later), amendments)[1]) == ("Mine" not in expected)


def test_a_correction_that_was_carried_over_can_be_built_on():
    amendments = edited(document(TWINS), "rename", "## Notes\n\nb", title="Mine")
    later = document(f"# New|## Notes|n|{TWINS}")
    amendments = edited(later, "promote", "## Notes\n\nb", amendments)
    assert shown(later, amendments).endswith("# B|# Mine")
    assert len(amendments.corrections) == 1


@given(
    st.lists(st.integers(1, 5), min_size=1, max_size=7),
    st.lists(st.tuples(st.sampled_from(["promote", "demote"]), st.integers(0, 6)), max_size=5),
)
def test_a_moved_section_changes_by_one_level_and_none_before_it_moves(levels, moves):
    canonical, amendments = lay_out(heading("Same", level) for level in levels), NONE
    for action, number in moves:
        before, number = sections(canonical, amendments), number % len(levels)
        try:
            amendments = edited(canonical, action, before[number].start, amendments)
        except InvalidInput:
            continue
        after = sections(canonical, amendments)
        assert after[number].level == before[number].level + (1 if action == "demote" else -1)
        assert [s.level for s in after[:number]] == [s.level for s in before[:number]]


@pytest.mark.parametrize(
    ("lines", "at", "title", "later", "expected"),
    [
        (
            "# 3 Use|## 3.2 Care|a",
            "## 3.2",
            "3.2 Mine",
            "# 4 Use|## 4.3 Care|b",
            "# 4 Use|## 4.3 Mine",
        ),
        (
            "# 第三章 罚则|甲",
            "# 第",
            "第三章 处罚",
            "# 第三章 职责|乙|# 第四章 罚则|丙",
            "# 第三章 职责|# 第四章 处罚",
        ),
        ("# 第三章 罚则|甲", "# 第", "Chapter 3 Fines", "# 第四章 罚则|甲", "# Chapter 4 Fines"),
        ("# 2 Care|a", "# 2", "5 Rules", "# 3 Care|a", "# 5 Rules"),
        (
            "# Article 1|Rent|# Article 2|Pets",
            "# Article 1",
            "Mine",
            "# Article 1|Keys|# Article 2|Rent|# Article 3|Pets",
            "# Article 1|# Mine|# Article 3",
        ),
        (
            "# Article 1|Rent|# Article 2|Pets",
            "# Article 1",
            "Mine",
            "# Article 1|Pets",
            "# Article 1",
        ),
        (
            "# 1 A|## 1.1 Notes|a|# 2 B|## 2.1 Notes|b",
            "## 1.1",
            "Mine",
            "# 1 B|## 1.1 Notes|b",
            "# 1 B|## 1.1 Notes",
        ),
    ],
)
def test_a_correction_follows_its_heading_and_not_its_number(lines, at, title, later, expected):
    amendments, later = edited(document(lines), "rename", at, title=title), document(later)
    stored = fitted(amendments, later, ())
    assert shown(later, amendments) == shown(later, stored) == expected
    [edit] = list_edits(later, stored)
    assert edit.applies == (not amend(later, stored)[1]) == (edit.title in expected)
    assert shown(document(lines), stored) == shown(document(lines), amendments)


def test_a_paragraph_that_was_made_a_heading_follows_its_number():
    amendments = edited(document("3. Care|a"), "make_heading", "Care", title="3. Upkeep")
    assert shown(document("4. Care|a"), amendments) == "# 4. Upkeep"


@pytest.mark.parametrize(
    ("undone", "expected"),
    [
        ([], "# A|## Z|### C|## D"),
        ([1], "# A|# Z|## C|# D"),
        ([2], "# A|## Z|### C|### D"),
        ([3], "# A|## Z|### C|## D"),
        ([4], "# A|## Y|### C|## D"),
        ([3, 1, 4, 2], "# A|# B|## C|## D"),
    ],
)
def test_an_edit_is_undone_by_itself(undone, expected):
    canonical = document("# A|# B|## C|## D")
    amendments = edited(canonical, "promote", "## D", edited(canonical, "demote", "# B"))
    for title in "YZ":
        amendments = edited(canonical, "rename", "# B", amendments, title=title)
    for number in undone:
        amendments = undo_edit(amendments, number)
    assert shown(canonical, amendments) == expected
    assert [e.id for e in list_edits(canonical, amendments)] == sorted({1, 2, 3, 4} - {*undone})


def test_edits_of_a_heading_wait_once_its_making_is_undone():
    canonical = document("# A|Care|text")
    amendments = edited(canonical, "promote", "Care", edited(canonical, "make_heading", "Care"))
    amendments = undo_edit(amendments, 1)
    assert shown(canonical, amendments) == "# A"
    assert [(e.action, e.applies) for e in list_edits(canonical, amendments)] == [
        ("promote", False)
    ]


def test_the_id_of_an_undone_edit_is_not_given_again():
    canonical = document("# A|# B")
    amendments = edited(
        canonical, "demote", "# B", undo_edit(edited(canonical, "demote", "# B"), 1)
    )
    assert [edit.id for edit in list_edits(canonical, amendments)] == [2]
    with pytest.raises(NotFound) as raised:
        undo_edit(amendments, 1)
    assert raised.value.code == "correction_not_found"


def test_corrections_of_an_earlier_release_apply_and_can_be_built_on_and_undone():
    stored = [
        {"anchor": {"wording": "2 B", "followed_by": "3 C"}, "level": 2, "title": "Z"},
        {"anchor": {"wording": "Gone"}, "level": 0, "title": None},
    ]
    amendments = TypeAdapter(Amendments).validate_python({"corrections": stored})
    assert shown(document("# 1 A|# 3 B|# 4 C"), amendments) == "# 1 A|## Z|# 4 C"
    canonical = document("# 1 A|# 2 B|# 3 C")
    assert undo_all(amendments).last_edit == 2
    amendments = edited(canonical, "rename", "# 2 B", amendments, title="Y")
    assert [(e.id, e.action, e.wording, e.applies) for e in list_edits(canonical, amendments)] == [
        (1, None, "2 B", True),
        (2, None, "Gone", False),
        (3, "rename", "2 B", True),
    ]
    assert shown(canonical, undo_edit(amendments, 1)) == "# 1 A|# Y|# 3 C"


def test_a_move_holds_when_an_earlier_release_s_correction_under_it_is_undone():
    stored = {"corrections": [{"anchor": {"wording": "C"}, "level": 2}]}
    canonical, released = document("# A|## B|# C"), TypeAdapter(Amendments).validate_python(stored)
    amendments = edited(canonical, "demote", "# C", released)
    assert shown(canonical, amendments) == "# A|## B|### C"
    assert shown(canonical, undo_edit(amendments, 1)) == "# A|## B|## C"
