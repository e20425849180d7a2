"""Summaries, proposed outlines and figure descriptions, from a scripted chat model."""

import base64
import io
import re

import pytest
from PIL import Image

from app.indexing import model_calls
from app.indexing.summarising import DIRECT_LENGTH
from tests.support.endpoint import Refusal
from tests.support.model import shown
from tests.support.server import eventually

BOAT = (
    "# Hull\n\n## Paint\n\nSand the planks, then paint them.\n\n## Keel\n\nTighten the bolts.\n\n"
    "# Rig\n\n## Mast\n\nGrease the track.\n\n## Sails\n\nRinse off the salt.\n"
)
FILLER = "The crew goes over the whole boat again and writes what it finds in the log. "


@pytest.fixture
def api(chat_server):
    yield chat_server.afresh()
    chat_server.sql("DELETE FROM documents WHERE status = 'partial'")  # or they are tried for ever


def by_title(api, document):
    return {node["title"]: node for node in api.nodes(document["id"])}


def marks(prompt):
    """A summary that keeps every MARKn of its text, so that the test can see what reached it."""
    return {"summary": " ".join(["Holds", *re.findall(r"MARK\d+", shown(prompt)[0])])}


def test_a_short_document_is_summarised_directly_with_a_call_a_section(api):
    document = api.upload("boat.md", BOAT)
    nodes = by_title(api, document)
    assert (document["status"], document["summary"]) == ("ready", "A written summary.")
    assert {(n["summary"], *n["keywords"]) for n in nodes.values()} == {
        ("A written summary.", "written")
    }
    assert len(api.prompts("summary")) == len(nodes) == 7
    assert shown(api.prompts("summary")[-1])[0].strip() == api.text(document["id"]).strip()


def test_the_last_page_of_a_long_document_counts_like_the_first(api):
    pages = [f"MARK{n} opens the page. {FILLER * 40}" for n in range(6)]
    text = "# Log\n\n" + "\n\n".join(pages[:5]) + f"\n\n# Index\n\n{pages[5]} MARK6 ends it."
    api.script["summary"] = marks
    document = api.upload("log.md", text)
    assert re.findall(r"\d", document["summary"]) == list("0123456")
    assert max(len(shown(prompt)[0]) for prompt in api.prompts("summary")) <= DIRECT_LENGTH


def test_summaries_too_long_for_one_call_are_reduced_in_rounds(api):
    api.script["summary"] = lambda prompt: {"summary": f"{marks(prompt)['summary']}. {FILLER * 9}"}
    text = "".join(f"# Day {n}\n\nMARK{n} is here. {FILLER * 6}\n\n" for n in range(12))
    document = api.upload("log.md", text)
    assert re.findall(r"\d+", document["summary"]) == [str(n) for n in range(12)]
    assert max(len(shown(prompt)[0]) for prompt in api.prompts("summary")) <= DIRECT_LENGTH


def test_a_chinese_document_is_summarised_in_chinese_and_keywords_may_be_one_string(api):
    api.script["summary"] = {"summary": "讲保修。", "keywords": "保修、期限，手机"}
    document = api.upload("保修.md", "iPhone 15 Pro 自领用之日起保修两年。")
    assert "Write in Chinese" in api.prompts("summary")[0]
    assert api.nodes(document["id"])[0]["keywords"] == ["保修", "期限", "手机"]


def test_the_same_text_is_paid_for_once_in_a_collection(api):
    api.upload("boat.md", BOAT)
    api.endpoint.requests.clear()
    copy = api.upload("copy.md", BOAT.replace("Rinse off", "Brush off"))
    assert len(api.prompts("summary")) == 3  # Sails, Rig and the document
    usage = f"/documents/{copy['id']}/usage"
    eventually(lambda: api.get(usage)["calls"] == 3)
    assert [(i["purpose"], i["prompt_tokens"]) for i in api.get(usage)["items"]] == [
        ("summary", 300)
    ]


def test_after_an_outage_only_the_missing_summaries_are_asked_for(api):
    api.script["summary"] = lambda p: Refusal(503) if "salt" in p else {"summary": "Before."}
    document = api.upload("boat.md", BOAT)
    assert (document["status"], document["searchable"]) == ("partial", True)
    assert "keep an extractive summary" in str(document["error"])
    assert by_title(api, document)["Sails"]["summary"] == "Rinse off the salt."
    assert api.search("salt")["results"][0]["node_title"] == "Sails"
    api.script["summary"] = {"summary": "After."}
    eventually(lambda: api.get(f"/documents/{document['id']}")["status"] == "ready")
    nodes = by_title(api, document)
    assert (nodes["Paint"]["summary"], nodes["Sails"]["summary"]) == ("Before.", "After.")
    assert sum('title="Paint"' in prompt for prompt in api.prompts("summary")) == 1


def test_work_that_takes_many_turns_repeats_no_call(api, monkeypatch):
    monkeypatch.setattr(model_calls, "TURN_SECONDS", 0)
    assert api.upload("boat.md", BOAT)["status"] == "ready"
    assert len(api.prompts("summary")) == len(set(api.prompts("summary"))) == 7


@pytest.mark.parametrize(
    "reply",
    ["", '{"summary": "cut sh', {"summary": "...", "keywords": ["..."]}, Refusal(400, "filtered")],
)
def test_one_unusable_reply_costs_one_summary_until_the_document_is_retried(api, reply):
    api.script["summary"] = lambda p: reply if 'title="Keel"' in p else {"summary": "Written."}
    document = api.upload("boat.md", BOAT)
    extracted = [t for t, node in by_title(api, document).items() if node["summary"] != "Written."]
    assert (document["status"], extracted, len(api.prompts("summary"))) == ("partial", ["Keel"], 7)
    del api.script["summary"]
    assert api.post(f"/documents/{document['id']}/retry?wait=ready")["status"] == "ready"
    assert len(api.prompts("summary")) == 8


