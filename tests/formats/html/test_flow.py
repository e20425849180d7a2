from base64 import b64encode
from email.message import EmailMessage

import pytest

from app.document.reading import OutlineSource
from app.errors import OverLimit
from tests.formats.results import kinds, outline, read, texts
from tests.formats.samples.containers import picture


@pytest.mark.parametrize(
    ("page", "blocks"),
    [
        ("<p>a <b>bo</b>ld\n  <a href=x>link</a>&nbsp;&amp;</p>tail", ["a bold link &", "tail"]),
        ("<p>保修\n   三年</p>", ["保修三年"]),
        ("one<br>two<br> <br>three", ["one\ntwo", "three"]),
        ("<p># not a heading</p>", ["\\# not a heading"]),
        ("10<sup>3</sup> m<sup>2</sup> <del>$9</del> $5", ["10^3 m2 ~~$9~~ $5"]),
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
