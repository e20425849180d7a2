"""`mulu db`: a library is dumped while it serves, and restored into another data folder."""

import signal
from types import SimpleNamespace

import pytest

from tests.conftest import make_settings
from tests.support.server import Api, Server
from tests.support.team import ADMIN_KEY, member
from tests.support.terminal import Terminal

TEXT = "# 保修\n\n保修期为三年。\n"


def serve(folder):
    return Server(make_settings(data_dir=folder, embedding_model="none", api_key=ADMIN_KEY))


@pytest.fixture(scope="module")
def on():
    """Gives a terminal on a data folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(signal, "signal", lambda number, handler: None)
        patch.setattr("app.cli.database.start_logging", lambda settings, quiet: None)

        def terminal(folder):
            patch.setattr("app.config.load_settings", lambda: make_settings(data_dir=folder))
            return Terminal(None)

        yield terminal


@pytest.fixture(scope="module")
def library(on, tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    server, dump = serve(folder / "data"), folder / "备份.dump"
    try:
        document, key = server.upload("规定.md", TEXT, collection="hr"), member(server, "hr").key
        terminal = on(folder / "data")
        terminal.run("db", "dump", dump)
        refusal = terminal.error("db", "restore", dump, "--replace")
    finally:
        server.stop()
    return SimpleNamespace(
        data=folder / "data", dump=dump, document=document, key=key, refusal=refusal
    )


def test_a_dump_restores_documents_originals_and_keys_elsewhere(on, library, tmp_path):
    assert library.dump.stat().st_mode & 0o777 == 0o600
    on(tmp_path).run("db", "restore", library.dump)
    server = serve(tmp_path)
    try:
        reader = Api(server.url, library.key)
        assert reader.get("/documents")["items"] == [library.document]
        assert "三年" in reader.search("保修期")["results"][0]["content"]
        assert reader.http.get(f"/documents/{library.document['id']}/file").text == TEXT
        assert server.upload("new.md", "More text.")["status"] == "ready"
    finally:
        server.stop()


def test_a_library_in_use_is_not_replaced(library):
    assert "Another Mulu is using" in library.refusal


def test_only_a_whole_dump_of_a_known_schema_replaces_a_library(on, library, tmp_path, capfd):
    terminal, cut, later = on(library.data), tmp_path / "cut", tmp_path / "later"

    def psql(statement):
        terminal.run("db", "psql", "-XAtc", statement)
        return capfd.readouterr().out.strip()

    psql("UPDATE documents SET filename = 'renamed'; UPDATE alembic_version SET version_num = '9'")
    terminal.run("db", "dump", later)
    cut.write_bytes(library.dump.read_bytes()[:-2000])
    assert "--replace" in terminal.error("db", "restore", library.dump)
    assert "library is unchanged" in terminal.error("db", "restore", cut, "--replace")
    assert "later Mulu" in terminal.error("db", "restore", later, "--replace")
    assert psql("SELECT filename FROM documents") == "renamed"
    terminal.run("db", "restore", library.dump, "--replace")
    assert psql("SELECT filename FROM documents") == "规定.md"
    assert not (library.data / "postgres" / "postmaster.pid").exists()


def test_a_mistyped_folder_does_not_pass_for_a_backup(on, library, tmp_path):
    assert "no library" in on(tmp_path / "typo").error("db", "dump", tmp_path / "a.dump")
    assert "cannot be written" in on(library.data).error("db", "dump", tmp_path / "no" / "a.dump")
    assert list(tmp_path.iterdir()) == []
