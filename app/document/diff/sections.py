"""Compare two documents, or two versions of one, section by section."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from app.document.canonical import Canonical
from app.document.cut_mark import is_cut_mark
from app.document.diff.aligning import Alignment, align
from app.document.diff.contents import is_page_cell
from app.document.diff.edits import edits_of
from app.document.diff.grids import cell_key, read_grids
from app.document.diff.labels import written_label
from app.document.diff.matching import match_outlines
from app.document.diff.model import DiffStatus, Edit, SectionDiff
from app.document.diff.pairing import Pairs, in_order
from app.document.diff.reflow import read_pieces, without_reflow
from app.document.diff.renumbering import Renumbering, find_renumbering
from app.document.diff.sides import Side, is_typeset, read_side, without_guessed_headings
from app.document.diff.tables import diff_tables
from app.document.references import opening_citation
from app.document.tree import Section


def diff_documents(
    old: Canonical,
    old_sections: Sequence[Section],
    new: Canonical,
    new_sections: Sequence[Section],
) -> list[SectionDiff]:
    """Return the sections that differ, in reading order; a removed one is where it used to be."""
    typeset = is_typeset(old) or is_typeset(new)
    before = read_side(old, old_sections, is_typeset=typeset)
    after = read_side(new, new_sections, is_typeset=typeset)
    pairs = match_outlines(old_sections, new_sections, (before.wordings, after.wordings))
    if typeset:
        before = without_guessed_headings(before, after, {o: n for n, o in pairs.items()})
        after = without_guessed_headings(after, before, pairs)
    alignments = {
        n: align(before.prose(o), after.prose(n))
        for n, o in pairs.items()
        if before.content(o) != after.content(n)
    }
    titles = [(old_sections[o].title, new_sections[n].title) for n, o in pairs.items() if n]
    renumbering = find_renumbering(titles, list(alignments.values()))
    moved, removed = _moved(before, after, pairs), _removed(before, pairs)
    found = []
    for now in (new_sections[ordinal] for ordinal in after.bodies):
        if now.ordinal not in pairs:
            found.append(_whole(after, now, DiffStatus.ADDED))
            continue
        was = old_sections[pairs[now.ordinal]]
        alignment = alignments.get(now.ordinal)
        edits = _edits(before, was, after, now, alignment, renumbering) if alignment else ()
        is_renamed = now.ordinal > 0 and cell_key(was.title, typeset) != cell_key(
            now.title, typeset
        )
        if status := _status(bool(edits), now.ordinal in moved, is_renamed):
            found.append(SectionDiff(status, was.path, now.path, was.ordinal, now.ordinal, edits))
        found += removed[was.ordinal]
    return found


def _status(is_edited: bool, is_moved: bool, is_renamed: bool) -> DiffStatus | None:
    if is_edited:
        return DiffStatus.CHANGED
    if is_moved:
        return DiffStatus.MOVED
    return DiffStatus.RENAMED if is_renamed else None


def _edits(
    old: Side, was: Section, new: Side, now: Section, alignment: Alignment, moves: Renumbering
) -> tuple[Edit, ...]:
    """Return the edits of a section's running text, and then those of its tables."""
    before, after = old.blocks(was.ordinal), new.blocks(now.ordinal)
    as_written = any(block.table and not block.table.columns for block in (*before, *after))
    old_grids = read_grids(old.text, before, as_written=as_written)
    new_grids = read_grids(new.text, after, as_written=as_written)
    edits = edits_of(alignment, moves)
    cells = [*diff_tables(old_grids, new_grids, moves, is_typeset=new.is_typeset)]
    if cells and all(block.table.is_whole for block in (*before, *after) if block.table):
        edits = [edit for edit in edits if not _only_counts_rows(edit, old, new)]
    edits += (edit for edit in cells if not is_page_cell(edit, now.title, new.titles))
    if edits and new.is_typeset:
        edits = without_reflow(edits, read_pieces(old.text, before), read_pieces(new.text, after))
    clause = _own_clause(now)
    return tuple(replace(e, clause=clause) if clause and not e.clause else e for e in edits)


def _only_counts_rows(edit: Edit, old: Side, new: Side) -> bool:
    """Tell whether an edit is of a sheet's cut mark, which repeats what its rows' edits say."""
    contexts = (old.text, edit.old_context), (new.text, edit.new_context)
    return all(is_cut_mark(text[slice(*span)]) for text, span in contexts if span)


def _moved(old: Side, new: Side, pairs: Pairs) -> set[int]:
    """Return the sections under another parent, and the fewest that explain a new order."""
    families: defaultdict[tuple[int, int], Pairs] = defaultdict(dict)
    for n, o in pairs.items():
        had, has = old.sections[o].parent or 0, new.sections[n].parent or 0
        if pairs.get(has) == had or had not in old.bodies or has not in new.bodies:
            families[had, has][n] = o
    return set(pairs).difference(*map(in_order, families.values()))


def _removed(old: Side, pairs: Pairs) -> defaultdict[int, list[SectionDiff]]:
    """Return the removed sections, by the ordinal of the last kept one before them."""
    kept, last = set(pairs.values()), 0
    removed: defaultdict[int, list[SectionDiff]] = defaultdict(list)
    for ordinal in old.bodies:
        if ordinal in kept:
            last = ordinal
        else:
            removed[last].append(_whole(old, old.sections[ordinal], DiffStatus.REMOVED))
    return removed


def _whole(side: Side, section: Section, status: DiffStatus) -> SectionDiff:
    span, clause = (section.body_start, section.body_end), _own_clause(section)
    words = side.text[slice(*span)]
    if status is DiffStatus.ADDED:
        edits = (Edit("", words, None, span, None, span, clause),) if words else ()
        return SectionDiff(status, None, section.path, None, section.ordinal, edits)
    edits = (Edit(words, "", span, None, span, None, clause),) if words else ()
    return SectionDiff(status, section.path, None, section.ordinal, None, edits)


def _own_clause(section: Section) -> str | None:
    """Return the label of a section that is itself a clause: 第五条, "Article 5" or "14.2"."""
    label = written_label(section.title) if section.ordinal else ""
    citation = opening_citation(label)
    return label if (citation.is_clause if citation else "." in label) else None
