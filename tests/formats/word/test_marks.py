import pytest

from tests.formats.results import marks, outline, read, tables, text, texts
from tests.formats.samples import containers
from tests.formats.samples.word import (
    docx,
    field,
    heading,
    level,
    list_definition,
    numbered,
    p,
    part,
    picture,
    ps,
    run,
    style,
    table,
    text_box,
)

UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
STRUCK = "<w:strike/>"
MARKED = run("48", STRUCK) + run(" 10") + run("6", UP)
STYLES = (
    style("Gone", "Withdrawn", font=STRUCK)
    + style("Up", "Exponent", font=UP, kind="character")
    + style("C", "caption")
    + style("Code", "Code")
)
RELATED = {
    "i": ("image", "a.png", containers.picture()),
    "l": ("hyperlink", "https://a.test/"),
    "f": (
        "footnotes",
        "f.xml",
        part("footnotes", f'<w:footnote w:id="1">{p(MARKED)}</w:footnote>'),
    ),
}
PLACES = {
    "paragraph": p(MARKED),
    "heading": heading(MARKED),
    "list item": p(MARKED, numbered(1)),
    "cell": table(["A", "B"], ["x", p(MARKED)]),
    "nested cell": table(["A", table(["x", p(MARKED)])]),
    "text box": p(text_box(p(MARKED))),
    "note": p(run("See") + '<w:r><w:footnoteReference w:id="1"/></w:r>'),
    "caption": p(picture("i")) + p(MARKED, style="C"),
    "link": p(f'<w:hyperlink r:id="l">{MARKED}</w:hyperlink>'),
    "code": p(MARKED, style="Code"),
    "pasted clause": p(run("第一条 甲。") + "<w:r><w:br/></w:r>" + run("第二条 ") + MARKED),
}


def word(body):
    numbering = list_definition(1, level("%1."))
    return read("a.docx", docx(body, styles=STYLES, numbering=numbering, related=RELATED))


@pytest.mark.parametrize("place", PLACES)
def test_marks_are_kept_wherever_the_text_is(place):
    reading = word(PLACES[place])
    assert marks(reading) == [("struck", "48"), ("raised", "6")]
    assert "~~48~~ 10^6" in text(reading)


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (p(run("H") + run("2", DOWN) + run("O")), "H₂O"),
        (p(run("48", "<w:dstrike/>") + run(" 35")), "~~48~~ 35"),
        (p(run("48", STRUCK + '<w:dstrike w:val="0"/>')), "~~48~~"),
        (p(run("10") + run("-", UP) + run("4", UP)), "10^-4"),
        (p(run("10") + run("6", '<w:rStyle w:val="Up"/>')), "10^6"),
        (p(run("1") + run("0", '<w:rStyle w:val="Up"/><w:vertAlign w:val="baseline"/>')), "10"),
        (p(run("48") + run(" 35", '<w:strike w:val="0"/>'), style="Gone"), "~~48~~ 35"),
        (p(field("MACROBUTTON NoMacro 48"), style="Gone"), "~~48~~"),
        (p("<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>", style="Gone"), "~~$x=1$~~"),
        (p("<w:r><w:t>a</w:t><w:br/><w:t>b</w:t></w:r>", style="Gone"), "~~a~~\n~~b~~"),
        (
            p(f'<w:hyperlink r:id="l">{run("old")}</w:hyperlink>', style="Gone"),
            "~~[old](https://a.test/)~~",
        ),
    ],
)
def test_marks_come_from_the_run_and_from_its_styles(body, shown):
    assert texts(word(body)) == [shown]


def test_a_cells_value_is_neither_the_struck_price_nor_the_digits_run_together():
    (found,) = tables(word(table(["A", "B"], ["x", p(MARKED)])))
    assert found.rows[1].cells[1].value == 10**6


def test_titles_keep_their_marks_and_a_struck_chapter_is_still_a_section():
    assert outline(word(heading(MARKED))) == [(1, "~~48~~ 10^6")]
    body = (
        ps("第一章 总则", "甲。")
        + p("第二章 罚则", font=STRUCK)
        + ps("乙。", "第三章 附则", "丙。")
    )
    assert outline(word(body)) == [(1, "第一章 总则"), (1, "~~第二章 罚则~~"), (1, "第三章 附则")]
