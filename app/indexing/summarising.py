"""Summarise a tree with a chat model. Nothing is truncated: long text is mapped, then reduced."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field

from app.document.digest import KEYWORDS, Digest
from app.document.language import is_chinese
from app.errors import ModelFailed
from app.indexing.model_calls import ModelCalls
from app.indexing.subjects import DIRECT_LENGTH, piece_subject, pieces_of
from app.inference.prompt import Prompt, data
from app.inference.replies import Line
from app.store.database import together
from app.store.trees import Node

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


class Summariser:
    """``written`` gathers the new digests by content hash, and ``failures`` what went wrong."""

    def __init__(self, calls: ModelCalls, text: str, nodes: Sequence[Node]) -> None:
        self._calls = calls
        self._text = text
        self._nodes = nodes
        self._language = "Chinese" if is_chinese(text) else None
        self._children: defaultdict[UUID | None, list[Node]] = defaultdict(list)
        for node in nodes:
            self._children[node.parent_id].append(node)
        self.written: dict[str, Digest] = {}
        self.failures: list[ModelFailed] = []

    async def summarise(self, node: Node) -> Digest:
        """A section that fails keeps its extract, and the rest of the tree goes on."""
        known = Digest(node.summary, node.keywords, node.summary_model)
        if not lacks_summary(self._nodes[node.ordinal : node.last_descendant + 1]):
            return known
        children = self._children[node.id]
        below = await together(*map(self.summarise, children))
        try:
            if node.char_end - node.body_start < DIRECT_LENGTH:
                text = self._text[node.body_start : node.char_end]
                digest = await self._ask("text", node, text, node.content_hash)
            else:
                parts = await self._map("text", node, self._text[node.body_start : node.body_end])
                parts += [f"{c.title}: {d.summary}" for c, d in zip(children, below, strict=True)]
                digest = await self._reduce(node, "\n\n".join(parts))
        except ModelFailed as error:
            self.failures.append(error)
            return known
        self.written[node.content_hash] = digest
        return digest

    async def _map(self, what: str, node: Node, text: str, subject: str | None = None) -> list[str]:
        """With no ``subject`` each piece is its own, and so outlives an edit to another."""
        title = node.title if node.ordinal else None
        asked = (
            self._ask(what, node, p, subject or piece_subject(title, p)) for p in pieces_of(text)
        )
        return [digest.summary for digest in await together(*asked)]

    async def _reduce(self, node: Node, summaries: str) -> Digest:
        what = "section whose parts are summarised here"
        while len(summaries) > DIRECT_LENGTH:
            summaries = "\n\n".join(await self._map(what, node, summaries, node.content_hash))
        return await self._ask(what, node, summaries, node.content_hash)

    async def _ask(self, what: str, node: Node, text: str, subject: str) -> Digest:
        language = self._language or "the language of the text"
        instructions = _INSTRUCTIONS.format(what=what, language=language)
        # The title but not the path, so that a section that moves finds its cached summary.
        material = data(text, title=node.title) if node.parent_id else data(text)
        prompt = Prompt.for_json("summary", instructions, f"{material}\n{_REMINDER}")
        reply = await self._calls.json(prompt, _Summary, subject)
        keywords = tuple(keyword[:80] for keyword in reply.keywords if keyword)[:KEYWORDS]
        return Digest(reply.summary[:MAX_SUMMARY], keywords or node.keywords, self._calls.model)


def lacks_summary(nodes: Sequence[Node]) -> bool:
    """A title with no text under it needs none."""
    return any(node.summary_model is None and node.char_end > node.body_start for node in nodes)
