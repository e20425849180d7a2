import random

from app.document.links.mentions import keys_of, mentions
from tests.document.links.reading import found

TABLE = "| Item | 2015 |\n| --- | --- |\n| Free cash flow (1) | 5 |\n| Loss | (1) |"


def test_a_note_of_the_accounts_is_a_heading_with_a_bare_number():
    report = found(
        *("# Item 3. Legal Proceedings", "See Note 2 of the Notes to Financial Statements."),
        *("# Notes to Financial Statements", "## 1. Policies", "Few.", "## 2. Claims", "None."),
    )
    assert report.reached() == ["## 2. Claims\n\nNone."]


def test_a_table_is_cited_with_its_caption_and_the_caption_cites_nothing():
    report = found("Table 2 shows it, unlike Table 3.", "Table 2: Cash", TABLE)
    assert report.reached() == [f"Table 2: Cash\n\n{TABLE}", None]


def test_a_figure_is_cited_with_the_picture_above_its_caption():
    report = found("图2是总体结构。", "![结构](a.png)", "图 2 总体结构")
    (reached,) = report.reached()
    assert reached.startswith("![结构]")
    assert reached.endswith("图 2 总体结构")


def test_a_mark_in_a_table_leads_to_the_note_under_it_and_a_loss_does_not():
    assert found(TABLE, "(1) Not a standard measure.").reached() == ["(1) Not a standard measure."]


def test_a_quoted_title_is_a_link_only_after_a_cue():
    report = found(
        'See "Liquidity" for more. We call it "Liquidity". Press "Start". 详见“欠费说明”。',
        *("# Liquidity", "Enough.", "# 欠费说明", "停机。"),
    )
    assert report.leads() == [('"Liquidity"', "Liquidity"), ("“欠费说明”", "欠费说明")]


def test_a_number_and_its_title_are_one_link():
    report = found('See Item 1A, "Risk Factors".', "# Item 1A. Risk Factors", "Many.")
    assert report.leads() == [('Item 1A, "Risk Factors"', "Item 1A")]


def test_footnote_marks_lead_to_their_notes_or_nowhere():
    paper = found("One[^1] and two[^b].", "[^1]: The first.")
    assert paper.reached() == ["[^1]: The first.", None]


def test_a_raised_number_is_a_note_mark_unless_it_is_a_power():
    paper = found("It covers 5 m<sup>2</sup> by law.<sup>2</sup>", "<sup>2</sup> As amended.")
    (mark,) = paper.all.links
    assert mark.start > paper.text.index("law")
    assert paper.words(mark.target).endswith("As amended.")


def test_numbers_in_brackets_lead_to_the_bibliography():
    paper = found("Known [1-3], unlike [9].", "[1] Ann.", "[2] Bo.", "[3] Cy.")
    assert paper.reached() == ["[1] Ann.", "[2] Bo.", "[3] Cy."]


def test_markdown_links_lead_to_headings_by_their_slugs():
    page = found(
        "[Set up](#set-up), [again](#set-up-1), [kept](#old) and [lost](#gone).",
        *(
            "# Set up",
            "First.",
            "# Set up",
            "Second.",
            "# End",
            '<a name="old"></a>',
            "# Moved",
            "Third.",
        ),
    )
    assert [text and text.split()[-1] for text in page.reached()] == [
        *("First.", "Second.", "Third.", None)
    ]


def test_code_and_addresses_cite_nothing():
    assert found("```\nsee Table 2\n```", "At http://example.org/第三条/x now.").leads() == []


def test_any_jumble_of_citing_words_gives_links_inside_the_text():
    words = """第 条 款 项 章 节 十 三 1 2. 1.1 （一） (a) (i) 至 、 - 前 本 该 法 《 》 “ ”
    表 图 附件 见 之一
    Section Articles Note page pp. of the Act and I [1] [^1] : means 以下简称 （ ） see paragraph"""
    pieces = [*words.split(), " ", " ", " ", "\n\n", "\n\n# "]
    for seed in range(300):
        text = "".join(random.Random(seed).choices(pieces, k=120)) + "。"
        jumble = found(text)
        targets = set(jumble.all.targets)
        for link in jumble.all.links:
            assert 0 <= link.start < link.end <= len(jumble.text)
            assert link.target is None or link.target in targets
        assert all(mention.start < mention.end for mention in mentions(text))
        assert keys_of(text[:8])


def test_a_quoted_title_in_another_text_is_not_this_one_s_section():
    report = found('See "Directors" in our Proxy Statement.', "## Directors", "Nine.")
    assert report.places() == ["proxystatement title:directors"]


def test_a_section_sign_goes_with_the_text_that_its_sentence_names():
    report = found(
        "This is in the Identity Guidelines, above all § 1.2, and 15 U.S.C. 78c. See § 1.2.",
        *("## 1.1 Scope", "## 1.2 Keys"),
    )
    assert report.places("section") == [
        "identityguidelines section:1.2",
        "15usc section:78c",
        "1.2",
    ]


def test_a_name_or_a_cell_that_looks_like_a_citation_is_not_a_stale_one():
    report = found("# Part I", "We pay Medicare Part D.", "| a | b |\n| - | - |\n| Part C | 5 |")
    assert report.leads() == []


def test_a_title_is_known_without_the_code_before_it():
    assert found("Read the “Keys” chapter.", "# V11 Keys", "Long.").places() == ["V11 Keys"]


def test_an_entry_with_a_page_number_is_no_reference_though_it_is_a_link():
    assert (
        found("- [Balance Sheets](#balance-sheets) … 40", "# Balance Sheets", "Fine.").leads() == []
    )


def test_a_quoted_title_is_looked_for_in_the_note_that_is_cited_beside_it():
    report = found(
        *("# Item 3. Lawsuits", 'See Note 6, under the caption "Lawsuits".'),
        *("# Note 6 Claims", "## Lawsuits", "Two are open."),
    )
    assert report.reached()[1] == "## Lawsuits\n\nTwo are open."
