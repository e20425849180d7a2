"""Judges say how likely a section is to hold the answer, from its title and summary."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, Protocol

from cachetools import LRUCache
from pydantic import BaseModel, JsonValue

from app.document.hashing import text_hash
from app.errors import ModelFailed
from app.inference.chat import Chat
from app.inference.metering import Meter
from app.inference.prompt import Prompt, data
from app.inference.replies import UNUSABLE
from app.inference.reranker import Reranker
from app.search.calibration import sigmoid
from app.search.tree.outline import Branch

CACHE_SIZE = 20_000
SUBSECTIONS_SHOWN = 12

_INSTRUCTIONS = (
    "You are looking through a table of contents for the answer to a question. For each numbered "
    "section, give the chance, from 0 to 1, that it or its subsections hold the answer. "
    'The form is {"relevance": [0.9, 0.1, ...]}, one number a section, in order.'
)


class Judge(Protocol):
    weight: ClassVar[float]
    """How much its verdict counts beside a chunk's own rank, which is at most 1."""

    @property
    def name(self) -> str: ...

    async def rate(self, query: str, siblings: Sequence[Branch]) -> list[float]: ...


def describe(branch: Branch) -> str:
    """Return what a judge is shown of a section."""
    subsections = "; ".join(child.node.title for child in branch.children[:SUBSECTIONS_SHOWN])
    lines = (branch.node.title, branch.node.summary, subsections and f"Subsections: {subsections}")
    return "\n".join(filter(None, lines))


class _Verdicts(BaseModel):
    relevance: JsonValue


@dataclass(frozen=True, slots=True)
class ChatJudge:
    weight: ClassVar[float] = 2.0
    chat: Chat
    meter: Meter

    @property
    def name(self) -> str:
        return self.chat.resolve(self.meter.model_id)

    async def rate(self, query: str, siblings: Sequence[Branch]) -> list[float]:
        sections = (data(describe(branch), section=n) for n, branch in enumerate(siblings, 1))
        material = "\n".join([*sections, f"Question: {query}", f"Numbers to give: {len(siblings)}"])
        reply = await self.chat.json(
            Prompt.for_json("judge", _INSTRUCTIONS, material), self.meter, _Verdicts
        )
        return read_verdicts(reply.relevance, len(siblings))


def read_verdicts(given: JsonValue, count: int) -> list[float]:
    """Return ``count`` verdicts from 0 to 1, out of a model's reply.

    Models send a list, a map by number, or one number for all; some mark out of ten.
    """
    if isinstance(given, dict):
        keys = [str(n) for n in range(1, count + 1)]
        given = [given.get(key, 0) for key in keys] if given.keys() & keys else []
    numbers = [*map(_number, given if isinstance(given, list) else [given] * count)]
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise ModelFailed("The model did not give one relevance for each section.", code=UNUSABLE)
    return [max(number, 0) / max(1, *numbers) for number in numbers]


def _number(value: JsonValue) -> float:
    with suppress(ValueError, OverflowError):
        if isinstance(value, str | int | float):
            return float(value)
    return math.nan


@dataclass(frozen=True, slots=True)
class RerankerJudge:
    weight: ClassVar[float] = 0.5
    name: ClassVar[str] = "(reranker)"
    reranker: Reranker

    async def rate(self, query: str, siblings: Sequence[Branch]) -> list[float]:
        return await self.rate_texts(query, [describe(branch) for branch in siblings])

    async def rate_texts(self, query: str, descriptions: Sequence[str]) -> list[float]:
        logits = await self.reranker.score(query, descriptions)
        # It was trained on passages that answer; a summary that merely leads to one scores lower.
        return [sigmoid((logit + 4) / 2) for logit in logits]


class VerdictCache:
    """The most recently used verdicts, by query, judge and what the judge was shown."""

    def __init__(self, size: int = CACHE_SIZE) -> None:
        self._verdicts = LRUCache[str, float](size)

    async def rate(self, judge: Judge, query: str, siblings: Sequence[Branch]) -> list[float]:
        # The document's id keeps one collection's searches from being sensed in another's.
        keys = [
            text_hash(query, judge.name, str(b.document_id), b.node.content_hash, describe(b))
            for b in siblings
        ]
        known = {key: self._verdicts[key] for key in keys if key in self._verdicts}
        unknown = {key: b for key, b in zip(keys, siblings, strict=True) if key not in known}
        if unknown:
            known |= zip(unknown, await judge.rate(query, list(unknown.values())), strict=True)
        self._verdicts.update(known)
        return [known[key] for key in keys]
