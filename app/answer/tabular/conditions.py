"""Find the conditions that a question puts on a table's rows. Pure."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise

from app.answer.quantities import figures
from app.answer.tabular.asking import Asked, union
from app.answer.tabular.atoms import SYNONYM, Kind, plain
from app.answer.tabular.grammar import COMPARISONS, CONTAINS, NEGATION, OR, Comparable, Comparison
from app.answer.tabular.labels import GROUP
from app.answer.tabular.matching import UNSAID, Match, Matched
from app.answer.tabular.plans import Spot
from app.document.folding import HAN
from app.document.tables.columns import ColumnType
from app.document.tables.units import SCALE, SCALES

MAX_NAMED = 5  # values that a condition spells out

_PHRASE = re.compile(
    rf"""[ ]?(?:the[ ](?:word|text)[ ])?(?:["“「'‘](?P<quoted>[^"”」'’]+)["”」'’]
       | (?P<bare>(?:[\[【][^\]】]+[\]】]|[^\s,?{HAN}]+(?<!\.)|(?:(?![的有])[{HAN}])+)))""",
    re.VERBOSE,
)
_IN_COLUMN = re.compile(
    r"""\b(?:with|have|has) (["“]?)(?P<phrase>\S+?|[^"”]+)["”]? in (?:the|their|its)\b"""
)
_DATE_PARTS = ("year", "month", "day")


@dataclass(frozen=True, slots=True)
class Condition:
    column: int
    rows: Container[int]
    mask: int  # the atoms that state it
    wording: str
    merit: float = 0
    is_partial: bool = False  # it is met by a part of a cell
    names_one_row: bool = False


def conditions_of(matched: Matched) -> list[Condition] | None:
    """Return the conditions that all rows must meet; None if one could be read in two ways."""
    stated = [*_contained(matched), *_compared(matched)]
    if None in stated:
        return None
    found = [condition for condition in stated if condition]
    named = _named_values(matched, union(condition.mask for condition in found))
    if named is None:
        return None
    taken = union(condition.mask for condition in (*found, *named))
    return [_negated(matched, condition, taken) for condition in (*found, *named)]


def _contained(matched: Matched) -> Iterator[Condition | None]:
    """Yield "title contains [BUG]". The text is taken as typed, brackets and all."""
    asked, table = matched.asked, matched.table
    phrases = [(f.start(), f.end(), f["phrase"]) for f in _IN_COLUMN.finditer(asked.lower)]
    for cue in re.finditer(CONTAINS, asked.lower):
        if phrase := _PHRASE.match(asked.lower, cue.end()):
            phrases.append((cue.start(), phrase.end(), phrase["quoted"] or phrase["bare"]))
    for start, end, text in phrases:
        mask = asked.between(start, end)
        worded = [n for n, c in enumerate(table.grid.table.columns) if c.type is ColumnType.TEXT]
        named = [n for n in worded if matched.names(n) & ~mask]
        holding = {n: _rows_holding(matched, n, text) for n in named or worded}
        columns = [n for n in holding if holding[n]] or named
        if len(columns) > 1 and named:
            columns = [_nearest(matched, columns, start)]
        if len(columns) > 1:
            yield None
        elif columns:
            (column,) = columns
            typed = asked.text[asked.lower.index(text, start) :][: len(text)]
            wording = (
                f"{_name(matched, column)} {'包含' if asked.is_chinese else 'contains'} “{typed}”"
            )
            mask |= matched.headers[column].mask
            yield Condition(column, holding[column], mask, wording, is_partial=True)


def _rows_holding(matched: Matched, column: int, text: str) -> set[int]:
    rows = matched.table.values[column].rows
    fold = str.lower if text.isascii() else lambda cell: plain(cell).lower()
    return {row for cell, own in rows.items() if text in fold(cell) for row in own}


def _compared(matched: Matched) -> Iterator[Condition | None]:
    """Yield "amount over 500" and "before March 2024"."""
    asked, rest = matched.asked, matched.asked.lower
    whole = union(
        m.mask for ms in (matched.headers, *matched.values.values()) for m in ms if m.is_whole
    )
    bounds = list(_bounds(asked))
    for (start, end, low), (later, last, high) in pairwise(bounds):
        is_range = re.search(r"between $|在$", rest[:start]) and re.fullmatch(
            " and |[到至]", rest[end:later]
        )
        if is_range and isinstance(low, Decimal) and isinstance(high, Decimal):
            mask = asked.between(start, last + 2 * rest.startswith("之间", last))
            yield _comparison(matched, COMPARISONS[0], low, mask, start)
            yield _comparison(matched, COMPARISONS[1], high, mask, start)
    for start, end, bound in bounds:
        for comparison in COMPARISONS:
            cue = re.search(rf"(?<![a-z])(?:{comparison.before}) ?$", rest[:start])
            cue = cue or re.compile(rf" ?(?:{comparison.after})").match(rest, end)
            if cue and (words := asked.between(*cue.span())) & whole != (words or None):
                mask = words | asked.between(start, end)
                yield _comparison(matched, comparison, bound, mask, start)
                break


