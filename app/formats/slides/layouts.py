"""What a slide inherits from its layout and master: positions, bullets and fixed text."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from app.document.spans import Place, Span, characters
from app.formats.ooxml.colours import Theme
from app.formats.ooxml.markup import A, Element, P, attribute, integer
from app.formats.ooxml.package import Package
from app.formats.ooxml.text import shape_text
from app.formats.slides.order import Frame

TITLES = ("title", "ctrTitle")

_PLACEHOLDER = f"*/{P}nvPr/{P}ph"
_BODIES = ("body", "obj")
_MASTER_STYLES: dict[str | None, str] = {
    **dict.fromkeys(_BODIES, "bodyStyle"),
    **dict.fromkeys(TITLES, "titleStyle"),
}


def placeholder_type(shape: Element) -> str | None:
    found = _placeholder(shape)
    return None if found is None else found.get("type", "obj")


def _placeholder(shape: Element) -> Element | None:
    # A group's own properties come first, and its members' are not among them.
    return next(shape[0].iter(P + "ph"), None) if len(shape) else None


def shows_master(root: Element) -> bool:
    """Tell whether a slide or a layout shows the shapes of those that it is based on."""
    return root.get("showMasterSp") not in ("0", "false")


@dataclass(frozen=True, slots=True)
class Layout:
    roots: tuple[Element, ...] = ()  # the layout, then its master
    theme_root: Element | None = None
    _themes: dict[tuple[tuple[str, str], ...], Theme] = field(default_factory=dict)
    _inherited: dict[tuple[str, str], list[Element]] = field(default_factory=dict)

    @classmethod
    def read(cls, package: Package, part: str) -> "Layout":
        masters = package.related(part, "slideMaster")[:1]
        themes = (theme for master in masters for theme in package.related(master, "theme"))
        return cls(tuple(map(package.xml, (part, *masters))), next(map(package.xml, themes), None))

    def theme(self, slide: Element) -> Theme:
        """Return the theme's colours, in the roles that a slide, its layout or its master gives."""
        paths = (f"{P}clrMapOvr/{A}overrideClrMapping", P + "clrMap")
        maps = (
            one for root in (slide, *self.roots) for path in paths for one in root.iterfind(path)
        )
        roles = next((tuple((str(k), str(v)) for k, v in one.items()) for one in maps), ())
        if roles not in self._themes:
            self._themes[roles] = Theme.of(self.theme_root, dict(roles))
        return self._themes[roles]

    def transform(self, shape: Element) -> Element | None:
        """Return the ``xfrm`` that says where a shape is."""
        for source in self.lineage(shape):
            for child in source:
                if child.tag == P + "xfrm":
                    return child
                for transform in child.iterchildren(A + "xfrm"):
                    return transform
        return None

    def frame(self, shape: Element) -> Frame:
        if (transform := self.transform(shape)) is None:
            return Frame()
        x, y = (integer(attribute(transform, A + "off", name)) for name in ("x", "y"))
        cx, cy = (integer(attribute(transform, A + "ext", name)) for name in ("cx", "cy"))
        return Frame((x, y), (cx, cy))

    def list_styles(self, shape: Element) -> list[Element]:
        """Return the styles that a shape inherits for each level of its text, the nearest first."""
        _, *placeholders = self.lineage(shape)
        styles = [source.find(f"{P}txBody/{A}lstStyle") for source in placeholders]
        if name := _MASTER_STYLES.get(placeholder_type(shape)):
            styles += [root.find(f"{P}txStyles/{P}{name}") for root in self.roots]
        return [style for style in styles if style is not None]

    def fixed_text(self, place: Place) -> Iterator[tuple[Span, ...]]:
        """Yield the text that every slide of this layout shows, which prompts are not."""
        for root in self.roots:
            shapes = (shape for shape in root.iter(P + "sp") if placeholder_type(shape) is None)
            texts = (shape_text(shape, place) for shape in shapes)
            yield from (text for text in texts if any(map(str.isalpha, characters(text))))
            if not shows_master(root):
                break

    def lineage(self, shape: Element) -> list[Element]:
        """Return the shape, the layout's placeholder of its index, and the master's of its type."""
        if not self.roots or (role := _placeholder(shape)) is None:
            return [shape]
        key = role.get("type", "obj"), role.get("idx") or "0"
        if key not in self._inherited:
            self._inherited[key] = list(self._placeholders(*key))
        return [shape, *self._inherited[key]]

    def _placeholders(self, kind: str, index: str) -> Iterator[Element]:
        for other in self.roots[0].iter(P + "sp"):
            if placeholder_type(other) and (attribute(other, _PLACEHOLDER, "idx") or "0") == index:
                yield other
        general = "title" if kind in TITLES else "body" if kind in _BODIES else kind
        for master in self.roots[1:]:
            yield from (one for one in master.iter(P + "sp") if placeholder_type(one) == general)
