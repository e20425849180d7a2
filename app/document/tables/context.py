"""Say what some rows of a table mean, for a reader who is shown only those."""

from collections.abc import Iterator, Sequence

from app.document.canonical import LaidBlock, blocks_between
from app.document.struck import cut_strikes
from app.document.tables.headers import MAX_LABEL
from app.document.tables.laid import LaidRow, LaidTable

MAX_HEADER = 2000  # characters; a header of thousands of columns would outweigh every chunk


def missing_context(blocks: Sequence[LaidBlock], start: int, end: int) -> str | None:
    """Return what a range of the text lacks of its tables' captions, headers and row groups.

    It also says so if the range starts or ends within struck text.
    """
    lines = (
        line
        for block in blocks_between(blocks, start, end)
        for line in _missing(block, start)
        if line
    )
    return "\n".join([*cut_strikes(blocks, start, end), *lines]) or None


def rows_as_table(table: LaidTable, first: LaidRow, rows: str, said: str = "") -> str:
    """Make Markdown that stands alone of some ``rows``, which may be the header and those below.

    The caption is left out if it is in what was ``said`` just before.
    """
    title = "" if table.title in said else table.title
    opens_table = first.number == 0
    head = [] if opens_table else [_head(table, first), _group_row(first)]
    return "\n\n".join(filter(None, (title, "\n".join(filter(None, (*head, rows))))))


def row_opening(table: LaidTable, row: LaidRow, start: int) -> str:
    """Return what a row that is quoted from ``start`` needs in front, to stay in its columns.

    Of the cells before, short ones are kept, since they name the row.
    """
    cut = next((cell for cell in row.cells if cell.end > start), None)
    slots = table.head.split("\n")[1].strip("| ").count("|") + 1
    is_gathered = slots < len(table.columns)  # a sparse table's cells have no slots of their own
    if start <= row.start or cut is None or is_gathered:
        return ""
    texts = {c.column: c.text if len(c.text) <= MAX_LABEL else "…" for c in row.cells}
    before = (texts.get(column, "").replace("|", "\\|") for column in range(cut.column))
    return "".join(f"| {text} " for text in before) + ("| …" if start > cut.start else "| ")


def _missing(block: LaidBlock, start: int) -> Iterator[str]:
    if (table := block.table) is None:
        return
    if start > table.lead_start or table.caption_follows:
        yield table.title
    if start > block.start:
        yield table.header[:MAX_HEADER]
        if first := table.row_at(start):
            yield _group_row(first)


def _head(table: LaidTable, first: LaidRow) -> str:
    """Return the lines above a row that Markdown needs, which are blank if there is no header."""
    lines = table.head.split("\n")
    if not table.header_rows:
        lines[0] = lines[1].replace("-", "")
    shown = lines[: first.number + 1] if first.number < table.header_rows else lines
    return "\n".join(line[:MAX_HEADER] for line in shown)


def _group_row(row: LaidRow) -> str:
    """Return a line with the row's group, unless it opens that itself, and its shared amounts."""
    opens_group = any(cell.text.rstrip(":：") == row.group for cell in row.cells)
    said = "; ".join(filter(None, ("" if opens_group else row.group, row.shared)))
    return "| " + said.replace("|", "\\|") + " |" if said else ""
