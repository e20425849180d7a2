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
from tests.formats.samples import pdf, sheets
from tests.formats.samples.containers import picture, unzipped, zipped

TITLES = ("第一章 安装", "第二章 保修")
FIRST, LAST = "Mount the pump on a level floor.", "保修期为三年。"
TABLE = (("part", "months"), ("seal", "twelve"), ("motor", "sixty"))
PHRASES = (TITLES[0], FIRST, *(cell for row in TABLE for cell in row), TITLES[1], LAST)
PICTURE = picture("Pump")

_INLINE = f"data:image/png;base64,{b64encode(PICTURE).decode()}"
_SHEETS = {TITLES[0]: [[FIRST], [], *TABLE], TITLES[1]: [[LAST]]}
_OFFICE = "http://schemas.openxmlformats.org"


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
    body = "<a:p><a:r><a:t>{}</a:t></a:r></a:p>"
    cells = _rows(f"<a:tc><a:txBody>{body}</a:txBody></a:tc>", '<a:tr h="400000">{}</a:tr>')
    columns = '<a:gridCol w="2000000"/>' * 2
    table = (
        f"<p:graphicFrame><p:xfrm>{_box(2)}</p:xfrm><a:graphic>"
        f'<a:graphicData uri="{_OFFICE}/drawingml/2006/table"><a:tbl><a:tblGrid>{columns}'
        f"</a:tblGrid>{cells}</a:tbl></a:graphicData></a:graphic></p:graphicFrame>"
    )
    photo = f'<p:pic><p:blipFill><a:blip r:embed="r0"/></p:blipFill>{_frame(3)}</p:pic>'

    def slide(title, words, rest=""):
        mark = '<p:nvSpPr><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr>'
        shapes = "".join(
            f"<p:sp>{head}{_frame(n)}<p:txBody><a:bodyPr/>{body.format(line)}</p:txBody></p:sp>"
            for n, (head, line) in enumerate(((mark, title), ("", words)))
        )
        return _part("sld", f"<p:cSld><p:spTree>{shapes}{rest}</p:spTree></p:cSld>")

    kind = "application/vnd.openxmlformats-officedocument.presentationml.presentation.main+xml"
    listed = '<p:sldIdLst><p:sldId id="256" r:id="r0"/><p:sldId id="257" r:id="r1"/></p:sldIdLst>'
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
            f'<Override PartName="/ppt/presentation.xml" ContentType="{kind}"/></Types>',
            "_rels/.rels": _related("officeDocument", "ppt/presentation.xml"),
            "ppt/presentation.xml": _part("presentation", listed),
            "ppt/_rels/presentation.xml.rels": _related("slide", "slides/1.xml", "slides/2.xml"),
            "ppt/slides/1.xml": slide(TITLES[0], FIRST, table + photo),
            "ppt/slides/_rels/1.xml.rels": _related("image", "../media/1.png"),
            "ppt/slides/2.xml": slide(TITLES[1], LAST),
            "ppt/media/1.png": PICTURE,
        }
    )


def _box(row):
    return f'<a:off x="0" y="{row * 1400000}"/><a:ext cx="4000000" cy="1000000"/>'


def _frame(row):
    return f'<p:spPr><a:xfrm>{_box(row)}</a:xfrm><a:prstGeom prst="rect"/></p:spPr>'


def _part(tag, content):
    return (
        f'<p:{tag} xmlns:p="{_OFFICE}/presentationml/2006/main" '
        f'xmlns:a="{_OFFICE}/drawingml/2006/main" '
        f'xmlns:r="{_OFFICE}/officeDocument/2006/relationships">{content}</p:{tag}>'
    )


def _related(kind, *targets):
    type = f"{_OFFICE}/officeDocument/2006/relationships/{kind}"
    links = (f'<Relationship Id="r{n}" Type="{type}" Target="{t}"/>' for n, t in enumerate(targets))
    space = f"{_OFFICE}/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(links)}</Relationships>'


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
