import pytest

from app.formats.html import read_markup
from app.formats.image_sources import Pictures
from tests.formats.results import outline, read, tables, text, texts

BODY = "<h1>Ferry</h1><p>It sails at noon.</p>"


def page(css, markup):
    return read_markup(f"<style>{css}</style>{BODY}{markup}", "a.html", Pictures())


@pytest.mark.parametrize(
    ("css", "markup"),
    [
        (".x{display:none}", "<p class='y x'>old fare</p>"),
        ("div>p#a{visibility:hidden}", "<div><p id=a>old <b>fare</b></p></div>"),
        (
            "p{display:block} .x{display:none!important}",
            "<p class=x style='display:block'>old fare",
        ),
        ("@media screen and (min-width:600px){[data-x]{opacity:0}}", "<p data-x>old fare"),
        ("h1~div:not(.on){position:absolute;left:-9999px}", "<div>old fare</div>"),
        (".x{height:0;overflow:hidden}", "<div class=x>old fare</div>"),
        (".x{position:absolute;clip:rect(0 0 0 0)}", "<span class=x>old fare</span>"),
        (".x{font:0/0 a}", "<p class=x>old fare"),
        (":root{--paper:#fff} .x{color:var(--paper)}", "<p class=x>old fare"),
        ("div{background:navy} i{color:rgb(0,0,128)}", "<div><i>old fare</i></div>"),
        ("", "<p style='color:rgba(0,0,0,0)'>old fare"),
        ("", "<font color=FFFFFF>old fare</font>"),
        ("", "<p style='font-size:0'><span style='font-size:2em'>old fare</span>"),
    ],
)
def test_text_that_a_browser_does_not_show_is_left_out_and_reported(css, markup):
    reading = page(css, markup)
    assert texts(reading) == ["# Ferry", "It sails at noon."]
    assert [(s.what, s.words) for s in reading.coverage.skipped] == [("invisible text", "old fare")]


@pytest.mark.parametrize(
    ("css", "markup"),
    [
        (".x{display:none} p.x{display:block}", "<p class=x>new fare"),
        (
            "@media print{.x{display:none}} @media (max-width:500px){.x{display:none}}",
            "<p class=x>new fare",
        ),
        (".x:hover{display:none} .x::before{display:none}", "<p class=x>new fare"),
        (".tab-pane{display:none}", "<div class=tab-pane>new fare</div>"),
        ("#a{display:none}", "<button aria-controls=a></button><div id=a>new fare</div>"),
        ("div{display:none} :checked+div{display:block}", "<input type=radio hidden><div>new fare"),
        (".x{opacity:0;transition:opacity 1s}", "<p class=x>new fare"),
        ("div{visibility:hidden} b{visibility:visible}", "<div><b>new fare</b></div>"),
        ("div{font-size:0} b{font-size:14px}", "<div> <b>new fare</b> </div>"),
        ("div{background:#123} b{color:white}", "<div><b>new fare</b></div>"),
        ("div{background:url(a.png) #fff;color:#fff}", "<div>new fare</div>"),
        ("b{position:absolute;color:#fff}", "<div><img src=''><b>new fare</b></div>"),
        ("img{position:absolute} div{color:#fff}", "<div><img src=''><b>new fare</b></div>"),
        ("div::before{background:#000} div{color:#fff}", "<div>new fare</div>"),
        ("b{color:#fff;text-shadow:0 0 2px #000}", "<b>new fare</b>"),
        ("b{color:transparent;background-clip:text}", "<b>new fare</b>"),
        ("@import 'site.css';", "<p style='color:#fff'>new fare"),
        ("@import 'site.css';", "<p style='background:#000'>new fare"),
        (":root{color-scheme:dark} b{color:#fff}", "<b>new fare</b>"),
        ("div{background:#000; b{color:#fff}}", "<div><b>new fare</b></div>"),
        ("", "<table bgcolor=black><tr><td><font color=white>new fare</font></table>"),
        ("", "<p style='color:#fff'><a href='/x'>new fare</a>"),
        ("i{position:absolute;left:-999px}", "<i>new fare</i><b aria-hidden=true>NEW</b>"),
        ("p:nonsense(, {display:none} }{ @x", "<p>new fare"),
    ],
)
def test_text_that_is_shown_or_may_be_is_read(css, markup):
    assert texts(page(css, markup))[-1] == "new fare"


def test_a_container_supplies_the_sheets_that_a_page_links_to():
    sheets = {"a.css": "@import url(b.css); @import 'a.css';", "b.css": ".x{display:none}"}
    markup = f"<link rel=stylesheet href=a.css>{BODY}<p class=x>old fare"
    assert "old fare" not in text(read_markup(markup, "a", Pictures(), sheets.get))


