"""Short ways to read a built PDF and look at the result."""

from app.document.blocks import Kind
from app.document.serialiser import lay_out
from app.formats import pdf
from app.formats.source import ReadOptions, Source
from tests.formats.results import written

PROSE = "The operator checks the seals, notes the pressure and signs the log before a shift. " * 4


def read(data, **options):
    return pdf.read(Source("sample.pdf", data, ReadOptions(**{"ocr": False, **options})))


def text_of(data):
    return lay_out(read(data).blocks).text


def texts(data, kind=None):
    return [written(block) for block in read(data).blocks if kind in (None, block.kind)]


def outline(data):
    return [(block.level, block.title) for block in read(data).blocks if block.kind is Kind.HEADING]


def tables(data):
    """Each table as rows of cells, without the rule under its header."""
    return [
        [[cell.strip() for cell in line[1:-1].split("|")] for line in (header, *body)]
        for header, _, *body in map(str.splitlines, texts(data, Kind.TABLE))
    ]


def skipped(reading):
    return {entry.what: entry.place for entry in reading.coverage.skipped}


def doubts(data):
    return [block.doubt for block in read(data).blocks if block.kind is Kind.TABLE]