def _bounds(asked: Asked) -> Iterator[tuple[int, int, Comparable]]:
    dates: list[list[int]] = []  # each with its start, its end and its parts
    parts: list[dict[str, int]] = []
    for atom in asked.among(~asked.within_ranges & asked.where(lambda atom: bool(atom.period))):
        assert atom.period
        if not dates or atom.period[0] in parts[-1] or atom.start > dates[-1][1] + 2:
            dates.append([atom.start, atom.end])
            parts.append({})
        dates[-1][1], parts[-1][atom.period[0]] = atom.end, atom.period[1]
    for (start, end), known in zip(dates, parts, strict=True):
        if set(known) == set(_DATE_PARTS[: len(known)]):
            yield start, end, tuple(known[kind] for kind in _DATE_PARTS[: len(known)])
    for figure in figures(re.sub(r"(?<=\d)k\b", " ", asked.lower)):
        in_thousands = bool(re.match(r"k\b", asked.lower[figure.end :]))
        if not any(start < figure.end and figure.start < end for start, end in dates):
            value = Decimal(f"{figure.value:.15g}") * (1000 if in_thousands else 1)
            yield figure.start, figure.end + in_thousands, value


def _comparison(
    matched: Matched, comparison: Comparison, bound: Comparable, mask: int, at: int
) -> Condition | None:
    table, said = matched.table, matched.asked.said(mask)
    grid = table.grid
    dated = [n for n, column in enumerate(grid.table.columns) if column.type is ColumnType.DATE]
    able = table.numeric if isinstance(bound, Decimal) else dated
    named = [n for n in able if matched.names(n) & ~mask]
    if not named and len(able) != 1:
        return None
    column = _nearest(matched, named, at) if named else able[0]
    cells: Sequence[Comparable | None]
    if isinstance(bound, Decimal):
        scale = re.search(SCALE, (grid.table.columns[column].unit or "").lower())
        if scale and re.search(SCALE, said.lower()):  # "5 million", of a column in thousands
            bound = bound.scaleb(-SCALES[scale[0]])
        spots = (Spot(matched, row, column).holder for row in range(grid.height))
        cells, shown = [grid.number_at(row, column) for row in spots], f"{bound.normalize():,f}"
    else:
        dates = (v.timetuple() if isinstance(v, date) else None for v in grid.values[column])
        cells, shown = (
            [d and tuple(d[: len(bound)]) for d in dates],
            "-".join(f"{n:02}" for n in bound),
        )
    rows = {
        row for row, cell in enumerate(cells) if cell is not None and comparison.holds(cell, bound)
    }
    wording = f"{_name(matched, column)} {comparison.sign} {shown}"
    return Condition(column, rows, mask | matched.headers[column].mask, wording)


def _named_values(matched: Matched, taken: int) -> list[Condition] | None:
    """Return "region is North or South", for the values that the question names."""
    asked, found = matched.asked, list[Condition]()
    spoken_for = taken | ~asked.needed
    while best := _best_values(matched, spoken_for, found):
        if len(best) > 1:
            return None
        (condition,) = best
        spoken_for |= condition.mask
        same = next((c for c in found if c.column == condition.column), None)
        if same is None:
            found.append(condition)
            continue
        own = (condition.mask ^ same.mask) & ~asked.within_ranges
        if not (
            condition.mask & asked.within_ranges
            or re.search(rf"{OR}|\bto\b|through|[-到至]", asked.said(own).lower())
        ):
            return None
        found[found.index(same)] = _either(same, condition, asked)
    return found