def test_a_model_that_never_gives_a_usable_reply_is_soon_left_alone(api):
    api.script["summary"] = "I cannot do that."
    document = api.upload("log.md", "".join(f"# Day {n}\n\nWind force {n}.\n\n" for n in range(60)))
    assert document["status"] == "partial" and len(api.prompts("summary")) < 20


def test_reasoning_is_not_stored_and_none_stays_a_word(api):
    api.script["summary"] = (
        '<think>{"summary": "secret"}</think>好的：{"summary": "None \\u0000left"}'
    )
    assert api.upload("boat.md", BOAT)["summary"] == "None left"
    assert not api.sql("SELECT 1 FROM model_outputs o WHERE o::text LIKE '%secret%'")


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ('title="Sails"', {"Sails"}),
        ('title="Rig"', {"Mast", "Sails"}),
        ("<data>\n# Hull", {"Paint", "Keel", "Mast", "Sails"}),
    ],
)
def test_a_word_that_only_a_summary_has_leads_to_the_chunks_below_it(api, section, expected):
    api.script["summary"] = lambda p: {"summary": "On upkeep." if section in p else "Other."}
    api.upload("boat.md", BOAT)
    assert {hit["node_title"] for hit in api.search("upkeep")["results"]} == expected


def test_a_hit_brings_the_summaries_of_its_section_and_document(api):
    api.script["summary"] = lambda p: {"summary": "Part." if "title=" in p else "Whole."}
    api.upload("boat.md", BOAT)
    hit = api.search("salt", include_summaries=True)["results"][0]
    assert (hit["section_summary"], hit["document_summary"]) == ("Part.", "Whole.")
    assert api.search("salt")["results"][0]["section_summary"] is None


ENGINE = f"The engine needs fresh oil every spring. {FILLER * 8}"
GALLEY = f"Gas bottles for the galley stand in a vented locker. {FILLER * 8}"


def test_text_without_headings_gets_an_outline_anchored_to_its_own_words(api):
    api.script["outline"] = {
        "sections": [
            {"title": "Engine", "opening": "The engine needs fresh oil"},
            {"title": "Invented", "opening": "Penguins nest on the southern ice"},
            {"title": "Galley", "level": 2, "opening": "Gas bottle for the galley stands in a"},
        ]
    }
    document = api.upload("notes.txt", ENGINE + GALLEY)
    text, (_, engine, galley) = api.text(document["id"]), api.nodes(document["id"])
    assert text.strip() == (ENGINE + GALLEY).strip() and document["version"] == 1
    assert (engine["char_start"], galley["char_start"]) == (0, text.index("Gas"))
    assert galley["summary"] == "A written summary."
    assert api.search("vented locker")["results"][0]["node_path"] == "Engine > Galley"
    assert len(api.prompts("outline")) == 1


def test_every_stretch_of_a_long_text_is_shown_for_its_outline(api):
    def propose(prompt):
        openings = re.findall(r"(Leg \d) of the voyage", prompt)
        return {"sections": [{"title": o, "opening": f"{o} of the voyage"} for o in openings]}

    api.script["outline"] = propose
    legs = [f"Leg {n} of the voyage began at dawn. {FILLER * 45}" for n in range(4)]
    document = api.upload("voyage.txt", "\n\n".join(legs))
    assert list(by_title(api, document))[1:] == [f"Leg {n}" for n in range(4)]


def test_an_unusable_outline_leaves_the_text_searchable_and_summarised(api):
    api.script["outline"] = "Here are some sections!"
    document = api.upload("notes.txt", ENGINE + GALLEY)
    assert (document["status"], document["summary"]) == ("partial", "A written summary.")
    assert "outline" in str(document["error"]) and api.search("locker")["results"]


def illustrated(*sides):
    def picture(side):
        out = io.BytesIO()
        Image.new("RGB", (side, side), "teal").save(out, "PNG")
        return f"![](data:image/png;base64,{base64.b64encode(out.getvalue()).decode()})"

    return "\n\n".join(["# Wiring", "See below.", *map(picture, sides)])


def test_a_vision_model_describes_figures_but_not_icons(api):
    api.script["figure"] = {"description": "A diagram of the bilge pump and its fuse."}
    document = api.upload("wiring.md", illustrated(1500, 16))
    (body,) = api.bodies("figure")
    sent = body["messages"][0]["content"][1]["image_url"]["url"].partition("base64,")[2]
    assert (body["model"], Image.open(io.BytesIO(base64.b64decode(sent))).width) == ("eyes", 1280)
    (hit,) = api.search("bilge pump")["results"]
    assert hit["content"] == api.text(document["id"])[hit["char_start"] : hit["char_end"]]
    assert "its fuse" in hit["content"] and document["status"] == "ready"


def test_a_figure_that_cannot_be_described_is_reported_and_can_be_retried(api):
    api.script["figure"] = Refusal(400, "image input is not supported")
    document = api.upload("wiring.md", illustrated(100))
    assert document["status"] == "partial" and "image input" in str(document["error"])
    api.script["figure"] = {"description": "A bilge pump."}
    assert api.post(f"/documents/{document['id']}/retry?wait=ready")["status"] == "ready"
    assert "A bilge pump." in api.text(document["id"])
