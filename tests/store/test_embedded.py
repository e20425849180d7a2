"""The embedded server's life: shared, killed, stopped, and refused with a reason."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from app.errors import SetupError
from app.store.embedded import account
from app.store.embedded.server import EmbeddedPostgres
from tests.conftest import make_settings, run
from tests.support.processes import is_alive
from tests.support.server import eventually

HOLDER = """
import sys
from pathlib import Path
from app.store.embedded.server import EmbeddedPostgres
server = EmbeddedPostgres(Path(sys.argv[1]), Path(sys.argv[2]), "unused")
server.start()
print("started", flush=True)
sys.stdin.read()
server.stop()
"""


def embedded(folder):
    settings = make_settings()
    arguments = (folder, settings.cache_dir, settings.conda_channel)
    return run(asyncio.to_thread(EmbeddedPostgres, *arguments))


def sql(server, statement):
    command = [server.programs / "psql", "-XAtc", statement]
    done = subprocess.run(command, env=server.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def postmaster(folder):
    return int((folder / "postgres" / "postmaster.pid").read_text().split("\n")[0])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Private, with a space, a quote and Chinese in it, and too long to hold a socket."""
    folder = tmp_path_factory.mktemp("embedded") / f"李's 资料 {'x' * 80}"
    server = embedded(folder)
    server.start()
    sql(server, "CREATE TABLE notes AS SELECT 'kept' AS note")
    server.stop()
    return folder


@pytest.fixture
def holder(folder):
    """Another process, which uses the server until its input is closed."""
    command = [sys.executable, "-c", HOLDER, folder, make_settings().cache_dir]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:
        assert process.stdout.readline() == b"started\n"
        yield process


@pytest.fixture
def join(folder):
    """Starts a user of the server, who leaves when the test ends."""
    servers = []

    def joined():
        servers.append(embedded(folder))
        servers[-1].start()
        return servers[-1]

    yield joined
    for server in servers:
        server.stop()


def test_a_second_process_shares_the_server_and_the_last_to_leave_stops_it(folder, holder, join):
    first = postmaster(folder)
    server = join()
    holder.stdin.close()
    assert holder.wait() == 0
    assert (sql(server, "TABLE notes"), postmaster(folder)) == ("kept", first)
    server.stop()
    eventually(lambda: not is_alive(first))


def test_the_server_of_a_killed_process_is_adopted_and_then_stopped(folder, holder, join):
    first = postmaster(folder)
    holder.kill()
    holder.wait()
    server = join()
    assert (sql(server, "TABLE notes"), postmaster(folder)) == ("kept", first)
    server.stop()
    eventually(lambda: not is_alive(first))


def test_after_a_power_cut_it_recovers_even_if_its_process_id_has_been_reused(folder, join):
    sql(join(), "CREATE TABLE late AS SELECT 'committed'")
    os.kill(killed := postmaster(folder), signal.SIGKILL)
    eventually(lambda: not is_alive(killed))
    lock = folder / "postgres" / "postmaster.pid"
    lock.write_text(lock.read_text().replace(str(killed), str(os.getpid()), 1))
    assert sql(join(), "TABLE late") == "committed"


def test_it_is_reached_only_through_a_private_socket_and_is_not_root(folder, join):
    server = join()
    assert sql(server, "SHOW listen_addresses") == ""
    for private in (Path(server.environment["PGHOST"]), folder / "postgres"):
        assert (private.stat().st_mode & 0o777, private.stat().st_uid > 0) == (0o700, True)


def test_data_from_another_major_version_is_left_alone_with_the_way_to_move_it(tmp_path):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "PG_VERSION").write_text("17\n")
    with pytest.raises(SetupError, match=r"PostgreSQL 17.*mulu db dump"):
        embedded(tmp_path).start()
    assert [path.name for path in (tmp_path / "postgres").iterdir()] == ["PG_VERSION"]


@pytest.mark.parametrize("name", ["$HOME", "file/data"])
def test_a_data_folder_that_cannot_be_used_is_explained(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="MULU_DATA_DIR"):
        embedded(tmp_path / name)


def test_root_runs_it_as_another_user_who_must_be_able_to_reach_it(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(shutil, "which", lambda program: None)
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name).resolve()
        with pytest.raises(SetupError, match=f"nobody cannot enter {folder}"):
            account.database_account(folder / "postgres", folder)
        folder.chmod(0o755)
        assert account.database_account(folder / "postgres", folder).uid != 0
