"""A mail as Outlook saves it (.msg): a compound file with a stream a property, by [MS-OXMSG]."""

import struct
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from io import BytesIO
from typing import TypeAlias, cast

import compressed_rtf
import olefile

from app.document.reading import Reading
from app.document.spans import one_line
from app.errors import MuluError
from app.formats.charsets import code_page, decode_labelled
from app.formats.mail import eml, headers, letter, rtf
from app.formats.mail.model import ROLES, Attachment, Body, Content, Mail, Person
from app.formats.mail.saving import as_eml
from app.formats.members import Packed
from app.formats.ooxml.package import damaged
from app.formats.registry import explained
from app.formats.source import Source


class _Id(IntEnum):
    """Properties, by their numbers in [MS-OXPROPS]."""

    CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMITTED = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    HEADERS = 0x007D
    RECIPIENT_KIND = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    SHOWN_BCC = 0x0E02
    SHOWN_CC = 0x0E03
    SHOWN_TO = 0x0E04
    DELIVERED = 0x0E06
    PLAIN = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    NAME = 0x3001
    ADDRESS = 0x3003
    DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    CONTENT_ID = 0x3712
    CONTENT_LOCATION = 0x3713
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02
    IS_HIDDEN = 0x7FFE


_Entries: TypeAlias = dict[str, "bytes | _Entries"]  # streams and storages, by name in lower case

_UNICODE, _EIGHT_BIT, _BINARY, _STORAGE = "001F", "001E", "0102", "000D"
_FIXED = "__properties_version1.0"  # the numbers and times, in entries of 16 bytes after a header
_TOP_HEADER, _EMBEDDED_HEADER, _PART_HEADER = 32, 24, 8
_EPOCH, _NEVER = datetime(1601, 1, 1, tzinfo=UTC), datetime(4500, 1, 1, tzinfo=UTC)
_SHOWN = {"To": _Id.SHOWN_TO, "Cc": _Id.SHOWN_CC, "Bcc": _Id.SHOWN_BCC}
_SENDERS = (
    (_Id.AUTHOR_NAME, _Id.AUTHOR_SMTP_ADDRESS, _Id.AUTHOR_ADDRESS),
    (_Id.SENDER_NAME, _Id.SENDER_SMTP_ADDRESS, _Id.SENDER_ADDRESS),
)
_MAIL_CLASSES = ("ipm.note", "ipm.post", "report.")


@dataclass(frozen=True, slots=True)
class _Storage:
    """The properties of a message, a recipient or an attachment."""

    entries: _Entries
    header: int
    charset: str | None = None

    def stream(self, name: str) -> bytes:
        found = self.entries.get(name.lower())
        return found if isinstance(found, bytes) else b""

    def binary(self, id: _Id, kind: str = _BINARY) -> bytes:
        return self.stream(_name(id, kind))

    def text(self, id: _Id) -> str:
        wide = self.binary(id, _UNICODE).decode("utf-16-le", "replace")
        return (wide or decode_labelled(self.binary(id, _EIGHT_BIT), self.charset)).rstrip("\0")

    def number(self, id: _Id, form: str = "<i") -> int:
        fixed = self.stream(_FIXED)
        for at in range(self.header, len(fixed) - 15, 16):
            if struct.unpack_from("<H", fixed, at + 2) == (id,):
                return int(struct.unpack_from(form, fixed, at + 8)[0])
        return 0

    def inner(self, prefix: str, header: int = _PART_HEADER) -> list["_Storage"]:
        return [
            _Storage(entries, header, self.charset)
            for name, entries in sorted(self.entries.items())
            if name.startswith(prefix.lower()) and isinstance(entries, dict)
        ]


def read(source: Source) -> Reading:
    return letter.read(source, parse(source))


def packed(source: Source) -> list[Packed]:
    return letter.packed(source, parse(source))


def parse(source: Source) -> Mail:
    return _mail(_Storage(_entries(source), _TOP_HEADER), source)


def _entries(source: Source) -> _Entries:
    top: _Entries = {}
    room = len(source.data)  # streams that share their sectors could add up to any size
    with olefile.OleFileIO(BytesIO(source.data)) as file:
        for path in file.listdir():
            size = file.get_size(path)
            if (room := room - size) < 0 or len(data := file.openstream(path).read()) < size:
                raise damaged(source, "it ends before its parts do")
            storage = top
            for name in path[:-1]:
                storage = cast(_Entries, storage.setdefault(name.lower(), {}))
            storage[path[-1].lower()] = data
    return top


def _name(id: _Id, kind: str) -> str:
    return f"__substg1.0_{id:04X}{kind}"


