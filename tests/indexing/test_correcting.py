from uuid import uuid4

import pytest

from app.indexing import embedding
from tests.support.revising import (
    HANDBOOK,
    REVISED,
    by_title,
    correct,
    embedded,
    found,
    holding,
    outline,
    scripted_server,
)


@pytest.fixture(scope="module")
def server(new_database):
    with scripted_server(new_database(), llm_model=None) as running:
        yield running


@pytest.fixture
def mulu(server):
    server.collection = uuid4().hex
    return server


@pytest.fixture
def handbook(mulu):
    document_id = mulu.upload("handbook.md", HANDBOOK)["id"]
    mulu.endpoint.requests.clear()
    return document_id


def node_vector(mulu, node):
    return mulu.sql("SELECT embedding::text FROM node_embeddings WHERE node_id = $1", node["id"])


def test_a_rename_keeps_ids_and_text_and_embeds_only_the_chunks_under_it(mulu, handbook):
    ids = [node["id"] for node in mulu.nodes(handbook)]
    document = mulu.ok(correct(mulu, handbook, "rename", "Valves", title="Taps"))
    assert (document["version"], mulu.text(handbook)) == (1, HANDBOOK)
    assert [node["id"] for node in mulu.nodes(handbook)] == ids
    assert embedded(mulu.endpoint) == [
        "Taps:\nValves stop the flow.",
        "Taps > Cleaning:\nRinse them with water.",
    ]
    assert (document["changes"]["embedded"], document["changes"]["reused"]) == (2, 3)
    hits = mulu.search("taps", strategy="bm25")["results"]
    assert {hit["node_path"] for hit in hits} == {"Taps", "Taps > Cleaning"}


def test_a_rename_renews_the_vector_of_an_ancestor_that_has_no_text_of_its_own(mulu, handbook):
    root = mulu.nodes(handbook)[0]
    before = node_vector(mulu, root)
    mulu.ok(correct(mulu, handbook, "rename", "Valves", title="Taps"))
    assert node_vector(mulu, root) != before


def test_a_section_moves_down_and_up_again_under_its_own_id(mulu, handbook):
    before = mulu.nodes(handbook)
    mulu.ok(correct(mulu, handbook, "demote", "Warranty"))
    assert mulu.chunks(handbook)[2]["node_path"] == "Pumps > Inspection > Warranty"
    assert len(embedded(mulu.endpoint)) == 1
    mulu.ok(correct(mulu, handbook, "promote", "Warranty"))
    assert mulu.nodes(handbook) == before


def test_a_heading_made_body_text_is_still_found_and_can_be_a_heading_again(mulu, handbook):
    valves = by_title(mulu, handbook)["Valves"]
    vector = node_vector(mulu, valves)
    changes = mulu.ok(correct(mulu, handbook, "make_body", "Cleaning"))["changes"]
    assert (changes["removed"], changes["changed"]) == (["Valves > Cleaning"], ["Valves"])
    (hit,) = mulu.search("cleaning", strategy="bm25")["results"]
    assert (hit["node_path"], hit["node_id"]) == ("Valves", valves["id"])
    assert node_vector(mulu, valves) != vector

    at = HANDBOOK.index("Cleaning")
    changes = mulu.ok(correct(mulu, handbook, "make_heading", char_start=at))["changes"]
    assert changes["added"] == ["Valves > Cleaning"]
    assert node_vector(mulu, valves) == vector


def test_corrections_carry_over_wait_while_their_text_is_gone_and_can_be_reset(mulu, handbook):
    original = outline(mulu, handbook)
    # Sent without waiting, the second builds on the first.
    mulu.ok(correct(mulu, handbook, "rename", "Warranty", title="Guarantee", wait="none"))
    mulu.ok(correct(mulu, handbook, "promote", "Cleaning"))
    corrected = outline(mulu, handbook)
    assert corrected[2:] == [("##", "Guarantee"), ("#", "Valves"), ("#", "Cleaning")]

    document = mulu.upload("handbook.md", REVISED, to=handbook)
    assert (outline(mulu, handbook), document["warnings"]) == (corrected, [])
    assert document["changes"]["changed"] == ["Pumps > Guarantee"]

    (warning,) = mulu.upload("handbook.md", REVISED.replace("Cleaning", "Care"), to=handbook)[
        "warnings"
    ]
    assert warning["code"] == "correction_unmatched" and "Cleaning" in warning["message"]
    assert outline(mulu, handbook)[2:] == [("##", "Guarantee"), ("#", "Valves"), ("##", "Care")]

    assert mulu.upload("handbook.md", HANDBOOK, to=handbook)["warnings"] == []
    assert outline(mulu, handbook) == corrected

    assert mulu.http.delete(f"/documents/{handbook}/outline").status_code == 200
    assert outline(mulu, handbook) == original
    assert mulu.get(f"/documents/{handbook}/outline")["items"] == []


