import io

import docx as python_docx
import pytest

from app.errors import OverLimit
from tests.formats.results import kinds, outline, read, skipped, text, texts
from tests.formats.samples import containers, office
from tests.formats.samples.word import (
    control,
    docx,
    drawing,
    field,
    field_mark,
    heading,
    p,
    part,
    picture,
    ps,
    run,
    style,
    table,
    text_box,
)

PNG = containers.picture()
DELETED_MARK = "<w:rPr><w:del/></w:rPr>"


def word(body, **parts):
    return read("a.docx", docx(body, **parts))


def test_everything_comes_once_and_in_document_order():
    body = (
        heading("One")
        + p(run("Two") + text_box(ps("Three", "Four")))
        + table(["Five", "Six"])
        + control(p("Seven") + table(["Eight", "Nine"]))
        + ps("Ten", "Ten")
    )
    assert texts(word(body)) == [
        *("# One", "Two", "Three", "Four", "| Five | Six |"),
        *("Seven", "| Eight | Nine |", "Ten", "Ten"),
    ]
    assert word(body).coverage.counts == {"pages": 1, "text_boxes": 1, "tables": 2}
    assert skipped(word(body)) == []


def test_insertions_are_read_and_deletions_are_not():
    deleted = "<w:del><w:r><w:delText>一年</w:delText></w:r></w:del>"
    reading = word(p(run("保修期为") + deleted + f"<w:ins>{run('三年')}</w:ins>"))
    assert texts(reading) == ["保修期为三年"]
    assert skipped(reading) == [("tracked deletion", "page 1")]


def test_moved_text_is_read_where_it_went():
    body = (
        p(f"<w:moveFrom>{run('B')}</w:moveFrom>") + p("A") + p(f"<w:moveTo>{run('B')}</w:moveTo>")
    )
    assert texts(word(body)) == ["A", "B"]


def test_a_paragraph_whose_mark_is_deleted_joins_the_next():
    body = p("保修", DELETED_MARK) + p("三年") + p("last", DELETED_MARK)
    assert texts(word(body)) == ["保修三年", "last"]


def test_hidden_text_and_comments_are_reported():
    secret = style("S", "Secret", font="<w:vanish/>", kind="character")
    runs = run("shown") + run("a", "<w:vanish/>") + run("b", '<w:rStyle w:val="S"/>')
    reading = word(p(runs + '<w:r><w:commentReference w:id="1"/></w:r>'), styles=secret)
    assert texts(reading) == ["shown"]
    assert skipped(reading) == [("invisible text", "page 1"), ("comment", "page 1")]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (
            f'<w:hyperlink r:id="link">{run("si")}{run("te")}</w:hyperlink>',
            "[site](https://a.test/)",
        ),
        (f'<w:hyperlink r:id="link">{run("https://a.test")}</w:hyperlink>', "https://a.test"),
        (f'<w:hyperlink w:anchor="top">{run("above")}</w:hyperlink>', "above"),
        (field(r'HYPERLINK "https://a.test/(b)" \l "c"', "d"), "[d](https://a.test/%28b%29#c)"),
        (field(r'HYPERLINK \l "_Toc1"', "above"), "above"),
        (field(r"DATE \@ yyyy", "2024"), "2024"),
        (f'<w:fldSimple w:instr="SEQ">{run("4")}</w:fldSimple>', "4"),
        (field("MACROBUTTON NoMacro Sign here"), "Sign here"),
        (field(r'EQ \* jc2 \* "Font:宋体" \o\ad(\s\up 9(bǎo),保)'), "保"),
        (field_mark("begin", "<w:checkBox><w:checked/></w:checkBox>") + field_mark("end"), "☒"),
        (run("10") + run("3", '<w:vertAlign w:val="superscript"/>'), "10^3"),
        (run("old ", "<w:strike/>") + run("new"), "~~old~~ new"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B3"/><w:t>5</w:t></w:r>', "≥5"),
        ("<w:r><w:t>a</w:t><w:noBreakHyphen/><w:t>b</w:t><w:br/><w:t>c</w:t></w:r>", "a-b\nc"),
        (
            f"<w:r><w:ruby><w:rt>{run('bǎo')}</w:rt><w:rubyBase>{run('保')}</w:rubyBase></w:ruby></w:r>",
            "保",
        ),
        (run("so ") + "<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>", "so $x=1$"),
        (f"<w:smartTag>{control(run('inside'))}</w:smartTag>", "inside"),
        (run("    # not a heading"), "\\# not a heading"),
    ],
)
def test_the_inside_of_a_paragraph_reads_as_it_is_shown(runs, expected):
    assert texts(word(p(runs), related={"link": ("hyperlink", "https://a.test/")})) == [expected]


