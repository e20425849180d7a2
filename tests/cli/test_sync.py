import errno
import json
import os
import re
import threading
from contextlib import nullcontext
from uuid import uuid4

import httpx
import pytest

from app.cli import progress
from mulu import Mulu, api, transfers
from mulu.transport import BlockingTransport
from tests.support.revising import HANDBOOK, REVISED, scripted_server
from tests.support.terminal import Terminal, write

FILES = {"a/notes.md": "Same words.", "b/notes.md": "Same words.", "手册.md": HANDBOOK}
GROUPS = ("added", "updated", "skipped", "deleted", "missing", "ignored")


@pytest.fixture(scope="module")
def server(new_database):
    with scripted_server(new_database(), llm_model=None, max_upload_mb=1) as running:
        yield running


@pytest.fixture
def terminal(server):
    return Terminal(server.url)


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / uuid4().hex, FILES)


def stored(server, folder):
    listed = server.get("/documents", collection=folder.name)["items"]
    return {document["source_path"]: document for document in listed}


def groups(outcome):
    failed = {"failed": [failure["path"] for failure in outcome["failed"]]}
    named = {group: outcome[group] for group in GROUPS} | failed
    return {group: sorted(names) for group, names in named.items() if names}


def intercept(monkeypatch, before_upload):
    """If ``before_upload`` returns a response, that stands for the server's."""
    send = BlockingTransport.send

    def intercepted(self, request):
        is_upload = request.headers.get("content-type", "").startswith("multipart/")
        if is_upload and isinstance(response := before_upload(), httpx.Response):
            return nullcontext(response)
        return send(self, request)

    monkeypatch.setattr(BlockingTransport, "send", intercepted)


def refusal(code):
    status = 503 if code == "database_unavailable" else 429
    return httpx.Response(status, json={"code": code, "detail": "Not now."})


def test_metadata_goes_to_new_changed_and_unchanged_files(server, terminal, folder):
    def sync(metadata, *flags):
        return groups(terminal.json("sync", folder, "--metadata", json.dumps(metadata), *flags))

    def held():
        return [document["metadata"] for document in stored(server, folder).values()]

    first, second = {"team": "IT", "open": 1, "large": 1e20, "rate": 2.0}, {"open": 1}
    assert sync(first) == {"added": sorted(FILES)} and held() == [first] * 3
    assert sync(first) == groups(terminal.json("sync", folder)) == {"skipped": sorted(FILES)}
    assert sync(first | {"open": True}, "--dry-run") == {"updated": sorted(FILES)}
    assert held() == [first] * 3

    write(folder, {"手册.md": f"---\nyear: 2025\n---\n{REVISED}"})
    assert sync(second) == {"updated": sorted(FILES)}
    assert held().count(second) == 2 and second | {"year": 2025} in held()
    assert sync(second) == {"skipped": sorted(FILES)}  # front matter is no difference
    assert sync({}, "--force") == {"updated": sorted(FILES)} and held().count({}) == 2


def test_files_are_matched_by_path_and_skipped_by_content(server, terminal, folder):
    assert groups(terminal.json("sync", folder)) == {"added": sorted(FILES)}
    before = stored(server, folder)
    assert {document["status"] for document in before.values()} == {"ready"}

    write(folder, {"手册.md": REVISED, "a/notes.md": "Same words.", "new.txt": "New."})
    (folder / "b/notes.md").unlink()
    moved = folder.rename(folder.with_name("elsewhere"))
    lines = terminal.run("sync", moved, "-c", folder.name).stdout.splitlines()
    assert lines[:3] == ["added    new.txt", "updated  手册.md", "missing  b/notes.md"]
    assert "1 added, 1 updated, 1 skipped, 0 deleted, 1 missing, 0 failed, in " in lines[3]
    after = stored(server, folder)
    assert (after["手册.md"]["id"], after["手册.md"]["version"]) == (before["手册.md"]["id"], 2)
    assert all(after[name] == before[name] for name in ("a/notes.md", "b/notes.md"))


def test_prune_deletes_only_what_was_synced_and_a_dry_run_changes_nothing(server, terminal, folder):
    terminal.run("sync", folder)
    server.upload("by-hand.md", "Uploaded.", collection=folder.name)
    before = stored(server, folder)
    (folder / "a/notes.md").rename(folder / "moved.md")
    write(folder, {"手册.md": REVISED})
    expected = {
        "added": ["moved.md"],
        "updated": ["b/notes.md", "手册.md"],
        "deleted": ["a/notes.md"],
    }
    assert groups(terminal.json("sync", folder, "--prune", "--force", "--dry-run")) == expected
    assert stored(server, folder) == before

    server.endpoint.requests.clear()
    assert groups(terminal.json("sync", folder, "--prune", "--force")) == expected
    after = stored(server, folder)
    assert after.keys() == {None, "moved.md", "b/notes.md", "手册.md"}
    forced = after["b/notes.md"]
    assert (forced["version"], forced["changes"]["reused"]) == (1, 1)


def test_bad_files_are_listed_and_lock_files_ignored(server, terminal, folder):
    locks = dict.fromkeys(("~$plan.docx", ".~lock.plan.odt#", ".git/x.md", "._a.md"), b"\0lock")
    bad = {"blank.md": " \n", "cut.docx": b"PK\3\4", "huge.txt": b"x" * (2 << 20)}
    write(folder, locks | bad | {"tool.exe": b"MZ"})
    (folder / "dangling.md").symlink_to("nowhere")
    result = terminal.run("sync", folder, "--json", status=1)
    assert groups(json.loads(result.stdout)) == {
        "added": sorted(FILES),
        "ignored": ["tool.exe"],
        "failed": ["blank.md", "cut.docx", "dangling.md", "huge.txt"],
    }
    for cause in ("blank.md: It has no text", "cut off", "limit of 1 MB", "tool.exe"):
        assert cause in result.stderr
    assert stored(server, folder).keys() == FILES.keys()