@pytest.mark.parametrize(
    ("css", "markup", "shown"),
    [
        (".was{text-decoration:red line-through}", "<span class=was>9</span> 7", "~~9~~ 7"),
        ("li.x{text-decoration-line:line-through}", "<ul><li class=x><b>tea</b>", "- ~~tea~~"),
        (".a{text-decoration:line-through} .a.b{text-decoration:none}", "<p class='a b'>9", "9"),
        (".c1{vertical-align:super}", "10<span class=c1>6</span>", "10^6"),
        ("i{font-size:70%;position:relative;top:.3em}", "H<i>2</i>O", "H₂O"),
        ("i{vertical-align:top}", "10<i>6</i>", "106"),
        ("", "5 <font face='Symbol'>m</font>A", "5 μA"),
        (".g{font:12pt Symbol,serif} b{font-family:Arial}", "<p class=g>£ 3 <b>m</b>", "≤ 3 m"),
        ("", "<p style='font-family:Arial,Symbol'>5 mA", "5 mA"),
        ("", "<span style='font-family:\"Wingdings 2\"'>R</span> paid", "☑ paid"),
        ("", "&#xF0B3; 12", "≥ 12"),
        ("", "<font face=Symbol>&#1;W&#xffff;</font>&#10;&#160;3", "Ω 3"),
        ("", "<pre>a <del>9</del> 7\nb</pre>", "a ~~9~~ 7\nb"),
        ("", "<math><msup><mn>10</mn><mn>6</mn></msup></math>", "$10^{6}$"),
        ("ol{list-style-type:lower-alpha}", "<ol><li>tea", "a. tea"),
    ],
)
def test_styles_that_change_the_meaning_are_followed(css, markup, shown):
    assert texts(page(css, markup))[-1] == shown


@pytest.mark.parametrize(
    ("control", "shown"),
    [
        ("<select><option>Bus<optgroup><option selected>Boat</optgroup></select>", "Boat"),
        ("<select><option disabled>Pick<option>Bus<option>Boat</select>", "Bus"),
        ("<select multiple><option selected>A<option>B<option selected>C</select>", "A; C"),
        ("<input value=12><input type=password value=x><input type=hidden value=y>", "12"),
        ("<input type=checkbox checked>Bus <input type=checkbox>Boat", "☑ Bus ☐ Boat"),
        ("<input type=radio name=a checked>A<input type=radio name=a checked>B", "☐ A ☑ B"),
        ("<label><input type=checkbox checked style='opacity:0'>Bus</label>", "☑ Bus"),
    ],
)
def test_a_control_gives_what_it_shows(control, shown):
    assert texts(page("", f"<p>By: {control}"))[-1] == f"By: {shown}"


def test_the_options_that_are_not_chosen_are_reported():
    reading = page("", "<select><option>Bus<option selected>Boat</select>")
    assert [entry.words for entry in reading.coverage.skipped] == ["Bus"]


@pytest.mark.parametrize(
    ("rows", "titles", "count"),
    [
        ("<tr><td><h4>A</h4>one<td><h4>B</h4>two<tr><td><h4>C</h4>six<td>ten", "ABC", 0),
        ("<tr><td><h3>A</h3><td>one<tr><td><h3>B</h3><td>two", "AB", 0),
        ("<tr><th><h3>A</h3><p>one<th><h3>B</h3><p>two", "AB", 0),
        ("<tr><th colspan=2><h3>A</h3><tr><td colspan=2>one", "A", 0),
        ("<tr><th>x<th>y<tr><td><h3>A</h3><tr><td>p<td>1<tr><td><h3>B</h3><tr><td>q<td>2", "AB", 2),
        ("<tr><td><h2>x</h2><td><h2>y</h2><tr><td>p<td>1<tr><td>q<td>2", "", 1),
        ("<tr><td><h4>p</h4>red<td>$1<tr><td><h4>q</h4>blue<td>$2", "", 1),
        ("<tr><th>x<th>y<tr><td><h4>p</h4>red<td>in stock", "", 1),
    ],
)
def test_headings_in_a_table_open_sections_unless_they_label_its_data(rows, titles, count):
    reading = read("a.html", f"<table>{rows}</table>")
    assert "".join(title for _, title in outline(reading)) == titles
    assert len(tables(reading)) == count


@pytest.mark.parametrize(("span", "is_doubted"), [(2, True), (1, False)])
def test_spans_that_overlap_put_a_table_in_doubt(span, is_doubted):
    rows = f"<tr><th>a<th>b<tr><td>c<td rowspan=2>d<tr><td colspan={span}>e"
    assert bool(read("a.html", f"<table>{rows}</table>").blocks[0].doubt) is is_doubted


@pytest.mark.parametrize(
    ("css", "markup", "is_read"),
    [
        ("", "<p aria-hidden=true>new fare", True),
        ("", "<span class=material-icons aria-hidden=true>new fare</span>", False),
        ("@import 'site.css';", "<p aria-hidden=true>new fare", False),
    ],
)
def test_text_that_only_screen_readers_skip_is_read_unless_it_may_be_shut(css, markup, is_read):
    assert ("new fare" in text(page(css, markup))) is is_read


@pytest.mark.parametrize(
    ("between", "row_counts"),
    [
        ("<br clear=all style='page-break-before:always'>", [4]),
        ("<div class=turn></div>", [4]),
        ("<p>(continued)</p>", [4]),
        ("<p>Winter fares</p><div class=turn></div>", [2, 1]),
        ("", [2, 1]),
    ],
)
def test_a_table_goes_on_over_a_printed_pages_end(between, row_counts):
    first = "<table><tr><th>Pier<th>Fare<tr><td>North<td>4<tr><td>South<td>6</table>"
    rest = "<table><tr><td>East<td>5<tr><td>West<td>7</table>"
    reading = page(".turn{break-after:page}", first + between + rest)
    assert [one.row_count for one in tables(reading)] == row_counts


def test_a_frameworks_class_strikes_text_unless_a_rule_says_otherwise():
    markup = "<p><b class='x line-through'>48</b> <i class='hover:line-through'>35</i>"
    assert texts(page("", markup))[-1] == "~~48~~ 35"
    assert texts(page(".x{text-decoration:none}", markup))[-1] == "48 35"
