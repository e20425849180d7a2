"""Read a source into lines, and into facts: each figure or date with what it is said of. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from uuid import UUID

from app.answer.cells import cell_label
from app.answer.claims.clauses import Clause, Wording, is_loose, numbers_a_part, only_words, read
from app.answer.claims.dates import Periods, periods_by_figure, periods_of
from app.answer.measures import Measure, measure_of
from app.answer.periods import Mention
from app.answer.quantities import Figure
from app.answer.sources import Source
from app.document.sentences import Range, sentences
from app.document.statements import Statement
from app.document.struck import withdrawn_columns
from app.document.tables.columns import ColumnType
from app.document.tables.laid import LaidCell, LaidTable
from app.document.tables.values import cell_in_force, is_number
from app.document.terms import Tokenizer

Keys = frozenset[str]
Column = tuple[int, int]  # its table's offset, and its place there

_SCALES = {
    1e3: r"thousands?\b|(?<![\d,.])000s?\b|千[元股]",
    1e4: r"(?<![百千])万",
    1e6: r"millions?\b|(?:[$€£]|\b(?:usd|eur|chf|rmb)) ?mn?\b|百万",
    1e8: "亿",
    1e9: r"billions?\b|\bbn\b",
}
_TOTAL = read("total 合计")
_NIL = read("0")  # what a dash stands for
_JOINS = re.compile(r"[;；而但]|and|but|while|whereas")
_NEIGHBOUR = re.compile(r"[A-Za-z]+|[^\W\d]")


class WholeTable(NamedTuple):
    revision_id: UUID
    start: int
    rows: int


@dataclass(frozen=True, eq=False)
class Line:
    """A sentence or a row that the model was shown."""

    source: Source
    span: Range | None  # None for what cannot be quoted: a label, metadata or a summary
    wording: Wording
    setting: Keys  # of its headings, its caption and header, or the sentence that leads to it
    cells: dict[Column, Wording] = field(default_factory=dict)
    before: "Line | None" = None  # the sentence that leads to it
    headers: Sequence[Keys] = ()  # of a row: the words of its table's columns of numbers
    is_label: bool = False  # the source's file name, section path and metadata
    table: WholeTable | None = None  # that a row is of
    is_result: bool = False  # a row that a query gave


@dataclass(frozen=True, eq=False)
class Fact:
    """A figure or a date of a line, and the words that say what it is."""

    stated: Figure | Mention
    line: Line
    near: Keys  # of its own clause, or its row's and its column's labels
    inherited: Keys  # of the clauses before it, or its row group
    periods: Periods = frozenset()
    neighbours: Keys = frozenset()  # the words on either side of it
    scales: frozenset[float] = frozenset()  # that its table may be in
    labels: Sequence[Keys] = ()  # of a cell: each cell that names its row, and then its column
    names: frozenset[Keys] = frozenset()  # the labels, and the items that any of them lists
    column: Column | None = None
    is_incidental: bool = False  # it bears a claim out, but never contradicts one
    is_negative: bool = False
    numbers_a_part: bool = False
    apart: Keys = frozenset()  # the words of its clause that the clauses before it lack
    cell: Range | None = None  # where its cell is in the text
    cell_label: str = ""


def read_source(source: Source, tokenizer: Tokenizer) -> tuple[list[Line], list[Fact]]:
    """Read all that the model saw of a source."""
    hit, chunk = source.hit, source.chunk
    names = (chunk.filename.replace("_", " "), chunk.node_path, source.metadata, chunk.header)
    page = f"page {chunk.page_start}" if chunk.page_start else ""
    clauses = " ".join(f"第{number}条" for number in chunk.clauses)
    version = f"version {chunk.version} 第{chunk.version}版" if chunk.told_version else ""
    struck = "struck out, crossed out 划去 划掉 删除线" if source.reads_struck else ""
    label = read("\n".join(filter(None, (*names, page, clauses, version, struck))), tokenizer)
    lines = [Line(source, None, label, frozenset(), is_label=True)]
    facts = [replace(fact, is_incidental=True) for fact in _prose_facts(lines[0])]
    summaries = "\n\n".join(filter(None, (hit.section_summary, hit.document_summary)))
    for start, end in sentences(summaries):
        lines.append(Line(source, None, read(summaries[start:end], tokenizer), label.holds))
        facts += _prose_facts(lines[-1])
    before: Line | None = None
    lead_in: Line | None = None
    merged: list[tuple[int, LaidCell]] = []  # with the last row that each covers
    for statement in source.statements:
        row, table = statement.row, statement.block.table
        if row and table and row.cells and table.columns and not statement.is_header:
            merged = [
                (last, c)
                for last, c in merged
                if last >= row.number and c.start > statement.block.start
            ]
            cells = sorted([*row.cells, *(cell for _, cell in merged)], key=lambda c: c.column)
            if not source.reads_struck:
                gone = set() if statement.is_header else withdrawn_columns(table)
                cells = [
                    c._replace(text="" if c.column in gone else cell_in_force(c.text))
                    for c in cells
                ]
            merged += [(row.number + c.row_span - 1, c) for c in row.cells if c.row_span > 1]
            line = _row(source, statement, table, cells, label.holds, tokenizer)
            facts += _cell_facts(line, statement, table, cells, tokenizer)
        else:
            leading = [earlier.wording.holds for earlier in (before, lead_in) if earlier]
            wording = read(statement.text, tokenizer)
            setting = label.holds.union(*leading)
            line = before = Line(source, statement.span, wording, setting, before=lead_in or before)
            is_item = statement.block.items or statement.text.endswith(("；", ";"))
            lead_in = line if statement.text.endswith((":", "：")) else lead_in if is_item else None
            facts += (
                replace(fact, is_incidental=True) if row else fact for fact in _prose_facts(line)
            )
        lines.append(line)
    if source.reads_struck:  # a struck figure and the one that replaces it are not at odds
        facts = [replace(fact, is_incidental=True) for fact in facts]
    return lines, facts


def reach_of(wording: Wording, stated: Figure | Mention) -> tuple[list[Clause], list[Clause]]:
    """Return the clauses that speak of a figure or a date, and those before them.

    A clause that has none of its own belongs with the next that has, unless "and" parts them.
    """
    others: Sequence[Figure | Mention] = (
        [figure for figure in wording.figures if not is_loose(figure) or figure is stated]
        if isinstance(stated, Figure)
        else [period for period in wording.periods if period.kind == stated.kind]
    )
    clauses = wording.clauses
    taken = {wording.clause_at(other.start) for other in others}
    at = wording.clause_at(stated.start)

    def boundary(earlier: int, later: int) -> int:
        between = range(later, earlier, -1)
        return next(
            (n for n in between if _JOINS.match(wording.text, clauses[n].start)), earlier + 1
        )

    before = max((n for n in taken if n < at), default=None)
    first = 0 if before is None else boundary(before, at)
    after = min((n for n in taken if n > at), default=None)
    if after is not None and only_words(clauses[at].keys):
        after = boundary(at, after)
    return list(clauses[first:after]), list(clauses[:first])


def neighbours_of(text: str, stated: Figure | Mention) -> Keys:
    """Return the words on either side of a figure, which tell "by 5" from "to 5"."""
    before = _NEIGHBOUR.findall(text[max(stated.start - 16, 0) : stated.start])[-1:]
    after = _NEIGHBOUR.findall(text[stated.end : stated.end + 16])[:2]
    return frozenset(["<" + "".join(before).lower(), ">" + "".join(after).lower()]) - {"<", ">"}


def _prose_facts(line: Line) -> Iterator[Fact]:
    wording = line.wording
    periods = periods_by_figure(wording.text, wording.figures, wording.periods)
    everything: list[Figure | Mention] = [*wording.figures, *wording.periods, *wording.implied]
    for stated in everything:
        near, earlier = reach_of(wording, stated)
        inherited = frozenset().union(*(clause.holds for clause in earlier))
        is_part = numbers_a_part(wording.text, stated)
        yield Fact(
            stated,
            line,
            frozenset().union(*(clause.holds for clause in near)),
            inherited,
            periods.get(stated, frozenset()) if isinstance(stated, Figure) else frozenset(),
            neighbours_of(wording.text, stated),
            is_incidental=is_part or stated in wording.implied,
            numbers_a_part=is_part,
            apart=only_words(frozenset().union(*(clause.keys for clause in near))) - inherited,
        )


def _row(
    source: Source,
    statement: Statement,
    table: LaidTable,
    cells: Sequence[LaidCell],
    setting: Keys,
    tokenizer: Tokenizer,
) -> Line:
    about = read(
        f"{table.title}\n{table.header}\n{statement.row and statement.row.group}", tokenizer
    )
    wording = read(" | ".join(cell.text for cell in cells), tokenizer)
    by_column = {(statement.block.start, c.column): read(c.text, tokenizer) for c in cells}
    numeric = (column for column in table.columns if column.type is ColumnType.NUMBER)
    headers = [only_words(read(column.label, tokenizer).keys) for column in numeric]
    whole = WholeTable(source.chunk.revision_id, statement.block.start, table.row_count)
    setting |= about.holds
    return Line(source, statement.span, wording, setting, by_column, headers=headers, table=whole)


def _cell_facts(
    line: Line,
    statement: Statement,
    table: LaidTable,
    cells: Sequence[LaidCell],
    tokenizer: Tokenizer,
) -> Iterator[Fact]:
    group = read(statement.row.group if statement.row else "", tokenizer)
    caption = periods_of(read(table.caption, tokenizer).periods)
    at = statement.block.start
    naming = [
        line.cells[at, c.column]
        for c in cells
        if c.column == 0 or not (is_number(c.value) or c.value is None)
    ]
    if not any(only_words(name.keys) or name.periods for name in naming):
        naming.append(_TOTAL)  # what a row without a name usually is
    for cell in cells:
        is_nil = cell.value is None and bool(cell.text) and "~~" not in cell.text
        own = _NIL if is_nil else line.cells[at, cell.column]
        spanned = table.columns[cell.column : cell.column + cell.column_span]
        header = read(" / ".join(column.label for column in spanned), tokenizer)
        unit = spanned[0].unit or "" if spanned else ""
        labels = [*(name for name in naming if name is not own), header]
        periods = periods_of([p for label in (*labels, group) for p in label.periods])
        periods |= {period for period in caption if period[0] not in dict(periods)}
        said = " ".join((unit, table.title, table.header, group.text, *(x.text for x in labels)))
        scales = _scales_in(unit) or _scales_in(said) or _scales_in(line.source.chunk.content)
        names = frozenset(name for label in labels for name in _names_in(label))
        everything: list[Figure | Mention] = [*own.figures, *own.periods, *own.implied]
        for stated in everything:
            yield Fact(
                _in_unit(stated, measure_of(unit.partition("/")[0])),
                line,
                own.holds.union(*(label.holds for label in labels)),
                group.holds,
                periods if isinstance(stated, Figure) else frozenset(),
                neighbours_of(own.text, stated),
                scales,
                [label.keys for label in labels],
                names,
                (at, cell.column),
                is_incidental=stated in own.implied,
                is_negative=isinstance(cell.value, int | float) and cell.value < 0,
                cell=(cell.start, cell.end),
                cell_label=cell_label(table, group.text, cells, cell),
            )


def _names_in(label: Wording) -> Iterator[Keys]:
    """Yield a label's words, and those of each item of it: "East (Suzhou); West" has three."""
    yield label.keys
    yield label.keys - _TOTAL.keys
    for item in re.finditer(r"[^;；、()（）]{2,}", label.text):
        yield only_words(
            frozenset(w.key for w in label.words if item.start() <= w.start < item.end())
        )


def _in_unit(stated: Figure | Mention, measure: Measure | None) -> Figure | Mention:
    is_bare = isinstance(stated, Figure) and not stated.measure
    return replace(stated, measure=measure) if isinstance(stated, Figure) and is_bare else stated


def _scales_in(text: str) -> frozenset[float]:
    return frozenset(s for s, pattern in _SCALES.items() if re.search(pattern, text, re.IGNORECASE))
