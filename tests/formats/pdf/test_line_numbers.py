import pytest

from tests.formats import results
from tests.formats.pdf.reading import read, skipped, text_of, texts
from tests.formats.samples.pdf import lines, pdf, table, text, wrap

STORY = " ".join(
    f"The keeper of lock {n} opened the gates at dawn, let two barges through and wrote their "
    "names in the book that is kept by the door."
    for n in range(31, 51)
)
CHINESE = "船闸管理员每天清晨开启闸门，放行两艘驳船，并把船名记在门边的登记簿上。" * 12


def numbers(count, x, *, first=1, step=1, pitch=13, y=100):
    counted = (n for n in range(first, first + count) if n % step == 0)
    return "".join(text(str(n), x, y + pitch * (n - first), size=8) for n in counted)


@pytest.mark.parametrize("words", [STORY, CHINESE], ids=["English", "Chinese"])
@pytest.mark.parametrize("x", [40, 58, 540])
@pytest.mark.parametrize("step", [1, 5])
def test_numbers_in_a_margin_are_set_aside_and_reported(words, x, step):
    printed = wrap(words)
    data = pdf([numbers(len(printed), x, step=step), lines(printed)])
    assert texts(data) == [words]
    assert skipped(read(data)) == {"line number": "page 1"}


@pytest.mark.parametrize("first", [1, 21])
def test_a_last_page_with_one_number_loses_it_too(first):
    printed = wrap(STORY)
    pages = [[numbers(20, 40, step=5), lines(printed[:20])]]
    pages += [[numbers(6, 40, first=first, step=5), lines(printed[20:26])]]
    assert texts(pdf(*pages)) == [" ".join(printed[:26])]


def test_the_numbers_of_pleading_paper_need_not_be_level_with_the_lines():
    assert texts(pdf([numbers(28, 40, pitch=24, y=70), lines(wrap(STORY))])) == [STORY]


def test_each_of_two_columns_has_its_own_numbers():
    printed = wrap(STORY, 200)[:40]
    page = [numbers(20, 50), lines(printed[:20]), numbers(20, 300, first=21)]
    assert texts(pdf([*page, lines(printed[20:], 320)])) == [" ".join(printed)]


def test_every_fifth_line_of_verse_is_numbered():
    verse = [f"And still the {'slow ' * (n % 3)}river runs," for n in range(16)]
    assert not any(map(str.isdigit, text_of(pdf([numbers(16, 40, step=5), lines(verse)]))))


CLAUSE = [*wrap(STORY)[:2], "and that is all."]
STEPS = [f"Open valve {c} slowly and wait until the gauge beside it is steady." for c in "ABCDEF"]
TITLES = [f"The care of pump {c} and of all its valves and hoses " + "." * 40 for c in "ABCDEF"]


@pytest.mark.parametrize(
    "page",
    [
        [numbers(6, 50), lines(STEPS)],
        [numbers(6, 50), lines([step.lower().rstrip(".") for step in STEPS])],
        [numbers(6, 50, pitch=39), lines(CLAUSE * 6)],
        [numbers(6, 50, pitch=39, y=113), lines(CLAUSE * 6)],
        [text("No.", 50, 87), numbers(6, 50), lines(wrap(STORY)[:6])],
        [numbers(6, 500), lines(TITLES)],
        [numbers(30, 50, step=5, pitch=2.6, y=89.6), lines(STEPS)],
    ],
    ids=["list", "phrases", "clauses", "centred rows", "headed", "contents", "amounts"],
)
def test_numbers_that_count_something_else_are_kept(page):
    assert "line number" not in skipped(read(pdf(page)))


def test_other_numbers_are_kept_in_a_document_whose_lines_are_numbered():
    first = [numbers(20, 40), lines(wrap(STORY)[:20]), text("7", 40, 810, size=8)]
    second = [numbers(6, 60), lines(STEPS, 90), text("No.", 40, 287), numbers(2, 40, y=300)]
    found = read(pdf(first, [*second, lines(["North", "South"], y=300)]))
    assert skipped(found) == {"line number": "page 1"}
    assert "7" in results.text(found).split()


@pytest.mark.parametrize("ruled", [True, False])
def test_a_long_table_with_evenly_spaced_row_numbers_keeps_them(ruled):
    depth = 3 if ruled else 2
    cell = [*wrap(STORY)[: depth - 1], "and that is all."]
    page = [numbers(20, 50, pitch=13 * depth, y=43 + 6.5 * depth), lines(cell * 20, y=50)]
    page += [table([["", ""]] * 20, 40, 40, width=25, height=39, ruled=ruled)]
    assert "line number" not in skipped(read(pdf(page)))


def test_a_transcript_of_short_answers_loses_its_numbers():
    said = [*wrap(STORY)[:3], *["Q. And then?", "A. I left."] * 11]
    assert skipped(read(pdf([numbers(25, 40), lines(said)]))) == {"line number": "page 1"}


def test_a_page_of_eight_lines_loses_its_one_number():
    printed = wrap(STORY)[:8]
    assert texts(pdf([numbers(8, 50, step=5), lines(printed)])) == [" ".join(printed)]


def test_a_title_may_start_above_the_numbers():
    page = [text("Report on locks", 40, 80, size=14), numbers(9, 45), lines(wrap(STORY)[:9])]
    assert skipped(read(pdf(page))) == {"line number": "page 1"}
