import random

import pytest

from app.document.blocks import Kind
from app.errors import UnreadableFile
from tests.formats.results import blocks, outline, read, skipped, text, texts
from tests.formats.samples.books import epub, page
from tests.formats.samples.containers import picture

NOISE = random.Random(0).randbytes(600)


def book(pages, **options):
    return read("a.epub", epub(pages, **options))


def links(reading):
    """Each link's words, with the line that it leads to."""
    whole, laid = text(reading), blocks(reading)
    anchors = {anchor.name: anchor.offset for block in laid for anchor in block.anchors}
    found = (link for block in laid for link in block.links)
    return [(whole[k.start : k.end], whole[anchors[k.anchor] :].split("\n")[0]) for k in found]


def encryption(part, algorithm):
    return {
        "META-INF/encryption.xml": '<encryption xmlns:e="http://www.w3.org/2001/04/xmlenc#">'
        f'<e:EncryptedData><e:EncryptionMethod Algorithm="{algorithm}"/><e:CipherData>'
        f'<e:CipherReference URI="OPS/{part}"/></e:CipherData></e:EncryptedData></encryption>'
    }


def test_chapters_follow_the_spine_and_not_the_zip():
    reading = book(
        {"a.xhtml": "<p>Last</p>", "b.xhtml": "<p>First</p>"}, spine=["b.xhtml", "a.xhtml"]
    )
    assert texts(reading) == ["First", "Last"]


@pytest.mark.parametrize("kind", ["nav", "ncx"])
def test_the_contents_nest_chapters_that_all_open_with_h1(kind):
    pages = {
        "p.xhtml": "<h1>Part One</h1><h1>The coast</h1>",
        "1.xhtml": '<h1>Tides</h1><p>a</p><h2 id="s">Spring</h2><h3>Moon</h3><h2>Neap</h2>',
        "2.xhtml": "<h1>Winds</h1><p>b</p>",
    }
    tides = ("Tides", "1.xhtml", ("Spring", "1.xhtml#s"))
    reading = book(pages, **{kind: [("Part One", "p.xhtml", tides, ("Winds", "2.xhtml"))]})
    assert outline(reading) == [
        *((1, "Part One"), (2, "The coast"), (2, "Tides"), (3, "Spring")),
        *((4, "Moon"), (3, "Neap"), (2, "Winds")),
    ]


def test_a_title_that_is_no_heading_is_found_or_else_comes_from_the_contents():
    pages = {
        "1.xhtml": '<p class="n">CHAPTER 1</p><p class="t">Tides</p><p>The sea rose.</p>',
        "1b.xhtml": "<p>It fell again.</p>",
        "2.xhtml": '<p>The wind turned.</p><a id="x"/><p><b>第三章　雨</b></p><p>下雨了。</p>',
    }
    contents = [("Chapter 1: Tides", "1.xhtml"), ("Winds", "2.xhtml"), ("第三章 雨", "2.xhtml#x")]
    assert texts(book(pages, ncx=contents)) == [
        *("# CHAPTER 1 Tides", "The sea rose.", "It fell again."),
        *("# Winds", "The wind turned.", "# 第三章 雨", "下雨了。"),
    ]


@pytest.mark.parametrize("address", ["1.xhtml", None])
def test_a_part_with_no_page_of_its_own_stands_before_its_first_chapter(address):
    pages = {"1.xhtml": "<h1>Tides</h1><p>a</p>", "2.xhtml": "<h1>Winds</h1><p>b</p>"}
    contents = [("Part One", address, ("1. Tides", "1.xhtml"), ("2. Winds", "2.xhtml"))]
    assert outline(book(pages, nav=contents)) == [(1, "Part One"), (2, "Tides"), (2, "Winds")]


def test_flat_contents_nest_by_the_levels_within_a_page_only():
    pages = {"0.xhtml": "<h1>Preface</h1>", "1.xhtml": '<h2>Tides</h2><h3 id="s">Spring</h3>'}
    contents = [("Preface", "0.xhtml"), ("Tides", "1.xhtml"), ("Spring", "1.xhtml#s")]
    assert outline(book(pages, ncx=contents)) == [(1, "Preface"), (1, "Tides"), (2, "Spring")]


def test_a_lone_entry_leaves_the_outline_to_the_headings():
    reading = book({"1.xhtml": "<p>a</p><h1>Tides</h1><h2>Spring</h2>"}, ncx=[("Start", "1.xhtml")])
    assert outline(reading) == [(1, "Tides"), (2, "Spring")]


