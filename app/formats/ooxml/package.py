"""Open an Office file's zip within the limits, and give its parts and their relationships."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import unquote

from lxml import etree

from app.errors import MuluError, OverLimit, UnreadableFile
from app.formats.ooxml.markup import Element
from app.formats.source import Source

MAX_DEPTH = 256  # libxml2's own limit, which also keeps the readers' recursion within Python's
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # the container of 97-2003 and encrypted files

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/(?=[\w/]+[\"'][^<>]*>)")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
# zipfile raises all of these for damaged data.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)
_Root = TypeVar("_Root", bound=Element)


@dataclass(frozen=True, slots=True)
class Relationship:
    kind: str  # the last word of its type: "image", "slide", "hyperlink"
    target: str  # a part's name, or an address that is never fetched
    external: bool


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(data, parser)


def encrypted(source: Source) -> UnreadableFile:
    return UnreadableFile(
        f"{source.name} is encrypted. Open it with its password, save a copy without one, and "
        "add the copy.",
        code="encrypted_file",
    )


def damaged(source: Source, detail: str) -> UnreadableFile:
    return UnreadableFile(
        f"{source.name} is cut off or damaged: {detail}. Copy it again, or open it in the program "
        "that made it and save it again.",
        code="damaged_file",
    )


def refuse_encrypted_package(source: Source) -> None:
    """Raise an error if the file is protected by a password.

    A password wraps the zip in a compound file, as a stream of a known name.
    """
    if source.data.startswith(COMPOUND_FILE) and _ENCRYPTED_STREAM in source.data:
        raise encrypted(source)


class Package:
    """Part names have no leading slash and ignore case. Opening it checks the unpacked size."""

    def __init__(self, source: Source) -> None:
        self.source = source
        refuse_encrypted_package(source)
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        except _ZIP_FAULTS as error:
            raise damaged(source, "its list of parts cannot be read") from error
        entries = self._zip.infolist()
        if any(entry.flag_bits & 1 for entry in entries):
            raise encrypted(source)
        size, limit = sum(entry.file_size for entry in entries), source.options.max_unpacked_bytes
        if size > limit:
            raise OverLimit(
                f"{source.name} unpacks to {size:,} bytes, over the limit of {limit:,}. Split it, "
                "compress its pictures, or raise MULU_MAX_UNPACKED_MB."
            )
        self._entries = {_key(entry.filename): entry for entry in entries}
        self._relationships: dict[str, Mapping[str, Relationship]] = {}

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._entries

    def read(self, part: str) -> bytes:
        if part not in self:
            raise damaged(self.source, f"its part {part} is missing")
        entry = self._entries[_key(part)]
        try:
            with self._zip.open(entry) as stream:
                # Without a size, zipfile inflates all that there is, whatever the entry declares.
                return stream.read(entry.file_size + 1)
        except _ZIP_FAULTS as error:
            raise damaged(self.source, f"its part {part} cannot be unpacked") from error

    def xml(self, part: str) -> Element:
        """Return a part's root element, with Strict namespaces renamed to the usual ones."""
        return self.parsed(part, parse_xml)

    def parsed(self, part: str, parse: Callable[[bytes], _Root], data: bytes = b"") -> _Root:
        """Return a part's root as ``xml`` does, through a parser that must not resolve entities.

        ``data`` stands for the part's bytes, if only some of them are wanted.
        """
        try:
            root = parse(_STRICT.sub(_TRANSITIONAL, data or self.read(part)))
        except etree.XMLSyntaxError as error:
            raise self._explain(part, error) from error
        if root.getroottree().docinfo.internalDTD is not None:
            raise damaged(self.source, f"its part {part} has a DTD, which Office files never do")
        return root

    def _explain(self, part: str, error: etree.XMLSyntaxError) -> MuluError:
        if "Excessive depth" in str(error):
            return OverLimit(
                f"{self.source.name} nests its content more than {MAX_DEPTH} levels deep in "
                f"{part}. Flatten its nested tables or groups, or save it as PDF."
            )
        return damaged(self.source, f"its part {part} is not well-formed XML")

    def relationships(self, part: str) -> Mapping[str, Relationship]:
        """Return what a part refers to, by id. The part "" is the package itself."""
        if part not in self._relationships:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            entries = self.xml(listing).iter("{*}Relationship") if listing in self else ()
            self._relationships[part] = {e.get("Id", ""): _relationship(e, folder) for e in entries}
        return self._relationships[part]

    def target(self, part: str, relationship_id: str | None) -> str | None:
        """Return the part that an ``r:id`` names, if the file holds it."""
        found = self.relationships(part).get(relationship_id or "")
        return found.target if found and not found.external and found.target in self else None

    def address(self, part: str, relationship_id: str | None) -> str | None:
        """Return the outside address that an ``r:id`` names, if it names one."""
        found = self.relationships(part).get(relationship_id or "")
        return found.target if found and found.external else None

    def related(self, part: str, kind: str) -> list[str]:
        """Return the parts of one kind, such as "drawing", that a part refers to, if they exist."""
        ids = (id for id, found in self.relationships(part).items() if found.kind == kind)
        return [target for id in ids if (target := self.target(part, id))]

    def main_part(self) -> str:
        for part in self.related("", "officeDocument"):
            return part
        raise damaged(self.source, "its main part is missing")

    def title(self) -> str | None:
        """Return the title among the file's properties."""
        for part in self.related("", "core-properties"):
            return " ".join((self.xml(part).findtext("{*}title") or "").split()) or None
        return None


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def _relationship(entry: Element, folder: str) -> Relationship:
    target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
    if not external:
        path = posixpath.join("/", folder, target.replace("\\", "/"))
        target = posixpath.normpath(path).lstrip("/")
    return Relationship(entry.get("Type", "").rpartition("/")[2], target, external)
