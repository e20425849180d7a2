"""Answer "summarise chapter 3" from the tree: find the section, and sample all of it."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import TypeVar

from app.answer.intent import Intent
from app.document.folding import fold, squash
from app.document.numbering import parse_label
from app.document.references import cited_references, title_references
from app.document.sentences import sentences
from app.document.terms import words
from app.search.results import Hit
from app.store.chunks import chunks_at
from app.store.database import Connection
from app.store.trees import Node

T = TypeVar("T")

MAX_SOURCES = 20
SUMMARY_ROOM = 400  # characters of the budget, for the summary that goes with a sampled chunk

_DIVISIONS = ("§part", "§chapter", "§section", "§clause")
_NAMES_NO_TOPIC = re.compile(
    r"\b(?:summar\w+|overview|gist|main|key|points|give|brief\w*|whole|entire|cover|say"
    r"|document|file|manual|report|paper|section|chapter)s?\b"
    r"|总结|概括|概述|归纳|主要|内容|大意|要点|摘要|简要|简单|整个|全文|本文|文档|文件|文章|手册|报告|章节"
    r"|[讲说写请帮给份篇本些下]"
)


def find_section(intent: Intent, nodes: Sequence[Node]) -> Node | None:
    """Find the section to summarise: by its number, by its title, or else the whole document.

    ``nodes`` has the likeliest document first.
    """
    if references := cited_references(intent.question):
        return _by_number(references, nodes)
    topic = set(words(_NAMES_NO_TOPIC.sub(" ", fold(intent.question))))
    named = [n for n in nodes if len(name := _name(n)) > 1 and _is_named(name, intent.question)]
    # In "summarise the warranty section of the bike manual", the file only says where to look.
    if named:
        return max(named, key=lambda node: (node.parent_id is not None, len(_name(node))))
    if nodes and topic <= set(words(f"{_name(nodes[0])} {_first_sentence(nodes[0])}")):
        return nodes[0]
    likely = {squash(title) for title in intent.sections[:1]}
    return next((node for node in nodes if squash(node.title) in likely), None)


def _first_sentence(node: Node) -> str:
    """Return a document's first sentence, which says what it is where its file name may not."""
    start, end = next(sentences(node.content_preview), (0, 0))
    return node.content_preview[start:end]


def _by_number(references: Sequence[str], nodes: Sequence[Node]) -> Node | None:
    """Find the node that the numbers lead to, each within the one before, as in 第三章第二节."""
    chosen = None
    for reference in sorted(references, key=_division_order):
        within = [node for node in nodes if chosen is None or _is_ancestor(chosen, node)]
        if not (cited := [node for node in within if reference in title_references(node.title)]):
            return None
        chosen = min(cited, key=lambda node: (node.doc_key != cited[0].doc_key, node.node_level))
    return chosen


def _division_order(reference: str) -> int:
    """Return a key that puts larger divisions first: English says "section 2 of chapter 3"."""
    division = reference.split()[0]
    return _DIVISIONS.index(division) if division in _DIVISIONS else 0


def _is_ancestor(outer: Node, node: Node) -> bool:
    return node.doc_key == outer.doc_key and outer.ordinal < node.ordinal <= outer.last_descendant


def _name(node: Node) -> str:
    if node.parent_id is None:
        return re.sub(r"[-_]", " ", PurePosixPath(node.title).stem)
    label = parse_label(node.title)
    return label.rest if label else node.title


def _is_named(name: str, question: str) -> bool:
    """Say whether the question names this title, in whole words.

    "Range" is not in "arrangements", and "Summary" is only the request.
    """
    wanted = set(words(name))
    is_topic = any(words(_NAMES_NO_TOPIC.sub(" ", fold(name))))
    in_words = not name.isascii() or wanted <= set(words(question))
    return is_topic and in_words and squash(name) in squash(question)


async def sample_section(
    connection: Connection, section: Node, nodes: Sequence[Node], budget: int
) -> list[Hit]:
    """Return all its chunks if they fit; otherwise a sample from end to end, with summaries."""
    parts = _subsections(section, nodes)
    first = section.address - section.ordinal
    picked = pick_chunks(section, parts, budget)
    chunks = await chunks_at(connection, [first + index for index in picked])
    hits = []
    for _, chunk in sorted(chunks.items()):
        part = next((p for p in parts if p.chunk_start <= chunk.chunk_index < p.chunk_end), section)
        hit = Hit(
            chunk,
            score=1,
            fused_score=1,
            vector_score=None,
            keyword_score=None,
            node_score=1,
            node_boost=0,
            section_summary=part.summary,
            document_summary=section.summary if section.parent_id is None else None,
        )
        hits.append(hit)
    return hits


def _subsections(section: Node, nodes: Sequence[Node]) -> list[Node]:
    """Return its subsections, looking through a lone one, such as a title above all chapters."""
    children = [node for node in nodes if node.parent_id == section.id]
    return (_subsections(children[0], nodes) or children) if len(children) == 1 else children


def pick_chunks(section: Node, parts: Sequence[Node], budget: int) -> list[int]:
    """Pick each subsection's opening, so that none goes unmentioned, then an even spread."""
    span = range(section.chunk_start, section.chunk_end)
    size = section.char_end - section.char_start
    if not span or (len(span) <= MAX_SOURCES and size <= budget):
        return list(span)
    count = min(MAX_SOURCES, max(2, budget // (size // len(span) + SUMMARY_ROOM)))
    openings = [part.chunk_start for part in parts if part.chunk_start < part.chunk_end]
    picked = set(spread(openings, count))
    return sorted(picked.union(spread(span, count - len(picked))))


def spread(items: Sequence[T], count: int) -> list[T]:
    """Pick up to ``count`` of them, evenly, from the last back to the first."""
    count = min(count, len(items))
    return [items[-1 - n * (len(items) - 1) // max(count - 1, 1)] for n in range(count)]
