import pytest

from tests.formats.samples import sheets
from tests.support.server import eventually

GUIDE = (
    "Read this first.\n\n# 安装\n\n先接通电源。\n\n### 网络\n\n插上网线。\n\n"
    "# 使用\n\n## 网络\n\n打开浏览器。\n"
)


def problem(response, status, code):
    assert response.headers["content-type"] == "application/problem+json"
    assert (response.status_code, response.json()["code"]) == (status, code), response.text
    return response.json()["detail"]


def test_an_upload_becomes_a_tree_with_exact_ranges(mulu):
    response = mulu.send("指南.md", GUIDE)
    assert response.status_code == 201
    document = response.json()
    assert document["searchable"] and document["version"] == 1

    text, nodes = mulu.text(document["id"]), mulu.nodes(document["id"])
    assert [(n["title"], n["node_level"], n["node_index"]) for n in nodes] == [
        ("指南.md", 0, 0),
        ("安装", 1, 0),
        ("网络", 2, 0),
        ("使用", 1, 1),
        ("网络", 2, 0),
    ]
    assert (
        text[nodes[1]["char_start"] : nodes[1]["char_end"]]
        == "# 安装\n\n先接通电源。\n\n### 网络\n\n插上网线。"
    )
    assert all(n["summary"] and n["keywords"] and n["content_preview"] for n in nodes)
    chunks = mulu.chunks(document["id"])
    assert [c["node_path"] for c in chunks] == ["指南.md", "安装", "安装 > 网络", "使用 > 网络"]
    assert all(c["content"] == text[c["char_start"] : c["char_end"]] for c in chunks)
    section = mulu.get(f"/documents/{document['id']}/nodes/{nodes[3]['id']}")
    assert section["content"] == "# 使用\n\n## 网络\n\n打开浏览器。"


def test_every_node_and_chunk_of_a_ready_document_has_a_vector(mulu, shared_server):
    document = mulu.upload("guide.md", GUIDE)
    ((nodes, chunks),) = shared_server.sql(
        """SELECT (SELECT count(*) FROM node_embeddings WHERE doc_key = d.doc_key),
                  (SELECT count(DISTINCT chunk_id) FROM chunk_embeddings WHERE doc_key = d.doc_key)
           FROM documents d WHERE id = $1""",
        document["id"],
    )
    assert (document["status"], nodes, chunks) == ("ready", 5, 4)


def test_offsets_count_code_points(mulu):
    document = mulu.upload("a.md", "😀𠮷 first\n\n# B\n\n😀 second")
    text = mulu.text(document["id"])
    assert [text[c["char_start"] : c["char_end"]] for c in mulu.chunks(document["id"])] == [
        "😀𠮷 first",
        "😀 second",
    ]
    section = mulu.get(f"/documents/{document['id']}/nodes/{mulu.nodes(document['id'])[1]['id']}")
    assert section["content"] == "# B\n\n😀 second"


def test_the_same_file_is_stored_once_and_other_bytes_never_overwrite(mulu):
    first = mulu.upload("a.md", "one")
    again = mulu.send("a.md", "one")
    other = mulu.send("a.md", "two")
    assert (again.status_code, again.json()["id"]) == (200, first["id"])
    assert other.status_code == 201 and other.json()["id"] != first["id"]
    assert mulu.text(first["id"]) == "one\n"


def test_other_chunk_settings_reindex_the_same_file(mulu):
    text = "A sentence of some thirty letters. " * 40
    first = mulu.upload("a.txt", text)
    again = mulu.upload("a.txt", text, chunkSize=100)
    assert again["id"] == first["id"] and again["version"] == 1
    assert again["total_chunks"] > 3 * first["total_chunks"]


def test_front_matter_is_metadata_and_the_uploaders_wins(mulu):
    document = mulu.upload(
        "a.md", "---\nyear: 2020\nteam: a\n---\n# T\n\nx", metadata={"team": "b"}
    )
    assert document["metadata"] == {"year": 2020, "team": "b"}
    assert [node["title"] for node in mulu.nodes(document["id"])] == ["a.md", "T"]


def test_some_keys_of_the_metadata_change_and_the_others_stay_exactly(mulu):
    given = {"serial": 2**70 + 1, "draft": True, "year": 2025}
    path = f"/documents/{mulu.upload('a.md', 'Text.', metadata=given)['id']}"
    edit = {"set_metadata": {"year": 2026, "owner": None}, "remove_metadata": ["draft", "absent"]}
    expected = {"serial": 2**70 + 1, "year": 2026, "owner": None}
    assert mulu.ok(mulu.http.patch(path, json=edit))["user_metadata"] == expected

    too_much = mulu.http.patch(path, json={"set_metadata": {"notes": "x" * 15_970}})
    assert too_much.json()["detail"].startswith("A document's metadata must be at most 16000")
    assert mulu.get(path)["user_metadata"] == expected


