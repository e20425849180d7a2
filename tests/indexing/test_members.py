"""The files in a zip or a mail, as documents of their own."""

from uuid import uuid4

import pytest

from app.indexing import unpacking
from mulu import Mulu
from tests.formats.samples.containers import zipped
from tests.formats.samples.mails import eml
from tests.support.jobs import claim, let_pass, work_once
from tests.support.server import Api
from tests.support.team import ADMIN_KEY, member, refusal, team_server
from tests.support.terminal import Terminal, write
from tests.support.versions import days_on

MAIL = eml("The quote is attached.", {"quote.txt": "A gasket costs nine crowns."})
FILES = {"hr/leave.md": "Leave is twenty days.", "hr/pay.md": "Wages come monthly.", "in.eml": MAIL}
PATHS = ["a.zip/hr/leave.md", "a.zip/hr/pay.md", "a.zip/in.eml", "a.zip/in.eml/quote.txt"]
REVISED = {"hr/leave.md": "Leave is thirty days.", "in.eml": MAIL, "new.md": "Parking is free."}


@pytest.fixture(scope="module")
def server(new_database):
    with team_server(new_database(), max_members=20) as running:
        yield running


@pytest.fixture
def api(server, request):
    if "at_every_level" not in request.node.name:  # that one unpacks in a real reader process
        request.getfixturevalue("readers_in_threads")
    client = Api(server.url, ADMIN_KEY, f"test-{uuid4().hex}")
    yield client
    client.http.close()


def members(api, collection=None):
    listed = api.get("/documents", collection=collection or api.collection or "default")["items"]
    return {d["member_path"]: d for d in sorted(listed, key=path_of) if d["parent_id"]}


def path_of(document):
    return document["member_path"] or ""


def said(api, query, **scope):
    return [hit["content"] for hit in api.search(query, **scope)["results"]]


def patch(api, document, **fields):
    return api.ok(api.http.patch(f"/documents/{document['id']}", json=fields))


def test_an_upload_that_waits_finds_the_text_at_every_level(api):
    reply = api.send("a.zip", zipped(FILES), metadata={"year": 2025}, max_rows=7)
    assert said(api, "gasket", filter={"year": 2025}) == ["A gasket costs nine crowns."]
    found, top = members(api), reply.json()
    assert (reply.status_code, top["format"], top["members"]) == (201, "zip", 3)
    assert [*found] == PATHS
    quote = found[PATHS[3]]
    assert (quote["filename"], quote["settings"]["max_rows"]) == ("quote.txt", 7)
    assert api.get("/documents", parent_id=found[PATHS[2]]["id"])["items"][0]["id"] == quote["id"]
    assert api.http.get(f"/documents/{quote['id']}/file").text == "A gasket costs nine crowns."


def test_a_search_in_a_zip_looks_in_its_members(api):
    top = api.upload("a.zip", zipped(FILES))
    api.upload("other.md", "A gasket costs ten crowns.")
    assert said(api, "gasket", document_ids=[top["id"]]) == ["A gasket costs nine crowns."]
    assert "nine crowns" in api.ask("What does a gasket cost?", document_ids=[top["id"]])["answer"]


def test_a_mail_is_found_by_its_sender_recipient_and_day(api):
    api.upload("a.eml", MAIL)
    wanted = {"from": "ann@example.com", "to": "wei@example.cn", "date": {"lte": "2024-03-05"}}
    assert "The quote is attached." in said(api, "quote", filter=wanted)[0]
    assert said(api, "quote", filter={"to": "ann@example.com"}) == []


def test_a_container_is_as_far_on_as_its_slowest_member(start, readers_in_threads):
    mulu = start(worker=False, max_queue_depth=1)
    top = mulu.upload("a.zip", zipped({"a.md": "one", "b.md": "two"}), wait="none")

    def state():
        now = mulu.get(f"/documents/{top['id']}")
        assert top["id"] in [d["id"] for d in mulu.get("/documents", status=now["status"])["items"]]
        return now["status"], now["progress"]["stage"], now["searchable"]

    work_once(mulu, top), work_once(mulu, top, "enrich")
    assert state() == ("indexing", "reading", False)
    assert refusal(mulu.send("c.md", "three")) == (429, "queue_full")
    mulu.post(f"/documents/{top['id']}/cancel")
    assert {d["error_code"] for d in members(mulu).values()} == {"cancelled"}
    mulu.post(f"/documents/{top['id']}/retry")
    for lane, after in (
        ("read", ("indexing", "embedding", True)),
        ("enrich", ("ready", "done", True)),
    ):
        for each in members(mulu).values():
            work_once(mulu, each, lane)
        assert state() == after


