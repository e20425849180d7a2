"""Read SmartArt as the nested list that its author typed."""

from app.document.blocks import Block, Item, List
from app.document.spans import Place, on_one_line
from app.formats.ooxml.markup import DGM, Element, integer
from app.formats.ooxml.text import shape_text

_MAX_INDENT = 8


def smartart_block(root: Element, place: Place) -> Block:
    """Make a list of a diagram's data part, whose points are stored in no particular order."""
    points = root.iter(DGM + "pt")
    texts = {point.get("modelId"): on_one_line(shape_text(point, place)) for point in points}
    links = [link for link in root.iter(DGM + "cxn") if link.get("type", "parOf") == "parOf"]
    below: dict[str | None, list[str | None]] = {}
    for link in sorted(links, key=lambda link: integer(link.get("srcOrd"))):
        below.setdefault(link.get("srcId"), []).append(link.get("destId"))
    tops = [point.get("modelId") for point in root.iterfind(f".//{DGM}pt[@type='doc']")]
    # Points that no link reaches, such as the labels of arrows, come last.
    pending = [(id, 0) for id in reversed([*tops, *texts])]
    items = []
    while pending:
        id, depth = pending.pop()
        if (text := texts.pop(id, None)) is None:
            continue
        if text:
            items.append(Item(text, level=min(depth, _MAX_INDENT) + 1))
        pending.extend((child, depth + bool(text)) for child in reversed(below.get(id, [])))
    return List(tuple(items))
