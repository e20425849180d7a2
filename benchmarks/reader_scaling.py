"""Check that ten times the rows cost a reader at most twelve times the CPU time.

python -m benchmarks.reader_scaling --rows 5000
"""

import argparse
import sys
import time
from collections.abc import Callable

from app.document.serialiser import lay_out
from app.formats import registry
from app.formats.source import ReadOptions, Source
from tests.formats.samples import sheets

MAX_RATIO = 12
Rows = list[list[object]]


def _rows(count: int) -> Rows:
    body = ([f"P{n:06}", f"第{n}号水泵", n % 97, n * 1.25, "in stock"] for n in range(count))
    return [["code", "name", "count", "price", "state"], *body]


def _joined(rows: Rows, line: str, between: str) -> str:
    return "".join(line.format(between.join(map(str, row))) for row in rows)


def _sections(rows: Rows, title: str, line: str) -> bytes:
    """A heading for every twenty rows, which become sentences."""
    starts = enumerate(range(0, len(rows), 20), start=1)
    return "".join(
        title.format(n) + _joined(rows[i : i + 20], line, " ") for n, i in starts
    ).encode()


BUILDERS: dict[str, Callable[[Rows], bytes]] = {
    "table.xlsx": lambda rows: sheets.xlsx({"Stock": rows}),
    "table.xls": lambda rows: sheets.xls({"Stock": rows}),
    "table.ods": lambda rows: sheets.ods({"Stock": rows}),
    "table.csv": lambda rows: _joined(rows, "{}\n", ",").encode(),
    "spaced.csv": lambda rows: _joined(rows, "{}\n\n", ",").encode(),
    "table.html": lambda rows: f"<table>{_joined(rows, '<tr><td>{}', '<td>')}</table>".encode(),
    "prose.html": lambda rows: _sections(rows, "<h2>Part {}</h2>", "<p>{}.</p>"),
    "prose.md": lambda rows: _sections(rows, "## Part {}\n\n", "{}.\n\n"),
    "prose.txt": lambda rows: _sections(rows, "第{}章 水泵\n", "{}。\n"),
}


def cpu_seconds(name: str, data: bytes, last_code: str, times: int) -> float:
    """The mean of ``times`` readings."""
    source = Source(name, data, ReadOptions(max_rows=0))
    start = time.process_time()
    for _ in range(times):
        if last_code not in lay_out(registry.read(source).blocks).text:
            raise SystemExit(f"{name} lost its last row")
    return (time.process_time() - start) / times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5000, help="in the smaller file")
    parser.add_argument("--rounds", type=int, default=3, help="the quickest one counts")
    args = parser.parse_args()
    worst = 0.0
    for name, build in BUILDERS.items():
        small, large = ((build(_rows(n)), f"P{n - 1:06}") for n in (args.rows, 10 * args.rows))
        # The small file is read ten times, so that both meet as much of the machine's noise.
        rounds = [
            (cpu_seconds(name, *small, 10), cpu_seconds(name, *large, 1))
            for _ in range(args.rounds)
        ]
        short, long = map(min, zip(*rounds, strict=True))
        worst = max(worst, long / short)
        print(f"{name:12} {short:6.3f} s {long:6.3f} s  x{long / short:.1f}", flush=True)
    return 1 if worst > MAX_RATIO else 0


if __name__ == "__main__":
    sys.exit(main())
