"""Read a file as an upload would be read, and look at the result."""

from app.document.blocks import Kind
from app.document.serialiser import lay_out
from app.formats import registry
from app.formats.source import ReadOptions, Source


def read(name, data, **options):
    data = data.encode() if isinstance(data, str) else data
    return registry.read(Source(name, data, ReadOptions(**{"ocr": False, **options})))


def text(reading):
    return lay_out(reading.blocks).text


def written(block):
    return lay_out([block]).text.removesuffix("\n")


def blocks(reading):
    """The blocks as they are laid out, with their tables' cells and their lists' items."""
    return lay_out(reading.blocks).blocks


def texts(reading):
    """Each block's text, a table's without its rule."""
    laid = lay_out(reading.blocks)
    written = (laid.text[block.start : block.end].strip().split("\n") for block in laid.blocks)
    return ["\n".join(line for line in lines if not line.startswith("| ---")) for lines in written]


def tables(reading):
    return [block.table for block in blocks(reading) if block.table]


def merged(table):
    """Each merged cell's text, with its row span and its column span."""
    cells = (cell for row in table.rows for cell in row.cells)
    return {c.text: (c.row_span, c.column_span) for c in cells if c.row_span * c.column_span > 1}


def items(reading):
    laid = lay_out(reading.blocks)
    found = (item for block in laid.blocks for item in block.items)
    return [(item.level, item.marker, laid.text[item.text_start : item.end]) for item in found]


def marks(reading):
    laid = lay_out(reading.blocks)
    found = (mark for block in laid.blocks for mark in block.marks)
    return [(mark.mark.value, laid.text[mark.text_start : mark.text_end]) for mark in found]


def outline(reading):
    return [(b.level, b.title) for b in reading.blocks if b.kind is Kind.HEADING and b.title]


def kinds(reading):
    return [block.kind.value for block in blocks(reading)]


def skipped(reading):
    return [(entry.what, entry.place) for entry in reading.coverage.skipped]
