"""Take out of a slide the text that its audience never sees, and report it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image

from app.document.spans import Place, characters
from app.errors import UnreadableFile
from app.formats.ooxml.colours import Theme
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import A, Element, P, R, attribute, integer
from app.formats.ooxml.package import Package
from app.formats.ooxml.paint import CLEAR, HIDDEN, paint, stated_fill, take_unseen
from app.formats.ooxml.text import shape_text
from app.formats.slides.canvas import Layer, Rectangle, colour_under, layers, written_part
from app.formats.slides.layouts import TITLES, Layout, placeholder_type, shows_master

_OFF_SLIDE, _COVERED = "It is off the slide", "It is covered"
_MAX_SHAPES = 1000  # on a slide with more, shapes are not compared with each other
_FIRST_BACKGROUND = 1001  # the number of the theme's plain background
_MIN_LETTER = 6 * 12 * 12_700**2  # the area of a letter of 12 points, in English Metric Units


@dataclass(frozen=True, slots=True)
class Screen:
    """What a deck is shown on."""

    package: Package
    ledger: Ledger
    bounds: Rectangle | None
    _backdrops: dict[Element, list[Layer]] = field(default_factory=dict)  # by layout

    def clear_unseen(self, part: str, root: Element, layout: Layout, place: Place) -> None:
        theme = layout.theme(root)
        own = layers(root, layout, theme)
        fixed = self._backdrop(layout, place) if shows_master(root) else []
        is_crowded = len(own) > _MAX_SHAPES
        moving = {target.get("spid") for target in root.iter(P + "spTgt")}
        still = {one.shape for one in own if not moving or moving.isdisjoint(_ids(one.shape))}
        background = _background((root, *layout.roots), theme)
        covers = [(n, o) for n, o in enumerate(own) if o.fills_bounds and o.shape in still]
        for index, layer in enumerate(own):
            above = [] if is_crowded else [o for n, o in covers if n > index]
            if layer.is_hidden:
                self._remove(layer, place, HIDDEN)
            elif layer.shape in still and self._is_off(layer):
                self._remove(layer, place, _OFF_SLIDE)
            elif layer.shape in still and any(self._covers(part, o, layer) for o in above):
                self._remove(layer, place, _COVERED)
            elif not is_crowded:
                under = colour_under(layer, [*fixed, *own[:index]], background)
                # An animation may bring another shape under the text, or give it another colour.
                behind = under if layer.shape in still else None
                self._clear_runs(layer.shape, layout, theme, behind, place)

    def _backdrop(self, layout: Layout, place: Place) -> list[Layer]:
        """Return what a layout and its master draw under a slide, with what they hide taken out."""
        if not layout.roots:
            return []
        if layout.roots[0] not in self._backdrops:
            shown = layout.roots if shows_master(layout.roots[0]) else layout.roots[:1]
            theme = layout.theme(layout.roots[0])
            found = (one for root in reversed(shown) for one in layers(root, Layout(), theme))
            fixed = [one for one in found if placeholder_type(one.shape) is None]
            for layer in fixed:
                if layer.is_hidden or self._is_off(layer):
                    self._remove(layer, place, HIDDEN if layer.is_hidden else _OFF_SLIDE)
            self._backdrops[layout.roots[0]] = fixed
        return self._backdrops[layout.roots[0]]

    def _is_off(self, layer: Layer) -> bool:
        """Tell whether a shape is off the slide. A title there names the slide, and stays."""
        if not self.bounds or not layer.bounds or layer.bounds.meets(self.bounds):
            return False
        return placeholder_type(layer.shape) not in TITLES

    def _covers(self, part: str, cover: Layer, layer: Layer) -> bool:
        if not (cover.bounds and layer.bounds) or cover.is_hidden:
            return False
        if not cover.bounds.meets(layer.bounds):
            return False
        if not cover.bounds.holds(written_part(layer, layer.bounds)):
            return False
        left, top, right, bottom = cover.bounds
        letters = len(_words(layer.shape))
        if not letters or letters * _MIN_LETTER > (right - left) * (bottom - top):
            return False  # text runs on outside a frame that is too small for it
        if cover.shape.tag == P + "pic":
            return placeholder_type(layer.shape) not in TITLES and self._is_opaque(
                part, cover.shape
            )
        return cover.paint is not None or _is_opaque_fill(cover.shape)

    def _is_opaque(self, part: str, picture: Element) -> bool:
        blip = picture.find(f"{P}blipFill/{A}blip")
        if blip is None or any(effect.tag != A + "extLst" for effect in blip):
            return False
        try:
            data = self.package.read(self.package.target(part, blip.get(R + "embed")) or "")
            with Image.open(BytesIO(data), formats=("JPEG", "PNG")) as image:
                return not image.has_transparency_data
        except (UnreadableFile, OSError, Image.DecompressionBombError):
            return False

    def _remove(self, layer: Layer, place: Place, cause: str) -> None:
        if words := _words(layer.shape):
            self.ledger.hide(place, cause, words)
        elif layer.shape.tag in (P + "graphicFrame", P + "pic"):
            self.ledger.skip("picture or chart", place, f"{cause.lower()}, so it is not shown")
        del layer.shape[:]

    def _clear_runs(
        self,
        shape: Element,
        layout: Layout,
        theme: Theme,
        behind: int | None,
        place: Place,
    ) -> None:
        found: list[tuple[str, str]] = []
        for body in shape.iterchildren(P + "txBody"):
            usual = theme.colours.get("tx1")
            if (font := shape.find(f"{P}style/{A}fontRef")) is not None and len(font):
                usual = theme.colour(font)
            elif placeholder_type(shape) not in (None, *TITLES, "body", "obj"):
                usual = None  # which of the master's styles it follows is not known
            styles = layout.list_styles(shape) if font is None else []
            found += take_unseen(body, styles, theme, usual, behind)
        for cell in shape.iter(A + "tc") if shape.tag == P + "graphicFrame" else ():
            # A table's style gives the colours that its cells do not state.
            fill = stated_fill(cell.findall(A + "tcPr"))
            own = None if fill is None else paint(fill, theme)
            for body in cell.iterchildren(A + "txBody"):
                found += take_unseen(body, (), theme, None, _unless_clear(own))
        for cause, words in found:
            self.ledger.hide(place, cause, words)


def _unless_clear(colour: int | None) -> int | None:
    return None if colour == CLEAR else colour


def _is_opaque_fill(shape: Element) -> bool:
    """Tell whether a shape whose colour is not plain, such as a gradient, lets nothing through."""
    fill = stated_fill(shape.findall(P + "spPr"))
    if fill is None:
        return integer(attribute(shape, f"{P}style/{A}fillRef", "idx")) > 0
    is_painted = fill.tag in (A + "solidFill", A + "gradFill")
    return is_painted and next(fill.iter(A + "alpha"), None) is None


def _words(shape: Element) -> str:
    return characters(shape_text(shape))


def _ids(shape: Element) -> list[str | None]:
    """Return the ids by which an animation may name a shape: its own, and those of its groups."""
    holders = (shape, *shape.iterancestors(P + "grpSp"))
    return [attribute(holder, f"*/{P}cNvPr", "id") for holder in holders]


def _background(roots: Sequence[Element], theme: Theme) -> int | None:
    """Return the colour of a slide's background, which is its own, its layout's or its master's."""
    for stated in (one for root in roots for one in root.iterfind(f"{P}cSld/{P}bg/*")):
        if stated.tag == P + "bgRef":
            return theme.colour(stated) if integer(stated.get("idx")) == _FIRST_BACKGROUND else None
        fill = stated_fill([stated])
        return None if fill is None else _unless_clear(paint(fill, theme))
    return theme.colours.get("bg1")
