import pytest

from tests.support.server import Api
from tests.support.team import ADMIN_KEY, team_server
from tests.support.terminal import Terminal

AS_ADMIN = ("--api-key", ADMIN_KEY)


@pytest.fixture(scope="module")
def terminal(new_database):
    with team_server(new_database(), worker=False) as server:
        terminal = Terminal(server.url)
        terminal.url = server.url
        yield terminal


def create(terminal, name, *options):
    return terminal.run("keys", "create", name, "-c", "hr", *options, *AS_ADMIN).stdout.strip()


def test_create_prints_only_the_secret_and_list_never_does(terminal):
    key = create(terminal, "人事部", "-c", "legal", "--write")
    info = Api(terminal.url, key).get("/info")
    assert (info["collections"], info["can_write"]) == (["hr", "legal"], True)
    table = terminal.run("keys", "list", *AS_ADMIN).stdout
    assert "人事部" in table and "hr, legal" in table and key[:10] in table and key not in table


@pytest.mark.parametrize("by", ["id", "name", "key"])
def test_a_key_is_revoked_by_its_id_its_name_or_itself(terminal, by):
    issued = terminal.json("keys", "create", f"by-{by}", "-c", "hr", *AS_ADMIN)
    assert terminal.json("list", "--api-key", issued["key"]) == {"items": []}
    assert terminal.json("keys", "revoke", issued[by], *AS_ADMIN) == {"revoked": issued["id"]}
    assert "revoked" in terminal.error("list", "--api-key", issued["key"])


def test_a_name_that_fits_two_keys_revokes_neither(terminal):
    keys = [create(terminal, "twin") for _ in range(2)]
    assert "Give an id" in terminal.error("keys", "revoke", "twin", *AS_ADMIN)
    assert [Api(terminal.url, key).get("/info")["key_name"] for key in keys] == ["twin"] * 2


def test_mistakes_are_explained_without_the_secret(terminal):
    unknown = "mulu_" + "a" * 43
    assert unknown not in terminal.error("keys", "revoke", unknown, *AS_ADMIN)
    assert "--api-key" in terminal.error("keys", "list")
    assert "admin key" in terminal.error("keys", "list", "--api-key", create(terminal, "reader"))


def test_a_revoked_keys_conversations_are_kept_until_they_are_deleted(terminal):
    Api(terminal.url, create(terminal, "leaver")).ask("Is there any leave?")
    assert "1 conversation kept" in terminal.run("keys", "revoke", "leaver", *AS_ADMIN).stdout
    deleting = ("keys", "revoke", "leaver", "--delete-conversations", *AS_ADMIN)
    assert "1 conversation deleted" in terminal.run(*deleting).stdout
    assert "conversation" not in terminal.run(*deleting).stdout
