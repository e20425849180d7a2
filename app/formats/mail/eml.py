"""A mail as it is sent, in MIME (.eml)."""

import binascii
import mimetypes
import quopri
from contextlib import suppress
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect, MultipartInvariantViolationDefect
from email.message import Message
from pathlib import PurePosixPath

from asn1crypto.cms import ContentInfo

from app.document.reading import Reading
from app.formats.charsets import decode_labelled
from app.formats.mail import headers, letter
from app.formats.mail.model import ROLES, Attachment, Body, Content, Mail, encrypted_mail
from app.formats.members import Packed
from app.formats.source import Source

_POLICY = headers.Verbatim(max_line_length=None)
_MAILS = ("message/rfc822", "message/global")
_ENVELOPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_NO_CONTENT = (
    *("application/pkcs7-signature", "application/x-pkcs7-signature"),
    *("application/pgp-signature", "application/applefile"),
)
_PLAIN = ("text/plain", "text/rfc822-headers", "text/enriched", "text/markdown")
_RTF = ("text/rtf", "application/rtf")
_PREFERENCE = ("rtf", "plain", "html")  # among alternatives, rising
_LOSSES: dict[type, str] = {
    CloseBoundaryNotFoundDefect: "The file ends before the mail does, so some of it may be lost.",
    MultipartInvariantViolationDefect: "The mail's parts cannot be told apart, and are as written.",
}


def read(source: Source) -> Reading:
    return letter.read(source, parse(source))


def packed(source: Source) -> list[Packed]:
    return letter.packed(source, parse(source))


def parse(source: Source) -> Mail:
    message = parse_mime(source.data)
    charset = source.options.encoding or next(filter(None, message.get_charsets()), None)
    losses = (_LOSSES.get(type(defect), "") for defect in message.defects)
    return Mail(
        subject=headers.text_of(message, "Subject", charset),
        content=content_of(message, source, charset),
        people={role: headers.people_in(message, role, charset) for role in ROLES},
        date=headers.date_of(message, charset),
        message_id=headers.text_of(message, "Message-ID", charset),
        loss=next(filter(None, losses), ""),
    )


def parse_mime(data: bytes) -> Message:
    return message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY)


def content_of(part: Message, source: Source, charset: str | None = None) -> Content:
    """Return what a part shows and what is attached to it. ``charset`` is that of file names."""
    kind, name = part.get_content_type(), headers.file_name_of(part, charset)
    if kind == "multipart/encrypted":
        raise encrypted_mail(source.name)
    if kind in _NO_CONTENT:
        return Content()
    if name == "smime.p7m" or (kind in _ENVELOPES and not name):
        return signed_content(_bytes(part), source)
    if kind in _MAILS:
        return Content(attachments=(_forwarded(part, name, charset),))
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        inner = [content_of(each, source, charset) for each in _parts(part)]
        return _best(inner) if kind == "multipart/alternative" else _joined(inner)
    is_attached = bool(name) or part.get_content_disposition() == "attachment"
    if (not is_attached or letter.is_rest_of_text(name)) and (body := _body(part, source)):
        return Content((body,) if body.text.strip() else ())
    return Content(attachments=(_attachment(part, name),))


def signed_content(envelope: bytes, source: Source) -> Content:
    """Return what an S/MIME envelope holds, if it is only signed. The signature is not checked."""
    info = ContentInfo.load(envelope)
    if info["content_type"].native != "signed_data":
        raise encrypted_mail(source.name)
    inner = info["content"]["encap_content_info"]["content"].native
    return content_of(parse_mime(inner or b""), source)


def _parts(part: Message) -> list[Message]:
    payload = part.get_payload()
    return [each for each in payload if isinstance(each, Message)]


def _bytes(part: Message) -> bytes:
    if part.is_multipart():
        return b"".join(each.as_bytes() for each in _parts(part))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _joined(parts: list[Content]) -> Content:
    bodies = tuple(body for part in parts for body in part.bodies)
    return Content(bodies, tuple(file for part in parts for file in part.attachments))


def _best(alternatives: list[Content]) -> Content:
    """Return the richest way in which the same thing is said, with the attachments of all."""

    def rank(content: Content) -> int:
        shown = (body for body in content.bodies if letter.shows_something(body))
        return max((_PREFERENCE.index(body.kind) for body in shown), default=-1)

    chosen = max(reversed(alternatives), key=rank, default=Content())
    return Content(chosen.bodies, tuple(dict.fromkeys(_joined(alternatives).attachments)))


def _body(part: Message, source: Source) -> Body | None:
    kind = part.get_content_type()
    if kind in _RTF:
        return Body("rtf", _bytes(part).decode("latin-1"))
    # A delivery report is text, and so is a multipart whose boundary is lost.
    if kind not in (*_PLAIN, "text/html") and not kind.startswith(("message/", "multipart/")):
        return None
    text = decode_labelled(_bytes(part), source.options.encoding or part.get_content_charset())
    if kind == "text/html":
        return Body("html", text)
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, drops_space=str(part.get_param("delsp")).lower() == "yes")
    return Body("plain", text)


def _unflowed(text: str, *, drops_space: bool) -> str:
    """Join the lines that RFC 3676 wrapped, which it marks by a space at their end."""
    lines: list[str] = []
    open_quote: str | None = None
    for line in text.splitlines():
        quote = line[: len(line) - len(line.lstrip(">"))]
        words = line[len(quote) :].removeprefix(" ")
        lines.append("" if quote == open_quote else f"\n{quote} " if quote else "\n")
        open_quote = quote if words.endswith(" ") and words != "-- " else None
        lines.append(words[:-1] if drops_space and open_quote is not None else words)
    return "".join(lines)


def _attachment(part: Message, name: str) -> Attachment:
    identity = headers.text_of(part, "Content-ID", None).strip("<> ")
    addresses = (identity and f"cid:{identity}", headers.text_of(part, "Content-Location", None))
    is_inline = part.get_content_disposition() == "inline" or not name
    if not PurePosixPath(name).suffix and part.get_content_type() != "application/octet-stream":
        name = (name or "attachment") + (mimetypes.guess_extension(part.get_content_type()) or "")
    return Attachment(name or "attachment", _bytes(part), tuple(filter(None, addresses)), is_inline)


def _forwarded(part: Message, name: str, charset: str | None) -> Attachment:
    """Return an attached mail. Some programs encode one, though MIME forbids it."""
    data = _bytes(part)
    match part.get("Content-Transfer-Encoding", "").lower():
        case "base64" if b":" not in data:
            with suppress(binascii.Error):  # it is then named as damaged
                data = binascii.a2b_base64(data + b"==")
        case "quoted-printable":
            data = quopri.decodestring(data)
    name = name or headers.text_of(parse_mime(data), "Subject", charset)
    return Attachment(letter.mail_file_name(name), data)
