"""The plain count of a file's words, and the places that it puts in doubt."""

import io
import zipfile
from dataclasses import replace

from app.document.blocks import Row, paragraph
from app.document.doubts import find_doubts
from app.document.losses import with_losses
from app.document.reading import Coverage, Held, Reading, Skipped
from app.document.serialiser import lay_out
from app.document.spans import Place
from app.document.tables.building import table
from app.formats.plain_text import plain_text
from app.formats.source import Source
from tests.formats.results import read, skipped
from tests.formats.samples import word
from tests.support.server import codes

KEPT = ["The boiler is serviced in March.", "Keep the flue clear at all times."]
LOST = "Never open valve 17 while hot."


def checked(blocks, held, *entries):
    held = [each if isinstance(each, Held) else Held(each) for each in held]
    return with_losses(Reading(tuple(blocks), Coverage(skipped=entries)), held)


def doubted(reading):
    laid = lay_out(reading.blocks)
    found = find_doubts(laid, reading.losses)
    return [(d.kind.value, laid.text[d.char_start : d.char_end]) for d in found]


def test_a_lost_paragraph_is_counted_quoted_and_warned_of():
    reading = checked(map(paragraph, KEPT), [KEPT[0], LOST, KEPT[1]])
    (entry,) = reading.coverage.skipped
    assert entry.what == "words" and "6 of the file's 19 words" in entry.reason
    assert LOST in entry.reason
    assert [warning.code for warning in reading.warnings] == ["words_lost"]
    assert doubted(reading) == [("words_lost", KEPT[0])]


def test_a_figure_lost_from_a_long_text_is_reported_at_its_sentence_with_no_warning():
    reading = checked(
        map(paragraph, [*KEPT * 5, "螺栓的拧紧力矩为牛米。"]),
        [*KEPT * 5, "螺栓的拧紧力矩为45牛米。"],
    )
    assert skipped(reading) == [("words", "whole document")] and not reading.warnings
    assert doubted(reading) == [("words_lost", "螺栓的拧紧力矩为牛米。")]


def test_words_that_are_mended_or_set_aside_are_not_lost():
    held = ["The tempera-", "ture is ＨＩＧＨ at 50 mA.", "Draft copy"]
    aside = Skipped("watermark", "page 1", "It is no text.", "Draft copy")
    reading = checked([paragraph("The temperature is high at 50 μA.")], held, aside)
    assert reading.coverage.skipped == (aside,) and not reading.coverage.skipped[0].words


def test_words_on_another_page_do_not_stand_in_for_lost_ones():
    blocks = [paragraph(LOST, Place(1)), paragraph(KEPT[0], Place(2))]
    reading = checked(blocks, [Held(LOST, 1), Held(KEPT[0], 2), Held(LOST, 2)])
    assert skipped(reading) == [("words", "page 2")]
    assert doubted(reading) == [("words_lost", KEPT[0])]


def test_unknown_signs_and_doubtful_tables_are_places_in_doubt():
    grid = replace(table([Row.of(["a", "b"]), Row.of(["1", "2"])]), doubt="It is ragged.")
    reading = Reading((paragraph(KEPT[0]), paragraph("At most 5 \ufffdA."), grid))
    assert [kind for kind, _ in doubted(reading)] == ["unknown_signs", "table_grid"]


def test_text_that_a_reader_does_not_reach_is_reported(monkeypatch):
    from app.formats import word as reader

    whole = reader.read
    monkeypatch.setattr(reader, "read", lambda s: replace(r := whole(s), blocks=r.blocks[:-1]))
    reading = read("boiler.docx", word.docx(word.ps(*KEPT, LOST)))
    assert LOST in reading.coverage.skipped[-1].reason


def test_an_answer_from_a_doubtful_place_says_so_and_one_from_beside_it_does_not(mulu):
    text = "# Relay\n\nThe coil leaks at most 50 \ufffdA.\n\nThe cover is held by four screws."
    document = mulu.upload("relay.md", text)
    (doubt,) = mulu.get(f"/documents/{document['id']}/coverage")["doubts"]
    assert mulu.text(document["id"])[doubt["char_start"] : doubt["char_end"]].startswith("The coil")
    assert codes(mulu.ask("How much does the coil leak?")) == ["source_doubtful"]
    assert codes(mulu.ask("What holds the cover?")) == []


def test_a_shared_string_that_no_cell_holds_is_not_counted():
    strings = "<si><t>Left over</t></si><si/><si><r><t>In </t></r><r><t>use</t></r></si>"
    cells = '<c r="A1" t="s"><v>2</v></c><c r="B1" t="inlineStr"><is><t>Typed</t></is></c>'
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as book:
        book.writestr("xl/sharedStrings.xml", f"<sst>{strings}</sst>")
        book.writestr("xl/worksheets/sheet1.xml", f"<worksheet><row>{cells}</row></worksheet>")
    held = plain_text("xlsx", Source("a.xlsx", data.getvalue()))
    assert [piece.text for piece in held] == ["Typed", "In use"]


def test_a_title_and_header_that_a_table_repeats_overleaf_are_not_lost():
    rows = [Row.of(["Part", "Torque"], Place(1)), Row.of(["Bolt", "12"], Place(2))]
    printed = [
        Held(text, page) for page in (1, 2) for text in ("Torques by part", "Part", "Torque")
    ]
    reading = checked([paragraph("Torques by part", Place(1)), table(rows)], printed)
    assert not reading.losses


def test_a_word_of_which_one_run_is_set_aside_is_not_lost():
    aside = Skipped("invisible text", "page 1", "It is hidden.", "draft old")
    reading = checked([paragraph("Final boiler")], ["draftFinal boioldler"], aside)
    assert reading.losses == ()
    assert checked([paragraph("Final")], ["draftFinal"]).losses


def test_a_sign_that_symbol_stores_as_a_raised_digit_is_no_lost_number():
    assert checked([paragraph("Load ≥ 12")], ["Load ³ 12"]).losses == ()


def test_a_text_box_and_a_phonetic_guide_are_counted_apart_from_their_line():
    guide, base = word.run("cue"), word.run("base")
    ruby = f"<w:r><w:ruby><w:rt>{guide}</w:rt><w:rubyBase>{base}</w:rubyBase></w:ruby></w:r>"
    data = word.docx(word.p(ruby + word.text_box(word.p("boxed"))))
    held = plain_text("docx", Source("a.docx", data))
    assert " ".join(piece.text for piece in held).split() == ["cue", "base", "boxed"]


def test_a_number_is_made_up_only_of_one_that_was_set_aside():
    aside = Skipped("invisible text", "page 1", "It is hidden.", "40")
    assert checked([paragraph("Fee 35")], ["Fee 4035"], aside).losses == ()
    assert checked([paragraph("40 Fee 35")], ["Fee 4035"]).losses


def test_the_lines_that_say_how_rows_are_written_are_not_lost_words():
    assert skipped(read("a.csv", "```csv\nsep=;\nPier;Fare\nNorth;4\n```")) == []
