"""Pack a text, its blocks and its sections into parts, most of which a similar text packs into too.

Everything is written as lines that do not depend on their offsets, and a part ends after a line
whose own hash says so. An edit therefore changes only the parts that it falls in.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from typing import TYPE_CHECKING, TypeVar

from pydantic import TypeAdapter

from app.document.canonical import Canonical, LaidBlock
from app.document.changes import KnownSection
from app.document.tables.laid import LaidRow
from app.document.tables.packing import pack_row, pack_rows, unpack_row, unpack_rows

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Laid = TypeVar("Laid", bound="DataclassInstance")

PART_SIZE = 4096  # bytes, on average: smaller parts compress worse, and larger are shared less

_TEXT, _BLOCK, _ROW, _UNWRITTEN_ROW, _SECTION = b"t", b"b", b"r", b"u", b"s"
_BLOCKS, _SECTIONS = TypeAdapter(LaidBlock), TypeAdapter(KnownSection)


def pack(canonical: Canonical, sections: Sequence[KnownSection]) -> list[bytes]:
    """Return the parts in order. Each is whole lines."""
    parts, part = [], list[bytes]()
    for line in _lines(canonical, sections):
        part += (line, b"\n")
        if zlib.crc32(line) % PART_SIZE < len(line) - 1:
            parts.append(b"".join(part))
            part.clear()
    return [*parts, b"".join(part)]


def unpack(parts: Iterable[bytes]) -> tuple[Canonical, tuple[KnownSection, ...]]:
    text, sections, blocks = list[bytes](), list[KnownSection](), list[LaidBlock]()
    for kind, group in groupby(b"".join(parts).split(b"\n")[:-1], lambda line: line[:1]):
        lines = [line[1:] for line in group]
        if kind == _TEXT:
            text = lines
        elif kind == _SECTION:
            sections += map(_SECTIONS.validate_json, lines)
        elif kind == _BLOCK:
            for line in lines:
                blocks.append(
                    _shifted(_BLOCKS.validate_json(line), blocks[-1].end if blocks else 0)
                )
        else:
            blocks[-1] = _with_rows(blocks[-1], lines, are_written=kind == _ROW)
    return Canonical(b"\n".join(text).decode(), tuple(blocks)), tuple(sections)


def unpack_text(parts: Iterable[bytes]) -> str:
    """Return only the text, reading no more parts than hold it."""
    lines = (line for part in parts for line in part.split(b"\n")[:-1])
    return b"\n".join(
        line[1:] for line in takewhile(lambda line: line[:1] == _TEXT, lines)
    ).decode()


def _lines(canonical: Canonical, sections: Sequence[KnownSection]) -> Iterator[bytes]:
    """Yield each block counted from the end of the one before, and each row likewise."""
    yield from (_TEXT + line for line in canonical.text.encode().split(b"\n"))
    after = 0
    for block in canonical.blocks:
        bare = replace(block, table=block.table and replace(block.table, rows=(), tail=()))
        yield _BLOCK + _BLOCKS.dump_json(_shifted(bare, -after), exclude_defaults=True)
        if block.table:
            yield from _row_lines(_ROW, block.table.rows, block.start)
            yield from _row_lines(_UNWRITTEN_ROW, unpack_rows(block.table.tail), block.start)
        after = block.end
    yield from (_SECTION + _SECTIONS.dump_json(section) for section in sections)


def _row_lines(kind: bytes, rows: Iterable[LaidRow], after: int) -> Iterator[bytes]:
    for row in rows:
        packed = pack_row(_shifted_row(row, -after))
        yield kind + json.dumps(packed, ensure_ascii=False, separators=(",", ":")).encode()
        after = row.end


def _with_rows(block: LaidBlock, lines: Sequence[bytes], *, are_written: bool) -> LaidBlock:
    assert block.table is not None
    rows: list[LaidRow] = []
    for line in lines:
        rows.append(
            _shifted_row(unpack_row(json.loads(line)), rows[-1].end if rows else block.start)
        )
    if are_written:
        return replace(block, table=replace(block.table, rows=rows))
    return replace(block, table=replace(block.table, tail=pack_rows(rows)))


def _shifted(block: LaidBlock, by: int) -> LaidBlock:
    """Return a block, whose table has no rows, as it would be further on in the text."""
    return replace(
        _moved(block, by, "start", "end"),
        origins=tuple(_moved(origin, by, "offset") for origin in block.origins),
        marks=tuple(_moved(m, by, "start", "end", "text_start", "text_end") for m in block.marks),
        items=tuple(_moved(item, by, "start", "text_start", "end") for item in block.items),
        links=tuple(_moved(link, by, "start", "end") for link in block.links),
        anchors=tuple(_moved(anchor, by, "offset") for anchor in block.anchors),
        table=block.table and _moved(block.table, by, "lead_start"),
    )


def _moved(thing: Laid, by: int, *offsets: str) -> Laid:
    return replace(thing, **{name: getattr(thing, name) + by for name in offsets})


def _shifted_row(row: LaidRow, by: int) -> LaidRow:
    cells = [cell._replace(start=cell.start + by, end=cell.end + by) for cell in row.cells]
    return row._replace(start=row.start + by, end=row.end + by, cells=cells)
