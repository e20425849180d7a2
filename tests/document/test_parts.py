from dataclasses import replace
from uuid import uuid4

import pytest

from app.document.changes import KnownSection
from app.document.parts import PART_SIZE, pack, unpack, unpack_text
from app.document.serialiser import lay_out
from app.formats import registry
from app.formats.source import ReadOptions, Source
from benchmarks import made_up_files as files

MARKED = (
    "# 𠮷\n\n~~Old~~ m<sup>2</sup>, see [below](#b).\n\n1. One\n   - Two\n\n# B\n\n```\na\n\nb\n```"
)
SHEET = "Day,Sum\n" + "".join(f"2024-01-{n:02},{n}.5\n" for n in range(1, 29))


def read(name, data, **options):
    data = data.encode() if isinstance(data, str) else data
    return lay_out(registry.read(Source(name, data, ReadOptions(ocr=False, **options))).blocks)


def comparable(canonical):
    """Rows and cells may be lists or tuples."""

    def plain(table):
        rows = [row._replace(cells=[*row.cells]) for row in table.rows]
        return replace(table, rows=rows, tail=[*table.tail])

    return [replace(block, table=block.table and plain(block.table)) for block in canonical.blocks]


@pytest.mark.parametrize("suffix", [*files.FORMATS, "marked.md", "csv"])
def test_what_is_packed_comes_back_whole(suffix):
    own = {"marked.md": MARKED, "csv": SHEET}
    canonical = read(
        f"a.{suffix}", own.get(suffix) or files.FORMATS[suffix](files.chapters(1, 3)), max_rows=9
    )
    sections = (KnownSection(uuid4(), "A\nB", "A", "1", "2", "Said.", ("k",), "model"),)
    parts = pack(canonical, sections)
    again, known = unpack(parts)
    assert (again.text, unpack_text(parts), known) == (canonical.text, canonical.text, sections)
    assert comparable(again) == comparable(canonical)


def test_an_edit_near_the_start_changes_only_the_parts_that_it_falls_in():
    text = files.FORMATS["md"](files.chapters(2, 200)).decode()
    edited = text.replace(". ", ". A sentence is added here. ", 1)
    before, after = (pack(read("a.md", each), ()) for each in (text, edited))
    assert sum(map(len, before)) > 40 * PART_SIZE
    assert len({*after} - {*before}) <= 4
