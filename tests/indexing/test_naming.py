"""A document's name and aliases: what search knows of them, and what they outlive."""

import io
import json
import zipfile
from urllib.parse import unquote
from uuid import uuid4

import pytest

from tests.support.jobs import work_once
from tests.support.revising import HANDBOOK, REVISED, correct, embedded, scripted_server
from tests.support.server import Api
from tests.support.team import refusal
from tests.support.terminal import Terminal

NAMES = {"filename": "zebra.md", "aliases": ["劳动法", "GB/T okapi"]}
pytestmark = pytest.mark.usefixtures("readers_in_threads")


@pytest.fixture(scope="module")
def server(new_database):
    with scripted_server(new_database()) as running:
        yield running


@pytest.fixture
def mulu(server):
    api = Api(server.url, collection=uuid4().hex)
    yield api
    api.http.close()


def patch(mulu, document, wait="ready", **fields):
    return mulu.http.patch(f"/documents/{document['id']}", params={"wait": wait}, json=fields)


def renamed(mulu, content=HANDBOOK, **names):
    return mulu.ok(patch(mulu, mulu.upload("walrus.md", content), **(names or NAMES)))


def names_of(document):
    return {field: document[field] for field in NAMES}


def known_as(mulu, words=("walrus", "zebra", "劳动法", "okapi")):
    return [word for word in words if mulu.search(word, strategy="bm25")["results"]]


def test_search_knows_new_names_when_the_call_returns_and_forgets_the_old(mulu):
    document = mulu.upload("walrus.md", f"A preface.\n\n{HANDBOOK}")
    assert known_as(mulu) == ["walrus"]
    response = mulu.http.patch(f"/documents/{document['id']}", json=NAMES)
    assert response.status_code == 200 and names_of(response.json()) == NAMES
    assert (response.json()["original_filename"], response.json()["version"]) == ("walrus.md", 1)
    assert known_as(mulu) == ["zebra", "劳动法", "okapi"]
    assert {hit["filename"] for hit in mulu.search("preface")["results"]} == {"zebra.md"}
    assert "walrus" not in mulu.http.get(f"/documents/{document['id']}/tree").text
    assert len(mulu.get("/documents", collection=mulu.collection, name="OKAPI")["items"]) == 1

    assert mulu.ok(patch(mulu, document, aliases=[]))["filename"] == "zebra.md"
    assert known_as(mulu) == ["zebra"]


def test_a_rename_embeds_no_chunk_under_a_heading_and_asks_no_chat_model(server, mulu):
    document = mulu.upload("walrus.md", HANDBOOK)
    inputs, chats = len(embedded(server.endpoint)), len(server.endpoint.bodies("chat/completions"))
    after = mulu.ok(patch(mulu, document, **NAMES))
    assert (after["changes"]["embedded"], after["summary"]) == (0, document["summary"])
    assert len(server.endpoint.bodies("chat/completions")) == chats > 0
    assert all(text.startswith("zebra.md") for text in embedded(server.endpoint)[inputs:])


def test_names_outlive_a_version_a_correction_and_a_reindex(mulu):
    id = renamed(mulu)["id"]
    mulu.upload("zebra.md", f"{HANDBOOK}\nEdited after a download.", to=id)
    patch(mulu, {"id": id}, **NAMES)
    assert names_of(mulu.upload("walrus-2.md", REVISED, to=id)) == NAMES
    assert names_of(mulu.ok(correct(mulu, id, "make_body", "Cleaning"))) == NAMES
    again = mulu.http.post(f"/documents/{id}/reindex", params={"force": True, "wait": "ready"})
    assert names_of(mulu.ok(again)) == NAMES and known_as(mulu) == ["zebra", "劳动法", "okapi"]
    assert mulu.upload("walrus.txt", "Plain.", to=id)["filename"] == "zebra.txt"


def test_giving_the_files_own_name_lets_later_versions_name_it_again(mulu):
    document = mulu.ok(patch(mulu, renamed(mulu), filename="walrus.md"))
    assert mulu.upload("seal.md", REVISED, to=document["id"])["filename"] == "seal.md"


@pytest.mark.parametrize(
    ("name", "download"), [("No. 5 zebra", "No. 5 zebra.md"), ("zebra.csv", "zebra.csv.md")]
)
def test_a_name_does_not_change_the_format_and_a_download_is_the_same_file(mulu, name, download):
    id = renamed(mulu, filename=name)["id"]
    mulu.http.post(f"/documents/{id}/reindex", params={"force": True, "wait": "ready"})
    assert len(mulu.nodes(id)) == 6 and known_as(mulu) == ["zebra"]
    file = mulu.http.get(f"/documents/{id}/file")
    assert unquote(file.headers["content-disposition"]).endswith(f"''{download}")
    for sent_as in (download, "walrus.md"):
        again = mulu.upload(sent_as, file.content, metadata={"as": sent_as})
        assert (again["id"], again["filename"], again["metadata"]) == (id, name, {"as": sent_as})


