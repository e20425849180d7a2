"""Say what is doubtful, struck or out of force in the places that an answer cites."""

from collections.abc import Iterator, Sequence

from app.answer.reply import Citation
from app.document.doubts import UNKNOWN_SIGNS
from app.document.reading import Doubt, DoubtKind
from app.document.spans import UNKNOWN, one_line, shortened
from app.document.struck import struck_ranges
from app.errors import Notice
from app.store.blocks import get_structure
from app.store.database import Connection
from app.store.revisions import get_doubts

_QUOTED = 80  # characters


async def caveats(connection: Connection, citations: Sequence[Citation]) -> list[Notice]:
    doubts = await get_doubts(connection, {citation.chunk.revision_id for citation in citations})
    notices: list[Notice] = []
    for citation in citations:
        notices += _of_its_version(citation)
        notices += _of_doubts(citation, doubts.get(citation.chunk.revision_id, ()))
        notices += await _of_strikes(connection, citation)
    return [*dict.fromkeys(notices)]


def _of_its_version(citation: Citation) -> Iterator[Notice]:
    if not (chunk := citation.chunk).in_force:
        name = f"Version {chunk.version} of {chunk.filename}"
        yield Notice("other_version", f"{name} is cited, which is not in force today.")


def _of_doubts(citation: Citation, doubts: Sequence[Doubt]) -> Iterator[Notice]:
    """An unknown sign casts doubt on its own sentence, and not on the rest of its block."""
    reasons = [UNKNOWN_SIGNS] * (UNKNOWN in citation.quote) + [
        doubt.reason
        for doubt in doubts
        if doubt.kind is not DoubtKind.UNKNOWN_SIGNS
        and doubt.char_start < citation.quote_end
        and citation.quote_start < doubt.char_end
    ]
    if reasons:
        page = f", page {citation.quote_page_start}" if citation.quote_page_start else ""
        message = f"Check source {citation.index} against {citation.chunk.filename}{page}."
        yield Notice("source_doubtful", " ".join([message, *dict.fromkeys(reasons)]))


async def _of_strikes(connection: Connection, citation: Citation) -> list[Notice]:
    if "~~" not in citation.quote and not citation.chunk.header:
        return []
    start, end = citation.quote_start, citation.quote_end
    blocks = await get_structure(connection, citation.chunk.revision_id, start, end)
    struck = (citation.quote[a - start : b - start] for a, b in struck_ranges(blocks, start, end))
    if not (words := one_line(" … ".join(struck).replace("~~", ""))):
        return []
    said = f"Source {citation.index} has words that are struck out, and so not in force"
    return [Notice("struck_words", f"{said}: “{shortened(words, _QUOTED)}”.")]
