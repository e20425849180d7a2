"""Assemble the passages that a model is shown: within a budget, in reading order, no text twice."""

from collections.abc import Sequence

from app.answer.markers import disarm
from app.inference.prompt import data
from app.search.results import Hit


def within_budget(hits: Sequence[Hit], budget: int) -> list[Hit]:
    """Return the best hits that fit. The very best always does."""
    kept: list[Hit] = []
    summaries: set[str] = set()
    for hit in hits:
        new = {hit.section_summary or "", hit.document_summary or ""} - summaries
        size = sum(map(len, (hit.chunk.content, hit.chunk.header or "", *new)))
        if not kept or size <= budget:
            kept.append(hit)
            summaries |= new
            budget -= size
    return kept


def render_context(sources: Sequence[Hit]) -> str:
    """Write the sources in reading order, each numbered by its place in ``sources``."""
    documents = list(dict.fromkeys(hit.chunk.document_id for hit in sources))
    numbered = sorted(
        enumerate(sources, start=1),
        key=lambda item: (documents.index(item[1].chunk.document_id), item[1].chunk.char_start),
    )
    shown_to = dict.fromkeys(documents, 0)
    summarised: set[str | None] = {None}
    parts = []
    for number, hit in numbered:
        chunk = hit.chunk
        fresh = chunk.content[max(0, shown_to[chunk.document_id] - chunk.char_start) :]
        shown_to[chunk.document_id] = max(shown_to[chunk.document_id], chunk.char_end)
        for about, summary in (
            (chunk.filename, hit.document_summary),
            (chunk.node_path, hit.section_summary),
        ):
            if summary and summary not in summarised:
                summarised.add(summary)
                parts.append(data(disarm(summary), summary_of=about))
        labels: dict[str, object] = {"file": chunk.filename, "section": chunk.node_path}
        if chunk.page_start:
            labels["page"] = chunk.page_start
        text = f"{chunk.header}\n{fresh}" if chunk.header else fresh
        parts.append(data(disarm(text.strip()), source=number, **labels))
    return "\n".join(parts)
