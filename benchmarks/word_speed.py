"""CPU time of the Word reader beside docling-slim, and how it grows with a document's length.

    python -m venv PEER && PEER/bin/pip install "docling-slim[format-docx]" pylatexenc
    python -m benchmarks.word_speed FOLDER --peer-python PEER/bin/python

Both sides go from the bytes of each .docx in FOLDER to Markdown. Imports and a first, warming
pass are not counted, and the best of the rounds is kept. The exit status says whether the
targets hold.
"""

import argparse
import copy
import gc
import io
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import docx

from app.document.serialiser import lay_out
from app.formats import registry
from app.formats.source import ReadOptions, Source

MIN_SPEED_UP = 10
MAX_GROWTH = 12  # for ten times the length

_PEER = """
import io, sys, time
from pathlib import Path
from docling.backend.msword_backend import MsWordDocumentBackend
from docling.datamodel.base_models import InputFormat
from docling.datamodel.document import InputDocument

def convert(data):
    stream = io.BytesIO(data)
    opened = InputDocument(stream, InputFormat.DOCX, MsWordDocumentBackend, filename="file.docx")
    return opened._backend.convert().export_to_markdown()

files = [Path(name).read_bytes() for name in sys.argv[1:]]
convert(min(files, key=len))
start = time.process_time()
for data in files:
    convert(data)
print(time.process_time() - start)
"""


def own_seconds(files: Sequence[bytes]) -> float:
    gc.collect()
    start = time.process_time()
    for data in files:
        options = ReadOptions(max_pages=100_000, ocr=False)
        lay_out(registry.read(Source("file.docx", data, options)).blocks)
    return time.process_time() - start


def peer_seconds(python: Path, paths: Sequence[Path]) -> float:
    # With LibreOffice on the PATH, docling would also draw shapes, which Mulu does not.
    command = [str(python.absolute()), "-c", _PEER, *map(str, paths)]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": ""}, check=False)
    if done.returncode:
        sys.exit(f"The peer failed:\n{done.stderr[-2000:]}")
    return float(done.stdout.split()[-1])


def with_paragraphs(count: int) -> bytes:
    """Chapters that are told by their numbers alone, which is the slower way to an outline."""
    document = docx.Document()
    end = document.add_paragraph()
    for n in range(count):
        chapter = f"第{n // 50 + 1}章 设备的保修"
        end.insert_paragraph_before(
            f"第{n}条 设备自验收之日起保修三年。" * 3 if n % 50 else chapter
        )
    return _saved(document)


def with_rows(count: int) -> bytes:
    document = docx.Document()
    table = document.add_table(rows=1, cols=4)
    for cell in table.rows[0].cells:
        cell.text = "设备保修三年"
    row = table.rows[0]._tr
    table._tbl.extend(copy.deepcopy(row) for _ in range(count - 1))
    return _saved(document)


def _saved(document: "docx.document.Document") -> bytes:
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer-python", type=Path, default=Path(sys.executable))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    paths = sorted(args.folder.glob("*.docx"))
    if not paths:
        parser.error(f"{args.folder} holds no .docx files")
    files = [path.read_bytes() for path in paths]
    own_seconds([min(files, key=len)])
    rounds = range(args.rounds)
    times = [(own_seconds(files), peer_seconds(args.peer_python, paths)) for _ in rounds]
    own, peer = map(min, zip(*times, strict=True))
    print(
        f"{len(files)} files: Mulu {own:.2f} s, docling-slim {peer:.2f} s: {peer / own:.1f} times"
    )
    holds = peer / own >= MIN_SPEED_UP
    for unit, build in (("paragraphs", with_paragraphs), ("rows", with_rows)):
        # The short file is read ten times, so that both timings meet the same amount of noise.
        shorter, longer = [build(2_000)] * 10, [build(20_000)]
        times = [(own_seconds(shorter) / 10, own_seconds(longer)) for _ in rounds]
        short, long = map(min, zip(*times, strict=True))
        print(f"2,000 {unit} {short:.2f} s, 20,000 {long:.2f} s: {long / short:.1f} times")
        holds = holds and long / short <= MAX_GROWTH
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
