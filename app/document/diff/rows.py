"""Pair the columns and the rows of two tables by what they hold, and not by where they are."""

import re
from collections import Counter
from collections.abc import Sequence

from app.document.diff.grids import Grid, cell_key
from app.document.diff.pairing import Pairs, same_pairs, similar_pairs

_KEY_COLUMNS = 3  # at most so many leading columns name a row: region, product and month
_SAMPLE_ROWS = 1000  # by which a column is known
_MAX_WIDTH = 30  # leaving out each column in turn costs the square of the width
_SERIAL_HEADER = re.compile(r"序\s*号?|编\s*号|项次|#|no\.?|s/n|item|step|", re.IGNORECASE)

_Keys = dict[int, tuple[str, ...]]


def is_serial(grid: Grid) -> bool:
    """Tell whether the first column only counts the rows, so that an inserted row shifts it."""
    if not (grid.header and grid.width > 1 and _SERIAL_HEADER.fullmatch(grid.header.texts[0])):
        return False
    figures = (text for row in grid.rows if (text := row.texts[0].rstrip(".")).isdecimal())
    counts = [text == str(number) for number, text in enumerate(figures, start=1)]
    return bool(counts) and all(counts)


def pair_columns(old: Grid, new: Grid, is_typeset: bool) -> Pairs:
    """Pair columns by their headers, then by their values, and unnamed ones by their places."""
    before, after = (
        {n: cell_key(text, is_typeset) or None for n, text in enumerate(g.header.texts)}
        if g.header
        else dict.fromkeys(range(g.width))
        for g in (old, new)
    )
    pairs = same_pairs(before, after)
    free = {o: _values(old, o) for o in range(old.width) if o not in pairs.values()}
    for n in (n for n in range(new.width) if n not in pairs):
        values = _values(new, n)
        shares = [((values & held).total(), -abs(o - n), o) for o, held in free.items()]
        shared, _, o = max(shares, default=(0, 0, 0))
        if shared and 2 * shared >= min(values.total(), free[o].total()):
            pairs[n] = o
            del free[o]
    unnamed = [n for n in range(new.width) if n not in pairs and not after[n]]
    return pairs | dict(zip(unnamed, (o for o in free if not before[o]), strict=False))


def pair_rows(old: Grid, new: Grid, columns: Sequence[tuple[int, int]], is_typeset: bool) -> Pairs:
    """Pair rows that are the same, then those with one name, then those that are alike.

    ``columns`` has the new and the old index of each column that counts.
    """
    old_rows = {i: tuple([row.texts[o] for _, o in columns]) for i, row in enumerate(old.rows)}
    new_rows = {i: tuple([row.texts[n] for n, _ in columns]) for i, row in enumerate(new.rows)}
    pairs = same_pairs(old_rows, new_rows)
    before, after = (
        {i: tuple(cell_key(t, is_typeset) for t in row) for i, row in rows.items() if i not in done}
        for rows, done in ((old_rows, set(pairs.values())), (new_rows, set(pairs)))
    )

    def take(found: Pairs) -> None:
        pairs.update(found)
        for n, o in found.items():
            del before[o], after[n]

    take(same_pairs(before, after))
    for count in range(1, min(_KEY_COLUMNS, len(columns) - 1) + 1):
        if before and after:
            take(same_pairs(_names(before, old_rows, count), _names(after, new_rows, count)))
    for skipped in reversed(range(len(columns) if 1 < len(columns) <= _MAX_WIDTH else 0)):
        # Two rows that share only one short value, such as "Yes", are not one row renamed.
        if before and after and (skipped or len(columns) > 2):
            take(same_pairs(_without(before, skipped), _without(after, skipped)))
    take(similar_pairs(*({i: "|".join(row) for i, row in s.items()} for s in (before, after))))
    return pairs


def _values(grid: Grid, column: int) -> Counter[str]:
    return Counter(filter(None, (row.texts[column] for row in grid.rows[:_SAMPLE_ROWS])))


def _names(free: _Keys, rows: _Keys, count: int) -> _Keys:
    """Return the leading cells of the free rows, where no other row of the table has the same."""
    uses = Counter(row[:count] for row in rows.values())
    return {
        i: row[:count] for i, row in free.items() if uses[rows[i][:count]] == 1 and any(row[:count])
    }


def _without(rows: _Keys, column: int) -> _Keys:
    return {i: rest for i, row in rows.items() if any(rest := row[:column] + row[column + 1 :])}
