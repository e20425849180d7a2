"""Find the pictures, text boxes, charts and objects in a drawing, whether DrawingML or VML."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from app.document.blocks import paragraph
from app.document.spans import Place
from app.formats.ooxml.graphics import FRAMED, Graphics, alt_text
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import A, Element, R, V, children, is_true, local_name
from app.formats.ooxml.text import text_blocks
from app.formats.word.items import Chart, Item, Picture
from app.formats.word.omissions import skip_hidden_drawing

_OBJECT = ("embedded object", "only its preview picture is kept; add the object as a file")
_PROPERTIES = {
    **dict.fromkeys(("inline", "anchor"), "{*}docPr"),
    **dict.fromkeys(("wsp", "grpSp", "wgp", "graphicFrame"), "{*}cNvPr"),
    "pic": "{*}nvPicPr/{*}cNvPr",
}
_VML_HIDDEN = re.compile(r"visibility:\s*hidden")
_VIDEO = ("video", "sound and video are not transcribed")
_UNREAD = {
    "OLEObject": _OBJECT,
    "objectEmbed": _OBJECT,
    "control": ("ActiveX control", "its value is stored as a program's binary data"),
    "contentPart": ("ink", "handwriting is stored as strokes, not as text"),
    "model3d": ("3D model", "it holds no text"),
    "videoFile": _VIDEO,
    "webVideoPr": _VIDEO,
}


@dataclass(frozen=True, slots=True)
class DrawingReader:
    part: str
    graphics: Graphics
    ledger: Ledger
    read_box: Callable[[Element, Place], list[Item]]

    def items(self, element: Element, place: Place, alt: str = "") -> Iterator[Item]:
        """Yield what a drawing holds. ``alt`` describes the nearest shape around it."""
        tag, name = element.tag, local_name(element)
        if _is_hidden(element, name):
            skip_hidden_drawing(element, place, self.ledger)
        elif name == "txbxContent":
            contents = self.read_box(element, place)
            self.ledger.counts["text_boxes"] += bool(contents)
            yield from contents
        elif tag in (A + "blip", V + "imagedata"):
            yield from self._picture(element, place, alt)
        elif tag in FRAMED:
            blocks = self.graphics.framed(self.part, element, place)
            yield from [Chart(tuple(blocks))] if blocks and name == "chart" else blocks
        elif tag == A + "txBody":
            yield from text_blocks(element, place)
        elif tag == V + "textpath" and element.get("string"):  # WordArt and watermarks
            yield paragraph(element.get("string", ""), place)
        elif name in _UNREAD:
            what, reason = _UNREAD[name]
            self.ledger.skip(what, place, reason)
        else:
            alt = _description(element) or alt
            for child in children(element):
                yield from self.items(child, place, alt)

    def _picture(self, reference: Element, place: Place, alt: str) -> Iterator[Item]:
        # WPS puts an `imagedata` that names nothing into every shape.
        if any(reference.get(R + name) for name in ("embed", "link", "id")):
            image = self.graphics.image(self.part, reference, place)
            if image or alt:
                yield Picture(image, alt, place)


def _is_hidden(element: Element, name: str) -> bool:
    if name in _PROPERTIES:
        own = element.find(_PROPERTIES[name])
        return own is not None and is_true(own.get("hidden"))
    return bool(_VML_HIDDEN.search(element.get("style", "")))


def _description(element: Element) -> str:
    if element.tag == V + "shape":
        return alt_text(element)
    name = local_name(element)
    if name in ("inline", "anchor"):
        return alt_text(element.find("{*}docPr"))
    return alt_text(element.find("{*}nvPicPr/{*}cNvPr")) if name == "pic" else ""
