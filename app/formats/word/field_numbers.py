"""Count the fields that number things: AUTONUM and its kin, LISTNUM and SEQ."""

from app.formats.ooxml.counters import write_number
from app.formats.ooxml.markup import integer
from app.formats.word.fields import Field, Instruction
from app.formats.word.lists import BUILT_IN, Lists, Marker
from app.formats.word.styles import Format

NUMBERING = frozenset(("AUTONUM", "AUTONUMLGL", "AUTONUMOUT", "LISTNUM", "SEQ"))


class FieldNumbers:
    """Ask for each paragraph's marker and then for its fields' numbers, once and in order."""

    def __init__(self, lists: Lists) -> None:
        self._lists = lists
        self._level = 0  # of the paragraph that is being read, in the outline
        self._headings = [0] * 9  # how many there have been at each level
        self._outline: list[int] = []  # the automatic number of the last heading that has one
        self._paragraphs = 0  # with automatic numbers, since that heading
        self._sequences: dict[str, tuple[int, int]] = {}  # the last number, and its chapter

    def next_paragraph(self, format: Format) -> Marker | None:
        self._level = format.outline
        if format.outline:
            self._headings[format.outline - 1] += 1
        return self._lists.next_marker(format)

    def next_number(self, closed: Field, *, opens: bool) -> str:
        """Count a field, and return its text. ``opens`` says that it starts its paragraph."""
        field = closed.instruction()
        if field.kind == "SEQ":
            return self._in_sequence(field, closed.result.strip())
        if field.kind != "LISTNUM":
            return self._automatic(field, self._level)
        depth, start = (integer(field.switches.get(name), -1) for name in "ls")
        return self._lists.next_field(
            field.argument, depth - 1 if depth > 0 else None, start if start >= 0 else None, opens
        )

    def _automatic(self, field: Instruction, level: int) -> str:
        """Headings count by level, and body text starts anew below each that has a number."""
        if level:
            *outer, own = [*self._outline, *[0] * level][:level]
            self._outline, self._paragraphs = [*(n or 1 for n in outer), own + 1], 0
            numbers = self._outline
        else:
            self._paragraphs += 1
            numbers = [*self._outline, self._paragraphs]
        if field.kind == "AUTONUMOUT":
            format, pattern = BUILT_IN["outlinedefault"][min(len(numbers), 9) - 1]
            return pattern.format(write_number(numbers[-1], format))
        shown = numbers if field.kind == "AUTONUMLGL" else numbers[-1:]
        ending = "" if "e" in field.switches else field.switches.get("s", "")[:1] or "."
        return ".".join(map(field.written, shown)) + ending

    def _in_sequence(self, field: Instruction, stored: str) -> str:
        name, switches = field.argument.lower(), field.switches
        number, last_chapter = self._sequences.get(name, (0, 0))
        if len(field.arguments) > 1:
            return ""  # it refers to the number at a bookmark
        chapter = sum(self._headings[: integer(switches["s"])]) if "s" in switches else last_chapter
        if stored.isdecimal():
            number = integer(stored)
        elif "r" in switches:
            number = integer(switches["r"], 1)
        elif "c" not in switches:
            number = number + 1 if chapter == last_chapter else 1
        self._sequences[name] = (number, chapter)
        return "" if "h" in switches and "*" not in switches else field.written(number)
