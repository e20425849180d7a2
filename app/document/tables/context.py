"""Say what some rows of a table mean, for a reader who is shown only those."""

from collections.abc import Iterator, Sequence

from app.document.canonical import LaidBlock, blocks_between
from app.document.tables.markdown import LaidRow, LaidTable

MAX_HEADER = 2000  # characters; a header of thousands of columns would outweigh every chunk


def missing_context(text: str, blocks: Sequence[LaidBlock], start: int, end: int) -> str | None:
    """Return what ``text[start:end]`` lacks of its tables' captions, headers and row groups."""
    lines = (
        line
        for block in blocks_between(blocks, start, end)
        for line in _missing(text, block, start)
        if line
    )
    return "\n".join(lines) or None


def rows_as_table(table: LaidTable, first: LaidRow, rows: str) -> str:
    """Make Markdown that stands alone of some ``rows``, which may be the header and those below."""
    opens_table = first.number == 0
    head = [] if opens_table else [_head(table, first), _group_row(first, rows)]
    return "\n\n".join(filter(None, (table.title, "\n".join(filter(None, (*head, rows))))))


def _missing(text: str, block: LaidBlock, start: int) -> Iterator[str]:
    if (table := block.table) is None:
        return
    if start > table.lead_start or table.caption_follows:
        yield table.title
    if start > block.start:
        yield table.header[:MAX_HEADER]
        if first := table.row_at(start):
            yield _group_row(first, text[first.start : first.end])


def _head(table: LaidTable, first: LaidRow) -> str:
    """Return the lines above a row that Markdown needs, which are blank if there is no header."""
    lines = table.head.split("\n")
    if not table.header_rows:
        lines[0] = lines[1].replace("-", "")
    shown = lines[: first.number + 1] if first.number < table.header_rows else lines
    return "\n".join(line[:MAX_HEADER] for line in shown)


def _group_row(row: LaidRow, line: str) -> str:
    group = row.group.replace("|", "\\|")
    return f"| {group} |" if group not in line.partition("\n")[0] else ""
