"""How often a figure from a table is right, with no chat model.

    python -m benchmarks.table_answers FOLDER SET

SET is a folder that `mulu eval` reads, with a figure as each question's `answer` and a `kind`. It
is indexed into FOLDER as for benchmarks.quality. An answer is right if its short answer's first
figure is within 0.05 and 2% of that, whatever its sign.
"""

import asyncio
import re
from collections import Counter, defaultdict
from pathlib import Path

from app.answer.reply import Answer, Question
from app.inference.metering import Meter
from app.runtime import open_runtime
from app.store.keys import ADMIN
from benchmarks.isolated import command_line, isolated_settings
from benchmarks.quality import index_set

VERDICTS = ("right", "wrong", "declined")


def first_figure(text: str) -> float | None:
    found = re.search(r"\d[\d,]*(?:\.\d+)?", text)
    return float(found[0].replace(",", "")) if found else None


def verdict(answer: Answer, expected: str) -> str:
    if not answer.citations:
        return "declined"
    given, wanted = first_figure(answer.short_answer or ""), first_figure(expected)
    is_near = None not in (given, wanted) and abs(given - wanted) <= min(0.051, 0.02 * wanted)
    return "right" if is_near else "wrong"


async def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("set", type=Path)
    options = parser.parse_args()
    counts = defaultdict(Counter)
    async with open_runtime(isolated_settings(options.folder, ocr=False), worker=True) as mulu:
        corpus = await index_set(mulu, options.set, "both")
        await mulu.models.reranker()
        for question in corpus.dataset.questions:
            asked = Question(question.question, ADMIN, corpus.scope(question), history=())
            _, answer = await mulu.answerer.answer(asked, Meter())
            counts[question.kind][verdict(answer, str(question.answer))] += 1
    print("| kind | questions |", " | ".join(VERDICTS), "|")
    for kind, count in sorted(counts.items()):
        shares = (f"{count[name] / count.total():.2f}" for name in VERDICTS)
        print(f"| {kind} | {count.total()} |", " | ".join(shares), "|")


if __name__ == "__main__":
    asyncio.run(main())
