import pytest

from app.document.reading import OutlineSource
from app.document.serialiser import lay_out
from app.errors import UnreadableFile
from tests.formats.results import kinds, outline, read, text, texts

HANDBOOK = """第一章 总则
第一条 适用于全体员工。
第二条 财务部负责解释。
第二章 休假
第三条 年假十天。
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "gb18030", "utf-16"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_any_encoding_and_line_end_gives_the_same_blocks(encoding, end):
    saved = HANDBOOK.replace("\n", end).encode(encoding)
    assert read("a.txt", saved).blocks == read("a.txt", HANDBOOK).blocks


@pytest.mark.parametrize(
    ("words", "encoding"), [("姓名,部門\n張三,財務", "big5"), ("José lives in Zürich.", "cp1252")]
)
def test_other_legacy_encodings_are_decoded(words, encoding):
    assert text(read("a.txt", words.encode(encoding))) == f"{words}\n"


@pytest.mark.parametrize(
    ("words", "encoding"), [("张三,财务", "gbk"), ("José in Zürich", "cp1252")]
)
def test_a_few_words_after_pages_of_english_still_decide_the_encoding(words, encoding):
    assert words in text(read("a.txt", ("plain words\n" * 30_000 + words).encode(encoding)))


@pytest.mark.parametrize("words", ["BM25 检索", "ID3 tags", "MZ is a signature"])
def test_text_may_open_like_a_binary_format(words):
    assert texts(read("a.txt", words)) == [words]


@pytest.mark.parametrize(
    "saved", ["保修\0三年", "保修\0三年\n", "保修\0三年\n" * 20, "保修三年\0\n"]
)
def test_a_nul_is_dropped(saved):
    assert set(text(read("a.txt", saved)).split()) == {"保修三年"}


def test_terminal_codes_are_dropped():
    assert texts(read("a.log", "\x1b[31mfailed\x1b[0m\n\x1a")) == ["failed"]


@pytest.mark.parametrize(
    ("saved", "code"),
    [
        (b" \r\n\t\n", "empty_file"),
        (HANDBOOK.encode()[:-2], "bad_encoding"),
        ("name,team\n".encode("utf-16-le"), "binary_file"),
    ],
)
def test_what_cannot_be_decoded_faithfully_is_refused(saved, code):
    with pytest.raises(UnreadableFile) as caught:
        read("a.txt", saved)
    assert caught.value.code == code


def test_chapters_are_sections_and_articles_are_clause_labels():
    reading = read("a.txt", HANDBOOK)
    assert outline(reading) == [(1, "第一章 总则"), (1, "第二章 休假")]
    assert [block.clause for block in lay_out(reading.blocks).blocks] == [None, 1, 2, None, 3]


def test_decimal_numbers_nest():
    page = "1 Scope\n\nText.\n\n1.1 Terms\n\nText.\n\n1.2 Units\n\nText.\n\n2 Design\n\nText."
    assert outline(read("a.txt", page)) == [
        (1, "1 Scope"),
        (2, "1.1 Terms"),
        (2, "1.2 Units"),
        (1, "2 Design"),
    ]


def test_each_kind_of_underline_is_a_level():
    page = (
        "=====\nGuide\n=====\n\nSetup\n=====\nText.\n\nLinux\n-----\nText.\n\nUsage\n=====\nText."
    )
    reading = read("a.rst", page)
    assert outline(reading) == [(1, "Guide"), (2, "Setup"), (3, "Linux"), (2, "Usage")]
    assert "==" not in text(reading)
    assert reading.coverage.outline == (OutlineSource.FORMATTING,)


def test_numbered_headings_go_beneath_underlined_ones():
    page = "手册\n====\n\n一、范围\n正文。\n二、职责\n正文。"
    assert outline(read("a.txt", page)) == [(1, "手册"), (2, "一、范围"), (2, "二、职责")]


@pytest.mark.parametrize(
    "page",
    [
        "The end of a thought.\n-----\nMore.",
        "Bring:\n1. Bread\n2. Milk\n3. Eggs",
        "The rules for refunds are set out at some length in the part that we call\n"
        "Chapter 4 Refunds\nof this guide.",
    ],
    ids=["rule", "list", "wrapped sentence"],
)
def test_lookalikes_are_not_headings(page):
    reading = read("a.txt", page)
    assert outline(reading) == []
    assert text(reading).split() == page.split()


def test_neighbouring_items_are_one_list_and_hashes_stay_text():
    reading = read("a.txt", "Steps:\n- one\n  more\n- two\n\n# comment")
    assert kinds(reading) == ["paragraph", "list", "paragraph"]
    assert texts(reading)[1:] == ["- one\n  more\n- two", "\\# comment"]
