import socket
from io import BytesIO

import pytest
from PIL import Image, ImageDraw

from app.errors import SetupError, UnreadableFile
from app.formats import ocr

needs_extra = pytest.mark.skipif(not ocr.available(), reason="the ocr extra is not installed")


def sign(ground="white"):
    picture = Image.new("RGBA", (520, 140), ground)
    for place, words in (((330, 22), "Bay 12"), ((20, 20), "Pump"), ((20, 80), "Warranty")):
        ImageDraw.Draw(picture).text(place, words, "black", font_size=32)
    return picture


def saved(picture, format="PNG"):
    picture.save(buffer := BytesIO(), format)
    return buffer.getvalue()


@needs_extra
@pytest.mark.parametrize("ground", ["white", (0, 0, 0, 0)])
def test_rows_are_read_from_the_top_left_on_any_ground(ground):
    assert ocr.read_image(saved(sign(ground))) == "Pump Bay 12\nWarranty"


@needs_extra
def test_lines_come_with_boxes_and_the_engine_starts_offline(monkeypatch):
    def refuse(*_):
        raise AssertionError("OCR opened a connection")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    ocr._engine.cache_clear()
    last = ocr.read_lines(sign())[-1]
    assert last.text == "Warranty"
    assert last.box == pytest.approx((0.04, 0.6, 0.3, 0.85), abs=0.07)


@needs_extra
@pytest.mark.parametrize("size", [(1, 1), (200, 100), (3000, 14)])
def test_a_blank_picture_has_no_text(size):
    assert ocr.read_image(saved(Image.new("RGB", size, "white"))) == ""


@pytest.mark.parametrize(
    "data",
    [b"", saved(sign())[:200], saved(sign().convert("RGB"), "EPS")],
    ids=["empty", "cut", "eps"],
)
def test_what_is_not_a_whole_bitmap_is_refused(data):
    with pytest.raises(UnreadableFile, match="not a bitmap"):
        ocr.read_image(data)


def test_missing_models_are_explained_not_downloaded(tmp_path):
    with pytest.raises(SetupError, match=r'pip install "\.\[ocr\]"'):
        ocr._model(tmp_path, "Det")
