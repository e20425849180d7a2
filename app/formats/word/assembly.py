"""Turn the items of a Word file into blocks: headings, lists, listings, tables and figures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from app.document import blocks
from app.document.blocks import Block, Kind, List, code, figure, heading, paragraph
from app.document.numbering import CLAUSE, parse_label
from app.document.spans import Span, one_line
from app.document.tables.building import table
from app.formats.lists import typed_item
from app.formats.word.items import Item, Paragraph, Picture, Table
from app.formats.word.lists import BULLET
from app.formats.word.outline import Outline
from app.formats.word.styles import Role

_FIGURE_LABEL = re.compile(r"(?:附?[图圖]|fig\.?|figure)\s*[A-Z]?[-.]?[\d一二三四五六七八九]", re.I)
_TABLE_LABEL = re.compile(r"附?表|tab(?:le|\.)", re.IGNORECASE)
_MAX_CAPTION = 120  # characters, where only its label says that a line is a caption


def split_lines(items: Sequence[Item]) -> list[Item]:
    """Text pasted from the web has line breaks for paragraphs, which hide chapters and clauses."""
    split: list[Item] = []
    for item in items:
        if isinstance(item, Paragraph) and _hides_divisions(item):
            split.extend(_lines(item))
        else:
            split.append(item)
    return split


def _hides_divisions(one: Paragraph) -> bool:
    if "\n" not in one.text or one.format.outline or one.marker or one.format.role is Role.CODE:
        return False
    lines = one.text.split("\n")
    if len(lines) == 2 and one.look.centred:
        return False  # a title that is set on two lines
    labels = filter(None, (parse_label(line[:40]) for line in lines))
    return any(label.style.startswith("第") or label.style == "一、" for label in labels)


def _lines(one: Paragraph) -> Iterator[Paragraph]:
    lines: list[list[Span]] = [[]]
    for span in one.spans:
        for number, text in enumerate(span.text.split("\n")):
            if number:
                lines.append([])
            if text:
                lines[-1].append(Span(text, span.place))
    for spans in lines:
        if text := "".join(span.text for span in spans).strip():
            yield replace(one, spans=tuple(spans), text=text)


def assemble(items: Sequence[Item], outline: Outline) -> Iterator[Block]:
    captions = _captions(items, outline)
    taken = set(captions.values())
    typewritten = _is_typewritten(items)

    def kind(index: int) -> Kind | None:
        item = items[index]
        if not isinstance(item, Paragraph) or index in outline.levels:
            return None
        if index in outline.contents or _is_list_item(item):
            return Kind.LIST
        return Kind.CODE if _is_code(item, typewritten) else None

    for run_kind, run in groupby((i for i in range(len(items)) if i not in taken), key=kind):
        if run_kind is None:
            for i in run:
                caption = items[captions[i]] if i in captions else None
                yield _single(items[i], outline.levels.get(i), caption)
        else:
            paragraphs = [item for i in run if isinstance(item := items[i], Paragraph)]
            yield _list(paragraphs) if run_kind is Kind.LIST else _listing(paragraphs)


def _single(item: Item, level: int | None, caption: Item | None) -> Block:
    match item:
        case Paragraph() if level:
            return replace(heading(item.markdown, level, item.place), title=one_line(item.text))
        case Paragraph():
            return paragraph(_trimmed(item))
        case Table():
            return table(item.rows)
        case Picture():
            words = caption.markdown if isinstance(caption, Paragraph) else ""
            return figure(item.image, item.place, alt=item.alt, caption=words)
        case _:
            return item


def _trimmed(one: Paragraph) -> list[Span]:
    """Without the typed indent, which Markdown would take for a code block."""
    return [Span(one.spans[0].text.lstrip(), one.place), *one.spans[1:]]


def _is_list_item(one: Paragraph) -> bool:
    """A clause is a block of its own, however it is numbered, so that it can be cited."""
    if one.marker is None:
        return False
    label = parse_label(one.text[:40]) if one.text.startswith("第") else None
    return not (label and label.style == CLAUSE)


def _list(paragraphs: list[Paragraph]) -> Block:
    items = []
    depths: list[int] = []  # those that are open, since authors skip levels and start at any
    for one in paragraphs:
        depth = one.marker.depth if one.marker else 0
        depths = [*(outer for outer in depths if outer < depth), depth]
        bullet = "" if one.marker and one.marker.text != BULLET else f"{BULLET} "
        first, *rest = _trimmed(one)
        spans = [first, *rest]
        items.append(
            blocks.Item(spans, bullet, len(depths)) if bullet else typed_item(spans, len(depths))
        )
    return List(tuple(items))


def _is_typewritten(items: Sequence[Item]) -> bool:
    """Where most of the text is monospaced, that is the document's face and marks no code."""
    paragraphs = (item for item in items if isinstance(item, Paragraph))
    return sum(len(one.text) * (1 if one.monospaced else -1) for one in paragraphs) > 0


def _is_code(one: Paragraph, typewritten: bool) -> bool:
    if one.format.role is Role.CODE:
        return True
    # The monospaced face is that of Latin letters only, and says nothing of Chinese text.
    return (
        one.monospaced and not typewritten and 2 * sum(map(str.isascii, one.text)) > len(one.text)
    )


def _listing(paragraphs: list[Paragraph]) -> Block:
    return code([span for one in paragraphs for span in (*one.spans, Span("\n", one.place))])


def _captions(items: Sequence[Item], outline: Outline) -> dict[int, int]:
    """Pair each picture with the caption below it, or else with a free one above it."""
    pictures = [i for i, item in enumerate(items) if isinstance(item, Picture)]
    pairs: dict[int, int] = {}
    for step in (1, -1):
        for i in pictures:
            near = i + step
            is_free = near not in outline.levels and pairs.get(near + step) != near
            if i not in pairs and 0 <= near < len(items) and is_free and _is_caption(items[near]):
                pairs[i] = near
    return pairs


def _is_caption(item: Item) -> bool:
    if not isinstance(item, Paragraph) or _TABLE_LABEL.match(item.text):
        return False
    if item.format.role is Role.CAPTION:
        return True
    is_sentence = item.text.endswith(("。", "：", ":"))  # "图3给出了流程。"
    return (
        bool(_FIGURE_LABEL.match(item.text)) and len(item.text) <= _MAX_CAPTION and not is_sentence
    )
