"""Read what a query gave as one more table of the source that holds its rows. Pure.

A claim is then held to the result's own row and column, as it is to any cell.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue

from app.answer.claims.clauses import read
from app.answer.claims.facts import Fact, Line, read_source
from app.answer.sources import Source
from app.answer.toolbox import Calculation
from app.document.blocks import Row, Table
from app.document.sentences import Range
from app.document.serialiser import lay_out
from app.document.tables.building import table
from app.document.terms import Tokenizer


def queries_by_source(
    calculations: Sequence[Calculation], sources: Sequence[Source]
) -> dict[int, list[tuple[Calculation, Range]]]:
    """Return the queries that drew on each source, with the text of their rows there."""
    hits = [source.hit for source in sources]
    found: dict[int, list[tuple[Calculation, Range]]] = {}
    for calculation in calculations:
        for used in calculation.selected.used if calculation.selected else ():
            for number, span in used.sources_among(hits).items():
                found.setdefault(number, []).append((calculation, span))
    return found


def read_result(
    query: Calculation, source: Source, span: Range, tokenizer: Tokenizer
) -> tuple[list[Line], list[Fact]]:
    """Return a line for each row of a query's result, which quotes the rows that it drew on."""
    selected = query.selected
    assert selected is not None
    # A cell in the first column names its row, so that column is left to the query's own words.
    names = ["query", *(name.replace("_", " ") for name in selected.columns)]
    rows = [Row.of(["result", *map(_text, row)]) for row in selected.rows]
    made: Table = replace(table([Row.of(names), *rows], caption=selected.unit), header_rows=1)
    canonical = lay_out([made])
    text, (block,) = canonical.text, canonical.blocks
    chunk = replace(source.chunk, content=text, header=None, char_start=0, char_end=len(text))
    lines, facts = read_source(
        Source(source.number, replace(source.hit, chunk=chunk), [block]), tokenizer
    )
    asked = read(query.expression.replace("_", " "), tokenizer).holds
    moved = {
        line: replace(
            line, source=source, span=span, setting=line.setting | asked, table=None, is_result=True
        )
        for line in lines
        if line.cells
    }
    own = (fact for fact in facts if fact.line in moved)
    return [*moved.values()], [replace(f, line=moved[f.line], near=f.near | asked) for f in own]


def _text(value: JsonValue) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
