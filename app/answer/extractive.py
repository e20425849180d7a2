"""Answer without a chat model, with the sources' own best sentences."""

from collections.abc import Sequence

from app.answer.grounding import Grounder, Statement, cite
from app.answer.markers import disarm
from app.answer.reply import Citation
from app.document.digest import plain
from app.document.language import is_chinese
from app.search.calibration import RELEVANT
from app.search.options import Hit

MAX_SOURCES = 3
RUNNER_UP = 0.75  # of the best hit's fused score, for another source to be quoted too
QUOTE_LENGTH = 280


def nothing_relevant(question: str) -> str:
    if is_chinese(question):
        return "文档中没有找到与这个问题相关的内容。"
    return "The documents hold nothing relevant to this question."


def nothing_selected(question: str) -> str:
    if is_chinese(question):
        return "没有选择文档。请选择要检索的文档，或设置 MULU_LLM_MODEL 以使用对话模型。"
    return "No documents are selected. Select documents to search, or set MULU_LLM_MODEL to chat."


async def extract_answer(
    grounder: Grounder, question: str, sources: Sequence[Hit]
) -> tuple[str, list[Citation]]:
    relevant = {n: hit for n, hit in enumerate(sources, start=1) if hit.score >= RELEVANT}
    best = max((hit.fused_score for hit in relevant.values()), default=0)
    quoted = [n for n, hit in relevant.items() if hit.fused_score >= RUNNER_UP * best][:MAX_SOURCES]
    citations = []
    for number in quoted:
        hit = relevant[number]
        matched = await grounder.match(question, {number: hit.chunk})
        citations.append(cite(number, hit.chunk, [s.span for s in best_stretch(matched)]))
    return "\n\n".join(map(_quoted, citations)) or nothing_relevant(question), citations


async def extract_overview(
    grounder: Grounder, sources: Sequence[Hit]
) -> tuple[str, list[Citation]]:
    """For each part of a section, the sentence that is most like the part's summary."""
    citations = []
    for number, hit in enumerate(sources, start=1):
        matched = await grounder.match(hit.section_summary or "", {number: hit.chunk})
        if matched:
            citations.append(cite(number, hit.chunk, [max(matched, key=lambda s: s.match).span]))
    lines = (
        f"- {disarm(c.chunk.node_title)}: {disarm(plain(c.quote))} [{c.index}]" for c in citations
    )
    return "\n".join(lines), citations


def best_stretch(matched: Sequence[Statement]) -> list[Statement]:
    """The statement that matches best, and what follows it: an answer often comes after its cue."""
    if not matched:
        return []
    first = max(range(len(matched)), key=lambda n: matched[n].match)
    stretch = [matched[first]]
    is_row = stretch[0].text.startswith("|") and first > 0
    for statement in matched[first + 1 :]:
        introduced = stretch[0].text.endswith((":", "：")) or not stretch[0].match
        fits = statement.span[1] - stretch[0].span[0] <= QUOTE_LENGTH * (3 if introduced else 1)
        if not fits or (is_row and statement.match < stretch[0].match):
            break
        stretch.append(statement)
    return stretch


def _quoted(citation: Citation) -> str:
    chunk, text = citation.chunk, citation.quote
    if text.startswith("|") and "---" not in text:  # rows mean little without their header
        before = chunk.content[: citation.quote_start - chunk.char_start].rsplit("\n\n", 1)[-1]
        if header := (before.partition("\n")[0] if "---" in before else chunk.header):
            text = f"{header}\n|{' --- |' * (header.count(' | ') + 1)}\n{text}"
    separator = "\n\n" if text.endswith(("|", "```")) else " "
    return f"{disarm(text)}{separator}[{citation.index}]"