def test_a_worker_that_fails_half_way_leaves_no_member_and_the_next_no_twin(
    start, readers_in_threads, monkeypatch
):
    mulu, queue = start(worker=False), unpacking.queue_revision
    top = mulu.upload("a.zip", zipped({"a.md": "one", "b.md": "two"}), wait="none")

    async def fail_at_the_second(outbox, revision, data):
        if revision.filename == "b.md":
            raise RuntimeError("gone")
        return await queue(outbox, revision, data)

    with monkeypatch.context() as patched:
        patched.setattr(unpacking, "queue_revision", fail_at_the_second)
        assert not work_once(mulu, top)["searchable"]
    assert members(mulu) == {}
    let_pass(mulu, 600)
    assert claim(mulu, top)
    let_pass(mulu, 600)
    assert work_once(mulu, top)["members"] == 2


def test_what_cannot_be_read_is_named_and_fails_nothing_else(api):
    files = {"bad.pdf": b"%PDF-1.7 cut", "tool.exe": b"MZ\0", "ok.md": "Fine words."}
    mail = api.upload("a.eml", eml(files=files))
    named = [warning["message"].split(" was not read. ") for warning in mail["warnings"]]
    assert (mail["status"], [path for path, _ in named]) == ("ready", ["tool.exe", "bad.pdf"])
    assert named[1][1] == members(api)["a.eml/bad.pdf"]["error"]


@pytest.mark.parametrize(
    ("files", "refused"),
    [({}, (422, "empty_file")), ({f"{n}.md": "a" for n in range(21)}, (413, "over_limit"))],
)
def test_a_zip_that_is_refused_leaves_nothing(api, files, refused):
    assert refusal(api.send("a.zip", zipped(files))) == refused
    assert api.get("/documents", collection=api.collection)["items"] == []


def test_sending_or_indexing_it_again_adds_nothing_and_restores_no_deleted_member(api):
    top = api.upload("a.zip", zipped(FILES))
    api.http.delete(f"/documents/{members(api)[PATHS[1]]['id']}")
    before = members(api)
    assert api.send("a.zip", zipped(FILES)).status_code == 200
    api.ok(api.http.post(f"/documents/{top['id']}/reindex?force=true&wait=ready"))
    assert members(api) == before
    api.upload("a.zip", zipped(FILES), max_rows=0)
    after = {path: (d["version"], d["settings"]["max_rows"]) for path, d in members(api).items()}
    assert after == dict.fromkeys(before, (1, 0))


def test_deleting_it_takes_its_members_but_not_the_same_file_sent_alone(api):
    top = api.upload("a.zip", zipped(FILES))
    alone = api.upload("leave.md", FILES["hr/leave.md"])
    api.http.delete(f"/documents/{top['id']}")
    assert [d["id"] for d in api.get("/documents", collection=api.collection)["items"]] == [
        alone["id"]
    ]


def test_a_new_version_updates_adds_and_drops_members_and_a_failed_one_changes_none(api):
    top = api.upload("a.zip", zipped(FILES), metadata={"year": 2025})
    before = members(api)
    assert refusal(api.send("a.zip", zipped({}), to=top["id"])) == (422, "empty_file")
    assert members(api) == before
    api.upload("a.zip", zipped(REVISED), to=top["id"], metadata={"year": 2026}, wait="searchable")
    assert said(api, "thirty", filter={"year": 2026}) == ["Leave is thirty days."]
    after = members(api)
    assert {path: d["version_in_force"] for path, d in after.items()} == {
        **{PATHS[0]: 2, PATHS[1]: None, PATHS[2]: 1, PATHS[3]: 1, "a.zip/new.md": 1}
    }
    assert after[PATHS[0]]["id"] == before[PATHS[0]]["id"]
    assert after[PATHS[3]]["metadata"] == {"year": 2026}
    assert said(api, "parking", as_of=days_on(-1)) == []
    api.post(f"/documents/{top['id']}/versions/1/restore")
    assert [path for path, d in members(api).items() if d["version_in_force"]] == PATHS
    assert members(api)[PATHS[1]]["id"] == before[PATHS[1]]["id"]


