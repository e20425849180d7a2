"""A hit as it is read for a quote: within the source that holds it, and only its statements."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from app.answer.pictures import without_images
from app.answer.sources import Source
from app.document.blocks import Kind
from app.document.folding import squash
from app.document.statements import Statement
from app.document.tree import PATH_SEPARATOR
from app.search.results import Hit

LABEL_LENGTH = 60

_LEADS_TO_A_PAGE = re.compile(r"(?:[.·…] ?){3,} ?\d+\W*$")
_PUNCTUATED = re.compile(r"[.!?;,。！？；，]\W*$|[:：=，]\s*\S")


@dataclass(frozen=True, eq=False)
class Reading:
    hit: Hit
    source: Source  # with the neighbours and the rest of the units that it was joined to

    @cached_property
    def statements(self) -> list[Statement]:
        """Those that say something. The overlap with the chunk before belongs to that one."""
        chunk = self.hit.chunk
        start, end = chunk.char_start + chunk.overlap, chunk.char_end
        own = (s for s in self.source.statements if s.end > start and s.start < end)
        return [statement for statement in own if not self._only_names(statement)]

    @cached_property
    def struck_statements(self) -> list[Statement]:
        """Those that have struck words, with them."""
        struck = self.source.struck
        own = self.with_struck().statements if struck else ()
        return [s for s in own if any(start < s.end and s.start < end for start, end in struck)]

    def with_struck(self) -> "Reading":
        return Reading(self.hit, replace(self.source, reads_struck=True))

    @property
    def headings(self) -> str:
        """What is true of every statement, though none says it."""
        return f"{self.hit.chunk.filename.replace('_', ' ')}\n{self.hit.chunk.node_path}"

    def _only_names(self, statement: Statement) -> bool:
        """Tell a heading, a line of a table of contents, or a picture with no words."""
        said = squash(without_images(statement.text))
        titles = map(squash, self.hit.chunk.node_path.split(PATH_SEPARATOR))
        is_heading = statement.block.kind is Kind.HEADING or said in titles
        return is_heading or not said or bool(_LEADS_TO_A_PAGE.search(statement.text))


def holders(hits: Sequence[Hit], sources: Sequence[Hit]) -> Iterator[tuple[Hit, int]]:
    """Yield each hit that is within a source, with that source's number."""
    for hit in hits:
        own = hit.chunk
        for number, source in enumerate(sources, start=1):
            is_within = (
                source.chunk.char_start <= own.char_start + own.overlap < source.chunk.char_end
            )
            if is_within and source.chunk.revision_id == own.revision_id:
                yield hit, number
                break


def is_label(statement: Statement) -> bool:
    """Tell whether a statement announces what follows, as an unmarked heading does."""
    if statement.row or statement.block.kind is not Kind.PARAGRAPH:
        return False
    is_line = statement.span == (statement.block.start, statement.block.end)
    is_short = len(statement.text.encode()) <= LABEL_LENGTH
    return is_line and is_short and not _PUNCTUATED.search(statement.text.rstrip("*:："))


def with_header(statement: Statement) -> str:
    table = statement.block.table
    return f"{table.header}\n{statement.in_context}" if table else statement.text
