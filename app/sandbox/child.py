"""The child process: runs the calls that arrive on its input, under a memory cap."""

import contextlib
import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from enum import StrEnum
from typing import NamedTuple

from app.errors import MuluError, full_temporary_disk

HEADER = 8  # bytes that give a frame's length
# Asked to leave, a child has this long to stop its converter and remove its temporary files.
GRACE_SECONDS = 2
# Allocations between collections. A call keeps nearly all that it makes, so at the usual 700 the
# collector spends a fifth of the time on finding nothing.
RARELY = 50_000


class Fault(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    CRASH = "crash"
    BUG = "bug"


class Mishap(NamedTuple):
    """Why a call gave no result, and the limit that it passed or the error that it met."""

    fault: Fault
    detail: str


def frame(value: object) -> bytes:
    payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return len(payload).to_bytes(HEADER) + payload


def serve(parent: int, memory_mb: int, timeout: float) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the replies
    _confine(parent, memory_mb)
    gc.set_threshold(RARELY)
    while size := int.from_bytes(sys.stdin.buffer.read(HEADER)):
        _set_alarm(timeout + 2 * GRACE_SECONDS)
        reply = _answer(size, memory_mb)
        _set_alarm(0)
        with contextlib.suppress(BrokenPipeError):
            replies.write(reply)
            replies.flush()
        del reply  # or it would count against the next call's memory


def _confine(parent: int, memory_mb: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    os.nice(10)
    with contextlib.suppress(ValueError, OSError):  # macOS does not enforce it, and may refuse
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the user's document
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    threading.Thread(target=_leave_with_parent, args=(parent,), daemon=True).start()


def _set_alarm(seconds: float) -> None:
    """Have this process killed after that long; 0 calls it off.

    The time cap is the parent's. This ends an orphan that is stuck where no thread can run.
    """
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _answer(size: int, memory_mb: int) -> bytes:
    try:
        return frame(pickle.loads(sys.stdin.buffer.read(size))())
    except MemoryError:
        pass  # answered below, once the memory has been freed
    except MuluError as error:
        return frame(error)
    except Exception as error:
        if full := full_temporary_disk(error):
            return frame(full)
        traceback.print_exc()
        return frame(Mishap(Fault.BUG, f"{type(error).__name__}: {error}"))
    return frame(Mishap(Fault.MEMORY, str(memory_mb)))


def _leave_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    from app.sandbox import child  # so that a mishap is pickled under a name that the parent has

    child.serve(parent=int(sys.argv[1]), memory_mb=int(sys.argv[2]), timeout=float(sys.argv[3]))
