"""Turn an edit of the outline into corrections of its blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from app.document.amendments import Amendments, Correction, amend
from app.document.anchoring import anchors, locate
from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.spans import one_line
from app.document.tree import MAX_DEPTH, MAX_TITLE, Section, build_tree
from app.errors import InvalidInput


class Action(StrEnum):
    RENAME = "rename"
    PROMOTE = "promote"
    DEMOTE = "demote"
    MAKE_HEADING = "make_heading"
    MAKE_BODY = "make_body"


@dataclass(frozen=True, slots=True)
class OutlineEdit:
    action: Action
    offset: int  # the start of a heading, or any place in the paragraph that is to become one
    title: str | None = None
    level: int | None = None  # for a new heading; by default, one below the section it is in


@dataclass(frozen=True, slots=True)
class _Change:
    """What becomes of a block. None leaves its level or its title as it is."""

    block: LaidBlock
    level: int | None
    title: str | None = None


def apply_edit(canonical: Canonical, amendments: Amendments, edit: OutlineEdit) -> Amendments:
    """Return the corrections after an edit. A block has one, which holds all done to it."""
    uncorrected, _ = amend(canonical, replace(amendments, corrections=()))
    present = anchors(uncorrected)
    indexes = {(block.start, block.end): n for n, block in enumerate(uncorrected.blocks)}
    places = locate([correction.anchor for correction in amendments.corrections], present)
    by_block = {index: amendments.corrections[number] for number, index in places.items()}
    current, unmatched = amend(canonical, amendments)
    for change in _changes(current, edit):
        index = indexes[change.block.start, change.block.end]
        old = by_block.get(index, Correction(present[index]))
        level = old.level if change.level is None else change.level
        by_block[index] = Correction(present[index], level, change.title or old.title)
    return replace(amendments, corrections=(*unmatched, *by_block.values()))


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
