"""The commands for versions and references, which also exercise the package's methods."""

import pytest

from tests.support.terminal import Terminal, write
from tests.support.versions import POLICY, SECOND, STATUTE


@pytest.fixture
def terminal(start, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"policy.md": POLICY, "new.md": SECOND, "law.txt": STATUTE}))
    return Terminal(start().url)


def test_versions_are_dated_compared_searched_restored_and_forgotten(terminal):
    terminal.run("add", "policy.md", "--effective-from", "2022-01-01")
    terminal.run("update", "policy.md", "new.md", "--effective-from", "2023-01-01")
    listed = terminal.run("versions", "new.md").stdout
    assert "today, from 2023-01-01" in listed and "from 2022-01-01, until 2023-01-01" in listed
    diff = terminal.run("diff", "new.md").stdout
    assert "  - Staff get 10 days" in diff and "  York · Limit\n  - 80\n  + 85" in diff
    found = terminal.run("search", "annual leave", "--as-of", "2022-05-05").stdout
    assert "policy.md (version 1)" in found and "10 days" in found
    assert "Ferries" in terminal.run("tree", "new.md", "--version", 1).stdout
    query = ("--version", 1, "--sql", "SELECT sum(Limit_) FROM t")
    assert terminal.json("tables", "new.md", *query)["rows"] == [[170]]
    terminal.run("versions", "new.md", "--date", 1, "--effective-from", "2020-02-02")
    terminal.run("versions", "new.md", "--restore", 1)
    kept = terminal.json("versions", "policy.md", "--forget", 2)["items"]
    assert [(v["version"], v["effective_from"]) for v in kept] == [(3, None), (1, "2020-02-02")]
    assert "as_of" in terminal.error("search", "leave", "--as-of", "May")


def test_two_documents_are_compared_old_first(terminal):
    terminal.run("add", "policy.md", "new.md")
    (edit,) = terminal.json("diff", "policy.md", "new.md")["sections"][0]["edits"]
    assert (edit["old"], edit["new"]) == ("10", "15")


def test_links_and_occurrences_are_listed(terminal):
    terminal.run("add", "law.txt")
    assert terminal.run("links", "law.txt", "--broken").stdout.split()[-3:] == [
        "第五条",
        "本法第九十九条",
        "nowhere",
    ]
    citing = terminal.json("links", "law.txt", "--to", "第二条")["items"]
    assert [link["source"]["clause"] for link in citing] == [3, 4]
    found = terminal.run("find", "赔偿金", "--limit", 1).stdout
    assert "law.txt · 第一章 总则 · 第三条" in found and "2 occurrences." in found