def test_a_member_that_a_new_version_lacks_keeps_its_history_but_no_longer_answers(api):
    top = api.upload("a.zip", zipped(FILES))
    pay = members(api)[PATHS[1]]["id"]
    api.upload("pay.md", "Wages come weekly.", to=pay)
    api.upload("a.zip", zipped({"new.md": "Parking is free."}), to=top["id"])
    assert said(api, "wages gasket") == []
    before = sorted(said(api, "wages gasket", as_of=days_on(-1)))
    assert before == ["A gasket costs nine crowns.", "Wages come monthly."]
    assert api.text(pay).strip() == "Wages come weekly."
    assert api.http.get(f"/documents/{pay}/file?version=1").text == "Wages come monthly."
    api.ok(api.http.post(f"/documents/{pay}/versions/2/restore?wait=ready"))
    assert said(api, "wages gasket") == ["Wages come weekly."]
    api.upload("a.zip", zipped(FILES), to=top["id"])
    assert sorted(said(api, "wages gasket")) == [before[0], "Wages come weekly."]


def test_a_member_that_is_out_of_force_stays_so_in_an_import(api):
    top = api.upload("a.zip", zipped(FILES))
    api.upload("a.zip", zipped(REVISED), to=top["id"])
    archive = api.http.get("/export", params={"document_id": top["id"]}).content
    copy = {"collection": uuid4().hex}
    api.settled(api.ok(api.http.post("/import", content=archive, params=copy))["imported"][0])
    ended = [p for p, d in members(api, copy["collection"]).items() if not d["version_in_force"]]
    assert ended == [PATHS[1]]


def test_a_member_whose_new_file_cannot_be_read_goes_on_answering(api):
    top = api.upload("a.zip", zipped(FILES))
    updated = api.upload("a.zip", zipped(FILES | {"hr/pay.md": b""}), to=top["id"])
    assert "hr/pay.md was not read" in updated["warnings"][0]["message"]
    assert said(api, "wages") == ["Wages come monthly."]


def test_a_zip_of_no_documents_is_ignored_in_a_folder_but_fails_if_it_is_named(api, tmp_path):
    zips = {"tools.zip": zipped({"t.exe": b"MZ\0"}), "cut.zip": zipped(FILES)[:90], "no.zip": b""}
    write(tmp_path, {"a.md": "Fine words.", **zips})
    with Mulu(url=api.url, api_key=ADMIN_KEY) as library:
        for run in (library.sync, library.add_all):
            report = run(tmp_path, collection=api.collection)
            names = sorted(name.rpartition("/")[2] for name in report.ignored)
            assert (report.failed, names) == ([], sorted(zips))
        assert library.add_all(tmp_path / "tools.zip", collection=api.collection).failed


def test_a_version_changes_its_members_only_from_its_day(api):
    top = api.upload("a.zip", zipped(FILES))
    api.upload("a.zip", zipped(REVISED), to=top["id"], effective_from=days_on(9))
    today = ["Leave is twenty days.", "Wages come monthly."]
    assert sorted(said(api, "twenty thirty wages parking")) == today
    api.ok(
        api.http.patch(f"/documents/{top['id']}/versions/2", json={"effective_from": days_on(0)})
    )
    assert sorted(said(api, "twenty thirty wages parking")) == [
        "Leave is thirty days.",
        "Parking is free.",
    ]


def test_an_old_edition_that_comes_later_only_adds_to_the_history(api):
    top = api.upload("a.zip", zipped(FILES), effective_from="2024-01-01")
    api.upload("a.zip", zipped(REVISED), to=top["id"], effective_from="2020-01-01")
    assert [*members(api)] == PATHS
    assert said(api, "twenty thirty") == ["Leave is twenty days."]
    assert said(api, "twenty thirty", as_of="2021-01-01") == ["Leave is thirty days."]


