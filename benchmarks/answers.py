"""How often an answer with no chat model is right, is declined, and how long it takes.

    python -m benchmarks.answers FOLDER SET [SET ...] [--absent NAME] [--no-reranker]

Each SET is a folder that `mulu eval` reads, and is indexed into FOLDER as for benchmarks.quality.
An answer is right if its first quote is the evidence.

--absent names a set in which only one file answers each question. Its first 100 questions are asked
again without that file, and should be declined. The time is that of 40 answers, over that of a
reranked search for each of the same questions, made in turn with them.
"""

import asyncio
import time
from dataclasses import replace
from pathlib import Path

from app.answer.reply import Question
from app.config import NO_MODEL
from app.evaluation.answering import Tally, score_answers
from app.evaluation.judging import Verdict
from app.evaluation.runner import Corpus
from app.inference.metering import Meter
from app.runtime import Runtime, open_runtime
from app.search.options import SearchOptions
from app.store.keys import ADMIN
from benchmarks.isolated import command_line, isolated_settings
from benchmarks.quality import index_set

ABSENT_QUESTIONS = 100
TIMED_QUESTIONS = 40


def asking(corpus: Corpus, questions: list) -> Corpus:
    dataset = replace(corpus.dataset, questions=tuple(questions))
    return replace(corpus, dataset=dataset, targets=corpus.targets[: len(questions)])


def judged_by_quote(corpus: Corpus) -> Corpus:
    return asking(corpus, [replace(q, answer=None) for q in corpus.dataset.questions])


def without_their_files(corpus: Corpus) -> Corpus:
    def absent(question):
        others = [n for n in corpus.dataset.documents if n != question.evidence[0].document]
        return replace(question, scope=tuple(others), unanswerable=True)

    return asking(corpus, [*map(absent, corpus.dataset.questions[:ABSENT_QUESTIONS])])


async def verdicts(mulu: Runtime, corpus: Corpus) -> Tally:
    report = await score_answers(
        corpus, mulu.answerer, mulu.chat, None, lambda _: None, with_tools=lambda asked: asked
    )
    return report.verdicts


async def time_over_search(mulu: Runtime, corpus: Corpus) -> float:
    searching = answering = 0.0
    for question in corpus.dataset.questions[:TIMED_QUESTIONS]:
        text, scope = question.question, corpus.scope(question)
        began = time.perf_counter()
        await mulu.searcher.search(text, scope, SearchOptions(rerank=True), Meter())
        searched = time.perf_counter()
        await mulu.answerer.answer(Question(text, ADMIN, scope, history=()), Meter())
        searching += searched - began
        answering += time.perf_counter() - searched
    return answering / searching


async def row(mulu: Runtime, corpus: Corpus, *, absent: bool, timed: bool) -> list[str]:
    counts = (await verdicts(mulu, judged_by_quote(corpus))).answerable
    shares = [counts[verdict] for verdict in (Verdict.RIGHT, Verdict.WRONG, Verdict.DECLINED)]
    cells = [corpus.dataset.name, *(f"{n / sum(counts.values()):.3f}" for n in shares), "", ""]
    if absent:
        counts = (await verdicts(mulu, without_their_files(corpus))).unanswerable
        cells[-2] = f"{counts[Verdict.RIGHTLY_DECLINED] / sum(counts.values()):.2f}"
    if timed:
        cells[-1] = f"{await time_over_search(mulu, corpus):.2f}"
    return cells


async def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--absent", action="append", default=[], metavar="NAME")
    parser.add_argument("--no-reranker", action="store_true", help="choose quotes by words")
    args = parser.parse_args()
    models = {"rerank_model": NO_MODEL} if args.no_reranker else {}
    settings = isolated_settings(args.folder, ocr=False, **models)
    async with open_runtime(settings, worker=True) as mulu:
        corpora = [await index_set(mulu, path, "both") for path in args.sets]
        if not args.no_reranker:
            await mulu.models.reranker()
        print("| | right | wrong | declined | absent, declined | time, over a reranked search |")
        for corpus in corpora:
            absent = corpus.dataset.name in args.absent
            cells = await row(mulu, corpus, absent=absent, timed=not args.no_reranker)
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
