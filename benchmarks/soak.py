"""Many searchers at once, for minutes: no search may fail, and the server's memory must stay flat.

    python -m benchmarks.soak [--searchers 64] [--seconds 300] [--embedding-model none]

Starts `mulu serve` with a database of its own and the local embedder. Hardly a question is asked
twice, so a cache with no bound shows as growth. Exits with 1 on an error or on growth.
"""

import random
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks import made_up_files as files
from benchmarks.isolated import command_line
from tests.support.broker import free_ports
from tests.support.processes import Process
from tests.support.server import Api, eventually

MAX_GROWTH_MB = 20  # from the run's second fifth, when all is warm, to its last
SAMPLES = 50
OPTIONS = (
    {},
    {},
    {"strategy": "bm25"},
    {"top_k": 20, "include_summaries": True},
    {"expand": "neighbours"},
)


@contextmanager
def serving(folder: Path, **settings: str) -> Iterator[tuple[str, int]]:
    """The address and the process id of a `mulu serve`."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped
    (port,) = free_ports(1)
    server = Process(folder, "serve", "--port", port, **settings)
    try:
        eventually(lambda: not server.running or " is ready" in server.output, 600)
        if not server.running:
            sys.exit(f"Mulu did not start: {server.output[-2000:]}")
        yield f"http://127.0.0.1:{port}", server.pid
    finally:
        server.stop()


def fill(url: str, documents: int) -> list[str]:
    mulu = Api(url)
    manuals = ((f"{n}.md", files.markdown(files.chapters(n, 12))) for n in range(documents))
    added = [mulu.upload(name, data) for name, data in manuals]
    if unfinished := [document for document in added if document["status"] != "ready"]:
        sys.exit(f"Indexing did not finish: {unfinished[0]['error']}")
    print(f"{documents} documents, {sum(d['total_chunks'] for d in added)} chunks", flush=True)
    return [document["id"] for document in added]


def fault_of(mulu: Api, request: dict) -> str | None:
    """A search that fell back or found nothing has failed too."""
    try:
        reply = mulu.http.post("/search", json=request, timeout=60)
    except httpx.TransportError as error:
        return type(error).__name__
    if not reply.is_success:
        return f"status {reply.status_code}"
    found = reply.json()
    if found["notices"]:
        return found["notices"][0]["code"]
    return None if found["results"] else "no results"


def keep_searching(
    url: str, ids: list[str], seed: int, done: threading.Event
) -> list[tuple[float, str | None]]:
    """Each search's seconds, and its fault."""
    mulu, chance, searches = Api(url), random.Random(seed), []
    while not done.is_set():
        request = {"query": files.question(chance), **chance.choice(OPTIONS)}
        if chance.random() < 0.3:  # any three neighbours hold both languages
            first = chance.randrange(max(1, len(ids) - 2))
            request["document_ids"] = ids[first : first + 3]
        began = time.perf_counter()
        fault = fault_of(mulu, request)
        searches.append((time.perf_counter() - began, fault))
    return searches


def resident_mb(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def soak(url: str, pid: int, ids: list[str], searchers: int, seconds: float) -> bool:
    done, memory, began = threading.Event(), [], time.monotonic()
    with ThreadPoolExecutor(searchers) as pool:
        running = [pool.submit(keep_searching, url, ids, n, done) for n in range(searchers)]
        try:
            for n in range(1, SAMPLES + 1):
                time.sleep(max(0, began + seconds * n / SAMPLES - time.monotonic()))
                memory.append(resident_mb(pid))
        finally:
            done.set()
    searches = [search for searcher in running for search in searcher.result()]
    rate = len(searches) / (time.monotonic() - began)
    errors = Counter(fault for _, fault in searches if fault)
    cuts = statistics.quantiles([took * 1000 for took, _ in searches], n=100)
    step = SAMPLES // 5
    fifths = [statistics.median(memory[n : n + step]) for n in range(0, SAMPLES, step)]
    growth = fifths[-1] - fifths[1]
    print(f"{searchers} searchers for {seconds:g} s: {len(searches)} searches, {rate:.0f} a second")
    print(f"latency p50 {cuts[49]:.0f} ms, p95 {cuts[94]:.0f} ms, p99 {cuts[98]:.0f} ms")
    print(f"errors: {dict(errors) or 0}")
    print(f"resident MB, by fifth of the run: {', '.join(f'{mb:.0f}' for mb in fifths)}")
    print(f"growth after the second fifth: {growth:+.1f} MB (under {MAX_GROWTH_MB})")
    return not errors and growth < MAX_GROWTH_MB


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--searchers", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--documents", type=int, default=30)
    parser.add_argument("--embedding-model", default="", help="default: Mulu's own")
    options = parser.parse_args()
    with (
        TemporaryDirectory() as folder,
        serving(Path(folder), embedding_model=options.embedding_model) as (url, pid),
    ):
        ids = fill(url, options.documents)
        return 0 if soak(url, pid, ids, options.searchers, options.seconds) else 1


if __name__ == "__main__":
    sys.exit(main())
