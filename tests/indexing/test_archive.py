import io
import json
import zipfile
from uuid import uuid4

import pytest

from tests.support.revising import HANDBOOK, REVISED, correct, found, scripted_server
from tests.support.terminal import Terminal

SHEET = "姓名,部门\n张三,财务\n李四,采购\n".encode("gbk")
CARRIED = (
    *("id", "filename", "collection", "source_path", "metadata", "version", "sha256"),
    *("settings", "summary", "total_chunks", "status"),
)


@pytest.fixture(scope="module")
def source(new_database):
    """A library of two documents: ``handbook``, updated and corrected, and ``sheet``."""
    with scripted_server(new_database()) as mulu:
        place = {"collection": "设备", "source_path": "a/handbook.md", "metadata": {"year": 2025}}
        mulu.handbook = mulu.upload("handbook.md", HANDBOOK, chunk_size=300, **place)["id"]
        mulu.upload("handbook.md", REVISED, to=mulu.handbook)
        mulu.ok(correct(mulu, mulu.handbook, "rename", "Warranty", title="Guarantee"))
        mulu.sheet = mulu.upload("名单.csv", SHEET, max_rows=0)["id"]
        yield mulu


@pytest.fixture(scope="module")
def second_library(new_database):
    with scripted_server(new_database(), max_upload_mb=1) as mulu:
        yield mulu


@pytest.fixture
def target(second_library):
    second_library.sql("DELETE FROM documents")
    second_library.endpoint.requests.clear()
    return second_library


@pytest.fixture(scope="module")
def archive(source):
    return source.http.get("/export").content


def send(mulu, archive, **params):
    return mulu.http.post("/import", content=archive, params=params)


