"""Every version is kept, and can be read, searched, dated, restored and forgotten."""

import io
import json
import zipfile
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.indexing import history
from tests.formats.samples import pdf
from tests.formats.samples.containers import picture
from tests.support.revising import by_title, correct, embedded, found, scripted_models
from tests.support.server import codes, eventually
from tests.support.team import ADMIN_KEY, member, refusal
from tests.support.versions import (
    LEAVE,
    POLICY,
    SECOND,
    THIRD,
    backfilled,
    by_author,
    close_versions,
    days_on,
    leave,
    numbers,
    policy_history,
    text_at,
    versions,
)

pytestmark = pytest.mark.usefixtures("readers_in_threads")


@pytest.fixture
def mulu(start, endpoint):
    server = start(api_key=ADMIN_KEY, ocr=False, **scripted_models(endpoint))
    server.endpoint = endpoint
    return server


def count(mulu, table):
    return mulu.sql(f"SELECT count(*) FROM {table}")[0][0]


def test_each_version_is_listed_with_who_sent_it_and_its_days(mulu):
    document_id = mulu.upload("2022.md", POLICY, effective_from="2022-01-01")["id"]
    writer = member(mulu, "default", access="write")
    writer.upload("2023.md", SECOND, to=document_id, effective_from="2023-04-01")
    fields = ("version", "filename", "created_by", "in_force", "in_force_from", "in_force_until")
    second, first = versions(mulu, document_id)
    assert [second[name] for name in fields] == [2, "2023.md", "member", True, "2023-04-01", None]
    assert [first[name] for name in fields] == [
        1,
        "2022.md",
        "admin",
        False,
        "2022-01-01",
        "2023-04-01",
    ]
    assert second["changes"]["removed"] == ["Travel > Ferries"] and first["changes"] is None


def test_an_earlier_version_reads_as_it_did(mulu):
    figure = f"\n![A map](data:image/png;base64,{b64encode(picture()).decode()})\n"
    document_id = mulu.upload("policy.md", POLICY + figure)["id"]
    mulu.ok(correct(mulu, document_id, "rename", "Hotels", title="Inns"))
    route = f"/documents/{document_id}"
    table = mulu.get(f"{route}/tables")["items"][0]["id"]
    parts = ["content", "tree", "file", "tables", f"tables/{table}", "blocks", "coverage", "links"]
    parts += [f"nodes/{by_title(mulu, document_id)['Inns']['id']}"]
    parts += [f"images/{block['image']}" for block in mulu.get(f"{route}/blocks")["items"][-1:]]
    before = [mulu.http.get(f"{route}/{part}").content for part in parts]
    mulu.upload("policy.md", SECOND, to=document_id)
    assert [mulu.http.get(f"{route}/{part}?version=1").content for part in parts] == before
    query = {"tables": {"t": table}, "sql": "SELECT sum(Limit_) FROM t"}
    assert mulu.post("/tables/query", **query, document_id=document_id, version=1)["rows"] == [
        [170]
    ]
    assert refusal(mulu.http.post("/tables/query", json=query)) == (404, "table_not_found")
    assert refusal(mulu.http.get(f"{route}/tree?version=3")) == (404, "version_not_found")


def test_an_earlier_pdf_keeps_its_pages(mulu):
    document_id = mulu.upload("a.pdf", pdf.pdf([pdf.text("One")], [pdf.text("Two")]))["id"]
    page = mulu.http.get(f"/documents/{document_id}/pages/2").content
    mulu.upload("a.md", "Just text.", to=document_id)
    assert mulu.http.get(f"/documents/{document_id}/pages/2?version=1").content == page
    assert mulu.http.get(f"/documents/{document_id}/pages/2").status_code == 404


def test_a_day_or_a_number_chooses_the_version_that_is_searched(mulu):
    document_id = policy_history(mulu, POLICY, SECOND, THIRD)
    assert leave(mulu) == (3, "20")
    assert [leave(mulu, as_of=day) for day in ("2022-12-31", "2023-01-01")] == [
        (1, "10"),
        (2, "15"),
    ]
    assert leave(mulu, version=1, document_ids=[document_id], strategy="vector") == (1, "10")
    assert leave(mulu, version=2) == (2, "15")  # the library is one document
    too_early = mulu.search(LEAVE, as_of="2021-12-31")
    assert (too_early["results"], codes(too_early)) == ([], ["not_in_force"])
    assert mulu.post("/find", text="quayside", as_of="2022-06-01")["total"] == 1
    assert mulu.post("/find", text="quayside")["total"] == 0


