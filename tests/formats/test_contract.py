"""What every reader promises, checked on the same document in each format."""

import pickle
from functools import cache

import pytest

from app.document.blocks import Kind
from app.document.canonical import places_between
from app.document.serialiser import lay_out
from app.document.spans import clean
from app.errors import MuluError
from app.formats import ocr
from app.formats.legacy import find_libreoffice
from app.formats.registry import FORMATS, choose_format
from app.formats.source import Source
from tests.formats.results import outline, read, text, written
from tests.formats.samples import documents
from tests.formats.samples.documents import document, file_name

needs_libreoffice = pytest.mark.skipif(not find_libreoffice(), reason="needs LibreOffice")
SHEETS = ("xlsx", "xls", "ods", "xml2003")
PAGES = ("html", "mhtml", "epub", "eml", "msg")
WITHOUT_THE_TEXT = (*documents.PICTURES, *documents.FOLDERS)


def formats(*, only=documents.NAMES, without=()):
    cases = [
        pytest.param(name, marks=[needs_libreoffice] if name in documents.CONVERTED else [])
        for name in only
        if name not in without
    ]
    return pytest.mark.parametrize("format", cases)


@cache
def reading_of(format):
    return read(file_name(format), document(format))


def test_every_format_in_the_registry_is_held_to_the_contract():
    assert {format.name for format in FORMATS} == set(documents.NAMES)


@formats()
def test_the_format_is_recognised(format):
    assert choose_format(Source(file_name(format), document(format))).name == format


@formats(without=("text", "markdown", "csv", "tsv", *documents.FOLDERS))
def test_a_wrong_name_does_not_change_the_format(format):
    for name in ("upload", "a.txt", "a.pdf", "a.docx"):
        assert choose_format(Source(name, document(format))).name == format


@formats(without=WITHOUT_THE_TEXT)
def test_all_the_text_is_there_once_and_in_order(format):
    whole = text(reading_of(format))
    assert {phrase: whole.count(phrase) for phrase in documents.PHRASES} == dict.fromkeys(
        documents.PHRASES, 1
    )
    assert sorted(documents.PHRASES, key=whole.index) == list(documents.PHRASES)
    assert clean(whole) == whole


@formats(without=(*WITHOUT_THE_TEXT, "csv", "tsv"))
def test_the_outline_is_found_and_its_source_is_named(format):
    reading = reading_of(format)
    assert [title for _, title in outline(reading)] == list(documents.TITLES)
    assert len({level for level, _ in outline(reading)}) == 1
    assert reading.coverage.outline


@formats(without=(*WITHOUT_THE_TEXT, "text"))
def test_a_table_is_a_block_of_one_line_a_row_and_is_counted(format):
    reading = reading_of(format)
    (table,) = [written(block) for block in reading.blocks if block.kind is Kind.TABLE]
    header, _, *rows = table.splitlines()
    assert [header, *rows] == [f"| {' | '.join(row)} |" for row in documents.TABLE]
    assert reading.coverage.counts["tables"] == 1


@formats(only=("markdown", *PAGES, "xlsx", "docx", "pptx", "pdf", *documents.CONVERTED))
def test_a_picture_is_a_figure_whose_bytes_are_held_and_whose_unread_text_is_reported(format):
    reading = reading_of(format)
    (image,) = reading.images
    assert [block.image for block in reading.blocks if block.kind is Kind.FIGURE] == [image.id]
    assert image.media_type.startswith("image/")
    assert [entry.what for entry in reading.coverage.skipped] == ["text in 1 picture"]


@formats(without=documents.PICTURES)
def test_a_sound_file_gives_no_warning_and_its_reading_can_cross_to_another_process(format):
    reading = reading_of(format)
    assert reading.warnings == ()
    assert len(reading.coverage.skipped) == len(reading.images)
    assert pickle.loads(pickle.dumps(reading)) == reading


@formats(only=("pdf", "pptx", "ppt", "odp", *SHEETS))
def test_text_leads_back_to_its_page_or_sheet(format):
    canonical = lay_out(reading_of(format).blocks)
    start = canonical.text.index(documents.LAST)
    (place,) = places_between(canonical.blocks, start, start + len(documents.LAST))
    if format in SHEETS:
        assert (place.sheet, place.row) == (documents.TITLES[1], 1)
    else:
        assert place.page == reading_of(format).total_pages == 2


@formats(without=(*documents.PICTURES, *documents.CONVERTED))
def test_reading_again_gives_the_same_result(format):
    assert read(file_name(format), document(format)) == reading_of(format)


@formats(without=("text", "markdown", "csv", "tsv", "html", "mhtml", "eml"))
def test_a_cut_off_file_is_refused_by_name(format):
    data = document(format)
    with pytest.raises(MuluError, match=file_name(format)) as caught:
        read(file_name(format), data[: min(len(data) // 2, 1500)])
    assert caught.value.code == "damaged_file"


@pytest.mark.skipif(not ocr.available(), reason="needs the ocr extra")
@formats(only=(*documents.PICTURES, "docx"))
def test_the_text_in_a_picture_is_read(format):
    reading = read(file_name(format), document(format), ocr=True)
    assert "Pump" in next(written(block) for block in reading.blocks if block.kind is Kind.FIGURE)
    assert reading.coverage.skipped == ()
