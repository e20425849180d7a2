from app.document import blocks
from app.document.digest import preview
from app.document.serialiser import lay_out
from app.document.spans import Place
from app.document.tree import MAX_DEPTH, MAX_TITLE, build_tree
from tests.support.documents import analysed, contents


def test_a_skipped_level_nests_directly_and_namesakes_are_both_kept():
    sections = analysed("intro\n\n# A\n\n### One\n\n## Two\n\n# B\n\n## One\n\nx").sections
    assert [(s.path, s.level, s.sibling_index) for s in sections] == [
        ("doc.md", 0, 0),
        ("A", 1, 0),
        ("A > One", 2, 0),
        ("A > Two", 2, 1),
        ("B", 1, 1),
        ("B > One", 2, 0),
    ]


def test_a_sections_pages_reach_to_its_last_descendant():
    made = [
        blocks.heading("A", 1, Place(page=2)),
        blocks.heading("A.1", 2, Place(page=3)),
        blocks.paragraph("text", Place(page=5)),
        blocks.heading("B", 1, Place(page=6)),
    ]
    sections = build_tree(lay_out(made), "doc")
    assert [(s.page_start, s.page_end) for s in sections] == [(2, 6), (2, 5), (3, 5), (6, 6)]


def test_depth_is_bounded():
    sections = build_tree(lay_out(blocks.heading("h", n) for n in range(1, 500)), "doc")
    assert (len(sections), max(s.level for s in sections)) == (500, MAX_DEPTH)


def test_the_rest_of_an_overlong_title_is_still_searchable():
    analysis = analysed(f"# {'long ' * 80}tail\n\nbody")
    assert len(analysis.sections[1].title) == MAX_TITLE
    assert "tail" in "".join(contents(analysis))


def test_a_summary_draws_on_the_end_of_a_section_as_well_as_its_start():
    topics = ("Pumps move water", "Valves stop water", "Filters clean water")
    parts = (f"## {t}\n\n" + f"{t} in the plant every day. " * 30 for t in topics)
    analysis = analysed("# Plant\n\n" + "\n\n".join(parts))
    digest = analysis.digests[1]
    assert all(topic in digest.summary for topic in topics)
    assert "water" in digest.keywords[:3] and "the" not in digest.keywords
    assert len(preview(analysis.canonical.text, analysis.sections[1])) == 200


def test_a_digest_depends_on_its_own_section_alone():
    section = "# A\n\n保修期为三年。电池保修一年。\n\n"
    assert (
        analysed(section + "# B\n\nx").digests[1]
        == analysed(section + "# C\n\n电池" * 9).digests[1]
    )


def test_a_contents_list_is_no_summary():
    entries = "- Pump seals\n- Pump valves\n- Pump belts"
    text = f"Contents\n\n{entries}\n\n# Pump seals\n\nCheck them weekly."
    assert "valves" not in analysed(text).digests[0].summary
