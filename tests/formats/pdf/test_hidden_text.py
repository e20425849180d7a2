from io import BytesIO

import pytest
from PIL import Image

from app.document.visibility import INVISIBLE_TEXT
from app.formats.pdf.extract.hidden import verdicts
from app.formats.pdf.render import render_page
from tests.formats import results
from tests.formats.pdf.reading import PROSE, read
from tests.formats.samples.pdf import HEIGHT, image, paragraph, rule, scan, text
from tests.formats.samples.pdf_objects import annotation, area, fill, form, sheet, stream

# Courier at 10 points is 6 points a letter, so "1,250" runs from 114 to 144.
RENT = text("Rent is 1,250 a month.", 66, font="mono")
SUM = (113.5, 91, 31, 12)
WITHOUT_SUM = ("Rent is a month.", "1,250")
WHOLE = ("Rent is 1,250 a month.", "")
NOTE = text("Old note", y=200)
WHITE_NOTE = text("Old note", y=200, grey=1)
BEHIND_NOTE = (60, 185, 100, 25)
NOTE_HIDDEN, NOTE_SHOWN = (WHOLE[0], "Old note"), (f"{WHOLE[0]} Old note", "")
LAYERS = ["<< /Type /OCG /Name (On) >>", "<< /Type /OCG /Name (Off) >>"]
PIXEL = "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8"
VEIL = {  # an image that its mask makes faint
    "objects": [stream("z", f"{PIXEL} /SMask 11 0 R"), stream("!", PIXEL)],
    "resources": "/XObject << /veil 10 0 R >>",
}
SWITCHES = "/OCProperties << /OCGs [10 0 R 11 0 R] /D << /OFF [11 0 R] >> >>"


def seen(data):
    """The words that are read, and those that are reported as invisible."""
    reading = read(data)
    hidden = (entry.words for entry in reading.coverage.skipped if entry.what == INVISIBLE_TEXT)
    words = [
        word for word in results.text(reading).split() if not word.startswith(("![", "#", "`"))
    ]
    return " ".join(words), " ".join(hidden)


def plain(colour):
    return Image.new("RGB", (4, 4), colour)


def photographed(*content):
    return Image.open(BytesIO(render_page(sheet(*content), 1, scale=1.5)))


@pytest.mark.parametrize(
    "cover",
    [
        fill(*SUM),
        fill(*SUM, "0 g"),
        fill(*SUM, "0 0 0 0 k"),
        fill(*SUM, "/nearly gs 1 g"),
        fill(113.5, 93.5, 31, 7),
        fill(113.5, 91, 15, 12) + fill(128.5, 91, 16, 12),
        f"q 1 g {area(*SUM)}{area(300, 300, 50, 50)}f Q\n",
        f"q 1 G 12 w {rule(113.5, 97, 144.5, 97)} Q\n",
        image(plain("white"), *SUM),
    ],
    ids=["white", "bar", "cmyk", "nearly opaque", "tight", "halves", "one path", "pen", "image"],
)
def test_only_the_covered_part_of_a_line_is_left_out(cover):
    assert seen(sheet(RENT, cover)) == WITHOUT_SUM


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_cover_is_found_on_a_turned_and_cropped_page(turn):
    data = sheet(RENT, fill(*SUM), keys=f"/Rotate {turn} /CropBox [30 400 500 800]")
    assert seen(data) == WITHOUT_SUM


def test_sideways_text_is_covered_too():
    side = text("Gate 45", 300, 400, font="mono", angle=90)
    assert seen(sheet(RENT, side, fill(291, 356, 12, 15))) == (f"{WHOLE[0]} Gate", "45")


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("Square", "/IC [1 1 1] /C [1 1 1]"),
        ("Redact", "/IC [0 0 0]"),
        ("FreeText", "/C [1 1 1] /DA (/plain 10 Tf)"),
        ("Widget", "/FT /Tx /T (patch) /AP << /N 10 0 R >>"),
        ("Stamp", "/AP << /N 10 0 R >>"),
    ],
)
def test_an_annotation_with_a_fill_covers(kind, keys):
    patch = form("1 g 0 0 9 9 re f", box="0 0 9 9")
    data = sheet(RENT, objects=[patch], annotations=[annotation(kind, *SUM, keys)])
    assert seen(data) == WITHOUT_SUM


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("Square", "/C [1 0 0]"),
        ("Square", "/IC [1 1 0] /CA 0.4"),
        ("Square", "/IC [1 1 1] /F 2"),
        ("Highlight", "/C [1 1 0]"),
        ("FreeText", "/C [] /DA (/plain 10 Tf)"),
    ],
)
def test_other_annotations_cover_nothing(kind, keys):
    assert seen(sheet(RENT, annotations=[annotation(kind, *SUM, keys)])) == WHOLE


