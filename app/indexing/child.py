"""The reader process: runs the calls that arrive on its input, under a memory cap."""

import contextlib
import os
import pickle
import resource
import signal
import sys
import threading
import time
import traceback

from app.errors import MuluError, OverLimit, UnreadableFile

HEADER = 8  # bytes that give a frame's length


def frame(value: object) -> bytes:
    payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return len(payload).to_bytes(HEADER) + payload


def serve(memory_mb: int) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the replies
    os.nice(10)
    with contextlib.suppress(ValueError, OSError):  # macOS does not enforce it, and may refuse
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))
    threading.Thread(target=_leave_with_parent, args=(os.getppid(),), daemon=True).start()
    while size := int.from_bytes(sys.stdin.buffer.read(HEADER)):
        replies.write(_answer(size, memory_mb))
        replies.flush()


def _answer(size: int, memory_mb: int) -> bytes:
    try:
        return frame(pickle.loads(sys.stdin.buffer.read(size))())
    except MemoryError:
        pass  # answered below, once the memory has been freed
    except MuluError as error:
        return frame(error)
    except Exception as error:
        traceback.print_exc()
        message = f"The file could not be read: {type(error).__name__}: {error}"
        return frame(UnreadableFile(message, code="reader_failed"))
    return frame(
        OverLimit(
            f"Reading the file takes more than {memory_mb} MB of memory. Split it, or raise "
            "MULU_READER_MEMORY_MB.",
            code="reader_memory",
        )
    )


def _leave_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
