"""An answer that is a list worked out from structure: of differences, references or occurrences."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.answer.citing import cite
from app.answer.declining import Refusal
from app.answer.excerpts import Excerpt, excerpt_hits
from app.answer.markers import disarm
from app.answer.pictures import without_images
from app.answer.reply import Citation
from app.answer.sources import Source
from app.answer.toolbox import ComparedVersions
from app.document.sentences import Range
from app.document.spans import one_line
from app.errors import Notice
from app.search.results import Hit
from app.store.database import Database
from app.store.scope import Scope

MAX_LINES = 100  # each takes a source or two, and a marker has three digits

Line = Sequence[str | Excerpt]
"""Words, and after any of them the excerpts that they rest on."""


@dataclass(frozen=True, slots=True)
class Listing:
    text: str = ""
    sources: Sequence[Hit] = ()
    citations: Sequence[Citation] = ()
    notices: Sequence[Notice] = field(default_factory=tuple)
    refusal: Refusal | None = None  # in place of all the rest
    compared: Sequence[ComparedVersions] = ()


async def make_listing(
    database: Database, scope: Scope, lines: Sequence[Line], notices: Sequence[Notice] = ()
) -> Listing:
    """Write the lines, with a marker for each excerpt. It quotes the start of a long one."""
    excerpts = [*dict.fromkeys(p for line in lines for p in line if isinstance(p, Excerpt))]
    async with database.reading() as connection:
        found = await excerpt_hits(connection, scope, excerpts)
    sources: list[Hit] = []
    citations: dict[Excerpt, Citation] = {}
    for excerpt, hits in zip(excerpts, found, strict=True):
        if hits:
            sources.append(hits[0])
            source = Source(len(sources), hits[0], ())
            start, end = max(excerpt.start, source.whole[0]), min(excerpt.end, source.whole[1])
            citations[excerpt] = cite(source, [(start, end)])

    def written(part: str | Excerpt) -> str:
        if isinstance(part, str):
            return disarm(part)
        return f" [{citations[part].index}]" if part in citations else ""

    text = "\n".join("".join(map(written, line)) for line in lines)
    return Listing(text, sources, [*citations.values()], notices)


def in_view(text: str, span: Range, focus: Range, reach: int) -> str:
    """Return a range of a text on one line, cut to what is within reach of a part of it."""
    start, end = max(span[0], focus[0] - reach), min(span[1], focus[1] + reach)
    while start > span[0] and _is_within_word(text, start):
        start -= 1
    while end < span[1] and _is_within_word(text, end):
        end += 1
    words = one_line(without_images(text[start:end])).strip("#| ")
    return f"{'…' * (start > span[0])}{words}{'…' * (end < span[1])}"


def _is_within_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1]
    return pair.isascii() and not any(map(str.isspace, pair))
