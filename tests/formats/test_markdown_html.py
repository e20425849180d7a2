import pytest

from tests.formats.results import marks, read, skipped, text


@pytest.mark.parametrize(
    "unseen",
    [
        "<!-- old fare -->",
        "<!--\n# Old\n\nold fare\n-->",
        "[//]: # (old fare)",
        '<div style="display:none">\n\n<div>old</div> fare\n\n</div>',
        "<p hidden>old fare</p>",
        '<font color="white">old fare</font>',
        "<table><tr><td style='color:#fff'>old fare</td></tr></table>",
    ],
)
def test_what_a_rendered_page_does_not_show_is_left_out_and_reported(unseen):
    reading = read("a.md", f"Boats sail.\n\n{unseen}\n\nAt noon.")
    assert text(reading) == "Boats sail.\n\nAt noon.\n"
    assert skipped(reading) == [("invisible text", "line 3")]


@pytest.mark.parametrize(
    "source",
    [
        "Write `<!-- this -->` or \\<!-- that -->.",
        "- item\n\n  ```\n  <!-- code -->\n  ```",
        "An arrow <!-- that never ends",
        "<div style='background:navy'><b style='color:white'>Sale</b></div>",
        "<span  style='color:red'>Sale</span>",
    ],
)
def test_what_is_shown_keeps_its_spelling(source):
    reading = read("a.md", source)
    assert (text(reading), skipped(reading)) == (source + "\n", [])


def test_symbol_fonts_and_controls_give_what_they_show():
    source = '5 <font face="Symbol">m</font>A <select><option>a<option selected>b</select>'
    assert text(read("a.md", source)) == "5 μA b\n"


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('<del class="was">9</del> 7', ("struck", "9")),
        ('<span style="text-decoration: line-through">9</span> 7', ("struck", "9")),
        ('10<span style="vertical-align: super">6</span>', ("raised", "6")),
        ("~~旧价格。~~新价格", ("struck", "旧价格。")),
        ("改为~~“九元”~~七元", ("struck", "“九元”")),
    ],
)
def test_marks_are_found_however_they_are_written(source, found):
    assert marks(read("a.md", source)) == [found]


def test_a_row_with_more_cells_than_its_header_puts_the_table_in_doubt():
    head = "| a | b |\n| - | - |\n"
    assert read("a.md", head + "| x | y | z |").blocks[0].doubt
    assert not read("a.md", head + "| x |").blocks[0].doubt
