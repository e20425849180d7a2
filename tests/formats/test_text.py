import pytest

from app.document.reading import OutlineSource
from app.document.serialiser import lay_out
from app.errors import UnreadableFile
from tests.formats.results import kinds, outline, read, text, texts
from tests.formats.samples.sheets import xml2003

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
    ("words", "encoding"), [("张三,财务", "utf-8"), ("José in Zürich", "cp1252")]
)
def test_a_few_words_after_pages_of_english_still_decide_the_encoding(words, encoding):
    assert words in text(read("a.txt", ("plain words\n" * 30_000 + words).encode(encoding)))


def test_a_guessed_code_page_is_warned_of_and_the_encoding_field_corrects_it():
    saved = ("plain words\n" * 300 + "张三,财务").encode("gbk")
    (warning,) = read("a.txt", saved).warnings
    assert warning.code == "encoding_guessed" and "`encoding`" in warning.message
    corrected = read("a.txt", saved, encoding="gbk")
    assert "张三,财务" in text(corrected) and not corrected.warnings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_an_encoding_that_the_bytes_bear_out_is_not_warned_of(encoding):
    assert read("a.txt", HANDBOOK.encode(encoding)).warnings == ()


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("BM25 检索", "utf-8"),
        ("ID3 tags", "utf-8"),
        ("MZ is a signature", "utf-8"),
        ("name and team", "utf-16-le"),
    ],
)
def test_text_that_looks_binary_is_read_once_its_encoding_is_named(words, encoding):
    with pytest.raises(UnreadableFile, match="`encoding`"):
        read("a.txt", words.encode(encoding))
    assert texts(read("a.txt", words.encode(encoding), encoding=encoding)) == [words]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "gb18030"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "财务"),
        ("a.md", "# 财务"),
        ("a.csv", "sep=;\n财务;人事"),
        ("a.html", "<meta charset=big5><p>财务"),
        ("a.xls", xml2003({"S": [["财务"]]}).decode().replace("?>", ' encoding="big5"?>')),
    ],
    ids=["txt", "md", "csv", "html", "xml"],
)
def test_every_text_format_takes_the_named_encoding_and_drops_its_mark(name, content, encoding):
    saved = f"\ufeff{content}".encode(encoding)
    assert read(name, saved, encoding=encoding).blocks == read(name, saved_plainly(content)).blocks


def saved_plainly(content):
    return content.replace(' encoding="big5"', "").encode()


@pytest.mark.parametrize(
    ("saved", "encoding", "cause"),
    [
        ("ok 财务".encode("gbk"), "utf-8", "utf-8 at byte 3"),
        ("é".encode("utf-8-sig"), "cp1252", "mark"),
    ],
)
def test_bytes_that_are_not_in_the_named_encoding_are_refused(saved, encoding, cause):
    with pytest.raises(UnreadableFile, match=f"{cause}.*`encoding`") as caught:
        read("a.txt", saved, encoding=encoding)
    assert caught.value.code == "bad_encoding"


@pytest.mark.parametrize(
    "saved", ["保修\0三年", "保修\0三年\n", "保修\0三年\n" * 20, "保修三年\0\n"]
)
def test_a_nul_is_dropped(saved):
    assert set(text(read("a.txt", saved)).split()) == {"保修三年"}


def test_terminal_codes_are_dropped():
    assert texts(read("a.log", "\x1b[31mfailed\x1b[0m\n\x1a", encoding="utf-8")) == ["failed"]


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
