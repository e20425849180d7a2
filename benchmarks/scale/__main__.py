"""Search time as a library grows, beside the usual pgvector recipe. Text and vectors are synthetic.

    python -m benchmarks.scale FOLDER [--chunks 10000 100000 1000000] [--load-only]

A library of each size is loaded into FOLDER, and kept there for the next run: a million chunks
take 12 GB and most of an hour. Every system then gets the same queries in turn, so that they share
the machine's noise. Each is asked twice, and Mulu caches no result. Embedding the query is left
out for all. Exits with 1 if a target is missed.
"""

import asyncio
import sys
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from app.document.postings import address
from app.runtime import Runtime, open_runtime
from app.search.fusion import Recipe
from app.search.options import SearchOptions
from app.search.query import parse_query
from app.search.recall import CHUNK_DEPTH, PreparedQuery, QueryVector
from app.store.documents import Document
from app.store.embedding_models import EmbeddingModel
from app.store.nearest import CHUNKS, nearest
from app.store.scope import EVERYTHING, Scope, resolve
from benchmarks.isolated import command_line, isolated_settings
from benchmarks.scale import loading, recipe, synthetic
from benchmarks.scale.synthetic import Question

QUERIES = 100
MIN_RECALL, MAX_GROWTH = 0.95, 1.5
# Mulu's p95 as a share of the recipe's, by the size of the library.
MAX_IN_MEMORY, MAX_FIRST_TIME = {10_000: 1.2, 1_000_000: 0.1}, {1_000_000: 0.15}
WHOLE, ANY_WORD, ALL_WORDS = "Mulu, whole library", "Recipe, any word", "Recipe, all words"
SCOPED = {"Mulu, 1 document": 1, "Mulu, 20 documents": 20}

Search = Callable[[Question], Awaitable[bool]]
"""Says whether keywords had a part in the results."""


@dataclass(frozen=True)
class Loaded:
    mulu: Runtime
    documents: list[Document]
    model: EmbeddingModel

    def systems(self) -> dict[str, Search]:
        return {
            WHOLE: partial(self._search, None),
            **{name: partial(self._search, count) for name, count in SCOPED.items()},
            ANY_WORD: partial(self._follow_recipe, "|"),
            ALL_WORDS: partial(self._follow_recipe, "&"),
        }

    def question(self, seed: int) -> Question:
        return synthetic.question(seed, len(self.documents))

    async def _search(self, count: int | None, asked: Question) -> bool:
        scope = EVERYTHING
        if count:  # spread over the library, which is the slower case
            step = len(self.documents) // count
            chosen = self.documents[asked.document % step :: step][:count]
            scope = Scope(document_ids=tuple(document.id for document in chosen))
        query = parse_query(asked.text, self.mulu.tokenizer)
        prepared = PreparedQuery(query, QueryVector(self.model, asked.vector), Recipe())
        found = await self.mulu.searcher.retrieve(prepared, scope, SearchOptions(top_k=10), [])
        return any(hit.keyword_score for hit in found.hits)

    async def _follow_recipe(self, joiner: str, asked: Question) -> bool:
        async with self.mulu.database.connection() as connection:
            found = recipe.search(connection, self.model, asked.text, asked.vector, joiner=joiner)
            return any(await found)

    async def recall_at_10(self) -> float:
        """The share of the ten nearest chunks that Mulu's vector list starts with."""
        queries = np.stack([self.question(seed).vector for seed in range(QUERIES)])
        shares = []
        async with self.mulu.database.reading() as connection:
            scope = await resolve(connection, EVERYTHING)
            nearest_ten = synthetic.nearest_ten(queries, len(self.documents))
            for query, places in zip(queries, nearest_ten, strict=True):
                true = {address(self.documents[n].doc_key, chunk) for n, chunk in places}
                found = await nearest(connection, CHUNKS, scope, self.model, query, CHUNK_DEPTH)
                best = sorted(found.cosines, key=found.cosines.get)[-10:]
                shares.append(len(true.intersection(best)) / 10)
        return fmean(shares)


async def load(folder: Path, chunks: int, stack: AsyncExitStack) -> Loaded:
    settings = isolated_settings(folder / str(chunks), embedding_model="none")
    mulu = await stack.enter_async_context(open_runtime(settings, worker=False))
    async with open_runtime(settings, worker=True) as working:
        documents = await loading.load_text(working, chunks // synthetic.CHUNKS)
    model = await loading.load_vectors(mulu, documents)
    await loading.build_indexes(mulu, model)
    return Loaded(mulu, documents, model)


async def measure(libraries: dict[int, Loaded]) -> bool:
    first, times, worded = defaultdict(list), defaultdict(list), defaultdict(list)
    for seed in range(QUERIES):
        for size, library in libraries.items():
            for turn, (name, search) in enumerate(library.systems().items()):
                # Each takes the queries in another order, so that none warms a cache for the next.
                asked = library.question((seed + 31 * turn) % QUERIES)
                for record in (first, times):
                    began = time.perf_counter()
                    used_words = await search(asked)
                    record[name, size].append(1000 * (time.perf_counter() - began))
                worded[name, size].append(used_words)
    recall = {size: await library.recall_at_10() for size, library in libraries.items()}
    print("\nThe first time that a query is asked, when its pages may be on disk:")
    met = report(libraries, first, worded, MAX_FIRST_TIME)
    print("\nThe second time, when they are in memory:")
    met &= report(libraries, times, worded, MAX_IN_MEMORY)
    small, large = min(libraries), max(libraries)
    growths = [
        np.percentile(times[name, large], share) / np.percentile(times[name, small], share)
        for name in SCOPED
        for share in (50, 95)
    ]
    print("scoped p50 and p95 grow by", *(f"{g:.2f}" for g in growths), f"(at most {MAX_GROWTH})")
    print("vector recall@10:", *(f"{r:.3f}" for r in recall.values()), f"(at least {MIN_RECALL})")
    return met and max(growths) <= MAX_GROWTH and min(recall.values()) >= MIN_RECALL


def report(libraries: dict[int, Loaded], times: dict, worded: dict, limits: dict) -> bool:
    p50, p95 = ({key: np.percentile(t, share) for key, t in times.items()} for share in (50, 95))
    large = max(libraries)
    print("| ms, p50 / p95 |", *(f"{size:,} chunks |" for size in libraries), "keywords counted |")
    for name in libraries[large].systems():
        cells = (f"{p50[name, size]:.0f} / {p95[name, size]:.0f} |" for size in libraries)
        print(f"| {name} |", *cells, f"{fmean(worded[name, large]):.0%} |")
    ratios = {size: p95[WHOLE, size] / p95[ANY_WORD, size] for size in libraries}
    for size, ratio in ratios.items():
        limit = f" (at most {limits[size]})" if size in limits else ""
        print(f"at {size:,} chunks, p95 is {ratio:.3f} of the recipe's{limit}")
    return all(ratio <= limits.get(size, ratio) for size, ratio in ratios.items())


async def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chunks", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--load-only", action="store_true")
    args = parser.parse_args()
    async with AsyncExitStack() as stack:
        libraries = {size: await load(args.folder, size, stack) for size in args.chunks}
        return 0 if args.load_only or await measure(libraries) else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
