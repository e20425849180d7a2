"""Keep a table that goes on as a second one, after a page's end, under its own header."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto

from app.document.blocks import Block, Cell, Figure, Heading, Paragraph, Row, Table, texts_in
from app.document.spans import Place, characters
from app.document.tables.headers import is_figure
from app.document.tables.totals import total_rows
from app.document.tables.values import is_number

GUESSED_JOIN = "It was joined from two tables, of which the second may be a table of its own."
GUESSED_APART = "It may be more of the table before it, and then its first row is no header."

_MORE = r"(?:continued|cont['’]?d\.?|cont\.)"
_WHERE = r"(?: overleaf| (?:on|from) (?:\w+ ){0,2}(?:page|slide|sheet|table)[\w ]{0,6}\.?)"
_XU = r"(?:[续續](?:[上前附]?[表页頁])?|[接承][上下前][表页頁]|[转轉]下[表页頁]|[上下]接[表页頁])"
# Not "Continued operations", "The work continued.", 续保 or 手续表.
_CONTINUED = re.compile(
    rf"[(（\[]\s*(?:{_MORE}{_WHERE}?|{_XU}[\s\d.一二三四五六七八九-]*)[)）\]]"
    rf"|\b{_MORE}{_WHERE}?(?:…|\.\.\.|:)?$|^{_MORE}\s*[:：–—-]"
    rf"|^{_XU}(?:(?<=[表页頁])|$)|[\s\d]{_XU}$",
    re.IGNORECASE,
)
_MAX_NOTE = 160  # characters, since it may repeat the table's title
_MAX_LEAD = 4  # blocks above a table that its next part may repeat: a title, a period, a unit
_SAMPLE = 12  # rows on each side of the cut
_USUAL = 0.75  # of a column's cells, so that one "n/a" leaves it a column of figures


class _Kind(Enum):
    NUMBER = auto()
    DATE = auto()
    CODE = auto()  # words with digits: "C4", "Bracket 131"
    WORDS = auto()


_WEIGHTS = {_Kind.NUMBER: 2, _Kind.DATE: 2, _Kind.CODE: 1}  # a name may have a digit by chance


class _Verdict(Enum):
    NEW = auto()
    PERHAPS_NEW = auto()
    PERHAPS_MORE = auto()
    MORE = auto()


@dataclass(frozen=True, slots=True)
class Joined:
    blocks: list[Block]
    left_out: list[tuple[Place, str]]  # the repeated headers, and lines such as "(continued)"


def join_continued(
    blocks: Sequence[Block],
    *,
    after_break: Container[int] = (),
    headed: Container[int] = (),
    fixed: Container[int] = (),
    grouped: Container[int] = (),
) -> Joined:
    """Join each table to the one before it if it is more of that one.

    A table is looked at if it starts on a later page, if a line says that it is continued, or if
    its index is in ``after_break``. ``headed`` are those whose first row the file sets apart. Below
    a heading that repeats the last one, as on a next slide, it only gets a copy of the header.
    Those in ``fixed``, such as the values of a chart, are never joined. One that reads on from the
    last with no break to part them stays apart, in doubt. The block before one in ``grouped`` was
    its first row and may name a group of rows, so that table too only gets a copy of the header.
    """
    joined = Joined([], [])
    kept, last, is_headed, title = joined.blocks, -1, False, ""
    for index, block in enumerate(blocks):
        if not isinstance(block, Table) or index in fixed:
            kept.append(block)
            continue
        between, begun = kept[last + 1 :], kept[last] if last >= 0 else None
        lead = {title, *map(_words, kept[max(last - _MAX_LEAD, 0) : max(last, 0)])}
        headings = [one for one in between if isinstance(one, Heading)]
        title = _words(headings[-1]) if headings else title
        notes = [one for one in between if not _is_attached(one)]
        is_grouped = index in grouped and notes and _words(notes[-1]) not in lead
        group = notes.pop() if is_grouped and not _says_so(notes[-1]) else None
        verdict, repeated = _Verdict.NEW, 0
        if isinstance(begun, Table) and all(_says_so(n) or _words(n) in lead for n in notes):
            is_said, repeated = any(map(_says_so, notes)), _repeated_rows(begun, block)
            has_turned = (block.rows[0].place.page or 0) > (begun.rows[-1].place.page or 0)
            if begun.width == block.width and (is_said or has_turned or index in after_break):
                verdict = _verdict(begun, block, is_said, is_headed, index in headed)
            elif begun.width == block.width and is_headed and not (notes or repeated):
                is_alike = _verdict(begun, block, False, True, index in headed) is _Verdict.MORE
                verdict = _Verdict.PERHAPS_NEW if is_alike else _Verdict.NEW
        if group and verdict is not _Verdict.MORE:
            verdict = _Verdict.NEW
        if not isinstance(begun, Table) or verdict in (_Verdict.NEW, _Verdict.PERHAPS_NEW):
            is_unsure = verdict is _Verdict.PERHAPS_NEW and not headings
            kept.append(replace(block, doubt=block.doubt or GUESSED_APART * is_unsure))
            last, is_headed = len(kept) - 1, index in headed
            continue
        doubt = block.doubt or GUESSED_JOIN * (verdict is _Verdict.PERHAPS_MORE)
        if headings or group:
            kept.append(block if repeated else replace(_under_header(begun, block), doubt=doubt))
            last = len(kept) - 1
            continue
        place, rows = block.rows[0].place, (*begun.rows, *block.rows[repeated:])
        said = (*(_text(note) for note in notes), *map(_line, block.rows[:repeated]))
        joined.left_out.extend((place, words) for words in said)
        whole = replace(begun, rows=rows, doubt=begun.doubt or doubt)
        kept[last:] = [whole, *filter(_is_attached, between)]
    return joined


def _is_attached(block: Block) -> bool:
    """Tell whether a block may come from a table's cells, and so stands after its first part."""
    is_note = isinstance(block, Paragraph) and _text(block).startswith("[^")
    return is_note or (isinstance(block, Figure) and not block.lines)