def test_a_correction_of_many_chunks_shows_before_their_vectors_are_made(
    mulu, handbook, monkeypatch
):
    monkeypatch.setattr(embedding, "FEW_CHUNKS", 2)
    with holding(mulu.endpoint, "Motors"):
        renamed = correct(mulu, handbook, "rename", "Pumps", title="Motors", wait="searchable")
        assert (renamed.status_code, outline(mulu, handbook)[0]) == (200, ("#", "Motors"))
    assert mulu.settled(handbook)["status"] == "ready"
    assert len(found(mulu, "motors", strategy="vector")) == 5


def test_a_bad_edit_names_its_cause_and_changes_nothing(mulu, handbook):
    before = mulu.get(f"/documents/{handbook}")
    for action, section, fields, status, cause in [
        ("rename", "Pumps", {}, 422, "needs title"),
        ("rename", "Pumps", {"title": " "}, 422, "blank"),
        ("rename", "handbook.md", {"title": "x"}, 422, "root"),
        ("promote", "Pumps", {}, 422, "top level"),
        ("make_heading", None, {}, 422, "needs char_start"),
        ("demote", None, {"node_id": str(uuid4())}, 404, "no section"),
        ("shuffle", "Pumps", {}, 422, "action"),
    ]:
        response = correct(mulu, handbook, action, section, **fields)
        assert response.status_code == status and cause in response.json()["detail"]
    assert mulu.get(f"/documents/{handbook}") == before


def test_the_corrected_tree_exports_as_a_markdown_outline(mulu, handbook):
    mulu.ok(correct(mulu, handbook, "promote", "Cleaning"))
    text = mulu.http.get(f"/documents/{handbook}/tree", params={"format": "markdown"}).text
    assert text.endswith("- Pumps\n  - Inspection\n  - Warranty\n- Valves\n- Cleaning\n")


NUMBERED = "# 1 Pumps\n\nThey move it.\n\n# 2 Valves\n\nThey stop it.\n\nSpare parts\n\nOrder them."


def test_a_correction_follows_its_heading_to_a_new_number_and_the_report_stands(mulu):
    document_id = mulu.upload("a.md", NUMBERED)["id"]
    mulu.ok(correct(mulu, document_id, "rename", "2 Valves", title="2 Taps"))
    renumbered = NUMBERED.replace("# 2 Valves", "# 2 Pipes\n\nThey carry it.\n\n# 3 Valves")
    updated = mulu.upload("a.md", renumbered, to=document_id)
    assert [title for _, title in outline(mulu, document_id)] == ["1 Pumps", "2 Pipes", "3 Taps"]
    corrected = mulu.ok(correct(mulu, document_id, "demote", "2 Pipes"))
    assert corrected["changes"] == updated["changes"] and updated["changes"]["added"] == ["2 Pipes"]


def test_corrections_are_undone_one_at_a_time(mulu):
    document_id = mulu.upload("a.md", NUMBERED)["id"]
    mulu.ok(correct(mulu, document_id, "demote", "2 Valves"))
    mulu.ok(correct(mulu, document_id, "rename", "2 Valves", title="Taps"))
    route = f"/documents/{document_id}/outline/edits"
    demotion, renaming = mulu.get(route)["items"]
    mulu.ok(mulu.http.delete(f"{route}/{demotion['id']}"))
    assert outline(mulu, document_id) == [("#", "1 Pumps"), ("#", "Taps")]
    assert mulu.get(route)["items"] == [renaming]
    assert mulu.http.delete(f"{route}/{demotion['id']}").json()["code"] == "correction_not_found"


def test_an_undo_from_a_view_that_is_out_of_date_is_refused(mulu):
    document_id = mulu.upload("a.md", NUMBERED)["id"]
    route, tree = f"/documents/{document_id}/outline", f"/documents/{document_id}/tree"
    seen = mulu.get(tree)["tree_id"]
    mulu.ok(correct(mulu, document_id, "rename", "2 Valves", title="Taps"))
    (edit,) = mulu.get(f"{route}/edits")["items"]
    for undo in (route, f"{route}/edits/{edit['id']}"):
        assert mulu.http.delete(undo, params={"tree_id": seen}).json()["code"] == "out_of_date"
    mulu.ok(mulu.http.delete(route, params={"tree_id": mulu.get(tree)["tree_id"]}))
    assert mulu.get(f"{route}/edits")["items"] == []


def test_a_correction_from_a_view_that_is_out_of_date_is_refused(mulu):
    document_id = mulu.upload("a.md", NUMBERED)["id"]
    tree_id = mulu.get(f"/documents/{document_id}/tree")["tree_id"]
    offset = NUMBERED.index("Spare")
    mulu.upload("a.md", "Read first.\n\n" + NUMBERED, to=document_id, effective_from="2999-01-01")
    for view in ({"tree_id": tree_id}, {"version": 1}, {}):  # a plain read gives version 1 too
        response = correct(mulu, document_id, "make_heading", char_start=offset, **view)
        assert (response.status_code, response.json()["code"]) == (409, "out_of_date")
    newest = mulu.get(f"/documents/{document_id}/tree", version=2)["tree_id"]
    mulu.ok(correct(mulu, document_id, "make_heading", char_start=offset + 13, tree_id=newest))
