import pytest

from app.errors import OverLimit, UnreadableFile
from app.formats.ooxml.markup import W
from app.formats.ooxml.package import Package
from app.formats.source import ReadOptions, Source
from tests.formats.samples.containers import compound, zipped
from tests.formats.samples.office import Parts


def package(data, **options):
    return Package(Source("a.docx", data, ReadOptions(**options)))


def test_an_encrypted_file_is_named_as_such():
    with pytest.raises(UnreadableFile, match="password") as caught:
        package(compound("EncryptedPackage", b"x"))
    assert caught.value.code == "encrypted_file"


def test_a_cut_off_file_is_named_as_such():
    with pytest.raises(UnreadableFile, match="cut off"):
        package(zipped({"a.xml": "<a/>"})[:-30])


def test_the_unpacked_size_is_checked_before_anything_is_read():
    data = zipped({"a.xml": " " * 600, "b.xml": " " * 600})
    assert package(data, max_unpacked_bytes=1200).read("a.xml")
    with pytest.raises(OverLimit, match="unpacks to 1,200 bytes"):
        package(data, max_unpacked_bytes=1199)


def test_a_part_that_is_larger_than_it_declares_is_damaged():
    data = zipped({"a.xml": " " * 70_000})
    data = data.replace((70_000).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    with pytest.raises(UnreadableFile, match="cannot be unpacked"):
        package(data).read("a.xml")


def test_deep_nesting_is_over_the_limit():
    with pytest.raises(OverLimit, match="levels deep"):
        package(zipped({"a.xml": "<a>" * 300 + "</a>" * 300})).xml("a.xml")


def test_broken_xml_names_its_part():
    with pytest.raises(UnreadableFile, match=r"a\.xml is not well-formed"):
        package(zipped({"a.xml": "<a>"})).xml("a.xml")


def test_entities_are_refused(tmp_path):
    (tmp_path / "private").write_text("private")
    xml = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]><a>&e;</a>'
    with pytest.raises(UnreadableFile, match="DTD"):
        package(zipped({"a.xml": xml})).xml("a.xml")


def test_strict_namespaces_are_renamed_but_not_in_the_text():
    strict = "http://purl.oclc.org/ooxml/wordprocessingml/main"
    root = package(zipped({"a.xml": f'<t xmlns="{strict}">"{strict}"</t>'})).xml("a.xml")
    assert (root.tag, root.text) == (W + "t", f'"{strict}"')


def test_relationships_are_resolved_whatever_their_spelling():
    parts = Parts()
    parts.add("word/a.xml", "own", "image", "../media/a b.png", b"1")
    parts.add("word/a.xml", "odd", "image", "\\MEDIA\\a%20b.png")
    parts.add("word/a.xml", "dangling", "image", "../NULL")
    parts.add("word/a.xml", "outside", "image", "https://example.invalid/a.png")
    opened = package(parts.zipped())
    assert [opened.read(part) for part in opened.related("word/a.xml", "image")] == [b"1", b"1"]
    assert opened.address("word/a.xml", "outside") == "https://example.invalid/a.png"
