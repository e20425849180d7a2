"""Answer "summarise chapter 3" from the tree: find the section, and sample all of it."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from app.answer.intent import Intent
from app.document.folding import fold, squash
from app.document.numbering import parse_label
from app.document.references import cited_references, title_references
from app.document.terms import words
from app.search.options import Hit
from app.store.chunks import chunks_at
from app.store.database import Connection
from app.store.trees import Node

MAX_SOURCES = 20

_NAMES_NO_TOPIC = re.compile(
    r"summar\w+|overview|gist|give|brief\w*|whole|document|file|manual|report|paper|section|chapter"
    r"|总结|概括|概述|归纳|主要|内容|[讲说写请帮给份篇本些]|简要|整个|全文|本文|文档|文件|文章|手册|报告|章节|这.|帮我"
)


def find_section(intent: Intent, nodes: Sequence[Node]) -> Node | None:
    """By number, then by title, then the whole. ``nodes`` has the likeliest document first."""
    question = squash(intent.question)
    for reference in reversed(cited_references(intent.question)):
        if cited := [node for node in nodes if reference in title_references(node.title)]:
            return min(cited, key=lambda n: (n.doc_key != cited[0].doc_key, n.node_level))
    if cited_references(intent.question):
        return None  # a clause, or a number that is not there: plain search serves better
    named = [node for node in nodes if len(name := _name(node)) > 1 and name in question]
    likely = [
        node for title in intent.sections for node in nodes if squash(title) == squash(node.title)
    ]
    if named:
        return max(named, key=lambda node: len(_name(node)))
    if nodes and not any(words(_NAMES_NO_TOPIC.sub(" ", fold(intent.question)))):
        return nodes[0]
    return likely[0] if likely else None


def _name(node: Node) -> str:
    if node.parent_id is None:
        return squash(PurePosixPath(node.title).stem)
    label = parse_label(node.title)
    return squash(label.rest if label else node.title)


async def sample_section(
    connection: Connection, section: Node, nodes: Sequence[Node], budget: int
) -> list[Hit]:
    """All its chunks if they fit; otherwise a sample from end to end, with summaries."""
    span = range(section.chunk_start, section.chunk_end)
    average = (section.char_end - section.char_start) // max(len(span), 1) + 1
    whole = len(span) <= MAX_SOURCES and average * len(span) <= budget
    count = len(span) if whole else min(MAX_SOURCES, len(span), max(2, budget // (average + 400)))
    picked = {span[n * (len(span) - 1) // max(count - 1, 1)] for n in range(count)}
    first = section.address - section.ordinal
    chunks = await chunks_at(connection, [first + index for index in sorted(picked)])
    children = [node for node in nodes if node.parent_id == section.id]
    hits = []
    for _, chunk in sorted(chunks.items()):
        part = next(
            (c for c in children if c.chunk_start <= chunk.chunk_index < c.chunk_end), section
        )
        hits.append(
            Hit(
                *(chunk, 1.0, 1.0, None, None, 1.0, 0.0),
                exact=True,
                section_summary=part.summary,
                document_summary=section.summary,
            )
        )
    return hits