def test_documents_are_listed_by_whole_names_and_by_a_part_of_their_paths(mulu):
    renamed = mulu.upload("leave.md", "Twenty days.", source_path="HR/leave.md")
    mulu.ok(mulu.http.patch(f"/documents/{renamed['id']}", json={"filename": "holidays.md"}))
    mulu.upload("sick leave.md", "Ten days.")
    mulu.upload("chrome.md", "Polish it.")

    def names(**query):
        listed = mulu.get("/documents", collection=mulu.collection, **query)
        return [document["filename"] for document in listed["items"]]

    assert names(filename=["leave.md", "chrome.md"]) == ["chrome.md", "holidays.md"]
    assert names(filename="holidays.md") == ["holidays.md"]
    assert names(name_or_path="hr") == ["chrome.md", "holidays.md"]
    assert names(name="hr") == ["chrome.md"]


def test_nul_is_dropped_and_offsets_fit_the_cleaned_text(mulu):
    document = mulu.upload("a.txt", "保修\x00三年", metadata={"k\x00": "v\x00"})
    (hit,) = mulu.search("保修\x00")["results"]
    assert (
        hit["content"]
        == mulu.text(document["id"])[hit["char_start"] : hit["char_end"]]
        == "保修三年"
    )
    assert document["metadata"] == {"k": "v"}


def test_the_original_comes_back_byte_for_byte_under_its_name(mulu):
    data = "保修三年，全国联保。\r\n".encode("gbk")
    document = mulu.upload("保修;卡.txt", data)
    response = mulu.http.get(f"/documents/{document['id']}/file")
    assert response.content == data
    assert response.headers["content-disposition"].endswith("%E4%BF%9D%E4%BF%AE%3B%E5%8D%A1.txt")


def test_the_encoding_field_reads_a_file_that_detection_refuses(mulu):
    data = "BM25 是一种排序函数。".encode("gbk")
    assert "`encoding`" in problem(mulu.send("排序.txt", data), 422, "binary_file")
    document = mulu.upload("排序.txt", data, encoding="gbk")
    assert mulu.text(document["id"]) == "BM25 是一种排序函数。\n"


def test_lists_are_paged_without_gaps(mulu):
    ids = [mulu.upload(f"{n}.md", f"text {n}", wait="none")["id"] for n in range(5)]
    seen, cursor = [], ""
    while cursor is not None:
        page = mulu.get("/documents", collection=mulu.collection, limit=2, cursor=cursor)
        seen += [document["id"] for document in page["items"]]
        cursor = page["next_cursor"]
    assert seen == ids[::-1]


def test_deleting_leaves_no_row_behind(start, endpoint):
    mulu = start(embedding_model="m", embedding_base_url=endpoint.url)
    document = mulu.upload("a.md", GUIDE)
    assert mulu.http.delete(f"/documents/{document['id']}").status_code == 204
    problem(mulu.http.get(f"/documents/{document['id']}"), 404, "document_not_found")
    tables = mulu.sql(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^pgq'"
    )
    filled = {name for (name,) in tables if mulu.sql(f"SELECT FROM {name} LIMIT 1") != []}
    assert filled == {"alembic_version", "collections", "embedding_models"}


@pytest.mark.parametrize(
    ("name", "content", "fields", "status", "cause"),
    [
        ("a.md", b"", {}, 422, "empty"),
        ("a.md", b" \n\n ", {}, 422, "no text"),
        ("a.txt", bytes(range(256)) * 8, {}, 422, "binary"),
        ("a.xyz", bytes(range(256)), {}, 415, ".xyz"),
        ("a.md", b"x", {"metadata": "[1]"}, 422, "metadata"),
        ("a.md", b"x", {"metadata": "{oops"}, 422, "metadata"),
        ("a.md", b"x", {"colour": "red"}, 422, "colour"),
        ("a.md", b"x", {"chunk_size": 100, "chunk_overlap": 100}, 422, "chunk_overlap"),
    ],
)
def test_a_bad_upload_names_its_cause_and_stores_nothing(
    mulu, name, content, fields, status, cause
):
    response = mulu.send(name, content, **fields)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert mulu.get("/documents", collection=mulu.collection)["items"] == []


def test_a_file_that_fails_unattended_keeps_its_reason_and_can_be_sent_again(mulu):
    accepted = mulu.send("a.md", " \n ", wait="none")
    assert accepted.status_code == 202
    document = mulu.settled(accepted.json()["id"])
    assert (document["status"], document["searchable"], document["error_code"]) == (
        "failed",
        False,
        "empty_file",
    )
    problem(mulu.http.get(f"/documents/{document['id']}/tree"), 409, "not_indexed")
    assert mulu.send("a.md", " \n ", wait="none").json()["id"] == document["id"]
    eventually(lambda: mulu.settled(document["id"])["updated_at"] > document["updated_at"])


def test_an_upload_over_the_limit_is_refused(start):
    mulu = start(max_upload_mb=1, worker=False)
    for size in ((1 << 20) + 1, 3 << 20):
        assert "1 MB" in problem(mulu.send("a.txt", b"x" * size), 413, "file_too_large")
    assert mulu.get("/documents")["items"] == []