def _best_values(matched: Matched, spoken_for: int, found: Sequence[Condition]) -> list[Condition]:
    """Return the condition that accounts for most of what is left; in a tie, several."""
    asked = matched.asked
    whole_headers = union(header.mask for header in matched.headers if header.is_whole)
    headers = union(header.mask for header in matched.headers)
    ranked: dict[tuple[float, bool, bool, bool], list[tuple[int, list[Match]]]] = {}
    for column, matches in matched.values.items():
        by_mask: dict[tuple[int, bool], list[Match]] = {}
        for each in matches:
            by_mask.setdefault((each.mask & asked.needed, each.is_whole), []).append(each)
        is_named = column != GROUP and bool(matched.names(column))
        for (mask, is_whole), alike in by_mask.items():
            elsewhere = (
                whole_headers | asked.operative
                if is_whole
                else headers | matched.context() | asked.operative
            )
            new = mask & ~spoken_for
            if new & ~elsewhere and _may_be_meant(matched, column, alike, is_named):
                rank = (asked.weight(mask), is_whole, is_named, alike[0].is_as_written)
                ranked.setdefault(rank, []).append((column, alike))
    best = ranked[max(ranked)] if ranked else []
    if len({alike[0].mask for _, alike in best}) > 1:  # other words, which come next
        best = [(column, alike) for column, alike in best if alike[0].mask == best[0][1][0].mask]
    conditions = [_one_of(matched, column, alike) for column, alike in best]
    return conditions[:1] if all(c.rows == conditions[0].rows for c in conditions) else conditions


def _may_be_meant(matched: Matched, column: int, alike: Sequence[Match], is_named: bool) -> bool:
    """Tell a category, a date or a named figure from a word that some long text happens to have."""
    asked, first = matched.asked, alike[0]
    if column in matched.table.numeric:
        return first.is_whole and (is_named or matched.table.numeric == [column])
    atoms = asked.among(first.mask)
    is_date = all(atom.kind is Kind.PERIOD for atom in atoms)
    parts = max(len(each.label.text) for each in alike)
    is_listed = all(re.search("[;；、]", each.label.text) or each.unsaid <= 4 for each in alike)
    return first.is_whole or (is_date and parts < 30) or is_listed


def _one_of(matched: Matched, column: int, alike: Sequence[Match]) -> Condition:
    asked, values = matched.asked, matched.table.values[column]
    first = alike[0]
    rows = {row for each in alike for row in values.rows[each.label.text]}
    name, texts = _name(matched, column), [each.label.text for each in alike]
    wording = f"{name} = {' | '.join(texts[:MAX_NAMED])}"
    if not first.is_whole or first.label.periods() or len(texts) > MAX_NAMED:
        verb = "含" if asked.is_chinese else "has"
        wording = f"{name} {verb} “{asked.said(first.mask & asked.needed)}”"
    header = 0 if column == GROUP else matched.headers[column].mask
    is_distinct = len(values.rows) >= len(matched.table.body)
    if first.label.periods():
        header |= asked.by_key.get(SYNONYM + "date", 0)
    return Condition(
        column,
        rows,
        first.mask | header,
        wording,
        max(each.merit for each in alike) if first.is_whole else -UNSAID,
        is_partial=not first.is_whole,
        names_one_row=first.is_whole and is_distinct and not first.label.periods(),
    )


def _either(one: Condition, other: Condition, asked: Asked) -> Condition:
    assert isinstance(one.rows, set) and isinstance(other.rows, set)
    wording = f"{one.wording} {'或' if asked.is_chinese else 'or'} {other.wording}"
    return replace(one, rows=one.rows | other.rows, mask=one.mask | other.mask, wording=wording)


def _negated(matched: Matched, condition: Condition, taken: int) -> Condition:
    """Turn a condition round if a "not" of its own stands just before it."""
    asked = matched.asked
    header = 0 if condition.column == GROUP else matched.headers[condition.column].mask
    own = condition.mask & ~header or condition.mask
    start = min(atom.start for atom in asked.among(own))
    for found in re.finditer(NEGATION, asked.lower):
        mask = asked.between(*found.span())
        gap = asked.between(found.end(), start) & asked.needed & ~header & ~mask
        if found.start() <= start and not gap and mask & ~taken:
            rows = {row for row in matched.table.body if row not in condition.rows}
            wording = f"{'非' if asked.is_chinese else 'not '}({condition.wording})"
            return replace(
                condition,
                rows=rows,
                mask=condition.mask | mask,
                wording=wording,
                names_one_row=False,
            )
    return condition


def _nearest(matched: Matched, columns: Sequence[int], at: int) -> int:
    def distance(column: int) -> tuple[int, float]:
        header = matched.headers[column]
        atoms = matched.asked.among(matched.names(column))
        return min(max(at - atom.end, atom.start - at) for atom in atoms), -header.merit

    return min(columns, key=distance)


def _name(matched: Matched, column: int) -> str:
    label = "" if column == GROUP else matched.table.headers[column].text
    return label or ("行名" if matched.asked.is_chinese else "row")
