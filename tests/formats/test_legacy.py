import os
import select
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from app.errors import OverLimit, UnreadableFile, UnsupportedFormat
from app.formats import legacy
from tests.formats.results import outline, read, text
from tests.formats.samples.containers import compound, picture, zipped
from tests.formats.samples.word import docx, field, p, run

RTF = rb"{\rtf1\ansi Warranty\par}"
needs_libreoffice = pytest.mark.skipif(
    not legacy.find_libreoffice(), reason="LibreOffice is not installed"
)


def open_document(kind, body, manifest_entry=""):
    prefixes = ("office", "text", "manifest")
    names = " ".join(f'xmlns:{p}="urn:oasis:names:tc:opendocument:xmlns:{p}:1.0"' for p in prefixes)
    names += (
        ' xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"'
        ' xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"'
        ' xmlns:xlink="http://www.w3.org/1999/xlink"'
    )
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    return zipped(
        {
            "mimetype": media_type,
            "META-INF/manifest.xml": f"<manifest:manifest {names}><manifest:file-entry "
            f'manifest:full-path="/" manifest:media-type="{media_type}"/><manifest:file-entry '
            f'manifest:full-path="content.xml" manifest:media-type="text/xml">{manifest_entry}'
            "</manifest:file-entry></manifest:manifest>",
            "content.xml": f"<office:document-content {names}><office:body><office:{kind}>{body}"
            f"</office:{kind}></office:body></office:document-content>",
        }
    )


def saved_as(suffix, name, data, folder):
    (folder / name).write_bytes(data)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [legacy.find_libreoffice(), profile, "--headless", "--convert-to", suffix, name]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
    return (folder / name).with_suffix(f".{suffix}").read_bytes()


def stand_in(monkeypatch, folder, script):
    program = folder / "soffice"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setattr(legacy, "find_libreoffice", lambda: str(program))


@needs_libreoffice
def test_a_wps_file_is_read_with_its_outline(tmp_path):
    body = "<text:p>第一章 总则</text:p><text:p>保修三年。</text:p>"
    reading = read("a.wps", saved_as("doc", "a.odt", open_document("text", body), tmp_path))
    assert text(reading) == "# 第一章 总则\n\n保修三年。\n"


@needs_libreoffice
def test_the_signs_and_fields_of_an_rtf_file_read_as_they_were_saved():
    def coded(code, result=""):
        return rf"{{\field{{\*\fldinst {{\f0 {code}}}}}{{\fldrslt {result}}}}}"

    fraction, day = coded(r"EQ \\f(3,4)"), coded(r'DATE \\@ "yyyy"', "1998")
    data = (
        r"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}}"
        rf"{coded('AUTONUM')} Add {fraction} {{\f1 m}}g{{\v  twice}}, from {day}.\par}}"
    )
    assert text(read("a.rtf", data)) == "1. Add 3/4 μg, from 1998.\n"


@needs_libreoffice
def test_the_fields_of_a_doc_file_read_as_they_were_saved(tmp_path):
    body = p(field("MACROBUTTON NoMacro Sign in full") + run(" on ") + field("FILENAME"))
    reading = read("b.doc", saved_as("doc", "lease.docx", docx(body), tmp_path))
    assert text(reading) == "Sign in full on lease.docx\n"


@needs_libreoffice
def test_an_odt_file_keeps_its_dates_and_hides_what_it_hid():
    body = (
        '<text:p>Due <text:date text:date-value="1998-01-02">2 January</text:date>.</text:p>'
        '<text:section text:name="s" text:display="none"><text:p>Old</text:p></text:section>'
        '<text:p><text:hidden-paragraph text:condition="ooow:1" text:is-hidden="true"/>'
        "rate</text:p>"
    )
    reading = read("a.odt", open_document("text", body))
    assert text(reading) == "Due 2 January.\n"
    assert [entry.reason for entry in reading.coverage.skipped] == [
        'It is set as hidden: "Old rate".'
    ]


@needs_libreoffice
def test_a_ppt_file_is_read_slide_by_slide(tmp_path):
    page = (
        '<draw:page><draw:frame svg:width="9cm" svg:height="2cm"><draw:text-box><text:p>{}</text:p>'
        "</draw:text-box></draw:frame></draw:page>"
    )
    slides = open_document("presentation", page.format("One") + page.format("Two"))
    reading = read("a.ppt", saved_as("ppt", "a.odp", slides, tmp_path))
    assert (outline(reading), reading.total_pages) == ([(1, "One"), (1, "Two")], 2)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            running.requests.append(self.requestline)

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests = []
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@needs_libreoffice
def test_links_to_addresses_and_files_are_not_followed(server, tmp_path):
    (tmp_path / "private.txt").write_text("private words")
    (tmp_path / "private.png").write_bytes(picture("private"))
    address = f"http://127.0.0.1:{server.server_port}"
    body = "".join(
        f'<text:p>Text<draw:frame svg:width="2cm" svg:height="2cm"><draw:image xlink:href="{base}'
        f'/private.png"/></draw:frame></text:p><text:section text:name="{n}"><text:section-source '
        f'xlink:href="{base}/private.txt" text:filter-name="Text"/><text:p>Kept</text:p>'
        "</text:section>"
        for n, base in enumerate((address, tmp_path.as_uri()))
    )
    reading = read("a.odt", open_document("text", body))
    assert text(reading).count("Kept") == 2
    assert ("private words" in text(reading), reading.images, server.requests) == (False, (), [])


def test_without_libreoffice_the_error_says_how_to_get_the_file_in(monkeypatch):
    monkeypatch.setattr(legacy, "find_libreoffice", lambda: None)
    with pytest.raises(UnsupportedFormat, match=r"Save the file as \.docx or PDF, or install"):
        read("a.doc", compound("WordDocument", b""))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.doc", compound("WordDocument", bytes(11) + b"\x01")),
        ("a.odt", open_document("text", "", "<manifest:encryption-data/>")),
    ],
    ids=["doc", "odt"],
)
def test_an_encrypted_file_is_refused_before_any_conversion(monkeypatch, name, data):
    monkeypatch.setattr(legacy, "find_libreoffice", lambda: None)
    with pytest.raises(UnreadableFile, match="password"):
        read(name, data)


def test_a_cut_off_rtf_file_is_refused():
    with pytest.raises(UnreadableFile, match="cut off"):
        read("a.rtf", RTF[:-4])


def test_a_conversion_that_gives_nothing_is_explained(monkeypatch, tmp_path):
    stand_in(monkeypatch, tmp_path, f'env > "{tmp_path}/environment"')
    monkeypatch.setenv("MULU_API_KEY", "not for the converter")
    with pytest.raises(UnreadableFile, match=r"could not convert a\.rtf"):
        read("a.rtf", RTF)
    assert "MULU_API_KEY" not in (tmp_path / "environment").read_text()


def test_a_conversion_that_hangs_is_ended_with_the_programs_that_it_started(monkeypatch, tmp_path):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    stand_in(monkeypatch, tmp_path, f'exec 3> "{tmp_path}/held"; sleep 60 & wait')
    monkeypatch.setattr(legacy, "TIMEOUT_SECONDS", 1)
    with pytest.raises(OverLimit, match="did not convert"):
        read("a.rtf", RTF)
    # The pipe ends only once no process holds it open.
    assert select.select([held], [], [], 30)[0] and os.read(held, 1) == b""
    os.close(held)
