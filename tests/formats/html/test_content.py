import pytest

from app.errors import OverLimit, UnreadableFile
from tests.formats.results import read, skipped, text, texts

LINKS = '<a href="/">Home</a> <a href="/shop">Shop</a>'
BODY = "<h1>Guide</h1><p>The warranty lasts three years.</p>"
GUIDE = ["# Guide", "The warranty lasts three years."]


@pytest.mark.parametrize(
    "page",
    [
        f"<nav>{LINKS}</nav>{BODY}<footer>© Acme</footer>",
        f"<div>Acme Ltd</div><main>{BODY}</main><div>Call us</div>",
        f'<div role="main">{BODY}<div role="navigation">{LINKS}</div></div>',
        f"<header>Acme</header><article>{BODY}</article><aside>{LINKS}</aside>",
        f'<div class="top-nav">{LINKS}</div>{BODY}<div id="footer">© Acme</div>',
        f"<div><h1>Guide</h1>Acme</div><main><p>{GUIDE[1]}</p></main>",
    ],
)
def test_the_site_around_the_content_is_left_out_and_reported(page):
    reading = read("a.html", page)
    assert texts(reading) == GUIDE
    assert [what for what, _ in skipped(reading)] == ["navigation and site text"]


@pytest.mark.parametrize(
    "page",
    [
        f"<title>T</title><script>let a</script><style>p{{}}</style>{BODY}<!-- note -->",
        f"{BODY}<template>row</template><noscript>Turn on scripts</noscript>",
        f"<header><h1>Guide<a href='#g'>¶</a></h1></header><p>{GUIDE[1]}</p>",
        f"<html><body><h1>Guide</h1></body></html><p>{GUIDE[1]}</p>",
        f"<nav>{BODY}",
        f"<form><div style='display:none'>{BODY}</div></form>",
        f"<noscript>{BODY}</noscript>",
        f"<main></main>{BODY}",
    ],
)
def test_only_the_content_is_read_however_it_is_wrapped(page):
    reading = read("a.html", page)
    assert (texts(reading), skipped(reading)) == (GUIDE, [])


def test_hidden_text_is_left_out_and_reported_but_closed_tabs_are_read():
    hidden = "<p hidden>one</p><p style='color:red; display: none'>two</p><dialog>three</dialog>"
    folded = "<div role=tabpanel hidden>Linux</div><details><summary>Q</summary>A</details>"
    reading = read("a.html", BODY + hidden + folded)
    assert texts(reading) == [*GUIDE, "Linux", "Q", "A"]
    (entry,) = reading.coverage.skipped
    assert (entry.what, entry.reason) == ("invisible text", 'It is hidden: "one two three".')


def test_notes_bylines_and_prose_with_a_menus_name_are_content():
    page = "<article><aside>Tip</aside><footer>By Ann</footer></article><div class=menu>Soup</div>"
    assert texts(read("a.html", BODY + page)) == [*GUIDE, "Tip", "By Ann", "Soup"]


def test_a_main_element_that_holds_little_of_the_text_is_not_believed():
    assert "long story" in text(read("a.html", f"<main>Welcome</main><p>{'long story ' * 80}</p>"))


def test_a_page_that_scripts_fill_in_says_how_to_save_it():
    with pytest.raises(UnreadableFile, match="browser"):
        read("a.html", '<div id="app"></div><script src="app.js"></script>')


def test_tags_that_are_never_closed_lose_nothing():
    page = "".join(f"<div><font>line {n}" for n in range(600))
    assert text(read("a.html", page)).split() == [w for n in range(600) for w in ("line", str(n))]


def test_nesting_past_the_parsers_limit_is_refused_rather_than_cut():
    with pytest.raises(OverLimit, match="deeply"):
        read("a.html", "<div>x" * 3000)


def test_nothing_outside_the_file_is_opened(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hunter2")
    address = secret.as_uri()
    page = (
        f'<!DOCTYPE html [<!ENTITY e SYSTEM "{address}">]>{BODY}&e;'
        f'<iframe src="{address}"></iframe><img src="{address}">'
    )
    reading = read("a.html", page)
    assert "hunter2" not in text(reading)
    assert reading.images == ()
    assert skipped(reading) == [
        (f"embedded iframe {address}", "page"),
        (f"linked image {address}", "section Guide"),
    ]
