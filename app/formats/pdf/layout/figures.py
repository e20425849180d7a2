"""Find a page's pictures and drawings, and the captions that go with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from app.formats.pdf.elements import Figure, Passage, Table, Unit
from app.formats.pdf.geometry import Rect, clusters, enclose
from app.formats.pdf.lines import Line, level_with, merge, rows
from app.formats.pdf.markers import is_caption, is_figure_caption
from app.formats.pdf.mending import ends_sentence
from app.formats.pdf.page import Page

# These follow from how pages are set. They were checked on the corpus of 12 PDFs, which has no
# marked figures to fit them to.
# Pictures
MIN_SIDE = 24  # points; a smaller image is an icon or a bullet
_TILE_GAP = 0.5  # points between the tiles of one picture
_MIN_BACKDROP = 0.5  # of the page's area
_MIN_OVERPRINT = 200  # characters on a picture that is only their background
# Drawings
_CURVE_GAP = 8  # points between the curves of one drawing
_SHAPE_GAP = 12  # points between the shapes of one
_MIN_SEGMENTS = 150  # of its curves: more than a logo or a rounded box has
_MIN_DRAWING = 3 * MIN_SIDE  # points a side, if it has no caption
_MIN_SKETCH = 2 * MIN_SIDE
_RULE_WIDTH = 4  # points; a thinner shape is a rule
_LABEL_LENGTH = 30  # characters; a longer line is running text
_MAX_LABEL_SIZE = 14  # points
_MAX_LABEL_COVER = 0.12  # of a drawing's area; more text than this makes it a panel
_LABEL_REACH = 15  # points beside a drawing
_MIN_PICTURE_SHARE = 0.8  # of the artwork's area: a picture that fills this much is the figure
# Captions
_CAPTION_REACH = 45  # points between a figure and its caption
_OVERLAP = 10  # points by which a picture's blank edge may run under a caption or a label
_TOUCH = 3  # points by which a shape may run into the box of a line
_NUMBER_LENGTH = 12  # characters, of "Figure 12.3:" on its own
_TAB = 3  # times the type size: from that number to the words
_MIN_WRAPPED = 150  # points: the narrowest line of a caption that goes on in the next
_CAPTION_LINE_GAP = 0.45  # of the type size: the tallest gap between a caption's lines
_SAME_SIZE = 0.3  # points by which the type of a caption's lines may differ
# Running text
_INDENT = 2  # times the type size: how far a paragraph's lines may differ at either end
_MIN_PITCH = 0.5  # of the type size: the least step down from a paragraph's line to the next
_MAX_PITCH = 1.5  # the greatest such step
_MIN_PROSE_SIZE = 0.95  # of the caption's type size; smaller text may be a drawing's label
_MIN_PROSE_WIDTH = 22  # times the type size
_MAX_PHRASE = 12  # characters: so short a label may end in a full stop


def find_figures(
    page: Page, pieces: list[Line], tables: Sequence[Table]
) -> tuple[list[Figure], list[Line]]:
    """Return the figures of a page, and the text that is left."""
    figures = [
        Figure(page, bounds, drawn=len(tiles) > 1)
        for bounds, tiles in pictures(page)
        if not is_backdrop(bounds, page)
    ]
    for opening in [piece for piece in pieces if is_figure_caption(piece.text)]:
        if opening not in pieces or _inside_paragraph(opening, pieces):
            continue
        caption = _caption(opening, pieces)
        used = {run for line in caption for run in line.runs}
        rest = [piece for piece in pieces if piece.runs[0] not in used]
        if figure := _captioned(page, caption, figures, rest, tables):
            figures = [f for f in figures if f.caption or not figure.rect.holds(f.rect)] + [figure]
            pieces = [p for p in rest if not (figure.labels and figure.rect.holds(p.rect))]
    for bounds in _uncaptioned_drawings(
        page, [*(t.rect for t in tables), *(f.rect for f in figures)]
    ):
        labels = [piece for piece in pieces if bounds.holds(piece.rect)]
        prose = any(
            len(piece.text) > _LABEL_LENGTH and bounds.near(piece.rect, 0) for piece in pieces
        )
        if not prose and not _is_panel(bounds, labels):
            figures.append(Figure(page, bounds, (), tuple(map(merge, rows(labels))), drawn=True))
            pieces = [piece for piece in pieces if not bounds.holds(piece.rect)]
    return figures, pieces


def _uncaptioned_drawings(page: Page, taken: list[Rect]) -> Iterator[Rect]:
    """Yield the bounds of maps and illustrations that touch nothing ``taken``.

    They have more curves in one place than a logo or a rounded box has.
    """
    segments = dict(page.graphics.curves)
    for bounds, paths in clusters(segments, _CURVE_GAP):
        intricate = sum(segments[path] for path in paths) > _MIN_SEGMENTS
        free = not any(bounds.near(other, 0) for other in taken)
        if intricate and free and min(bounds.width, bounds.height) > _MIN_DRAWING:
            yield bounds


def sketches(units: Sequence[Unit]) -> list[Rect]:
    """Return the bounds of the drawings, among one page's units, that are too plain for figures.

    They are groups of shapes with no running text, table or figure among them.
    """
    shapes = units[0].page.graphics.shapes
    solid = [s for s in shapes if s.bottom - s.top > _RULE_WIDTH < s.right - s.left]
    if len(solid) < 2:
        return []
    taken = [u for u in units if not isinstance(u, Passage) or len(u.text) > _LABEL_LENGTH]
    return [
        bounds
        for bounds, members in clusters(solid, _SHAPE_GAP)
        if len(members) > 1
        and min(bounds.width, bounds.height) > _MIN_SKETCH
        and not any(bounds.holds(unit.rect) for unit in taken)
    ]


def _is_panel(bounds: Rect, labels: list[Line]) -> bool:
    """Tell whether a drawing is only ornament behind a title or a list.

    A real drawing's labels are small and sparse.
    """
    crowded = sum(label.rect.area for label in labels) > _MAX_LABEL_COVER * bounds.area
    return crowded or any(label.size > _MAX_LABEL_SIZE for label in labels)


def pictures(page: Page) -> list[tuple[Rect, list[Rect]]]:
    """Return each picture's bounds, with the strips or tiles into which a printer cut it."""
    images = [rect for rect in page.graphics.images if not is_backdrop(rect, page)]
    found = clusters(images, _TILE_GAP)
    return [(rect, tiles) for rect, tiles in found if min(rect.width, rect.height) >= MIN_SIDE]


