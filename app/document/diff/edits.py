"""Make edits that read well of the places where two runs of words differ."""

from collections.abc import Iterable, Iterator

from app.document.diff.aligning import Alignment, Hunk, cut
from app.document.diff.model import Edit
from app.document.diff.prose import Prose
from app.document.diff.renumbering import Renumbering, is_renumbered
from app.document.diff.whole_words import widened
from app.document.sentences import Range

_NEAR = 2  # words or characters; two edits with no more between them read better as one


def edits_of(alignment: Alignment, renumbering: Renumbering) -> list[Edit]:
    old, new = alignment.old, alignment.new
    repointed = [
        Hunk(range(o, o + 1), range(n, n + 1))
        for o, n in alignment.numbers
        if not is_renumbered(old, o, new, n, renumbering)
    ]
    hunks = sorted([*alignment.hunks, *repointed], key=lambda h: (h.old.start, h.new.start))
    joined = _joined((widened(hunk, old, new) for hunk in hunks), old)
    return [_edit(part, old, new) for hunk in joined for part in _by_clause(hunk, old, new)]


def _joined(hunks: Iterable[Hunk], old: Prose) -> list[Hunk]:
    """Join those that overlap, and near neighbours within a sentence."""
    joined: list[Hunk] = []
    for hunk in hunks:
        if joined and _are_near(joined[-1], hunk, old):
            last = joined.pop()
            hunk = Hunk(_spanning(last.old, hunk.old), _spanning(last.new, hunk.new))
        joined.append(hunk)
    return joined


def _are_near(first: Hunk, second: Hunk, old: Prose) -> bool:
    if second.new.start < first.new.stop:
        return True
    between = range(first.old.stop, second.old.start + 1)
    return len(between) <= _NEAR + 1 and not any(map(old.is_between_sentences, between))


def _spanning(first: range, second: range) -> range:
    return range(min(first.start, second.start), max(first.stop, second.stop))


def _by_clause(hunk: Hunk, old: Prose, new: Prose) -> Iterator[Hunk]:
    """Part the whole clauses that were removed or added, unless one has the other's number."""
    before, after = cut(hunk.old, old.edit_starts), cut(hunk.new, new.edit_starts)
    if before and after and old.clauses.get(before[0].start) == new.clauses.get(after[0].start):
        yield Hunk(before.pop(0), after.pop(0))
    yield from (Hunk(run, hunk.new[:0]) for run in before)
    yield from (Hunk(range(hunk.old.stop, hunk.old.stop), run) for run in after)


def _edit(hunk: Hunk, old: Prose, new: Prose) -> Edit:
    before, after = old.span(hunk.old), new.span(hunk.new)
    return Edit(
        old.text[slice(*before)] if before else "",
        new.text[slice(*after)] if after else "",
        before,
        after,
        _context(old, hunk.old, new, hunk.new),
        _context(new, hunk.new, old, hunk.old),
        _clause(hunk, old, new),
    )


def _clause(hunk: Hunk, old: Prose, new: Prose) -> str | None:
    """Return the new label of the clause that a hunk is in, or the old if it is gone."""
    if hunk.new:
        return new.clause_at(hunk.new.start)
    if hunk.old.start in old.clauses:
        return old.clauses[hunk.old.start]
    return new.clause_at(hunk.new.start - 1) or old.clause_at(hunk.old.start)


def _context(prose: Prose, run: range, other: Prose, other_run: range) -> Range | None:
    """Return the sentences around some words, or around where the other side has more."""
    if span := prose.span(run):
        return prose.context(*span)
    opens, closes = map(other.is_between_sentences, (other_run.start, other_run.stop))
    index = run.start if opens else run.start - 1
    if (opens and closes) or not 0 <= index < len(prose.words):
        return None
    return prose.context(prose.words[index].start, prose.words[index].end)
