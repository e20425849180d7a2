from datetime import date

import pytest

from app.document.serialiser import lay_out
from app.document.spans import NOWHERE, Place
from app.formats.ooxml.charts import chart_blocks
from app.formats.ooxml.counters import write_number
from app.formats.ooxml.equations import equation
from app.formats.ooxml.graphics import alt_text
from app.formats.ooxml.ledger import Ledger
from app.formats.ooxml.package import parse_xml
from app.formats.ooxml.smartart import smartart_block
from app.formats.ooxml.text import text_blocks
from tests.formats.results import written
from tests.formats.samples.office import (
    NAMESPACES,
    axis,
    chart,
    chart_space,
    line,
    plot,
    run,
    smartart,
)


def element(tag, content="", attributes=""):
    return parse_xml(f"<{tag} {NAMESPACES} {attributes}>{content}</{tag}>".encode())


@pytest.mark.parametrize(
    ("format", "written"),
    [
        ("chineseCounting", {3: "三", 10: "十", 14: "十四", 20: "二十", 105: "一百零五"}),
        ("chineseCountingThousand", {110: "一百一十", 1001: "一千零一", 1260: "一千二百六十"}),
        ("chineseLegalSimplified", {23: "贰拾叁"}),
        ("upperRoman", {4: "IV", 1994: "MCMXCIV", 0: "0", 10**9: "1000000000"}),
        ("lowerLetter", {1: "a", 26: "z", 28: "bb"}),
        ("decimalEnclosedCircle", {3: "③", 21: "21"}),
        ("ordinal", {1: "1st", 12: "12th", 23: "23rd"}),
        ("decimalZero", {7: "07"}),
        ("none", {1: ""}),
        ("unheardOf", {5: "5"}),
    ],
)
def test_numbers_are_written_in_their_format(format, written):
    assert {number: write_number(number, format) for number in written} == written


def math(name, settings="", **arguments):
    runs = "".join(f"<m:{k}><m:r><m:t>{v}</m:t></m:r></m:{k}>" for k, v in arguments.items())
    return f"<m:{name}><m:{name}Pr>{settings}</m:{name}Pr>{runs}</m:{name}>"


@pytest.mark.parametrize(
    ("omml", "latex"),
    [
        (math("f", num="a", den="b"), r"\frac{a}{b}"),
        (math("sSup", e="x", sup="2"), "x^{2}"),
        (math("rad", deg="", e="x"), r"\sqrt{x}"),
        (math("rad", deg="3", e="x"), r"\sqrt[3]{x}"),
        (math("nary", '<m:chr m:val="∑"/>', sub="i", sup="n", e="x"), r"\sum_{i}^{n} x"),
        (math("d", '<m:begChr m:val="{"/><m:endChr m:val=""/>', e="5%"), r"\{5\%"),
        (math("func", fName="sin", e="α"), r"\sin {α}"),
        (math("acc", e="x"), r"\hat{x}"),
        ("<w:del><m:r><m:t>1</m:t></m:r></w:del><m:r><m:t>2</m:t></m:r>", "2"),
    ],
)
def test_equations_become_latex(omml, latex):
    assert equation(element("m:oMath", omml)) == f"${latex}$"


@pytest.mark.parametrize(
    ("code", "stored", "shown"),
    [
        ("General", "4.4000000000000004", "4.4"),
        ("0%", "0.07", "7%"),
        ("yyyy/m/d", "45292", "2024-01-01"),
        ('0" days";[Red]0', "3", "3 days"),
    ],
)
def test_a_chart_is_its_title_and_its_values_as_shown(code, stored, shown):
    root = parse_xml(chart("Sales", ["East"], {"2024": [stored]}, code).encode())
    title, values = map(written, chart_blocks(root, NOWHERE))
    assert (title, values) == ("Sales", f"|  | 2024 |\n| --- | --- |\n| East | {shown} |")


def chart_table(xml):
    return lay_out(chart_blocks(parse_xml(xml.encode()), Place(3))).blocks[-1].table


