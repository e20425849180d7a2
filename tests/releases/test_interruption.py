"""An upgrade happens whole or not at all, and is not undone by starting an older Mulu."""

import asyncio
import signal
from pathlib import Path

import asyncpg
import pytest

from tests.support.processes import Process
from tests.support.schema import dumped
from tests.support.server import eventually

WAITING = "SELECT pid FROM pg_locks WHERE NOT granted AND relation = 'alembic_version'::regclass"


@pytest.fixture
def release():
    """The first, which has every later migration ahead of it."""
    return Path(__file__).parent / "90fcfcc"


@pytest.fixture
def mulu(restored, tmp_path):
    """Runs `mulu worker` on the released library."""
    processes = []

    def run():
        processes.append(Process(tmp_path, "worker", database_url=restored, embedding_model="none"))
        return processes[-1]

    yield run
    for process in processes:
        process.kill()


@pytest.mark.parametrize("how", ["killed", "cut off"])
async def test_an_interrupted_upgrade_leaves_the_library_as_it_was(mulu, restored, postgres, how):
    before, connection = dumped(postgres, restored), await asyncpg.connect(restored)
    # Alembic notes the new version last, so it stops here with a migration's work all done.
    await connection.execute("BEGIN; LOCK alembic_version IN SHARE MODE")
    process = mulu()
    while not (backend := await connection.fetchval(WAITING)):
        assert process.running, process.output
        await asyncio.sleep(0.05)
    if how == "killed":
        process.signal(signal.SIGKILL)
    else:
        await connection.execute("SELECT pg_terminate_backend($1)", backend)
    process.wait()
    await connection.close()

    assert dumped(postgres, restored) == before
    assert how == "killed" or "It is as it was" in process.output
    assert "Traceback" not in process.output
    process = mulu()
    eventually(lambda: "is ready" in process.output)


async def test_a_library_from_a_later_mulu_is_refused_with_the_reason(mulu, restored, postgres):
    connection = await asyncpg.connect(restored)
    await connection.execute("UPDATE alembic_version SET version_num = '9999'")
    await connection.close()
    before, process = dumped(postgres, restored), mulu()
    assert process.wait() == 1
    assert process.output.startswith("error: The library has schema 9999, from a later Mulu")
    assert dumped(postgres, restored) == before
