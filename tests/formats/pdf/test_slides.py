from tests.formats.pdf.reading import PROSE, outline, read, skipped, texts
from tests.formats.samples.pdf import HEIGHT, paragraph, pdf, text

WIDE = f"/CropBox [0 {HEIGHT - 335} 595 {HEIGHT}]"


def slide(title, *points, size=24):
    bullets = [text(f"• {point}", y=110 + 26 * n, size=16) for n, point in enumerate(points)]
    return [text(title, y=50, size=size), *bullets] if title else bullets


def test_each_slide_is_a_section_whatever_size_its_title_was_shrunk_to():
    slides = [slide("Why seals fail:", "Heat", "Grit"), slide("Costs", "Parts", "Hours", size=20)]
    slides += [slide("Next steps", "Order", "Fit", size=28)]
    assert outline(pdf(*slides, page_keys=WIDE)) == [
        (1, "Why seals fail:"),
        (1, "Costs"),
        (1, "Next steps"),
    ]


def test_a_title_that_slides_share_is_no_running_head_but_a_footer_is():
    titles = ["Seals"] * 3 + ["Costs"] * 3
    parts = ["seal", "valve", "hose", "belt", "pump", "gear"]
    slides = [
        [*slide(title, f"Check the {part}", f"Order a {part}"), text("Acme Works", y=325, size=8)]
        for title, part in zip(titles, parts, strict=True)
    ]
    data = pdf(*slides, page_keys=WIDE)
    assert outline(data) == [(1, title) for title in titles]
    assert skipped(read(data)) == {"running footer": "pages 1-6"}


def test_a_slide_without_a_title_goes_on_with_the_last():
    slides = [slide("Seals", "Heat"), slide("", "Grit", "Age"), slide("Costs", "Parts")]
    assert texts(pdf(*slides, page_keys=WIDE)) == [
        "# Seals",
        "- Heat\n- Grit\n- Age",
        "# Costs",
        "- Parts",
    ]


def test_a_report_on_wide_pages_keeps_its_levels():
    def page(n):
        titles = [text(f"{n} Pumps", y=50, size=18), text(f"{n}.1 Seals", y=190, size=14)]
        return [*titles, *(paragraph(f"{'P' * n}. {PROSE * 2}", y=y) for y in (75, 215))]

    levels = [level for level, _ in outline(pdf(page(1), page(2), page_keys=WIDE))]
    assert levels == [1, 2, 1, 2]


def test_a_busy_slides_title_is_the_bold_line_at_its_top_and_not_a_large_figure_below():
    def busy(title, part):
        points = [text(f"• {verb} the {part}", y=110 + 26 * n, size=16) for n, verb in verbs]
        return [text(title, y=50, size=16, font="bold"), *points, text(part, y=270, size=40)]

    verbs = list(enumerate(("Check", "Clean", "Order")))
    data = pdf(busy("Seals", "ring"), busy("Costs", "bill"), page_keys=WIDE)
    assert outline(data) == [(1, "Seals"), (1, "Costs")]
