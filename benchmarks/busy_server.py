"""How soon a long PDF is searchable, and what indexing it does to searches and to memory.

    python -m benchmarks.busy_server [PDF] [--pages 300]

Starts `mulu serve` with a database of its own and the local embedder, without OCR. With no PDF, a
made-up manual is used. It is indexed twice beside searches: plain ones, and then reranked ones.
Wall time is compared, so run it on an idle machine. Exits with 1 if a target is missed.
"""

import random
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from app.formats import registry
from app.formats.source import ReadOptions, Source
from benchmarks import made_up_files as files
from benchmarks.isolated import command_line
from benchmarks.soak import fill, resident_mb, serving
from benchmarks.update_cost import as_pdf, manual
from tests.support.server import Api, codes

MAX_OF_PARSE, MAX_OF_IDLE = 2, 3
MAX_MEGABYTES, MAX_MEGABYTES_WITH_RERANKER = 650, 900
ROUNDS = 5
IDLE_SEARCHES = 300
PAUSE = 0.05  # seconds between searches
RERANK_PAUSE = 2  # reranking takes every core, and indexing gives way to it
SAMPLE_PAUSE = 0.25


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def time_to_searchable(mulu: Api, data: bytes) -> bool:
    parses, uploads = [], []
    for _ in range(ROUNDS):
        source = Source("long.pdf", data, ReadOptions(ocr=False))
        parses.append(seconds(lambda source=source: registry.read(source)))
        began = time.perf_counter()
        document = mulu.upload("long.pdf", data, wait="searchable")
        uploads.append(time.perf_counter() - began)
        if not document["searchable"]:
            sys.exit("The PDF was not searchable within the time that an upload waits.")
        mulu.http.delete(f"/documents/{document['id']}")
        time.sleep(5)  # for the batch that was being embedded
    ratio = median(uploads) / median(parses)
    print(f"{document['total_pages']} pages, {document['total_chunks']} chunks")
    print(f"parsed in {median(parses):.2f} s, searchable in {median(uploads):.2f} s")
    print(f"ratio {ratio:.2f} (at most {MAX_OF_PARSE})")
    return ratio <= MAX_OF_PARSE


@contextmanager
def sampled_memory(pid: int) -> Iterator[list[float]]:
    """The process's resident megabytes, sampled while the block runs."""
    samples, done = [resident_mb(pid)], threading.Event()

    def sample() -> None:
        while not done.wait(SAMPLE_PAUSE):
            samples.append(resident_mb(pid))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def while_indexing(mulu: Api, data: bytes, search: Callable[[], float]) -> list[float]:
    """Search until the PDF is indexed, and return each search's milliseconds."""
    document = mulu.upload("long.pdf", data, wait="none")
    route, times = f"/documents/{document['id']}", []
    while not times or mulu.get(route)["status"] in ("queued", "indexing"):
        times += [search() for _ in range(10)]
    mulu.http.delete(route)
    return times


def search_while_indexing(mulu: Api, pid: int, ids: list[str], data: bytes) -> bool:
    chance = random.Random(0)

    def search() -> float:
        time.sleep(PAUSE)
        return 1000 * seconds(lambda: mulu.search(files.question(chance), document_ids=ids))

    idle = [search() for _ in range(IDLE_SEARCHES)]
    with sampled_memory(pid) as memory:
        busy = while_indexing(mulu, data, search)
    calm, loaded = (quantiles(times, n=20)[-1] for times in (idle, busy))
    print(f"search p95: {calm:.0f} ms idle, {loaded:.0f} ms over {len(busy)} while indexing")
    print(f"ratio {loaded / calm:.2f} (at most {MAX_OF_IDLE})")
    print(f"the server's most resident memory: {max(memory):.0f} MB (at most {MAX_MEGABYTES})")
    return loaded <= MAX_OF_IDLE * calm and max(memory) <= MAX_MEGABYTES


def rerank_while_indexing(mulu: Api, pid: int, ids: list[str], data: bytes) -> bool:
    chance = random.Random(1)

    def search() -> float:
        time.sleep(RERANK_PAUSE)
        began = time.perf_counter()
        found = mulu.search(files.question(chance), document_ids=ids, rerank=True)
        if "rerank_unavailable" in codes(found):
            sys.exit(f"A search was not reranked: {found['notices']}")
        return 1000 * (time.perf_counter() - began)

    with sampled_memory(pid) as memory:  # loading the reranker counts
        busy = while_indexing(mulu, data, search)
    print(f"reranked search: median {median(busy):.0f} ms over {len(busy)} while indexing")
    print(f"with the reranker too: {max(memory):.0f} MB (at most {MAX_MEGABYTES_WITH_RERANKER})")
    return max(memory) <= MAX_MEGABYTES_WITH_RERANKER


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("pdf", type=Path, nargs="?")
    parser.add_argument("--pages", type=int, default=300, help="of the made-up manual")
    options = parser.parse_args()
    data = options.pdf.read_bytes() if options.pdf else as_pdf(manual(options.pages))
    with TemporaryDirectory() as folder, serving(Path(folder), ocr="false") as (url, pid):
        ids, mulu = fill(url, 10), Api(url)
        met = [
            time_to_searchable(mulu, data),
            search_while_indexing(mulu, pid, ids, data),
            rerank_while_indexing(mulu, pid, ids, data),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