def test_open_versions_change_no_ordinary_search(mulu):
    policy_history(mulu, POLICY, SECOND, THIRD)
    queries = [(query, way) for query in (LEAVE, "ferry quayside") for way in ("hybrid", "vector")]
    before = [mulu.search(query, strategy=way, top_k=20) for query, way in queries]
    assert leave(mulu, as_of="2022-06-01") and leave(mulu, as_of="2023-06-01")
    assert count(mulu, "open_versions") == 2
    assert [mulu.search(query, strategy=way, top_k=20) for query, way in queries] == before


def test_a_section_that_only_an_earlier_version_has_can_be_its_scope(mulu):
    document_id = mulu.upload("policy.md", POLICY)["id"]
    ferries = by_title(mulu, document_id)["Ferries"]["id"]
    mulu.upload("policy.md", SECOND, to=document_id)
    scope = {"document_ids": [document_id], "node_ids": [ferries], "version": 1}
    assert found(mulu, "tickets", **scope) == [
        "Ferry tickets are booked through the quayside desk."
    ]


@pytest.mark.parametrize(
    ("fields", "status", "said"),
    [
        ({"version": 1}, 422, "one document"),
        ({"version": 1, "as_of": "2024-01-01"}, 422, "not both"),
        ({"as_of": "last week"}, 422, "as_of"),
        ({"version": 7, "collection": "hr"}, 404, "It has: 1."),
    ],
)
def test_a_bad_day_or_version_names_its_cause(mulu, fields, status, said):
    mulu.upload("a.md", POLICY, collection="hr")
    mulu.upload("b.md", SECOND)
    response = mulu.http.post("/search", json={"query": LEAVE, **fields})
    assert response.status_code == status and said in response.json()["detail"]


def test_a_version_for_next_month_is_loaded_now_and_answers_when_its_day_comes(mulu):
    document_id = mulu.upload("policy.md", POLICY)["id"]
    document = mulu.upload("policy.md", SECOND, to=document_id, effective_from=days_on(30))
    assert (document["version"], document["version_in_force"]) == (2, 1)
    assert (leave(mulu), leave(mulu, as_of=days_on(30))) == ((1, "10"), (2, "15"))
    assert mulu.text(document_id) == mulu.http.get(f"/documents/{document_id}/file").text == POLICY
    for table in ("versions", "documents"):  # a month goes by
        days = "in_force_from = in_force_from - 30, in_force_until = in_force_until - 30"
        mulu.sql(f"UPDATE {table} SET {days}")
    assert leave(mulu) == (2, "15") and mulu.text(document_id) == SECOND


def test_a_document_that_is_not_yet_in_force_is_read_but_not_searched(mulu):
    document_id = mulu.upload("policy.md", POLICY, effective_from=days_on(1))["id"]
    assert codes(mulu.search(LEAVE)) == ["not_in_force"] and leave(mulu) is None
    assert mulu.text(document_id) == POLICY


def test_a_date_is_mended_by_a_patch_or_by_sending_the_file_again(mulu):
    document_id = policy_history(mulu)
    path = f"/documents/{document_id}/versions/2"
    assert not mulu.ok(mulu.http.patch(path, json={"effective_from": days_on(9)}))["in_force"]
    assert leave(mulu) == (1, "10")
    assert (
        mulu.upload("policy.md", SECOND, to=document_id, effective_from=days_on(0))["version"] == 2
    )
    assert leave(mulu) == (2, "15")


def test_restoring_makes_a_new_version_of_an_earlier_file(mulu):
    document_id = policy_history(mulu)
    restored = mulu.post(f"/documents/{document_id}/versions/1/restore?wait=ready")
    assert (restored["version"], restored["changes"]["added"]) == (3, ["Travel > Ferries"])
    assert leave(mulu) == (3, "10") and text_at(mulu, document_id, 2) == SECOND
    assert count(mulu, "original_files") == 2


