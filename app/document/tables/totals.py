"""Find the rows that sum up others, and that a sum must therefore leave out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from app.document.blocks import Row, Table
from app.document.tables.headers import is_figure
from app.document.tables.values import is_number

MAX_ADDED = 200  # rows; a statement has fewer, and a longer list names its totals
SIGNIFICANT = 3  # digits, below which a row equals a sum too often by chance

_ENGLISH = r"(?:(?:sub|grand)[ -]?)?totals?"
_CHINESE = r"[合总總小共]\s*[计計]|[汇彙][总總]"
_BARE = re.compile(
    rf"[\W_]*(?:{_ENGLISH}|sum|average|.*(?:{_CHINESE})|[总總][额額数數和]|平均[值数]?)"
    r"(?:\s*[(（].*[)）])?[\W\d_]*",
    re.IGNORECASE,
)
_IN_A_NAME = re.compile(
    rf"[\W_]*{_ENGLISH}\b|.*\b{_ENGLISH}[\W_]*$|.*(?:{_CHINESE}|[总總][额額])[\W_]*$", re.IGNORECASE
)
_PROPER_NAME = re.compile(r"\W*Totals? [A-Z][a-z]")  # Total Recall

Figures = Mapping[int, float]  # by column


def names_a_total(label: str) -> bool:
    return bool(_IN_A_NAME.match(label))


def total_rows(table: Table) -> set[int]:
    """Return the numbers of the rows that say they are totals, or that add up the rows above.

    "Total" is believed. "Total Recall" may be a film, and must add up, as must a row with another
    name or with none.
    """
    found: set[int] = set()
    added: list[Row] = []
    is_short = len(table.body) <= MAX_ADDED
    sample = table.body[:MAX_ADDED]
    has_names = 2 * sum(any(not is_figure(c) for c in row.cells) for row in sample) > len(sample)
    for number, row in enumerate(table.body, start=table.header_rows):
        words = _words(row)
        may_add_up = has_names and (is_short or number == len(table.rows) - 1)
        if _is_total(row, words, added, may_add_up=may_add_up):
            found.add(number)
        else:
            added.append(row)
    return found


def _is_total(row: Row, words: Sequence[str], above: Sequence[Row], *, may_add_up: bool) -> bool:
    is_named = any(len(label) <= 80 and names_a_total(label) for label in words[:3])
    is_bare = len(words) <= 3 and any(len(w) <= 40 and _BARE.fullmatch(w) for w in words)
    if not (is_named or is_bare or may_add_up) or not (own := _figures(row)):
        return False
    if is_bare and (is_named or len(words) == 1):  # "Average" among other words is a rating
        return True
    if is_named:
        is_plain = len(words) == 1 and not _PROPER_NAME.match(words[0])
        return is_plain or (may_add_up and _adds_up(own, above, least=1))
    if not may_add_up:
        return False
    if not words:
        return _adds_up(own, above, least=1)
    telling = {column: value for column, value in own.items() if _digits(value) >= SIGNIFICANT}
    return len(words) == 1 and _adds_up(telling, above, least=max(2, len(own) // 2))


def _adds_up(own: Figures, above: Sequence[Row], *, least: int) -> bool:
    """Tell whether, in so many columns, a row is the sum of two or more of those just above it."""
    sums: dict[int, float] = dict.fromkeys(own, 0)
    terms: Counter[int] = Counter()
    for row in reversed(above):
        for column, value in _figures(row).items():
            if column in sums and value:
                sums[column] += value
                terms[column] += 1
        equal = [c for c in own if own[c] and abs(sums[c] - own[c]) <= 1e-9 * abs(own[c])]
        if len(equal) >= least and any(terms[column] > 1 for column in equal):
            return True
    return False


def _words(row: Row) -> list[str]:
    return [cell.value for cell in row.cells if isinstance(cell.value, str)]


def _figures(row: Row) -> dict[int, float]:
    """Return a row's numbers. A year in its first cell is its name."""
    cells = (c for c in row.cells if is_number(c.value) and (c.column or is_figure(c)))
    return {cell.column: float(str(cell.value)) for cell in cells}


def _digits(value: float) -> int:
    return len(f"{abs(value):.15g}".replace(".", "").strip("0"))
