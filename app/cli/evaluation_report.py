"""Print what `mulu eval` found."""

from collections.abc import Mapping

from app.cli.terminal import counted, out, print_note, print_table
from app.document.spans import one_line
from app.evaluation.answering import AnswerReport
from app.evaluation.judging import Verdict
from app.evaluation.metrics import Estimate
from app.evaluation.report import Report

SHOWN_LENGTH = 200  # characters of a wrong answer


def print_report(report: Report, embedding_model: str | None) -> None:
    size = f"{counted(report.questions, 'question')} on {counted(report.documents, 'document')}"
    out.print(f"{report.dataset}: {size}.")
    out.print(f"Embedding model: {embedding_model}.")
    if report.strategies:
        _print_retrieval(report)
    if report.answers:
        _print_answers(report.answers)


def print_cautions(report: Report) -> None:
    if report.unlocated:
        some = ", ".join(report.unlocated[:5])
        count = len(report.unlocated)
        print_note(f"{count} questions have evidence that is not in the text: {some}")
    for name, cause in report.unfinished.items():
        print_note(f"{name} is searched without all that the chat model should add. {cause}")
    for name, result in report.strategies.items():
        for code, count in result.fallbacks.items():
            print_note(f"{name} reported {code} on {count} questions")


def _print_retrieval(report: Report) -> None:
    def cell(found: Estimate) -> str:
        return f"{found.mean:.2f} ±{(found.high - found.low) / 2:.2f}"

    labels, results = report.labels, report.strategies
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


def _print_answers(report: AnswerReport) -> None:
    out.print(f"\nAnswers, {f'by {report.model}' if report.model else 'with no chat model'}.\n")
    rows = [
        *_verdict_rows("With an answer", report.verdicts.answerable),
        *_verdict_rows("With no answer", report.verdicts.unanswerable),
    ]
    print_table(("", "questions", "share"), rows)
    out.print()
    if report.judged_by_quote:
        some = counted(report.judged_by_quote, "question")
        out.print(f"Judged by the first quote, for want of an expected value: {some}.")
    out.print(f"Seconds an answer: median {report.seconds_p50:.1f}, p95 {report.seconds_p95:.1f}.")
    if report.model:
        usage = report.usage
        out.print(
            f"{counted(usage.calls, 'model call')}, with {'about ' * usage.estimated}"
            f"{usage.prompt_tokens:,} prompt and {usage.completion_tokens:,} completion tokens"
            + (f", cost {usage.cost:.4f}." if usage.cost else ".")
        )
    if notices := ", ".join(f"{code} {count}" for code, count in report.notices.items()):
        out.print(f"Notices: {notices}.")
    for judged in report.replies:
        if judged.reason:
            out.print("\n" + f"{judged.id} {judged.question}".strip(), style="bold")
            out.print(f"  {judged.verdict.replace('_', ' ')}: {judged.reason}")
            if judged.verdict is not Verdict.FAILED:
                said = one_line(judged.answer)
                out.print(f"  {said[:SHOWN_LENGTH]}{'…' * (len(said) > SHOWN_LENGTH)}", style="dim")


def _verdict_rows(title: str, counts: Mapping[Verdict, int]) -> list[list[object]]:
    if not (total := sum(counts.values())):
        return []
    rows: list[list[object]] = [[title, total, ""]]
    for verdict, count in counts.items():
        if count or verdict is not Verdict.FAILED:
            rows.append([f"  {verdict.replace('_', ' ')}", count, f"{count / total:.0%}"])
    return rows
