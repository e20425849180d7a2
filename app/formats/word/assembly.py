"""Turn the items of a Word file into blocks: headings, lists, listings, tables and figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from app.document import blocks, spans
from app.document.blocks import Block, Kind, List, code, figure, heading, paragraph
from app.document.numbering import CLAUSE, parse_label
from app.document.spans import Span, on_one_line, sliced, stripped
from app.document.tables.continuation import join_continued
from app.document.writer import as_shown
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.tables import table_blocks
from app.formats.word.captions import figure_captions, is_numbered_as_caption, table_captions
from app.formats.word.items import Chart, Item, Paragraph, Picture, Table, unstruck_text
from app.formats.word.lists import BULLET, Marker
from app.formats.word.outline import Outline
from app.formats.word.styles import Role


def split_lines(items: Sequence[Item]) -> list[Item]:
    """Split paragraphs at line breaks that hide chapters and clauses, as in text from the web."""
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
    for line in spans.split_lines(one.spans):
        if text := unstruck_text(line):
            yield one._replace(spans=line, words=line, text=text)


def margin_blocks(items: Sequence[Item]) -> list[Block]:
    """Return the blocks of headers and footers, which have no outline and never run on."""
    return [block for _, own in _grouped(items, Outline()) for block in own]


def assemble(items: Sequence[Item], outline: Outline, ledger: Ledger) -> list[Block]:
    made: list[Block] = []
    tables: dict[int, Table] = {}  # by the index of their block
    grouped = set()
    for item, own in _grouped(items, outline):
        made.extend(own)
        if isinstance(item, Table) and own and isinstance(last := own[-1], blocks.Table):
            made[-1], tables[len(made) - 1] = replace(last, doubt=item.doubt), item
            grouped.update([len(made) - 1] * (len(own) == 2))
    joined = join_continued(
        made,
        after_break={index for index, table in tables.items() if table.follows_break},
        headed={index for index, table in tables.items() if table.has_header},
        fixed={index for index in range(len(made)) if index not in tables},
        grouped=grouped,
    )
    for place, words in joined.left_out:
        ledger.skip("repeated table heading", place, "the table's parts are read as one", words)
    return joined.blocks


def _grouped(items: Sequence[Item], outline: Outline) -> Iterator[tuple[Item, Sequence[Block]]]:
    """Yield the blocks, each few with the item that they start at."""
    captions = figure_captions(items, outline.levels)
    taken = set(captions.values())  # a figure holds its caption, while a table's stays beside it
    captions |= table_captions(items, taken | outline.levels.keys())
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
                words = stripped(caption.spans) if isinstance(caption, Paragraph) else ()
                yield items[i], _blocks(items[i], outline.levels.get(i), words)
        else:
            paragraphs = [item for i in run if isinstance(item := items[i], Paragraph)]
            yield paragraphs[0], [(_list if run_kind is Kind.LIST else _listing)(paragraphs)]


def _blocks(item: Item, level: int | None, caption: Sequence[Span]) -> Sequence[Block]:
    match item:
        case Paragraph() if level:
            return [replace(heading(item.spans, level), title=item.title)]
        case Paragraph():
            return [paragraph(_trimmed(item))]
        case Table():
            return table_blocks(item.rows, item.header_rows, caption)
        case Chart():
            return _captioned(item, caption) if caption else item.blocks
        case Picture():
            return [figure(item.image, item.place, alt=item.alt, caption=caption)]
        case _:
            return [item]


def _captioned(chart: Chart, caption: Sequence[Span]) -> list[Block]:
    """Put a chart's caption before it. After it, it would read as that of the next chart."""
    name = as_shown(on_one_line(caption))
    named = (replace(b, caption=name) if isinstance(b, blocks.Table) else b for b in chart.blocks)
    return [paragraph(caption), *named]


def _trimmed(one: Paragraph) -> Sequence[Span]:
    """Drop the typed indent, which Markdown would take for a code block."""
    first, *rest = one.spans
    return (
        [replace(first, text=first.text.lstrip()), *rest] if first.text[0].isspace() else one.spans
    )


def _is_list_item(one: Paragraph) -> bool:
    """Tell an item from a caption or a clause, which is a block of its own so as to be cited."""
    if one.marker is None or is_numbered_as_caption(one):
        return False
    label = parse_label(one.text[:40]) if one.text.startswith("第") else None
    return not (label and label.style == CLAUSE)


def _list(paragraphs: list[Paragraph]) -> Block:
    items = []
    nested: list[Marker] = []  # those that are open, since authors skip levels and start at any
    for one in paragraphs:
        marker = one.marker or Marker(BULLET, 0)  # the entries of a contents list may have none
        nested = [*(outer for outer in nested if outer.holds(marker)), marker]
        text = one.spans if marker.text == BULLET else sliced(one.spans, len(marker.spaced))
        items.append(blocks.Item(text, marker.spaced if text else marker.text, len(nested)))
    return List(tuple(items))


def _is_typewritten(items: Sequence[Item]) -> bool:
    """Tell whether most of the text is monospaced, so that the face marks no code."""
    paragraphs = (item for item in items if isinstance(item, Paragraph))
    return sum(len(one.text) * (1 if one.monospaced else -1) for one in paragraphs) > 0


def _is_code(one: Paragraph, typewritten: bool) -> bool:
    if any(span.marks and span.text.strip() for span in one.spans):
        return False  # a listing would lose the marks
    if one.format.role is Role.CODE:
        return True
    # The monospaced face is that of Latin letters only, and says nothing of Chinese text.
    return (
        one.monospaced and not typewritten and 2 * sum(map(str.isascii, one.text)) > len(one.text)
    )


def _listing(paragraphs: list[Paragraph]) -> Block:
    return code([span for one in paragraphs for span in (*one.spans, Span("\n", one.place))])
