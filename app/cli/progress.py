"""Show how far long work has come: a bar on a terminal, and now and then a line in a log."""

import time
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from rich.progress import BarColumn, Progress, TextColumn

from app.cli.terminal import err

if TYPE_CHECKING:
    from mulu import BatchProgress

LINE_SECONDS = 5  # in a log, between the first lines; later ones are further apart


class ProgressDisplay:
    """Shows one activity at a time. Call it with the package's reports, or use `show`."""

    def __init__(self) -> None:
        self._activity: _Activity | None = None
        self._told_of_search = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def __call__(self, progress: "BatchProgress") -> None:
        seconds = self.show(progress.stage.title(), progress.done, progress.total, progress.share)
        is_slow = seconds > LINE_SECONDS and progress.done < progress.total
        if progress.searchable and is_slow and not self._told_of_search:
            err.print("Keyword search works already. The rest follows.")
            self._told_of_search = True

    def show(self, activity: str, done: int, total: int, share: float) -> float:
        """Show the state of an activity, and return how many seconds it has taken."""
        if not self._activity or self._activity.name != activity:
            self.clear()
            self._activity = _Activity(activity, share)
        return self._activity.show(done, total, share)

    def clear(self) -> None:
        if self._activity:
            self._activity.bar.stop()
        self._activity = None


class _Activity:
    def __init__(self, name: str, share_before: float) -> None:
        self.name, self._share_before = name, share_before
        self._began, self._next_line = time.monotonic(), float(LINE_SECONDS)
        columns = (TextColumn(name), BarColumn(), TextColumn("{task.description}"))
        self.bar = Progress(*columns, console=err, transient=True, disable=not err.is_terminal)
        self._task = self.bar.add_task("", total=1)
        self.bar.start()

    def show(self, done: int, total: int, share: float) -> float:
        seconds = time.monotonic() - self._began
        state = f"{done}/{total}, {timing(seconds, share - self._share_before, 1 - share)}"
        self.bar.update(self._task, completed=share, description=state)
        if not err.is_terminal and seconds >= self._next_line:
            err.print(f"{self.name} {state}")
            self._next_line = seconds + min(max(seconds / 2, LINE_SECONDS), 12 * LINE_SECONDS)
        return seconds


def timing(seconds: float, gained: float, left: float) -> str:
    """Return the time taken and the time left, which follows from the work `gained` in it."""
    elapsed = f"{timedelta(seconds=round(seconds))} elapsed"
    if gained <= 0:
        return elapsed
    return f"{elapsed}, {timedelta(seconds=round(left * seconds / gained))} left"
