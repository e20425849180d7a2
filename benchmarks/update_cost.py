"""What editing one paragraph of a long manual costs, beside indexing it the first time.

    python -m benchmarks.update_cost [--pages 300] [--formats md docx pdf]

Starts a Mulu with the local embedder and a database of its own, and times both requests until
the document is ready. The models are loaded beforehand. Wall time is compared, so run it on an
idle machine. Exits with 1 if a target is missed.
"""

import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.isolated import command_line, isolated_settings
from tests.formats.samples import pdf, word
from tests.support.server import Server

MAX_EMBEDDED = 0.02  # of the document's chunks
MAX_TIME = 0.1  # of the first indexing's

_WHO = ("operator", "inspector", "night shift", "site engineer", "contractor", "supervisor")
_DOES = ("checks", "replaces", "cleans", "measures", "tightens", "lubricates", "tests", "labels")
_WHAT = ("seal", "bearing", "impeller", "coupling", "gauge", "filter", "valve", "shaft", "gasket")
_WHEN = ("before a shift", "after a stoppage", "during the overhaul", "when the alarm sounds")
_EDIT = "Since the recall, a second person must countersign this step in the log."

Page = list[tuple[int, str, str]]  # each section's level, title and text


def manual(pages: int, edited_page: int | None = None, seed: int = 0) -> list[Page]:
    """A chapter a page. No two paragraphs are alike, so none could share a vector."""
    chance = random.Random(seed)

    def paragraph() -> str:
        return " ".join(
            f"The {chance.choice(_WHO)} {chance.choice(_DOES)} {chance.choice(_WHAT)} "
            f"{chance.randrange(10_000)} {chance.choice(_WHEN)} and signs the log."
            for _ in range(5)
        )

    def chapter(n: int) -> Page:
        inspection, repair = ([paragraph() for _ in range(3)] for _ in range(2))
        if n == edited_page:
            inspection[1] = f"{_EDIT} {inspection[1]}"
        return [
            (1, f"Chapter {n} Pump P{n}", f"Pump P{n} is kept in bay {n + 100}."),
            (2, f"{n}.1 Inspection", "\n\n".join(inspection)),
            (2, f"{n}.2 Repair", "\n\n".join(repair)),
        ]

    return [chapter(n) for n in range(1, pages + 1)]


def as_markdown(pages: list[Page]) -> bytes:
    parts = (
        f"{'#' * level} {title}\n\n{text}\n\n" for page in pages for level, title, text in page
    )
    return "".join(parts).encode()


def as_word(pages: list[Page]) -> bytes:
    parts = (
        word.heading(title, level) + word.ps(*text.split("\n\n"))
        for page in pages
        for level, title, text in page
    )
    return word.docx("".join(parts), pages=len(pages))


def as_pdf(pages: list[Page]) -> bytes:
    return pdf.sections(*pages, header="Pump Maintenance Manual")


WRITERS = {"md": as_markdown, "docx": as_word, "pdf": as_pdf}


def index(
    mulu: Server, suffix: str, pages: list[Page], to: str | None = None
) -> tuple[dict, float]:
    data = WRITERS[suffix](pages)
    began = time.perf_counter()
    document = mulu.upload(f"manual.{suffix}", data, to=to, wait="ready")
    while document["status"] in ("queued", "indexing"):  # a request waits five minutes at most
        time.sleep(0.2)
        document = mulu.get(f"/documents/{document['id']}")
    if document["status"] != "ready":
        sys.exit(f"Indexing did not finish: {document['error']}")
    return document, time.perf_counter() - began


def vector_rows(mulu: Server) -> set[tuple[object, str]]:
    """With the transaction that wrote each, so that a vector written again counts as new."""
    return {tuple(row) for row in mulu.sql("SELECT chunk_id, xmin::text FROM chunk_embeddings")}


def measure(mulu: Server, suffix: str, pages: int) -> bool:
    warm_up, _ = index(mulu, suffix, manual(1))
    mulu.http.delete(f"/documents/{warm_up['id']}")

    first, first_seconds = index(mulu, suffix, manual(pages))
    before = vector_rows(mulu)
    edited = manual(pages, edited_page=(pages + 1) // 2)
    second, second_seconds = index(mulu, suffix, edited, to=first["id"])
    written = {str(chunk_id) for chunk_id, _ in vector_rows(mulu) - before}
    hit = mulu.search("countersign", strategy="bm25")["results"][0]
    if hit["chunk_id"] not in written:
        sys.exit("The edited paragraph got no new vector.")
    embedded = len(written)
    mulu.http.delete(f"/documents/{first['id']}")

    share, ratio = embedded / second["total_chunks"], second_seconds / first_seconds
    print(
        f"{suffix}: {pages} pages, {second['total_chunks']} chunks; "
        f"changed: {second['changes']['changed']}\n"
        f"  embedded again: {embedded} chunks, {share:.2%} (under {MAX_EMBEDDED:.0%})\n"
        f"  first indexing {first_seconds:.1f} s, update {second_seconds:.1f} s, "
        f"ratio {ratio:.3f} (under {MAX_TIME})",
        flush=True,
    )
    return share < MAX_EMBEDDED and ratio < MAX_TIME


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        mulu = Server(isolated_settings(Path(folder)))
        try:
            met = [measure(mulu, suffix, options.pages) for suffix in options.formats]
            return 0 if all(met) else 1
        finally:
            mulu.stop()


if __name__ == "__main__":
    sys.exit(main())
