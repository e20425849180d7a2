"""A mail, whichever kind of file it came in."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from app.errors import UnreadableFile

ROLES = ("From", "To", "Cc", "Bcc")


class Person(NamedTuple):
    name: str
    address: str


@dataclass(frozen=True, slots=True)
class Body:
    kind: Literal["plain", "html", "rtf"]
    text: str  # RTF's bytes are kept as Latin-1


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    data: bytes
    addresses: tuple[str, ...] = ()  # by which an HTML body may show it
    is_inline: bool = False  # it is to be shown with the text, even if that does not refer to it
    fault: str = ""  # why its bytes cannot be had


@dataclass(frozen=True, slots=True)
class Content:
    bodies: tuple[Body, ...] = ()  # in the order in which they are shown
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True, slots=True)
class Mail:
    subject: str
    content: Content
    people: dict[str, list[Person]] = field(default_factory=dict)  # by role
    date: datetime | str = ""  # as it is written, if that is no date
    message_id: str = ""
    loss: str = ""  # a sentence on what the file lacks, or holds beyond a mail


def encrypted_mail(name: str) -> UnreadableFile:
    return UnreadableFile(
        f"{name} is an encrypted mail, which only its recipient's key opens. Open it in a mail "
        "program, save it decrypted or print it to PDF, and add that.",
        code="encrypted_file",
    )
