"""Tell which of a document's versions some words mean. Pure."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise, takewhile

from app.answer.periods import period_terms
from app.answer.versions.asking import WhatChanged
from app.answer.versions.whens import When, Which
from app.store.scope import Scope
from app.store.versions import Version, predecessor

MOST_STEPS = 8  # of a history, in which a topic's changes are looked for

Step = tuple[Version, Version]


def version_meant(when: When, versions: Sequence[Version]) -> Version | None:
    """Return the version, which may have been forgotten. ``versions`` are newest first."""
    current = next((each for each in versions if each.in_force), versions[0])
    match when.which:
        case Which.NUMBER:
            return next((each for each in versions if each.version == when.number), None)
        case Which.PERIOD:
            return _of_period(when, versions)
        case Which.OLDEST:  # of a released document, the first versions are not known
            return _lineage(current, versions)[-1] if versions[-1].version == 1 else None
        case Which.PREVIOUS:
            return next(iter(_lineage(current, versions)[when.number :]), None)
        case Which.NEWEST:
            return versions[0] if not versions[0].is_past else current
        case Which.CURRENT:
            return current


def steps_meant(
    asked: WhatChanged, versions: Sequence[Version], scope: Scope, *, has_topic: bool
) -> list[Step]:
    """Return the old and the new versions to compare: one pair, or each step of a topic's past."""
    meant = [version_meant(when, versions) for when in asked.whens]
    named = [*{each.version: each for each in meant if each}.values()]
    if None in meant or (len(meant) > 1 and len(named) == 1 and not asked.is_about_versions):
        return []
    new = _read_by(scope, versions)
    if _is_within_a_period(asked, versions):
        first, last = asked.whens[0].days
        line = _lineage(_last_by(last, versions), versions)
        line = line[: 1 + sum(first <= each.in_force_from for each in line)]
    elif len(named) > 1:
        line = named[:2] if _is_after(*named[:2]) else named[1::-1]
    elif named and named[0] is not new and _is_the_old_side(named[0], asked, versions):
        is_from_today = asked.whens[0].which is not Which.NUMBER and named[0].is_past
        new = next((v for v in versions if v.in_force), new) if is_from_today else new
        line = [new, named[0]] if _is_after(new, named[0]) else [named[0], new]
    else:
        is_of_one = named or asked.is_of_the_last or scope.as_of or scope.version or not has_topic
        line = _lineage(named[0] if named else new, versions)[: 2 if is_of_one else MOST_STEPS + 1]
    return [(old, new) for new, old in pairwise(takewhile(lambda v: v.is_readable, line))][::-1]


def _is_within_a_period(asked: WhatChanged, versions: Sequence[Version]) -> bool:
    """Tell "What changed in 2024?", which is of the versions that took effect then."""
    if [when.which for when in asked.whens] != [Which.PERIOD] or asked.is_since:
        return False
    return any(each.effective_from for each in versions) or not _named_for(asked.whens[0], versions)


def _last_by(day: date, versions: Sequence[Version]) -> Version:
    begun = (each for each in versions if each.in_force_from <= day and not each.error)
    return max(begun, key=lambda each: each.in_force_from, default=versions[-1])


def _is_the_old_side(version: Version, asked: WhatChanged, versions: Sequence[Version]) -> bool:
    is_past = asked.whens[0].which is Which.PREVIOUS
    return asked.is_since or is_past or not predecessor(version, versions)


def _is_after(one: Version, other: Version) -> bool:
    """Order two versions by their dates if both have one, and otherwise as they were sent."""
    if one.effective_from and other.effective_from:
        return one.effective_from > other.effective_from
    return one.version > other.version


def _read_by(scope: Scope, versions: Sequence[Version]) -> Version:
    """Return the version that a request names, or else the newest that is not past."""
    for each in versions:
        is_then = scope.as_of and each.in_force_from <= scope.as_of < each.in_force_until
        if is_then or each.version == scope.version:
            return each
    return next((each for each in versions if not each.is_past), versions[0])


def _lineage(version: Version, versions: Sequence[Version]) -> list[Version]:
    """Return a version, the one before it, and so on."""
    line = [version]
    while (before := predecessor(line[-1], versions)) and before not in line:
        line.append(before)
    return line


def knows_of(when: When, versions: Sequence[Version]) -> bool:
    """Tell whether a history says anything of a period: it has dates, or goes back so far."""
    is_dated = any(each.effective_from for each in versions)
    goes_back = versions[-1].created_at.date() <= when.days[1]
    return is_dated or goes_back or _named_for(when, versions) is not None


def _of_period(when: When, versions: Sequence[Version]) -> Version | None:
    """Return the version whose file is named for the year, or else one in force in the period.

    That is today's if the period has begun, and otherwise the last.
    """
    first, last = when.days
    in_force = [e for e in versions if e.in_force_from <= last and first < e.in_force_until]
    has_begun = first <= date.today()
    latest = max(in_force, key=lambda e: (e.in_force and has_begun, e.in_force_from), default=None)
    if latest and latest.effective_from:
        return latest
    return _named_for(when, versions) or (latest if knows_of(when, versions) else None)


def _named_for(when: When, versions: Sequence[Version]) -> Version | None:
    year = f"year {when.days[0].year}"
    named = [e for e in versions if year in period_terms((e.filename or "").replace("_", " "))]
    return named[0] if 0 < len(named) < len(versions) else None
