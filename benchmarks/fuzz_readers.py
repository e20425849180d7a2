"""Damage each format's sample at random, and fail if a reader hangs, crashes or raises anything
but an explained error.

    python -m benchmarks.fuzz_readers --seconds 300 --seed 1
"""

import argparse
import multiprocessing
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from app.document.serialiser import lay_out
from app.document.spans import clean
from app.errors import MuluError
from app.formats import registry
from app.formats.legacy import find_libreoffice
from app.formats.source import ReadOptions, Source
from tests.formats.samples import documents
from tests.formats.samples.containers import unzipped, zipped

_NUMBERS = (b"0", b"-1", b"", b"1.5", b"65536", b"1048576", b"2147483647", b"9" * 30, b"1e999")
_WORDS = (
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\xff\xff",
    b"\0\0\0\0",
    b"\0",
    b"\xed\xa0\x80",
)
_TAG = re.compile(rb"<[^<>]*>")


@dataclass(frozen=True)
class Outcome:
    kind: str  # "read", "refused" or "failed"
    detail: str = ""


def mutate(data: bytes, chance: random.Random) -> bytes:
    """Most of a zip's mutations are made inside a part, where the checksum cannot catch them."""
    if not data.startswith(b"PK") or chance.random() < 0.15:
        return _mutate_bytes(data, chance)
    parts = unzipped(data)
    name = chance.choice(sorted(parts))
    if chance.random() < 0.1:
        del parts[name]
    else:
        parts[name] = _mutate_bytes(parts[name], chance)
    return zipped(parts)


def _mutate_bytes(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.choice((1, 1, 2, 5))):
        at, length = chance.randrange(len(data) + 1), chance.choice((1, 4, 40, 400))
        word = chance.choice(_WORDS)
        number = _any_match(re.compile(rb"\d+"), data, chance)
        tag = _any_match(_TAG, data, chance)
        start, end, replacement = chance.choice(
            (
                (at, at + length, chance.randbytes(length)),
                (at, at + len(word), word),
                (at, at + length, b""),
                (at, len(data), b""),
                (at, at, data[at : at + length] * 50),
                (*number, chance.choice(_NUMBERS)),
                (*number, chance.choice(_NUMBERS)),
                (*tag, re.sub(rb' [\w:]+="[^"]*"', b"", data[slice(*tag)], count=1)),
                (*tag, data[slice(*tag)] * chance.choice((0, 2, 400))),
            )
        )
        data = data[:start] + replacement + data[end:]
    return data


def _any_match(pattern: re.Pattern[bytes], data: bytes, chance: random.Random) -> tuple[int, int]:
    match = pattern.search(data, chance.randrange(len(data) + 1)) or pattern.search(data)
    return match.span() if match else (0, 0)


def attempt(name: str, data: bytes) -> Outcome:
    try:
        reading = registry.read(Source(name, data, ReadOptions(ocr=False)))
        text = lay_out(reading.blocks).text
    except MuluError as error:
        return Outcome("refused" if error.status < 500 else "failed", str(error))
    except BaseException as error:
        return Outcome("failed", repr(error))
    if clean(text) != text:
        return Outcome("failed", "the text holds characters that cannot be stored")
    return Outcome("read")


def _serve(connection: Connection) -> None:
    while True:
        connection.send(attempt(*connection.recv()))


def run(cases: Iterable[tuple[str, bytes]], timeout: float) -> Iterator[Outcome]:
    """Read in a child process, so that a hang or a crash in native code is an outcome too."""
    context = multiprocessing.get_context("spawn")
    child = None
    try:
        for case in cases:
            if child is None:
                ours, theirs = context.Pipe()
                child = context.Process(target=_serve, args=(theirs,), daemon=True)
                child.start()
                theirs.close()
            ours.send(case)
            try:
                outcome = ours.recv() if ours.poll(timeout) else Outcome("failed", "hang")
            except EOFError:
                outcome = Outcome("failed", "the process died")
            if outcome.kind == "failed":
                child.kill()
                child = None
            yield outcome
    finally:
        if child:
            child.kill()


def case(format: str, seed: int, number: int) -> tuple[str, bytes]:
    chance = random.Random(f"{seed} {format} {number}")
    return documents.file_name(format), mutate(documents.document(format), chance)


def _cases_for(format: str, seed: int, seconds: float) -> Iterator[tuple[str, bytes]]:
    documents.document(format)
    end, number = time.monotonic() + seconds, 0
    while time.monotonic() < end:
        yield case(format, seed, number)
        number += 1


def main() -> int:
    usable = [n for n in documents.NAMES if n not in documents.CONVERTED or find_libreoffice()]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=usable)
    parser.add_argument("--seconds", type=float, default=300, help="shared among the formats")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=30, help="a longer read is a hang")
    parser.add_argument("--keep", type=Path, help="a folder for the files that fail")
    args = parser.parse_args()
    total: Counter[str] = Counter()
    for format in args.formats:
        counts: Counter[str] = Counter()
        cases = _cases_for(format, args.seed, args.seconds / len(args.formats))
        for number, outcome in enumerate(run(cases, args.timeout)):
            counts[outcome.kind] += 1
            if outcome.kind == "failed":
                print(f"FAILED {format}, seed {args.seed}, case {number}: {outcome.detail}")
            if outcome.kind == "failed" and args.keep:
                name, data = case(format, args.seed, number)
                args.keep.mkdir(parents=True, exist_ok=True)
                (args.keep / f"{format}-{number}-{name}").write_bytes(data)
        print(format, dict(sorted(counts.items())), flush=True)
        total += counts
    print("total", total.total(), dict(sorted(total.items())))
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
