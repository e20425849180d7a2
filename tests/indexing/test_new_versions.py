"""PUT /documents/{id}/file, alone and racing other work."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from tests.support.endpoint import Refusal
from tests.support.processes import Process
from tests.support.revising import (
    HANDBOOK,
    REVISED,
    by_title,
    correct,
    embedded,
    found,
    holding,
    scripted_server,
)
from tests.support.server import eventually

BLANK = " \n "  # passes the upload's checks, and fails in the reader
OLD, NEW = "The warranty lasts two years.", "The warranty lasts three decades."


@pytest.fixture(scope="module")
def server(new_database):
    with scripted_server(new_database()) as running:
        yield running


@pytest.fixture
def mulu(server):
    server.collection = uuid4().hex
    return server


@pytest.fixture
def handbook(mulu):
    document_id = mulu.upload("handbook.md", HANDBOOK, metadata={"edition": 1})["id"]
    mulu.endpoint.requests.clear()
    return document_id


@pytest.fixture
def background():
    with ThreadPoolExecutor(4) as pool:
        yield pool.submit


def rows_of(mulu, document_id):
    """How many revisions, files and chunk vectors are kept."""
    (row,) = mulu.sql(
        """SELECT (SELECT count(*) FROM revisions WHERE document_id = d.id),
                  (SELECT count(*) FROM original_files WHERE document_id = d.id),
                  (SELECT count(*) FROM chunk_embeddings WHERE doc_key = d.doc_key)
           FROM documents d WHERE id = $1""",
        document_id,
    )
    return tuple(row)


def test_only_changed_text_is_embedded_and_summarised_again(mulu, handbook):
    before = by_title(mulu, handbook)
    response = mulu.send("handbook.md", REVISED, to=handbook, wait="ready")
    document, after = response.json(), by_title(mulu, handbook)

    assert (response.status_code, document["id"], document["version"]) == (200, handbook, 2)
    assert document["changes"] == {
        "added": [],
        "removed": [],
        "changed": ["Pumps > Warranty"],
        "moved": [],
        "embedded": 1,
        "reused": 4,
    }
    assert [node["id"] for node in after.values()] == [node["id"] for node in before.values()]
    rewritten = [title for title in after if after[title]["summary"] != before[title]["summary"]]
    assert rewritten == ["handbook.md", "Pumps", "Warranty"]
    assert len(mulu.endpoint.bodies("completions")) == 3
    texts = sorted(text.split("\n")[-1] for text in embedded(mulu.endpoint))
    assert texts == sorted([NEW, *(after[title]["summary"] for title in rewritten)])
    assert rows_of(mulu, handbook) == (1, 2, 5)
    assert mulu.http.get(f"/documents/{handbook}/file").text == REVISED


def test_the_reply_lists_sections_added_and_removed(mulu, handbook):
    text = HANDBOOK.replace("## Inspection\n\nCheck the seals weekly.", "") + "\n# 附录\n\n扭矩表。"
    changes = mulu.upload("handbook.md", text, to=handbook)["changes"]
    assert (changes["added"], changes["removed"], changes["changed"]) == (
        ["附录"],
        ["Pumps > Inspection"],
        [],
    )
    assert found(mulu, "seals", strategy="bm25") == []
    assert found(mulu, "扭矩", strategy="bm25") == ["扭矩表。"]


def test_the_live_file_sent_again_changes_nothing(mulu, handbook):
    mulu.upload("handbook.md", REVISED, to=handbook)
    mulu.endpoint.requests.clear()
    again = mulu.upload("handbook.md", REVISED, to=handbook, metadata={"edition": 2})
    assert (again["version"], again["metadata"]) == (2, {"edition": 2})
    assert (again["changes"]["changed"], again["changes"]["reused"]) == ([], 5)
    assert mulu.endpoint.requests == []


def test_a_new_version_may_come_under_another_name_and_format(mulu, handbook):
    pumps = by_title(mulu, handbook)["Pumps"]["id"]
    page = "<html><body><h1>Pumps</h1><p>Pumps move the coolant.</p></body></html>"
    document = mulu.upload("handbook.html", page, to=handbook)
    assert (document["filename"], document["format"]) == ("handbook.html", "html")
    assert (document["changes"]["reused"], by_title(mulu, handbook)["Pumps"]["id"]) == (1, pumps)


def test_the_old_version_serves_until_the_new_one_has_its_vectors(mulu, handbook):
    with holding(mulu.endpoint, "decades") as arrival:
        accepted = mulu.send("handbook.md", REVISED, to=handbook, wait="none")
        arrival()
        document = mulu.get(f"/documents/{handbook}")
        assert accepted.status_code == 202
        assert (document["status"], document["searchable"]) == ("indexing", True)
        assert (document["version"], mulu.text(handbook)) == (1, HANDBOOK)
        assert found(mulu, "warranty lasts", strategy="vector", top_k=1) == [OLD]
        refused = correct(mulu, handbook, "promote", "Warranty")
        assert (refused.status_code, refused.json()["code"]) == (409, "update_in_progress")
        # Uploading the old file again is no way to call the update off.
        assert mulu.send("handbook.md", HANDBOOK, wait="none").json()["id"] == handbook
    assert mulu.settled(handbook)["version"] == 2
    assert found(mulu, "warranty lasts", strategy="vector", top_k=1) == [NEW]


def test_searches_during_updates_see_one_whole_version(mulu, background):
    def edition(word, padding):
        parts = (f"# Part {n}\n\nGasket {n} is {word}.\n\n" for n in range(6))
        return f"# Preface\n\n{'Filler. ' * padding}\n\n" + "".join(parts)

    words = ["amber", "blue", "crimson", "dun"]
    document_id = mulu.upload("a.md", edition(words[0], 1))["id"]

    def update():
        for n, word in enumerate(words[1:], 1):
            mulu.upload("a.md", edition(word, 70 * n), to=document_id, wait="searchable")

    def search(strategy):
        seen = []
        while not seen or not updating.done():
            hits = found(mulu, "gasket", strategy=strategy, top_k=30, expand="section")
            seen.append([hit.split()[-1] for hit in hits if hit.startswith("Gasket")])
        return seen

    updating = background(update)
    searches = [background(search, strategy) for strategy in ("hybrid", "vector", "bm25")]
    updating.result()
    for seen in searches:
        assert all(hits == [hits[0]] * 6 if hits else False for hits in seen.result())


def test_a_failed_update_leaves_the_old_version_serving(mulu, handbook):
    before = mulu.nodes(handbook)
    response = mulu.send("other.md", BLANK, to=handbook, chunk_size=50, metadata={"edition": 2})
    assert (response.status_code, response.json()["code"]) == (422, "empty_file")

    document = mulu.get(f"/documents/{handbook}")
    assert (document["status"], document["searchable"], document["version"]) == ("failed", True, 1)
    assert (document["filename"], document["metadata"]) == ("handbook.md", {"edition": 1})
    assert mulu.nodes(handbook) == before
    assert found(mulu, "warranty lasts", strategy="vector", top_k=1) == [OLD]
    assert mulu.http.get(f"/documents/{handbook}/file").text == HANDBOOK
    assert mulu.http.delete(f"/documents/{handbook}/outline").status_code == 200

    mended = mulu.upload("handbook.md", REVISED, to=handbook, metadata={"edition": 3})
    assert (mended["status"], mended["version"], mended["error"]) == ("ready", 2, None)
    assert (mended["settings"]["chunks"]["size"], mended["metadata"]) == (400, {"edition": 3})


def test_a_file_refused_at_the_door_leaves_the_document_as_it_was(mulu, handbook):
    before = mulu.get(f"/documents/{handbook}")
    assert mulu.send("a.xyz", bytes(range(256)), to=handbook).status_code == 415
    assert mulu.send("a.md", "text", to=uuid4()).status_code == 404
    assert mulu.get(f"/documents/{handbook}") == before


def test_an_update_goes_ahead_without_the_embedder_and_gets_its_vectors_later(
    mulu, handbook, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(mulu.endpoint, "embeddings", lambda body: Refusal(401))
        assert mulu.upload("handbook.md", REVISED, to=handbook, wait="searchable")["version"] == 2
        assert found(mulu, "decades", top_k=1) == [NEW]
    eventually(lambda: mulu.get(f"/documents/{handbook}")["status"] == "ready")
    assert rows_of(mulu, handbook) == (1, 2, 5)


def test_of_two_updates_at_once_the_later_wins_and_the_other_is_told(mulu, handbook, background):
    later = HANDBOOK.replace("two years", "one month")
    with holding(mulu.endpoint, "decades") as arrival:
        first = background(mulu.send, "handbook.md", REVISED, to=handbook)
        arrival()
        second = mulu.upload("handbook.md", later, to=handbook)
    overtaken = first.result()
    assert (overtaken.status_code, overtaken.json()["sha256"]) == (200, second["sha256"])
    assert [warning["code"] for warning in overtaken.json()["warnings"]] == ["superseded"]
    assert (second["version"], second["warnings"], mulu.text(handbook)) == (3, [], later)
    assert mulu.http.get(f"/documents/{handbook}/content?version=2").text == REVISED


def test_an_update_overtaken_by_one_that_fails_goes_ahead(mulu, handbook, background):
    with holding(mulu.endpoint, "decades") as arrival:
        first = background(mulu.send, "handbook.md", REVISED, to=handbook)
        arrival()
        second = background(mulu.send, "handbook.md", BLANK, to=handbook)
        eventually(
            lambda: mulu.sql(
                "SELECT FROM revisions WHERE document_id = $1 AND failure IS NOT NULL", handbook
            )
        )
    assert (second.result().status_code, second.result().json()["code"]) == (422, "empty_file")
    assert (first.result().status_code, first.result().json()["version"]) == (200, 2)
    assert [warning["code"] for warning in first.result().json()["warnings"]] == ["superseded"]
    assert mulu.text(handbook) == REVISED


def test_an_update_overtaken_by_one_that_is_cancelled_is_not_reported_as_done(
    mulu, handbook, background
):
    with holding(mulu.endpoint, "decades") as arrival:
        first = background(mulu.send, "handbook.md", REVISED, to=handbook)
        arrival()
        mulu.upload("handbook.md", REVISED + "More decades.", to=handbook, wait="none")
        mulu.post(f"/documents/{handbook}/cancel")
    assert (first.result().status_code, first.result().json()["code"]) == (409, "superseded")
    assert mulu.text(handbook) == HANDBOOK


def test_a_burst_of_updates_ends_on_exactly_one_of_them(mulu, handbook, background):
    texts = [HANDBOOK.replace("two", str(n)) for n in range(4)]
    replies = [background(mulu.send, "handbook.md", text, to=handbook) for text in texts]
    assert {reply.result().status_code for reply in replies} <= {200, 202}
    assert mulu.settled(handbook)["status"] == "ready"
    assert mulu.text(handbook) == mulu.http.get(f"/documents/{handbook}/file").text in texts
    assert rows_of(mulu, handbook) == (1, 5, 5)


def test_a_delete_during_an_update_wins_and_nothing_comes_back(mulu, handbook, background):
    ((key,),) = mulu.sql("SELECT doc_key FROM documents WHERE id = $1", handbook)
    with holding(mulu.endpoint, "decades") as arrival:
        update = background(mulu.send, "handbook.md", REVISED, to=handbook)
        arrival()
        assert mulu.http.delete(f"/documents/{handbook}").status_code == 204
        assert update.result().status_code == 404
    mulu.upload("later.md", "The worker goes on.")
    for table in (
        "documents",
        "doc_nodes",
        "document_chunks",
        "chunk_postings",
        "chunk_embeddings",
    ):
        assert mulu.sql(f"SELECT FROM {table} WHERE doc_key = $1", key) == []


def test_an_update_outlives_its_workers_death(start, new_database, endpoint, tmp_path):
    settings = {"embedding_model": "words", "embedding_base_url": endpoint.url, "job_lease": 1.5}
    settings["database_url"] = new_database()
    mulu, worker = start(worker=False, **settings), Process(tmp_path, "worker", **settings)
    with holding(endpoint, "decades") as arrival:
        try:
            document_id = mulu.upload("handbook.md", HANDBOOK)["id"]
            mulu.upload("handbook.md", REVISED, to=document_id, wait="none")
            arrival()
        finally:
            worker.kill()
    assert found(mulu, "warranty lasts", top_k=1) == [OLD]

    start(**settings)
    document = mulu.settled(document_id)
    assert (document["status"], document["version"]) == ("ready", 2)
    assert (found(mulu, "warranty lasts", top_k=1), rows_of(mulu, document_id)) == (
        [NEW],
        (1, 2, 5),
    )


def test_a_stored_citation_keeps_its_quote_and_is_marked_once_its_source_changes(
    mulu, handbook, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(mulu.endpoint, "chat", lambda body: f"{OLD} [1]")
        conversation = mulu.ask("How long does the warranty last?", top_k=1)["conversation_id"]

    def cited():
        (citation,) = mulu.get(f"/conversations/{conversation}")["turns"][0]["citations"]
        assert citation["quote"] == OLD
        return citation

    mulu.upload("handbook.md", "A new preface.\n\n" + HANDBOOK, to=handbook)
    moved = cited()
    assert moved["source_state"] == "unchanged"
    assert mulu.text(handbook)[moved["quote_start"] : moved["quote_end"]] == OLD
    mulu.upload("handbook.md", REVISED, to=handbook)
    assert cited()["source_state"] == "changed"
    mulu.http.delete(f"/documents/{handbook}")
    assert cited()["source_state"] == "deleted"


def test_metadata_and_collection_change_without_indexing(mulu, handbook):
    tree = mulu.get(f"/documents/{handbook}/tree")
    patch = {"collection": uuid4().hex, "metadata": {"team": "pumps"}}
    document = mulu.ok(mulu.http.patch(f"/documents/{handbook}", json=patch))
    assert (document["status"], document["metadata"]) == ("ready", {"team": "pumps"})
    assert (mulu.get(f"/documents/{handbook}/tree"), mulu.endpoint.requests) == (tree, [])
    assert found(mulu, "warranty") == []
    there = {"collection": patch["collection"], "top_k": 1}
    assert found(mulu, "warranty", filter={"team": "pumps"}, **there) == [OLD]
    assert found(mulu, "warranty", filter={"edition": 1}, **there) == []
