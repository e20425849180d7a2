"""Collect the pictures of a web page, a Markdown file or a workbook."""

import base64
import binascii
from urllib.parse import unquote

from app.document.reading import Image, Skipped
from app.formats.signatures import picture_type


class Pictures:
    """Holds the bytes that the file itself brings. An address is never fetched."""

    def __init__(self, attached: dict[str, bytes] | None = None) -> None:
        self._attached = attached or {}
        self._held: dict[str, Image] = {}
        self._missing: dict[Skipped, None] = {}
        self.count = 0

    @property
    def images(self) -> tuple[Image, ...]:
        return tuple(self._held.values())

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return tuple(self._missing)

    def hold(self, data: bytes, place: str) -> str | None:
        """Keep a picture and return its id. SVG is not kept, since it can carry scripts."""
        self.count += 1
        media_type = picture_type(data)
        if media_type is None:
            self._missing[Skipped("image", place, "It is damaged, or is not a bitmap.")] = None
            return None
        image = Image(data, media_type)
        self._held[image.id] = image
        return image.id

    def link(self, address: str, place: str) -> str | None:
        if address in self._attached:
            return self.hold(self._attached[address], place)
        if address[:5].lower() == "data:":
            return self.hold(_inline_bytes(address), place)
        self.count += 1
        reason = "It is not inside the file, and Mulu fetches nothing."
        self._missing[Skipped(f"linked image {address[:200]}".strip(), place, reason)] = None
        return None


def _inline_bytes(address: str) -> bytes:
    try:
        return base64.b64decode(unquote(address.partition(",")[2]).encode() + b"==")
    except binascii.Error:
        return b""
