import pytest

from app.formats import word as reader
from app.formats.source import ReadOptions, Source
from tests.formats.results import outline, skipped, text, texts
from tests.formats.samples import containers
from tests.formats.samples.word import cell as plain_cell
from tests.formats.samples.word import docx, heading, numbered, p, part, row, run, style, table
from tests.formats.samples.word_settings import (
    PAGE_BREAK,
    W14,
    old_shape,
    setting,
    shaded,
    shape,
    solid,
    word,
)

WHITE, NAVY = setting("color", "FFFFFF"), setting("color", "204080")
STYLES = (
    style("Pale", "Pale", font=WHITE)
    + style("Banner", "Banner", shaded("204080"), based_on="Pale")
    + style("Gone", "Gone", font="<w:strike/>")
    + style("Cut", "Cut", font="<w:strike/>", kind="character")
    + '<w:style w:type="table" w:styleId="Dark"><w:tblStylePr w:type="firstRow">'
    + f"<w:tcPr>{shaded('204080')}</w:tcPr></w:tblStylePr></w:style>"
)
DARK_HEADER = setting("tblStyle", "Dark") + setting("tblLook", firstRow=1)


def secret(font=WHITE, properties="", **named):
    return p("secret", properties, font=font, **named)


def cell(content, fill):
    return plain_cell(content, shaded(fill))


def read(body, **parts):
    return word(p("Shown.") + body, styles=STYLES, **parts)


UNSEEN = {
    "white": secret(),
    "nearly white": secret(setting("color", "FDFDFD")),
    "by style": secret("", style="Pale"),
    "by theme": secret(setting("color", "000000", themeColor="background1")),
    "by tint": secret(setting("color", "000000", themeColor="accent1", themeTint="05")),
    "run's shading": secret(NAVY + shaded("204080")),
    "paragraph's shading": secret(NAVY, shaded("auto", themeFill="accent1")),
    "highlight": secret(setting("highlight", "black")),
    "cell's shading": table(["A", cell(secret(NAVY), "204080")]),
    "white cell in a dark one": table(
        ["A", cell(table(["B", cell(secret(), "FFFFFF")]), "000000")]
    ),
    "below a dark header": table(["A", "B"], ["x", secret()], properties=DARK_HEADER),
    "shape's fill": p(shape(secret(NAVY), solid("accent1"))),
    "unfilled shape": p(shape(secret())),
    "far from a shape": p(shape(fill=solid("204080"))) + PAGE_BREAK * 2 + secret(),
    "no fill": secret(f"<w14:textFill {W14}><w14:noFill/></w14:textFill>"),
    "tiny": secret(setting("sz", 2)),
    "squeezed": secret(setting("w", 1)),
    "hidden item": secret("<w:vanish/>", numbered(1)),
    "hidden shape": p(shape(secret(""), hidden=1)),
    "hidden old shape": p(old_shape(secret(""), 'style="visibility:hidden"')),
    "equation": p("<m:oMath><m:r><m:t>secret</m:t></m:r></m:oMath>", style="Pale"),
}
SEEN = {
    "grey": secret(setting("color", "D0D0D0")),
    "shaded theme": secret(setting("color", "FFFFFF", themeColor="background1", themeShade="80")),
    "run's shading": secret(WHITE + shaded("204080")),
    "highlight": secret(WHITE + setting("highlight", "darkBlue")),
    "style's shading": secret("", style="Banner"),
    "solid shading": secret(WHITE, setting("shd", "solid", color="auto", fill="FFFFFF")),
    "pattern": secret(WHITE, setting("shd", "pct80", color="auto", fill="FFFFFF")),
    "automatic on black": secret("", shaded("000000")),
    "cell's shading": table(["A", cell(secret(), "204080")]),
    "outer cell's": table(["A", cell(table(["B", secret()]), "204080")]),
    "table's shading": table(["A", secret()], properties=shaded("204080")),
    "table's style": table(["A", secret()], ["x", "y"], properties=DARK_HEADER),
    "shape's fill": p(shape(secret(), solid("204080"))),
    "shape's style": p(
        shape(secret(), "", style='<a:fillRef idx="1"><a:schemeClr val="accent1"/></a:fillRef>')
    ),
    "gradient": p(shape(secret(), "<a:gradFill/>")),
    "old shape": p(old_shape(secret(), 'fillcolor="#204080 [3204]"')),
    "over a shape": p(shape(fill=solid("204080"))) + secret(),
    "box over a banner": p("Banner", style="Banner") + p(shape(secret())),
    "outlined": secret(WHITE + f"<w14:textOutline {W14}><w14:solidFill/></w14:textOutline>"),
    "small print": secret(setting("sz", 8)),
    "hidden on the web only": secret("<w:webHidden/>"),
}


