"""PowerPoint decks (.pptx, .pptm, .ppsx). Each slide is a section, and its page is its number."""

from collections.abc import Iterator
from dataclasses import replace

from app.document.blocks import Block, Kind, heading, paragraph
from app.document.headings import MAX_TITLE_WIDTH, display_width
from app.document.reading import Coverage, OutlineSource, Reading
from app.document.spans import Place
from app.document.writer import as_shown
from app.errors import UnreadableFile
from app.formats.ooxml.graphics import Graphics
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import A, Element, P, R, attribute, integer
from app.formats.ooxml.package import Package, damaged
from app.formats.slides.canvas import Rectangle
from app.formats.slides.continued import continuing, ending
from app.formats.slides.layouts import Layout, shows_master
from app.formats.slides.order import Shape
from app.formats.slides.shapes import ShapeReader
from app.formats.slides.unseen import Screen
from app.formats.source import Source

_SECTION = "{http://schemas.microsoft.com/office/powerpoint/2010/main}section"
_SLIDE_NUMBERS = f".//{A}fld[@type='slidenum']/{A}t"
_MIN_SIDE = 914_400  # the standard's least; LibreOffice writes less for a deck that had no size
_USUAL_HEIGHT = 6_858_000  # of a slide, in English Metric Units


def read(source: Source) -> Reading:
    package = Package(source)
    main = package.main_part()
    root = package.xml(main)
    if root.tag != P + "presentation":
        raise UnreadableFile(
            f"{source.name} is not a presentation inside. Give it the ending of its real format.",
            code="wrong_format",
        )
    entries = root.findall(f"{P}sldIdLst/{P}sldId")
    source.check_page_count(len(entries), "slides")
    sections = _sections(root)
    deck = _Deck(package, root)
    blocks: list[Block] = []
    for number, entry in enumerate(entries, 1):
        part = package.target(main, entry.get(R + "id"))
        if part is None:
            raise damaged(source, f"slide {number} is missing")
        if name := sections.get(entry.get("id")):
            blocks.append(heading(name, 1, Place(number)))
        blocks.extend(deck.slide(part, Place(number), level=2 if sections else 1))
    counts = {"slides": len(entries), **+deck.ledger.counts}
    return Reading(
        tuple(blocks),
        Coverage((OutlineSource.SLIDES,), counts, deck.ledger.skipped()),
        images=tuple(deck.ledger.images.values()),
        total_pages=len(entries),
    )


def _sections(root: Element) -> dict[str | None, str]:
    """Return the names of the deck's sections by their first slide's id, if it has several."""
    firsts = {attribute(one, "*/*", "id"): one.get("name", "") for one in root.iter(_SECTION)}
    firsts.pop(None, None)
    return firsts if len(firsts) > 1 else {}


class _Deck:
    def __init__(self, package: Package, root: Element) -> None:
        self.ledger = Ledger("slide")
        width, height = (integer(attribute(root, P + "sldSz", name)) for name in ("cx", "cy"))
        self._package, self._height = package, height or _USUAL_HEIGHT
        bounds = Rectangle(0, 0, width, height) if min(width, height) >= _MIN_SIDE else None
        self._screen = Screen(package, self.ledger, bounds)
        self._first_number = integer(root.get("firstSlideNum"), 1)
        self._graphics = Graphics(package, self.ledger)
        self._layouts: dict[str, Layout] = {}
        self._given: set[str] = set()
        self._ending: list[Block] = []  # of the slide before

    def slide(self, part: str, place: Place, level: int) -> Iterator[Block]:
        root, layout = self._package.xml(part), self._layout(part)
        for number in root.iterfind(_SLIDE_NUMBERS):
            number.text = str(self._first_number + (place.page or 1) - 1)  # it is stored stale
        self._screen.clear_unseen(part, root, layout, place)
        shapes = self._reader(part, place, layout).slide(root)
        title = _title(shapes, self._height)
        # Without a heading of its own, a slide would be cited under the title of the one before.
        yield (head := heading(title.spans if title else f"Slide {place.page}", level, place))
        shapes = [_without_text(shape) if shape is title else shape for shape in shapes]
        shapes = continuing(self._ending, head if title else None, shapes)
        self._ending = ending(head, shapes)
        yield from (block for shape in shapes for block in shape.blocks)
        for blip in root.iterfind(f"{P}cSld/{P}bg//{A}blip"):
            yield from self._graphics.picture(part, blip, place)
        if shows_master(root):
            for text in layout.fixed_text(place):
                if as_shown(text) not in self._given:
                    self._given.add(as_shown(text))
                    yield paragraph(text)
        yield from self._notes(part, place)
        if self._package.related(part, "comments"):
            self.ledger.skip("comment", place, "reviewers' comments are not part of the text")

    def _reader(self, part: str, place: Place, layout: Layout) -> ShapeReader:
        return ShapeReader(
            self._package, part, place, layout, self._graphics, self.ledger, self._given
        )

    def _layout(self, slide: str) -> Layout:
        for part in self._package.related(slide, "slideLayout"):
            if part not in self._layouts:
                self._layouts[part] = Layout.read(self._package, part)
            return self._layouts[part]
        return Layout()

    def _notes(self, slide: str, place: Place) -> Iterator[Block]:
        for part in self._package.related(slide, "notesSlide"):
            root = self._package.xml(part)
            for number in root.iterfind(_SLIDE_NUMBERS):
                number.text = ""  # the page's own, which from a .ppt is in no placeholder
            shapes = self._reader(part, place, Layout()).slide(root)
            if shapes:
                self.ledger.counts["notes"] += 1
                yield paragraph("Speaker notes:", place)
            yield from (block for shape in shapes for block in shape.blocks)


def _without_text(shape: Shape) -> Shape:
    return replace(shape, blocks=tuple(b for b in shape.blocks if b.kind is Kind.FIGURE))


def _title(shapes: list[Shape], height: int) -> Shape | None:
    """Find the title placeholder, or else a short line at the top, as designed decks have."""
    for shape in shapes:
        if shape.is_title:
            return shape
    first = next((shape for shape in shapes if any(map(str.isalpha, shape.text))), None)
    if first is None or "\n" in first.text or display_width(first.text) > MAX_TITLE_WIDTH:
        return None
    is_alone = sum(bool(shape.text) for shape in shapes) <= 2
    return first if is_alone or first.frame.start[1] < height / 5 else None
