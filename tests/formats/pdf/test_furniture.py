import pytest
from PIL import Image

from app.document.blocks import Kind
from tests.formats.pdf.reading import PROSE, outline, read, skipped, tables, text_of, texts
from tests.formats.samples.pdf import image, manual, paragraph, pdf, table, text


def pages(count, *extras):
    """Pages of different text, each with whatever the functions in ``extras`` draw for it."""
    names = ["alpha", "beta", "gamma", "delta", "kappa", "sigma", "omega", "theta"]
    return [
        [paragraph(f"On {names[n - 1]}. {PROSE}", y=150), *(extra(n) for extra in extras)]
        for n in range(1, count + 1)
    ]


def test_a_running_head_and_page_numbers_are_set_aside_and_accounted_for():
    reading = read(manual(3))
    assert "Maintenance Manual" not in text_of(manual(3))
    assert skipped(reading) == {"running header": "pages 1-3", "page number": "pages 1-3"}
    assert "Pump Maintenance Manual" in reading.coverage.skipped[0].reason


@pytest.mark.parametrize(
    "footer", ["- {} -", "Page {} of 3", "第 {} 页 共 3 页", "Acme Ltd | Confidential | {}"]
)
def test_footers_that_count_the_pages_are_set_aside(footer):
    data = pdf(*pages(3, lambda n: text(footer.format(n), 280, 800, size=8)))
    assert texts(data) == texts(pdf(*pages(3)))


def test_the_head_of_a_one_page_chapter_goes_with_the_others():
    heads = ["Seals"] * 3 + ["Valves"] + ["Motors"] * 3
    assert texts(pdf(*pages(7, lambda n: text(heads[n - 1], y=40, size=8)))) == texts(
        pdf(*pages(7))
    )


def test_chapter_titles_at_the_top_of_each_page_stay():
    data = pdf(*pages(4, lambda n: text(f"Chapter {n}", y=60, size=18)))
    assert outline(data) == [(1, f"Chapter {n}") for n in range(1, 5)]


def test_sentences_that_differ_by_a_number_stay():
    data = pdf(*([text(f"Bay {n} holds pump {n}.", y=60)] for n in range(1, 5)))
    assert len(texts(data)) == 4


def test_identical_pages_are_both_kept():
    page = [text("Notice", y=60), paragraph(PROSE), text("Signed by the owner", y=780)]
    assert texts(pdf(page, page)) == texts(pdf(page)) * 2


@pytest.mark.parametrize("style", [{"angle": 45}, {"grey": 0.85}])
def test_a_watermark_is_set_aside(style):
    data = pdf(*pages(2, lambda _: text("DRAFT", 150, 190, size=60, **style)))
    assert texts(data) == texts(pdf(*pages(2)))
    assert skipped(read(data)) == {"watermark": "pages 1-2"}


def test_a_logo_on_every_page_is_no_figure():
    data = pdf(*pages(3, lambda _: image(Image.new("RGB", (9, 9)), 450, 20, 80, 40)))
    assert texts(data, Kind.FIGURE) == []
    assert skipped(read(data)) == {"repeated images": "pages 1-3"}


def test_a_line_that_is_alone_on_each_page_is_the_text():
    assert len(texts(pdf(*([text(f"Ticket {n}", y=60)] for n in range(1, 5))))) == 4


def test_a_header_row_that_tops_page_after_page_stays_with_its_table():
    def stock(n):
        rows = [["Part", "Stock"], [f"Seal {'ABC'[n]}", "4"], [f"Belt {'ABC'[n]}", "7"]]
        return [table(rows, y=60, height=30, ruled=False)]

    prose = [[paragraph(f"On {name}. {PROSE}", y=75)] for name in ("seals", "belts", "oil")]
    assert tables(pdf(*prose, *map(stock, range(3))))[0][0] == ["Part", "Stock"]


def test_different_pictures_in_one_place_are_figures():
    data = pdf(*pages(3, lambda n: image(Image.new("RGB", (9, 9), (80 * n, 0, 0)), y=300)))
    assert len(read(data).images) == 3


def test_a_running_head_that_has_slipped_on_one_page_goes_with_the_others():
    pages = [
        [text("Pump Guide", y=70 if n == 3 else 40), paragraph(f"{'P' * n}. {PROSE}", y=150)]
        for n in range(1, 7)
    ]
    assert skipped(read(pdf(*pages))) == {"running header": "pages 1-6"}


def test_the_repeated_cells_of_sideways_tables_are_no_watermark():
    cells = [text(word, 400 + 20 * n, 700, angle=90) for n, word in enumerate(["Zinc", "Tin"] * 3)]
    pages = [[paragraph(f"Bay {n}. {PROSE}", y=200), *cells] for n in range(3)]
    assert text_of(pdf(*pages)).count("Zinc") >= 3


@pytest.mark.parametrize(
    ("style", "is_stamp"), [({"size": 40}, True), ({"grey": 0.8}, True), ({}, False)]
)
def test_slanting_text_on_a_single_page_is_a_watermark_if_large_or_pale(style, is_stamp):
    data = pdf([paragraph(PROSE), text("Specimen", 200, 500, angle=45, **style)])
    assert ("Specimen" not in text_of(data)) == is_stamp


@pytest.mark.parametrize("y", [60, 400])
def test_a_lone_figure_that_equals_its_pages_number_is_kept_away_from_the_foot(y):
    assert "1" in texts(pdf([text("1", y=y), paragraph(PROSE, y=200)]))
