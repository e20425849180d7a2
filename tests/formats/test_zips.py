import struct
import zipfile
import zlib
from io import BytesIO

import pytest

from app.errors import MuluError
from app.formats.members import MAX_DEPTH, members_of
from app.formats.source import ReadOptions, Source
from tests.formats.results import items, read
from tests.formats.samples.containers import zipped
from tests.formats.samples.mails import eml


def paths(data, name="a.zip", **options):
    return [member.path for member in members_of(Source(name, data, ReadOptions(**options)))]


def causes(data, name="a.zip", **options):
    return {entry.what: entry.reason for entry in read(name, data, **options).coverage.skipped}


def with_raw_name(name, extra=b""):
    """A zip whose one name has these bytes, and no flag that says what they are."""
    entry, out = zipfile.ZipInfo("N" * len(name)), BytesIO()
    entry.extra = extra
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(entry, "words")
    return out.getvalue().replace(b"N" * len(name), name)


def with_field(data, offset, form, value):
    """Change a field of the first entry in a zip's directory."""
    changed = bytearray(data)
    struct.pack_into(form, changed, data.index(b"PK\1\2") + offset, value)
    return bytes(changed)


TWO = zipped({"a.md": "words " * 99, "b.md": "words"})


def test_the_text_lists_the_documents_and_clutter_is_passed_over():
    clutter = ("__MACOSX/hr/._b.md", "hr/.DS_Store", "hr/~$b.docx", ".git/c.md", "Thumbs.db", "hr/")
    data = zipped({"hr/b.md": "b", "a.txt": "a", **dict.fromkeys(clutter, "x")})
    reading = read("a.zip", data)
    assert [path for *_, path in items(reading)] == paths(data) == ["a.txt", "hr/b.md"]
    assert (reading.warnings, reading.coverage.skipped) == ((), ())


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("制度/员工手册.txt", "gbk"),
        ("表.txt", "gbk"),
        ("合約.txt", "big5"),
        ("表計算の説明.txt", "cp932"),  # 表 ends in the byte of a backslash
        ("Prüfung.txt", "cp437"),
        ("合同.txt", "utf-8"),
    ],
)
def test_a_name_in_an_unstated_encoding_is_read(name, encoding):
    assert paths(with_raw_name(name.encode(encoding))) == [name]


def test_a_stated_name_or_encoding_is_believed():
    written = "λ.txt".encode("cp737")
    field = b"\1" + struct.pack("<I", zlib.crc32(written)) + "λ.txt".encode()
    assert paths(with_raw_name(written, struct.pack("<HH", 0x7075, len(field)) + field)) == [
        "λ.txt"
    ]
    assert paths(with_raw_name(written), encoding="cp737") == ["λ.txt"]


def test_a_name_is_only_text_and_no_two_are_the_same():
    names = ("../../a.md", "/a.md", "./a.md", "hr\\b\n.md", "x/" * 900 + "y" * 900 + ".md")
    *short, long = paths(zipped(dict.fromkeys(names, "words")))
    assert short == ["a.md", "a (2).md", "a (3).md", "hr/b .md"]
    assert len(long) < 1000 and long.endswith("y.md")


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (with_field(TWO, 8, "<H", 1), {}, "password"),
        (with_field(TWO, 10, "<H", 9), {}, "deflate64"),
        (with_field(TWO, 16, "<I", 0), {}, "damaged"),
        (with_field(TWO, 24, "<I", 5), {}, "damaged"),  # it unpacks to more than it declares
        (with_field(TWO, 38, "<I", 0o120777 << 16), {}, "link"),
        (TWO, {"max_member_bytes": 100}, "MULU_MAX_UPLOAD_MB"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_had_is_named_and_the_others_are_read(data, options, cause):
    assert cause in causes(data, **options)["a.md"]
    assert paths(data, **options) == ["b.md"]


@pytest.mark.parametrize(
    ("data", "options", "code", "words"),
    [
        (zipped({}), {}, "empty_file", "no files"),
        (zipped({"__MACOSX/._a": "x"}), {}, "empty_file", "no files"),
        (zipped({"a.exe": "MZ\0"}), {}, "unsupported_format", "a.exe"),
        (with_field(zipped({"b.md": "b", "a.exe": "MZ\0"}), 8, "<H", 1), {}, "encrypted_file", "b"),
        (TWO[:-30], {}, "damaged_file", "cut off"),
        (TWO, {"max_members": 1}, "over_limit", "MULU_MAX_MEMBERS"),
        (TWO, {"max_unpacked_bytes": 500}, "over_limit", "MULU_MAX_UNPACKED_MB"),
        (zipped({f"documents/{'a' * 36}/document.json": ""}), {}, "unsupported_format", "import"),
    ],
    ids=range(8),
)
def test_a_zip_with_nothing_to_give_is_refused_with_the_cause(data, options, code, words):
    with pytest.raises(MuluError, match=words) as caught:
        read("a.zip", data, **options)
    assert caught.value.code == code


@pytest.mark.parametrize("limit", [{"max_unpacked_bytes": 16_000}, {"max_members": 6}])
def test_the_limits_hold_over_all_levels_together(limit):
    inner = zipped({"deep.zip": zipped({"a.md": "a" * 10_000})})
    data = zipped({"1.zip": inner, "2.zip": inner, "3.md": "c"})
    assert paths(data, **limit) == ["1.zip", "3.md"]
    assert "counting all levels" in causes(data, **limit)["2.zip"]


def test_a_bomb_that_is_attached_does_not_fail_the_mail():
    data = eml(files={"bomb.zip": zipped({"a.md": "a" * 99_000}), "b.md": "b"})
    assert paths(data, "a.eml", max_unpacked_bytes=9000) == ["b.md"]
    assert "MULU_MAX_UNPACKED_MB" in causes(data, "a.eml", max_unpacked_bytes=9000)["bomb.zip"]


def test_what_lies_too_deep_is_named_at_the_top():
    data = zipped({"a.md": "a"})
    for _ in range(MAX_DEPTH):
        data = zipped({"in.zip": data})
    assert [*causes(data)] == ["in.zip/" * MAX_DEPTH + "a.md"]


def test_many_files_that_are_not_read_make_few_warnings():
    reading = read("a.zip", zipped({"a.md": "a"} | {f"{n}.exe": "MZ\0" for n in range(30)}))
    assert (len(reading.coverage.skipped), len(reading.warnings)) == (30, 21)
    assert reading.warnings[-1].message.startswith("10 more")
