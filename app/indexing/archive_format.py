"""The archive that documents are exported in: a zip file.

    manifest.json                   format, version, and each document's id and file name
    documents/<id>/document.json    names, metadata, settings, corrections, the tree and summaries
    documents/<id>/original         the file as it was uploaded
    documents/<id>/versions/<n>     the file of each earlier version

Chunks and vectors are left out: the importing library builds its own, with its own model.
"""

import json
import lzma
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from itertools import pairwise
from typing import IO, Annotated, Any, NoReturn, TypeVar
from uuid import UUID

from pydantic import AwareDatetime, Field, JsonValue, TypeAdapter, ValidationError

import app
from app.document.amendments import Amendments
from app.document.changes import Changes, KnownSection
from app.document.metadata import storable
from app.errors import InvalidInput, OverLimit
from app.indexing.earlier_encoding import earlier_encoding
from app.indexing.upload import Upload
from app.store.revisions import IndexSettings

T = TypeVar("T")

FORMAT = "mulu-archive"
# Raise it when an older Mulu would lose something by importing the archive. Each archive states
# the lowest version that holds all of it.
FIRST_VERSION, VERSION = 1, 3
MANIFEST = "manifest.json"

# All that zipfile raises on damage, by the part of the file that is hit.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


@dataclass(frozen=True, slots=True)
class ArchivedSection(KnownSection):
    parent_id: UUID | None = None
    page_start: int | None = None
    page_end: int | None = None


VersionNumber = Annotated[int, Field(gt=0, lt=1 << 30)]
# Far enough from the calendar's ends to be a day in every time zone.
Moment = Annotated[
    AwareDatetime, Field(ge=datetime(2, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))
]


@dataclass(frozen=True, slots=True)
class Sent:
    """A version's record. Of one that was forgotten, only the dates are left."""

    version: VersionNumber
    created_at: Moment
    created_by: str | None
    effective_from: date | None
    changes: Changes | None
    compared_with: VersionNumber | None


@dataclass(frozen=True, slots=True)
class EarlierFile:
    version: VersionNumber
    filename: str
    sha256: str
    settings: IndexSettings
    amendments: Amendments
    sections: tuple[KnownSection, ...]


@dataclass(frozen=True, slots=True)
class Membership:
    """Where a document lies in a zip or a mail, whose entry comes before its own."""

    parent_id: UUID
    path: str
    dropped_in: VersionNumber | None


@dataclass(frozen=True, slots=True)
class Entry:
    """A document.json."""

    id: UUID
    filename: str
    collection: str
    source_path: str | None
    metadata: dict[str, JsonValue]
    version: VersionNumber
    sha256: str
    settings: IndexSettings
    amendments: Amendments
    sections: tuple[ArchivedSection, ...]  # in reading order
    given_name: str | None = None  # `filename` is the file's own
    aliases: tuple[str, ...] = ()
    history: tuple[Sent, ...] = ()  # of every version, this one too
    earlier: tuple[EarlierFile, ...] = ()
    member: Membership | None = None
    unpacked: dict[str, str] = field(default_factory=dict)  # a container's files' hashes, by path


@dataclass(frozen=True, slots=True)
class Listed:
    id: UUID
    filename: str


@dataclass(frozen=True, slots=True)
class _Header:
    """The part of the manifest that every version keeps."""

    format: str
    version: int


@dataclass(frozen=True, slots=True)
class _Manifest(_Header):
    mulu: str
    documents: Sequence[Listed]
    pending_updates: Sequence[Listed] = ()  # new versions that were on their way, and are left out


_HEADER, _MANIFEST, _ENTRY = TypeAdapter(_Header), TypeAdapter(_Manifest), TypeAdapter(Entry)


def version_needed(entry: Entry) -> int:
    """Return the lowest version that holds the entry.

    Version 2 adds an encoding, names, earlier versions and the days on which they take effect.
    Version 3 adds the members of zips and mails.
    """
    if entry.member or entry.unpacked:
        return 3
    is_dated = len(entry.history) > 1 or any(sent.effective_from for sent in entry.history)
    is_named = entry.given_name or entry.aliases
    return 2 if entry.settings.encoding or is_named or is_dated else FIRST_VERSION


def write_earlier_file(
    archive: zipfile.ZipFile, document_id: UUID, number: int, data: bytes
) -> None:
    archive.writestr(f"documents/{document_id}/versions/{number}", data)


def write_document(archive: zipfile.ZipFile, entry: Entry, original: bytes) -> None:
    optional = ("given_name", "aliases", "history", "earlier", "member", "unpacked")
    unset: dict[str, Any] = {name: True for name in optional if not getattr(entry, name)}
    if not entry.settings.encoding:
        unset["settings"] = {"encoding"}
    described = _ENTRY.dump_json(entry, indent=1, exclude=unset)
    archive.writestr(f"documents/{entry.id}/document.json", described)
    archive.writestr(f"documents/{entry.id}/original", original)


