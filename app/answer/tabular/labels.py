"""Index a table by the words of its labels, so that a question can find its rows and columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath

from app.answer.tabular.atoms import (
    INITIALS,
    SYNONYM,
    Atom,
    Kind,
    Period,
    atoms_of,
    number_key,
    period_atom,
    plain,
)
from app.answer.tabular.vocabulary import NO, YES
from app.document.tables.columns import ColumnType
from app.document.tables.grid import Grid, exact
from app.document.tables.totals import names_a_total
from app.document.tables.values import cell_in_force, is_number, is_year
from app.document.terms import Dictionary
from app.store.tables import StoredTable

GROUP = -1  # stands for a column that holds each row's group
MAX_LABEL = 200  # characters; a longer cell is prose, which only "contains" looks into
MAX_SPELT = 8  # words; among more, some have any initials by chance
MAX_WORDED = 5000  # a column with more different texts is matched only by whole ones


@dataclass(frozen=True, slots=True, eq=False)
class Label:
    text: str
    atoms: Sequence[Atom]
    said: str = ""  # the text as its atoms' offsets count it

    def periods(self) -> set[Period]:
        return {atom.period for atom in self.atoms if atom.period}


@dataclass(frozen=True, eq=False)
class Values:
    """The different texts of one column."""

    rows: Mapping[str, Sequence[int]]  # by text
    by_key: Mapping[str, Sequence[Label]]
    by_whole: Mapping[str, str]  # in a column of too many: the texts, as `whole_key` has them


@dataclass(frozen=True, eq=False)
class Labelled:
    """A table with its labels. Making one takes seconds if it is large."""

    stored: StoredTable
    grid: Grid
    dictionary: Dictionary
    headers: Sequence[Label]
    values: Mapping[int, Values]  # by column, and for GROUP
    caption: Label  # with its corner cell, its unit, and what its last row is the total of
    place: Label  # its file and its section

    @cached_property
    def numeric(self) -> list[int]:
        """The columns that hold figures. One of years or of row numbers names its rows instead."""
        return [n for n in range(len(self.headers)) if _holds_figures(self.grid, n)]

    @cached_property
    def in_every_header(self) -> frozenset[str]:
        keys = [_own_keys(self.headers[column]) for column in self.numeric]
        return frozenset.intersection(*keys) if len(keys) > 1 else frozenset()

    @cached_property
    def unit_keys(self) -> list[frozenset[str]]:
        return [_own_keys(self.label(column.unit or "")) for column in self.grid.table.columns]

    @cached_property
    def body(self) -> list[int]:
        """The rows that are records: no totals, no headings of groups, and no mere dashes."""
        grid = self.grid
        below = [*grid.groups[1:], ""]
        return [
            row
            for row in range(grid.height)
            if row not in grid.totals
            and any(values[row] is not None for values in grid.values)
            and not (
                below[row]
                and below[row].endswith(grid.texts[0][row].rstrip(":："))
                and not any(texts[row] for texts in grid.texts[1:])
            )
        ]

    @cached_property
    def name_column(self) -> int | None:
        """The column that says what a row is."""
        columns = self.grid.table.columns
        worded = (n for n, column in enumerate(columns) if column.type is ColumnType.TEXT)
        return next((n for n in worded if n not in self.numeric), None if 0 in self.numeric else 0)

    def rows_with(self, key: str) -> list[int]:
        """Return the rows whose first cell has an atom."""
        first = self.values[0]
        return [row for label in first.by_key.get(key, ()) for row in first.rows[label.text]]

    def name_of(self, row: int) -> str:
        return "" if self.name_column is None else self.grid.texts[self.name_column][row]

    @cached_property
    def yes_or_no(self) -> list[int]:
        own = ((n, self.values[n].rows) for n in range(len(self.headers)))
        return [
            n for n, texts in own if 0 < len(texts) < 6 and {*map(str.lower, texts)} <= YES | NO
        ]

    @cached_property
    def is_of_people(self) -> bool:
        """Whether each row is a person: it has a name, and a word for people or for their work."""
        labels = (self.caption, self.place, *self.headers)
        meanings = {key[1:] for label in labels for key in _own_keys(label) if key[0] == SYNONYM}
        first = _own_keys(self.headers[self.name_column or 0])
        is_named = first & {SYNONYM + "name", SYNONYM + "people"}
        is_staff = is_named and meanings & {"people", "salary", "department", "age"}
        return bool(is_staff) or "姓名" in self.grid.table.head

    def label(self, text: str, limit: int | None = MAX_LABEL) -> Label:
        return label_of(text, self.dictionary, limit)


def index_table(stored: StoredTable, grid: Grid, dictionary: Dictionary) -> Labelled:
    table = grid.table
    # A header that is wholly struck keeps its words, so that a question about it is declined.
    names = (cell_in_force(column.label) or column.label for column in table.columns)
    headers = [  # "Second / Quarter" is a period
        replace(label_of(name.replace(" / ", " "), dictionary), text=name) for name in names
    ]
    values = {n: _values(grid.texts[n], grid.values[n], dictionary) for n in range(len(headers))}
    values[GROUP] = _values(grid.groups, [g.replace(" / ", " ; ") for g in grid.groups], dictionary)
    corner = table.columns[0].label if table.columns[0].type is ColumnType.TEXT else ""
    last = grid.texts[0][-1] if grid.height - 1 in grid.totals else ""
    subject = re.sub(r"(?i)^\W*total\b|[合总]计\W*$", "", last) if names_a_total(last) else ""
    about = " · ".join((table.caption, corner, table.unit or "", subject))
    caption = label_of(about, dictionary, None)
    name = PurePosixPath(stored.filename).stem
    place = f"{name} {name.replace('-', ' ').replace('_', ' ')} · {stored.node_path}"
    labelled = Labelled(
        stored, grid, dictionary, headers, values, caption, label_of(place, dictionary, None)
    )
    _ = labelled.numeric, labelled.body  # now, while off the event loop
    return labelled


def label_of(text: str, dictionary: Dictionary, limit: int | None = MAX_LABEL) -> Label:
    """Cut a label into atoms. A run of words has its initials as a key: EPS, or R&D."""
    said = plain(text[:limit])
    atoms = atoms_of(said, dictionary)
    words = [n for n, atom in enumerate(atoms) if atom.kind is Kind.WORD and not atom.is_aside]
    sizes = (3, 4) if len(words) > 2 else (2,) * bool(re.search(r"&|\band\b", said))
    for size in sizes if len(words) <= MAX_SPELT else ():
        for run in (words[at : at + size] for at in range(len(words) - size + 1)):
            key = INITIALS + "".join(said[atoms[n].start] for n in run).lower()
            for n in run:
                atoms[n] = replace(atoms[n], keys=atoms[n].keys | {key})
    return Label(text, atoms, said)


def _own_keys(label: Label) -> frozenset[str]:
    return frozenset(key for atom in label.atoms for key in atom.keys if key[0] != INITIALS)


def whole_key(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _values(texts: Sequence[str], values: Sequence[object], dictionary: Dictionary) -> Values:
    rows: dict[str, list[int]] = {}
    for row, (text, value) in enumerate(zip(texts, values, strict=True)):
        if value is not None and text:
            rows.setdefault(f"{value:%Y-%m-%d}" if isinstance(value, date) else text, []).append(
                row
            )
    is_dated = bool(rows) and isinstance(values[next(iter(rows.values()))[0]], date)
    if len(rows) > MAX_WORDED and not is_dated:
        return Values(rows, {}, {whole_key(t): t for t in rows if len(t) <= MAX_LABEL})
    by_key: dict[str, list[Label]] = {}
    for text, own in rows.items():
        label = _cell_label(text, values[own[0]], dictionary)
        for key in {key for atom in label.atoms for key in atom.keys}:
            by_key.setdefault(key, []).append(label)
    return Values(rows, by_key, {})


def _cell_label(text: str, value: object, dictionary: Dictionary) -> Label:
    if isinstance(value, date):
        parts = zip(("year", "month", "day"), value.timetuple(), strict=False)
        within = [("quarter", (value.month + 2) // 3), ("half", (value.month + 5) // 6)]
        implied = (replace(period_atom(period, 0, 0), is_filler=True) for period in within)
        return Label(text, [*(period_atom(period, 0, 0) for period in parts), *implied])
    is_bare = not any(map(str.isalpha, text)) and not is_year(text)
    if isinstance(value, int | float) and is_number(value) and is_bare:
        return Label(text, [Atom(Kind.NUMBER, frozenset({number_key(abs(exact(value)))}), 0, 0)])
    if len(text) > MAX_LABEL:
        return Label(text, ())
    return replace(label_of(value if isinstance(value, str) else text, dictionary), text=text)


def _holds_figures(grid: Grid, column: int) -> bool:
    cells = zip(grid.texts[column][:200], grid.values[column], strict=False)
    filled = [(text, value) for text, value in cells if value is not None]
    figures = sum(is_number(value) and not is_year(text) for text, value in filled)
    is_first_of_many = column == 0 and len(grid.texts) > 1
    return 2 * figures >= max(len(filled), 1) and not is_first_of_many
