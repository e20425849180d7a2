"""A follow-up looks where the turn before it looked."""

QUESTION = "How long is the kettle warranty?"


def add_shop(mulu, shop, years):
    text = f"# Terms\n\nThe kettle warranty lasts {years} years."
    return mulu.upload(f"{shop}.md", text, collection=shop, metadata=f'{{"shop": "{shop}"}}')["id"]


def files(mulu, **fields):
    reply = mulu.post("/chat/ask", question=QUESTION, **fields)
    return {source["filename"] for source in reply["sources"]}


def test_a_scope_is_kept_until_another_is_given(start):
    mulu = start()
    north, south = add_shop(mulu, "north", "two"), add_shop(mulu, "south", "five")
    scopes = {
        "document_ids": [north],
        "node_ids": [mulu.chunks(north)[0]["node_id"]],
        "collections": ["north"],
        "filter": {"shop": "north"},
    }
    changes = [{}, {}, {"document_ids": [south]}, {}, {"filter": {}}, {}]
    for field, value in scopes.items():
        begun = mulu.post("/chat/ask", question=QUESTION, **{field: value})["conversation_id"]
        found = [files(mulu, conversation_id=begun, **change) for change in changes]
        assert found == [{"north.md"}] * 2 + [{"south.md"}] * 2 + [{"north.md", "south.md"}] * 2
        turns = mulu.get(f"/conversations/{begun}")["turns"]
        assert [turn["scope"][field] for turn in turns[:3]] == [value] * 3


def test_a_kept_scope_shrinks_with_its_documents_and_never_widens(start):
    mulu = start()
    north, south, _ = (add_shop(mulu, *shop) for shop in (("n", 2), ("s", 5), ("e", 9)))
    first = mulu.post("/chat/ask", question=QUESTION, document_ids=[north, south])
    going_on = {"conversation_id": first["conversation_id"]}
    mulu.http.delete(f"/documents/{north}")
    assert files(mulu, **going_on) == {"s.md"}
    mulu.http.delete(f"/documents/{south}")
    refused = mulu.http.post("/chat/ask", json={"question": QUESTION, **going_on})
    assert refused.status_code == 404 and "no longer there" in refused.json()["detail"]
