"""What the ids of a scope stand for, in the version that it reads."""

from uuid import uuid4

import pytest

from mulu import Mulu
from tests.support.team import ADMIN_KEY, team_server

RATES = "Table 1: Rates\n\n| Grade | Days |\n| --- | --- |\n| A | 5 |\n| B | 9 |"


@pytest.fixture(scope="module")
def server(new_database):
    with team_server(new_database()) as running:
        yield running


def test_parts_are_labelled_as_the_version_asked_for_has_them_or_left_out(server):
    text = f"# Leave\n\nAsk first.\n\n## Days\n\n{RATES}\n\n# Pay\n\nMonthly."
    document = server.upload("rules.md", text, collection="hr", effective_from="2020-01-01")["id"]
    root, leave, days, pay = (node["id"] for node in server.nodes(document))
    (table,) = server.get(f"/documents/{document}/tables")["items"]
    parts = {"node_ids": [days, str(uuid4()), pay], "table_ids": [table["id"]]}

    with Mulu(url=server.url, api_key=ADMIN_KEY) as library:
        first = library.labels(**parts).model_dump(mode="json")
    assert first["documents"] == [
        {"id": document, "filename": "rules.md", "collection": "hr", "version": 1}
    ]
    assert [(s["title"], s["ancestor_ids"]) for s in first["sections"]] == [
        ("Days", [root, leave]),
        ("Pay", [root]),
    ]
    assert [(t["caption"], t["node_path"]) for t in first["tables"]] == [
        ("Table 1: Rates", "Leave > Days")
    ]

    server.upload("rules.md", "# Travel\n\nBy train.\n\n# Pay\n\nMonthly.", to=document)
    parts["document_ids"] = [document, str(uuid4())]
    for earlier in ({"version": 1}, {"as_of": "2021-06-01"}):
        assert server.post("/labels", **parts, **earlier) == first
    now = server.post("/labels", **parts)  # though the first version is open by now
    assert ([s["id"] for s in now["sections"]], now["tables"]) == ([pay], [])
    before = server.post("/labels", **parts, as_of="2019-01-01")
    assert ([d["version"] for d in before["documents"]], before["sections"]) == ([None], [])

    server.http.delete(f"/documents/{document}")
    assert not any(server.post("/labels", **parts).values())
