"""Summarise a tree with a chat model. Nothing is truncated: long text is mapped, then reduced."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field

from app.document.digest import KEYWORDS, Digest
from app.document.language import is_chinese
from app.indexing.findings import NOTHING, OUT_OF_TIME, Additions, Findings
from app.indexing.lease import Lease
from app.indexing.model_calls import ModelCalls
from app.indexing.reading import written_summaries
from app.indexing.subjects import DIRECT_LENGTH, piece_subject, pieces_of
from app.inference.prompt import Prompt, data
from app.inference.replies import Line
from app.store import revisions, trees
from app.store.database import together
from app.store.documents import Document, Progress
from app.store.trees import Node
from app.telemetry import STAGE_SECONDS

MAX_SUMMARY = 1000  # characters: each round of reducing must shrink the text

_INSTRUCTIONS = (
    "Summarise the {what} in two to four sentences, so that a reader can tell which questions it "
    "answers. Cover its end as well as its start, and keep names and figures. Add up to eight "
    'keywords. Write in {language}. The form is {{"summary": "...", "keywords": ["..."]}}.'
)
# A small model goes by what it read last, and would otherwise send back the title.
_REMINDER = 'Now write its "summary", then its "keywords".'


def _listed(value: object) -> object:
    return re.split(r"[,，、;；]", value) if isinstance(value, str) else value or []


class _Summary(BaseModel):
    summary: Annotated[Line, Field(min_length=1)]
    keywords: Annotated[list[Line], BeforeValidator(_listed)] = []


async def summarise(lease: Lease, document: Document, calls: ModelCalls) -> Findings:
    """Summarise the live revision's sections that have only an extract, and their ancestors."""
    async with lease.transaction() as outbox:
        nodes = await trees.list_nodes(outbox.connection, document.doc_key)
        if not _lacks_summary(nodes):
            return NOTHING
        text = await revisions.get_text(outbox.connection, document.require_live())
    if document.progress.stage != "summarising":
        await lease.report(Progress("summarising", 0, len(nodes)))
    known, summariser = written_summaries(nodes), _Summariser(calls, text, nodes)
    with STAGE_SECONDS.labels("summarise").time():
        await summariser.summarise(nodes[0])
    await lease.report(Progress("summarising", len(known | summariser.written), len(nodes)))
    if calls.out_of_time:
        return OUT_OF_TIME
    new = {key: digest for key, digest in summariser.written.items() if digest != known.get(key)}
    outcome = f"{summariser.missed} of {len(nodes)} sections keep an extractive summary."
    return Findings(Additions(summaries=new) if new else None, calls.failure(outcome))


class _Summariser:
    """One walk up a tree. ``written`` gathers the summaries, by content hash."""

    def __init__(self, calls: ModelCalls, text: str, nodes: Sequence[Node]) -> None:
        self._calls = calls
        self._text = text
        self._nodes = nodes
        self._language = "Chinese" if is_chinese(text) else "the language of the text"
        self._children: defaultdict[UUID | None, list[Node]] = defaultdict(list)
        for node in nodes:
            self._children[node.parent_id].append(node)
        self.written: dict[str, Digest] = {}
        self.missed = 0

    async def summarise(self, node: Node) -> str:
        """Summarise a subtree, and return its root's summary. One that fails keeps its extract."""
        if not _lacks_summary(self._nodes[node.ordinal : node.last_descendant + 1]):
            return node.summary
        children = self._children[node.id]
        below = await together(*map(self.summarise, children))
        if node.char_end - node.body_start < DIRECT_LENGTH:
            text = self._text[node.body_start : node.char_end]
            digest = await self._ask("text", node, text, node.content_hash)
        else:
            titled = [f"{c.title}: {summary}" for c, summary in zip(children, below, strict=True)]
            digest = await self._map_and_reduce(node, titled)
        if digest is None:
            self.missed += 1
            return node.summary
        self.written[node.content_hash] = digest
        return digest.summary

    async def _map_and_reduce(self, node: Node, subsections: Sequence[str]) -> Digest | None:
        own = await self._map("text", node, self._text[node.body_start : node.body_end])
        what = "section whose parts are summarised here"
        summaries = None if own is None else [*own, *subsections]
        while summaries is not None:
            if len(joined := "\n\n".join(summaries)) <= DIRECT_LENGTH:
                return await self._ask(what, node, joined, node.content_hash)
            summaries = await self._map(what, node, joined, node.content_hash)
        return None

    async def _map(
        self, what: str, node: Node, text: str, subject: str | None = None
    ) -> list[str] | None:
        """Return a summary for each piece of the text, or None if one is missing.

        With no ``subject`` each piece is its own, and so outlives an edit to another.
        """
        title = node.title if node.ordinal else None
        digests = await together(
            *(self._ask(what, node, p, subject or piece_subject(title, p)) for p in pieces_of(text))
        )
        return [digest.summary for digest in digests] if all(digests) else None

    async def _ask(self, what: str, node: Node, text: str, subject: str) -> Digest | None:
        instructions = _INSTRUCTIONS.format(what=what, language=self._language)
        # The title but not the path, so that a section that moves finds its cached summary.
        material = data(text, title=node.title) if node.parent_id else data(text)
        prompt = Prompt.for_json("summary", instructions, f"{material}\n{_REMINDER}")
        if (reply := await self._calls.json(prompt, _Summary, subject)) is None:
            return None
        keywords = tuple(keyword[:80] for keyword in reply.keywords if keyword)[:KEYWORDS]
        return Digest(reply.summary[:MAX_SUMMARY], keywords or node.keywords, self._calls.model)


def _lacks_summary(nodes: Sequence[Node]) -> bool:
    """Tell whether a node has only an extract. A title with no text under it needs no more."""
    return any(node.summary_model is None and node.char_end > node.body_start for node in nodes)