def test_forgetting_leaves_what_other_versions_hold_and_no_other_answers_for_its_days(mulu):
    document_id = policy_history(mulu, POLICY, SECOND, THIRD)
    route = f"/documents/{document_id}/versions"
    assert leave(mulu, as_of="2023-06-01") == (2, "15")
    assert mulu.http.delete(f"{route}/2").status_code == 204
    assert [each["version"] for each in versions(mulu, document_id)] == [3, 1]
    assert leave(mulu, as_of="2023-06-01") is None and text_at(mulu, document_id, 1) == POLICY
    assert "was forgotten" in mulu.http.delete(f"{route}/2").json()["detail"]
    assert refusal(mulu.http.delete(f"{route}/3")) == (409, "version_in_use")
    mulu.http.delete(f"{route}/1")
    left = ("version_parts", "version_vectors", "open_versions", "original_files", "revisions")
    assert [count(mulu, table) for table in left] == [0, 0, 0, 1, 1]
    for table in ("chunk_embeddings", "node_embeddings", "chunk_postings", "document_chunks"):
        assert count(mulu, f"{table} WHERE doc_key NOT IN (SELECT doc_key FROM documents)") == 0


def test_the_version_in_force_is_never_forgotten(mulu):
    document_id = policy_history(mulu)
    mulu.upload("policy.md", THIRD, to=document_id, effective_from=days_on(5), keep_earlier=False)
    assert [each["version"] for each in versions(mulu, document_id)] == [3, 2]
    assert refusal(mulu.http.delete(f"/documents/{document_id}/versions/2")) == (
        409,
        "version_in_use",
    )


def test_a_setting_limits_how_many_are_kept(start):
    mulu = start(max_versions=2)
    document_id = policy_history(mulu, POLICY, SECOND, THIRD)
    assert [each["version"] for each in versions(mulu, document_id)] == [3, 2]


def test_an_earlier_version_is_searched_with_no_chunk_embedded_again(mulu):
    policy_history(mulu)
    mulu.endpoint.requests.clear()
    assert leave(mulu, as_of="2022-06-01", strategy="vector") == (1, "10")
    assert not [text for text in embedded(mulu.endpoint) if "Staff get" in text or "Ferry" in text]


def test_versions_that_were_overtaken_are_kept_and_a_bad_one_says_why(start, new_database):
    settings = {"database_url": new_database()}
    mulu = start(worker=False, **settings)
    document_id = mulu.upload("policy.md", POLICY, wait="none", effective_from="2022-01-01")["id"]
    for year, text in enumerate((SECOND, " \n ", THIRD), start=2023):
        mulu.upload("policy.md", text, to=document_id, wait="none", effective_from=f"{year}-01-01")
    start(**settings)
    assert mulu.settled(document_id)["version"] == 4
    assert [each["error"] for each in versions(mulu, document_id)] == [
        None,
        "policy.md has no text.",
        None,
        None,
    ]
    days = ("2022-06-01", "2023-06-01", "2024-06-01")
    assert [leave(mulu, as_of=day) for day in days] == [(1, "10"), (2, "15"), (2, "15")]
    assert mulu.http.get(f"/documents/{document_id}/file?version=3").text == " \n "


def test_requests_at_once_open_a_version_once_and_an_idle_one_is_closed(mulu, start):
    document_id = policy_history(mulu)
    other = start(
        database_url=mulu.settings.database_url,
        api_key=ADMIN_KEY,
        worker=False,
        **scripted_models(mulu.endpoint),
    )
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda server: leave(server, as_of="2022-06-01"), [mulu, other] * 3)
    assert {*replies} == {(1, "10")} and count(mulu, "open_versions") == 1
    mulu.sql("UPDATE open_versions SET used_at = now() - interval '2 hours'")
    mulu.call(mulu.runtime.history.tidy())
    assert (count(mulu, "open_versions"), count(mulu, "doc_trees")) == (0, 1)
    assert leave(mulu, as_of="2022-06-01") == (1, "10")
    mulu.http.delete(f"/documents/{document_id}")
    tables = ("versions", "chunk_embeddings", "node_embeddings", "chunk_postings", "doc_nodes")
    assert [count(mulu, table) for table in tables] == [0] * 5


