"""Read an Excel sheet's form controls: check boxes, option buttons, lists and labels."""

import re
from collections.abc import Mapping

from lxml import etree

from app.document.spans import characters, one_line
from app.formats.ooxml.markup import Element, integer
from app.formats.ooxml.package import Package
from app.formats.sheets.conditions import areas
from app.formats.sheets.sheet import Sheet, ticked

_HALF_ROW = 10  # pixels
_HIDDEN = re.compile(r"visibility\s*:\s*hidden")


def add_controls(
    package: Package, part: str, sheet: Sheet, sheets: Mapping[str, Sheet], names: Mapping[str, str]
) -> None:
    """Put each control's state in the cell that it lies on. A list may draw on other ``sheets``.

    ``names`` are the workbook's named ranges.
    """
    if package.related(part, "control"):
        sheet.skip("ActiveX control", "its value is stored as a program's binary data")
    for drawing in package.related(part, "vmlDrawing"):
        # Excel's VML is not XML: it leaves <br> open.
        root = etree.fromstring(package.read(drawing) or b" ", etree.HTMLParser(encoding="utf-8"))
        for shape in () if root is None else root.iter("v:shape"):
            fields = {str(one.tag).removeprefix("x:"): one for one in shape.iter("*")}
            kind = fields["clientdata"].get("objecttype") if "clientdata" in fields else None
            label = one_line("".join(_text(box) for box in shape.iter("v:textbox")))
            if kind in ("Checkbox", "Radio"):
                state = _text(fields["checked"]) or "1" if "checked" in fields else "0"
                text = ticked(label, is_ticked=state == "1")
            elif kind in ("Drop", "List"):
                text = _chosen(shape, fields, sheet, sheets, names)
            elif kind in ("Label", "GBox", "Button", "Edit"):
                text = label
            else:
                continue
            if _HIDDEN.search(shape.get("style", "")):
                sheet.hide("It is hidden", label)
            else:
                sheet.add_control(*_cell(_text(fields.get("anchor"))), text)


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(map(str, element.itertext())).strip()


def _cell(anchor: str) -> tuple[int, int]:
    """Return the row and column of a control, whose top edge often lies in the row above."""
    left, _, top, down, _, _, bottom, *_ = (*map(integer, anchor.split(",")), *[0] * 7)
    return top + 1 + (bottom > top and (down >= _HALF_ROW or bottom > top + 1)), left + 1


def _chosen(
    shape: Element,
    fields: Mapping[str, Element],
    sheet: Sheet,
    sheets: Mapping[str, Sheet],
    names: Mapping[str, str],
) -> str:
    numbers = _text(fields.get("multisel", fields.get("sel"))).split(",")
    chosen = [number - 1 for number in map(integer, numbers) if number > 0]
    options = dict(enumerate(map(_text, shape.iter("x:listitem"))))
    source = _text(fields.get("fmlarange"))
    name, _, cells = names.get(source, source).rpartition("!")
    holder = sheets.get(name.strip("'").replace("''", "'")) if name else sheet
    for area in areas(cells)[:1] if holder else ():
        for index in chosen:
            if holder and (cell := holder.rows.get(area.top + index, {}).get(area.left)):
                options[index] = characters(cell.text)
    if any(index not in options for index in chosen):
        sheet.skip("choice in a list", "the cells that hold its options cannot be found")
    return "; ".join(options[index] for index in chosen if index in options)
