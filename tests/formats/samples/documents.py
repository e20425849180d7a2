"""The same small document in every format, for the contract suite and the fuzzer."""

import subprocess
from base64 import b64encode
from email.message import EmailMessage
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import docx
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from PIL import Image as Pillow

from app.formats.legacy import find_libreoffice
from tests.formats.samples import books, mails, pdf, sheets, slides
from tests.formats.samples.containers import picture, unzipped, zipped

TITLES = ("第一章 安装", "第二章 保修")
FIRST, LAST = "Mount the pump on a level floor.", "保修期为三年。"
TABLE = (("part", "months"), ("seal", "twelve"), ("motor", "sixty"))
PHRASES = (TITLES[0], FIRST, *(cell for row in TABLE for cell in row), TITLES[1], LAST)
PICTURE = picture("Pump")

_INLINE = f"data:image/png;base64,{b64encode(PICTURE).decode()}"
_SHEETS = {TITLES[0]: [[FIRST], [], *TABLE], TITLES[1]: [[LAST]]}


def _rows(cell, row, between=""):
    return "".join(row.format(between.join(map(cell.format, cells))) for cells in TABLE)


def _lines(separator):
    table = _rows("{}", "{}\n", separator)
    return f"{TITLES[0]}\n\n{FIRST}\n\n{table}\n{TITLES[1]}\n\n{LAST}\n".encode()


def _markdown():
    table = _rows("{}", "| {} |\n", " | ").replace("\n", "\n| --- | --- |\n", 1)
    body = f"# {TITLES[0]}\n\n{FIRST}\n\n{table}\n![]({_INLINE})\n\n# {TITLES[1]}\n\n{LAST}\n"
    return f"---\nauthor: Ann\n---\n{body}".encode()


def _html():
    table = _rows("<td colspan=1>{}</td>", "<tr>{}</tr>")
    return (
        f"<!DOCTYPE html><main><h1>{TITLES[0]}</h1><p>{FIRST}</p><table>{table}</table>"
        f'<img src="{_INLINE}"><h1>{TITLES[1]}</h1><ol start=1><li>{LAST}</li></ol></main>'
    ).encode()


def _mhtml():
    archive = EmailMessage()
    archive.set_content(_html().decode().replace(_INLINE, "cid:p"), subtype="html", cte="8bit")
    archive.add_related(PICTURE, "image", "png", cid="<p>")
    archive.set_boundary("part")
    return archive.as_bytes()


def _eml():
    mail = mails.mail(html=_html().decode().replace(_INLINE, "cid:p"), pictures={"p": PICTURE})
    mails.attach(mail, "报价.csv", b"seal,12")
    return mails.as_bytes(mail)


def _msg():
    page = _html().decode().replace(_INLINE, "cid:p")
    shown = {0x3707: "image001.png", 0x3701: PICTURE, 0x3712: "p"}
    forwarded = {0x3701: mails.message({0x0037: "Quote", 0x1000: "Twelve"}, is_embedded=True)}
    properties = {0x0037: "Pumps", 0x1009: mails.packed_rtf(mails.wrapped_in_rtf(page))}
    return mails.msg(properties, [{0x3001: "Bo", 0x0C15: 1}], [shown, forwarded])


def _epub():
    first, last = _html().decode().partition("<main>")[2].split(f"<h1>{TITLES[1]}</h1>")
    pages = {"1.xhtml": first.replace(_INLINE, "p.png"), "2.xhtml": f"<p>{TITLES[1]}</p>{last}"}
    contents = [*zip(TITLES, pages, strict=True)]
    return books.epub(pages, nav=contents, ncx=contents, files={"p.png": PICTURE})


def _zip():
    return zipped({"说明/a.md": _markdown(), "b.zip": zipped({"c.eml": _eml()})})


def _xlsx():
    def edit(sheet):
        sheet.merge_cells("A1:B1")
        sheet["A4"].comment = Comment("Spare", "Ann")
        sheet.add_image(Image(BytesIO(PICTURE)), "A7")

    return _undated(sheets.xlsx(_SHEETS, edit))


