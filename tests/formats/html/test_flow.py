from base64 import b64encode
from email.message import EmailMessage

import pytest

from app.document.reading import OutlineSource
from app.errors import OverLimit
from tests.formats.results import items, kinds, marks, merged, outline, read, tables, texts
from tests.formats.samples.containers import picture


@pytest.mark.parametrize(
    ("page", "blocks"),
    [
        ("<p>a <b>bo</b>ld\n  <a href=x>link</a>&nbsp;&amp;</p>tail", ["a bold link &", "tail"]),
        ("<p>保修\n   三年</p>", ["保修三年"]),
        ("one<br>two<br> <br>three", ["one\ntwo", "three"]),
        ("<p># not a heading</p>", ["\\# not a heading"]),
        ("10<sup>3</sup> m<sup>2</sup> <del>$9</del> $5", ["10^3 m² ~~$9~~ $5"]),
        ("<math alttext='x^2'><mi>x</mi></math> <img class=emoji alt=🙂>", ["$x^2$ 🙂"]),
        ("<ruby>行<rp>(</rp><rt>háng</rt><rp>)</rp></ruby>", ["行(háng)"]),
        ("<svg><title>icon</title><text>Start</text><text>End</text></svg>", ["Start End"]),
        ("<pre><code class=language-py>if a:\n  # b</code></pre>", ["```py\nif a:\n  # b\n```"]),
        ("<pre><div>a</div><div>b<br>c</div></pre>", ["```\na\nb\nc\n```"]),
        ("<ol start=3><li>a<ul><li>b</ul>c<li><p>d</ol>", ["3. a\n   - b\n   c\n4. d"]),
        ("<ul><li>a</li><ol type=a><li>b</ol></ul>c", ["- a\n  a. b", "c"]),
        ("<ol><li>run<pre>x</pre><li>stop</ol>", ["1. run", "```\nx\n```", "2. stop"]),
        ("<dl><dt>term<dd>meaning</dl>", ["term", "meaning"]),
    ],
)
def test_text_reads_as_a_browser_shows_it(page, blocks):
    assert texts(read("a.html", page)) == blocks


def test_headings_keep_their_levels_and_the_page_its_title():
    page = "<title>Doc</title><h1>A <i>b</i></h1><h3>C</h3><div role=heading aria-level=2>D</div>"
    reading = read("a.html", page)
    assert outline(reading) == [(1, "A b"), (3, "C"), (2, "D")]
    assert reading.title == "Doc"


def test_a_page_with_no_heading_tags_is_outlined_by_its_numbering():
    reading = read("a.html", "第一章 总则<br>第一条 适用。<p><b>第二章 附则</b><p>第二条 施行。")
    assert outline(reading) == [(1, "第一章 总则"), (1, "第二章 附则")]
    assert reading.coverage.outline == (OutlineSource.NUMBERING,)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
def test_a_page_is_decoded_even_if_its_declaration_is_stale(encoding):
    page = '<meta charset="gb2312"><p>财务部门的保修规定</p>'
    assert texts(read("a.html", page.encode(encoding))) == ["财务部门的保修规定"]


@pytest.mark.parametrize(
    ("rows", "blocks"),
    [
        (
            "<tr><th>a<th>b<th>c<tr><td rowspan=2>x<td colspan=2>wide<tr><td>y<td>z",
            ["| a | b | c |\n| x | wide |  |\n| x | y | z |"],
        ),
        (
            "<tr><td rowspan=2>area<td colspan=2>2024<tr><td>in<td>out<tr><td>east<td>1<td>2",
            ["| area | 2024 / in | 2024 / out |\n| east | 1 | 2 |"],
        ),
        (
            "<caption>Table 1</caption>stray<tr><th colspan=2>Prices<tr><th>a<th>b<tr><td>1<td>2",
            ["Table 1", "stray", "Prices", "| a | b |\n| 1 | 2 |"],
        ),
        (
            "<tr><th>a<th>b<tr><td><ul><li>x<li>y</ul><td><table><tr><td>p<td>q<tr><td>r</table>",
            ["| a | b |\n| x; y | p q; r |"],
        ),
        (
            "<thead><tr><th>a<th>b</thead><tfoot><tr><td>sum<td>1</tfoot><tbody><tr><td>x<td>1",
            ["| a | b |\n| x | 1 |\n| sum | 1 |"],
        ),
        (
            "<tr><th>a<th>b<tr><td colspan=999999999 rowspan=999999999>x<td colspan=no>y",
            ["| a | b |  |\n| x |  | y |"],
        ),
        ("<tr><td>side<td><h1>Title</h1><p>text", ["side", "# Title", "text"]),
    ],
    ids=["spans", "merged header", "titles", "rich cells", "footer", "absurd spans", "layout"],
)
def test_tables(rows, blocks):
    assert texts(read("a.html", f"<table>{rows}</table>")) == blocks


