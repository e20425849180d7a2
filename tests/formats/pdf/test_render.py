from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from PIL import Image, ImageOps

from app.errors import InvalidInput, NotFound, UnreadableFile
from app.formats.pdf.render import MAX_SIDE, render_page
from tests.formats.pdf.reading import read
from tests.formats.results import written
from tests.formats.samples.pdf import manual, pdf, text


def rendered(*arguments):
    return Image.open(BytesIO(render_page(*arguments)), formats=["PNG"])


def test_a_page_is_a_png_at_the_scale_asked():
    assert rendered(manual(2), 2).size == (1190, 1684)


def test_a_huge_scale_is_held_to_the_largest_size():
    assert MAX_SIDE - 2 <= max(rendered(pdf([]), 1, 500).size) <= MAX_SIDE


@pytest.mark.parametrize("number", [0, -1, 3])
def test_a_page_out_of_range_is_not_found(number):
    with pytest.raises(NotFound, match="1 to 2"):
        render_page(manual(2), number)


@pytest.mark.parametrize("scale", [0, -1, float("nan")])
def test_a_scale_must_be_positive(scale):
    with pytest.raises(InvalidInput):
        render_page(manual(1), 1, scale)


def test_another_kind_of_file_is_refused():
    with pytest.raises(UnreadableFile):
        render_page(b"# Markdown", 1)


def test_threads_may_render_at_once():
    data = manual(1)
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: render_page(data, 1, 0.3), range(8)))) == 1


@pytest.mark.parametrize("crop", ["", "/CropBox [100 200 500 800]"])
@pytest.mark.parametrize("angle", [0, 90])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_box_lies_on_the_ink_of_the_rendered_page(rotation, angle, crop):
    page = [text("Highlight this quote", 200, 300, size=14, angle=angle)]
    data = pdf(page, page_keys=f"/Rotate {rotation} {crop}")
    [block] = read(data).blocks
    picture = rendered(data, 1, 1)
    ink = ImageOps.invert(picture).getbbox()
    box = [
        edge * size for edge, size in zip(block.spans[0].place.box, picture.size * 2, strict=True)
    ]
    assert written(block) == "Highlight this quote"
    assert box == pytest.approx(ink, abs=3)
