"""One of the two documents of a diff, with the blocks that each section is compared by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.document.canonical import Canonical, LaidBlock
from app.document.diff.contents import title_key
from app.document.diff.matching import wording_of
from app.document.diff.pairing import Pairs
from app.document.diff.prose import Prose, read_prose
from app.document.tree import Section

_OPENING = 20  # letters of a section's text, which with its title show where it is


@dataclass(frozen=True, slots=True)
class Side:
    canonical: Canonical
    sections: Sequence[Section]
    wordings: Sequence[str]  # the letters of each section's own text, by which it is recognised
    titles: frozenset[str]
    is_typeset: bool  # whether it or the other document is a PDF
    bodies: dict[int, range]  # blocks by ordinal; none for a section that is part of another

    @property
    def text(self) -> str:
        return self.canonical.text

    def blocks(self, ordinal: int) -> Sequence[LaidBlock]:
        return self.canonical.blocks[self.bodies[ordinal].start : self.bodies[ordinal].stop]

    def content(self, ordinal: int) -> list[tuple[str, list[str]]]:
        """Return a section's blocks as they are written, with the rows that are not."""
        blocks = self.blocks(ordinal)
        return [(self.text[b.start : b.end], [*b.table.tail] if b.table else []) for b in blocks]

    def prose(self, ordinal: int) -> Prose:
        blocks = self.blocks(ordinal)
        title = self.sections[ordinal].title if ordinal else ""
        return read_prose(self.text, blocks, title, self.titles, is_typeset=self.is_typeset)


def is_typeset(canonical: Canonical) -> bool:
    """Tell whether a text was read from lines on pages, as a PDF's is."""
    return any(origin.place.box for block in canonical.blocks for origin in block.origins[:1])


def read_side(canonical: Canonical, sections: Sequence[Section], *, is_typeset: bool) -> Side:
    wordings = [wording_of(canonical.text[s.body_start : s.body_end]) for s in sections]
    titles = frozenset(title_key(section.title) for section in sections[1:])
    bodies = {section.ordinal: section.body_blocks for section in sections}
    return Side(canonical, sections, wordings, titles, is_typeset, bodies)


def without_guessed_headings(side: Side, other: Side, pairs: Pairs) -> Side:
    """Join to the section before it each one that the other document has there as plain text.

    A PDF's headings are guessed from its layout, so another layout may give a few more or fewer.
    ``pairs`` maps this side's ordinals to the other's.
    """
    bodies, last = dict(side.bodies), None
    for section in side.sections:
        opening = wording_of(section.title) + side.wordings[section.ordinal][:_OPENING]
        if section.ordinal in pairs:
            last = section.ordinal
        elif last is not None and opening and opening in other.wordings[pairs[last]]:
            bodies[last] = range(bodies[last].start, bodies.pop(section.ordinal).stop)
        else:
            last = None
    return replace(side, bodies=bodies)
