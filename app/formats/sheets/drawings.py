"""What lies over an Excel sheet's cells: text boxes, pictures, charts, SmartArt and notes."""

import re
from collections.abc import Iterator
from functools import cached_property

from openpyxl.utils.cell import coordinate_to_tuple

from app.document.blocks import Block
from app.document.spans import Place, characters
from app.formats.ooxml.colours import Theme
from app.formats.ooxml.graphics import FRAMED, Graphics, alt_text
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.markup import XDR, A, Element, attribute, children, integer
from app.formats.ooxml.package import Package
from app.formats.ooxml.paint import CLEAR, HIDDEN, is_hidden, shape_paint, take_unseen
from app.formats.ooxml.text import shape_text, text_blocks
from app.formats.sheets.sheet import Sheet

_SHAPES = (XDR + "sp", XDR + "grpSp")
_WPS_CELL_PICTURES = "xl/cellimages.xml"


class Drawings:
    def __init__(self, package: Package, graphics: Graphics, ledger: Ledger, theme: Theme) -> None:
        self._theme = theme
        self._package, self._graphics, self._ledger = package, graphics, ledger

    def add_to(self, sheet: Sheet, part: str) -> None:
        for drawing in self._package.related(part, "drawing"):
            for anchor in sorted(children(self._package.xml(drawing)), key=_corner):
                row = _corner(anchor)[0] + 1
                sheet.add_floating(row, list(self._shapes(drawing, anchor, sheet.place(row))))
        for reference, text in self._notes(part):
            sheet.add_note(*coordinate_to_tuple(reference), text)
        if self._package.related(part, "oleObject") or self._package.related(part, "package"):
            self._ledger.skip("embedded object", sheet.place(), "add it as a file of its own")

    def add_cell_picture(self, sheet: Sheet, row: int, formula: str) -> None:
        """WPS puts a picture inside a cell as =DISPIMG("its name", 1)."""
        name = re.search(r'"([^"]*)"', formula)
        picture = self._cell_pictures.get(name[1] if name else None)
        if picture is None:
            self._ledger.skip("picture in a cell", sheet.place(), "its data is missing")
        else:
            sheet.add_floating(row, self._picture(_WPS_CELL_PICTURES, picture, sheet.place(row)))

    @cached_property
    def _cell_pictures(self) -> dict[str | None, Element]:
        if _WPS_CELL_PICTURES not in self._package:
            return {}
        pictures = self._package.xml(_WPS_CELL_PICTURES).iter(XDR + "pic")
        return {attribute(picture, f".//{XDR}cNvPr", "name"): picture for picture in pictures}

    def _shapes(self, part: str, parent: Element, place: Place) -> Iterator[Block]:
        for element in children(parent):
            if element.tag == XDR + "sp" and element.find(".//{*}compatExt") is not None:
                continue  # stands in for a form control, which is read with its state
            if element.tag in _SHAPES and is_hidden(element):
                self._ledger.hide(place, HIDDEN, characters(shape_text(element)))
            elif element.tag == XDR + "pic":
                yield from self._picture(part, element, place)
            elif element.tag in FRAMED:
                yield from self._graphics.framed(part, element, place)
            elif element.tag == XDR + "txBody":
                self._clear_unseen(parent, element, place)
                blocks = text_blocks(element, place)
                self._ledger.counts["text_boxes"] += bool(blocks)
                yield from blocks
            else:
                yield from self._shapes(part, element, place)

    def _clear_unseen(self, shape: Element, body: Element, place: Place) -> None:
        """Take out the text that is lost on a shape's own fill. With none, cells show through."""
        fill = shape_paint([shape], self._theme)
        behind = None if fill == CLEAR else fill
        for cause, words in take_unseen(body, (), self._theme, None, behind):
            self._ledger.hide(place, cause, words)

    def _picture(self, part: str, picture: Element, place: Place) -> list[Block]:
        blip, alt = picture.find(f".//{A}blip"), alt_text(picture.find(f".//{XDR}cNvPr"))
        return [] if blip is None else self._graphics.picture(part, blip, place, alt)

    def _notes(self, part: str) -> Iterator[tuple[str, str]]:
        """Read the notes.

        A threaded comment is stored again as a note, wrapped in advice for older programs.
        """
        threaded = set()
        for thread in self._package.related(part, "threadedComment"):
            for comment in self._package.xml(thread).iter("{*}threadedComment"):
                threaded.add(comment.get("ref"))
                yield comment.get("ref", "A1"), comment.findtext("{*}text") or ""
        for notes in self._package.related(part, "comments"):
            for note in self._package.xml(notes).iter("{*}comment"):
                if note.get("ref") not in threaded:
                    text = "".join(run.text or "" for run in note.iter("{*}t"))
                    yield note.get("ref", "A1").partition(":")[0], text


def _corner(anchor: Element) -> tuple[int, int]:
    """Return the row and column of a drawing's top left corner, from 0."""
    row, column = (anchor.findtext(f"{XDR}from/{XDR}{name}") for name in ("row", "col"))
    return max(integer(row), 0), integer(column)