@pytest.mark.parametrize(
    "over",
    [
        fill(*SUM, "/half gs 1 1 0 rg"),
        fill(*SUM, "/multiply gs 1 1 0 rg"),
        f"q 0.5 g {area(20, 20, 500, 700)}{area(30, 30, 480, 680)}f* Q\n",
        f"q {area(300, 300, 9, 9)}W n {fill(0, 0, 595, 842)} Q\n",
        f"q 1 g 60 {HEIGHT - 80} m 400 {HEIGHT - 80} l 400 {HEIGHT - 110} l f Q\n",
        "q 595 0 0 842 0 0 cm /veil Do Q\n",
        text("DRAFT", 60, 110, size=40, grey=0.8).replace("q ", "q /half gs "),
    ],
    ids=["translucent", "multiply", "frame", "clipped", "triangle", "masked image", "watermark"],
)
def test_what_can_be_seen_through_covers_nothing(over):
    words, hidden = seen(sheet(RENT, over, **VEIL))
    assert (WHOLE[0] in words, hidden) == (True, "")


@pytest.mark.parametrize("whole_line", [True, False])
@pytest.mark.parametrize("new", ["1,280", "1,250"])
def test_a_figure_typed_over_a_covered_one_keeps_the_digits_that_they_share(new, whole_line):
    old = [text("Rent is", 66, font="mono"), text("1,250", 114, font="mono")]
    old = [text("Rent is 1,250", 66, font="mono")] if whole_line else old
    data = sheet(*old, fill(*SUM), text(new, 114, font="mono"))
    assert seen(data) == (f"Rent is {new}", "1,250")


@pytest.mark.parametrize(
    ("paint", "is_hidden"), [("f", True), ("f*", False)], ids=["slab", "frame"]
)
def test_a_large_odd_shape_is_judged_by_a_sample_of_the_text_in_it(paint, is_hidden):
    shape = f"q 1 g {area(40, 180, 530, 120)}{area(45, 185, 520, 110)}{paint} Q\n"
    words, hidden = seen(sheet(RENT, paragraph(PROSE, y=210), shape))
    assert (PROSE.strip() in words, hidden) == (not is_hidden, PROSE.strip() * is_hidden)


def test_a_frame_or_a_watermark_over_the_page_shields_nothing_that_is_hidden():
    frame = f"q 0 g {area(20, 20, 555, 800)}{area(30, 30, 535, 780)}f* Q\n"
    content = frame, RENT, WHITE_NOTE, paragraph(PROSE, y=300), image(plain("white"), *SUM), frame
    data = sheet(*content, "595 0 0 842 0 0 cm /veil Do", **VEIL)
    assert seen(data) == (f"Rent is a month. {PROSE.strip()}", "Old note 1,250")


def test_a_bar_over_a_photograph_is_in_its_figure():
    data = sheet(RENT, image(plain("white"), 72, 300, jpeg=True), fill(72, 300, 60, 20, "0 g"))
    [figure] = read(data).images
    assert max(Image.open(BytesIO(figure.data)).getpixel((20, 8))) < 16


def test_covered_chinese_is_left_out():
    assert seen(sheet(text("押金为五十元整"), fill(102, 90, 20, 13))) == ("押金为 元整", "五十")


def test_a_font_that_cannot_be_drawn_here_is_judged_by_geometry_alone(monkeypatch):
    monkeypatch.setattr(verdicts.Sight, "shows", lambda _, glyphs, chars, limits: chars < 0)
    monkeypatch.setattr(verdicts, "lacks_glyph", lambda glyphs, chars: chars >= 0)
    on_picture = image(plain("navy"), *BEHIND_NOTE) + WHITE_NOTE
    assert seen(sheet(RENT, fill(*SUM), on_picture)) == ("Rent is a month. Old note", "1,250")


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        (WHITE_NOTE, "colour"),
        (text("Old note", y=200, grey=0.97), "colour"),
        (fill(*BEHIND_NOTE, "0 g") + NOTE, "colour"),
        (fill(*BEHIND_NOTE, "0 g") + fill(*BEHIND_NOTE) + WHITE_NOTE, "colour"),
        (image(plain("black"), 60, 190, 100, 15) + NOTE, "colour"),
        (rule(80, 180, 80, 220) + WHITE_NOTE, "colour"),
        (f"q /clear gs {NOTE} Q\n", "transparent"),
        (text("Old note", y=200, invisible=True), "transparent"),
        (NOTE.replace("0 Tr", "7 Tr"), "transparent"),
        (f"q {area(300, 300, 50, 50)}W n {NOTE} Q\n", "clipped"),
        (text("Old note", y=200, size=0.5), "small"),
    ],
)
def test_text_that_cannot_be_seen_is_reported_with_its_cause(note, cause):
    data = sheet(RENT, note)
    assert seen(data) == NOTE_HIDDEN
    [entry] = (entry for entry in read(data).coverage.skipped if entry.what == INVISIBLE_TEXT)
    assert (entry.place, cause in entry.reason) == ("page 1", True)


