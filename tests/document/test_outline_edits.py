import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.document.amendments import Amendments, ProposedHeading, amend
from app.document.blocks import code, heading, paragraph
from app.document.outline_edits import Action, OutlineEdit, apply_edit
from app.document.serialiser import lay_out
from app.document.tree import MAX_DEPTH, build_tree
from app.errors import InvalidInput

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
