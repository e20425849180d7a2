"""Find the rows that sum up others, and that a sum must therefore leave out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from app.document.blocks import Row, Table
from app.document.tables.values import is_number

MAX_ADDED = 200  # rows; a statement has fewer, and a longer list names its totals
SIGNIFICANT = 3  # digits, below which a row equals a sum too often by chance
EXACT, ROUNDED = 1e-9, 0.02  # how far a sum may be off

_ENGLISH = r"(?:(?:sub|grand)[ -]?)?totals?"
_CHINESE = r"[合总總小共]\s*[计計]|[汇彙][总總]"
_ENDING = r"(?:\s*[(（].*[)）])?[\W\d_]*"
_BARE = re.compile(rf"[\W_]*(?:{_ENGLISH}|.*(?:{_CHINESE})|[总總][额額数數和]){_ENDING}", re.I)
_STATISTIC = re.compile(
    rf"(?:sum|average|mean|median|max(?:imum)?|min(?:imum)?|(?:平均|最[高低大小])[值分数]?){_ENDING}",
    re.IGNORECASE,
)
_IN_A_NAME = re.compile(
    rf"[\W_]*{_ENGLISH}\b|.*\b{_ENGLISH}[\W_]*$|.*(?:{_CHINESE}|[总總][额額])[\W_]*$", re.IGNORECASE
)
_OF_A_RESULT = re.compile(r"\b(?:net|gross|due|payable|profit)\b|应[付收]|净|毛利|利润", re.I)

Figures = Mapping[int, float]  # by column


def names_a_total(label: str) -> bool:
    return len(label) <= 80 and bool(_IN_A_NAME.match(label))


def total_rows(table: Table) -> set[int]:
    """Return the numbers of the rows that say they are totals, or that add up the rows above.

    "Total" is believed. "Total Recall" may be a film, and must add up, as must a row with another
    name or with none.
    """
    body = table.body
    names = [_names(row) for row in body]
    closing = len(body)  # from here on, each row is a total or a statistic
    while closing > 2 and _closes(names[closing - 1]):
        closing -= 1
    named = [len(own) == 1 and names_a_total(own[0]) for own in names]
    is_long = len(body) > MAX_ADDED
    are_names_believed = is_long or sum(named) > 1  # a long list, or a statement
    has_names = 2 * sum(map(_has_first_cell, body)) > len(body)
    found: set[int] = set()
    added: list[Row] = []
    for at, (row, own) in enumerate(zip(body, names, strict=True)):
        is_bare = len(own) <= 3 and any(len(n) <= 40 and _BARE.fullmatch(n) for n in own)
        is_said = is_bare or at >= closing or (named[at] and are_names_believed)
        may_add_up = has_names and (not is_long or at == len(body) - 1)
        if (is_said and _figures(row)) or (may_add_up and _is_sum(row, own, added)):
            found.add(table.header_rows + at)
        else:
            added.append(row)
    return found


def _closes(names: Sequence[str]) -> bool:
    is_proper = len(names) == 1 and re.match(r"\W*Totals? [A-Z][a-z]", names[0])
    return (
        len(names) == 1
        and not is_proper
        and bool(names_a_total(names[0]) or _STATISTIC.fullmatch(names[0]))
    )


def _is_sum(row: Row, names: Sequence[str], above: Sequence[Row]) -> bool:
    """Tell whether a row adds up by more than chance. The less its name says, the more it must."""
    own = _figures(row)
    if any(map(names_a_total, names[:3])):
        return _adds_up(own, above, least=1, within=ROUNDED)
    if not names:  # a year, a date or an id in the first column is a name too
        return not _has_first_cell(row) and _adds_up(own, above, least=1)
    if len(names) == 1 and _OF_A_RESULT.search(names[0]):
        return _adds_up(own, above, least=max(1, len(own) // 2), or_less=True)
    telling = {column: value for column, value in own.items() if _digits(value) >= SIGNIFICANT}
    return len(names) == 1 and _adds_up(telling, above, least=max(2, len(own) // 2))


def _adds_up(
    own: Figures, above: Sequence[Row], *, least: int, within: float = EXACT, or_less: bool = False
) -> bool:
    """Tell whether, in so many columns, a row is the sum of two or more of those just above it.

    With ``or_less``, it may also be the first of them less the others.
    """
    sums: dict[int, float] = dict.fromkeys(own, 0)
    terms: Counter[int] = Counter()
    for row in reversed(above if own else ()):
        first = {c: value for c, value in _figures(row).items() if c in sums and value}
        terms.update(first.keys())
        sums |= {column: sums[column] + value for column, value in first.items()}
        results = [sums, {c: 2 * first.get(c, 0) - sums[c] for c in sums}][: 1 + or_less]
        for result in results:
            equal = [c for c in own if own[c] and abs(result[c] - own[c]) <= within * abs(own[c])]
            if len(equal) >= least and any(terms[column] > 1 for column in equal):
                return True
    return False


def _has_first_cell(row: Row) -> bool:
    return any(cell.column == 0 and cell.text for cell in row.cells[:1])


def _names(row: Row) -> list[str]:
    return [cell.value for cell in row.cells if isinstance(cell.value, str)]


def _figures(row: Row) -> dict[int, float]:
    return {c.column: float(str(c.value)) for c in row.cells if is_number(c.value)}


def _digits(value: float) -> int:
    return len(f"{abs(value):.15g}".replace(".", "").strip("0"))
