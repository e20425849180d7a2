"""Compare two documents, or two versions of one, section by section."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from app.document.canonical import Canonical, LaidBlock
from app.document.diff.aligning import Alignment, align
from app.document.diff.edits import edits_of
from app.document.diff.grids import cell_key, read_grids
from app.document.diff.labels import written_label
from app.document.diff.matching import match_outlines
from app.document.diff.model import DiffStatus, Edit, SectionDiff
from app.document.diff.pairing import Pairs, in_order
from app.document.diff.prose import read_prose
from app.document.diff.renumbering import Renumbering, renumbering_of
from app.document.diff.tables import diff_tables
from app.document.diff.words import Role
from app.document.references import opening_citation
from app.document.tree import Section

_NOT_WORDING = re.compile(r"\]\(images/\w+\)|第[零〇一二三四五六七八九十百千\d]+条|[\W_]+")


@dataclass(frozen=True, slots=True)
class _Side:
    text: str
    sections: Sequence[Section]
    bodies: Sequence[Sequence[LaidBlock]]  # by ordinal


def diff_documents(
    old: Canonical,
    old_sections: Sequence[Section],
    new: Canonical,
    new_sections: Sequence[Section],
) -> list[SectionDiff]:
    """Return the sections that differ, in reading order; a removed one is where it used to be."""
    before, after = _side(old, old_sections), _side(new, new_sections)
    is_typeset = any(o.place.box for side in (old, new) for b in side.blocks for o in b.origins[:1])
    pairs = match_outlines(old_sections, new_sections, (_wordings(before), _wordings(after)))
    alignments = {
        n: _align(before, o, after, n, is_typeset)
        for n, o in pairs.items()
        if _content(before, o) != _content(after, n)
    }
    titles = ((old_sections[o].title, new_sections[n].title) for n, o in pairs.items() if n)
    labels = (pair for alignment in alignments.values() for pair in _relabelled(alignment))
    renumbering = renumbering_of([*titles, *labels])
    moved = _moved(old_sections, new_sections, pairs)
    removed = _removed(before, pairs)
    found = []
    for now in new_sections:
        if now.ordinal not in pairs:
            found.append(_whole(after, now, DiffStatus.ADDED))
            continue
        was = old_sections[pairs[now.ordinal]]
        edits: tuple[Edit, ...] = ()
        if alignment := alignments.get(now.ordinal):
            edits = _edits(
                alignment, before.bodies[was.ordinal], after.bodies[now.ordinal], renumbering
            )
            edits = tuple(replace(e, clause=e.clause or _own_clause(now)) for e in edits)
        is_renamed = cell_key(was.title, is_typeset) != cell_key(now.title, is_typeset)
        if edits or now.ordinal in moved or (now.ordinal and is_renamed):
            unedited = DiffStatus.MOVED if now.ordinal in moved else DiffStatus.RENAMED
            status = DiffStatus.CHANGED if edits else unedited
            found.append(SectionDiff(status, was.path, now.path, was.ordinal, now.ordinal, edits))
        found += removed[was.ordinal]
    return found


def _side(canonical: Canonical, sections: Sequence[Section]) -> _Side:
    bodies = [canonical.blocks[s.body_blocks.start : s.body_blocks.stop] for s in sections]
    return _Side(canonical.text, sections, bodies)


def _wordings(side: _Side) -> list[str]:
    """Return the letters of each section's own text, by which it is known in the other document."""
    return [_NOT_WORDING.sub("", side.text[s.body_start : s.body_end]) for s in side.sections]


def _content(side: _Side, ordinal: int) -> list[object]:
    blocks = side.bodies[ordinal]
    return [(side.text[b.start : b.end], b.table and [*b.table.tail]) for b in blocks]


def _align(old: _Side, before: int, new: _Side, after: int, is_typeset: bool) -> Alignment:
    was, now = (
        read_prose(side.text, [b for b in side.bodies[n] if not b.table], side.sections[n].title)
        for side, n in ((old, before), (new, after))
    )
    return align(was, now, is_typeset=is_typeset)


def _relabelled(alignment: Alignment) -> Iterator[tuple[str, str]]:
    old, new = alignment.old, alignment.new
    for before, after in alignment.numbers:
        was, now = old.words[before], new.words[after]
        if was.role is now.role is Role.LABEL:
            yield old.text[was.start : was.end], new.text[now.start : now.end]


def _edits(
    alignment: Alignment,
    old: Sequence[LaidBlock],
    new: Sequence[LaidBlock],
    renumbering: Renumbering,
) -> tuple[Edit, ...]:
    as_written = any(block.table and not block.table.columns for block in (*old, *new))
    before = read_grids(alignment.old.text, old, as_written=as_written)
    after = read_grids(alignment.new.text, new, as_written=as_written)
    cells = diff_tables(before, after, renumbering, is_typeset=alignment.is_typeset)
    return (*edits_of(alignment, renumbering), *cells)


def _moved(old: Sequence[Section], new: Sequence[Section], pairs: Pairs) -> set[int]:
    """Return the sections under another parent, and the fewest that explain a new order."""
    families: defaultdict[int, Pairs] = defaultdict(dict)
    for n, o in pairs.items():
        if (parent := new[n].parent) is not None and pairs.get(parent) == old[o].parent:
            families[parent][n] = o
    return set(pairs).difference({0}, *map(in_order, families.values()))


def _removed(old: _Side, pairs: Pairs) -> defaultdict[int, list[SectionDiff]]:
    """Return the removed sections, by the ordinal of the last kept one before them."""
    kept, last = set(pairs.values()), 0
    removed: defaultdict[int, list[SectionDiff]] = defaultdict(list)
    for section in old.sections:
        if section.ordinal in kept:
            last = section.ordinal
        else:
            removed[last].append(_whole(old, section, DiffStatus.REMOVED))
    return removed


def _whole(side: _Side, section: Section, status: DiffStatus) -> SectionDiff:
    span, clause = (section.body_start, section.body_end), _own_clause(section)
    words = side.text[slice(*span)]
    if status is DiffStatus.ADDED:
        edits = (Edit("", words, None, span, None, span, clause),) if words else ()
        return SectionDiff(status, None, section.path, None, section.ordinal, edits)
    edits = (Edit(words, "", span, None, span, None, clause),) if words else ()
    return SectionDiff(status, section.path, None, section.ordinal, None, edits)


def _own_clause(section: Section) -> str | None:
    """Return the label of a section that is itself a clause."""
    citation = opening_citation(section.title) if section.ordinal else None
    return written_label(section.title) or None if citation and citation.is_clause else None
