"""Where a document's pages are in its text."""

from dataclasses import dataclass
from uuid import UUID

from app.store.database import Connection


@dataclass(frozen=True, slots=True)
class PageRun:
    """An unbroken range of text from one page.

    A page has two if a paragraph runs on to the next page before the page's footnotes.
    """

    page: int
    start: int
    end: int


async def page_runs(
    connection: Connection, revision_id: UUID, first: int, last: int
) -> list[PageRun]:
    """Return the runs of a range of pages, in reading order."""
    rows = await connection.fetch(
        """WITH marks AS (
               SELECT (mark ->> 1)::int AS page, max(char_end) OVER () AS text_end,
                      CASE n WHEN 1 THEN char_start ELSE (mark ->> 0)::int END AS start
               FROM doc_blocks, jsonb_array_elements(marks) WITH ORDINALITY m (mark, n)
               WHERE revision_id = $1 AND mark ->> 1 IS NOT NULL
           ), turns AS (
               SELECT *, page IS DISTINCT FROM lag(page) OVER (ORDER BY start) AS turned FROM marks
           ), runs AS (
               SELECT page, start, lead(start, 1, text_end) OVER (ORDER BY start)
               FROM turns WHERE turned
           )
           SELECT * FROM runs WHERE page BETWEEN $2 AND $3 ORDER BY start""",
        revision_id,
        first,
        last,
    )
    return [PageRun(*row) for row in rows]
