"""The files in a zip or a mail that become documents of their own, and those that cannot.

The limits hold over all levels together. So a container's own containers are opened too, and
counted, before any of them is handed out.
"""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import PurePosixPath

from app.document.reading import Reading, Skipped
from app.document.spans import one_line
from app.errors import MuluError, Notice, OverLimit, UnsupportedFormat
from app.formats.registry import Format, choose_format, explained
from app.formats.source import MAX_NAME, Source

MEMBERS = "members"  # in a coverage report's counts
NOT_READ = "member_not_read"
MAX_DEPTH = 5  # containers around a document
MAX_WARNINGS = 20  # members that are named in warnings; the coverage report names all

_MAX_FOLDERS = 700  # characters of a path, before its file's name
_MAX_SUFFIX = 10


@dataclass(frozen=True, slots=True)
class Packed:
    """A file in a container, which has not been unpacked yet."""

    path: str  # as the container spells it
    size: int  # `unpack` returns no more than this
    unpack: Callable[[], bytes]


@dataclass(frozen=True, slots=True)
class Member:
    path: str
    data: bytes
    format: Format


@dataclass(frozen=True, slots=True)
class LeftOut:
    path: str
    error: MuluError


@dataclass(frozen=True, slots=True)
class Survey:
    """What becomes of a container's files."""

    paths: Sequence[str]  # of those that become documents
    left_out: Sequence[LeftOut]  # at all levels


@dataclass(slots=True)
class _Allowance:
    """What may still be unpacked."""

    size: int
    files: int


class _Spent(OverLimit):
    """The levels together are over a limit, though no one container is."""


def members_of(source: Source) -> Iterator[Member]:
    """Yield the files of a zip or a mail that become documents."""
    outcomes = _sort_out(source, _packed_in(source, choose_format(source)))
    return (each for each in outcomes if isinstance(each, Member))


def survey(source: Source, files: Sequence[Packed]) -> Survey:
    paths, left_out = [], []
    for each in _sort_out(source, files):
        if isinstance(each, Member):
            paths.append(each.path)
        else:
            left_out.append(each)
    return Survey(paths, left_out)


def with_survey(reading: Reading, found: Survey, place: str) -> Reading:
    """Count a container's members in its report, and name those that are left out."""
    skipped = [Skipped(each.path, place, str(each.error)) for each in found.left_out]
    coverage = replace(
        reading.coverage,
        counts={**reading.coverage.counts, MEMBERS: len(found.paths)},
        skipped=(*reading.coverage.skipped, *skipped),
    )
    causes = [(entry.what, entry.reason) for entry in skipped]
    warnings = not_read(causes, len(causes), "The coverage report names them.")
    return replace(reading, coverage=coverage, warnings=(*reading.warnings, *warnings))


def not_read(causes: Sequence[tuple[str, str]], total: int, advice: str) -> list[Notice]:
    """Warn of the first few of ``total`` members, each given as its path and its cause."""
    messages = [f"{path} was not read. {cause}" for path, cause in causes[:MAX_WARNINGS]]
    if more := total - len(messages):
        messages.append(f"{more:,} more files were not read. {advice}")
    return [Notice(NOT_READ, message) for message in messages]


def steps_of(path: str) -> list[str]:
    """Return a path's folders and name as plain words. It is never a place on a disk."""
    steps = map(one_line, unicodedata.normalize("NFC", path).replace("\\", "/").split("/"))
    return [step for step in steps if step not in ("", ".", "..")]


def _packed_in(source: Source, format: Format) -> Sequence[Packed]:
    with explained(source, format.name):
        files: Sequence[Packed] = import_module(f"app.formats.{format.module}").packed(source)
    return files


def _sort_out(
    source: Source, files: Sequence[Packed], shared: _Allowance | None = None
) -> Iterator[Member | LeftOut]:
    """Unpack each file in turn. ``shared`` is the allowance of the containers around this one."""
    options = source.options
    own = _Allowance(options.max_unpacked_bytes, options.max_members)
    _take(own, files, source, OverLimit)
    if shared:
        _take(shared, files, source, _Spent)
    for path, file in zip(_distinct_paths(files), files, strict=True):
        try:
            yield from _member(source, path, file, shared or own)
        except MuluError as error:
            if shared and isinstance(error, _Spent):
                raise  # read on its own, this container would find room for the file
            yield LeftOut(path, type(error)(str(error), code=error.code))  # without its frames


def _take(
    allowance: _Allowance, files: Sequence[Packed], source: Source, refusal: type[OverLimit]
) -> None:
    size, options = sum(file.size for file in files), source.options
    together = ", counting all levels" if refusal is _Spent else ""
    if len(files) > allowance.files:
        raise refusal(
            f"{source.name} holds {len(files):,} files, which passes the limit of "
            f"{options.max_members:,}{together}. Split it, or raise MULU_MAX_MEMBERS."
        )
    if size > allowance.size:
        raise refusal(
            f"{source.name} unpacks to {size:,} bytes, which passes the limit of "
            f"{options.max_unpacked_bytes:,}{together}. Split it, or raise MULU_MAX_UNPACKED_MB."
        )
    allowance.size -= size
    allowance.files -= len(files)


def _member(
    around: Source, path: str, file: Packed, allowance: _Allowance
) -> list[Member | LeftOut]:
    """Return a file as a member, and after it what is left out of any files that it holds."""
    options = replace(around.options, depth=around.options.depth + 1)
    if options.depth > MAX_DEPTH:
        message = f"It lies within more than {MAX_DEPTH} zips or mails. Add it on its own."
        raise OverLimit(message, code="too_deep")
    if file.size > options.max_member_bytes:
        raise OverLimit(
            f"It is over the limit of {options.max_member_bytes >> 20} MB. Split it, or raise "
            "MULU_MAX_UPLOAD_MB.",
            code="file_too_large",
        )
    source = Source(PurePosixPath(path).name, file.unpack(), options)
    try:
        format = choose_format(source)
    except UnsupportedFormat as error:  # without its long list of what to save the file as
        raise UnsupportedFormat(str(error).partition(" Save ")[0]) from None
    inner = _sort_out(source, _packed_in(source, format), allowance) if format.holds_files else ()
    lost = [LeftOut(f"{path}/{e.path}", e.error) for e in inner if isinstance(e, LeftOut)]
    return [Member(path, source.data, format), *lost]


def _distinct_paths(files: Sequence[Packed]) -> Iterator[str]:
    """Yield each file's path, cut to what can be stored. A second a.pdf is a (2).pdf."""
    counts: dict[str, int] = {}
    for file in files:
        *folders, name = steps_of(file.path) or ["unnamed"]
        suffix = PurePosixPath(name).suffix[:_MAX_SUFFIX]
        stem = name.removesuffix(suffix)[: MAX_NAME - 2 * _MAX_SUFFIX]
        opening = "/".join(filter(None, ("/".join(folders)[:_MAX_FOLDERS].rstrip("/"), stem)))
        first = path = opening + suffix
        while path in counts:
            counts[first] += 1
            path = f"{opening} ({counts[first]}){suffix}"
        counts[path] = 1
        yield path
