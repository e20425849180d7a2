"""Cite the rows that an answer from a table rests on, adding sources for those that no hit has."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.answer.citing import cite
from app.answer.reply import Citation
from app.answer.sources import Source
from app.answer.tabular.labels import Labelled
from app.document.sentences import Range
from app.search.clipping import clip_to_tables
from app.search.results import Hit, asked_for
from app.store.chunks import chunks_between
from app.store.database import Database
from app.store.scope import Scope

Row = tuple[Labelled, int | None]


@dataclass(slots=True)
class RowSources:
    """A row that `max_rows` kept out of the text is cited by its table's header, as is no row."""

    sources: list[Hit]
    _cited: dict[int, list[Range]] = field(default_factory=dict)

    async def add(self, database: Database, scope: Scope, rows: Sequence[Row]) -> bool:
        """Have a source for each row. Return False if its document has changed meanwhile."""
        for table, row in rows:
            if self._holder(table, row) is None:
                start, _ = _span(table, row)
                async with database.connection() as connection:
                    found = await chunks_between(connection, table.stored.doc_key, start, start + 1)
                    own = [asked_for(chunk) for chunk in found if table.stored.overlaps(chunk)]
                    self.sources += await clip_to_tables(connection, scope, own)
        return all(self._holder(table, row) for table, row in rows)

    def number_of(self, table: Labelled, row: int | None) -> int:
        """Return the number of a row's source, and note that the row is cited."""
        number = self._holder(table, row)
        assert number is not None
        self._cited.setdefault(number, []).append(_span(table, row))
        return number

    def widen(self, table: Labelled, rows: Sequence[int]) -> None:
        """Add rows to the quotes of the sources that are cited already."""
        for row in rows:
            if (number := self._holder(table, row)) in self._cited and row < len(table.grid.spans):
                self._cited[number or 0].append(_span(table, row))

    def citations(self) -> list[Citation]:
        found = []
        for number, spans in self._cited.items():
            source = Source(number, self.sources[number - 1], ())
            low, high = source.whole
            found.append(cite(source, [(max(start, low), min(end, high)) for start, end in spans]))
        return found

    def _holder(self, table: Labelled, row: int | None) -> int | None:
        start, _ = _span(table, row)
        for number, hit in enumerate(self.sources, start=1):
            chunk = hit.chunk
            if (
                chunk.revision_id == table.stored.revision_id
                and chunk.char_start <= start < chunk.char_end
            ):
                return number
        return None


def _span(table: Labelled, row: int | None) -> Range:
    if row is not None and row < len(table.grid.spans):
        return table.grid.spans[row]
    return table.stored.head_span
