"""Show how far long work has come: a bar on a terminal, and now and then a line in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.progress import BarColumn, Progress, TextColumn

from app.cli.terminal import err

LINE_SECONDS = 5


@contextmanager
def showing(activity: str, total: int, start: float = 0) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the number of files done. ``start`` were done before."""
    columns = (TextColumn(activity), BarColumn(), TextColumn("{task.description}"))
    began = printed = time.monotonic()
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task(describe(start, total, 0, 0), total=total, completed=int(start))

        def report(done: float) -> None:
            nonlocal printed
            now = time.monotonic()
            state = describe(done, total, done - start, now - began)
            bar.update(task, completed=done, description=state)
            if not err.is_terminal and now - printed >= LINE_SECONDS:
                err.print(f"{activity} {state}")
                printed = now

        yield report


def describe(done: float, total: int, gained: float, seconds: float) -> str:
    """The time left follows from the files ``gained`` in ``seconds``, not from those skipped."""
    state = f"{int(done)}/{total}, {timedelta(seconds=round(seconds))} elapsed"
    if gained <= 0:
        return state
    return f"{state}, {timedelta(seconds=round((total - done) * seconds / gained))} left"