def test_a_sync_neither_copies_a_renamed_document_nor_names_it_back(server, mulu, tmp_path):
    terminal, flags = Terminal(server.url), ("-c", mulu.collection)
    (file := tmp_path / f"{uuid4().hex}.md").write_text(HANDBOOK)
    terminal.json("sync", tmp_path, *flags)
    aliases = ("--alias", "劳动法", "--alias", "GB/T okapi")
    assert names_of(terminal.json("edit", file.name, "--name", "zebra.md", *aliases)) == NAMES
    assert terminal.json("sync", tmp_path, *flags)["skipped"] == [file.name]
    file.write_text(REVISED)
    assert terminal.json("sync", tmp_path, *flags)["updated"] == [file.name]
    (document,) = terminal.json("list", *flags)["items"]
    assert (names_of(document), document["version"]) == (NAMES, 2)
    assert terminal.json("edit", document["id"], "--no-aliases")["aliases"] == []


def test_names_go_through_an_archive_which_is_then_of_version_2(mulu):
    def export():
        data = mulu.http.get("/export", params={"collection": mulu.collection}).content
        return data, json.loads(zipfile.ZipFile(io.BytesIO(data)).read("manifest.json"))["version"]

    def import_(data):
        return mulu.ok(mulu.http.post("/import", content=data))

    document = mulu.upload("walrus.md", HANDBOOK)
    plain, first_version = export()
    patch(mulu, document, **NAMES)
    named, version = export()
    assert (first_version, version) == (1, 2)
    assert import_(named)["skipped"] == import_(plain)["skipped"] == [document["id"]]
    mulu.http.delete(f"/documents/{document['id']}")
    (id,) = import_(named)["imported"]
    assert names_of(mulu.settled(id)) == NAMES and known_as(mulu) == ["zebra", "劳动法", "okapi"]
    assert mulu.upload("walrus.md", HANDBOOK)["id"] == id


def test_a_name_that_another_document_has_is_taken_with_a_warning(mulu):
    other = mulu.upload("zebra.md", "Other text.")
    assert [warning["code"] for warning in renamed(mulu)["warnings"]] == ["name_shared"]
    assert mulu.upload("zebra.md", "Other text.")["id"] == other["id"]


def test_bad_names_are_refused_and_nothing_else_changes(mulu):
    document = mulu.upload("walrus.md", "Text.")
    for bad in (
        *({"filename": name} for name in (" ", "\x00", "a/b.md", "a" * 256)),
        *(
            {"aliases": aliases}
            for aliases in ("劳动法", [""], ["a" * 101], [*map(str, range(21))])
        ),
    ):
        response = patch(mulu, document, metadata={"a": 1}, **bad)
        assert response.status_code == 422 and next(iter(bad)) in response.json()["detail"]
    assert mulu.get(f"/documents/{document['id']}") == document
    assert mulu.ok(patch(mulu, document, aliases=[" a\nb ", "a b"]))["aliases"] == ["a b"]


def test_names_change_when_their_revision_is_published_or_not_at_all(start):
    mulu = start(worker=False)
    document = mulu.upload("walrus.md", HANDBOOK, wait="none")
    assert patch(mulu, document, "none", aliases=["okapi"]).status_code == 202  # not yet read
    assert work_once(mulu, document)["aliases"] == ["okapi"]

    waiting = patch(mulu, document, "none", **NAMES)
    assert (waiting.status_code, waiting.json()["filename"]) == (202, "walrus.md")
    assert mulu.post(f"/documents/{document['id']}/cancel")["filename"] == "walrus.md"
    assert known_as(mulu) == ["walrus", "okapi"]

    patch(mulu, document, "none", **NAMES)
    mulu.upload("walrus.pdf", b"%PDF-1.7 cut off", to=document["id"], wait="none")
    refused = patch(mulu, document, "none", filename="other.md", metadata={"a": 1})
    assert refusal(refused) == (409, "update_in_progress")
    work_once(mulu, document)  # the new version fails, and the names sent before it go ahead
    after = work_once(mulu, document)
    assert (names_of(after), after["status"], after["metadata"]) == (NAMES, "failed", {})
