import pytest

from tests.formats.results import outline, read
from tests.formats.samples import containers
from tests.formats.samples.word import docx, p, picture, run

CHAPTERS = ["Unpacking", "Cleaning", "Storage"]
PICTURE = p(picture("i"))
PROSE = p(run("Rinse the filter under the tap and leave it to dry before you put it back."))


def bold(words, size, *, centred=False):
    look = f'<w:b/><w:sz w:val="{2 * size}"/>'
    return p(run(words, look), '<w:jc w:val="center"/>' * centred)


def titles(inside):
    body = "".join(bold(title, 16) + PROSE + inside for title in CHAPTERS)
    data = docx(body, related={"i": ("image", "a.png", containers.picture())})
    return [title for _, title in outline(read("guide.docx", data))]


@pytest.mark.parametrize(
    "inside",
    [
        PICTURE + bold("The lid", 13) + PROSE,
        PICTURE + bold("The lid", 16),
        bold("The lid", 13, centred=True) + PICTURE + PROSE,
        bold("The lid", 22) + PICTURE + PROSE,
        bold("The lid", 13) + PICTURE,
        bold("Plate II The lid", 16) + PICTURE + PROSE,
    ],
    ids=["under", "under, with no text", "centred", "outranking", "over, with no text", "labelled"],
)
def test_an_unstyled_caption_is_no_heading(inside):
    assert titles(inside) == CHAPTERS


def test_a_heading_over_a_picture_and_its_text_stays_one():
    assert titles(bold("The lid", 13) + PICTURE + PROSE)[:2] == ["Unpacking", "The lid"]