def members(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def altered(archive, name, change):
    """``change`` is a member's new bytes, None to drop it, or fields to set in its JSON."""
    files = members(archive)
    if isinstance(change, dict):
        change = json.dumps(json.loads(files[name]) | change).encode()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as rewritten:
        for member, data in (files | {name: change}).items():
            if data is not None:
                rewritten.writestr(member, data)
    return buffer.getvalue()


def test_a_library_arrives_with_its_ids_trees_corrections_and_summaries(source, target, archive):
    response = send(target, archive)
    ids = [source.handbook, source.sheet]
    assert response.status_code == 202
    assert response.json() == {"imported": ids, "skipped": [], "failed": []}
    for id in ids:
        here, there = target.settled(id), source.get(f"/documents/{id}")
        assert {name: here[name] for name in CARRIED} == {name: there[name] for name in CARRIED}
        assert target.nodes(id) == source.nodes(id)
        for part in ("file", "content", "outline", "chunks"):
            route = f"/documents/{id}/{part}"
            assert target.http.get(route).content == source.http.get(route).content
    assert target.endpoint.bodies("completions") == []
    assert "decades" in found(target, "guarantee lasts", strategy="vector")[0]
    assert members(target.http.get("/export").content) == members(archive)
    assert send(target, archive).json() == {"imported": [], "skipped": ids, "failed": []}


def test_a_copy_in_another_collection_gets_ids_of_its_own(source, target):
    archive = source.http.get("/export", params={"document_id": source.handbook}).content
    (first,) = send(target, archive).json()["imported"]
    (copy,) = send(target, archive, collection="copies").json()["imported"]
    assert [target.settled(id)["collection"] for id in (first, copy)] == ["设备", "copies"]
    for one, other in zip(target.nodes(first), target.nodes(copy), strict=True):
        assert one["id"] != other["id"] and one["summary"] == other["summary"]


def test_an_export_holds_what_was_asked_for_and_refuses_what_is_not_there(source):
    files = members(source.http.get("/export", params={"collection": "设备"}).content)
    manifest = json.loads(files["manifest.json"])
    assert (manifest["format"], manifest["version"]) == ("mulu-archive", 2)  # it has a history
    plain = members(source.http.get("/export", params={"document_id": source.sheet}).content)
    assert json.loads(plain["manifest.json"])["version"] == 1
    assert manifest["documents"] == [{"id": source.handbook, "filename": "handbook.md"}]
    sections = json.loads(files[f"documents/{source.handbook}/document.json"])["sections"]
    assert [s["parent_id"] for s in sections] == [
        node["parent_id"] for node in source.nodes(source.handbook)
    ]
    for params in ({"collection": "nowhere"}, {"document_id": str(uuid4())}):
        assert source.http.get("/export", params=params).status_code == 404


@pytest.mark.parametrize(
    ("change", "code", "cause"),
    [
        ({"version": 7, "documents": "new"}, "archive_too_new", "mulu-archive version 7"),
        ({"format": "other-tool"}, "bad_archive", "other-tool"),
        ({"version": 1e999}, "bad_archive", "manifest.json is malformed: version"),
        ({"documents": [3]}, "bad_archive", "manifest.json is malformed: documents"),
        (b"{", "bad_archive", "manifest.json is malformed"),
        (None, "bad_archive", "no manifest.json"),
    ],
)
def test_a_newer_or_foreign_archive_is_refused_by_name(target, archive, change, code, cause):
    response = send(target, altered(archive, "manifest.json", change))
    assert (response.status_code, response.json()["code"]) == (422, code)
    assert cause in response.json()["detail"]
    assert target.get("/documents")["items"] == []


def test_a_cut_off_archive_is_refused(target, archive):
    for data in (archive[: len(archive) // 2], b""):
        assert "cut off" in send(target, data).json()["detail"]


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("original", None, "has no documents/"),
        ("original", b"other text", "not the file that was exported"),
        pytest.param("original", b"x" * (2 << 20), "over the limit of 1 MB", id="too large"),
        ("document.json", {"version": 0}, "malformed: version"),
        ("document.json", {"metadata": {"a": "\x00"}}, "NUL"),
        ("document.json", {"metadata": {"a": 1e999}}, "Infinity"),
        ("document.json", {"metadata": {"a": "\ud800"}}, "surrogate"),
        ("document.json", {"metadata": {"a": json.loads("[" * 254 + "]" * 254)}}, "254 levels"),
        ("document.json", {"collection": ""}, "collection's name"),
        ("document.json", {"settings": {"chunks": {"size": 1}}}, "chunk_size"),
    ],
)
def test_a_damaged_document_is_named_and_the_rest_are_imported(
    source, target, archive, member, change, cause
):
    report = send(target, altered(archive, f"documents/{source.handbook}/{member}", change)).json()
    (failed,) = report["failed"]
    assert (report["imported"], failed["filename"]) == ([source.sheet], "handbook.md")
    assert cause in failed["error"]


def test_a_flipped_byte_is_caught(source, target, archive):
    stored = altered(archive, "manifest.json", {})  # and so no longer compressed
    (failed,) = send(target, stored.replace(b"Rinse them", b"Rinse that")).json()["failed"]
    assert "is damaged" in failed["error"]


def test_the_serving_version_is_exported_while_another_is_on_its_way(
    start, new_database, target, tmp_path, readers_in_threads
):
    first = start(database_url=(url := new_database()))
    document_id = first.upload("handbook.md", HANDBOOK, metadata={"edition": 1})["id"]
    first.stop()
    mulu = start(database_url=url, worker=False)
    mulu.ok(correct(mulu, document_id, "rename", "Warranty", title="Guarantee", wait="none"))
    mulu.upload("new.md", " \n ", to=document_id, wait="none", metadata={"edition": 2})

    result = Terminal(mulu.url).run("export", tmp_path / "a.zip")
    assert "new.md: a new version is still being read" in result.stderr
    send(target, (tmp_path / "a.zip").read_bytes())
    document = target.settled(document_id)
    assert (document["status"], document["metadata"]) == ("ready", {"edition": 1})
    assert target.text(document_id) == HANDBOOK
    assert "Guarantee" in [node["title"] for node in target.nodes(document_id)]


@pytest.mark.parametrize("collection", ["", "copies"])
def test_documents_of_the_same_name_and_bytes_all_arrive_once(start, target, collection):
    mulu, teams = start(worker=False), [{"team": "a"}, {"team": "b"}, {"team": "b"}, {}]
    for n, metadata in enumerate(teams):
        added = mulu.upload("a.md", HANDBOOK, collection=f"c{n}", metadata=metadata, wait="none")
        mulu.http.patch(f"/documents/{added['id']}", json={"collection": "c0"})
    archive, params = (
        mulu.http.get("/export").content,
        {"collection": collection} if collection else {},
    )
    if collection:
        send(target, archive)  # so that the ids are taken
    ids = send(target, archive, **params).json()["imported"]
    assert [target.settled(id)["metadata"] for id in ids] == teams
    assert send(target, archive, **params).json() == {"imported": [], "skipped": ids, "failed": []}


@pytest.mark.parametrize("lacks", ["nothing", "metadata", "a correction", "settings"])
def test_a_document_is_skipped_only_for_a_copy_that_lacks_nothing(source, target, lacks):
    metadata = {} if lacks == "metadata" else {"year": 2025, "more": 1}
    fields = {"metadata": metadata, "chunk_size": 200 if lacks == "settings" else 300}
    copy = target.upload("handbook.md", HANDBOOK, collection="设备", **fields)["id"]
    target.upload("handbook.md", REVISED, to=copy)
    if lacks != "a correction":
        target.ok(correct(target, copy, "rename", "Warranty", title="Guarantee"))
    archive = source.http.get("/export", params={"document_id": source.handbook}).content
    report = send(target, archive).json()
    wanted = ([], [copy]) if lacks == "nothing" else ([source.handbook], [])
    assert (report["imported"], report["skipped"]) == wanted
    assert "a/handbook.md" in [d["source_path"] for d in target.get("/documents")["items"]]


def test_with_nothing_serving_yet_the_first_upload_is_exported(start):
    mulu = start(worker=False)
    document_id = mulu.upload("handbook.md", HANDBOOK, wait="none")["id"]
    mulu.upload("new.md", " ", to=document_id, wait="none")
    files = members(mulu.http.get("/export").content)
    assert files[f"documents/{document_id}/original"] == HANDBOOK.encode()
    (left_out,) = json.loads(files["manifest.json"])["pending_updates"]
    assert left_out == {"id": document_id, "filename": "new.md"}
