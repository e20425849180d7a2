"""A tool that lists a document's versions, and says what differs between two texts."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Annotated

from pydantic import Field

from app.answer.excerpts import Excerpt
from app.answer.versions.changes import Change, changes_in, open_sides, versions_of
from app.document.spans import one_line, shortened
from app.service import versions
from app.service.paging import Paging
from app.service.tools.calls import BY_NAME, Cursor, DocumentName, Name, Result, ToolCall, counted
from app.service.tools.naming import version_named
from mulu.types import DiffStatus, Reply

MAX_VERSIONS = 20
MAX_WORDS = 1000  # characters, of each side of an edit

Against = Annotated[
    Name | None, Field(description="The old side: a version's number, or another document"), BY_NAME
]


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
    call: ToolCall, document_id: DocumentName, against: Against = None, cursor: Cursor = 0
) -> Result:
    """List versions, and the changes since the last or `against`. Any tool reads NAME@2."""
    runtime, access = call.runtime, call.caller.access
    found, new = await version_named(call, document_id)
    if against and re.fullmatch(r"v?[1-9][0-9]{0,3}", against):
        against = f"{found}@{against}"
    other, old = await version_named(call, against) if against else (found, None)
    page = await versions.list_versions(runtime, call.caller, found, Paging(MAX_VERSIONS))
    entries = [VersionEntry(**dict(each), sent_on=each.created_at.date()) for each in page.items]
    listed = [*map(_version_line, entries)]
    is_first = len(entries) == 1 or (new == entries[-1].version and not page.next_cursor)
    if is_first and not against:
        summary = f"Found {counted(len(entries), 'version')}, and none before this one"
        reply, name = Differences(versions=entries), entries[0].filename
        return Result(reply, summary, report="\n".join(listed), count=0, subject=name)
    if old and other == found:  # as in any tool, a bare name is the version in force
        new = new or next((e.version for e in entries if e.in_force and e.version != old), None)
    compared = await versions.compare_versions(
        runtime, call.caller, found, old, new, None if other == found else other
    )
    changes = await changes_in(runtime.database, runtime.history, access, compared)
    if not call.is_for_agent:
        await open_sides(runtime.history, access, compared.old, compared.new)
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
    return Result(
        reply,
        summary,
        [*_excerpts(changes[cursor:stop])],
        report,
        count=len(changes),
        subject=f"{was} → {now}",
        compared=versions_of(compared.old, compared.new),
    )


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
    days = {"from": entry.in_force_from, "and replaced on": entry.in_force_until}
    period = " ".join(f"{word} {day}" for word, day in days.items() if day)
    facts = (
        f"uploaded {entry.sent_on}",
        period and f"in force {period}",
        "current" * entry.in_force,
    )
    return f"Version {entry.version}, {entry.filename}: {'; '.join(filter(None, facts))}"
