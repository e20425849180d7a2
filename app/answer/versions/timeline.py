"""Put into words when each version is in force."""

from collections.abc import Sequence
from datetime import date, timedelta

from app.store.versions import Version

MOST_LISTED = 6  # versions of a document, that a chat model is told of


def days_of(version: Version) -> str:
    """Write the first and the last day on which a version is in force, if it has them."""
    first, until = version.in_force_from, version.in_force_until
    if first >= until:
        return ""
    ends = (
        f"from {first}" * (first != date.min),
        f"to {until - timedelta(1)}" * (until != date.max),
    )
    return " ".join(filter(None, ends))


def history_of(versions: Sequence[Version]) -> str:
    """Write a line for each of the newest versions, and for the one in force."""
    listed = [v for n, v in enumerate(versions) if v.in_force or n < MOST_LISTED]
    return "\n".join(_state(version) for version in reversed(listed) if version.is_readable)


def _state(version: Version) -> str:
    state = "no longer in force" if version.is_past else "not yet in force"
    state = f"in force today, {date.today()}" if version.in_force else state
    return "; ".join(filter(None, (f"version {version.version}: {state}", days_of(version))))
