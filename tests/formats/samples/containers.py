"""Zips, compound files and pictures, built small."""

import zipfile
from io import BytesIO
from struct import pack

from PIL import Image, ImageDraw, ImageFont

_END, _FREE, _FAT_SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def zipped(parts):
    """With a fixed date, so that the same parts give the same bytes."""
    out = BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in parts.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def unzipped(data):
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def compound(name, stream):
    """An OLE compound file of one stream, padded so that it needs no mini stream."""
    stream = stream.ljust(4096, b"\0")
    sectors = -(-len(stream) // 512)
    tables = (sectors + 1) // 127 + 1
    assert tables <= 109, "the header lists no more sector tables than this"
    chain = [*[_FAT_SECTOR] * tables, _END, *range(tables + 2, tables + sectors + 1), _END]
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + pack(
        "<16x5H6x9I", 0x3E, 3, 0xFFFE, 9, 6, 0, tables, tables, 0, 4096, _END, 0, _END, 0
    )
    directory = _entry("Root Entry", 5, 1, _END, 0) + _entry(
        name, 2, _FREE, tables + 1, len(stream)
    )
    return b"".join(
        (
            (header + pack(f"<{tables}I", *range(tables))).ljust(512, b"\xff"),
            pack(f"<{len(chain)}I", *chain).ljust(512 * tables, b"\xff"),
            directory.ljust(512, b"\0"),
            stream.ljust(sectors * 512, b"\0"),
        )
    )


def _entry(name, kind, child, start, size):
    title = f"{name}\0".encode("utf-16-le")
    return pack("<64sHBB3I36xIQ", title, len(title), kind, 1, _FREE, _FREE, child, start, size)


def picture(text="", size=(320, 80), format="PNG", pages=()):
    """Black print on white. ``pages`` is the text of a TIFF's further pages."""
    frames = []
    for words in (text, *pages):
        frames.append(Image.new("RGB", size, "white"))
        ImageDraw.Draw(frames[-1]).text((12, 20), words, "black", ImageFont.load_default(32))
    out = BytesIO()
    frames[0].save(
        out, format, **({"save_all": True, "append_images": frames[1:]} if pages else {})
    )
    return out.getvalue()
