import pytest

from app.document.blocks import Table
from app.errors import OverLimit
from tests.formats.results import read
from tests.formats.samples.word import docx, p, run, table

MARK = "<w:r><w:lastRenderedPageBreak/></w:r>"
BREAK = '<w:r><w:br w:type="page"/></w:r>'
LONG = p("正文" * 100) * 60  # five lines each, of which about 56 fit on a page


def word(body, **parts):
    return read("a.docx", docx(body, **parts))


def pages(reading):
    """The page of each table row, and of each stretch of a paragraph."""
    found = []
    for block in reading.blocks:
        parts = (
            block.rows if isinstance(block, Table) else [s for s in block.spans if s.text.strip()]
        )
        found += [part.place.page for part in parts]
    return found


def test_a_paragraph_that_runs_over_a_mark_is_on_both_pages():
    reading = word(p(run("one ") + MARK + run("two")) + p("still two"))
    assert pages(reading) == [1, 2, 2]
    assert (reading.total_pages, reading.coverage.pages_estimated) == (2, False)


def test_a_break_and_the_mark_after_it_are_one_turn():
    assert pages(word(p("one") + p(BREAK) + p() + p(MARK + run("two")))) == [1, 2]


def test_two_breaks_leave_a_blank_page():
    assert pages(word(p("one") + p(BREAK) + p(BREAK + run("three")))) == [1, 3]


def test_a_row_turns_the_page_once_however_many_cells_are_marked():
    split, moved = p(run("a") + MARK + run("b")), p(MARK + run("c"))
    assert pages(word(table([split, split], ["x", "y"], [moved, moved]) + p("end"))) == [1, 2, 3, 3]


def test_sections_and_paragraph_settings_turn_pages_without_estimating():
    continuous = '<w:sectPr><w:type w:val="continuous"/></w:sectPr>'
    body = p("one") + p("two", "<w:pageBreakBefore/><w:sectPr/>") + p("three", "<w:sectPr/>")
    reading = word(body + p("still three") + continuous)
    assert (pages(reading), reading.coverage.pages_estimated) == ([1, 2, 3, 3], False)


def test_without_marks_pages_are_estimated_and_flagged():
    reading = word(LONG)
    assert (reading.total_pages, reading.coverage.pages_estimated) == (6, True)
    assert sorted(set(pages(reading))) == [1, 2, 3, 4, 5, 6]


def test_a_frame_around_the_whole_text_does_not_put_it_on_one_page():
    assert max(pages(word(table([LONG])))) == 6


@pytest.mark.parametrize(("stated", "total"), [(8, 8), (1, 6), (90, 6)])
def test_the_estimate_is_fitted_to_the_stated_count_unless_that_is_stale(stated, total):
    assert word(LONG, pages=stated).total_pages == total


def test_marks_that_disagree_with_the_stated_count_are_flagged():
    assert word(p("one") + p(MARK + run("two")), pages=3).coverage.pages_estimated


def test_a_templates_one_mark_does_not_stand_for_a_long_text():
    reading = word(p("cover") + p(MARK + run("start")) + LONG * 2)
    assert (reading.total_pages, reading.coverage.pages_estimated) == (11, True)


def test_a_paper_size_in_fractions_does_not_fail_the_file():
    assert (
        word(p("one") + '<w:sectPr><w:pgSz w:w="11906.4" w:h="16838.1"/></w:sectPr>').total_pages
        == 1
    )


def test_too_many_pages_are_refused():
    with pytest.raises(OverLimit, match="3 pages, over the limit of 2"):
        read("a.docx", docx(p(run("a") + BREAK + run("b") + BREAK + run("c"))), max_pages=2)
