import pickle
from io import BytesIO

import pypdfium2 as pdfium
import pytest
from PIL import Image

from app.formats.pdf.extract.pages import extract_page
from tests.formats.pdf.reading import PROSE, read, skipped, tables, texts
from tests.formats.samples.pdf import image, paragraph, pdf, table
from tests.formats.samples.pdf_objects import fill

BLACK = Image.new("RGB", (1, 1))


def test_a_page_is_the_same_each_time_and_can_be_sent_to_another_process():
    document = pdfium.PdfDocument(pdf([paragraph(PROSE), fill(150, 90, 60, 13)]))
    page = extract_page(document, 1)
    assert page.hidden
    assert pickle.loads(pickle.dumps(page)) == extract_page(document, 1)


def test_a_page_of_more_characters_than_are_fetched_at_once_is_read_whole():
    words = (PROSE * 14).strip()
    assert texts(pdf([paragraph(words)])) == [words]


def test_thin_images_rule_a_table():
    rows = [["Part", "Care"], ["Seal\nRing", "Wipe dry\nOil it"], ["Belt", ""]]
    lines = [image(BLACK, 72, y, 240, 0.5) for y in (100, 130, 160, 190)]
    lines += [image(BLACK, x, 100, 0.5, 90) for x in (72, 192, 312)]
    [found] = tables(pdf([table(rows, height=30, ruled=False), *lines]))
    assert found == [["Part", "Care"], ["Seal Ring", "Wipe dry Oil it"], ["Belt", ""]]


def test_a_page_of_letters_that_were_turned_into_shapes_counts_as_a_scan():
    letters = [fill(72 + 9 * (n % 40), 200 + 14 * (n // 40), 6, 8, "0 g") for n in range(200)]
    assert skipped(read(pdf([paragraph(PROSE)], letters))) == {"scanned page": "page 2"}


@pytest.mark.parametrize("pixels", [50, 900])
def test_a_picture_is_drawn_at_two_pixels_a_point_so_that_it_keeps_its_id(pixels):
    picture = image(Image.new("RGB", (pixels, pixels // 2), "teal"), 72, 300, 200, 100)
    [figure] = read(pdf([paragraph(PROSE), picture])).images
    assert Image.open(BytesIO(figure.data)).width == pytest.approx(400, abs=2)