def test_members_follow_their_containers_collection_and_metadata(api):
    top = api.upload("a.zip", zipped(FILES), metadata={"year": 2025, "draft": True})
    patch(api, members(api)[PATHS[3]], metadata={"year": 2025, "draft": True, "own": 1})
    patch(api, top, collection=(other := uuid4().hex), metadata={"year": 2026})
    assert ([*members(api)], [*members(api, other)]) == ([], PATHS)
    assert members(api, other)[PATHS[3]]["metadata"] == {"year": 2026, "own": 1}


def test_a_key_does_not_reach_a_member_that_has_moved_out_of_its_collection(api, server):
    writer, stranger = member(server, api.collection, access="write"), member(server, "other")
    top = writer.upload("a.zip", zipped(FILES))
    assert stranger.get("/documents", parent_id=top["id"])["items"] == []
    moved = patch(api, members(api)[PATHS[0]], collection=uuid4().hex)
    writer.upload("a.zip", zipped(REVISED), to=top["id"])
    writer.http.delete(f"/documents/{top['id']}")
    kept = api.get(f"/documents/{moved['id']}")
    assert (kept["parent_id"], kept["version"]) == (None, 1)


def test_an_export_brings_the_members_as_they_are_and_an_import_makes_no_twins(api):
    top = api.upload("a.zip", zipped(FILES))
    patch(api, members(api)[PATHS[0]], metadata={"own": 1})
    api.http.delete(f"/documents/{members(api)[PATHS[1]]['id']}")
    archive = api.http.get("/export", params={"document_id": top["id"]}).content
    assert api.ok(api.http.post("/import", content=archive))["imported"] == []
    copy = {"collection": uuid4().hex}
    imported = api.ok(api.http.post("/import", content=archive, params=copy))["imported"]
    assert (len(imported), api.settled(imported[0])["members"]) == (4, 2)
    assert api.ok(api.http.post("/import", content=archive, params=copy))["imported"] == []
    copied = members(api, copy["collection"])
    assert ([*copied], copied[PATHS[0]]["metadata"]) == ([*members(api)], {"own": 1})
    alone = api.http.get("/export", params={"document_id": copied[PATHS[0]]["id"]}).content
    assert api.ok(api.http.post("/import", content=alone))["imported"] == []


def test_the_terminal_lists_the_members_and_names_once_what_is_not_read(api, tmp_path):
    write(tmp_path, {"a.zip": zipped({"in.eml": eml(files={"t.exe": b"MZ\0", "q.md": "Nine"})})})
    options = ("-c", api.collection, "--api-key", ADMIN_KEY)
    result = Terminal(api.url).run("add", tmp_path / "a.zip", *options)
    assert "a.zip/in.eml/q.md" in result.stdout
    assert result.stderr.count("t.exe was not read") == 1


def test_a_sync_prunes_a_member_only_with_its_container(api, tmp_path):
    write(tmp_path, {"box/a.zip": zipped(FILES)})
    with Mulu(url=api.url, api_key=ADMIN_KEY) as library:
        library.sync(tmp_path, collection=api.collection)
        assert library.sync(tmp_path, collection=api.collection, prune=True).deleted == []
        assert [*members(api)] == [f"box/{path}" for path in PATHS]
        assert {d["source_path"] for d in members(api).values()} == {None}
        (tmp_path / "box/a.zip").unlink()
        library.sync(tmp_path, collection=api.collection, prune=True)
    assert members(api) == {}


def test_a_zip_that_is_named_whole_beside_sections_stands_for_its_members(api):
    whole = api.upload("a.zip", zipped(FILES))["id"]
    other = api.upload("b.md", "# Days\n\nLeave starts in May.\n\n# Rest\n\nLeave is rest.")["id"]
    days = next(node["id"] for node in api.nodes(other) if node["title"] == "Days")
    scope = {"document_ids": [whole, other], "node_ids": [api.nodes(whole)[0]["id"], days]}
    found = " ".join(hit["content"] for hit in api.search("leave", **scope)["results"])
    assert "twenty days" in found and "in May" in found and "is rest" not in found