@pytest.mark.parametrize(
    ("method", "path", "options", "cause"),
    [
        ("GET", "/documents/nonsense", {}, "document_id"),
        ("GET", "/documents?limit=5000", {}, "limit"),
        ("GET", "/documents?cursor=x", {}, "cursor"),
        ("GET", "/documents?cursor=12", {}, "cursor"),
        ("POST", "/documents/upload", {"data": {"file": "text"}}, "multipart"),
        (
            "POST",
            "/documents/upload",
            {"content": b"x", "headers": {"content-type": "multipart/form-data; boundary=b"}},
            "malformed",
        ),
        (
            "POST",
            "/search",
            {"content": b"{", "headers": {"content-type": "application/json"}},
            "JSON",
        ),
        ("POST", "/search", {"data": {"query": "x"}}, "Content-Type"),
        ("POST", "/search", {"json": {"query": "x", "topk": 3}}, "topk is not a known field"),
        ("POST", "/search", {"json": {"query": "  "}}, "blank"),
        ("POST", "/search", {"json": {"query": "x", "filter": {"a": {"near": 1}}}}, "filter"),
        ("POST", "/chat/ask", {"json": {"question": "x", "documentIds": ["1"]}}, "documentIds"),
    ],
)
def test_a_malformed_request_is_a_422_that_names_the_fault(mulu, method, path, options, cause):
    assert cause in problem(mulu.http.request(method, path, **options), 422, "invalid_input")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.md", '---\ntitle: "a\\0b\\ud800"\n---\nText'),
        ("a.xlsx", sheets.xlsx({"a_x0000_b_xD800_": [["n"], [1], [2]]})),
    ],
    ids=["front matter", "sheet name"],
)
def test_a_file_that_spells_out_characters_that_cannot_be_stored_is_read(mulu, name, data):
    document = mulu.upload(name, data, max_rows=2, wait="searchable")
    assert document["warnings"] and "ab" in str([document["metadata"], document["warnings"]])


@pytest.mark.parametrize("since", ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00"])
def test_usage_takes_a_time_at_either_end_of_the_calendar(mulu, since):
    assert mulu.get("/usage", since=since)["calls"] == 0


def test_the_deepest_metadata_is_kept_and_exported_and_any_deeper_is_refused(mulu):
    def patch(depth):
        body = '{"metadata": {"a": ' + "[" * (depth - 1) + "1" + "]" * (depth - 1) + "}}"
        json_type = {"Content-Type": "application/json"}
        return mulu.http.patch(f"/documents/{document_id}", content=body, headers=json_type)

    document_id = mulu.upload("a.md", "text", wait="none")["id"]
    assert "254 levels" in problem(patch(255), 422, "invalid_input")
    assert [patch(depth).status_code for depth in (256, 2000, 254)] == [422, 422, 200]
    archive = mulu.http.get("/export", params={"collection": mulu.collection}).content
    assert mulu.http.post("/import", content=archive).json()["skipped"] == [document_id]


@pytest.mark.parametrize(
    ("method", "path", "named"),
    [
        ("GET", "/documents?colection=hr&limit=1&colection=it&x", "colection, x"),
        ("GET", "/documents?collection=hr&name=a&cursor=&limit=5", None),
        ("GET", "/documents?集合=1&a%0D%0Ab,=2", "%E9%9B%86%E5%90%88, a%0D%0Ab%2C"),
        ("GET", "/export?documentId=1&collection=nowhere", "documentId"),
        ("POST", "/documents/upload?collection=hr&wait=none", "collection"),
        ("GET", "/documents?" + "&".join(f"{n}{'x' * 99}" for n in range(99)), "0" + "x" * 39),
    ],
)
def test_a_query_parameter_that_is_ignored_is_named_in_a_header(mulu, method, path, named):
    response = mulu.http.request(method, path)
    header = response.headers.get("Mulu-Ignored-Parameters")
    assert header == named or (header.startswith(f"{named}, 1x") and len(header) < 500)
    assert response.is_success or not path.startswith("/documents?")


def test_documents_of_one_instant_are_not_parted_by_a_page(mulu, shared_server):
    ids = [mulu.upload(f"{n}.md", f"text {n}", wait="none")["id"] for n in range(4)]
    shared_server.sql(
        """UPDATE documents SET created_at = (SELECT created_at FROM documents WHERE id = $1)
           WHERE id = $2""",
        *ids[1:3],
    )
    first = mulu.get("/documents", collection=mulu.collection, limit=2)
    mulu.http.delete(f"/documents/{ids[1]}")
    rest = mulu.get("/documents", collection=mulu.collection, cursor=first["next_cursor"])
    assert sorted(d["id"] for page in (first, rest) for d in page["items"]) == sorted(ids)


def test_a_new_version_may_give_its_document_a_path(mulu):
    document_id = mulu.upload("a.md", "One.")["id"]
    for text, given in (("Two.", {"source_path": "hr/a.md"}), ("Three.", {})):
        assert mulu.upload("a.md", text, to=document_id, **given)["source_path"] == "hr/a.md"
