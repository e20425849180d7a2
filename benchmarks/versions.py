"""What earlier versions cost: an ordinary search, the room they take, and opening one.

    python -m benchmarks.versions [--documents 12] [--pages 40] [--earlier 10]

Starts two Mulus with the local embedder, and gives both the same made-up manuals. One then gets
versions of each, with one paragraph after another edited, and at last the first text again. Its
results are compared with its own from before, and its speed with the other's, a search at a time.
Wall time is compared, so run it on an idle machine. Exits with 1 if a target is missed.
"""

import random
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.busy_server import seconds
from benchmarks.isolated import command_line, isolated_settings
from benchmarks.update_cost import as_word, manual
from tests.support.server import Server

MAX_TIME = 1.15  # of the search with no earlier versions
MAX_ROOM = 0.1  # that a version adds beyond its file, of what its document takes beyond its own
QUERIES, ROUNDS = 100, 3

_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"


def fill(mulu: Server, documents: int, pages: int) -> list[str]:
    files = {f"manual-{n}.docx": as_word(manual(pages, seed=n)) for n in range(documents)}
    return [mulu.upload(name, data)["id"] for name, data in files.items()]


def revise(mulu: Server, ids: list[str], pages: int, times: int) -> None:
    for seed, document_id in enumerate(ids):
        for edited_page in (*range(1, times), None):
            data = as_word(manual(pages, edited_page, seed))
            mulu.upload(f"manual-{seed}.docx", data, to=document_id)


def room(mulu: Server) -> tuple[int, int]:
    """The bytes of the files' table and of all others, with their indexes and no dead rows."""
    mulu.sql("VACUUM (FULL, ANALYZE)")
    sizes = dict(mulu.sql(f"SELECT t, pg_total_relation_size(t::text) FROM ({_TABLES}) AS n (t)"))
    return sizes.pop("original_files"), sum(sizes.values())


def queries(documents: int, pages: int) -> list[str]:
    """Sentences of the manuals, and the words of the paragraph that only earlier versions have."""
    chance = random.Random(1)
    texts = [
        text for n in range(documents) for page in manual(pages, seed=n) for _, _, text in page
    ]
    sentences = [chance.choice(text.split(". ")) for text in chance.sample(texts, QUERIES - 1)]
    return [*sentences, "Who must countersign since the recall?"]


def results(mulu: Server, query: str) -> list[tuple[str, str, float]]:
    hits = mulu.search(query)["results"]
    return [(hit["chunk_id"], hit["content"], round(hit["score"], 3)) for hit in hits]


def compare_searches(plain: Server, kept: Server, asked: list[str], before: list[list]) -> bool:
    same = sum(results(kept, query) == then for query, then in zip(asked, before, strict=True))
    times = {plain: [], kept: []}
    for turn, query in enumerate(asked * ROUNDS):
        for mulu in (plain, kept)[:: 1 if turn % 2 else -1]:
            times[mulu].append(1000 * seconds(partial(mulu.search, query)))
    without, with_them = median(times[plain]), median(times[kept])
    print(
        f"search: {with_them:.1f} ms against {without:.1f} ms, ratio {with_them / without:.2f} "
        f"(at most {MAX_TIME}); the same results for {same} of {len(asked)} queries"
    )
    return with_them <= MAX_TIME * without and same == len(asked)


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--documents", type=int, default=12)
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--earlier", type=int, default=10)
    options = parser.parse_args()
    documents, pages, earlier = options.documents, options.pages, options.earlier
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(TemporaryDirectory())) for _ in range(2)]
        plain, kept = (Server(isolated_settings(folder, ocr=False)) for folder in folders)
        stack.callback(plain.stop)
        stack.callback(kept.stop)

        _, empty = room(plain)
        fill(plain, documents, pages)
        ids, asked = fill(kept, documents, pages), queries(documents, pages)
        before = [results(kept, query) for query in asked]
        revise(kept, ids, pages, earlier)
        (file_of_one, of_one), (files, of_all) = room(plain), room(kept)
        document, version = (of_one - empty) / documents, (of_all - of_one) / documents / earlier
        file = (files - file_of_one) / documents / earlier
        print(
            f"a version: its file of {file / 1000:.0f} kB, and {version / 1000:.0f} kB, which is "
            f"{version / document:.1%} of its document's {document / 1000:.0f} kB "
            f"(at most {MAX_ROOM:.0%})"
        )
        is_met = compare_searches(plain, kept, asked, before)

        def search_earlier() -> float:
            search = partial(kept.search, "countersign", version=2)
            return median(seconds(partial(search, document_ids=[each])) for each in ids)

        opening, again = search_earlier(), search_earlier()
        print(f"the first search of version 2: {opening:.2f} s; the next: {1000 * again:.0f} ms")
        print("with those versions open:")
        is_met &= compare_searches(plain, kept, asked, before)
        return 0 if is_met and version <= MAX_ROOM * document else 1


if __name__ == "__main__":
    sys.exit(main())
