"""Write a mail as blocks: its headers, its text with the pictures in it, and its files' names."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from urllib.parse import quote, unquote

from app.document.blocks import Block, Kind, figure, paragraph, placed_at
from app.document.reading import Coverage, Held, Json, Reading, Skipped
from app.document.spans import NOWHERE, clean, shortened
from app.errors import Notice, UnreadableFile, UnsupportedFormat
from app.formats import legacy
from app.formats.decoding import COLOUR_CODE
from app.formats.html.appearance import show
from app.formats.html.flow import Flow
from app.formats.html.links import keep_joined, named_places
from app.formats.html.tree import parse
from app.formats.image_sources import Pictures
from app.formats.mail import rtf
from app.formats.mail.model import Attachment, Body, Mail, Person, encrypted_mail
from app.formats.members import Packed, survey, with_survey
from app.formats.plain_text import markup_text
from app.formats.signatures import picture_type
from app.formats.source import Source
from app.formats.text import read_plain, with_outline

_PLACE = "mail"
_BARE_RTF = (
    "The mail is in RTF, and LibreOffice is not installed or could not convert it. So its tables "
    "and any struck or raised text are read as plain words."
)
_ARMOURED = re.compile(r"\s*-----BEGIN PGP MESSAGE-----")
_RIGHTS_MANAGED = "message.rpmsg"  # holds the real mail, beneath a note that says so
_UNSHOWN = re.compile(r"<(style|script|title)\b.*?(?:</\1>|\Z)|<(?!img)[^<>]*>|&nbsp;", re.I | re.S)
_ADDRESS = re.compile(r"""\b(?:src|background)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
# These keep a mail's metadata within the limit on any document's. The text has everything.
_MAX_FIELD, _MAX_ADDRESS, _MAX_ADDRESSES = 500, 80, 50


def read(source: Source, mail: Mail) -> Reading:
    found = survey(source, packed(source, mail))
    pictures = Pictures(dict(_addressed(mail)))
    parts = [_read_body(body, source, pictures) for body in mail.content.bodies]
    blocks = [*_head(mail), *(block for part in parts for block in part.blocks)]
    for file in _pictures_after_text(mail):
        blocks.append(figure(pictures.hold(file.data, _PLACE)))
    if names := [*found.paths, *(each.path for each in found.left_out if "/" not in each.path)]:
        blocks.insert(len(_head(mail)), paragraph(f"Attachments: {', '.join(names)}"))
    skipped = [*(entry for part in parts for entry in part.coverage.skipped), *pictures.skipped]
    warnings = [warning for part in parts for warning in part.warnings]
    if mail.loss:
        skipped.append(Skipped("part of the file", _PLACE, mail.loss))
        warnings.append(Notice("partly_read", mail.loss))
    images = {image.id: image for image in chain(pictures.images, *(p.images for p in parts))}
    counts = {"tables": sum(block.kind is Kind.TABLE for block in blocks), "images": len(images)}
    outline = dict.fromkeys(kind for part in parts for kind in part.coverage.outline)
    reading = Reading(
        tuple(blocks),
        Coverage(tuple(outline), counts, tuple(skipped)),
        tuple(warnings),
        tuple(images.values()),
        title=mail.subject or None,
        metadata=_metadata(mail),
        held=[piece for part in parts for piece in part.held],
    )
    return with_survey(reading, found, "attachments")


def packed(source: Source, mail: Mail) -> list[Packed]:
    """List the attachments, but for the pictures that are part of the text."""
    content = mail.content
    is_armoured = any(_ARMOURED.match(body.text) for body in content.bodies)
    if is_armoured or any(file.name.lower() == _RIGHTS_MANAGED for file in content.attachments):
        raise encrypted_mail(source.name)
    shown = _shown_addresses(mail)
    return [
        Packed(re.split(r"[/\\]", file.name)[-1], len(file.data), partial(_bytes, file))
        for file in content.attachments
        if not ((file.is_inline or shown & {*file.addresses}) and picture_type(file.data))
    ]


def shows_something(body: Body) -> bool:
    """Tell whether a body has words or a picture. Some programs send an empty page as well."""
    return bool((_UNSHOWN.sub("", body.text) if body.kind == "html" else body.text).strip())