def write_manifest(
    archive: zipfile.ZipFile,
    version: int,
    documents: Sequence[Listed],
    pending_updates: Sequence[Listed],
) -> None:
    manifest = _Manifest(FORMAT, version, app.__version__, documents, pending_updates)
    archive.writestr(MANIFEST, _MANIFEST.dump_json(manifest, indent=1))


def open_archive(source: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except _DAMAGE:
        raise _bad("The file is not a Mulu archive, or is cut off") from None


def read_manifest(archive: zipfile.ZipFile, limit: int) -> Sequence[Listed]:
    """List the archive's documents. ``limit`` bounds the bytes of each member, as unpacked."""
    data = _member(archive, MANIFEST, limit)
    header = _parse(_HEADER, MANIFEST, data)
    if header.format != FORMAT:
        raise _bad(f"The archive's format is {header.format[:80]!r}, not {FORMAT!r}")
    if header.version > VERSION:
        raise InvalidInput(
            f"The archive is {FORMAT} version {header.version}; this Mulu reads up to version "
            f"{VERSION}. Upgrade Mulu to import it.",
            code="archive_too_new",
        )
    return _parse(_MANIFEST, MANIFEST, data).documents


def read_document(archive: zipfile.ZipFile, document_id: UUID, limit: int) -> tuple[Entry, Upload]:
    described, original = (f"documents/{document_id}/{n}" for n in ("document.json", "original"))
    entry = _parse(_ENTRY, described, _member(archive, described, limit))
    for sections in (entry.sections, *(each.sections for each in entry.earlier)):
        if len({section.id for section in sections}) < len(sections):
            raise _bad(f"The archive's {described} gives two sections one id")
    recorded, earlier = [s.version for s in entry.history], [e.version for e in entry.earlier]
    is_ordered = all(a < b for n in (recorded, [*earlier, entry.version]) for a, b in pairwise(n))
    if not (is_ordered and {*earlier} <= {*recorded} and max(recorded, default=0) <= entry.version):
        raise _bad(f"The archive's {described} has its versions out of order")
    try:
        storable(entry.metadata, room=limit)
    except ValueError as error:
        raise _bad(f"The metadata in the archive's {described} {error}") from None
    data = _member(archive, original, limit)
    said = " ".join(f"{s.title} {s.summary} {s.keywords}" for s in entry.sections)
    encoding = entry.settings.encoding or earlier_encoding(entry.filename, data, said)
    entry = replace(entry, settings=replace(entry.settings, encoding=encoding))
    upload = Upload.check(entry.filename, data, encoding)
    if upload.sha256 != entry.sha256:
        raise _bad(f"The archive's {original} is not the file that was exported")
    return entry, upload


def read_earlier_file(
    archive: zipfile.ZipFile, document_id: UUID, earlier: EarlierFile, limit: int
) -> Upload:
    name = f"documents/{document_id}/versions/{earlier.version}"
    upload = Upload.check(
        earlier.filename, _member(archive, name, limit), earlier.settings.encoding
    )
    if upload.sha256 != earlier.sha256:
        raise _bad(f"The archive's {name} is not the file that was exported")
    return upload


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    try:
        if archive.getinfo(name).file_size > limit:
            raise OverLimit(f"{name} is over the limit of {limit >> 20} MB (MULU_MAX_UPLOAD_MB).")
        with archive.open(name) as member:
            return member.read(limit + 1)
    except KeyError:
        raise _bad(f"The archive has no {name}") from None
    except _DAMAGE:
        raise _bad(f"The archive's {name} is damaged") from None


def _parse(shape: TypeAdapter[T], name: str, data: bytes) -> T:
    try:
        fields = json.loads(data)  # pydantic's own parser stops short of the deepest metadata
        value = shape.validate_python(fields)
        _check_storable(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = " ".join([".".join(map(str, fault["loc"])), fault["msg"]]).strip()
        raise _bad(f"The archive's {name} is malformed: {cause}") from None
    except (ValueError, RecursionError) as error:
        raise _bad(f"The archive's {name} is malformed: {error}") from None
    return value


def _check_storable(fields: object) -> None:
    """Refuse what PostgreSQL's JSON cannot hold: NUL, lone surrogates, NaN and infinity."""

    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"it holds {constant}")

    written = json.dumps(fields, ensure_ascii=False).encode().decode()  # a surrogate raises
    json.loads(written, parse_constant=refuse)
    if "\\u0000" in written.replace("\\\\", ""):
        refuse("a NUL character")


def _bad(cause: str) -> InvalidInput:
    return InvalidInput(f"{cause}. Copy or export it again.", code="bad_archive")