def test_a_note_follows_the_paragraph_that_cites_it():
    notes = "".join(f'<w:footnote w:id="{n}">{p(f"Note {n}.")}</w:footnote>' for n in (1, 2))
    related = {
        "f": ("footnotes", "footnotes.xml", part("footnotes", notes)),
        "e": (
            "endnotes",
            "e.xml",
            part("endnotes", f'<w:endnote w:id="1">{p("End.")}</w:endnote>'),
        ),
    }
    body = heading(run("Title") + '<w:r><w:footnoteReference w:id="1"/></w:r>')
    body += p(run("Text.") + '<w:r><w:endnoteReference w:id="1"/></w:r>') + heading("Next")
    reading = word(body, related=related)
    assert texts(reading) == ["# Title[^1]", "[^1]: Note 1.", "Text.[^e1]", "[^e1]: End.", "# Next"]
    assert outline(reading) == [(1, "Title"), (1, "Next")]
    assert skipped(reading) == [("note", "whole document")]


def test_headers_and_footers_come_once_and_outside_every_section():
    document = python_docx.Document()
    document.add_heading("Scope")
    document.add_section()
    for section in document.sections:
        section.header.is_linked_to_previous = False
        section.header.paragraphs[0].text = "Acme"
    document.sections[0].footer.paragraphs[0].text = "Internal"
    document.sections[0].first_page_header.paragraphs[0].text = "Never shown"
    document.save(saved := io.BytesIO())
    reading = read("a.docx", saved.getvalue())
    assert texts(reading) == ["Acme", "Internal", "# Scope"]
    assert skipped(reading) == [("header or footer", "whole document")]


def test_a_bare_page_number_is_not_text():
    footer = part("ftr", p(run("- ") + field("PAGE", "3") + run(" -")) + p("Acme"))
    body = p("Text") + '<w:sectPr><w:footerReference r:id="f"/></w:sectPr>'
    assert texts(word(body, related={"f": ("footer", "f.xml", footer)})) == ["Acme", "Text"]


def test_a_picture_is_a_figure_with_its_alt_text_and_caption():
    body = p(picture("i", "A pump")) + p("图1 水泵") + p(picture("i")) + p("图2给出了流程。")
    reading = word(body, related={"i": ("image", "media/a.png", PNG)})
    (image,) = reading.images
    assert (image.data, image.media_type, reading.blocks[0].image) == (PNG, "image/png", image.id)
    link = f"(images/{image.id})"
    assert texts(reading) == [f"![A pump]{link}\n图1 水泵", f"![]{link}", "图2给出了流程。"]


def test_a_caption_above_goes_to_one_picture_only():
    caption = p("The pump", style="C")
    body = caption + p(picture("i")) + p(picture("i")) + p("Table 1 Costs", style="C")
    reading = word(body, styles=style("C", "caption"), related={"i": ("image", "a.png", PNG)})
    assert [block.partition("\n")[2] for block in texts(reading)] == ["The pump", "", ""]


