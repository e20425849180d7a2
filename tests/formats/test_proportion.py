"""However a file is shaped, its text and its index grow in step with it."""

import pytest

from app.document.analysis import analyse
from app.document.chunker import ChunkSettings
from app.document.serialiser import lay_out
from app.document.terms import Tokenizer
from tests.formats.results import read, text, texts
from tests.formats.samples import sheets, word


def words(count):
    return " ".join(f"w{n}x" for n in range(count))


def prose(count, before=""):
    return "".join(f"\n\n{before}" + f"Pump {n} has valves. " * 18 for n in range(count))


def narrow_rows(count, end="\n"):
    return "".join(f"a{n},{n}{end}" for n in range(count))


def wide_row(count):
    return ",".join(f"c{n}" for n in range(count)) + "\n"


def word_table(widths):
    return word.docx(word.table(*(word.row(*[word.cell(word.p("x"))] * n) for n in widths)))


SHAPES = {
    "wide last row.csv": lambda n: narrow_rows(n) + wide_row(4 * n),
    "wide header.csv": lambda n: wide_row(20 * n) + narrow_rows(n, "\n\n"),
    "diagonal.xlsx": lambda n: sheets.xlsx({"S": [{1: "a", k + 2: k} for k in range(n)]}),
    "wide row.docx": lambda n: word_table([2] * n + [4 * n]),
    "wide row.html": lambda n: "<table>" + "<tr><td>a<td>b" * n + "<tr>" + "<td>c" * 4 * n,
    "merged down.html": lambda n: (
        "<table><tr><th>a<th>b<tr>" + "<td rowspan=0>label" * n + "<tr><td>b" * n
    ),
    "long group.html": lambda n: (
        f"<table><tr><th rowspan=2>k<th colspan={n}>{words(8 * n)}<tr>{'<th>q' * n}"
        f"<tr>{'<td>1' * n}<tr><td>2"
    ),
    "long heading.md": lambda n: f"# {words(20 * n)}{prose(n)}",
    "long title.md": lambda n: f"---\ntitle: {words(4 * n)}\n---{prose(n)}",
    "long title.html": lambda n: f"<title>{words(20 * n)}</title>{prose(n, '<p>')}",
    "long sheet name.ods": lambda n: sheets.ods({words(4 * n): [["a", k] for k in range(n)]}),
}


def stored(name, data):
    """The characters and the terms that indexing writes."""
    reading = read(name, data, max_rows=0)
    canonical = lay_out(reading.blocks)
    analysis = analyse(canonical, name, ChunkSettings(), Tokenizer(), {}, reading.title)
    places = sum(len(at.place.sheet or "") for block in canonical.blocks for at in block.origins)
    return len(canonical.text) + places + analysis.lengths.chunks


@pytest.mark.parametrize("name", SHAPES)
def test_five_times_the_file_is_not_twenty_five_times_the_index(name):
    small, large = (stored(name, SHAPES[name](size)) for size in (80, 400))
    assert large < 7 * small


def test_one_very_wide_row_loses_no_cell_and_pads_no_other():
    data = "name,count\n" + narrow_rows(800) + wide_row(3000)
    (table,) = texts(read("a.csv", data))
    *_, narrow, wide = table.split("\n")
    assert narrow == "| a799 | 799 |  |"
    assert wide == "| c0 | c1 | " + "; ".join(f"c{n}" for n in range(2, 3000)) + " |"


def test_a_value_in_a_rarely_used_column_follows_the_columns_name():
    header = ["user", *(f"right {n}" for n in range(100))]
    rows = [{1: f"u{n}", 2 + n % 99: "yes"} for n in range(200)]
    written = text(read("a.xlsx", sheets.xlsx({"S": [header, *rows]})))
    assert "| user | right 99 |\n" in written  # no row uses it, so only the header can hold it
    assert "| u141 | right 42: yes |\n" in written
