"""A file with many pictures is searchable before OCR has read them."""

import threading
from base64 import b64encode
from types import SimpleNamespace

import pytest

from app.formats import ocr
from tests.formats.samples.containers import picture
from tests.support.revising import found
from tests.support.server import eventually

pytestmark = pytest.mark.skipif(not ocr.available(), reason="needs the ocr extra")

LABELS = ["Gasket", "Impeller", "Bearing", "Rotor"]


def manual(labels, text="<h1>Pumps</h1><p>Pumps move the coolant.</p>"):
    sources = (b64encode(picture(label)).decode() for label in labels)
    return text + "".join(f"<p><img src='data:image/png;base64,{data}'></p>" for data in sources)


@pytest.fixture
def engine(monkeypatch, readers_in_threads):
    """The real engine, which counts its pictures and waits while ``free`` is cleared."""
    read, watched = ocr.read_image, SimpleNamespace(calls=0, free=threading.Event())

    def read_image(data):
        watched.calls += 1
        watched.free.wait()
        return read(data)

    monkeypatch.setattr(ocr, "read_image", read_image)
    watched.free.set()
    yield watched
    watched.free.set()


def test_the_text_comes_first_and_an_update_reads_only_new_pictures(start, engine):
    mulu = start()
    engine.free.clear()
    document = mulu.upload("pumps.html", manual(LABELS), wait="searchable")
    assert [warning["code"] for warning in document["warnings"]] == ["pictures_pending"]
    eventually(lambda: engine.calls)
    assert found(mulu, "coolant") and not found(mulu, "impeller")

    engine.free.set()
    document = mulu.settled(document["id"])
    assert (document["status"], document["version"]) == ("ready", 1)
    assert (document["warnings"], document["changes"], engine.calls) == ([], None, 4)
    assert all(found(mulu, label) for label in LABELS)
    assert mulu.get(f"/documents/{document['id']}/coverage")["skipped"] == []

    mulu.upload("pumps.html", manual([*LABELS, "Flange"]), to=document["id"], wait="searchable")
    assert found(mulu, "flange") and found(mulu, "impeller") and engine.calls == 5


def test_cancelled_pictures_are_read_on_a_retry(start, engine):
    mulu = start()
    engine.free.clear()
    document_id = mulu.upload("pumps.html", manual(LABELS), wait="searchable")["id"]
    eventually(lambda: engine.calls)
    assert mulu.post(f"/documents/{document_id}/cancel")["status"] == "partial"
    engine.free.set()
    assert mulu.post(f"/documents/{document_id}/retry?wait=ready")["warnings"] == []
    assert all(found(mulu, label) for label in LABELS)


def test_a_file_of_nothing_but_pictures_waits_for_them(start, engine):
    mulu = start()
    assert mulu.upload("parts.html", manual(LABELS, ""), wait="searchable")["warnings"] == []
    assert all(found(mulu, label) for label in LABELS)
