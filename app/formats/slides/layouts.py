"""What a slide inherits from its layout and master: positions, bullets and fixed text."""

from collections.abc import Iterator
from dataclasses import dataclass

from app.document.spans import Place, Span, characters
from app.formats.ooxml.markup import A, Element, P, attribute, integer
from app.formats.ooxml.package import Package
from app.formats.ooxml.text import shape_text
from app.formats.slides.order import Frame

TITLES = ("title", "ctrTitle")

_PLACEHOLDER = f"*/{P}nvPr/{P}ph"
_BODIES = ("body", "obj")


def placeholder_type(shape: Element) -> str | None:
    found = shape.find(_PLACEHOLDER)
    return None if found is None else found.get("type", "obj")


@dataclass(frozen=True, slots=True)
class Layout:
    roots: tuple[Element, ...] = ()  # the layout, then its master

    @classmethod
    def read(cls, package: Package, part: str) -> "Layout":
        return cls(tuple(map(package.xml, (part, *package.related(part, "slideMaster")[:1]))))

    def frame(self, shape: Element) -> Frame:
        for source in self._lineage(shape):
            for transform in (*source.iterfind(f"*/{A}xfrm"), *source.iterfind(P + "xfrm")):
                x, y = (integer(attribute(transform, A + "off", name)) for name in ("x", "y"))
                cx, cy = (integer(attribute(transform, A + "ext", name)) for name in ("cx", "cy"))
                return Frame((x, y), (cx, cy))
        return Frame()

    def list_styles(self, shape: Element) -> list[Element]:
        """Return the styles that a shape inherits for each level of its text, the nearest first."""
        _, *placeholders = self._lineage(shape)
        styles = [source.find(f"{P}txBody/{A}lstStyle") for source in placeholders]
        if placeholder_type(shape) in _BODIES:
            styles += [root.find(f"{P}txStyles/{P}bodyStyle") for root in self.roots]
        return [style for style in styles if style is not None]

    def fixed_text(self, place: Place) -> Iterator[tuple[Span, ...]]:
        """Yield the text that every slide of this layout shows, which prompts are not."""
        for root in self.roots:
            shapes = (shape for shape in root.iter(P + "sp") if placeholder_type(shape) is None)
            texts = (shape_text(shape, place) for shape in shapes)
            yield from (text for text in texts if any(map(str.isalpha, characters(text))))
            if root.get("showMasterSp") in ("0", "false"):
                break

    def _lineage(self, shape: Element) -> Iterator[Element]:
        """Yield the shape, the layout's placeholder of its index, and the master's of its type."""
        yield shape
        kind = placeholder_type(shape)
        if kind is None or not self.roots:
            return
        index = attribute(shape, _PLACEHOLDER, "idx") or "0"
        for other in self.roots[0].iter(P + "sp"):
            if placeholder_type(other) and (attribute(other, _PLACEHOLDER, "idx") or "0") == index:
                yield other
        general = "title" if kind in TITLES else "body" if kind in _BODIES else kind
        for master in self.roots[1:]:
            yield from (one for one in master.iter(P + "sp") if placeholder_type(one) == general)