def test_a_charts_table_is_typed_and_named_by_its_titles():
    bars = plot(["2024-01-31"], {"East": [5.5], "West": [-2]}, axes=(1, 2))
    table = chart_table(chart_space("Sales.", bars, axis("cat", 1, "Date"), axis("val", 2, "万元")))
    assert (table.caption, table.unit, table.rows[1].place.page) == ("Sales.", "万元", 3)
    assert [column.label for column in table.columns] == ["Date", "East", "West"]
    assert [cell.value for cell in table.rows[1].cells] == [date(2024, 1, 31), 5.5, -2]


def test_with_two_value_axes_each_series_has_the_unit_of_its_own():
    plots = plot(["A"], {"Sales": [5]}, axes=(1, 2)), plot(["A"], {"Mass": [7]}, axes=(3, 4))
    table = chart_table(chart_space("T", *plots, axis("val", 2, "€m"), axis("val", 4, "kg")))
    assert [column.unit for column in table.columns] == [None, "€m", "kg"]


RAISED = run("10") + run("6", 'baseline="30000"')


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (RAISED, "10^6"),
        (run("10") + run("6", 'baseline="30%"'), "10^6"),
        (run("H") + run("2", 'baseline="-25000"') + run("O"), "H₂O"),
        (run("48 ", 'strike="sngStrike"') + run("35"), "~~48~~ 35"),
        (run("48", 'strike="dblStrike"'), "~~48~~"),
        (run("10") + run("6", 'baseline="0" strike="noStrike"'), "106"),
    ],
)
def test_runs_are_raised_lowered_and_struck(runs, shown):
    assert list(map(written, text_blocks(element("p:txBody", line(runs)), NOWHERE))) == [shown]


def test_smartart_and_chart_titles_keep_their_marks():
    diagram = element(
        "dgm:dataModel", f'<dgm:pt modelId="1"><dgm:t>{line(RAISED)}</dgm:t></dgm:pt>'
    )
    assert written(smartart_block(diagram, NOWHERE)) == "- 10^6"
    assert chart_table(chart(RAISED, ["A"], {"B": [1]})).caption == "10^6"


def test_a_waterfall_chart_keeps_its_data_apart_from_its_series():
    root = element(
        "cx:chartSpace",
        '<cx:data id="0"><cx:strDim><cx:lvl><cx:pt idx="0">Tax</cx:pt></cx:lvl></cx:strDim>'
        '<cx:numDim><cx:lvl><cx:pt idx="0">-5</cx:pt></cx:lvl></cx:numDim></cx:data>'
        '<cx:series><cx:dataId val="0"/></cx:series>',
    )
    assert "| Tax | -5 |" in written(chart_blocks(root, NOWHERE)[0])


def test_smartart_follows_its_links_and_survives_a_loop():
    root = parse_xml(smartart(("", "A"), ("A", "A1"), ("", "B"), ("A1", "A")).encode())
    assert written(smartart_block(root, NOWHERE)) == "- A\n  - A1\n- B"


def test_numbered_lines_count_by_level():
    outer = '<a:pPr><a:buAutoNum type="arabicPeriod" startAt="3"/></a:pPr>'
    inner = '<a:pPr lvl="1"><a:buAutoNum type="alphaLcParenR"/></a:pPr>'
    body = line("A", outer) + line("x", inner) + line("B", outer) + line("y", inner)
    (block,) = text_blocks(element("p:txBody", body), NOWHERE)
    assert written(block) == "3. A\n   a) x\n4. B\n   a) y"


@pytest.mark.parametrize(
    ("description", "alt"),
    [
        ("A pump", "A pump"),
        ("C:\\pump.PNG", ""),
        ("A pump Description automatically generated", "A pump"),
    ],
)
def test_alt_text_is_not_what_office_fills_in(description, alt):
    assert alt_text(element("wp:docPr", attributes=f'descr="{description}"')) == alt


def test_one_kind_of_loss_is_one_entry_that_names_its_pages():
    ledger = Ledger()
    for page in (7, 2, 3, 3, 4):
        ledger.skip("comment", Place(page), "reason")
    assert [entry.place for entry in ledger.skipped()] == ["pages 2-4, 7"]
