"""Make edits that read well of the places where two runs of words differ."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from app.document.diff.aligning import Alignment, Hunk
from app.document.diff.model import Edit
from app.document.diff.prose import Prose
from app.document.diff.renumbering import Renumbering, is_renumbered
from app.document.diff.words import NUMERALS
from app.document.sentences import Range

_NEAR = 2  # words or characters; two edits with no more between them read better as one
_UNIT = re.compile("个?(?:工作日|小时|月)|周[岁年]|[万亿]?[美欧港]?元|分钟|[日天年周倍次人岁份个]")


def edits_of(alignment: Alignment, renumbering: Renumbering) -> list[Edit]:
    old, new = alignment.old, alignment.new
    repointed = [
        Hunk(range(o, o + 1), range(n, n + 1))
        for o, n in alignment.numbers
        if not is_renumbered(old, o, new, n, renumbering)
    ]
    hunks = sorted([*alignment.hunks, *repointed], key=lambda h: (h.old.start, h.new.start))
    parts = (part for hunk in _joined(hunks, old) for part in _by_clause(hunk, old, new))
    return [_edit(_with_unit(hunk, old, new), old, new) for hunk in parts]


def _joined(hunks: Sequence[Hunk], old: Prose) -> list[Hunk]:
    """Join near neighbours within a sentence."""
    starts = set(old.sentence_starts)
    joined: list[Hunk] = []
    for hunk in hunks:
        between = range(joined[-1].old.stop, hunk.old.start + 1) if joined else None
        if between is not None and len(between) <= _NEAR + 1 and starts.isdisjoint(between):
            last = joined.pop()
            hunk = Hunk(range(last.old.start, hunk.old.stop), range(last.new.start, hunk.new.stop))
        joined.append(hunk)
    return joined


def _by_clause(hunk: Hunk, old: Prose, new: Prose) -> Iterator[Hunk]:
    """Make an edit of each whole clause that was removed or added."""
    before, after = _cut(hunk.old, old), _cut(hunk.new, new)
    if before and after and old.clauses.get(before[0].start) == new.clauses.get(after[0].start):
        yield Hunk(before.pop(0), after.pop(0))
    yield from (Hunk(run, hunk.new[:0]) for run in before)
    yield from (Hunk(range(hunk.old.stop, hunk.old.stop), run) for run in after)


def _cut(run: range, prose: Prose) -> list[range]:
    cuts = [run.start, *(index for index in run[1:] if index in prose.clauses), run.stop]
    return [range(*ends) for ends in pairwise(cuts)] if run else []


def _with_unit(hunk: Hunk, old: Prose, new: Prose) -> Hunk:
    """Take in the Chinese unit after a figure, without which 三十 hardly reads as one."""
    if not (hunk.old and hunk.new):
        return hunk
    units = []
    for prose, run in ((old, hunk.old), (new, hunk.new)):
        last = prose.words[run[-1]]
        is_figure = last.key[-1].isdecimal() or last.key[-1] in NUMERALS
        units.append(unit[0] if is_figure and (unit := _UNIT.match(prose.text, last.end)) else "")
    if not units[0] or units[0] != units[1]:
        return hunk
    return Hunk(_reaching(hunk.old, old, len(units[0])), _reaching(hunk.new, new, len(units[0])))


def _reaching(run: range, prose: Prose, characters: int) -> range:
    end, stop = prose.words[run[-1]].end + characters, run.stop
    while stop < len(prose.words) and prose.words[stop].start < end:
        stop += 1
    return range(run.start, stop)


def _edit(hunk: Hunk, old: Prose, new: Prose) -> Edit:
    before, after = old.span(hunk.old), new.span(hunk.new)
    old_context, new_context = (
        _context(old, hunk.old, new, hunk.new),
        _context(new, hunk.new, old, hunk.old),
    )
    if hunk.new or new_context or hunk.old.start not in old.clauses:
        opens = hunk.new or (new_context and hunk.old.start in old.sentence_starts)
        clause = new.clause_at(hunk.new.start if opens else hunk.new.start - 1)
    else:
        clause = None
    return Edit(
        old.text[slice(*before)] if before else "",
        new.text[slice(*after)] if after else "",
        before,
        after,
        old_context,
        new_context,
        clause or (old.clause_at(hunk.old.start) if hunk.old else None),
    )


def _context(prose: Prose, run: range, other: Prose, other_run: range) -> Range | None:
    """Return the sentences around some words, or around where the other side has more."""
    if span := prose.span(run):
        return prose.context(*span)
    opens = other_run.start in other.sentence_starts
    closes = other_run.stop in other.sentence_starts or other_run.stop == len(other.words)
    index = run.start if opens else run.start - 1
    if (opens and closes) or not 0 <= index < len(prose.words):
        return None
    return prose.context(prose.words[index].start, prose.words[index].end)
