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
from app.indexing.child import HEADER, frame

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
        """``call`` must be picklable: a partial of a module's function."""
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
                f"The reader crashed on this file (exit status {await _kill(child)}). It may be "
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
            await _kill(child)

    async def _take_child(self) -> asyncio.subprocess.Process:
        while self._idle:
            child, timer = self._idle.popitem()
            timer.cancel()
            if child.returncode is None:
                return child
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("MULU_")}
        search_path = os.pathsep.join(filter(None, sys.path))
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "app.indexing.child", str(self._memory_mb)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=inherited | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": search_path},
            limit=1 << 20,
            start_new_session=True,  # so that a converter it started is killed along with it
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
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    await child.communicate()
    return await child.wait()
