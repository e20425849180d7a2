from base64 import b64encode

import pytest

from app.errors import OverLimit, UnreadableFile
from app.formats import figures, ocr
from tests.formats.results import read, skipped, text, texts
from tests.formats.samples.containers import picture


def page(*pictures):
    tags = (f"<img src='data:image/png;base64,{b64encode(data).decode()}'>" for data in pictures)
    return f"<h1>Pumps</h1>{''.join(tags)}"


@pytest.fixture
def engine(monkeypatch):
    """Stands in for the OCR engine, and lists what it was given."""
    given = []
    monkeypatch.setattr(ocr, "available", lambda: True)
    monkeypatch.setattr(
        ocr, "read_image", lambda data: given.append(data) or f"# text {len(given)}"
    )
    return given


def test_a_repeated_picture_is_read_once_and_its_text_is_not_markup(engine):
    reading = read("a.html", page(picture(), picture()), ocr=True)
    link = f"![](images/{reading.images[0].id})"
    assert texts(reading)[1:] == [f"{link}\n\\# text 1", link]
    assert (skipped(reading), reading.coverage.counts["ocr_images"]) == ([], 1)


def test_icons_and_damaged_pictures_are_reported_and_not_read(engine):
    reading = read("a.html", page(picture(size=(32, 32)), picture()[:20]), ocr=True)
    assert engine == []
    assert skipped(reading) == [("text in 1 picture", "section Pumps")] * 2


def test_past_the_budget_the_smallest_pictures_are_left_with_a_warning(engine, monkeypatch):
    monkeypatch.setattr(figures, "MAX_PICTURES", 2)
    sizes = [picture(size=(width, 100)) for width in (100, 400, 200, 300)]
    reading = read("a.html", page(*sizes), ocr=True)
    assert engine == [sizes[1], sizes[3]]
    assert skipped(reading) == [("text in 2 pictures", "section Pumps")]
    assert [warning.code for warning in reading.warnings] == ["pictures_not_read"]


def test_without_the_extra_figures_are_reported_and_a_lone_picture_is_refused(monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    assert read("a.html", page(picture()), ocr=True).coverage.skipped[0].reason == ocr.INSTALL_HINT
    with pytest.raises(UnreadableFile, match=r'pip install "\.\[ocr\]"'):
        read("scan.png", picture("Hello"), ocr=True)


def test_ocr_that_is_both_missing_and_off_is_given_both_commands(monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    with pytest.raises(UnreadableFile, match=r"pip install.*MULU_OCR=true mulu serve"):
        read("scan.png", picture("Hello"))


def test_ocr_can_be_switched_off(engine):
    assert "switched off" in read("a.html", page(picture())).coverage.skipped[0].reason
    assert engine == []


def test_each_page_of_a_tiff_is_a_page(engine):
    scan = picture("one", format="TIFF", pages=["two"])
    reading = read("scan.tif", scan, ocr=True)
    assert [block.place.page for block in reading.blocks] == [1, 2]
    assert (reading.total_pages, len(engine)) == (2, 2)
    with pytest.raises(OverLimit, match="pages"):
        read("scan.tif", scan, max_pages=1)


@pytest.mark.skipif(not ocr.available(), reason="needs the ocr extra")
def test_a_picture_on_its_own_is_read_by_the_real_engine():
    assert "Invoice 2048" in text(read("a.jpg", picture("Invoice 2048", format="JPEG"), ocr=True))
    with pytest.raises(UnreadableFile, match="no text"):
        read("blank.png", picture(), ocr=True)
