"""Answer without a chat model, with the sources' own best sentences."""

import re
from collections.abc import Sequence
from itertools import groupby

from app.answer import excerpts
from app.answer.evidence import Evidence
from app.answer.grounding import Grounder, Statement, cite
from app.answer.markers import disarm
from app.answer.reply import Citation
from app.document.digest import plain
from app.document.language import is_chinese
from app.document.references import cited_references
from app.search.calibration import RELEVANT
from app.search.options import Hit
from app.store.chunks import StoredChunk

MAX_SOURCES = 3
# A further source is quoted if it has these shares of the best one's fused score, and of the
# question's words that the best quote holds. Tried on four public sets: higher loses evidence.
RUNNER_UP = 0.75
RUNNER_UP_COVERAGE = 0.6
OVERVIEW_SENTENCES = 3  # of one section

_TABLE_HEAD = re.compile(r"^\|.*\n\|[ :|-]+$", re.MULTILINE)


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
    if evidence.is_overview:
        return await _overview(grounder, evidence.found.hits)
    relevant = {n: h for n, h in enumerate(evidence.found.hits, start=1) if h.score >= RELEVANT}
    question = evidence.question
    if evidence.latest:
        # The earlier question has found the topic; the new words choose within it.
        held = {n: grounder.coverage(evidence.latest, _text_of(h)) for n, h in relevant.items()}
        if best := max(held.values(), default=0):
            question = evidence.latest
            relevant = {n: hit for n, hit in relevant.items() if held[n] == best}
    citations: list[Citation] = []
    bar = 0.0
    for number, hit in _contenders(relevant):
        citation = await _excerpt(grounder, question, number, hit.chunk)
        covered = grounder.coverage(question, _text_of(hit, citation.quote))
        if covered >= bar and not any(citation.quote in other.quote for other in citations):
            citations.append(citation)
            bar = max(bar, RUNNER_UP_COVERAGE * covered)
    return "\n\n".join(map(_quoted, citations)), citations


def _contenders(relevant: dict[int, Hit]) -> list[tuple[int, Hit]]:
    """The hits that are close to the best. A cited clause or quoted phrase has only its like."""
    hits = [item for item in relevant.items() if item[1].exact] or list(relevant.items())
    best = max((hit.fused_score for _, hit in hits), default=0)
    return [(n, hit) for n, hit in hits if hit.fused_score >= RUNNER_UP * best][:MAX_SOURCES]


async def _excerpt(grounder: Grounder, question: str, number: int, chunk: StoredChunk) -> Citation:
    span = excerpts.cited_clauses(chunk.content, cited_references(question))
    if span is None:
        # Words that the headings have are true of every sentence below them.
        matched = await grounder.match(question, {number: chunk}, ignoring=chunk.node_path)
        span = excerpts.best_excerpt(chunk.content, matched)
    return cite(number, chunk, [span])


def _text_of(hit: Hit, quote: str | None = None) -> str:
    chunk = hit.chunk
    head = _TABLE_HEAD.search(chunk.content)
    header = head[0] if head else chunk.header or ""
    return f"{chunk.filename} {chunk.node_path} {header} {quote or chunk.content}"


async def _overview(grounder: Grounder, sources: Sequence[Hit]) -> tuple[str, list[Citation]]:
    """A line for each section, of the sentences that are most like its summary."""
    lines, citations = [], []
    for _, group in groupby(enumerate(sources, start=1), key=lambda item: item[1].chunk.node_id):
        hits = dict(group)
        typical = [await _most_typical(grounder, number, hit) for number, hit in hits.items()]
        best = sorted(filter(None, typical), key=lambda s: -s.match)[:OVERVIEW_SENTENCES]
        if best := sorted(best, key=lambda statement: statement.source):
            citations += [cite(s.source, hits[s.source].chunk, [s.span]) for s in best]
            said = " ".join(f"{disarm(plain(s.text).strip('| '))} [{s.source}]" for s in best)
            lines.append(f"- {disarm(citations[-1].chunk.node_title)}: {said}")
    return "\n".join(lines), citations


async def _most_typical(grounder: Grounder, number: int, hit: Hit) -> Statement | None:
    about = f"{hit.chunk.node_title} {hit.section_summary}"
    matched = await grounder.match(about, {number: hit.chunk})
    return max(matched, key=lambda s: (s.text[0] not in "|`!", s.match), default=None)


def _quoted(citation: Citation) -> str:
    chunk, text = citation.chunk, citation.quote
    if text.startswith("|") and not _TABLE_HEAD.match(text):  # rows mean little without a header
        before = chunk.content[: citation.quote_start - chunk.char_start].rsplit("\n\n", 1)[-1]
        if head := _TABLE_HEAD.search(before):
            text = f"{head[0]}\n{text}"
        elif header := chunk.header:
            text = f"{header}\n|{' --- |' * (header.count(' | ') + 1)}\n{text}"
    if text.count("```") % 2:  # one end of a long listing
        text = f"```\n{text}" if text.endswith("```") else f"{text}\n```"
    separator = "\n\n" if text.endswith(("|", "```")) else " "
    return f"{disarm(text)}{separator}[{citation.index}]"