def test_what_cannot_be_read_is_reported_with_its_page():
    embedded = '<w:r><w:object><o:OLEObject r:id="x"/></w:object></w:r>'
    body = p(
        run("Text") + picture("far") + picture("gone") + embedded + drawing('<c:chart r:id="x"/>')
    )
    related = {"far": ("image", "https://a.test/a.png"), "gone": ("image", "../NULL")}
    losses = ("linked image", "image", "embedded object", "chart")
    assert skipped(word(body, related=related)) == [(what, "page 1") for what in losses]


def test_charts_and_smartart_are_read():
    related = {
        "c": ("chart", "c.xml", office.chart("Sales", ["East"], {"2024": [5]})),
        "d": ("diagramData", "d.xml", office.smartart(("", "Plan"), ("", "Do"))),
    }
    body = p(drawing('<c:chart r:id="c"/>') + drawing('<dgm:relIds r:dm="d"/>'))
    assert texts(word(body, related=related)) == [
        "Sales",
        "|  | 2024 |\n| East | 5 |",
        "- Plan\n- Do",
    ]


def test_an_inserted_file_is_read_in_its_place():
    related = {"x": ("aFChunk", "inner.docx", docx(heading("Inner")))}
    body = p("Before") + '<w:altChunk r:id="x"/><w:altChunk r:id="gone"/>' + p("After")
    reading = word(body, related=related)
    assert texts(reading) == ["Before", "# Inner", "After"]
    assert skipped(reading) == [("inserted file", "page 1")]


def test_monospaced_lines_are_a_listing_unless_all_the_text_is():
    font = '<w:rFonts w:ascii="Consolas"/>'
    listing = p("if a:", font=font) + p("    b()", font=font)
    assert texts(word(p("Run this small program:") + listing))[1] == "```\nif a:\n    b()\n```"
    assert kinds(word(listing)) == ["paragraph", "paragraph"]


def test_the_title_is_the_line_in_the_title_style():
    reading = word(p("Manual", style="T") + p("Text"), styles=style("T", "Title"))
    assert (reading.title, outline(reading)) == ("Manual", [])


def test_without_that_style_the_title_is_the_large_centred_opening():
    centred, large = '<w:jc w:val="center"/>', '<w:sz w:val="44"/>'
    cover = p("Rules for", centred, font=large) + p("Tenants", centred, font=large)
    prose = p("The rent is due on the first day of each month.")
    assert word(p("Draft", centred) + cover + prose).title == "Rules for Tenants"
    assert word(p("Contents", centred, font=large) + prose).title is None


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (
            "a.docx",
            b"schemas.openxmlformats.org/wordprocessingml/2006",
            b"purl.oclc.org/ooxml/wordprocessingml",
        ),
        (
            "a.docm",
            b"openxmlformats-officedocument.wordprocessingml.document",
            b"ms-word.document.macroEnabled",
        ),
        ("a.dotx", b"document.main", b"template.main"),
    ],
)
def test_strict_files_templates_and_files_with_macros_read_alike(name, old, new):
    parts = containers.unzipped(docx(heading("Scope") + p("Text")))
    assert any(old in data for data in parts.values())
    changed = containers.zipped({part: data.replace(old, new) for part, data in parts.items()})
    assert text(read(name, changed)) == "# Scope\n\nText\n"


@pytest.mark.parametrize(
    ("opening", "closing", "deepest"),
    [
        ("<w:sdt><w:sdtContent>", "</w:sdtContent></w:sdt>", 125),
        ("<w:tbl><w:tr><w:tc/><w:tc>", "</w:tc></w:tr></w:tbl>", 83),
        ("<w:p><w:r><w:pict><w:txbxContent>", "</w:txbxContent></w:pict></w:r></w:p>", 62),
    ],
)
def test_nesting_is_read_up_to_the_limit_and_refused_beyond_it(opening, closing, deepest):
    assert "core" in text(word(opening * deepest + p("core") + closing * deepest))
    with pytest.raises(OverLimit, match="levels deep"):
        word(opening * (deepest + 2) + p("core") + closing * (deepest + 2))
