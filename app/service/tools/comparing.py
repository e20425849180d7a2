"""A tool that lists a document's versions, and says what differs between two texts."""

from collections.abc import Iterator
from datetime import date

from pydantic import Field

from app.answer.excerpts import Excerpt
from app.answer.versions.changes import Change, changes_in
from app.document.spans import one_line, shortened
from app.service import versions
from app.service.paging import Paging
from app.service.tools.calls import Cursor, DocumentName, Name, Result, ToolCall, counted
from app.service.tools.naming import version_named
from mulu.types import DiffStatus, Reply

MAX_VERSIONS = 20
MAX_WORDS = 1000  # characters, of each side of an edit


class VersionEntry(Reply):
    version: int
    filename: str
    sent_on: date
    created_by: str | None
    in_force: bool
    in_force_from: date | None
    in_force_until: date | None


class Difference(Reply):
    status: DiffStatus
    before: str | None
    after: str | None
    place: str | None
    old: str
    new: str


class Differences(Reply):
    versions: list[VersionEntry]
    """The newest few."""
    old: str | None = None
    new: str | None = None
    total: int = 0
    differences: list[Difference] = Field(default_factory=list)
    next_cursor: int | None = None


async def diff_versions(
    call: ToolCall, document_id: DocumentName, against: Name | None = None, cursor: Cursor = 0
) -> Result:
    """List versions, and the changes since the last or `against`. Any tool reads NAME@2."""
    runtime, access = call.runtime, call.caller.access
    found, new = await version_named(call, document_id)
    other, old = await version_named(call, against) if against else (found, None)
    page = await versions.list_versions(runtime, call.caller, found, Paging(MAX_VERSIONS))
    entries = [VersionEntry(**dict(each), sent_on=each.created_at.date()) for each in page.items]
    listed = [*map(_version_line, entries)]
    if len(entries) == 1 and not against:
        return Result(Differences(versions=entries), "Found one version", report=listed[0])
    compared = await versions.compare_versions(
        runtime, call.caller, found, old, new, None if other == found else other
    )
    changes = await changes_in(
        runtime.database, runtime.history, access, compared, to_quote=not call.is_for_agent
    )
    shown = call.fitting(map(_difference, changes[cursor:]))
    stop = cursor + len(shown)
    was, now = (f"{side.filename}@{side.version}" for side in (compared.old, compared.new))
    reply = Differences(
        versions=[] if cursor else entries,
        old=was,
        new=now,
        total=len(changes),
        differences=shown,
        next_cursor=stop if stop < len(changes) else None,
    )
    summary = f"Found {counted(len(changes), 'difference')} from {was} to {now}"
    report = "\n".join([*listed, f"{summary}.", *(change.brief for change in changes[cursor:stop])])
    return Result(reply, summary, [*_excerpts(changes[cursor:stop])], report)


def _excerpts(changes: list[Change]) -> Iterator[Excerpt]:
    return (excerpt for change in changes for excerpt in (change.was, change.now) if excerpt)


def _difference(change: Change) -> Difference:
    return Difference(
        status=change.section.status,
        before=change.section.before,
        after=change.section.after,
        place=change.place or None,
        old=shortened(one_line(change.old), MAX_WORDS),
        new=shortened(one_line(change.new), MAX_WORDS),
    )


def _version_line(entry: VersionEntry) -> str:
    days = {"from": entry.in_force_from, "until": entry.in_force_until}
    period = " ".join(f"{word} {day}" for word, day in days.items() if day)
    facts = (f"sent {entry.sent_on}", period and f"in force {period}", "current" * entry.in_force)
    return f"Version {entry.version}, {entry.filename}: {'; '.join(filter(None, facts))}"
