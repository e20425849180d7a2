"""Write a mail as an .eml file, for one that lies inside an .msg and has no bytes of its own."""

from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTPUTF8
from email.utils import format_datetime, quote

from app.document.spans import one_line
from app.formats.mail.model import Mail

_BOUNDARY = "=_part"  # no line of Base64 looks like it, and the same mail gives the same bytes
_UTF8 = {"charset": "utf-8"}


def as_eml(mail: Mail) -> bytes:
    parts = EmailMessage(SMTPUTF8)
    parts.make_mixed(_BOUNDARY)
    for body in mail.content.bodies:
        data = body.text.encode("latin-1" if body.kind == "rtf" else "utf-8", "replace")
        parts.add_attachment(data, "text", body.kind, disposition="inline", params=_UTF8)
    for file in mail.content.attachments:
        identity = next((each[4:] for each in file.addresses if each.startswith("cid:")), None)
        parts.add_attachment(
            *(file.data, "application", "octet-stream"),
            disposition="inline" if file.is_inline else "attachment",
            filename=one_line(file.name),
            cid=identity and f"<{one_line(identity)}>",
        )
    date = format_datetime(mail.date) if isinstance(mail.date, datetime) else mail.date
    fields = {
        role: ", ".join(f'"{quote(name)}" <{address}>' for name, address in people)
        for role, people in mail.people.items()
    }
    fields |= {"Date": date, "Subject": mail.subject, "Message-ID": mail.message_id}
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value)
    return f"MIME-Version: 1.0\r\n{lines}".encode() + parts.as_bytes()
