"""Summarise a sampled section without a chat model, in its own sentences."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from app.answer.citing import cite
from app.answer.markers import disarm
from app.answer.matching import Matcher
from app.answer.reply import Citation
from app.answer.sources import Source
from app.document.gist import OPENING_LINES, as_line, full_sentences, opening_lines, spread
from app.document.statements import Statement
from app.document.tree import PATH_SEPARATOR

OVERVIEW_SENTENCES = 9  # shared out among the parts by their length; each gets at least one
LINE_LENGTH = 400  # characters, for what is quoted of one source

Excerpt = tuple[Source, list[Statement]]


def summarise(matcher: Matcher, sources: Sequence[Source]) -> tuple[str, list[Citation]]:
    """Write a line for each part, under its title; for text that has no parts, for each stretch."""
    titles = _part_titles(sources)
    parts = [list(run) for _, run in groupby(sources, lambda source: titles[source.number])]
    lines, citations = [], []
    for part in parts:
        title = titles[part[0].number]
        count = max(OVERVIEW_SENTENCES * len(part) // len(sources), 1)
        excerpts = _sentences(matcher, part, count)
        if not excerpts and (title or len(parts) == 1):  # a cover page has nothing to tell
            excerpts = _openings(part, min(count, OPENING_LINES))
        citations += [cite(source, [s.span for s in chosen]) for source, chosen in excerpts]
        said = [f"{disarm(as_line(chosen, LINE_LENGTH))} [{s.number}]" for s, chosen in excerpts]
        if title and said:
            lines.append(f"- {disarm(title)}: {' '.join(said)}")
        else:
            lines += [f"- {sentence}" for sentence in said]
    return "\n".join(lines), citations


def _part_titles(sources: Sequence[Source]) -> dict[int, str]:
    """Name, for each source's number, its section one level below the one that holds them all.

    What comes before the first such section has no name. Several documents are named as such.
    """
    if len({source.chunk.document_id for source in sources}) > 1:
        return {source.number: source.chunk.filename for source in sources}
    paths = {
        source.number: source.chunk.node_path.split(PATH_SEPARATOR) if source.chunk.level else []
        for source in sources
    }
    levels = zip(*filter(None, paths.values()), strict=False)
    shared = len([*takewhile(lambda titles: len(set(titles)) == 1, levels)])
    return {number: "".join(path[shared : shared + 1]) for number, path in paths.items()}


def _sentences(matcher: Matcher, part: Sequence[Source], count: int) -> list[Excerpt]:
    """Choose a part's first sentence and, from there to its end, those most like its opening."""
    found = [(source, own) for source in part if (own := full_sentences(_whole(source)))]
    if not found:
        return []
    first, opening = found[0]
    about = f"{first.chunk.node_path} {first.chunk.content}"
    chosen = {opening[0].text: (first, opening[:1])}
    for source, sentences in spread(found, count)[-2::-1]:
        scores = {match.statement.start: match.score for match in matcher.by_words(about, [source])}
        best = max(sentences, key=lambda s: (s.start == s.block.start, scores[s.start]))
        chosen.setdefault(best.text, (source, [best]))
    return list(chosen.values())


def _openings(part: Sequence[Source], count: int) -> list[Excerpt]:
    """Choose the first lines of a part that has no sentences, and a line of later sources."""
    found = [(source, lines) for source in part if (lines := opening_lines(_whole(source)))]
    return found[:1] + [(source, lines[:1]) for source, lines in spread(found, count)[-2::-1]]


def _whole(source: Source) -> list[Statement]:
    """Return its statements, without the end of one that it repeats from the chunk before."""
    start = source.chunk.char_start + source.chunk.overlap
    return [statement for statement in source.statements if statement.start >= start]
