import json
from base64 import b64encode

import pytest

from tests.formats.results import blocks, kinds, outline, read, skipped, text, texts
from tests.formats.samples.containers import picture

INLINE = f"data:image/png;base64,{b64encode(picture()).decode()}"


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_hash_inside_a_fence_is_not_a_heading(fence):
    listing = f"{fence}sh\n# 下载依赖\n\n<table></table>\n{fence}"
    reading = read("a.md", f"# 安装\n{listing}\n# 使用\n")
    assert outline(reading) == [(1, "安装"), (1, "使用")]
    assert texts(reading)[1] == listing


def test_a_preamble_skipped_levels_and_repeated_titles_are_all_kept():
    reading = read("a.md", "Intro\n# A\n### Scope\n# B\n### Scope\n")
    assert texts(reading)[0] == "Intro"
    assert outline(reading) == [(1, "A"), (3, "Scope"), (1, "B"), (3, "Scope")]


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_front_matter_is_metadata(encoding, end):
    page = "---\ntitle: 手册\ndate: 2024-03-05\n---\n# 安装\n".replace("\n", end)
    reading = read("a.md", page.encode(encoding))
    assert (reading.title, reading.metadata["date"]) == ("手册", "2024-03-05")
    assert texts(reading) == ["# 安装"]


@pytest.mark.parametrize(
    "between", ["just words", "a: [unclosed", "a: &x [1]\nb: *x", "a: !!bool x", "a: !!timestamp x"]
)
def test_front_matter_that_is_not_a_plain_mapping_stays_in_the_text(between):
    reading = read("a.md", f"---\n{between}\n---\nText")
    assert reading.metadata == {}
    assert between.split()[-1] in text(reading)


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("Title\n=====", [(1, "Title")]),
        ("## **Bold** [link](x) `code` {#id}", [(2, "Bold link code")]),
        ("## List<String> in C#", [(2, "List<String> in C#")]),
        ('<h2 align="center">Logo</h2>', [(2, "Logo")]),
        ("text\n##安装", [(2, "安装")]),
        ("#\u3000总则", [(1, "总则")]),
        ("#话题#\n\n#include <a.h>", []),
        ("> # quoted", []),
    ],
)
def test_headings_as_people_write_them(line, found):
    assert outline(read("a.md", f"{line}\n\nText")) == found


def test_blocks_keep_the_authors_source():
    source = ["Some *text* [1]", "- a\n  - b", "| a |\n|:-:|\n| 1 |", "[1]: notes.md"]
    reading = read("a.md", "\n\n".join(source))
    assert text(reading) == "\n\n".join(source) + "\n"
    assert kinds(reading) == ["paragraph", "list", "table", "paragraph"]


def test_a_file_with_no_hashes_is_outlined_by_its_numbering():
    reading = read("a.md", "**第一章 总则**\n第一条 适用。\n\n**第二章 附则**\n\n第二条 施行。")
    assert texts(reading) == ["# 第一章 总则", "第一条 适用。", "# 第二章 附则", "第二条 施行。"]


@pytest.mark.parametrize("wrap", ["{}", "<html><body>{}</body></html>"])
def test_an_html_table_becomes_a_table_block(wrap):
    table = "<table>\n<tr><td>a</td><td>b</td></tr>\n\n    <tr><td>1</td><td>2</td></tr>\n</table>"
    reading = read("a.md", f"Prices:\n{wrap.format(table)}\n# Next")
    assert texts(reading) == ["Prices:", "| a | b |\n| 1 | 2 |", "# Next"]
    assert kinds(reading)[1] == "table"


def test_an_html_table_that_is_never_closed_stays_as_written():
    assert texts(read("a.md", "<table><tr><td>a\n\n# Next")) == ["<table><tr><td>a", "# Next"]


@pytest.mark.parametrize("page", [f"![Pump]({INLINE})", f"![Pump][1]\n\n[1]: <{INLINE}>"])
def test_base64_becomes_an_image_that_can_be_fetched(page):
    reading = read("a.md", page)
    assert "base64" not in text(reading)
    assert [block.image for block in blocks(reading) if block.image] == [reading.images[0].id]


def test_a_linked_picture_is_a_figure_and_is_reported_with_its_line():
    reading = read("a.md", "---\na: 1\n---\n![Pump](pump.png)")
    assert kinds(reading) == ["figure"]
    assert skipped(reading) == [("linked image pump.png", "line 4")]


@pytest.mark.parametrize(
    ("field", "kept", "cause"),
    [
        ('note: "a\\0b"', {"note": "ab"}, "control characters"),
        ('"no\\ud800te": [{k: "\\udfff!"}]', {"note": [{"k": "!"}]}, "surrogates"),
        ("note: " + "x" * 200_000, {}, "at most 16000 characters"),
        ("note: " + "[" * 254 + "]" * 254, {}, "levels deep"),
    ],
    ids=["NUL", "surrogate", "long", "deep"],
)
def test_front_matter_that_cannot_be_kept_is_warned_of_and_the_rest_is_kept(field, kept, cause):
    reading = read("a.md", f'---\ntitle: "Pu\\x4dps"\n{field}\nyear: 2025\n---\nText')
    assert reading.metadata == {"title": "PuMps", **kept, "year": 2025}
    ((code, message),) = ((warning.code, warning.message) for warning in reading.warnings)
    assert code == "metadata_not_kept" and "“note”" in message and cause in message
    assert (texts(reading), len(skipped(reading))) == (["Text"], 1)


def test_many_fields_are_kept_as_far_as_the_limit():
    fields = "".join(f"k{n}: {'v' * 100}\n" for n in range(500))
    reading = read("a.md", f"---\n{fields}---\nText")
    assert 15_800 < len(json.dumps(reading.metadata)) <= 16_000
    assert f"and {495 - len(reading.metadata)} more" in reading.warnings[0].message
