"""Turn the pictures, charts and SmartArt that a part refers to into blocks."""

import posixpath
import re

from app.document.blocks import Block, figure, paragraph
from app.document.reading import Image
from app.document.spans import Place
from app.errors import UnreadableFile
from app.formats.ooxml.charts import chart_blocks
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import CX, DGM, C, Element, R
from app.formats.ooxml.package import Package
from app.formats.ooxml.smartart import smartart_block
from app.formats.ooxml.text import shape_text

FRAMED = (C + "chart", CX + "chart", DGM + "relIds")  # the tags that `Graphics.framed` reads

_MEDIA_TYPES = {
    **{f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "bmp", "tiff", "webp")},
    **{".jpg": "image/jpeg", ".jfif": "image/jpeg", ".tif": "image/tiff"},
    **{".emf": "image/emf", ".wmf": "image/wmf", ".svg": "image/svg+xml"},
}
# Office and WPS fill a picture's description with the name of the file that it came from.
_FILE_NAME = re.compile(
    r".*\.(?:png|jpe?g|gif|bmp|tiff?|emf|wmf|svg|webp)|[A-Z]:\\.*|IMG_\d+|[\da-f]{24,}",
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(
    r"描述已自动生成|AI ?生成的内容可能不正确。|AI-generated content may be incorrect\."
    r"|Description automatically generated(?: with \w+ confidence)?"
)


def alt_text(properties: Element | None) -> str:
    """Return the title and description on a ``docPr``, a ``cNvPr`` or a VML shape."""
    if properties is None:
        return ""
    texts = (
        _DISCLAIMER.sub("", properties.get(name, "")).strip() for name in ("title", "descr", "alt")
    )
    return " ".join(text for text in dict.fromkeys(texts) if not _FILE_NAME.fullmatch(text)).strip()


class Graphics:
    """Reads a package's graphics. One that is damaged goes in the ledger, and fails no file."""

    def __init__(self, package: Package, ledger: Ledger) -> None:
        self._package = package
        self._ledger = ledger
        self._ids: dict[str, str] = {}  # by part, since a logo may be shown a thousand times

    def image(self, part: str, reference: Element, place: Place) -> str | None:
        """Keep the image that an ``a:blip`` or a ``v:imagedata`` names, and give its id."""
        id = reference.get(R + "embed") or reference.get(R + "id") or reference.get(R + "link")
        if self._package.address(part, id):
            self._ledger.skip("linked image", place, "it is outside the file, and is not fetched")
            return None
        target = self._package.target(part, id) or ""
        if target not in self._ids:
            try:
                data = self._package.read(target)
            except UnreadableFile:
                self._ledger.skip("image", place, "its data is missing or damaged")
                return None
            suffix = posixpath.splitext(target)[1].lower()
            image = Image(data, _MEDIA_TYPES.get(suffix, "application/octet-stream"))
            self._ids[target] = image.id
            self._ledger.images[self._ids[target]] = image
        self._ledger.counts["images"] += 1
        return self._ids[target]

    def picture(self, part: str, blip: Element, place: Place, alt: str = "") -> list[Block]:
        image = self.image(part, blip, place)
        return [figure(image, place, alt=alt)] if image or alt else []

    def framed(self, part: str, reference: Element, place: Place) -> list[Block]:
        """Read the chart or SmartArt that an element with one of the ``FRAMED`` tags names."""
        is_chart = reference.tag != DGM + "relIds"
        target = self._package.target(part, reference.get(R + ("id" if is_chart else "dm"))) or ""
        try:
            root = self._package.xml(target)
            blocks = self._chart(target, root, place) if is_chart else [smartart_block(root, place)]
        except UnreadableFile:
            what = "chart" if is_chart else "SmartArt"
            self._ledger.skip(what, place, "its data is missing or damaged")
            return []
        self._ledger.counts["charts" if is_chart else "diagrams"] += 1
        return blocks

    def _chart(self, part: str, root: Element, place: Place) -> list[Block]:
        drawn_over = map(self._package.xml, self._package.related(part, "chartUserShapes"))
        remarks = filter(None, (shape_text(shapes, place) for shapes in drawn_over))
        return [*chart_blocks(root, place), *(paragraph(text) for text in remarks)]
