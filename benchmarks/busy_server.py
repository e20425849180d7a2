"""How soon a long PDF is searchable, and what indexing it does to searches and to memory.

    python -m benchmarks.busy_server [PDF]

Starts `mulu serve` with a database of its own and the local embedder, without OCR. With no PDF, a
made-up manual of 300 pages is used. Wall time is compared, so run it on an idle machine. Exits with
1 if a target is missed.
"""

import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from app.formats import registry
from app.formats.source import ReadOptions, Source
from benchmarks import made_up_files as files
from benchmarks.isolated import command_line
from benchmarks.soak import fill, resident_mb, serving
from benchmarks.update_cost import as_pdf, manual
from tests.support.server import Api

MAX_OF_PARSE, MAX_OF_IDLE, MAX_MEGABYTES = 2, 3, 1000
ROUNDS = 5
IDLE_SEARCHES = 300
PAUSE = 0.05  # seconds between searches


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


def search_while_indexing(mulu: Api, pid: int, ids: list[str], data: bytes) -> bool:
    chance = random.Random(0)

    def search() -> float:
        time.sleep(PAUSE)
        return 1000 * seconds(lambda: mulu.search(files.question(chance), document_ids=ids))

    idle = [search() for _ in range(IDLE_SEARCHES)]
    document, busy, memory = mulu.upload("long.pdf", data, wait="none"), [], []
    while mulu.get(f"/documents/{document['id']}")["status"] in ("queued", "indexing"):
        busy += [search() for _ in range(10)]
        memory.append(resident_mb(pid))
    calm, loaded = (quantiles(times, n=20)[-1] for times in (idle, busy))
    print(f"search p95: {calm:.0f} ms idle, {loaded:.0f} ms over {len(busy)} while indexing")
    print(f"ratio {loaded / calm:.2f} (at most {MAX_OF_IDLE})")
    print(f"the server's most resident memory: {max(memory):.0f} MB (under {MAX_MEGABYTES})")
    return loaded <= MAX_OF_IDLE * calm and max(memory) < MAX_MEGABYTES


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("pdf", type=Path, nargs="?")
    path = parser.parse_args().pdf
    data = path.read_bytes() if path else as_pdf(manual(300))
    with TemporaryDirectory() as folder, serving(Path(folder), ocr="false") as (url, pid):
        ids, mulu = fill(url, 10), Api(url)
        met = [time_to_searchable(mulu, data), search_while_indexing(mulu, pid, ids, data)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