@pytest.mark.parametrize(
    "note",
    [
        fill(*BEHIND_NOTE, "0 0 0.5 rg") + WHITE_NOTE,
        fill(*BEHIND_NOTE, "/half gs 0 g") + WHITE_NOTE,
        "".join(fill(60, y, 100, 2, "0 g") for y in range(186, 210, 2)) + WHITE_NOTE,
        image(plain("navy"), 60, 190, 100, 15) + WHITE_NOTE,
        f"q {area(*BEHIND_NOTE)}W n /dusk sh Q\n" + WHITE_NOTE,
        WHITE_NOTE.replace("0 Tr", "2 Tr"),
        text("Old note", y=200, grey=0.8),
        text("Old note", y=200, size=3),
        NOTE.replace("0 Tr", "7 Tr").replace("ET", f"ET {fill(*BEHIND_NOTE, '0 g')}"),
    ],
    ids=["band", "tint", "strips", "image", "shading", "outline", "grey", "small", "stencil"],
)
def test_text_that_stands_out_from_its_background_is_read(note):
    ramp = "<< /FunctionType 2 /Domain [0 1] /C0 [0] /C1 [0.4] /N 1 >>"
    dusk = f"<< /ShadingType 2 /ColorSpace /DeviceGray /Coords [0 0 595 0] /Function {ramp} >>"
    assert seen(sheet(RENT, note, resources=f"/Shading << /dusk {dusk} >>")) == NOTE_SHOWN


def test_text_is_read_though_its_invisible_shadow_is_drawn_first():
    assert seen(sheet(RENT, text("Old note", 72.5, 200.5, grey=1), NOTE))[0] == NOTE_SHOWN[0]


def test_a_figure_that_a_clip_cuts_is_kept_whole():
    data = sheet(f"q {area(60, 80, 72, 40)}W n {RENT} Q\n")
    assert seen(data) == ("Rent is 1,250", "a month.")


def test_the_box_of_a_form_clips_its_text():
    drawing = form(RENT + NOTE, box=f"0 {HEIGHT - 150} 595 {HEIGHT}")
    data = sheet("/part Do", objects=[drawing], resources="/XObject << /part 10 0 R >>")
    assert seen(data) == NOTE_HIDDEN


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        ("10 0 R", NOTE_SHOWN),
        ("11 0 R", NOTE_HIDDEN),
        ("<< /Type /OCMD /OCGs [10 0 R 11 0 R] /P /AllOn >>", NOTE_HIDDEN),
        ("<< /Type /OCMD /OCGs [10 0 R 11 0 R] /P /AnyOn >>", NOTE_SHOWN),
    ],
)
@pytest.mark.parametrize(
    "content",
    [
        f"/OC /layer BDC /P << /MCID 0 >> BDC {NOTE} EMC EMC",
        "/own Do",
        "/OC /layer BDC /bare Do EMC",
    ],
    ids=["marked", "form", "marked form"],
)
def test_a_layer_is_read_only_if_it_is_on(content, layer, expected):
    objects = [*LAYERS, form(NOTE, f"/OC {layer}"), form(NOTE)]
    resources = f"/Properties << /layer {layer} >> /XObject << /own 12 0 R /bare 13 0 R >>"
    data = sheet(RENT, content, objects=objects, resources=resources, catalog=SWITCHES)
    assert seen(data) == expected


def test_two_layers_in_one_place_are_told_apart():
    content = f"/OC /off BDC {text('Fee 45')} EMC /OC /on BDC {text('Fee 80')} EMC"
    resources = "/Properties << /on 10 0 R /off 11 0 R >>"
    data = sheet(content, objects=LAYERS, resources=resources, catalog=SWITCHES)
    assert seen(data) == ("Fee 80", "Fee 45")


@pytest.mark.parametrize(
    ("flags", "expected"), [(2, NOTE_HIDDEN), (32, NOTE_HIDDEN), (4, NOTE_SHOWN)]
)
@pytest.mark.parametrize("kind", ["FreeText /Contents (Old note)", "Widget /FT /Tx /V (Old note)"])
def test_a_hidden_text_box_or_field_is_left_out(kind, flags, expected):
    note = annotation(kind, *BEHIND_NOTE, f"/F {flags} /T (note)")
    assert seen(sheet(RENT, annotations=[note])) == expected


@pytest.mark.parametrize("words", [PROSE.strip(), "Paid in full"], ids=["long", "short"])
@pytest.mark.parametrize("under", [True, False], ids=["under the picture", "invisible"])
def test_a_scans_text_is_read_beside_a_visible_stamp(words, under):
    picture, layer = scan(photographed(paragraph(words))), paragraph(words, invisible=not under)
    stamp = text("Received by the office on Monday", y=400)
    data = sheet(layer, picture, stamp) if under else sheet(picture, layer, stamp)
    assert seen(data) == (f"{words} Received by the office on Monday", "")


def test_a_bar_on_a_scan_hides_the_recognised_text_under_it():
    layer = RENT.replace("0 Tr", "3 Tr")
    assert seen(sheet(scan(photographed(RENT)), layer, fill(*SUM, "0 g"))) == WITHOUT_SUM


def test_invisible_text_on_a_background_picture_is_no_scan():
    assert seen(sheet(scan(), RENT, text("Old note", y=200, invisible=True))) == NOTE_HIDDEN


def test_a_picture_over_the_whole_page_covers_what_it_does_not_show():
    assert seen(sheet(NOTE, scan(), RENT)) == NOTE_HIDDEN
