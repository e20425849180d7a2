import pytest

from app.document.places import name_pages
from app.document.reading import OutlineSource
from app.document.serialiser import lay_out
from app.errors import OverLimit, UnreadableFile
from tests.formats.pdf.reading import PROSE, outline, read, skipped, text_of, texts
from tests.formats.samples.pdf import manual, paragraph, pdf, string, text


@pytest.mark.parametrize("bookmarks", [False, True])
@pytest.mark.parametrize("chinese", [False, True])
def test_a_manual_comes_out_in_order_with_nothing_repeated(chinese, bookmarks):
    data = manual(4, chinese=chinese, bookmarks=bookmarks)
    whole = text_of(data)
    facts = [
        f"保修期为{n + 11}个月" if chinese else f"P{n} lasts {n + 11} months" for n in range(1, 5)
    ]
    assert [whole.count(fact) for fact in facts] == [1] * 4
    assert sorted(facts, key=whole.index) == facts
    assert (
        whole.count("值班日志上签字确认。" if chinese else "signs the log before a shift.") == 120
    )
    assert [level for level, _ in outline(data)] == [1, 2, 2] * 4


def test_a_plain_file_reports_nothing_skipped():
    reading = read(pdf([text("1 Scope", size=16), paragraph(PROSE, y=130)]))
    assert reading.coverage.skipped == reading.warnings == ()
    assert reading.coverage.counts == {"pages": 1}
    assert reading.coverage.outline == (OutlineSource.NUMBERING,)
    assert reading.total_pages == 1


def test_a_nul_is_dropped_and_the_words_around_it_meet():
    assert text_of(pdf([text("保修\x00三年")])) == "保修三年\n"


def test_a_file_with_a_password_is_refused():
    with pytest.raises(UnreadableFile, match=r"sample\.pdf is encrypted.*password") as caught:
        read(pdf([text("secret")], password=True))
    assert caught.value.code == "encrypted_file"


@pytest.mark.parametrize("share", [0.01, 0.5, 0.98])
def test_a_cut_off_file_is_refused(share):
    data = manual(3)
    with pytest.raises(UnreadableFile, match="cut off") as caught:
        read(data[: int(len(data) * share)])
    assert caught.value.code == "damaged_file"


def test_a_file_cut_inside_a_later_revision_is_refused():
    with pytest.raises(UnreadableFile, match="cut off"):
        read(manual(1) + b"40 0 obj\n<< /Length 900 >>\nstream\nBT")


def test_bytes_around_a_file_do_not_change_it():
    data = manual(1)
    assert texts(b"\r\n" + data + b"\0" * 3000 + b"<html>saved</html>") == texts(data)


def test_what_is_not_a_pdf_is_refused():
    with pytest.raises(UnreadableFile, match="not a PDF"):
        read(b"plain words")


def test_too_many_pages_are_refused_with_the_limit():
    with pytest.raises(OverLimit, match="3 pages, over the limit of 2"):
        read(manual(3), max_pages=2)


def test_a_damaged_page_is_named_and_the_rest_is_read():
    data = pdf([text("First page.")], [text("Second page.")]).replace(b"7 0 R]", b"0 0 R]")
    reading = read(data)
    assert lay_out(reading.blocks).text == "First page.\n"
    assert skipped(reading) == {"damaged page": "page 2"}
    assert "page 2" in reading.warnings[0].message


@pytest.mark.parametrize(
    ("stated", "title"),
    [("泵站手册", "泵站手册"), ("Microsoft Word - a.docx", "Pump Guide"), (None, "Pump Guide")],
)
def test_the_title_is_the_stated_one_or_else_the_printed_one(stated, title):
    page = [text("Pump Guide", size=24), paragraph(PROSE, y=140)]
    assert read(pdf(page, title=stated)).title == title


def test_filled_fields_and_text_boxes_are_read_and_comments_are_reported():
    field = f"/Subtype /Widget /FT /Tx /T (name) /V {string('张三')} /Rect [130 738 250 752]"
    box = f"/Subtype /FreeText /Contents {string('Approved.')} /Rect [72 600 250 620]"
    note = f"/Subtype /Text /Contents {string('Check this')} /Rect [300 700 320 720]"
    data = pdf(
        [text("Applicant:")],
        page_keys="/Annots ["
        + "".join(f"<< /Type /Annot {a} >>" for a in (field, box, note))
        + "]",
        catalog_keys="/AcroForm << /Fields [] >>",
    )
    assert texts(data) == ["Applicant: 张三", "Approved."]
    assert skipped(read(data)) == {"comments": "page 1"}


def test_an_attachment_is_reported():
    names = "/Names << /EmbeddedFiles << /Names [(a) << /Type /Filespec /F (prices.xlsx) >>] >> >>"
    assert skipped(read(pdf([text("See the file.")], catalog_keys=names))) == {
        "attachment": "prices.xlsx"
    }


def test_pages_are_named_in_stretches():
    assert name_pages([3]) == "page 3"
    assert name_pages([9, 1, 2, 3, 3, 11, 12]) == "pages 1-3, 9, 11-12"


def test_a_page_cropped_to_nothing_is_reported():
    reading = read(pdf([text("Hidden.")], page_keys="/CropBox [900 900 999 999]"))
    assert skipped(reading) == {"damaged page": "page 1"}


def test_a_title_cut_in_the_middle_of_a_character_is_still_read():
    data = pdf([text("Words.")], title="Pumps 😀").replace(b"d83dde00>", b"d83d>    ")
    assert read(data).title == "Pumps"
