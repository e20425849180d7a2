"""What editing one paragraph of a long PDF costs, beside indexing the document the first time.

    python -m benchmarks.update_cost [--pages 300]

Starts a Mulu with the local embedder and a database of its own, and times both requests until
the document is ready. The models are loaded beforehand. Wall time is compared, so run it on an
idle machine. Exits with 1 if a target is missed.
"""

import argparse
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from app.config import Settings
from tests.formats.samples.pdf import sections
from tests.support.server import Server

MAX_EMBEDDED = 0.02  # of the document's chunks
MAX_TIME = 0.1  # of the first indexing's

_WHO = ("operator", "inspector", "night shift", "site engineer", "contractor", "supervisor")
_DOES = ("checks", "replaces", "cleans", "measures", "tightens", "lubricates", "tests", "labels")
_WHAT = ("seal", "bearing", "impeller", "coupling", "gauge", "filter", "valve", "shaft", "gasket")
_WHEN = ("before a shift", "after a stoppage", "during the overhaul", "when the alarm sounds")
_EDIT = "Since the recall, a second person must countersign this step in the log."


def manual(pages: int, edited_page: int | None = None) -> bytes:
    """A chapter a page. No two paragraphs are alike, so none could share a vector."""
    chance = random.Random(0)

    def paragraph() -> str:
        return " ".join(
            f"The {chance.choice(_WHO)} {chance.choice(_DOES)} {chance.choice(_WHAT)} "
            f"{chance.randrange(10_000)} {chance.choice(_WHEN)} and signs the log."
            for _ in range(5)
        )

    def chapter(n: int) -> list[tuple[int, str, str]]:
        inspection, repair = ([paragraph() for _ in range(3)] for _ in range(2))
        if n == edited_page:
            inspection[1] = f"{_EDIT} {inspection[1]}"
        return [
            (1, f"Chapter {n} Pump P{n}", f"Pump P{n} is kept in bay {n + 100}."),
            (2, f"{n}.1 Inspection", "\n\n".join(inspection)),
            (2, f"{n}.2 Repair", "\n\n".join(repair)),
        ]

    return sections(*map(chapter, range(1, pages + 1)), header="Pump Maintenance Manual")


def index(mulu: Server, data: bytes, to: str | None = None) -> tuple[dict, float]:
    began = time.perf_counter()
    document = mulu.upload("manual.pdf", data, to=to, wait="ready")
    while document["status"] in ("queued", "indexing"):  # a request waits five minutes at most
        time.sleep(0.2)
        document = mulu.get(f"/documents/{document['id']}")
    if document["status"] != "ready":
        sys.exit(f"Indexing did not finish: {document['error']}")
    return document, time.perf_counter() - began


def vector_rows(mulu: Server) -> set[tuple[object, str]]:
    """With the transaction that wrote each, so that a vector written again counts as new."""
    return {tuple(row) for row in mulu.sql("SELECT chunk_id, xmin::text FROM chunk_embeddings")}


def measure(mulu: Server, pages: int) -> bool:
    warm_up, _ = index(mulu, manual(1))
    mulu.http.delete(f"/documents/{warm_up['id']}")
    original, edited = manual(pages), manual(pages, edited_page=(pages + 1) // 2)

    first, first_seconds = index(mulu, original)
    before = vector_rows(mulu)
    second, second_seconds = index(mulu, edited, to=first["id"])
    embedded = len({chunk_id for chunk_id, _ in vector_rows(mulu) - before})
    hit = mulu.search("must another person countersign?", strategy="vector")["results"][0]
    if "countersign" not in hit["content"]:
        sys.exit("The edited paragraph is not found by its vector.")

    share, ratio = embedded / second["total_chunks"], second_seconds / first_seconds
    print(
        f"{pages} pages, {second['total_chunks']} chunks; changed: {second['changes']['changed']}"
    )
    print(f"embedded again: {embedded} chunks, {share:.2%} (under {MAX_EMBEDDED:.0%})")
    print(
        f"first indexing {first_seconds:.1f} s, update {second_seconds:.1f} s, "
        f"ratio {ratio:.3f} (under {MAX_TIME})"
    )
    return share < MAX_EMBEDDED and ratio < MAX_TIME


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pages", type=int, default=300)
    pages = parser.parse_args().pages
    # Nothing of the user's own library or models is touched; only downloads are shared.
    shared = {"cache_dir", "conda_channel"}
    fields = Settings.model_fields.items()
    defaults = {n: f.get_default(call_default_factory=True) for n, f in fields if n not in shared}
    with TemporaryDirectory() as folder:
        mulu = Server(Settings(**defaults | {"data_dir": Path(folder)}))
        try:
            return 0 if measure(mulu, pages) else 1
        finally:
            mulu.stop()


if __name__ == "__main__":
    sys.exit(main())
