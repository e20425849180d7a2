"""Put another core to work on a call, in a process, since Python and PDFium keep to one."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import TypeVar

T = TypeVar("T")

CAN_FORK = sys.platform == "linux"  # which saves a process its imports, and is unsafe on macOS


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def meanwhile(call: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start a call in another process, and give a function that waits for its result.

    If that process fails, the call is made here instead, so that any error is met and explained
    as usual. Unless ``CAN_FORK``, the call must be picklable.
    """
    context = get_context("fork") if CAN_FORK else get_context("spawn")
    results, sender = context.Pipe(duplex=False)
    process = context.Process(target=_send, args=(call, sender, results))
    with sender, suppress(OSError):
        process.start()

    def result() -> T:
        with suppress(EOFError, OSError):
            value: T = results.recv()
            return value
        return call()

    try:
        with results:
            yield result
    finally:
        if process.pid:
            process.kill()
            process.join()


def _send(call: Callable[[], object], sender: Connection, results: Connection) -> None:
    results.close()  # so that sending fails, and does not hang, if the caller has died
    with suppress(Exception):
        sender.send(call())
