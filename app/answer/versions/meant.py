"""Tell which of a document's versions some words mean. Pure."""

from collections.abc import Sequence
from datetime import date
from itertools import chain

from app.answer.periods import period_terms
from app.answer.versions.asking import When, Which
from app.store.versions import Version


def version_meant(when: When, versions: Sequence[Version]) -> Version | None:
    """Return the version, which may have been forgotten. ``versions`` are newest first."""
    current = next((each for each in versions if each.in_force), versions[0])
    match when.which:
        case Which.NUMBER:
            return next((each for each in versions if each.version == when.number), None)
        case Which.PERIOD:
            return _of_period(when, versions)
        case Which.PREVIOUS:
            return predecessor(current, versions)
        case Which.NEWEST:
            return versions[0] if not versions[0].is_past else current
        case Which.CURRENT:
            return current


def predecessor(version: Version, versions: Sequence[Version]) -> Version | None:
    """Return the version that was in force until this one, or else the one sent before it.

    One that was replaced on the day that it was sent was never in force, but it did come before.
    """
    earlier = [each for each in versions if each.version < version.version and each.error is None]
    if version.effective_from:
        dated = (e for e in versions if e.in_force_from < e.in_force_until == version.in_force_from)
        return next(chain(dated, earlier), None)
    return next((each for each in earlier if each.is_past), next(iter(earlier), None))


def knows_of(when: When, versions: Sequence[Version]) -> bool:
    """Tell whether a history says anything of a period: it has dates, or goes back so far."""
    is_dated = any(each.effective_from for each in versions)
    goes_back = versions[-1].created_at.date() <= when.days[1]
    return is_dated or goes_back or _named_for(when, versions) is not None


def _of_period(when: When, versions: Sequence[Version]) -> Version | None:
    """Return the version whose file is named for the year, or the last in force in the period."""
    first, last = when.days
    in_force = [e for e in versions if e.in_force_from <= last and first < e.in_force_until]
    latest = max(in_force, key=lambda each: each.in_force_from, default=None)
    if latest and latest.effective_from:
        return latest
    return _named_for(when, versions) or (latest if knows_of(when, versions) else None)


def _named_for(when: When, versions: Sequence[Version]) -> Version | None:
    year = f"year {when.days[0].year}"
    named = [e for e in versions if year in period_terms((e.filename or "").replace("_", " "))]
    return named[0] if 0 < len(named) < len(versions) else None


def days_of(version: Version) -> str:
    """Write the days on which a version is in force, as far as they are bounded."""
    first, until = version.in_force_from, version.in_force_until
    ends = (f"from {first}" * (first != date.min), f"until {until}" * (until not in _NO_DAY))
    return " ".join(filter(None, ends))


_NO_DAY = (date.min, date.max)
