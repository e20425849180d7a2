"""The commands for documents, search and archives, with a server and without one."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

import pytest

from app.indexing import versions
from mulu import transfers
from tests.support.revising import HANDBOOK, REVISED, holding, scripted_server
from tests.support.terminal import Terminal, write

WARRANTY = "The warranty lasts two years."


@pytest.fixture(scope="module")
def server(new_database):
    with scripted_server(new_database(), llm_model=None) as running:
        yield running


@pytest.fixture
def terminal(server, tmp_path, monkeypatch):
    server.sql("DELETE FROM documents")
    monkeypatch.chdir(write(tmp_path, {"handbook.md": HANDBOOK, "v2/handbook.md": REVISED}))
    return Terminal(server.url)


@pytest.fixture
def handbook(terminal):
    return terminal.json("add", "handbook.md")["items"][0]


def test_add_takes_files_and_folders_and_goes_on_past_a_bad_one(terminal, tmp_path):
    write(tmp_path, {"docs/a/卡.txt": "保修三年。", "docs/blank.md": " ", "docs/~$a.docx": "x"})
    options = ("-c", "manuals", "--metadata", '{"year": 2025}', "--chunk-size", 100)
    reply = terminal.json("add", "handbook.md", "docs", *options, status=1)
    assert [
        (
            d["filename"],
            d["status"],
            d["collection"],
            d["metadata"],
            d["settings"]["chunks"]["size"],
        )
        for d in reply["items"]
    ] == [(name, "ready", "manuals", {"year": 2025}, 100) for name in ("handbook.md", "卡.txt")]
    assert reply["failed"] == [{"path": "docs/blank.md", "error": "blank.md has no text."}]
    terminal.run("add", "handbook.md", "-c", "manuals")
    assert len(terminal.json("list")["items"]) == 2


def test_list_shows_a_table_that_options_narrow(terminal, handbook):
    assert [line.split() for line in terminal.run("list").stdout.splitlines()] == [
        ["id", "file", "collection", "status", "pages", "chunks"],
        [handbook["id"][:8], "handbook.md", "default", "ready", "5"],
    ]
    assert terminal.json("list", "--status", "ready") == {"items": [handbook]}
    assert terminal.json("list", "-c", "other") == {"items": []}
    assert "No documents" in terminal.run("list", "--status", "failed").stdout


def test_tree_draws_the_outline_or_exports_it(server, terminal, handbook):
    drawn = terminal.run("tree", "handbook.md", "--depth", 1).stdout
    assert drawn.split() == ["handbook.md", "├──", "Pumps", "└──", "Valves"]
    assert "Rinse them" in terminal.run("tree", handbook["id"], "--summaries").stdout
    assert "- Valves\n  - Cleaning\n" in terminal.run("tree", "handbook.md", "--markdown").stdout
    tree = server.get(f"/documents/{handbook['id']}/tree")
    assert terminal.json("tree", handbook["id"][:8]) == tree


def test_text_that_looks_like_markup_is_printed_as_it_is(terminal, tmp_path):
    write(tmp_path, {"[b]old.md": "# [/red] :smile:\n\nA [bold]gasket[/nope]."})
    assert "[b]old.md" in terminal.run("add", "[b]old.md").stdout
    assert "[/red] :smile:" in terminal.run("tree", "[b]old.md").stdout
    assert "A [bold]gasket[/nope]." in terminal.run("search", "gasket").stdout


def test_search_and_ask_show_where_the_words_are(terminal, handbook):
    question = "How long does the warranty last?"
    (hit,) = terminal.json("search", question, "-k", 1, "-d", "handbook.md")["results"]
    assert (hit["content"], hit["node_path"]) == (WARRANTY, "Pumps > Warranty")
    assert terminal.json("ask", question)["citations"][0]["quote"] == WARRANTY
    for command in ("search", "ask"):
        shown = terminal.run(command, question).stdout
        assert WARRANTY in shown and "handbook.md · Pumps > Warranty" in shown


def test_remove_deletes_all_that_are_named_or_none(terminal, handbook):
    assert "no document" in terminal.error("remove", "handbook.md", uuid4())
    (twin,) = terminal.json("add", "v2")["items"]
    assert "fits 2 documents" in terminal.error("remove", "handbook.md")
    assert terminal.json("remove", twin["id"][:8], twin["id"]) == {"removed": [twin["id"]]}
    assert terminal.run("remove", "handbook.md").stdout == "Removed 1 document.\n"
    assert terminal.json("list") == {"items": []}


def test_update_lists_what_changed(terminal, handbook, tmp_path):
    assert terminal.run("update", "handbook.md", "v2/handbook.md").stdout.splitlines() == [
        "changed  Pumps > Warranty",
        "1 of 5 chunks are new.",
        "handbook.md is at version 2.",
    ]
    write(tmp_path, {"blank.md": " "})
    assert "has no text" in terminal.error("update", "handbook.md", "blank.md")
    assert terminal.json("list")["items"][0]["searchable"]
    assert "failed: handbook.md: blank.md has no text" in terminal.run("list").stderr


def test_edit_changes_only_what_it_is_given(terminal, handbook):
    terminal.run("edit", "handbook.md", "--metadata", '{"year": 2026}')
    edited = terminal.json("edit", "handbook.md", "-c", "归档")
    assert (edited["metadata"], edited["collection"]) == ({"year": 2026}, "归档")


def test_reindex_takes_only_stale_documents_unless_forced(terminal, handbook, monkeypatch):
    assert "up to date" in terminal.run("reindex").stdout
    monkeypatch.setattr(versions, "CHUNKER_VERSION", 99)
    (fresh,) = terminal.json("add", "v2", "-c", "new")["items"]
    (done,) = terminal.json("reindex")["items"]
    assert (done["id"], done["status"], done["versions"]) == (
        handbook["id"],
        "ready",
        fresh["versions"],
    )
    assert terminal.json("reindex") == {"items": [], "failed": []}
    for choice in ([fresh["id"]], ["-c", "new"]):
        assert [d["id"] for d in terminal.json("reindex", "--force", *choice)["items"]] == [
            fresh["id"]
        ]


def test_reindex_and_a_repeated_import_wait_for_what_was_left_unfinished(
    server, terminal, monkeypatch
):
    refresh = transfers._refresh
    for command in (["reindex"], ["import", "all.zip"]):
        server.sql("DELETE FROM documents")
        with ExitStack() as held, monkeypatch.context() as patch:
            held.enter_context(holding(server.endpoint, "Rinse"))
            (added,) = terminal.json("add", "handbook.md", "--no-wait")["items"]
            assert (added["status"], added["searchable"]) == ("indexing", True)
            terminal.run("export", "all.zip")
            patch.setattr(transfers, "_refresh", lambda *given: (held.close(), refresh(*given))[1])
            terminal.run(*command)
            assert server.get(f"/documents/{added['id']}")["status"] == "ready"


def test_an_exported_library_is_imported_again(terminal, handbook):
    tree = terminal.json("tree", "handbook.md")["root"]
    assert terminal.json("export", "all.zip")["size"] == Path("all.zip").stat().st_size
    terminal.run("remove", "handbook.md")
    reply = terminal.json("import", "all.zip")
    assert reply == {"imported": [handbook["id"]], "skipped": [], "failed": []}
    assert terminal.json("tree", "handbook.md")["root"] == tree
    assert terminal.run("import", "all.zip").stdout == "0 imported, 1 skipped, 0 failed.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "handbook.md", "--metadata", "{"], "not valid JSON"),
        (["add", "empty"], "no file there"),
        (["tree", "nothing.md"], "No document has the id or name"),
        (["edit", "a.md"], "Say what to change"),
        (["edit", "a.md", "--metadata", "[1]"], "JSON object"),
        (["reindex", uuid4()], "no document"),
        (["export", "a.zip", "-c", "typo"], "no collection 'typo'"),
        (["export", "handbook.md/a.zip"], "cannot be written"),
        (["import", "handbook.md"], "not a Mulu archive"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing_behind(terminal, tmp_path, arguments, cause):
    (tmp_path / "empty").mkdir()
    assert cause in terminal.error(*arguments)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "handbook.md", "v2"]


def in_a_process(folder, *arguments, **settings):
    environment = {f"MULU_{name.upper()}": str(value) for name, value in settings.items()}
    environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )


def test_commands_work_without_a_server(new_database, tmp_path, monkeypatch):
    settings = {"database_url": new_database(), "embedding_model": "none", "data_dir": tmp_path}

    write(tmp_path, {"handbook.md": HANDBOOK})
    done = in_a_process(tmp_path, "-m", "app.cli", "add", "handbook.md", "--json", **settings)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["items"][0]["status"] == "ready"

    for name, value in settings.items():
        monkeypatch.setenv(f"MULU_{name.upper()}", str(value))
    monkeypatch.chdir(tmp_path)
    answer = Terminal(None).json("ask", "How long does the warranty last?")
    assert answer["citations"][0]["quote"] == WARRANTY


def test_help_loads_no_model_or_database_code(tmp_path):
    done = in_a_process(tmp_path, "-X", "importtime", "-m", "app.cli", "--help")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sync" in done.stdout and "app.cli.sync" in loaded
    heavy = {"app.store", "app.inference", "app.indexing", "app.api", "app.formats", "app.runtime"}
    assert not loaded & {*heavy, "asyncpg", "ctranslate2", "fastapi", "numpy", "openai"}


def test_a_terminal_without_chinese_gets_escapes_and_valid_json(terminal, server, tmp_path):
    terminal.run("add", write(tmp_path, {"卡.txt": "保修三年，含 café 机。"}) / "卡.txt")

    def printed(*flags):
        command = [sys.executable, "-m", "app.cli", "search", "保修", "--url", server.url, *flags]
        return subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})

    assert rb"\u4fdd\u4fee" in printed()
    assert json.loads(printed("--json"))["results"][0]["content"] == "保修三年，含 café 机。"