def test_a_file_gone_bad_keeps_its_last_good_version_and_is_listed_until_mended(
    server, terminal, folder
):
    terminal.run("sync", folder)
    write(folder, {"手册.md": " \n"})
    for _ in range(2):
        assert groups(terminal.json("sync", folder, "--prune", status=1))["failed"] == ["手册.md"]
    assert server.text(stored(server, folder)["手册.md"]["id"]) == HANDBOOK
    write(folder, {"手册.md": HANDBOOK})
    assert groups(terminal.json("sync", folder))["updated"] == ["手册.md"]
    assert stored(server, folder)["手册.md"]["status"] == "ready"


def test_what_is_in_a_folder_that_cannot_be_listed_is_not_pruned(
    server, terminal, folder, monkeypatch
):
    terminal.run("sync", folder)
    scandir = os.scandir

    def closed(path):
        if str(path) == str(folder / "a"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", closed)
    assert groups(terminal.json("sync", folder, "--prune", status=1))["failed"] == ["a"]
    assert stored(server, folder).keys() == FILES.keys()


def test_odd_names_are_matched_again_on_the_next_run(terminal, tmp_path):
    names = ["cafe\u0301.md", "soft\xadhyphen.md", 'a "b" [red]%20.md', " lead.md"]
    folder = write(tmp_path / uuid4().hex, dict.fromkeys(names, "Text."))
    added = groups(terminal.json("sync", folder))["added"]
    assert len(added) == len(names)
    assert groups(terminal.json("sync", folder, "--prune")) == {"skipped": added}


def test_another_row_limit_reads_a_sheet_again(server, terminal, tmp_path):
    folder = write(tmp_path / uuid4().hex, {"a.csv": "name,size\nant,1\nbee,2\ncow,3\n"})
    assert "note: a.csv" in terminal.run("sync", folder, "--max-rows", 1).stderr
    assert groups(terminal.json("sync", folder)) == {"skipped": ["a.csv"]}
    assert groups(terminal.json("sync", folder, "--max-rows", 0)) == {"updated": ["a.csv"]}
    assert "cow" in server.text(stored(server, folder)["a.csv"]["id"])


def test_an_interrupted_run_resumes_where_it_stopped(server, terminal, folder, monkeypatch):
    allowed = [True]

    def break_after_one():
        if not allowed:
            raise httpx.ConnectError("Connection refused")
        allowed.pop()

    with monkeypatch.context() as patch:
        intercept(patch, break_after_one)
        assert "not answering" in terminal.error("sync", folder, "--max-concurrency", 1)
    assert groups(terminal.json("sync", folder)) == {
        "skipped": ["手册.md"],
        "added": ["a/notes.md", "b/notes.md"],
    }
    assert [document["status"] for document in stored(server, folder).values()] == ["ready"] * 3


def test_max_concurrency_sets_how_many_files_are_sent_at_once(terminal, folder, monkeypatch):
    write(folder, {"fourth.md": "Text."})
    senders, pair = set(), threading.Barrier(2, timeout=60)
    intercept(monkeypatch, lambda: (senders.add(threading.get_ident()), pair.wait()))
    terminal.run("sync", folder, "--max-concurrency", 2, "--no-wait")
    assert len(senders) == 2


def test_a_full_queue_is_waited_out_and_progress_shows_in_a_log(terminal, folder, monkeypatch):
    refusals = ["queue_full", "rate_limited", "database_unavailable"]

    intercept(monkeypatch, lambda: refusals and refusal(refusals.pop()))
    monkeypatch.setattr(api, "RETRY_SECONDS", 0)
    monkeypatch.setattr(progress, "LINE_SECONDS", 0)
    result = terminal.run("sync", folder, "--max-concurrency", 1)
    assert "3 added" in result.stdout
    assert re.fullmatch(r"Indexing 3/3, \S+ elapsed, 0:00:00 left", result.stderr.splitlines()[-1])


def test_an_interrupt_does_not_wait_for_a_full_queue(terminal, folder, monkeypatch):
    refused = threading.Event()

    def refuse():
        refused.set()
        return refusal("queue_full")

    def interrupt(*_):
        refused.wait()
        raise KeyboardInterrupt

    intercept(monkeypatch, refuse)
    monkeypatch.setattr(api, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(transfers, "_refresh", interrupt)
    terminal.run("sync", folder, status=130)


def test_a_watch_sends_what_changes_and_waits_out_a_server_that_is_away(
    server, folder, monkeypatch, caplog
):
    monkeypatch.setattr("mulu.operations.folders.WATCH_SECONDS", 0.01)
    outages = [httpx.ConnectError("Connection refused")] * 2

    def fail_twice():
        if outages:
            raise outages.pop()

    with Mulu(url=server.url) as library:
        reports = library.watch(folder, prune=True)
        assert sorted(next(reports).added) == sorted(FILES)
        intercept(monkeypatch, fail_twice)
        write(folder, {"手册.md": REVISED, "~$lock.docx": "x"})
        os.utime(folder / "手册.md", (0, 0))  # as when an older copy is put back
        (folder / "a/notes.md").unlink()
        report = next(reports)
    assert (report.added, report.updated, report.deleted) == ([], ["手册.md"], ["a/notes.md"])
    assert caplog.text.count("not answering") == 1
