"""Find the conditions that a question puts on a table's rows, and the rows that meet them. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from app.answer.tabular.asking import union
from app.answer.tabular.atoms import SYNONYM, Kind, plain
from app.answer.tabular.comparing import compared
from app.answer.tabular.grammar import CONTAINS, EITHER, NEGATION, OR
from app.answer.tabular.labels import GROUP
from app.answer.tabular.matching import UNSAID, Match, Matched
from app.answer.tabular.plans import Condition
from app.answer.tabular.vocabulary import YES
from app.document.folding import HAN
from app.document.tables.columns import ColumnType

MAX_NAMED = 5  # values that a condition spells out
MAX_UNSAID = 4  # words; a cell with more beside those asked for is prose, and no category

_PHRASE = re.compile(
    rf"""[ ]?(?:the[ ](?:word|text)[ ])?(?:["“「'‘](?P<quoted>[^"”」'’]+)["”」'’]
       | (?P<bare>(?:[\[【][^\]】]+[\]】]|[^\s,?{HAN}]+(?<!\.)|(?:(?![的有])[{HAN}])+)))""",
    re.VERBOSE,
)
_IN_COLUMN = re.compile(
    r"""\b(?:with|have|has) (["“]?)(?P<phrase>\S+?|[^"”]+)["”]? in (?:the|their|its)\b"""
)


def conditions_of(matched: Matched) -> list[Condition] | None:
    """Return the conditions that all rows must meet; None if one could be read in two ways."""
    stated = [*_contained(matched), *compared(matched)]
    found = [condition for condition in stated if condition]
    if len(found) < len(stated) or (named := _named_values(matched, _taken(found))) is None:
        return None
    found += named
    found += _ticked(matched, _taken(found))
    found = [_negated(matched, condition, _taken(found)) for condition in found]
    return _joined(matched, sorted(found, key=lambda condition: condition.start))


def _taken(conditions: Sequence[Condition]) -> int:
    return union(condition.mask for condition in conditions)


def _joined(matched: Matched, conditions: Sequence[Condition]) -> list[Condition] | None:
    """Make one of two that have "or" between them. Among more, it is unclear what it joins."""
    text = matched.asked.lower
    gaps = [text[first.end : second.start] for first, second in pairwise(conditions)]
    if not any(re.search(EITHER, gap) for gap in gaps):
        return list(conditions)
    return [_either(matched, *conditions)] if len(conditions) == 2 else None


def _contained(matched: Matched) -> Iterator[Condition | None]:
    """Yield "title contains [BUG]". The text is taken as typed, brackets and all."""
    asked, columns = matched.asked, matched.table.grid.table.columns
    worded = [n for n, column in enumerate(columns) if column.type is ColumnType.TEXT]
    phrases = [(f.start(), f.end(), f["phrase"]) for f in _IN_COLUMN.finditer(asked.lower)]
    for cue in re.finditer(CONTAINS, asked.lower):
        if phrase := _PHRASE.match(asked.lower, cue.end()):
            phrases.append((cue.start(), phrase.end(), phrase["quoted"] or phrase["bare"]))
    for start, end, text in phrases:
        mask = asked.between(start, end)
        named = [n for n in worded if matched.names(n) & ~mask]
        holding = {n: _rows_holding(matched, n, text) for n in named or worded}
        meant = [n for n in holding if holding[n]] or named
        if len(meant) > 1 and not named:
            yield None
        elif meant:
            column = matched.nearest(meant, start) if named else meant[0]
            typed = asked.text[asked.lower.index(text, start) :][: len(text)]
            verb = "包含" if asked.is_chinese else "contains"
            wording = f"{matched.title(column)} {verb} “{typed}”"
            mask |= matched.headers[column].mask
            yield Condition(column, holding[column], mask, wording, start, is_partial=True)


def _rows_holding(matched: Matched, column: int, text: str) -> set[int]:
    rows = matched.table.values[column].rows
    fold = str.lower if text.isascii() else lambda cell: plain(cell).lower()
    return {row for cell, own in rows.items() if text in fold(cell) for row in own}


def _ticked(matched: Matched, taken: int) -> Iterator[Condition]:
    """Yield "remote = yes", for a column of yes and no that the question names."""
    asked = matched.asked
    for column in matched.table.yes_or_no:
        if (mask := matched.names(column)) & ~taken:
            values = matched.table.values[column].rows
            yes = [text for text in values if text.lower() in YES]
            rows = {row for text in yes for row in values[text]}
            wording = f"{matched.title(column)} = {min(yes, default='yes')}"
            start = asked.among(mask)[0].start
            yield Condition(column, rows, mask | asked.matching("已经?"), wording, start)


