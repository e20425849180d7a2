from io import BytesIO

import pytest
from PIL import Image

from app.document.blocks import Kind
from app.formats.pdf.extract import images
from app.formats.pdf.markers import is_caption
from tests.formats.pdf.reading import PROSE, read, skipped, texts
from tests.formats.results import written
from tests.formats.samples.pdf import box, image, paragraph, pdf, rule, scan, text

RED = Image.new("RGB", (40, 30), "red")


@pytest.mark.parametrize(("jpeg", "media_type"), [(False, "image/png"), (True, "image/jpeg")])
def test_an_image_is_a_figure_with_its_caption_and_bytes(jpeg, media_type):
    page = [paragraph(PROSE), image(RED, y=170, jpeg=jpeg), text("图1 水泵外观", y=340)]
    reading = read(pdf([*page, paragraph(PROSE, y=380)]))
    _, figure, _ = reading.blocks
    [held] = reading.images
    assert written(figure) == f"![](images/{held.id})\n图1 水泵外观"
    assert (figure.image, held.media_type) == (held.id, media_type)
    picture = Image.open(BytesIO(held.data))
    assert picture.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=3)


def test_a_caption_may_stand_over_its_image():
    [figure] = texts(pdf([text("Figure 2: The pump"), image(RED, y=110)]))
    assert figure.endswith("\nFigure 2: The pump")


def test_the_strips_of_one_picture_are_one_figure():
    strips = [image(RED, y=200 + 10 * n, height=10) for n in range(6)]
    assert len(texts(pdf([paragraph(PROSE), *strips]), Kind.FIGURE)) == 1


def test_a_captioned_drawing_holds_its_labels_which_are_no_headings():
    drawing = [box(100, 200, 90, 40), rule(190, 220, 260, 235), box(260, 215, 90, 40)]
    drawing += [text("Client", 110, 222, font="bold"), text("Server", 270, 240, font="bold")]
    page = [paragraph(PROSE), *drawing, text("Figure 1: A request", 150, 280)]
    _, figure, _ = read(pdf([*page, paragraph(PROSE, y=320)])).blocks
    assert figure.image
    assert written(figure).split("\n")[1:] == ["Figure 1: A request", "Client", "Server"]


@pytest.mark.parametrize(
    ("line", "caption"),
    [("Fig. 3. Pumps", True), ("表 2-1 参数", True), ("Figure 3 shows", False), ("图3所示", False)],
)
def test_a_mention_of_a_figure_is_no_caption(line, caption):
    assert is_caption(line) is caption


def test_icons_and_backgrounds_are_reported():
    reading = read(pdf([scan(), paragraph(PROSE), image(RED, 72, 300, 12, 12)]))
    assert reading.images == ()
    assert skipped(reading) == {"small images": "page 1", "background images": "page 1"}


def test_images_over_the_memory_budget_are_reported(monkeypatch):
    monkeypatch.setattr(images, "MAX_TOTAL_BYTES", 10)
    reading = read(pdf([paragraph(PROSE), image(RED, y=200)]))
    assert reading.blocks[1].kind is Kind.FIGURE
    assert (reading.images, skipped(reading)) == ((), {"images": "page 1"})


@pytest.mark.parametrize(
    ("words", "size", "figures"),
    [("Inlet", 9, 1), ("Safety", 24, 0), ("Close the valve before you open the lid.", 9, 0)],
)
def test_an_intricate_drawing_is_a_figure_unless_it_adorns_a_title_or_text(words, size, figures):
    waves = "".join(f"{x} 600 {x} 450 {x + 3} 450 c " for x in range(100, 340, 3))
    page = [paragraph(PROSE), f"100 450 m {waves} S\n", text(words, 120, 320, size=size)]
    assert len(texts(pdf(page), Kind.FIGURE)) == figures
