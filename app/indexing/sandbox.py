"""Run readers in child processes, where a hang, a crash or a memory hog harms only its own file."""

import asyncio
import contextlib
import os
import pickle
import signal
import sys
from collections.abc import Callable
from typing import TypeVar

from app.errors import MuluError, OverLimit
from app.indexing.child import GRACE_SECONDS, HEADER, frame

T = TypeVar("T")

IDLE_SECONDS = 60  # a child is kept this long, since starting one costs about a second


class ReaderDied(MuluError):
    status = 422
    code = "reader_crashed"


class Sandbox:
    def __init__(self, *, timeout: float, memory_mb: int, children: int) -> None:
        self._timeout = timeout
        self._memory_mb = memory_mb
        self._children = asyncio.Semaphore(children)
        self._idle: dict[asyncio.subprocess.Process, asyncio.TimerHandle] = {}

    async def run(self, call: Callable[[], T]) -> T:
        """Run a call in a reader process, and return its result.

        ``call`` must be picklable: a partial of a module's function.
        """
        async with self._children:
            return await self._run(call)

    async def _run(self, call: Callable[[], T]) -> T:
        child = await self._take_child()
        try:
            async with asyncio.timeout(self._timeout):
                reply = await _exchange(child, await asyncio.to_thread(frame, call))
        except TimeoutError:
            await _kill(child)
            raise OverLimit(
                f"Reading the file took more than {self._timeout:g} seconds. Split it, or raise "
                "MULU_READER_TIMEOUT.",
                code="reader_timeout",
            ) from None
        except (asyncio.IncompleteReadError, ConnectionError):
            raise ReaderDied(
                f"The reader crashed on this file ({_ending(await _kill(child))}). It may be "
                "damaged, or need more than MULU_READER_MEMORY_MB; try saving it again."
            ) from None
        except BaseException:
            await _kill(child)
            raise
        self._idle[child] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._retire, child)
        result: T | MuluError = await asyncio.to_thread(pickle.loads, reply)
        if isinstance(result, MuluError):
            self._retire(child)  # whatever went wrong may have left it unsound
            raise result
        return result

    async def close(self) -> None:
        for child in list(self._idle):
            self._retire(child)
            _signal(child, force=True)  # an idle one has nothing to tidy
            await child.communicate()

    async def _take_child(self) -> asyncio.subprocess.Process:
        while self._idle:
            child, timer = self._idle.popitem()
            timer.cancel()
            if child.returncode is None:
                return child
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("MULU_")}
        search_path = os.pathsep.join(filter(None, sys.path))
        limits = (os.getpid(), self._memory_mb, self._timeout)
        command = (sys.executable, "-P", "-m", "app.indexing.child", *map(str, limits))
        return await asyncio.create_subprocess_exec(
            *command,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=inherited | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": search_path},
            limit=1 << 20,
            start_new_session=True,  # Ctrl-C is for the worker, which then drains
        )

    def _retire(self, child: asyncio.subprocess.Process) -> None:
        if timer := self._idle.pop(child, None):
            timer.cancel()
            assert child.stdin
            child.stdin.close()


async def _exchange(child: asyncio.subprocess.Process, request: bytes) -> bytes:
    assert child.stdin and child.stdout
    child.stdin.write(request)
    await child.stdin.drain()
    size = int.from_bytes(await child.stdout.readexactly(HEADER))
    return await child.stdout.readexactly(size)


async def _kill(child: asyncio.subprocess.Process) -> int:
    """End the reader process.

    Ask first: only the child can stop a converter that runs in a session of its own.
    """
    assert child.stdin
    child.stdin.close()
    try:
        _signal(child, force=False)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(child.communicate(), GRACE_SECONDS)
    finally:
        _signal(child, force=True)
    await child.communicate()
    return await child.wait()


def _signal(child: asyncio.subprocess.Process, *, force: bool) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL if force else signal.SIGTERM)


def _ending(status: int) -> str:
    return (signal.strsignal(-status) if status < 0 else None) or f"exit status {status}"
