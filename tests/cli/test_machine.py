"""`mulu doctor` and `mulu prefetch`."""

import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from app.store.embedded.packages import install_postgres
from tests.conftest import make_settings
from tests.support.endpoint import Refusal
from tests.support.terminal import Terminal

NO_MODELS = {"embedding_model": "none", "rerank_model": "none", "ocr": False}


@pytest.fixture
def terminal(tmp_path, monkeypatch):
    """Gives a terminal with these settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("app.cli.machine.start_logging", lambda settings, quiet=False: None)

    def configured(**values):
        monkeypatch.setattr("app.config.load_settings", lambda: make_settings(**NO_MODELS | values))
        return Terminal(None)

    return configured


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # bound, and not listening
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def remote(endpoint):
    return {
        f"{kind}_{name}": value
        for kind in ("embedding", "rerank", "llm")
        for name, value in {"model": "m", "base_url": endpoint.url, "api_key": "sk-secret"}.items()
    }


def checks(terminal, *, healthy):
    report = terminal.json("doctor", status=0 if healthy else 1)
    assert report["ok"] is healthy and "secret" not in str(report)
    return {check["name"]: f"{check['status']}: {check['detail']}" for check in report["checks"]}


def test_doctor_calls_each_model_and_passes(terminal, new_database, endpoint):
    found = checks(terminal(database_url=new_database(), **remote(endpoint)), healthy=True)
    assert found["database"].startswith("ok: PostgreSQL 18") and "pgvector 0." in found["database"]
    assert found["embedder"] == "ok: m, 64 dimensions."
    assert all(endpoint.bodies(path) for path in ("embeddings", "rerank", "completions"))


def test_doctor_names_the_setting_behind_each_fault(terminal, new_database, endpoint, closed_port):
    endpoint.chat = endpoint.embeddings = endpoint.rerank = lambda _: Refusal(401, "No: sk-secret")
    broker = f"amqp://mulu:broker-secret@127.0.0.1:{closed_port}/"
    broken = terminal(database_url=new_database(), amqp_url=broker, **remote(endpoint))
    found = checks(broken, healthy=False)
    settings = {"broker": "AMQP", "embedder": "EMBEDDING", "reranker": "RERANK", "chat": "LLM"}
    for name, setting in settings.items():
        assert found[name].startswith("fault") and f"MULU_{setting}_" in found[name]


def test_doctor_goes_on_without_a_database_and_spots_slips(terminal, closed_port, tmp_path):
    (tmp_path / ".env").write_text("MULU_LLM_MODLE=m\n")
    url = f"postgresql://mulu:db-secret@127.0.0.1:{closed_port}/mulu"
    found = checks(terminal(database_url=url, api_key="short", llm_api_key="k"), healthy=False)
    assert found["database"].startswith("fault") and "MULU_DATABASE_URL" in found["database"]
    assert "Did you mean MULU_LLM_MODEL?" in found["settings"]
    assert found["access"].startswith("warning") and found["chat"].startswith("warning")


def test_doctor_reports_settings_that_do_not_load(monkeypatch):
    monkeypatch.setenv("MULU_MAX_PAGES", "many")
    assert "MULU_MAX_PAGES" in Terminal(None).run("doctor", status=1).stdout


def test_prefetch_holds_only_what_the_settings_would_download(terminal, endpoint, tmp_path):
    reply = terminal(database_url="postgresql://db/mulu", **remote(endpoint)).json("prefetch", "c")
    assert reply == {"cache_dir": str(tmp_path / "c"), "contents": []}


def test_a_prefetched_cache_works_from_another_place_with_no_channel(terminal, tmp_path):
    (contents,) = terminal().json("prefetch")["contents"]
    assert contents.startswith("PostgreSQL")
    cache, moved = make_settings().cache_dir, tmp_path / "moved"
    # Only what an installation is rebuilt from, since a whole copy is slow.
    shutil.copytree(cache / "postgresql-18" / "conda-meta", moved / "postgresql-18" / "conda-meta")
    shutil.copy(cache / "postgresql-18" / "installed-at", moved / "postgresql-18")
    (moved / "conda").mkdir()
    (moved / "conda" / "packages").symlink_to(cache / "conda" / "packages")
    programs = install_postgres(moved, (tmp_path / "no-channel").as_uri())
    said = subprocess.run([programs / "pg_config", "--sharedir"], capture_output=True, text=True)
    assert said.stdout.startswith(str(moved)) and (programs / "postgres").is_file()
    shutil.rmtree(moved)


def test_models_are_asked_of_the_mirror(terminal, tmp_path, monkeypatch):
    asked = []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever, args=(0.02,), daemon=True).start()
        values = {"hf_endpoint": f"http://127.0.0.1:{mirror.server_port}/", "database_url": "x"}
        error = terminal(embedding_model="acme/absent", **values).error("prefetch", tmp_path)
        mirror.shutdown()
    assert any(path.startswith("/api/models/acme/absent") for path in asked)
    assert "acme/absent is not available" in error and "MULU_HF_ENDPOINT" in error


def test_doctor_does_not_guess_the_model_of_a_library_that_is_away(terminal, closed_port):
    url = f"postgresql://mulu@127.0.0.1:{closed_port}/mulu"
    found = checks(terminal(database_url=url, embedding_model=None), healthy=False)
    assert found["embedder"].startswith("warning: Not tested")