def test_too_many_to_open_is_an_error_and_never_a_partial_result(mulu, monkeypatch):
    policy_history(mulu)
    monkeypatch.setattr(history, "OPENING_SECONDS", -1)
    response = mulu.http.post("/search", json={"query": LEAVE, "as_of": "2022-06-01"})
    assert refusal(response) == (409, "versions_opening")


def test_an_earlier_version_goes_by_the_documents_names_and_collection(mulu):
    document_id = policy_history(mulu)
    assert leave(mulu, as_of="2022-06-01")
    stranger = member(mulu, "default")
    mulu.ok(
        mulu.http.patch(
            f"/documents/{document_id}", json={"filename": "rules.md", "collection": "hr"}
        )
    )
    assert mulu.search(LEAVE, as_of="2022-06-01")["results"][0]["filename"] == "rules.md"
    assert leave(stranger, as_of="2022-06-01") is None


def test_an_archive_carries_the_history(mulu, start):
    document_id = policy_history(mulu, POLICY, SECOND, THIRD)
    mulu.upload("policy.md", POLICY + "Soon.", to=document_id, effective_from=days_on(30))
    mulu.http.delete(f"/documents/{document_id}/versions/2")
    archive = mulu.http.get("/export").content
    assert json.loads(zipfile.ZipFile(io.BytesIO(archive)).read("manifest.json"))["version"] == 2
    other = start()
    assert other.ok(other.http.post("/import", content=archive))["imported"] == [document_id]
    other.settled(document_id)
    assert versions(other, document_id) == versions(mulu, document_id)
    trees = (
        each.get(f"/documents/{document_id}/tree", version=1)["root"] for each in (mulu, other)
    )
    assert next(trees) == next(trees)
    days = ("2022-06-01", "2023-06-01", days_on(0))
    assert [leave(other, as_of=day) for day in days] == [(1, "10"), None, (3, "20")]


def test_a_document_is_not_skipped_for_a_copy_that_lacks_its_history(mulu, start):
    policy_history(mulu)
    other = start()
    other.upload("policy.md", SECOND)
    (imported,) = other.ok(other.http.post("/import", content=mulu.http.get("/export").content))[
        "imported"
    ]
    eventually(lambda: len(versions(other, imported)) == 2)


def test_a_damaged_earlier_file_refuses_its_document_whole(mulu, start):
    document_id = policy_history(mulu)
    source, damaged = zipfile.ZipFile(io.BytesIO(mulu.http.get("/export").content)), io.BytesIO()
    with zipfile.ZipFile(damaged, "w") as target:
        for name in source.namelist():
            target.writestr(name, b"Other." if name.endswith("versions/1") else source.read(name))
    other = start()
    (failure,) = other.ok(other.http.post("/import", content=damaged.getvalue()))["failed"]
    assert f"{document_id}/versions/1 is not the file" in failure["error"]
    assert other.get("/documents")["items"] == []


def test_a_restore_makes_a_version_even_if_the_newest_has_its_bytes(start):
    mulu = start()
    document_id = policy_history(mulu)
    restore = f"/documents/{document_id}/versions/1/restore?wait=ready"
    mulu.post(f"{restore}&effective_from={days_on(30)}")
    assert mulu.post(restore)["version_in_force"] == 4 and leave(mulu) == (4, "10")


def test_a_restore_with_a_date_leaves_the_dates_of_other_versions(start):
    mulu = start()
    document_id = policy_history(mulu, POLICY, SECOND, POLICY)
    mulu.post(f"/documents/{document_id}/versions/1/restore?wait=ready&effective_from={days_on(9)}")
    assert (leave(mulu), leave(mulu, as_of=days_on(9))) == ((3, "10"), (4, "10"))


@pytest.mark.parametrize("when", [{}, {"as_of": days_on(1)}, {"version": 1}])
def test_a_filter_tests_the_file_metadata_of_the_version_that_is_read(start, when):
    mulu = start()
    document_id = mulu.upload("policy.md", by_author("Ann", POLICY))["id"]
    mulu.upload("policy.md", by_author("Bob", SECOND), to=document_id, effective_from=days_on(30))
    mulu.upload("other.md", "Nothing of the kind.")
    for _ in ("closed", "open"):
        assert leave(mulu, filter={"author": "Ann"}, **when) == (1, "10")
    bobs = mulu.search(LEAVE, filter={"author": "Bob"})
    assert bobs["results"] == [] and "not_in_force" not in codes(bobs)
    assert leave(mulu, filter={"author": "Bob"}, as_of=days_on(30)) == (2, "15")


