"""A page saved with its pictures as one MIME file (.mhtml), which wikis also export as .doc."""

from dataclasses import replace
from email import message_from_bytes
from email.message import Message
from functools import partial

from app.document.reading import Reading, Skipped
from app.errors import UnreadableFile
from app.formats.charsets import decode_labelled
from app.formats.decoding import decode
from app.formats.html import read_markup
from app.formats.image_sources import Pictures
from app.formats.source import Source


def read(source: Source) -> Reading:
    parts = list(message_from_bytes(source.data.removeprefix(b"\xef\xbb\xbf").lstrip()).walk())
    pages = [part for part in parts if part.get_content_type() == "text/html"]
    if not pages:
        raise UnreadableFile(
            f"{source.name} holds no web page. Save the page again from the browser.",
            code="damaged_file",
        )
    attached = {address: _bytes(part) for part in parts for address in _addresses(part)}
    markup = decode(replace(source, data=_bytes(pages[0])))
    reading = read_markup(markup, source.name, Pictures(attached), partial(_sheet, attached))
    reason = "Only the archive's first page is read."
    frames = (Skipped("frame", next(iter(_addresses(p)), "archive"), reason) for p in pages[1:])
    coverage = replace(reading.coverage, skipped=(*reading.coverage.skipped, *frames))
    return replace(reading, coverage=coverage)


def _sheet(attached: dict[str, bytes], address: str) -> str | None:
    return decode_labelled(attached[address], None) if address in attached else None


def _bytes(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _addresses(part: Message) -> list[str]:
    """Return the addresses that a part may be referred to by.

    Browsers refer to a part by its whole address, and Word by the last one or two steps.
    """
    location = str(part.get("Content-Location", "")).strip()
    identity = str(part.get("Content-ID", "")).strip("<> ")
    steps = location.split("/")
    names = (location, "/".join(steps[-2:]), steps[-1], identity and f"cid:{identity}")
    return [name for name in names if name]
