from io import BytesIO

import pytest
from PIL import Image

from app.document.blocks import Kind
from app.errors import UnreadableFile
from app.formats import ocr
from app.formats.pdf.render import render_page
from tests.formats.pdf.reading import PROSE, read, skipped, texts
from tests.formats.results import written
from tests.formats.samples.pdf import paragraph, pdf, scan, text


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)


def test_without_the_extra_scanned_pages_are_named_in_a_warning(no_extra):
    reading = read(pdf([paragraph(PROSE)], [scan()], [], [scan()]), ocr=True)
    [warning] = reading.warnings
    assert warning.code == "scanned_pages"
    assert "pages 2, 4" in warning.message
    assert ocr.INSTALL_HINT in warning.message
    assert skipped(reading) == {"scanned page": "pages 2, 4"}


def test_without_the_extra_a_whole_scan_is_refused_though_its_pages_are_stamped(no_extra):
    stamped = ([scan(), text(f"Scanned by Acme {n}", y=820, size=7)] for n in (1, 2, 3))
    with pytest.raises(UnreadableFile, match=r'is a scan.*pip install "\.\[ocr\]"') as caught:
        read(pdf(*stamped), ocr=True)
    assert caught.value.code == "needs_ocr"


def test_a_page_of_meaningless_glyphs_counts_as_a_scan(no_extra):
    reading = read(pdf([paragraph(PROSE)], [text("一二三" * 12, font="unmapped")]))
    assert skipped(reading) == {"scanned page": "page 2"}


def test_a_scanners_hidden_text_is_used_as_it_is(no_extra):
    data = pdf([scan(), paragraph(PROSE, invisible=True)])
    assert texts(data) == [PROSE.strip()]
    assert read(data).coverage.counts["ocr_pages"] == 1


@pytest.mark.skipif(not ocr.available(), reason="the ocr extra is not installed")
def test_a_scan_is_read_with_its_headings_and_places():
    page = [
        text("1 Warranty", size=22),
        text("The pump is covered for three years.", y=140, size=12),
    ]
    page += [text("The seals are covered for one year.", y=180, size=12)]
    picture = Image.open(BytesIO(render_page(pdf(page), 1)))
    reading = read(pdf([scan(picture)]), ocr=True)
    heading, first, _ = reading.blocks
    assert (heading.kind, heading.title) == (Kind.HEADING, "1 Warranty")
    assert written(first) == "The pump is covered for three years."
    assert first.spans[0].place.box[:2] == pytest.approx((72 / 595, 130 / 842), abs=0.01)
    assert (reading.warnings, reading.images) == ((), ())


def test_the_wide_spaces_of_a_scanners_hidden_text_make_no_columns(no_extra):
    rows = [
        ["Always switch off", "the dryer before", "opening its door"],
        ["and let the drum", "stop and cool off", "before you reach"],
        ["inside to remove", "any wet laundry", "that is left there."],
    ]
    words = [
        text(phrase, 72 + 88 * column, 100 + 13 * row, invisible=True)
        for row, phrases in enumerate(rows)
        for column, phrase in enumerate(phrases)
    ]
    assert texts(pdf([scan(), *words])) == [" ".join(" ".join(row) for row in rows)]
