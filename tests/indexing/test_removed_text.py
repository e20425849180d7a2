"""What models wrote about a passage goes with the last version that holds the passage."""

import io
import re
import zlib
from base64 import b64encode

import pytest
from PIL import Image

from tests.support.model import shown
from tests.support.revising import correct

SECRET = "marzipan"
FILLER = "The crew goes over the whole boat again and writes what it finds in the log. "


@pytest.fixture
def api(chat_server):
    def summary(prompt):
        words = re.findall(rf"{SECRET}|MARK\d+", shown(prompt)[0])
        return {"summary": " ".join(["Holds", *words])}

    chat_server.afresh().script["summary"] = summary
    yield chat_server
    chat_server.sql("DELETE FROM documents")


def tables_that_hold(api, word):
    tables = [
        row[0] for row in api.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    ]
    found = [t for t in tables if api.sql(f"SELECT FROM {t} r WHERE strpos(r::text, $1) > 0", word)]
    for table, unpack in (("version_parts", zlib.decompress), ("original_files", bytes)):
        held = b"".join(unpack(data) for (data,) in api.sql(f"SELECT data FROM {table}"))
        found += [table] * (word.encode() in held)
    return found


def test_forgetting_a_version_removes_all_that_only_it_held(api):
    kept = "# Hull\n\nSand the planks.\n\n"
    document_id = api.upload(f"{SECRET}.md", f"{kept}# On {SECRET}\n\nSee {SECRET} Act.")["id"]
    api.upload("boat.md", kept, to=document_id)
    api.search("planks", version=1)
    assert {"versions", "version_parts", "doc_nodes"} <= {*tables_that_hold(api, SECRET)}
    assert api.http.delete(f"/documents/{document_id}/versions/1").status_code == 204
    assert tables_that_hold(api, SECRET) == []


def test_the_summaries_of_a_removed_section_go_as_soon_as_it_does(api):
    kept = "# Hull\n\nSand the planks.\n\n"
    document_id = api.upload("boat.md", f"{kept}# Gate\n\nThe code is {SECRET}.")["id"]
    assert "model_outputs" in tables_that_hold(api, SECRET)
    api.script["summary"] = "no JSON"  # so no later summary can have tidied up
    api.upload("boat.md", kept, to=document_id, keep_earlier=False)
    assert tables_that_hold(api, SECRET) == []


def test_of_a_long_section_only_the_edited_piece_is_forgotten_and_paid_for_again(api):
    def log(last):
        pages = [f"MARK{n} opens the page. {FILLER * 45}" for n in range(4)]
        return "# Log\n\n" + "\n\n".join(pages) + f" The code is {last}."

    document_id = api.upload("log.md", log(SECRET))["id"]
    stored = len(api.sql("SELECT FROM model_outputs"))
    for edition in ("unknown", "lost", "secret"):
        api.endpoint.requests.clear()
        api.upload("log.md", log(edition), to=document_id, keep_earlier=False)
        assert sum(FILLER in prompt for prompt in api.prompts("summary")) == 1
    assert tables_that_hold(api, SECRET) == []
    assert len(api.sql("SELECT FROM model_outputs")) == stored


def test_the_pieces_of_a_long_section_go_with_the_title_that_they_were_written_under(api):
    api.script["summary"] = lambda prompt: {"summary": f"Secret: {SECRET * (SECRET in prompt)}."}
    document_id = api.upload("log.md", f"# On {SECRET}\n\n{FILLER * 90}")["id"]
    api.upload("log.md", f"# Log\n\n{FILLER * 90}", to=document_id, keep_earlier=False)
    assert "model_outputs" not in tables_that_hold(api, SECRET)


def test_the_description_of_a_removed_picture_goes(api):
    Image.linear_gradient("L").save(picture := io.BytesIO(), "PNG")
    figure = f"![](data:image/png;base64,{b64encode(picture.getvalue()).decode()})"
    api.script["figure"] = {"description": f"A note that says {SECRET}."}
    document_id = api.upload("boat.md", f"# Hull\n\nSand the planks.\n\n{figure}")["id"]
    assert SECRET in api.text(document_id)
    api.upload("boat.md", "# Hull\n\nSand the planks.", to=document_id, keep_earlier=False)
    assert tables_that_hold(api, SECRET) == []


def test_a_heading_proposed_for_a_removed_passage_goes(api):
    first, second = FILLER * 15, f"The gate opens to the word {SECRET}, and to no other."
    openings = {"Rounds": first[:40], f"About {SECRET}": second[:40]}
    api.script["outline"] = {"sections": [{"title": t, "opening": o} for t, o in openings.items()]}
    document_id = api.upload("log.txt", f"{first}\n\n{second}")["id"]
    assert [node["title"] for node in api.nodes(document_id)[1:]] == list(openings)
    api.upload("log.txt", first, to=document_id, keep_earlier=False)
    assert [node["title"] for node in api.nodes(document_id)[1:]] == ["Rounds"]
    assert tables_that_hold(api, SECRET) == []


def test_a_correction_keeps_nothing_of_the_removed_text_that_followed_its_heading(api):
    document_id = api.upload("boat.md", f"# Gate\n\nThe code is {SECRET}.")["id"]
    api.ok(correct(api, document_id, "rename", "Gate", title="Door"))
    api.upload("boat.md", "# Gate\n\nAsk for the code.", to=document_id, keep_earlier=False)
    assert api.nodes(document_id)[1]["title"] == "Door"
    assert tables_that_hold(api, SECRET) == []


def test_a_correction_keeps_nothing_of_the_removed_heading_above_it(api):
    rest = "# Deck\n\nScrub it."
    document_id = api.upload("boat.md", f"# The {SECRET}\n\n## Gate\n\nShut it.\n\n{rest}")["id"]
    api.ok(correct(api, document_id, "rename", "Gate", title="Door"))
    api.upload("boat.md", rest, to=document_id, keep_earlier=False)
    assert tables_that_hold(api, SECRET) == []
    api.upload(
        "boat.md", f"# The {SECRET}\n\n## Gate\n\nLock it.\n\n# Gate\n\nOpen.", to=document_id
    )
    assert [node["title"] for node in api.nodes(document_id)[2:]] == ["Door", "Gate"]
