"""Search for a question's hits: enough for its budget, reranked, and from each of its sides."""

import math
from collections.abc import Sequence
from dataclasses import replace

from app.answer.periods import period_terms, with_full_years
from app.answer.reply import Question
from app.answer.sides import Side
from app.answer.sources import text_of
from app.config import NO_MODEL, Settings
from app.errors import ModelFailed, Notice
from app.inference.metering import Meter
from app.inference.models import Models
from app.search.exact import NOT_FOUND
from app.search.options import Expand, SearchOptions, Strategy
from app.search.results import Hit, SearchResult
from app.search.searcher import Searcher
from app.store.database import together
from app.store.scope import Scope

SHORT_CHUNK = 150  # characters, as a Chinese clause has; even such hits must fill a budget
MIN_HITS, MAX_HITS = 10, 400
SIDE_DEPTH = 40  # hits of a side's own search, among which some may state its period
SIDE_HITS = 5  # that a side is sure of; after those, the ranking for the whole question goes on


def hits_for(budget: int) -> int:
    """Return how many hits it takes to fill a budget."""
    return min(max(math.ceil(budget / SHORT_CHUNK), MIN_HITS), MAX_HITS)


def lacks_clause(found: SearchResult) -> bool:
    return any(notice.code == "clause_not_found" for notice in found.notices)


def side_scope(scope: Scope, side: Side) -> Scope:
    return replace(scope, document_ids=side.document_ids) if side.document_ids else scope


class Ranker:
    def __init__(self, settings: Settings, searcher: Searcher, models: Models) -> None:
        self._searcher = searcher
        self._models = models
        self._by_default = settings.rerank_model.lower() != NO_MODEL

    async def reranks(self, question: Question, notices: list[Notice]) -> bool:
        """Tell whether to rerank. Only a question that asks for it waits for a download."""
        if question.rerank is not None or question.top_k is not None or not self._by_default:
            return bool(question.rerank)
        try:
            await self._models.reranker_if_ready()
        except ModelFailed as error:
            notices.append(Notice("rerank_unavailable", f"The results are not reranked. {error}"))
            return False
        return True

    def may_rerank(self, question: Question, found: SearchResult) -> bool:
        """Tell whether a quote may be chosen by the reranker: it is wanted, and has not failed."""
        has_failed = any(notice.code == "rerank_unavailable" for notice in found.notices)
        return self._by_default and question.rerank is not False and not has_failed

    async def rank(
        self, text: str, sides: Sequence[Side], scope: Scope, options: SearchOptions, meter: Meter
    ) -> SearchResult:
        """Return the best hits, not expanded. With sides, they take turns."""
        options = replace(options, expand=Expand.NONE)
        found, *own = await together(
            self._search(text, scope, options, meter),
            *(self._search_side(text, side, scope, options, meter) for side in sides),
        )
        assert isinstance(found, SearchResult)
        if not sides:
            return found
        overall, ranked, notices = found.hits, [], list(found.notices)
        for side, result in zip(sides, own, strict=True):
            ranked.append(_order(side, result.hits, found.hits)[:SIDE_HITS])
            notices += _absent_from(side, result)
            if side.document_ids and lacks_clause(result):
                overall = tuple(h for h in overall if h.chunk.document_id not in side.document_ids)
        hits = _interleave(overall, ranked, options.top_k)
        return replace(found, hits=tuple(hits), notices=tuple(notices))

    async def _search_side(
        self, text: str, side: Side, scope: Scope, options: SearchOptions, meter: Meter
    ) -> SearchResult:
        """Search for one side, with no reranker and no judge, which are slow."""
        strategy = Strategy.HYBRID if options.strategy.walks_tree else options.strategy
        options = replace(options, strategy=strategy, rerank=False, top_k=SIDE_DEPTH)
        scope, found = side_scope(scope, side), SearchResult()
        if side.question.strip():
            found = await self._search(side.question, scope, options, meter)
        if found.hits or _absent_from(side, found):
            return found
        return await self._search(text, scope, options, meter)  # it may be nothing but names

    async def _search(
        self, text: str, scope: Scope, options: SearchOptions, meter: Meter
    ) -> SearchResult:
        """Search, and keep nothing that could pass for a clause that does not exist."""
        found = await self._searcher.search(with_full_years(text), scope, options, meter)
        if not lacks_clause(found):
            return found
        return replace(found, hits=tuple(hit for hit in found.hits if hit.max_score == 1))


def _absent_from(side: Side, found: SearchResult) -> list[Notice]:
    """Return the notices of what a named document lacks, each with the document's name."""
    return [
        Notice(notice.code, f"Searching only {side.filename}: {notice.message}")
        for notice in found.notices
        if side.document_ids and notice.code in NOT_FOUND
    ]


def _order(side: Side, own: Sequence[Hit], overall: Sequence[Hit]) -> list[Hit]:
    """Order the hits of a side's own search. Those that state its period come first.

    Those that were reranked for the whole question change places by that order, so no side needs
    a reranking of its own.
    """
    places = {h.chunk.address: n for n, h in enumerate(overall) if h.rerank_score is not None}
    known = [hit for hit in own if hit.chunk.address in places]
    reranked = iter(sorted(known, key=lambda hit: places[hit.chunk.address]))
    hits = [next(reranked) if hit.chunk.address in places else hit for hit in own]
    return (
        sorted(hits, key=lambda hit: -len(side.period & period_terms(text_of(hit))))
        if side.period
        else hits
    )


def _interleave(overall: Sequence[Hit], sides: Sequence[Sequence[Hit]], count: int) -> list[Hit]:
    """Return ``count`` hits: the best of each ranking, then the second best of each, and so on.

    The overall ranking takes part if there is room. Fused scores of different searches cannot be
    compared, so a hit that only a side found has that of the overall ranking's last.
    """
    places = {hit.chunk.address: place for place, hit in enumerate(overall)}
    rankings = [*sides, overall] if count > sum(map(bool, sides)) else sides
    merged: dict[int, Hit] = {}
    for turn in range(max(map(len, rankings))):
        hits = [ranking[turn] for ranking in rankings if turn < len(ranking)]
        for hit in sorted(hits, key=lambda hit: places.get(hit.chunk.address, len(places))):
            at = hit.chunk.address
            known = overall[places[at]] if at in places else hit
            fused = overall[places.get(at, -1)].fused_score if overall else hit.fused_score
            score = max(hit.score, known.score)
            merged.setdefault(at, replace(known, score=score, fused_score=fused))
    return list(merged.values())[:count]