@pytest.mark.parametrize("name", UNSEEN)
def test_text_that_cannot_be_seen_is_left_out_and_quoted_in_the_report(name):
    reading = read(UNSEEN[name])
    (entry,) = reading.coverage.skipped
    assert "secret" not in text(reading) and "1." not in text(reading)
    assert entry.what == "invisible text" and '"secret"' in entry.reason


@pytest.mark.parametrize("name", SEEN)
def test_text_that_shows_or_may_show_is_read(name):
    reading = read(SEEN[name])
    assert "secret" in text(reading)
    assert skipped(reading) == []


@pytest.mark.parametrize(
    ("switch", "shown"), [("<w:displayBackgroundShape/>", ["light"]), ("", ["light", "dark"])]
)
def test_text_is_judged_against_the_colour_of_the_page(switch, shown):
    related = {"s": ("settings", "settings.xml", part("settings", switch))}
    parts = containers.unzipped(
        docx(p("light", font=WHITE) + p("dark", font=NAVY), related=related)
    )
    paper = setting("background", color="204080").encode()
    parts["word/document.xml"] = parts["word/document.xml"].replace(
        b"<w:body>", paper + b"<w:body>"
    )
    assert texts(reader.read(Source("a.docx", containers.zipped(parts), ReadOptions()))) == shown


def test_a_shape_in_the_header_may_lie_behind_any_text():
    header = part("hdr", p(shape(fill=solid("204080"))))
    body = secret() + '<w:sectPr><w:headerReference r:id="h"/></w:sectPr>'
    assert "secret" in text(read(body, related={"h": ("header", "h.xml", header)}))


def test_words_stay_apart_where_unseen_text_takes_room():
    runs = run("1") + run(" ", WHITE) + run("2") + run("x", WHITE) + run("3")
    assert texts(read(p(runs + run("y", "<w:vanish/>") + run("4"))))[1] == "1 2 34"


def test_an_unseen_heading_opens_no_section():
    assert outline(read(heading(run("Old terms", WHITE), 1, numbered(1)) + p("Text."))) == []


def test_a_strike_in_both_of_a_runs_styles_cancels_out():
    runs = run("old ") + run("new", setting("rStyle", "Cut"))
    assert texts(read(p(runs, style="Gone")))[1] == "~~old~~ new"


def test_all_that_is_left_out_is_reported_with_its_words():
    deleted = "<w:del><w:r><w:delText>deleted</w:delText></w:r></w:del>"
    ruby = f"<w:r><w:ruby><w:rt>{run('guide')}</w:rt><w:rubyBase/></w:ruby></w:r>"
    hidden = run("hid", "<w:vanish/>") + run("den", "<w:vanish/>")
    body = p(run("Shown") + hidden + deleted + ruby + '<w:r><w:commentReference w:id="1"/></w:r>')
    body += table(["A", "B"], row("old", "row", properties="<w:del/>"))
    notes = f'<w:footnote w:id="0" w:type="continuationNotice">{p("overleaf")}</w:footnote>'
    notes += f'<w:footnote w:id="1">{p("stray")}</w:footnote>'
    related = {
        "c": ("comments", "c.xml", part("comments", f'<w:comment w:id="1">{p("why")}</w:comment>')),
        "f": ("footnotes", "f.xml", part("footnotes", notes)),
        "h": ("header", "h.xml", part("hdr", p("unused"))),
    }
    reading = reader.read(Source("a.docx", docx(body, related=related), ReadOptions()))
    assert {entry.what: entry.words.split() for entry in reading.coverage.skipped} == {
        "invisible text": ["hidden"],
        "tracked deletion": ["deleted", "old", "row"],
        "phonetic guide": ["guide"],
        "comment": ["why"],
        "header or footer": ["unused"],
        "note": ["overleaf", "stray"],
    }


@pytest.mark.parametrize(
    ("font", "first", "shown"),
    [
        ("<w:strike/>", "Leek", "~~Leek~~ | ~~Kale~~"),
        ("<w:strike/>", p("Leek", font=setting("strike", 0)), "Leek | ~~Kale~~"),
        ("<w:vanish/>", p("Leek", font=setting("vanish", 0)), "Leek |  "),
        (WHITE, cell("Leek", "204080"), "Leek |  "),
        (WHITE, p("Leek", style="Inked"), "Leek |  "),
    ],
)
def test_a_tables_style_strikes_hides_and_colours_what_no_other_setting_does(font, first, shown):
    styles = style("Inked", "Inked", font=NAVY) + (
        '<w:style w:type="table" w:styleId="T"><w:tblStylePr w:type="lastRow">'
        f"<w:rPr>{font}</w:rPr></w:tblStylePr></w:style>"
    )
    look = setting("tblStyle", "T") + setting("tblLook", lastRow=1)
    body = table(["Seed", "Next"], ["Beet", "Chard"], [first, "Kale"], properties=look)
    rows = text(word(body, styles=styles)).splitlines()
    assert rows[-2] == "| Beet | Chard |"
    assert rows[-1].split() == f"| {shown} |".split()
