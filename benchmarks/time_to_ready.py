"""How long a long PDF takes to be `ready`, here and in another checkout, such as a release's.

    git worktree add ../released 90fcfcc
    python -m benchmarks.time_to_ready ../released [--pages 300] [--pdf FILE] [--rounds 3]

Starts a `mulu serve` from each, with a database of its own, its own default embedder and no OCR.
The models are loaded beforehand, and the two take turns. Wall time is compared, so run it on an
idle machine; the servers' CPU time is given too. Exits with 1 if the target is missed.
"""

import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.isolated import command_line
from benchmarks.soak import serving
from benchmarks.update_cost import as_pdf, manual
from tests.support.processes import ROOT
from tests.support.server import Api

MAX_RATIO = 0.55


@dataclass
class Contender:
    mulu: Api
    pid: int
    seconds: list[float] = field(default_factory=list)


def cpu_seconds(pid: int) -> float:
    """The process's CPU time so far, without its readers' or its database's."""
    clock = subprocess.check_output(["ps", "-o", "time=", "-p", str(pid)], text=True)
    return sum(float(part) * 60**n for n, part in enumerate(reversed(clock.split(":"))))


def index(mulu: Api, data: bytes) -> float:
    """Return the seconds until the PDF is ready. It is then deleted, so that nothing is reused."""
    began = time.perf_counter()
    document = mulu.upload("long.pdf", data, wait="ready")
    while document["status"] in ("queued", "indexing"):  # a request waits five minutes at most
        time.sleep(0.2)
        document = mulu.get(f"/documents/{document['id']}")
    seconds = time.perf_counter() - began
    if document["status"] != "ready":
        sys.exit(f"Indexing did not finish: {document['error']}")
    mulu.http.delete(f"/documents/{document['id']}").raise_for_status()
    return seconds


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("checkout", type=Path, help="the folder of the code to compare with")
    parser.add_argument("--pages", type=int, default=300, help="of the made-up manual")
    parser.add_argument("--pdf", type=Path, help="a file to use instead")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if not (options.checkout / "app" / "cli").is_dir():  # else the installed Mulu would run
        parser.error(f"{options.checkout} is not a checkout of Mulu")
    data = options.pdf.read_bytes() if options.pdf else as_pdf(manual(options.pages))
    with ExitStack() as stack:
        contenders = []
        for source in (options.checkout.resolve(), ROOT):
            folder = Path(stack.enter_context(TemporaryDirectory()))
            url, pid = stack.enter_context(serving(folder, source=source, ocr="false"))
            contenders.append(Contender(Api(url), pid))
            index(contenders[-1].mulu, as_pdf(manual(1)))
        cpu_before = [cpu_seconds(contender.pid) for contender in contenders]
        for _ in range(options.rounds):
            for contender in contenders:
                contender.seconds.append(index(contender.mulu, data))
        for name, contender, before in zip(("there", "here"), contenders, cpu_before, strict=True):
            model = contender.mulu.get("/info")["embedding_model"]
            rounds = ", ".join(f"{seconds:.1f}" for seconds in contender.seconds)
            cpu = (cpu_seconds(contender.pid) - before) / options.rounds
            print(f"{name}: ready in {rounds} s, with {cpu:.0f} s of CPU a round, by {model}")
    there, here = (median(contender.seconds) for contender in contenders)
    print(f"ratio {here / there:.2f} (at most {MAX_RATIO})")
    return 0 if here <= MAX_RATIO * there else 1


if __name__ == "__main__":
    sys.exit(main())
