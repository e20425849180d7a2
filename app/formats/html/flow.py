"""Turn a tree of elements into blocks, in the order that a browser shows them."""

import re
from collections.abc import Callable

from app.document import blocks
from app.document.blocks import Block, Item
from app.document.spans import Mark, Text, characters, joined, one_line
from app.document.writer import as_shown
from app.formats.html import tables
from app.formats.html.inline import Piece, flat_text, listing_text, paragraphs, special_text
from app.formats.html.layout_tables import is_layout
from app.formats.html.links import anchors_of, own_link
from app.formats.html.markers import BULLET, list_markers
from app.formats.html.marks import marks_inside
from app.formats.html.tree import (
    BLOCKS,
    HEADINGS,
    LINE_BREAK,
    LISTS,
    Element,
    contents,
    whole_number,
)
from app.formats.image_sources import Pictures
from app.formats.lists import typed_item
from app.formats.ooxml.graphics import alt_text

_LANGUAGE = re.compile(r"\b(?:language|lang|highlight(?:-source)?)-([\w+#]+)")
_LAZY_ADDRESSES = ("data-src", "data-original", "data-actualsrc")


class Flow:
    """Gathers running text until an element that displays as a block ends it."""

    def __init__(self, pictures: Pictures, place: str = "top of the page") -> None:
        self.tables: dict[int, Element] = {}  # of data, by the index of their block
        self._pictures = pictures
        self._blocks: list[Block] = []
        self._text: list[Piece] = []
        self._marks: frozenset[Mark] = frozenset()  # of the element that is being read
        self._link = ""  # of the element that is being read
        self._anchors: list[str] = []  # those that wait for text to name the place of
        self._images: list[Element] = []  # met in the running text; they follow it as figures
        self._items: list[Item] = []
        self._level = 0  # of the list item that is being read
        self._marker: str | None = ""  # of the item whose first line is to come; None if hidden
        self._place = place
        self._writers: dict[object, Callable[[Element], None]] = {
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(LISTS, self._list),
            "pre": self._listing,
            "table": self._table,
            "figure": self._figure,
        }

    def write(self, elements: list[Element]) -> list[Block]:
        for element in elements:
            self._element(element)
            self._end_text()
        return self._blocks

    def _element(self, element: Element) -> None:
        around, self._marks = self._marks, marks_inside(element, self._marks)
        outer_link, self._link = self._link, own_link(element) or self._link
        if element.tag in BLOCKS or element.get("role") == "heading":
            self._end_text()
            self._anchors += anchors_of(element)
            titled = element.get("role") == "heading"
            (self._heading if titled else self._writers.get(element.tag, self._inside))(element)
            self._end_text()
        elif element.tag == "br":
            self._write("\n")
        elif element.tag == "img":
            self._image(element)
        elif (text := special_text(element)) is not None:
            self._write(text)
        else:
            self._anchors += anchors_of(element)
            self._inside(element)
        self._marks, self._link = around, outer_link

    def _write(self, text: str) -> None:
        if self._anchors and text.strip():
            self._text.append(Piece("", self._marks, self._link, tuple(self._anchors)))
            self._anchors = []
        self._text.append(Piece(text, self._marks, self._link))

    def _inside(self, element: Element) -> None:
        for part in contents(element):
            if isinstance(part, str):
                self._write(part)
            else:
                self._element(part)

    def _image(self, element: Element) -> None:
        """Keep a picture for after the text. A formula or an emoji is part of its sentence."""
        self._anchors += anchors_of(element)
        if re.search("math|emoji|latex", element.get("class", "")) and element.get("alt"):
            self._write(element.get("alt", ""))
        else:
            self._images.append(element)

    def _end_text(self) -> None:
        texts, self._text = paragraphs(self._text) if self._text else [], []
        for text in texts:
            if self._level:
                self._items.append(self._item(text))
                self._marker = ""
            else:
                self._end_list()
                self._blocks += filter(blocks.holds_something, [blocks.paragraph(text)])
        images, self._images = self._images, []
        self._add_figures(images)

    def _item(self, text: Text) -> Item:
        """Make an item. A page that hides a list's markers has often typed its own."""
        if self._marker is not None:
            return Item(text, self._marker, self._level)
        typed = typed_item(text, self._level)
        return typed if typed.marker else Item(text, BULLET, self._level)

    def _add(self, block: Block) -> None:
        self._end_list()
        if blocks.holds_something(block):
            if self._anchors and (named := blocks.anchored(block, self._anchors)):
                block, self._anchors = named, []
            self._blocks.append(block)

    def _end_list(self) -> None:
        if self._items:
            self._blocks.append(blocks.List(tuple(self._items)))
            self._items = []

    def _heading(self, element: Element) -> None:
        tag = str(element.tag)
        level = int(tag[1]) if tag in HEADINGS else whole_number(element, "aria-level", 2) or 2
        if any(e.tag in ("table", *LISTS) for e in element.iterdescendants()):
            self._inside(element)  # a heading that was never closed holds the rest of the page
            return
        images = list(element.iter("img"))
        title = flat_text(element) or " ".join(image.get("alt", "") for image in images)
        if shown := one_line(as_shown(title)):
            self._place = f"section {shown[:80]}"
        self._add(blocks.heading(title, level))
        self._add_figures(images if flat_text(element) else [])

    def _list(self, element: Element) -> None:
        if self._marker and self._marker != BULLET:  # a numbered item that opens with this list
            self._items.append(Item("", self._marker, self._level))
        outer, markers = self._level, list_markers(element)
        for part in contents(element):
            if isinstance(part, str):
                self._write(part)
                continue
            self._end_text()
            if part.tag == "li":
                self._marker, self._level = markers[part], outer + 1
            self._element(part)
            self._marker = ""
        self._end_text()
        self._level = outer
        if not outer:
            self._end_list()

    def _listing(self, element: Element) -> None:
        if any(marks_inside(inner, self._marks) for inner in element.iter()):
            self._marked_listing(element)
            return
        near = (element, *element.iterchildren("code"), *list(element.iterancestors())[:2])
        language = _LANGUAGE.search(" ".join(e.get("class", "") for e in near))
        text = listing_text(element).strip("\n")
        self._add(blocks.code(text, language=language[1] if language else ""))

    def _marked_listing(self, element: Element) -> None:
        """Read a <pre> as lines of running text, since code cannot show marks."""
        for inner in element.iter():
            inner.text = inner.text and inner.text.replace("\n", LINE_BREAK)
            if inner is not element:
                inner.tail = inner.tail and inner.tail.replace("\n", LINE_BREAK)
        self._inside(element)

    def _table(self, element: Element) -> None:
        if is_layout(element):
            self._inside(element)
            return
        for part in tables.table_parts(element):
            if isinstance(part, Element):
                self._element(part)
                self._end_text()
            else:
                self._add(part)
                if isinstance(part, blocks.Table):
                    self.tables[len(self._blocks) - 1] = element
        self._add_figures(list(element.iter("img")))

    def _figure(self, element: Element) -> None:
        images, captions = list(element.iter("img")), element.findall("figcaption")
        caption = joined(map(flat_text, captions), " ")
        if images and characters(caption) == characters(flat_text(element)):
            self._add_figures(images, caption)
        else:
            self._inside(element)

    def _add_figures(self, images: list[Element], caption: Text = "") -> None:
        """Add the pictures that have bytes or words. The caption goes with the last."""
        for element in images:
            words = caption if element is images[-1] else ""
            if _is_spacer(element) and not words:
                continue
            image = self._pictures.link(_address(element), self._place)
            alt = one_line(alt_text(element))
            if image or alt or words:
                self._add(
                    blocks.figure(image, alt="" if alt == characters(words) else alt, caption=words)
                )


def _address(image: Element) -> str:
    """Return a picture's address. A page that loads it late keeps a placeholder in src."""
    return next(filter(None, map(image.get, _LAZY_ADDRESSES)), image.get("src", "")).strip()


def _is_spacer(image: Element) -> bool:
    thin = min(whole_number(image, "width", 99), whole_number(image, "height", 99)) <= 2
    return thin and not image.get("alt") and not image.get("width", "").endswith("%")
