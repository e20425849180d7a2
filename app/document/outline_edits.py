"""Turn an edit of the outline into corrections of its blocks; list such edits, and undo one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.document.amendments import Action, Amendments, Correction, Step, amend, carried
from app.document.anchoring import anchors, locate
from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.spans import one_line
from app.document.tree import MAX_DEPTH, MAX_TITLE, Section, build_tree
from app.errors import InvalidInput, NotFound

__all__ = ["Action", "MadeEdit", "OutlineEdit", "apply_edit", "list_edits", "undo_all", "undo_edit"]


@dataclass(frozen=True, slots=True)
class OutlineEdit:
    action: Action
    offset: int  # the start of a heading, or any place in the paragraph that is to become one
    title: str | None = None
    level: int | None = None  # for a new heading; by default, one below the section it is in


@dataclass(frozen=True, slots=True)
class MadeEdit:
    id: int
    action: Action | None  # None for all that an earlier release did to one block
    wording: str  # of the block that was edited
    title: str | None  # that it gave
    applies: bool  # false while its block is gone, or is not the heading that it needs


@dataclass(frozen=True, slots=True)
class _Change:
    """What becomes of a block. None leaves its level or its title as it is."""

    block: LaidBlock
    level: int | None
    title: str | None = None


def apply_edit(canonical: Canonical, amendments: Amendments, edit: OutlineEdit) -> Amendments:
    """Return the corrections after an edit. A block has one, which holds all done to it."""
    amendments = _with_steps(amendments)
    uncorrected, _ = amend(canonical, replace(amendments, corrections=()))
    present = anchors(uncorrected)
    indexes = {(block.start, block.end): n for n, block in enumerate(uncorrected.blocks)}
    places = locate([correction.anchor for correction in amendments.corrections], present)
    by_block = {i: carried(amendments.corrections[n], present[i]) for n, i in places.items()}
    current, unmatched = amend(canonical, amendments)
    edit_id = amendments.last_edit + 1
    for number, change in enumerate(_changes(current, edit)):
        index = indexes[change.block.start, change.block.end]
        old = by_block.get(index, Correction(present[index]))
        if old.level is None or not old.read_level:
            old = replace(old, read_level=uncorrected.blocks[index].level)
        step = Step(edit_id, edit.action, change.level, title=change.title, is_subject=not number)
        if change.level and change.block.level:
            step = replace(step, level=None, shift=change.level - change.block.level)
        by_block[index] = _summed(old, (*old.steps, step))
    return replace(amendments, corrections=(*unmatched, *by_block.values()), last_edit=edit_id)


def list_edits(canonical: Canonical, amendments: Amendments) -> list[MadeEdit]:
    """Return the edits that have not been undone, oldest first. ``canonical`` is unamended."""
    if not (corrections := _with_steps(amendments).corrections):
        return []
    uncorrected, _ = amend(canonical, replace(amendments, corrections=()))
    present = anchors(uncorrected)
    places = locate([correction.anchor for correction in corrections], present)
    made = []
    for number, correction in enumerate(corrections):
        is_found, level = number in places, correction.level
        if is_found:
            correction = carried(correction, present[places[number]])
            level = uncorrected.blocks[places[number]].level if level is None else level
        for step in correction.steps:
            if step.is_subject:
                applies = is_found and bool(level or step.level == 0)
                wording = correction.anchor.wording
                made.append(MadeEdit(step.edit, step.action, wording, step.title, applies))
    return sorted(made, key=lambda edit: edit.id)


def undo_edit(amendments: Amendments, id: int) -> Amendments:
    """Return the corrections without one edit, and with all the others."""
    amendments = _with_steps(amendments)
    corrections = amendments.corrections
    if not any(step.edit == id for correction in corrections for step in correction.steps):
        message = f"The outline has no correction {id}. It may have been undone already."
        raise NotFound(message, code="correction_not_found")
    left = (_summed(c, tuple(step for step in c.steps if step.edit != id)) for c in corrections)
    return replace(amendments, corrections=tuple(c for c in left if c.steps))


def undo_all(amendments: Amendments) -> Amendments:
    """Drop every correction. Their ids are not given out again."""
    return replace(_with_steps(amendments), corrections=())


def _with_steps(amendments: Amendments) -> Amendments:
    """Make an edit of each correction of an earlier release, numbered in their stored order."""
    corrections, last = [], amendments.last_edit
    for correction in amendments.corrections:
        if not correction.steps:
            last += 1
            step = Step(last, level=correction.level, title=correction.title)
            correction = replace(correction, steps=(step,))
        corrections.append(correction)
    return replace(amendments, corrections=tuple(corrections), last_edit=last)


def _summed(correction: Correction, steps: tuple[Step, ...]) -> Correction:
    """Return the correction that these steps add up to. Body text has no level to shift."""
    level, title = None, None
    for step in steps:
        if step.level is not None:
            level = step.level
        elif step.shift and (before := correction.read_level if level is None else level):
            level = max(before + step.shift, 1)
        title = step.title or title
    return replace(correction, level=level, title=title, steps=steps)


def _changes(current: Canonical, edit: OutlineEdit) -> list[_Change]:
    sections = build_tree(current, "")
    headings = [block for block in current.blocks if block.kind is Kind.HEADING]
    levels = [0, *(heading.level for heading in headings)]  # by section, the root first
    title = one_line(edit.title or "") or None
    if edit.action is Action.MAKE_HEADING:
        block = _paragraph_at(current.blocks, edit.offset)
        return [_Change(block, levels[_parent_for(sections, block, edit.level).ordinal] + 1, title)]
    section = next((s for s in sections[1:] if s.start == edit.offset), None)
    if section is None:
        raise InvalidInput("That is not a section with a heading; the root cannot be edited.")
    return [
        _Change(headings[ordinal - 1], level, title if ordinal == section.ordinal else None)
        for ordinal, level in _new_levels(edit.action, section, sections, levels).items()
    ]


def _new_levels(
    action: Action, section: Section, sections: Sequence[Section], levels: Sequence[int]
) -> dict[int, int | None]:
    """Work out the levels that an edit changes.

    As in a word processor, the later siblings of a promoted section become its children.
    """
    if action is Action.PROMOTE:
        if not section.parent:
            raise InvalidInput(f"“{section.title}” is already at the top level.")
        return {section.ordinal: levels[section.parent]}
    if action is Action.DEMOTE:
        earlier = [s for s in sections[: section.ordinal] if s.parent == section.parent]
        if not earlier:
            raise InvalidInput(f"“{section.title}” has no section before it to go under.")
        subtree = sections[section.ordinal : section.last_descendant + 1]
        if max(s.level for s in subtree) >= MAX_DEPTH:
            raise InvalidInput(f"An outline has at most {MAX_DEPTH} levels.")
        shift = levels[earlier[-1].ordinal] + 1 - levels[section.ordinal]
        return {s.ordinal: levels[s.ordinal] + shift for s in subtree}
    return {section.ordinal: 0 if action is Action.MAKE_BODY else None}


def _paragraph_at(blocks: Sequence[LaidBlock], offset: int) -> LaidBlock:
    block = next((block for block in blocks if block.start <= offset < block.end), None)
    if block is None or block.kind not in (Kind.PARAGRAPH, Kind.LIST):
        raise InvalidInput(f"There is no paragraph at offset {offset}.")
    if block.end - block.start > MAX_TITLE:
        raise InvalidInput(
            f"A heading has at most {MAX_TITLE} characters; this paragraph has more."
        )
    return block


def _parent_for(sections: Sequence[Section], block: LaidBlock, level: int | None) -> Section:
    around = [s for s in sections if s.start <= block.start < s.end]
    return around[-1] if level is None else around[min(level, len(around)) - 1]
