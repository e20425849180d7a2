"""A quick check that retrieval has not got worse, on an English manual and across languages.

    python -m benchmarks.recall_check FOLDER

FOLDER holds the sets `emanual` and `xquad` of docs/benchmarks.md. Exits with 1 if a set's recall
within 2,000 characters is below its floor.
"""

import asyncio
import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from app.runtime import open_runtime
from benchmarks.isolated import command_line, isolated_settings
from benchmarks.quality import WHOLE, index_set, recalls

# About 0.02 below the figures on all the questions, since processors round int8 differently.
FLOORS = {"emanual": 0.80, "xquad": 0.92}


async def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("folder", type=Path)
    folder, dropped = parser.parse_args().folder, False
    with TemporaryDirectory() as library:
        async with open_runtime(isolated_settings(Path(library), ocr=False), worker=True) as mulu:
            for name, floor in FLOORS.items():
                corpus = await index_set(mulu, folder / name, "both")
                recall = fmean(await recalls(mulu, corpus, "hybrid", WHOLE))
                print(f"{name}: recall {recall:.3f} (at least {floor})", flush=True)
                dropped |= recall < floor
    return int(dropped)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
