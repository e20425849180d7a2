import pytest

from app.document.reading import OutlineSource
from tests.formats.pdf.reading import PROSE, outline, read, skipped, texts
from tests.formats.samples.pdf import Bookmark, lines, paragraph, pdf, text

SECTIONS = [
    ("Seals", "Seals last a year."),
    ("Valves", "Valves last two."),
    ("Belts", "Belts fray."),
]


@pytest.mark.parametrize("positioned", [True, False])
def test_three_bookmarks_on_a_page_each_hold_their_own_sentence(positioned):
    page = [lines(section, y=100 + 26 * n) for n, section in enumerate(SECTIONS)]
    marks = [
        Bookmark(t, 1, 88 + 26 * n if positioned else None) for n, (t, _) in enumerate(SECTIONS)
    ]
    data = pdf(page, bookmarks=marks)
    assert texts(data) == [part for title, body in SECTIONS for part in (f"# {title}", body)]
    assert read(data).coverage.outline == (OutlineSource.BOOKMARKS,)


def test_titles_that_are_not_printed_go_at_their_position():
    page = [text(body, y=100 + 100 * n) for n, (_, body) in enumerate(SECTIONS)]
    marks = [Bookmark(f"Topic {'ABC'[n]}", 1, 80 + 100 * n) for n in range(3)]
    assert texts(pdf(page, bookmarks=marks)) == [
        part for n, (_, body) in enumerate(SECTIONS) for part in (f"# Topic {'ABC'[n]}", body)
    ]


def test_the_printed_number_and_second_line_belong_to_the_title():
    page = [lines(["2.1 Checking the seals", "and the valves"], size=14), paragraph(PROSE, y=150)]
    data = pdf(page, bookmarks=[Bookmark("Checking the seals and the valves", 1, 80)])
    assert texts(data) == ["# 2.1 Checking the seals and the valves", PROSE.strip()]


def test_of_two_like_lines_the_one_at_the_target_is_the_heading():
    page = [text("Seals"), text("Listed above.", y=130), text("Seals", y=400), text("Here.", y=430)]
    data = pdf(page, bookmarks=[Bookmark("Seals", 1, 385)])
    assert texts(data) == ["Seals", "Listed above.", "# Seals", "Here."]


def test_a_run_in_title_is_cut_from_its_line():
    page = [text("Seals.", font="bold"), text("They last a year.", 106)]
    assert texts(pdf(page, bookmarks=[Bookmark("Seals", 1, 88)])) == [
        "# Seals",
        "They last a year.",
    ]


def test_levels_come_from_the_bookmarks_not_the_type():
    page = [lines(section, y=100 + 60 * n) for n, section in enumerate(SECTIONS)]
    marks = [Bookmark(title, 1, level=n + 1) for n, (title, _) in enumerate(SECTIONS)]
    assert outline(pdf(page, bookmarks=marks)) == [(1, "Seals"), (2, "Valves"), (3, "Belts")]


@pytest.mark.parametrize(
    "marks",
    [
        [Bookmark(f"Page {n}", n) for n in (1, 2, 3)],
        [Bookmark(f"scan_{n}.pdf", n) for n in (1, 2, 3)],
        [Bookmark(title, 1) for title in ("Old one", "Old two", "Old three")],
        [Bookmark("Cover", 1)],
    ],
)
def test_unsound_bookmarks_give_way_to_the_printed_headings(marks):
    pages = ([text(title, size=16), paragraph(body + PROSE, y=140)] for title, body in SECTIONS)
    data = pdf(*pages, bookmarks=marks)
    assert outline(data) == [(1, title) for title, _ in SECTIONS]
    assert "bookmarks" in skipped(read(data))


def test_a_bookmark_at_the_foot_of_a_page_finds_its_title_on_the_next():
    data = pdf(
        [text("Seals"), paragraph(PROSE, y=130), text("Last words.", y=780)],
        [text("Valves"), text("Valves last two years.", y=130)],
        bookmarks=[Bookmark("Seals", 1, 88), Bookmark("Valves", 1, 760)],
    )
    assert texts(data)[2:] == ["Last words.", "# Valves", "Valves last two years."]