def _says_so(block: Block) -> bool:
    text = _text(block) if isinstance(block, Paragraph | Heading) else ""
    return len(text) <= _MAX_NOTE and bool(_CONTINUED.search(text))


def _text(block: Block) -> str:
    return " ".join(map(characters, texts_in(block))).strip()


def _words(block: Block) -> str:
    """Return a line's words for comparing. A list or a table equals no other block."""
    return (
        "".join(_text(block).split()) if isinstance(block, Paragraph | Heading) else str(id(block))
    )


def _line(row: Row) -> str:
    return " ".join(characters(cell.text) for cell in row.cells)


def _repeated_rows(begun: Table, table: Table) -> int:
    """Count the rows at the top of ``table`` that repeat the header, or its last row."""

    def spelt(rows: Sequence[Row]) -> list[str]:
        return ["".join(_line(row).casefold().split()) for row in rows]

    header = spelt(begun.rows[: begun.header_rows])
    starts = (header[start:] for start in range(len(header)))
    return next((len(rows) for rows in starts if rows == spelt(table.rows[: len(rows)])), 0)


def _under_header(begun: Table, table: Table) -> Table:
    place = table.rows[0].place
    header = (replace(row, place=place) for row in begun.rows[: begun.header_rows])
    return replace(table, rows=(*header, *table.rows), header_rows=begun.header_rows)


def _verdict(
    begun: Table, table: Table, is_said: bool, was_headed: bool, is_headed: bool
) -> _Verdict:
    """Judge by whether the first row of ``table`` is like the rows above it, or like a header."""
    above = begun.rows[max(begun.header_rows, len(begun.rows) - _SAMPLE) :]
    if _repeated_rows(begun, table):
        ending = replace(begun, rows=(*begun.rows[: begun.header_rows], *above))
        is_summed_up = len(ending.rows) - 1 in total_rows(ending)
        return _Verdict.NEW if is_summed_up and not is_said else _Verdict.MORE
    usual, below = _usual_kinds(above), _usual_kinds(table.rows[1 : 1 + _SAMPLE])
    first = {cell.column: kind for cell in table.rows[0].cells if (kind := _kind(cell))}
    typed = {column: kind for column, kind in (usual or below).items() if kind is not _Kind.WORDS}
    alike = sum(_WEIGHTS[kind] for column, kind in typed.items() if first.get(column) is kind)
    unlike = sum(_WEIGHTS[k] for column, k in typed.items() if first.get(column) is _Kind.WORDS)
    years = _years_over_figures(table)
    differs = any(
        {kind, below.get(column)} == {_Kind.NUMBER, _Kind.WORDS} for column, kind in usual.items()
    )
    if is_headed or unlike > alike or years > 1:
        return _Verdict.NEW
    if is_said:
        return _Verdict.MORE
    if differs:
        return _Verdict.NEW
    if years:
        return _Verdict.PERHAPS_NEW
    if alike > unlike or (not unlike and _recurs(table.rows[0], above)):
        return _Verdict.MORE
    if was_headed:
        return _Verdict.PERHAPS_MORE
    return _Verdict.PERHAPS_NEW if above else _Verdict.NEW


def _kind(cell: Cell) -> _Kind | None:
    if cell.value is None:
        return None
    if is_number(cell.value):
        return _Kind.NUMBER
    if isinstance(cell.value, date):
        return _Kind.DATE
    return _Kind.CODE if any(map(str.isdigit, characters(cell.text))) else _Kind.WORDS


def _usual_kinds(rows: Sequence[Row]) -> dict[int, _Kind]:
    """Return the kind of each column that has one."""
    columns: dict[int, Counter[_Kind]] = {}
    for cell in (cell for row in rows for cell in row.cells):
        if kind := _kind(cell):
            columns.setdefault(cell.column, Counter())[kind] += 1
    tops = ((column, *kinds.most_common(1)[0], kinds.total()) for column, kinds in columns.items())
    return {column: kind for column, kind, count, total in tops if count >= _USUAL * total}


def _years_over_figures(table: Table) -> int:
    """Count the numbers in the first row, if all of them could be years that head columns."""
    first, *others = table.rows[: 1 + _SAMPLE]
    numbers = [cell for cell in first.cells if is_number(cell.value)]
    figures = {cell.column for row in others for cell in row.cells if is_figure(cell)}
    years = [cell for cell in numbers if not is_figure(cell) and cell.column in figures]
    return len(years) if len(years) == len(numbers) else 0


def _recurs(row: Row, above: Sequence[Row]) -> bool:
    """Tell whether a row has a value, such as a category, that its column has had before."""
    seen = {(cell.column, cell.value) for one in above for cell in one.cells}
    return any((cell.column, cell.value) in seen for cell in row.cells if cell.value is not None)
