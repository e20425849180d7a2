from dataclasses import replace
from uuid import uuid4

import pytest

from app.answer.claims import check_claims
from app.answer.context import render_context
from app.answer.matching import Matcher
from app.answer.quantities import has_invented_figure
from app.answer.sources import Source
from app.document.blocks import Kind
from app.document.canonical import LaidBlock
from app.document.terms import Tokenizer
from app.inference.models import Models
from app.search.results import Hit
from app.store.chunks import StoredChunk
from tests.conftest import make_settings
from tests.support.model import shown

DOCUMENT = uuid4()
WARRANTY = "Keep the receipt. The frame is covered for ten years. Tyres are not covered."


def hit(content, start=100):
    chunk = StoredChunk(
        chunk_id=uuid4(),
        document_id=DOCUMENT,
        doc_key=1,
        revision_id=DOCUMENT,
        filename="manual.md",
        chunk_index=0,
        total_chunks=1,
        content=content,
        header=None,
        node_id=DOCUMENT,
        node_title="Terms",
        node_path="Terms",
        level=1,
        char_start=start,
        char_end=start + len(content),
    )
    return Hit(chunk, 1, 1, None, None, 0, 0)


async def check(answer, *sources):
    matcher = Matcher(Tokenizer(), Models(make_settings(embedding_model="none")), database=None)
    hits = [hit(s) if isinstance(s, str) else s for s in sources]
    paragraphs = [
        Source(n, h, [LaidBlock(Kind.PARAGRAPH, h.chunk.char_start, h.chunk.char_end)])
        for n, h in enumerate(hits, start=1)
    ]
    return await check_claims(matcher, answer, paragraphs)


@pytest.mark.parametrize("ending", [" [2].", ". [2]", ".[2]"])
async def test_a_marker_quotes_the_sentence_that_its_claim_rests_on(ending):
    answer = f"The frame has 10 years of cover{ending} Keep your receipt [1]."
    (first, second), unsupported = await check(answer, WARRANTY, WARRANTY)
    assert (first.quote, unsupported) == ("Keep the receipt.", [])
    assert second.quote == "The frame is covered for ten years."
    assert WARRANTY[second.quote_start - 100 : second.quote_end - 100] == second.quote


@pytest.mark.parametrize(
    "sentence",
    [
        "The frame is covered for 12 years [1].",
        "Dealers lend scooters during repairs [1].",
        "Dealers lend scooters during repairs.",
    ],
)
async def test_a_sentence_that_its_source_does_not_bear_out_is_flagged(sentence):
    answer = f"Keep the receipt [1]. {sentence}"
    _, (flagged,) = await check(answer, WARRANTY)
    assert flagged.text == answer[flagged.start : flagged.end] == sentence


@pytest.mark.parametrize(
    "answer",
    [
        "The sources do not say whether dealers lend scooters.",
        "文档中没有提到经销商是否出借代步车辆。",
        "Here is everything worth knowing about guarantees:\n\n1. Keep the receipt [1].",
        "车架保修十年[1]。",
    ],
)
async def test_admissions_lead_ins_and_translations_are_not_flagged(answer):
    assert (await check(answer, WARRANTY))[1] == []


async def test_a_summary_that_the_model_was_shown_supports_a_sentence():
    source = replace(hit(WARRANTY), section_summary="Dealers lend scooters during repairs.")
    assert (await check("Dealers lend scooters [1].", source))[1] == []


@pytest.mark.parametrize(
    ("claim", "evidence", "invented"),
    [
        ("保修五年", "保修两年", True),
        ("保修 2 年", "保修两年", False),
        ("承担 70%", "承担百分之七十", False),
        ("承担百分之八十", "承担百分之七十", True),
        ("48 million pixels", "4800 万像素", False),
        ("It takes 4.5 hours", "four and a half hours", False),
        ("It takes six hours", "four and a half hours", True),
        ("Every 2000 km", "every ２,０００ km", False),
        ("There are three steps, 一共三步", "Turn. Push. Pull.", False),
        ("It costs 30", "It is free", True),
    ],
)
def test_figures_are_compared_by_value(claim, evidence, invented):
    assert has_invented_figure(claim, evidence) is invented


def test_context_is_in_reading_order_without_repeats_and_keeps_its_numbers():
    context = render_context([hit("Second. Third.", start=7), hit("First. Second.", start=0)], {})
    assert shown(context) == ["First. Second.", "Third."]
    assert context.index('source="2"') < context.index('source="1"')
