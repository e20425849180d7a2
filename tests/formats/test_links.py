"""A file's own links reach `find_links`, and leave its text as it was."""

from tests.document.links.reading import found_in_file
from tests.formats.samples import pdf
from tests.formats.samples.word import docx, field, heading, p, run, table

PROSE = "The operator checks the seals and signs the log before each shift begins."


def bookmark(name):
    return f'<w:bookmarkStart w:id="1" w:name="{name}"/><w:bookmarkEnd w:id="1"/>'


def word(*body):
    return found_in_file("a.docx", docx("".join(body)))


def page(body):
    return found_in_file("a.html", f"<html><body>{body}</body></html>".encode())


def test_word_fields_and_hyperlinks_lead_to_their_bookmarks():
    link = f'<w:hyperlink w:anchor="fees">{run("the price list")}</w:hyperlink>'
    found = word(
        p(
            run("Pay as in ")
            + link
            + run(", on page ")
            + field(" PAGEREF due \\h ", "two")
            + run(".")
        ),
        table(["Topic", "Where"], ["Cost", p(field("REF fees", "there"))]),
        heading(bookmark("fees") + run("Fees")),
        bookmark("due"),
        p("Fees fall due monthly."),
    )
    assert found.text.startswith("Pay as in the price list, on page two.")
    assert found.leads() == [
        ("the price list", "Fees"),
        ("two", "Fees fall due monthly."),
        ("there", "Fees"),
    ]


def test_a_word_field_whose_number_is_out_of_date_leads_to_its_bookmark():
    found = word(
        p("1.1 Rent is monthly."),
        p(bookmark("_Ref1") + run("1.2 Late rent bears interest.")),
        p(run("Interest under clause ") + field("REF _Ref1 \\r", "1.1") + run(" is simple.")),
    )
    assert found.leads() == [("clause 1.1", "1.2")]


def test_a_word_field_whose_bookmark_is_gone_leads_nowhere():
    assert word(p(run("As in ") + field("REF gone", "Fees"))).leads() == [("Fees", None)]


def test_a_field_after_a_number_sign_does_not_make_it_a_heading_s():
    assert word(p(run("#") + field("REF a", "4") + run(" is late."))).text == "#4 is late.\n"


def test_html_links_lead_to_ids_on_headings_wrappers_items_and_tables():
    found = page(
        '<p>See <a href="#a">this</a>, <a href="#%E4%B9%99">that</a>, <a href="#t">prices</a>'
        ' and <a href="#gone">none</a>.<sup><a href="#n">[1]</a></sup>'
        ' <a href="#/cart">Cart</a></p>'
        '<h2 id="a">Setup</h2><p>Run it.</p><section id="乙"><h2>Use</h2><p>Enjoy.</p></section>'
        '<table id="t"><tr><th>Plan</th><th>Price</th></tr><tr><td>Pro</td><td>5</td></tr></table>'
        '<ol><li id="n">A source.</li></ol>'
    )
    assert [(found.words(link), link.kind) for link in found.all.links] == [
        *(("this", "section"), ("that", "section"), ("prices", "table")),
        *(("none", "section"), ("[1]", "note")),
    ]
    assert [text and text.split()[1] for text in found.reached()] == [
        *("Setup", "Use", "Plan", None, "A")
    ]


def test_a_pdf_link_leads_to_the_text_at_its_point():
    low, second_page = pdf.HEIGHT - 103, "7 0 R"
    link = (
        f"/Annots [<< /Type /Annot /Subtype /Link /Rect [71 {low} 96 {low + 14}] "
        f"/Dest [{second_page} /XYZ 72 {pdf.HEIGHT - 285} 0] >>]"
    )
    data = pdf.pdf(
        [pdf.text("Seals are covered later on.")],
        [pdf.text(PROSE, y=200), pdf.text("Replace them yearly.", y=300)],
        page_keys=link,
    )
    assert found_in_file("a.pdf", data).leads() == [("Seals", "Replace them yearly.")]


def test_a_page_is_cited_by_the_number_printed_on_it():
    bodies = ("For the filter, see page 16. For more, see page 40.", "Alpha.", "Filters.", "Omega.")
    pages = [
        [pdf.text(f"{body} {PROSE}", y=200, size=8), pdf.text(str(number), 290, 800, size=8)]
        for number, body in enumerate(bodies, start=14)
    ]
    assert found_in_file("a.pdf", pdf.pdf(*pages)).reached() == [f"Filters. {PROSE}", None]