def _docx():
    document = docx.Document()
    document.add_heading(TITLES[0])
    document.add_paragraph(FIRST)
    for row, texts in zip(document.add_table(len(TABLE), 2).rows, TABLE, strict=True):
        row.cells[0].text, row.cells[1].text = texts
    document.add_picture(BytesIO(PICTURE))
    document.add_heading(TITLES[1])
    document.add_paragraph(LAST, style="List Number")
    document.save(out := BytesIO())
    return _undated(out.getvalue())


def _undated(package):
    """Without the time of saving, a fuzz case can be made again from its seed."""
    return zipped({**unzipped(package), "docProps/core.xml": "<coreProperties/>"})


def _pptx():
    # LibreOffice, which converts this file, wants the table's kind and columns spelled out.
    kind = '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table">'
    columns = '<a:gridCol w="2000000"/>' * 2
    table = slides.table(*TABLE, at=(0, 40, 60, 20)).replace(
        "<a:graphicData><a:tbl>", f"{kind}<a:tbl><a:tblGrid>{columns}</a:tblGrid>"
    )
    first, last = (
        slides.shape(title, at=(0, 0, 60, 10), placeholder="title")
        + slides.shape(words, at=(0, 20, 60, 10))
        for title, words in zip(TITLES, (FIRST, LAST), strict=True)
    )
    first += table + slides.picture("photo", at=(0, 70, 60, 15))
    return slides.pptx(slides.Slide(first, related={"photo": ("image", "1.png", PICTURE)}), last)


def _pdf():
    first = [
        pdf.text(TITLES[0], size=18, font="bold"),
        pdf.text(FIRST, y=130),
        pdf.table(TABLE, y=160),
        pdf.image(Pillow.open(BytesIO(PICTURE)), y=260, width=320, height=80),
    ]
    second = [pdf.text(TITLES[1], size=18, font="bold"), pdf.text(LAST, y=130)]
    marks = [pdf.Bookmark(title, page, 80) for page, title in enumerate(TITLES, start=1)]
    return pdf.pdf(first, second, bookmarks=marks)


def _converted(original, suffix):
    with TemporaryDirectory() as folder:
        path = Path(folder, f"a.{original}")
        path.write_bytes(document(original))
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
        command = [find_libreoffice(), profile, "--headless", "--convert-to", suffix, path.name]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
        return path.with_suffix(f".{suffix}").read_bytes()


_BUILDERS = {
    "text": lambda: _lines("\t"),
    "csv": lambda: _lines(","),
    "tsv": lambda: _lines("\t"),
    "markdown": _markdown,
    "html": _html,
    "mhtml": _mhtml,
    "epub": _epub,
    "eml": _eml,
    "msg": _msg,
    "zip": _zip,
    "xlsx": _xlsx,
    "xls": lambda: sheets.xls(_SHEETS),
    "ods": lambda: sheets.ods(_SHEETS),
    "xml2003": lambda: sheets.xml2003(_SHEETS),
    "docx": _docx,
    "pptx": _pptx,
    "pdf": _pdf,
}
CONVERTED = {"doc": "docx", "rtf": "docx", "odt": "docx", "ppt": "pptx", "odp": "pptx"}
PICTURES = ("png", "jpeg", "tiff", "webp", "bmp")  # these show one word, not the document
FOLDERS = ("zip",)  # these list documents
NAMES = (*_BUILDERS, *CONVERTED, *PICTURES)


def file_name(format):
    return "a." + {"text": "txt", "markdown": "md", "xml2003": "xls"}.get(format, format)


@cache
def document(format):
    """By the format's name in the registry."""
    if format in CONVERTED:
        return _converted(CONVERTED[format], format)
    if format in PICTURES:
        return picture("Pump", format=format)
    return _BUILDERS[format]()
