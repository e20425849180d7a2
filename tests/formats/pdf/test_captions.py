import pytest
from PIL import Image

from tests.formats.pdf.reading import PROSE, outline, text_of
from tests.formats.samples.pdf import box, image, paragraph, pdf, text

CHAPTERS = ["Unpacking", "Cleaning", "Storage"]
VIEWS = ["Front view", "Rear view", "Side view"]
LEFT, CENTRE = 72, 198  # where a picture 200 points wide starts


def picture(n, x=LEFT, y=200):
    """A picture 150 points high, unlike the others so that it is no logo."""
    return image(Image.new("RGB", (40, 30), (60 * n, 90, 200)), x, y)


def bold(words, x=LEFT, y=100, size=10):
    return text(words, x, y, size=size, font="bold")


def centred(words, y, size=10):
    return bold(words, 298 - 0.26 * size * len(words), y, size)


def prose(n, y):
    return paragraph(f"{CHAPTERS[n]} takes care. {PROSE}", y=y)


def guide(draw, size=16):
    """Three chapters of a page each, with what ``draw`` gives under their first paragraph."""
    return pdf(*([bold(CHAPTERS[n], size=size), prose(n, 124), *draw(n)] for n in range(3)))


def titles(data):
    return [title for _, title in outline(data)]


@pytest.mark.parametrize("size", [10, 13, 22])
@pytest.mark.parametrize(
    "place",
    [
        lambda n, size: [picture(n), bold(VIEWS[n], y=354 + size, size=size)],
        lambda n, size: [picture(n, CENTRE, 230), centred(VIEWS[n], 220, size)],
        lambda n, size: [picture(n), bold(VIEWS[n], 290, 280, size)],
        lambda n, size: [picture(n), bold(VIEWS[n], 90, 280, size)],
    ],
    ids=["under", "centred over", "beside", "on"],
)
def test_lines_in_a_type_that_only_pictures_have_are_captions(place, size):
    data = guide(lambda n: [*place(n, size), prose(n, 410)])
    assert titles(data) == CHAPTERS
    assert all(view in text_of(data) for view in VIEWS)


@pytest.mark.parametrize(
    "place",
    [
        lambda n: [picture(n), bold(VIEWS[n], y=366, size=16), prose(n, 410)],
        lambda n: [picture(n, CENTRE, 230), centred(VIEWS[n], 220, 16), prose(n, 410)],
        lambda n: [picture(n), bold(VIEWS[n], 290, 280, 16), prose(n, 410)],
        lambda n: [picture(n), bold(VIEWS[n], y=385, size=16)],
    ],
    ids=["hanging from it", "centred", "beside", "with no text"],
)
def test_a_caption_in_the_chapters_type_is_told_by_its_place(place):
    assert titles(guide(place)) == CHAPTERS


def test_lines_over_pictures_with_no_text_are_captions():
    assert titles(guide(lambda n: [bold(VIEWS[n], y=220, size=13), picture(n, y=230)])) == CHAPTERS


@pytest.mark.parametrize("label", ["Plate IV Lid", "Picture 2: Lid", "插图二 壶盖", "图片3 壶盖"])
def test_a_word_for_a_picture_makes_a_caption_in_any_type(label):
    data = guide(
        lambda n: [bold(label, y=220, size=16), picture(n, y=230), prose(n, 410)][n and 3 :]
    )
    assert titles(data) == CHAPTERS


def test_the_words_under_a_figures_number_are_its_caption():
    def draw(n):
        lines = [text(f"Figure {n + 1}", y=364), bold(VIEWS[n], y=382, size=12)]
        return [picture(n), *lines, prose(n, 420)]

    assert titles(guide(draw)) == CHAPTERS


def test_a_plain_drawing_has_a_caption_too():
    def draw(n):
        shapes = [box(80 + n, 200, 90, 120), box(150 + n, 240, 70, 110)]
        return [*shapes, bold(VIEWS[n], 80, 366, 13), prose(n, 410)]

    assert titles(guide(draw)) == CHAPTERS


@pytest.mark.parametrize(
    ("before", "after"),
    [("4 Hold it level.", "5 Press Start."), ("Hold it like this:", PROSE[:83])],
)
def test_a_line_in_the_middle_of_an_instruction_is_no_chapter(before, after):
    step = [text(before, y=195), bold("Posture", y=220, size=16), picture(0, y=230)]
    assert titles(guide(lambda n: [] if n else [*step, text(after, y=400)])) == CHAPTERS


def test_a_large_line_over_a_picture_that_the_contents_page_omits_is_a_caption():
    contents = [
        text(title + " ." * 30, y=100 + 15 * n) + text(str(n + 1), 515, 100 + 15 * n)
        for n, title in enumerate(CHAPTERS)
    ]
    pages = [[bold(title, size=16), prose(n, 124)] for n, title in enumerate(CHAPTERS)]
    pages[1] += [bold("Posture", y=220, size=16), picture(0, y=230), prose(0, 410)]
    assert titles(pdf(contents, *pages)) == CHAPTERS


def test_a_caption_that_a_pages_end_parts_from_its_picture_is_still_one():
    first = [bold("Unpacking", size=16), prose(0, 124), picture(0, CENTRE)]
    first += [centred("Front view", 366, 13), prose(1, 410), picture(1, CENTRE, 600)]
    second = [centred("Rear view", 80, 13), prose(2, 110), bold("Storage", y=220, size=16)]
    assert titles(pdf(first, [*second, prose(0, 244)])) == ["Unpacking", "Storage"]


@pytest.mark.parametrize(
    "place",
    [
        lambda n: [bold(VIEWS[n], y=220, size=13), picture(n, y=230), prose(n, 410)],
        lambda n: [picture(n), bold(VIEWS[n], y=386, size=13), prose(n, 404)],
        lambda n: [
            picture(n),
            bold(VIEWS[n], 290, 212, 13),
            paragraph(PROSE, 290, 230, width=230),
        ],
        lambda n: [
            picture(n),
            text(f"Figure {n + 1} The lid", y=364),
            bold(VIEWS[n], y=386, size=13),
            prose(n, 420),
        ],
    ],
    ids=["over", "after", "beside", "after its caption"],
)
def test_a_heading_next_to_a_picture_stays_one(place):
    assert outline(guide(place)) == [
        pair for n in range(3) for pair in ((1, CHAPTERS[n]), (2, VIEWS[n]))
    ]


def test_chapters_may_each_open_under_a_banner():
    pages = ([picture(n, y=60), bold(CHAPTERS[n], y=228, size=16), prose(n, 270)] for n in range(3))
    assert titles(pdf(*pages)) == CHAPTERS


def test_a_section_may_hold_only_a_picture():
    pages = [[bold(title, size=16), prose(n, 124)] for n, title in enumerate(CHAPTERS)]
    pages[1] += [bold("Wiring", y=220, size=16), picture(0, y=230)]
    assert titles(pdf(*pages)) == ["Unpacking", "Cleaning", "Wiring", "Storage"]


def test_a_heading_under_a_picture_that_has_its_caption_over_it_stays_one():
    def draw(n):
        captioned = [bold(VIEWS[n], y=220, size=22), picture(n, y=230)]
        return [*captioned, bold(f"Hints for day {n}", y=398), prose(n, 420)]

    assert titles(guide(draw))[:2] == ["Unpacking", "Hints for day 0"]
