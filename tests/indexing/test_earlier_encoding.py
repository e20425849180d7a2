"""A file that an earlier release read rightly is not garbled or refused when it is read again."""

import io
import json
import zipfile

import pytest

from app.indexing.earlier_encoding import earlier_encoding

ENGLISH = "The pump is serviced every month, and its filter is changed every year. " * 30
MIXED = f"# Service 保养\n\n{ENGLISH}"


@pytest.mark.parametrize(
    ("name", "text", "saved_as", "kept"),
    [
        ("a.md", MIXED, "gbk", "gb18030"),
        ("a.txt", "BM25 ranks passages.", "utf-8", "utf-8"),
        ("a.md", MIXED, "utf-8", None),
        ("a.md", f"It’s a café. {ENGLISH}", "cp1252", None),
        ("a.pdf", MIXED, "gbk", None),
    ],
    ids=["mostly English", "like a bitmap", "detected", "a code page", "no text format"],
)
def test_an_encoding_is_named_only_where_detection_now_differs(name, text, saved_as, kept):
    assert earlier_encoding(name, text.encode(saved_as), text) == kept


def test_a_reindex_and_an_import_keep_the_encoding(start, readers_in_threads):
    mulu = start()
    document = mulu.upload("a.md", MIXED.encode("gbk"), encoding="gbk")["id"]
    # As the release stored it: read rightly, by an older reader, with no encoding on record.
    mulu.sql("ALTER TABLE revisions DISABLE TRIGGER keep_published")
    mulu.sql("UPDATE revisions SET settings = settings - 'encoding'")
    mulu.sql("""UPDATE revisions SET versions = versions || '{"reader": 3}'""")
    archive = mulu.http.get("/export").content
    assert json.loads(zipfile.ZipFile(io.BytesIO(archive)).read("manifest.json"))["version"] == 1

    assert mulu.post(f"/documents/{document}/reindex?wait=ready")["versions"]["reader"] > 3
    assert mulu.text(document).startswith("# Service 保养")

    mulu.http.delete(f"/documents/{document}")
    assert mulu.http.post("/import", content=archive).json()["imported"] == [document]
    mulu.settled(document)
    assert mulu.text(document).startswith("# Service 保养")
