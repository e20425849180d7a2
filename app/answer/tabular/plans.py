"""A way to answer from a table, and the choice among such ways. Pure."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from app.answer.tabular.grammar import Gives, Operation
from app.answer.tabular.matching import Matched

HALF = 0.5  # of a word: a Chinese character. Less is only what a label has in brackets


class Unsaid(NamedTuple):
    """How many words of a cell's labels the question lacks."""

    row: float = 0
    column: float = 0
    group: float = 0

    def beats(self, other: "Unsaid") -> bool:
        """Tell whether a label is named in full here and not there, and none less fully."""
        own, theirs = ([(n > 0) + (n >= HALF) for n in each] for each in (self, other))
        pairs = list(zip(own, theirs, strict=True))[: 3 if own[:2] == theirs[:2] else 2]
        return any(a < b for a, b in pairs) and all(a <= b for a, b in pairs)


@dataclass(frozen=True, slots=True)
class Spot:
    """A cell, with the labels by which it was found."""

    matched: Matched
    row: int
    column: int
    labels: tuple[str, ...] = ()

    @property
    def holder(self) -> int:
        """The row that the cell is written in, which is a higher one if it is merged down."""
        return self.matched.table.grid.merged_from.get((self.row, self.column), self.row)

    @property
    def text(self) -> str:
        return self.matched.table.grid.texts[self.column][self.holder]

    @property
    def number(self) -> Decimal | None:
        """A dash counts as 0, and a blank or a word as nothing."""
        grid = self.matched.table.grid
        is_dash = self.text and grid.values[self.column][self.holder] is None
        return Decimal() if is_dash else grid.number_at(self.holder, self.column)


@dataclass(frozen=True, slots=True)
class Condition:
    column: int
    rows: Set[int]  # that meet it
    mask: int  # the atoms that state it
    wording: str
    start: int  # in the question, of its value
    last: int = 0  # and of its last value, if it has several
    merit: float = 0
    is_partial: bool = False  # it is met by a part of a cell
    names_one_row: bool = False

    @property
    def end(self) -> int:
        return max(self.start, self.last)


@dataclass(frozen=True, slots=True)
class Selection:
    """The rows of a table that meet some conditions, and the column that is wanted of them."""

    matched: Matched
    rows: Sequence[int]
    conditions: Sequence[Condition]
    column: int | None = None  # to add up, to list, or whose different values to count
    named_by: int | None = None  # the column that says which row a cell of the answer is of

    @property
    def tested(self) -> set[int]:
        return {condition.column for condition in self.conditions}


@dataclass(frozen=True, slots=True)
class Plan:
    operation: Operation
    inputs: Sequence[Spot] | Selection
    said: int  # the atoms that its labels and its operation account for
    implied: int  # and those that hold for the whole table, or that it need not account for
    merit: float  # added to the weight of those atoms
    unsaid: Unsaid = Unsaid()  # noqa: RUF009 (a tuple)
    row_words: int = 0  # the atoms that name its rows; none for a total that stands in for one
    excused: int = 0  # the asker's own word for its rows, which speaks for no table
    is_guess: bool = False  # nothing in the question tells its row or column from others

    @property
    def matched(self) -> Matched:
        inputs = self.inputs
        return inputs.matched if isinstance(inputs, Selection) else inputs[0].matched

    @property
    def counts(self) -> bool:
        return isinstance(self.inputs, Selection) and self.operation.gives is Gives.NUMBER

    @property
    def is_of_figures(self) -> bool:
        """Whether it counts, or reads a column of figures."""
        column = self.inputs.column if isinstance(self.inputs, Selection) else self.inputs[0].column
        return self.counts or column in self.matched.table.numeric
