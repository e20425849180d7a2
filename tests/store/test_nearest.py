import numpy as np
import pytest

from app.store import nearest, vector_index
from app.store.embedding_models import list_models
from app.store.nearest import search_width
from tests.support.endpoint import word_vector


def sections(word, count):
    return "\n\n".join(f"# {word} {n}\n\n{word} {word} item{n}" for n in range(count))


def build_indexes(mulu):
    async def build():
        async with mulu.runtime.database.dedicated() as connection:
            (model,) = await list_models(connection)
            await vector_index.ensure_indexes(connection, model, from_rows=0)

    mulu.call(build())
    assert len(mulu.sql("SELECT FROM pg_indexes WHERE indexname ~ 'hnsw'")) == 2


@pytest.fixture
def approximate_calls(monkeypatch):
    """Lowers the size from which HNSW is used, and records each use."""
    calls, real = [], nearest._approximate
    monkeypatch.setattr(nearest, "EXACT_ROWS", 20)
    monkeypatch.setattr(nearest, "_approximate", lambda *a: calls.append(a) or real(*a))
    return calls


def test_a_small_scope_far_from_the_query_returns_exactly_its_own_chunks(
    start, endpoint, approximate_calls
):
    mulu = start(embedding_model="m", embedding_base_url=endpoint.url, embedding_batch_size=500)
    mulu.upload("a.md", sections("apple", 2000))
    far = mulu.upload("b.md", sections("zebra", 5))["id"]
    build_indexes(mulu)
    hits = mulu.search("apple", document_ids=[far], strategy="vector")["results"]
    assert sorted(hit["chunk_id"] for hit in hits) == sorted(
        c["chunk_id"] for c in mulu.chunks(far)
    )
    assert not approximate_calls
    assert mulu.search("apple", strategy="vector")["results"][0]["filename"] == "a.md"
    assert approximate_calls


def test_3072_dimensions_are_indexed_and_searched_through_hnsw(start, endpoint, approximate_calls):
    endpoint.embeddings = lambda body: [word_vector(text, 3072) for text in body["input"]]
    mulu = start(embedding_model="large", embedding_base_url=endpoint.url)
    assert mulu.upload("a.md", sections("apple", 40))["status"] == "ready"
    build_indexes(mulu)
    top = mulu.search("item17", use_bm25=False)["results"][0]
    asked, stored = (
        np.array(word_vector(t, 3072)) for t in ("item17", "apple 17: apple apple item17")
    )
    assert top["node_title"] == "apple 17" and len(approximate_calls) == 2
    assert top["vector_score"] == pytest.approx(
        asked @ stored / np.linalg.norm(asked) / np.linalg.norm(stored), abs=0.002
    )


def test_the_graph_is_searched_more_widely_as_it_grows_up_to_pgvectors_limit():
    assert [search_width(rows) for rows in (20_000, 900_000, 50_000_000)] == [200, 600, 1000]
