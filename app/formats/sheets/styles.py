"""How a cell looks, as far as that bears on what it says: its format, font and fill."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from app.document.spans import Mark, Span, Text
from app.document.symbols import as_drawn, is_symbol_font
from app.document.visibility import WHITE, blends_in

Marks: TypeAlias = frozenset[Mark]

NO_MARKS: Marks = frozenset()


class Font(NamedTuple):
    marks: Marks = NO_MARKS
    name: str = ""
    colour: int | None = None  # 0xRRGGBB; None if it is automatic, or cannot be told
    is_speck: bool = False  # of one point, the smallest size that a spreadsheet allows

    def is_lost_on(self, fill: int | None) -> bool:
        if self.is_speck:
            return True
        return self.colour is not None and fill is not None and blends_in(self.colour, fill)


Runs: TypeAlias = Sequence[tuple[str, Font | None]]
"""The runs of a rich string. One whose font is None has that of its cell."""


@dataclass(frozen=True)
class Style:
    code: str = "General"  # the number format
    bold: bool = False
    font: Font = Font()  # noqa: RUF009
    fill: int | None = WHITE  # None if it is not one plain colour, or a rule may change it

    @cached_property
    def is_plain(self) -> bool:
        """Whether a cell shows just the characters that its format gives it."""
        font = self.font
        is_coloured = font.is_lost_on(self.fill) or "[" in self.code
        return not (font.marks or is_coloured or is_symbol_font(font.name))


PLAIN = Style()


def font_marks(*, struck: bool, position: str | None) -> Marks:
    """Return a font's marks. ``position`` opens with "super" or "sub" if it is off the line."""
    place = (position or "").lower()
    found = {
        Mark.STRUCK: struck,
        Mark.RAISED: place.startswith("super"),
        Mark.LOWERED: place.startswith("sub"),
    }
    return frozenset(mark for mark, is_set in found.items() if is_set)


def drawn(runs: Iterable[tuple[str, Font | None]], style: Style) -> tuple[Text, str]:
    """Return the text that runs show, as a plain string if none is marked, and what is not seen."""
    seen: list[tuple[str, Marks]] = []
    unseen = []
    for text, own in runs:
        font = own or style.font
        if text.strip() and font.is_lost_on(style.fill):
            unseen.append(text)
        elif text:
            seen.append((as_drawn(text, font.name), font.marks))
    if any(marks for _, marks in seen):
        return tuple(Span(text, marks=marks) for text, marks in seen), " ".join(unseen)
    return "".join(text for text, _ in seen), " ".join(unseen)
