"""Make one question of a follow-up and those before it, by what they name in a table. Pure."""

from collections.abc import Callable, Sequence

from app.answer.following import Leaning, leaning_of
from app.answer.tabular.asking import Asked, read_question, union
from app.answer.tabular.choosing import choose
from app.answer.tabular.grammar import Takes
from app.answer.tabular.labels import Labelled
from app.answer.tabular.matching import Match, Matched, match
from app.document.terms import Dictionary

Seen = Callable[[Asked, Labelled], Matched]

_PAIRS = {*Takes} - {Takes.NAMED, Takes.MANY, Takes.ROWS}


def as_last_asked(
    turns: Sequence[str], tables: Sequence[Labelled], seen: Seen, dictionary: Dictionary
) -> Asked:
    """Read the turns as one question, where a new row or column takes the place of the old.

    "And of figs?" after "What is the price of tea?" does not ask for both.
    """
    asked = read_question(turns[0], dictionary)
    for turn in turns[1:]:
        replaced = 0
        if choice := choose(asked, [seen(asked, table) for table in tables]):
            before = choice.plan.matched
            replaced = _replaced(before, seen(read_question(turn, dictionary), before.table))
        asked = read_question(f"{_without(asked, replaced)} {turn}", dictionary)
    return asked


def _replaced(before: Matched, after: Matched) -> int:
    """Return the atoms of the earlier question for which the later has others.

    What the new label has too stays: the "tea" of "green tea", after "And black?".
    """
    rivals = [(_wanted_headers(before), _wanted_headers(after))]
    if not _keeps_rows(after.asked):
        worded = (n for n in before.values if n not in before.table.numeric)
        rivals += [(before.values[n], after.values[n]) for n in worded]
    replaced = 0
    for old, new in rivals:
        if named := [found for found in new if found.mask & after.asked.needed]:
            meant = [found for found in named if found.is_whole] or named
            kept = union(match(before.asked, found.label).mask for found in meant)
            replaced |= union(found.mask for found in old) & ~kept
    return replaced & before.asked.needed & ~before.asked.operative


def _wanted_headers(matched: Matched) -> Sequence[Match]:
    """Return the headers but those of columns that pick the rows, as in "the East region"."""
    headers, numeric = enumerate(matched.headers), matched.table.numeric
    return [header for n, header in headers if n in numeric or not matched.values[n]]


def _keeps_rows(follow_up: Asked) -> bool:
    """Tell whether it points back to the earlier rows, or sets its own against them."""
    compares = any(cue.operation.takes in _PAIRS for cue in follow_up.cues)
    return compares or leaning_of(follow_up.text) is Leaning.SAME_TOPIC


def _without(asked: Asked, mask: int) -> str:
    gone = {at for atom in asked.among(mask) for at in range(atom.start, atom.end)}
    return "".join(" " if at in gone else sign for at, sign in enumerate(asked.text))