def _mail(message: _Storage, source: Source) -> Mail:
    page = message.number(_Id.CODE_PAGE) or message.number(_Id.INTERNET_CODE_PAGE)
    message = replace(message, charset=source.options.encoding or code_page(page))
    sent = eml.parse_mime(message.text(_Id.HEADERS).encode())
    kind = message.text(_Id.CLASS)
    is_mail = (kind or "ipm.note").lower().startswith(_MAIL_CLASSES)
    loss = f"It is an Outlook item ({one_line(kind)[:80]}) whose times and fields are not read."
    return Mail(
        subject=one_line(message.text(_Id.SUBJECT)),
        content=_content(message, source),
        people={"From": headers.people_in(sent, "From", None) or _sender(message)}
        | _recipients(message),
        date=headers.date_of(sent, None) or _time(message),  # only the header has the time zone
        message_id=one_line(message.text(_Id.MESSAGE_ID)),
        loss="" if is_mail else loss,
    )


def _person(storage: _Storage, name: _Id, *addresses: _Id) -> Person:
    """Return a name with its Internet address. Exchange's own, /O=.../CN=..., is none."""
    address = next((text for text in map(storage.text, addresses) if "@" in text), "")
    return Person(one_line(storage.text(name)).strip("'"), one_line(address))


def _sender(message: _Storage) -> list[Person]:
    author, sender = (_person(message, *ids) for ids in _SENDERS)
    is_same = author.name in ("", sender.name) and not author.address
    return [person for person in [sender if is_same else author] if any(person)]


def _recipients(message: _Storage) -> dict[str, list[Person]]:
    kinds = [
        (
            each.number(_Id.RECIPIENT_KIND) & 3,
            _person(each, _Id.NAME, _Id.SMTP_ADDRESS, _Id.ADDRESS),
        )
        for each in message.inner("__recip_version1.0_")
    ]
    people = {}
    for role, shown in _SHOWN.items():
        names = filter(None, map(one_line, message.text(shown).split(";")))
        listed = [person for kind, person in kinds if ROLES[kind or 1] == role]
        people[role] = listed or [Person(name, "") for name in names]
    return people


def _time(message: _Storage) -> datetime | str:
    ticks = message.number(_Id.SUBMITTED, "<q") or message.number(_Id.DELIVERED, "<q")
    seconds = ticks // 10**7
    is_set = 0 < seconds < (_NEVER - _EPOCH).total_seconds()
    return _EPOCH + timedelta(seconds=seconds) if is_set else ""


def _content(message: _Storage, source: Source) -> Content:
    parts = message.inner("__attach_version1.0_")
    if ".smime" in message.text(_Id.CLASS).lower() and len(parts) == 1:  # the whole mail is in it
        data = parts[0].binary(_Id.DATA)
        if data.startswith(b"\x30"):  # an ASN.1 sequence
            return eml.signed_content(data, source)
        return eml.content_of(eml.parse_mime(data), source)
    bodies, attachments = [_body(message, source)], []
    for file in (_attachment(part, source) for part in parts):
        if letter.is_rest_of_text(file.name):
            text = decode_labelled(file.data, message.charset)
            bodies.append(Body("html" if file.name.lower().endswith("htm") else "plain", text))
        else:
            attachments.append(file)
    return Content(tuple(body for body in bodies if body.text.strip()), tuple(attachments))


def _body(message: _Storage, source: Source) -> Body:
    """Return the richest of the bodies that can be read."""
    charset = source.options.encoding or code_page(message.number(_Id.INTERNET_CODE_PAGE))
    html = Body(
        "html", message.text(_Id.HTML) or decode_labelled(message.binary(_Id.HTML), charset)
    )
    if letter.shows_something(html):
        return html
    plain = Body("plain", message.text(_Id.PLAIN))
    if not (compressed := message.binary(_Id.RTF)):
        return plain
    try:
        rich = compressed_rtf.decompress(compressed).decode("latin-1").rstrip("\0")
    except Exception:  # it raises no narrower kind
        if plain.text:
            return plain
        raise
    if rtf.wraps_another(rich):
        wrapped = rtf.unwrap(rich)
        return wrapped if wrapped.kind == "html" or not plain.text else plain
    return Body("rtf", rich)


def _attachment(part: _Storage, source: Source) -> Attachment:
    name = part.text(_Id.FILE_NAME) or part.text(_Id.NAME) or part.text(_Id.SHORT_FILE_NAME)
    for inner in part.inner(_name(_Id.DATA, _STORAGE), _EMBEDDED_HEADER):
        if _FIXED not in inner.entries:
            fault = "It is an object of another program. Save it from Outlook, and add the file."
            return Attachment(name or "object", b"", fault=fault)
        name = letter.mail_file_name(name or inner.text(_Id.SUBJECT))
        try:
            with explained(own := replace(source, name=name), "msg"):
                return Attachment(name, as_eml(_mail(inner, own)))
        except MuluError as error:
            return Attachment(name, b"", fault=str(error))
    is_held = _name(_Id.DATA, _BINARY).lower() in part.entries
    identity = part.text(_Id.CONTENT_ID).strip("<> ")
    addresses = (identity and f"cid:{identity}", part.text(_Id.CONTENT_LOCATION))
    return Attachment(
        name or "attachment",
        part.binary(_Id.DATA),
        tuple(filter(None, addresses)),
        is_inline=bool(part.number(_Id.IS_HIDDEN, "<H")),  # from the list of attachments
        fault="" if is_held else "The mail only links to it, and Mulu fetches nothing.",
    )
