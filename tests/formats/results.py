"""Read a file as an upload would be read, and look at the result."""

from app.document.blocks import Kind
from app.document.canonical import lay_out
from app.formats import registry
from app.formats.source import ReadOptions, Source


def read(name, data, **options):
    data = data.encode() if isinstance(data, str) else data
    return registry.read(Source(name, data, ReadOptions(**{"ocr": False, **options})))


def text(reading):
    return lay_out(reading.blocks).text


def texts(reading):
    """Each block's text, a table's without its rule."""
    return [
        "\n".join(line for line in block.text.strip().split("\n") if not line.startswith("| ---"))
        for block in reading.blocks
        if block.text.strip()
    ]


def outline(reading):
    return [(b.level, b.title) for b in reading.blocks if b.kind is Kind.HEADING and b.title]


def kinds(reading):
    return [block.kind.value for block in reading.blocks if block.text.strip()]


def skipped(reading):
    return [(entry.what, entry.place) for entry in reading.coverage.skipped]
