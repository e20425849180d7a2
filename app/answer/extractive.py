"""Answer without a chat model, with the sources' own best sentences."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby, takewhile

from app.answer import excerpts
from app.answer.evidence import Evidence
from app.answer.grounding import Grounder, Statement, cite
from app.answer.markers import disarm
from app.answer.quoting import Quote, choose_quotes
from app.answer.reply import Citation
from app.document.digest import plain
from app.document.language import is_chinese
from app.document.sentences import Range
from app.document.tree import PATH_SEPARATOR
from app.search.results import Hit
from app.store.chunks import StoredChunk

OVERVIEW_SENTENCES = 9  # shared out among the sections, each of which gets from one to six
OPENING_BONUS = 0.3  # a passage's first sentence tends to say what it is about

_FIGURE = re.compile(r"!\[([^\[\]]*)\]\(images/\w+\)")


def nothing_relevant(question: str) -> str:
    if is_chinese(question):
        return "文档中没有找到与这个问题相关的内容。"
    return "The documents hold nothing relevant to this question."


def nothing_selected(question: str) -> str:
    if is_chinese(question):
        return "没有选择文档。请选择要检索的文档，或设置 MULU_LLM_MODEL 以使用对话模型。"
    return "No documents are selected. Select documents to search, or set MULU_LLM_MODEL to chat."


async def extract(grounder: Grounder, evidence: Evidence) -> tuple[str, list[Citation]]:
    """Empty if no source is relevant."""
    sources = dict(enumerate(evidence.found.hits, start=1))
    if not evidence.is_overview:
        quotes = await choose_quotes(grounder, evidence.question, sources, evidence.latest)
    elif len(sources) == 1:  # a section of one chunk is its own best summary
        quotes = [Quote(1, sources[1], ((0, len(sources[1].chunk.content)),))]
    else:
        return _overview(grounder, sources)
    said = (_quoted(q.number, q.hit.chunk, span) for q in quotes for span in q.spans)
    return "\n\n".join(said), [cite(q.number, q.hit.chunk, q.spans) for q in quotes]


def _overview(grounder: Grounder, sources: Mapping[int, Hit]) -> tuple[str, list[Citation]]:
    """A line for each subsection, of the sentences that are most like its summary."""
    parts = _part_titles(sources)
    sections = [dict(run) for _, run in groupby(sources.items(), lambda s: parts[s[0]])]
    count = min(max(OVERVIEW_SENTENCES // len(sections), 1), 6)
    lines, citations = [], []
    for hits in sections:
        said = []
        for number, run in groupby(_most_typical(grounder, hits, count), lambda s: s.source):
            chosen = list(run)
            citations.append(cite(number, hits[number].chunk, [s.span for s in chosen]))
            said += [*(disarm(plain(s.text).strip("| ")) for s in chosen), f"[{number}]"]
        if said:
            lines.append(f"- {disarm(parts[min(hits)])}: {' '.join(said)}")
    return "\n".join(lines), citations


def _part_titles(sources: Mapping[int, Hit]) -> dict[int, str]:
    """For each source, its section one level below the one that holds them all."""
    paths = {number: hit.chunk.node_path.split(PATH_SEPARATOR) for number, hit in sources.items()}
    below_root = [paths[number] for number, hit in sources.items() if hit.chunk.level]
    shared = len([*takewhile(lambda titles: len(set(titles)) == 1, zip(*below_root, strict=False))])
    return {number: path[: shared + 1][-1] for number, path in paths.items()}


def _most_typical(grounder: Grounder, hits: Mapping[int, Hit], count: int) -> list[Statement]:
    """In reading order. A section that is only a table is described by its header."""
    first = hits[min(hits)]
    about = f"{first.chunk.node_title} {first.section_summary}"
    matched = grounder.match_words(about, {number: hit.chunk for number, hit in hits.items()})
    prose = {s.text: s for s in matched if s.text[0] not in "|`!" and s.text[-1] not in ":："}
    # An item means little without the line that introduces its list.
    whole = [s for s in prose.values() if not excerpts.is_list_item(s.text)]
    candidates = whole or list(prose.values()) or matched[:1]
    candidates[:1] = [replace(s, match=s.match + OPENING_BONUS) for s in candidates[:1]]
    best = sorted(candidates, key=lambda statement: -statement.match)[:count]
    return sorted(best, key=lambda statement: (statement.source, statement.span))


def _quoted(number: int, chunk: StoredChunk, span: Range) -> str:
    text = chunk.content[span[0] : span[1]]
    if text.startswith("|") and not excerpts.table_header(text):  # rows mean little without one
        if head := excerpts.table_header(chunk.content[: span[0]].rsplit("\n\n", 1)[-1]):
            text = f"{head}\n{text}"
        elif header := chunk.header:
            text = f"{header}\n|{' --- |' * (header.count(' | ') + 1)}\n{text}"
    text = _FIGURE.sub(r"\1", text).strip() or text  # its address means nothing in an answer
    if text.count("```") % 2:  # one end of a long listing
        text = f"```\n{text}" if text.endswith("```") else f"{text}\n```"
    separator = "\n\n" if text.endswith(("|", "```")) else " "
    return f"{disarm(text)}{separator}[{number}]"
