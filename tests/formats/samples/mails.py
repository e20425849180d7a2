"""Mails in MIME and as Outlook saves them, built small."""

import re
from datetime import UTC, datetime
from email.message import EmailMessage
from struct import pack

import compressed_rtf

_END, _FREE, _FAT_SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def mail(text="Plain words.", *, html=None, pictures=None, subject="Pumps"):
    message = EmailMessage()
    message["From"] = "Ann Lee <Ann@example.com>"
    message["To"] = "bo@example.com, 张伟 <wei@example.cn>"
    message["Date"] = "Tue, 05 Mar 2024 07:30:00 +0800"
    message["Subject"] = subject
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html", cte="8bit")
    for identity, data in (pictures or {}).items():
        message.get_payload(1).add_related(data, "image", "png", cid=f"<{identity}>")
    return message


def attach(message, name, data, kind="application/octet-stream", **options):
    message.add_attachment(data, *kind.split("/"), filename=name, **options)
    return message


def as_bytes(message):
    """With fixed boundaries, so that the same mail gives the same bytes."""
    for number, part in enumerate(message.walk()):
        if part.get_content_maintype() == "multipart":
            part.set_boundary(f"={number}=")
    return message.as_bytes()


def eml(text="Plain words.", files=None, **options):
    message = mail(text, **options)
    for name, data in (files or {}).items():
        attach(message, name, data.encode() if isinstance(data, str) else data)
    return as_bytes(message)


def wrapped_in_rtf(page):
    """HTML as Chinese Outlook wraps it."""

    def escaped(text):
        return "".join(chr(b) if b < 128 else f"\\'{b:02x}" for b in text.encode("gbk"))

    pieces = (
        f"{{\\*\\htmltag64 {escaped(piece)}}}\\htmlrtf \\par \\htmlrtf0 "
        if piece.startswith("<")
        else escaped(piece)
        for piece in re.split("(<[^>]*>)", page)
    )
    fonts = "{\\fonttbl{\\f0\\fswiss\\fcharset134 SimSun;}}"
    return f"{{\\rtf1\\ansi\\ansicpg936\\fromhtml1 \\deff0{fonts}{''.join(pieces)}}}"


def packed_rtf(rtf, *, compressed=False):
    return compressed_rtf.compress(rtf.encode(), compressed)


class EightBit(bytes):
    """A string in the message's code page."""


def _storage(properties, header):
    entries, fixed = {}, bytes(header)
    for id, value in properties.items():
        if isinstance(value, datetime):
            ticks = int((value - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
            fixed += pack("<HHIq", 0x40, id, 6, ticks)
        elif isinstance(value, int):
            fixed += pack("<HHIq", 3, id, 6, value)
        else:
            kind = {str: 0x1F, EightBit: 0x1E, bytes: 0x102, dict: 0xD}[type(value)]
            data = value.encode("utf-16-le") if kind == 0x1F else value
            entries[f"__substg1.0_{id:04X}{kind:04X}"] = data
            fixed += pack("<HHIq", kind, id, 6, len(data))
    return {**entries, "__properties_version1.0": fixed}


def message(properties, recipients=(), attachments=(), *, is_embedded=False):
    """The storage of a message. Properties are given by number."""
    entries = _storage({0x001A: "IPM.Note", **properties}, 24 if is_embedded else 32)
    for kind, parts in (("recip", recipients), ("attach", attachments)):
        for number, part in enumerate(parts):
            entries[f"__{kind}_version1.0_#{number:08X}"] = _storage(part, 8)
    return entries


def msg(properties, recipients=(), attachments=()):
    return compound_tree(message(properties, recipients, attachments))


def compound_tree(tree):
    """An OLE compound file of nested storages, with its short streams in the mini stream."""
    sectors, mini = (bytearray(), []), (bytearray(), [])

    def place(data, space, unit):
        body, table = space
        first, count = len(table), -(-len(data) // unit)
        body += data.ljust(count * unit, b"\0")
        table += [*range(first + 1, first + count), _END] if count else []
        return first if count else _END

    entries = [["Root Entry", 5, _FREE, _FREE, _END, 0]]  # name, kind, next, child, start, size

    def add(storage, owner):
        for name, value in sorted(storage.items(), key=lambda e: (len(e[0]), e[0].upper()))[::-1]:
            entries.append(entry := [name, 1, owner[3], _FREE, 0, 0])
            owner[3] = len(entries) - 1
            if isinstance(value, dict):
                add(value, entry)
            else:
                start = place(value, mini, 64) if len(value) < 4096 else place(value, sectors, 512)
                entry[1], entry[4:] = 2, (start, len(value))

    add(tree, entries[0])
    entries[0][4:] = place(mini[0], sectors, 512), len(mini[0])
    mini_table = place(pack(f"<{len(mini[1])}I", *mini[1]), sectors, 512)
    directory = place(b"".join(_entry(*entry) for entry in entries), sectors, 512)
    body, table = sectors
    first, count = len(table), len(table) // 127 + 1
    table += [_FAT_SECTOR] * count
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + pack(
        f"<16x5H6x9I{count}I",
        *(0x3E, 3, 0xFFFE, 9, 6, 0, count, directory, 0, 4096),
        *(mini_table, -(-len(mini[1]) // 128), _END, 0, *range(first, first + count)),
    )
    allocation = pack(f"<{len(table)}I", *table).ljust(512 * count, b"\xff")
    return header.ljust(512, b"\xff") + bytes(body) + allocation


def _entry(name, kind, following, child, start, size):
    title = f"{name}\0".encode("utf-16-le")
    return pack("<64sHBB3I36xIQ", title, len(title), kind, 1, _FREE, following, child, start, size)
