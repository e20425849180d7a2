"""Show how far long work has come: a bar on a terminal, and now and then a line in a log."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from statistics import fmean
from typing import Protocol

from rich.progress import BarColumn, Progress, TextColumn

from app.cli.terminal import Json, err

LINE_SECONDS = 5  # in a log, between the first lines; later ones are further apart
SETTLED = ("ready", "partial", "failed")
_READING = 0.1  # of the time that a file takes


class Report(Protocol):
    def __call__(self, done: int, share: float | None = None) -> None:
        """``share`` is that of the work, where files take unequal time."""


@contextmanager
def showing(activity: str, total: int, start: float = 0) -> Iterator[Report]:
    """``start`` is the share of the work that was done before."""
    columns = (TextColumn(activity), BarColumn(), TextColumn("{task.description}"))
    began, due = time.monotonic(), float(LINE_SECONDS)
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def report(done: int, share: float | None = None) -> None:
            nonlocal due
            share = done / total if share is None else share
            seconds = time.monotonic() - began
            state = f"{done}/{total}, {timing(seconds, share - start, 1 - share)}"
            bar.update(task, completed=share, description=state)
            if not err.is_terminal and seconds >= due:
                err.print(f"{activity} {state}")
                due = seconds + min(max(seconds / 2, LINE_SECONDS), 12 * LINE_SECONDS)

        yield report


def timing(seconds: float, gained: float, left: float) -> str:
    """The time left follows from the work ``gained`` in ``seconds``, not from what was skipped."""
    elapsed = f"{timedelta(seconds=round(seconds))} elapsed"
    if gained <= 0:
        return elapsed
    return f"{elapsed}, {timedelta(seconds=round(left * seconds / gained))} left"


def share_done(documents: Sequence[Json]) -> float:
    """Time goes by chunks, and a file that has not been read counts as an average one."""
    known = [document["total_chunks"] for document in documents if document.get("total_chunks")]
    average = fmean(known or [1])
    sizes = [document.get("total_chunks") or average for document in documents]
    done = sum(size * _share_of(d) for size, d in zip(sizes, documents, strict=True))
    return done / sum(sizes) if documents else 1


def _share_of(document: Json) -> float:
    if document.get("status") in SETTLED:
        return 1
    match document.get("progress"):
        case {"stage": "embedding", "done": done, "total": total} if total:
            return float(_READING + (1 - _READING) * done / total)
        case {"stage": "pictures" | "summarising", "done": done, "total": total} if total:
            return float(0.5 + 0.5 * done / total)
    return 0