def is_rest_of_text(name: str) -> bool:
    """Tell the text after an attachment, which Exchange turns into an attachment itself."""
    return re.fullmatch(r"(?i)ATT\d{5}\.(?:htm|txt)", name) is not None


def mail_file_name(name: str) -> str:
    """Return the name of an attached mail, which is often its subject."""
    stem = re.sub(r"(?i)\.(?:eml|msg)$", "", re.sub(r"[/\\]", "-", name)).lstrip(". ")
    return f"{stem or 'mail'}.eml"


def _bytes(file: Attachment) -> bytes:
    if file.fault:
        raise UnreadableFile(file.fault)
    return file.data


def _shown_addresses(mail: Mail) -> set[str]:
    pages = (body.text for body in mail.content.bodies if body.kind == "html")
    written = ("".join(found) for page in pages for found in _ADDRESS.findall(page))
    return {unquote(html.unescape(address.strip())) for address in written}


def _addressed(mail: Mail) -> Iterator[tuple[str, bytes]]:
    for file in mail.content.attachments:
        for address in file.addresses:
            spellings = (address, quote(address, safe=":"), quote(address, safe=":@"))
            yield from ((spelling, file.data) for spelling in spellings)


def _pictures_after_text(mail: Mail) -> list[Attachment]:
    shown = _shown_addresses(mail)
    inline = (f for f in mail.content.attachments if f.is_inline and not shown & {*f.addresses})
    return [file for file in inline if picture_type(file.data)]


def _read_body(body: Body, source: Source, pictures: Pictures) -> Reading:
    if body.kind == "rtf":
        return _read_rtf(body.text, source, pictures)
    if body.kind == "plain":
        text = clean(COLOUR_CODE.sub("", body.text))
        return replace(read_plain(text), held=[*map(Held, text.splitlines())])
    root = parse(body.text, source.name)
    named = named_places(root)
    skipped = show(root, _PLACE)
    keep_joined([root], named)
    blocks, outline = with_outline(Flow(pictures, _PLACE).write([root]))
    coverage = Coverage(outline, skipped=tuple(skipped))
    return Reading(tuple(blocks), coverage, held=[*map(Held, markup_text(body.text))])


def _read_rtf(text: str, source: Source, pictures: Pictures) -> Reading:
    if rtf.wraps_another(text):
        return _read_body(rtf.unwrap(text), source, pictures)
    with suppress(UnreadableFile, UnsupportedFormat):  # its words are better than no mail
        reading = legacy.read(replace(source, data=text.encode("latin-1")))
        return replace(reading, blocks=tuple(placed_at(b, NOWHERE) for b in reading.blocks))
    reading = _read_body(rtf.unwrap(text), source, pictures)
    return replace(reading, warnings=(Notice("partly_read", _BARE_RTF),))


def _head(mail: Mail) -> list[Block]:
    fields = {"Subject": mail.subject}
    fields |= {role: ", ".join(map(_written, people)) for role, people in mail.people.items()}
    date = mail.date
    fields["Date"] = f"{date:%Y-%m-%d %H:%M %z}".strip() if isinstance(date, datetime) else date
    return [paragraph(f"{name}: {value}") for name, value in fields.items() if value]


def _written(person: Person) -> str:
    name, address = person
    return f"{name} <{address}>" if name and address and name != address else name or address


def _metadata(mail: Mail) -> dict[str, Json]:
    """Return the fields to filter by. A person is an address, or a name for want of one."""
    sender = next(iter(mail.people.get("From", ())), Person("", ""))
    texts = {"subject": mail.subject, "from": _key(sender), "from_name": sender.name}
    texts["message_id"] = mail.message_id.strip("<>")
    if isinstance(mail.date, datetime):
        texts["date"] = mail.date.date().isoformat()
        if mail.date.tzinfo and 1 < mail.date.year < datetime.max.year:
            texts["sent_at"] = f"{mail.date.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    fields: dict[str, Json] = {k: shortened(clean(v), _MAX_FIELD) for k, v in texts.items() if v}
    for role, people in mail.people.items():
        if role != "From" and people:
            fields[role.lower()] = [*map(_key, people[:_MAX_ADDRESSES])]
    return fields


def _key(person: Person) -> str:
    return shortened(clean(person.address.lower() or person.name), _MAX_ADDRESS)