def test_the_main_title_and_the_metadata_are_kept():
    metadata = (
        '<dc:title id="s">A series</dc:title><dc:title id="m">Salt & Sea</dc:title>'
        '<meta refines="#m" property="title-type">main</meta><dc:creator>Ann</dc:creator>'
        "<dc:creator>张伟</dc:creator><dc:language>zh</dc:language>"
        "<dc:date>2021-04-01T00:00:00Z</dc:date>"
    )
    reading = book({"1.xhtml": "<p>a</p>"}, metadata=metadata)
    assert reading.title == "Salt & Sea"
    assert reading.metadata == {
        **{"title": "Salt & Sea", "authors": ["Ann", "张伟"]},
        **{"language": "zh", "date": "2021-04-01"},
    }


def test_links_and_notes_lead_across_chapters_whose_ids_repeat():
    hidden = '<aside epub:type="footnote" id="n" hidden="">{}</aside>'
    pages = {
        "t/1.xhtml": '<p>In 2020<a epub:type="noteref" href="#n">1</a>. See '
        f'<a href="../t/2.xhtml">winds</a>.</p>{hidden.format("First note")}',
        "t/2.xhtml": '<h1>Winds</h1><p>Gales<a href="notes.xhtml#n">[2]</a>, '
        '<a href="https://example.com/#n">elsewhere</a></p>',
        "t/notes.xhtml": '<p id="n">Second note</p>',
        "t/spare.xhtml": "<p>Never shown</p>",
    }
    reading = book(pages, spine=["t/1.xhtml", "t/2.xhtml"])
    assert texts(reading)[0] == "In 2020^1. See winds."
    assert links(reading) == [("1", "First note"), ("winds", "Winds"), ("[2]", "Second note")]
    assert skipped(reading) == [("page", "ops/t/spare.xhtml")]


def test_a_linked_style_sheet_marks_and_hides_text():
    body = (
        '<p>10<span class="up">6</span> at <span class="was">48</span><i class="no">secret</i></p>'
    )
    sheet = ".up{vertical-align:super}.was{text-decoration:line-through}.no{display:none}"
    chapter = page(body, '<title/><script src="a.js"/><link rel="stylesheet" href="../s/a.css"/>')
    reading = book({"t/1.xhtml": chapter.encode()}, files={"s/a.css": sheet})
    assert texts(reading) == ["10^6 at ~~48~~"]


def test_a_books_asides_are_text_but_its_page_numbers_and_contents_are_not():
    body = (
        '<header>Motto</header><p>It cost 5<span epub:type="pagebreak" id="p">17</span>0 crowns '
        '<![CDATA[<or so>]]></p><footer class="footer">Signed</footer>'
    )
    reading = book({"1.xhtml": body}, nav=[("One", "1.xhtml")], spine=["nav.xhtml", "1.xhtml"])
    assert texts(reading) == ["Motto", "It cost 50 crowns <or so>", "Signed"]
    assert [what for what, _ in skipped(reading)] == ["table of contents", "page numbers"]


def test_pictures_are_held_whether_in_a_page_or_a_covers_drawing():
    pages = {
        "t/0.xhtml": '<svg><image xlink:href="../Cover.PNG"/></svg>',
        "t/1.xhtml": '<p>a</p><img src="../%E5%9B%BE%201.png" alt="Map"/>',
    }
    reading = book(pages, files={"cover.png": picture("A"), "图 1.png": picture("B")})
    shown = [block.image for block in reading.blocks if block.kind is Kind.FIGURE]
    assert shown == [image.id for image in reading.images]
    assert len(shown) == 2


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_page_is_read_in_the_encoding_that_it_declares(encoding):
    chapter = page("<p>朱镕基&nbsp;传</p>").replace("UTF-8", encoding).encode(encoding)
    assert texts(book({"1.xhtml": chapter})) == ["朱镕基 传"]


@pytest.mark.parametrize(
    "around",
    [encryption("1.xhtml", "http://www.w3.org/2001/04/xmlenc#aes128-cbc"), {"rights.xml": "<a/>"}],
)
def test_a_book_with_drm_is_refused(around):
    with pytest.raises(UnreadableFile, match="DRM") as caught:
        book({"0.xhtml": "<p>Cover</p>", "1.xhtml": NOISE}, around=around)
    assert caught.value.code == "encrypted_file"


@pytest.mark.parametrize("part", ["font.otf", "1.xhtml"])
def test_an_obfuscated_font_or_a_stale_entry_is_no_drm(part):
    around = encryption(part, "http://www.idpf.org/2008/embedding")
    assert texts(book({"1.xhtml": "<p>Free</p>"}, files={"font.otf": NOISE}, around=around)) == [
        "Free"
    ]


def test_a_missing_chapter_is_reported():
    reading = book({"1.xhtml": "<p>a</p>"}, spine=["1.xhtml", "gone"])
    assert skipped(reading) == [("chapter", "gone")]
    assert [warning.code for warning in reading.warnings] == ["partly_read"]
