"""What DrawingML shapes are filled with, and which of their text cannot be seen against that."""

from collections.abc import Iterator, Sequence

from app.document.visibility import blends_in
from app.formats.ooxml.colours import Theme
from app.formats.ooxml.markup import A, Element, integer, is_true
from app.formats.ooxml.text import paragraph_properties

CLEAR = -1
"""Stands for no fill. Any other paint is 0xRRGGBB, or None if it is not one known colour."""

HIDDEN = "It is hidden"

_FILLS = [A + f"{kind}Fill" for kind in ("no", "solid", "grad", "blip", "patt", "grp")]
_MIN_ALPHA = 5_000  # of 100,000
_MAX_SPECK = 100  # hundredths of a point: the smallest type that Office allows
_SHOWS_ANYWAY = (A + "highlight", A + "hlinkClick")  # a link has the theme's colour


def is_hidden(shape: Element) -> bool:
    """Tell whether a shape is switched off, as the first of its own first properties says."""
    return bool(len(shape) and len(shape[0])) and is_true(shape[0][0].get("hidden"))


def stated_fill(properties: Sequence[Element]) -> Element | None:
    """Return the fill of the first of some shape, cell or run properties to state one."""
    return next((fill for one in properties for fill in one.iterchildren(*_FILLS)), None)


def paint(fill: Element, theme: Theme) -> int | None:
    if fill.tag == A + "noFill":
        return CLEAR
    if fill.tag in _FILLS and fill.tag != A + "solidFill":
        return None
    for alpha in fill.iter(A + "alpha"):
        if 0 <= integer(alpha.get("val"), -1) < _MIN_ALPHA:
            return CLEAR
    return theme.colour(fill)


def shape_paint(lineage: Sequence[Element], theme: Theme) -> int | None:
    """Return the fill of a shape. ``lineage`` is the shape, then its placeholders."""
    for shape in lineage:
        if (fill := stated_fill(shape.findall("{*}spPr"))) is not None:
            return paint(fill, theme)
        if is_true(shape.get("useBgFill")):
            return None
        for reference in shape.iterfind(f"{{*}}style/{A}fillRef"):
            # The theme's first fill is its plain one, or a faint gradient of that colour.
            return {0: CLEAR, 1: theme.colour(reference)}.get(integer(reference.get("idx")))
    return CLEAR


def take_unseen(
    body: Element,
    styles: Sequence[Element],
    theme: Theme,
    usual: int | None,
    behind: int | None,
) -> Iterator[tuple[str, str]]:
    """Empty the runs of a ``txBody`` that cannot be seen, and yield the cause and words of each.

    ``usual`` is the colour of a run that states none, and ``behind`` that of what it lies on.
    """
    for paragraph in body.iterchildren(A + "p"):
        levels = paragraph_properties(paragraph, styles)
        defaults = [run for one in levels for run in one.iterchildren(A + "defRPr")]
        for text in paragraph.iter(A + "t"):
            if not (words := text.text or "").strip():
                continue
            properties = [*text.itersiblings(A + "rPr", preceding=True), *defaults]
            if cause := _why_unseen(properties, theme, usual, behind):
                text.text = " " * (words != words.strip())
                yield cause, words


def _why_unseen(
    properties: Sequence[Element], theme: Theme, usual: int | None, behind: int | None
) -> str | None:
    size = next(filter(None, (one.get("sz") for one in properties)), None)
    if size and integer(size, _MAX_SPECK + 1) <= _MAX_SPECK:
        return "Its type has no size"
    fill = stated_fill(properties)
    if (ink := usual if fill is None else paint(fill, theme)) is None:
        return None
    if ink != CLEAR and (behind is None or not blends_in(ink, behind)):
        return None
    if any(_is_set_off(part) for one in properties for part in one):
        return None
    return "It is transparent" if ink == CLEAR else "It has the colour of its background"


def _is_set_off(setting: Element) -> bool:
    """Tell whether a run's setting is an outline, a shadow or the like, which shows its letters."""
    if setting.tag == A + "ln":
        return (fill := stated_fill([setting])) is not None and fill.tag != A + "noFill"
    return setting.tag in _SHOWS_ANYWAY or (setting.tag == A + "effectLst" and len(setting) > 0)
