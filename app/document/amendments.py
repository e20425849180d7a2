"""What people and models add to a reading: outline corrections and figure descriptions.

Edits are anchored to wording, not to offsets, so they carry over to a later version of the file.
None of them alters the canonical text.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from app.document.anchoring import Anchor, adrift, anchors, locate
from app.document.blocks import Block, Figure, Kind
from app.document.canonical import Canonical, LaidBlock
from app.document.diff.labels import renumbered
from app.document.gist import plain
from app.document.sentences import trimmed
from app.document.spans import one_line
from app.document.writer import Origin


class Action(StrEnum):
    RENAME = "rename"
    PROMOTE = "promote"
    DEMOTE = "demote"
    MAKE_HEADING = "make_heading"
    MAKE_BODY = "make_body"


@dataclass(frozen=True, slots=True)
class Step:
    """What one edit did to one block."""

    edit: int  # the edit's id
    action: Action | None = None  # None if it was made by a release that kept no steps
    level: int | None = None  # that it set
    shift: int = 0  # of the level; relative, so that it holds when an earlier edit is undone
    title: str | None = None
    is_subject: bool = True  # false for a subsection that only went along


@dataclass(frozen=True, slots=True)
class Correction:
    """All that was done to a block. Its level and its title are the sum of its steps."""

    anchor: Anchor
    level: int | None = None  # 0 makes the block body text; None keeps the reader's level
    title: str | None = None
    steps: tuple[Step, ...] = ()  # oldest first; none if it was made by a release that kept none
    read_level: int = 0  # the reader's, from which the steps start


@dataclass(frozen=True, slots=True)
class ProposedHeading:
    """A title that a model put before ``opening``, which is verbatim text of the document."""

    title: str
    level: int
    opening: str


_Placed = tuple[int, ProposedHeading]  # with its offset


@dataclass(frozen=True, slots=True)
class Amendments:
    corrections: tuple[Correction, ...] = ()
    proposed: tuple[ProposedHeading, ...] | None = None  # None until a model has been asked
    figures: Mapping[str, str] = field(default_factory=dict)  # descriptions by image id
    last_edit: int = 0  # the highest id that an edit of the outline has had


def describe_figures(blocks: Sequence[Block], figures: Mapping[str, str]) -> list[Block]:
    def described(block: Block) -> Block:
        if not isinstance(block, Figure) or not (description := figures.get(block.image or "")):
            return block
        return replace(block, lines=(*block.lines, one_line(description).lstrip("#`~ ")))

    return [described(block) for block in blocks]


def amend(canonical: Canonical, amendments: Amendments) -> tuple[Canonical, list[Correction]]:
    """Return the amended blocks, and the corrections whose text is no longer there."""
    if placed := _place_headings(canonical, amendments):
        canonical = _insert_headings(canonical, placed)
    if not (corrections := amendments.corrections):
        return canonical, []
    present = anchors(canonical)
    places = locate([correction.anchor for correction in corrections], present)
    blocks = list(canonical.blocks)
    for number, index in places.items():
        correction = carried(corrections[number], present[index])
        blocks[index] = _correct(canonical.text, blocks[index], correction)
    # A proposed heading has no text, so nothing is left of it as body text.
    kept = (block for block in blocks if block.kind is Kind.HEADING or block.end > block.start)
    unmatched = [correction for n, correction in enumerate(corrections) if n not in places]
    return Canonical(canonical.text, tuple(kept)), unmatched


def fitted(amendments: Amendments, canonical: Canonical, images: Container[str]) -> Amendments:
    """Drop from the amendments all that is about text or pictures that this version lacks.

    Only a correction that no longer applies keeps its own wording, since the user is told of it.
    """
    placed = _place_headings(canonical, amendments)
    corrections = amendments.corrections
    present = anchors(_insert_headings(canonical, placed)) if corrections else []
    places = locate([correction.anchor for correction in corrections], present)
    return replace(
        amendments,
        corrections=tuple(
            carried(c, present[places[n]]) if n in places else replace(c, anchor=adrift(c.anchor))
            for n, c in enumerate(corrections)
        ),
        proposed=amendments.proposed and tuple(heading for _, heading in placed),
        figures={image: said for image, said in amendments.figures.items() if image in images},
    )


def carried(correction: Correction, anchor: Anchor) -> Correction:
    """Move a correction to where its block is now. A title with the old number gets the new."""

    def titled(title: str | None) -> str | None:
        return title and renumbered(title, correction.anchor.number, anchor.number)

    steps = tuple(replace(step, title=titled(step.title)) for step in correction.steps)
    return replace(correction, anchor=anchor, title=titled(correction.title), steps=steps)


def _correct(text: str, block: LaidBlock, correction: Correction) -> LaidBlock:
    level = block.level if correction.level is None else correction.level
    if not level:
        kind = Kind.PARAGRAPH if block.kind is Kind.HEADING else block.kind
        return replace(block, kind=kind, level=0, title="")
    title = correction.title or block.title or plain(text[block.start : block.end])
    return replace(block, kind=Kind.HEADING, level=level, title=title, items=())


def _place_headings(canonical: Canonical, amendments: Amendments) -> list[_Placed]:
    """Find where each proposed heading opens, unless the text has headings of its own."""
    placed: list[_Placed] = []
    if amendments.proposed and not any(block.kind is Kind.HEADING for block in canonical.blocks):
        for heading in amendments.proposed:
            offset = canonical.text.find(heading.opening, placed[-1][0] + 1 if placed else 0)
            if offset >= 0:
                placed.append((offset, heading))
    return placed


def _insert_headings(canonical: Canonical, placed: Sequence[_Placed]) -> Canonical:
    """Insert proposed headings as blocks of no length, splitting a paragraph where needed."""
    text, waiting = canonical.text, list(placed)
    blocks: list[LaidBlock] = []
    for block in canonical.blocks:
        start = block.start
        while waiting and waiting[0][0] < block.end:
            offset, heading = waiting.pop(0)
            offset = max(offset, start) if block.kind is Kind.PARAGRAPH else start
            blocks.extend(_part(block, *part) for part in trimmed(text, start, offset))
            empty = replace(_part(block, offset, offset), items=(), table=None)
            blocks.append(
                replace(empty, kind=Kind.HEADING, level=heading.level, title=heading.title)
            )
            start = offset
        blocks.append(_part(block, start, block.end))
    return Canonical(text, tuple(blocks))


def _part(block: LaidBlock, start: int, end: int) -> LaidBlock:
    before = [Origin(start, o.place) for o in block.origins if o.offset <= start][-1:]
    origins = (*before, *(origin for origin in block.origins if start < origin.offset < end))
    marks = tuple(mark for mark in block.marks if start <= mark.start and mark.end <= end)
    return replace(block, start=start, end=end, origins=origins, marks=marks)