@pytest.mark.parametrize(
    "frame", ["<p>{}", "<h2>{}</h2>", "<ul><li>{}", "<table><tr><th>a<th>b<tr><td>x<td>{}"]
)
@pytest.mark.parametrize(
    "words",
    [
        "10<sup>6</sup> V<sub>DD</sub> <s>48 <b>crowns</b></s> 35",
        "10<span style='vertical-align:super'>6</span> V<i style='VERTICAL-ALIGN: sub'>DD</i> "
        "<span style='color:red; text-decoration: red line-through'>48 crowns </span> 35",
    ],
    ids=["tags", "styles"],
)
def test_marks_are_kept_in_every_kind_of_block(frame, words):
    reading = read("a.html", frame.format(words))
    assert marks(reading) == [("raised", "6"), ("lowered", "DD"), ("struck", "48 crowns")]
    assert "10^6 VDD ~~48 crowns~~ 35" in texts(reading)[0]


def test_a_mark_covers_the_blocks_and_cells_inside_it():
    page = (
        "<div style='text-decoration:line-through'><p>a<br>b<h2>c</h2></div>"
        "<s style='text-decoration:none'>d</s><table><tr><th>e<th style='vertical-align:super'>f"
        "<tr style='text-decoration:line-through'><td>g<td>5</table>"
    )
    reading = read("a.html", page)
    assert marks(reading) == [("struck", words) for words in "abcg5"]
    assert tables(reading)[0].rows[1].cells[1].value is None


def test_a_heading_that_is_found_by_its_number_keeps_its_marks():
    reading = read("a.html", "<p>第一章 <s>旧</s>总则<p>适用。<p>第二章 附则<p>施行。")
    assert (kinds(reading)[0], marks(reading)) == ("heading", [("struck", "旧")])


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<ol type=i start=4><li>a<li type=A>b", [(1, "iv.", "a"), (1, "E.", "b")]),
        ("<ol reversed><li>a<li>b", [(1, "2.", "a"), (1, "1.", "b")]),
        ("<ol style='list-style-type:cjk-ideographic'><li value=11>a", [(1, "十一、", "a")]),
        ("<ol style='list-style:none'><li>（三）a<li>b", [(1, "（三）", "a"), (1, "-", "b")]),
        ("<ol><li><ul><li>a</ul><li>b", [(1, "1.", ""), (2, "-", "a"), (1, "2.", "b")]),
    ],
    ids=["types", "reversed", "style", "typed", "opens with a list"],
)
def test_items_have_the_markers_that_a_browser_shows(page, expected):
    assert items(read("a.html", page)) == expected


def test_a_table_has_its_caption_its_header_rows_and_its_spans():
    page = (
        "<table><caption>Fees (USD)</caption><thead><tr><th rowspan=9>item<th>2024"
        "<tr><th>12</thead><tr><td>a<td rowspan=2>50000<tr><td>b</table>"
    )
    reading = read("a.html", page)
    (table,) = tables(reading)
    assert (table.caption, table.unit, table.header_rows) == ("Fees (USD)", "USD", 2)
    assert merged(table) == {"item": (2, 1), "50000": (2, 1)}
    assert texts(reading)[1] == "| item | 2024 / 12 |\n| a | 50000 |\n| b |  |"


@pytest.mark.parametrize(
    ("rows", "blocks"),
    [
        ("<td>Make<td>Acme<tr><td>Hue<td>red", ["| Pump |  |\n| Make | Acme |\n| Hue | red |"]),
        ("<td>part<td>price<tr><td>seal<td>3", ["Pump", "| part | price |\n| seal | 3 |"]),
    ],
)
def test_a_row_across_a_table_heads_a_list_of_facts_and_is_the_title_of_figures(rows, blocks):
    assert texts(read("a.html", f"<table><tr><th colspan=2>Pump<tr>{rows}")) == blocks


def test_spans_that_widen_a_table_with_every_row_are_refused():
    with pytest.raises(OverLimit, match="rowspan"):
        read("a.html", "<table>" + "<tr><td rowspan=0><td>b" * 1100)


def test_a_picture_in_the_page_is_a_figure_with_its_words_and_its_bytes():
    address = f"data:image/png;base64,{b64encode(picture()).decode()}"
    page = f"<figure><img src='{address}' alt=Pump><figcaption>Figure 1</figcaption></figure>"
    reading = read("a.html", page + "<img src=dot.gif width=1 height=1>")
    (image,) = reading.images
    assert (image.data, image.media_type) == (picture(), "image/png")
    assert texts(reading) == [f"![Pump](images/{image.id})\nFigure 1"]
    assert reading.coverage.counts["images"] == 1


def test_bytes_that_only_claim_to_be_a_picture_are_not_held():
    address = f"data:image/png;base64,{b64encode(b'<svg onload=x()>').decode()}"
    reading = read("a.html", f"<img src='{address}' alt=Logo>")
    assert (texts(reading), reading.images) == (["![Logo]()"], ())


def test_a_web_archive_brings_its_own_pictures():
    archive = EmailMessage()
    archive.set_content("<h1>水泵</h1><img src='cid:p'>", subtype="html", cte="quoted-printable")
    archive.add_related(picture(), "image", "png", cid="<p>")
    reading = read("export.doc", archive.as_bytes())
    assert outline(reading) == [(1, "水泵")]
    assert kinds(reading) == ["heading", "figure"]
    assert reading.images[0].data == picture()