def test_a_users_metadata_is_the_documents_and_holds_for_every_version(start):
    mulu = start()
    document_id = mulu.upload("policy.md", POLICY, metadata={"team": "hr"})["id"]
    later = {"effective_from": days_on(30), "metadata": {"team": "legal"}}
    mulu.upload("policy.md", SECOND, to=document_id, **later)
    assert [leave(mulu, filter={"team": team}) for team in ("hr", "legal")] == [None, (1, "10")]


def test_a_follow_up_opens_the_version_that_holds_its_section(start):
    mulu = start()
    document_id = mulu.upload("policy.md", POLICY)["id"]
    scope = {
        "document_ids": [document_id],
        "node_ids": [by_title(mulu, document_id)["Ferries"]["id"]],
    }
    mulu.upload("policy.md", SECOND, to=document_id)
    first = mulu.ask("Where are ferry tickets booked?", **scope, version=1)
    close_versions(mulu)
    again = {
        "question": "Which desk books ferry tickets?",
        "conversation_id": first["conversation_id"],
    }
    assert "quayside" in mulu.post("/chat/ask", **again)["answer"]


def test_an_earlier_version_is_downloaded_and_compared_under_the_documents_name(start):
    mulu = start()
    route = f"/documents/{policy_history(mulu)}"
    mulu.ok(mulu.http.patch(f"{route}?wait=ready", json={"filename": "rules.md"}))
    assert "rules.md" in mulu.http.get(f"{route}/file?version=1").headers["content-disposition"]
    assert mulu.get(f"{route}/diff")["old"]["filename"] == "rules.md"


def test_a_table_of_a_document_that_is_not_yet_in_force_can_be_queried(start):
    mulu = start()
    document_id = mulu.upload("policy.md", POLICY, effective_from=days_on(3))["id"]
    (table,) = mulu.get(f"/documents/{document_id}/tables")["items"]
    result = mulu.post("/tables/query", tables={"t": table["id"]}, sql="SELECT count(*) FROM t")
    assert result["rows"] == [[2]]


def test_the_default_diff_runs_forwards_after_an_old_edition_is_added(start):
    mulu = start()
    route = f"/documents/{backfilled(mulu)}/diff"
    diff = mulu.get(route)
    assert (diff["old"]["version"], diff["new"]["version"]) == (2, 1)
    assert refusal(mulu.http.get(f"{route}?to=2")) == (404, "version_not_found")


def test_the_default_diff_passes_over_a_forgotten_version(start):
    mulu = start()
    route = f"/documents/{policy_history(mulu, POLICY, SECOND, THIRD)}"
    mulu.http.delete(f"{route}/versions/2")
    assert mulu.get(f"{route}/diff")["old"]["version"] == 1


def test_the_version_in_force_is_corrected_by_restoring_it_if_it_is_not_the_newest(start):
    mulu = start()
    document_id = backfilled(mulu)
    refused = correct(mulu, document_id, "rename", "Hotels", title="Inns")
    assert refused.status_code == 409 and "version 1, which is in force, restore" in refused.text
    mulu.post(f"/documents/{document_id}/versions/1/restore?wait=ready&effective_from=2024-01-01")
    mulu.ok(correct(mulu, document_id, "rename", "Hotels", title="Inns"))
    assert "Inns" in by_title(mulu, document_id) and numbers(mulu, document_id) == [3, 2, 1]
    assert (leave(mulu), leave(mulu, as_of="2023-01-01")) == ((3, "15"), (2, "10"))


@pytest.mark.parametrize("moment", ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00"])
def test_an_archive_with_an_impossible_time_is_refused(start, moment):
    mulu = start()
    policy_history(mulu)
    source, altered = zipfile.ZipFile(io.BytesIO(mulu.http.get("/export").content)), io.BytesIO()
    with zipfile.ZipFile(altered, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name.endswith("document.json"):
                entry = json.loads(data)
                entry["history"][0]["created_at"] = moment
                data = json.dumps(entry)
            target.writestr(name, data)
    report = mulu.ok(mulu.http.post("/import?collection=copy", content=altered.getvalue()))
    assert "history.0.created_at" in report["failed"][0]["error"]
