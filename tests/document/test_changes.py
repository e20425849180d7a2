from app.document.blocks import heading, paragraph
from app.document.changes import Changes, Move, compare, match_by_start, match_sections
from app.document.serialiser import lay_out
from app.document.tree import build_tree


def tree(*sections):
    """Each section is written "## Title: text"."""
    blocks = []
    for section in sections:
        marks, _, rest = section.partition(" ")
        title, _, text = rest.partition(": ")
        blocks += [heading(title, len(marks)), paragraph(text)]
    return build_tree(lay_out(blocks), "file.md")


def changes(old, new):
    old, new = tree(*old), tree(*new)
    return compare(old, new, match_sections(old, new), embedded=0, reused=0)


def test_an_edit_changes_its_own_section_and_no_ancestor():
    found = changes(["# A: a", "## B: b"], ["# A: a", "## B: edited"])
    assert found == Changes(changed=("A > B",))


def test_sections_that_swap_places_are_unchanged():
    assert changes(["# A: a", "# B: b"], ["# B: b", "# A: a"]) == Changes()


def test_an_inserted_chapter_renumbers_the_later_ones_without_taking_their_identity():
    found = changes(
        ["# 第一章 总则: 甲", "# 第二章 罚则: 乙"],
        ["# 第一章 总则: 甲", "# 第二章 职责: 丙", "# 第三章 罚则: 乙"],
    )
    assert found == Changes(added=("第二章 职责",), moved=(Move("第二章 罚则", "第三章 罚则"),))


def test_a_section_both_renumbered_and_edited_is_still_the_same():
    found = changes(["# 1. Use", "## 1.1 Care: a"], ["# 2. Use", "## 2.1 Care: b"])
    assert (found.added, found.removed, found.changed) == ((), (), ("2. Use > 2.1 Care",))


def test_a_renamed_section_is_known_by_its_text():
    assert changes(["# A: same"], ["# B: same"]) == Changes(moved=(Move("A", "B"),))


def test_a_section_under_another_parent_is_known_by_its_title_and_text():
    found = changes(["# A: a", "## X: x", "# B: b"], ["# A: a", "# B: b", "## X: x"])
    assert found == Changes(moved=(Move("A > X", "B > X"),))


def test_a_common_title_alone_does_not_make_two_sections_one():
    found = changes(["# A: a", "## Notes: x", "# B: b"], ["# A: a", "# B: b", "## Notes: y"])
    assert found == Changes(added=("B > Notes",), removed=("A > Notes",))


def test_twins_are_told_apart_by_their_text():
    old, new = tree("# Note: x", "# Note: y"), tree("# Note: y")
    assert match_sections(old, new) == {0: 0, 1: 2}


def test_over_one_text_sections_match_by_offset_and_the_root_stays_the_root():
    assert match_by_start([0, 0, 40], [0, 20, 40]) == {0: 0, 2: 2}
    assert match_by_start([0, 40], [0, 0, 40]) == {0: 0, 2: 1}


def test_a_retitled_chapter_with_no_text_is_known_by_its_subsections():
    found = changes(["# Care", "## Wash: a", "# Z: z"], ["# New: n", "# Upkeep", "## Wash: a"])
    assert (found.added, found.removed) == (("New",), ("Z",))
    assert found.moved[0] == Move("Care", "Upkeep")


def test_a_section_both_retitled_and_edited_is_known_by_its_place():
    found = changes(["# A: a", "# Care: b", "# Z: z"], ["# A: a", "# Upkeep: c", "# Z: z"])
    assert found == Changes(changed=("Upkeep",), moved=(Move("Care", "Upkeep"),))


def test_a_clause_with_only_a_number_follows_its_text_or_its_neighbours():
    old = tree("# Article 1: a", "# Article 2: b", "# Article 3: c")
    new = tree("# Article 1: new", "# Article 2: a", "# Article 3: edited", "# Article 4: c")
    assert match_sections(old, new) == {0: 0, 2: 1, 3: 2, 4: 3}


def test_their_texts_tell_an_edited_section_from_another_in_its_place():
    old, new = tree("# Care: Wash it weekly."), tree("# Upkeep: Wash it daily.")
    assert match_sections(old, new, (["", "Wash it weekly."], ["", "Wash it daily."])) == {
        0: 0,
        1: 1,
    }
    new = tree("# Returns: Post to us.")
    assert match_sections(old, new, (["", "Wash it weekly."], ["", "Post to us."])) == {0: 0}
