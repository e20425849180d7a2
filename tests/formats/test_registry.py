import errno
import random
import subprocess
import sys

import pytest

from app.errors import OverLimit, UnreadableFile, UnsupportedFormat
from app.formats import text as text_reader
from app.formats.registry import choose_format
from app.formats.source import Source
from tests.formats.results import read, texts
from tests.formats.samples.containers import compound, picture, zipped
from tests.formats.samples.sheets import xlsx

NOISE = random.Random(0).randbytes(4000)
DOCX = zipped({"word/document.xml": "", "word/embeddings/xl/workbook.xml": ""})
TABLE = b"<table><tr><td>a</td><td>b</td></tr></table>"


def case_name(value):
    return value if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("name", "data", "format"),
    [
        ("a.doc", DOCX, "docx"),
        ("a.pdf", DOCX, "docx"),
        ("a.docx", compound("WordDocument", b""), "doc"),
        ("a.dps", compound("PowerPoint Document", b""), "ppt"),
        ("a.doc", b"{\\rtf1 hi}", "rtf"),
        ("a.zip", zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "odt"),
        ("a.zip", zipped({"a.txt": "words"}), "zip"),
        ("a.txt", b"From: Ann\nTo: Bo\nSubject: A typed memo\n\nwords", "text"),
        ("a.eml", b"Subject: A draft\n\nwords", "eml"),
        ("1712.M4", b"Received: by a\r\nFrom: a@example.com\r\n\r\nwords", "eml"),
        ("a", b"From: a\nTo: b\nMIME-Version: 1.0\nContent-Type: multipart/related\n\n", "eml"),
        ("a", b"From: <Blink>\nMIME-Version: 1.0\nContent-Type: multipart/related\n\n", "mhtml"),
        ("a.mht", b"From: a\nTo: b\nMIME-Version: 1.0\nContent-Type: text/html\n\n", "mhtml"),
        ("report", b"%PDF-1.7\n", "pdf"),
        ("a.pdf", b"junk\n%PDF-1.7\n", "pdf"),
        ("a.txt", b"A PDF opens with %PDF-1.7", "text"),
        ("a.xls", TABLE, "html"),
        ("a.xls", TABLE.decode().encode("utf-16"), "html"),
        ("a.aspx", b"<!-- saved -->\n<!DOCTYPE html><p>hi", "html"),
        ("a.md", b"<html><body>" + TABLE, "markdown"),
        ("a.xls", "姓名\t部门\n张三\t财务".encode("gbk"), "csv"),
        ("a.jpg", picture(), "png"),
        ("a.txt", "BMW sells cars".encode("utf-8-sig"), "text"),
        ("README", b"words", "text"),
        ("A.MD", b"words", "markdown"),
        ("a.txt", ("长" * 20_000).encode(), "text"),
    ],
    ids=case_name,
)
def test_content_decides_the_format(name, data, format):
    assert choose_format(Source(name, data)).name == format


@pytest.mark.parametrize(
    ("name", "data", "error", "code"),
    [
        ("a.pdf", b"", UnreadableFile, "empty_file"),
        ("a.exe", NOISE, UnsupportedFormat, "unsupported_format"),
        ("blob", NOISE, UnsupportedFormat, "unsupported_format"),
        ("a.xyz", b"words", UnsupportedFormat, "unsupported_format"),
        ("a.jar", zipped({"a.txt": "words"}), UnsupportedFormat, "unsupported_format"),
        ("a.txt", NOISE, UnreadableFile, "binary_file"),
        ("a.csv", zipped({"a.csv": "a,b"}), UnreadableFile, "binary_file"),
        ("a.docx", NOISE, UnreadableFile, "damaged_file"),
        ("a.xlsx", b"not a workbook", UnreadableFile, "damaged_file"),
        ("a.docx", DOCX[:-30], UnreadableFile, "damaged_file"),
        ("a.xlsx", compound("EncryptedPackage", NOISE), UnreadableFile, "encrypted_file"),
    ],
    ids=case_name,
)
def test_a_refusal_names_the_file_and_the_cause(name, data, error, code):
    with pytest.raises(error, match=name) as caught:
        choose_format(Source(name, data))
    assert caught.value.code == code


def test_a_misnamed_file_is_read_with_a_warning():
    reading = read("a.csv", xlsx({"S": [["a", "b"]]}))
    assert texts(reading) == ["# S", "| a | b |"]
    assert [warning.code for warning in reading.warnings] == ["misnamed_file"]


def test_choosing_imports_no_reader():
    script = (
        "import sys; from app.formats.registry import Source, choose_format\n"
        "choose_format(Source('a.txt', b'words')); choose_format(Source('a', b'%PDF-1.7'))\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"lxml", "openpyxl", "docx", "pypdfium2", "PIL", "markdown_it"} & set(loaded)


@pytest.mark.parametrize(
    ("raised", "seen", "words"),
    [
        (ValueError("part 7 is cut"), UnreadableFile, r"as \w+ \(part 7 is cut\)\. It may"),
        (KeyError("w:val"), UnreadableFile, r"as \w+\. It may"),
        (RecursionError(), OverLimit, "deeply"),
        (MemoryError("cap"), MemoryError, "cap"),
        (OSError(errno.ENOSPC, "disk full"), OSError, "disk full"),
    ],
)
def test_a_parsers_failure_is_explained_but_the_machines_is_not(monkeypatch, raised, seen, words):
    def fail(source):
        raise raised

    monkeypatch.setattr(text_reader, "read", fail)
    with pytest.raises(seen, match=words):
        read("a.txt", "words")
