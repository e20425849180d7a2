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
from app.errors import InvalidInput, MuluError

if TYPE_CHECKING:
    from app.config import EmbeddingSpec, Settings
    from app.document.chunker import ChunkSettings
    from app.evaluation.dataset import Dataset
    from app.evaluation.report import Report
    from app.evaluation.runner import Step
    from app.runtime import Runtime

commands = typer.Typer()

POLL_SECONDS = 0.5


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
    from app.cli.library_models import embedders_in_use
    from app.config import load_settings
    from app.document.chunker import ChunkSettings
    from app.evaluation.chart import draw_chart
    from app.evaluation.dataset import load_dataset

    if chart and (chart.suffix != ".svg" or not chart.parent.is_dir()):
        raise InvalidInput("--chart takes the name of an .svg file in a folder that exists.")
    dataset = load_dataset(questions or bundled("examples"), docs)
    settings = load_settings()
    start_logging(settings, quiet=True)
    if embedders := asyncio.run(embedders_in_use(settings)):
        settings = _naming(settings, embedders[-1])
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
        _print_report(report, settings.embedding_model)
    _print_cautions(report)
    if chart:
        chart.write_text(draw_chart(report), encoding="utf-8")


def _naming(settings: "Settings", embedder: "EmbeddingSpec") -> "Settings":
    """Return settings that name the embedder, so that a kept index cannot choose its own."""
    # A key is only ever sent to the endpoint that it was configured for.
    key = settings.embedding_api_key if settings.embedding_base_url else None
    return settings.model_copy(
        update={
            "embedding_model": embedder.name,
            "embedding_base_url": embedder.base_url,
            "embedding_dimensions": embedder.requested_dimensions,
            "embedding_api_key": key,
        }
    )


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

            await _finish_model_change(mulu, step)
            corpus = await runner.index_corpus(mulu.library, mulu.database, dataset, chunks, step)
            outcomes = {}
            for name in names:
                step(name, 0)
                retrieve = await runner.retriever_for(name, corpus, mulu.searcher, mulu.models, k)
                outcomes[name] = await runner.run_questions(
                    corpus, retrieve, k=k, budget=budget, step=partial(step, name)
                )
    return build_report(corpus, outcomes, k=k, budget=budget)


async def _finish_model_change(mulu: "Runtime", step: "Step") -> None:
    """Wait until a kept index has moved to the wanted model. Till then it searches with its old."""
    from app.indexing.model_change import ModelChange
    from app.store.documents import Status, get_document
    from app.store.embedding_models import unembedded_documents

    change, total = ModelChange(mulu.database, mulu.models), 0
    while len(models := await change.models()) > 1:
        async with mulu.database.reading() as connection:
            waiting = await unembedded_documents(connection, models[-1].id)
            oldest = await get_document(connection, waiting[0]) if waiting else None
        if oldest and oldest.status is Status.PARTIAL:
            message = f"{oldest.filename} could not be embedded again: {oldest.error}"
            raise MuluError(message, code=oldest.error_code)
        total = max(total, len(waiting))
        step("Embedding again", total - len(waiting), total)
        await change.advance()
        await asyncio.sleep(POLL_SECONDS)


def _print_report(report: "Report", embedding_model: str | None) -> None:
    from app.evaluation.metrics import Estimate

    def cell(found: Estimate) -> str:
        return f"{found.mean:.2f} ±{(found.high - found.low) / 2:.2f}"

    labels, results = report.labels, report.strategies
    size = f"{counted(report.questions, 'question')} on {counted(report.documents, 'document')}"
    out.print(f"{report.dataset}: {size}.")
    out.print(f"Embedding model: {embedding_model}.")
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
