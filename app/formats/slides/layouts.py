"""What a slide inherits from its layout and master: positions, bullets and standing text."""

from collections.abc import Iterator
from dataclasses import dataclass

from app.formats.ooxml.markup import A, Element, P, attribute, integer, local_name
from app.formats.ooxml.package import Package
from app.formats.ooxml.text import plain_text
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

    def is_bulleted(self, shape: Element) -> bool:
        styles = [source.find(f"{P}txBody/{A}lstStyle") for source in self._lineage(shape)]
        if placeholder_type(shape) in _BODIES:
            styles += [root.find(f"{P}txStyles/{P}bodyStyle") for root in self.roots]
        for style in styles:
            for setting in () if style is None else style.iterfind(f"{A}lvl1pPr/*"):
                if local_name(setting) in ("buNone", "buChar", "buBlip", "buAutoNum"):
                    return local_name(setting) != "buNone"
        return False

    def standing_text(self) -> Iterator[str]:
        """Text that shows on every slide of this layout, unlike the prompts in its placeholders."""
        for root in self.roots:
            shapes = (shape for shape in root.iter(P + "sp") if placeholder_type(shape) is None)
            yield from (
                text for shape in shapes if any(map(str.isalpha, text := plain_text(shape)))
            )
            if root.get("showMasterSp") in ("0", "false"):
                break

    def _lineage(self, shape: Element) -> Iterator[Element]:
        """The shape, the layout's placeholder of its index, and the master's of its type."""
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
