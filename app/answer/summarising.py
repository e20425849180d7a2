"""Summarise a sampled section without a chat model, in its own sentences."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from app.answer import excerpts
from app.answer.citing import cite
from app.answer.markers import disarm
from app.answer.matching import Match, Matcher
from app.answer.reply import Citation
from app.answer.sources import Source
from app.document.blocks import Kind
from app.document.digest import plain
from app.document.statements import Statement
from app.document.tree import PATH_SEPARATOR

OVERVIEW_SENTENCES = 9  # shared out among the sections, each of which gets from one to six
OPENING_BONUS = 0.3  # a passage's first sentence tends to say what it is about


def summarise(matcher: Matcher, sources: Sequence[Source]) -> tuple[str, list[Citation]]:
    """Write a line for each subsection, of the sentences that are most like its summary."""
    parts = _part_titles(sources)
    sections = [list(run) for _, run in groupby(sources, lambda source: parts[source.number])]
    count = min(max(OVERVIEW_SENTENCES // len(sections), 1), 6)
    lines, citations = [], []
    for section in sections:
        said = []
        for source, run in groupby(_most_typical(matcher, section, count), lambda m: m.source):
            chosen = [match.statement for match in run]
            citations.append(cite(source, [statement.span for statement in chosen]))
            said += [*map(_as_prose, chosen), f"[{source.number}]"]
        if said:
            lines.append(f"- {disarm(parts[section[0].number])}: {' '.join(said)}")
    return "\n".join(lines), citations


def _part_titles(sources: Sequence[Source]) -> dict[int, str]:
    """Name, for each source's number, its section one level below the one that holds them all.

    Sources from several documents are named by their documents.
    """
    if len({source.chunk.document_id for source in sources}) > 1:
        return {source.number: source.chunk.filename for source in sources}
    paths = {source.number: source.chunk.node_path.split(PATH_SEPARATOR) for source in sources}
    below_root = [paths[source.number] for source in sources if source.chunk.level]
    shared = len([*takewhile(lambda titles: len(set(titles)) == 1, zip(*below_root, strict=False))])
    return {number: path[: shared + 1][-1] for number, path in paths.items()}


def _most_typical(matcher: Matcher, sources: Sequence[Source], count: int) -> list[Match]:
    """Choose sentences, in reading order. A section that is only a table gets its header."""
    about = f"{sources[0].chunk.node_title} {sources[0].hit.section_summary}"
    matches = matcher.by_words(about, sources)
    prose = {
        match.statement.text: match
        for match in matches
        if match.statement.block.kind in (Kind.PARAGRAPH, Kind.LIST, Kind.HEADING)
        and not excerpts.introduces(match.statement)
    }
    # An item means little without the line that introduces its list.
    whole = [m for m in prose.values() if not excerpts.is_listed(m.source, m.statement.block)]
    candidates = whole or list(prose.values()) or matches[:1]
    candidates[:1] = [replace(match, score=match.score + OPENING_BONUS) for match in candidates[:1]]
    best = sorted(candidates, key=lambda match: -match.score)[:count]
    return sorted(best, key=lambda match: (match.source.number, match.statement.start))


def _as_prose(statement: Statement) -> str:
    return disarm(plain(statement.text.strip("| ") if statement.row else statement.text))
