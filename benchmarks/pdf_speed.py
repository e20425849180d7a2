"""Time the PDF reader beside pageindex's LLM-free mode, and check how it scales.

    python -m venv /tmp/peer && /tmp/peer/bin/pip install pageindex
    python -m benchmarks.pdf_speed FOLDER --peer-python /tmp/peer/bin/python

The readers take turns, each in a fresh process, and are charged the CPU time of their own and of
their children, after a short file has loaded their imports. Each file's best round counts.
OCR is off, since the peer has none. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import pypdfium2 as pdfium

from tests.formats.samples.pdf import manual

MIN_SPEEDUP, MIN_FILE_SPEEDUP = 10, 5
MAX_GROWTH = 12  # for ten times the pages
MAX_MEGABYTES = 1024  # for 1,000 pages

MULU = """
from app.errors import UnreadableFile
from app.formats.registry import read
from app.formats.source import ReadOptions, Source

def parse(path):
    try:
        read(Source(path, open(path, "rb").read(), ReadOptions(ocr=False)))
    except UnreadableFile:
        return False
    return True
"""
PEER = """
from pageindex.flash import page_index_flash

def parse(path):
    return page_index_flash(path, summary=False, optimize=False)["toc_source"] != "unreadable"
"""
TIMER = """
import json, os, resource, sys

if __name__ == "__main__":
    seconds = {}
    parse(sys.argv[1])
    for path in sys.argv[2:]:
        before = sum(os.times()[:4])
        if parse(path):
            seconds[path] = sum(os.times()[:4]) - before
    unit = 2**20 if sys.platform == "darwin" else 2**10
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit]))
"""


@dataclass(frozen=True)
class Cost:
    seconds: dict[str, float]  # of each file that was read
    megabytes: float


def measure(python: str, reader: str, paths: list[Path]) -> Cost:
    # The peer's LiteLLM would otherwise fetch a price list when it is imported.
    environment = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    with TemporaryDirectory() as folder:
        (warm_up := Path(folder, "short.pdf")).write_bytes(manual(3, chinese=True))
        command = [python, "-c", reader + TIMER, *map(str, (warm_up, *paths))]
        done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return Cost(*json.loads(done.stdout.splitlines()[-1]))


def best(costs: list[Cost]) -> Cost:
    seconds = {path: min(cost.seconds[path] for cost in costs) for path in costs[0].seconds}
    return Cost(seconds, max(cost.megabytes for cost in costs))


def compare(paths: list[Path], peer_python: str, rounds: int) -> bool:
    sides = ((sys.executable, MULU), (peer_python, PEER))
    costs = [[measure(*side, paths) for side in sides] for _ in range(rounds)]
    ours, theirs = (best(list(own)) for own in zip(*costs, strict=True))
    both = [path for path in ours.seconds if path in theirs.seconds]
    pages = {path: len(pdfium.PdfDocument(path)) for path in both}
    print(f"{'file':40} {'pages':>6} {'Mulu s':>8} {'pageindex s':>12}")
    for path in both:
        name = Path(path).name[:40]
        print(f"{name:40} {pages[path]:6} {ours.seconds[path]:8.2f} {theirs.seconds[path]:12.2f}")
    total = sum(pages.values())
    own, peer = (sum(cost.seconds[path] for path in both) for cost in (ours, theirs))
    print(f"pages a CPU-second: Mulu {total / own:.1f}, pageindex {total / peer:.1f}")
    print(f"speed-up {peer / own:.1f} (at least {MIN_SPEEDUP})")
    ratios = sorted(theirs.seconds[path] / ours.seconds[path] for path in both)
    print(f"by file (at least {MIN_FILE_SPEEDUP}):", *(f"{ratio:.1f}" for ratio in ratios))
    return peer / own >= MIN_SPEEDUP and ratios[0] >= MIN_FILE_SPEEDUP


def repeat_pages(path: Path, count: int, target: Path) -> None:
    """A file of ``count`` pages, made of the pages of ``path`` over and over."""
    source, document = pdfium.PdfDocument(path), pdfium.PdfDocument.new()
    while len(document) < count:
        document.import_pages(source, list(range(min(len(source), count - len(document)))))
    document.save(target)


def scales(name: str, small: Path, large: Path) -> bool:
    """The files have 100 and 1,000 pages. Ten short runs meet as much noise as one long."""
    base = fmean(measure(sys.executable, MULU, [small]).seconds[str(small)] for _ in range(10))
    cost = measure(sys.executable, MULU, [large])
    growth = cost.seconds[str(large)] / base
    print(
        f"{name}: 100 pages {base:.2f} s, 1,000 pages {cost.seconds[str(large)]:.2f} s, "
        f"{growth:.1f} times (at most {MAX_GROWTH}), "
        f"{cost.megabytes:.0f} MB (at most {MAX_MEGABYTES})"
    )
    return growth <= MAX_GROWTH and cost.megabytes <= MAX_MEGABYTES


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a folder of PDFs")
    parser.add_argument(
        "--peer-python", help="a Python that has pageindex; without it, no comparison"
    )
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.pdf"))
    if not paths:
        parser.error(f"{arguments.folder} holds no PDF")
    peer = arguments.peer_python
    met = [compare(paths, peer, arguments.rounds)] if peer else []
    longest = max(paths, key=lambda path: len(pdfium.PdfDocument(path)))
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "100.pdf"), Path(folder, "1000.pdf")
        small.write_bytes(manual(100))
        large.write_bytes(manual(1000))
        met.append(scales("generated manual", small, large))
        repeat_pages(longest, 100, small)
        repeat_pages(small, 1000, large)
        met.append(scales(f"{longest.name}, repeated", small, large))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
