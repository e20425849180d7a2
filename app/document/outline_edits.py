"""Turn an edit of the outline into corrections of its blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from app.document.amendments import Amendments, Anchor, Correction, amend, anchors
from app.document.blocks import Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.tree import MAX_TITLE, Section, build_tree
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


def apply_edit(canonical: Canonical, amendments: Amendments, edit: OutlineEdit) -> Amendments:
    uncorrected, _ = amend(canonical, replace(amendments, corrections=()))
    keys = {
        (b.start, b.end): a for b, a in zip(uncorrected.blocks, anchors(uncorrected), strict=True)
    }
    current, _ = amend(canonical, amendments)
    sections = build_tree(current, "")
    headings: list[LaidBlock | None] = [
        None,
        *(b for b in current.blocks if b.kind is Kind.HEADING),
    ]
    corrections: dict[Anchor, Correction] = {c.anchor: c for c in amendments.corrections}

    def correct(block: LaidBlock | None, level: int | None, title: str | None = None) -> None:
        assert block is not None
        anchor = keys[block.start, block.end]
        old = corrections.get(anchor, Correction(anchor))
        corrections[anchor] = Correction(
            anchor, old.level if level is None else level, title or old.title
        )

    levels = [heading.level if heading else 0 for heading in headings]
    if edit.action is Action.MAKE_HEADING:
        block = _paragraph_at(current.blocks, edit.offset)
        correct(block, levels[_parent_for(sections, block, edit.level).ordinal] + 1, edit.title)
    else:
        section = next((s for s in sections[1:] if s.start == edit.offset), None)
        if section is None:
            raise InvalidInput("That is not a section with a heading; the root cannot be edited.")
        for ordinal, level in _new_levels(edit.action, section, sections, levels).items():
            correct(headings[ordinal], level, edit.title if ordinal == section.ordinal else None)
    return replace(amendments, corrections=tuple(corrections.values()))


def _new_levels(
    action: Action, section: Section, sections: Sequence[Section], levels: Sequence[int]
) -> dict[int, int | None]:
    """As in a word processor, the later siblings of a promoted section become its children."""
    if action is Action.PROMOTE:
        if not section.parent:
            raise InvalidInput(f"“{section.title}” is already at the top level.")
        return {section.ordinal: levels[section.parent]}
    if action is Action.DEMOTE:
        earlier = [s for s in sections[: section.ordinal] if s.parent == section.parent]
        if not earlier:
            raise InvalidInput(f"“{section.title}” has no section before it to go under.")
        shift = levels[earlier[-1].ordinal] + 1 - levels[section.ordinal]
        return {n: levels[n] + shift for n in range(section.ordinal, section.last_descendant + 1)}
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
