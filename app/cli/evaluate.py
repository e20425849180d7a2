"""Compare search strategies on a set of questions."""

import asyncio
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress

from app.bundle import bundled
from app.cli.options import AsJson
from app.cli.process import start_logging
from app.cli.terminal import counted, err, out, print_json, print_note, print_table
from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.config import Settings
    from app.document.chunker import ChunkSettings
    from app.evaluation.dataset import Dataset
    from app.evaluation.report import Report

commands = typer.Typer()


@commands.command("eval")
def evaluate(
    questions: Annotated[
        Path | None,
        typer.Argument(
            exists=True, help="A folder with questions.jsonl. By default, the examples."
        ),
    ] = None,
    docs: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="By default, the set's docs/.")
    ] = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option(
            help="flat, bm25, vector, hybrid, rerank, best_first, mcts, llm. By default, all."
        ),
    ] = None,
    top_k: Annotated[int, typer.Option("--top-k", "-k", min=1, max=100)] = 5,
    budget: Annotated[
        int, typer.Option(min=1, help="Characters, for recall within a budget.")
    ] = 2000,
    chunk_size: int | None = None,
    chart: Annotated[Path | None, typer.Option(dir_okay=False, help="Write an SVG chart.")] = None,
    keep: Annotated[
        Path | None, typer.Option(file_okay=False, help="Keep the index here, for the next run.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare search strategies on your own questions. Your library is not touched."""
    from app.config import load_settings
    from app.document.chunker import ChunkSettings
    from app.evaluation.chart import draw_chart
    from app.evaluation.dataset import load_dataset

    if chart and (chart.suffix != ".svg" or not chart.parent.is_dir()):
        raise InvalidInput("--chart takes the name of an .svg file in a folder that exists.")
    dataset = load_dataset(questions or bundled("examples"), docs)
    settings = load_settings()
    start_logging(settings, quiet=True)
    with ExitStack() as stack:
        folder = keep or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mulu-eval-")))
        apart = settings.model_copy(
            update={"data_dir": folder, "database_url": None, "amqp_url": None}
        )
        names = [name for given in strategy or [] for name in given.split(",")]
        chunks = ChunkSettings.fitted(chunk_size, None, None, None)
        report = asyncio.run(_run(apart, dataset, names, chunks, k=top_k, budget=budget))
    if as_json:
        print_json(asdict(report))
    else:
        _print_report(report)
    _print_cautions(report)
    if chart:
        chart.write_text(draw_chart(report), encoding="utf-8")


async def _run(
    settings: "Settings",
    dataset: "Dataset",
    asked: list[str],
    chunks: "ChunkSettings",
    *,
    k: int,
    budget: int,
) -> "Report":
    from app.evaluation import runner
    from app.evaluation.report import build_report
    from app.runtime import open_runtime

    vectors, chat = settings.embedding_spec() is not None, bool(settings.llm_model)
    names = runner.choose_strategies(asked, vectors=vectors, chat=chat)
    async with open_runtime(settings, worker=True) as mulu:
        with Progress(console=err, transient=True, disable=not err.is_terminal) as bars:
            bar = bars.add_task("")

            def step(what: str, done: int, total: int = len(dataset.questions)) -> None:
                bars.update(bar, description=what, completed=done, total=total)

            corpus = await runner.index_corpus(mulu.library, mulu.database, dataset, chunks, step)
            outcomes = {}
            for name in names:
                step(name, 0)
                retrieve = await runner.retriever_for(name, corpus, mulu.searcher, mulu.models, k)
                outcomes[name] = await runner.run_questions(
                    corpus, retrieve, k=k, budget=budget, step=partial(step, name)
                )
    return build_report(corpus, outcomes, k=k, budget=budget)


def _print_report(report: "Report") -> None:
    from app.evaluation.metrics import Estimate

    def cell(found: Estimate) -> str:
        return f"{found.mean:.2f} ±{(found.high - found.low) / 2:.2f}"

    labels, results = report.labels, report.strategies
    size = f"{counted(report.questions, 'question')} on {counted(report.documents, 'document')}"
    out.print(f"{report.dataset}: {size}.")
    out.print("± is half the 95% interval.\n")
    rows = [
        [title, *(cell(r.metrics[name]) for r in results.values())]
        for name, title in labels.items()
    ]
    rows += [
        ["Median ms", *(f"{r.latency_ms_p50:.0f}" for r in results.values())],
        ["p95 ms", *(f"{r.latency_ms_p95:.0f}" for r in results.values())],
        ["LLM calls", *(f"{r.llm_calls:.1f}" for r in results.values())],
    ]
    for field in ("by_difficulty", "by_kind"):
        groups = [getattr(result, field) for result in results.values()]
        for n, (group, metrics) in enumerate(groups[0].items()):
            rows += [[""], [f"{labels['budget_recall']} {field.replace('_', ' ')}"]] * (n == 0)
            title = f"  {group} ({metrics['budget_recall'].count})"
            rows.append([title, *(cell(found[group]["budget_recall"]) for found in groups)])
    print_table(("", *results), rows)


def _print_cautions(report: "Report") -> None:
    if report.unlocated:
        some = ", ".join(report.unlocated[:5])
        count = len(report.unlocated)
        print_note(f"{count} questions have evidence that is not in the text: {some}")
    for name, result in report.strategies.items():
        for code, count in result.fallbacks.items():
            print_note(f"{name} reported {code} on {count} questions")
