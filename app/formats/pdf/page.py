"""What is drawn on a page, before any of it is understood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from app.document.spans import Place
from app.formats.pdf.geometry import Frame, Rect

ASCENT, DESCENT = 0.85, 0.22  # of the type size; the fonts' own figures are often wild
PLACED_GAP = 0.3  # of the type size: just over the space of Helvetica, which is a wide one

# These follow from the usual sizes of slides and of paper, and were not fitted.
_SLIDE_ASPECT = 1.2  # the least ratio of a slide's width to its height
_MIN_WIDE = 0.9  # the share of a deck's pages that are that wide
_MAX_SLIDE_BYTES = 1200  # of text on an average slide: some 200 words, half of a full page


class Style(NamedTuple):
    font: str
    size: float
    bold: bool = False
    italic: bool = False
    mono: bool = False
    colour: int = 0  # 0xRRGGBB


class Run(NamedTuple):
    """Neighbouring characters of one style."""

    text: str
    rect: Rect
    style: Style
    order: int  # its place in the order of drawing
    spaced: bool = False  # whether a space was drawn before it
    angle: int = 0  # degrees from the page's main direction of text
    struck: bool = False

    @property
    def baseline(self) -> float:
        """Where its letters stand, measured from their heads towards their feet."""
        feet = {90: self.rect.right, 180: -self.rect.top, 270: -self.rect.left}
        return feet.get(self.angle, self.rect.bottom) - DESCENT * self.style.size


class Jump(NamedTuple):
    """Words that link to a place in the same file."""

    words: str  # without their spaces
    rect: Rect
    page: int
    x: float | None  # in that page's own space
    y: float | None


class Hidden(NamedTuple):
    """Text that no viewer shows."""

    cause: str  # a clause: "It is covered"
    words: str


@dataclass(frozen=True, slots=True)
class Graphics:
    rules: tuple[Rect, ...] = ()  # straight lines along the axes, and the sides of boxes
    shapes: tuple[Rect, ...] = ()  # the bounds of every path
    images: tuple[Rect, ...] = ()
    checksums: Mapping[Rect, int] = field(default_factory=dict)  # of the image at each place
    curves: tuple[tuple[Rect, int], ...] = ()  # the bounds and segment count of intricate paths


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    frame: Frame
    runs: tuple[Run, ...] = ()
    graphics: Graphics = Graphics()
    unmapped: int = 0  # characters whose font does not say what they are
    cropped: str = ""  # the text outside the visible page
    comments: int = 0
    recognised: bool = False  # the text comes from OCR, ours or the scanner's
    jumps: tuple[Jump, ...] = ()
    hidden: tuple[Hidden, ...] = ()

    def place(self, rect: Rect) -> Place:
        return Place(self.number, self.frame.shown(rect))


def is_deck(pages: Sequence[Page]) -> bool:
    """Tell whether the pages are slides.

    Slides are wide, and hold a fraction of the text that a report printed sideways does.
    A page of vertical lines is wide only because it was turned to be read.
    """
    level = (page.frame for page in pages if (page.frame.turns - page.frame.shown_turns) % 4 != 3)
    wide = sum(frame.width > _SLIDE_ASPECT * frame.height for frame in level)
    if len(pages) < 2 or wide < _MIN_WIDE * len(pages):
        return False
    # A Chinese character, of three bytes, says about as much as three letters.
    size = sum(len(run.text.encode(errors="replace")) for page in pages for run in page.runs)
    return size < _MAX_SLIDE_BYTES * len(pages)
