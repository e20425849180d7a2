"""Find the cells that a conditional format applies to, where its rule is a plain comparison."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import NamedTuple

from openpyxl.utils.cell import column_index_from_string

from app.document.spans import Mark, characters, spans_of
from app.formats.sheets.number_codes import COMPARISONS
from app.formats.sheets.sheet import Sheet

LAST_ROW, LAST_COLUMN = 1 << 20, 1 << 14

_MAX_TESTS = 2_000_000  # of a cell against a rule, in one sheet
_CORNER = r"\$?([A-Z]{1,3})?\$?(\d{1,7})?"
_AREA = re.compile(rf"{_CORNER}(?::{_CORNER})?")
_REFERENCE = re.compile(r"(\$?)([A-Z]{1,3})(\$?)(\d{1,7})")
_OPERAND = r'"(?:[^"]|"")*"|TRUE(?:\(\))?|FALSE(?:\(\))?|-?\d+(?:\.\d+)?|\$?[A-Z]{1,3}\$?\d{1,7}'
_COMPARISON = re.compile(rf"({_OPERAND})(?:\s*(<=|>=|<>|<|>|=)\s*({_OPERAND}))?")
_SEARCH = re.compile(
    rf"(?:NOT\(ISERROR\(|ISNUMBER\()SEARCH\(({_OPERAND})\s*[,;]\s*({_OPERAND})\)\)\)?"
)
_COMBINED = re.compile(r"(AND|OR|NOT)\((.*)\)")
_SEPARATOR = re.compile(r'[,;](?=(?:[^"]*"[^"]*")*[^"]*$)')
_MAX_LENGTH = 255

_Operand = str | float
_Lookup = Callable[[str], _Operand]
_Test = Callable[[_Lookup], bool]


class Area(NamedTuple):
    """A range of cells, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


@dataclass(frozen=True, slots=True)
class Rule:
    areas: Sequence[Area]
    formula: str  # as it is for the cell at ``base``
    base: tuple[int, int]  # a row and a column
    code: str = ""  # the number format that it sets


def areas(written: str) -> list[Area]:
    """Parse ranges such as "A1:C9 E:E"."""
    found = []
    for match in filter(None, map(_AREA.fullmatch, written.upper().split())):
        left, top = match[1], match[2]
        right, bottom = (match[3], match[4]) if ":" in match[0] else (left, top)
        last = column_index_from_string(right) if right else LAST_COLUMN
        first = column_index_from_string(left or "A")
        found.append(Area(int(top or 1), first, int(bottom or LAST_ROW), last))
    return found


def matches(
    sheet: Sheet, rules: Sequence[Rule], what: str, effect: str
) -> dict[tuple[int, int], Rule]:
    """Return the first rule that holds for each cell, and report any that cannot be worked out."""
    found: dict[tuple[int, int], Rule] = {}
    numbers, room = sorted(sheet.rows) if rules else [], _MAX_TESTS
    for rule in rules:
        if room > 0 and (test := _test(rule.formula.strip().removeprefix("="))):
            cells = list(_cells(sheet, numbers, rule.areas))
            room -= len(cells) + len(numbers)
            for at in cells:
                if at not in found and test(partial(_operand, sheet, rule.base, at)):
                    found[at] = rule
        else:
            sheet.skip(what, f"{effect} where {rule.formula[:80]}, which is not worked out")
    return found


def struck_cells(sheet: Sheet, rules: Sequence[Rule]) -> Iterable[tuple[int, int]]:
    return matches(sheet, rules, "conditional strikethrough", "cells are struck through")


def strike(sheet: Sheet, cells: Iterable[tuple[int, int]]) -> None:
    for row, column in cells:
        cell = sheet.rows[row][column]
        spans = tuple(replace(s, marks=s.marks | {Mark.STRUCK}) for s in spans_of(cell.text))
        sheet.rows[row][column] = cell._replace(text=spans, value=None)


def _cells(sheet: Sheet, numbers: list[int], within: Sequence[Area]) -> Iterator[tuple[int, int]]:
    for area in within:
        for row in numbers[bisect_left(numbers, area.top) : bisect_right(numbers, area.bottom)]:
            yield from ((row, column) for column in sheet.rows[row] if area.holds(row, column))


def _test(formula: str) -> _Test | None:
    """Compile a comparison, a search, or AND, OR or NOT of comparisons."""
    if len(formula) > _MAX_LENGTH:
        return None
    if found := _COMPARISON.fullmatch(formula):
        left, sign, right = found.groups()
        if not sign:
            return lambda value: value(left) == "true" or _is_nonzero(value(left))
        return lambda value: _compare(value(left), sign, value(right))
    if found := _SEARCH.fullmatch(formula):
        wanted, within = found.groups()
        return lambda value: str(value(wanted)) in str(value(within))
    if not (found := _COMBINED.fullmatch(formula)):
        return None
    parts = [_test(part.strip()) for part in _SEPARATOR.split(found[2])]
    tests = [part for part in parts if part]
    if len(tests) < len(parts):
        return None
    gather, is_negated = all if found[1] == "AND" else any, found[1] == "NOT"
    return lambda value: gather(test(value) for test in tests) != is_negated


def _is_nonzero(operand: _Operand) -> bool:
    return not isinstance(operand, str) and operand != 0


def _compare(left: _Operand, sign: str, right: _Operand) -> bool:
    """Compare as Excel does: an empty cell is 0 beside a number, and text is above any number."""
    if isinstance(left, str) != isinstance(right, str):
        left, right = (0 if operand == "" else operand for operand in (left, right))
    if "false" in (left, right):
        left, right = (operand or "false" for operand in (left, right))
    return COMPARISONS[sign]((isinstance(left, str), left), (isinstance(right, str), right))


def _operand(sheet: Sheet, base: tuple[int, int], at: tuple[int, int], written: str) -> _Operand:
    """Return a constant, or what a cell holds. Text is in lower case, and so is a truth."""
    if not (reference := _REFERENCE.fullmatch(written)):
        if written[0] == '"':
            return written[1:-1].replace('""', '"').lower()
        return written.removesuffix("()").lower() if written[0] in "TF" else float(written)
    column = column_index_from_string(reference[2]) + (0 if reference[1] else at[1] - base[1])
    row = int(reference[4]) + (0 if reference[3] else at[0] - base[0])
    if (cell := sheet.unseen_cells.get((row, column), sheet.rows.get(row, {}).get(column))) is None:
        return ""
    text = characters(cell.text).strip().lower()
    if isinstance(cell.value, bool):
        return str(cell.value).lower()
    if isinstance(cell.value, date):
        return cell.value.toordinal() - date(1899, 12, 30).toordinal()
    if isinstance(cell.value, int | float):
        return cell.value / 100 if "%" in text else cell.value
    return text