def is_backdrop(image: Rect, page: Page) -> bool:
    """Tell whether the page's text is printed over the image, or was recognised from it."""
    if image.area < _MIN_BACKDROP * page.frame.width * page.frame.height:
        return False
    covered = sum(len(run.text) for run in page.runs if image.holds(run.rect))
    return covered > (0 if page.recognised else _MIN_OVERPRINT)


def _inside_paragraph(opening: Line, pieces: list[Line]) -> bool:
    return any(
        abs(other.rect.left - opening.rect.left) < _INDENT * opening.size
        and _MIN_PITCH * opening.size
        < opening.rect.top - other.rect.top
        < _MAX_PITCH * opening.size
        and other.style == opening.style
        and len(other.text) > _LABEL_LENGTH
        for other in pieces
    )


def _caption(opening: Line, pieces: list[Line]) -> tuple[Line, ...]:
    """Return the line that ``opening`` starts, and those set close under it in the same type."""
    beside = [p for p in pieces if level_with(p.rect, opening.rect) and not is_caption(p.text)]
    first = [opening]
    for piece in sorted(beside, key=lambda piece: piece.rect.left):
        gap = piece.rect.left - first[-1].rect.right
        if len(opening.text) < _NUMBER_LENGTH and 0 <= gap < _TAB * piece.size:
            first.append(piece)
    lines = [merge(first)]
    under = (p for p in pieces if p.rect.top > opening.rect.y and p.rect.across(lines[0].rect) > 0)
    for line in map(merge, rows(under)):
        last = lines[-1]
        close = line.rect.top - last.rect.bottom < _CAPTION_LINE_GAP * last.size
        wraps = last.rect.width > max(line.rect.width - _INDENT * line.size, _MIN_WRAPPED)
        if not (close and wraps and abs(line.size - last.size) < _SAME_SIZE) or is_caption(
            line.text
        ):
            break
        lines.append(line)
    return tuple(lines)


def _captioned(
    page: Page,
    caption: tuple[Line, ...],
    figures: list[Figure],
    pieces: list[Line],
    tables: Sequence[Table],
) -> Figure | None:
    """Return the figure that a caption belongs to: the artwork above, or else the picture below."""
    where = enclose(line.rect for line in caption)
    free = [f for f in figures if not f.caption and f.rect.across(where) > 0]
    fences = [table.rect for table in tables] + [f.rect for f in figures if f.caption]
    art = _artwork_above(where, page, fences + [p.rect for p in pieces if _is_prose(p, caption[0])])
    above = [f for f in free if -_OVERLAP < where.top - f.rect.bottom < _CAPTION_REACH]
    if above and (art is None or above[0].rect.area > _MIN_PICTURE_SHARE * art.area):
        return replace(above[0], caption=caption)
    if art:
        reach = Rect(
            art.left - _LABEL_REACH, art.top - _OVERLAP, art.right + _LABEL_REACH, where.top
        )
        labels = [piece for piece in pieces if reach.holds(piece.rect)]
        bounds = enclose([art, *(label.rect for label in labels)])
        return Figure(page, bounds, caption, tuple(map(merge, rows(labels))), drawn=True)
    below = [f for f in free if -_OVERLAP < f.rect.top - where.bottom < _CAPTION_REACH]
    return replace(below[0], caption=caption) if below else None


def _is_prose(piece: Line, caption: Line) -> bool:
    """Tell whether a piece is running text or another caption, which no drawing reaches over."""
    if is_caption(piece.text):
        return True
    if piece.size < _MIN_PROSE_SIZE * caption.size:
        return False
    return piece.rect.width > _MIN_PROSE_WIDTH * piece.size or (
        ends_sentence(piece.text) and len(piece.text) > _MAX_PHRASE
    )


def _artwork_above(caption: Rect, page: Page, fences: list[Rect]) -> Rect | None:
    """Climb from a caption through shapes that lie close together, as far as the nearest fence."""
    over = [f.bottom for f in fences if f.y < caption.top and f.across(caption) > 0]
    ceiling = max(over, default=0.0) - _TOUCH
    graphics = page.graphics
    marks = [
        mark
        for mark in (*graphics.shapes, *graphics.rules, *graphics.images)
        if mark.top >= ceiling and mark.bottom <= caption.top + _TOUCH
    ]
    beside = [fence for fence in fences if fence.across(caption) <= 0]
    art: Rect | None = None
    for bounds, _ in sorted(clusters(marks, _SHAPE_GAP), key=lambda group: -group[0].bottom):
        gap = (art or caption).top - bounds.bottom
        grown = enclose((art, bounds)) if art else bounds
        if (
            gap < _CAPTION_REACH
            and bounds.height > _RULE_WIDTH
            and not any(map(grown.holds, beside))
        ):
            art = grown
    if art is None or min(art.width, art.height) < MIN_SIDE or art.across(caption) <= 0:
        return None
    return art
