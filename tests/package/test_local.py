"""The life of a local client's server: how it is found, started, shared and ended."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from app.cli.announcement import announce
from mulu import AsyncMulu, Mulu, SetupError
from tests.support.processes import ROOT, is_alive
from tests.support.revising import HANDBOOK
from tests.support.server import eventually
from tests.support.terminal import write

SCRIPT = """
import json, sys, time
import app
from mulu import Mulu

library = Mulu(data_dir="library", settings={"embedding_model": "none"})
document = library.add("handbook.md")
try:
    print(json.dumps([app.OWNER, library.health().instance]), flush=True)
    time.sleep(600)
except KeyboardInterrupt:
    print(library.search("warranty")[0].node_path, flush=True)
    time.sleep(600)
"""


def children_of(pid):
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
    pairs = (map(int, line.split()) for line in listing.splitlines())
    return [child for child, parent in pairs if parent == pid]


def test_a_server_outlives_an_interrupt_and_its_starter_but_not_its_last_client(tmp_path):
    """The starter is a project with an `app` package of its own, which ends by being killed."""
    write(tmp_path, {"app/__init__.py": "OWNER = 'user'", "handbook.md": HANDBOOK})
    script = subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (tmp_path, ROOT)))},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        owner, instance = json.loads(script.stdout.readline() or script.stderr.read())
        (server,) = children_of(script.pid)
        postgres = int((tmp_path / "library/postgres/postmaster.pid").read_text().split()[0])
        os.killpg(script.pid, signal.SIGINT)
        assert (owner, script.stdout.readline()) == ("user", "Pumps > Warranty\n")
        library = Mulu(tmp_path / "library", settings={"embedding_model": "none"})
    finally:
        script.kill()
    with library:
        assert "Creating the database" in script.communicate()[1]  # no pipe of its is held open
        assert library.health().instance == instance and library.url is None
        assert Path(f"/tmp/mulu-user-{os.geteuid()}").stat().st_mode & 0o777 == 0o700
    assert not (tmp_path / "library/postgres/postmaster.pid").exists()
    eventually(lambda: not (is_alive(server) or is_alive(postgres)))


def test_it_attaches_to_the_server_that_runs_on_its_folder(shared_server, tmp_path):
    settings = shared_server.settings.model_copy(
        update={"data_dir": tmp_path, "database_url": None}
    )
    announce(settings, shared_server.url, Mulu(url=shared_server.url).health().instance)
    with Mulu(tmp_path) as library:
        assert library.url == shared_server.url and library.health().status == "ok"
    assert not (tmp_path / "postgres").exists()


async def test_a_start_that_fails_raises_its_cause(tmp_path):
    causes = {
        "Did you mean 'llm_model'": {"llm_modle": "m"},
        "MULU_MAX_PAGES": {"max_pages": "many"},
        "MULU_USER_DICTIONARY cannot be read": {"user_dictionary": tmp_path / "absent.txt"},
    }
    starting = {cause: AsyncMulu(tmp_path, settings=given) for cause, given in causes.items()}
    for cause, library in starting.items():
        with pytest.raises(SetupError, match=cause):
            async with library:
                pass


def test_a_server_that_crashes_at_once_gives_its_last_words(tmp_path, monkeypatch, capfd):
    write(tmp_path, {"typer.py": "raise ImportError('a broken installation')"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(SetupError, match="a broken installation"):
        Mulu(tmp_path)
    assert "Traceback" in capfd.readouterr().err
