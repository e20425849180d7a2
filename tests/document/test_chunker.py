import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.document import blocks
from app.document.blocks import Kind, Row
from app.document.chunker import ChunkSettings, chunk_document, split_text
from app.document.serialiser import lay_out
from app.document.spans import Place, Span, characters, clean
from app.document.tables.building import table
from app.document.tree import build_tree
from app.errors import InvalidInput
from tests.support.documents import analysed, contents


def chunked(made, **chunk_settings):
    canonical = lay_out(made)
    sections = build_tree(canonical, "doc")
    return canonical, sections, chunk_document(canonical, sections, ChunkSettings(**chunk_settings))


def test_a_long_table_is_cut_between_rows_and_later_pieces_carry_the_header():
    rows = [f"| 产品{n} | {n * 7} | 华东仓库第{n}区 |" for n in range(60)]
    analysis = analysed("\n".join(["| 品名 | 数量 | 位置 |", "| --- | --- | --- |", *rows]))
    pieces = contents(analysis)
    assert len(pieces) > 2
    assert [line for piece in pieces for line in piece.split("\n")][2:] == rows
    assert [c.header for c in analysis.chunks] == [None] + ["| 品名 | 数量 | 位置 |"] * (
        len(pieces) - 1
    )


def test_only_a_row_longer_than_the_maximum_is_cut():
    long, huge = "| " + "字" * 700 + " |", "| " + "很长的一句话。" * 300 + " |"
    pieces = contents(analysed("\n".join(["| a |", "| - |", "| b |", long, huge])))
    assert any(long in piece for piece in pieces)
    assert max(map(len, pieces)) <= 800


def test_steps_stay_together_with_the_line_that_introduces_them():
    steps = "\n".join(
        f"{n}. Turn the screw number {n} until it no longer moves." for n in range(1, 11)
    )
    text = "x " * 80 + "Do this in order:\n\n" + steps
    assert contents(analysed(text)) == [text]


def test_code_is_whole_up_to_the_maximum_and_then_cut_between_lines():
    def listing(count):
        return "\n".join(["```", *(f"call(argument. Number={n:03})" for n in range(count)), "```"])

    assert contents(analysed(listing(25))) == [listing(25)]
    pieces = contents(analysed(listing(100)))
    assert len(pieces) > 1 and "\n".join(pieces) == listing(100)


@pytest.mark.parametrize(
    "sentence", ["这是第{}句话，它有一些内容。", "See Fig. {} e.g. for 3.5 kg loads. "]
)
def test_a_long_paragraph_is_cut_at_sentence_ends_with_an_overlap(sentence):
    analysis = analysed("".join(sentence.format(n) for n in range(100)))
    pieces = contents(analysis)
    assert len(pieces) > 3
    assert all(piece.endswith(sentence.strip()[-4:]) for piece in pieces)
    assert max(map(len, pieces[:-1])) <= 450  # the last may have taken in a short remainder
    pairs = zip(analysis.chunks, analysis.chunks[1:], strict=False)
    assert all(0 < before.end - after.start <= 50 for before, after in pairs)


def test_small_pieces_merge_within_a_section_and_never_across():
    assert contents(analysed("# A\n\none\n\ntwo\n\n# B\n\nthree")) == ["one\n\ntwo", "three"]


def test_a_heading_with_nothing_under_it_is_its_own_chunk():
    assert contents(analysed("# A\n\n## Only a title\n\n## C\n\ntext")) == [
        "## Only a title",
        "text",
    ]


def test_identical_pages_are_both_kept_with_their_own_offsets_and_pages():
    text = "同样的一段话。" * 50
    _, _, (first, second) = chunked([blocks.paragraph(text, Place(page=n)) for n in (1, 2)])
    assert (first.page_start, first.page_end, second.page_start, second.page_end) == (1, 1, 2, 2)
    assert first.end < second.start


def test_a_chunk_knows_its_pages_rows_and_clauses():
    spanning = blocks.paragraph(
        [Span("第十二条 starts here ", Place(page=1)), Span("and ends.", Place(page=2))]
    )
    sheet = table([Row.of(["a", "b"], Place(sheet="S", row=n)) for n in (3, 4, 9)])
    _, _, (clause, rows) = chunked([spanning, blocks.heading("S", 1), sheet])
    assert (clause.page_start, clause.page_end, clause.clauses) == (1, 2, (12,))
    assert (rows.sheet, rows.row_start, rows.row_end, rows.clauses) == ("S", 3, 9, ())


def test_settings_left_out_fit_those_given_and_contradictions_are_named():
    assert ChunkSettings.fitted(None, None, None, None) == ChunkSettings()
    assert ChunkSettings.fitted(100, None, None, None) == ChunkSettings(100, 25, 33, 200)
    with pytest.raises(InvalidInput, match="max_chunk_size"):
        ChunkSettings.fitted(500, None, None, 300)


bits = st.sampled_from(
    [
        "word ",
        "一句话。",
        "End. Next ",
        "\n",
        "  ",
        "|",
        "😀",
        "第二条 ",
        "e.g. ",
        "：",
        "\x00",
        "x" * 90,
        "\t",
    ]
)
texts = st.lists(st.tuples(bits, st.integers(1, 25)), max_size=8).map(
    lambda ps: "".join(b * n for b, n in ps)
)
any_block = st.one_of(
    st.builds(blocks.heading, texts, st.integers(1, 4)),
    st.builds(blocks.paragraph, texts),
    st.builds(blocks.code, texts),
    st.lists(texts, max_size=5).map(lambda items: blocks.List(tuple(map(blocks.Item, items)))),
    st.lists(st.lists(texts, max_size=2).map(Row.of), max_size=6).map(table),
)
any_settings = st.integers(20, 400).flatmap(
    lambda size: st.fixed_dictionaries(
        {
            "size": st.just(size),
            "overlap": st.integers(0, size - 1),
            "minimum": st.integers(0, size),
            "maximum": st.integers(size, 2 * size),
        }
    )
)


@settings(max_examples=200)
@given(st.lists(any_block, min_size=1, max_size=8), any_settings)
def test_every_character_is_in_a_heading_or_a_chunk_of_its_own_section(made, chunk_settings):
    canonical, sections, chunks = chunked(made, **chunk_settings)
    text = canonical.text
    covered = {n for b in canonical.blocks if b.kind is Kind.HEADING for n in range(b.start, b.end)}
    for chunk in chunks:
        section = sections[chunk.section]
        assert section.start <= chunk.start < chunk.end <= section.body_end
        assert chunk.end - chunk.start <= chunk_settings["maximum"]
        covered.update(range(chunk.start, chunk.end))
    assert all(n in covered or text[n].isspace() for n in range(len(text)))
    assert [chunk.end for chunk in chunks] == sorted({chunk.end for chunk in chunks})
    given = clean("".join(characters(part) for block in made for part in blocks.texts_in(block)))
    assert re.sub(r"[-\s#`|\\]", "", text) == re.sub(r"[\s|]", "", given)


@given(texts, st.integers(20, 200))
def test_splitting_plain_text_loses_nothing(text, size):
    parts = split_text(text, size)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(len(part) <= size for part in parts)