def _named_values(matched: Matched, taken: int) -> list[Condition] | None:
    """Return "region is North or South", for the values that the question names."""
    asked, found = matched.asked, dict[int, Condition]()
    spoken_for = taken | ~asked.needed
    while best := _best_values(matched, spoken_for):
        if len(best) > 1:
            return None
        (condition,) = best
        spoken_for |= condition.mask
        if same := found.get(condition.column):
            own = condition.mask ^ same.mask
            is_in_range = own & asked.within_ranges or asked.is_one_range(own)
            if not (is_in_range or re.search(OR, asked.said(own).lower())):
                return None
            condition = _either(matched, same, condition)
        found[condition.column] = condition
    return list(found.values())


def _best_values(matched: Matched, spoken_for: int) -> list[Condition]:
    """Return the condition that accounts for most of what is left; in a tie, several."""
    asked = matched.asked
    whole_headers = union(header.mask for header in matched.headers if header.is_whole)
    titles = union(header.mask for header in matched.headers) | matched.context()
    ranked: dict[tuple[float, bool, bool, bool], list[tuple[int, list[Match]]]] = {}
    for column, matches in matched.values.items():
        by_mask: dict[tuple[int, bool], list[Match]] = {}
        for each in matches:
            by_mask.setdefault((each.mask & asked.needed, each.is_whole), []).append(each)
        is_named = column != GROUP and bool(matched.names(column))
        for (mask, is_whole), alike in by_mask.items():
            elsewhere = spoken_for | asked.operative | (whole_headers if is_whole else titles)
            if mask & ~elsewhere and _may_be_meant(matched, column, alike, is_named):
                rank = (asked.weight(mask), is_whole, is_named, alike[0].is_as_written)
                ranked.setdefault(rank, []).append((column, alike))
    best = ranked[max(ranked)] if ranked else []
    # Those of other words come in a later round.
    conditions = [
        _one_of(matched, c, alike) for c, alike in best if alike[0].mask == best[0][1][0].mask
    ]
    if len(conditions) > 1:  # a label that is written once, over blanks, is also its rows' group
        body = set(matched.table.body)
        same = [c for c in conditions if c.rows & body == conditions[0].rows & body]
        groups = [
            c for c in conditions if c.column == GROUP and conditions[0].rows & body <= c.rows
        ]
        return same[:1] if len(same) == len(conditions) else groups or conditions
    return conditions


def _may_be_meant(matched: Matched, column: int, alike: Sequence[Match], is_named: bool) -> bool:
    """Tell a category, a date or a named figure from a word that some long text happens to have."""
    first = alike[0]
    if column in matched.table.numeric:
        return first.is_whole and (is_named or matched.table.numeric == [column])
    return all(each.unsaid <= MAX_UNSAID for each in alike)


def _one_of(matched: Matched, column: int, alike: Sequence[Match]) -> Condition:
    asked, values, first = matched.asked, matched.table.values[column], alike[0]
    words = first.mask & asked.needed
    atoms, texts = asked.among(words), [each.label.text for each in alike]
    mask = first.mask | (0 if column == GROUP else matched.headers[column].mask)
    is_period = all(atom.kind is Kind.PERIOD for atom in atoms)
    wording = f"= {' | '.join(texts[:MAX_NAMED])}"
    if is_period:
        mask |= asked.by_key.get(SYNONYM + "date", 0)
        periods = " ".join(dict.fromkeys(asked.text[a.start : a.end] or min(a.keys) for a in atoms))
        wording = f"{'属于' if asked.is_chinese else 'is in'} {periods}"
    elif not first.is_whole or len(texts) > MAX_NAMED:
        wording = f"{'含' if asked.is_chinese else 'has'} “{asked.said(words)}”"
    is_distinct = (
        len(values.rows) >= len(matched.table.body) and column not in matched.table.numeric
    )
    return Condition(
        column,
        {row for text in texts for row in values.rows[text]},
        mask,
        f"{matched.title(column)} {wording}",
        atoms[0].start,
        merit=max(each.merit for each in alike) if first.is_whole else -UNSAID,
        is_partial=not first.is_whole,
        names_one_row=first.is_whole and is_distinct and not is_period,
    )


def _either(matched: Matched, one: Condition, other: Condition) -> Condition:
    return replace(
        one,
        rows=one.rows | other.rows,
        mask=one.mask | other.mask,
        wording=f"{one.wording} {'或' if matched.asked.is_chinese else 'or'} {other.wording}",
        start=min(one.start, other.start),
        last=max(one.end, other.end),
    )


def _negated(matched: Matched, condition: Condition, taken: int) -> Condition:
    """Turn a condition round if a "not" of its own stands just before it."""
    asked = matched.asked
    for found in re.finditer(NEGATION, asked.lower):
        mask = asked.between(*found.span())
        gap = asked.between(found.end(), condition.start) & asked.needed & ~condition.mask & ~mask
        if found.start() <= condition.start and not gap and mask & ~taken:
            return replace(
                condition,
                rows={row for row in matched.table.body if row not in condition.rows},
                mask=condition.mask | mask | asked.matching("[以之]外"),
                wording=f"{'非' if asked.is_chinese else 'not '}({condition.wording})",
                names_one_row=False,
            )
    return condition
