"""Small workbooks of each kind. ``sheets`` maps a sheet's name to its rows of values."""

from io import BytesIO
from struct import pack
from xml.sax.saxutils import escape

from openpyxl import Workbook

from tests.formats.samples.containers import compound, unzipped, zipped


def xlsx(sheets, edit=lambda sheet: None):
    """``edit`` is given the first sheet, to style it or draw on it."""
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(workbook.worksheets[0])
    out = BytesIO()
    workbook.save(out)
    return out.getvalue()


def patched(data, part, old, new):
    """The package with text replaced in one part, for what openpyxl cannot write."""
    parts = unzipped(data)
    assert old.encode() in parts[part]
    parts[part] = parts[part].replace(old.encode(), new.encode())
    return zipped(parts)


def record(kind, data=b""):
    return pack("<HH", kind, len(data)) + data


def _string(text, length="H"):
    return pack(f"<{length}B", len(text), 1) + text.encode("utf-16-le")


def xls(sheets, extra=b"", workbook_extra=b""):
    """A value may be a (number, format code) pair. ``extra`` is records for every sheet."""
    pairs = [v for rows in sheets.values() for row in rows for v in row if isinstance(v, tuple)]
    codes = ["General", *dict.fromkeys(code for _, code in pairs)]
    opening = record(0x809, pack("<HH12x", 0x600, 5)) + workbook_extra
    for number, code in enumerate(codes, start=164):
        opening += record(0x41E, pack("<H", number) + _string(code))
        opening += record(0xE0, pack("<HH16x", 0, number))
    bodies = [_xls_sheet(rows, codes, extra) for rows in sheets.values()]
    start = len(opening) + sum(12 + 2 * len(name) for name in sheets) + 4
    for name, body in zip(sheets, bodies, strict=True):
        opening += record(0x85, pack("<IH", start, 0) + _string(name, "B"))
        start += len(body)
    return compound("Workbook", opening + record(0x0A) + b"".join(bodies))


def _xls_sheet(rows, codes, extra):
    records = [record(0x809, pack("<HH12x", 0x600, 0x10))]
    for r, row in enumerate(rows):
        for c, value in enumerate(row):
            value, code = value if isinstance(value, tuple) else (value, "General")
            position = pack("<HHH", r, c, codes.index(code))
            if isinstance(value, str):
                records.append(record(0x204, position + _string(value)))
            elif value is not None:
                records.append(record(0x203, position + pack("<d", value)))
    return b"".join((*records, extra, record(0x0A)))


def xls_shape(kind, row, text="", properties=b""):
    """The records of a text box (kind 6), a picture (8) or a note's text (0x19)."""
    anchor = pack("<HHI9H", 0, 0xF010, 18, 0, 0, 0, row, 0, 1, 0, row + 1, 0)
    shape = record(0xEC, properties + anchor) + record(0x5D, pack("<4H18x", 0x15, 18, kind, 1))
    if text:
        shape += record(0x1B6, pack("<10xH6x", len(text))) + record(0x3C, _string(text)[2:])
    return shape


def ods_rows(rows):
    """A value that opens with ``<`` is the XML of a cell."""

    def cell(value):
        text = "" if value is None else str(value)
        if text.startswith("<"):
            return text
        return f"<table:table-cell><text:p>{escape(text)}</text:p></table:table-cell>"

    return "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)


def ods(sheets, parts=None, styles=""):
    """A sheet's rows may be given as XML."""
    names = {"office": "office", "table": "table", "text": "text", "draw": "drawing"}
    names |= {"style": "style", "number": "datastyle"}
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in names.items()
    )
    tables = "".join(
        f'<table:table table:name="{name}">{rows if isinstance(rows, str) else ods_rows(rows)}'
        "</table:table>"
        for name, rows in sheets.items()
    )
    content = (
        f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content, **(parts or {})})


def xml2003(sheets, styles=""):
    """A value that opens with ``<`` is the XML of a cell."""

    def cell(value):
        if str(value).startswith("<"):
            return value
        kind = "String" if isinstance(value, str) else "Number"
        data = f'<Data ss:Type="{kind}">{escape(str(value))}</Data>'
        return f"<Cell>{'' if value is None else data}</Cell>"

    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    body = "".join(
        f'<Worksheet ss:Name="{name}"><Table>'
        + "".join(f"<Row>{''.join(map(cell, row))}</Row>" for row in rows)
        + "</Table></Worksheet>"
        for name, rows in sheets.items()
    )
    root = f"<Workbook xmlns={space} xmlns:ss={space}><Styles>{styles}</Styles>{body}</Workbook>"
    return f'<?xml version="1.0"?>\n{root}'.encode()
