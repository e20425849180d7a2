"""Index a question set, and put its questions to each strategy."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from app.document.chunker import ChunkSettings
from app.errors import InvalidInput, ModelFailed, MuluError
from app.evaluation.dataset import Dataset, Question
from app.evaluation.flat import FlatIndex
from app.evaluation.metrics import score_question
from app.evaluation.targets import IndexedDocument, Stretch, Target, locate
from app.indexing.library import Library, Placement, Wait
from app.indexing.upload import SettingsChange, Upload
from app.inference.metering import Meter
from app.inference.models import Models
from app.search.exact import NOT_FOUND
from app.search.options import TREE_SEARCH_CALLS, SearchOptions, Strategy
from app.search.searcher import Searcher
from app.store.blocks import get_canonical
from app.store.database import Database
from app.store.documents import Document, Status
from app.store.embedding_models import list_models, unembedded_documents
from app.store.scope import Scope
from app.store.trees import list_nodes

FLAT, RERANK = "flat", "rerank"
STRATEGIES = (FLAT, "bm25", "vector", "hybrid", RERANK, "best_first", "mcts", "llm")
RESULTS = 20  # enough to fill the character budget

Step = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one strategy did on one question."""

    question: Question
    scores: Mapping[str, float]
    seconds: float
    llm_calls: int
    fallbacks: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Corpus:
    dataset: Dataset
    ids: Mapping[str, UUID]
    documents: Mapping[str, IndexedDocument]
    targets: Sequence[Sequence[Target]]  # for each question
    chunks: ChunkSettings
    unfinished: Mapping[str, str]  # why a document lacks what the chat model adds, by its name

    def scope(self, question: Question) -> Scope:
        return Scope(document_ids=tuple(self.ids[name] for name in self.dataset.scope(question)))


@dataclass(frozen=True, slots=True)
class Answered:
    results: Sequence[Stretch]
    llm_calls: int = 0
    fallbacks: tuple[str, ...] = ()


Retriever = Callable[[Question], Awaitable[Answered]]


async def index_corpus(
    library: Library, database: Database, dataset: Dataset, chunks: ChunkSettings, step: Step
) -> Corpus:
    ids = {}
    for name, path in dataset.documents.items():
        upload = await asyncio.to_thread(Upload.check, path.name, path.read_bytes())
        placement = Placement(f"eval-{dataset.name}"[:100].strip(), source_path=name)
        ids[name], _ = await library.add(upload, placement, SettingsChange(chunks, max_rows=0))
    documents, unfinished = {}, {}
    for done, (name, document_id) in enumerate(ids.items()):
        step("Indexing", done, len(ids))
        document, _ = await library.wait(document_id, Wait.READY)
        while document.status in (Status.QUEUED, Status.INDEXING):
            document, _ = await library.wait(document_id, Wait.READY)
        if await _lacks_only_chat(database, document):
            unfinished[name] = document.error or ""
        elif document.status is not Status.READY:  # figures from half an index would mislead
            raise MuluError(
                f"{name} could not be indexed: {document.error}", code=document.error_code
            )
        async with database.reading() as connection:
            canonical = await get_canonical(connection, document.require_live())
            documents[name] = IndexedDocument(
                name, canonical, await list_nodes(connection, document.doc_key)
            )
    targets = [
        [locate(evidence, documents, dataset.scope(question)) for evidence in question.wanted]
        for question in dataset.questions
    ]
    return Corpus(dataset, ids, documents, targets, chunks, unfinished)


async def _lacks_only_chat(database: Database, document: Document) -> bool:
    """Tell whether a model failed on a document that has its text and its vectors."""
    if document.status is not Status.PARTIAL or document.error_status != ModelFailed.status:
        return False
    async with database.reading() as connection:
        for model in await list_models(connection):
            if document.id in await unembedded_documents(connection, model.id):
                return False
    return True


def choose_strategies(asked: Sequence[str], *, vectors: bool, chat: bool) -> list[str]:
    """Return those asked for or, by default, all that the configured models allow."""
    impossible = {
        **dict.fromkeys(() if vectors else (FLAT, "vector"), "an embedding model"),
        **dict.fromkeys(() if chat else ("llm",), "a chat model (MULU_LLM_MODEL)"),
    }
    for name in asked:
        if name not in STRATEGIES:
            raise InvalidInput(
                f"There is no strategy {name!r}. Choose from {', '.join(STRATEGIES)}."
            )
        if name in impossible:
            raise InvalidInput(f"The strategy {name} needs {impossible[name]}.")
    return list(dict.fromkeys(asked)) or [name for name in STRATEGIES if name not in impossible]


async def retriever_for(
    name: str, corpus: Corpus, searcher: Searcher, models: Models, k: int
) -> Retriever:
    count = max(k, RESULTS)
    if name == FLAT:
        assert models.wanted is not None
        embedder = await models.embedder(models.wanted)
        flat = await FlatIndex.build(embedder, corpus.documents.values(), corpus.chunks.size)

        async def search_flat(question: Question) -> Answered:
            return Answered(
                await flat.search(question.question, corpus.dataset.scope(question), count)
            )

        return search_flat
    options = SearchOptions(top_k=count)
    options = (
        replace(options, rerank=True)
        if name == RERANK
        else replace(options, strategy=Strategy(name))
    )
    names = {document_id: name for name, document_id in corpus.ids.items()}

    async def search(question: Question) -> Answered:
        meter = Meter(limit=TREE_SEARCH_CALLS)
        found = await searcher.search(question.question, corpus.scope(question), options, meter)
        chunks = (hit.chunk for hit in found.hits)
        results = [Stretch(names[c.document_id], c.char_start, c.char_end) for c in chunks]
        fallbacks = tuple(n.code for n in found.notices if n.code not in NOT_FOUND)
        return Answered(results, meter.started, fallbacks)

    return search


async def run_questions(
    corpus: Corpus, retrieve: Retriever, *, k: int, budget: int, step: Callable[[int], None]
) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for question, targets in zip(corpus.dataset.questions, corpus.targets, strict=True):
        if not targets:
            continue
        step(len(outcomes))
        began = time.perf_counter()
        answered = await retrieve(question)
        seconds = time.perf_counter() - began
        scores = score_question(targets, answered.results, k=k, budget=budget)
        outcomes.append(Outcome(question, scores, seconds, answered.llm_calls, answered.fallbacks))
    return outcomes
