from tests.support.team import member, refusal, team_server
from tests.support.versions import POLICY, SECOND, THIRD, policy_history, text_at


def summary(diff):
    return [
        (s["status"], s["after"] or s["before"], [(e["old"], e["new"]) for e in s["edits"]])
        for s in diff["sections"]
    ]


def test_a_diff_gives_words_and_cells_with_their_places(mulu):
    document_id = policy_history(mulu, POLICY, SECOND, THIRD)
    diff = mulu.get(f"/documents/{document_id}/diff", **{"from": 1, "to": 2})
    assert summary(diff) == [
        ("changed", "Leave > Annual leave", [("10", "15")]),
        ("changed", "Travel > Hotels", [("80", "85")]),
        (
            "removed",
            "Travel > Ferries",
            [("Ferry tickets are booked through the quayside desk.", "")],
        ),
    ]
    (words,), (cell,), _ = (section["edits"] for section in diff["sections"])
    assert words["old_context"] == "Staff get 10 days of annual leave a year."
    assert text_at(mulu, document_id, 1)[slice(*words["old_range"])] == "10"
    assert (cell["row"], cell["column"]) == ("York", "Limit")
    assert summary(mulu.get(f"/documents/{document_id}/diff"))[0][2] == [("15", "20")]


def test_a_diff_has_what_it_takes_to_draw_each_edit_in_its_surroundings(mulu):
    before = POLICY.replace("a year", "a ~~month~~ year").replace("a note", "a ~~long~~ note")
    after = before.replace("10 days", "15 days").replace("| York | 80 |", "| Hull | 70 |")
    document_id = policy_history(mulu, before, after)
    diff, text = mulu.get(f"/documents/{document_id}/diff"), text_at(mulu, document_id, 2)
    leave, hotels = diff["sections"]
    (words,) = leave["edits"]
    assert text[slice(*leave["after_range"])] == f"## Annual leave\n\n{words['new_context']}"
    assert text[slice(*words["new_context_range"])] == words["new_context"]
    assert [text[m["text_start"] : m["text_end"]] for m in words["new_marks"]] == ["month"]
    assert [(e["old_columns"], e["new_columns"]) for e in hotels["edits"]] == [
        ([], ["City", "Limit"]),
        (["City", "Limit"], []),
    ]
    assert diff["new"]["format"] == "markdown"


def test_a_retitled_chapter_is_renamed_and_keeps_its_id(mulu):
    document_id = mulu.upload("policy.md", POLICY)["id"]
    ids = [node["id"] for node in mulu.nodes(document_id)]
    changes = mulu.upload("policy.md", POLICY.replace("# Travel", "# Trips"), to=document_id)[
        "changes"
    ]
    assert summary(mulu.get(f"/documents/{document_id}/diff")) == [("renamed", "Trips", [])]
    assert (changes["added"], changes["removed"]) == ([], [])
    assert [node["id"] for node in mulu.nodes(document_id)] == ids


def test_two_documents_are_compared_if_the_caller_may_read_both(new_database):
    with team_server(new_database()) as server:
        old = server.upload("old.md", SECOND, collection="theirs")["id"]
        new = server.upload("new.md", THIRD, collection="ours")["id"]
        path = f"/documents/{new}/diff"
        diff = server.get(path, against=old)
        assert summary(diff) == [("changed", "Leave > Annual leave", [("15", "20")])]
        assert (diff["old"]["filename"], diff["new"]["filename"]) == ("old.md", "new.md")
        stranger = member(server, "ours")
        assert refusal(stranger.http.get(path, params={"against": old})) == (
            404,
            "document_not_found",
        )
        assert "no version before 1" in server.http.get(path).json()["detail"]


def test_a_correction_of_the_outline_is_no_change_between_versions(mulu):
    document_id = policy_history(mulu, POLICY, POLICY.replace("10 days", "15 days"))
    for section, edit in {
        "Leave": {"action": "rename", "title": "Time off"},
        "Hotels": {"action": "promote"},
        "Ferries": {"action": "make_body"},
    }.items():
        (node,) = (node for node in mulu.nodes(document_id) if node["title"] == section)
        mulu.post(f"/documents/{document_id}/outline", node_id=node["id"], **edit)
    path, section = f"/documents/{document_id}/diff", "Time off > Annual leave"
    assert summary(mulu.get(path)) == [("changed", section, [("10", "15")])]
    assert summary(mulu.get(path, **{"from": 2, "to": 1})) == [("changed", section, [("15", "10")])]


def test_a_row_added_beyond_max_rows_is_one_change(mulu):
    def sheet(count):
        return "code,name\n" + "".join(f"c{n},item {n}\n" for n in range(count))

    document_id = mulu.upload("items.csv", sheet(5), max_rows=5)["id"]
    for count in (6, 7):
        mulu.upload("items.csv", sheet(count), to=document_id)
        (section,) = mulu.get(f"/documents/{document_id}/diff")["sections"]
        assert [edit["row"] for edit in section["edits"]] == [f"c{count - 1}"]
    assert "[TRUNCATED" in mulu.text(document_id)
