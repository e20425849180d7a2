from app.document.serialiser import lay_out
from tests.formats.results import items, outline, read, texts
from tests.formats.samples.word import (
    docx,
    heading,
    level,
    list_definition,
    list_instance,
    numbered,
    p,
    style,
    table,
)

DECIMAL = list_definition(1, level("%1."), level("%1.%2"), level("%1.%2.%3"))


def labels(numbering, *uses):
    body = "".join(p("x.", numbered(*use)) for use in uses)
    (block,) = texts(read("a.docx", docx(body, numbering=numbering)))
    return [line.split()[0] for line in block.split("\n")]


def test_headings_get_their_automatic_numbers():
    numbering = list_definition(1, level("第%1条", "chineseCounting", start=3))
    numbering += list_definition(2, level("%1", start=3), level("%1.%2"))
    body = heading("保修", 1, numbered(1)) + heading("范围", 2, numbered(2, 1))
    reading = read("a.docx", docx(body + heading("退货", 1, numbered(1)), numbering=numbering))
    assert outline(reading) == [(1, "第三条 保修"), (2, "3.1 范围"), (1, "第四条 退货")]


def test_an_automatic_clause_is_a_block_with_its_label():
    numbering = list_definition(
        1, level("第%1条", "chineseCounting"), level("（%2）", "chineseCounting")
    )
    body = p("保修三年。", numbered(1)) + p("主机；", numbered(1, 1)) + p("可以退货。", numbered(1))
    reading = read("a.docx", docx(body, numbering=numbering))
    assert texts(reading) == ["第一条 保修三年。", "（一）主机；", "第二条 可以退货。"]
    assert [block.clause for block in lay_out(reading.blocks).blocks] == [1, 1, 2]


def test_deeper_levels_restart_and_a_skipped_level_counts_as_begun():
    uses = (1, 0), (1, 1), (1, 0), (1, 2), (1, 1)
    assert labels(DECIMAL, *uses) == ["1.", "1.1", "2.", "2.1.1", "2.2"]


def test_lists_of_one_definition_count_on_unless_told_to_restart():
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = DECIMAL + list_instance(2, 1) + list_instance(3, 1, restart)
    assert labels(numbering, (1,), (2,), (3,), (3,)) == ["1.", "2.", "7.", "8."]


def test_a_level_can_count_through_its_parents():
    numbering = list_definition(1, level("%1."), level("(%2)", extra='<w:lvlRestart w:val="0"/>'))
    assert labels(numbering, (1, 0), (1, 1), (1, 0), (1, 1)) == ["1.", "(1)", "2.", "(2)"]


def test_legal_numbering_writes_every_level_in_digits():
    levels = level("第%1章", "chineseCounting", 3), level("%1.%2", extra="<w:isLgl/>")
    assert labels(list_definition(1, *levels), (1, 1)) == ["3.1"]


def test_a_list_style_leads_to_its_definition():
    linked = '<w:abstractNum w:abstractNumId="2"><w:numStyleLink w:val="L"/></w:abstractNum>'
    styles = style("L", "Outline", numbered(1), kind="numbering")
    numbering = DECIMAL + linked + list_instance(2, 2)
    data = docx(p("x.", numbered(2)), numbering=numbering, styles=styles)
    assert texts(read("a.docx", data)) == ["1. x."]


def test_a_style_brings_its_level_and_a_paragraph_can_switch_it_off():
    numbering = list_definition(1, level("%1"), level("%1.%2", extra='<w:pStyle w:val="S"/>'))
    styles = style("S", "Step", '<w:numPr><w:numId w:val="1"/></w:numPr>')
    body = p("on.", style="S") + p("off.", numbered(0), style="S")
    assert texts(read("a.docx", docx(body, numbering=numbering, styles=styles))) == [
        "1.1 on.",
        "off.",
    ]


def test_bullets_nest_from_the_level_that_the_list_starts_at():
    numbering = list_definition(1, *[level("\uf0b7", "bullet")] * 4)
    body = p("a", numbered(1, 1)) + p("b", numbered(1, 3)) + p("c", numbered(1, 1))
    assert texts(read("a.docx", docx(body, numbering=numbering))) == ["- a\n  - b\n- c"]


def test_an_item_has_its_automatic_number_as_its_marker_whatever_the_pattern():
    numbering = list_definition(1, level("Step %1:"), level("%1.%2"), level("（%3）"))
    body = "".join(p("a) Stop.", numbered(1, depth)) for depth in (0, 1, 2, 0))
    found = items(read("a.docx", docx(body, numbering=numbering)))
    assert [item[:2] for item in found] == [
        (1, "Step 1:"),
        (2, "1.1"),
        (3, "（1）"),
        (1, "Step 2:"),
    ]
    assert {item[2] for item in found} == {"a) Stop."}


def test_a_list_of_its_own_that_is_indented_further_is_nested():
    def bullets(id, indent):
        setting = f'<w:pPr><w:ind w:left="{indent}"/></w:pPr>'
        return list_definition(id, level("•", "bullet", extra=setting))

    numbering = bullets(1, 360) + bullets(2, 720) + bullets(3, 420)
    body = "".join(p("x", numbered(id)) for id in (1, 2, 1, 3))
    found = items(read("a.docx", docx(body, numbering=numbering)))
    assert [item[0] for item in found] == [1, 2, 1, 1]


def test_a_deleted_item_takes_no_number_and_an_empty_cell_shows_its_own():
    body = p("", numbered(1) + "<w:rPr><w:del/></w:rPr>") + table([p("", numbered(1)), "Pump"])
    assert texts(read("a.docx", docx(body, numbering=DECIMAL))) == ["| 1. | Pump |"]
